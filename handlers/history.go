package handlers

import (
	"context"
	"errors"
	"fmt"
	"slices"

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

// history reads what finished invocations did, once for all sinks.
type history struct {
	run  *run
	live *sink.Release
	// executions has a nil entry for an invocation that the source does not have.
	executions map[string][]dataform.Execution
	err        error

	// turn is a lock on past that a sink can stop waiting for.
	turn *semaphore.Weighted
	past []*sink.Release
}

func newHistory(r *run, live *sink.Release) *history {
	return &history{run: r, live: live, executions: map[string][]dataform.Execution{}, turn: semaphore.NewWeighted(1)}
}

// offer returns the oldest owed runs, as many as memory and time allow, and whether
// more are left to offer. After a failure it offers only what it has read.
func (h *history) offer(ctx context.Context, owed []dataform.Invocation) (runs []sink.Invocation, more bool) {
	size := 0
	for _, inv := range owed {
		_, known := h.executions[inv.ID]
		if size >= executionsPerCall || !known && !h.fetch(ctx, inv.ID) {
			return runs, true
		}
		inv.Actions = h.executions[inv.ID]
		if inv.Actions == nil {
			continue
		}
		size += len(inv.Actions)
		runs = append(runs, sink.Invocation{Invocation: inv, Release: func(ctx context.Context) (*sink.Release, error) {
			return h.release(ctx, inv.CompilationID)
		}})
	}
	return runs, false
}

// expired reports whether an invocation is gone for good. That files lack one of Dataform's says nothing.
func (h *history) expired(inv dataform.Invocation) bool {
	executions, known := h.executions[inv.ID]
	return known && executions == nil && !h.run.opts.Files
}

// fetch reads an invocation's executions, and reports whether it got an answer.
func (h *history) fetch(ctx context.Context, id string) bool {
	if h.err != nil || len(h.executions) > 0 && h.run.past(historyPercent) {
		return false
	}
	executions, err := h.run.opts.Source.Executions(ctx, h.run.env.Repository, id)
	switch {
	case errors.Is(err, errclass.ErrNotFound):
		h.executions[id] = nil
	case err != nil:
		h.err = fmt.Errorf("reading invocation %s: %w", id, err)
	default:
		h.executions[id] = append([]dataform.Execution{}, executions...) // never nil
	}
	return h.err == nil
}

// release analyzes the compilation that ran. It is safe for concurrent use.
func (h *history) release(ctx context.Context, id string) (*sink.Release, error) {
	if id == h.live.Compilation.ID {
		return h.live, nil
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
	in, err := h.run.readGraph(ctx, id)
	if errors.Is(err, errclass.ErrNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	if len(h.past) == pastReleasesKept {
		h.past = slices.Delete(h.past, 0, 1)
	}
	if err := h.run.analyze(ctx, in, h.run.inputs.catalog, func() bool { return false }); err != nil {
		return nil, err
	}
	h.past = append(h.past, &in.Release)
	return &in.Release, nil
}
