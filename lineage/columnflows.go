package lineage

import (
	"cmp"
	"slices"

	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/resolve"
)

// linkColumns joins what an action's statements write into its column flows and row flows.
func (n *node) linkColumns(outcomes []*resolve.Outcome) {
	writes := 0
	for i, outcome := range outcomes {
		n.noteNamed(outcome)
		if n.Kind == dataform.Assertion {
			for _, named := range outcome.Named {
				n.Checks = append(n.Checks, Column(named))
			}
			continue
		}
		n.renames = append(n.renames, outcome.Renames...)
		for _, w := range outcome.Writes {
			n.addWrite(n.jobs[i], &w)
			writes++
		}
	}
	if writes > 1 || n.Kind == dataform.Operations || len(n.renames) > 0 { // one query gives each flow once
		n.columnFlows = mergeFlows(n.columnFlows)
	}
	slices.SortFunc(n.rowFlows, func(a, b RowFlow) int {
		if c := cmp.Or(compareColumns(a.To, b.To), compareColumns(a.From, b.From)); c != 0 {
			return c
		}
		return cmp.Compare(a.Kind, b.Kind)
	})
	n.rowFlows = slices.Compact(n.rowFlows)
	slices.SortFunc(n.Unresolved, compareColumns)
	n.Unresolved, n.Checks = slices.Compact(n.Unresolved), slices.Compact(n.Checks)
}

func (n *node) addWrite(j *job, w *resolve.Write) {
	isQuery := j.Output.Table != ""
	aside := isQuery && !(part{Span: j.Output.Span}).holds(w.Pos)
	n.columnFlows = slices.Grow(n.columnFlows, len(w.Flows))
	for _, f := range w.Flows {
		flow := ColumnFlow{
			From: Column(f.From), To: Column{w.Table, f.To}, Kind: Other, Action: n.ID,
			Unlisted: aside || isQuery && f.Carried, Fieldwise: f.Fieldwise && !f.Exact,
			Aggregated: f.Aggregated, OnlyTested: f.OnlyTested, Masked: f.Masked, Inferred: f.Inferred,
		}
		if f.Exact {
			flow.Kind = ExactCopy
		}
		n.columnFlows = append(n.columnFlows, flow)
	}
	n.rowFlows = slices.Grow(n.rowFlows, len(w.RowFlows))
	for _, f := range w.RowFlows {
		n.rowFlows = append(n.rowFlows, RowFlow{Column(f.From), Column{w.Table, f.To}, RowKind(f.Kind), n.ID})
	}
	for _, path := range w.Unresolved {
		n.Unresolved = append(n.Unresolved, Column{w.Table, path})
	}
	if w.RowsUnresolved {
		n.Unresolved = append(n.Unresolved, Column{Table: w.Table})
	}
}

// mergeFlows keeps one flow for each pair of columns. It is a copy only if all of them were.
func mergeFlows(flows []ColumnFlow) []ColumnFlow {
	seen := make(map[[2]Column]int, len(flows))
	merged := flows[:0]
	for _, f := range flows {
		key := [2]Column{f.From.folded(), f.To.folded()}
		i, again := seen[key]
		if !again {
			seen[key] = len(merged)
			merged = append(merged, f)
			continue
		}
		merged[i].Merge(&f)
	}
	return merged
}

func compareColumns(a, b Column) int {
	if a.Table != b.Table {
		return cmp.Compare(a.Table, b.Table)
	}
	return cmp.Compare(a.Column, b.Column)
}
