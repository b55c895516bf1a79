package lineage_test

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/googlesql"
)

// repeat joins n copies of a format, in which %[1]d counts from 1 and %[2]d from 0.
func repeat(n int, format, separator string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = fmt.Sprintf(format+"%.0[3]s", i+1, i, "")
	}
	return strings.Join(parts, separator)
}

// largeQueries would take a naive resolver exponential or quadratic time. Each gives out:x <- t:x.
var largeQueries = map[string]string{
	"60 nested scalar subqueries": "SELECT " + strings.Repeat("(SELECT ", 60) + "x" + strings.Repeat(")", 60) +
		" AS x FROM d.t",
	"200 self-joined CTEs": "WITH c0 AS (SELECT x FROM d.t), " +
		repeat(200, "c%[1]d AS (SELECT a.x + b.x AS x FROM c%[2]d a JOIN c%[2]d b ON a.x = b.x)", ", ") +
		" SELECT x FROM c200",
	"200 self-joined stars": "WITH c0 AS (SELECT x FROM d.t), " +
		repeat(200, "c%[1]d AS (SELECT * FROM c%[2]d a JOIN c%[2]d b USING (x))", ", ") + " SELECT x FROM c200",
	"200 doubled records": "WITH c0 AS (SELECT x FROM d.t), " +
		repeat(200, "c%[1]d AS (SELECT STRUCT(x AS a, x AS b) AS x FROM c%[2]d)", ", ") +
		" SELECT TO_JSON(x) AS x FROM c200",
	"50,000-term sum":   "SELECT " + repeat(50_000, "x", " + ") + " AS x FROM d.t",
	"5,000-way union":   repeat(5_000, "SELECT x FROM d.t", " UNION ALL "),
	"5,000-way by name": repeat(5_000, "SELECT x FROM d.t", " UNION ALL BY NAME "),
	"5,000-way join":    "SELECT t0.x FROM d.t t0 " + repeat(5_000, "JOIN d.t t%[1]d ON t%[1]d.x = t%[2]d.x", " "),
	"10,000 CTEs": "WITH c0 AS (SELECT x FROM d.t), " + repeat(10_000, "c%[1]d AS (SELECT x FROM c0)", ", ") +
		" SELECT x FROM c9",
	"10,000 pipes": "FROM d.t " + repeat(10_000, "|> EXTEND x + 1 AS c%[1]d", " ") + " |> SELECT c10000 AS x",
	"10,000 wide in use": "SELECT " + repeat(10_000, "c%[1]d", " + ") + " AS x FROM (SELECT " +
		repeat(10_000, "x AS c%[1]d", ", ") + " FROM d.t)",
}

func TestLargeQueriesResolve(t *testing.T) {
	for name, sql := range largeQueries {
		t.Run(name, func(t *testing.T) {
			r := lineage.Analyze(graphOf(table("out", sql)), tables(t, "t: x INT64, y INT64"))
			wantLines(t, "flows", columnFlows(r), "out:x <- t:x")
			wantLines(t, "gaps", gaps(r))
		})
	}
}

func BenchmarkLargeQueries(b *testing.B) {
	for name, sql := range largeQueries {
		b.Run(name, func(b *testing.B) {
			graph, catalog := graphOf(table("out", sql)), tables(b, "t: x INT64, y INT64")
			for b.Loop() {
				lineage.Analyze(graph, catalog)
			}
		})
	}
}

func TestALongChainOfTablesResolves(t *testing.T) {
	chain := repeat(7_000, "CREATE TABLE d.t%[1]d AS SELECT * FROM d.t%[2]d", ";\n")
	r := lineage.Analyze(graphOf(operation("chain", chain)), tables(t, "t0: x INT64"))
	if len(r.TableFlows) != 7_000 || len(r.ColumnFlows) != 7_000 || len(r.Gaps) > 0 {
		t.Errorf("%d table flows, %d column flows and %d gaps", len(r.TableFlows), len(r.ColumnFlows), len(r.Gaps))
	}
}

// doubling is twenty functions that each call the last twice.
var doubling = "CREATE TEMP FUNCTION f0(x INT64) AS (x);\n" +
	repeat(20, "CREATE TEMP FUNCTION f%[1]d(x INT64) AS (f%[2]d(x) + f%[2]d(x));\n", "")

func TestSQLThatIsNotResolvedIsPairedByStatement(t *testing.T) {
	copies := repeat(100, "CREATE TABLE d.to%[1]d AS SELECT * FROM d.from%[1]d;\n", "") + `
		CREATE TEMP TABLE work AS SELECT * FROM d.early;
		DECLARE bound DEFAULT (SELECT MAX(x) FROM d.bounds);
		INSERT d.late SELECT * FROM work WHERE x < bound`
	want := []string{"late <- bounds (sql)", "late <- early (sql)"}
	for i := range 100 {
		want = append(want, fmt.Sprintf("to%d <- from%[1]d (sql)", i+1))
	}
	slices.Sort(want)
	for reason, head := range map[lineage.Reason]string{
		lineage.LimitExceeded: doubling, lineage.SQLSyntaxError: `SELECT """never closed;` + "\n",
	} {
		r := lineage.Analyze(graphOf(operation("script", head+copies)), nil)
		wantLines(t, "table flows", slices.Sorted(slices.Values(tableFlows(r))), want...)
		wantLines(t, "gaps", lines(r.Gaps, func(g lineage.Gap) string { return string(g.Reason) }), string(reason))
	}
}

// BenchmarkActionsPastTheBudget reports the most memory that the process has taken. Run it alone.
func BenchmarkActionsPastTheBudget(b *testing.B) {
	graph := graphOf()
	for i := range 8 {
		graph.Actions = append(graph.Actions, operation(fmt.Sprint("doubling", i), doubling))
	}
	for b.Loop() {
		lineage.Analyze(graph, nil)
	}
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	b.ReportMetric(float64(memory.Sys>>20), "peak-MiB")
}

func TestInputPastALimitCostsOnlyItsAction(t *testing.T) {
	for name, sql := range map[string]string{
		"size":  "SELECT x FROM d.t" + strings.Repeat(" ", googlesql.MaxSize),
		"depth": "SELECT " + strings.Repeat("(", 100_000) + "x" + strings.Repeat(")", 100_000) + " FROM d.t",
		"leaves": "WITH c0 AS (SELECT x FROM d.t), " +
			repeat(60, "c%[1]d AS (SELECT STRUCT(x AS a, x AS b) AS x FROM c%[2]d)", ", ") + " SELECT x FROM c60",
	} {
		t.Run(name, func(t *testing.T) {
			r := lineage.Analyze(graphOf(table("big", sql), table("out", "SELECT x FROM d.t")), tables(t, "t: x INT64"))
			wantLines(t, "gaps", lines(r.Gaps, func(g lineage.Gap) string { return g.Action + " " + string(g.Reason) }),
				"p.d.big LIMIT_EXCEEDED")
			wantLines(t, "table flows", tableFlows(r), "big <- t (sql)", "out <- t (sql)")
			wantLines(t, "column flows", columnFlows(r), "out:x <- t:x")
		})
	}
}
