package lineage_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/schema"
)

func wantLines(t *testing.T, what string, got []string, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func lines[T any](list []T, line func(T) string) (out []string) {
	for _, item := range list {
		out = append(out, line(item))
	}
	return out
}

func tableFlows(r *lineage.Result) []string {
	return lines(r.TableFlows, func(f lineage.TableFlow) string {
		return fmt.Sprintf("%s <- %s (%s)", shortName(f.To), shortName(f.From), f.Origin)
	})
}

func columnFlows(r *lineage.Result) []string {
	return lines(r.ColumnFlows, func(f lineage.ColumnFlow) string {
		if f.Unlisted {
			return show(f.To) + " <- " + show(f.From) + " (unlisted)"
		}
		return show(f.To) + " <- " + show(f.From)
	})
}

func gaps(r *lineage.Result) []string {
	return lines(r.Gaps, func(g lineage.Gap) string {
		line := fmt.Sprintf("%s %s %s", shortName(g.Action), g.Reason, shortName(g.Subject))
		if g.Line > 0 {
			line += fmt.Sprintf(" %s:%d:%d", g.Part, g.Line, g.Column)
		}
		return strings.Join(strings.Fields(line), " ")
	})
}

func findTable(t *testing.T, r *lineage.Result, name string) lineage.Table {
	t.Helper()
	for _, table := range r.Tables {
		if table.Name == fullName(name) {
			return table
		}
	}
	t.Fatalf("no table %s", name)
	return lineage.Table{}
}

func findAction(t *testing.T, r *lineage.Result, name string) lineage.Action {
	t.Helper()
	for _, a := range r.Actions {
		if a.ID == fullName(name) {
			return a
		}
	}
	t.Fatalf("no action %s", name)
	return lineage.Action{}
}

func columns(t *testing.T, r *lineage.Result, name string) (out []string) {
	t.Helper()
	for path, f := range schema.Walk(findTable(t, r, name).Columns) {
		out = append(out, strings.Join(strings.Fields(path+" "+f.Type+" "+f.Mode+" "+f.Description), " "))
	}
	return out
}

func with(a *dataform.Action, change func(*dataform.Action)) *dataform.Action {
	change(a)
	return a
}

func hasOutput(a *dataform.Action) { a.HasOutput = true }
func disabled(a *dataform.Action)  { a.Disabled = true }

func TestColumnsComeFromTheSQLRatherThanAnOlderSchema(t *testing.T) {
	catalog := tables(t, "raw: id INT64, town STRING, blob STRING", "mid: id INT64, dropped STRING, parsed DATE")
	catalog.Tables["p.d.mid"].Fields[0].Description = "from BigQuery"
	mid := table("mid", "SELECT id, STRUCT(town) AS place, lib.parse(blob) AS parsed FROM d.raw")
	mid.ColumnDescriptions = map[string]string{"place.TOWN": "from Dataform"}
	r := lineage.Analyze(graphOf(table("end", "SELECT * FROM d.mid", "mid"), mid), catalog)

	wantLines(t, "mid", columns(t, r, "mid"),
		"id INT64 from BigQuery", "place STRUCT", "place.town STRING from Dataform", "parsed DATE")
	wantLines(t, "end", columns(t, r, "end"),
		"id INT64 from BigQuery", "place STRUCT", "place.town STRING from Dataform", "parsed DATE")
	wantLines(t, "gaps", gaps(r))
}

func TestInferredTypes(t *testing.T) {
	catalog := tables(t, "t: i INT64, n NUMERIC, f FLOAT64, s STRING, d DATE, tags ARRAY<STRING>")
	for expr, want := range map[string]string{
		"i + 1":                         "INT64",
		"i / 2":                         "FLOAT64",
		"n * i":                         "NUMERIC",
		"n * 0.5":                       "NUMERIC",
		"d + 1":                         "DATE",
		"COALESCE(i, f)":                "FLOAT64",
		"IF(i > 0, NULL, s)":            "STRING",
		"CONCAT(i, '-', d)":             "STRING",
		"i || i":                        "STRING",
		"STRING_AGG(MD5(s))":            "BYTES",
		"AVG(i)":                        "FLOAT64",
		"SPLIT(s)":                      "STRING REPEATED",
		"tags[OFFSET(0)]":               "STRING",
		"tags || ['x']":                 "STRING REPEATED",
		"ARRAY_AGG(d)":                  "DATE REPEATED",
		"CAST(s AS BIGDECIMAL)":         "BIGNUMERIC",
		"DATE_TRUNC(d, MONTH)":          "DATE",
		"DATE_TRUNC('2024-1-1', DAY)":   "DATE",
		"EXTRACT(DATE FROM NULL)":       "DATE",
		"IFNULL([STRUCT(i)], [])[0].i":  "INT64",
		"EXTRACT(YEAR FROM d)":          "INT64",
		"CURRENT_TIMESTAMP":             "TIMESTAMP",
		"s IN ('a')":                    "BOOL",
		"NULL":                          "INT64",
		"A_FUNCTION_OF_THE_FUTURE(i)":   "",
		"ARRAY(SELECT 1 FROM t.tags)":   "INT64 REPEATED",
		"(SELECT MAX(x) FROM t.tags x)": "STRING",
	} {
		r := lineage.Analyze(graphOf(table("out", "SELECT "+expr+" AS c FROM d.t")), catalog)
		wantLines(t, expr, columns(t, r, "out"), strings.TrimSpace("c "+want))
	}
}

func TestAStarOverAnUnknownTable(t *testing.T) {
	graph := graphOf(
		table("mid", "SELECT * EXCEPT (secret), Size + 1 AS bigger FROM d.mystery"),
		table("end", "SELECT bigger, colour,\n  secret FROM d.mid", "mid"),
		table("other", "SELECT size FROM d.mystery"))

	r := lineage.Analyze(graph, nil)
	wantLines(t, "flows", columnFlows(r),
		"end:bigger <- mid:bigger", "end:colour <- mid:colour", "mid:size <- mystery:size",
		"mid:colour <- mystery:colour", "mid:bigger <- mystery:size", "other:size <- mystery:size")
	wantLines(t, "gaps", gaps(r), "end UNKNOWN_COLUMN secret query:2:3", "mid COLUMNS_UNAVAILABLE mystery query:1:51")
	wantLines(t, "one spelling", columns(t, r, "mystery"), "Size", "colour")
	wantLines(t, "unresolved", lines(findAction(t, r, "mid").Unresolved, show), "mid:*")
	if !findTable(t, r, "mid").Partial {
		t.Error("mid is not marked as partly known")
	}

	r = lineage.Analyze(graph, tables(t, "mid: colour STRING, secret STRING"))
	wantLines(t, "with BigQuery's schema", columns(t, r, "mid"), "bigger", "colour STRING", "Size")
	if findTable(t, r, "mid").Partial {
		t.Error("mid is still marked as partly known")
	}
}

func TestANameLeftToATableWithNoSchemaIsNoted(t *testing.T) {
	r := lineage.Analyze(graphOf(table("out",
		"WITH idle AS (SELECT known, x, X, ext.y FROM d.a, d.ext) SELECT z FROM d.ext")), tables(t, "a: known INT64"))
	presumed := lines(r.Actions[0].Presumed, func(m lineage.Mention) string { return m.Name + " " + m.String() })
	wantLines(t, "presumed", presumed, "x out.sqlx, line 1, column 29 of the compiled query")
}

func TestATableIsBuiltBeforeItIsReadWithoutRef(t *testing.T) {
	r := lineage.Analyze(graphOf(
		table("a_reader", "SELECT * FROM d.z_model JOIN d.made USING (id)"),
		table("z_model", "SELECT id FROM d.raw"),
		operation("maker", "BEGIN CREATE TABLE d.made AS SELECT id, 1 AS one FROM d.raw; END"),
	), tables(t, "raw: id INT64"))
	wantLines(t, "columns", columns(t, r, "a_reader"), "id INT64", "one INT64")
	wantLines(t, "gaps", gaps(r))
}

func TestActionsThatReadEachOtherStillResolve(t *testing.T) {
	r := lineage.Analyze(graphOf(
		table("a", "SELECT y AS x FROM d.b"),
		table("b", "SELECT x AS y FROM d.a", "a"),
		table("c", "SELECT x FROM d.d", "d"),
		table("d", "SELECT x FROM d.c", "c"),
	), nil)
	wantLines(t, "flows", columnFlows(r), "a:x <- b:y", "b:y <- a:x", "c:x <- d:x", "d:x <- c:x")
}

func TestOperationsAndQueryAreOneScript(t *testing.T) {
	model := table("out", "SELECT id, half(price) * rate AS cost FROM staged -- no semicolon")
	model.Script.Pre = []string{
		"DECLARE rate DEFAULT (SELECT MAX(fx) FROM d.rates);",
		"CREATE TEMP FUNCTION half(x ANY TYPE) AS (x / 2); CREATE TEMP TABLE staged AS SELECT * FROM d.raw",
		"IF rate > 0 THEN SELECT 1",
	}
	model.Script.Post = []string{"END IF", "INSERT d.log (seen)\nSELECT cost + nope FROM d.out"}
	r := lineage.Analyze(graphOf(model), tables(t, "raw: id INT64, price INT64", "rates: fx FLOAT64"))

	wantLines(t, "flows", columnFlows(r), "out:id <- raw:id (unlisted)", "out:cost <- rates:fx (unlisted)",
		"out:cost <- raw:price (unlisted)", "log:seen <- out:cost (unlisted)")
	wantLines(t, "tables", tableFlows(r), "log <- out (sql)", "out <- rates (sql)", "out <- raw (sql)")
	wantLines(t, "gaps", gaps(r), "out UNKNOWN_COLUMN nope postOps[1]:2:15")
}

func TestBothQueriesOfAnIncrementalTableCount(t *testing.T) {
	model := table("out", "SELECT id, ts, typo FROM d.history")
	model.Kind = dataform.IncrementalTable
	model.Incremental.Query = "SELECT ts, id + 0 AS id, typo " +
		"FROM (SELECT * FROM d.recent UNION ALL SELECT * FROM d.history)" +
		" WHERE ts > (SELECT MAX(ts) FROM d.out)"
	r := lineage.Analyze(graphOf(model), tables(t, "history: id INT64, ts DATE", "recent: id INT64, ts DATE"))

	wantLines(t, "flows", lines(r.ColumnFlows, func(f lineage.ColumnFlow) string {
		return fmt.Sprint(show(f.To), " <- ", show(f.From), " ", f.Kind)
	}), "out:id <- history:id OTHER", "out:ts <- history:ts EXACT_COPY", "out:ts <- recent:ts EXACT_COPY",
		"out:id <- recent:id OTHER")
	wantLines(t, "columns", columns(t, r, "out"), "id INT64", "ts DATE", "typo")
	wantLines(t, "gaps", gaps(r), "out UNKNOWN_COLUMN typo query:1:16")
}

func TestRowFlowKinds(t *testing.T) {
	r := lineage.Analyze(graphOf(table("out", `
		SELECT g, ARRAY_AGG(v ORDER BY s) AS vs
		FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY w) AS n, RANK() OVER (ORDER BY unused) FROM d.t)
		JOIN d.u ON j = k WHERE n = 1 AND f GROUP BY ALL`),
	), tables(t, "t: g INT64, v INT64, s INT64, w INT64, j INT64, f BOOL, unused INT64", "u: k INT64"))
	wantLines(t, "row flows", lines(r.RowFlows, func(f lineage.RowFlow) string {
		return strings.TrimSpace(show(f.From) + " " + string(f.Kind) + " " + f.To.Column)
	}),
		"t:f FILTER", "t:g GROUP_BY", "t:j JOIN", "t:w WINDOW", "u:k JOIN", "t:s SORT vs")
}

func TestRoutinesOfOtherActionsAndOfBigQueryAreSeenThrough(t *testing.T) {
	catalog := tables(t, "raw: a INT64, b INT64", "lib.d.raw: c INT64")
	catalog.Routines["lib.d.load"] = &schema.Routine{
		DDL: "CREATE PROCEDURE x.y() BEGIN CREATE TABLE d.loaded AS SELECT c FROM d.raw; END",
	}
	r := lineage.Analyze(graphOf(
		table("model", "SELECT d.first_of(a, b) AS c FROM\n d.rows_of()", "first_of"),
		with(operation("first_of", "CREATE FUNCTION d.first_of(x INT64, y INT64) AS (x)"), hasOutput),
		operation("rows_of", "CREATE TABLE FUNCTION d.rows_of() AS SELECT a, b, gone FROM d.raw"),
		operation("run", "CALL lib.d.load()"),
	), catalog)

	wantLines(t, "flows", columnFlows(r), "model:c <- raw:a", "lib.d.loaded:c <- lib.d.raw:c")
	wantLines(t, "gaps", gaps(r), "model ROUTINE_DEPENDENCY first_of", "model UNKNOWN_COLUMN gone query:2:2",
		"rows_of UNKNOWN_COLUMN gone queries[0]:1:51")
	wantLines(t, "routines", lines(r.Routines, func(rt lineage.Routine) string {
		return rt.Name + " " + string(rt.Kind)
	}),
		"p.d.first_of FUNCTION", "p.d.rows_of TABLE_FUNCTION")
	wantLines(t, "tables", lines(r.Tables, func(t lineage.Table) string { return shortName(t.Name) }),
		"lib.d.loaded", "lib.d.raw", "model", "raw")
}

func TestAnAssertionNamesItsColumnsAndGivesNoFlows(t *testing.T) {
	check := table("check", "SELECT 'bad' AS why, * FROM d.t WHERE place.town IS NULL OR gone", "t")
	check.Kind = dataform.Assertion
	r := lineage.Analyze(graphOf(check), tables(t, "t: id INT64, place STRUCT<town STRING, zip STRING>"))

	a := findAction(t, r, "check")
	wantLines(t, "reads", a.Reads, "p.d.t")
	wantLines(t, "checks", lines(a.Checks, show), "t:place.town")
	wantLines(t, "flows", append(tableFlows(r), columnFlows(r)...))
	wantLines(t, "gaps", gaps(r), "check UNKNOWN_COLUMN gone query:1:61")
}

func TestADisabledActionKeepsTheTableThatExists(t *testing.T) {
	graph := graphOf(with(table("off", "SELECT 1 AS fresh FROM d.raw"), disabled),
		table("end", "SELECT * FROM d.off", "off"))
	wantLines(t, "in BigQuery", columnFlows(lineage.Analyze(graph, tables(t, "off: old INT64"))), "end:old <- off:old")
	wantLines(t, "not in BigQuery", columnFlows(lineage.Analyze(graph, nil)), "end:fresh <- off:fresh")
}

func TestAWildcardTakesItsNewestShard(t *testing.T) {
	graph := graphOf(table("out", "SELECT * FROM `d.ev_*`"), table("none", "SELECT x FROM `d.other_*`"))
	r := lineage.Analyze(graph, tables(t, "ev_20260101: old INT64", "ev_20270101: young INT64", "ev_summary: n INT64"))
	wantLines(t, "flows", columnFlows(r), "none:x <- other_*:x", "out:young <- ev_*:young")
	wantLines(t, "gaps", gaps(r), "none WILDCARD_SCHEMA_UNAVAILABLE other_*")
}

func TestAWildcardTakesTheColumnsOfShardsThatAreBuilt(t *testing.T) {
	r := lineage.Analyze(graphOf(table("sales_eu", "SELECT 1 AS n"),
		table("sales_total", "SELECT *, 2 AS m FROM `d.sales_*`")), nil)
	wantLines(t, "flows", columnFlows(r), "sales_total:n <- sales_*:n")
	wantLines(t, "columns", columns(t, r, "sales_*"), "n INT64")
}

func TestACaseInsensitiveDatasetHasOneSpelling(t *testing.T) {
	catalog := tables(t, "users: id INT64", "USERS: id INT64")
	catalog.Tables["p.d.USERS"].Name = "p.d.users"
	r := lineage.Analyze(graphOf(action(dataform.Declaration, "users"),
		table("out", "SELECT id FROM d.USERS", "users")), catalog)
	wantLines(t, "tables", tableFlows(r), "out <- users (dataform graph)")
	wantLines(t, "flows", columnFlows(r), "out:id <- users:id")
}

func TestUnreadableMetadataMarksOnlyTheActionsThatItTouches(t *testing.T) {
	catalog := tables(t, "fine: id INT64")
	catalog.Tables["p.d.denied"] = &schema.Table{Unreadable: true}
	catalog.Tables["p.d.absent"] = nil
	r := lineage.Analyze(graphOf(
		table("star", "SELECT * FROM d.denied"),
		table("after_star", "SELECT 1 AS one FROM d.star", "star"),
		table("typed", "SELECT CAST(id AS INT64) AS id FROM d.denied"),
		table("after_typed", "SELECT * FROM d.typed", "typed"),
		table("unrelated", "SELECT id FROM d.fine WHERE EXISTS (SELECT 1 FROM d.absent)"),
	), catalog)
	wantLines(t, "incomplete", lines(r.Actions, func(a lineage.Action) string {
		return fmt.Sprint(shortName(a.ID), " ", a.Incomplete)
	}),
		"after_star true", "after_typed false", "star true", "typed true", "unrelated false")
}

func TestKeysMustBeColumnsOfTheirTable(t *testing.T) {
	keyed := func(name, query string) *dataform.Action {
		return with(table(name, query), func(a *dataform.Action) {
			a.Kind = dataform.IncrementalTable
			a.Keys = dataform.Keys{
				Partition: "DATE_TRUNC(ts, DAY)", Cluster: []string{"ID", "k"}, Unique: []string{"u"},
			}
		})
	}
	r := lineage.Analyze(graphOf(
		keyed("fine", "SELECT id, 1 AS ts, 2 AS k, 3 AS u FROM d.src"),
		keyed("open", "SELECT * FROM d.unknown"),
		keyed("short", "SELECT * FROM d.src"),
	), tables(t, "src: id INT64"))
	wantLines(t, "gaps", gaps(r), "open COLUMNS_UNAVAILABLE unknown query:1:15",
		"short UNKNOWN_COLUMN k clusterBy[1]:1:1",
		"short UNKNOWN_COLUMN ts partitionBy:1:12",
		"short UNKNOWN_COLUMN u uniqueKey[0]:1:1")
	wantLines(t, "row flows", lines(r.RowFlows, func(f lineage.RowFlow) string { return show(f.From) }))
}

func TestEachNameIsLackingOnce(t *testing.T) {
	graph := graphOf(
		action(dataform.Declaration, "declared"),
		operation("own", "CREATE FUNCTION d.own() AS (1)"),
		table("out", "WITH c AS (SELECT 1) SELECT d.own(), NET.HOST('') FROM c, lib.d.f(), d.INFORMATION_SCHEMA.TABLES"))
	catalog := tables(t)

	lacking := lineage.Analyze(graph, catalog).Lacking
	wantLines(t, "first round", append(lacking.Tables, lacking.Routines...), "p.d.declared", "p.d.out", "lib.d.f")

	catalog.Tables["p.d.declared"], catalog.Tables["p.d.out"] = nil, nil
	catalog.Routines["lib.d.f"] = &schema.Routine{DDL: "CREATE TABLE FUNCTION d.f() AS SELECT * FROM d.inner_table"}
	lacking = lineage.Analyze(graph, catalog).Lacking
	wantLines(t, "second round", append(lacking.Tables, lacking.Routines...), "lib.d.inner_table")
}

func TestCompilationErrorsAreGapsWithoutTheirMessage(t *testing.T) {
	graph := graphOf()
	graph.Errors = []dataform.CompilationError{{File: "definitions/a.sqlx", Message: "near SELECT secret"}}
	r := lineage.Analyze(graph, nil)
	wantLines(t, "gaps", gaps(r), "COMPILATION_ERRORS definitions/a.sqlx")
	if strings.Contains(r.Gaps[0].Detail, "secret") {
		t.Errorf("the gap quotes the message: %s", r.Gaps[0].Detail)
	}
}
