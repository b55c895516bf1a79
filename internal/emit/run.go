package emit

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/dflineage/dflineage/internal/sink"
	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/dataform"
)

// Invocation is a finished invocation, with the compilation that it ran.
type Invocation struct {
	dataform.Invocation
	// RunID identifies the parent of its actions' runs.
	RunID string
	// Ran has no jobs if the compilation has expired.
	Ran *Release
	// Fresh is false for a replay: this invocation, or a later one, was recorded before.
	Fresh bool
}

// Execution is one action's part in an invocation. Its Failure is empty unless SQL may be sent.
type Execution struct {
	dataform.Execution
	// Jobs are the action's, its own first. There are none if the compilation has expired.
	Jobs []*Job
	// BigQueryJob is project.location.id, if the action got as far as a job.
	BigQueryJob string

	step int
}

// Recorder writes invocations to a destination.
type Recorder struct {
	// Start and End, if set, come before and after the executions.
	Start, End func(*Invocation) error
	Execution  func(*Invocation, *Execution) error
}

// Record writes the runs, oldest first, and goes on where an earlier pass stopped.
func (p *Pass) Record(ctx context.Context, runs []sink.Invocation, recorder Recorder) {
	for _, run := range runs {
		var invocation *Invocation
		loaded := p.Do(ctx, func() (err error) {
			invocation, err = p.load(ctx, run)
			return err
		})
		if loaded && p.record(ctx, invocation, recorder) {
			p.outcome.Recorded = append(p.outcome.Recorded, run.ID)
			if invocation.End.After(p.memory.Recorded) {
				p.memory.Recorded = invocation.End
			}
			delete(p.memory.Partial, run.ID)
		}
	}
	if len(runs) > 0 { // what is no longer offered will never be finished
		oldest := slices.MinFunc(runs, func(a, b sink.Invocation) int { return cmp.Compare(a.ID, b.ID) })
		maps.DeleteFunc(p.memory.Partial, func(id string, _ bitset) bool { return id < oldest.ID })
	}
}

func (p *Pass) load(ctx context.Context, run sink.Invocation) (*Invocation, error) {
	release, err := run.Release(ctx)
	if err != nil {
		return nil, fmt.Errorf("loading the compilation of invocation %s: %w", run.ID, err)
	}
	invocation := &Invocation{Invocation: run.Invocation, RunID: UUID(p.Job.Environment.String(), run.ID), Ran: p.Live}
	if release != p.Job.Live {
		invocation.Ran = NewRelease(release)
	}
	if release == nil {
		p.Gap(lineage.Gap{
			Reason: lineage.NoCompilationResult, Subject: run.CompilationID,
			Detail: "the compilation of invocation " + run.ID + " has expired, so its runs carry no lineage",
		})
	}
	invocation.Start, invocation.End = span(run.Start, run.End, p.Job.Now)
	invocation.Fresh = invocation.End.After(p.memory.Recorded)
	return invocation, nil
}

func (p *Pass) record(ctx context.Context, invocation *Invocation, recorder Recorder) bool {
	const started = 0 // the step before the executions
	finished := p.memory.Partial[invocation.ID]
	around := func(write func(*Invocation) error) bool {
		return write == nil || p.Do(ctx, func() error { return write(invocation) })
	}
	if !finished.has(started) && !around(recorder.Start) {
		return false
	}
	finished.add(started)
	defer func() { p.memory.Partial[invocation.ID] = finished }()
	todo := slices.DeleteFunc(p.executions(invocation), func(e *Execution) bool { return finished.has(e.step) })
	return Each(ctx, p, "invocation "+invocation.ID, todo, func(e *Execution) error {
		err := recorder.Execution(invocation, e)
		if done(err) {
			p.mu.Lock()
			defer p.mu.Unlock()
			finished.add(e.step)
		}
		return err
	}) && around(recorder.End)
}

// executions returns the actions that ran in BigQuery, in the order in which they started.
func (p *Pass) executions(invocation *Invocation) []*Execution {
	actions := slices.SortedFunc(slices.Values(invocation.Actions), func(a, b dataform.Execution) int {
		if order := a.Start.Compare(b.Start); order != 0 {
			return order
		}
		return cmp.Compare(a.Target.String(), b.Target.String())
	})
	var executions []*Execution
	for i, action := range actions {
		e := &Execution{Execution: action, Jobs: invocation.Ran.Of(action.Target.String()), step: i + 1}
		neverStarted := e.State == dataform.Skipped || e.State == dataform.Cancelled && e.Start.IsZero()
		if neverStarted || e.Jobs == nil && (invocation.Ran.source != nil || e.JobID == "") {
			continue
		}
		e.Start, e.End = span(e.Start, e.End, invocation.End)
		if !p.Job.IncludeSQL {
			e.Failure = ""
		}
		if e.JobID != "" {
			e.BigQueryJob = p.Job.Environment.Repository.Project + "." + p.location(invocation, e) + "." + e.JobID
		}
		executions = append(executions, e)
	}
	return executions
}

func (p *Pass) location(invocation *Invocation, e *Execution) string {
	for _, release := range []*Release{invocation.Ran, p.Live} {
		if jobs := release.Of(e.Target.String()); jobs != nil {
			return release.Location(jobs[0])
		}
	}
	return p.Live.DefaultLocation()
}

// span fills in the times that Dataform left out, and gives them in UTC.
func span(start, end, otherwise time.Time) (time.Time, time.Time) {
	if end.IsZero() {
		end = otherwise
	}
	if start.IsZero() || start.After(end) {
		start = end
	}
	return start.UTC(), end.UTC()
}
