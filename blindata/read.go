package blindata

import (
	"context"
	"net/url"
	"slices"

	"github.com/dflineage/dflineage/blindata/api"
	"github.com/dflineage/dflineage/blindata/cache"
	"github.com/dflineage/dflineage/blindata/plan"
	"github.com/dflineage/dflineage/internal/parallel"
)

// fewRequests is a number of requests too small to optimize: up to so many rows are read one by one, and a list
// may take so many pages more than reading its rows would.
const fewRequests = 3

// read returns at least the rows that are due, by whichever way takes fewer requests.
func (s *syncer[T]) read(ctx context.Context) ([]*T, error) {
	s.deferred = map[plan.Digest]bool{}
	if s.idle() {
		return nil, nil
	}
	rows, ok, err := s.readDue(ctx)
	if !ok && err == nil {
		var listing api.Listing[T]
		listing, err = s.list(ctx, 0)
		rows = listing.Rows
	}
	// A part of Blindata that the release has no use for may be missing.
	if permanent(err) && s.p.job.Live != nil && s.index.Len() == 0 && !s.set.WantsAny() {
		s.index.Replace(map[plan.Digest]cache.Entry{}, 0, false)
		return nil, nil
	}
	return rows, s.p.failures.afterRead(s.rows.Kind, err)
}

// readDue reads the due rows with the help of the index. It reports false if that cannot be relied on.
func (s *syncer[T]) readDue(ctx context.Context) (rows []*T, ok bool, err error) {
	keys, keyless := s.dueKeys(), s.rows.Keyless
	creates, searchable := false, true
	for _, key := range keys {
		if goal := s.set.Goal(key); goal != nil && (s.index.Get(key).UUID == "" || goal.Unchangeable) {
			creates, searchable = true, searchable && goal.Search != ""
		}
	}
	// Only the whole list shows a row that someone else has created, unless it can be searched for.
	if !s.index.Complete() || creates && (s.index.Contested() || !keyless && !searchable) {
		return nil, false, nil
	}
	if keyless && creates || len(keys) > fewRequests {
		listing, err := s.list(ctx, len(keys)+fewRequests)
		// A keyless row could be created twice, unless the list's length shows that nobody else wrote.
		if !listing.TooLong || keyless && creates && listing.Total != s.index.Total() {
			return listing.Rows, !listing.TooLong, err
		}
	}
	ok = true
	err = parallel.ForEach(ctx, s.p.config.RequestsInFlight, keys, func(key plan.Digest) error {
		found, trusted, err := s.find(ctx, key)
		s.p.locked(func() { rows, ok = append(rows, found...), ok && trusted })
		return err
	})
	return rows, ok, err
}

// find reads the row of one key. It reports false if it did not find what the index says.
func (s *syncer[T]) find(ctx context.Context, key plan.Digest) (rows []*T, ok bool, err error) {
	if uuid := s.index.Get(key).UUID; uuid != "" {
		row, err := s.get(ctx, uuid)
		if row == nil || s.set.Key(row) != key || !s.index.Contested() && s.set.Contested(row) {
			return nil, false, err
		}
		return []*T{row}, true, nil
	}
	search := s.set.Goal(key).Search
	if search == "" {
		return nil, true, nil
	}
	listing, err := s.writer.executor.List(ctx, api.Query[T]{
		Filter: url.Values{api.BySearch: {search}}, MaxPages: fewRequests,
		Keep: func(row *T) bool { return s.see(row) == key },
	})
	return listing.Rows, !listing.TooLong, err
}

// get returns a row, or nil if it is gone.
func (s *syncer[T]) get(ctx context.Context, uuid string) (*T, error) {
	doc, err := s.rows.Get(ctx, uuid)
	if doc == nil {
		return nil, err
	}
	s.p.job.Progress("reading "+plural(s.rows.Kind), 0, 0)
	s.see(&doc.Row)
	return &doc.Row, nil
}

// see shows a row to onRead, and returns its key.
func (s *syncer[T]) see(row *T) plan.Digest {
	if s.onRead != nil {
		s.p.locked(func() { s.onRead(row) })
	}
	return s.set.Key(row)
}

