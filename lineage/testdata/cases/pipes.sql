-- Pipe syntax. The expected flows are model-labelled.

-- case FROM alone
-- table east: a INT64, b INT64
-- table west: b INT64, c INT64
CREATE TABLE p.d.out AS FROM p.d.east JOIN p.d.west USING (b)
-- copy out:a <- east:a
-- copy out:b <- east:b
-- copy out:c <- west:c
-- steer east:b, west:b

-- case EXTEND sees earlier steps
-- table east: a INT64, b INT64
CREATE TABLE p.d.out AS FROM p.d.east |> EXTEND a + 1 AS c |> EXTEND c * b AS d |> SELECT c, d
-- derived out:c <- east:a
-- derived out:d <- east:a, east:b
-- steer none

-- case EXTEND with a star
-- table trips: id INT64, src STRUCT<x INT64, y INT64>, dst STRUCT<x INT64, y INT64>, ok BOOL
CREATE TABLE p.d.out AS FROM p.d.trips |> EXTEND src.* |> DROP src, dst, ok, id
-- copy out:x <- trips:src.x
-- copy out:y <- trips:src.y
-- steer none

-- case SET assigns all at once
-- table east: a INT64, b INT64
CREATE TABLE p.d.out AS FROM p.d.east |> SET a = b, b = a
-- copy out:a <- east:b
-- copy out:b <- east:a
-- steer none

-- case An alias keeps the value from before SET
-- table east: a INT64, b INT64
CREATE TABLE p.d.out AS FROM p.d.east AS e |> SET a = b |> SELECT a, e.a AS old
-- copy out:a <- east:b
-- copy out:old <- east:a
-- steer none

-- case An alias keeps a dropped column
-- table east: a INT64, b INT64
CREATE TABLE p.d.out AS FROM p.d.east AS e |> DROP a |> WHERE e.a > 0
-- copy out:b <- east:b
-- steer east:a

-- case RENAME swaps
-- table east: a INT64, b INT64
CREATE TABLE p.d.out AS FROM p.d.east |> RENAME a AS b, b a
-- copy out:a <- east:b
-- copy out:b <- east:a
-- steer none

-- case RENAME keeps the position
-- table dest: k INT64, v INT64, w INT64
-- table east: a INT64, b INT64
INSERT p.d.dest (k, v) FROM p.d.east |> RENAME a AS z
-- copy dest:k <- east:a
-- copy dest:v <- east:b
-- steer none

-- case AS names the whole row so far
-- table east: a INT64, b INT64
-- table west: b INT64, c INT64
CREATE TABLE p.d.out AS
FROM p.d.east |> EXTEND a + b AS total |> AS t |> JOIN p.d.west AS w ON t.total = w.c |> SELECT t.*
-- copy out:a <- east:a
-- copy out:b <- east:b
-- derived out:total <- east:a, east:b
-- steer east:a, east:b, west:c

-- case AGGREGATE puts its groups first
-- table dest: k INT64, v INT64, w INT64
-- table east: a INT64, b INT64
INSERT p.d.dest (k, v) FROM p.d.east |> AGGREGATE SUM(a) GROUP BY b
-- copy dest:k <- east:b
-- derived dest:v <- east:a
-- steer east:b

-- case AGGREGATE with aliases and ordering
-- table sales: shop STRING, season STRING, units INT64
CREATE TABLE p.d.out AS FROM p.d.sales |> AGGREGATE SUM(units) AS total DESC GROUP AND ORDER BY UPPER(shop) AS store
-- derived out:store <- sales:shop
-- derived out:total <- sales:units
-- steer sales:shop, sales:units

-- case AGGREGATE with no aggregate
-- table trips: id INT64, src STRUCT<x INT64, y INT64>, dst STRUCT<x INT64, y INT64>, ok BOOL
CREATE TABLE p.d.out AS FROM p.d.trips |> AGGREGATE GROUP BY src.x
-- copy out:x <- trips:src.x
-- steer trips:src.x

-- case AGGREGATE with grouping sets lists a column once
-- table dest: k INT64, v INT64, w INT64
-- table nodes: id INT64, parent INT64, weight INT64
INSERT p.d.dest FROM p.d.nodes |> AGGREGATE SUM(weight) GROUP BY GROUPING SETS ((id, parent), id, ())
-- flow dest:k <- nodes:id
-- flow dest:v <- nodes:parent
-- derived dest:w <- nodes:weight
-- steer nodes:id, nodes:parent

