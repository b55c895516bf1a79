package diff

import (
	"slices"
	"strings"

	"github.com/dflineage/dflineage/lineage"
)

// Cause is the change of a column that is the likeliest reason for a break.
type Cause struct {
	// Column is in a table that the reader reads. An added one makes a name ambiguous, or a union uneven.
	lineage.Column
	Change Change `json:"change"`
	// Origin is where the change was made, if stars passed it on from there, and File is that table's source.
	Origin *lineage.Column `json:"origin,omitempty"`
	File   string          `json:"file,omitempty"`
}

type changedColumn struct {
	lineage.Column
	change Change
}

func lastPart(path string) string { return strings.ToLower(path[strings.LastIndexByte(path, '.')+1:]) }

// changedNamed returns a table's first added or removed column whose path ends in a name.
// The empty name stands for any.
func (c *comparison) changedNamed(table, name string) (changedColumn, bool) {
	if t := c.changes[table]; t != nil {
		for _, column := range t.Columns {
			_, last := split(column.Name)
			if column.Change != Changed && (name == "" || strings.EqualFold(last, name)) {
				return changedColumn{lineage.Column{Table: table, Column: column.Name}, column.Change}, true
			}
		}
	}
	return changedColumn{}, false
}

// likelyCause looks for a column of that name in the tables that a reader touches, or returns nil.
func (c *comparison) likelyCause(reader *lineage.Action, name string) *Cause {
	var candidates []changedColumn
	// Its own output changes as a result, and is no cause.
	for _, table := range slices.Concat(reader.Reads, reader.Uses, reader.Writes) {
		if found, ok := c.changedNamed(table, name); ok && c.after.maker(table) != reader {
			candidates = append(candidates, found)
		}
	}
	if len(candidates) == 0 {
		return nil
	}
	best := slices.IndexFunc(candidates, func(each changedColumn) bool { return each.change == Removed })
	if len(candidates) > 1 {
		used := c.before.columnsUsedBy(c.before.actions[reader.ID])
		wasUsed := func(each changedColumn) bool { return used[folded(each.Column)] }
		if i := slices.IndexFunc(candidates, wasUsed); i >= 0 {
			best = i
		}
	}
	return c.cause(candidates[max(best, 0)])
}

// excludedColumn looks for a column that a star over an unknown table brought, and now leaves out.
func (c *comparison) excludedColumn(reader *lineage.Action, name string) *Cause {
	for _, table := range reader.Reads {
		if !c.compared[table] || !c.after.isOpen(table) || len(c.after.openInputs(table)) == 0 {
			continue
		}
		if was := c.before.columnsOf(table).byPath[name]; was != nil && c.after.columnsOf(table).byPath[name] == nil {
			return c.cause(changedColumn{lineage.Column{Table: table, Column: was.path}, Removed})
		}
	}
	return nil
}

func (c *comparison) cause(changed changedColumn) *Cause {
	cause := &Cause{Column: changed.Column, Change: changed.change}
	origin := c.origin(changed)
	if origin != changed.Column {
		cause.Origin = &origin
	}
	if maker := c.after.maker(origin.Table); maker != nil {
		cause.File = maker.File
	}
	return cause
}

// origin follows a change upstream for as long as it was copied from a column that changed alike.
func (c *comparison) origin(changed changedColumn) lineage.Column {
	if origin, seen := c.origins[changed.Column]; seen {
		return origin
	}
	c.origins[changed.Column] = changed.Column // which also ends a cycle
	had := c.before
	if changed.change == Added {
		had = c.after
	}
	if column := had.columnsOf(changed.Table).byPath[strings.ToLower(changed.Column.Column)]; column != nil {
		for _, f := range column.flows {
			if f.Kind == lineage.ExactCopy && c.changeOf(f.From) == changed.change {
				c.origins[changed.Column] = c.origin(changedColumn{f.From, changed.change})
				break
			}
		}
	}
	return c.origins[changed.Column]
}

// columnsUsedBy returns the columns, in lower case, that give an action's values or rows, or that it checks.
func (s *side) columnsUsedBy(action *lineage.Action) map[lineage.Column]bool {
	used := map[lineage.Column]bool{}
	if action == nil {
		return used
	}
	for _, column := range action.Checks {
		used[folded(column)] = true
	}
	for _, f := range stated(s.columnFlowsBy[action.ID]) {
		used[folded(f.From)] = true
	}
	for _, f := range s.rowFlowsBy[action.ID] {
		used[folded(f.From)] = true
	}
	return used
}
