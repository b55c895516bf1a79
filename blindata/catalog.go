package blindata

import (
	"context"
	"errors"
	"fmt"

	"github.com/dflineage/dflineage/blindata/api"
	"github.com/dflineage/dflineage/blindata/cache"
	"github.com/dflineage/dflineage/blindata/plan"
)

// syncSystems finds or creates the Systems, and reports whether the run can go on.
// One that is ambiguous, or that we may not create, costs only its project.
func (p *publication) syncSystems(ctx context.Context) (bool, error) {
	s := newSyncer(p, p.client.Systems, p.desired.Systems(), nil)
	if err := s.sync(ctx); err != nil || len(p.failures.postponed) > 0 || s.stopped() {
		return false, err
	}
	p.catalog.Systems = map[string]string{}
	for _, goal := range s.set.Goals {
		switch e, met := s.met(goal.Key); {
		case met:
			p.catalog.Systems[goal.Area] = e.UUID
			continue
		case errors.Is(s.failure(goal.Key), plan.Ambiguous):
			p.gap(plan.AmbiguousProjectSystem, "", goal.Name, fmt.Sprintf("several Systems are named %q", goal.Name))
		default:
			p.gap(plan.TargetNotCatalogued, "", goal.Name, fmt.Sprint(s.failure(goal.Key)))
		}
		p.revisit(retryLater)
	}
	if len(p.catalog.Systems) > 0 {
		_ = p.failures.takeDenial(api.SystemKind) // it has its gap
	}
	p.cache.UseSystems(p.desired.ProjectSystems(p.catalog))
	return true, nil
}

// knownSystems returns the Systems in which rows of ours may be: those that the
// environment has or once had, and those that the deployment created.
func (p *publication) knownSystems() []string { return p.cache.Index(api.SystemKind).UUIDs() }

// entitySyncer returns a syncer that also notes which tables collide with the entities that it reads.
func (p *publication) entitySyncer(set *plan.Set[api.Entity]) *syncer[api.Entity] {
	s := newSyncer(p, p.client.Entities, set, nil).within(api.BySystem, p.knownSystems()...)
	p.catalog.Collisions = p.cache.Collisions()
	s.onRead = func(e *api.Entity) {
		for _, name := range p.desired.CollidingTables(p.catalog, e) {
			p.catalog.Collisions[name] = true
		}
	}
	return s
}

// syncEntities creates and changes entities. The sweep withdraws them.
func (p *publication) syncEntities(ctx context.Context) error {
	s := p.entitySyncer(p.desired.Entities(p.catalog))
	err := s.sync(ctx)
	p.catalog.Entities, p.catalog.Fields = map[string]string{}, map[string]map[string]string{}
	for _, t := range p.desired.Tables() {
		uuid := s.index.Get(s.set.Key(p.catalog.Entity(t))).UUID
		if p.catalog.Entities[t.Name] = uuid; s.created[uuid] {
			p.updateTable(t, func(state *cache.Table) { state.Empty = true })
		}
	}
	s.writer.reportGaps()
	return err
}