-- case AGGREGATE with ROLLUP
-- table sales: shop STRING, season STRING, units INT64
CREATE TABLE p.d.out AS FROM p.d.sales |> AGGREGATE COUNT(*) AS n GROUP BY ROLLUP (shop, season)
-- flow out:shop <- sales:shop
-- flow out:season <- sales:season
-- steer sales:shop, sales:season

-- case WHERE after AGGREGATE
-- table sales: shop STRING, season STRING, units INT64
CREATE TABLE p.d.out AS FROM p.d.sales |> AGGREGATE SUM(units) AS total GROUP BY shop |> WHERE total > 1 |> DROP total
-- copy out:shop <- sales:shop
-- steer sales:shop, sales:units

-- case WHERE with a window
-- table ticks: stock STRING, ts TIMESTAMP, price INT64, volume INT64
CREATE TABLE p.d.out AS FROM p.d.ticks |> WHERE ROW_NUMBER() OVER (PARTITION BY stock ORDER BY ts) = 1 |> SELECT price
-- copy out:price <- ticks:price
-- steer ticks:stock, ticks:ts

-- case EXTEND with a named window
-- table ticks: stock STRING, ts TIMESTAMP, price INT64, volume INT64
CREATE TABLE p.d.out AS
FROM p.d.ticks |> EXTEND SUM(price) OVER w AS total WINDOW w AS (PARTITION BY stock) |> SELECT total
-- derived out:total <- ticks:price
-- steer ticks:stock

-- case DISTINCT, LIMIT and TABLESAMPLE keep aliases
-- table east: a INT64, b INT64
CREATE TABLE p.d.out AS
FROM p.d.east AS e |> DISTINCT |> TABLESAMPLE SYSTEM (5 PERCENT) |> ORDER BY e.b |> LIMIT 2 OFFSET 1 |> SELECT e.a
-- copy out:a <- east:a
-- steer east:b

-- case ORDER BY an ordinal in a pipe
-- table east: a INT64, b INT64
CREATE TABLE p.d.out AS FROM p.d.east |> ORDER BY 2 |> LIMIT 1 |> SELECT a
-- copy out:a <- east:a
-- steer east:b

-- case A piped FULL JOIN
-- table east: a INT64, b INT64
-- table west: b INT64, c INT64
CREATE TABLE p.d.out AS FROM p.d.east |> FULL JOIN p.d.west USING (b)
-- copy out:a <- east:a
-- copy out:c <- west:c
-- derived out:b <- east:b, west:b
-- steer east:b, west:b

-- case A piped join of an array
-- table carts: id INT64, tags ARRAY<STRING>, items ARRAY<STRUCT<sku STRING, qty INT64>>, n INT64
CREATE TABLE p.d.out AS
FROM p.d.carts AS c |> CROSS JOIN UNNEST(items) AS i |> LEFT JOIN c.tags AS tag |> SELECT i.sku, qty, tag
-- derived out:sku <- carts:items.sku
-- derived out:qty <- carts:items.qty
-- derived out:tag <- carts:tags
-- steer none

-- case A piped union of several queries
-- table east: a INT64, b INT64
-- table west: b INT64, c INT64
-- table north: a INT64, b INT64
CREATE TABLE p.d.out AS FROM p.d.east |> UNION ALL (FROM p.d.west), (SELECT b, a FROM p.d.north)
-- copy out:a <- east:a, west:b, north:b
-- copy out:b <- east:b, west:c, north:a
-- steer none

-- case A piped union by name
-- table east: a INT64, b INT64
-- table west: b INT64, c INT64
CREATE TABLE p.d.out AS FROM p.d.east |> FULL UNION ALL BY NAME (FROM p.d.west)
-- copy out:a <- east:a
-- copy out:b <- east:b, west:b
-- copy out:c <- west:c
-- steer none

-- case Piped INTERSECT and EXCEPT
-- table east: a INT64, b INT64
-- table north: a INT64, b INT64
-- table west: b INT64, c INT64
CREATE TABLE p.d.out AS FROM p.d.east |> INTERSECT DISTINCT (FROM p.d.north) |> EXCEPT DISTINCT (FROM p.d.west)
-- flow out:a <- east:a, north:a
-- flow out:b <- east:b, north:b
-- steer east:a, east:b, north:a, north:b, west:b, west:c

