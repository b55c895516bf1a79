package handlers

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/dflineage/dflineage/internal/parallel"
	"github.com/dflineage/dflineage/internal/sink"
	"github.com/dflineage/dflineage/internal/state"
	"github.com/dflineage/dflineage/lineage/dataform"
)

// A run is one reconciliation of one environment. It does the reading and the writing, and
// leaves each decision to [decide] and [nextRecord].
type run struct {
	*Handlers
	work   Work
	env    dataform.Environment
	policy policy
	budget time.Duration // from the run's start, or noDeadline
	log    *slog.Logger
	report *Report
	// timingsMu guards the report's timings while the sinks run.
	timingsMu sync.Mutex

	lease   *state.Lease // once it is taken
	plan    *plan        // the latest, unless observing failed
	release *release     // the live one, once it is read
	ending  ending

	// continues says that work is left for a run that follows at once, and
	// workArrived that another run found the lease held and left its work on record.
	continues, workArrived bool
	// leftGroup is the group that the environment was in before this run changed its snapshot.
	leftGroup string
}

func (h *Handlers) newRun(work Work, budget time.Duration) *run {
	report := h.newReport(work.Trigger)
	report.Environment, report.DryRun = work.Environment.String(), work.DryRun || h.config.DryRun
	report.Outcome = Unchanged
	for _, d := range h.sinks {
		report.Sinks = append(report.Sinks, SinkReport{Name: d.Sink.Name(), Outcome: Unchanged})
	}
	return &run{
		Handlers: h, work: work, env: work.Environment, budget: budget, report: report,
		log: h.opts.Logger.With("environment", report.Environment),
	}
}

// execute reconciles, and fills in the report whatever happens.
func (r *run) execute(ctx context.Context) {
	if r.budget != noDeadline {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadlineCause(ctx, r.after(hardStopPercent), errOutOfTime)
		defer cancel()
	}
	done := r.time("total")
	r.conclude(guard(r.log, func() error { return r.reconcile(ctx) }))
	done()
}

// reconcile plans first and takes the lease only if there is work, so that finding none costs no write.
func (r *run) reconcile(ctx context.Context) (err error) {
	if r.policy, err = r.newPolicy(r.work, r.report.Started); err != nil {
		return err
	}
	entry, err := r.store.Read(ctx, r.env)
	if err != nil {
		return err
	}
	request := r.work.request(r.policy.now)
	if err := r.makePlan(ctx, entry.Record, entry.Exists(), entry.Outstanding(request)); err != nil {
		return err
	}
	switch {
	case r.report.DryRun:
		r.callSinks(ctx)
		return nil
	case !r.plan.needsLease(entry.Idle()):
		return r.saveCursors(ctx, entry)
	}

	request.Compilation = r.plan.seen.compilation
	r.lease, err = r.store.Acquire(ctx, entry, request)
	if err != nil {
		return err
	}
	defer r.lease.Close()
	if !r.lease.Uncontested || r.lease.Request.Replay != r.plan.request.Replay {
		r.plan, r.release = nil, nil // another run may have changed what they rest on
	}
	err = r.lease.Do(ctx, func(ctx context.Context) error {
		// Plan again. If the release was rolled back since the first plan, the run for that event found
		// the record up to date and ended, so nothing would undo a stale release published now.
		if err := r.makePlan(ctx, r.lease.Record, entry.Exists(), r.lease.Request); err != nil {
			return err
		}
		r.callSinks(ctx)
		return nil
	})

	ctx, cancel := afterwards(ctx)
	defer cancel()
	if !errors.Is(err, state.ErrLeaseLost) {
		err = errors.Join(err, r.endLease(ctx))
	}
	if errors.Is(err, state.ErrLeaseLost) {
		return errors.Join(err, r.store.RequestRepair(ctx, r.env))
	}
	return err
}

