// Package sink is the contract between the reconciler and each destination of lineage.
//
// The reconciler hands a sink a [Job], and gets back a [Result] with one [Status]. A sink
// keeps nothing between calls but the checkpoint in its result. It may be killed at any
// request, and is then called again with the checkpoint from before.
package sink

import (
	"context"
	"encoding/json"
	"time"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/schema"
)

// Sink is a destination of lineage. It is safe for concurrent use.
type Sink interface {
	// Name names the sink in reports and stored state.
	Name() string
	// Publish makes the destination show the job's environment. When ctx ends, it
	// returns at once with what it has done so far.
	Publish(ctx context.Context, job *Job) Result
}

// Job is one environment to publish.
type Job struct {
	// Deployment and Environment stamp what a sink writes as ours.
	Deployment  string
	Environment dataform.Environment
	// Live is the live release. It is nil when the environment was deleted, and
	// what it published is to be withdrawn.
	Live *Release
	// Previous is the stored snapshot, if there is one. Only the sink that keeps it gets it, and drops it when done.
	Previous *lineage.Snapshot
	// HoldDeletions says that the release lacks so much that it may be a mistake. What is
	// new or changed is written, and what it lacks stays. Sinks ask [Job.MayDelete].
	HoldDeletions bool
	// Invocations are the finished ones that this sink has not recorded, oldest
	// first. A replay brings recorded ones again.
	Invocations []Invocation
	// Checkpoint is the one that the sink last returned, or nil.
	Checkpoint json.RawMessage
	// Repair says that the destination may not hold what the checkpoint says it does.
	Repair     bool
	DryRun     bool
	IncludeSQL bool
	Now        time.Time

	// StopBy is when to start no more work. Zero is never. Sinks ask [Job.ShouldStop].
	StopBy time.Time
	// Superseded is closed when a newer release is waiting for this job to end. It may be nil.
	Superseded <-chan struct{}
	// WithRepository runs do under the lease that a repository's environments share.
	// It waits for the lease until the job should stop, and then returns [ErrBusy].
	WithRepository func(ctx context.Context, do func(context.Context) error) error
	// OnCheckpoint may be nil. Sinks call [Job.SaveCheckpoint].
	OnCheckpoint func(context.Context, json.RawMessage) error
	// OnProgress may be nil. Sinks call [Job.Progress].
	OnProgress func(step string, done, total int)
}

// MayDelete reports whether the sink may delete what the live release lacks. Even then,
// an action that is [lineage.Action.Incomplete] keeps what it has.
func (j *Job) MayDelete() bool { return !j.HoldDeletions && (j.Live == nil || j.Live.Complete()) }

// ShouldStop reports whether the sink is to start no more work, and end as [Unfinished].
func (j *Job) ShouldStop() bool {
	select {
	case <-j.Superseded:
		return true
	default:
		return !j.StopBy.IsZero() && time.Now().After(j.StopBy)
	}
}

// Progress says what the sink is doing or waiting for, such as "writing fields". A sink
// calls it when a step starts, and after each answer from the destination that takes it
// forward. The total is 0 if it is unknown. It is safe for concurrent use.
//
// A user sees the latest step. A sink that does not call it for [MaxSilence] counts as
// hanging: its context ends, and the report names it and the step.
func (j *Job) Progress(step string, done, total int) {
	if j.OnProgress != nil {
		j.OnProgress(step, done, total)
	}
}

// SaveCheckpoint stores a checkpoint at once. A sink that cannot read its destination back
// calls it before it writes anything new, so that a killed run leaves nothing unaccounted for.
func (j *Job) SaveCheckpoint(ctx context.Context, checkpoint json.RawMessage) error {
	if j.OnCheckpoint == nil || j.DryRun {
		return nil
	}
	return j.OnCheckpoint(ctx, checkpoint)
}

// MaxSilence is how long a sink may go without progress.
const MaxSilence = 2 * time.Minute

// Release is an analyzed compilation.
type Release struct {
	Compilation dataform.Compilation
	Graph       *dataform.Graph
	Lineage     *lineage.Result
	// Schemas is what the analysis knew of BigQuery.
	Schemas *schema.Catalog
}

// Complete reports whether the compilation has no errors, which may hide actions.
func (r *Release) Complete() bool { return len(r.Graph.Errors) == 0 }

// Invocation is a finished workflow invocation.
type Invocation struct {
	dataform.Invocation
	// Release loads the compilation that ran. It is nil, with no error, if that has expired.
	Release func(context.Context) (*Release, error)
}
