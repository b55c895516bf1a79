package lineage

import (
	"fmt"
	"slices"
	"testing"

	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/googlesql"
)

func TestAPanicIsAGapOfItsAction(t *testing.T) {
	graph := &dataform.Graph{DefaultProject: "p"}
	for i := range 8 { // enough for every goroutine to have one
		graph.Actions = append(graph.Actions, &dataform.Action{
			Kind: dataform.Operations, Target: dataform.Target{Project: "p", Dataset: "d", Name: fmt.Sprint("o", i)},
			Queries: []string{fmt.Sprintf("INSERT d.t%d (x) SELECT x FROM d.src", i)},
		})
	}
	p := newProject(graph, nil)
	healthy, faulty := p.nodes[0], p.nodes[1:]
	for _, n := range faulty {
		n.jobs[0].Stmts = []googlesql.Stmt{(*googlesql.Insert)(nil)}
	}
	p.resolveAll()

	if len(healthy.columnFlows) != 1 || healthy.Incomplete || len(healthy.gaps) > 0 {
		t.Errorf("the healthy action has the flows %v and the gaps %v", healthy.columnFlows, healthy.gaps)
	}
	for _, n := range faulty {
		want := []Gap{{
			Reason: InternalError, Action: n.ID, Subject: n.ID,
			Detail: "a fault in dflineage stopped the analysis of " + n.ID,
		}}
		if !slices.Equal(n.gaps, want) || !n.Incomplete || len(n.tableFlows) != 1 {
			t.Errorf("%s has the gaps %#v and the table flows %v", n.ID, n.gaps, n.tableFlows)
		}
	}
}
