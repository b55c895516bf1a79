package blindata

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/dflineage/dflineage/blindata/api"
	"github.com/dflineage/dflineage/blindata/plan"
	"github.com/dflineage/dflineage/lineage"
)

const (
	// soloWrites is how many writes of a kind may go alone, until one has read back as sent.
	soloWrites = 3
	// maxLooks is how often a run tries one row whose write is in doubt, and maxClashes one whose key is taken.
	maxLooks, maxClashes = 7, 3
	// maxStreak is how many writes in a row may fail before Blindata counts as down.
	maxStreak = 64
	// maxRefusals is how many rows of a kind may be refused before any is taken.
	maxRefusals = 20
)

// writer carries out the plans for one kind of row. A row that fails costs only itself.
type writer[T any] struct {
	*run
	rows *api.Collection[T]
	// shared rows are changed and deleted under the repository's lease. Creating one needs only its key.
	shared bool
	// precious, if set, picks the rows that are not deleted once people have added members to them.
	precious func(*T) bool
	// discard drops the analysis of a row, and analyze, if set, asks for one.
	discard func(ctx context.Context, uuid string) error
	analyze func(context.Context, *plan.Step[T], *T) error
	// empty, if set, takes away what a row holds before it is deleted.
	empty func(context.Context, *T) error

	// starting and done are called under the lock, around each step. done gets the
	// row as it now is, or nil if it is gone, and is not called for a step that fails.
	starting func(*plan.Step[T])
	done     func(*plan.Step[T], *T)

	// failed holds the keys that this run has given up on, and looks counts the tries of those in doubt.
	failed map[plan.Digest]error
	looks  map[plan.Digest]int
	// inDoubt says that a write of this round may have done what done was not told of.
	inDoubt, lookAgain bool
	// refusals counts the rows that the server would not take, and accepted says that it once took one.
	refusals int
	accepted bool
}

func newWriter[T any](r *run, rows *api.Collection[T]) *writer[T] {
	_, accepted := r.memory.Stock[rows.Kind]
	return &writer[T]{
		run: r, rows: rows, accepted: accepted, failed: map[plan.Digest]error{}, looks: map[plan.Digest]int{},
	}
}

func always[T any](*T) bool { return true }

// apply creates before it deletes. It returns [errLookAgain] if some row must be observed anew.
func (w *writer[T]) apply(ctx context.Context, p plan.Plan[T]) error {
	w.inDoubt, w.lookAgain = false, false
	met := map[plan.Digest]bool{}
	for i := range p.Settled {
		met[p.Settled[i].Key], w.accepted = true, true
		w.done(&p.Settled[i], p.Settled[i].Row)
	}
	for _, step := range p.Refused {
		w.failed[step.Key] = step.Err
	}
	change := func(ctx context.Context) error {
		if err := w.all(ctx, p.Update, met); err != nil {
			return err
		}
		// A row makes way only for one that was written, or that never will be.
		waits := func(s plan.Step[T]) bool { return s.Surplus && !met[s.Key] }
		return w.all(ctx, slices.DeleteFunc(slices.Clone(p.Release), waits), met)
	}
	err := w.all(ctx, p.Create, met)
	switch {
	case err != nil:
	case w.shared && len(p.Update)+len(p.Release) > 0:
		err = w.withLease(ctx, change)
	default:
		err = change(ctx)
	}
	if w.refusals > 0 && !w.accepted {
		w.stopRefused()
	}
	if err == nil && w.lookAgain {
		return errLookAgain
	}
	return err
}

// all takes steps, and marks in met the keys whose surplus rows may then go.
func (w *writer[T]) all(ctx context.Context, steps []plan.Step[T], met map[plan.Digest]bool) error {
	finished := 0
	take := func(step *plan.Step[T]) error {
		if !w.begin(step) {
			return nil
		}
		row, err := w.write(ctx, step)
		if err != nil {
			if step.Row == nil && classify(err) == refused {
				w.locked(func() { met[step.Key] = true })
			}
			return w.fail(ctx, step, err)
		}
		w.locked(func() {
			w.done(step, row)
			w.streak, w.accepted, met[step.Key] = 0, true, true
			finished++
			w.job.Progress("Blindata "+w.rows.Kind+" writes", finished, len(steps))
		})
		return nil
	}
	inTime := func(step *plan.Step[T]) error {
		if err := cmp.Or(context.Cause(ctx), w.mayWrite()); err != nil {
			return err
		}
		return take(step)
	}
	var rest []*plan.Step[T]
	for i := range steps {
		if i >= soloWrites || finished > 0 || w.looks[steps[i].Key] > 0 {
			rest = append(rest, &steps[i])
		} else if err := inTime(&steps[i]); err != nil {
			return err
		}
	}
	return each(w.run, rest, inTime)
}

