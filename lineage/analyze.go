// Package lineage turns a compiled Dataform graph into flows, statements and gaps.
//
// It is a pure function of the graph and of what is known of BigQuery: it uses no
// network, clock or environment. Actions are resolved in dependency order, so each
// sees the columns that its inputs will have once the release has run.
package lineage

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/digest"
	"github.com/dflineage/dflineage/lineage/schema"
)

// Analyze returns the lineage of a graph. The catalog may be nil.
func Analyze(graph *dataform.Graph, catalog *schema.Catalog) *Result {
	return analyze(graph, catalog, nil)
}

func analyze(graph *dataform.Graph, catalog *schema.Catalog, cache *Cache) *Result {
	p := newProject(graph, catalog)
	p.cache = cache
	p.resolveAll()
	p.useEvidence()
	p.followRenames()
	p.cache = nil // which the result must not keep alive

	result := &Result{FormatVersion: FormatVersion, Actions: make([]Action, 0, len(p.nodes)), Routines: []Routine{}}
	result.Checked = true
	result.DigestVersion, result.project = digest.Version, p
	result.TableFlows = collect(p.nodes, func(n *node) *[]TableFlow { return &n.tableFlows })
	result.ColumnFlows = collect(p.nodes, func(n *node) *[]ColumnFlow { return &n.columnFlows })
	result.RowFlows = collect(p.nodes, func(n *node) *[]RowFlow { return &n.rowFlows })
	result.Gaps = append(collect(p.nodes, func(n *node) *[]Gap { return &n.gaps }), compilationGaps(graph)...)
	for _, clash := range p.graph.Clashes {
		result.Gaps = append(result.Gaps, ClashGaps(clash)...)
	}
	for _, n := range p.nodes {
		result.Actions = append(result.Actions, n.Action)
		result.Routines = append(result.Routines, n.routines...)
	}
	tables := p.tableNames()
	p.describeTables(result, slices.Sorted(maps.Keys(tables)))
	inheritDescriptions(result)
	p.settleUnawaited(result)
	result.Lacking = p.lacking(tables)
	return result
}

// lacking takes over the set of the result's tables, and adds to it those that were only asked for.
func (p *project) lacking(wantedTables map[string]bool) Names {
	wantedRoutines := map[string]bool{}
	for _, n := range p.nodes {
		for _, name := range n.tablesAsked {
			wantedTables[name] = true
		}
		for _, name := range n.routinesAsked {
			wantedRoutines[name] = p.routines[name] == nil
		}
	}
	return Names{missing(wantedTables, p.catalog.Tables), missing(wantedRoutines, p.catalog.Routines)}
}

func missing[T any](wanted map[string]bool, known map[string]T) []string {
	maps.DeleteFunc(wanted, func(name string, isWanted bool) bool {
		_, isKnown := known[name]
		return isKnown || !isWanted
	})
	return slices.Sorted(maps.Keys(wanted))
}

// collect moves a list out of each node into one, which is never nil.
func collect[T any](nodes []*node, list func(*node) *[]T) []T {
	total := 0
	for _, n := range nodes {
		total += len(*list(n))
	}
	all := make([]T, 0, total)
	for _, n := range nodes {
		all = append(all, *list(n)...)
		*list(n) = nil
	}
	return all
}

// compilationGaps gives each error a gap whose subject is the file at fault: its own, or its cause.
func compilationGaps(graph *dataform.Graph) []Gap {
	gaps := make([]Gap, len(graph.Errors))
	for i, e := range graph.Errors {
		where := cmp.Or(e.File, e.Action, "the project")
		gaps[i] = Gap{
			Reason: CompilationErrors, Action: e.Action, Subject: cmp.Or(e.Cause, e.File), Message: e.Message,
			Position: Position{File: e.File, Line: e.Place.Line, Column: e.Place.Column},
			Detail:   fmt.Sprintf("Dataform could not compile %s", where),
		}
	}
	slices.SortStableFunc(gaps, func(a, b Gap) int {
		return cmp.Or(cmp.Compare(a.Detail, b.Detail), cmp.Compare(a.Action, b.Action))
	})
	return gaps
}
