-- Missing schemas and broken SQL. The expected flows are model-labelled.

-- case A star over no schema is a gap and keeps the rest
CREATE TABLE p.d.out AS SELECT *, sku AS code FROM p.d.mystery
-- copy out:code <- mystery:sku
-- copy out:sku <- mystery:sku
-- steer none
-- gap COLUMNS_UNAVAILABLE

-- case A star expands the known side of a join
-- table east: a INT64, b INT64
CREATE TABLE p.d.out AS SELECT * FROM p.d.east JOIN p.d.mystery AS m ON m.k = east.a
-- copy out:a <- east:a
-- copy out:b <- east:b
-- copy out:k <- mystery:k
-- steer mystery:k, east:a
-- gap COLUMNS_UNAVAILABLE

-- case A name that the known table lacks belongs to the other
-- table east: a INT64, b INT64
CREATE TABLE p.d.out AS SELECT a, sku FROM p.d.east, p.d.mystery
-- copy out:a <- east:a
-- copy out:sku <- mystery:sku
-- steer none

-- case A nested path of a table with no schema
CREATE TABLE p.d.out AS SELECT m.site.town, site.geo.lat + 1 AS lat FROM p.d.mystery AS m
-- copy out:town <- mystery:site.town
-- derived out:lat <- mystery:site.geo.lat
-- steer none

-- case An array of a table with no schema
CREATE TABLE p.d.out AS SELECT i.sku FROM p.d.mystery, UNNEST(items) AS i
-- derived out:sku <- mystery:items.sku
-- steer none

-- case A name passes through star modifiers
CREATE TABLE p.d.out AS SELECT sku, qty FROM (SELECT * EXCEPT (memo) REPLACE (qty * factor AS qty) FROM p.d.mystery)
-- copy out:sku <- mystery:sku
-- derived out:qty <- mystery:qty, mystery:factor
-- steer none

-- case EXCEPT settles which unknown table owns a name
CREATE TABLE p.d.out AS SELECT sku FROM (SELECT m.* EXCEPT (sku), e.* FROM p.d.mystery AS m, p.d.enigma AS e)
-- copy out:sku <- enigma:sku
-- steer none

-- case USING between tables with no schema
CREATE TABLE p.d.out AS SELECT k FROM p.d.mystery LEFT JOIN p.d.enigma USING (k)
-- copy out:k <- mystery:k
-- steer mystery:k, enigma:k

-- case Stars by name over tables with no schema
CREATE TABLE p.d.out AS SELECT sku FROM (SELECT * FROM p.d.mystery UNION ALL BY NAME SELECT * FROM p.d.enigma)
-- copy out:sku <- mystery:sku, enigma:sku
-- steer none

-- case Stars by position over tables with no schema
CREATE TABLE p.d.out AS SELECT sku FROM (SELECT * FROM p.d.mystery UNION ALL SELECT * FROM p.d.enigma)
-- copy out:sku <- mystery:sku
-- steer none
-- gap COLUMNS_UNAVAILABLE

-- case A temporary table over no schema
CREATE TEMP TABLE t AS SELECT * FROM p.d.mystery WHERE live;
CREATE TABLE p.d.out AS SELECT sku FROM t;
-- copy out:sku <- mystery:sku
-- steer mystery:live

-- case Pipes over no schema
CREATE TABLE p.d.out AS
FROM p.d.mystery |> RENAME sku AS code |> SET qty = qty + 1 |> DROP memo |> SELECT code, qty, price
-- copy out:code <- mystery:sku
-- copy out:price <- mystery:price
-- derived out:qty <- mystery:qty
-- steer none

-- case Date parts over no schema
CREATE TABLE p.d.out AS SELECT DATE_TRUNC(sold, ISOWEEK) AS wk, CURRENT_DATE AS today FROM p.d.mystery
-- derived out:wk <- mystery:sold
-- steer none

-- case An alias wins over a column that may not exist
CREATE TABLE p.d.out AS SELECT qty + 1 AS next FROM p.d.mystery GROUP BY next ORDER BY next
-- derived out:next <- mystery:qty
-- steer mystery:qty

-- case A variable wins over a column that may not exist
-- table east: a INT64, b INT64
DECLARE rate DEFAULT (SELECT MAX(a) FROM p.d.east);
CREATE TABLE p.d.out AS SELECT qty * rate AS z FROM p.d.mystery;
-- derived out:z <- mystery:qty, east:a
-- steer none

-- case An inner unknown table and an outer column
-- table east: a INT64, b INT64
CREATE TABLE p.d.out AS SELECT (SELECT MAX(a) FROM p.d.mystery) AS z, b FROM p.d.east
-- copy out:b <- east:b
-- steer none
-- gap COLUMNS_UNAVAILABLE

-- case An unused ambiguous name costs nothing
CREATE TABLE p.d.out AS SELECT sku FROM (SELECT m.sku, price FROM p.d.mystery AS m, p.d.enigma)
-- copy out:sku <- mystery:sku
-- steer none

