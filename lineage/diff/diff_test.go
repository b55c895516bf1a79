package diff_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/dflineage/dflineage/lineage/diff"
	"github.com/dflineage/dflineage/lineage/lineagetest"
)

func describe(report *diff.Report) (lines []string) {
	add := func(words ...any) {
		lines = append(lines,
			short(strings.Join(strings.Fields(strings.TrimSuffix(fmt.Sprintln(words...), " []\n")), " ")))
	}
	addFlows := func(flows []diff.Flow) {
		for _, f := range flows {
			add("<-", f.Change, f.From, f.Was, f.Kind)
		}
	}
	for _, table := range report.Tables {
		add(table.Change, table.Name, table.Was, table.Is, table.Downstream)
		addFlows(table.Flows)
		for _, column := range table.Columns {
			add(column.Change, ":"+column.Name, column.Was, column.Is, column.Downstream)
			addFlows(column.Flows)
		}
	}
	for _, routine := range report.Routines {
		add(routine.Change, routine.Name+"()")
	}
	return lines
}

func TestChanges(t *testing.T) {
	tests := map[string]struct{ project, want []string }{
		"a rewrite that moves the same data": {project: []string{
			"-table a: SELECT id, x FROM d.src", "+table a: WITH c AS (SELECT * FROM d.src) SELECT X, id FROM c",
		}},
		"columns and their impact": {
			[]string{
				"-table a: SELECT id, x, y FROM d.src",
				"+table a: SELECT id + 1 AS id, CAST(y AS STRING) AS y, 1 AS z FROM d.src",
				"view b: SELECT id AS k FROM d.a", "view c: SELECT 1 AS one FROM d.b WHERE k > 0",
				"view e: SELECT one FROM d.c",
			},
			[]string{
				"changed a",
				"removed :x", "<- removed src:x EXACT_COPY",
				"changed :id [b:k c e]", "<- changed src:id EXACT_COPY OTHER",
				"changed :y INT64 STRING", "<- changed src:y EXACT_COPY OTHER",
				"added :z",
			},
		},
		"a filter and a kind": {
			[]string{
				"-table a: SELECT id FROM d.src", "+view a: SELECT id FROM d.src WHERE x > 0",
				"view b: SELECT id FROM d.a",
			},
			[]string{"changed a table view [b]", "<- added src:x FILTER"},
		},
		"what was removed has its old readers": {
			[]string{
				"-table a: SELECT 1 AS one", "-view b: SELECT one FROM d.a",
				"+operations o: CREATE FUNCTION d.f() AS (1)",
			},
			[]string{
				"removed a [b]", "removed :one",
				"removed b", "<- removed a", "removed :one", "<- removed a:one EXACT_COPY",
				"added f()",
			},
		},
		"the columns of a table with no schema do not come and go": {
			[]string{"-view a: SELECT x AS v FROM d.ext", "+view a: SELECT y AS v FROM d.ext"},
			[]string{"changed a", "changed :v", "<- removed ext:x EXACT_COPY", "<- added ext:y EXACT_COPY"},
		},
		"two environments": {
			[]string{
				"-table a: SELECT x FROM d.src", "-view b a: SELECT x, no FROM d.a",
				"+table d_test.a: SELECT x, y FROM d.src", "+view d_test.b d_test.a: SELECT x, no FROM d_test.a",
			},
			[]string{"changed p.d_test.a", "added :y", "<- added src:y EXACT_COPY"},
		},
		"environments that do not pair up": {
			[]string{"-table a: SELECT 1 AS k", "+table d_one.a: SELECT 1 AS k", "+table d_two.a: SELECT 1 AS k"},
			[]string{"removed a", "removed :k", "added p.d_one.a", "added :k", "added p.d_two.a", "added :k"},
		},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			report := compare(t, test.project...)
			equal(t, describe(report), test.want)
			equal(t, describeBreaks(report.Breaking), "")
			equal(t, len(report.Tables)+len(report.Routines) == 0, test.want == nil)
		})
	}
}

// chain is a project in which each of n tables passes on the columns of the one before.
func chain(n int, columns string) []string {
	lines := []string{"schema src: id, x, y", "table t0: SELECT " + columns + " FROM d.src"}
	for i := 1; i < n; i++ {
		lines = append(lines, fmt.Sprintf("table t%d t%d: SELECT * FROM d.t%[2]d", i, i-1),
			fmt.Sprintf("assertion check%d t%[1]d: SELECT x FROM d.t%[1]d", i))
	}
	return lines
}

func TestALargeChangeStaysSmall(t *testing.T) {
	const n = 600
	report := diff.Compare(lineagetest.Analyze(chain(n, "id, x")...), lineagetest.Analyze(chain(n, "id")...),
		diff.Options{})
	listed := 0
	for _, table := range report.Tables {
		listed += len(table.Columns[0].Downstream)
	}
	if first := report.Tables[0].Columns[0]; listed > 50_000 || !first.More || first.Downstream[0] != "p.d.t1:x" {
		t.Errorf("%d assets are listed, and the first change has %v", listed, first.Impact)
	}
	equal(t, len(report.Downstream), n-1)
	equal(t, report.Breaking[n-2].Cause.Origin.String(), "p.d.t0:x")

	summary := report.Summary()
	equal(t, summary.String(), "tables: 600 changed; columns: 600 removed; flows: 600 removed; breaking: 599")
	equal(t, len(summary.Broken), 5)
}

func BenchmarkCompare(b *testing.B) {
	before, after := lineagetest.Analyze(chain(2500, "id, x")...), lineagetest.Analyze(chain(2500, "id, y")...)
	for b.Loop() {
		diff.Compare(before, after, diff.Options{})
	}
}
