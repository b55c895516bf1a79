package diff

import (
	"cmp"
	"maps"
	"slices"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/dataform"
)

// restored returns the new side with each action that no longer parses or compiles as it was before,
// so that the fault is one break and not the loss of all that the action did. The errors stay among its gaps.
func restored(before, after *lineage.Result) (result *lineage.Result, broken map[string]bool) {
	broken, errors := brokenActions(before, after)
	if len(broken) == 0 {
		return after, nil
	}
	old, _ := before.Inputs()
	if graph, catalog := after.Inputs(); old != nil && graph != nil {
		result = lineage.Analyze(withOldActions(*graph, before, broken), catalog)
	} else {
		result = spliced(before, after, maps.Clone(broken))
	}
	result.Gaps = append(slices.DeleteFunc(slices.Clone(result.Gaps), func(gap lineage.Gap) bool {
		return gap.Reason == lineage.CompilationErrors
	}), errors...)
	return result, broken
}

// brokenActions returns the old actions that the new side could not read, and the gaps that say why.
func brokenActions(before, after *lineage.Result) (broken map[string]bool, errors []lineage.Gap) {
	broken = map[string]bool{}
	uncompiled := map[string]bool{}
	for _, gap := range after.Gaps {
		if gap.Reason == lineage.CompilationErrors {
			errors = append(errors, gap)
			if !slices.ContainsFunc(before.Gaps, sameFault(gap)) {
				uncompiled[cmp.Or(gap.File, gap.Subject)] = true
			}
		}
	}
	for _, gap := range after.Gaps {
		if gap.Reason == lineage.SQLSyntaxError && !slices.ContainsFunc(before.Gaps, sameFault(gap)) {
			broken[gap.Action] = true
			if !uncompiled[gap.File] { // or else the SQL is what a failed ref() left of it
				errors = append(errors, gap)
			}
		}
	}
	if len(broken)+len(uncompiled) == 0 {
		return nil, nil
	}
	// An error in a file that defines no action, such as an include, can cost any of them.
	present, elsewhere := map[string]bool{}, len(uncompiled)
	for file := range uncompiled {
		if slices.ContainsFunc(before.Actions, func(a lineage.Action) bool { return a.File == file }) {
			elsewhere--
		}
	}
	for i := range after.Actions {
		present[after.Actions[i].ID] = true
	}
	old := map[string]bool{}
	for i := range before.Actions {
		if a := &before.Actions[i]; broken[a.ID] || uncompiled[a.File] || elsewhere > 0 && !present[a.ID] {
			old[a.ID] = true
		}
	}
	// A new action has no earlier self, and keeps its own gap.
	errors = slices.DeleteFunc(errors, func(gap lineage.Gap) bool {
		return gap.Reason == lineage.SQLSyntaxError && !old[gap.Action]
	})
	return old, errors
}

func sameFault(a lineage.Gap) func(lineage.Gap) bool {
	return func(b lineage.Gap) bool {
		return a.Reason == b.Reason && a.Action == b.Action && a.Subject == b.Subject
	}
}

func withOldActions(graph dataform.Graph, before *lineage.Result, broken map[string]bool) *dataform.Graph {
	graph.Actions = slices.DeleteFunc(slices.Clone(graph.Actions), func(a *dataform.Action) bool {
		return broken[a.Target.String()]
	})
	for i := range before.Actions {
		if broken[before.Actions[i].ID] {
			graph.Actions = append(graph.Actions, before.Actions[i].Source)
		}
	}
	return &graph
}

// spliced is for stored lineage, which cannot be analyzed again. It also keeps the old lineage
// of the unedited actions below a broken one, as theirs was worked out from a table with no columns.
func spliced(before, after *lineage.Result, broken map[string]bool) *lineage.Result {
	was, is := newSide(before), newSide(after)
	for _, action := range was.ordered() {
		if now := is.actions[action.ID]; now == nil || now.TextDigest != action.TextDigest {
			continue
		}
		for earlier := range was.prerequisites(action) {
			broken[action.ID] = broken[action.ID] || broken[earlier.ID]
		}
	}
	result := *after
	result.Actions = splice(before.Actions, after.Actions, broken, func(a lineage.Action) string { return a.ID })
	result.Routines = splice(before.Routines, after.Routines, broken,
		func(r lineage.Routine) string { return r.Action })
	result.Gaps = splice(before.Gaps, after.Gaps, broken, func(g lineage.Gap) string { return g.Action })
	result.TableFlows = splice(before.TableFlows, after.TableFlows, broken,
		func(f lineage.TableFlow) string { return f.Action })
	result.ColumnFlows = splice(before.ColumnFlows, after.ColumnFlows, broken,
		func(f lineage.ColumnFlow) string { return f.Action })
	result.RowFlows = splice(before.RowFlows, after.RowFlows, broken,
		func(f lineage.RowFlow) string { return f.Action })

	touched := map[string]bool{}
	for id, isBroken := range broken {
		if isBroken {
			for _, name := range was.actions[id].Writes {
				touched[name] = true
			}
			for _, name := range was.actions[id].Reads {
				touched[name] = touched[name] || len(is.writers[name]) == 0
			}
		}
	}
	result.Tables = splice(before.Tables, after.Tables, touched, func(t lineage.Table) string { return t.Name })
	slices.SortFunc(result.Actions, func(a, b lineage.Action) int { return cmp.Compare(a.ID, b.ID) })
	return &result
}

// splice returns the old items that have one of the keys, and the new items that have none.
func splice[T any](before, after []T, keys map[string]bool, key func(T) string) []T {
	kept := slices.DeleteFunc(slices.Clone(after), func(item T) bool { return keys[key(item)] })
	return append(kept, slices.DeleteFunc(slices.Clone(before), func(item T) bool { return !keys[key(item)] })...)
}
