package diff

import (
	"iter"
	"slices"
	"strings"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/dataform"
)

// Run is one `dataform run`. Its flag --full-refresh applies to every incremental table in it,
// so a rebuild takes several where only some of them need it.
type Run struct {
	// Repository is empty for the one that changed.
	Repository  string   `json:"repository,omitempty"`
	Actions     []string `json:"actions"`
	FullRefresh bool     `json:"fullRefresh,omitempty"`
}

// planRebuild lists the actions that must run again for the tables to be as the new side describes them.
func (c *comparison) planRebuild() {
	stale := map[*lineage.Action]bool{}
	var mark func(*lineage.Action)
	mark = func(action *lineage.Action) {
		if action == nil || stale[action] || action.Disabled || action.Kind == dataform.Declaration {
			return
		}
		stale[action] = true
		// What one action writes to a table, the others that write to it must write again.
		for _, table := range action.Writes {
			for _, w := range c.after.writers[table] {
				mark(w.action)
			}
		}
	}
	for _, edit := range c.edits {
		mark(c.after.actions[edit.Action])
	}
	for _, action := range c.unlisted {
		mark(c.after.actions[action.ID])
	}
	for table := range c.reshaped {
		mark(c.after.maker(table))
	}
	for name := range c.taints {
		for _, w := range c.after.writers[name] {
			mark(w.action)
		}
	}
	c.Rerun = []string{}
	plan := runPlan{runOf: map[*lineage.Action]int{}}
	for _, action := range c.after.ordered() {
		if stale[action] {
			c.Rerun = append(c.Rerun, action.ID)
			_, refresh := slices.BinarySearch(c.FullRefresh, action.ID)
			plan.add(action, refresh, c.after.prerequisites(action))
		}
	}
	c.Runs = plan.runs
}

type runPlan struct {
	runs []Run
	// hasIncremental says which runs have an incremental table, so that their flag is settled.
	hasIncremental []bool
	runOf          map[*lineage.Action]int
}

// add puts an action in the first run that suits it, and that is not before those of its prerequisites.
func (p *runPlan) add(action *lineage.Action, refresh bool, prerequisites iter.Seq[*lineage.Action]) {
	at := 0
	for earlier := range prerequisites {
		at = max(at, p.runOf[earlier])
	}
	isIncremental := action.Kind == dataform.IncrementalTable
	for at < len(p.runs) && (p.runs[at].Repository != action.Repository ||
		isIncremental && p.hasIncremental[at] && p.runs[at].FullRefresh != refresh) {
		at++
	}
	if at == len(p.runs) {
		p.runs, p.hasIncremental = append(p.runs, Run{Repository: action.Repository}), append(p.hasIncremental, false)
	}
	name := strings.TrimSuffix(action.ID, "@"+action.Repository) // see [dataform.Clash]
	p.runs[at].Actions, p.runOf[action] = append(p.runs[at].Actions, name), at
	if isIncremental {
		p.runs[at].FullRefresh, p.hasIncremental[at] = refresh, true
	}
}
