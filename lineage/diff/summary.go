package diff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Summary is a report in a few lines, whatever its size. It holds names and no SQL.
type Summary struct {
	Level    Level  `json:"level"`
	Tables   Counts `json:"tables,omitzero"`
	Columns  Counts `json:"columns,omitzero"`
	Flows    Counts `json:"flows,omitzero"`
	Routines Counts `json:"routines,omitzero"`
	// Downstream counts the tables that a change of tables, columns or flows has a flow to.
	Downstream int `json:"downstream,omitempty"`
	Edits      int `json:"edits,omitempty"`
	Warnings   int `json:"warnings,omitempty"`
	Breaking   int `json:"breaking"`
	// Broken names the readers of the first few breaking changes.
	Broken []string `json:"broken,omitempty"`
	// Affected is the tables whose data may differ, and FullRefresh those that need one.
	Affected    *Names `json:"affected,omitempty"`
	FullRefresh *Names `json:"fullRefresh,omitempty"`
}

// Names is a count of tables, with the first few.
type Names struct {
	Count int      `json:"count"`
	First []string `json:"first"`
}

// Level is the gravest thing that a report holds.
type Level string

// The levels.
const (
	NoChange Level = "none"
	// Harmless changes no data that a table has.
	Harmless Level = "change"
	// ChangesData means that something is affected.
	ChangesData Level = "affected"
	// NotCompared means that logic was not compared, so that anything may be affected.
	NotCompared  Level = "unknown"
	NeedsRefresh Level = "refresh"
	MayBreak     Level = "warning"
	Breaks       Level = "breaking"
)

// Levels lists them from the mildest.
var Levels = []Level{NoChange, Harmless, ChangesData, NotCompared, NeedsRefresh, MayBreak, Breaks}

// AtLeast reports whether a level is as grave as another.
func (l Level) AtLeast(other Level) bool {
	return slices.Index(Levels, l) >= slices.Index(Levels, other)
}

// Level returns the verdict.
func (r *Report) Level() Level {
	switch {
	case len(r.Breaking) > 0:
		return Breaks
	case len(r.Warnings) > 0:
		return MayBreak
	case len(r.FullRefresh) > 0:
		return NeedsRefresh
	case !r.LogicCompared:
		return NotCompared
	case len(r.Affected) > 0 || slices.ContainsFunc(r.Edits, func(e Edit) bool { return e.Unbounded }):
		return ChangesData
	case len(r.Edits)+len(r.Accepted) > 0:
		return Harmless
	}
	return NoChange
}

// AffectedTables returns the tables among [Report.Affected].
func (r *Report) AffectedTables() []string {
	tables := make([]string, len(r.Affected))
	for i := range r.Affected {
		tables[i] = r.Affected[i].Table
	}
	return slices.Compact(tables)
}

const maxName = 200

func clipped(name string) string { return fmt.Sprintf("%.*s", maxName, name) }

// namesOf returns nil for none.
func namesOf(tables []string) *Names {
	const few = 20
	if len(tables) == 0 {
		return nil
	}
	names := &Names{Count: len(tables)}
	for _, table := range tables[:min(len(tables), few)] {
		names.First = append(names.First, clipped(table))
	}
	return names
}

// Counts is how many things changed in each way.
type Counts struct {
	Added   int `json:"added,omitempty"`
	Removed int `json:"removed,omitempty"`
	Changed int `json:"changed,omitempty"`
}

func (c *Counts) add(change Change) {
	switch change {
	case Added:
		c.Added++
	case Removed:
		c.Removed++
	case Changed:
		c.Changed++
	}
}

// Summary counts the changes.
func (r *Report) Summary() Summary {
	const maxBroken = 5
	s := Summary{
		Level: r.Level(), Downstream: len(r.Downstream), Edits: len(r.Edits), Warnings: len(r.Warnings),
		Breaking: len(r.Breaking), Affected: namesOf(r.AffectedTables()), FullRefresh: namesOf(r.FullRefresh),
	}
	addFlows := func(flows []Flow) {
		for i := range flows {
			s.Flows.add(flows[i].Change)
		}
	}
	for _, t := range r.Tables {
		s.Tables.add(t.Change)
		addFlows(t.Flows)
		for _, column := range t.Columns {
			s.Columns.add(column.Change)
			addFlows(column.Flows)
		}
	}
	for _, routine := range r.Routines {
		s.Routines.add(routine.Change)
	}
	for i, b := range r.Breaking {
		if len(s.Broken) < maxBroken && (i == 0 || b.Action != r.Breaking[i-1].Action) {
			s.Broken = append(s.Broken, clipped(cmp.Or(b.Action, b.File, "the project")))
		}
	}
	return s
}

// String returns one line, such as "tables: 1 changed; columns: 1 added, 2 removed; breaking: 0".
func (s Summary) String() string {
	if s.Level == NoChange {
		return "no change"
	}
	var parts []string
	for _, each := range []struct {
		name string
		Counts
	}{{"tables", s.Tables}, {"columns", s.Columns}, {"flows", s.Flows}, {"routines", s.Routines}} {
		if each.Counts != (Counts{}) {
			parts = append(parts, each.name+": "+each.String())
		}
	}
	if s.Level == NotCompared {
		parts = append(parts, "logic was not compared")
	}
	if s.Affected != nil {
		parts = append(parts, fmt.Sprint("affected tables: ", s.Affected.Count))
	}
	if s.FullRefresh != nil {
		parts = append(parts, fmt.Sprint("to refresh in full: ", s.FullRefresh.Count))
	}
	return strings.Join(append(parts, fmt.Sprint("breaking: ", s.Breaking)), "; ")
}

func (c Counts) String() string {
	var parts []string
	for i, n := range []int{c.Added, c.Removed, c.Changed} {
		if n > 0 {
			parts = append(parts, fmt.Sprint(n, " ", []Change{Added, Removed, Changed}[i]))
		}
	}
	return strings.Join(parts, ", ")
}
