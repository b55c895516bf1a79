package snapshot

import (
	"slices"
	"strings"

	"github.com/dflineage/dflineage/internal/state"
	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/dataform"
)

// Loss returns how much a new release would withdraw of the last one whose deletions went through.
func Loss(previous *lineage.Snapshot, next *lineage.Result) state.Loss {
	before, after := accepted(previous), inventory(next)
	return state.Loss{
		Tables: len(before.Tables) - countShared(before.Tables, after.Tables), Of: len(before.Tables),
		AllActions: len(before.Actions) > 0 && countShared(before.Actions, after.Actions) == 0,
	}
}

// accepted returns the inventory of the last release whose deletions went through.
func accepted(snapshot *lineage.Snapshot) *lineage.Inventory {
	if snapshot.Accepted != nil {
		return snapshot.Accepted
	}
	return inventory(&snapshot.Result)
}

// inventory lists a release's actions and the tables that they build, sorted, for [Loss] to compare. It leaves out
// the views of assertions: one table can have any number, so dropping them could pass for a mass deletion.
func inventory(result *lineage.Result) *lineage.Inventory {
	var all lineage.Inventory
	for _, action := range result.Actions {
		all.Actions = append(all.Actions, action.ID)
		if action.Disabled || action.Kind == dataform.Assertion {
			continue
		}
		all.Tables = append(all.Tables, action.Writes...)
		if action.Kind.IsRelation() {
			all.Tables = append(all.Tables, action.ID)
		}
	}
	slices.Sort(all.Actions)
	slices.Sort(all.Tables)
	all.Tables = slices.Compact(all.Tables)
	return &all
}

func countShared(names, sorted []string) (n int) {
	for _, name := range names {
		if _, found := slices.BinarySearch(sorted, name); found {
			n++
		}
	}
	return n
}

// addWhatItLacks gives next the actions and tables that only previous has, with their flows and gaps. So the
// snapshot goes on showing them while their deletion is held.
func addWhatItLacks(next, previous *lineage.Snapshot) {
	next.Accepted = accepted(previous)
	isLive := map[string]bool{}
	for _, action := range next.Actions {
		isLive[action.ID] = true
	}
	next.TableFlows = withGone(next.TableFlows, previous.TableFlows, isLive,
		func(f lineage.TableFlow) string { return f.Action })
	next.ColumnFlows = withGone(next.ColumnFlows, previous.ColumnFlows, isLive,
		func(f lineage.ColumnFlow) string { return f.Action })
	next.RowFlows = withGone(next.RowFlows, previous.RowFlows, isLive,
		func(f lineage.RowFlow) string { return f.Action })
	next.Routines = withGone(next.Routines, previous.Routines, isLive,
		func(r lineage.Routine) string { return r.Action })
	next.Gaps = withGone(next.Gaps, previous.Gaps, isLive, func(g lineage.Gap) string { return g.Action })
	next.Actions = union(next.Actions, previous.Actions, func(a lineage.Action) string { return a.ID })
	next.Tables = union(next.Tables, previous.Tables, func(t lineage.Table) string { return t.Name })
	next.StoredTables = union(next.StoredTables, previous.StoredTables, func(name string) string { return name })
}

// withGone returns the new items, and then the old ones of actions that are not live.
func withGone[T any](items, old []T, isLive map[string]bool, action func(T) string) []T {
	items = slices.Clip(items) // the other sinks are reading them
	for _, item := range old {
		if id := action(item); id != "" && !isLive[id] {
			items = append(items, item)
		}
	}
	return items
}

// union returns one item of each name, the new one where there are two, sorted by name.
func union[T any](items, old []T, name func(T) string) []T {
	all := append(slices.Clone(items), old...)
	slices.SortStableFunc(all, func(a, b T) int { return strings.Compare(name(a), name(b)) })
	return slices.CompactFunc(all, func(a, b T) bool { return name(a) == name(b) })
}
