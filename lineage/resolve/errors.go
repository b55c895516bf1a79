package resolve

import (
	"fmt"
	"slices"

	"github.com/dflineage/dflineage/lineage/googlesql"
)

// Error is something that BigQuery would certainly refuse.
type Error struct {
	Code Code
	googlesql.Span
	// Subject is the column, function, operator or clause at fault.
	Subject string
	// Message names columns, functions and types. It quotes no literal and no SQL.
	Message string
}

// UnknownFunction is a call of a function that nothing is known of. Its names are in upper case.
type UnknownFunction struct {
	Pos  googlesql.Pos
	Name string
	// Similar is the known function that was most likely meant, if there is one.
	Similar string
}

// Code names a kind of error. docs/lint-errors.md explains each.
type Code string

// The kinds of error.
const (
	TypeMismatch     Code = "TYPE_MISMATCH"
	WrongArguments   Code = "WRONG_ARGUMENTS"
	InvalidCast      Code = "INVALID_CAST"
	InvalidLiteral   Code = "INVALID_LITERAL"
	UnsupportedType  Code = "UNSUPPORTED_TYPE"
	UngroupedColumn  Code = "UNGROUPED_COLUMN"
	InvalidAggregate Code = "INVALID_AGGREGATE"
	InvalidWindow    Code = "INVALID_WINDOW"
	ColumnCount      Code = "COLUMN_COUNT"
	UnnamedColumn    Code = "UNNAMED_COLUMN"
	DuplicateName    Code = "DUPLICATE_NAME"
	UnknownTable     Code = "UNKNOWN_TABLE"
	InvalidClause    Code = "INVALID_CLAUSE"
	InvalidPartition Code = "INVALID_PARTITION"
)

// Summaries says in a line what each kind of error means.
var Summaries = map[Code]string{
	TypeMismatch:     "A value has a type that its operator, clause or column does not take.",
	WrongArguments:   "A function is called with arguments that it does not take.",
	InvalidCast:      "There is no cast between the two types.",
	InvalidLiteral:   "A literal is no value of the type that it must have.",
	UnsupportedType:  "Values of a type are grouped, ordered, compared or nested, and the type does not allow it.",
	UngroupedColumn:  "A grouped query uses a column that is neither grouped nor aggregated.",
	InvalidAggregate: "An aggregate function stands where none may, or has a modifier that it does not take.",
	InvalidWindow:    "A window function stands where none may, or its window does not suit it.",
	ColumnCount:      "A query gives more or fewer columns than its place takes.",
	UnnamedColumn:    "A column of a table or view has no name, or one that BigQuery reserves.",
	DuplicateName:    "Two columns, tables or windows have one name.",
	UnknownTable:     "A name in FROM is no CTE or temporary table, and has no dataset.",
	InvalidClause:    "A clause cannot be used in this query.",
	InvalidPartition: "A table cannot be partitioned or clustered by this key.",
}

// maxErrors bounds the errors of one script.
const maxErrors = 100

// errorf reports an error once. One in a routine that is defined elsewhere is left to the action that defines it.
func (r *resolver) errorf(code Code, at googlesql.Span, subject, format string, args ...any) {
	isForeign := func(rt *Routine) bool { return rt.Def != nil && rt.Text != r.script.Text }
	switch {
	case len(r.out.Errors) >= maxErrors:
		return
	case r.site == ownText:
	case !slices.ContainsFunc(r.callers, isForeign): // it is in the text of an EXECUTE IMMEDIATE
		at = googlesql.Span{Start: r.site, End: r.site}
	default:
		if r.foreign == nil {
			r.foreign = &Error{Message: fmt.Sprintf(format, args...)}
		}
		return
	}
	r.faults++
	if !slices.ContainsFunc(r.out.Errors, func(e Error) bool { return e.Start == at.Start && e.Code == code }) {
		r.out.Errors = append(r.out.Errors, Error{code, at, subject, fmt.Sprintf(format, args...)})
	}
}

// adoptErrors reports what the resolution of a routine's body found.
func (r *resolver) adoptErrors(found *Outcome) {
	for _, e := range found.Errors {
		r.errorf(e.Code, e.Span, e.Subject, "%s", e.Message)
	}
	r.out.UnknownFunctions = append(r.out.UnknownFunctions, found.UnknownFunctions...)
}
