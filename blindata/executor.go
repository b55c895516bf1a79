package blindata

import (
	"cmp"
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
	"github.com/dflineage/dflineage/internal/sink"
)

// executor reads one kind of row and carries out steps on it.
type executor[T any] interface {
	List(context.Context, api.Query[T]) (api.Listing[T], error)
	// Execute returns what it did, even beside an error, and the row as it then is.
	Execute(context.Context, *plan.Set[T], plan.Step[T]) (sink.Verb, *T, error)
}

// newExecutor returns the executor for a publication. analyzer is nil for rows that hold no SQL.
func newExecutor[T any](p *publication, rows *api.Collection[T], analyzer analyzer[T]) executor[T] {
	if p.job.DryRun {
		return &recorder[T]{remote[T]{p: p, rows: rows}}
	}
	return &remote[T]{p, rows, analyzer}
}

// analyzer makes the extra requests for a kind of row that holds SQL.
type analyzer[T any] interface {
	// Drop discards the analysis of a step's row, and with it the flows that it gave.
	Drop(ctx context.Context, step plan.Step[T]) error
	// Start has a row analyzed that was just written.
	Start(ctx context.Context, step plan.Step[T], row *T) error
}

// remote is the executor that writes to Blindata.
type remote[T any] struct {
	p        *publication
	rows     *api.Collection[T]
	analyzer analyzer[T]
}

func (r *remote[T]) List(ctx context.Context, q api.Query[T]) (api.Listing[T], error) {
	q.OnPage = func(read, total int) { r.p.job.Progress("reading "+plural(r.rows.Kind), read, total) }
	q.OnPage(0, 0)
	return r.rows.List(ctx, q)
}

func (r *remote[T]) Execute(ctx context.Context, set *plan.Set[T], step plan.Step[T]) (sink.Verb, *T, error) {
	if step.Verb == sink.Create {
		return r.create(ctx, step)
	}
	verb, row, err := r.change(ctx, set, step)
	if err == nil && step.Reanalyze && row != nil {
		verb, err = sink.Update, r.analyzer.Start(ctx, step, row)
	}
	// A row that someone deleted since we read it answers as a missing route does.
	if httpclient.Status(err) == http.StatusNotFound {
		if doc, getErr := r.rows.Get(ctx, api.Base(step.Old).UUID); doc == nil {
			err = cmp.Or(getErr, errChanged)
		}
	}
	return verb, row, err
}

func (r *remote[T]) create(ctx context.Context, step plan.Step[T]) (sink.Verb, *T, error) {
	doc, err := r.rows.Create(ctx, step.New)
	if err != nil {
		return plan.NoWrite, nil, err
	}
	uuid := api.Base(&doc.Row).UUID
	err = r.verify(ctx, sink.Create, uuid, step.New)
	// Without its stamp or its key, the next run would not know the row, and would add another.
	if classify(err) == unsupported && r.rows.Delete(ctx, uuid) == nil {
		return plan.NoWrite, nil, err
	}
	if err == nil && r.analyzer != nil {
		err = r.analyzer.Start(ctx, step, &doc.Row)
	}
	return sink.Create, &doc.Row, err
}

// change updates or deletes a row.
func (r *remote[T]) change(ctx context.Context, set *plan.Set[T], step plan.Step[T]) (sink.Verb, *T, error) {
	// The stamp says what the row was analyzed with, so it changes only once the old analysis is gone.
	if step.Reanalyze {
		if err := r.analyzer.Drop(ctx, step); err != nil {
			return plan.NoWrite, nil, err
		}
	}
	start := time.Now()
	verb, row, err := r.rewrite(ctx, set, step)
	took := max(time.Since(start), time.Millisecond)

	// A run for another repository does not take our lease, and may overwrite our change with what it
	// read before it. So wait about as long as a write takes, read the row, and write again if need be.
	wrote := verb
	for try := range maxTries {
		if wrote != sink.Update || err != nil || !isShared(r.rows.Kind) || !r.p.desired.OutsideLease(api.Base(row)) {
			break
		}
		if err = r.p.pause(ctx, took/2+rand.N(took)*time.Duration(try)); err == nil {
			wrote, row, err = r.rewrite(ctx, set, step)
		}
	}
	return verb, row, err
}

