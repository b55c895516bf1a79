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
	"github.com/dflineage/dflineage/internal/errclass"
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
	live   map[*emit.Task]process
	isLive map[processKey]bool

	mu sync.Mutex
	// These places have refused a write, or a withdrawal, and are not asked again in this pass.
	unwritable, undeletable map[place]bool
	skipReason              string // of the first refusal
}

// Publish brings Google up to the job's live release, and records its invocations. A
// failure of the API fails no run: it gives a skip_reason, a gap and another try.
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
	p.declare(ctx)
	pass.Record(ctx, slices.DeleteFunc(slices.Clone(job.Invocations), p.expired), emit.Recorder{
		Run: func(in *emit.Invocation, r *emit.Run) error { return p.record(ctx, in, r) },
	})
	p.withdraw(ctx)
	return p.end(ctx)
}

func (c *Client) newPublisher(pass *emit.Pass) *publisher {
	p := &publisher{
		session: c.newSession(), Pass: pass,
		live: map[*emit.Task]process{}, isLive: map[processKey]bool{},
		unwritable: map[place]bool{}, undeletable: map[place]bool{},
	}
	p.log = c.logFor(pass.Job)
	for _, t := range pass.Live.All {
		process := newProcess(pass.Job, t)
		p.live[t], p.isLive[process.processKey] = process, true
		if sent, known := pass.Get(process.short()); known {
			pass.Set(process.short(), process.entry(sent.Digest)) // an early version stored no notes
		}
	}
	return p
}

func (c *Client) logFor(job *sink.Job) *slog.Logger {
	return c.log.With("environment", job.Environment.String())
}

// expired reports whether Google would drop an invocation's runs as soon as it got them.
func (p *publisher) expired(in sink.Invocation) bool {
	return !in.End.IsZero() && p.Job.Now.Sub(in.End) > retention
}

func (p *publisher) end(ctx context.Context) sink.Result {
	p.RevisitBy(p.Job.Now.Truncate(period).Add(period))
	result, err := p.End()
	if p.Job.DryRun {
		result.SkipReason, result.Revisit = p.skip(ctx, p.Job, skipDryRun).SkipReason, time.Time{}
		return result.End(err)
	}
	for _, in := range p.Job.Invocations {
		if p.expired(in) {
			result.Recorded = append(result.Recorded, in.ID)
		}
	}
	result.SkipReason = p.skipReason
	interrupted := errors.Is(err, sink.ErrStopped) || ctx.Err() != nil || errors.Is(err, errclass.ErrInternal)
	if _, reported := errors.AsType[*setupError](err); err != nil && !reported && !interrupted {
		result.SkipReason = cmp.Or(result.SkipReason, skipWriteFailed)
		p.log.WarnContext(ctx, "Data Lineage lacks some lineage", "skip_reason", skipWriteFailed, "error", err)
		result.Gaps = append(result.Gaps, lineage.Gap{
			Reason: lineage.ResourceUnavailable, Detail: "Data Lineage: " + err.Error(),
		})
	}
	if result.SkipReason != "" {
		result.Revisit = p.Job.Now // the next tick or sync tries again
	}
	if p.Job.Live == nil { // no later call would finish the withdrawal
		result.Revisit = time.Time{}
	} else if !interrupted {
		err = nil
	}
	return result.End(err)
}

// skip is the result of a job that is not published. Its invocations count as recorded.
func (c *Client) skip(ctx context.Context, job *sink.Job, reason string) sink.Result {
	switch reason {
	case NotEnabled:
	case skipGraphFile:
		c.logFor(job).InfoContext(ctx, "Skipped lineage emission: pass --emit-lineage to send a graph file to Google",
			"skip_reason", reason)
	default:
		c.logFor(job).InfoContext(ctx, "Skipped lineage emission", "skip_reason", reason)
	}
	result := sink.Result{Status: sink.Skipped, SkipReason: reason}
	for _, in := range job.Invocations {
		if !job.DryRun {
			result.Recorded = append(result.Recorded, in.ID)
		}
	}
	return result
}