-- case INSERT with a list into a table with no schema
-- table east: a INT64, b INT64
INSERT p.d.out (k) SELECT a FROM p.d.east
-- copy out:k <- east:a
-- steer none

-- case INSERT by position into a table with no schema
-- table east: a INT64, b INT64
INSERT p.d.out SELECT a FROM p.d.east
-- steer none
-- gap COLUMNS_UNAVAILABLE

-- case Positions after an unknown star are not guessed
-- table dest: k INT64, v INT64, w INT64
-- table east: a INT64, b INT64
INSERT p.d.dest SELECT a, m.* FROM p.d.east, p.d.mystery AS m
-- copy dest:k <- east:a
-- steer none
-- gap COLUMNS_UNAVAILABLE

-- case MERGE between tables with no schema
MERGE p.d.out AS t USING p.d.mystery AS s ON t.k = s.k
WHEN MATCHED THEN UPDATE SET v = s.qty WHEN NOT MATCHED THEN INSERT (k) VALUES (k)
-- copy out:v <- mystery:qty
-- copy out:k <- mystery:k
-- steer mystery:k

-- case UNPIVOT over no schema
CREATE TABLE p.d.out AS SELECT sku, n FROM p.d.mystery UNPIVOT(n FOR side IN (low, high))
-- copy out:sku <- mystery:sku
-- derived out:n <- mystery:low, mystery:high
-- steer none

-- case CLONE of a table with no schema
CREATE TABLE p.d.out CLONE p.d.mystery
-- steer none
-- gap COLUMNS_UNAVAILABLE

-- case A whole row with no schema
CREATE TABLE p.d.out AS SELECT TO_JSON_STRING(m) AS packed, m.sku FROM p.d.mystery AS m
-- copy out:sku <- mystery:sku
-- steer none
-- gap COLUMNS_UNAVAILABLE

-- case An unknown column costs only itself
-- table east: a INT64, b INT64
CREATE TABLE p.d.out AS SELECT a, missing, b + missing AS z FROM p.d.east
-- copy out:a <- east:a
-- derived out:z <- east:b
-- steer none
-- gap UNKNOWN_COLUMN

-- case An unknown field
-- table trips: id INT64, src STRUCT<x INT64, y INT64>, dst STRUCT<x INT64, y INT64>, ok BOOL
CREATE TABLE p.d.out AS SELECT src.z, id FROM p.d.trips
-- copy out:id <- trips:id
-- steer none
-- gap UNKNOWN_COLUMN

-- case An excepted column is gone
-- table east: a INT64, b INT64
CREATE TABLE p.d.out AS SELECT a, b FROM (SELECT * EXCEPT (a) FROM p.d.east)
-- copy out:b <- east:b
-- steer none
-- gap UNKNOWN_COLUMN

-- case An alias hides the table's own name
-- table east: a INT64, b INT64
CREATE TABLE p.d.out AS SELECT east.a, e.b FROM p.d.east AS e
-- copy out:b <- east:b
-- steer none
-- gap UNKNOWN_COLUMN

-- case An ambiguous name gives no flow
-- table east: a INT64, b INT64
-- table west: b INT64, c INT64
CREATE TABLE p.d.out AS SELECT a, b FROM p.d.east, p.d.west
-- copy out:a <- east:a
-- steer none
-- gap UNKNOWN_COLUMN

-- case A broken statement inside a block
-- table dest: k INT64, v INT64, w INT64
-- table east: a INT64, b INT64
-- table west: b INT64, c INT64
BEGIN
  INSERT p.d.dest (k) SELECT a FROM p.d.east;
  INSERT p.d.dest (v) SELECT b + FROM p.d.east;
  INSERT p.d.dest (w) SELECT c FROM p.d.west;
END
-- copy dest:k <- east:a
-- copy dest:w <- west:c
-- steer none
-- gap SQL_SYNTAX_ERROR

-- case A broken statement leaves no stale temporary table
-- table east: a INT64, b INT64
-- table west: b INT64, c INT64
CREATE TEMP TABLE t AS SELECT a FROM p.d.east;
CREATE OR REPLACE TEMP TABLE t AS SELECT c AS a FROM p.d.west WHERE;
CREATE TABLE p.d.out AS SELECT a FROM t;
-- gap SQL_SYNTAX_ERROR

-- case Columns after an unknown star line up from the end
CREATE TABLE p.d.out AS SELECT z FROM (SELECT *, low AS z FROM p.d.mystery UNION ALL SELECT *, high FROM p.d.enigma)
-- copy out:z <- mystery:low, enigma:high
-- steer none

-- case The same unknown star lines up with itself
CREATE TABLE p.d.out AS SELECT sku FROM (SELECT * FROM p.d.mystery UNION ALL SELECT * FROM p.d.mystery WHERE live)
-- copy out:sku <- mystery:sku
-- steer mystery:live

-- case A scalar subquery of an unknown star
CREATE TABLE p.d.out AS SELECT (SELECT * FROM p.d.mystery) AS z
-- steer none
-- gap COLUMNS_UNAVAILABLE

