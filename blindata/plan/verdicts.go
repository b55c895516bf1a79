package plan

import (
	"slices"

	"github.com/dflineage/dflineage/blindata/api"
	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/dataform"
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
var Verdicts = []Verdict{
	ColumnLineage, RoutineColumnLineage, Planned, Pending, RoutinePending,
	Partial, NoLineage, NoStatement, NotPosted, Failed,
}

func (v Verdict) worseThan(w Verdict) bool {
	return slices.Index(Verdicts, v) > slices.Index(Verdicts, w)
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

// What Blindata could not take. docs/gaps.md explains each.
const (
	TargetNotCatalogued      lineage.Reason = "TARGET_NOT_CATALOGUED"
	SourceNotCatalogued      lineage.Reason = "SOURCE_NOT_CATALOGUED"
	AmbiguousTableName       lineage.Reason = "AMBIGUOUS_TABLE_NAME"
	AmbiguousProjectSystem   lineage.Reason = "AMBIGUOUS_PROJECT_SYSTEM"
	QLPAnalysisError         lineage.Reason = "QLP_ANALYSIS_ERROR"
	QualityPermissionMissing lineage.Reason = "QUALITY_PERMISSION_MISSING"
	CheckCodeConflict        lineage.Reason = "CHECK_CODE_CONFLICT"
)

// Outcome is what came of a submission.
type Outcome struct {
	*Submission
	Verdict Verdict
	Gap     lineage.Reason
	// JustSent marks a script that this run sent. Its verdict may change, so only the next run reports it.
	JustSent bool
	// OldVersion says that the submission is not in the bucket, while an earlier version of it is.
	OldVersion bool
}

var noOutcome = &Outcome{}

// Outcome returns the submission with a verdict, and the gap that goes with it.
func (s *Submission) Outcome(v Verdict) *Outcome {
	if v == ColumnLineage && len(s.Writes) == 0 {
		v = NoLineage
	}
	o := &Outcome{Submission: s, Verdict: v}
	switch {
	case s.Blocked != "":
		o.Verdict, o.Gap = NotPosted, s.Blocked
	case v == Partial:
		o.Gap = SourceNotCatalogued
	case v == Failed:
		o.Gap = QLPAnalysisError
	case s.IsScript() && (v == NoStatement || v == NotPosted):
		o.Gap = lineage.ScriptNotAnalyzed
	case v == NoLineage || v == NoStatement || v == NotPosted:
		o.Gap = lineage.QueryNotAnalyzed
	}
	return o
}

// HasFlows reports whether the parser drew flows from the submission.
func (o *Outcome) HasFlows() bool { return o.Verdict.succeeded() || o.Verdict == Partial }

func (o *Outcome) mayHaveFlows() bool {
	return o.HasFlows() || o.OldVersion || o.IsScript() && o.Verdict == Failed
}

// Outcomes holds the outcomes of each action, by its id.
type Outcomes map[string][]*Outcome

// Group groups outcomes by action. An action that builds a table and has nothing to post gets NO_STATEMENT.
func (d *Desired) Group(list []*Outcome) Outcomes {
	outcomes := Outcomes{}
	for _, o := range list {
		outcomes[o.Action.ID] = append(outcomes[o.Action.ID], o)
	}
	hasFlow := map[string]bool{}
	for _, f := range d.source.Lineage.TableFlows {
		hasFlow[f.Action] = true
	}
	for id, a := range d.actions {
		builds := hasFlow[id] || a.Kind.IsRelation() || a.Kind == dataform.DataPreparation
		if d.WantsBucket() && builds && !a.Disabled && outcomes[id] == nil {
			none := &Submission{Statement: &lineage.Statement{Name: id}, Action: a}
			outcomes[id] = []*Outcome{none.Outcome(NoStatement)}
		}
	}
	return outcomes
}

func (outcomes Outcomes) worst(action string) *Outcome {
	worst := noOutcome
	for _, o := range outcomes[action] {
		if o.Verdict.worseThan(worst.Verdict) {
			worst = o
		}
	}
	return worst
}

// Gaps returns what the bucket and the catalog miss, less what analysis has reported.
func (d *Desired) Gaps(c Catalog, outcomes Outcomes) []lineage.Gap {
	reported := map[[2]string]bool{}
	for _, g := range d.source.Lineage.Gaps {
		reported[[2]string{string(g.Reason), g.Action}] = true
	}
	var gaps []lineage.Gap
	add := func(o *Outcome, reason lineage.Reason, detail string) {
		if key := [2]string{string(reason), o.Action.ID}; !reported[key] {
			reported[key] = true
			gaps = append(gaps, lineage.Gap{Reason: reason, Action: o.Action.ID, Subject: o.blocker, Detail: detail})
		}
	}
	for _, a := range d.source.Lineage.Actions {
		for _, o := range outcomes[a.ID] {
			if o.Gap != "" && !o.JustSent {
				add(o, o.Gap, o.explain())
			}
			if o.Dynamic {
				add(o, lineage.DynamicCode, "Blindata does not analyze the EXECUTE IMMEDIATE of "+o.Name)
			}
		}
	}
	for _, f := range d.source.Lineage.TableFlows {
		ends := []string{f.To, f.From}
		if i := slices.IndexFunc(ends, func(table string) bool { return c.Entities[table] == "" }); i >= 0 {
			gaps = append(gaps, lineage.Gap{
				Reason: TargetNotCatalogued, Action: f.Action, Subject: ends[i],
				Detail: "no flow from " + f.From + " to " + f.To + ", as " + ends[i] + " is not in the catalog",
			})
		}
	}
	return gaps
}

func (o *Outcome) explain() string {
	switch {
	case o.Gap == AmbiguousTableName:
		return o.Name + " was not posted: another project has a table with the dataset and name of " + o.blocker
	case o.Gap == lineage.ColumnsUnavailable:
		return o.Name + " was not posted: the catalog lacks the columns of " + o.blocker
	case o.Verdict == NotPosted && o.unwanted:
		return "the script " + o.Name + " was not posted: that takes processLayer and columnLineage"
	case o.Verdict == NotPosted:
		return o.Name + " could not be posted"
	case o.Verdict == NoStatement:
		return o.Name + " gave Blindata's parser no statement"
	case o.Verdict == Partial:
		return "Blindata's parser analyzed only part of " + o.Name
	case o.Verdict == Failed:
		return "Blindata's parser could not take " + o.Name
	}
	return "Blindata's parser found nothing to link in " + o.Name
}