// list reads all rows, makes the index match them, and returns those that need a plan, up to five plans'
// worth. The others are dropped as they come, or 150,000 flows would not fit in memory.
func (s *syncer[T]) list(ctx context.Context, maxPages int) (api.Listing[T], error) {
	found, toPlan, contested := map[plan.Digest]cache.Entry{}, map[plan.Digest]bool{}, false
	stamps := stampWatch[T]{rows: s.rows, known: s.index.UUIDSet()}
	keep := func(row *T) bool {
		stamps.see(api.Base(row))
		key, uuid := s.see(row), api.Base(row).UUID
		contested = contested || s.set.Contested(row)
		if key == "" || s.set.Goal(key) == nil && s.index.Get(key).UUID == "" && !s.set.Owns(row) {
			return false
		}
		digest, ok := s.needsNoPlan(key, row)
		switch duplicate := found[key].UUID != "" && found[key].UUID != uuid; {
		case ok && !duplicate:
			found[key], s.writer.accepted = entryOf(row, digest), true
			return false
		case !s.writable(key):
		case toPlan[key] || len(toPlan) < 5*s.p.rowsPerPlan:
			toPlan[key] = true
			return true
		default:
			s.deferred[key] = true
		}
		found[key] = entryOf(row, "")
		return false
	}
	listing, err := s.writer.executor.List(ctx, api.Query[T]{Filter: s.filter, Keep: keep, MaxPages: maxPages})
	if err == nil && !listing.TooLong {
		err = stamps.check(ctx)
	}
	if err != nil || listing.TooLong {
		clear(s.deferred)
		return listing, err
	}
	var fetch []string
	for _, row := range listing.Rows {
		key := s.set.Key(row)
		if dropped := found[key]; dropped.Digest != "" && dropped.UUID != api.Base(row).UUID {
			fetch = append(fetch, dropped.UUID) // a plan needs both a row and its duplicate
		}
		found[key] = entryOf(row, "")
	}
	for _, uuid := range append(fetch, s.overlooked(found)...) {
		row, err := s.get(ctx, uuid)
		if err != nil {
			return listing, err
		}
		if row != nil && s.set.Key(row) != "" {
			listing.Rows, found[s.set.Key(row)] = append(listing.Rows, row), entryOf(row, "")
		}
	}
	if s.index.Replace(found, listing.Total, contested); len(s.deferred) > 0 {
		s.index.Invalidate() // it shows only one row of a deferred key, and there may be two
	}
	return listing, nil
}

// needsNoPlan reports whether a row is known, or can be seen, to be right. It returns the digest to cache for it.
func (s *syncer[T]) needsNoPlan(key plan.Digest, row *T) (plan.Digest, bool) {
	if known := s.index.Get(key); known.UUID == api.Base(row).UUID && known.Digest != "" && !s.due(key) {
		return known.Digest, true
	}
	goal := s.set.Goal(key)
	if goal == nil || goal.Policy == plan.Leave || slices.ContainsFunc(goal.Needs, s.p.catalog.FieldsUnknown) {
		return "", false
	}
	return goal.Digest, s.set.Meets(goal, row)
}

// overlooked returns the uuids of the known rows that a list may have missed, as it
// can when others add one row and delete another between two pages. A keyless row
// would then be created twice. If many are missing, they are truly gone.
func (s *syncer[T]) overlooked(found map[plan.Digest]cache.Entry) (uuids []string) {
	for key, e := range s.index.All() {
		if found[key].UUID == "" {
			uuids = append(uuids, e.UUID)
		}
	}
	if !s.rows.Keyless || len(uuids) > fewRequests {
		return nil
	}
	return uuids
}

// longList is the most pages that [listAll] reads outside a full pass, so that other people's rows do not delay a
// release.
const longList = 200

// listAll reads every row of a kind, whoever wrote it, since no filter finds those that point at
// a column. If the list is long, it leaves the work to a full pass that it requests, and reports false.
func listAll[T any](ctx context.Context, p *publication, c *api.Collection[T], keep func(*T) bool) ([]*T, bool, error) {
	query := api.Query[T]{Keep: keep}
	if !p.cache.InFullPass() {
		query.MaxPages = longList
	}
	listing, err := newExecutor(p, c, nil).List(ctx, query)
	if listing.TooLong {
		p.cache.RequestFullPass()
		p.revisit(0)
	}
	return listing.Rows, err == nil && !listing.TooLong, err
}
