package lineage_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/lineagetest"
)

// TestFlowsThatNeedSeveralActions lists, for each project, all the flows into the table out.
func TestFlowsThatNeedSeveralActions(t *testing.T) {
	for name, c := range map[string]struct {
		project []string
		want    string
	}{
		"an incremental table keeps its stored order, and new columns come last": {[]string{
			"schema log: a, b", "incremental log: SELECT 1 AS c, 2 AS b, 3 AS a",
			"table out log: SELECT 0 AS x, 0 AS y, 0 AS z UNION ALL SELECT * FROM d.log",
		}, "x <- log:a, y <- log:b, z <- log:c"},
		"a table that is replaced does not": {[]string{
			"schema log: a, b", "table log: SELECT 2 AS b, 3 AS a",
			"table out log: SELECT 0 AS x, 0 AS y UNION ALL SELECT * FROM d.log",
		}, "x <- log:b, y <- log:a"},
		"an INSERT by position into an incremental table": {[]string{
			"schema out: a, b", "schema t: x, y", "incremental out: SELECT 2 AS b, 3 AS a",
			"operations fill out: INSERT d.out SELECT x, y FROM d.t",
		}, "a <- t:x, b <- t:y"},
		"three operations alter one table": {[]string{
			"schema log: a, b", "operations one: ALTER TABLE d.log ADD COLUMN c INT64",
			"operations two: ALTER TABLE d.log DROP COLUMN a",
			"operations three: ALTER TABLE d.log RENAME COLUMN b TO e",
			"table out one two three: SELECT * FROM d.log",
		}, "c <- log:c, e <- log:e"},
		"two operations alter a table that the project builds": {[]string{
			"table log: SELECT 1 AS a", "operations add1: ALTER TABLE d.log ADD COLUMN b INT64",
			"operations add2 log: ALTER TABLE d.log ADD COLUMN c INT64", "table out add1 add2: SELECT * FROM d.log",
		}, "a <- log:a, b <- log:b, c <- log:c"},
		"an operation renames a model's column": {[]string{
			"table out: SELECT kilos FROM d.hives",
			"operations tidy out: ALTER TABLE d.out RENAME COLUMN kilos TO honey",
		}, "honey <- hives:kilos"},
		"or drops one": {[]string{
			"table out: SELECT a, b FROM d.t", "operations tidy out: ALTER TABLE d.out DROP COLUMN b",
		}, "a <- t:a"},
		"a rename that an earlier run has made too": {[]string{
			"schema log: old, fresh", "operations tidy: ALTER TABLE d.log RENAME COLUMN old TO fresh",
			"table out tidy: SELECT fresh FROM d.log",
		}, "fresh <- log:fresh"},
		"of a star's stored columns, those that a reader names are evidence": {[]string{
			"schema out: email, stale, home.town",
			"view out: SELECT * FROM d.raw",
			"view a out: SELECT email, home.town FROM d.out",
		}, "email <- raw:email, home.town <- raw:home.town"},
		"a function made from formatted text": {[]string{
			"operations z: DECLARE n DEFAULT 'f'; " +
				"EXECUTE IMMEDIATE FORMAT('CREATE FUNCTION d.%s(a INT64, b INT64) AS (b)', n)",
			"table out: SELECT d.f(x, y) AS v FROM d.t",
		}, "v <- t:y"},
		"a function made by a procedure of another action": {[]string{
			"operations a: CALL d.install()",
			"operations b: CREATE PROCEDURE d.install() BEGIN CREATE FUNCTION d.f(a INT64, b INT64) AS (b); END",
			"table out a: SELECT d.f(x, y) AS v FROM d.t",
		}, "v <- t:y"},
		"a function made in a default dataset": {[]string{
			"operations a: SET @@dataset_id = 'lib'; CREATE FUNCTION f(a INT64, b INT64) AS (b)",
			"table out a: SELECT lib.f(x, y) AS v FROM d.t",
		}, "v <- t:y"},
		"a procedure made from text": {[]string{
			"operations a: EXECUTE IMMEDIATE 'CREATE PROCEDURE d.fill() BEGIN INSERT d.out (v) SELECT x FROM d.t; END'",
			"operations b a: CALL d.fill()",
		}, "v <- t:x"},
		"IF NOT EXISTS yields to another action's function": {[]string{
			"operations a: CREATE OR REPLACE FUNCTION d.f(a INT64, b INT64) AS (a)",
			"operations b a: CREATE FUNCTION IF NOT EXISTS d.f(a INT64, b INT64) AS (b); " +
				"INSERT d.out (w) SELECT d.f(x, y) FROM d.t",
			"table out: SELECT d.f(x, y) AS v, 1 AS w FROM d.t",
		}, "v <- t:x, w <- t:x"},
		"a reader's name goes back through stars": {[]string{
			"view out: SELECT * EXCEPT (secret) FROM d.raw", "view mid out: SELECT m.* FROM d.out AS m",
			"assertion check mid: SELECT 1 AS bad FROM d.mid WHERE email IS NULL",
			"view other: SELECT secret FROM d.raw",
		}, "email <- raw:email"},
		"and on to every other star": {[]string{
			"view a: SELECT * FROM d.raw", "view b a: SELECT email FROM d.a", "view c: SELECT * FROM d.raw",
			"view e c: SELECT * FROM d.c", "view out e: SELECT * FROM d.e",
		}, "email <- e:email"},
		"a star over two tables gives what each is known to have": {[]string{
			"view out: SELECT * FROM d.boats JOIN d.ports USING (port)", "view a: SELECT draught, port FROM d.boats",
			"view b: SELECT town FROM d.ports", "view c out: SELECT unplaced FROM d.out",
		}, "draught <- boats:draught, port <- boats:port, town <- ports:town"},
		"a union by name takes a reader's name from both sides": {[]string{
			"view out: SELECT * FROM d.old UNION ALL BY NAME SELECT * FROM d.recent",
			"view a out: SELECT email FROM d.out",
		}, "email <- old:email, email <- recent:email"},
		"a field of a row that is kept as a record": {[]string{
			"view out: SELECT r AS whole FROM d.raw AS r", "view a out: SELECT whole.email FROM d.out",
		}, "whole.email <- raw:email"},
		"what is known behind a star settles a name": {[]string{
			"view staged: SELECT * FROM d.boats", "view a: SELECT draught FROM d.boats",
			"view out staged: SELECT draught FROM d.staged, d.ports",
		}, "draught <- staged:draught"},
		"a name that evidence settles is evidence in turn": {[]string{
			"view a: SELECT items FROM d.orders", "view b: SELECT i.price FROM d.orders, d.shops, UNNEST(items) AS i",
			"view out: SELECT (SELECT SUM(price) FROM UNNEST(o.items)) AS total FROM d.orders AS o",
		}, "total <- orders:items.price"},
		"a disabled action is no evidence": {[]string{
			"disabled view a: SELECT draught FROM d.boats", "view out: SELECT draught FROM d.boats, d.ports",
		}, ""},
		"a wildcard takes the column that the release adds to its newest shard": {[]string{
			"schema sales_*: a", "schema sales_2: a", "table sales_2: SELECT 1 AS a, 2 AS b",
			"table out: SELECT * FROM `d.sales_*`",
		}, "a <- sales_*:a, b <- sales_*:b"},
		"or those of a shard that is yet to be created": {[]string{
			"schema sales_*: a", "table sales_3: SELECT 1 AS a, 2 AS b", "table out: SELECT * FROM `d.sales_*`",
		}, "a <- sales_*:a, b <- sales_*:b"},
		"but not those of an older shard, or of a model built from it": {[]string{
			"schema sales_*: a, c", "schema sales_1: a", "table sales_1: SELECT 1 AS a, 2 AS b",
			"table out: SELECT * FROM `d.sales_*`", "table sales_9 out: SELECT a AS z FROM d.out",
		}, "a <- sales_*:a, c <- sales_*:c"},
	} {
		t.Run(name, func(t *testing.T) {
			for range 2 { // in either order
				var got []string
				for _, line := range columnFlows(lineagetest.Analyze(c.project...)) {
					if flow, isInto := strings.CutPrefix(line, "out:"); isInto {
						got = append(got, flow)
					}
				}
				slices.Sort(got)
				wantLines(t, "flows", []string{strings.Join(got, ", ")}, c.want)
				slices.Reverse(c.project)
			}
		})
	}
}

