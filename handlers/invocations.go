package handlers

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/dflineage/dflineage/internal/state"
	"github.com/dflineage/dflineage/lineage/dataform"
)

// searchDepth is how many invocations are looked through for a given one, or one of a branch.
const searchDepth = 1000

type invocations = iter.Seq2[dataform.Invocation, error]

// compilationOf returns the compilation that an invocation ran, or nothing if it is not listed.
func compilationOf(list invocations, id string) (string, error) {
	depth := 0
	for inv, err := range list {
		if err != nil {
			return "", fmt.Errorf("looking for invocation %.100s: %w", id, err)
		}
		if inv.ID == id {
			return inv.CompilationID, nil
		}
		depth++
		if inv.ID < id || depth == searchDepth {
			break
		}
	}
	return "", nil
}

// owns reports whether a compilation was made for the environment. The live one needs no request.
func (r *run) owns(ctx context.Context, compilation, live string) (bool, error) {
	if compilation == live {
		return live != "", nil
	}
	origin, err := r.origins.of(ctx, r.env.Repository, compilation)
	if r.policy.branch != "" {
		return origin.ReleaseConfig == "" && sameBranch(origin.Commitish, r.policy.branch), err
	}
	return origin.ReleaseConfig == r.env.Name, err
}

// newInvocations returns the environment's invocations that are new or replayed, with the cursor that follows them.
func (r *run) newInvocations(ctx context.Context, live string, cursor state.Cursor, replay state.Window) (scan, error) {
	limit := r.config.MaxInvocationsPerRepository
	switch {
	case limit == 0:
		return scan{}, nil
	case r.history == nil:
		return scan{cursor: cursor}, nil
	case cursor.Floor.IsZero():
		cursor.Floor = r.policy.now.Add(-r.config.FirstLookback).Truncate(time.Second)
	}
	s, err := scanInvocations(newestFirst(r.history.Invocations(ctx, r.env.Repository)), cursor, replay, limit)
	if err != nil {
		return scan{cursor: cursor}, err
	}
	var ours []dataform.Invocation
	for _, inv := range s.finished {
		switch owned, err := r.owns(ctx, inv.CompilationID, live); {
		case isRefusal(err):
			s.refused = append(s.refused, fmt.Errorf("invocation %s: %w", inv.ID, err))
		case err != nil:
			return scan{cursor: cursor}, err
		case owned:
			ours = append(ours, inv)
		}
	}
	s.finished = ours
	return s, nil
}

// keepNewest adds invocations to a sink's pending ones, oldest first, and drops the oldest beyond a limit.
func keepNewest(pending, more []dataform.Invocation, limit int) (_ []dataform.Invocation, dropped bool) {
	all := slices.Concat(pending, more)
	slices.SortFunc(all, func(a, b dataform.Invocation) int { return strings.Compare(a.ID, b.ID) })
	all = slices.CompactFunc(all, func(a, b dataform.Invocation) bool { return a.ID == b.ID })
	return all[max(len(all)-limit, 0):], len(all) > limit
}

// orderSample is how many invocations are looked at to tell whether a list is in descending order.
const orderSample = 10

// newestFirst yields a list in descending order of id. Dataform is asked for that order, but does
// not promise it. If the list starts in any other, all of it is read and sorted.
func newestFirst(list invocations) invocations {
	descending := func(a, b dataform.Invocation) int { return strings.Compare(b.ID, a.ID) }
	return func(yield func(dataform.Invocation, error) bool) {
		var buffer []dataform.Invocation
		flush := func() bool {
			return !slices.ContainsFunc(buffer, func(inv dataform.Invocation) bool { return !yield(inv, nil) })
		}
		inOrder := false
		for inv, err := range list {
			if inOrder || err != nil {
				if !yield(inv, err) || err != nil {
					return
				}
				continue
			}
			buffer = append(buffer, inv)
			inOrder = len(buffer) == orderSample && slices.IsSortedFunc(buffer, descending)
			if inOrder && !flush() {
				return
			}
		}
		if !inOrder {
			slices.SortFunc(buffer, descending)
			flush()
		}
	}
}