-- case A table name with no dataset is not guessed
-- table east: a INT64
CREATE TABLE p.d.out AS SELECT a FROM east
-- steer none
-- gap COLUMNS_UNAVAILABLE

-- case Two output columns of one name
-- table east: a INT64, b INT64
CREATE TABLE p.d.out AS SELECT a, b AS a, b FROM p.d.east
-- copy out:b <- east:b
-- steer none
-- gap UNKNOWN_COLUMN

-- case A union of different widths
-- table east: a INT64, b INT64
-- table west: b INT64, c INT64
CREATE TABLE p.d.out AS SELECT a, b FROM p.d.east UNION ALL SELECT c FROM p.d.west
-- copy out:a <- east:a
-- copy out:b <- east:b
-- steer none
-- gap UNKNOWN_COLUMN

-- case An ordinal past the last column
-- table east: a INT64, b INT64
CREATE TABLE p.d.out AS SELECT a FROM p.d.east ORDER BY 2
-- copy out:a <- east:a
-- steer none
-- gap UNKNOWN_COLUMN

-- case Star modifiers that name no column
-- table east: a INT64, b INT64
CREATE TABLE p.d.out AS SELECT * EXCEPT (missing) REPLACE (a AS absent) FROM p.d.east
-- copy out:a <- east:a
-- copy out:b <- east:b
-- steer none
-- gap UNKNOWN_COLUMN

-- case A scalar has no fields
-- table east: a INT64, b INT64
CREATE TABLE p.d.out AS SELECT a.x, b.*, b FROM p.d.east
-- copy out:b <- east:b
-- steer none
-- gap UNKNOWN_COLUMN

-- case An unknown target column costs only itself
-- table dest: k INT64, v INT64, w INT64
-- table east: a INT64, b INT64
INSERT p.d.dest (k, missing) SELECT a, b FROM p.d.east
-- copy dest:k <- east:a
-- steer none
-- gap UNKNOWN_COLUMN

-- case A suffix needs a wildcard
-- table east: a INT64, b INT64
CREATE TABLE p.d.out AS SELECT a, _TABLE_SUFFIX AS shard FROM p.d.east
-- copy out:a <- east:a
-- steer none
-- gap UNKNOWN_COLUMN

-- case A broken assignment leaves no stale value
-- table east: a INT64, b INT64
-- table west: b INT64, c INT64
DECLARE z DEFAULT (SELECT MAX(a) FROM p.d.east);
SET z = (SELECT MAX(c) FROM p.d.west WHERE);
CREATE TABLE p.d.out AS SELECT z;
-- steer none
-- gap SQL_SYNTAX_ERROR

-- case A dot in a quoted column name
CREATE TABLE p.d.out AS SELECT `a.b` FROM p.d.mystery
-- copy out:a.b <- mystery:a.b
-- steer none

-- case A broken declaration still declares
-- table east: a INT64, b INT64
DECLARE rate DEFAULT (SELECT MAX(a) FROM p.d.east WHERE);
CREATE TABLE p.d.out AS SELECT qty * rate AS z FROM p.d.mystery;
-- derived out:z <- mystery:qty
-- steer none
-- gap SQL_SYNTAX_ERROR

-- case A cast does not guess the names of unknown fields
CREATE TABLE p.d.out AS SELECT CAST(site AS STRUCT<town STRING>) AS s FROM p.d.mystery
-- derived out:s.town <- mystery:site
-- steer none

-- case An unknown record before a tuple keeps its own names
CREATE TABLE p.d.out AS SELECT IFNULL(site, ('none', code)) AS s FROM p.d.mystery
-- derived out:s <- mystery:site, mystery:code
-- steer none

-- case A named field of an unknown record beside a known one
CREATE TABLE p.d.out AS SELECT IFNULL(site, STRUCT(code AS town, 0 AS size)).town FROM p.d.mystery
-- derived out:town <- mystery:site.town, mystery:code
-- steer none

-- case The place of an unknown field in a tuple is not guessed
CREATE TABLE p.d.out AS SELECT IFNULL(site, (code, 0)).town FROM p.d.mystery
-- derived out:town <- mystery:site.town
-- steer none
-- gap COLUMNS_UNAVAILABLE

-- case The stored schema names the fields of an unknown record
-- table out: site STRUCT<town STRING, geo STRUCT<lat FLOAT64>>
CREATE OR REPLACE TABLE p.d.out AS SELECT site FROM p.d.mystery
-- copy out:site.town <- mystery:site.town
-- copy out:site.geo.lat <- mystery:site.geo.lat
-- steer none

-- case A union of common columns presumes none
-- table east: a INT64, b INT64
CREATE TABLE p.d.out AS SELECT a FROM p.d.east UNION ALL CORRESPONDING SELECT * FROM p.d.mystery
-- copy out:a <- east:a
-- steer none
-- gap COLUMNS_UNAVAILABLE

-- case A strict union by name proves the other side's columns
-- table east: a INT64, b INT64
CREATE TABLE p.d.out AS SELECT a FROM p.d.east UNION ALL BY NAME SELECT * FROM p.d.mystery
-- copy out:a <- east:a, mystery:a
-- steer none
