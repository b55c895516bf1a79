-- SQL functions, table functions and procedures. The expected flows are model-labelled.

-- case A function that returns its argument copies
-- table east: a INT64, b INT64
CREATE TEMP FUNCTION same(x ANY TYPE) AS (x);
CREATE TABLE p.d.out AS SELECT same(a) AS a, SAME(b) + 1 AS b FROM p.d.east;
-- flow out:a <- east:a
-- derived out:b <- east:b
-- steer none

-- case A function reads one field
-- table trips: id INT64, src STRUCT<x INT64, y INT64>, dst STRUCT<x INT64, y INT64>, ok BOOL
CREATE TEMP FUNCTION height(s ANY TYPE) AS (s.y + 1);
CREATE TABLE p.d.out AS SELECT height(src) AS low, height(dst) AS high FROM p.d.trips;
-- derived out:low <- trips:src.y
-- derived out:high <- trips:dst.y
-- steer none

-- case A parameter's type renames fields
-- table trips: id INT64, src STRUCT<x INT64, y INT64>, dst STRUCT<x INT64, y INT64>, ok BOOL
CREATE TEMP FUNCTION pick(s STRUCT<y INT64, x INT64>) AS (s.y + 1);
CREATE TABLE p.d.out AS SELECT pick(src) AS z FROM p.d.trips;
-- derived out:z <- trips:src.x
-- steer none

-- case The return type names fields
-- table east: a INT64, b INT64
CREATE TEMP FUNCTION pair(x INT64, y INT64) RETURNS STRUCT<low INT64, high INT64> AS ((y + 1, x + 1));
CREATE TABLE p.d.out AS SELECT pair(a, b).* FROM p.d.east;
-- derived out:low <- east:b
-- derived out:high <- east:a
-- steer none

-- case A function that calls another
-- table east: a INT64, b INT64
CREATE TEMP FUNCTION second(x INT64, y INT64) AS (y + 1);
CREATE TEMP FUNCTION swapped(x INT64, y INT64) AS (second(y, x));
CREATE TABLE p.d.out AS SELECT swapped(a, b) AS z FROM p.d.east;
-- derived out:z <- east:a
-- steer none

-- case A function that reads a table
-- table toys: pet INT64, label STRING, price INT64
-- table pets: id INT64, name STRING, kg INT64, born DATE
CREATE FUNCTION p.d.spent(who INT64) AS ((SELECT SUM(price) FROM p.d.toys WHERE pet = who));
CREATE TABLE p.d.out AS SELECT d.spent(id) AS spent FROM p.d.pets;
-- derived out:spent <- toys:price
-- steer toys:pet, pets:id

-- case A column wins over a function's parameter
-- table west: b INT64, c INT64
-- table east: a INT64, b INT64
CREATE FUNCTION p.d.top(c INT64) AS ((SELECT MAX(c) FROM p.d.west));
CREATE TABLE p.d.out AS SELECT `p.d.top`(a) AS z FROM p.d.east;
-- derived out:z <- west:c
-- steer none

-- case A function's body does not see the caller's CTE
-- table west: b INT64, c INT64
-- table east: a INT64, b INT64
CREATE TEMP TABLE t AS SELECT c FROM p.d.west;
CREATE TEMP FUNCTION top() AS ((SELECT MAX(c) FROM t));
CREATE TABLE p.d.out AS WITH t AS (SELECT a AS c FROM p.d.east) SELECT top() AS z FROM t;
-- derived out:z <- west:c
-- steer none

-- case A function that looks up a key
-- table carts: id INT64, tags ARRAY<STRING>, items ARRAY<STRUCT<sku STRING, qty INT64>>, n INT64
CREATE TEMP FUNCTION units(list ANY TYPE, code STRING) AS ((SELECT qty FROM UNNEST(list) WHERE sku = code));
CREATE TABLE p.d.out AS SELECT units(items, tags[0]) AS z FROM p.d.carts;
-- derived out:z <- carts:items.qty
-- steer carts:items.sku, carts:tags

