-- Joins and set operations. The expected flows are model-labelled.

-- case USING takes the left side
-- table east: a INT64, b INT64
-- table west: b INT64, c INT64
CREATE TABLE p.d.out AS SELECT * FROM p.d.east LEFT JOIN p.d.west USING (b)
-- copy out:a <- east:a
-- copy out:b <- east:b
-- copy out:c <- west:c
-- steer east:b, west:b

-- case USING takes the right side of a RIGHT JOIN
-- table east: a INT64, b INT64
-- table west: b INT64, c INT64
CREATE TABLE p.d.out AS SELECT b, east.b AS own FROM p.d.east RIGHT OUTER JOIN p.d.west USING (b)
-- copy out:b <- west:b
-- copy out:own <- east:b
-- steer east:b, west:b

-- case Each side of a FULL JOIN keeps its own column
-- table east: a INT64, b INT64
-- table west: b INT64, c INT64
CREATE TABLE p.d.out AS SELECT b, w.b AS theirs FROM p.d.east FULL JOIN p.d.west AS w USING (B)
-- derived out:b <- east:b, west:b
-- copy out:theirs <- west:b
-- steer east:b, west:b

-- case USING columns come first
-- table dest: k INT64, v INT64, w INT64
-- table east: a INT64, b INT64
-- table west: b INT64, c INT64
INSERT p.d.dest SELECT * FROM p.d.east JOIN p.d.west USING (b)
-- copy dest:k <- east:b
-- copy dest:v <- east:a
-- copy dest:w <- west:c
-- steer east:b, west:b

-- case USING columns come in the order of the list
-- table dest: k INT64, v INT64, w INT64
-- table east: a INT64, b INT64
-- table north: a INT64, b INT64
INSERT p.d.dest (k, v) SELECT * FROM p.d.east JOIN p.d.north USING (b, a)
-- copy dest:k <- east:b
-- copy dest:v <- east:a
-- steer east:a, east:b, north:a, north:b

-- case USING names a column twice
-- table east: a INT64, b INT64
-- table west: b INT64, c INT64
CREATE TABLE p.d.out AS SELECT * FROM p.d.east JOIN p.d.west USING (b, b)
-- copy out:a <- east:a
-- copy out:b <- east:b
-- copy out:c <- west:c
-- steer east:b, west:b

-- case USING the alias of an unnested scalar
-- table carts: id INT64, tags ARRAY<STRING>, items ARRAY<STRUCT<sku STRING, qty INT64>>, n INT64
-- table topics: tag STRING, rank INT64
CREATE TABLE p.d.out AS SELECT tag, rank FROM p.d.carts CROSS JOIN UNNEST(tags) AS tag RIGHT JOIN p.d.topics USING (tag)
-- copy out:tag <- topics:tag
-- copy out:rank <- topics:rank
-- steer carts:tags, topics:tag

-- case A qualified star keeps its USING column
-- table east: a INT64, b INT64
-- table west: b INT64, c INT64
CREATE TABLE p.d.out AS SELECT w.* FROM p.d.east JOIN p.d.west AS w USING (b)
-- copy out:b <- west:b
-- copy out:c <- west:c
-- steer east:b, west:b

-- case A chain of FULL JOINs
-- table east: a INT64, b INT64
-- table west: b INT64, c INT64
-- table north: a INT64, b INT64
CREATE TABLE p.d.out AS SELECT b FROM p.d.east FULL JOIN p.d.west USING (b) FULL JOIN p.d.north USING (b)
-- derived out:b <- east:b, west:b, north:b
-- steer east:b, west:b, north:b

-- case A RIGHT JOIN after a FULL JOIN
-- table east: a INT64, b INT64
-- table west: b INT64, c INT64
-- table north: a INT64, b INT64
CREATE TABLE p.d.out AS SELECT b FROM p.d.east FULL JOIN p.d.west USING (b) RIGHT JOIN p.d.north USING (b)
-- copy out:b <- north:b
-- steer east:b, west:b, north:b

-- case A join in parentheses
-- table east: a INT64, b INT64
-- table west: b INT64, c INT64
-- table north: a INT64, b INT64
CREATE TABLE p.d.out AS SELECT b, w.c FROM p.d.east RIGHT JOIN (p.d.west AS w LEFT JOIN p.d.north USING (b)) USING (b)
-- copy out:b <- west:b
-- copy out:c <- west:c
-- steer east:b, west:b, north:b

-- case Conditions after both joins
-- table vets: id INT64, town STRING, fee INT64
-- table pets: id INT64, name STRING, kg INT64, born DATE
-- table toys: pet INT64, label STRING, price INT64
CREATE TABLE p.d.out AS SELECT label FROM p.d.vets AS v JOIN p.d.pets AS x JOIN p.d.toys ON pet = x.id ON fee = kg
-- copy out:label <- toys:label
-- steer toys:pet, pets:id, pets:kg, vets:fee

