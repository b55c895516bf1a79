package lineage

import (
	"strings"

	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/digest"
	"github.com/dflineage/dflineage/lineage/schema"
)

// FormatVersion is the version of [Result] as JSON.
const FormatVersion = 1

// Result is the lineage of one compiled graph. Every list is in a stable order.
// Its JSON holds no SQL.
type Result struct {
	FormatVersion int `json:"formatVersion"`
	// DigestVersion is the [digest.Version] of the actions' digests, or 0 if they have none.
	DigestVersion int `json:"digestVersion,omitempty"`

	Actions     []Action     `json:"actions"`
	Tables      []Table      `json:"tables"`
	Routines    []Routine    `json:"routines"`
	TableFlows  []TableFlow  `json:"tableFlows"`
	ColumnFlows []ColumnFlow `json:"columnFlows"`
	RowFlows    []RowFlow    `json:"rowFlows"`
	Gaps        []Gap        `json:"gaps"`
	// Checked says that the result has all that lint needs. An older snapshot lacks policy tags, errors and more.
	Checked bool `json:"checked,omitempty"`

	// Lacking is what analysis would use and the catalog has no key for. A routine's body may
	// name more, so fetch and analyze until it is empty. It is absent from a stored result.
	Lacking Names `json:"-"`

	// project is nil in a stored result.
	project *project
}

// Names are sorted names of objects in BigQuery.
type Names struct{ Tables, Routines []string }

// Action is what analysis learned of one Dataform action.
type Action struct {
	// ID is the target, as project.dataset.name.
	ID   string        `json:"id"`
	Kind dataform.Kind `json:"kind"`
	// CanonicalID is the same in every environment. It is empty where it equals ID.
	CanonicalID string `json:"canonicalId,omitempty"`
	// Repository is set where several are joined, and File then starts with it.
	Repository  string `json:"repository,omitempty"`
	File        string `json:"file,omitempty"`
	Description string `json:"description,omitempty"`
	Disabled    bool   `json:"disabled,omitempty"`
	// Reads and Writes are stored tables and views, sorted.
	Reads  []string `json:"reads,omitempty"`
	Writes []string `json:"writes,omitempty"`
	// Uses are the other objects that it needs, sorted: the routines that it calls, the tables
	// in the routines that it creates, and the dependencies that it does not read.
	Uses []string `json:"uses,omitempty"`
	// Checks are the columns that an assertion names.
	Checks []Column `json:"checks,omitempty"`
	// Parent is the table whose config a built-in assertion comes from.
	Parent string `json:"parent,omitempty"`
	// Names are the other stored columns that it needs, sorted, where no flow or check shows that: its keys,
	// or those in an EXCEPT or a CTE that it does not use. MayNameMore says that a name was not resolved.
	Names       []Column `json:"names,omitempty"`
	MayNameMore bool     `json:"mayNameMore,omitempty"`
	// Unawaited are the tables that it reads and another action builds, where it does not wait for that action.
	Unawaited []Mention `json:"unawaited,omitempty"`
	// Presumed are the names that none of the known columns in their scope has, and that
	// were left to a table with no schema. A reference to a dropped column can hide here.
	Presumed []Mention `json:"presumed,omitempty"`
	// Unresolved are the written columns whose sources are not all known. A star stands
	// for unknown columns, and a table with no column for what decides its rows.
	Unresolved []Column `json:"unresolved,omitempty"`
	// Stars say which of the unknown columns are copies, and of what.
	Stars []Star `json:"stars,omitempty"`
	// Incomplete marks an action that touches an object whose metadata could not be
	// read. Lineage that it no longer shows may still be true.
	Incomplete bool `json:"incomplete,omitempty"`
	// Errors and UnknownFunctions are in the order of the text. A disabled action has none.
	Errors           []Error           `json:"errors,omitempty"`
	UnknownFunctions []UnknownFunction `json:"unknownFunctions,omitempty"`
	Config           *Config           `json:"config,omitempty"`
	// TextDigest is a hash of its code as compiled, and Digests say what that makes of each table and routine.
	// The one with no name is for the statements that write no table. A disabled action has none.
	TextDigest digest.Sum     `json:"textDigest,omitempty"`
	Digests    []digest.Table `json:"digests,omitempty"`

	// Source is the compiled action. It and Statements are absent from a stored result.
	Source     *dataform.Action `json:"-"`
	Statements []Statement      `json:"-"`
}

// Mention is the first place of a name in an action's SQL.
type Mention struct {
	Name string `json:"name"`
	Position
}

// Statement is SQL that an action runs, rebuilt to stand on its own.
type Statement struct {
	// Name is the action's id, then #incremental or #<n> where it has several.
	Name string
	Kind StatementKind
	// Head is the CREATE clause that Dataform puts before a query, and Body the SQL as compiled.
	Head, Body string
	// Reads and Writes are stored tables and views, sorted.
	Reads, Writes []string
	// Dynamic marks a statement that holds EXECUTE IMMEDIATE.
	Dynamic bool
}

// Text returns the whole statement.
func (s *Statement) Text() string { return s.Head + s.Body }

// StatementKind tells how a catalog's SQL parser can take a statement.
type StatementKind int

// The kinds of statement.
const (
	PlainStatement   StatementKind = iota
	ScriptStatement                // starts with a scripting keyword
	RoutineStatement               // only creates stored procedures or functions
)