-- case Arguments by name
-- table east: a INT64, b INT64
CREATE TEMP FUNCTION first_of(x INT64, y INT64) AS (x + 1);
CREATE TABLE p.d.out AS SELECT first_of(y => a, x => b) AS z FROM p.d.east;
-- derived out:z <- east:b
-- steer none

-- case A chained call of a SQL function
-- table east: a INT64, b INT64
CREATE TEMP FUNCTION first_of(x INT64, y INT64) AS (x + 1);
CREATE TABLE p.d.out AS SELECT (a).first_of(b) AS z FROM p.d.east;
-- derived out:z <- east:a
-- steer none

-- case A SQL function under SAFE
-- table east: a INT64, b INT64
CREATE FUNCTION p.d.first_of(x INT64, y INT64) AS (x + 1);
CREATE TABLE p.d.out AS SELECT SAFE.d.first_of(a, b) AS z FROM p.d.east;
-- derived out:z <- east:a
-- steer none

-- case A replaced function
-- table east: a INT64, b INT64
CREATE FUNCTION p.d.pick(x INT64, y INT64) AS (x + 1);
CREATE OR REPLACE FUNCTION p.d.pick(x INT64, y INT64) AS (y + 1);
CREATE TABLE p.d.out AS SELECT p.d.pick(a, b) AS z FROM p.d.east;
-- derived out:z <- east:b
-- steer none

-- case A JavaScript function takes all arguments into all fields
-- table east: a INT64, b INT64
CREATE TEMP FUNCTION pair(x FLOAT64, y FLOAT64) RETURNS STRUCT<low FLOAT64, high FLOAT64>
LANGUAGE js AS r"""return {low: x, high: x};""";
CREATE TABLE p.d.out AS SELECT pair(a, b) AS s FROM p.d.east;
-- derived out:s.low <- east:a, east:b
-- derived out:s.high <- east:a, east:b
-- steer none

-- case A remote function takes all arguments
-- table east: a INT64, b INT64
CREATE FUNCTION p.d.score(x INT64, y INT64) RETURNS INT64 REMOTE WITH CONNECTION `p.us.c` OPTIONS (endpoint = 'x');
CREATE TABLE p.d.out AS SELECT p.d.score(a, b) AS z FROM p.d.east;
-- derived out:z <- east:a, east:b
-- steer none

-- case A field of an unknown function's result
-- table trips: id INT64, src STRUCT<x INT64, y INT64>, dst STRUCT<x INT64, y INT64>, ok BOOL
CREATE TABLE p.d.out AS SELECT lib.parse(src, id).height FROM p.d.trips
-- derived out:height <- trips:src.x, trips:src.y, trips:id
-- steer none

-- case A stored function named like a built-in
-- table trips: id INT64, src STRUCT<x INT64, y INT64>, dst STRUCT<x INT64, y INT64>, ok BOOL
CREATE TABLE p.d.out AS SELECT lib.coalesce(src, dst) AS z, lib.date_trunc(id, ok) AS y FROM p.d.trips
-- derived out:z <- trips:src.x, trips:src.y, trips:dst.x, trips:dst.y
-- derived out:y <- trips:id, trips:ok
-- steer none

-- case An aggregate function under GROUP BY ALL
-- table sales: shop STRING, season STRING, units INT64
CREATE TEMP AGGREGATE FUNCTION scaled(x INT64, factor INT64 NOT AGGREGATE) AS (SUM(x) * factor);
CREATE TABLE p.d.out AS SELECT shop, scaled(units, 2) AS total FROM p.d.sales GROUP BY ALL;
-- copy out:shop <- sales:shop
-- derived out:total <- sales:units
-- steer sales:shop

-- case A table function's scalar argument flows
-- table east: a INT64, b INT64
-- table west: b INT64, c INT64
CREATE TABLE FUNCTION p.d.above(low INT64, extra INT64) AS SELECT a + extra AS z FROM p.d.east WHERE b > low;
CREATE TABLE p.d.out AS SELECT f.z FROM p.d.above((SELECT MAX(b) FROM p.d.west), (SELECT MAX(c) FROM p.d.west)) AS f;
-- derived out:z <- east:a, west:c
-- steer east:b, west:b

