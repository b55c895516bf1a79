package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/dataform"
)

// analyzeSides analyzes OLD and NEW, each as one project with the repositories downstream.
func (c *cli) analyzeSides(ctx context.Context, sides []*input, f diffFlags) ([]*lineage.Snapshot, error) {
	downstream := newInputs(f.downstream)
	if len(downstream) > 0 {
		if err := c.readInputs(ctx, downstream, sides...); err != nil {
			return nil, err
		}
		nameRepositories(downstream)
	}
	for _, in := range downstream {
		if in.graph == nil {
			return nil, inputError(in.arg, errSnapshot)
		}
		c.warnOfCompilationErrors(in)
	}
	projects, err := c.analyzeProjects(ctx, f.schemas,
		slices.Concat(sides[:1], downstream), slices.Concat(sides[1:], downstream))
	if err != nil {
		return nil, err
	}
	for _, in := range downstream {
		if !readsAnother(projects[0], in.repository) && !readsAnother(projects[1], in.repository) {
			fmt.Fprintf(c.stderr, "warning: %s reads no table that the other repositories build: "+
				"check that all are compiled for one environment\n", in.name)
		}
	}
	return projects, nil
}

// inRepositories is [inRepository] for a project's files, and for those downstream, which count from here.
func inRepositories(project *input, downstream []string) func(lineage.Position) lineage.Position {
	own, others, inputs := inRepository(project.folder()), inRepository("."), newInputs(downstream)
	return func(at lineage.Position) lineage.Position {
		hasFile := func(in *input) bool { return strings.HasPrefix(at.File, in.repositoryName()+"/") }
		if slices.ContainsFunc(inputs, hasFile) {
			return others(at)
		}
		return own(at)
	}
}

// readsAnother reports whether a repository needs anything that another one makes.
func readsAnother(project *lineage.Snapshot, repository string) bool {
	isForeign := map[string]bool{}
	for i := range project.Actions {
		if a := &project.Actions[i]; a.Repository != repository && a.Kind != dataform.Declaration {
			for _, name := range append([]string{a.ID}, a.Writes...) {
				isForeign[name] = true
			}
		}
	}
	for pattern, shards := range lineage.Shards(&project.Result) {
		isForeign[pattern] = slices.ContainsFunc(shards, func(name string) bool { return isForeign[name] })
	}
	return slices.ContainsFunc(project.Actions, func(a lineage.Action) bool {
		return a.Repository == repository &&
			slices.ContainsFunc(slices.Concat(a.Reads, a.Uses), func(name string) bool { return isForeign[name] })
	})
}
