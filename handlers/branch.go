package handlers

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dflineage/dflineage/internal/state"
	"github.com/dflineage/dflineage/lineage/dataform"
)

// followBranch finds the compilation of a branch that was invoked last.
func (r *run) followBranch(ctx context.Context, known state.Branch) (state.Branch, error) {
	if known.Name != r.policy.branch {
		known = state.Branch{Name: r.policy.branch}
	}
	// The search ends at a time and not at an id, as ids of the same second are in no order of creation.
	asOf, _ := created(known.AsOf)
	next, depth := known, 0
	for inv, err := range newestFirst(r.history.Invocations(ctx, r.env.Repository)) {
		if err != nil {
			return known, fmt.Errorf("listing invocations: %w", err)
		}
		depth++
		at, ordered := created(inv.ID)
		if ordered && at.Before(asOf) || depth > searchDepth {
			break
		}
		if ordered {
			next.AsOf = max(next.AsOf, inv.ID)
		}
		ours, err := r.owns(ctx, inv.CompilationID, known.Compilation)
		if err != nil && !isRefusal(err) {
			return known, err
		}
		if ours {
			next.Compilation = inv.CompilationID
			break
		}
	}
	return next, nil
}

// branchesOf returns a repository's environments that follow a branch, or any branch if it is empty.
func (c *Config) branchesOf(repo dataform.Repository, branch string) (envs []dataform.Environment) {
	for _, id := range slices.Sorted(maps.Keys(c.Branches)) {
		env, _ := dataform.ParseEnvironment(id) // the config is valid
		if env.Repository == repo && (branch == "" || sameBranch(branch, c.Branches[id])) {
			envs = append(envs, env)
		}
	}
	return envs
}

func sameBranch(a, b string) bool {
	return strings.TrimPrefix(a, "refs/heads/") == strings.TrimPrefix(b, "refs/heads/")
}
