package explorer

import (
	"slices"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/schema"
	"github.com/dflineage/dflineage/lineage/trace"
)

// wildcardLinks joins shards to the wildcard tables that match them, table by table and column
// by column. No flow says so, and without them a trace would stop at the pattern.
func wildcardLinks(snapshots []*lineage.Snapshot) []trace.Step {
	var results []*lineage.Result
	var patterns []string
	for _, s := range snapshots {
		results = append(results, &s.Result)
		for _, t := range s.Tables {
			if schema.IsWildcard(t.Name) {
				patterns = append(patterns, t.Name)
			}
		}
	}
	if len(patterns) == 0 {
		return nil
	}

	graph := trace.New(results...)
	var steps []trace.Step
	for _, pattern := range patterns {
		for _, column := range []string{"", trace.AllColumns} {
			root := lineage.Column{Table: pattern, Column: column}
			steps = append(steps, graph.Trace(root, trace.Options{Direction: trace.Upstream, Depth: 1}).Steps...)
		}
	}
	return slices.DeleteFunc(steps, func(s trace.Step) bool { return s.Kind != trace.Wildcard })
}
