-- Built-in functions, windows and routines. errors_test.go has the tables and the format.

SELECT UPPER(s, s) AS a, UPPER(n) AS b, SUBSTR(s) AS c, COALESCE() AS d, CONCAT(s, tags) AS e FROM d.t
--     ^ WRONG_ARGUMENTS: UPPER has 2 arguments; expected 1
--                             ^ WRONG_ARGUMENTS: argument 1 of UPPER is n (INT64); expected STRING or BYTES
--                                      ^ WRONG_ARGUMENTS: SUBSTR has 1 argument; expected 2 or 3
--                                                      ^ WRONG_ARGUMENTS: COALESCE has 0 arguments; expected 1 or more
--                                                                                 ^ WRONG_ARGUMENTS: argument 2 of CONCAT is tags (ARRAY<STRING>); expected a type that can be cast to STRING

SELECT IF(s, 1, 2) AS a, IFNULL(n, s) AS b, MOD(f, 2) AS c, MOD(n, 1.5) AS d, GREATEST(r, r) AS e FROM d.t
--        ^ WRONG_ARGUMENTS: argument 1 of IF is s (STRING); expected BOOL
--                                 ^ WRONG_ARGUMENTS: argument 2 of IFNULL is s (STRING); expected INT64
--                                              ^ WRONG_ARGUMENTS: argument 1 of MOD is f (FLOAT64); expected INT64, NUMERIC or BIGNUMERIC
--                                                                 ^ WRONG_ARGUMENTS: argument 2 of MOD is FLOAT64; expected INT64
--                                                                                     ^ WRONG_ARGUMENTS: argument 1 of GREATEST is r (STRUCT<id INT64, town STRING>); expected a type that can be ordered

SELECT DATE_ADD(s, INTERVAL 1 DAY) AS a, DATE_ADD(day, 1) AS b, DATE_ADD(day, INTERVAL 1 HOUR) AS c FROM d.t
--              ^ WRONG_ARGUMENTS: argument 1 of DATE_ADD is s (STRING); expected DATE, DATETIME or TIMESTAMP
--                                                     ^ WRONG_ARGUMENTS: argument 2 of DATE_ADD is INT64; expected INTERVAL
--                                                                            ^ WRONG_ARGUMENTS: the unit of DATE_ADD on DATE is HOUR; expected DAY, WEEK, MONTH, QUARTER or YEAR

SELECT TIMESTAMP_SUB(moment, INTERVAL 1 MONTH) AS a, DATE_DIFF(day, moment, DAY) AS b FROM d.t
--                           ^ WRONG_ARGUMENTS: the unit of TIMESTAMP_SUB on TIMESTAMP is MONTH; expected MICROSECOND, MILLISECOND, SECOND, MINUTE, HOUR or DAY
--                                                                  ^ WRONG_ARGUMENTS: argument 2 of DATE_DIFF is moment (TIMESTAMP); expected DATE or DATETIME

SELECT DATE_TRUNC(day, MONHT) AS a, DATE_TRUNC(day, 'month') AS b, DATE_TRUNC(day, WEEK(MON)) AS c FROM d.t
--                     ^ WRONG_ARGUMENTS: the unit of DATE_TRUNC on DATE is MONHT; did you mean MONTH?
--                                                  ^ WRONG_ARGUMENTS: the unit of DATE_TRUNC on DATE is not a keyword; expected DAY, WEEK, ISOWEEK, MONTH, QUARTER, YEAR or ISOYEAR
--                                                                                 ^ WRONG_ARGUMENTS: the first day of WEEK is MON; expected SUNDAY, MONDAY, TUESDAY, WEDNESDAY, THURSDAY, FRIDAY or SATURDAY

SELECT PARSE_JSON(s, wide_number_mod => 'round') AS a, FIRST(n) AS b FROM d.t
--                   ^ WRONG_ARGUMENTS: PARSE_JSON has no parameter named wide_number_mod; did you mean wide_number_mode?
--                                                     ^ INVALID_CLAUSE: FIRST can be used only in MATCH_RECOGNIZE

SELECT FORMAT('%d of %s', n) AS a, FORMAT('%d', s) AS b FROM d.t
--     ^ WRONG_ARGUMENTS: FORMAT has 1 value; its pattern takes 2
--                                              ^ WRONG_ARGUMENTS: argument 2 of FORMAT is s (STRING); its pattern takes INT64

SELECT SUM(s) AS a, SUM(*) AS b, ARRAY_AGG(tags) AS c, MAX(r) AS d, STRING_AGG(s, s) AS e FROM d.t
--         ^ WRONG_ARGUMENTS: argument 1 of SUM is s (STRING); expected INT64, NUMERIC, BIGNUMERIC, FLOAT64 or INTERVAL
--                  ^ WRONG_ARGUMENTS: SUM has * for its argument; only COUNT takes that
--                                         ^ WRONG_ARGUMENTS: argument 1 of ARRAY_AGG is tags (ARRAY<STRING>); expected a type other than ARRAY
--                                                         ^ WRONG_ARGUMENTS: argument 1 of MAX is r (STRUCT<id INT64, town STRING>); expected a type that can be ordered
--                                                                                ^ WRONG_ARGUMENTS: argument 2 of STRING_AGG uses the column s; expected a constant

