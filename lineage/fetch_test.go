package lineage_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/schema"
)

func TestAnalyzeFetchingFollowsARoutineToItsTables(t *testing.T) {
	graph := &dataform.Graph{DefaultProject: "p", Actions: []*dataform.Action{{
		Kind:   dataform.Table,
		Target: dataform.Target{Project: "p", Dataset: "d", Name: "out"},
		Script: dataform.Script{Query: "SELECT * FROM p.d.recent()"},
	}}}
	catalog := &schema.Catalog{Tables: map[string]*schema.Table{}, Routines: map[string]*schema.Routine{}}

	refused := errors.New("refused")
	_, err := lineage.AnalyzeFetching(graph, catalog, func(_, _ []string) error { return refused })
	if !errors.Is(err, refused) {
		t.Errorf("got error %v, want that of fetch", err)
	}

	result, err := lineage.AnalyzeFetching(graph, catalog, func(tables, routines []string) error {
		for _, name := range tables {
			catalog.Tables[name] = &schema.Table{Fields: []schema.Field{{Name: "id", Type: "INT64"}}}
		}
		for _, name := range routines {
			catalog.Routines[name] = &schema.Routine{DDL: "CREATE TABLE FUNCTION recent() AS SELECT * FROM p.d.orders"}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	want := lineage.Column{Table: "p.d.orders", Column: "id"}
	if !slices.ContainsFunc(result.ColumnFlows, func(f lineage.ColumnFlow) bool { return f.From == want }) {
		t.Errorf("no flow from %v in %v", want, result.ColumnFlows)
	}
}
