package lineage_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/dflineage/dflineage/lineage"
)

func TestCases(t *testing.T) {
	for _, c := range loadCases(t) {
		t.Run(c.name, func(t *testing.T) { c.check(t, c.sql) })
	}
}

// check compares the lineage of sql with the case's: every flow, and every kind of gap.
func (c *sqlCase) check(t *testing.T, sql string) {
	t.Helper()
	result := c.analyze(sql)
	flows, traits := map[string]lineage.FlowKind{}, map[string]bool{}
	for _, f := range result.ColumnFlows {
		key := show(f.To) + " <- " + show(f.From)
		marks := map[string]bool{"aggregated ": f.Aggregated, "tested ": f.OnlyTested, "masked ": f.Masked}
		for word, holds := range marks {
			if holds {
				traits[word+key] = true
			}
		}
		if _, twice := flows[key]; twice {
			t.Errorf("%s is listed twice", key)
		}
		if flows[key] = f.Kind; c.flows[key] == "" {
			flows[key] = ""
		}
	}
	if diff := cmp.Diff(c.flows, flows); diff != "" {
		t.Errorf("column flows (-want +got):\n%s", diff)
	}

	if c.traits != nil && !maps.Equal(c.traits, traits) {
		t.Errorf("traits of flows (-want +got):\n%s", cmp.Diff(c.traits, traits))
	}

	steer, decides := map[string]bool{}, map[string]bool{}
	for _, f := range result.RowFlows {
		if steer[show(f.From)] = true; f.To.Column != "" {
			decides[show(f.To)+" <- "+show(f.From)] = true
		}
	}
	if c.decides != nil && !maps.Equal(c.decides, decides) {
		t.Errorf("row flows into columns (-want +got):\n%s", cmp.Diff(c.decides, decides))
	}
	if c.steer != nil && !maps.Equal(c.steer, steer) {
		t.Errorf("row flows (-want +got):\n%s", cmp.Diff(c.steer, steer))
	}

	for _, gap := range result.Gaps {
		if !slices.Contains(c.gaps, gap.Reason) {
			t.Errorf("unexpected gap %+v", gap)
		}
	}
	for _, reason := range c.gaps {
		if !slices.ContainsFunc(result.Gaps, func(g lineage.Gap) bool { return g.Reason == reason }) {
			t.Errorf("no gap %s", reason)
		}
	}
	if t.Failed() && sql != c.sql {
		t.Log(sql)
	}
}