-- case A piped WITH
-- table east: a INT64, b INT64
-- table west: b INT64, c INT64
-- table north: a INT64, b INT64
CREATE TABLE p.d.out AS
FROM p.d.east |> WITH w AS (FROM p.d.west), idle AS (FROM p.d.north |> WHERE a > 0), |> JOIN w USING (b) |> SELECT c
-- copy out:c <- west:c
-- steer east:b, west:b

-- case A piped PIVOT
-- table sales: shop STRING, season STRING, units INT64
CREATE TABLE p.d.out AS FROM p.d.sales |> PIVOT(SUM(units) FOR season IN ('wet')) AS v |> SELECT v.*
-- copy out:shop <- sales:shop
-- derived out:wet <- sales:units
-- steer sales:shop, sales:season

-- case A piped UNPIVOT
-- table east: a INT64, b INT64
CREATE TABLE p.d.out AS FROM p.d.east |> UNPIVOT(n FOR side IN (a, b))
-- derived out:n <- east:a, east:b
-- steer none

-- case A piped MATCH_RECOGNIZE
-- table ticks: stock STRING, ts TIMESTAMP, price INT64, volume INT64
CREATE TABLE p.d.out AS
FROM p.d.ticks |> MATCH_RECOGNIZE(ORDER BY ts MEASURES SUM(price) AS total PATTERN (up+) DEFINE up AS volume > 0)
-- derived out:total <- ticks:price
-- steer ticks:ts, ticks:volume

-- case CALL passes the input as the first table
-- table east: a INT64, b INT64
CREATE TABLE FUNCTION p.d.scaled(factor INT64, input TABLE<a INT64>) AS SELECT a * factor AS z FROM input;
CREATE TABLE p.d.out AS FROM p.d.east |> CALL p.d.scaled(2) AS s |> SELECT s.z;
-- derived out:z <- east:a
-- steer none

-- case Pipes after a standard query
-- table east: a INT64, b INT64
-- table west: b INT64, c INT64
CREATE TABLE p.d.out AS SELECT a FROM p.d.east UNION ALL SELECT c FROM p.d.west |> WHERE a > 0 |> SELECT a AS z
-- copy out:z <- east:a, west:c
-- steer east:a, west:c

-- case A correlated pipe subquery
-- table toys: pet INT64, label STRING, price INT64
-- table pets: id INT64, name STRING, kg INT64, born DATE
CREATE TABLE p.d.out AS SELECT (FROM p.d.toys |> WHERE pet = id |> AGGREGATE SUM(price)) AS spent FROM p.d.pets
-- derived out:spent <- toys:price
-- steer toys:pet, pets:id

-- case A piped value table
-- table east: a INT64, b INT64
CREATE TABLE p.d.out AS FROM p.d.east |> SELECT AS STRUCT a, b |> AS v |> SELECT v, b
-- copy out:v.a <- east:a
-- copy out:v.b <- east:b
-- copy out:b <- east:b
-- steer none

-- case A pseudo-column survives a pipe's filters
-- table east: a INT64, b INT64
CREATE TABLE p.d.out AS FROM p.d.east |> WHERE a > 0 |> EXTEND _PARTITIONTIME AS loaded |> DROP a
-- copy out:b <- east:b
-- copy out:loaded <- east:_PARTITIONTIME
-- steer east:a

-- case SELECT expands an unnested record
-- table carts: id INT64, tags ARRAY<STRING>, items ARRAY<STRUCT<sku STRING, qty INT64>>, n INT64
CREATE TABLE p.d.out AS FROM p.d.carts, UNNEST(items) AS item |> DROP id, tags, items, n |> SELECT *
-- derived out:sku <- carts:items.sku
-- derived out:qty <- carts:items.qty
-- steer none

-- case Without SELECT an unnested record is one column
-- table carts: id INT64, tags ARRAY<STRING>, items ARRAY<STRUCT<sku STRING, qty INT64>>, n INT64
CREATE TABLE p.d.out AS FROM p.d.carts, UNNEST(items) AS item |> WHERE qty > 0 |> EXTEND item.sku |> DROP tags, items, n
-- copy out:id <- carts:id
-- derived out:item.sku <- carts:items.sku
-- derived out:item.qty <- carts:items.qty
-- derived out:sku <- carts:items.sku
-- steer carts:items.qty

