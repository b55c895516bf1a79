package blindata

import (
	"context"
	"encoding/json"
	"net/url"
	"slices"

	"github.com/dflineage/dflineage/blindata/api"
	"github.com/dflineage/dflineage/blindata/plan"
)

// syncFlows creates, updates and withdraws the flows between tables, and those between columns that Blindata's
// parser does not draw. It follows the SQL stage, whose verdicts say which those are, and it puts that stage's
// gaps and counts into the result.
func (p *publication) syncFlows(ctx context.Context) error {
	outcomes := p.desired.Group(p.outcomes)
	fills, err := p.withoutParserFlows(ctx, p.desired.Fills(outcomes))
	if err != nil {
		return err
	}
	s, err := p.writeFlows(ctx, p.desired.Flows(p.catalog, outcomes, fills, p.job.Now))
	if err != nil {
		return err
	}
	if len(s.writer.failed) == 0 && !s.stopped() {
		p.cache.SetScope(p.desired.Scope())
	}
	s.writer.reportGaps()
	p.result.Gaps = append(p.result.Gaps, p.desired.Gaps(p.catalog, outcomes)...)
	p.result.Statements, err = json.Marshal(p.summary(outcomes, fills))
	return err
}

// writeFlows brings Blindata's flows to the goals of a set, under the repository's lease. It returns the syncer,
// which knows the flows that failed.
func (p *publication) writeFlows(ctx context.Context, set *plan.Set[api.Flow]) (*syncer[api.Flow], error) {
	s := newSyncer(p, p.client.Flows, set, nil)
	if scope := p.desired.Scope(); p.cache.UseScope(scope) {
		s.filter = url.Values{api.ByScope: {scope}}
	}
	return s, repeat(ctx, func(ctx context.Context) (bool, error) {
		if s.idle() {
			return false, nil
		}
		// Blindata would store the same flow twice, so the lease also covers the read that finds one missing.
		return p.withLease(s.round)(ctx)
	})
}

// withoutParserFlows drops the fills that would duplicate a flow of Blindata's parser, which draws some flows even
// for a statement that it analyzed only in part.
func (p *publication) withoutParserFlows(ctx context.Context, fills []*plan.Fill) ([]*plan.Fill, error) {
	drawn := p.cache.ParserFlows(fills)
	var unknown []*plan.Fill
	var tables []string
	for _, f := range fills {
		if _, known := drawn[f.Overlap]; !known && f.Overlap != "" && !f.Pending {
			unknown, tables = append(unknown, f), append(tables, f.From.Table, f.To.Table)
		}
	}
	if err := p.loadFieldUUIDs(ctx, tables); err != nil {
		return nil, err
	}
	byEnds := map[[2]string]*plan.Fill{}
	for _, f := range unknown {
		if from, to := p.catalog.Field(f.From), p.catalog.Field(f.To); from != "" && to != "" {
			byEnds[[2]string{from, to}] = f
		}
	}
	if len(byEnds) > 0 {
		fillOf := func(f *api.Flow) *plan.Fill { return byEnds[[2]string{f.FromField.UUID, f.ToField.UUID}] }
		flows, listed, err := listAll(ctx, p, p.client.Flows, func(f *api.Flow) bool {
			return fillOf(f) != nil && !plan.Stamped(&f.Common)
		})
		if err != nil {
			return nil, p.failures.afterRead(api.FlowKind, err)
		}
		for _, f := range byEnds {
			if f.Pending = !listed; listed {
				drawn[f.Overlap] = false
			}
		}
		for _, f := range flows {
			drawn[fillOf(f).Overlap] = true
		}
	}
	return slices.DeleteFunc(fills, func(f *plan.Fill) bool { return drawn[f.Overlap] }), nil
}
