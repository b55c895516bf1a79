package blindata

import (
	"encoding/json"
	"slices"

	"github.com/dflineage/dflineage/blindata/plan"
	"github.com/dflineage/dflineage/lineage"
)

// BucketSummary counts the state of an environment's query bucket, whether or not this
// run changed it. Its JSON is the queryStatements of a run report.
type BucketSummary struct {
	Name           string                 `json:"name,omitempty"`
	ByVerdict      map[string]int         `json:"byVerdict"`
	NotPostedByGap map[lineage.Reason]int `json:"notPostedByGap"`
	// ColumnLineage counts actions by where their column lineage came from: bucket, analysis, both or none.
	ColumnLineage map[string]int `json:"columnLineage,omitempty"`
}

// ReadBucketSummary decodes a report's queryStatements. Anything else gives an empty summary.
func ReadBucketSummary(text json.RawMessage) (summary BucketSummary) {
	_ = json.Unmarshal(text, &summary)
	return summary
}

// summary counts the verdicts, and the actions that write by where their column lineage comes from.
func (p *publication) summary(outcomes plan.Outcomes, fills []*plan.Fill) *BucketSummary {
	b := &BucketSummary{
		Name:      p.desired.BucketName(p.catalog.Regional),
		ByVerdict: map[string]int{}, NotPostedByGap: map[lineage.Reason]int{}, ColumnLineage: map[string]int{},
	}
	filled := map[string]bool{}
	for _, f := range fills {
		for _, action := range f.Actions {
			filled[action] = filled[action] || !f.Pending
		}
	}
	for _, a := range p.lineage.Actions {
		for _, o := range outcomes[a.ID] {
			if o.JustSent {
				b.ByVerdict[string(plan.RoutinePending)]++
			} else {
				b.ByVerdict[string(o.Verdict)]++
			}
			if o.Verdict == plan.NotPosted {
				b.NotPostedByGap[o.Gap]++
			}
		}
		switch parsed := slices.ContainsFunc(outcomes[a.ID], (*plan.Outcome).HasFlows); {
		case parsed && filled[a.ID]:
			b.ColumnLineage["both"]++
		case parsed:
			b.ColumnLineage["bucket"]++
		case filled[a.ID]:
			b.ColumnLineage["analysis"]++
		case len(a.Writes) > 0 && !a.Disabled:
			b.ColumnLineage["none"]++
		}
	}
	return b
}
