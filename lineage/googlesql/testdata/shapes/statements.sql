CREATE OR REPLACE TEMP TABLE IF NOT EXISTS t (a INT64, PRIMARY KEY (a) NOT ENFORCED) CLUSTER BY a AS (FROM u)
--> [CreateTable{Kind:TABLE Replace:true Temp:true IfNotExists:true Name:t Columns:[ColumnDef{Name:a Type:INT64}]
--> TableClauses:TableClauses{Constraints:[«PRIMARY KEY ( a ) NOT ENFORCED»] ClusterBy:[a]} Query:u}]

CREATE VIEW d.v (a, b OPTIONS(description = 'x')) AS FROM t; CREATE TABLE d.t LIKE d.u
--> [CreateTable{Kind:VIEW Name:d/v Columns:[ColumnDef{a} ColumnDef{Name:b Attributes:Attributes{[description='x']}}]
--> Query:t} CreateTable{Kind:TABLE Name:d/t Like:d/u}]

CREATE SNAPSHOT TABLE d.s CLONE d.t FOR SYSTEM_TIME AS OF x; CREATE MATERIALIZED VIEW d.v AS REPLICA OF d.w
--> [CreateTable{Kind:SNAPSHOT Name:d/s Copy:d/t CopyKind:CLONE AsOf:x} CreateTable{Kind:MATERIALIZED_VIEW Name:d/v
--> Copy:d/w CopyKind:REPLICA}]

CREATE EXTERNAL TABLE d.t (a INT64) WITH PARTITION COLUMNS (b DATE) OPTIONS(format = 'CSV')
--> [CreateTable{Kind:EXTERNAL Name:d/t Columns:[ColumnDef{Name:a Type:INT64}]
--> TableClauses:TableClauses{HivePartitioned:true PartitionColumns:[ColumnDef{Name:b Type:DATE}]
--> Options:[format='CSV']}}]

CREATE TEMP FUNCTION f(a ANY TYPE) RETURNS INT64 AS (a); CREATE FUNCTION d.g() LANGUAGE js AS 'x'
--> [CreateRoutine{Temp:true Name:f Params:[ColumnDef{Name:a Type:Type{}}] Returns:INT64 Expr:a} CreateRoutine{Name:d/g
--> Language:JS Code:'x'}]

CREATE FUNCTION d.f() AS ((SELECT 1)); CREATE TABLE FUNCTION d.g(t TABLE<a INT64>) AS FROM t
--> [CreateRoutine{Name:d/f Expr:Subquery{Select{[1]}}} CreateRoutine{Kind:1 Name:d/g Params:[ColumnDef{Name:t
--> Type:Type{Name:TABLE Fields:[ColumnDef{Name:a Type:INT64}]}}] Query:t}]

CREATE PROCEDURE d.p(IN a INT64, OUT b INT64, out DATE) OPTIONS(strict_mode = FALSE) BEGIN RETURN; END
--> [CreateRoutine{Kind:2 Name:d/p Params:[ColumnDef{Name:a Type:INT64} ColumnDef{Name:b Type:INT64 Mode:1}
--> ColumnDef{Name:out Type:DATE}] Options:[strict_mode=FALSE] Block:Block{[Jump{2}]}}]

CREATE MODEL d.m TRANSFORM(a AS b) AS FROM t; CREATE MODEL d.n AS (x AS (FROM t), y AS (FROM u))
--> [QueryStmt{Use:2 Head:«CREATE MODEL d.m TRANSFORM ( a AS b ) AS» Query:t} QueryStmt{Use:3 Head:«CREATE MODEL d.n AS»
--> Query:From{First:Derived{Query:t Alias:x} Joins:[Join{Cross:true Right:Derived{Query:u Alias:y}}]}}]

EXPORT DATA OPTIONS(uri = 'u') AS FROM t; ASSERT a AS 'why'; LOAD DATA INTO TEMP TABLE t (a INT64) FROM FILES(x = 1)
--> [QueryStmt{Use:1 Head:«EXPORT DATA OPTIONS ( uri = 'u' ) AS» Query:t} QueryStmt{Use:4 Query:Select{[a]}
--> Message:'why'} Load{Temp:true Name:t Columns:[ColumnDef{Name:a Type:INT64}] Files:[x=1]}]

