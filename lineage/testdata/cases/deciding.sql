-- Row flows that decide one column, and those of set operations and table functions.

-- case The modifiers of an aggregate decide its column
-- table t: g INT64, v INT64, s INT64, m INT64
CREATE TABLE p.d.out AS SELECT g, ARRAY_AGG(v ORDER BY s LIMIT 1) AS firsts, ANY_VALUE(v HAVING MAX m) AS best FROM p.d.t GROUP BY g
-- copy out:g <- t:g
-- derived out:firsts <- t:v
-- derived out:best <- t:v
-- decides out:firsts <- t:s
-- decides out:best <- t:m
-- steer t:g, t:s, t:m

-- case A named window decides each column that uses it, through a CTE
-- table t: id INT64, g INT64, s INT64, v INT64
CREATE TABLE p.d.out AS
WITH w AS (SELECT id, LAG(v) OVER x AS before, COUNT(*) OVER x AS n FROM p.d.t WINDOW x AS (PARTITION BY g ORDER BY s))
SELECT id, before, STRUCT(n + 1 AS next) AS r FROM w
-- copy out:id <- t:id
-- derived out:before <- t:v
-- decides out:before <- t:g, t:s
-- decides out:r.next <- t:g, t:s

-- case A rank that filters and is selected decides both
-- table t: id INT64, s INT64
CREATE TABLE p.d.out AS SELECT id, RANK() OVER (ORDER BY s) AS nth FROM p.d.t QUALIFY nth <= 3
-- copy out:id <- t:id
-- decides out:nth <- t:s
-- steer t:s

-- case EXISTS and a correlated count are decided by their clauses
-- table t: id INT64
-- table u: owner INT64, live BOOL, k INT64
-- table v: k INT64
CREATE TABLE p.d.out AS
SELECT EXISTS (SELECT 1 FROM p.d.u WHERE owner = id) AS has, (SELECT COUNT(*) FROM p.d.u JOIN p.d.v USING (k) WHERE live) AS n
FROM p.d.t
-- decides out:has <- u:owner, t:id
-- decides out:n <- u:k, v:k, u:live

-- case The same subqueries in WHERE decide no column
-- table t: id INT64
-- table u: owner INT64, live BOOL
CREATE TABLE p.d.out AS SELECT id FROM p.d.t WHERE id IN (SELECT owner FROM p.d.u WHERE live)
-- copy out:id <- t:id
-- decides none
-- steer t:id, u:owner, u:live

-- case An array subquery's order and filter decide each of its leaves
-- table t: items ARRAY<STRUCT<a INT64, b INT64, live BOOL, seq INT64>>
CREATE TABLE p.d.out AS SELECT ARRAY(SELECT AS STRUCT a, b FROM UNNEST(items) i WHERE live ORDER BY i.seq) AS kept FROM p.d.t
-- flow out:kept.a <- t:items.a
-- flow out:kept.b <- t:items.b
-- decides out:kept.a <- t:items.live, t:items.seq
-- decides out:kept.b <- t:items.live, t:items.seq

-- case What filters a variable decides the column that takes it
-- table t: id INT64
-- table rates: rate INT64, current_one BOOL
DECLARE r DEFAULT (SELECT MAX(rate) FROM p.d.rates WHERE current_one);
CREATE TABLE p.d.out AS SELECT id, r AS rate FROM p.d.t
-- copy out:id <- t:id
-- derived out:rate <- rates:rate
-- decides out:rate <- rates:current_one

-- case What filters a FOR loop decides rows
-- table t: id INT64, live BOOL
FOR r IN (SELECT id FROM p.d.t WHERE live) DO INSERT p.d.out (id) VALUES (r.id); END FOR
-- copy out:id <- t:id
-- decides none
-- steer t:live

-- case A subquery in SET decides its column, and the WHERE of an UPDATE does not
-- table out: id INT64, n INT64
-- table u: owner INT64, k INT64
UPDATE p.d.out SET n = (SELECT COUNT(*) FROM p.d.u WHERE owner = id) WHERE id IN (SELECT k FROM p.d.u)
-- decides out:n <- u:owner
-- steer u:owner, u:k

-- case A window inside a function's argument, through a temporary table
-- table t: g INT64
CREATE TEMP FUNCTION twice(x INT64) AS (2 * x);
CREATE TEMP TABLE work AS SELECT twice(ROW_NUMBER() OVER (PARTITION BY g)) AS n FROM p.d.t;
CREATE TABLE p.d.out AS SELECT n FROM work
-- decides out:n <- t:g

-- case A rank that nothing uses decides nothing
-- table t: id INT64, g INT64
CREATE TABLE p.d.out AS SELECT id FROM (SELECT id, RANK() OVER (ORDER BY g) AS nth FROM p.d.t)
-- copy out:id <- t:id
-- decides none
-- steer none

