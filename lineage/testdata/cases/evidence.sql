-- Tables and records with no schema: what the SQL shows of them, and the one presumption.

-- case A name that is qualified later settles the bare one
CREATE TABLE p.d.out AS SELECT draught FROM p.d.boats AS b JOIN p.d.ports AS q ON b.port = q.id ORDER BY b.draught
-- copy out:draught <- boats:draught

-- case A later statement settles a name in an earlier one
CREATE TABLE p.d.out AS SELECT draught, town FROM p.d.boats AS b JOIN p.d.ports AS q ON b.port = q.id;
INSERT p.d.boats (draught) VALUES (1);
DELETE p.d.ports WHERE town IS NULL
-- copy out:draught <- boats:draught
-- copy out:town <- ports:town

-- case Evidence reaches through a CTE, and EXCEPT is evidence
CREATE TABLE p.d.out AS
WITH b AS (SELECT * FROM p.d.boats), other AS (SELECT * EXCEPT (draught) FROM p.d.boats)
SELECT draught FROM b, p.d.ports
-- copy out:draught <- boats:draught

-- case A name that both tables are known to have is not settled
SELECT b.id, q.id FROM p.d.boats AS b, p.d.ports AS q;
CREATE TABLE p.d.out AS SELECT id FROM p.d.boats, p.d.ports
-- gap COLUMNS_UNAVAILABLE

-- case What an outer table is known to have does not settle an inner name
CREATE TABLE p.d.out AS SELECT b.draught, (SELECT MAX(draught) FROM p.d.ports) AS deepest FROM p.d.boats AS b
-- copy out:draught <- boats:draught
-- gap COLUMNS_UNAVAILABLE

-- case What an inner table is known to have settles it
SELECT draught FROM p.d.ports;
CREATE TABLE p.d.out AS SELECT (SELECT MAX(draught) FROM p.d.ports) AS deepest FROM p.d.boats
-- derived out:deepest <- ports:draught

-- case A field that is named on an element settles the bare name elsewhere
SELECT i.grams FROM p.d.recipes AS r, r.items AS i;
CREATE TABLE p.d.out AS SELECT (SELECT SUM(grams) FROM UNNEST(items)) AS total FROM p.d.recipes
-- derived out:total <- recipes:items.grams

-- case A variable is no evidence
DECLARE draught DEFAULT 3;
SELECT draught FROM p.d.boats;
CREATE TABLE p.d.out AS SELECT * FROM p.d.boats
-- gap COLUMNS_UNAVAILABLE

-- case A reader in the same script names a column behind two stars
CREATE VIEW p.d.one AS SELECT * EXCEPT (secret) FROM p.d.raw;
CREATE VIEW p.d.two AS SELECT *, 1 AS extra FROM p.d.one;
CREATE TABLE p.d.out AS SELECT email, extra FROM p.d.two
-- copy one:email <- raw:email
-- copy two:email <- one:email
-- copy out:email <- two:email
-- copy out:extra <- two:extra
-- gap COLUMNS_UNAVAILABLE

-- case A reader proves nothing behind a star over two tables
CREATE VIEW p.d.both AS SELECT * FROM p.d.boats, p.d.ports;
CREATE TABLE p.d.out AS SELECT draught FROM p.d.both
-- copy out:draught <- both:draught
-- gap COLUMNS_UNAVAILABLE

-- case A table that is made twice is no evidence for either source
CREATE TABLE p.d.mid AS SELECT * FROM p.d.boats;
INSERT p.d.out (x) SELECT draught FROM p.d.mid;
CREATE OR REPLACE TABLE p.d.mid AS SELECT * FROM p.d.ports
-- copy out:x <- mid:draught
-- gap COLUMNS_UNAVAILABLE

-- case A known column after a star has no known position
-- table t: a INT64, b INT64
CREATE VIEW p.d.wide AS SELECT *, 1 AS last FROM p.d.raw;
CREATE TABLE p.d.out AS SELECT a, b FROM p.d.t UNION ALL SELECT * FROM p.d.wide
-- copy out:a <- t:a
-- copy out:b <- t:b
-- gap COLUMNS_UNAVAILABLE

-- case Key and value in a path's array, under a CTE and a join
CREATE TABLE p.d.out AS
WITH h AS (SELECT * FROM p.d.hits)
SELECT ARRAY(SELECT VALUE.int_value FROM h.params WHERE KEY LIKE 'n%') AS ns FROM h JOIN p.d.users AS u ON h.uid = u.id
-- flow out:ns <- hits:params.value.int_value
-- decides out:ns <- hits:params.key

