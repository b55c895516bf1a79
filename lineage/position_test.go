package lineage_test

import (
	"testing"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/dataform"
)

func TestPositionsCountInTheFileOnlyWithItsSource(t *testing.T) {
	const source = "\ufeffconfig {\r\n  bigquery: {partitionBy: 'w'}\r\n}\r\n" +
		"pre_operations {\r\n  SELECT x FROM d.a\r\n}\r\nSELECT y,\r\n  ${more} FROM ${ref('a')}"
	out := table("out", "\ufeff\n\nSELECT y,\n  known,\nz FROM `p.d.a`")
	out.Script.Pre = []string{"\n  SELECT x FROM d.a\n"}
	out.Keys = dataform.Keys{Partition: "w"}
	generated := table("made", "SELECT\n v FROM d.a")
	generated.File = "all.js"
	graph := graphOf(out, generated)
	positions := func() []string {
		gaps := lineage.Analyze(graph, tables(t, "a: known INT64")).Gaps
		return lines(gaps, func(g lineage.Gap) string { return g.Subject + " " + g.String() })
	}

	wantLines(t, "gaps of a graph", positions(),
		"v all.js, line 2, column 2 of the compiled query",
		"x out.sqlx, line 2, column 10 of the compiled preOps[0]",
		"y out.sqlx, line 3, column 8 of the compiled query",
		"z out.sqlx, line 5, column 1 of the compiled query",
		"w out.sqlx, line 1, column 1 of the compiled partitionBy")
	graph.AddSources(map[string]string{"out.sqlx": source, "all.js": "publish('made').query(sql)"})
	wantLines(t, "gaps of a folder", positions(),
		"v all.js, line 2, column 2 of the compiled query",
		"x out.sqlx:5:10", "y out.sqlx:7:8", "z out.sqlx:8:3", "w out.sqlx:2:14")
}