-- case EXCEPT compares the columns that the result does not use too
-- table t: a INT64, b INT64
-- table u: a INT64, b INT64
CREATE TABLE p.d.out AS SELECT a FROM (SELECT a, b FROM p.d.t EXCEPT DISTINCT SELECT a, b FROM p.d.u)
-- copy out:a <- t:a
-- decides none
-- steer t:a, t:b, u:a, u:b

-- case INTERSECT in a scalar subquery decides its column
-- table t: a ARRAY<INT64>, b ARRAY<INT64>
CREATE TABLE p.d.out AS
SELECT (SELECT COUNT(*) FROM (SELECT x FROM UNNEST(a) x INTERSECT DISTINCT SELECT y FROM UNNEST(b) y)) AS shared FROM p.d.t
-- decides out:shared <- t:a, t:b

-- case EXCEPT by some names compares only those
-- table t: a INT64, b INT64
-- table u: b INT64, a INT64
CREATE TABLE p.d.out AS SELECT * FROM p.d.t INNER EXCEPT DISTINCT BY NAME ON (a) SELECT * FROM p.d.u
-- copy out:a <- t:a
-- steer t:a, u:a

-- case Both bounds of CHANGES decide the rows
-- table scans: gate STRING
-- table runs: began TIMESTAMP, ended TIMESTAMP
DECLARE since, upto TIMESTAMP;
SET (since, upto) = (SELECT AS STRUCT MIN(began), MAX(ended) FROM p.d.runs);
CREATE TABLE p.d.out AS SELECT gate FROM CHANGES(TABLE p.d.scans, since, upto)
-- copy out:gate <- scans:gate
-- steer runs:began, runs:ended

-- case A vector search is matched by its vectors
-- table docs: id INT64, vec ARRAY<FLOAT64>
-- table asks: q INT64, vec ARRAY<FLOAT64>
CREATE TABLE p.d.out AS SELECT base.id, query.q FROM VECTOR_SEARCH(TABLE p.d.docs, 'vec', TABLE p.d.asks, top_k => 3)
-- copy out:id <- docs:id
-- copy out:q <- asks:q
-- steer docs:vec, asks:vec

-- case The time of ML.FEATURES_AT_TIME is its argument
-- table traits: entity_id STRING, feature_timestamp TIMESTAMP, visits INT64
-- table runs: ended TIMESTAMP
DECLARE upto DEFAULT (SELECT MAX(ended) FROM p.d.runs);
CREATE TABLE p.d.out AS SELECT visits, feature_timestamp FROM ML.FEATURES_AT_TIME(TABLE p.d.traits, time => upto)
-- copy out:visits <- traits:visits
-- derived out:feature_timestamp <- runs:ended
-- steer runs:ended, traits:entity_id, traits:feature_timestamp

-- case The partitions of RANGE_SESSIONIZE decide the session
-- table stays: guest INT64, span RANGE<DATE>
CREATE TABLE p.d.out AS SELECT session_range FROM RANGE_SESSIONIZE(TABLE p.d.stays, 'span', ['guest'])
-- derived out:session_range <- stays:span
-- decides out:session_range <- stays:guest

-- case A function with no known body takes its arguments, and is a gap
-- table t: day DATE
CREATE TABLE p.d.out AS SELECT berth FROM p.lib.free_berths((SELECT MAX(day) FROM p.d.t))
-- derived out:berth <- t:day
-- gap COLUMNS_UNAVAILABLE

-- case A forecast from a model alone is no constant
CREATE TABLE p.d.out AS SELECT forecast_value FROM ML.FORECAST(MODEL p.d.m, STRUCT(7 AS horizon))
-- gap COLUMNS_UNAVAILABLE

-- case A federated column that only filters is a gap too
-- table t: id INT64
CREATE TABLE p.d.out AS SELECT id FROM p.d.t WHERE id IN (SELECT k FROM EXTERNAL_QUERY('eu.c', 'SELECT k FROM x'))
-- copy out:id <- t:id
-- steer t:id
-- gap COLUMNS_UNAVAILABLE

-- case A federated query that nothing uses is no gap
-- table t: id INT64
CREATE TABLE p.d.out AS WITH f AS (SELECT k FROM EXTERNAL_QUERY('eu.c', 'SELECT k FROM x')) SELECT id FROM p.d.t
-- copy out:id <- t:id

-- case The columns of output_schema take all of a known input
-- table tickets: ticket INT64, prompt STRING
CREATE TABLE p.d.out AS
SELECT ticket, mood FROM AI.GENERATE_TABLE(MODEL p.d.m, TABLE p.d.tickets, STRUCT('mood STRING' AS output_schema))
-- copy out:ticket <- tickets:ticket
-- derived out:mood <- tickets:ticket, tickets:prompt

-- case An output_schema that is computed leaves every name in doubt
DECLARE shape STRING DEFAULT CAST(CURRENT_DATE() AS STRING);
CREATE TABLE p.d.out AS SELECT mood FROM AI.GENERATE_TABLE(MODEL p.d.m, TABLE p.d.tickets, STRUCT(shape AS output_schema))
-- gap COLUMNS_UNAVAILABLE
