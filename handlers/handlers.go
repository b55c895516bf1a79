// Package handlers holds the two functions. Dispatch turns an event into one piece
// of work for each environment that it concerns, and Reconcile brings every sink in
// line with one environment's live release.
//
// An event is only a hint. A run of Reconcile (reconcile.go) observes afresh what is live and
// what has run (observe.go), decides which sinks are behind (decide.go), calls them (call.go),
// and records how far each came (record.go). So duplicate, late and lost events all end in the
// same state. Everything outside is behind the interfaces of ports.go, and the command line
// runs the same code on files.
package handlers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/cloudevents/sdk-go/v2/event"

	"github.com/dflineage/dflineage/internal/errclass"
	"github.com/dflineage/dflineage/internal/parallel"
	"github.com/dflineage/dflineage/internal/snapshot"
	"github.com/dflineage/dflineage/internal/state"
)

// Options is what the handlers work with. Dispatch uses neither Metadata nor Sinks,
// and [Handlers.Sync] neither Queue nor Reporter.
type Options struct {
	Source   Source
	Metadata Metadata
	State    state.Objects
	Queue    Queue
	Reporter Reporter
	// Sinks are those besides the snapshot, which is always kept.
	Sinks []Destination
	// Version is the program's. A new one publishes again, as its analysis may differ.
	Version string
	// Logger and Progress may be nil. Progress is called concurrently.
	Logger   *slog.Logger
	Progress func(step string, done, total int)
}

// Handlers holds the functions. It is safe for concurrent use.
type Handlers struct {
	config Config
	opts   Options
	store  *state.Store
	// sinks starts with the snapshot, and is in the order of a report's.
	sinks   []Destination
	history History // nil if the source has none
	origins origins
}

// New returns the handlers for a valid config. It calls nothing.
func New(config Config, opts Options) *Handlers {
	opts.Logger = cmp.Or(opts.Logger, slog.New(slog.DiscardHandler))
	if opts.Progress == nil {
		opts.Progress = func(string, int, int) {}
	}
	history, _ := opts.Source.(History)
	snapshots := Destination{Sink: snapshot.Sink{Objects: opts.State}, KeepsSnapshot: true}
	return &Handlers{
		config: config, opts: opts, store: state.New(opts.State), history: history, origins: origins{history: history},
		sinks: append([]Destination{snapshots}, opts.Sinks...),
	}
}

func (h *Handlers) newPolicy(work Work, now time.Time) (policy, error) {
	p := policy{Config: h.config, now: now, version: h.opts.Version, bySync: work.Trigger == BySync}
	_, p.fromFiles = h.opts.Source.(Files)
	if h.history != nil {
		p.branch = h.config.Branches[work.Environment.String()]
	}
	for _, d := range h.sinks {
		if group := h.config.groupOf(work.Environment); d.KeepsSnapshot && group != work.Environment.Name {
			d.Settings = group // so that both groups learn of a move
		}
		settings, err := fingerprint(h.config.Deployment, h.config.IncludeSQL, d.Settings)
		if err != nil {
			return p, fmt.Errorf("the settings of %s: %w", d.Sink.Name(), err)
		}
		p.sinks = append(p.sinks, sinkPolicy{d.Sink.Name(), settings, d.KeepsSnapshot})
	}
	return p, nil
}

// Dispatch queues work for each environment that an event concerns. It returns an
// error only if the event should come again.
func (h *Handlers) Dispatch(ctx context.Context, e event.Event) error {
	d := &dispatch{Handlers: h, started: time.Now().UTC()}
	d.fail(scope{}, guard(h.opts.Logger, func() error {
		ctx, cancel := context.WithTimeout(ctx, h.config.Deadline*hardStopPercent/100)
		defer cancel()
		return d.fanOut(ctx, e)
	}))
	return h.deliver(ctx, d.reports...)
}

// Reconcile is [Handlers.Process] for the work in a Pub/Sub event.
func (h *Handlers) Reconcile(ctx context.Context, e event.Event) error {
	work, err := decodeWork(e)
	if err != nil {
		report := h.newReport("")
		report.fail(fmt.Errorf("event %.100q: %w: %w", e.ID(), errclass.ErrInvalid, err))
		return h.deliver(ctx, report)
	}
	return h.Process(ctx, work)
}

// Process reconciles one environment within the deadline, queues what is left and
// publishes the report. It returns an error only if the work should come again.
func (h *Handlers) Process(ctx context.Context, work Work) error {
	if work.Environment.Name == "" {
		return h.processGroup(ctx, work.Group)
	}
	budget := h.config.Deadline
	if deadline, ok := ctx.Deadline(); ok {
		budget = min(budget, time.Until(deadline))
	}
	r := h.newRun(work, budget)
	r.execute(ctx)
	if r.continues || r.workArrived {
		ctx, cancel := afterwards(ctx)
		defer cancel()
		r.report.Retry = false // the continuation tries again whatever failed
		next := Work{FormatVersion: messageVersion, Environment: work.Environment, Trigger: ByContinuation}
		if err := h.opts.Queue.Enqueue(ctx, next); err != nil {
			r.report.fail(fmt.Errorf("queueing the continuation: %w", err))
		}
	}
	r.report.trim()
	return h.deliver(ctx, r.report)
}

// Sync reconciles one environment to the end, with no deadline, and waits for a busy
// lease. It always returns a report, and an error if its outcome is [Failed].
func (h *Handlers) Sync(ctx context.Context, work Work) (*Report, error) {
	work.Trigger, work.CheckSnapshot = cmp.Or(work.Trigger, BySync), true
	var report *Report
	var leftGroup string
	for again := true; again; {
		r := h.newRun(work, noDeadline)
		r.execute(ctx)
		report, leftGroup = r.report.mergeEarlier(report), cmp.Or(leftGroup, r.leftGroup)
		if report.Outcome == Pending {
			r.log.WarnContext(ctx, "waiting for another run to finish with the environment")
			report.failWithGap(h.store.Wait(ctx, work.Environment))
		}
		// Work that arrived meanwhile may be a sync of a newer file, which ours must not undo.
		newerFile := r.policy.fromFiles && r.ending.superseded
		again = report.Outcome == Pending || r.continues && !newerFile || r.workArrived && !r.policy.fromFiles
		// Force and a replay are on record by now.
		work.Force, work.Since, work.Until = false, time.Time{}, time.Time{}
	}
	if !report.DryRun {
		if err := guard(h.opts.Logger, func() error {
			return h.syncGroups(ctx, leftGroup, h.config.groupOf(work.Environment))
		}); err != nil {
			report.fail(err)
		}
		report.trim()
	}
	return report, report.err
}

// deliver logs and publishes reports. It returns an error if the message that led to them should come again.
func (h *Handlers) deliver(ctx context.Context, reports ...*Report) error {
	ctx, cancel := afterwards(ctx)
	defer cancel()
	errs, err := parallel.Map(ctx, concurrentRequests, reports, func(report *Report) (retry, _ error) {
		report.log(ctx, h.opts.Logger)
		if err := h.opts.Reporter.Report(ctx, report); err != nil {
			h.opts.Logger.ErrorContext(ctx, "the report was not published", "environment", report.Environment,
				"error", err)
			return fmt.Errorf("publishing the report: %w", err), nil
		}
		if report.Retry {
			return report.err, nil
		}
		return nil, nil
	})
	return errors.Join(append(errs, err)...)
}
