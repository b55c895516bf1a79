package resolve

import (
	"slices"

	"github.com/dflineage/dflineage/lineage/googlesql"
)

func (r *resolver) alterTable(stmt *googlesql.AlterTable) {
	r.changeNames(stmt)
	for _, use := range stmt.Uses {
		r.checkColumns(use.Table, use.Exprs)
	}
}

func (r *resolver) changeNames(stmt *googlesql.AlterTable) {
	target := r.target(stmt.Name)
	if target.row == nil {
		return
	}
	if stmt.RenameTo != nil {
		to := slices.Concat(stmt.Name[:len(stmt.Name)-1], stmt.RenameTo[len(stmt.RenameTo)-1:])
		r.createTable(&googlesql.CreateTable{Span: stmt.Span, Kind: "TABLE", Name: to, Copy: stmt.Name})
		return
	}
	if len(stmt.Add)+len(stmt.Drop)+len(stmt.Old) == 0 {
		return
	}
	// BigQuery may hold the table as an earlier run left it, so a missing column is no fault.
	columns := r.except(target.row.record, among(stmt.Drop))
	for i, old := range stmt.Old {
		if _, how := r.member(columns, old.Name); how != absent {
			if !sameName(old.Name, stmt.New[i].Name) { // an earlier run may have left the new name too
				columns = r.except(columns, among(stmt.New[i:i+1]))
			}
			columns = r.renamed(columns, stmt.Old[i:i+1], stmt.New[i:i+1])
		}
	}
	for _, def := range stmt.Add {
		if at, _ := columns.find(def.Name.Name); at < 0 {
			columns.add(column{name: def.Name.Name, value: r.blank(def.Type)})
		}
	}
	if target.temporary != nil {
		r.assign(&target.temporary.row, r.recordValue(columns))
		return
	}
	t := target.stored
	table := &Table{
		Name: t.Name, Type: t.Type, Fields: r.describe(columns, 0), placed: columns.knownPrefix(), stars: t.stars,
		OnlyAltered: t.OnlyAltered || !t.isChanged, Reshaped: len(stmt.Drop)+len(stmt.Old) > 0,
	}
	if len(columns.rests) > 0 {
		table.MayHave = mayHaveAny(columns)
	}
	r.redefine(t, table)
	for _, name := range stmt.Drop {
		r.noteRename(t.Name, name.Name, "")
	}
	for i, old := range stmt.Old {
		r.noteRename(t.Name, old.Name, stmt.New[i].Name)
	}
}

// checkColumns reports the names in DDL that a table lacks. They give no flow.
func (r *resolver) checkColumns(table googlesql.Path, exprs []googlesql.Expr) {
	if len(exprs) > 0 {
		_, s := r.openTarget(&googlesql.TableName{Name: table, Quoted: true})
		r.exprs(exprs, s)
	}
}