func TestEvidenceCrossesALongChainOfStars(t *testing.T) {
	project := []string{"view reader v300: SELECT email FROM d.v300", "view other: SELECT phone FROM d.v0"}
	for i := range 300 {
		project = append(project, fmt.Sprintf("view v%d v%d: SELECT * FROM d.v%[2]d", i+1, i))
	}
	flows := lineagetest.Analyze(project...).ColumnFlows
	inferred := slices.DeleteFunc(flows, func(f lineage.ColumnFlow) bool { return !f.Inferred })
	if len(inferred) != 600 {
		t.Errorf("%d inferred flows, want 600", len(inferred))
	}
}

func TestThePairPresumptionIsListed(t *testing.T) {
	r := lineagetest.Analyze("view out: SELECT (SELECT value FROM UNNEST(params) WHERE key = 'k') AS v FROM d.hits")
	names := lines(r.Actions[0].Presumed, func(m lineage.Mention) string { return m.Name })
	wantLines(t, "presumed", names, "key", "value")
}

func TestRepeatedGapsAreFolded(t *testing.T) {
	r := lineagetest.Analyze("view out: SELECT " + repeat(600, "a + b AS c%[1]d", ", ") + ", z FROM d.one, d.two")
	wantLines(t, "gaps", lines(r.Gaps, func(g lineage.Gap) string { return fmt.Sprint(g.Subject, " ", g.Count) }),
		"a 600", "b 600", "z 0")
}
