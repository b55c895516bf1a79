// Package explain tells how a column is calculated: each expression between it and its ultimate
// sources, through CTEs, models, variables and routines, and the conditions that decide it.
//
// Analysis keeps no expressions. This package has the actions upstream of the column resolved again, this
// time with a record of what defines each value, and folds the definitions that only rename one.
package explain

import (
	"errors"
	"slices"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/dataform"
)

// Explanation is how one column is calculated. It holds SQL.
type Explanation struct {
	lineage.Column
	// Steps start with the column's own expression, and each comes before those that it is made from.
	// A column that the project does not write has none.
	Steps []*Step `json:"steps"`
	// Sources are the columns that the steps start from, sorted.
	Sources []lineage.Column `json:"sources"`
	// Conditions has those that decide the value first, then the filters, then the joins.
	Conditions []*Condition `json:"conditions"`
	// Keys are the columns that order, group or partition the rows that a step takes its value from.
	Keys []Key `json:"keys"`
	// Unresolved are the columns on the way whose sources are not all known, and Gaps those of their actions.
	Unresolved []lineage.Column `json:"unresolved"`
	Gaps       []lineage.Gap    `json:"gaps"`
}

// Step is one expression.
type Step struct {
	// Table is the table that the expression helps to write. Column is the column of it that the expression
	// gives, or for any other Kind the name that the SQL gives the value.
	Table  string `json:"table"`
	Column string `json:"column"`
	Kind   Kind   `json:"kind"`
	// Expression is the SQL as compiled. Summary is the same on one line, without comments, and with … for
	// the fields of a record that play no part.
	Expression string `json:"expression"`
	Summary    string `json:"summary"`
	Place
	Inputs []Input `json:"inputs,omitempty"`
}

// Kind is what a step defines.
type Kind string

// The kinds of step.
const (
	TableColumn Kind = "column"
	QueryColumn Kind = "intermediate" // of a CTE, a subquery or a temporary table
	Array       Kind = "array"        // the operand of UNNEST
	Variable    Kind = "variable"
	Argument    Kind = "argument" // of a procedure or a table function
	Function    Kind = "function" // the body of a SQL function
)

// Place is where an expression is.
type Place struct {
	// Action runs the expression. Incremental marks one that only the later runs of an incremental table have.
	Action      string `json:"action"`
	Incremental bool   `json:"incremental,omitempty"`
	// File, Part and Line are those of Position, which as JSON has a "column" of its own.
	File     string           `json:"file,omitempty"`
	Part     string           `json:"part,omitempty"`
	Line     int              `json:"line,omitempty"`
	Position lineage.Position `json:"-"`
	// Range is the expression in the compiled SQL. For a routine, that is the SQL of the action that creates it.
	Range lineage.Range `json:"range"`
}

// Input says what a name in a step's expression stands for: a later step, or else a source.
type Input struct {
	Name string `json:"name"`
	// Step counts from 1.
	Step   int             `json:"step,omitempty"`
	Source *lineage.Column `json:"source,omitempty"`
}

// Condition is a filter or a join condition. Each operand of an AND is one.
type Condition struct {
	Table      string `json:"table"`
	Decides    Scope  `json:"decides"`
	Expression string `json:"expression"`
	Place
}

// Scope is what a condition decides.
type Scope string

// The scopes of a condition.
const (
	Value  Scope = "value" // which rows or elements the value is taken from, as key = 'page' does
	Filter Scope = "filter"
	Join   Scope = "join"
)

// Key is a column that a window, or the ORDER BY or GROUP BY within an expression, goes by.
type Key struct {
	lineage.Column
	Kind lineage.RowKind `json:"kind"`
}

// ErrNoSQL is the error for a result that was read from a snapshot.
var ErrNoSQL = errors.New("stored lineage holds no SQL")

// Explainer explains the columns of one project. It is safe for concurrent use.
type Explainer struct {
	result    *lineage.Result
	inspector *lineage.Inspector
	// writers are the actions that write each table, and external the tables that also get rows from elsewhere.
	writers  map[string][]string
	external map[string]bool
	shards   map[string][]string
	gaps     map[string][]lineage.Gap
}

// New returns an explainer of what [lineage.Analyze] returned.
func New(result *lineage.Result) (*Explainer, error) {
	inspector := result.Inspector()
	if inspector == nil {
		return nil, ErrNoSQL
	}
	e := &Explainer{
		result: result, inspector: inspector, shards: lineage.Shards(result),
		writers: map[string][]string{}, external: map[string]bool{}, gaps: map[string][]lineage.Gap{},
	}
	declared := map[string]bool{"": true}
	for i := range result.Actions {
		a := &result.Actions[i]
		declared[a.ID] = a.Kind == dataform.Declaration || a.Disabled
		for _, table := range a.Writes {
			e.writers[table] = append(e.writers[table], a.ID)
		}
	}
	for i := range result.Tables {
		t := &result.Tables[i]
		e.external[t.Name] = declared[t.Action]
		if !declared[t.Action] && !slices.Contains(e.writers[t.Name], t.Action) { // its SQL is not understood
			e.writers[t.Name] = append(e.writers[t.Name], t.Action)
		}
	}
	for _, gap := range result.Gaps {
		if lineage.Explain(gap.Reason).Hides != lineage.HidesNothing {
			e.gaps[gap.Action] = append(e.gaps[gap.Action], gap)
		}
	}
	return e, nil
}

// Column explains a column, a record or a field, down to the columns that the project does not write.
func (e *Explainer) Column(c lineage.Column) *Explanation {
	return newWalk(e, inspections{}, "").explain(c)
}

// Action explains columns as far as one action goes, so that their sources are the columns that it reads.
// The action is resolved once for all of them.
func (e *Explainer) Action(id string, columns ...lineage.Column) []*Explanation {
	explanations, shared := make([]*Explanation, len(columns)), inspections{}
	for i, c := range columns {
		explanations[i] = newWalk(e, shared, id).explain(c)
	}
	return explanations
}
