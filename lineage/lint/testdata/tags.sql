-- POLICY_TAG_LOST. Model-labelled. lineagetest.Case has the format.

-- case The value is followed past the table that loses the tag, and through views
-- table people: id INT64, email STRING
-- tag people:email
-- view one
SELECT * FROM p.d.people
-- view two {"materialized": true}
SELECT id, email AS mail FROM p.d.one
-- model copy
SELECT * FROM p.d.two
-- model domain
SELECT id, SPLIT(mail, '@')[OFFSET(1)] AS host FROM p.d.copy
-- finding POLICY_TAG_LOST copy:mail, domain:host

-- case A tag from the config is a start, and protects only its own table
-- table raw: id INT64, phone STRING
-- model staged
SELECT id, phone FROM p.d.raw
-- tag staged:PHONE
-- model guarded
SELECT phone FROM p.d.staged
-- tag guarded:phone
-- model after
SELECT phone FROM p.d.guarded
-- model beside
SELECT phone FROM p.d.raw
-- finding POLICY_TAG_LOST after:phone

-- case What masks a value
-- table people: id INT64, email STRING, pay INT64
-- tag people:email
-- tag people:pay
-- model masked
SELECT id, TO_HEX(SHA256(LOWER(email))) AS hashed, FARM_FINGERPRINT(email) AS print, MD5(email) AS old,
  email LIKE '%.uk' AS british, IF(pay > 10, 'high', 'low') AS band, CASE email WHEN 'a' THEN 1 END AS chosen,
  AEAD.ENCRYPT(b'k', email, 'x') AS sealed, RANK() OVER (ORDER BY pay) AS nth
FROM p.d.people WHERE email IS NOT NULL
-- model counted
SELECT COUNT(email) AS n, COUNTIF(pay > 1) AS paid, APPROX_COUNT_DISTINCT(email) AS about FROM p.d.people GROUP BY pay
-- model after
SELECT hashed FROM p.d.masked
-- finding POLICY_TAG_LOST none

-- case What does not
-- table people: id INT64, email STRING, pay INT64
-- tag people:email
-- tag people:pay
-- model gathered
SELECT MAX(email) AS last, SUM(pay) AS total, STRING_AGG(email) AS joined, ARRAY_AGG(STRUCT(id, email)) AS list
FROM p.d.people
-- model coded
SELECT TO_BASE64(CAST(email AS BYTES)) AS encoded, CONCAT(TO_HEX(MD5(email)), email) AS both_ways,
  IF(email = 'a', NULL, email) AS kept, TO_JSON_STRING(x) AS whole
FROM p.d.people x
-- finding POLICY_TAG_LOST gathered:last, gathered:total, gathered:joined, gathered:list.email, coded:encoded, coded:both_ways, coded:kept, coded:whole

-- case One open path is enough, also where the paths part in different tables
-- table people: id INT64, email STRING
-- tag people:email
-- view hashed
SELECT TO_HEX(SHA256(email)) AS x FROM p.d.people
-- view plain
SELECT email AS x FROM p.d.people
-- model mixed
SELECT x FROM p.d.hashed UNION ALL SELECT x FROM p.d.plain
-- model safe
SELECT x FROM p.d.hashed
-- finding POLICY_TAG_LOST mixed:x

-- case Fields are apart
-- table people: home STRUCT<town STRING, street STRING>, calls ARRAY<STRUCT<number STRING, day DATE>>
-- tag people:home.street
-- tag people:calls.number
-- model whole
SELECT home FROM p.d.people
-- model parts
SELECT home.town, c.number, c.day FROM p.d.people, UNNEST(calls) c
-- model guarded
SELECT home AS place FROM p.d.people
-- tag guarded:place.street
-- finding POLICY_TAG_LOST whole:home.street, parts:number

