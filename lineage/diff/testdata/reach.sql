-- How far an edit reaches across actions. Model-labelled. lineagetest.Case describes the format.

-- case A reader that follows a renamed column has the same values
-- table loans: reader INT64, fee INT64
-- model base
SELECT reader, fee * 2 AS due FROM p.d.loans
-- view mid
SELECT * FROM p.d.base
-- model bill
SELECT reader, due + reader AS total FROM p.d.mid WHERE due > 0
-- then
-- model base
SELECT reader, fee * 2 AS owing FROM p.d.loans
-- model bill
SELECT reader, owing + reader AS total FROM p.d.mid WHERE owing > 0
-- affects none

-- case A column that is renamed and edited at once changes its readers
-- table loans: fee INT64
-- model base
SELECT fee * 2 AS due FROM p.d.loans
-- model bill
SELECT due AS total FROM p.d.base
-- then
-- model base
SELECT fee * 3 AS owing FROM p.d.loans
-- model bill
SELECT owing AS total FROM p.d.base
-- affects bill:total

-- case A renamed column still passes on an edit further up
-- table loans: fee INT64
-- model top
SELECT fee + 1 AS fee FROM p.d.loans
-- model base
SELECT fee AS due FROM p.d.top
-- model bill
SELECT due AS total FROM p.d.base
-- then
-- model top
SELECT fee + 2 AS fee FROM p.d.loans
-- model base
SELECT fee AS owing FROM p.d.top
-- model bill
SELECT owing AS total FROM p.d.base
-- affects top:fee, bill:total

-- case A reader that follows a renamed model has the same rows
-- table loans: fee INT64
-- model base
SELECT fee FROM p.d.loans WHERE fee > 0
-- model bill
SELECT SUM(fee) AS total FROM p.d.base
-- then
-- drop base
-- model charges
SELECT fee FROM p.d.loans WHERE fee > 0
-- model bill
SELECT SUM(fee) AS total FROM p.d.charges
-- affects none

-- case A renamed incremental table loses its history
-- table loans: fee INT64
-- incremental base
SELECT fee FROM p.d.loans
-- model bill
SELECT fee FROM p.d.base
-- then
-- drop base
-- incremental charges
SELECT fee FROM p.d.loans
-- model bill
SELECT fee FROM p.d.charges
-- affects bill

-- case Counting the rows of a changed table changes one column
-- table loans: fee INT64
-- model live
SELECT fee FROM p.d.loans WHERE fee > 0
-- model stats
SELECT fee, (SELECT COUNT(*) FROM p.d.live) AS held, EXISTS(SELECT 1 FROM p.d.live) AS has FROM p.d.loans
-- then
-- model live
SELECT fee FROM p.d.loans WHERE fee > 1
-- affects live, stats:held, stats:has

-- case A shorter array changes the rows that unnest it
-- table items: basket INT64, sku STRING
-- model baskets
SELECT basket, ARRAY_AGG(STRUCT(sku) ORDER BY sku) AS lines FROM p.d.items GROUP BY basket
-- view mid
SELECT * FROM p.d.baskets
-- model flat
SELECT basket FROM p.d.mid, UNNEST(lines)
-- then
-- model baskets
SELECT basket, ARRAY_AGG(STRUCT(sku) ORDER BY sku LIMIT 1) AS lines FROM p.d.items GROUP BY basket
-- affects baskets:lines.sku, mid:lines.sku, flat

-- case A field that is added to a record changes what is made of the whole
-- table items: sku STRING, pence INT64
-- model base
SELECT STRUCT(sku) AS item FROM p.d.items
-- model json
SELECT TO_JSON_STRING(item) AS text, item.sku FROM p.d.base
-- then
-- model base
SELECT STRUCT(sku, pence) AS item FROM p.d.items
-- affects json:text

-- case A replaced column of an unknown table reaches the readers behind a star
-- model base
SELECT * FROM p.d.raw
-- view mid
SELECT * FROM p.d.base
-- model top
SELECT fee, reader FROM p.d.mid
-- then
-- model base
SELECT * REPLACE (0 AS fee) FROM p.d.raw
-- affects base:fee, mid:fee, top:fee

-- case A column of an unknown table that is no longer replaced reaches them too
-- model base
SELECT * REPLACE (0 AS fee) FROM p.d.raw
-- view mid
SELECT * FROM p.d.base
-- model top
SELECT fee, reader FROM p.d.mid
-- then
-- model base
SELECT * FROM p.d.raw
-- affects base:fee, mid:fee, top:fee

-- case Leaving out an unknown column changes a reader that takes them all
-- model base
SELECT * FROM p.d.raw
-- view mid
SELECT * FROM p.d.base
-- model once
SELECT DISTINCT * FROM p.d.mid
-- model one
SELECT reader FROM p.d.mid
-- then
-- model base
SELECT * EXCEPT (fee) FROM p.d.raw
-- affects once

