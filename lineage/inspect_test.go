package lineage_test

import (
	"slices"
	"testing"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/explain"
)

// Recording must not change how a script resolves, and must lose nothing on the way.
func TestExplanationsAgreeWithFlows(t *testing.T) {
	for _, c := range loadCases(t) {
		result := c.analyze(c.sql)
		explainer, err := explain.New(result)
		if err != nil {
			t.Fatal(err)
		}
		sources := map[lineage.Column][]string{}
		for _, f := range result.ColumnFlows {
			sources[f.To] = append(sources[f.To], show(f.From))
		}
		for column, want := range sources {
			e := explainer.Action(result.Actions[0].ID, column)[0]
			var got []string
			for _, source := range e.Sources {
				if show(source) != show(column) {
					got = append(got, show(source))
				}
			}
			slices.Sort(got)
			slices.Sort(want)
			if !slices.Equal(slices.Compact(got), want) || len(e.Steps) == 0 {
				t.Errorf("%s: %s has %d steps and the sources %s, want %s", c.name, column, len(e.Steps), got, want)
			}
		}
	}
}
