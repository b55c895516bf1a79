-- Operators, literals, casts and constructors. errors_test.go has the tables and the format.

SELECT n + s AS x FROM d.t
--         ^ TYPE_MISMATCH: + cannot take n (INT64) and s (STRING); expected INT64, NUMERIC, BIGNUMERIC, FLOAT64 or DATE on its right

SELECT s * 2 AS x, -s AS y, NOT n AS z, n IS TRUE AS w FROM d.t
--     ^ TYPE_MISMATCH: an operand of * is s (STRING); expected INT64, NUMERIC, BIGNUMERIC, FLOAT64 or INTERVAL
--                  ^ TYPE_MISMATCH: the operand of - is s (STRING); expected INT64, NUMERIC, BIGNUMERIC, FLOAT64 or INTERVAL
--                              ^ TYPE_MISMATCH: the operand of NOT is n (INT64); expected BOOL
--                                      ^ TYPE_MISMATCH: the operand of IS is n (INT64); expected BOOL

SELECT n FROM d.t WHERE day < moment OR n = s OR s LIKE 1 OR n AND ok
--                            ^ TYPE_MISMATCH: < cannot take day (DATE) and moment (TIMESTAMP); expected DATE on its right
--                                          ^ TYPE_MISMATCH: = cannot take n (INT64) and s (STRING); expected INT64 on its right
--                                                      ^ TYPE_MISMATCH: LIKE cannot take s (STRING) and INT64; expected STRING on its right
--                                                           ^ TYPE_MISMATCH: an operand of AND is n (INT64); expected BOOL

SELECT n FROM d.t WHERE tags = tags OR doc = doc OR r < r
--                      ^ TYPE_MISMATCH: an operand of = is tags (ARRAY<STRING>); expected a type that can be compared
--                                     ^ TYPE_MISMATCH: an operand of = is doc (JSON); expected a type that can be compared
--                                                  ^ TYPE_MISMATCH: an operand of < is r (STRUCT<id INT64, town STRING>); expected a type that can be ordered

SELECT n FROM d.t WHERE n BETWEEN 1 AND 'z' OR s IN ('a', 1) OR n IN UNNEST(tags) OR s IN UNNEST(s)
--                                      ^ TYPE_MISMATCH: BETWEEN cannot take n (INT64) and STRING; expected INT64 on its right
--                                                        ^ TYPE_MISMATCH: IN cannot take s (STRING) and INT64; expected STRING on its right
--                                                              ^ TYPE_MISMATCH: IN cannot take n (INT64) and STRING; expected INT64 on its right
--                                                                                               ^ TYPE_MISMATCH: the operand of UNNEST is s (STRING); expected an ARRAY

SELECT n FROM d.t WHERE n IN (SELECT s FROM d.t) OR n IN (SELECT n, s FROM d.t)
--                           ^ TYPE_MISMATCH: IN cannot take n (INT64) and STRING; expected INT64 on its right
--                                                       ^ COLUMN_COUNT: a subquery in an expression has 2 columns; expected 1, or SELECT AS STRUCT

SELECT n FROM d.t WHERE day = '2027-02-30' OR 'today' < moment OR day = s
--                            ^ INVALID_LITERAL: an operand of = is a string that is not a valid DATE
--                                            ^ INVALID_LITERAL: an operand of < is a string that is not a valid TIMESTAMP
--                                                                      ^ TYPE_MISMATCH: = cannot take day (DATE) and s (STRING); expected DATE on its right

SELECT n FROM d.t WHERE day > '2027-01-02 03:04:05' OR day IN UNNEST(['2027-01-02'])
--                            ^ INVALID_LITERAL: an operand of > is a string that is not a valid DATE
--                                                     ^ TYPE_MISMATCH: IN cannot take day (DATE) and STRING; expected DATE on its right

SELECT DATE '2027-13-01' AS a, NUMERIC 'one' AS b, JSON '{a}' AS c, 9223372036854775808999 AS d
--     ^ INVALID_LITERAL: the text of a DATE literal is not valid
--                             ^ INVALID_LITERAL: the text of a NUMERIC literal is not valid
--                                                 ^ INVALID_LITERAL: the text of a JSON literal is not valid
--                                                                  ^ INVALID_LITERAL: an integer literal is too large for INT64

SELECT CASE WHEN n THEN s ELSE n END AS x, CASE n WHEN 'a' THEN 1 END AS y FROM d.t
--               ^ TYPE_MISMATCH: a condition of CASE is n (INT64); expected BOOL
--                             ^ TYPE_MISMATCH: a result of CASE is n (INT64); expected STRING
--                                                     ^ TYPE_MISMATCH: a value after WHEN is STRING; expected INT64

SELECT CAST(day AS INT64) AS a, CAST(doc AS STRING) AS b, CAST(tags AS STRING) AS c FROM d.t
--     ^ INVALID_CAST: there is no cast from day (DATE) to INT64
--                              ^ INVALID_CAST: there is no cast from doc (JSON) to STRING; use JSON_VALUE or TO_JSON_STRING
--                                                        ^ INVALID_CAST: there is no cast from tags (ARRAY<STRING>) to STRING