-- case An unnested record stays whole beside its USING column
-- table carts: id INT64, tags ARRAY<STRING>, items ARRAY<STRUCT<sku STRING, qty INT64>>, n INT64
-- table stock: sku STRING
CREATE TABLE p.d.out AS FROM p.d.carts, UNNEST(items) AS item |> JOIN p.d.stock USING (sku) |> DROP id, tags, items, n
-- derived out:sku <- carts:items.sku
-- derived out:item.sku <- carts:items.sku
-- derived out:item.qty <- carts:items.qty
-- steer carts:items.sku, stock:sku

-- case An unnested element of unknown shape is one column
-- table east: a INT64, b INT64
CREATE TABLE p.d.out AS FROM p.d.east, UNNEST(lib.parts(a)) AS part |> DROP a
-- copy out:b <- east:b
-- derived out:part <- east:a
-- steer none

-- case DROP of an unnested record takes its fields too
-- table carts: id INT64, tags ARRAY<STRING>, items ARRAY<STRUCT<sku STRING, qty INT64>>, n INT64
CREATE TABLE p.d.out AS FROM p.d.carts, UNNEST(items) AS item |> DROP tags, items, n, item |> SELECT *
-- copy out:id <- carts:id
-- steer none

-- case SET of an unnested record
-- table carts: id INT64, tags ARRAY<STRING>, items ARRAY<STRUCT<sku STRING, qty INT64>>, n INT64
CREATE TABLE p.d.out AS FROM p.d.carts, UNNEST(items) AS item |> SET item = qty + n |> DROP id, tags, items, n
-- derived out:item <- carts:items.qty, carts:n
-- steer none

-- case An unnested record keeps its name after AS
-- table carts: id INT64, tags ARRAY<STRING>, items ARRAY<STRUCT<sku STRING, qty INT64>>, n INT64
CREATE TABLE p.d.out AS FROM p.d.carts, UNNEST(items) AS item |> AS t |> SELECT item.sku, t.item.qty
-- derived out:sku <- carts:items.sku
-- derived out:qty <- carts:items.qty
-- steer none

-- case A star after AS expands an unnested record
-- table carts: id INT64, tags ARRAY<STRING>, items ARRAY<STRUCT<sku STRING, qty INT64>>, n INT64
CREATE TABLE p.d.out AS FROM p.d.carts, UNNEST(items) AS item |> AS t |> SELECT t.* EXCEPT (id, tags, items, n)
-- derived out:sku <- carts:items.sku
-- derived out:qty <- carts:items.qty
-- steer none

-- case A subquery passes on an unnested record and its fields
-- table carts: id INT64, tags ARRAY<STRING>, items ARRAY<STRUCT<sku STRING, qty INT64>>, n INT64
CREATE TABLE p.d.out AS SELECT item.sku, qty FROM (FROM p.d.carts, UNNEST(items) AS item)
-- derived out:sku <- carts:items.sku
-- derived out:qty <- carts:items.qty
-- steer none

-- case A CTE passes on an unnested record as a plain column
-- table carts: id INT64, tags ARRAY<STRING>, items ARRAY<STRUCT<sku STRING, qty INT64>>, n INT64
CREATE TABLE p.d.out AS
WITH lines AS (FROM p.d.carts, UNNEST(items) AS item) SELECT * EXCEPT (id, tags, items, n) FROM lines
-- derived out:item.sku <- carts:items.sku
-- derived out:item.qty <- carts:items.qty
-- steer none

-- case SET removes an alias of the column's name
-- table east: a INT64, b INT64
CREATE TABLE p.d.out AS FROM p.d.east AS a |> SET a = b |> SELECT a
-- copy out:a <- east:b
-- steer none

-- case An alias on the query before a pipe
-- table east: a INT64, b INT64
-- table west: b INT64, c INT64
CREATE TABLE p.d.out AS (SELECT a FROM p.d.east) AS e |> JOIN p.d.west ON e.a = c |> SELECT e.a
-- copy out:a <- east:a
-- steer east:a, west:c

-- case An alias on the query before a pipe in a subquery
-- table east: a INT64, b INT64
CREATE TABLE p.d.out AS SELECT a FROM ((SELECT a FROM p.d.east) AS e |> WHERE e.a > 0)
-- copy out:a <- east:a
-- steer east:a

-- case An alias on the query before a pipe in an expression
-- table east: a INT64, b INT64
CREATE TABLE p.d.out AS SELECT ((SELECT a FROM p.d.east) AS e |> AGGREGATE MAX(e.a)) AS z
-- derived out:z <- east:a
-- steer none
