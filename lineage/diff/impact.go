package diff

import (
	"slices"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/trace"
)

// To list all that lies behind each of many changes would be quadratic, so they share a budget.
const (
	impactBudget = 50_000
	minImpact    = 3
)

// changedAsset is a table or column of the report, and where its impact goes.
type changedAsset struct {
	asset  lineage.Column
	impact *Impact
}

func (c *comparison) addImpact() {
	removed, others := c.changedAssets()
	limit := max(minImpact, impactBudget/max(1, len(removed)+len(others)))

	// What was removed has its readers in the old graph.
	inOld := followChanges(c.before.Result, removed, limit)
	inNew := followChanges(c.after.Result, others, limit)

	c.Downstream = slices.Concat(inOld, inNew)
	slices.Sort(c.Downstream)
	c.Downstream = slices.Compact(c.Downstream)
}

func (r *Report) changedAssets() (removed, others []changedAsset) {
	add := func(change Change, asset lineage.Column, impact *Impact) {
		if change == Removed {
			removed = append(removed, changedAsset{asset, impact})
		} else {
			others = append(others, changedAsset{asset, impact})
		}
	}
	for i := range r.Tables {
		t := &r.Tables[i]
		if t.Change != Changed || t.Is != "" || len(t.Flows) > 0 {
			add(t.Change, lineage.Column{Table: t.Name}, &t.Impact)
		}
		if t.Change != Changed {
			continue
		}
		for j, column := range t.Columns {
			add(column.Change, lineage.Column{Table: t.Name, Column: column.Name}, &t.Columns[j].Impact)
		}
	}
	return removed, others
}

// followChanges gives each change its impact, and returns the tables that any of them reaches.
func followChanges(result *lineage.Result, changes []changedAsset, limit int) []string {
	if len(changes) == 0 {
		return nil
	}
	graph := trace.New(result)
	options := trace.Options{Direction: trace.Downstream, Rows: true}
	var roots []lineage.Column
	for i, change := range changes {
		// A table's changes stand together, and what its columns reach, it reaches too.
		if len(roots) == 0 || roots[len(roots)-1] != (lineage.Column{Table: change.asset.Table}) {
			roots = append(roots, change.asset)
		}
		if change.impact.More = i >= impactBudget/minImpact/2; change.impact.More {
			continue
		}
		assets, more := graph.Reach(change.asset, options, limit)
		change.impact.More = more
		for _, asset := range assets {
			change.impact.Downstream = append(change.impact.Downstream, asset.String())
		}
	}
	return graph.ReachTables(roots, options)
}
