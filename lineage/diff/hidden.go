package diff

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dflineage/dflineage/lineage"
)

// hiddenColumns finds the breaks that leave no gap, because a table with no known schema
// could have any column.
func (c *comparison) hiddenColumns() {
	for i := range c.after.Actions {
		reader := &c.after.Actions[i]
		if slices.ContainsFunc(reader.Reads, func(name string) bool { return c.compared[name] }) {
			c.guessedColumns(reader, c.movedNames(reader))
		}
	}
}

// movedNames reports the names whose column was removed, and that are now presumed to be
// another table's. It returns them in lower case.
func (c *comparison) movedNames(reader *lineage.Action) map[string]bool {
	was := c.before.actions[reader.ID]
	if was == nil || len(reader.Presumed) == 0 {
		return nil
	}
	presumed, moved := map[string]bool{}, map[string]bool{}
	for _, name := range was.Presumed {
		presumed[strings.ToLower(name.Name)] = true
	}
	// Had a table that it already read held the name, the name would have been ambiguous. A new one may.
	list := &c.Breaking
	isNewAndOpen := func(table string) bool { return c.after.isOpen(table) && !slices.Contains(was.Reads, table) }
	if slices.ContainsFunc(reader.Reads, isNewAndOpen) {
		list = &c.Warnings
	}
	for _, name := range reader.Presumed {
		key := strings.ToLower(name.Name)
		cause := c.likelyCause(reader, key)
		if presumed[key] || cause == nil || cause.Change != Removed {
			continue
		}
		moved[key] = true
		name.File = reader.File
		*list = append(*list, Break{
			Reason: RemovedColumn, Action: reader.ID, Position: name.Position,
			Subject: name.Name, Detail: name.Name + " is no longer a column of any table whose schema is known",
			Cause: cause,
		})
	}
	return moved
}

// guessedColumns reports the columns that a reader uses, and that their table no longer defines.
func (c *comparison) guessedColumns(reader *lineage.Action, reported map[string]bool) {
	var guessed []lineage.Column
	for column := range c.after.columnsUsedBy(reader) {
		if !c.compared[column.Table] || reported[lastPart(column.Column)] {
			continue
		}
		was := c.before.columnsOf(column.Table).certain(column.Column)
		if is := c.after.columnsOf(column.Table).byPath[column.Column]; is != nil && is.guessed && was != nil {
			guessed = append(guessed, lineage.Column{Table: column.Table, Column: was.path})
		}
	}
	slices.SortFunc(guessed, func(a, b lineage.Column) int { return strings.Compare(a.String(), b.String()) })
	for _, column := range guessed {
		b := Break{Reason: RemovedColumn, Action: reader.ID, Position: inFile(reader), Subject: column.Column}
		switch {
		case c.changeOf(column) == Removed:
			b.Detail, b.Cause = "no column or field is named "+column.Column, c.cause(changedColumn{column, Removed})
			c.Breaking = append(c.Breaking, b)
		case len(c.after.openInputs(column.Table)) > 0 &&
			!c.namedInOpenInput(column.Table, strings.ToLower(column.Column)):
			b.Detail = fmt.Sprintf("%s is no longer known to have the column %s", column.Table, column.Column)
			c.Warnings = append(c.Warnings, b)
		}
	}
}
