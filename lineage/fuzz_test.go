package lineage_test

import (
	"strings"
	"testing"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/schema"
)

// FuzzAnalyze checks that no SQL crashes analysis, or gives a flow from a column that is not there.
func FuzzAnalyze(f *testing.F) {
	cases := loadCases(f)
	for i, c := range cases {
		f.Add(c.sql, uint16(i))
	}
	f.Fuzz(func(t *testing.T, sql string, schemas uint16) {
		catalog := cases[int(schemas)%len(cases)].catalog
		for _, r := range []*lineage.Result{
			lineage.Analyze(graphOf(operation("fuzzed", sql)), catalog),
			lineage.Analyze(graphOf(table("fuzzed", sql)), nil),
		} {
			checkInvariants(t, r, !strings.Contains(strings.ToUpper(sql), "ALTER") && strings.Count(sql, ";") == 0)
		}
	})
}

// checkInvariants looks for each flow's source only where the script is one statement, as a later one may drop it.
func checkInvariants(t *testing.T, r *lineage.Result, sourcesStay bool) {
	for _, gap := range r.Gaps {
		if gap.Reason == lineage.InternalError { // which is all that shows of a panic
			t.Errorf("gap %s", gap.Detail)
		}
	}
	listed := map[lineage.Column]bool{}
	for _, table := range r.Tables {
		listed[lineage.Column{Table: table.Name}] = true
		for path := range schema.Walk(table.Columns) {
			listed[lineage.Column{Table: table.Name, Column: path}] = true
		}
	}
	for _, f := range r.TableFlows {
		if f.From == f.To || !listed[lineage.Column{Table: f.From}] || !listed[lineage.Column{Table: f.To}] {
			t.Errorf("table flow %+v", f)
		}
	}
	for _, f := range r.ColumnFlows {
		if f.From == f.To || f.From.Column == "" || f.To.Column == "" || f.OnlyTested && !f.Masked ||
			f.Kind == lineage.ExactCopy && (f.Aggregated || f.Masked) {
			t.Errorf("column flow %+v", f)
		}
		if sourcesStay && f.From.Table != f.To.Table && !listed[f.From] && !schema.IsPseudoColumn(f.From.Column) {
			t.Errorf("the source of %+v is not among its table's columns", f)
		}
	}
	for _, f := range r.RowFlows {
		if f.From.Table == f.To.Table || f.Kind == "" {
			t.Errorf("row flow %+v", f)
		}
	}
}
