-- Clauses, set operations and statements. errors_test.go has the tables and the format.

SELECT k + 1, s AS _partition_key FROM d.t
--     ^ UNNAMED_COLUMN: output column 1 has no name; give it one with AS
--            ^ UNNAMED_COLUMN: the output column _partition_key starts with _PARTITION, which BigQuery reserves; give it another name with AS

SELECT n FROM d.t WHERE s ORDER BY tags LIMIT 1.5
--                      ^ TYPE_MISMATCH: the condition of WHERE is s (STRING); expected BOOL
--                                 ^ UNSUPPORTED_TYPE: ORDER BY cannot order tags (ARRAY<STRING>)
--                                            ^ TYPE_MISMATCH: the number of rows in LIMIT is FLOAT64; expected INT64

SELECT n, s FROM d.t UNION ALL SELECT f, s FROM d.t UNION ALL SELECT n, day FROM d.t
--                                                                      ^ TYPE_MISMATCH: in query 3 of the UNION, the column s is day (DATE); expected STRING

SELECT r FROM d.t UNION ALL SELECT STRUCT(k) FROM d.t
--                                 ^ TYPE_MISMATCH: in query 2 of the UNION, the column r is STRUCT<k INT64>; expected STRUCT<id INT64, town STRING>

SELECT k FROM d.t UNION ALL SELECT k FROM d.u UNION DISTINCT SELECT 1 EXCEPT ALL SELECT 2
--                                            ^ INVALID_CLAUSE: different set operators follow each other; put one of them in parentheses
--                                                                    ^ INVALID_CLAUSE: BigQuery has no EXCEPT ALL; expected EXCEPT DISTINCT

SELECT NULL AS s FROM d.t GROUP BY 1 UNION ALL SELECT s FROM d.t
--                                                    ^ TYPE_MISMATCH: in query 2 of the UNION, the column s is s (STRING); expected INT64

SELECT tags FROM d.t UNION DISTINCT SELECT tags FROM d.t
--                                         ^ UNSUPPORTED_TYPE: UNION DISTINCT cannot compare the column tags, which is ARRAY<STRING>

SELECT k, s FROM d.t UNION ALL BY NAME SELECT name AS k, amount FROM d.u
--                   ^ COLUMN_COUNT: only one side of UNION BY NAME has the column s
--                                            ^ TYPE_MISMATCH: in query 2 of the UNION, the column k is name (STRING); expected INT64

WITH blank AS (SELECT NULL AS s) SELECT s FROM d.t UNION ALL SELECT s FROM blank
--                                                                  ^ TYPE_MISMATCH: in query 2 of the UNION, the column s is s (INT64); expected STRING

WITH orders AS (SELECT 1 AS n), orders AS (SELECT 2 AS n) SELECT n FROM ordres
--                              ^ DUPLICATE_NAME: more than one CTE is named orders
--                                                                      ^ UNKNOWN_TABLE: ordres is no CTE or temporary table, and names no dataset; did you mean orders?

WITH RECURSIVE halves AS (SELECT 8 AS n UNION ALL SELECT n / 2 FROM halves WHERE n > 1) SELECT n FROM halves
--                                                       ^ TYPE_MISMATCH: the recursive query makes the column n FLOAT64; expected INT64, as the first query has it

SELECT n FROM d.t AS a JOIN d.u AS a ON n JOIN `p.d.raw`
--                                 ^ DUPLICATE_NAME: more than one table of the FROM clause is named a
--                                      ^ TYPE_MISMATCH: the condition of ON is n (INT64); expected BOOL
--                                             ^ INVALID_CLAUSE: the JOIN has neither ON nor USING; write CROSS JOIN if that is meant

SELECT n FROM d.t JOIN (SELECT name AS k FROM d.u) USING (k), UNNEST(s)
--                                                        ^ TYPE_MISMATCH: the column k of USING is INT64 on the left and STRING on the right
--                                                                   ^ TYPE_MISMATCH: the operand of UNNEST is s (STRING); expected an ARRAY

SELECT * EXCEPT (k) REPLACE (1 AS k) FROM d.u
--                                ^ DUPLICATE_NAME: more than one column in EXCEPT and REPLACE is named k

SELECT k AS a FROM (SELECT k, n AS x, s AS x FROM d.t ORDER BY x)
--                                                             ^ DUPLICATE_NAME: x is ambiguous: several columns of the select list have that name

SELECT COUNT(*) AS c WHERE TRUE
--     ^ INVALID_AGGREGATE: a query with no FROM clause cannot use the aggregate function COUNT
--                         ^ INVALID_CLAUSE: a query with WHERE has no FROM clause

SELECT * FROM d.u PIVOT (amount AS a FOR name IN (1))
--                       ^ INVALID_AGGREGATE: an item of PIVOT has no aggregate function
--                                                ^ TYPE_MISMATCH: a value of PIVOT is INT64; expected STRING

SELECT * FROM d.u UNPIVOT (v FOR label IN (k, amount))
--                                            ^ TYPE_MISMATCH: a column of UNPIVOT is amount (NUMERIC); expected INT64