-- case A wildcard is reached through any of its shards
-- table orders: id INT64, amount INT64
-- model sales_2026
SELECT id, amount FROM p.d.orders
-- model sales_2027
SELECT id, amount FROM p.d.orders
-- model total
SELECT id, amount FROM `p.d.sales_*`
-- then
-- model sales_2026
SELECT id, amount * 2 AS amount FROM p.d.orders
-- affects sales_2026:amount, total:amount

-- case A new shard adds rows to a wildcard
-- table orders: id INT64
-- model sales_2026
SELECT id FROM p.d.orders
-- model total
SELECT id FROM `p.d.sales_*`
-- then
-- model sales_2027
SELECT id FROM p.d.orders
-- affects total

-- case A new operation changes a table that the project did not touch
-- table loans: fee INT64
-- model copy
SELECT fee FROM p.d.loans
-- then
-- operation purge
DELETE p.d.ledger WHERE TRUE
-- affects ledger

-- case A removed operation changes the column that it set
-- table loans: fee INT64, late BOOL
-- operation flag
UPDATE p.d.loans SET late = TRUE WHERE fee > 0
-- model copy
SELECT * FROM p.d.loans
-- then
-- drop flag
-- affects loans:late, copy:late

-- case A procedure's body changes what its callers write
-- table loans: fee INT64, late BOOL
-- operation mark {"hasOutput": true}
CREATE OR REPLACE PROCEDURE p.d.mark(least INT64) BEGIN UPDATE p.d.loans SET late = fee > least WHERE TRUE; END
-- operation nightly
CALL p.d.mark(5)
-- then
-- operation mark {"hasOutput": true}
CREATE OR REPLACE PROCEDURE p.d.mark(least INT64) BEGIN UPDATE p.d.loans SET late = fee >= least WHERE TRUE; END
-- affects loans:late

-- case A model that is trained on a changed column changes its predictions
-- table loans: id INT64, fee INT64
-- model features
SELECT fee + 1 AS fee FROM p.d.loans
-- operation risk {"hasOutput": true}
CREATE OR REPLACE MODEL p.d.risk OPTIONS (model_type = 'kmeans') AS SELECT fee FROM p.d.features
-- model scores
SELECT id, centroid_id FROM ML.PREDICT(MODEL p.d.risk, TABLE p.d.loans)
-- then
-- model features
SELECT fee + 2 AS fee FROM p.d.loans
-- affects features:fee, risk, scores

-- case A table that dynamic SQL builds may depend on anything that its action waits for
-- table loans: fee INT64
-- model base
SELECT fee + 1 AS fee FROM p.d.loans
-- operation built {"hasOutput": true, "dependencyTargets": [{"database": "p", "schema": "d", "name": "base"}]}
EXECUTE IMMEDIATE (SELECT MAX(text) FROM `p.d.scripts`)
-- then
-- model base
SELECT fee + 2 AS fee FROM p.d.loans
-- affects base:fee, built

-- case A changed key changes which rows a merge keeps
-- table hits: id INT64, ms INT64
-- model clean
SELECT id, ms FROM p.d.hits
-- incremental log {"uniqueKey": ["id"]}
SELECT id, ms FROM p.d.clean
-- then
-- model clean
SELECT DIV(id, 2) AS id, ms FROM p.d.hits
-- affects clean:id, log
-- refresh log

-- case Only the filter of the incremental query changes
-- table hits: id INT64
-- incremental log
SELECT id FROM p.d.hits
-- on increment
SELECT id FROM p.d.hits WHERE id > (SELECT MAX(id) FROM p.d.log)
-- then
-- incremental log
SELECT id FROM p.d.hits
-- on increment
SELECT id FROM p.d.hits WHERE id >= (SELECT MAX(id) FROM p.d.log)
-- affects log
-- refresh log

-- case An incremental query that is only laid out otherwise is the same
-- table hits: id INT64
-- incremental log
SELECT id FROM p.d.hits
-- then
-- incremental log
SELECT id FROM p.d.hits
-- on increment
select id from p.d.hits
-- affects none
-- refresh none

-- case New partitioning needs a refresh and changes no data
-- table hits: id INT64, seen DATE
-- incremental log {"bigquery": {"partitionBy": "seen"}}
SELECT id, seen FROM p.d.hits
-- model plain {"bigquery": {"partitionBy": "seen"}}
SELECT id, seen FROM p.d.hits
-- then
-- incremental log {"bigquery": {"partitionBy": "DATE_TRUNC(seen, MONTH)"}}
SELECT id, seen FROM p.d.hits
-- model plain
SELECT id, seen FROM p.d.hits
-- affects none
-- refresh log

