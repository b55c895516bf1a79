package diff

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/digest"
)

// columnEdits returns how a table that both sides have gained, lost, renamed, retyped or reordered columns.
func (c *comparison) columnEdits(table string) (edits []Edit) {
	if !c.compared[table] {
		return nil
	}
	lists := map[Change][]string{}
	formerNames := map[string]bool{}
	for _, column := range cmp.Or(c.changes[table], &Table{}).Columns {
		parent, _ := split(column.Name)
		former := c.renamed[digest.Source{Table: table, Column: strings.ToLower(column.Name)}]
		switch edit := (Edit{Name: table, Columns: []string{column.Name}}); {
		case column.Is != "":
			edit.Change, edit.Subject, edit.Was, edit.Is = Changed, ColumnType, column.Was, column.Is
			edits = append(edits, edit)
		case column.Change == Added && former != "":
			edit.Change, edit.Subject, edit.Was, edit.Is = Renamed, Columns, former, column.Name
			edits, formerNames[former] = append(edits, edit), true
		case parent == "" || c.changeOf(lineage.Column{Table: table, Column: parent}) != column.Change:
			lists[column.Change] = append(lists[column.Change], column.Name)
		}
	}
	lists[Removed] = slices.DeleteFunc(lists[Removed], func(name string) bool { return formerNames[name] })
	for _, change := range []Change{Removed, Added} {
		if len(lists[change]) > 0 {
			edits = append(edits, Edit{Change: change, Subject: Columns, Name: table, Columns: lists[change]})
		}
	}
	if c.isReordered(table) {
		edits = append(edits, Edit{Change: Reordered, Subject: Columns, Name: table})
	}
	return edits
}

func (c *comparison) isReordered(table string) bool {
	before, after := c.before.columnsOf(table), c.after.columnsOf(table)
	shared := func(set, other *columnSet) []string {
		return slices.DeleteFunc(slices.Clone(set.order), func(key string) bool {
			return set.certain(key) == nil || other.certain(key) == nil
		})
	}
	return !before.open && !after.open && !slices.Equal(shared(before, after), shared(after, before))
}
