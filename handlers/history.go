package handlers

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/dflineage/dflineage/internal/errclass"
	"github.com/dflineage/dflineage/internal/sink"
	"github.com/dflineage/dflineage/lineage/dataform"
)

// These bound the memory that past invocations take.
const (
	executionsPerCall = 50_000
	pastReleasesKept  = 2
)

// invocationReader reads what finished invocations did, and the releases that they ran, once for all sinks.
type invocationReader struct {
	run   *run
	start time.Time
	// replies holds what the source answered for each invocation, and err why it is asked no more.
	replies map[string]executionsReply
	err     error

	// pastLock is a lock on past that a sink can stop waiting for.
	pastLock *semaphore.Weighted
	past     []*sink.Release

	mu      sync.Mutex
	refused []error
}

type executionsReply struct {
	executions []dataform.Execution
	err        error // a permanent one
}

func newInvocationReader(r *run) *invocationReader {
	return &invocationReader{
		run: r, start: time.Now(), replies: map[string]executionsReply{}, pastLock: semaphore.NewWeighted(1),
	}
}

// read returns the oldest pending invocations with their executions, as many as memory and time allow,
// the ids of those that have expired, and whether more can be read. One that is refused stays pending.
func (ir *invocationReader) read(
	ctx context.Context, pending []dataform.Invocation, caller *monitor,
) (invocations []sink.Invocation, expired []string, more bool) {
	if ir.run.history == nil {
		return nil, nil, false
	}
	size := 0
	for _, inv := range pending {
		if size >= executionsPerCall || !ir.fetch(ctx, inv.ID) {
			return invocations, expired, true
		}
		reply := ir.replies[inv.ID]
		if errors.Is(reply.err, errclass.ErrNotFound) {
			expired = append(expired, inv.ID)
		}
		if reply.err != nil {
			continue
		}
		inv.Actions = reply.executions
		size += len(inv.Actions)
		release := func(ctx context.Context) (*sink.Release, error) {
			defer caller.pause()()
			return ir.release(ctx, inv.CompilationID)
		}
		invocations = append(invocations, sink.Invocation{Invocation: inv, Release: release})
	}
	return invocations, expired, false
}

// fetch reads an invocation's executions unless it has, and reports whether there is a reply.
func (ir *invocationReader) fetch(ctx context.Context, id string) bool {
	if _, known := ir.replies[id]; known {
		return true
	}
	if ir.err != nil || len(ir.replies) > 0 && ir.outOfTime() {
		return false
	}
	executions, err := ir.run.history.Executions(ctx, ir.run.env.Repository, id)
	if ir.run.outOfTime(ctx, err) {
		return false
	}
	if err != nil {
		err = fmt.Errorf("reading invocation %s: %w", id, err)
		if !ir.skippable(err) {
			ir.err = err
			return false
		}
	}
	ir.replies[id] = executionsReply{executions, err}
	return true
}

// outOfTime reports whether to read no more invocations, so that sinks have time to record those that are read.
func (ir *invocationReader) outOfTime() bool {
	return ir.run.past(softStopPercent/2) || time.Since(ir.start) > maxInvocationsTime && !ir.run.report.DryRun
}

// skippable reports whether an error concerns only one invocation or compilation, which has expired or is refused,
// so that the others can still be read. It keeps a refusal for the report.
func (ir *invocationReader) skippable(err error) bool {
	if isRefusal(err) {
		ir.mu.Lock()
		defer ir.mu.Unlock()
		ir.refused = append(ir.refused, err)
	}
	return isRefusal(err) || errors.Is(err, errclass.ErrNotFound)
}

func (ir *invocationReader) refusals() []error {
	ir.mu.Lock()
	defer ir.mu.Unlock()
	return slices.Clone(ir.refused)
}

// release analyzes a compilation that ran, or returns nil if it cannot be had. It is safe for concurrent use.
func (ir *invocationReader) release(ctx context.Context, id string) (*sink.Release, error) {
	live := &ir.run.release.Release
	if id == live.Compilation.ID {
		return live, nil
	}
	if err := ir.pastLock.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer ir.pastLock.Release(1)
	for _, release := range ir.past {
		if release.Compilation.ID == id {
			return release, nil
		}
	}
	if len(ir.past) == pastReleasesKept {
		ir.past = slices.Delete(ir.past, 0, 1)
	}
	release, err := ir.run.readGraph(ctx, id)
	if ir.skippable(err) {
		return nil, nil
	}
	if err == nil {
		err = ir.run.analyze(ctx, release, live.Schemas, func() bool { return false })
	}
	if err != nil {
		return nil, err
	}
	ir.past = append(ir.past, release)
	return release, nil
}
