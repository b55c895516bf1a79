package openlineagetest

import (
	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/schema"
)

// EdgesOf returns the edges of some releases, in the form of [Server.Edges]. It leaves out
// links that only DataHub draws: from a pseudo-column, and within one table.
func EdgesOf(results ...*lineage.Result) (tables, columns []string) {
	tableSet, columnSet := set{}, set{}
	add := func(from, to lineage.Column) {
		if to.Column != "" && from.Table != to.Table && !schema.IsPseudoColumn(from.Column) {
			columnSet[from.String()+" > "+to.String()] = true
		}
	}
	for _, result := range results {
		for _, flow := range result.TableFlows {
			tableSet[flow.From+" > "+flow.To] = true
		}
		for _, flow := range result.ColumnFlows {
			add(flow.From, flow.To)
		}
		for _, flow := range result.RowFlows {
			add(flow.From, flow.To)
		}
	}
	return tableSet.sorted(), columnSet.sorted()
}

// CrawlAll catalogues each table of a release, with its nested fields.
func (s *Server) CrawlAll(result *lineage.Result) {
	for _, table := range result.Tables {
		crawled := Table{Description: table.Description}
		for path, field := range schema.Walk(table.Columns) {
			crawled.Columns = append(crawled.Columns, Column{path, field.Type, field.Description})
		}
		s.Crawl(table.Name, crawled)
	}
}
