// Package resolve follows the names in a parsed GoogleSQL script to the stored
// columns that they stand for.
//
// It walks the script once and builds a graph of values, in which a column of a
// CTE is one node however often it is used. Flows are read off that graph at the
// end, by walking back from what was written. So the work is linear in the text,
// what no write uses gives nothing, and a loop or a recursive CTE is just a cycle
// in the graph, with no fixed point to iterate to.
//
// A script's variables, temporary tables and definitions are held in a state that forks and
// meets with its control flow. Only a statement that looks at something which differs between
// paths, and cannot be blended, is resolved more than once: see alternatives.go.
package resolve

import (
	"fmt"
	"reflect"

	"github.com/dflineage/dflineage/lineage/digest"
	"github.com/dflineage/dflineage/lineage/googlesql"
	"github.com/dflineage/dflineage/lineage/schema"
)

// Env supplies the stored objects that a script names, by project.dataset.name.
type Env interface {
	// Table never returns nil: a table that nothing is known of has only a name, and is open.
	Table(name string) *Table
	// Routine returns nil if nothing is known of it.
	Routine(name string) *Routine
}

// Table is what is known of a stored table's columns.
type Table struct {
	Name   string
	Type   string
	Fields []schema.Field
	// MayHave is nil where Fields is complete. Otherwise the table is open, and
	// MayHave tells whether a name could be one of its other columns.
	MayHave func(name string) bool
	// OnlyAltered marks a table in [Outcome.Tables] that the script changed and did not create.
	OnlyAltered bool
	// Reshaped marks one there that the script took a column from, or created twice.
	Reshaped bool
	// Evidence is what other SQL shows of the columns and fields that are not listed.
	Evidence Evidence

	// placed is how many of an open table's Fields are known to come first, and stars is where the others come from.
	placed int
	stars  []star
	// hidden are those of Fields that only BigQuery shows the stars to hold.
	hidden []schema.Field
	// isChanged marks a definition that the script in hand has made.
	isChanged bool
}

// Same reports whether two tables are certainly the same to a script: both are fully known and equal, or nothing is of either.
func (t *Table) Same(other *Table) bool {
	isBlank := func(t *Table) bool { return t.MayHave != nil && t.Type == "" && t.Fields == nil && t.stars == nil }
	return t.Name == other.Name && t.Evidence == nil && other.Evidence == nil &&
		(isBlank(t) && isBlank(other) || reflect.DeepEqual(t, other))
}

// AnyName is the [Table.MayHave] of a table that may have any column.
func AnyName(string) bool { return true }

// Script is what one BigQuery job runs.
type Script struct {
	Stmts []googlesql.Stmt
	Text  string
	// Project is the project of two-part names.
	Project string
	Output  Output
	// KeysOnly says that CREATE TABLE creates nothing, and only has its keys checked against the table as it is.
	KeysOnly bool
	// AllNames asks that [Outcome.Named] also has the columns that its flows start at.
	AllNames bool
	// Owner is the table, routine or model that the script's action promises to create, if any.
	Owner string
	// Fragments asks for [Outcome.Fragments].
	Fragments bool
}

// Output says that the first statement within Span is a query that builds Table.
type Output struct {
	Table string
	Span  googlesql.Span
	// Append keeps the columns that the table already has.
	Append bool
	// Incremental keeps the order of the columns that it already has.
	Incremental bool
	// HasKeys says that its settings partition or cluster it.
	HasKeys bool
}

// Outcome is the lineage of a script. Its positions are in the script's own text:
// what happens inside a routine defined elsewhere is placed at the call.
type Outcome struct {
	Reads  []Read
	Writes []Write
	// Tables are the stored tables that the script creates or alters, as it leaves them.
	Tables []*Table
	// Routines are the stored routines that it creates, by name.
	Routines map[string]*Routine
	// Renames are the columns that it renames or drops on every path.
	Renames []Rename
	// Named are the stored columns that the script names or returns, sorted, less those that its flows start at.
	// MayNameMore says that a name was not resolved.
	Named       []Column
	MayNameMore bool
	// Presumed are the names that no known column has, though some were in scope,
	// and that were therefore left to a table with no schema.
	Presumed []googlesql.Ident
	// Attested are the columns of tables with no schema that the script names beyond doubt.
	Attested []Column
	// Doubted are the names that more [Evidence] could settle, with [AnyColumn] for a star.
	Doubted []string
	// Digests say what the script makes of each stored table, and what each routine that it creates does.
	Digests []digest.Table
	// Fragments holds those of each digest's value, by its path in lower case, innermost first.
	Fragments map[Column][]Fragment
	// Dynamic holds the position of each EXECUTE IMMEDIATE.
	Dynamic []googlesql.Pos
	Gaps    []Gap
	Errors  []Error
	// UnknownFunctions are the calls of names that could only be built-in, and are not known to be.
	UnknownFunctions []UnknownFunction
}

// AnyColumn stands for the columns that are not known.
const AnyColumn = "*"

// Read is a stored table, or a model, that a statement reads.
type Read struct {
	Table string
	// Pos is that of the statement, and NamePos that of the table's name in it.
	Pos, NamePos googlesql.Pos
	Model        bool
}

