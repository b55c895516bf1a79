SELECT a != b, a + b + c, a AND b AND c, NOT a = b, a LIKE ANY (b), CURRENT_DATE(), f(a, b), [1] AS x
select all a <> b, (a + b) + (c), a and (b and c), not (a = b), a like some (b), CURRENT_DATE, (a).f(b), array[1] x,

SELECT 'a', 'it\'s', '\\d', 16, 1.5, 0.5, TRUE, b'a', CAST(a AS INT64), NUMERIC '1', INTERVAL 1 DAY
SELECT "a", "it's", r'\d', 0x10, 1.50, .5, true, B"\x61", cast(`a` as bigint), decimal "1", interval 1 day

FROM a JOIN b ON x LEFT JOIN c USING (k) CROSS JOIN d, UNNEST(e) WITH OFFSET AS offset
FROM a INNER HASH JOIN b ON (x) LEFT OUTER JOIN c USING (k), d CROSS JOIN UNNEST(e) WITH OFFSET

SELECT SUM(a) OVER (w), f() OVER (ROWS BETWEEN 1 PRECEDING AND CURRENT ROW) FROM t ORDER BY a, b DESC
SELECT SUM(a) OVER w, f() OVER (ROWS 1 PRECEDING) FROM t ORDER BY a ASC NULLS FIRST, b DESC NULLS LAST

WITH t AS (SELECT 1) SELECT 2 UNION ALL SELECT 3
(WITH t AS ((SELECT 1)) ((SELECT 2) UNION ALL ((SELECT 3))))

SELECT 1 INNER UNION ALL BY NAME ON (a) SELECT 2
SELECT 1 UNION ALL CORRESPONDING BY (a) SELECT 2

FROM t |> AGGREGATE GROUP BY a ASC
TABLE t |> AGGREGATE GROUP AND ORDER BY a

GRANT `r` ON TABLE p-1.d.t TO 'u'; BEGIN TRANSACTION; DELETE FROM t WHERE a; INSERT INTO t VALUES (DEFAULT)
grant `r`  on /* a */ table p-1.d.t to "u"; begin; delete t where a; insert t values (default)
