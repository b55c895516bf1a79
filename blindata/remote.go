package blindata

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"regexp"
	"slices"
	"time"

	"github.com/dflineage/dflineage/blindata/api"
	"github.com/dflineage/dflineage/blindata/plan"
	"github.com/dflineage/dflineage/internal/httpclient"
)

// analyzer makes the extra requests for a kind of row that holds SQL.
type analyzer[T any] interface {
	// drop discards the analysis of a step's row, and with it the flows that it gave.
	drop(ctx context.Context, step plan.Step[T]) error
	// start has a row analyzed that was just written.
	start(ctx context.Context, step plan.Step[T], row *T) error
}

// remote is the executor that writes to Blindata.
type remote[T any] struct {
	p        *publication
	rows     *api.Collection[T]
	analyzer analyzer[T]
}

func (r *remote[T]) list(ctx context.Context, q api.Query[T]) (api.Listing[T], error) {
	q.OnPage = func(read, total int) { r.p.job.Progress("reading "+plural(r.rows.Kind), read, total) }
	q.OnPage(0, 0)
	return r.rows.List(ctx, q)
}

func (r *remote[T]) execute(ctx context.Context, set *plan.Set[T], step plan.Step[T]) (verb plan.Verb, row *T, err error) {
	if step.Verb == plan.Create {
		verb, row, err = r.create(ctx, step.New)
	} else {
		verb, row, err = r.change(ctx, set, step)
	}
	if err == nil && r.analyzer != nil && row != nil && (step.Verb == plan.Create || step.Reanalyze) {
		err = r.analyzer.start(ctx, step, row)
	}
	// A row that someone deleted since we read it answers as a missing route does.
	if step.Old != nil && httpclient.Status(err) == http.StatusNotFound {
		if doc, getErr := r.rows.Get(ctx, api.Base(step.Old).UUID); getErr != nil {
			err = getErr
		} else if doc == nil {
			err = errChanged
		}
	}
	return verb, row, err
}

func (r *remote[T]) create(ctx context.Context, row *T) (plan.Verb, *T, error) {
	doc, err := r.rows.Create(ctx, row)
	if err != nil {
		return plan.None, nil, err
	}
	uuid := api.Base(&doc.Row).UUID
	err = r.verify(ctx, plan.Create, uuid, row)
	// Without its stamp or its key, the next run would not know the row, and would add another.
	if classify(err) == unsupported && r.rows.Delete(ctx, uuid) == nil {
		return plan.None, nil, err
	}
	return plan.Create, &doc.Row, err
}

// change updates or deletes a row.
func (r *remote[T]) change(ctx context.Context, set *plan.Set[T], step plan.Step[T]) (plan.Verb, *T, error) {
	// The stamp says what the row was analyzed with, so it changes only once the old analysis is gone.
	if step.Reanalyze {
		if err := r.analyzer.drop(ctx, step); err != nil {
			return plan.None, nil, err
		}
	}
	start := time.Now()
	verb, row, err := r.rewrite(ctx, set, step)
	took := max(time.Since(start), time.Millisecond)

	// Another repository has another lease, and may overwrite us with what it read before our write.
	// Rewriting once its write has had as long as ours took shows that, and repairs it.
	wrote := verb
	for try := range maxTries {
		if wrote != plan.Update || err != nil || !isShared(r.rows.Kind) || !r.p.desired.OutsideLease(api.Base(row)) {
			break
		}
		if err = r.p.pause(ctx, took/2+rand.N(took)*time.Duration(try)); err == nil {
			wrote, row, err = r.rewrite(ctx, set, step)
		}
	}
	if verb == plan.None && step.Reanalyze && row != nil {
		verb = plan.Update
	}
	return verb, row, err
}