// Write is what one statement does to one stored table.
type Write struct {
	Table string
	Pos   googlesql.Pos
	// Inputs are the tables that it reads, also through temporary tables and variables.
	Inputs   []string
	Flows    []Flow
	RowFlows []RowFlow
	// Unresolved are the written columns whose sources are not all known.
	Unresolved []string
	// RowsUnresolved says the same of what decides its rows.
	RowsUnresolved bool
	// Inferred are the columns that only [Evidence] shows a star to write.
	Inferred []string
	// Stars are those of the unknown columns that are copies.
	Stars []Star
}

// Column is a leaf of a stored table.
type Column struct{ Table, Column string }

// Flow says that the value of the written column To comes from From.
type Flow struct {
	From  Column
	To    string
	Exact bool
	// Carried marks a value that only arrives through a variable or a temporary table.
	Carried bool
	// Fieldwise marks a value of unknown shape that is passed on with its fields apart.
	Fieldwise bool
	// Each of these holds on every path: the value passes an aggregate function; it is only compared
	// or chosen by; it is counted, hashed, encrypted or only tested.
	Aggregated, OnlyTested, Masked bool
	// Inferred marks a flow into one of [Write.Inferred].
	Inferred bool
}

// RowFlow says that a column decides the rows that are written.
type RowFlow struct {
	From Column
	// To is the one written column that it decides, or empty if it decides which rows there are.
	To string
	// Kind is FILTER, JOIN, GROUP_BY, SORT or WINDOW.
	Kind string
}

// Gap is something that could not be resolved.
type Gap struct {
	Reason  Reason
	Pos     googlesql.Pos
	Subject string
	Detail  string
}

// Reason names a kind of gap.
type Reason string

// The reasons for a gap that resolving gives.
const (
	ColumnsUnavailable Reason = "COLUMNS_UNAVAILABLE"
	UnknownColumn      Reason = "UNKNOWN_COLUMN"
	SyntaxError        Reason = "SQL_SYNTAX_ERROR"
	LimitExceeded      Reason = "LIMIT_EXCEEDED"
	DynamicCode        Reason = "DYNAMIC_CODE"
	ScriptNotAnalyzed  Reason = "SCRIPT_NOT_ANALYZED"
)

// Run resolves a script. Past the limits in budget.go, it keeps only what the tokens show.
func Run(env Env, script *Script) *Outcome {
	memory := arenas.Get().(*arena)
	defer memory.recycle()
	r := newResolver(env, script, memory)
	if exceeded := r.withinBudget(r.run); exceeded != nil {
		return runTokens(env, script, exceeded)
	}
	return new(r.out)
}

// resolver holds the state of one script's resolution.
type resolver struct {
	env    Env
	script *Script
	out    Outcome
	*arena
	*budget
	frame
	paths
	checker
	history
	// op is the operation of the nodes that are being made, and nesting counts the subqueries around them.
	op            *operation
	nesting       int
	evaluation    evaluation
	alwaysPresent *value

	stored      map[string]*storedTable
	defined     []*storedTable // those of stored that the script creates or alters
	dropped     map[string]*variable
	temporary   map[string]*temporaryTable
	routines    map[string]*variable
	running     map[*Routine]*value // the arguments of each procedure that has been called and has not returned
	statement   googlesql.Pos
	reads       []*value // the tables that the current statement reads
	writes      []write
	alterations []alteration
	reported    map[Gap]bool
	faults      int // how many times an UNKNOWN_COLUMN was found, be it the same
	outputDone  bool
	// recorder is set only for an [Info].
	recorder *recorder
	// aggregated is set by an aggregate or window call, for GROUP BY ALL.
	aggregated bool
	// lastQuery is the result of the last query statement, for EXECUTE IMMEDIATE … INTO.
	lastQuery relation
}

func newResolver(env Env, script *Script, memory *arena) *resolver {
	return memory.resolvers.New(resolver{
		arena:   memory,
		budget:  new(budget),
		env:     env,
		script:  script,
		frame:   frame{text: script.Text, project: script.Project, site: ownText},
		stored:  map[string]*storedTable{},
		dropped: map[string]*variable{},
		running: map[*Routine]*value{},
	})
}

func (r *resolver) run() {
	r.stmts(r.script.Stmts)
	r.finish()
}

// place returns where to report pos, which is in the text of the current frame.
func (r *resolver) place(pos googlesql.Pos) googlesql.Pos {
	if r.site != ownText {
		return r.site
	}
	return pos
}

func (r *resolver) newGap(reason Reason, pos googlesql.Pos, subject, format string, args ...any) *Gap {
	r.spend(gapCost)
	return &Gap{Reason: reason, Pos: r.place(pos), Subject: subject, Detail: fmt.Sprintf(format, args...)}
}

func (r *resolver) report(gap *Gap) {
	if gap != nil && gap.Reason == UnknownColumn {
		r.faults++
	}
	if gap == nil || r.reported[*gap] {
		return
	}
	if r.reported == nil {
		r.reported = map[Gap]bool{}
	}
	r.reported[*gap] = true
	r.out.Gaps = append(r.out.Gaps, *gap)
}

// fault reports a name that BigQuery would refuse, whether or not the result uses it.
func (r *resolver) fault(name googlesql.Ident, format string) *value {
	r.report(r.newGap(UnknownColumn, name.Pos, name.Name, format, name.Name))
	return r.unknown(nil)
}