-- case Scripts store values too, and a temporary table is no store
-- table people: id INT64, email STRING
-- tag people:email
-- table log: id INT64, note STRING, guarded STRING
-- tag log:guarded
-- operation script
DECLARE first STRING DEFAULT (SELECT MIN(email) FROM p.d.people);
CREATE TEMP TABLE work AS SELECT id, email FROM p.d.people;
CREATE OR REPLACE TABLE p.d.export AS SELECT id, first AS one FROM work;
CREATE OR REPLACE VIEW p.d.window AS SELECT email FROM p.d.people;
MERGE p.d.log l USING work w ON l.id = w.id WHEN MATCHED THEN UPDATE SET note = w.email, guarded = w.email;
-- finding POLICY_TAG_LOST export:one, log:note

-- case A function is seen through
-- table people: email STRING
-- tag people:email
-- model out {"preOps": ["CREATE TEMP FUNCTION hide(x STRING) AS (SHA256(x))", "CREATE TEMP FUNCTION tidy(x STRING) AS (TRIM(x))"]}
SELECT hide(email) AS hidden, tidy(email) AS tidied, p.lib.unknown(email) AS other FROM p.d.people
-- finding POLICY_TAG_LOST out:tidied, out:other

-- case Only the incremental query leaks
-- table people: id INT64, email STRING
-- tag people:email
-- incremental log
SELECT id, CAST(NULL AS STRING) AS email FROM p.d.people
-- on increment
SELECT id, email FROM p.d.people
-- finding POLICY_TAG_LOST log:email

-- case A stored tag outlives an incremental run, and not a run that replaces the table
-- table people: email STRING
-- tag people:email
-- table grown: email STRING
-- tag grown:email
-- table replaced: email STRING
-- tag replaced:email
-- table retagged: email STRING
-- tag retagged:email
-- table preserved: email STRING
-- tag preserved:email
-- table made_once: email STRING
-- tag made_once:email
-- table remade: email STRING
-- tag remade:email
-- incremental grown
SELECT email FROM p.d.people
-- model replaced
SELECT email FROM p.d.people
-- model retagged
SELECT email FROM p.d.people
-- tag retagged:email
-- model preserved {"bigquery": {"preserveGovernanceControls": true}}
SELECT email FROM p.d.people
-- operation made_once {"hasOutput": true}
CREATE TABLE IF NOT EXISTS p.d.made_once AS SELECT email FROM p.d.people
-- operation remade {"hasOutput": true}
CREATE OR REPLACE TABLE p.d.remade AS SELECT email FROM p.d.people
-- finding POLICY_TAG_LOST replaced:email, preserved:email, remade:email

-- case Assertions and disabled actions store nothing
-- table people: email STRING
-- tag people:email
-- assertion has_at
SELECT email FROM p.d.people WHERE email NOT LIKE '%@%'
-- model old {"disabled": true}
SELECT email FROM p.d.people
-- finding POLICY_TAG_LOST none

-- case A declaration's tags need no schema
-- declaration raw
-- tag raw:email
-- tag raw:home.street
-- view all_of_it
SELECT * FROM p.d.raw
-- model out
SELECT id, email, home, home.town FROM p.d.all_of_it
-- finding POLICY_TAG_LOST out:email, out:home.street

-- case A star over a table with no schema passes on its tagged columns
-- declaration raw
-- tag raw:email
-- model staged
SELECT id, email FROM p.d.raw
-- model copy
SELECT * FROM p.d.raw
-- model without
SELECT * EXCEPT (email) FROM p.d.raw
-- finding POLICY_TAG_LOST staged:email, copy:email

-- case A wildcard has the tags of its shards
-- table raw: email STRING
-- model events_20270101
SELECT email FROM p.d.raw
-- tag events_20270101:email
-- model out {"dependencyTargets": [{"name": "events_20270101"}]}
SELECT email FROM `p.d.events_*`
-- finding POLICY_TAG_LOST out:email

-- case A value moves within its own table
-- table people: email STRING, backup STRING
-- tag people:email
-- operation keep
UPDATE p.d.people SET backup = email WHERE TRUE
-- finding POLICY_TAG_LOST people:backup
