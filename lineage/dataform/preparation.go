package dataform

import (
	"slices"

	"go.yaml.in/yaml/v3"
)

// preparationEnd is where a node of a data preparation starts or ends. It may name no table.
type preparationEnd struct {
	Table struct{ Project, Dataset, Table string }
}

func (e preparationEnd) target() Target {
	return Target{e.Table.Project, e.Table.Dataset, e.Table.Table}
}

// AddPreparationTables gives a data preparation its sources and other outputs, from
// its YAML if it has any, and from the outputs that the compilation lists.
func (g *Graph) AddPreparationTables(a *Action, definition string, outputs ...Target) {
	var preparation struct {
		Nodes []struct{ Source, Destination preparationEnd }
	}
	// Dataform printed this text itself. If its shape changes, the target and dependencies still stand.
	_ = yaml.Unmarshal([]byte(definition), &preparation)

	a.SetCode(definition)

	add := func(list *[]Target, t Target) {
		if t = g.qualify(t); t.Name != "" && t != a.Target && !slices.Contains(*list, t) {
			*list = append(*list, t)
		}
	}
	for _, node := range preparation.Nodes {
		add(&a.Sources, node.Source.target())
		add(&a.OtherOutputs, node.Destination.target())
	}
	for _, output := range outputs {
		add(&a.OtherOutputs, output)
	}
}
