package handlers

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/dflineage/dflineage/internal/errclass"
	"github.com/dflineage/dflineage/internal/sink"
	"github.com/dflineage/dflineage/internal/state"
	"github.com/dflineage/dflineage/lineage/dataform"
)

// run is one reconciliation of one environment.
type run struct {
	*Handlers
	env     dataform.Environment
	branch  string // if the environment follows one
	request state.Request
	now     time.Time
	budget  time.Duration // from now, or noDeadline
	log     *slog.Logger
	// sinks starts with the snapshot, and is in the order of the report's.
	sinks    []Destination
	snapshot *snapshotSink
	report   *Report

	stored bool         // the environment has state
	view   *view        // the latest, if it was whole
	lease  *state.Lease // once it is taken
	inputs *inputs      // of the live release, once read
	// unfinished says that time ran out, and progressed that the run got somewhere all the same.
	unfinished, progressed bool
	// again says that the environment needs another run at once.
	again bool
}

func (h *Handlers) newRun(work Work, budget time.Duration) *run {
	report := h.newReport(work.Trigger)
	report.Environment, report.DryRun = work.Environment.String(), work.DryRun || h.config.DryRun
	report.Outcome = Unchanged
	snapshot := &snapshotSink{objects: h.opts.State}
	r := &run{
		Handlers: h,
		env:      work.Environment,
		branch:   h.config.Branches[report.Environment],
		request:  work.request(report.Started),
		now:      report.Started,
		budget:   budget,
		log:      h.opts.Logger.With("environment", report.Environment),
		sinks:    slices.Concat([]Destination{{Sink: snapshot}}, h.opts.Sinks),
		snapshot: snapshot,
		report:   report,
	}
	if h.opts.Files {
		r.branch = "" // a file is live whatever was invoked
	}
	for _, d := range r.sinks {
		report.Sinks = append(report.Sinks, SinkReport{Name: d.Sink.Name(), Outcome: Unchanged})
	}
	return r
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

// reconcile looks first and takes the lease only if there is work, so that finding none costs no write.
func (r *run) reconcile(ctx context.Context) error {
	entry, err := r.store.Read(ctx, r.env)
	if err != nil {
		return err
	}
	r.stored = entry.Exists()
	if err := r.observe(ctx, entry.Record, entry.Outstanding(r.request)); err != nil {
		return err
	}
	if r.report.DryRun {
		return r.publish(ctx)
	}
	// While another run holds the lease, has died or is waiting, the record may not be the whole truth.
	doubtful := r.view.status == released && !entry.Idle()
	if !r.view.hasWork() && !doubtful {
		return r.noteCursors(ctx, entry)
	}

	r.lease, err = r.store.Acquire(ctx, entry, r.request)
	if err != nil {
		return err
	}
	defer r.lease.Close()
	err = r.lease.Hold(ctx, func(ctx context.Context) error {
		// Look again: a rollback since the first look finds the record in order, and leaves the rest to this run.
		if err := r.observe(ctx, r.lease.Record, r.lease.Request); err != nil {
			return err
		}
		return r.publish(ctx)
	})
	if errors.Is(err, state.ErrLeaseLost) {
		return err
	}
	return errors.Join(err, r.release(ctx))
}

// noteCursors saves the next run from reading other environments' invocations again.
func (r *run) noteCursors(ctx context.Context, entry state.Entry) error {
	was, is := &entry.Record, &r.view.record
	if r.view.status == absent || was.Branch == is.Branch && was.Cursor.Equal(is.Cursor) {
		return nil
	}
	return r.store.Note(ctx, entry, *is)
}

// release records how far the run came and frees the lease.
func (r *run) release(ctx context.Context) (err error) {
	ctx, cancel := afterwards(ctx)
	defer cancel()
	if r.view == nil {
		_, err = r.lease.Release(ctx, r.lease.Record, &r.lease.Request)
		return err
	}
	record := &r.view.record
	if err := r.keepSchemas(ctx, r.lease.Record.SavedSchemas != ""); err != nil {
		r.log.WarnContext(ctx, "the schemas will be read again", "error", err)
	}
	if r.unfinished && !r.progressed {
		record.Stalls++
	} else {
		record.Stalls = 0
	}
	if record.Stalls >= maxStalls {
		r.report.fail(errStalled)
	}

	var arrived bool
	// The deployment may have sinks that a command line sharing its state has not, and is then left to finish.
	allSinks := len(record.Sinks) == len(r.sinks) || r.report.Trigger != BySync
	if r.view.status == deleted && len(r.view.due()) == 0 && allSinks {
		arrived, err = r.forget(ctx)
	} else {
		arrived, err = r.lease.Release(ctx, *record, r.view.undone)
	}
	continues := r.unfinished && record.Stalls < maxStalls
	r.again = err == nil && (arrived || continues)
	return err
}

// forget deletes what is left of an environment that every sink has withdrawn.
func (r *run) forget(ctx context.Context) (arrived bool, err error) {
	for name, progress := range r.view.record.Sinks {
		if progress.HasMemory { // of a sink that is no longer set up
			if err := r.store.Remove(ctx, r.env, memoryFile(name)); err != nil {
				return false, err
			}
		}
	}
	return r.lease.Forget(ctx)
}

// conclude gives the report its outcome. A run without a view has an error.
func (r *run) conclude(err error) {
	report, v := r.report, r.view
	if v != nil {
		v.describe(report)
	}
	if errors.Is(err, sink.ErrBusy) {
		report.Outcome = Pending
		return
	}
	if v != nil {
		report.failWithGap(v.invocationsErr)
	}
	report.failWithGap(err)

	worked := slices.ContainsFunc(report.Sinks, SinkReport.worked)
	switch {
	case report.Outcome == Failed:
	case v.status == absent && report.Trigger.namedByPerson():
		report.fail(fmt.Errorf("environment %s: %w: there is no such release configuration", r.env, errclass.ErrNotFound))
	case v.status == absent || v.status == unreleased:
		report.Outcome = Skipped
	case report.DryRun && worked:
		report.Outcome = Planned
	case r.unfinished:
		report.Outcome = Continued
	case v.status == deleted:
		report.Outcome = Withdrawn
	case worked:
		report.Outcome = Succeeded
	}
}

// reached reports whether a moment had come when the run started. The zero time never comes.
func (r *run) reached(moment time.Time) bool { return !moment.IsZero() && !r.now.Before(moment) }

// time adds the time until done is called to a step's.
func (r *run) time(step string) (done func()) {
	start := time.Now()
	return func() { r.report.Timings[step] += time.Since(start).Milliseconds() }
}
