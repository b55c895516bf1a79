package handlers_test

import (
	"cmp"
	"strings"
	"testing"

	"github.com/dflineage/dflineage/handlers"
	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/diff"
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
			misspelt   = "SELECT nothing FROM `" + users + "`"
		)
		f.tables[users].Fields[1].PolicyTags = schema.NewPolicyTags([]string{"taxonomies/1/policyTags/2"})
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

func TestAReportSaysWhatAReleaseAffectsBreaksAndNeedsRefreshed(t *testing.T) {
	const (
		base   = "SELECT id, name FROM `" + users + "`"
		reader = "SELECT name FROM `acme-data.mart.v0`"
		v0, v1 = "acme-data.mart.v0", "acme-data.mart.v1"
	)
	withIncrementalReader := func(query string) *dataform.Graph {
		graph := tables(query, reader)
		graph.Actions[1].Kind, graph.Actions[1].Incremental.Query = dataform.IncrementalTable, reader
		graph.Actions[1].Dependencies = []dataform.Target{graph.Actions[0].Target}
		return graph
	}
	first := func(names *diff.Names) []string { return cmp.Or(names, &diff.Names{}).First }
	for query, want := range map[string]struct {
		impact                    string
		affected, refresh, broken []string
	}{
		base + " -- a comment": {impact: "none"},
		"SELECT CONCAT(id, 'secret') AS id, name FROM `" + users + "`": {"affected", []string{v0}, nil, nil},
		"SELECT id, CONCAT(name, 'secret') AS name FROM `" + users + "`": {
			"refresh", []string{v0, v1}, []string{v1}, nil,
		},
		selectID: {impact: "breaking", broken: []string{v1}},
	} {
		scenario(t, func(f *fixture) {
			f.release(prod, "c1", withIncrementalReader(base))
			f.equal("impact of a first release", f.reconcile(handlers.Succeeded).Attributes()["impact"], "")
			report := f.publish(withIncrementalReader(query))
			f.equal(query, []any{report.Attributes()["impact"], report.Diff.Broken}, []any{want.impact, want.broken})
			if want.broken == nil {
				f.equal(query, []any{first(report.Diff.Affected), first(report.Diff.FullRefresh)},
					[]any{want.affected, want.refresh})
				f.equal("attribute", report.Attributes()["fullRefresh"] == "true", want.refresh != nil)
			}
			f.equal("leaks", strings.Contains(asJSON(report)+f.log.String(), "secret"), false)
		})
	}
}