// makePlan observes and decides, and reads the live release if the decision depends on it. It writes nothing.
func (r *run) makePlan(ctx context.Context, record state.Record, stored bool, request state.Request) error {
	var earlier *observation
	if r.plan != nil {
		earlier, r.plan = &r.plan.seen, nil
	}
	seen, err := r.observe(ctx, record, stored, request, earlier)
	if err != nil {
		return err
	}
	r.plan = decide(r.policy, record, seen, request)

	// Reading from Dataform is costly, so it waits for the lease. Files are read at once, since
	// nothing else tells whether they have changed.
	if r.plan.needsRelease && (r.lease != nil || r.report.DryRun || r.policy.fromFiles) {
		err := guard(r.log, func() error { return r.readRelease(ctx, &record) })
		if r.outOfTime(ctx, err) && r.lease != nil {
			r.ending.stoppedReading = true
			return nil
		}
		if err != nil {
			return err
		}
		seen.release, seen.loss = &r.release.summary, r.release.loss
		r.plan = decide(r.policy, record, seen, request)
	}
	if refusal := r.plan.refusal; refusal != nil {
		r.plan = nil
		return refusal
	}
	return nil
}

// saveCursors stores how far the invocations were read, in a run that found no work. The next run then need not
// read those of the repository's other environments again.
func (r *run) saveCursors(ctx context.Context, entry state.Entry) error {
	was, is := entry.Record, r.plan.record
	if r.plan.intent == ignore || was.Branch == is.Branch && was.Cursor.Equal(is.Cursor) {
		return nil
	}
	was.Branch, was.Cursor = is.Branch, is.Cursor
	return r.store.TryStore(ctx, entry, was)
}

// endLease records how far the run came, and frees the lease.
func (r *run) endLease(ctx context.Context) (err error) {
	if r.plan == nil {
		request := state.Request{Force: r.lease.Request.Force, Replay: r.lease.Request.Replay}
		_, err = r.lease.End(ctx, r.lease.Record, &request)
		return err
	}
	r.saveSchemas(ctx)
	next := nextRecord(r.plan, r.ending)
	if next.stalled {
		r.report.fail(stallError(r.plan, r.ending))
	}
	if next.forget {
		r.workArrived, err = r.forget(ctx, next.record)
	} else {
		r.workArrived, err = r.lease.End(ctx, next.record, next.leftOver)
	}
	r.continues, r.workArrived = next.continues && err == nil, r.workArrived && err == nil
	return err
}

// forget deletes the stored state of a deleted environment, once every sink has withdrawn what it published.
func (r *run) forget(ctx context.Context, record state.Record) (workArrived bool, err error) {
	for name, s := range record.Sinks {
		if s.HasCheckpoint { // of a sink that is no longer set up
			if err := r.store.Remove(ctx, r.env, checkpointFile(name)); err != nil {
				return false, err
			}
		}
	}
	return r.lease.Forget(ctx)
}

// conclude gives the report its outcome. A run without a plan has an error.
func (r *run) conclude(err error) {
	if r.plan != nil {
		r.report.describe(r.plan, nextRecord(r.plan, r.ending).record)
	}
	if errors.Is(err, sink.ErrBusy) {
		r.report.Outcome = Pending
		return
	}
	if r.plan != nil {
		r.report.failWithGap(errors.Join(r.plan.seen.invocationsErr, r.ending.invocationsErr))
	}
	r.report.failWithGap(err)
	if r.report.Outcome != Failed {
		r.report.setOutcome(r.plan, r.ending.unfinished())
	}
}

// time adds the time until done is called to a step's.
func (r *run) time(step string) (done func()) {
	start := time.Now()
	return func() { r.addTime(step, time.Since(start)) }
}

// addTime is safe for concurrent use, as sinks load past releases while they run.
func (r *run) addTime(step string, d time.Duration) {
	r.timingsMu.Lock()
	defer r.timingsMu.Unlock()
	r.report.Timings[step] += d.Milliseconds()
}

// guard turns a panic into an error, and logs the stack of any panic behind the error.
func guard(log *slog.Logger, do func() error) error {
	err := parallel.Guard(do)
	if panicked, ok := errors.AsType[*parallel.PanicError](err); ok {
		log.Error("recovered from a panic", "error", panicked, "stack", panicked.Stack)
	}
	return err
}