SELECT COUNT(DISTINCT r) AS a, SUM(n ORDER BY n) AS b, ARRAY_AGG(DISTINCT s ORDER BY n) AS c FROM d.t
--                    ^ UNSUPPORTED_TYPE: COUNT cannot take DISTINCT values of r (STRUCT<id INT64, town STRING>)
--                             ^ INVALID_AGGREGATE: SUM does not take ORDER BY
--                                                                                   ^ INVALID_AGGREGATE: with DISTINCT, ARRAY_AGG can be ordered only by its argument

SELECT UPPER(DISTINCT s) AS a, UPPER(s) OVER () AS b, ROW_NUMBER() AS c, RANK() OVER () AS d FROM d.t
--     ^ INVALID_AGGREGATE: UPPER does not take DISTINCT
--                                           ^ INVALID_WINDOW: UPPER is no aggregate or window function, and cannot have OVER
--                                                    ^ INVALID_WINDOW: ROW_NUMBER is a window function, and has no OVER clause
--                                                                                   ^ INVALID_WINDOW: the window of RANK has no ORDER BY, and needs one

SELECT SUM(n) OVER (PARTITION BY f) AS a, SUM(n) OVER (ORDER BY tags) AS b, SUM(n) OVER wni AS c
--                               ^ UNSUPPORTED_TYPE: PARTITION BY cannot partition by f (FLOAT64)
--                                                              ^ UNSUPPORTED_TYPE: ORDER BY cannot order tags (ARRAY<STRING>)
--                                                                                      ^ INVALID_WINDOW: no window is named wni; did you mean win?
FROM d.t WINDOW win AS ()

SELECT LAG(n) OVER (ORDER BY n ROWS 1 PRECEDING) AS a, LAG(n, k) OVER (ORDER BY n) AS b FROM d.t
--                             ^ INVALID_WINDOW: the window of LAG cannot have a frame
--                                                            ^ WRONG_ARGUMENTS: argument 2 of LAG uses the column k; expected a constant

SELECT SUM(n) OVER (ORDER BY day RANGE 7 PRECEDING) AS a, COUNT(DISTINCT n) OVER (ORDER BY n) AS b FROM d.t
--                           ^ INVALID_WINDOW: a RANGE with an offset is ordered by day (DATE); expected a number
--                                                                                         ^ INVALID_WINDOW: the window of this COUNT cannot have ORDER BY

SELECT SUM(n) OVER (ORDER BY n ROWS BETWEEN 1 FOLLOWING AND CURRENT ROW) AS a, SUM(SUM(n) OVER ()) OVER () AS b FROM d.t
--                             ^ INVALID_WINDOW: the frame of the window starts after it ends
--                                                                                 ^ INVALID_WINDOW: the window function SUM cannot use the window function SUM

CREATE TEMP FUNCTION half(x INT64) RETURNS INT64 AS (x / 2);
--                                                   ^ TYPE_MISMATCH: the result of half is FLOAT64; expected INT64
SELECT half(s), half(1, 2), half(y => 1) FROM d.t
--          ^ TYPE_MISMATCH: the argument x of half is s (STRING); expected INT64
--              ^ WRONG_ARGUMENTS: half has 2 arguments; expected 1
--                               ^ WRONG_ARGUMENTS: half has no parameter named y

CREATE PROCEDURE d.load(since DATE) BEGIN SELECT 1; END;
CALL d.load(1);
--          ^ TYPE_MISMATCH: the argument since of d.load is INT64; expected DATE
CALL d.load();
--   ^ WRONG_ARGUMENTS: d.load has 0 arguments; expected 1

-- All of these are allowed.
SELECT
  DATE_TRUNC(moment, HOUR) AS a, DATETIME_DIFF(day, day, MINUTE) AS b, ROUND(m, 1, 'ROUND_HALF_EVEN') AS c,
  JSON_SET(doc, '$.a', 1, '$.b', 2, create_if_missing => FALSE) AS d, FORMAT('%*.2f%% %t', 5, n, r) AS e,
  PARSE_JSON(s, option_of_next_year => 1) AS f, SAFE.SUBSTR(s, 1) AS g, AI.CLASSIFY(s, categories => tags) AS h,
  LAG(day, 1, '2027-01-01') OVER (win ORDER BY n) AS i, SUM(n) OVER (ORDER BY UNIX_DATE(day) RANGE 7 PRECEDING) AS j
FROM d.t WINDOW win AS (PARTITION BY k)
