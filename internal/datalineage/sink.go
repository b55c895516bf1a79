package datalineage

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/dflineage/dflineage/internal/emit"
	"github.com/dflineage/dflineage/internal/sink"
	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/dataform"
)

const (
	day       = 24 * time.Hour
	retention = 30 * day
	// Live links are written anew in each period, which ends well before Google drops them.
	period  = 21 * day
	workers = 16
)

// Name names the sink in reports.
func (*Client) Name() string { return "datalineage" }

// publisher is one call of Publish.
type publisher struct {
	*session
	*emit.Pass
	live    map[*emit.Job]process
	isLive  map[processKey]bool
	revisit time.Time

	mu sync.Mutex
	// The breakers: places that take no writes, and places that allow no withdrawal.
	closed, undeletable map[place]bool
	tripped             string // the first skip_reason
}

// Publish records the job's runs, and brings Google up to its live release. It is
// fail-open: trouble with the API is a skip_reason, a gap and another try.
func (c *Client) Publish(ctx context.Context, job *sink.Job) sink.Result {
	var graph *dataform.Graph
	if job.Live != nil {
		graph = job.Live.Graph
	}
	switch on, whyNot := c.config.decide(graph, len(job.Checkpoint) > 0); {
	case !on:
		return c.skip(ctx, job, whyNot)
	case !job.DryRun && !c.config.mayCallGoogle():
		return c.skip(ctx, job, skipGraphFile)
	}
	pass, err := emit.Begin(job, workers)
	if err != nil {
		return sink.Result{}.End(err)
	}
	p := c.newPublisher(pass)
	recent := slices.DeleteFunc(slices.Clone(job.Invocations), p.lapsed)
	p.declare(ctx)
	pass.Record(ctx, recent, p.recorder(ctx))
	p.withdraw(ctx)
	return p.end(ctx)
}

func (c *Client) newPublisher(pass *emit.Pass) *publisher {
	p := &publisher{
		session: c.newSession(), Pass: pass,
		live: map[*emit.Job]process{}, isLive: map[processKey]bool{},
		closed: map[place]bool{}, undeletable: map[place]bool{},
		revisit: pass.Job.Now.Truncate(period).Add(period),
	}
	p.log = c.logFor(pass.Job)
	for _, job := range pass.Live.Jobs {
		process := newProcess(pass.Job, pass.Live, job)
		p.live[job], p.isLive[process.processKey] = process, true
	}
	return p
}

func (c *Client) logFor(job *sink.Job) *slog.Logger {
	return c.log.With("environment", job.Environment.String())
}

// lapsed reports whether Google would drop a run as soon as it got it.
func (p *publisher) lapsed(run sink.Invocation) bool {
	return !run.End.IsZero() && p.Job.Now.Sub(run.End) > retention
}

func (p *publisher) revisitBy(t time.Time) {
	if t.Before(p.revisit) {
		p.revisit = t
	}
}

func (p *publisher) end(ctx context.Context) sink.Result {
	outcome, err := p.End()
	if p.Job.DryRun {
		outcome.SkipReason = p.skip(ctx, p.Job, skipDryRun).SkipReason
		return outcome.End(err)
	}
	for _, run := range p.Job.Invocations {
		if p.lapsed(run) {
			outcome.Recorded = append(outcome.Recorded, run.ID)
		}
	}
	outcome.SkipReason = p.tripped
	stopped := errors.Is(err, sink.ErrStopped)
	if _, reported := errors.AsType[*setupError](err); err != nil && !reported && !stopped {
		outcome.SkipReason = cmp.Or(outcome.SkipReason, skipWriteFailed)
		p.log.WarnContext(ctx, "Data Lineage lacks some lineage", "skip_reason", skipWriteFailed, "error", err)
		outcome.Gaps = append(outcome.Gaps, lineage.Gap{
			Reason: lineage.ResourceUnavailable, Detail: "Data Lineage: " + err.Error(),
		})
	}
	if outcome.SkipReason != "" {
		p.revisitBy(p.Job.Now) // the next tick or sync tries again
	}
	if p.Job.Live == nil { // no later call would finish the withdrawal
		return outcome.End(err)
	}
	outcome.Revisit = p.revisit
	if stopped {
		return outcome.End(err)
	}
	return outcome.End(ctx.Err())
}

// skip is the outcome of a job that is not published. Its runs are not offered again.
func (c *Client) skip(ctx context.Context, job *sink.Job, reason string) sink.Result {
	switch reason {
	case NotEnabled:
	case skipGraphFile:
		c.logFor(job).InfoContext(ctx, "Skipped lineage emission: pass --emit-lineage to send a graph file to Google",
			"skip_reason", reason)
	default:
		c.logFor(job).InfoContext(ctx, "Skipped lineage emission", "skip_reason", reason)
	}
	outcome := sink.Result{Status: sink.Skipped, SkipReason: reason}
	for _, run := range job.Invocations {
		if !job.DryRun {
			outcome.Recorded = append(outcome.Recorded, run.ID)
		}
	}
	return outcome
}
