package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/dflineage/dflineage/internal/gcp"
	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/schema"
)

// graphHelp explains the GRAPH argument of every command that reads lineage.
const graphHelp = `GRAPH is what 'dataform compile --json' prints, or - for standard input. It may
also be a stored lineage.json, or what 'analyze --format json' printed, as a file
or at a gs:// address.`

// loadSnapshots returns the lineage that each GRAPH argument stands for.
func (c *cli) loadSnapshots(ctx context.Context, args []string, schemas string) ([]*lineage.Snapshot, error) {
	if first := slices.Index(args, "-"); first >= 0 && slices.Contains(args[first+1:], "-") {
		return nil, usageErrorf("only one graph can come from standard input")
	}
	analyze := c.analyzeWithBigQuery
	if schemas != fromBigQuery {
		catalog, err := loadSchemas(schemas)
		if err != nil {
			return nil, err
		}
		analyze = func(_ context.Context, graph *dataform.Graph) (*lineage.Snapshot, error) {
			return c.analyze(graph, catalog), nil
		}
	}
	snapshots := make([]*lineage.Snapshot, len(args))
	for i, arg := range args {
		graph, snapshot, err := c.readGraphOrSnapshot(ctx, arg)
		if err != nil {
			return nil, inputError(arg, err)
		}
		if snapshot == nil {
			if snapshot, err = analyze(ctx, graph); err != nil {
				return nil, err
			}
		}
		snapshots[i] = snapshot
	}
	return snapshots, nil
}

// loadResults is loadSnapshots for commands that need only the lineage.
func (c *cli) loadResults(ctx context.Context, args []string, schemas string) ([]*lineage.Result, error) {
	snapshots, err := c.loadSnapshots(ctx, args, schemas)
	results := make([]*lineage.Result, len(snapshots))
	for i, snapshot := range snapshots {
		results[i] = &snapshot.Result
	}
	return results, err
}

func (c *cli) readGraphOrSnapshot(ctx context.Context, arg string) (*dataform.Graph, *lineage.Snapshot, error) {
	text, err := c.readInput(ctx, arg)
	if err != nil {
		return nil, nil, err
	}
	graph, err := c.parseGraph(arg, text)
	if !errors.Is(err, errSnapshot) {
		return graph, nil, err
	}
	snapshot, err := lineage.ReadSnapshot(text)
	return nil, snapshot, err
}

func (c *cli) analyze(graph *dataform.Graph, catalog *schema.Catalog) *lineage.Snapshot {
	c.status.progress("analyzing "+count(len(graph.Actions), "action"), 0, 0)
	return &lineage.Snapshot{Result: *lineage.Analyze(graph, catalog)}
}

func (c *cli) analyzeWithBigQuery(ctx context.Context, graph *dataform.Graph) (*lineage.Snapshot, error) {
	settings, err := c.googleSettings()
	if err != nil {
		return nil, err
	}
	google := gcp.New(settings)
	defer google.Close()
	catalog := &schema.Catalog{Tables: map[string]*schema.Table{}, Routines: map[string]*schema.Routine{}}
	c.status.progress("analyzing "+count(len(graph.Actions), "action"), 0, 0)
	result, err := lineage.AnalyzeFetching(graph, catalog, func(tables, routines []string) error {
		c.status.progress("reading "+count(len(tables), "schema")+" from BigQuery", 0, 0)
		return google.BigQuery.Fill(ctx, catalog, tables, routines)
	})
	if err != nil {
		return nil, fmt.Errorf("reading schemas from BigQuery: %w", err)
	}
	return &lineage.Snapshot{Result: *result}, nil
}
