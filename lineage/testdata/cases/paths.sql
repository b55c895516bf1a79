-- What a script's state is on each of its paths: tables, defaults, routines, transactions and constants.

-- case After a branch a stored table has either layout
-- table t: a INT64, b INT64
IF RAND() > 0.5 THEN CREATE OR REPLACE TABLE p.d.out (x INT64, y INT64);
ELSE CREATE OR REPLACE TABLE p.d.out (y INT64, x INT64); END IF;
INSERT p.d.out SELECT a, b FROM p.d.t
-- copy out:x <- t:a, t:b
-- copy out:y <- t:a, t:b

-- case A table that one branch replaces may still be as it was stored
-- table t: a INT64, b INT64
-- table out: x INT64, y INT64
IF RAND() > 0.5 THEN CREATE OR REPLACE TABLE p.d.out (y INT64, x INT64); END IF;
INSERT p.d.out SELECT a, b FROM p.d.t
-- copy out:x <- t:a, t:b
-- copy out:y <- t:a, t:b

-- case A table that a branch creates if it is missing is known afterwards
-- table t: a INT64, b INT64
IF RAND() > 0.5 THEN CREATE TABLE p.d.out (x INT64, y INT64); END IF;
INSERT p.d.out SELECT a, b FROM p.d.t
-- copy out:x <- t:a
-- copy out:y <- t:b

-- case One arm of CASE does not see the column that another drops
-- table t: a INT64, b INT64
CASE WHEN RAND() > 0.5 THEN ALTER TABLE p.d.t DROP COLUMN b;
ELSE CREATE TABLE p.d.out AS SELECT * FROM p.d.t; END CASE
-- copy out:a <- t:a
-- copy out:b <- t:b

-- case A column that only one path has is no fault
-- table t: a INT64, b INT64
IF RAND() > 0.5 THEN CREATE TEMP TABLE work AS SELECT a FROM p.d.t; ELSE CREATE TEMP TABLE work AS SELECT b FROM p.d.t; END IF;
CREATE TABLE p.d.out AS SELECT b FROM work
-- copy out:b <- t:b

-- case A column that no path has is a fault
-- table t: a INT64, b INT64
IF RAND() > 0.5 THEN CREATE TEMP TABLE work AS SELECT a FROM p.d.t; ELSE CREATE TEMP TABLE work AS SELECT b FROM p.d.t; END IF;
CREATE TABLE p.d.out AS SELECT c FROM work
-- gap UNKNOWN_COLUMN

-- case Layouts that differ in order are still read by name
-- table t: a INT64, b INT64
IF RAND() > 0.5 THEN CREATE TEMP TABLE work AS SELECT a, b FROM p.d.t; ELSE CREATE TEMP TABLE work AS SELECT b, a FROM p.d.t; END IF;
BEGIN
  DECLARE top DEFAULT (SELECT MAX(b) FROM work);
  CREATE TABLE p.d.out AS SELECT a, top FROM work;
END
-- copy out:a <- t:a
-- derived out:top <- t:b

-- case An INSERT by position into either layout, in a loop
-- table t: a INT64, b INT64
IF RAND() > 0.5 THEN CREATE TEMP TABLE work (x INT64, y INT64); ELSE CREATE TEMP TABLE work (y INT64, x INT64); END IF;
WHILE RAND() > 0.5 DO
  INSERT p.d.out (v) SELECT x FROM work;
  INSERT work SELECT a, b FROM p.d.t;
END WHILE
-- copy out:v <- t:a, t:b

-- case A handler sees a table before and after its block replaced it
-- table t: a INT64, b INT64
-- table out: x INT64, y INT64
BEGIN CREATE OR REPLACE TABLE p.d.out (y INT64, x INT64); SELECT 1 / 0;
EXCEPTION WHEN ERROR THEN INSERT p.d.out SELECT a, b FROM p.d.t; END
-- copy out:x <- t:a, t:b
-- copy out:y <- t:a, t:b

-- case A branch that returns leaves no layout behind
-- table t: a INT64, b INT64
-- table out: x INT64, y INT64
IF RAND() > 0.5 THEN CREATE OR REPLACE TABLE p.d.out (y INT64, x INT64); RETURN; END IF;
INSERT p.d.out SELECT a, b FROM p.d.t
-- copy out:x <- t:a
-- copy out:y <- t:b

-- case The ELSE branch does not see the dataset that THEN sets
-- table p.north.t: a INT64
-- table p.south.t: a INT64
SET @@dataset_id = 'south';
IF RAND() > 0.5 THEN SET @@dataset_id = 'north'; ELSE CREATE TABLE p.d.out AS SELECT a FROM t; END IF
-- copy out:a <- p.south.t:a

