-- How a value flows: aggregated, only tested, masked. Each case lists all the flows that are any of these.

-- case Aggregates, over a group or a window
-- table t: a INT64, b INT64, c INT64, d INT64, r STRUCT<x INT64>
CREATE TABLE p.d.out AS
SELECT SUM(a) AS total, MAX(b) + 1 AS top, ARRAY_AGG(r) AS list, AVG(MIN(c)) OVER () AS mean, d FROM p.d.t GROUP BY d
-- derived out:total <- t:a
-- derived out:top <- t:b
-- derived out:list.x <- t:r.x
-- derived out:mean <- t:c
-- copy out:d <- t:d
-- aggregated out:total <- t:a
-- aggregated out:top <- t:b
-- aggregated out:list.x <- t:r.x
-- aggregated out:mean <- t:c

-- case One plain path is enough to undo a trait
-- table t: a INT64, email STRING
CREATE TABLE p.d.out AS
SELECT a / SUM(a) OVER () AS share, IF(email LIKE '%@x', email, NULL) AS kept, LAG(a) OVER (ORDER BY 1) AS last,
  CONCAT(TO_HEX(MD5(email)), LEFT(email, 2)) AS hint
FROM p.d.t
-- derived out:share <- t:a
-- derived out:kept <- t:email
-- derived out:last <- t:a
-- derived out:hint <- t:email
-- masked none

-- case Predicates and conditions only test
-- table t: a INT64, b INT64, c INT64, s STRING, flag BOOL, v INT64
CREATE TABLE p.d.out AS
SELECT a > 0 AND b BETWEEN 1 AND 2 AS ok, CASE c WHEN 1 THEN v END AS picked, STARTS_WITH(s, 'x') AS starts,
  IF(flag, 1, 0) AS bit, NOT flag AS inverse
FROM p.d.t
-- derived out:ok <- t:a, t:b
-- derived out:picked <- t:c, t:v
-- derived out:starts <- t:s
-- derived out:bit <- t:flag
-- derived out:inverse <- t:flag
-- tested out:ok <- t:a, t:b
-- masked out:ok <- t:a, t:b
-- tested out:picked <- t:c
-- masked out:picked <- t:c
-- tested out:starts <- t:s
-- masked out:starts <- t:s
-- tested out:bit <- t:flag
-- masked out:bit <- t:flag

-- case Both sides of IN, a subscript and the key of MAX_BY only test
-- table t: a INT64, i INT64, list ARRAY<INT64>
-- table u: b INT64, c INT64
CREATE TABLE p.d.out AS
SELECT a IN (SELECT b FROM p.d.u) AS found, list[OFFSET(i)] AS item, (SELECT MAX_BY(b, c) FROM p.d.u) AS best FROM p.d.t
-- derived out:found <- t:a, u:b
-- derived out:item <- t:list, t:i
-- derived out:best <- u:b, u:c
-- tested out:found <- t:a, u:b
-- masked out:found <- t:a, u:b
-- tested out:item <- t:i
-- masked out:item <- t:i
-- aggregated out:best <- u:b, u:c
-- tested out:best <- u:c
-- masked out:best <- u:c

-- case Counts, hashes and ciphers mask, and a length or an encoding does not
-- table t: email STRING, tags ARRAY<STRING>
CREATE TABLE p.d.out AS
SELECT COUNT(DISTINCT email) OVER () AS people, TO_HEX(SHA256(LOWER(email))) AS hashed, ARRAY_LENGTH(tags) AS tagged,
  AEAD.ENCRYPT(b'k', email, '') AS sealed, LENGTH(email) AS size, TO_BASE64(CAST(email AS BYTES)) AS coded
FROM p.d.t
-- derived out:people <- t:email
-- derived out:hashed <- t:email
-- derived out:tagged <- t:tags
-- derived out:sealed <- t:email
-- derived out:size <- t:email
-- derived out:coded <- t:email
-- aggregated out:people <- t:email
-- masked out:people <- t:email
-- masked out:hashed <- t:email
-- masked out:tagged <- t:tags
-- masked out:sealed <- t:email

-- case A value that is hashed on one path and tested on another is masked
-- table t: email STRING
CREATE TEMP FUNCTION hide(s STRING) AS (IF(s IS NULL, NULL, SHA1(s)));
CREATE TEMP TABLE work AS SELECT hide(email) AS hidden FROM p.d.t;
CREATE TABLE p.d.out AS SELECT hidden FROM work
-- derived out:hidden <- t:email
-- masked out:hidden <- t:email

-- case A second statement that copies the value unmasks it
-- table t: email STRING
CREATE TABLE p.d.out AS SELECT TO_HEX(MD5(email)) AS v FROM p.d.t;
INSERT p.d.out SELECT email FROM p.d.t
-- derived out:v <- t:email
-- masked none

-- case The top values are not masked, and their counts are
-- table t: email STRING
CREATE TABLE p.d.out AS SELECT APPROX_TOP_COUNT(email, 3) AS top FROM p.d.t
-- derived out:top.value <- t:email
-- derived out:top.count <- t:email
-- aggregated out:top.value <- t:email
-- aggregated out:top.count <- t:email
-- masked out:top.count <- t:email

-- case A field of an aggregate of records with no schema is aggregated
CREATE TABLE p.d.out AS SELECT ANY_VALUE(pos).lat AS lat FROM p.d.buoys
-- derived out:lat <- buoys:pos.lat
-- aggregated out:lat <- buoys:pos.lat
