package main

import (
	"context"

	"github.com/dflineage/dflineage/lineage"
)

// graphHelp explains the GRAPH argument of every command that reads lineage.
const graphHelp = `GRAPH is a Dataform project's folder, which Dataform's CLI compiles, running the
project's JavaScript. It may also be what 'dataform compile --json' prints, a
stored lineage.json, or what 'analyze --format json' printed: as a file, at a
gs:// address, or - for standard input.`

// loadSnapshots returns the lineage that each GRAPH argument stands for.
func (c *cli) loadSnapshots(ctx context.Context, args []string, schemas string) ([]*lineage.Snapshot, error) {
	inputs := newInputs(args)
	if err := c.readInputs(ctx, inputs); err != nil {
		return nil, err
	}
	for _, in := range inputs {
		c.warnOfCompilationErrors(in)
	}
	return c.analyzeInputs(ctx, inputs, schemas)
}

// analyzeInputs analyzes each graph alone, all with the same schemas.
func (c *cli) analyzeInputs(ctx context.Context, inputs []*input, schemas string) ([]*lineage.Snapshot, error) {
	source, err := c.openSchemas(schemas, inputs)
	if err != nil {
		return nil, err
	}
	defer source.close()
	if len(inputs) > 1 {
		source.cache = new(lineage.Cache)
	}

	snapshots := make([]*lineage.Snapshot, len(inputs))
	var analyzed []*lineage.Result
	for i, in := range inputs {
		if snapshots[i] = in.stored; in.stored != nil {
			continue
		}
		in.text = nil // it is as large as the graph
		c.status.progress("analyzing "+count(len(in.graph.Actions), "action"), 0, 0)
		result, err := source.analyze(ctx, in.graph)
		if err != nil {
			return nil, err
		}
		snapshots[i], analyzed = &lineage.Snapshot{Result: *result}, append(analyzed, result)
	}
	c.warnOfUnusedSchemas(source, analyzed...)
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
