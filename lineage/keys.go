package lineage

import (
	"slices"
	"strings"

	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/googlesql"
	"github.com/dflineage/dflineage/lineage/resolve"
	"github.com/dflineage/dflineage/lineage/schema"
)

// ownTable stands for the action's table in the statements that its settings are checked in.
const ownTable = "dflineage.own.output"

// checkKeys checks the SQL in a table's settings against its columns. It moves no data, but the run fails with it.
func (n *node) checkKeys(outcome *resolve.Outcome) {
	at := slices.IndexFunc(outcome.Tables, func(t *resolve.Table) bool { return t.Name == n.ID })
	if at < 0 || !n.Kind.IsRelation() || n.Kind == dataform.View {
		return
	}
	table, keys := outcome.Tables[at], n.Source.Keys
	for _, key := range numbered("clusterBy", keys.Cluster) {
		n.checkKey(table, "CREATE TABLE "+ownTable+" CLUSTER BY ", key)
	}
	n.checkKey(table, "CREATE TABLE "+ownTable+" PARTITION BY ", part{name: "partitionBy", sql: keys.Partition})
	if n.Kind != dataform.IncrementalTable {
		return
	}
	for _, key := range numbered("uniqueKey", keys.Unique) {
		n.checkKey(table, "SELECT 1 FROM "+ownTable+" GROUP BY ", key)
	}
	if len(keys.Unique) > 0 || n.Source.InsertOverwrite { // otherwise there is no MERGE
		n.checkFilter(table, "DATAFORM_DEST.", part{name: "updatePartitionFilter", sql: keys.UpdatePartitionFilter})
		for _, predicate := range numbered("incrementalPredicates", keys.Predicates) {
			n.checkFilter(table, "", predicate)
		}
	}
}

func (n *node) checkKey(table *resolve.Table, head string, key part) {
	if hasText(key.sql) {
		j, found := n.resolveSetting(table, head, key)
		n.noteEvidence(found)
		n.addGaps(j, found)
	}
}

// checkFilter checks a condition that Dataform adds to its MERGE.
func (n *node) checkFilter(table *resolve.Table, prefix string, filter part) {
	if !hasText(filter.sql) {
		return
	}
	from := ownTable + " AS DATAFORM_DEST"
	if !n.Source.InsertOverwrite {
		from += ", " + ownTable + " AS DATAFORM_SOURCE"
	}
	j, found := n.resolveSetting(table, "SELECT 1 FROM "+from+" WHERE "+prefix, filter)
	// Any other name may be a variable of the pre-operations, or an alias that an older Dataform gives.
	found.Gaps = slices.DeleteFunc(found.Gaps, func(g resolve.Gap) bool {
		isAmbiguous := slices.ContainsFunc(table.Fields, func(f schema.Field) bool {
			return strings.EqualFold(f.Name, g.Subject)
		})
		return !isAmbiguous && (prefix == "" || g.Pos != j.parts[0].Start)
	})
	n.addGaps(j, found)
}

// resolveSetting resolves a setting as the end of a statement, and adds its errors. Of the gaps it keeps the faults.
func (n *node) resolveSetting(table *resolve.Table, head string, setting part) (*job, *resolve.Outcome) {
	text := head + setting.sql
	setting.Span = googlesql.Span{Start: googlesql.Pos(len(head)), End: googlesql.Pos(len(text))}
	script := resolve.Script{Stmts: googlesql.Parse(text), Text: text, KeysOnly: true}
	j := &job{Script: script, action: n.Source, parts: []part{setting}}
	found := resolve.Run(onlyTable{table}, &j.Script)
	for _, g := range found.Gaps {
		if g.Reason == SQLSyntaxError {
			found.Errors = append(found.Errors, resolve.Error{
				Code: resolve.InvalidClause, Span: googlesql.Span{Start: g.Pos}, Subject: setting.name,
				Message: setting.name + " is not valid SQL: " + g.Detail,
			})
		}
	}
	found.Gaps = slices.DeleteFunc(found.Gaps, func(g resolve.Gap) bool { return g.Reason != UnknownColumn })
	found.UnknownFunctions = nil // the pre-operations may define them
	n.noteNamed(found)
	n.addErrors(j, found)
	return j, found
}

// onlyTable is a [resolve.Env] that knows one table, as ownTable.
type onlyTable struct{ table *resolve.Table }

func (e onlyTable) Table(name string) *resolve.Table {
	if name == ownTable {
		return e.table
	}
	return &resolve.Table{Name: name, MayHave: resolve.AnyName}
}

func (onlyTable) Routine(string) *resolve.Routine { return nil }
