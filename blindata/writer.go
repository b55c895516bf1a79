package blindata

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/dflineage/dflineage/blindata/api"
	"github.com/dflineage/dflineage/blindata/plan"
	"github.com/dflineage/dflineage/internal/httpclient"
	"github.com/dflineage/dflineage/internal/parallel"
)

const (
	// serialWrites is how many of a plan's writes go one at a time while none succeeds. If the API is not as we
	// assume, that shows before many requests are in flight.
	serialWrites = 3
	// maxTries is how often a run tries one row whose write is uncertain, and maxConflicts one whose key is taken.
	maxTries, maxConflicts = 7, 3
	// maxStreak is how many writes in a row may fail before Blindata counts as down.
	maxStreak = 64
	// maxRejections is how many rows of a kind may be rejected before any is accepted.
	maxRejections = 20
)

// writer applies plans for one kind of row. A row that fails costs only itself.
// The publication's lock guards it while requests run at once.
type writer[T any] struct {
	p        *publication
	kind     string
	executor executor[T]
	// failed holds the keys that this run has given up on, and tries counts the failures of each key.
	failed map[plan.Digest]error
	tries  map[plan.Digest]int
	// accepted says that the server has taken a row of this kind, now or earlier.
	accepted                bool
	rejections, done, total int
}

func newWriter[T any](p *publication, rows *api.Collection[T], analyzer analyzer[T]) *writer[T] {
	return &writer[T]{
		p: p, kind: rows.Kind, executor: newExecutor(p, rows, analyzer), accepted: p.cache.Accepts(rows.Kind),
		failed: map[plan.Digest]error{}, tries: map[plan.Digest]int{},
	}
}

// applied is what came of a plan.
type applied[T any] struct {
	set    *plan.Set[T]
	writes []write[T]
	// again asks for another round, and uncertain says that a write may have done more than writes shows.
	again, uncertain bool
	// settled holds the keys whose duplicates may go: the row is right, or its creation was rejected for good.
	settled map[plan.Digest]bool
}

// write is a step that was started. If it succeeded, row is its row, or nil if that is gone.
type write[T any] struct {
	*plan.Step[T]
	ok  bool
	row *T
}

// apply creates, then updates, and then withdraws.
func (w *writer[T]) apply(ctx context.Context, set *plan.Set[T], p plan.Plan[T]) (*applied[T], error) {
	a := &applied[T]{set: set, settled: map[plan.Digest]bool{}}
	for _, step := range p.Unchanged {
		a.settled[step.Key], w.accepted = true, true
	}
	for _, step := range p.Conflicts {
		w.failed[step.Key] = step.Conflict
	}
	w.total = max(w.total, w.done+len(p.Create)+len(p.Update)+len(p.Withdraw))
	defer w.stopIfNoneAccepted(1)
	if err := w.executeAll(ctx, p.Create, a); err != nil || len(p.Update)+len(p.Withdraw) == 0 {
		return a, err
	}
	var change round = func(ctx context.Context) (bool, error) {
		err := w.executeAll(ctx, p.Update, a)
		if waits := func(s plan.Step[T]) bool { return s.Duplicate && !a.settled[s.Key] }; err == nil {
			err = w.executeAll(ctx, slices.DeleteFunc(slices.Clone(p.Withdraw), waits), a)
		}
		return a.again, err
	}
	if isShared(w.kind) { // a change must not overwrite another's; a second creation only fails with 409
		change = w.p.withLease(change)
	}
	_, err := change(ctx)
	return a, err
}

// isShared reports the kinds of row that the server keeps unique, and that several environments and repositories
// write.
func isShared(kind string) bool {
	return kind == api.EntityKind || kind == api.FieldKind || kind == api.RoutineKind
}

func (w *writer[T]) executeAll(ctx context.Context, steps []plan.Step[T], a *applied[T]) error {
	execute := func(step *plan.Step[T]) error { return w.executeStep(ctx, step, a) }
	var rest []*plan.Step[T]
	for i, before := 0, w.done; i < len(steps); i++ {
		if i >= serialWrites || w.done > before || w.tries[steps[i].Key] > 0 {
			rest = append(rest, &steps[i])
		} else if err := execute(&steps[i]); err != nil {
			return err
		}
	}
	return parallel.ForEach(ctx, w.p.config.RequestsInFlight, rest, execute)
}

