package lineage

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dflineage/dflineage/lineage/resolve"
)

// Error is SQL that BigQuery would certainly refuse. SQL that does not parse, and a name
// that no column has, also cost lineage, so each of those is a [Gap] instead.
type Error struct {
	Code resolve.Code `json:"code"`
	// Subject is the column, function, operator or clause at fault. Like Message, it stays the same when lines move.
	Subject string `json:"subject,omitempty"`
	// Message names columns, functions and types. It quotes no literal and no SQL.
	Message string `json:"message"`
	Position
	// EndLine and EndColumn are just past the text at fault, or 0 where that is not certain.
	EndLine   int `json:"endLine,omitempty"`
	EndColumn int `json:"endColumn,omitempty"`
}

// Same reports whether two errors are one fault, wherever each stands.
func (e Error) Same(other Error) bool {
	return e.Code == other.Code && strings.EqualFold(e.Subject, other.Subject) &&
		strings.EqualFold(e.Message, other.Message)
}

// addErrors places the resolver's errors. What both jobs of an incremental table have is given once.
func (n *node) addErrors(j *job, outcome *resolve.Outcome) {
	earlier := n.Errors
	slices.SortStableFunc(outcome.Errors, func(a, b resolve.Error) int { return cmp.Compare(a.Start, b.Start) })
	for _, found := range outcome.Errors {
		e := Error{Code: found.Code, Subject: found.Subject, Message: found.Message}
		if !slices.ContainsFunc(earlier, e.Same) {
			e.Position = j.position(found.Start)
			if end := j.position(found.End); found.End > found.Start && e.Compiled == nil && end.Compiled == nil {
				e.EndLine, e.EndColumn = end.Line, end.Column
			}
			n.Errors = append(n.Errors, e)
		}
	}
	slices.SortStableFunc(outcome.UnknownFunctions, func(a, b resolve.UnknownFunction) int {
		return cmp.Compare(a.Pos, b.Pos)
	})
	for _, name := range outcome.UnknownFunctions {
		if !slices.ContainsFunc(n.UnknownFunctions, func(u UnknownFunction) bool { return u.Name == name.Name }) {
			u := UnknownFunction{Mention{name.Name, j.position(name.Pos)}, name.Similar}
			n.UnknownFunctions = append(n.UnknownFunctions, u)
		}
	}
}

// UnknownFunction is the first call of a name that has no dataset, and is no
// temporary function and no known built-in. Name is in upper case.
type UnknownFunction struct {
	Mention
	// Similar is the known function that was most likely meant, if there is one.
	Similar string `json:"similar,omitempty"`
}
