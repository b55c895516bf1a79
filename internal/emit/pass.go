// Package emit is what the OpenLineage and Data Lineage sinks share.
//
// Their destinations link every input of a job to every output, so a release is cut into
// one [Task] for each table that an action writes. Their destinations cannot be read back
// cheaply, so a [Pass] stores a digest of what each was last sent, and how far it got with
// each invocation. Every id is a hash of what it names, which makes any write safe to repeat.
package emit

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/dflineage/dflineage/internal/errclass"
	"github.com/dflineage/dflineage/internal/parallel"
	"github.com/dflineage/dflineage/internal/sink"
	"github.com/dflineage/dflineage/lineage"
)

// ErrDeferred marks work that is left for a later pass. It is no failure: the sink adds a gap.
var ErrDeferred = errors.New("deferred")

// maxFailuresInARow is how many failures show that the destination is down, and not one request at fault.
const maxFailuresInARow = 8

// Pass is one call of a sink's Publish. The work that it runs may call its methods concurrently.
type Pass struct {
	Job  *sink.Job
	Live *Tasks

	workers int
	halt    error // why no more work starts

	mu             sync.Mutex
	checkpoint     checkpoint
	result         sink.Result
	failures       []error
	failuresInARow int
}

// Begin starts a pass that does up to workers pieces of work at once.
func Begin(job *sink.Job, workers int) (*Pass, error) {
	c, err := decodeCheckpoint(job.Checkpoint)
	if err != nil {
		return nil, err
	}
	p := &Pass{Job: job, Live: NewTasks(job.Live), workers: workers, checkpoint: c}
	if job.Repair {
		p.checkpoint.Repairing = true
		p.InvalidateAll()
	}
	return p, nil
}

// End returns what the pass did, and the error for [sink.Result.End].
func (p *Pass) End() (sink.Result, error) {
	err := errclass.Summarize(append(p.failures, p.halt)...)
	if errors.Is(err, sink.ErrStopped) && len(p.failures) > 0 { // the status will not show them
		p.Gap(lineage.Gap{Reason: lineage.ResourceUnavailable, Detail: errclass.Summarize(p.failures...).Error()})
	}
	slices.SortFunc(p.result.Changes, func(a, b sink.Change) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
	})
	slices.SortFunc(p.result.Gaps, func(a, b lineage.Gap) int {
		return cmp.Or(cmp.Compare(a.Action, b.Action), cmp.Compare(a.Detail, b.Detail))
	})
	p.result.Gaps = slices.Compact(p.result.Gaps)
	if p.Job.DryRun {
		p.result.Recorded = nil
		return p.result, err
	}
	p.checkpoint.Repairing = p.checkpoint.Repairing && (p.halt != nil || errclass.Retryable(err))
	p.checkpoint.RunFailed = p.checkpoint.RunFailed && len(p.checkpoint.Partial) > 0
	var encodeErr error
	p.result.Checkpoint, encodeErr = json.Marshal(p.checkpoint)
	return p.result, cmp.Or(encodeErr, err)
}

// Each calls do for the items, in order and several at once, and reports whether all are
// [finished]. A failure costs only its item. The pass halts when the job should stop, on
// an error of set-up, and when the destination is down.
func Each[T any](ctx context.Context, p *Pass, step string, items []T, do func(T) error) bool {
	return EachWave(ctx, p, step, [][]T{items}, do)
}

// EachWave is [Each] for items in waves. A wave starts when the one before has ended.
func EachWave[T any](ctx context.Context, p *Pass, step string, waves [][]T, do func(T) error) bool {
	count, total := 0, len(slices.Concat(waves...))
	try := func(item T) error {
		if p.Job.ShouldStop() {
			return sink.ErrStopped
		}
		err := do(item)
		p.mu.Lock()
		defer p.mu.Unlock()
		if finished(err) {
			count++
		}
		if finished(err) || errors.Is(err, ErrDeferred) {
			p.failuresInARow = 0
			p.Job.Progress(step, count, total)
		} else if p.failuresInARow++; p.failuresInARow >= maxFailuresInARow || errors.Is(err, errclass.ErrSetup) {
			return err
		}
		if err != nil && !errors.Is(err, ErrDeferred) {
			p.failures = append(p.failures, err)
		}
		return nil
	}
	if p.halt == nil && total > 0 {
		p.Job.Progress(step, count, total)
	}
	for _, wave := range waves {
		if p.halt == nil {
			p.halt = parallel.ForEach(ctx, p.workers, wave, try)
		}
	}
	return count == total
}

// finished reports whether a write succeeded, or was refused for good.
func finished(err error) bool {
	return err == nil || errors.Is(err, errclass.ErrInvalid) && !errors.Is(err, errclass.ErrSetup)
}

// Changed adds a write to the result.
func (p *Pass) Changed(verb sink.Verb, kind, name string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.result.Changes = append(p.result.Changes, sink.Change{Verb: verb, Kind: kind, Name: name})
}

// Gap adds a gap to the result, which lists equal ones once.
func (p *Pass) Gap(gap lineage.Gap) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.result.Gaps = append(p.result.Gaps, gap)
}

// RevisitBy asks for another pass no later than t, even if nothing changes.
func (p *Pass) RevisitBy(t time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.result.Revisit.IsZero() || t.Before(p.result.Revisit) {
		p.result.Revisit = t
	}
}
