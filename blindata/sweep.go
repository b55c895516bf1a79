package blindata

import (
	"context"
	"maps"
	"slices"

	"github.com/dflineage/dflineage/blindata/api"
	"github.com/dflineage/dflineage/blindata/cache"
	"github.com/dflineage/dflineage/blindata/plan"
)

// sweep withdraws the entities that the release no longer has, and deletes the
// entities and fields that we created and nobody needs. Deleting one may take what
// points at it, so every flow and check is read first, whoever made it.
func (p *publication) sweep(ctx context.Context) error {
	if !p.job.MayDelete() || len(p.failures.postponed) > 0 || !p.canSweep() {
		return nil
	}
	entities, fields := p.entitySyncer(p.desired.Entities(p.catalog).ForSweep(nil)), newWriter(p, p.client.Fields, nil)
	if entities.idle() && len(p.tablesWithDropped()) == 0 {
		return nil
	}
	round := func(ctx context.Context) (bool, error) { return p.sweepRound(ctx, entities, fields) }
	return repeat(ctx, p.withLease(round))
}

// canSweep reports whether all that a sweep must see could be read.
func (p *publication) canSweep() bool {
	return !p.failures.kindStopped(api.EntityKind, api.FieldKind, api.FlowKind)
}

// tablesWithDropped returns the tables that have lost columns whose fields are still in the catalog.
func (p *publication) tablesWithDropped() []*plan.Table {
	return slices.DeleteFunc(slices.Clone(p.desired.Tables()), func(t *plan.Table) bool {
		return !p.cache.Table(p.catalog.Entities[t.Name]).HasDropped
	})
}

// sweepRound reads what may go, finds out which of it is unused, and withdraws the fields and then the entities.
func (p *publication) sweepRound(ctx context.Context, s *syncer[api.Entity], w *writer[api.Field]) (bool, error) {
	tables := p.tablesWithDropped()
	unwanted := func(key plan.Digest) bool { return s.set.Goal(key) == nil && s.due(key) && !s.deferred[key] }
	gone, err := s.read(ctx)
	if err != nil {
		return false, err
	}
	gone = slices.DeleteFunc(gone, func(e *api.Entity) bool { return !unwanted(s.set.Key(e)) })
	parents := slices.Clone(gone)
	for _, t := range tables {
		parents = append(parents, p.catalog.Entity(t))
	}
	byEntity, err := p.readFields(ctx, parents)
	if err != nil {
		return false, err
	}
	set, rows := p.desired.Fields(p.catalog, tables, gone), slices.Concat(slices.Collect(maps.Values(byEntity))...)

	unused := map[string]bool{}
	addCandidates(unused, set.Calculate(rows, nil))
	addCandidates(unused, s.set.Calculate(gone, unwanted))
	if listed, err := p.removeUsed(ctx, unused); !listed || !p.canSweep() {
		return false, err
	}

	// Fields go first: if this run dies, the next one finds them only through our claim on their entity.
	set = set.ForSweep(unused)
	result, err := w.apply(ctx, set, plan.Plan[api.Field]{Withdraw: set.Calculate(rows, nil).Withdraw})
	if err != nil || result.again || len(w.failed) > 0 {
		return result.again, err
	}
	for _, t := range tables {
		p.updateTable(t, func(state *cache.Table) { state.HasDropped = false })
	}
	deleted := map[string]bool{}
	for _, done := range result.writes {
		deleted[done.Old.UUID] = done.row == nil
	}
	for _, f := range rows {
		if !deleted[f.UUID] {
			delete(unused, f.Entity.UUID)
		}
	}
	s.set = s.set.ForSweep(unused)
	again, err := s.apply(ctx, s.set.Calculate(gone, unwanted))
	if s.set = s.set.ForSweep(nil); len(gone) > 0 && p.cache.EntitiesWithdrawn() {
		p.secondPass = true
	}
	return again || len(s.deferred) > 0 && len(gone) > 0, err
}

// addCandidates adds the uuids of the rows that a plan would delete if nothing pointed at them.
func addCandidates[T any](uuids map[string]bool, p plan.Plan[T]) {
	for _, step := range slices.Concat(p.Withdraw, p.Unchanged) {
		if step.DeleteIfUnused {
			uuids[api.Base(step.Old).UUID] = true
		}
	}
}

// removeUsed takes the rows that a flow or a check points at out of a set of uuids.
// It reports false if it could not see them all.
func (p *publication) removeUsed(ctx context.Context, uuids map[string]bool) (bool, error) {
	if len(uuids) == 0 {
		return true, nil
	}
	flows, listed, err := p.flowsTouching(ctx, uuids)
	if !listed {
		return false, err
	}
	var used []api.Ref
	for _, f := range flows {
		used = append(used, f.Ends()...)
	}
	_, listed, err = listAll(ctx, p, p.client.Checks, func(c *api.Check) bool {
		if !p.job.DryRun || !plan.Stamped(&c.Common) { // a dry run has not taken our own links off
			used = append(used, slices.Concat(c.Entities, c.Fields)...)
		}
		return false
	})
	for _, ref := range used {
		delete(uuids, ref.UUID)
	}
	if class := classify(err); class == denied || class == unsupported { // no checks that this user could know of
		return true, nil
	}
	return listed, err
}

// flowsTouching lists the flows that point at any of some rows.
//
// Blindata's parser may link a dropped column for as long as it is in the catalog, and only deleting
// a statement shows which flows are its own. So such statements are taken out, for a second pass to post again.
func (p *publication) flowsTouching(ctx context.Context, uuids map[string]bool) ([]*api.Flow, bool, error) {
	ours := p.cache.Index(api.EntityKind).UUIDSet()
	// The parser's flows bear no mark, so this is only what they look like.
	fromParser := func(f *api.Flow) bool {
		return !plan.Stamped(&f.Common) && f.ToField.UUID != "" && ours[f.FromEntity.UUID] && ours[f.ToEntity.UUID]
	}
	flows, listed, err := listAll(ctx, p, p.client.Flows, func(f *api.Flow) bool {
		touches := slices.ContainsFunc(f.Ends(), func(end api.Ref) bool { return uuids[end.UUID] })
		return touches && (!p.job.DryRun || !fromParser(f)) // a dry run has not replaced the statements
	})
	if !listed {
		return nil, false, p.failures.afterRead(api.FlowKind, err)
	}
	linked := map[[2]string]bool{}
	for _, f := range flows {
		if from, to := f.FromEntity.UUID, f.ToEntity.UUID; fromParser(f) && (p.lostColumns[from] || p.lostColumns[to]) {
			linked[[2]string{from, to}] = true
		}
	}
	clear(p.lostColumns)
	rest := slices.DeleteFunc(slices.Clone(p.submissions), func(s *plan.Submission) bool {
		return !s.IsScript() && s.Blocked == "" && slices.ContainsFunc(s.Writes, func(to string) bool {
			return slices.ContainsFunc(s.Reads, func(from string) bool {
				return linked[[2]string{p.catalog.Entities[from], p.catalog.Entities[to]}]
			})
		})
	})
	if len(rest) == len(p.submissions) {
		return flows, true, nil
	}
	p.secondPass = true
	if _, err := p.statementSyncer(rest).round(ctx); err != nil {
		return nil, false, err
	}
	return p.flowsTouching(ctx, uuids)
}