-- case A table parameter matches columns by name
-- table pets: id INT64, name STRING, kg INT64, born DATE
CREATE TABLE FUNCTION p.d.slim(input TABLE<kg INT64, id INT64>) AS SELECT * FROM input;
CREATE TABLE p.d.out AS SELECT * FROM p.d.slim(TABLE p.d.pets);
-- copy out:kg <- pets:kg
-- copy out:id <- pets:id
-- steer none

-- case A table function called on a CTE and on a subquery
-- table east: a INT64, b INT64
-- table west: b INT64, c INT64
CREATE TABLE FUNCTION p.d.slim(input TABLE<z INT64>) AS SELECT z FROM input;
CREATE TABLE p.d.out AS
WITH t AS (SELECT a AS z FROM p.d.east WHERE b > 0)
SELECT x.z AS low, y.z AS high FROM p.d.slim(TABLE t) AS x, p.d.slim((SELECT c AS z FROM p.d.west)) AS y;
-- copy out:low <- east:a
-- copy out:high <- west:c
-- steer east:b

-- case A parameter of any table keeps all its columns
-- table east: a INT64, b INT64
CREATE TABLE FUNCTION p.d.positive(input ANY TABLE) AS (SELECT * FROM input WHERE a > 0);
CREATE TABLE p.d.out AS SELECT * FROM p.d.positive(TABLE p.d.east);
-- copy out:a <- east:a
-- copy out:b <- east:b
-- steer east:a

-- case A parameter of any table takes a subquery and a pipe
-- table west: b INT64, c INT64
-- table east: a INT64, b INT64
CREATE TABLE FUNCTION p.d.doubled(factor ANY TYPE, input ANY TABLE) AS (SELECT a * factor AS a FROM input);
CREATE TABLE p.d.out AS
FROM p.d.doubled((SELECT MAX(c) FROM p.d.west), (SELECT a, b FROM p.d.east)) |> CALL p.d.doubled(2);
-- derived out:a <- east:a, west:c
-- steer none

-- case A JavaScript aggregate under GROUP BY ALL
-- table sales: shop STRING, season STRING, units INT64
CREATE TEMP AGGREGATE FUNCTION total(x FLOAT64) RETURNS FLOAT64 LANGUAGE js AS 'export function aggregate() {}';
CREATE TABLE p.d.out AS SELECT shop, total(units) AS units FROM p.d.sales GROUP BY ALL;
-- copy out:shop <- sales:shop
-- derived out:units <- sales:units
-- steer sales:shop

-- case A table function's declared result
-- table east: a INT64, b INT64
CREATE TABLE FUNCTION p.d.slim() RETURNS TABLE<b INT64> AS SELECT a, b FROM p.d.east;
CREATE TABLE p.d.out AS SELECT * FROM p.d.slim();
-- copy out:b <- east:b
-- steer none

-- case A procedure that is never called writes nothing
-- table dest: k INT64, v INT64, w INT64
-- table east: a INT64, b INT64
CREATE PROCEDURE p.d.load() BEGIN INSERT p.d.dest (k) SELECT a FROM p.d.east WHERE b > 0; END;
-- steer none

-- case A called procedure writes with its arguments
-- table dest: k INT64, v INT64, w INT64
-- table east: a INT64, b INT64
-- table west: b INT64, c INT64
CREATE PROCEDURE p.d.load(extra INT64) BEGIN INSERT p.d.dest (k) SELECT a + extra FROM p.d.east; END;
CALL p.d.load((SELECT MAX(c) FROM p.d.west));
-- derived dest:k <- east:a, west:c
-- steer none

-- case OUT and INOUT parameters
-- table west: b INT64, c INT64
-- table east: a INT64, b INT64
DECLARE y DEFAULT (SELECT MAX(b) FROM p.d.west);
DECLARE z DEFAULT (SELECT MAX(c) FROM p.d.west);
CREATE PROCEDURE p.d.fill(OUT fresh INT64, INOUT total INT64)
BEGIN SET fresh = (SELECT MAX(a) FROM p.d.east); SET total = total + fresh; END;
CALL p.d.fill(y, z);
CREATE TABLE p.d.out AS SELECT y, z;
-- derived out:y <- east:a
-- derived out:z <- west:c, east:a
-- steer none