// Table is a stored table or view that the graph builds, declares, reads or writes.
type Table struct {
	Name string `json:"name"`
	// Type is TABLE, VIEW, MATERIALIZED_VIEW, EXTERNAL, SNAPSHOT or PROPERTY_GRAPH, if known.
	Type string `json:"type,omitempty"`
	// Action builds or declares the table. It is empty for one that only SQL names.
	Action   string `json:"action,omitempty"`
	Location string `json:"location,omitempty"`
	// Description, here and on columns, is Dataform's, or else BigQuery's.
	Description string         `json:"description,omitempty"`
	Columns     []schema.Field `json:"columns,omitempty"`
	// Partial says that the table may have more columns, and that positions are unknown.
	// Columns then holds those that SQL names.
	Partial bool `json:"partial,omitempty"`
	// Undefined are the columns that its config describes or tags, and that it certainly lacks.
	Undefined []Mention `json:"undefined,omitempty"`
	// DroppedTags are the policy tags that its columns have in BigQuery and
	// lose when the next run replaces the table, by path in lower case.
	DroppedTags map[string][]string `json:"droppedTags,omitempty"`
	// Unreadable marks a table whose metadata was refused or failed to load.
	Unreadable bool `json:"unreadable,omitempty"`
}

// Routine is a stored function or procedure that an action creates.
type Routine struct {
	Name       string             `json:"name"`
	Kind       schema.RoutineKind `json:"kind"`
	Action     string             `json:"action"`
	Definition string             `json:"-"`
}

// Origin is the evidence for a table flow.
type Origin string

// The origins of a table flow.
const (
	FromGraph Origin = "dataform graph" // a declared dependency that the SQL reads
	FromSQL   Origin = "sql"            // only the SQL shows it
)

// TableFlow says that an action builds or changes To from From. Two actions that
// do so give two flows.
type TableFlow struct {
	From   string `json:"from"`
	To     string `json:"to"`
	Origin Origin `json:"origin"`
	Action string `json:"action"`
}

// Column is a leaf of a table, such as address.town. Its spelling is that of
// [Table.Columns], where pseudo-columns such as _TABLE_SUFFIX are not listed.
type Column struct {
	Table  string `json:"table"`
	Column string `json:"column,omitempty"`
}

// String returns TABLE or TABLE:COLUMN.
func (c Column) String() string {
	if c.Column == "" {
		return c.Table
	}
	return c.Table + ":" + c.Column
}

// folded returns the column in a form that is the same however its name is cased.
func (c Column) folded() Column { return Column{c.Table, strings.ToLower(c.Column)} }

// FlowKind tells whether a value is copied or computed.
type FlowKind string

// The kinds of column flow.
const (
	ExactCopy FlowKind = "EXACT_COPY"
	Other     FlowKind = "OTHER"
)

// ColumnFlow says where a value comes from. Two actions that move it give two flows.
type ColumnFlow struct {
	From   Column   `json:"from"`
	To     Column   `json:"to"`
	Kind   FlowKind `json:"kind"`
	Action string   `json:"action"`
	// Unlisted marks a flow that the action's [Statement]s do not show on their own:
	// it is written by, or passes through, a pre- or post-operation.
	Unlisted bool `json:"unlisted,omitempty"`
	// Fieldwise marks a value of unknown shape that is no exact copy, but is passed on
	// whole, as by COALESCE or ANY_VALUE.
	Fieldwise bool `json:"fieldwise,omitempty"`
	// Inferred marks a column that a star takes from a table with no schema, and that is known only because
	// SQL names it elsewhere. Such a flow can come or go with an edit to another action.
	Inferred bool `json:"inferred,omitempty"`

	// Each of the following holds on every path from From to To, and so never for an exact copy.

	// Aggregated marks a value that passes through an aggregate function, over a group or a window.
	Aggregated bool `json:"aggregated,omitempty"`
	// OnlyTested marks a value that is compared, or that chooses among others, and is not passed on.
	OnlyTested bool `json:"onlyTested,omitempty"`
	// Masked marks a value that is counted, hashed, encrypted or only tested.
	Masked bool `json:"masked,omitempty"`
}

// Merge adds the paths of another flow between the same two columns.
func (f *ColumnFlow) Merge(other *ColumnFlow) {
	if other.Kind == Other {
		f.Kind, f.Fieldwise = Other, f.KeepsFields() && other.Fieldwise
	}
	f.Unlisted = f.Unlisted && other.Unlisted
	f.Inferred = f.Inferred && other.Inferred
	f.Aggregated = f.Aggregated && other.Aggregated
	f.OnlyTested = f.OnlyTested && other.OnlyTested
	f.Masked = f.Masked && other.Masked
}

// KeepsFields reports whether any field that To may have comes from the same field of From alone.
func (f *ColumnFlow) KeepsFields() bool { return f.Kind == ExactCopy || f.Fieldwise }

// RowKind is how a column decides rows.
type RowKind string

// The kinds of row flow.
const (
	Filter  RowKind = "FILTER"
	Join    RowKind = "JOIN"
	GroupBy RowKind = "GROUP_BY"
	Sort    RowKind = "SORT"
	Window  RowKind = "WINDOW"
)

// RowFlow says that a column decides which rows a table has. Where To names a column, it decides
// which rows that column's value is taken from: it is a key of its window, say.
type RowFlow struct {
	From   Column  `json:"from"`
	To     Column  `json:"to"`
	Kind   RowKind `json:"kind"`
	Action string  `json:"action"`
}
