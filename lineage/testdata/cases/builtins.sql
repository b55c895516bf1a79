-- Built-in table functions, and ML and AI. The expected flows are model-labelled.

-- case ML.PREDICT keeps its input's columns
-- table pets: id INT64, name STRING, kg INT64, born DATE
CREATE TABLE p.d.out AS SELECT id, name FROM ML.PREDICT(MODEL p.d.m, TABLE p.d.pets)
-- copy out:id <- pets:id
-- copy out:name <- pets:name
-- steer none

-- case A prediction takes all of the input
-- table east: a INT64, b INT64
-- table west: b INT64, c INT64
CREATE TABLE p.d.out AS
SELECT a, predicted_z FROM ML.PREDICT(MODEL `p.d.m`, (SELECT a, c FROM p.d.east, p.d.west WHERE c > 0), STRUCT(0.5 AS threshold))
-- copy out:a <- east:a
-- derived out:predicted_z <- east:a, west:c
-- steer west:c

-- case ML.PREDICT in a pipe
-- table east: a INT64, b INT64
CREATE TABLE p.d.out AS FROM p.d.east |> CALL ML.PREDICT(MODEL p.d.m) |> SELECT b
-- copy out:b <- east:b
-- steer none

-- case ML.GENERATE_TEXT keeps its input's columns
-- table pets: id INT64, name STRING, kg INT64, born DATE
CREATE TABLE p.d.out AS
SELECT id, ml_generate_text_llm_result AS reply
FROM ML.GENERATE_TEXT(MODEL p.d.m, (SELECT id, name AS prompt FROM p.d.pets), STRUCT(TRUE AS flatten_json_output))
-- copy out:id <- pets:id
-- derived out:reply <- pets:id, pets:name
-- steer none

-- case ML.GENERATE_EMBEDDING keeps its input's columns
-- table pets: id INT64, name STRING, kg INT64, born DATE
CREATE TABLE p.d.out AS SELECT content FROM ML.GENERATE_EMBEDDING(MODEL p.d.m, (SELECT name AS content FROM p.d.pets))
-- copy out:content <- pets:name
-- steer none

-- case AI.GENERATE_TABLE keeps its input's columns
-- table pets: id INT64, name STRING, kg INT64, born DATE
CREATE TABLE p.d.out AS
SELECT prompt, breed
FROM AI.GENERATE_TABLE(MODEL p.d.m, (SELECT name AS prompt FROM p.d.pets), STRUCT('breed STRING' AS output_schema))
-- copy out:prompt <- pets:name
-- derived out:breed <- pets:name
-- steer none

-- case A scalar AI function takes its prompt
-- table pets: id INT64, name STRING, kg INT64, born DATE
CREATE TABLE p.d.out AS SELECT AI.GENERATE(('Describe ', name), connection_id => 'us.c').result FROM p.d.pets
-- derived out:result <- pets:name
-- steer none

-- case A model is no column
-- table pets: id INT64, name STRING, kg INT64, born DATE
CREATE TABLE p.d.out AS SELECT ML.STANDARD_SCALER(kg) OVER () AS z, ML.BUCKETIZE(id, [1, 2]) AS band FROM p.d.pets
-- derived out:z <- pets:kg
-- derived out:band <- pets:id
-- steer none

-- case ML.EVALUATE passes nothing on
-- table east: a INT64, b INT64
CREATE TABLE p.d.out AS SELECT precision FROM ML.EVALUATE(MODEL p.d.m, TABLE p.d.east)
-- derived out:precision <- east:a, east:b
-- steer none

-- case VECTOR_SEARCH keeps both tables apart
-- table docs: title STRING, vec ARRAY<FLOAT64>
-- table asks: text STRING, vec ARRAY<FLOAT64>
CREATE TABLE p.d.out AS
SELECT query.text, base.title, distance FROM VECTOR_SEARCH(TABLE p.d.docs, 'vec', TABLE p.d.asks, top_k => 2)
-- copy out:text <- asks:text
-- copy out:title <- docs:title
-- derived out:distance <- docs:vec, asks:vec

