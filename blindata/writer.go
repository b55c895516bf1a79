package blindata

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/dflineage/dflineage/blindata/api"
	"github.com/dflineage/dflineage/blindata/plan"
	"github.com/dflineage/dflineage/internal/httpclient"
	"github.com/dflineage/dflineage/internal/parallel"
)

const (
	// soloWrites is how many writes may go one at a time until one succeeds, so that a wrong assumption costs few.
	soloWrites = 3
	// maxTries is how often a run tries one row whose write is uncertain, and maxConflicts one whose key is taken.
	maxTries, maxConflicts = 7, 3
	// maxStreak is how many writes in a row may fail before Blindata counts as down.
	maxStreak = 64
	// maxRejections is how many rows of a kind may be rejected before any is accepted.
	maxRejections = 20
)

// executor reads one kind of row and carries out steps on it.
type executor[T any] interface {
	list(context.Context, api.Query[T]) (api.Listing[T], error)
	// execute returns what it did, even beside an error, and the row as it then is.
	execute(context.Context, *plan.Set[T], plan.Step[T]) (plan.Verb, *T, error)
}

// newExecutor returns the executor for a publication. analyzer is nil for rows that hold no SQL.
func newExecutor[T any](p *publication, rows *api.Collection[T], analyzer analyzer[T]) executor[T] {
	if p.job.DryRun {
		return &recorder[T]{remote[T]{p: p, rows: rows}}
	}
	return &remote[T]{p, rows, analyzer}
}

// writer applies plans for one kind of row. A row that fails costs only itself.
type writer[T any] struct {
	p        *publication
	kind     string
	executor executor[T]

	mu sync.Mutex
	// failed holds the keys that this run has given up on, and tries counts the failures of each key.
	failed map[plan.Digest]error
	tries  map[plan.Digest]int
	// accepted says that the server has taken a row of this kind, now or earlier.
	accepted   bool
	rejections int
	// done and total count steps, for the report of progress.
	done, total int
}

func newWriter[T any](p *publication, rows *api.Collection[T], analyzer analyzer[T]) *writer[T] {
	w := &writer[T]{
		p: p, kind: rows.Kind, executor: newExecutor(p, rows, analyzer),
		failed: map[plan.Digest]error{}, tries: map[plan.Digest]int{},
	}
	_, w.accepted = p.cache.ServerMembers(rows.Kind)
	return w
}

// applied is what came of a plan.
type applied[T any] struct {
	// writes holds the steps that were started.
	writes []write[T]
	// again asks for another round, and uncertain says that a write may have done more than writes shows.
	again, uncertain bool
	// replaced holds the keys whose duplicates may go: the new row was written, or rejected for good.
	replaced map[plan.Digest]bool
}

// write is a step that was started. If it succeeded, row is its row, or nil if that is gone.
type write[T any] struct {
	*plan.Step[T]
	ok  bool
	row *T
}

// apply creates, then updates, and then withdraws.
func (w *writer[T]) apply(ctx context.Context, set *plan.Set[T], p plan.Plan[T]) (*applied[T], error) {
	a := &applied[T]{replaced: map[plan.Digest]bool{}}
	for _, step := range p.Unchanged {
		a.replaced[step.Key], w.accepted = true, true
	}
	for _, step := range p.Conflicts {
		w.failed[step.Key] = step.Conflict
	}
	w.total = max(w.total, w.done+len(p.Create)+len(p.Update)+len(p.Withdraw))
	var change round = func(ctx context.Context) (bool, error) {
		err := w.takeAll(ctx, set, p.Update, a)
		if err == nil {
			waits := func(s plan.Step[T]) bool { return s.Purpose == plan.RemoveDuplicate && !a.replaced[s.Key] }
			err = w.takeAll(ctx, set, slices.DeleteFunc(slices.Clone(p.Withdraw), waits), a)
		}
		return a.again, err
	}
	// A shared row is read and written back under the lease. Creating one needs only its key.
	if isShared(w.kind) && len(p.Update)+len(p.Withdraw) > 0 {
		change = w.p.withLease(change)
	}
	err := w.takeAll(ctx, set, p.Create, a)
	if err == nil {
		_, err = change(ctx)
	}
	w.stopIfNoneAccepted(1)
	return a, err
}

// isShared reports the keyed kinds of row that several environments and repositories write.
func isShared(kind string) bool {
	return kind == api.EntityKind || kind == api.FieldKind || kind == api.RoutineKind
}