// rewrite reads the row anew, since a list may show only part of it and people may
// have edited it since, and then writes what the step makes of it.
func (r *remote[T]) rewrite(ctx context.Context, set *plan.Set[T], step plan.Step[T]) (sink.Verb, *T, error) {
	doc, step, err := r.reread(ctx, set, step)
	uuid := api.Base(step.Old).UUID
	if err == nil && step.Verb == sink.Delete {
		err = r.rows.Delete(ctx, uuid)
		if class := classify(err); step.KeepIfEdited && (class == conflict || class == rejected) {
			step, err = step.Kept(), nil // something that we cannot see points at it
		}
	}
	if err == nil && step.Verb == sink.Update {
		doc.Row = *step.New
		err = r.rows.Replace(ctx, doc)
	}
	switch {
	case err != nil || step.Verb == plan.NoWrite:
		return plan.NoWrite, step.New, err
	case step.Verb == sink.Update:
		return sink.Update, step.New, r.verify(ctx, sink.Update, uuid, step.New)
	}
	if err := r.verify(ctx, sink.Delete, uuid, nil); err != nil {
		return plan.NoWrite, nil, err
	}
	return sink.Delete, nil, nil
}

// reread returns a step's row with all its members, and the step as it applies to that.
func (r *remote[T]) reread(
	ctx context.Context, set *plan.Set[T], step plan.Step[T],
) (*api.Document[T], plan.Step[T], error) {
	doc, err := r.rows.Get(ctx, api.Base(step.Old).UUID)
	if doc == nil {
		return nil, step, cmp.Or(err, errChanged)
	}
	if step = set.Revise(step, &doc.Row); step.Conflict != "" {
		return nil, step, errChanged
	}
	if step.Verb == sink.Delete && step.KeepIfEdited && r.edited(doc) {
		step = step.Kept()
	}
	return doc, step, nil
}

// bookkeeping matches the members that a server keeps by itself.
var bookkeeping = regexp.MustCompile(`(?i)creat|modif|updat|version|revision|tenant`)

// edited reports whether a row has members that came neither from us nor from the server.
func (r *remote[T]) edited(doc *api.Document[T]) bool {
	var usual []string
	r.p.locked(func() { usual = r.p.cache.ServerMembers(r.rows.Kind) })
	return slices.ContainsFunc(doc.Extras(), func(name string) bool {
		return !bookkeeping.MatchString(name) && !slices.Contains(usual, name)
	})
}

// verify reads back a run's first write of each kind. Part of the API is assumed, a server drops
// in silence what it does not know, and a missing route answers a deletion as a missing row does.
func (r *remote[T]) verify(ctx context.Context, verb sink.Verb, uuid string, sent *T) error {
	p, what := r.p, string(verb)+" "+r.rows.Kind
	var verified, accepted bool
	if p.locked(func() { verified, accepted = p.verified[what], p.cache.Accepts(r.rows.Kind) }); verified {
		return nil
	}
	doc, err := r.rows.Get(ctx, uuid)
	switch {
	case err != nil, verb == sink.Delete && doc == nil:
	case verb == sink.Delete:
		err = fmt.Errorf("it %w: it is still there after its deletion", errReadBack)
	case doc == nil && verb == sink.Update:
		err = errChanged
	case doc == nil:
		err = fmt.Errorf("it %w: it cannot be found", errReadBack)
	case r.rows.Lost(sent, &doc.Row) != "":
		if isShared(r.rows.Kind) && p.desired.ClaimedByOthers(api.Base(&doc.Row)) {
			return nil // they may have written since, so the next write is verified instead
		}
		err = fmt.Errorf("it %w, in %s", errReadBack, r.rows.Lost(sent, &doc.Row))
	case verb == sink.Create && !accepted:
		err = r.confirmListed(ctx, &doc.Row)
	}
	p.locked(func() {
		p.verified[what] = p.verified[what] || err == nil
		if verb == sink.Create && err == nil {
			p.cache.SetServerMembers(r.rows.Kind, doc.Extras())
		}
	})
	return err
}
