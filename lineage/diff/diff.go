// Package diff compares two compilations: what changed in meaning, what that reaches, and what it breaks.
//
// It works on results, not on SQL, so either side may be a stored snapshot. A comparison has four steps:
//
//  1. Tables, columns and flows are compared by name.
//  2. Digests show which rows and columns an action calculates in another way, and each such difference
//     is traced to an [Edit], in the action itself or upstream.
//  3. The differences spread through the digests' inputs to all that is [Affected].
//  4. A [Break] is a fault that analysis finds now and did not before, or a run that a stored table would refuse.
package diff

import (
	"io"
	"maps"
	"slices"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/digest"
	"github.com/dflineage/dflineage/lineage/jsonfile"
	"github.com/dflineage/dflineage/lineage/lint"
)

// FormatVersion is the version of [Report] as JSON.
const FormatVersion = 1

// Report is how one result differs from another. Names are those of the newer one, and
// every list is in a stable order.
type Report struct {
	// LogicCompared is false if a side was stored without digests of this version. Only what
	// came, went or breaks is known then, and Affected, Rerun and Runs are nil.
	LogicCompared bool `json:"logicCompared"`
	// Breaking holds what will fail, Warnings what may for all that is known, and Accepted what is to on purpose.
	Breaking []Break `json:"breaking"`
	Warnings []Break `json:"warnings"`
	Accepted []Break `json:"accepted"`
	// Edits, Affected and Rerun, which holds action ids, are in dependency order.
	Edits    []Edit     `json:"edits"`
	Affected []Affected `json:"affected"`
	Rerun    []string   `json:"rerun"`
	// FullRefresh holds the incremental tables that an incremental run would not bring in line.
	FullRefresh []string `json:"fullRefresh"`
	// Runs carry out Rerun and FullRefresh, one after the other.
	Runs []Run `json:"runs"`

	Tables   []Table   `json:"tables"`
	Routines []Routine `json:"routines"`
	// Downstream is every table that a change among Tables has a flow to. It is never cut short.
	Downstream []string `json:"downstream"`
}

// WriteJSON writes the report and its summary, with one item of a list on each line.
func (r *Report) WriteJSON(w io.Writer) error {
	out := jsonfile.NewWriter(w, FormatVersion)
	out.Member("summary", r.Summary())
	out.Member("logicCompared", r.LogicCompared)
	jsonfile.List(out, "breaking", r.Breaking)
	jsonfile.List(out, "warnings", r.Warnings)
	jsonfile.List(out, "accepted", r.Accepted)
	jsonfile.List(out, "edits", r.Edits)
	if r.LogicCompared { // an empty list would say that nothing is affected
		jsonfile.List(out, "affected", r.Affected)
		jsonfile.List(out, "rerun", r.Rerun)
		jsonfile.List(out, "runs", r.Runs)
	}
	jsonfile.List(out, "fullRefresh", r.FullRefresh)
	jsonfile.List(out, "tables", r.Tables)
	jsonfile.List(out, "routines", r.Routines)
	jsonfile.List(out, "downstream", r.Downstream)
	return out.Close()
}

// Change is what happened to something.
type Change string

// The kinds of change.
const (
	Added   Change = "added"
	Removed Change = "removed"
	Changed Change = "changed"
	// Renamed and Reordered are only said of an [Edit].
	Renamed   Change = "renamed"
	Reordered Change = "reordered"
)

// Table is a table that changed in itself, in its columns or in what flows into it.
type Table struct {
	Name   string `json:"name"`
	Change Change `json:"change"`
	File   string `json:"file,omitempty"`
	// Was and Is say how it is built, where that changed: view, incremental, disabled table and so on.
	Was string `json:"was,omitempty"`
	Is  string `json:"is,omitempty"`
	// Flows are table flows and row flows.
	Flows   []Flow   `json:"flows,omitempty"`
	Columns []Column `json:"columns,omitempty"`
	// Impact is empty where only columns changed: each has its own.
	Impact
}

// Column is a column or nested field that changed in itself or in what flows into it.
type Column struct {
	Name   string `json:"name"`
	Change Change `json:"change"`
	// Was and Is are its types, where both are known and differ.
	Was   string `json:"was,omitempty"`
	Is    string `json:"is,omitempty"`
	Flows []Flow `json:"flows,omitempty"`
	// Impact is empty where the whole table was added or removed.
	Impact
}

