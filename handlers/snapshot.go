package handlers

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/dflineage/dflineage/internal/errclass"
	"github.com/dflineage/dflineage/internal/explorer"
	"github.com/dflineage/dflineage/internal/sink"
	"github.com/dflineage/dflineage/internal/state"
	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/diff"
)

const (
	snapshotName = "snapshot"
	snapshotFile = "lineage.json"
	pageFile     = "lineage.html"
	// runsPerAction is how many recent runs of each action a snapshot keeps.
	runsPerAction = 5
	// keptPrevious is the skip reason of a snapshot that an incomplete read would have made poorer.
	keptPrevious = "incomplete_read"
)

// snapshotSink is the sink that is always there: an environment's lineage.json and its
// explorer page, in the state store. It serves one run.
type snapshotSink struct {
	objects state.Objects
	diff    *Diff
}

func (*snapshotSink) Name() string { return snapshotName }

func (s *snapshotSink) Publish(ctx context.Context, job *sink.Job) sink.Result {
	result, err := s.publish(ctx, job)
	return result.End(err)
}

func (s *snapshotSink) publish(ctx context.Context, job *sink.Job) (outcome sink.Result, err error) {
	if job.Live == nil {
		return s.withdraw(ctx, job)
	}
	name := state.Path(job.Environment, snapshotFile)
	previous, stored, err := s.load(ctx, name)
	if err != nil {
		return outcome, err
	}

	next := &lineage.Snapshot{
		Result: *job.Live.Lineage, Environment: job.Environment, Compilation: job.Live.Compilation,
	}
	verb, runs := sink.Create, runsByAction(nil)
	if previous != nil {
		verb, runs = sink.Update, previous.Runs
		if poorer(next, previous) {
			next.Result, next.Compilation, outcome.SkipReason = previous.Result, previous.Compilation, keptPrevious
		}
		// What errors hide would pass for removed.
		if next.Compilation.ID != previous.Compilation.ID && !hasErrors(next) && !hasErrors(previous) {
			s.diff = &Diff{previous.Compilation.ID, diff.Compare(&previous.Result, &next.Result).Summary()}
		}
	}
	next.Runs = recentRuns(next.Actions, runs, job.Invocations)

	// The text of a large project is a good part of a function's memory, so it is measured before it is made.
	var text digest
	if err := next.WriteJSON(&text); err != nil {
		return outcome, fmt.Errorf("encoding %s: %w", name, err)
	}
	// The page goes first, so that a current snapshot vouches for it.
	if text != stored || job.Repair {
		err := s.put(ctx, job, pageFile, 0, func(w io.Writer) error {
			return explorer.Write(w, []*lineage.Snapshot{next}, explorer.Options{IncludeSQL: job.IncludeSQL})
		})
		if err != nil {
			return outcome, err
		}
	}
	if text != stored {
		if err := s.put(ctx, job, snapshotFile, text.size, next.WriteJSON); err != nil {
			return outcome, err
		}
		outcome.Changes = []sink.Change{{Verb: verb, Kind: snapshotName, Name: name}}
	}
	if job.Live.Complete() { // or else they may be runs of actions that the errors hide
		for _, run := range job.Invocations {
			outcome.Recorded = append(outcome.Recorded, run.ID)
		}
	}
	return outcome, nil
}

// digest tells texts apart by their size and two checksums that the processor computes.
type digest struct {
	size             int
	ieee, castagnoli uint32
}

func (d *digest) Write(p []byte) (int, error) {
	d.size += len(p)
	d.ieee = crc32.Update(d.ieee, crc32.IEEETable, p)
	d.castagnoli = crc32.Update(d.castagnoli, crc32.MakeTable(crc32.Castagnoli), p)
	return len(p), nil
}

// load returns the stored snapshot and the digest of its text. One that is damaged counts as none.
func (s *snapshotSink) load(ctx context.Context, name string) (_ *lineage.Snapshot, stored digest, _ error) {
	text, _, err := s.objects.Get(ctx, name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, stored, nil
	}
	if err != nil {
		return nil, stored, fmt.Errorf("reading %s: %w", name, err)
	}
	_, _ = stored.Write(text)
	snapshot, err := lineage.ReadSnapshot(text)
	if errors.Is(err, lineage.ErrNewerFormat) {
		return nil, stored, fmt.Errorf("%s: %w (%w)", name, err, errclass.ErrSetup)
	}
	return snapshot, stored, nil
}

// put stores what write writes, for which it sets size bytes aside.
func (s *snapshotSink) put(
	ctx context.Context, job *sink.Job, file string, size int, write func(io.Writer) error,
) error {
	if job.DryRun {
		return nil
	}
	name, text := state.Path(job.Environment, file), bytes.NewBuffer(make([]byte, 0, size))
	err := write(text)
	if err == nil {
		err = s.objects.Put(ctx, name, text.Bytes())
	}
	if err != nil {
		return fmt.Errorf("writing %s: %w", name, err)
	}
	return nil
}

func (s *snapshotSink) withdraw(ctx context.Context, job *sink.Job) (sink.Result, error) {
	if !job.DryRun {
		for _, file := range []string{pageFile, snapshotFile} {
			if err := s.objects.Delete(ctx, state.Path(job.Environment, file), 0); err != nil {
				return sink.Result{}, fmt.Errorf("deleting %s: %w", state.Path(job.Environment, file), err)
			}
		}
	}
	change := sink.Change{Verb: sink.Delete, Kind: snapshotName, Name: state.Path(job.Environment, snapshotFile)}
	return sink.Result{Changes: []sink.Change{change}}, nil
}

// poorer reports whether a snapshot should give way to the one before it: it has compilation
// errors where that had none, or it is the same release with metadata missing that was there.
// A new release with unreadable tables does replace the old one, and names them in its gaps.
func poorer(next, previous *lineage.Snapshot) bool {
	if hasErrors(next) && !hasErrors(previous) {
		return true
	}
	if next.Compilation.ID != previous.Compilation.ID {
		return false
	}
	wasIncomplete := map[string]bool{}
	for _, action := range previous.Actions {
		wasIncomplete[action.ID] = action.Incomplete
	}
	lostMetadata := func(a lineage.Action) bool { return a.Incomplete && !wasIncomplete[a.ID] }
	return slices.ContainsFunc(next.Actions, lostMetadata)
}

func hasErrors(s *lineage.Snapshot) bool {
	return slices.ContainsFunc(s.Gaps, func(gap lineage.Gap) bool { return gap.Reason == lineage.CompilationErrors })
}

type runsByAction = map[string][]lineage.Run

// recentRuns returns the latest runs of each action, among those known and those that just finished.
func recentRuns(actions []lineage.Action, known runsByAction, finished []sink.Invocation) runsByAction {
	added := runsByAction{}
	for _, run := range finished {
		for _, e := range run.Actions {
			if e.State != dataform.Skipped {
				id := e.Target.String()
				ran := lineage.Run{Invocation: run.ID, State: e.State, Start: e.Start, End: e.End}
				added[id] = append(added[id], ran)
			}
		}
	}
	recent := runsByAction{}
	for _, action := range actions {
		runs := slices.Concat(added[action.ID], known[action.ID])
		slices.SortStableFunc(runs, func(a, b lineage.Run) int { return strings.Compare(b.Invocation, a.Invocation) })
		runs = slices.CompactFunc(runs, func(a, b lineage.Run) bool { return a.Invocation == b.Invocation })
		if len(runs) > 0 {
			recent[action.ID] = runs[:min(len(runs), runsPerAction)]
		}
	}
	return recent
}