-- case APPENDS keeps its table's columns
-- table east: a INT64, b INT64
CREATE TABLE p.d.out AS SELECT a, b FROM APPENDS(TABLE p.d.east, NULL, NULL)
-- copy out:a <- east:a
-- copy out:b <- east:b
-- steer none

-- case CHANGES adds columns with no source
-- table east: a INT64, b INT64
CREATE TABLE p.d.out AS SELECT a, _CHANGE_TYPE AS change FROM CHANGES(TABLE p.d.east, NULL, NULL)
-- copy out:a <- east:a
-- steer none

-- case GAP_FILL keeps its columns apart
-- table ticks: stock STRING, ts TIMESTAMP, price INT64, volume INT64
CREATE TABLE p.d.out AS
SELECT stock, price
FROM GAP_FILL(TABLE p.d.ticks, 'ts', INTERVAL 1 MINUTE, partitioning_columns => ['stock'], value_columns => [('price', 'locf')])
-- flow out:stock <- ticks:stock
-- flow out:price <- ticks:price

-- case RANGE_SESSIONIZE keeps its input's columns
-- table lets: flat STRING, span RANGE<DATE>
CREATE TABLE p.d.out AS SELECT * FROM RANGE_SESSIONIZE(TABLE p.d.lets, 'span', ['flat'])
-- copy out:flat <- lets:flat
-- copy out:span <- lets:span
-- derived out:session_range <- lets:span

-- case VECTOR_SEARCH with another query column
-- table docs: vec ARRAY<FLOAT64>
-- table asks: vec ARRAY<FLOAT64>, wish ARRAY<FLOAT64>
CREATE TABLE p.d.out AS
SELECT distance FROM VECTOR_SEARCH(TABLE p.d.docs, 'vec', TABLE p.d.asks, query_column_to_search => 'wish')
-- derived out:distance <- docs:vec, asks:wish

-- case VECTOR_SEARCH with a query of one column
-- table docs: vec ARRAY<FLOAT64>
-- table asks: wish ARRAY<FLOAT64>
CREATE TABLE p.d.out AS SELECT distance FROM VECTOR_SEARCH(TABLE p.d.docs, 'vec', (SELECT wish FROM p.d.asks))
-- derived out:distance <- docs:vec, asks:wish

-- case AI.FORECAST keeps its series ids
-- table ticks: stock STRING, ts TIMESTAMP, price INT64, volume INT64
CREATE TABLE p.d.out AS
SELECT stock, forecast_value
FROM AI.FORECAST((SELECT stock, ts, price FROM p.d.ticks), data_col => 'price', timestamp_col => 'ts', id_cols => ['stock'])
-- copy out:stock <- ticks:stock
-- derived out:forecast_value <- ticks:stock, ticks:ts, ticks:price
-- steer none

-- case ML.FEATURES_AT_TIME returns its input
-- table east: entity_id STRING, feature_timestamp TIMESTAMP, a INT64
CREATE TABLE p.d.out AS SELECT * FROM ML.FEATURES_AT_TIME(TABLE p.d.east, num_rows => 1)
-- copy out:entity_id <- east:entity_id
-- copy out:a <- east:a
-- steer east:entity_id, east:feature_timestamp

-- case ML.PREDICT over no schema
CREATE TABLE p.d.out AS SELECT sku, predicted_z FROM ML.PREDICT(MODEL p.d.m, TABLE p.d.mystery)
-- copy out:sku <- mystery:sku
-- steer none
-- gap COLUMNS_UNAVAILABLE

-- case A federated query has no source
-- table east: a INT64, b INT64
CREATE TABLE p.d.out AS SELECT sku, a FROM EXTERNAL_QUERY('p.us.c', 'SELECT sku FROM items'), p.d.east
-- copy out:a <- east:a
-- steer none
-- gap COLUMNS_UNAVAILABLE

-- case A graph's properties are not traced
-- table east: a INT64, b INT64
CREATE TABLE p.d.out AS SELECT who, a FROM GRAPH_TABLE(p.d.friends MATCH (n:Person) RETURN n.name AS who), p.d.east
-- copy out:a <- east:a
-- steer none
-- gap COLUMNS_UNAVAILABLE