-- case Branches set a project and a dataset together
IF RAND() > 0.5 THEN SET @@dataset_project_id = 'one'; SET @@dataset_id = 'north';
ELSE SET @@dataset_project_id = 'two'; SET @@dataset_id = 'south'; END IF;
CREATE TABLE p.d.out AS SELECT a FROM t
-- copy out:a <- one.north.t:a, two.south.t:a

-- case A branch may set the default project
IF RAND() > 0.5 THEN SET @@dataset_project_id = 'other'; END IF;
CREATE TABLE d.out AS SELECT a FROM d.t
-- copy out:a <- t:a
-- copy other.d.out:a <- other.d.t:a

-- case A default dataset that is computed is not guessed
-- table t: a INT64, home STRING
SET @@dataset_id = 'd';
SET @@dataset_id = (SELECT MAX(home) FROM t);
INSERT out (a) SELECT a FROM p.d.t
-- gap COLUMNS_UNAVAILABLE

-- case A table that is created in a computed project is a gap
-- table t: a INT64, home STRING
SET @@dataset_project_id = (SELECT MAX(home) FROM p.d.t);
CREATE TABLE d.out AS SELECT a FROM p.d.t
-- gap COLUMNS_UNAVAILABLE

-- case A default that is joined from constants, and set back
DECLARE suffix DEFAULT 'th';
SET @@dataset_id = 'nor' || suffix;
SET @@dataset_project_id = 'other';
SET @@dataset_project_id = NULL;
CREATE TABLE p.d.out AS SELECT a FROM t
-- copy out:a <- p.north.t:a

-- case A default that dynamic SQL sets stays set
EXECUTE IMMEDIATE "SET @@dataset_project_id = 'other'";
CREATE TABLE p.d.out AS SELECT a FROM d.t
-- copy out:a <- other.d.t:a

-- case Each branch defines a function
-- table t: a INT64, b INT64
IF RAND() > 0.5 THEN CREATE OR REPLACE FUNCTION p.d.f(x INT64, y INT64) AS (x);
ELSE CREATE OR REPLACE FUNCTION p.d.f(x INT64, y INT64) AS (y); END IF;
CREATE TABLE p.d.out AS SELECT p.d.f(a, b) AS v FROM p.d.t
-- copy out:v <- t:a, t:b

-- case IF NOT EXISTS takes effect after DROP FUNCTION
-- table t: a INT64, b INT64
CREATE FUNCTION p.d.f(x INT64, y INT64) AS (x);
DROP FUNCTION p.d.f;
CREATE FUNCTION IF NOT EXISTS p.d.f(x INT64, y INT64) AS (y);
CREATE TABLE p.d.out AS SELECT p.d.f(a, b) AS v FROM p.d.t
-- copy out:v <- t:b

-- case A function is used before and after it is replaced
-- table t: a INT64, b INT64
CREATE FUNCTION IF NOT EXISTS p.d.f(x INT64, y INT64) AS (x);
INSERT p.d.out (one) SELECT p.d.f(a, b) FROM p.d.t;
CREATE OR REPLACE FUNCTION p.d.f(x INT64, y INT64) AS (y);
INSERT p.d.out (two) SELECT p.d.f(a, b) FROM p.d.t
-- copy out:one <- t:a
-- copy out:two <- t:b

-- case CREATE PROCEDURE IF NOT EXISTS keeps the earlier body
-- table t: a INT64, b INT64
CREATE PROCEDURE p.d.fill() BEGIN INSERT p.d.out (v) SELECT a FROM p.d.t; END;
CREATE PROCEDURE IF NOT EXISTS p.d.fill() BEGIN INSERT p.d.out (v) SELECT b FROM p.d.t; END;
CALL p.d.fill()
-- copy out:v <- t:a

-- case A function that formatted text creates is called later
-- table t: a INT64, b INT64
EXECUTE IMMEDIATE FORMAT('CREATE TEMP FUNCTION f(x INT64, y INT64) AS (%s * %d)', 'y', 2);
CREATE TABLE p.d.out AS SELECT f(a, b) AS v FROM p.d.t
-- derived out:v <- t:b

-- case An INOUT parameter keeps what it was given
-- table t: a INT64, b INT64
DECLARE v DEFAULT (SELECT MIN(a) FROM p.d.t);
CREATE PROCEDURE p.d.raise_it(INOUT x INT64) BEGIN IF RAND() > 0.5 THEN SET x = (SELECT MAX(b) FROM p.d.t); END IF; END;
CALL p.d.raise_it(v);
CREATE TABLE p.d.out AS SELECT v
-- derived out:v <- t:a, t:b