// begin reports whether a step is still to be taken.
func (w *writer[T]) begin(step *plan.Step[T]) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if stop := cmp.Or(w.stopped[w.rows.Kind], w.stopped[w.area(step)]); stop != nil {
		w.failed[step.Key] = cmp.Or(w.failed[step.Key], stop)
		return false
	}
	if w.failed[step.Key] != nil && !step.Surplus {
		return false
	}
	w.starting(step)
	return true
}

func (w *writer[T]) area(step *plan.Step[T]) string {
	if step.Goal == nil {
		return area(w.rows.Kind, "removal")
	}
	return area(w.rows.Kind, step.Goal.Area)
}

// fail deals with a failed step, and returns an error if the run cannot go on.
func (w *writer[T]) fail(ctx context.Context, step *plan.Step[T], cause error) error {
	err := fmt.Errorf("writing the %s %q: %w", w.rows.Kind, step.Name, cause)
	t := classify(cause)
	if ctx.Err() != nil {
		t = fatal
	}
	wait, err := w.record(t, step, err)
	if err != nil || wait == 0 {
		return err
	}
	return w.pause(ctx, wait)
}

// record notes a failure. It returns how long to hold back, since the transport
// does not wait for a request that it may not repeat.
func (w *writer[T]) record(t trouble, step *plan.Step[T], err error) (wait time.Duration, _ error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.inDoubt = w.inDoubt || t != refused && t != denied
	if t == mismatch || t == refused {
		w.doubtMemory()
	}
	w.looks[step.Key]++
	if t == taken && w.looks[step.Key] < maxClashes || t == unsure && w.looks[step.Key] < maxLooks {
		w.lookAgain = true
	} else {
		w.failed[step.Key] = err
	}
	switch t {
	case fatal:
		return 0, err
	case mismatch:
		w.stop(w.rows.Kind, err)
	case denied:
		w.stop(w.area(step), err)
	case refused:
		if step.Row != nil { // no gap tells of a row that stays as it was
			w.stop(area(w.rows.Kind, "refusal"), err)
		}
		w.refusals++
		if w.refusals >= maxRefusals && !w.accepted {
			w.stopRefused()
		}
	case taken:
		if step.Goal == nil && w.failed[step.Key] != nil {
			w.stop(area(w.rows.Kind, "refusal"), err)
		}
	case unsure, passing:
		if w.failed[step.Key] != nil {
			w.faults, w.firstFault = w.faults+1, cmp.Or(w.firstFault, err)
		}
		if errors.Is(err, errLookAgain) {
			break
		}
		w.streak++
		if w.streak >= maxStreak {
			return 0, fmt.Errorf("giving up after %d failures in a row: %w", w.streak, err)
		}
		if t == unsure && w.failed[step.Key] == nil { // grows with the failures of this row, and of all in flight
			wait = firstWait << min(max(w.looks[step.Key]-1, 2*w.streak/w.config.RequestsInFlight), 5)
		}
	}
	return wait, nil
}

// rejected returns why the server turned rows down, in a stable order.
func (w *writer[T]) rejected() []error {
	errs := slices.DeleteFunc(slices.Collect(maps.Values(w.failed)), func(err error) bool {
		t := classify(err)
		return t != refused && t != taken
	})
	slices.SortFunc(errs, func(a, b error) int { return cmp.Compare(a.Error(), b.Error()) })
	return errs
}

// rejections returns a gap for each row that the server turned down.
func (w *writer[T]) rejections() (gaps []lineage.Gap) {
	for _, err := range w.rejected() {
		gaps = append(gaps, lineage.Gap{Reason: lineage.TargetNotCatalogued, Detail: err.Error()})
	}
	return gaps
}

// stopRefused stops a kind of which the server has never taken a row.
func (w *writer[T]) stopRefused() {
	w.stop(w.rows.Kind, fmt.Errorf("as no %s was accepted, %w", w.rows.Kind, w.rejected()[0]))
}
