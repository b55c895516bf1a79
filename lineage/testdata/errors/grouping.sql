-- Aggregates and keys. errors_test.go has the tables and the format.

SELECT k, n, COUNT(*) AS c FROM d.t GROUP BY k
--        ^ UNGROUPED_COLUMN: the select list uses n, which is neither grouped nor aggregated

SELECT n, COUNT(*) AS c FROM d.t
--     ^ UNGROUPED_COLUMN: the select list uses n, which is neither grouped nor aggregated

SELECT * FROM d.u GROUP BY k
--     ^ UNGROUPED_COLUMN: the star uses name, which is neither grouped nor aggregated

SELECT DATE_TRUNC(day, MONTH) AS a, k - 1 AS b FROM d.t GROUP BY DATE_TRUNC(day, YEAR), k + 1
--                ^ UNGROUPED_COLUMN: the select list uses day, which is neither grouped nor aggregated
--                                  ^ UNGROUPED_COLUMN: the select list uses k, which is neither grouped nor aggregated

SELECT b.k FROM d.t AS a JOIN d.t AS b ON a.n = b.n GROUP BY a.k
--     ^ UNGROUPED_COLUMN: the select list uses b.k, which is neither grouped nor aggregated

SELECT r.town, (SELECT MAX(tag) FROM UNNEST(tags) AS tag) AS a FROM d.t GROUP BY r.id
--     ^ UNGROUPED_COLUMN: the select list uses r.town, which is neither grouped nor aggregated
--                                          ^ UNGROUPED_COLUMN: the select list uses tags, which is neither grouped nor aggregated

SELECT k, SUM(n) OVER () AS a, GROUPING(s) AS b FROM d.t GROUP BY k HAVING f > 0 ORDER BY day
--            ^ UNGROUPED_COLUMN: the select list uses n, which is neither grouped nor aggregated
--                                      ^ UNGROUPED_COLUMN: the select list uses s, which is neither grouped nor aggregated
--                                                                         ^ UNGROUPED_COLUMN: HAVING uses f, which is neither grouped nor aggregated
--                                                                                        ^ UNGROUPED_COLUMN: ORDER BY uses day, which is neither grouped nor aggregated

SELECT * EXCEPT (amount) REPLACE (UPPER(name) AS name) FROM d.u GROUP BY k
--                                      ^ UNGROUPED_COLUMN: REPLACE uses name, which is neither grouped nor aggregated

SELECT k + SUM(n) AS a FROM d.t GROUP BY ALL
--     ^ UNGROUPED_COLUMN: the select list uses k, which is neither grouped nor aggregated

-- A name can only be a column of the one table, whatever its schema.
SELECT a, b FROM d.raw GROUP BY a
--        ^ UNGROUPED_COLUMN: the select list uses b, which is neither grouped nor aggregated

SELECT k FROM d.t JOIN d.u USING (k) WHERE SUM(n) > 1 AND RANK() OVER (ORDER BY n) = 1 GROUP BY k
--                                         ^ INVALID_AGGREGATE: WHERE cannot use the aggregate function SUM
--                                                        ^ INVALID_WINDOW: WHERE cannot use the window function RANK

SELECT MAX(SUM(n)) AS a, SUM(ROW_NUMBER() OVER ()) AS b FROM d.t
--         ^ INVALID_AGGREGATE: an argument of MAX cannot use the aggregate function SUM
--                           ^ INVALID_WINDOW: an argument of SUM cannot use the window function ROW_NUMBER

SELECT SUM(n) AS n FROM d.t HAVING SUM(n) > 1
--                                     ^ INVALID_AGGREGATE: an argument of SUM cannot use the aggregate function SUM, through the alias n

SELECT COUNT(*) AS c FROM d.t GROUP BY 1, doc, 'k'
--     ^ INVALID_AGGREGATE: a key of GROUP BY cannot use the aggregate function COUNT
--                                        ^ UNSUPPORTED_TYPE: GROUP BY cannot group by doc (JSON)
--                                             ^ INVALID_CLAUSE: a key of GROUP BY is a literal; expected a column, an expression or a position

SELECT k FROM d.t HAVING k > 1
--                       ^ INVALID_CLAUSE: HAVING needs GROUP BY or an aggregate function; use WHERE

SELECT k FROM d.t QUALIFY k > 1
--                        ^ INVALID_CLAUSE: QUALIFY needs a window function, there or in the select list

SELECT DISTINCT k, doc FROM d.t ORDER BY n
--                 ^ UNSUPPORTED_TYPE: SELECT DISTINCT cannot compare doc (JSON)
--                                       ^ UNGROUPED_COLUMN: ORDER BY uses n, which SELECT DISTINCT does not give

FROM d.t |> EXTEND SUM(n) AS total |> AGGREGATE n GROUP BY doc
--                 ^ INVALID_AGGREGATE: |> EXTEND cannot use the aggregate function SUM
--                                              ^ INVALID_AGGREGATE: an item of |> AGGREGATE has no aggregate function
--                                                         ^ UNSUPPORTED_TYPE: GROUP BY cannot group by doc (JSON)

-- All of these are allowed.
SELECT t.k + 1 AS a, UPPER(s) || 'x' AS b, r.town, n + k + 1 AS c, SUM(SUM(f)) OVER (ORDER BY k) AS d, 1 AS e
FROM d.t AS t GROUP BY k, upper(t.S), r, n + k HAVING MAX(f) > a ORDER BY COUNT(*), b

SELECT key, (SELECT key || 'x') AS a, tags, COUNT(*) AS c FROM d.t, UNNEST(pairs) AS p GROUP BY p.key, 3

SELECT CAST(k AS INT64) + 1.0 AS a, s || 'x' AS b, NOT (day IS NULL) AS c, POWER(n, 2) AS d, moment > '2027-01-02' AS e
FROM d.t GROUP BY k + 1, CONCAT(s, "x"), day IS NOT NULL, POW(n, 2), moment > TIMESTAMP '2027-01-02'

SELECT *, SUM(amount) AS total, k + MAX(amount) AS a FROM d.u GROUP BY ALL

SELECT u.*, COUNT(*) AS c FROM d.u AS u GROUP BY 1, 2, amount

SELECT k, lib.median(n) AS a, NEW_AGGREGATE(f) AS b FROM d.t GROUP BY k

SELECT DISTINCT k + 1 AS a, r FROM d.t ORDER BY k + 1, r.id

DECLARE factor INT64 DEFAULT 2;
SELECT k, SUM(n) * factor FROM d.t GROUP BY ROLLUP (k)