-- case Each mode takes a column that a star adds in its own way
-- table hits: id INT64, ms INT64
-- model base
SELECT id FROM p.d.hits
-- incremental ignores
SELECT * FROM p.d.base
-- incremental fails {"onSchemaChange": "FAIL"}
SELECT * FROM p.d.base
-- incremental extends {"onSchemaChange": "EXTEND"}
SELECT * FROM p.d.base
-- incremental syncs {"onSchemaChange": "SYNCHRONIZE"}
SELECT * FROM p.d.base
-- then
-- model base
SELECT id, ms FROM p.d.hits
-- breaks fails
-- refresh ignores, fails
-- affects none

-- case Each mode takes a column that a star loses in its own way
-- table hits: id INT64, ms INT64
-- model base
SELECT id, ms FROM p.d.hits
-- incremental extends {"onSchemaChange": "EXTEND"}
SELECT * FROM p.d.base
-- incremental syncs {"onSchemaChange": "SYNCHRONIZE"}
SELECT * FROM p.d.base
-- then
-- model base
SELECT id FROM p.d.hits
-- breaks extends
-- refresh extends

-- case A stored column takes a narrower type and no other
-- table hits: ms INT64
-- incremental narrower
SELECT ms / 2 AS half FROM p.d.hits
-- incremental wider {"onSchemaChange": "SYNCHRONIZE"}
SELECT DIV(ms, 2) AS half FROM p.d.hits
-- then
-- incremental narrower
SELECT DIV(ms, 2) AS half FROM p.d.hits
-- incremental wider {"onSchemaChange": "SYNCHRONIZE"}
SELECT ms / 2 AS half FROM p.d.hits
-- breaks wider
-- refresh narrower, wider

-- case No mode adds a field to a stored record
-- table hits: id INT64, ms INT64
-- incremental log {"onSchemaChange": "SYNCHRONIZE"}
SELECT STRUCT(id) AS hit FROM p.d.hits
-- then
-- incremental log {"onSchemaChange": "SYNCHRONIZE"}
SELECT STRUCT(id, ms) AS hit FROM p.d.hits
-- breaks log
-- refresh log

-- case A table that becomes incremental keeps its stored columns, and a view does not
-- table hits: id INT64, ms INT64
-- model kept
SELECT id, ms FROM p.d.hits
-- view replaced
SELECT id, ms FROM p.d.hits
-- then
-- incremental kept
SELECT id FROM p.d.hits
-- incremental replaced
SELECT id FROM p.d.hits
-- breaks kept

-- case A newly lost policy tag breaks, and an old one does not
-- table people: email STRING
-- tag people:email
-- model old
SELECT email FROM p.d.people
-- model contacts
SELECT SHA256(email) AS contact FROM p.d.people
-- then
-- model contacts
SELECT CAST(email AS BYTES) AS contact FROM p.d.people
-- breaks contacts

-- case A table with outside readers may gain a column and not lose one
-- table hits: id INT64, ms INT64
-- model base
SELECT id, ms FROM p.d.hits
-- view shared {"tags": ["outside-readers"]}
SELECT * FROM p.d.base
-- view growing {"tags": ["outside-readers"]}
SELECT id FROM p.d.hits
-- view gone {"tags": ["outside-readers"]}
SELECT id FROM p.d.hits
-- then
-- model base
SELECT id FROM p.d.hits
-- view growing {"tags": ["outside-readers"]}
SELECT id, ms FROM p.d.hits
-- drop gone
-- breaks shared, gone

-- case A syntax error hides no other edit
-- table hives: hive INT64, kilos INT64
-- model base
SELECT hive, kilos FROM p.d.hives
-- model north
SELECT hive, kilos FROM p.d.base
-- incremental log
SELECT * FROM p.d.north
-- then
-- model base
SELECT hive, kilos * 2 AS kilos FROM p.d.hives
-- model north
SELECT hive kilos mass FROM p.d.base
-- breaks north
-- affects base:kilos, north:kilos, log:kilos

-- case A reader no longer waits for an update
-- table stock: sku STRING, units INT64
-- operation reset
UPDATE p.d.stock SET units = 0 WHERE units < 0
-- model copy {"dependencyTargets": [{"database": "p", "schema": "d", "name": "reset"}]}
SELECT sku, units FROM p.d.stock
-- then
-- model copy
SELECT sku, units FROM p.d.stock
-- affects copy:units

-- case Two updates run in the other order
-- table stock: sku STRING, units INT64
-- operation add
UPDATE p.d.stock SET units = units + 1 WHERE TRUE
-- operation twice {"dependencyTargets": [{"database": "p", "schema": "d", "name": "add"}]}
UPDATE p.d.stock SET units = units * 2 WHERE TRUE
-- then
-- operation add {"dependencyTargets": [{"database": "p", "schema": "d", "name": "twice"}]}
UPDATE p.d.stock SET units = units + 1 WHERE TRUE
-- operation twice
UPDATE p.d.stock SET units = units * 2 WHERE TRUE
-- affects stock:units
