package handlers_test

import (
	"strings"
	"testing"

	"github.com/dflineage/dflineage/handlers"
	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/lint"
	"github.com/dflineage/dflineage/lineage/schema"
)

func tables(queries ...string) *dataform.Graph {
	graph := views(queries...)
	for _, action := range graph.Actions {
		action.Kind = dataform.Table
	}
	return graph
}

func TestAReportCountsFindingsAndNamesNewLostTags(t *testing.T) {
	scenario(t, func(f *fixture) {
		const (
			copiesName = "SELECT name FROM `" + users + "` WHERE id != 'secret'"
			misspelt   = "SELECT nmae FROM `" + users + "`"
		)
		f.tables[users].Fields[1].PolicyTags = schema.NewPolicyTags([]string{"projects/p/locations/eu/taxonomies/1/policyTags/2"})
		lost := func(table string) []handlers.LostTag {
			return []handlers.LostTag{{Column: "acme-data.mart." + table + ":name", From: users + ":name"}}
		}
		for _, step := range []struct {
			graph *dataform.Graph
			want  handlers.Findings
		}{
			{tables(copiesName), handlers.Findings{
				ByRule: map[lint.Rule]int{lint.PolicyTagLost: 1}, NewLostTags: 1, LostTags: lost("v0"),
			}},
			{tables(copiesName, misspelt), handlers.Findings{
				ByRule: map[lint.Rule]int{lint.PolicyTagLost: 1, lint.UnknownColumn: 1},
			}},
			{tables(copiesName, copiesName), handlers.Findings{
				ByRule: map[lint.Rule]int{lint.PolicyTagLost: 2}, NewLostTags: 1, LostTags: lost("v1"),
			}},
		} {
			report := f.publish(step.graph)
			f.equal("findings", report.Findings, &step.want)
			f.equal("attribute", report.Attributes()["newLostTags"] == "true", step.want.NewLostTags > 0)
			f.equal("leaks", strings.Contains(asJSON(report), "secret"), false)
		}

		f.invoke(f.live[prod], dataform.Succeeded)
		f.equal("findings of a run with no new release", f.reconcile(handlers.Succeeded).Findings == nil, true)
	})
}
