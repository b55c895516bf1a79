package emit

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/dflineage/dflineage/internal/errclass"
	"github.com/dflineage/dflineage/internal/sink"
	"github.com/dflineage/dflineage/lineage"
)

// What becomes of a piece of work that fails. Any other error leaves it for the next
// pass and counts towards an outage, and [errclass.ErrSetup] also ends this one.
var (
	// ErrRefused marks a write that the destination will never take. It does not hold up its invocation.
	ErrRefused = errors.New("refused")
	// ErrLater marks work that is left for the next pass, for a reason that the sink reports itself.
	ErrLater = errors.New("left for later")
)

// outage is how many failures in a row show that the fault is the destination's, not one payload's.
const outage = 8

// Pass is one call of a sink's Publish. The work that it runs may call its methods concurrently.
type Pass struct {
	Job  *sink.Job
	Live *Release

	workers int

	mu       sync.Mutex
	memory   memory
	outcome  sink.Result
	failures []error
	inARow   int
	halted   bool
	stopped  bool // the job asked for it
}

// Begin starts a pass that does up to workers pieces of work at once.
func Begin(job *sink.Job, workers int) (*Pass, error) {
	m, err := readMemory(job)
	if err != nil {
		return nil, err
	}
	return &Pass{Job: job, Live: NewRelease(job.Live), workers: workers, memory: m}, nil
}

// End returns what the pass did, and its first failure.
func (p *Pass) End() (sink.Result, error) {
	outcome := p.outcome
	slices.SortFunc(outcome.Changes, func(a, b sink.Change) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
	})
	if p.Job.DryRun {
		outcome.Recorded = nil
		return outcome, p.failure()
	}
	p.memory.Repairing = p.memory.Repairing && p.halted
	var err error
	outcome.Checkpoint, err = json.Marshal(p.memory)
	return outcome, errors.Join(p.failure(), err)
}

// failure prefers an error that a retry may cure, so that one refusal does not cancel the retry.
func (p *Pass) failure() error {
	if len(p.failures) == 0 && p.stopped {
		return sink.ErrStopped
	}
	if len(p.failures) == 0 {
		return nil
	}
	err := fmt.Errorf("%w: %w", p.failures[0], errclass.ErrSetup)
	if i := slices.IndexFunc(p.failures, func(err error) bool { return !errors.Is(err, ErrRefused) }); i >= 0 {
		err = p.failures[i]
	}
	if more := len(p.failures) - 1; more > 0 {
		err = fmt.Errorf("%w (and %d more failures)", err, more)
	}
	return err
}

// Each calls do for the items, several at once, until the pass runs out of time or
// is halted. It reports whether each is now done or refused.
func Each[T any](ctx context.Context, p *Pass, step string, items []T, do func(T) error) bool {
	var group errgroup.Group
	group.SetLimit(p.workers)
	over := 0
	for _, item := range items {
		if !p.mayStart(ctx) {
			break
		}
		group.Go(func() error {
			if !p.mayStart(ctx) { // things may have changed while this waited for a worker
				return nil
			}
			err := do(item)
			p.mu.Lock()
			defer p.mu.Unlock()
			if p.settle(err) {
				over++
				p.Job.Progress(step, over, len(items))
			}
			return nil
		})
	}
	_ = group.Wait() // settle has kept the errors
	return over == len(items)
}

// Do is [Each] for one piece of work, with no progress to tell.
func (p *Pass) Do(ctx context.Context, do func() error) bool {
	if !p.mayStart(ctx) {
		return false
	}
	err := do()
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.settle(err)
}

func (p *Pass) mayStart(ctx context.Context) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.halted:
	case ctx.Err() != nil:
		p.halted, p.failures = true, append(p.failures, context.Cause(ctx))
	case p.Job.ShouldStop():
		p.halted, p.stopped = true, true
	}
	return !p.halted
}

// settle notes how a piece of work ended, and reports whether it is over.
func (p *Pass) settle(err error) bool {
	if errors.Is(err, ErrLater) {
		return false
	}
	if err != nil {
		p.failures = append(p.failures, err)
	}
	if done(err) {
		p.inARow = 0
		return true
	}
	p.inARow++
	p.halted = p.halted || p.inARow >= outage || errors.Is(err, errclass.ErrSetup)
	return false
}

func done(err error) bool { return err == nil || errors.Is(err, ErrRefused) }

// Changed adds a write to the outcome.
func (p *Pass) Changed(verb sink.Verb, kind, name string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.outcome.Changes = append(p.outcome.Changes, sink.Change{Verb: verb, Kind: kind, Name: name})
}

// Gap adds a gap to the outcome, once.
func (p *Pass) Gap(gap lineage.Gap) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !slices.Contains(p.outcome.Gaps, gap) {
		p.outcome.Gaps = append(p.outcome.Gaps, gap)
	}
}