// rewrite reads the row anew, since a list may show only part of it and people may
// have edited it since, and then writes what the step makes of it.
func (r *remote[T]) rewrite(ctx context.Context, set *plan.Set[T], step plan.Step[T]) (plan.Verb, *T, error) {
	doc, step, err := r.reread(ctx, set, step)
	if err != nil || step.Verb == plan.None {
		return plan.None, step.New, err
	}
	uuid := api.Base(step.Old).UUID
	if step.Verb == plan.Delete {
		err := r.rows.Delete(ctx, uuid)
		if class := classify(err); step.KeepIfEdited && (class == conflict || class == rejected) {
			step = step.Kept() // something that we cannot see points at it
		} else if err != nil {
			return plan.None, nil, err
		}
	}
	switch step.Verb {
	case plan.None:
		return plan.None, step.New, nil
	case plan.Delete:
		if err := r.verify(ctx, plan.Delete, uuid, nil); err != nil {
			return plan.None, nil, err
		}
		return plan.Delete, nil, nil
	}
	doc.Row = *step.New
	if err := r.rows.Replace(ctx, doc); err != nil {
		return plan.None, nil, err
	}
	return plan.Update, step.New, r.verify(ctx, plan.Update, uuid, step.New)
}

// reread returns a step's row with all its members, and the step as it applies to that.
func (r *remote[T]) reread(
	ctx context.Context, set *plan.Set[T], step plan.Step[T],
) (*api.Document[T], plan.Step[T], error) {
	doc, err := r.rows.Get(ctx, api.Base(step.Old).UUID)
	if err != nil {
		return nil, step, err
	}
	if doc != nil {
		step = set.Revise(step, &doc.Row)
	}
	switch {
	case doc == nil || step.Conflict != "":
		return nil, step, errChanged
	case step.Verb == plan.Delete && step.KeepIfEdited && r.edited(doc):
		step = step.Kept()
	}
	return doc, step, nil
}

// bookkeeping matches the members that a server keeps by itself.
var bookkeeping = regexp.MustCompile(`(?i)creat|modif|updat|version|revision|tenant`)

// edited reports whether a row has members that came neither from us nor from the server.
func (r *remote[T]) edited(doc *api.Document[T]) bool {
	var usual []string
	r.p.locked(func() { usual, _ = r.p.cache.ServerMembers(r.rows.Kind) })
	return slices.ContainsFunc(doc.Extras(), func(name string) bool {
		return !bookkeeping.MatchString(name) && !slices.Contains(usual, name)
	})
}

// verification is a kind of write.
type verification struct {
	kind string
	verb plan.Verb
}

// verify reads back a run's first write of each kind. Part of the API is assumed, a server drops
// in silence what it does not know, and a missing route answers a deletion as a missing row does.
func (r *remote[T]) verify(ctx context.Context, verb plan.Verb, uuid string, sent *T) error {
	p, what := r.p, verification{r.rows.Kind, verb}
	var verified, accepted bool
	p.locked(func() {
		verified = p.verified[what]
		_, accepted = p.cache.ServerMembers(r.rows.Kind)
	})
	if verified {
		return nil
	}
	doc, err := r.rows.Get(ctx, uuid)
	switch {
	case err != nil:
	case verb == plan.Delete && doc != nil:
		err = fmt.Errorf("it %w: it is still there after its deletion", errReadBack)
	case verb == plan.Delete:
	case doc == nil && verb == plan.Update:
		err = errChanged
	case doc == nil:
		err = fmt.Errorf("it %w: it cannot be found", errReadBack)
	default:
		if lost := r.rows.Lost(sent, &doc.Row); lost != "" {
			if isShared(r.rows.Kind) && p.desired.ClaimedByOthers(api.Base(&doc.Row)) {
				return nil // they may have written since, so the next write is verified instead
			}
			err = fmt.Errorf("it %w, in %s", errReadBack, lost)
		} else if verb == plan.Create && !accepted {
			err = r.confirmListed(ctx, &doc.Row)
		}
	}
	p.locked(func() {
		p.verified[what] = p.verified[what] || err == nil
		if verb == plan.Create && err == nil {
			p.cache.SetServerMembers(r.rows.Kind, doc.Extras())
		}
	})
	return err
}
