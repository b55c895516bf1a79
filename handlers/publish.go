package handlers

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/dflineage/dflineage/internal/sink"
	"github.com/dflineage/dflineage/internal/state"
	"github.com/dflineage/dflineage/lineage/dataform"
)

// A call is one sink's turn in a run.
type call struct {
	index    int // of the sink
	job      *sink.Job
	progress state.Sink
	// unoffered says that the sink is owed more runs than the job holds.
	unoffered bool

	outcome    sink.Result
	err        error
	remembered bool // the sink returned a memory, and it is stored
	took       time.Duration
}

// publish reads and analyzes the live release, and calls the sinks that are behind,
// all at once. A sink's failure goes into the report, and is no error here.
func (r *run) publish(ctx context.Context) error {
	v := r.view
	if !v.hasWork() {
		return nil
	}
	var live *sink.Release
	if v.status == released {
		err := guard(r.log, func() error { return r.read(ctx, v) })
		if r.outOfTime(ctx, err) {
			r.unfinished = true
			return nil
		}
		if err != nil {
			return err
		}
		live, v.record.Release = &r.inputs.Release, r.summary()
		v.markBehind()
	}
	calls := r.prepare(ctx, live)
	var group sync.WaitGroup
	for _, c := range calls {
		group.Go(func() {
			start := time.Now()
			c.err = guard(r.log, func() error { return r.call(ctx, c) })
			c.took = time.Since(start)
		})
	}
	group.Wait()
	for _, c := range calls {
		r.settle(ctx, c)
	}
	r.report.Diff = r.snapshot.diff
	return nil
}

// prepare returns a call for each sink that is due.
func (r *run) prepare(ctx context.Context, live *sink.Release) (calls []*call) {
	defer r.time("invocations")()
	past := newHistory(r, live)
	for _, i := range r.view.due() {
		c := &call{index: i, progress: r.view.record.Sinks[r.view.sinks[i]]}
		c.job = &sink.Job{
			Deployment:     r.config.Deployment,
			Environment:    r.env,
			Live:           live,
			Repair:         c.progress.Repair,
			DryRun:         r.report.DryRun,
			IncludeSQL:     r.config.IncludeSQL,
			Now:            r.now,
			WithRepository: r.withRepository,
			OnProgress:     r.opts.Progress,
		}
		if live == nil {
			c.progress.Owed = nil
		}
		c.job.Invocations, c.unoffered = past.offer(ctx, c.progress.Owed)
		c.progress.Owed = slices.DeleteFunc(slices.Clone(c.progress.Owed), past.expired)
		r.report.Invocations = max(r.report.Invocations, len(c.job.Invocations))
		calls = append(calls, c)
	}
	r.view.invocationsErr = errors.Join(r.view.invocationsErr, past.err)
	stopBy := r.stopBy() // only now, as reading the invocations took time
	for _, c := range calls {
		c.job.StopBy = stopBy
	}
	return calls
}

func (r *run) withRepository(ctx context.Context, do func(context.Context) error) error {
	if r.report.DryRun {
		return do(ctx)
	}
	return r.store.WithRepository(ctx, r.env.Repository, do)
}

func memoryFile(sinkName string) string { return "sinks/" + sinkName + ".json" }

// call hands a sink its job and its memory, and stores the memory that it returns.
func (r *run) call(ctx context.Context, c *call) (err error) {
	destination := r.sinks[c.index].Sink
	file := memoryFile(destination.Name())
	if c.progress.HasMemory {
		if err := r.store.Load(ctx, r.env, file, &c.job.Checkpoint); err != nil {
			return err
		}
	}
	c.outcome = destination.Publish(ctx, c.job)
	err = c.outcome.Err
	if c.job.DryRun {
		return err
	}
	// Progress is saved after the deadline too, but never over that of the lease's next holder.
	ctx, cancel := afterwards(ctx)
	defer cancel()
	withdrawn := c.job.Live == nil && (c.outcome.Status == sink.Done || c.outcome.Status == sink.Skipped)
	return errors.Join(err, r.lease.Hold(ctx, func(ctx context.Context) error {
		return r.remember(ctx, c, file, withdrawn)
	}))
}

func (r *run) remember(ctx context.Context, c *call, file string, withdrawn bool) error {
	memory := c.outcome.Checkpoint
	switch {
	case withdrawn:
		if err := r.store.Remove(ctx, r.env, file); err != nil {
			return err
		}
		c.progress.HasMemory = false
	case memory != nil:
		if !bytes.Equal(memory, c.job.Checkpoint) {
			if err := r.store.Save(ctx, r.env, file, memory); err != nil {
				return err
			}
		}
		c.remembered, c.progress.HasMemory = true, true
	}
	return nil
}

// settle works the outcome of a call into the record and the report.
func (r *run) settle(ctx context.Context, c *call) {
	name, outcome, progress := r.view.sinks[c.index], &c.outcome, c.progress
	busy := outcome.Status == sink.Blocked && c.err == nil
	unfinished := (outcome.Status == sink.Unfinished && c.err == nil) || busy || r.outOfTime(ctx, c.err)
	failed := c.err != nil && !unfinished
	done := !unfinished && !failed

	progress.Owed = slices.DeleteFunc(progress.Owed, func(inv dataform.Invocation) bool {
		return slices.Contains(outcome.Recorded, inv.ID)
	})
	// The rest follows at once only if the sink takes what it is offered.
	moreRuns := done && c.unoffered && (len(outcome.Recorded) > 0 || len(c.job.Invocations) == 0)
	if moreRuns && r.view.invocationsErr == nil {
		unfinished = true
	}

	progress.Due = !done || moreRuns
	if done {
		progress.Content, progress.Revisit = r.view.contentFor(name), outcome.Revisit
	}
	switch {
	case done || c.remembered: // its memory says how far it came
		progress.Repair = false
	case c.err != nil: // it may have written anything
		progress.Repair = true
	}
	progress.Skipped = clip(outcome.SkipReason, maxName)
	if done || len(outcome.Gaps) > 0 {
		progress.Gaps = sumUp(outcome.Gaps)
	}
	if done || outcome.Statements != nil {
		progress.Statements = outcome.Statements
	}
	r.view.record.Sinks[name] = progress
	r.unfinished = r.unfinished || unfinished
	r.progressed = r.progressed || done || busy || len(outcome.Changes)+len(outcome.Recorded) > 0

	r.report.Timings[name] = c.took.Milliseconds()
	r.report.addWrites(c.index, outcome.Changes)
	s := &r.report.Sinks[c.index]
	switch {
	case failed:
		s.Outcome, s.Error = Failed, clip(c.err.Error(), maxError)
		r.report.fail(fmt.Errorf("%s: %w", name, c.err))
	case outcome.SkipReason != "":
		s.Outcome = Skipped
	case c.job.DryRun:
		s.Outcome = Planned
	case unfinished:
		s.Outcome = Continued
	default:
		s.Outcome = Succeeded
	}
}
