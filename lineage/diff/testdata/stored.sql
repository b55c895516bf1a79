-- Incremental tables whose stored columns are not those that the old side builds. Model-labelled.

-- case A column that was never stored may go
-- table t: id INT64, a INT64, b INT64, s STRING, d DATE
-- table m: id INT64, a INT64
-- incremental m
SELECT id, a, b FROM p.d.t
-- then
-- incremental m
SELECT id, a FROM p.d.t
-- breaks none
-- refresh none

-- case A stored column may not go
-- table t: id INT64, a INT64, b INT64, s STRING, d DATE
-- table m: id INT64, a INT64
-- incremental m
SELECT id, a FROM p.d.t
-- then
-- incremental m
SELECT id FROM p.d.t
-- breaks m
-- refresh m

-- case A new column is stored already
-- table t: id INT64, a INT64, b INT64, s STRING, d DATE
-- table m: id INT64, a INT64
-- incremental m {"onSchemaChange": "FAIL"}
SELECT id FROM p.d.t
-- then
-- incremental m {"onSchemaChange": "FAIL"}
SELECT id, a FROM p.d.t
-- breaks none
-- refresh none

-- case FAIL refuses a column that IGNORE never added
-- table t: id INT64, a INT64, b INT64, s STRING, d DATE
-- table m: id INT64
-- incremental m {"onSchemaChange": "IGNORE"}
SELECT id, a FROM p.d.t
-- then
-- incremental m {"onSchemaChange": "FAIL"}
SELECT id, a FROM p.d.t
-- breaks m

-- case IGNORE fails on a column that SYNCHRONIZE would drop
-- table t: id INT64, a INT64, b INT64, s STRING, d DATE
-- table m: id INT64, a INT64, b INT64
-- incremental m {"onSchemaChange": "SYNCHRONIZE"}
SELECT id, a FROM p.d.t
-- then
-- incremental m {"onSchemaChange": "IGNORE"}
SELECT id, a FROM p.d.t
-- breaks m

-- case A star over a table with no schema leaves out a stored column
-- incremental m
SELECT * FROM p.d.x
-- then
-- incremental m
SELECT * EXCEPT (a) FROM p.d.x
-- breaks m
-- refresh m

-- case A star over a table with no schema replaces a stored column
-- incremental m
SELECT * FROM p.d.x
-- then
-- incremental m
SELECT * REPLACE (0 AS a) FROM p.d.x
-- affects m:a
-- refresh m
