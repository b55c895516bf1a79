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

// history reads what finished invocations did, and the releases that they ran, once for all sinks.
type history struct {
	run   *run
	start time.Time
	// replies holds what the source answered for each invocation, and err why it is asked no more.
	replies map[string]executionsReply
	err     error

	// turn is a lock on past that a sink can stop waiting for.
	turn *semaphore.Weighted
	past []*sink.Release

	mu      sync.Mutex
	refused []error
}

type executionsReply struct {
	executions []dataform.Execution
	err        error // a permanent one
}

func newHistory(r *run) *history {
	return &history{
		run: r, start: time.Now(), replies: map[string]executionsReply{}, turn: semaphore.NewWeighted(1),
	}
}

// read returns the oldest pending invocations with their executions, as many as memory and time allow,
// the ids of those that have expired, and whether more can be read. One that is refused stays pending.
func (h *history) read(
	ctx context.Context, pending []dataform.Invocation, caller *monitor,
) (invocations []sink.Invocation, expired []string, more bool) {
	if h.run.history == nil {
		return nil, nil, false
	}
	size := 0
	for _, inv := range pending {
		if size >= executionsPerCall || !h.fetch(ctx, inv.ID) {
			return invocations, expired, true
		}
		reply := h.replies[inv.ID]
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
			return h.release(ctx, inv.CompilationID)
		}
		invocations = append(invocations, sink.Invocation{Invocation: inv, Release: release})
	}
	return invocations, expired, false
}

// fetch reads an invocation's executions unless it has, and reports whether there is a reply.
func (h *history) fetch(ctx context.Context, id string) bool {
	if _, known := h.replies[id]; known {
		return true
	}
	if h.err != nil || len(h.replies) > 0 && h.outOfTime() {
		return false
	}
	executions, err := h.run.history.Executions(ctx, h.run.env.Repository, id)
	if h.run.outOfTime(ctx, err) {
		return false
	}
	if err != nil {
		err = fmt.Errorf("reading invocation %s: %w", id, err)
		if !h.costsOnlyItself(err) {
			h.err = err
			return false
		}
	}
	h.replies[id] = executionsReply{executions, err}
	return true
}

// outOfTime reports whether to read no more invocations, so that sinks have time to record those that are read.
func (h *history) outOfTime() bool {
	return h.run.past(softStopPercent/2) || time.Since(h.start) > maxInvocationsTime && !h.run.report.DryRun
}

// costsOnlyItself reports whether an error says that one thing has expired or is refused, and notes a refusal.
func (h *history) costsOnlyItself(err error) bool {
	if isRefusal(err) {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.refused = append(h.refused, err)
	}
	return isRefusal(err) || errors.Is(err, errclass.ErrNotFound)
}

func (h *history) refusals() []error {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.refused)
}

// release analyzes a compilation that ran, or returns nil if it cannot be had. It is safe for concurrent use.
func (h *history) release(ctx context.Context, id string) (*sink.Release, error) {
	live := &h.run.release.Release
	if id == live.Compilation.ID {
		return live, nil
	}
	if err := h.turn.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer h.turn.Release(1)
	for _, release := range h.past {
		if release.Compilation.ID == id {
			return release, nil
		}
	}
	if len(h.past) == pastReleasesKept {
		h.past = slices.Delete(h.past, 0, 1)
	}
	release, err := h.run.readGraph(ctx, id)
	if h.costsOnlyItself(err) {
		return nil, nil
	}
	if err == nil {
		err = h.run.analyze(ctx, release, live.Schemas, func() bool { return false })
	}
	if err != nil {
		return nil, err
	}
	h.past = append(h.past, release)
	return release, nil
}
