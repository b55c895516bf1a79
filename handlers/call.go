package handlers

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/dflineage/dflineage/internal/parallel"
	"github.com/dflineage/dflineage/internal/sink"
	"github.com/dflineage/dflineage/internal/state"
)

// A call is one call of a sink's Publish, with its job and its result.
type call struct {
	callResult
	sink    sink.Sink
	job     *sink.Job
	monitor *monitor
	stored  storedCheckpoint
	took    time.Duration
}

// callSinks calls the sinks that are due, all at once. A sink's failure goes into the report, and is no error here.
func (r *run) callSinks(ctx context.Context) {
	due := r.plan.due()
	if r.ending.stoppedReading || len(due) == 0 {
		return
	}
	calls, reader := r.prepareCalls(ctx, due)
	ctx, superseded, stop := r.yieldWhenSuperseded(ctx)
	defer stop()

	stopBy := r.stopBy() // only now, as reading the invocations took time
	review := func() error { return nil }
	if r.plan.intent == publish {
		review = r.reviewTask(ctx)
	}
	reviewed := make(chan struct{})
	tasks := []func() error{func() error {
		defer close(reviewed)
		return review()
	}}
	for _, c := range calls {
		c.job.StopBy, c.job.Superseded = stopBy, superseded
		tasks = append(tasks, func() error {
			if r.sinks[c.index].KeepsSnapshot {
				<-reviewed // the review and the page each need much memory, so they take turns
				defer r.tellGroup(ctx, c)
			}
			r.call(ctx, c)
			return nil
		})
	}
	// Each task ends with the context by itself, and must start even if that has ended.
	r.report.failWithGap(parallel.ForEach(context.WithoutCancel(ctx), len(tasks), tasks,
		func(task func() error) error { return task() }))

	r.ending.superseded, r.ending.invocationsErr = isClosed(superseded), reader.err
	r.report.addRefusals(reader.refusals())
	for _, c := range calls {
		c.stored.locked(func() { c.hasCheckpoint, c.newCheckpoint = c.stored.mayExist, c.stored.isNew })
		c.invocationsUnread = c.hasMoreInvocations && reader.err != nil
		r.ending.calls = append(r.ending.calls, c.callResult)
		r.report.addCall(&c.callResult, c.took)
	}
}

// prepareCalls makes a job for each sink that is due, with as many of its pending invocations as fit.
func (r *run) prepareCalls(ctx context.Context, due []int) (calls []*call, _ *invocationReader) {
	defer r.time("invocations")()
	reader := newInvocationReader(r)
	for _, i := range due {
		name := r.policy.sinks[i].name
		recorded := r.plan.record.Sinks[name]
		c := &call{sink: r.sinks[i].Sink, monitor: newMonitor(name, r.log, r.opts.Progress)}
		c.index, c.stored.mayExist, c.Status = i, recorded.HasCheckpoint, sink.Unfinished
		c.job = &sink.Job{
			Deployment: r.config.Deployment, Environment: r.env, HoldDeletions: r.plan.holdDeletions,
			Repair: recorded.Repair, DryRun: r.report.DryRun, IncludeSQL: r.config.IncludeSQL, Now: r.policy.now,
			OnProgress: c.monitor.progress,
			OnCheckpoint: func(ctx context.Context, text json.RawMessage) error {
				return r.saveCheckpoint(ctx, c, text)
			},
			WithRepository: func(ctx context.Context, do func(context.Context) error) error {
				return r.withRepository(ctx, c, do)
			},
		}
		if r.plan.intent == publish {
			c.job.Live = &r.release.Release
			if r.sinks[i].KeepsSnapshot {
				c.job.Previous = r.release.previous
			}
			pending := r.plan.invocationsToSend(name)
			c.job.Invocations, c.expired, c.hasMoreInvocations = reader.read(ctx, pending, c.monitor)
		}
		r.report.Invocations = max(r.report.Invocations, len(c.job.Invocations))
		calls = append(calls, c)
	}
	return calls, reader
}

// call hands a sink its job and its checkpoint, and stores the checkpoint that it returns.
func (r *run) call(ctx context.Context, c *call) {
	start := time.Now()
	err := r.loadCheckpoint(ctx, c)
	c.Result = sink.Result{}.End(err)
	if err == nil {
		c.Result = c.monitor.watch(ctx, c.sink, c.job)
	}
	if c.Status == sink.Failed && !errors.Is(c.Err, errHanging) && r.outOfTime(ctx, c.Err) {
		c.Result = c.End(sink.ErrStopped)
	}
	// A sink that recorded none of its invocations gets no continuation for more, which would loop forever.
	c.hasMoreInvocations = c.hasMoreInvocations && (len(c.Recorded) > 0 || len(c.job.Invocations) == 0)

	if !r.report.DryRun {
		if err := r.keepCheckpoint(ctx, c); err != nil {
			if !errors.Is(err, state.ErrLeaseLost) { // which is then also why the sink failed
				err = errors.Join(c.Err, err)
			}
			c.Result = c.End(err)
			c.Checkpoint = nil
		}
	}
	c.took = time.Since(start)
}

func (r *run) withRepository(ctx context.Context, c *call, do func(context.Context) error) error {
	if r.report.DryRun {
		return do(ctx)
	}
	giveUp := func() bool {
		c.job.Progress("waiting for another environment of the repository", 0, 0)
		return c.job.ShouldStop()
	}
	return r.store.WithRepository(ctx, r.env.Repository, giveUp, do)
}

// yieldWhenSuperseded makes a run give way to a newer release, so that a slow sink does not keep that release from
// the other sinks. Once one is waiting and minTurn has passed, it closes superseded. After timeToStop more, it
// ends the context.
func (r *run) yieldWhenSuperseded(ctx context.Context) (_ context.Context, superseded <-chan struct{}, stop func()) {
	if r.lease == nil {
		return ctx, nil, func() {}
	}
	ctx, cancel := context.WithCancelCause(ctx)
	yield, turnEnds := make(chan struct{}), time.Now().Add(minTurn)
	go func(lease *state.Lease) {
		select {
		case <-lease.Superseded:
		case <-ctx.Done():
		}
		if sleep(ctx, time.Until(turnEnds)) {
			close(yield)
			sleep(ctx, timeToStop)
			cancel(errOutOfTime)
		}
	}(r.lease)
	return ctx, yield, func() { cancel(nil) }
}

// sleep reports whether the time passed before the context ended.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