-- case A procedure's variables are its own
-- table west: b INT64, c INT64
-- table east: a INT64, b INT64
DECLARE z DEFAULT (SELECT MAX(c) FROM p.d.west);
CREATE PROCEDURE p.d.idle(z INT64) BEGIN SET z = (SELECT MAX(a) FROM p.d.east); END;
CALL p.d.idle(z);
CREATE TABLE p.d.out AS SELECT z;
-- derived out:z <- west:c
-- steer none

-- case A procedure returns early
-- table east: a INT64, b INT64
-- table west: b INT64, c INT64
DECLARE z INT64;
CREATE PROCEDURE p.d.fill(OUT n INT64)
BEGIN
  SET n = (SELECT MAX(a) FROM p.d.east);
  IF n > 0 THEN RETURN; END IF;
  SET n = (SELECT MAX(c) FROM p.d.west);
END;
CALL p.d.fill(z);
CREATE TABLE p.d.out AS SELECT z;
-- derived out:z <- east:a, west:c
-- steer none

-- case A procedure's temporary table outlives the call
-- table east: a INT64, b INT64
CREATE PROCEDURE p.d.stage() BEGIN CREATE TEMP TABLE t AS SELECT a FROM p.d.east; END;
CALL p.d.stage();
CREATE TABLE p.d.out AS SELECT * FROM t;
-- copy out:a <- east:a
-- steer none

-- case Two-part names in a procedure take its project
-- table q.d.east: a INT64
CREATE PROCEDURE q.d.load() BEGIN CREATE TABLE d.out AS SELECT a FROM d.east; END;
CALL q.d.load();
-- copy q.d.out:a <- q.d.east:a
-- steer none

-- case A procedure that calls itself
-- table dest: k INT64, v INT64, w INT64
-- table east: a INT64, b INT64
CREATE PROCEDURE p.d.spin(x INT64, y INT64)
BEGIN INSERT p.d.dest (k) VALUES (x); IF x > 0 THEN CALL p.d.spin(y, x); END IF; END;
CALL p.d.spin((SELECT MAX(a) FROM p.d.east), (SELECT MAX(b) FROM p.d.east));
-- derived dest:k <- east:a, east:b
-- steer none

-- case CALL passes the input before other arguments
-- table east: a INT64, b INT64
-- table west: b INT64, c INT64
CREATE TABLE FUNCTION p.d.scaled(input TABLE<a INT64>, factor INT64) AS SELECT a * factor AS z FROM input;
CREATE TABLE p.d.out AS FROM p.d.east |> CALL p.d.scaled((SELECT MAX(c) FROM p.d.west));
-- derived out:z <- east:a, west:c
-- steer none

-- case A declared result with other names matches by position
-- table east: a INT64, b INT64
CREATE TABLE FUNCTION p.d.slim() RETURNS TABLE<y INT64, z INT64> AS SELECT a, b FROM p.d.east;
CREATE TABLE p.d.out AS SELECT * FROM p.d.slim();
-- copy out:y <- east:a
-- copy out:z <- east:b
-- steer none

-- case An unknown table function takes all its arguments
-- table east: a INT64, b INT64
-- table west: b INT64, c INT64
CREATE TABLE p.d.out AS SELECT z FROM lib.reshape(TABLE p.d.east, (SELECT MAX(c) FROM p.d.west))
-- derived out:z <- east:a, east:b, west:c
-- steer none
-- gap COLUMNS_UNAVAILABLE

-- case An unknown aggregate's modifiers steer
-- table east: a INT64, b INT64
CREATE TABLE p.d.out AS SELECT lib.median(a) OVER (PARTITION BY b) AS z FROM p.d.east
-- derived out:z <- east:a
-- steer east:b

-- case An unknown procedure is a gap
CALL lib.refresh(1);
CALL BQ.ABORT_SESSION();
-- steer none
-- gap SCRIPT_NOT_ANALYZED