-- case Key and value belong to the innermost array
CREATE TABLE p.d.out AS
SELECT (SELECT MAX((SELECT value FROM UNNEST(i.params) WHERE key = 'size')) FROM UNNEST(h.items) AS i) AS size FROM p.d.hits AS h
-- derived out:size <- hits:items.params.value
-- decides out:size <- hits:items.params.key

-- case Key is not presumed where the outer table is known to have one
CREATE TABLE p.d.out AS SELECT h.key, (SELECT value FROM UNNEST(params) WHERE key = 'page') AS page FROM p.d.hits AS h
-- copy out:key <- hits:key
-- flow out:page <- hits:params.value
-- decides none
-- gap COLUMNS_UNAVAILABLE

-- case Nor where a later statement shows that it has one
CREATE TABLE p.d.out AS SELECT (SELECT MAX(value) FROM UNNEST(params)) AS top FROM p.d.hits;
SELECT value FROM p.d.hits
-- gap COLUMNS_UNAVAILABLE

-- case Key is not presumed in the same FROM as its table
CREATE TABLE p.d.out AS SELECT key FROM p.d.hits AS h, UNNEST(h.params)
-- gap COLUMNS_UNAVAILABLE

-- case Key is not presumed in a subquery over a table
CREATE TABLE p.d.out AS SELECT (SELECT MAX(value) FROM p.d.settings) AS top FROM p.d.hits
-- gap COLUMNS_UNAVAILABLE

-- case An element of joined arrays has the fields of each
CREATE TABLE p.d.out AS SELECT (SELECT SUM(i.grams) FROM UNNEST(r.dry || r.wet) AS i) AS total FROM p.d.recipes AS r
-- derived out:total <- recipes:dry.grams, recipes:wet.grams

-- case An array of split text has no fields to compete
CREATE TABLE p.d.out AS SELECT (SELECT MAX(CONCAT(part, suffix)) FROM UNNEST(SPLIT(path, '/')) AS part) AS top FROM p.d.hits
-- derived out:top <- hits:path, hits:suffix

-- case Updating some rows of a record with no schema keeps the old field too
CREATE TEMP TABLE work AS SELECT pos, fixed FROM p.d.buoys;
UPDATE work SET pos.gps.lat = fixed WHERE fixed > 0;
CREATE TABLE p.d.out AS SELECT pos.gps.lat, pos.gps.lon, pos.depth FROM work
-- copy out:lat <- buoys:fixed, buoys:pos.gps.lat
-- copy out:lon <- buoys:pos.gps.lon
-- copy out:depth <- buoys:pos.depth

-- case Two fields of a record behind a star are updated
CREATE TEMP TABLE work AS SELECT * FROM p.d.buoys;
UPDATE work SET pos.lat = y, pos.lon = x WHERE TRUE;
CREATE TABLE p.d.out AS SELECT pos.lat, pos.lon, pos.depth FROM work
-- copy out:lat <- buoys:y
-- copy out:lon <- buoys:x
-- copy out:depth <- buoys:pos.depth

-- case MERGE updates one field of a record with no schema
-- table fixes: id INT64, lat FLOAT64
CREATE TEMP TABLE work AS SELECT id, pos FROM p.d.buoys;
MERGE work w USING p.d.fixes f ON w.id = f.id WHEN MATCHED THEN UPDATE SET pos.lat = f.lat;
CREATE TABLE p.d.out AS SELECT pos.lat, pos.lon FROM work
-- copy out:lat <- buoys:pos.lat, fixes:lat
-- copy out:lon <- buoys:pos.lon

-- case A column that INFORMATION_SCHEMA is known to have is not the outer table's
-- table watched: table_name STRING, rate INT64
CREATE TABLE p.d.out AS
SELECT (SELECT MAX(table_name) FROM p.d.INFORMATION_SCHEMA.TABLES WHERE LENGTH(ddl) > rate) AS last FROM p.d.watched
-- decides out:last <- watched:rate

-- case A column that is known to exist comes before a variable
DECLARE depth DEFAULT 3;
CREATE TABLE p.d.out AS SELECT depth FROM p.d.ports;
SELECT q.depth FROM p.d.ports AS q
-- copy out:depth <- ports:depth
