package lineage_test

import (
	"testing"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/schema"
)

func TestDescriptionsTravelAlongCopies(t *testing.T) {
	catalog := tables(t, "a: id INT64, town STRING, home STRUCT<street STRING>, bare INT64", "b: id INT64, town STRING",
		"kept: id INT64")
	for name, descriptions := range map[string]map[string]string{
		"p.d.a":    {"id": "The id", "town": "A town", "home.street": "A street"},
		"p.d.b":    {"id": "The id", "town": "Another town"},
		"p.d.kept": {"id": "Someone's own"},
	} {
		for path, f := range schema.Walk(catalog.Tables[name].Fields) {
			f.Description = descriptions[path]
		}
	}
	renamed := table("renamed", "SELECT id AS number, town, home, bare, id + 1 AS next FROM d.a")
	renamed.DescribeColumn([]string{"town"}, "Where they live", nil)
	graph := graphOf(renamed,
		table("again", "SELECT number, town FROM d.renamed"),
		table("united", "SELECT id, town, id AS half FROM d.a UNION ALL SELECT id, town, b.id + 1 FROM d.b"),
		table("undescribed", "SELECT id FROM d.a UNION ALL SELECT bare FROM d.a"),
		table("unknown", "SELECT id FROM d.a UNION ALL SELECT x FROM d.raw, d.other"),
		table("kept", "SELECT id FROM d.a"),
		&dataform.Action{Kind: dataform.Operations, Target: dataform.Target{Project: "p", Dataset: "d", Name: "back"},
			Queries: []string{"INSERT d.a (bare) SELECT bare FROM d.renamed"}},
	)

	var got []string
	for _, table := range lineage.Analyze(graph, catalog).Tables {
		for path, f := range schema.Walk(table.Columns) {
			if f.Description != "" && table.Name != "p.d.a" && table.Name != "p.d.b" {
				got = append(got, table.Name+":"+path+" "+f.MarkedDescription())
			}
		}
	}
	wantLines(t, "descriptions", got,
		"p.d.again:number The id (inherited from p.d.a:id)",
		"p.d.again:town Where they live (inherited from p.d.renamed:town)",
		"p.d.kept:id Someone's own",
		"p.d.renamed:number The id (inherited from p.d.a:id)",
		"p.d.renamed:town Where they live",
		"p.d.renamed:home.street A street (inherited from p.d.a:home.street)",
		"p.d.united:id The id (inherited from p.d.a:id)")
}
