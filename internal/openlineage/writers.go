package openlineage

import (
	"github.com/dflineage/dflineage/internal/emit"
	"github.com/dflineage/dflineage/lineage"
)

// shareEdges gives the tasks that write one table from the same input each other's links.
// OpenMetadata keeps column links on the edge between two tables, and each event replaces them.
func shareEdges(tasks []*emit.Task) {
	writers := map[string][]*emit.Task{}
	for _, t := range tasks {
		if t.Declared() {
			writers[t.Output] = append(writers[t.Output], t)
		}
	}
	for _, group := range writers {
		if len(group) == 1 {
			continue
		}
		columns, rows := map[string][]*lineage.ColumnFlow{}, map[string][]*lineage.RowFlow{} // by input
		seen := map[[2]lineage.Column]bool{}
		isNew := func(from, to lineage.Column) bool {
			link := [2]lineage.Column{from, to}
			isNew := !seen[link]
			seen[link] = true
			return isNew
		}
		for _, t := range group {
			for _, flow := range t.Columns {
				if isNew(flow.From, flow.To) {
					columns[flow.From.Table] = append(columns[flow.From.Table], flow)
				}
			}
			for _, flow := range t.Rows {
				if isNew(flow.From, flow.To) {
					rows[flow.From.Table] = append(rows[flow.From.Table], flow)
				}
			}
		}
		for _, t := range group {
			t.Columns, t.Rows = nil, nil
			for _, input := range t.Inputs {
				t.Columns, t.Rows = append(t.Columns, columns[input]...), append(t.Rows, rows[input]...)
			}
		}
	}
}
