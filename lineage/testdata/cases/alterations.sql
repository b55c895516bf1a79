-- DDL after a write, and tables that are read from files.

-- case Two columns swap names after they are written
-- table t: a INT64, b INT64
CREATE TABLE p.d.out AS SELECT a AS x, b AS y FROM p.d.t;
ALTER TABLE p.d.out RENAME COLUMN x TO spare, RENAME COLUMN y TO x, RENAME COLUMN spare TO y
-- copy out:y <- t:a
-- copy out:x <- t:b

-- case A renamed record takes its fields, its readers and its deciders along
-- table t: a INT64, g INT64
CREATE TABLE p.d.mid AS SELECT STRUCT(SUM(a) OVER (PARTITION BY g) AS total) AS draft FROM p.d.t;
CREATE TABLE p.d.out AS SELECT draft.total FROM p.d.mid;
ALTER TABLE p.d.mid RENAME COLUMN draft TO final
-- derived mid:final.total <- t:a
-- copy out:total <- mid:final.total
-- decides mid:final.total <- t:g

-- case A write after a rename uses the new names
-- table t: a INT64, b INT64
CREATE TABLE p.d.out AS SELECT a AS x FROM p.d.t;
ALTER TABLE p.d.out RENAME COLUMN x TO y;
ALTER TABLE p.d.out ADD COLUMN x INT64;
UPDATE p.d.out SET x = (SELECT MAX(b) FROM p.d.t) WHERE TRUE
-- copy out:y <- t:a
-- derived out:x <- t:b

-- case A column that is dropped after it is written has no flow
-- table t: a INT64, b INT64
CREATE TABLE p.d.out AS SELECT a, b, RANK() OVER (ORDER BY b) AS nth FROM p.d.t;
ALTER TABLE p.d.out DROP COLUMN b, DROP COLUMN IF EXISTS nth
-- copy out:a <- t:a
-- decides none

-- case A column is given a new type by way of another
-- table t: a STRING
CREATE TABLE p.d.out AS SELECT a AS v FROM p.d.t;
ALTER TABLE p.d.out ADD COLUMN fresh INT64;
UPDATE p.d.out SET fresh = CAST(v AS INT64) WHERE TRUE;
ALTER TABLE p.d.out DROP COLUMN v;
ALTER TABLE p.d.out RENAME COLUMN fresh TO v
-- derived out:v <- t:a

-- case A dropped column that another table took stays on the way back
-- table t: a INT64, b INT64
CREATE TABLE p.d.mid AS SELECT a, b FROM p.d.t;
CREATE TABLE p.d.out AS SELECT b FROM p.d.mid;
ALTER TABLE p.d.mid DROP COLUMN b
-- copy mid:a <- t:a
-- copy mid:b <- t:b
-- copy out:b <- mid:b

-- case A rename or a drop in a branch may not happen
-- table t: a INT64, b INT64
CREATE TABLE p.d.out AS SELECT a, b FROM p.d.t;
IF RAND() > 0.5 THEN ALTER TABLE p.d.out RENAME COLUMN a TO x; ALTER TABLE p.d.out DROP COLUMN b; END IF
-- copy out:a <- t:a
-- copy out:x <- t:a
-- copy out:b <- t:b

-- case A column of a table with no schema is renamed after an INSERT
-- table t: a INT64
INSERT p.d.out (draft) SELECT a FROM p.d.t;
EXECUTE IMMEDIATE 'ALTER TABLE p.d.out RENAME COLUMN draft TO final'
-- copy out:final <- t:a

-- case An external table with partition columns and no schema has others
CREATE EXTERNAL TABLE p.d.drops WITH PARTITION COLUMNS (landed DATE) OPTIONS (format = 'PARQUET', uris = ['gs://b/*']);
CREATE TABLE p.d.out AS SELECT crate, landed FROM p.d.drops
-- copy out:crate <- drops:crate
-- copy out:landed <- drops:landed

-- case An external table may leave its partition columns to be detected
CREATE EXTERNAL TABLE p.d.drops (crate STRING) WITH PARTITION COLUMNS OPTIONS (format = 'CSV', uris = ['gs://b/*']);
CREATE TABLE p.d.out AS SELECT crate, landed FROM p.d.drops
-- copy out:crate <- drops:crate
-- copy out:landed <- drops:landed

-- case An external table that lists both kinds of column has no others
-- table drops: stale STRING
CREATE OR REPLACE EXTERNAL TABLE p.d.drops (crate STRING) WITH PARTITION COLUMNS (landed DATE) OPTIONS (uris = ['gs://b/*']);
CREATE TABLE p.d.out AS SELECT * FROM p.d.drops
-- copy out:crate <- drops:crate
-- copy out:landed <- drops:landed

-- case A load with partition columns keeps the table's others
-- table drops: crate STRING, landed DATE
LOAD DATA OVERWRITE p.d.drops FROM FILES (format = 'PARQUET', uris = ['gs://b/*']) WITH PARTITION COLUMNS (landed DATE);
CREATE TABLE p.d.out AS SELECT * FROM p.d.drops
-- copy out:crate <- drops:crate
-- copy out:landed <- drops:landed

-- case Overwriting one partition keeps the schema
-- table prices: code STRING, day DATE
LOAD DATA OVERWRITE p.d.prices (day DATE) PARTITIONS (_PARTITIONTIME = TIMESTAMP '2027-01-01') FROM FILES (uris = ['gs://b/p']);
CREATE TABLE p.d.out AS SELECT * FROM p.d.prices
-- copy out:code <- prices:code
-- copy out:day <- prices:day

-- case Overwriting a temporary table empties it
-- table t: a INT64
CREATE TEMP TABLE work AS SELECT a FROM p.d.t;
LOAD DATA OVERWRITE TEMP TABLE work (a INT64) FROM FILES (uris = ['gs://b/p']);
CREATE TABLE p.d.out AS SELECT a FROM work
-- steer none

-- case A drop in one branch does not make IF NOT EXISTS certain
-- table t: a INT64, b INT64
-- table out: x INT64, y INT64
IF RAND() > 0.5 THEN DROP TABLE p.d.out; END IF;
CREATE TABLE IF NOT EXISTS p.d.out (y INT64, x INT64);
INSERT p.d.out SELECT a, b FROM p.d.t
-- copy out:x <- t:a, t:b
-- copy out:y <- t:a, t:b

-- case What a table held before it was replaced is gone
-- table t: a INT64, b INT64
CREATE TABLE p.d.out AS SELECT a AS v, a AS old FROM p.d.t WHERE a > 0;
INSERT p.d.out (v) SELECT a FROM p.d.t;
DROP TABLE p.d.out;
CREATE TABLE p.d.out AS SELECT b AS v FROM p.d.t
-- copy out:v <- t:b
-- steer none

-- case Unless its replacement reads it
-- table t: a INT64
CREATE TABLE p.d.out AS SELECT a AS v FROM p.d.t;
CREATE OR REPLACE TABLE p.d.out AS SELECT v + 1 AS v FROM p.d.out
-- flow out:v <- t:a

-- case Or the replacement may not happen
-- table t: a INT64, b INT64
CREATE TABLE p.d.out AS SELECT a AS v FROM p.d.t;
IF RAND() > 0.5 THEN CREATE OR REPLACE TABLE p.d.out AS SELECT b AS v FROM p.d.t; END IF
-- copy out:v <- t:a, t:b
