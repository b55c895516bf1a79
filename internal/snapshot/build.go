package snapshot

import (
	"slices"
	"strings"

	"github.com/dflineage/dflineage/internal/sink"
	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/dataform"
)

const (
	// runsPerAction is how many recent runs of each action a snapshot keeps.
	runsPerAction = 5
	// skipIncomplete is the skip reason of a snapshot that is kept because the new one knows less.
	skipIncomplete = "incomplete_read"
)

// build returns the snapshot that a job leads to.
func build(job *sink.Job) (next *lineage.Snapshot, skipReason string) {
	live, previous := job.Live, job.Previous
	next = &lineage.Snapshot{
		Result: *live.Lineage, Environment: job.Environment, Compilation: live.Compilation,
		StoredTables: storedTables(live.Lineage, live.Schemas),
	}
	switch {
	case previous == nil:
	case knowsLess(next, previous):
		*next, skipReason = *previous, skipIncomplete
	case job.HoldDeletions:
		addWhatItLacks(next, previous)
		fallthrough
	default:
		next.Runs = previous.Runs
	}
	next.Runs = recentRuns(next.Actions, next.Runs, job.Invocations)
	return next, skipReason
}

// knowsLess reports whether next has compilation errors where previous had none, or is the same
// release with metadata missing that was there. A new release with unreadable tables does
// replace the old one, and names them in its gaps.
func knowsLess(next, previous *lineage.Snapshot) bool {
	if HasErrors(&next.Result) && !HasErrors(&previous.Result) {
		return true
	}
	if next.Compilation.ID != previous.Compilation.ID || previous.Accepted != nil {
		return false
	}
	wasIncomplete := map[string]bool{}
	for _, action := range previous.Actions {
		wasIncomplete[action.ID] = action.Incomplete
	}
	return slices.ContainsFunc(next.Actions, func(a lineage.Action) bool {
		return a.Incomplete && !wasIncomplete[a.ID]
	})
}

// HasErrors reports whether a result comes from a compilation with errors, which may hide actions.
func HasErrors(result *lineage.Result) bool {
	return slices.ContainsFunc(result.Gaps, func(g lineage.Gap) bool { return g.Reason == lineage.CompilationErrors })
}

type runsByAction = map[string][]lineage.Run

// recentRuns returns the latest runs of each action, among those known and those that just finished.
// A skipped run counts, or the success before it would seem to be the latest.
func recentRuns(actions []lineage.Action, known runsByAction, finished []sink.Invocation) runsByAction {
	added := runsByAction{}
	for _, invocation := range finished {
		for _, e := range invocation.Actions {
			id := e.Target.String()
			run := lineage.Run{Invocation: invocation.ID, State: e.State, Start: e.Start, End: e.End}
			added[id] = append(added[id], run)
		}
	}
	recent := runsByAction{}
	for _, action := range actions {
		runs := slices.Concat(added[action.ID], known[action.ID])
		if action.Disabled || action.Kind == dataform.Declaration { // that these do not run is no news
			runs = slices.DeleteFunc(runs, func(run lineage.Run) bool { return run.State == dataform.Skipped })
		}
		slices.SortStableFunc(runs, func(a, b lineage.Run) int { return strings.Compare(b.Invocation, a.Invocation) })
		runs = slices.CompactFunc(runs, func(a, b lineage.Run) bool { return a.Invocation == b.Invocation })
		if len(runs) > 0 {
			recent[action.ID] = runs[:min(len(runs), runsPerAction)]
		}
	}
	return recent
}
