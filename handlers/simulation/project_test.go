package simulation

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/schema"
)

var sources = []dataform.Target{target("raw", "users"), target("raw", "leads")}

func target(dataset, name string) dataform.Target {
	return dataform.Target{Project: project, Dataset: dataset, Name: name}
}

func (w *world) createSources() {
	for _, source := range sources {
		w.google.BigQuery.SetTable(source.String(), &schema.Table{Type: "TABLE", Location: "EU", Fields: []schema.Field{
			{Name: "id", Type: "INT64"}, {Name: "name", Type: "STRING"},
		}})
	}
}

func model(kind dataform.Kind, to dataform.Target, columns string, from dataform.Target) *dataform.Action {
	action := &dataform.Action{
		Kind: kind, Target: to, CanonicalTarget: to, File: "definitions/" + to.Name + ".sqlx",
		Dependencies: []dataform.Target{from},
		Script:       dataform.Script{Query: fmt.Sprintf("SELECT %s FROM `%s`", columns, from)},
	}
	if kind == dataform.IncrementalTable {
		action.Incremental.Query = action.Script.Query + " WHERE id > 0"
	}
	return action
}

func declarations() *dataform.Graph {
	graph := &dataform.Graph{DefaultProject: project, DefaultLocation: "EU"}
	for _, source := range sources {
		graph.Actions = append(graph.Actions, &dataform.Action{Kind: dataform.Declaration, Target: source,
			CanonicalTarget: source})
	}
	return graph
}

// randomGraph returns a small project. Its models are in the environment's own dataset, and come,
// go and change. One view may be in every environment, so that they share its table flow.
// The extra views never change.
func randomGraph(dice *rand.Rand, env dataform.Environment, extraViews int) *dataform.Graph {
	graph := declarations()
	add := func(action *dataform.Action) { graph.Actions = append(graph.Actions, action) }
	base := target(env.Name, "base")
	add(model(dataform.Table, base, "id, name", pick(dice, sources...)))
	add(model(dataform.Assertion, target(env.Name, "base_has_ids"), "id", base))
	for i := range extraViews {
		add(model(dataform.View, target(env.Name, fmt.Sprint("v", i)), "id", base))
	}
	if dice.IntN(4) > 0 {
		add(model(dataform.View, target("shared", "people"), "id", pick(dice, sources...)))
	}
	if dice.IntN(3) > 0 {
		add(model(pick(dice, dataform.View, dataform.IncrementalTable), target(env.Name, "mart"),
			pick(dice, "*", "id", "name, id", "id, UPPER(name) AS shout"), pick(dice, base, sources[0])))
	}
	if dice.IntN(3) == 0 { // the bucket's parser cannot read this, so our own analysis fills in
		both := model(dataform.View, target(env.Name, "both"), "id", base)
		both.Script.Query = strings.Join([]string{both.Script.Query, both.Script.Query}, " UNION ALL BY NAME ")
		add(both)
	}
	if dice.IntN(3) == 0 {
		load := target(env.Name, "load")
		add(&dataform.Action{Kind: dataform.Operations, Target: load, CanonicalTarget: load, Queries: []string{
			fmt.Sprintf("BEGIN INSERT INTO `%s` (id) SELECT id FROM `%s`; END", base, pick(dice, sources...)),
		}})
	}
	return graph
}

// wrongGraph returns a compilation with no actions, or one of a different project.
func wrongGraph(dice *rand.Rand) *dataform.Graph {
	graph := &dataform.Graph{DefaultProject: project, DefaultLocation: "EU"}
	if dice.IntN(2) == 0 {
		stray := model(dataform.View, target("elsewhere", "stray"), "id", sources[0])
		stray.Dependencies, graph.Actions = nil, []*dataform.Action{stray}
	}
	return graph
}

// brokenGraph returns a compilation whose errors have cost it all its models.
func brokenGraph() *dataform.Graph {
	graph := declarations()
	graph.Errors = []dataform.CompilationError{{File: "includes/names.js", Message: "Unexpected token"}}
	return graph
}