-- case A procedure reads NULL from its OUT parameter
-- table t: a INT64
DECLARE v DEFAULT (SELECT MIN(a) FROM p.d.t);
CREATE PROCEDURE p.d.log_it(OUT x INT64) BEGIN INSERT p.d.out (seen) VALUES (x); END;
CALL p.d.log_it(v);
INSERT p.d.out (after) VALUES (v)
-- steer none

-- case ROLLBACK takes back what was put in a temporary table, and not in a variable
-- table t: a INT64, b INT64, c INT64
DECLARE v INT64;
CREATE TEMP TABLE work AS SELECT a AS x FROM p.d.t;
BEGIN TRANSACTION;
INSERT work SELECT b FROM p.d.t;
SET v = (SELECT MAX(c) FROM p.d.t);
ROLLBACK;
CREATE TABLE p.d.out AS SELECT x, v FROM work
-- copy out:x <- t:a
-- derived out:v <- t:c

-- case A write that is always rolled back gives no flow
-- table t: a INT64, b INT64
BEGIN TRANSACTION; INSERT p.d.out (x) SELECT a FROM p.d.t; ROLLBACK TRANSACTION;
BEGIN TRANSACTION; INSERT p.d.out (x) SELECT b FROM p.d.t; COMMIT TRANSACTION
-- copy out:x <- t:b

-- case A handler's ROLLBACK is one path of two
-- table t: a INT64, b INT64
CREATE TEMP TABLE work AS SELECT a AS x FROM p.d.t;
BEGIN
  BEGIN TRANSACTION;
  UPDATE work SET x = (SELECT MAX(b) FROM p.d.t) WHERE TRUE;
  INSERT p.d.log (v) SELECT b FROM p.d.t;
  COMMIT TRANSACTION;
EXCEPTION WHEN ERROR THEN
  ROLLBACK TRANSACTION;
  INSERT p.d.failed (x) SELECT x FROM work;
END;
CREATE TABLE p.d.out AS SELECT x FROM work
-- copy log:v <- t:b
-- copy failed:x <- t:a
-- copy out:x <- t:a
-- derived out:x <- t:b

-- case A branch rolls back or commits
-- table t: a INT64
BEGIN TRANSACTION;
INSERT p.d.out (x) SELECT a FROM p.d.t;
IF RAND() > 0.5 THEN ROLLBACK; ELSE COMMIT; END IF
-- copy out:x <- t:a

-- case Text that is joined, replaced and formatted from variables
-- table t: a INT64, b INT64
DECLARE name DEFAULT 'A';
DECLARE code STRING DEFAULT CONCAT('CREATE TABLE p.d.out AS SELECT ', LOWER(name));
SET code = code || REPLACE(' FROM {source}', '{source}', 'p.d.t');
SET code = FORMAT('%s WHERE CAST(b AS STRING) LIKE "1%%" OR b = %T', code, 7);
EXECUTE IMMEDIATE code
-- copy out:a <- t:a
-- steer t:b

-- case Text that a procedure formats from its argument
-- table t: a INT64
CREATE PROCEDURE p.d.copy_to(name STRING) BEGIN EXECUTE IMMEDIATE FORMAT('CREATE TABLE p.d.%s AS SELECT a FROM p.d.t', name); END;
CALL p.d.copy_to('one');
CALL p.d.copy_to('two')
-- copy one:a <- t:a
-- copy two:a <- t:a

-- case Text that is formatted from a query is dynamic
-- table t: name STRING
EXECUTE IMMEDIATE FORMAT('CREATE TABLE p.d.%s AS SELECT name FROM p.d.t', (SELECT MAX(name) FROM p.d.t))
-- gap DYNAMIC_CODE

-- case Text that a loop adds to is dynamic
DECLARE code DEFAULT 'CREATE TABLE p.d.out AS SELECT a';
WHILE RAND() > 0.5 DO SET code = code || ' + b'; END WHILE;
EXECUTE IMMEDIATE code || ' AS v FROM p.d.t'
-- gap DYNAMIC_CODE

-- case A constant that both branches leave alone is still one
-- table t: a INT64
DECLARE code DEFAULT 'CREATE TABLE p.d.out AS SELECT a FROM p.d.t';
DECLARE n DEFAULT 0;
IF RAND() > 0.5 THEN SET n = 1; END IF;
EXECUTE IMMEDIATE code
-- copy out:a <- t:a
