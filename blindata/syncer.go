package blindata

import (
	"context"
	"net/url"
	"slices"

	"github.com/dflineage/dflineage/blindata/api"
	"github.com/dflineage/dflineage/blindata/cache"
	"github.com/dflineage/dflineage/blindata/plan"
)

// syncer brings one kind of row to the goals of a set. A row is due if the
// cache does not know it to be as it should, and only due rows are read and planned.
type syncer[T any] struct {
	p      *publication
	rows   *api.Collection[T]
	set    *plan.Set[T]
	index  cache.Index
	writer *writer[T]
	// filter narrows the list.
	filter url.Values
	// onRead, if set, sees every row that is read, ours or not.
	onRead func(*T)

	// created holds the uuids of the rows that were created, and wrote says that any write was started.
	created map[string]bool
	wrote   bool
	// replaced holds the keys of the rows that took the place of another, which was deleted.
	replaced map[plan.Digest]bool
	// deferred holds the keys that the last list left for the next round, to bound memory. kept holds those whose
	// rows have no goal but keep our claim, so that they are not planned again.
	deferred, kept map[plan.Digest]bool
}

func newSyncer[T any](p *publication, rows *api.Collection[T], set *plan.Set[T], analyzer analyzer[T]) *syncer[T] {
	return &syncer[T]{
		p: p, rows: rows, set: set, index: p.cache.Index(rows.Kind),
		writer:  newWriter(p, rows, analyzer),
		created: map[string]bool{}, replaced: map[plan.Digest]bool{}, kept: map[plan.Digest]bool{},
	}
}

// within limits the list to the rows of some parents, unless that takes too many lists: one for each.
func (s *syncer[T]) within(filter string, parents ...string) *syncer[T] {
	if parents = slices.DeleteFunc(parents, func(uuid string) bool { return uuid == "" }); len(parents) <= 100 {
		s.filter = url.Values{filter: parents}
	}
	return s
}

// sync repeats a round until every due row is right, or has failed.
func (s *syncer[T]) sync(ctx context.Context) error { return repeat(ctx, s.round) }

// round reads the due rows, plans them and applies the plans. It reports whether another round is needed.
func (s *syncer[T]) round(ctx context.Context) (again bool, err error) {
	rows, err := s.read(ctx)
	if err != nil {
		return false, err
	}
	var needs []string
	for _, goal := range s.set.Goals {
		if s.due(goal.Key) {
			needs = append(needs, goal.Needs...)
		}
	}
	if err := s.p.loadFieldUUIDs(ctx, needs); err != nil {
		return false, err
	}
	// Goals come before the rows to withdraw, so creation precedes deletion across plans too.
	for keys := range slices.Chunk(s.dueKeys(), s.p.rowsPerPlan) {
		planned := map[plan.Digest]bool{}
		for _, key := range keys {
			planned[key] = !s.deferred[key]
		}
		steps := s.set.Calculate(rows, func(key plan.Digest) bool { return planned[key] })
		if again, err := s.apply(ctx, steps); again || err != nil {
			return again, err
		}
	}
	return len(s.deferred) > 0 && !s.stopped(), nil
}

// apply carries out a plan, and records in the index what came of it.
func (s *syncer[T]) apply(ctx context.Context, p plan.Plan[T]) (again bool, err error) {
	if s.stopped() {
		return false, nil
	}
	for _, step := range p.Conflicts {
		if step.Conflict != plan.MissingColumn {
			s.index.Forget(step.Key)
		}
	}
	for i, step := range p.Unchanged {
		s.updateIndex(write[T]{&p.Unchanged[i], true, step.Old})
	}
	result, err := s.writer.apply(ctx, s.set, p)
	removed := map[*T]bool{}
	for _, w := range result.writes {
		s.updateIndex(w)
		removed[w.Old] = w.ok
	}
	// A duplicate has no entry, so only a list would find one that is left.
	left := func(step plan.Step[T]) bool { return step.Duplicate && !removed[step.Old] }
	if result.uncertain || slices.ContainsFunc(p.Withdraw, left) {
		s.index.Invalidate()
	}
	s.wrote = s.wrote || len(result.writes) > 0
	return result.again, err
}

// updateIndex notes in the cache what a step left on the server.
func (s *syncer[T]) updateIndex(w write[T]) {
	known := s.index.Get(w.Key)
	if !w.ok {
		if known.UUID != "" && !w.Duplicate { // it may be half written
			s.index.Put(w.Key, cache.Entry{UUID: known.UUID, Status: known.Status})
		}
		return
	}
	if w.Old == nil {
		s.index.AddToTotal(1)
		s.created[api.Base(w.row).UUID] = true
	} else if w.row == nil {
		s.index.AddToTotal(-1)
	}
	switch {
	case !w.Withdraw:
		s.index.Put(w.Key, entryOf(w.row, s.set.Goal(w.Key).Digest))
	case w.Duplicate && known.UUID != api.Base(w.Old).UUID:
		s.replaced[w.Key] = true
	case w.row == nil || !s.p.desired.Claims(api.Base(w.row)):
		s.index.Forget(w.Key)
	default:
		s.kept[w.Key] = true
	}
}

func entryOf[T any](row *T, digest plan.Digest) cache.Entry {
	e := cache.Entry{UUID: api.Base(row).UUID, Digest: digest}
	if status := api.StatusOf(row); status != nil {
		e.Status = *status
	}
	return e
}

// writable reports whether this run may still do something about a key.
func (s *syncer[T]) writable(key plan.Digest) bool {
	goal := s.set.Goal(key)
	return s.failure(key) == nil &&
		(goal != nil && goal.Policy != plan.Leave || goal == nil && s.set.Withdraws() && !s.kept[key])
}

// due reports a writable key whose row is not known to be as it should.
func (s *syncer[T]) due(key plan.Digest) bool {
	if goal := s.set.Goal(key); goal != nil {
		return s.index.Get(key).Digest != goal.Digest && s.writable(key)
	}
	return s.index.Get(key).UUID != "" && s.writable(key)
}

func (s *syncer[T]) dueKeys() (keys []plan.Digest) {
	for _, goal := range s.set.Goals {
		if s.due(goal.Key) {
			keys = append(keys, goal.Key)
		}
	}
	for key := range s.index.All() {
		if s.set.Goal(key) == nil && s.due(key) {
			keys = append(keys, key)
		}
	}
	return keys
}

func (s *syncer[T]) stopped() bool { return s.p.failures.kindStopped(s.rows.Kind) }

// idle reports whether a round would make no request.
func (s *syncer[T]) idle() bool { return s.stopped() || s.index.Complete() && len(s.dueKeys()) == 0 }

// met returns a key's entry, and whether its row meets the goal.
func (s *syncer[T]) met(key plan.Digest) (cache.Entry, bool) {
	e, goal := s.index.Get(key), s.set.Goal(key)
	return e, e.Digest != "" && goal != nil && e.Digest == goal.Digest
}

// failure returns why this run has given up on a key, if it has.
func (s *syncer[T]) failure(key plan.Digest) error { return s.writer.failed[key] }