SELECT CAST(s AS VARCHAR) AS a, CAST(s AS TIMESTMAP) AS b, CAST(s AS INT64 FORMAT '99') AS c FROM d.t
--               ^ UNSUPPORTED_TYPE: there is no type named VARCHAR; did you mean STRING?
--                                        ^ UNSUPPORTED_TYPE: there is no type named TIMESTMAP; did you mean TIMESTAMP?
--                                                         ^ INVALID_CAST: a cast from s (STRING) to INT64 cannot have a FORMAT

SELECT [n, s] AS a, [tags] AS b, ARRAY<DATE>[n] AS c, ARRAY(SELECT tags) AS d FROM d.t
--         ^ TYPE_MISMATCH: an element of the ARRAY is s (STRING); expected INT64
--                   ^ UNSUPPORTED_TYPE: an ARRAY cannot hold tags (ARRAY<STRING>); put a STRUCT between them
--                                           ^ TYPE_MISMATCH: an element of the ARRAY is n (INT64); expected DATE
--                                                    ^ UNSUPPORTED_TYPE: an ARRAY cannot hold ARRAY<STRING>; put a STRUCT between them

SELECT STRUCT<a INT64>(s) AS a, STRUCT<a INT64>(1, 2) AS b, RANGE<INT64> '[1, 2)' AS c FROM d.t
--                     ^ TYPE_MISMATCH: field 1 of the STRUCT is s (STRING); expected INT64
--                              ^ COLUMN_COUNT: the STRUCT has 2 values; its type has 1 field
--                                                          ^ UNSUPPORTED_TYPE: a RANGE cannot hold INT64; expected DATE, DATETIME or TIMESTAMP

SELECT s[0] AS a, tags['x'] AS b, r[5] AS c, pairs.key AS d FROM d.t
--     ^ TYPE_MISMATCH: the operand of [] is s (STRING); expected an ARRAY
--                     ^ TYPE_MISMATCH: the subscript of an ARRAY is STRING; expected INT64
--                                  ^ TYPE_MISMATCH: the subscript of r (STRUCT<id INT64, town STRING>) is not the position of a field
--                                                 ^ TYPE_MISMATCH: the field key is read from ARRAY<STRUCT<key STRING, value INT64>>; expected a STRUCT, so use UNNEST or a subscript

SELECT EXTRACT(HOUR FROM day) AS a, EXTRACT(YEAR FROM s) AS b, EXTRACT(YAER FROM day) AS c FROM d.t
--     ^ WRONG_ARGUMENTS: the part that EXTRACT takes from day (DATE) is HOUR; expected DAY, DAYOFWEEK, DAYOFYEAR, WEEK, ISOWEEK, MONTH, QUARTER, YEAR or ISOYEAR
--                                                    ^ WRONG_ARGUMENTS: the operand of EXTRACT is s (STRING); expected TIMESTAMP, DATETIME, DATE, TIME or INTERVAL
--                                                             ^ WRONG_ARGUMENTS: the part that EXTRACT takes from day (DATE) is YAER; did you mean YEAR?

SELECT day + INTERVAL f DAY AS a, day + INTERVAL 1 DAYS AS b FROM d.t
--                    ^ TYPE_MISMATCH: the length of INTERVAL is f (FLOAT64); expected INT64
--                                      ^ WRONG_ARGUMENTS: the unit of INTERVAL is DAYS; did you mean DAY?

-- The result of an operator or a function is no literal.
SELECT n FROM d.t WHERE day = IF(ok, '2027-01-01', '2027-01-02') OR s = COALESCE(NULL, NULL)
--                            ^ TYPE_MISMATCH: = cannot take day (DATE) and the result of IF (STRING); expected DATE on its right
--                                                                      ^ TYPE_MISMATCH: = cannot take s (STRING) and the result of COALESCE (INT64); expected STRING on its right

SELECT nmae AS a, r.twon AS b FROM d.t, d.u
--     ^ UNKNOWN_COLUMN: no column or field is named nmae; did you mean name?
--                  ^ UNKNOWN_COLUMN: no column or field is named twon; did you mean town?

-- All of these are allowed.
SELECT
  m * 1.5 AS a, day - 7 AS b, moment - moment AS c, s || n * 2 AS d, tags || ['x'] AS e, -1.5 * m AS f,
  IF(ok, day, '2027-1-2') AS g, IF(ok, NULL, tags) AS h, IF(ok, [], pairs) AS i, IF(ok, r, (1.5, NULL)) AS j,
  IF(ok, ERROR('no'), s) AS k, doc.a[0]['b'] AS l, r[0] AS m, day + INTERVAL '1' DAY AS o, CAST('x' AS INT64) AS p
FROM d.t
WHERE moment > '2027-01-02 03:04:05.678 Europe/Paris' AND (n, s) IN ((1, 'a'), (2, NULL)) AND s IN UNNEST(pairs.key)

-- Nothing is known of d.raw.
SELECT a + b AS x, a.b[c].d AS y, IF(c, d, 1) || 'x' AS z, NEW_FUNCTION(e).* FROM d.raw, UNNEST(f) WHERE g < '2027'
