package diff

import (
	"cmp"
	"slices"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/digest"
)

// counterparts maps the actions of one environment to those of another, whose projects,
// datasets or names have other suffixes and prefixes.
// It pairs the actions that only one side has, where exactly one of each has a canonical name.
func counterparts(before, after *lineage.Result) map[string]string {
	key := func(a *lineage.Action) string { return cmp.Or(a.CanonicalID, a.ID) }
	only := func(these, those []lineage.Action) map[string][]lineage.Action {
		ids := make(map[string]bool, len(those))
		for i := range those {
			ids[those[i].ID] = true
		}
		return groupBy(slices.DeleteFunc(slices.Clone(these), func(a lineage.Action) bool { return ids[a.ID] }), key)
	}
	pairs := map[string]string{}
	came := only(after.Actions, before.Actions)
	for k, went := range only(before.Actions, after.Actions) {
		if len(went) == 1 && len(came[k]) == 1 {
			pairs[went[0].ID] = came[k][0].ID
		}
	}
	return pairs
}

// renamed returns a result with other names for some of its actions and their outputs.
func renamed(r *lineage.Result, names map[string]string) *lineage.Result {
	if len(names) == 0 {
		return r
	}
	rename := func(each ...*string) {
		for _, name := range each {
			*name = cmp.Or(names[*name], *name)
		}
	}
	renameOne := func(name *string) { rename(name) }
	renameColumnFlow := func(f *lineage.ColumnFlow) { rename(&f.From.Table, &f.To.Table, &f.Action) }
	return &lineage.Result{
		DigestVersion: r.DigestVersion,
		Checked:       r.Checked,
		Actions: edited(r.Actions, func(a *lineage.Action) {
			rename(&a.ID, &a.Parent)
			a.Reads = edited(a.Reads, renameOne)
			a.Writes = edited(a.Writes, renameOne)
			a.Uses = edited(a.Uses, renameOne)
			a.Checks = edited(a.Checks, func(c *lineage.Column) { rename(&c.Table) })
			a.Digests = edited(a.Digests, func(d *digest.Table) {
				rename(&d.Name)
				d.Inputs = edited(d.Inputs, func(in *digest.Input) { rename(&in.Table) })
			})
		}),
		Tables:      edited(r.Tables, func(t *lineage.Table) { rename(&t.Name, &t.Action) }),
		Routines:    edited(r.Routines, func(r *lineage.Routine) { rename(&r.Name, &r.Action) }),
		TableFlows:  edited(r.TableFlows, func(f *lineage.TableFlow) { rename(&f.From, &f.To, &f.Action) }),
		ColumnFlows: edited(r.ColumnFlows, renameColumnFlow),
		RowFlows:    edited(r.RowFlows, func(f *lineage.RowFlow) { rename(&f.From.Table, &f.To.Table, &f.Action) }),
		Gaps:        edited(r.Gaps, func(g *lineage.Gap) { rename(&g.Action, &g.Subject) }),
	}
}

func edited[T any](items []T, edit func(*T)) []T {
	items = slices.Clone(items)
	for i := range items {
		edit(&items[i])
	}
	return items
}