func (w *writer[T]) takeAll(ctx context.Context, set *plan.Set[T], steps []plan.Step[T], a *applied[T]) error {
	if len(steps) > 0 {
		w.p.job.Progress("writing "+plural(w.kind), w.done, w.total)
	}
	var rest []*plan.Step[T]
	for i, before := 0, w.done; i < len(steps); i++ {
		if i >= soloWrites || w.done > before || w.tries[steps[i].Key] > 0 {
			rest = append(rest, &steps[i])
		} else if err := w.take(ctx, set, &steps[i], a); err != nil {
			return err
		}
	}
	return parallel.ForEach(ctx, w.p.config.RequestsInFlight, rest, func(step *plan.Step[T]) error {
		return w.take(ctx, set, step, a)
	})
}

// take executes a step and adds it to a. It returns an error only if the run cannot go on.
func (w *writer[T]) take(ctx context.Context, set *plan.Set[T], step *plan.Step[T], a *applied[T]) error {
	where := area{w.kind, "removal"}
	if step.Purpose == plan.MeetGoal {
		where.name = "goal " + set.Goal(step.Key).Area
	}
	if admitted, err := w.admit(step, where, a); !admitted {
		return err
	}
	verb, row, err := w.executor.execute(ctx, set, *step)
	if verb != plan.None {
		w.p.changed(verb, w.kind, step.Name)
	}
	if err != nil {
		wait, err := w.fail(ctx, step, where, fmt.Errorf("writing the %s %q: %w", w.kind, step.Name, err), a)
		if wait > 0 {
			return w.p.pause(ctx, wait)
		}
		return err
	}
	w.p.failures.succeeded()
	w.mu.Lock()
	defer w.mu.Unlock()
	a.writes, a.replaced[step.Key] = append(a.writes, write[T]{step, true, row}), true
	w.accepted, w.done = true, w.done+1
	w.p.job.Progress("writing "+plural(w.kind), w.done, w.total)
	return nil
}

// admit reports whether a step is to be taken now.
func (w *writer[T]) admit(step *plan.Step[T], where area, a *applied[T]) (bool, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if may, err := w.p.mayWrite(); !may {
		a.again = true
		return false, err
	}
	if reason := w.p.failures.stopReason(where); reason != nil {
		w.failed[step.Key] = cmp.Or(w.failed[step.Key], reason)
		return false, nil
	}
	return w.failed[step.Key] == nil || step.Purpose == plan.RemoveDuplicate, nil
}

// fail decides what a failed step costs. It returns how long to wait, since the transport
// does not wait after a request that it may not repeat, or else an error that ends the run.
func (w *writer[T]) fail(
	ctx context.Context, step *plan.Step[T], where area, err error, a *applied[T],
) (wait time.Duration, _ error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	class, failures := classify(err), w.p.failures
	a.writes = append(a.writes, write[T]{Step: step})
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
	if class == unsupported || class == rejected {
		w.p.noteRejection()
	}
	switch class {
	case unsupported:
		failures.stop(area{kind: w.kind}, err)
	case denied:
		failures.stop(where, err)
	case rejected, conflict:
		// Gaps tell of rows that are missing. One that stays as it was has to fail the run.
		if !retry && (step.Purpose != plan.MeetGoal || class == rejected && step.Old != nil) {
			failures.stop(area{w.kind, "rejection"}, err)
		}
		if class == rejected {
			a.replaced[step.Key] = a.replaced[step.Key] || step.Old == nil
			w.rejections++
			w.stopIfNoneAccepted(maxRejections)
		}
	default:
		streak := failures.failed(err, retry)
		if streak >= maxStreak {
			return 0, fmt.Errorf("giving up, as write after write has failed: %w", err)
		}
		if retry && !errors.Is(err, errChanged) { // grows with the failures of this row, and of all in flight
			wait = firstWait << min(max(tries-1, 2*streak/w.p.config.RequestsInFlight), 5)
		}
	}
	return wait, nil
}

// stopIfNoneAccepted stops a kind of which the server has rejected so many rows, and never taken one.
func (w *writer[T]) stopIfNoneAccepted(rejections int) {
	if w.rejections >= rejections && !w.accepted {
		w.p.failures.stop(area{kind: w.kind}, fmt.Errorf("as no %s was accepted, %w", w.kind, w.turnedDown()[0]))
	}
}

// turnedDown returns why the server would not take rows, in a stable order.
func (w *writer[T]) turnedDown() []error {
	errs := slices.DeleteFunc(slices.Collect(maps.Values(w.failed)), func(err error) bool {
		return classify(err) != rejected && classify(err) != conflict
	})
	slices.SortFunc(errs, func(a, b error) int { return cmp.Compare(a.Error(), b.Error()) })
	return errs
}

// reportGaps gives a gap for each row that the server would not take.
func (w *writer[T]) reportGaps() {
	for _, err := range w.turnedDown() {
		w.p.gap(plan.TargetNotCatalogued, "", "", err.Error())
	}
}

func plural(kind string) string { return strings.Replace(kind+"s", "entitys", "entities", 1) }
