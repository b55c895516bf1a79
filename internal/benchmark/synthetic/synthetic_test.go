package synthetic_test

import (
	"bytes"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/dflineage/dflineage/internal/benchmark/synthetic"
	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/schema"
)

func checkFlows(t *testing.T, project *synthetic.Project, catalog *schema.Catalog) {
	t.Helper()
	result := lineage.Analyze(project.Graph(), catalog)
	got, want := map[synthetic.Flow]bool{}, map[synthetic.Flow]bool{}
	for _, flow := range result.ColumnFlows {
		got[synthetic.Flow{From: flow.From.String(), To: flow.To.String()}] = true
	}
	for flow := range project.Flows() {
		want[flow] = true
	}
	if diff := cmp.Diff(want, got); diff != "" || len(want) == 0 || len(result.Gaps) > 0 {
		t.Errorf("gaps %v; %d flows (-want +got):\n%s", result.Gaps, len(want), diff)
	}
	for _, action := range result.Actions {
		if len(action.Errors) > 0 {
			t.Errorf("%s: %v", action.ID, action.Errors)
		}
	}
}

func TestAnalysisFindsTheKnownFlows(t *testing.T) {
	for seed := range uint64(3) {
		project := synthetic.Generate(100, seed)
		checkFlows(t, project, project.Sources())
		for _, part := range project.Split(3) {
			checkFlows(t, part, part.Warehouse())
		}
	}
}

func TestTheSeedDecidesTheProject(t *testing.T) {
	one := synthetic.Generate(30, 1).JSON()
	if !bytes.Equal(one, synthetic.Generate(30, 1).JSON()) || bytes.Equal(one, synthetic.Generate(30, 2).JSON()) {
		t.Error("one seed must give one project, and another seed another")
	}
}
