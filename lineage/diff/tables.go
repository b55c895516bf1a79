package diff

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dflineage/dflineage/lineage"
)

func (c *comparison) compareTable(name string) {
	before, after := c.before.tables[name], c.after.tables[name]
	t := Table{Name: name, Change: presence(before != nil, after != nil)}
	was, is := c.before.maker(name), c.after.maker(name)
	switch {
	case t.Change != Changed && was == nil && is == nil:
		return // no part of the project: only the flows from it came or went
	case t.Change == Changed && c.lost(name):
		t.Change = Removed // it is only listed because something still reads it
	case t.Change == Changed && builtAs(was) != builtAs(is):
		t.Was, t.Is = builtAs(was), builtAs(is)
	}
	if maker := cmp.Or(is, was); maker != nil {
		t.File = maker.File
	}
	t.Flows = slices.Concat(
		compareFlows(c.before.tableFlows[name], c.after.tableFlows[name], func(f lineage.TableFlow) Flow {
			return Flow{From: lineage.Column{Table: f.From}, To: lineage.Column{Table: f.To}}
		}),
		compareFlows(c.before.rowFlows[name], c.after.rowFlows[name], func(f lineage.RowFlow) Flow {
			if !c.before.Checked || !c.after.Checked {
				f.To.Column = "" // an older snapshot does not say which column a row flow decides
			}
			return Flow{From: f.From, To: f.To, Kind: string(f.Kind)}
		}))
	t.Columns = c.compareColumns(&t)
	if t.Change != Changed || t.Is != "" || len(t.Flows)+len(t.Columns) > 0 {
		c.Tables = append(c.Tables, t)
	}
}

func builtAs(maker *lineage.Action) string {
	switch {
	case maker == nil:
		return "external"
	case maker.Disabled:
		return "disabled " + string(maker.Kind)
	}
	return string(maker.Kind)
}

// compareFlows returns the changes among the flows into one table or column, whichever actions make them.
func compareFlows[F comparable](before, after []F, convert func(F) Flow) (changes []Flow) {
	if slices.Equal(before, after) {
		return nil
	}
	was, is := distinct(before, convert), distinct(after, convert)
	changes = make([]Flow, 0, len(was)+len(is))
	for _, f := range was {
		if _, remains := slices.BinarySearchFunc(is, f, compareEnds); !remains {
			f.Change = Removed
			changes = append(changes, f)
		}
	}
	for _, f := range is {
		switch at, existed := slices.BinarySearchFunc(was, f, compareEnds); {
		case !existed:
			f.Change = Added
			changes = append(changes, f)
		case was[at].Kind != f.Kind:
			f.Change, f.Was = Changed, was[at].Kind
			changes = append(changes, f)
		}
	}
	if len(changes) == 0 {
		return nil
	}
	return changes
}

// distinct sorts flows, and merges those between the same ends. A column flow is a copy only if all of them are.
func distinct[F any](flows []F, convert func(F) Flow) []Flow {
	list := make([]Flow, len(flows))
	for i, each := range flows {
		list[i] = convert(each)
	}
	slices.SortFunc(list, func(a, b Flow) int {
		if order := compareEnds(a, b); order != 0 {
			return order
		}
		return cmp.Compare(b.Kind, a.Kind) // so that OTHER is the one that is kept
	})
	return slices.CompactFunc(list, func(a, b Flow) bool { return compareEnds(a, b) == 0 })
}

// compareEnds orders flows by what they connect. Row flows of two kinds are two flows.
func compareEnds(a, b Flow) int {
	if order := cmp.Compare(a.From.Table, b.From.Table); order != 0 {
		return order
	}
	isRowFlow := a.Kind != string(lineage.ExactCopy) && a.Kind != string(lineage.Other)
	order := cmp.Or(compareFolded(a.From.Column, b.From.Column), compareFolded(a.To.Column, b.To.Column))
	if order == 0 && isRowFlow {
		return cmp.Compare(a.Kind, b.Kind)
	}
	return order
}

func compareFolded(a, b string) int {
	if a == b {
		return 0
	}
	return cmp.Compare(strings.ToLower(a), strings.ToLower(b))
}

func folded(c lineage.Column) lineage.Column {
	return lineage.Column{Table: c.Table, Column: strings.ToLower(c.Column)}
}
