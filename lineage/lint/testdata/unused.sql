-- UNUSED_COLUMN and UNUSED_DECLARATION. Model-labelled. lineagetest.Case has the format.

-- case Any clause names a column
-- model base
SELECT 1 AS a, 1 AS b, 1 AS c, 1 AS d, 1 AS e, 1 AS f, 1 AS g, 1 AS idle
-- model other
SELECT 1 AS b, 1 AS idle
-- model report
SELECT SUM(A) AS x, RANK() OVER (ORDER BY MIN(g)) AS y FROM p.d.base JOIN p.d.other USING (b)
WHERE c > 0 AND other.idle = 1 GROUP BY d HAVING MAX(e) > 0 ORDER BY MIN(f)
-- finding UNUSED_COLUMN base:idle

-- case A name counts even where the result does not use it
-- model base
SELECT 1 AS id, 1 AS in_cte, 1 AS excepted, 1 AS replaced, 1 AS joined, 1 AS renamed, 1 AS dropped, [1] AS list, 1 AS idle
-- model report
WITH unread AS (SELECT in_cte FROM p.d.base a JOIN (SELECT 1 AS joined) USING (joined), a.list),
  starred AS (SELECT * EXCEPT (excepted) REPLACE (2 AS replaced) FROM p.d.base),
  piped AS (FROM p.d.base |> RENAME renamed AS other |> DROP dropped)
SELECT id FROM starred
-- finding UNUSED_COLUMN base:idle

-- case A star passes columns on only if they reach the output
-- model whole
SELECT 1 AS a, 1 AS b
-- model part
SELECT 1 AS a, 1 AS b
-- model counted
SELECT 1 AS a
-- model deduplicated
SELECT 1 AS a, 1 AS b
-- view one
SELECT * FROM p.d.whole
-- model two
WITH imported AS (SELECT * FROM p.d.part) SELECT a FROM imported WHERE EXISTS (SELECT * FROM p.d.counted)
-- model three
SELECT COUNT(*) AS n FROM (SELECT DISTINCT * FROM p.d.deduplicated)
-- finding UNUSED_COLUMN part:b, counted:a

-- case Each table is judged by its own readers
-- model base
SELECT 1 AS a, 1 AS b
-- view middle
SELECT * FROM p.d.base
-- model last
SELECT a FROM p.d.middle
-- finding UNUSED_COLUMN middle:b

-- case Keys are readers, and alone they make no table one that has readers
-- incremental base {"uniqueKey": ["id"], "bigquery": {"partitionBy": "DATE(moment)", "clusterBy": ["kind"], "updatePartitionFilter": "seen > 0"}}
SELECT 1 AS id, CURRENT_TIMESTAMP() AS moment, 1 AS kind, 1 AS seen, 1 AS loaded, 1 AS a, 1 AS idle
-- on increment
SELECT 1 AS id, CURRENT_TIMESTAMP() AS moment, 1 AS kind, 1 AS seen, 1 AS loaded, 1 AS a, 1 AS idle
FROM UNNEST([1]) n WHERE n > (SELECT MAX(loaded) FROM p.d.base)
-- incremental mart {"uniqueKey": ["a"]}
SELECT a, 1 AS b FROM p.d.base
-- on increment
SELECT a, 1 AS b FROM p.d.base WHERE a NOT IN (SELECT a FROM p.d.mart)
-- finding UNUSED_COLUMN base:idle

-- case Assertions
-- model base
SELECT 1 AS id, 1 AS checked, 1 AS idle
-- assertion base_rows {"parentAction": {"name": "base"}}
SELECT 'checked > 0' AS failing_row_condition, * FROM p.d.base WHERE NOT checked > 0
-- model mart
SELECT id, 1 AS for_people FROM p.d.base
-- assertion mart_rows {"parentAction": {"name": "mart"}}
SELECT id FROM p.d.mart WHERE id IS NULL
-- model shown
SELECT 1 AS a, 1 AS b
-- assertion shows
SELECT * FROM p.d.shown WHERE a < 0
-- model tested
SELECT 1 AS a, 1 AS b
-- assertion tests
SELECT a FROM p.d.tested
-- finding UNUSED_COLUMN base:idle, tested:b

