package plan

import (
	"slices"

	"github.com/dflineage/dflineage/blindata/api"
)

// Verdict is what the bucket made of a statement. docs/gaps.md explains each.
type Verdict string

// The verdicts.
const (
	ColumnLineage        Verdict = "COLUMN_LINEAGE"
	RoutineColumnLineage Verdict = "ROUTINE_COLUMN_LINEAGE"
	Planned              Verdict = "PLANNED"
	Pending              Verdict = "PENDING"
	RoutinePending       Verdict = "ROUTINE_PENDING"
	Partial              Verdict = "PARTIAL"
	NoLineage            Verdict = "NO_LINEAGE"
	NoStatement          Verdict = "NO_STATEMENT"
	NotPosted            Verdict = "NOT_POSTED"
	Failed               Verdict = "FAILED"
)

// Verdicts lists the verdicts from best to worst.
func Verdicts() []Verdict {
	return []Verdict{
		ColumnLineage, RoutineColumnLineage, Planned, Pending, RoutinePending,
		Partial, NoLineage, NoStatement, NotPosted, Failed,
	}
}

func (v Verdict) worseThan(other Verdict) bool {
	return slices.Index(Verdicts(), v) > slices.Index(Verdicts(), other)
}

func (v Verdict) succeeded() bool { return v == ColumnLineage || v == RoutineColumnLineage }

// IsPending reports whether the parser has yet to answer.
func (v Verdict) IsPending() bool { return v == Planned || v == Pending || v == RoutinePending }

// StatementVerdict returns the verdict on a statement in some state.
func StatementVerdict(status api.Status) Verdict {
	switch status {
	case api.Analyzed, api.Confirmed:
		return ColumnLineage
	case api.PartiallyAnalyzed:
		return Partial
	case api.Errored:
		return Failed
	case api.Ignore, api.Ignored:
		return NoLineage
	case api.Status(Planned): // set by a dry run
		return Planned
	}
	return Pending
}

// ScriptVerdict returns the verdict on a script, from the states of its routine and of the statements found in it.
func ScriptVerdict(routine api.Status, statements []api.Status) Verdict {
	var worst Verdict
	for _, status := range statements {
		// Most scripts hold some statements that move no data.
		if v := StatementVerdict(status); v != NoLineage && v.worseThan(worst) {
			worst = v
		}
	}
	switch {
	case routine == api.Errored:
		return Failed
	case worst == Pending, len(statements) == 0 && routine == api.Pending:
		return RoutinePending
	case len(statements) == 0:
		return NoStatement
	case worst == "":
		return NoLineage
	case worst == ColumnLineage:
		return RoutineColumnLineage
	}
	return worst
}
