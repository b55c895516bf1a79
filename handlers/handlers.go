// Package handlers holds the two functions. Dispatch turns an event into one piece
// of work for each environment that it concerns, and Reconcile brings every sink in
// line with one environment's live release.
//
// An event is only a hint. Reconcile reads afresh what is live and what has run, and
// compares that with what the state store says each sink was given, so duplicate,
// late and lost events all end in the same state. Everything outside is behind the
// interfaces of ports.go, and the command line runs the same code on files.
package handlers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/cloudevents/sdk-go/v2/event"
	"golang.org/x/sync/errgroup"

	"github.com/dflineage/dflineage/internal/errclass"
	"github.com/dflineage/dflineage/internal/state"
)

// Options is what the handlers work with. Dispatch uses neither Metadata nor Sinks,
// and [Handlers.Sync] neither Queue nor Reporter.
type Options struct {
	Source   Source
	Metadata Metadata
	// Files says that Source reads files. Their schemas can change under the same
	// compilation id, so every run reads them and compares their content.
	Files    bool
	State    state.Objects
	Queue    Queue
	Reporter Reporter
	Sinks    []Destination
	// Version is the program's. A new one publishes again, as its analysis may differ.
	Version string
	// Logger and Progress may be nil. Progress is called concurrently.
	Logger   *slog.Logger
	Progress func(step string, done, total int)
}

// Handlers holds the functions. It is safe for concurrent use.
type Handlers struct {
	config  Config
	opts    Options
	store   *state.Store
	origins origins
}

// New returns the handlers for a valid config. It calls nothing.
func New(config Config, opts Options) *Handlers {
	opts.Logger = cmp.Or(opts.Logger, slog.New(slog.DiscardHandler))
	if opts.Progress == nil {
		opts.Progress = func(string, int, int) {}
	}
	return &Handlers{config: config, opts: opts, store: state.New(opts.State), origins: origins{source: opts.Source}}
}

// Dispatch queues work for each environment that an event concerns. It returns an
// error only if the event should come again.
func (h *Handlers) Dispatch(ctx context.Context, e event.Event) error {
	d := &dispatch{Handlers: h}
	d.note(scope{}, guard(h.opts.Logger, func() error {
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
	budget := h.config.Deadline
	if deadline, ok := ctx.Deadline(); ok {
		budget = min(budget, time.Until(deadline))
	}
	r := h.newRun(work, budget)
	r.execute(ctx)
	if r.again {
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
	work.Trigger = cmp.Or(work.Trigger, BySync)
	var report *Report
	for again := true; again; {
		r := h.newRun(work, noDeadline)
		r.execute(ctx)
		report = r.report.following(report)
		if report.Outcome == Pending {
			r.log.WarnContext(ctx, "waiting for another run to release the environment")
			report.failWithGap(h.store.Wait(ctx, work.Environment))
		}
		// Work that arrived meanwhile may be a sync of a newer file, which ours must not undo.
		ours := r.again && (r.unfinished || !h.opts.Files)
		again = report.Outcome == Pending || ours && report.Outcome != Failed
		work = Work{Environment: work.Environment, Trigger: work.Trigger} // the rest of it is on record
	}
	if !report.DryRun {
		report.trim()
	}
	return report, report.err
}

// deliver logs and publishes reports. It returns an error if the message that led to them should come again.
func (h *Handlers) deliver(ctx context.Context, reports ...*Report) error {
	ctx, cancel := afterwards(ctx)
	defer cancel()
	errs := make([]error, len(reports))
	var group errgroup.Group
	group.SetLimit(concurrentRequests)
	for i, report := range reports {
		group.Go(func() error {
			report.log(ctx, h.opts.Logger)
			if err := h.opts.Reporter.Report(ctx, report); err != nil {
				h.opts.Logger.ErrorContext(ctx, "the report was not published", "environment", report.Environment,
					"error", err)
				errs[i] = fmt.Errorf("publishing the report: %w", err)
			} else if report.Retry {
				errs[i] = report.err
			}
			return nil
		})
	}
	_ = group.Wait() // every error is in errs
	return errors.Join(errs...)
}
