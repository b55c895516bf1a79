package main

import (
	"cmp"
	"context"
	"log/slog"
	"slices"

	"github.com/spf13/cobra"

	"github.com/dflineage/dflineage/internal/config"
	"github.com/dflineage/dflineage/internal/datalineage"
	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/schema"
	"github.com/dflineage/dflineage/lineage/trace"
)

type googleFlags struct {
	on        bool
	project   string
	locations []string
}

func (f *googleFlags) add(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.on, "google", false, "go on into what other systems reported to Google Data Lineage")
	cmd.Flags().StringVar(&f.project, "google-project", "", "`PROJECT` to bill the search to (default the graph's)")
	cmd.Flags().StringSliceVar(&f.locations, "google-location", nil,
		"`LOCATIONS` to search besides those of the tables")
}

// withGoogle adds Google's links to the graph. Those may lead back into it, and on from
// there, so it asks again until the trace reaches nothing new.
func (c *cli) withGoogle(
	ctx context.Context, graph *trace.Graph, results []*lineage.Result, name string, f *traceFlags,
) (*trace.Graph, error) {
	root, err := findAsset(graph, name)
	if err != nil {
		// Only Google may know it. If it does not either, the name is refused afterwards.
		if root = trace.Split(plainName(name)); !isFullName(root.Table) {
			return nil, err
		}
	}
	options := f.options
	if root.Column == "" && (options.ExactOnly || trace.Split(plainName(f.to)).Column != "") {
		root.Column = trace.AllColumns
	}
	query := datalineage.Query{Project: cmp.Or(f.google.project, builtIn(results))}
	if query.Project == "" {
		return nil, usageErrorf("--google needs --google-project, as the graph builds no table")
	}
	if err := (datalineage.Config{Locations: f.google.locations}).Validate(); err != nil {
		return nil, usageErrorf("--google-location takes locations such as us or europe-west1")
	}
	query.Locations = slices.Concat(locationsOf(results), f.google.locations)

	settings, err := config.LoadWithoutSinks(c.configFile, c.environ)
	if err != nil {
		return nil, err
	}
	client := datalineage.New(settings.DataLineage, slog.New(slog.NewTextHandler(c.stderr, nil)))
	defer client.Close()

	for _, options.Direction = range f.directions() {
		query.Upstream = options.Direction == trace.Upstream
		asked := map[lineage.Column]int{}
		for {
			query.Roots, query.Depth = unasked(graph.Trace(root, options), options.Depth, asked)
			if query.Roots == nil {
				break
			}
			c.status.progress("searching Data Lineage from "+count(len(query.Roots), "asset"), 0, 0)
			found, err := client.Search(ctx, query)
			if err != nil {
				return nil, err
			}
			results = append(results, found)
			graph = trace.New(results...)
			if options.Depth == 0 && len(found.Gaps) == 0 {
				markFollowed(found, asked)
			}
		}
	}
	// The graph in hand has taken the root on trust.
	return trace.New(results...), nil
}

func isFullName(table string) bool {
	project, _, _ := schema.SplitName(table)
	return project != "" || datalineage.QualifiedName(table) == table
}

// unasked returns the assets of a trace to search from, and how far. asked holds the depth at which each was.
func unasked(t *trace.Trace, maxDepth int, asked map[lineage.Column]int) (roots []lineage.Column, depth int) {
	consider := func(asset lineage.Column, at int) {
		if earlier, again := asked[asset]; maxDepth == 0 && !again || at < maxDepth && (!again || at < earlier) {
			asked[asset], roots, depth = at, append(roots, asset), max(depth, maxDepth-at)
		}
	}
	consider(t.Root, 0)
	for _, s := range t.Steps {
		isField := s.Far().Column != "" && s.Near().Column != trace.AllColumns
		if !s.Kind.EndsAtAction() && (s.Kind != trace.Within || isField) {
			consider(s.Far(), s.Depth)
		}
	}
	return roots, depth
}

// markFollowed notes the assets that a search to any depth has already gone through.
func markFollowed(found *lineage.Result, asked map[lineage.Column]int) {
	for _, f := range found.TableFlows {
		asked[lineage.Column{Table: f.From}], asked[lineage.Column{Table: f.To}] = 0, 0
	}
	for _, f := range found.ColumnFlows {
		asked[f.From], asked[f.To] = 0, 0
	}
}

// builtIn returns the project of the first table that an action writes, or "".
func builtIn(results []*lineage.Result) string {
	for _, result := range results {
		for _, action := range result.Actions {
			if len(action.Writes) > 0 {
				project, _, _ := schema.SplitName(action.Writes[0])
				return project
			}
		}
	}
	return ""
}

// locationsOf leaves out what is no location, as one becomes part of a host name.
func locationsOf(results []*lineage.Result) (locations []string) {
	for _, result := range results {
		for _, table := range result.Tables {
			if !slices.Contains(locations, table.Location) &&
				(datalineage.Config{Locations: []string{table.Location}}).Validate() == nil {
				locations = append(locations, table.Location)
			}
		}
	}
	return locations
}