ALTER TABLE d.t ADD COLUMN IF NOT EXISTS a INT64, DROP COLUMN b, RENAME COLUMN c TO e, RENAME TO u
--> [AlterTable{Name:d/t RenameTo:u Add:[ColumnDef{Name:a Type:INT64}] Drop:[b] Old:[c] New:[e] Tokens:«ALTER TABLE d.t
--> ADD COLUMN IF NOT EXISTS a INT64 , DROP COLUMN b , RENAME COLUMN c TO e , RENAME TO u»}]

DROP MATERIALIZED VIEW IF EXISTS d.v; DROP FUNCTION d.f; TRUNCATE TABLE d.t; DELETE d.t u WHERE a
--> [DropTable{Kind:MATERIALIZED_VIEW IfExists:true Name:d/v} DropRoutine{d/f} Delete{Truncate:true Table:d/t}
--> Delete{Table:TableName{Name:d/t Alias:u} Where:a}]

INSERT t (a) VALUES (1), (DEFAULT); INSERT INTO t (FROM u); INSERT t (TABLE u)
--> [Insert{Table:t Columns:[a] Rows:[[1] [DEFAULT]]} Insert{Table:t Query:u} Insert{Table:t Query:u}]

UPDATE d.t u SET a.b = 1, c = DEFAULT FROM v WHERE e
--> [Update{Table:TableName{Name:d/t Alias:u} Set:[Assignment{Target:Dot{X:a Name:b} Value:1} Assignment{Target:c
--> Value:DEFAULT}] From:v Where:e}]

MERGE t USING u v ON a WHEN MATCHED AND b THEN UPDATE SET c = 1 WHEN NOT MATCHED BY SOURCE THEN DELETE
--> [Merge{Table:t Source:TableName{Name:u Alias:v} On:a When:[MergeClause{Condition:b Set:[Assignment{Target:c
--> Value:1}]} MergeClause{2}]}]

MERGE t USING (FROM u) ON a WHEN NOT MATCHED THEN INSERT (b) VALUES (c) WHEN NOT MATCHED BY TARGET THEN INSERT ROW
--> [Merge{Table:t Source:Derived{u} On:a When:[MergeClause{Match:1 Insert:true Columns:[b] Values:[c]}
--> MergeClause{Match:1 Insert:true}]}]

DECLARE a, b ARRAY<INT64>; DECLARE c DEFAULT 1; SET (a, b) = (1, 2); SET @@dataset_id = 'd'
--> [Declare{Names:[a b] Type:Type{Name:ARRAY Elem:INT64}} Declare{Names:[c] Value:1} Set{Names:[a b]
--> Value:Struct{Fields:[1 2] Tuple:true}} Set{System:dataset_id Value:'d'}]

CALL p-1.d.p(a); EXECUTE IMMEDIATE s INTO a USING 1 AS b; RAISE USING MESSAGE = m
--> [CallStmt{Call{Name:p-1/d/p Args:[a]}} Execute{SQL:s Into:[a] Using:[b=1]} Jump{Kind:3 Message:m}]

x: BEGIN BEGIN; LEAVE x; EXCEPTION WHEN ERROR THEN RAISE; END x
--> [Block{Label:x Body:[Transaction{} Jump{x}] Handler:[Jump{3}] Catches:true}]

IF (a) THEN FROM t; ELSEIF b THEN ELSE FROM u; END IF; CASE c WHEN 1 THEN FROM t; WHEN 2 THEN FROM u; END CASE
--> [Branch{When:[a b] Then:[[t] []] Else:[u]} Branch{Operand:c When:[1 2] Then:[[t] [u]]}]

LOOP BREAK; END LOOP; x: WHILE a DO CONTINUE x; END WHILE; REPEAT FROM t; UNTIL b END REPEAT
--> [Loop{[Jump{}]} Loop{Label:x While:a Body:[Jump{Kind:1 Label:x}]} Loop{Until:b Body:[t]}]

FOR r IN (FROM t) DO FROM u; END FOR
--> [Loop{Row:r Query:t Body:[u]}]

; BEGIN FROM t;; END;;
--> [Block{[t]}]