INSERT d.u (k, name, k) SELECT s, s, n FROM d.t;
--                   ^ DUPLICATE_NAME: more than one column of the INSERT is named k
--                                ^ TYPE_MISMATCH: the value for k is s (STRING); expected INT64
INSERT d.u VALUES (1, 'a', 2.5), (1.5, NULL, 1)
--                                ^ TYPE_MISMATCH: the value for k is FLOAT64; expected INT64

UPDATE d.t SET n = f, day = 'soon', r.town = 1, k = MAX(k) WHERE s;
--                 ^ TYPE_MISMATCH: the value for n is f (FLOAT64); expected INT64
--                          ^ INVALID_LITERAL: the value for day is a string that is not a valid DATE
--                                           ^ TYPE_MISMATCH: the value for town is INT64; expected STRING
--                                                  ^ INVALID_AGGREGATE: SET cannot use the aggregate function MAX
--                                                               ^ TYPE_MISMATCH: the condition of WHERE is s (STRING); expected BOOL
DELETE d.t
--^ INVALID_CLAUSE: DELETE has no WHERE clause; write WHERE TRUE for every row

MERGE d.u AS u USING d.t AS t ON t.n WHEN MATCHED AND s THEN UPDATE SET name = n, name = s
--                               ^ TYPE_MISMATCH: the condition of ON is t.n (INT64); expected BOOL
--                                                    ^ TYPE_MISMATCH: the condition of WHEN is s (STRING); expected BOOL
--                                                                             ^ TYPE_MISMATCH: the value for name is n (INT64); expected STRING
--                                                                                ^ DUPLICATE_NAME: more than one target of SET is named name
WHEN NOT MATCHED THEN INSERT (k) VALUES (s)
--                                       ^ TYPE_MISMATCH: the value for k is s (STRING); expected INT64

MERGE d.u USING d.t ON FALSE WHEN MATCHED THEN INSERT (k) VALUES (n)
--                           ^ INVALID_CLAUSE: INSERT goes with WHEN NOT MATCHED [BY TARGET], and UPDATE and DELETE with the other clauses

DECLARE since DATE DEFAULT 1;
--                         ^ TYPE_MISMATCH: the value for since is INT64; expected DATE
SET since = CURRENT_TIMESTAMP();
--          ^ TYPE_MISMATCH: the value for since is the result of CURRENT_TIMESTAMP (TIMESTAMP); expected DATE
SET untill = 1;
--  ^ INVALID_CLAUSE: SET names untill, which is no declared variable
ASSERT since;
--     ^ TYPE_MISMATCH: the value for ASSERT is since (DATE); expected BOOL
IF since THEN SELECT 1; END IF;
-- ^ TYPE_MISMATCH: the condition of IF is since (DATE); expected BOOL
EXECUTE IMMEDIATE 'SELECT UPPER(1)'
--^ WRONG_ARGUMENTS: argument 1 of UPPER is INT64; expected STRING or BYTES

CREATE TABLE d.x (a INT64, b ARRAY<ARRAY<INT64>>) PARTITION BY a;
--                           ^ UNSUPPORTED_TYPE: an ARRAY cannot hold an ARRAY; put a STRUCT between them
--                                                             ^ INVALID_PARTITION: the partitioning column is a (INT64); expected DATE
CREATE TEMP TABLE y AS SELECT 1
--                            ^ UNNAMED_COLUMN: output column 1 has no name; give it one with AS

-- All of these are allowed.
SELECT n, NULL AS day, [] AS tags, r FROM d.t UNION ALL SELECT f, '2027-01-02', NULL, (1, NULL) FROM d.t
UNION ALL SELECT m, day, tags, NULL FROM d.t

SELECT n FROM d.t AS t JOIN t.pairs LEFT JOIN UNNEST(tags) AS tag

INSERT d.t (f, m, day, tags, r) SELECT n, 1, '2027-01-02', [], (1, NULL) FROM d.t

(SELECT k FROM d.t UNION ALL SELECT k FROM d.u) EXCEPT DISTINCT SELECT 1

SELECT CAST(n AS STRING) AS n, RANK() OVER win AS place FROM d.t
QUALIFY RANK() OVER win = 1 WINDOW win AS (ORDER BY n + 1)

EXECUTE IMMEDIATE FORMAT('CREATE TEMP TABLE %s AS SELECT 1 AS n', SESSION_USER());
SELECT n FROM made_as_text

-- What is put in a column of unknown type may have been coerced.
CREATE TEMP TABLE copy AS SELECT a FROM d.raw;
UPDATE copy SET a = '2027-01-02' WHERE TRUE;
SELECT a + 1 FROM copy

-- The script may never take the path that fails.
IF RAND() < 0.5 THEN CREATE TEMP TABLE x AS SELECT 'a' AS v, 1 AS w;
ELSE CREATE TEMP TABLE x AS SELECT 1 AS w, 1 AS v; END IF;
SELECT v + 1 FROM x
