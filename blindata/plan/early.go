package plan

import (
	"time"

	"github.com/dflineage/dflineage/blindata/api"
)

// EarlyFlows returns the table flows that are not known to be published, to be created before
// their statements have verdicts. It changes and withdraws nothing: [Desired.Flows] does that later.
func (d *Desired) EarlyFlows(c Catalog, published func(key Digest) bool, now time.Time) *Set[api.Flow] {
	outcomes := Outcomes{}
	if pending := []*Outcome{{Verdict: Pending}}; d.WantsBucket() {
		for _, f := range d.source.Lineage.TableFlows {
			outcomes[f.Action] = pending
		}
	}
	set := d.Flows(c, outcomes, nil, now)
	set.addsOnly = true
	for _, goal := range set.Goals {
		if goal.Policy == Leave || published(goal.Key) {
			goal.Policy = Leave
		} else {
			// The digest differs from any final one, since a flow that exists may still lack our claim.
			goal.Policy, goal.Digest = CreateOnly, "early"
		}
	}
	return set
}