-- case Fields
-- model base
SELECT STRUCT(1 AS a, 1 AS b) AS part, STRUCT(1 AS a, 1 AS b) AS whole, STRUCT(1 AS a) AS idle
-- model report
SELECT part.a, TO_JSON_STRING(whole) AS text FROM p.d.base
-- finding UNUSED_COLUMN base:part.b, base:idle.a

-- case Scripts
-- model base
SELECT 1 AS tested, 1 AS looped, 1 AS asserted, 1 AS updated, 1 AS deleted, 1 AS idle
-- model exported
SELECT 1 AS a, 1 AS b
-- model only_changed
SELECT 1 AS a, 1 AS b
-- operation read
IF (SELECT MAX(tested) FROM p.d.base) > 0 THEN SELECT 1; END IF;
FOR r IN (SELECT looped FROM p.d.base) DO SELECT 1; END FOR;
ASSERT NOT EXISTS (SELECT 1 FROM p.d.base WHERE asserted < 0);
EXPORT DATA OPTIONS (uri = 'gs://b/*.csv', format = 'CSV') AS SELECT * FROM p.d.exported;
-- operation change
UPDATE p.d.base SET updated = 2 WHERE TRUE;
DELETE p.d.base WHERE deleted = 1;
DELETE p.d.only_changed WHERE a = 1;
-- finding UNUSED_COLUMN base:idle

-- case A routine's body is a reader, called or not
-- model base
SELECT 1 AS a, 1 AS b
-- table lookup: a INT64
-- operation recent {"hasOutput": true}
CREATE OR REPLACE TABLE FUNCTION p.d.recent() AS SELECT b FROM p.d.base WHERE b IN (SELECT a FROM p.d.lookup)
-- model report
SELECT a FROM p.d.base
-- finding UNUSED_COLUMN none
-- finding UNUSED_DECLARATION none

-- case A gap in a reader hides only the tables that it reads
-- declaration raw
-- model misread
SELECT 1 AS a, 1 AS b
-- model misspelled
SELECT 1 AS a, 1 AS b
-- model contested
SELECT 1 AS a, 1 AS b
-- model paused
SELECT 1 AS a, 1 AS b
-- model clear
SELECT 1 AS a, 1 AS b
-- model broken
SELECT b FROM p.d.misread WHERE
-- model typo
SELECT bb FROM p.d.misspelled
-- assertion unsure
SELECT a FROM p.d.contested WHERE EXISTS (SELECT 1 FROM p.d.raw WHERE b = 1)
-- model old {"disabled": true}
SELECT b FROM p.d.paused
-- model fine
SELECT misread.a + misspelled.a + paused.a + clear.a + raw.a AS a
FROM p.d.misread, p.d.misspelled, p.d.paused, p.d.clear, p.d.raw
-- finding UNUSED_COLUMN clear:b

-- case SQL that is made at run time may read any column
-- table jobs: text STRING
-- model base
SELECT 1 AS a, 1 AS b
-- model report
SELECT a FROM p.d.base
-- operation run
EXECUTE IMMEDIATE (SELECT MIN(text) FROM p.d.jobs)
-- finding UNUSED_COLUMN none

-- case A wildcard reads its shards
-- model events_20270101
SELECT 1 AS a, 1 AS b, 1 AS idle
-- model one
SELECT a FROM p.d.events_20270101
-- model two
SELECT b FROM `p.d.events_*`
-- finding UNUSED_COLUMN events_20270101:idle

-- case What uses a declaration
-- declaration read
-- declaration read_without_ref
-- declaration asserted
-- declaration written
-- declaration logs_20270101
-- declaration trained
-- declaration called
-- declaration paused
-- declaration in_broken_sql
-- declaration in_a_comment
-- declaration idle
-- model a
SELECT p.d.called(x.n) AS n FROM p.d.read x, `p.d.read_without_ref`, `p.d.logs_*` -- not p.d.in_a_comment
-- assertion b
SELECT 1 AS n FROM p.d.asserted
-- operation c
INSERT p.d.written (n) SELECT n FROM ML.PREDICT(MODEL p.d.trained, (SELECT 1 AS n))
-- model d {"disabled": true}
SELECT n FROM p.d.paused
-- model e
SELECT n,, FROM p.d.in_broken_sql
-- finding UNUSED_DECLARATION in_a_comment, idle