// Flow is a table, column or row flow that changed. Its impact is that of its target.
type Flow struct {
	Change Change         `json:"change"`
	From   lineage.Column `json:"from"`
	To     lineage.Column `json:"to"`
	// Kind is empty for a table flow. Was is the kind that a changed column flow had.
	Kind string `json:"kind,omitempty"`
	Was  string `json:"was,omitempty"`
}

// Routine is a function or procedure that was added or removed.
type Routine struct {
	Name   string `json:"name"`
	Change Change `json:"change"`
}

// Impact is what lies downstream of a change, or lay there if something was removed.
type Impact struct {
	// Downstream holds TABLE or TABLE:COLUMN, nearest first. More says that it was cut short.
	Downstream []string `json:"downstream,omitempty"`
	More       bool     `json:"moreDownstream,omitempty"`
}

// Options are the choices of a comparison. The zero value is the default.
type Options struct {
	// IncludeSQL gives each edit its old and new SQL, where that is at hand.
	IncludeSQL bool
	Policy
	// Lint are the project's choices about findings. One that they accept, or whose rule is off, is no break.
	Lint lint.Settings
}

// Compare returns how after differs from before.
func Compare(before, after *lineage.Result, options Options) *Report {
	c := newComparison(before, after, options)
	for _, name := range keysOfBoth(c.before.tables, c.after.tables) {
		c.compareTable(name)
	}
	for i := range c.Tables {
		c.changes[c.Tables[i].Name] = &c.Tables[i]
	}
	for _, name := range keysOfBoth(c.before.routines, c.after.routines) {
		if change := presence(c.before.routines[name] != nil, c.after.routines[name] != nil); change != Changed {
			c.Routines = append(c.Routines, Routine{name, change})
		}
	}
	if c.LogicCompared {
		c.compareLogic()
	}
	c.findEdits()
	c.findFaults()
	if c.LogicCompared {
		c.taintFailures()
		c.spread()
	}
	c.checkStoredTables()
	c.newLostTags()
	c.applyPolicy()
	c.finish()
	return c.Report
}

// comparison is a report in the making.
type comparison struct {
	*Report
	Options
	before, after *side
	// unreadable holds the actions that no longer parse or compile, and that after has as they were.
	unreadable map[string]bool

	// changes indexes the report's tables.
	changes map[string]*Table
	// compared holds the tables that stay, and whose columns or column flows differ in any way.
	compared map[string]bool
	origins  map[lineage.Column]lineage.Column

	differences []difference
	// renamed gives the old name of a table, or of a column by its new path in lower case.
	renamed map[digest.Source]string
	gone    map[digest.Sum][]string

	edits []*Edit
	// unlisted are the actions that came or went as part of another's edit.
	unlisted []*lineage.Action
	// causes has the first edit of each action. reshaped has the edit that gives a table
	// other columns, or a routine another body, and so changes SQL that reads the same.
	causes, reshaped map[string]*Edit
	located          int
	taints           map[string]*taint
}

func newComparison(before, after *lineage.Result, options Options) *comparison {
	after, unreadable := restored(before, after)
	c := &comparison{
		Report:     &Report{LogicCompared: before.DigestVersion != 0 && before.DigestVersion == after.DigestVersion},
		Options:    options,
		unreadable: unreadable,
		changes:    map[string]*Table{},
		compared:   map[string]bool{},
		origins:    map[lineage.Column]lineage.Column{},
		renamed:    map[digest.Source]string{},
		causes:     map[string]*Edit{},
		reshaped:   map[string]*Edit{},
		taints:     map[string]*taint{},
	}
	names := counterparts(before, after)
	c.before, c.after = newSide(renamed(before, names)), newSide(after)
	c.before.inspector, c.before.names = before.Inspector(), names
	return c
}

func (c *comparison) finish() {
	positions := make(map[*Edit]int, len(c.edits))
	for i, edit := range c.edits {
		positions[edit], c.Edits = i, append(c.Edits, *edit)
	}
	if c.LogicCompared {
		c.listAffected(positions)
		c.planRebuild()
	}
	c.addImpact()
}

// presence returns the change of something that at least one side has, supposing that it did change.
func presence(before, after bool) Change {
	switch {
	case !before:
		return Added
	case !after:
		return Removed
	}
	return Changed
}

func keysOfBoth[V any](a, b map[string]V) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.Compact(keys)
}