-- case USING a record
-- table trips: id INT64, src STRUCT<x INT64, y INT64>, dst STRUCT<x INT64, y INT64>, ok BOOL
CREATE TABLE p.d.out AS SELECT src FROM p.d.trips FULL JOIN (SELECT dst AS src FROM p.d.trips) USING (src)
-- derived out:src.x <- trips:src.x, trips:dst.x
-- derived out:src.y <- trips:src.y, trips:dst.y
-- steer trips:src.x, trips:src.y, trips:dst.x, trips:dst.y

-- case A subquery in a join condition
-- table east: a INT64, b INT64
-- table west: b INT64, c INT64
-- table vets: id INT64, town STRING, fee INT64
CREATE TABLE p.d.out AS SELECT a FROM p.d.east JOIN p.d.west ON c = (SELECT MAX(fee) FROM p.d.vets WHERE id = a)
-- copy out:a <- east:a
-- steer west:c, vets:fee, vets:id, east:a

-- case A union takes its names from the first query
-- table east: a INT64, b INT64
-- table west: b INT64, c INT64
CREATE TABLE p.d.out AS SELECT a, b FROM p.d.east UNION DISTINCT SELECT b, c AS a FROM p.d.west
-- copy out:a <- east:a, west:b
-- copy out:b <- east:b, west:c
-- steer none

-- case One derived path makes a flow derived
-- table east: a INT64, b INT64
-- table west: b INT64, c INT64
CREATE TABLE p.d.out AS SELECT a, b FROM p.d.east UNION ALL SELECT a + 1, c FROM p.d.east, p.d.west
-- derived out:a <- east:a
-- copy out:b <- east:b, west:c
-- steer none

-- case Each source of a union has its own kind
-- table east: a INT64, b INT64
-- table west: b INT64, c INT64
CREATE TABLE p.d.out AS SELECT a FROM p.d.east UNION ALL SELECT c * 2 FROM p.d.west UNION ALL SELECT NULL
-- copy out:a <- east:a
-- derived out:a <- west:c
-- steer none

-- case A union matches record fields by position
-- table trips: id INT64, src STRUCT<x INT64, y INT64>, dst STRUCT<x INT64, y INT64>, ok BOOL
-- table east: a INT64, b INT64
CREATE TABLE p.d.out AS SELECT src FROM p.d.trips UNION ALL SELECT STRUCT(a AS y, b AS x) FROM p.d.east
-- copy out:src.x <- trips:src.x, east:a
-- copy out:src.y <- trips:src.y, east:b
-- steer none

-- case A union takes a record's shape from a later query
-- table trips: id INT64, src STRUCT<x INT64, y INT64>, dst STRUCT<x INT64, y INT64>, ok BOOL
CREATE TABLE p.d.out AS SELECT NULL AS s UNION ALL SELECT src FROM p.d.trips
-- copy out:s.x <- trips:src.x
-- copy out:s.y <- trips:src.y
-- steer none

-- case A union of value tables
-- table trips: id INT64, src STRUCT<x INT64, y INT64>, dst STRUCT<x INT64, y INT64>, ok BOOL
-- table east: a INT64, b INT64
CREATE TABLE p.d.out AS SELECT y FROM (SELECT AS VALUE src FROM p.d.trips UNION ALL SELECT AS STRUCT a, b FROM p.d.east)
-- copy out:y <- trips:src.y, east:b
-- steer none

-- case INTERSECT takes both sides
-- table east: a INT64, b INT64
-- table west: b INT64, c INT64
CREATE TABLE p.d.out AS SELECT a FROM p.d.east INTERSECT DISTINCT SELECT c FROM p.d.west
-- flow out:a <- east:a, west:c
-- steer east:a, west:c

-- case The filters on the right of EXCEPT steer
-- table east: a INT64, b INT64
-- table west: b INT64, c INT64
CREATE TABLE p.d.out AS SELECT a FROM p.d.east EXCEPT DISTINCT SELECT c FROM p.d.west WHERE b > 0
-- copy out:a <- east:a
-- steer east:a, west:b, west:c

-- case Parentheses group set operations
-- table east: a INT64, b INT64
-- table west: b INT64, c INT64
-- table north: a INT64, b INT64
CREATE TABLE p.d.out AS
SELECT a FROM p.d.east UNION ALL (SELECT c FROM p.d.west EXCEPT DISTINCT SELECT a FROM p.d.north)
-- copy out:a <- east:a, west:c
-- steer north:a, west:c

