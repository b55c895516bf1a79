package main

import (
	"context"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/join"
	"github.com/dflineage/dflineage/lineage/schema"
)

// graphHelp explains the GRAPH argument of every command that reads lineage.
const graphHelp = `GRAPH is a Dataform project's folder, which Dataform's CLI compiles, running the
project's JavaScript. It may also be what 'dataform compile --json' prints, a
stored lineage.json, or what 'analyze --format json' printed: as a file, at a
gs:// address, or - for standard input.`

// severalHelp follows graphHelp where a command takes several.
const severalHelp = "\n\nSeveral are the repositories of one company, and are analyzed as one project."

// loadProject returns the lineage of the GRAPH arguments as one project.
func (c *cli) loadProject(ctx context.Context, args []string, schemas string) (*lineage.Snapshot, error) {
	inputs := newInputs(args)
	if err := c.readInputs(ctx, inputs); err != nil {
		return nil, err
	}
	for _, in := range inputs {
		c.warnOfCompilationErrors(in)
	}
	return c.analyzeProject(ctx, inputs, schemas)
}

// analyzeProject analyzes inputs that have been read as one project.
func (c *cli) analyzeProject(ctx context.Context, inputs []*input, schemas string) (*lineage.Snapshot, error) {
	if len(inputs) > 1 {
		nameRepositories(inputs)
	}
	projects, err := c.analyzeProjects(ctx, schemas, inputs)
	if err != nil {
		return nil, err
	}
	return projects[0], nil
}

// analyzeProjects analyzes each list of inputs as one project, all with the same schemas.
func (c *cli) analyzeProjects(ctx context.Context, schemas string, projects ...[]*input) ([]*lineage.Snapshot, error) {
	source, err := c.openSchemas(schemas, slices.Concat(projects...))
	if err != nil {
		return nil, err
	}
	defer source.close()
	if len(projects) > 1 {
		source.cache = new(lineage.Cache)
	}

	snapshots := make([]*lineage.Snapshot, len(projects))
	var analyzed []*lineage.Result
	for i, inputs := range projects {
		if snapshots[i], err = c.analyzeTogether(ctx, *source, inputs); err != nil {
			return nil, err
		}
		if slices.ContainsFunc(inputs, func(in *input) bool { return in.graph != nil }) {
			analyzed = append(analyzed, &snapshots[i].Result)
		}
	}
	c.warnOfUnusedSchemas(source, analyzed...)
	c.warnOfClashes(snapshots[len(snapshots)-1])
	return snapshots, nil
}

// analyzeTogether analyzes the graphs as one, with the tables that stored lineage builds, and joins that to it.
func (c *cli) analyzeTogether(ctx context.Context, source schemaSource, inputs []*input) (*lineage.Snapshot, error) {
	var graphs []join.Graph
	var stored []join.Snapshot
	analyzed, place := &lineage.Snapshot{}, 0
	for _, in := range inputs {
		if in.stored != nil {
			stored = append(stored, join.Snapshot{Name: in.repository, Snapshot: in.stored})
			continue
		}
		if graphs = append(graphs, join.Graph{Name: in.repository, Graph: in.graph}); len(graphs) == 1 {
			place = len(stored)
		}
		if in.text = nil; in.repository != "" { // the text is as large as the graph
			analyzed.Members = append(analyzed.Members, lineage.Member{Repository: in.repository})
		}
	}
	if len(graphs) > 0 {
		graph := graphs[0].Graph
		if len(inputs) > 1 {
			graph = join.Graphs(graphs...)
		}
		if len(stored) > 0 {
			source.catalog = &schema.Catalog{
				Tables: maps.Clone(source.catalog.Tables), Routines: maps.Clone(source.catalog.Routines),
			}
			join.Built(stored...).AddTo(source.catalog)
		}
		c.status.progress("analyzing "+count(len(graph.Actions), "action"), 0, 0)
		result, err := source.analyze(ctx, graph)
		if err != nil {
			return nil, err
		}
		analyzed.Result = *result
		stored = slices.Insert(stored, place, join.Snapshot{Snapshot: analyzed})
	}
	if len(stored) == 1 {
		return stored[0].Snapshot, nil
	}
	return join.Snapshots(stored...), nil
}

// nameRepositories gives each input a name of its own. A folder's is its path, so that its files can be opened.
func nameRepositories(inputs []*input) {
	wanted := map[string]int{}
	for _, in := range inputs {
		in.repository = in.repositoryName()
		wanted[in.repository]++
	}
	taken := map[string]int{}
	for _, in := range inputs {
		if wanted[in.repository] > 1 && in.environment() != (dataform.Environment{}) {
			in.repository = in.environment().String()
		}
		if taken[in.repository]++; taken[in.repository] > 1 {
			in.repository = fmt.Sprintf("%s#%d", in.repository, taken[in.repository])
		}
	}
}

func (in *input) environment() dataform.Environment {
	if in.stored == nil {
		return dataform.Environment{}
	}
	return in.stored.Environment
}

func (in *input) repositoryName() string {
	name := filepath.ToSlash(filepath.Clean(strings.TrimPrefix(in.arg, "gs://")))
	switch dir, file := path.Split(name); {
	case in.isFolder:
		return name
	case in.environment() != (dataform.Environment{}):
		return in.environment().Repository.Name
	case name == "-":
		return "stdin"
	case dir != "" && (file == "graph.json" || file == "lineage.json"):
		return path.Clean(dir)
	default:
		return strings.TrimSuffix(file, ".json")
	}
}

func (c *cli) warnOfClashes(project *lineage.Snapshot) {
	const maxShown = 5
	clashes := 0
	for _, gap := range project.Gaps {
		if gap.Reason == lineage.TableBuiltTwice && gap.Action == gap.Subject {
			if clashes++; clashes <= maxShown {
				fmt.Fprintln(c.stderr, "warning:", printable(gap.Detail))
			}
		}
	}
	if clashes > maxShown {
		fmt.Fprintf(c.stderr, "warning: %d more tables are built twice; 'dflineage analyze' lists them\n",
			clashes-maxShown)
	}
}