// executeStep takes one step and adds it to a. It returns an error only if the run cannot go on.
func (w *writer[T]) executeStep(ctx context.Context, step *plan.Step[T], a *applied[T]) error {
	if admitted, err := w.admit(step, a); !admitted {
		return err
	}
	verb, row, err := w.executor.Execute(ctx, a.set, *step)
	var wait time.Duration
	w.p.locked(func() {
		w.p.addChange(verb, w.kind, step.Name)
		if a.writes = append(a.writes, write[T]{step, err == nil, row}); err != nil {
			wait, err = w.fail(ctx, step, fmt.Errorf("writing the %s %q: %w", w.kind, step.Name, err), a)
			return
		}
		a.settled[step.Key], w.accepted, w.p.failures.streak = true, true, 0
		w.done++
		w.p.job.Progress("writing "+plural(w.kind), w.done, w.total)
	})
	if wait > 0 {
		return w.p.pause(ctx, wait)
	}
	return err
}

// admit reports whether a step is to be taken now.
func (w *writer[T]) admit(step *plan.Step[T], a *applied[T]) (bool, error) {
	w.p.mu.Lock()
	defer w.p.mu.Unlock()
	if may, err := w.p.mayWrite(); !may {
		a.again = true
		return false, err
	}
	if reason := w.p.failures.stopReason(area{w.kind, step.Area}); reason != nil {
		w.failed[step.Key] = cmp.Or(w.failed[step.Key], reason)
		return false, nil
	}
	if len(a.writes) == 0 {
		w.p.job.Progress("writing "+plural(w.kind), w.done, w.total)
	}
	return w.failed[step.Key] == nil || step.Duplicate, nil
}

// fail decides what a failed step costs. It returns how long to wait, since the transport
// does not wait after a request that it may not repeat, or else an error that ends the run.
func (w *writer[T]) fail(ctx context.Context, step *plan.Step[T], err error, a *applied[T]) (time.Duration, error) {
	class, failures := classify(err), &w.p.failures
	a.uncertain = a.uncertain || class != rejected && class != denied
	if class == fatal || ctx.Err() != nil {
		return 0, err
	}
	w.tries[step.Key]++
	tries, hung := w.tries[step.Key], errors.Is(err, httpclient.ErrNoReply)
	retry := class == conflict && tries < maxConflicts || class == uncertain && tries < maxTries && !hung
	if a.again = a.again || retry; !retry {
		w.failed[step.Key] = err
	}
	if (class == unsupported || class == rejected) && w.p.cache.NoteRejection() {
		w.p.revisit(0)
	}
	switch {
	case class == unsupported:
		failures.stop(area{kind: w.kind}, err)
	case class == denied:
		failures.stop(area{w.kind, step.Area}, err)
	case class == rejected:
		if step.Old == nil {
			a.settled[step.Key] = true
		} else {
			failures.stop(area{w.kind, "rejected changes"}, err) // the stale row stays, so fail the run
		}
		w.rejections++
		w.stopIfNoneAccepted(maxRejections)
	case class == conflict:
		if !retry && step.Withdraw {
			failures.stop(area{w.kind, "rejected changes"}, err)
		}
	case failures.countTransient(err, retry) >= maxStreak:
		return 0, fmt.Errorf("giving up, as write after write has failed: %w", err)
	case retry && !errors.Is(err, errChanged): // the wait grows with the failures of this row, and of all in flight
		return firstWait << min(max(tries-1, 2*failures.streak/w.p.config.RequestsInFlight), 5), nil
	}
	return 0, nil
}

// stopIfNoneAccepted stops a kind of which the server has rejected so many rows, and never taken one.
func (w *writer[T]) stopIfNoneAccepted(rejections int) {
	if w.rejections >= rejections && !w.accepted {
		w.p.failures.stop(area{kind: w.kind}, fmt.Errorf("as no %s was accepted, %w", w.kind, w.rejectionErrors()[0]))
	}
}

// rejectionErrors returns why the server would not take rows, in a stable order.
func (w *writer[T]) rejectionErrors() []error {
	errs := slices.SortedFunc(maps.Values(w.failed), func(a, b error) int { return cmp.Compare(a.Error(), b.Error()) })
	return slices.DeleteFunc(errs, func(e error) bool { return classify(e) != rejected && classify(e) != conflict })
}

// reportGaps gives a gap for each row that the server would not take.
func (w *writer[T]) reportGaps() {
	for _, err := range w.rejectionErrors() {
		w.p.gap(plan.TargetNotCatalogued, "", "", err.Error())
	}
}

func plural(kind string) string { return strings.Replace(kind+"s", "entitys", "entities", 1) }
