package blindata

import (
	"context"
	"encoding/json"

	"github.com/dflineage/dflineage/blindata/plan"
	"github.com/dflineage/dflineage/lineage"
)

// publish makes one pass, and a second if the first one's sweep calls for it.
func (r *run) publish(ctx context.Context) error {
	if err := r.pass(ctx); err != nil || !r.again || r.job.DryRun {
		return err
	}
	return r.pass(ctx)
}

// pass goes through the kinds of row, each after those that it points at, and
// then deletes in the opposite order.
func (r *run) pass(ctx context.Context) error {
	r.desired, r.outcome.Gaps = plan.New(r.source, r.config.Settings), nil

	if found, err := r.syncSystems(ctx); !found || err != nil {
		return err
	}
	entities, err := r.syncEntities(ctx)
	if err != nil {
		return err
	}
	if err := r.syncFields(ctx); err != nil {
		return err
	}
	postings, err := r.syncBucket(ctx)
	if err != nil {
		return err
	}
	judgement := r.desired.Judgement(postings)
	fills, err := r.syncFlows(ctx, judgement)
	if err != nil {
		return err
	}
	r.outcome.Gaps = append(r.outcome.Gaps, r.desired.Gaps(judgement)...)
	if r.outcome.Statements, err = json.Marshal(r.summary(judgement, fills)); err != nil {
		return err
	}

	if err := r.syncQuality(ctx); err != nil {
		return err
	}
	return r.sweep(ctx, entities, postings)
}

// summary counts the verdicts, and the actions that write by where their column lineage comes from.
func (r *run) summary(j plan.Judgement, fills []*plan.Fill) *BucketSummary {
	b := &BucketSummary{
		Name:      r.desired.BucketName(),
		ByVerdict: map[string]int{}, NotPostedByGap: map[lineage.Reason]int{}, ColumnLineage: map[string]int{},
	}
	filled := map[string]bool{}
	for _, f := range fills {
		for _, action := range f.Actions {
			filled[action] = filled[action] || !f.Open
		}
	}
	for _, a := range r.source.Lineage.Actions {
		for _, p := range j[a.ID] {
			b.ByVerdict[string(p.Reported())]++
			if p.Verdict == plan.NotPosted {
				b.NotPostedByGap[p.Gap]++
			}
		}
		switch drew := j.Drew(a.ID); {
		case drew && filled[a.ID]:
			b.ColumnLineage["both"]++
		case drew:
			b.ColumnLineage["bucket"]++
		case filled[a.ID]:
			b.ColumnLineage["analysis"]++
		case len(a.Writes) > 0 && !a.Disabled:
			b.ColumnLineage["none"]++
		}
	}
	return b
}