-- case ORDER BY after a union sorts by all its sides
-- table east: a INT64, b INT64
-- table west: b INT64, c INT64
CREATE TABLE p.d.out AS SELECT a FROM p.d.east UNION ALL SELECT c FROM p.d.west ORDER BY a LIMIT 5
-- copy out:a <- east:a, west:c
-- steer east:a, west:c

-- case FULL UNION BY NAME keeps all columns
-- table dest: k INT64, v INT64, w INT64
-- table east: a INT64, b INT64
-- table west: b INT64, c INT64
INSERT p.d.dest SELECT * FROM p.d.east FULL OUTER UNION ALL BY NAME SELECT * FROM p.d.west
-- copy dest:k <- east:a
-- copy dest:v <- east:b, west:b
-- copy dest:w <- west:c
-- steer none

-- case LEFT UNION BY NAME keeps the left columns
-- table east: a INT64, b INT64
-- table west: b INT64, c INT64
CREATE TABLE p.d.out AS SELECT * FROM p.d.east LEFT UNION ALL BY NAME SELECT * FROM p.d.west
-- copy out:a <- east:a
-- copy out:b <- east:b, west:b
-- steer none

-- case INNER UNION BY NAME keeps the common columns
-- table east: a INT64, b INT64
-- table west: b INT64, c INT64
CREATE TABLE p.d.out AS SELECT * FROM p.d.east INNER UNION ALL BY NAME SELECT * FROM p.d.west
-- copy out:b <- east:b, west:b
-- steer none

-- case OUTER alone means FULL
-- table east: a INT64, b INT64
-- table west: b INT64, c INT64
CREATE TABLE p.d.out AS SELECT a FROM p.d.east OUTER UNION ALL BY NAME SELECT c FROM p.d.west
-- copy out:a <- east:a
-- copy out:c <- west:c
-- steer none

-- case CORRESPONDING alone keeps the common columns
-- table east: a INT64, b INT64
-- table west: b INT64, c INT64
CREATE TABLE p.d.out AS SELECT * FROM p.d.east UNION ALL CORRESPONDING SELECT * FROM p.d.west
-- copy out:b <- east:b, west:b
-- steer none

-- case STRICT CORRESPONDING
-- table east: a INT64, b INT64
-- table north: a INT64, b INT64
CREATE TABLE p.d.out AS SELECT a, b FROM p.d.east UNION ALL STRICT CORRESPONDING SELECT B, A FROM p.d.north
-- copy out:a <- east:a, north:a
-- copy out:b <- east:b, north:b
-- steer none

-- case BY NAME ON chooses and orders the columns
-- table dest: k INT64, v INT64, w INT64
-- table east: a INT64, b INT64
-- table west: b INT64, c INT64
INSERT p.d.dest (k, v) SELECT * FROM p.d.east FULL UNION ALL BY NAME ON (c, b) SELECT * FROM p.d.west
-- copy dest:k <- west:c
-- copy dest:v <- east:b, west:b
-- steer none

-- case CORRESPONDING BY over three queries
-- table east: a INT64, b INT64
-- table west: b INT64, c INT64
-- table north: a INT64, b INT64
CREATE TABLE p.d.out AS
SELECT * FROM p.d.east UNION ALL CORRESPONDING BY (b) SELECT * FROM p.d.west
UNION ALL CORRESPONDING BY (b) SELECT * FROM p.d.north
-- copy out:b <- east:b, west:b, north:b
-- steer none

-- case FULL EXCEPT BY NAME takes nothing from the right
-- table east: a INT64, b INT64
-- table west: b INT64, c INT64
CREATE TABLE p.d.out AS SELECT * FROM p.d.east FULL EXCEPT DISTINCT BY NAME SELECT * FROM p.d.west
-- copy out:a <- east:a
-- copy out:b <- east:b
-- steer east:a, east:b, west:b, west:c

-- case A union of a column and a value table
-- table trips: id INT64, src STRUCT<x INT64, y INT64>, dst STRUCT<x INT64, y INT64>, ok BOOL
CREATE TABLE p.d.out AS SELECT src FROM p.d.trips UNION ALL SELECT AS VALUE dst FROM p.d.trips
-- copy out:src.x <- trips:src.x, trips:dst.x
-- copy out:src.y <- trips:src.y, trips:dst.y
-- steer none

-- case A lateral subquery sees its neighbour
-- table east: a INT64, b INT64
-- table west: b INT64, c INT64
CREATE TABLE p.d.out AS SELECT z FROM p.d.east, LATERAL (SELECT a + c AS z FROM p.d.west)
-- derived out:z <- east:a, west:c
-- steer none
