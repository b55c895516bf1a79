package blindata

import (
	"context"

	"github.com/dflineage/dflineage/blindata/api"
	"github.com/dflineage/dflineage/blindata/plan"
)

// manyColumns take more than a minute and a half to write at the default rate.
const manyColumns = 5000

// addTableFlowsEarly creates the missing flows between tables ahead of a long stage of fields.
// A first sync then shows table lineage within minutes. Each of these flows costs two more
// requests later, to add its statement's verdict, so a small change does not come this way.
func (p *publication) addTableFlowsEarly(ctx context.Context) error {
	columns := 0
	for _, t := range p.dueTables() {
		columns += len(t.Columns)
	}
	if columns <= manyColumns {
		return nil
	}
	index := p.cache.Index(api.FlowKind)
	set := p.desired.EarlyFlows(p.catalog, func(key plan.Digest) bool { return index.Get(key).UUID != "" }, p.job.Now)
	if !set.WantsAny() {
		return nil
	}
	_, err := p.writeFlows(ctx, set)
	return err
}
