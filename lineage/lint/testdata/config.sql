-- UNKNOWN_DOCUMENTED_COLUMN, MISSING_REF, UNKNOWN_FUNCTION and whose error it is. Model-labelled.
-- lineagetest.Case has the format.

-- case Described or tagged, in any case, at any depth
-- model places
SELECT 1 AS Id, STRUCT('a' AS town) AS home, [STRUCT(1 AS n)] AS list
-- describe places:id
-- describe places:home
-- describe places:HOME.Town
-- describe places:list.n
-- describe places:list.m
-- describe places:id.part
-- describe places:town
-- tag places:email
-- finding UNKNOWN_DOCUMENTED_COLUMN places:list.m, places:id.part, places:town, places:email

-- case Only where the table certainly lacks it
-- declaration raw
-- describe raw:anything
-- model starred
SELECT * EXCEPT (gone) FROM p.d.raw
-- describe starred:anything
-- describe starred:gone
-- model listed
SELECT home FROM p.d.raw
-- describe listed:home.town
-- describe listed:other
-- model broken
SELECT a,, b
-- describe broken:a
-- model old {"disabled": true}
SELECT 1 AS a
-- describe old:b
-- finding UNKNOWN_DOCUMENTED_COLUMN starred:gone, listed:other

-- case Declarations, operations and columns that come later
-- table people: id INT64
-- declaration people
-- describe people:name
-- operation made {"hasOutput": true}
CREATE OR REPLACE TABLE p.d.made (a INT64)
-- describe made:a
-- describe made:b
-- model grown {"postOps": ["ALTER TABLE p.d.grown ADD COLUMN b INT64"]}
SELECT 1 AS a
-- describe grown:b
-- finding UNKNOWN_DOCUMENTED_COLUMN people:name, made:b

-- case Waiting through another action is waiting
-- table loans: id INT64
-- model base
SELECT id FROM `p.d.loans`
-- model middle
SELECT id FROM p.d.base
-- model through
SELECT id FROM p.d.middle JOIN `p.d.base` USING (id)
-- model listed {"dependencyTargets": [{"name": "base"}]}
SELECT id FROM `p.d.base`
-- incremental own
SELECT 1 AS id
-- on increment
SELECT MAX(id) AS id FROM `p.d.own`
-- model named_alike
WITH base AS (SELECT 1 AS id) SELECT id, '`p.d.base`' AS text FROM base
-- finding MISSING_REF none

-- case Every kind of reader can race
-- model base
SELECT 1 AS id
-- view two_parts
SELECT id FROM d.base
-- assertion checks
SELECT id FROM `p.d.base`
-- operation script
SELECT id FROM `p.d.base`
-- model before {"preOps": ["DECLARE n INT64 DEFAULT (SELECT MAX(id) FROM d.base)"]}
SELECT n
-- incremental later
SELECT 1 AS id
-- on increment
SELECT id FROM `p.d.base`
-- model old {"disabled": true}
SELECT id FROM `p.d.base`
-- finding MISSING_REF two_parts, checks, script, before, later

-- case What there is to wait for
-- operation setup
CREATE TABLE IF NOT EXISTS p.d.log (id INT64)
-- operation also_sets_up
CREATE TABLE IF NOT EXISTS `p.d.log` (id INT64); SELECT id FROM `p.d.log`
-- model waits {"dependencyTargets": [{"name": "setup"}]}
SELECT id FROM p.d.log
-- model races
SELECT id FROM p.d.log
-- model paused {"disabled": true}
SELECT 1 AS id
-- model reads_paused
SELECT id FROM `p.d.paused`
-- model sales_2027
SELECT 1 AS id
-- model sales_all
SELECT id FROM `p.d.sales_*`
-- finding MISSING_REF races, sales_all

-- case An unknown function is a warning
-- model hopeful {"preOps": ["CREATE TEMP FUNCTION own(x INT64) AS (x)"]}
SELECT NEXT_YEARS(1) AS a
-- model fine {"preOps": ["CREATE TEMP FUNCTION own(x INT64) AS (x)"]}
SELECT own(1) AS a, p.lib.remote(1) AS b, SAFE.LOG(1) AS c, NET.HOST('a') AS d
-- finding UNKNOWN_FUNCTION hopeful
-- errors none

-- case A fault is not repeated in its readers
-- table t: a INT64
-- model unparsed
SELECT a,, FROM p.d.t
-- model misspelled
SELECT aa FROM p.d.t
-- model reader
SELECT unparsed.a, aa FROM p.d.unparsed, p.d.misspelled
-- model old {"disabled": true}
SELECT,
-- errors unparsed, misspelled


-- case A missing column in a routine is the fault of the action that creates it
-- table loans: fee INT64
-- operation late {"hasOutput": true}
CREATE OR REPLACE TABLE FUNCTION p.d.late(least INT64) AS SELECT days FROM p.d.loans WHERE fee > least
-- model chase
SELECT days FROM p.d.late(3)
-- errors late

-- case BigQuery refuses to cluster or partition sorted rows
-- table loans: fee INT64, day DATE
-- model clustered {"bigquery": {"clusterBy": ["fee"]}}
SELECT fee FROM p.d.loans ORDER BY fee
-- model partitioned {"bigquery": {"partitionBy": "day"}}
(SELECT day FROM p.d.loans ORDER BY fee)
-- model plain
SELECT fee FROM p.d.loans ORDER BY fee
-- model sorted_within {"bigquery": {"clusterBy": ["fee"]}}
SELECT fee FROM (SELECT fee FROM p.d.loans ORDER BY fee LIMIT 3)
-- operation by_hand
CREATE TABLE p.d.sorted CLUSTER BY fee AS SELECT fee FROM p.d.loans ORDER BY fee
-- errors by_hand, clustered, partitioned
