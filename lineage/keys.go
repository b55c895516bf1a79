package lineage

import (
	"slices"

	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/googlesql"
	"github.com/dflineage/dflineage/lineage/resolve"
)

// checkKeys finds the columns that a table's settings name and its query does not give.
// They move no data, but the run fails without them.
func (n *node) checkKeys(outcome *resolve.Outcome) {
	at := slices.IndexFunc(outcome.Tables, func(t *resolve.Table) bool { return t.Name == n.ID })
	if at < 0 || !n.Kind.IsRelation() || n.Kind == dataform.View {
		return
	}
	keys := n.Source.Keys
	parts := append(numbered("clusterBy", keys.Cluster), part{name: "partitionBy", sql: keys.Partition})
	if n.Kind == dataform.IncrementalTable {
		parts = append(parts, numbered("uniqueKey", keys.Unique)...)
	}
	for _, key := range parts {
		if !hasText(key.sql) {
			continue
		}
		const head = "SELECT 1 FROM p.d.t ORDER BY "
		text := head + key.sql
		key.Span = googlesql.Span{Start: googlesql.Pos(len(head)), End: googlesql.Pos(len(text))}
		j := &job{Script: resolve.Script{Stmts: googlesql.Parse(text), Text: text}, action: n.Source, parts: []part{key}}
		found := resolve.Run(onlyTable{outcome.Tables[at]}, &j.Script)
		found.Gaps = slices.DeleteFunc(found.Gaps, func(g resolve.Gap) bool { return g.Reason != UnknownColumn })
		n.noteEvidence(found)
		n.noteNamed(found)
		n.addGaps(j, found)
	}
}

// onlyTable is a [resolve.Env] in which every name stands for one table.
type onlyTable struct{ table *resolve.Table }

func (e onlyTable) Table(string) *resolve.Table   { return e.table }
func (onlyTable) Routine(string) *resolve.Routine { return nil }
