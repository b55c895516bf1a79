package explain

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/googlesql"
	"github.com/dflineage/dflineage/lineage/resolve"
)

// condition is a [Condition] in the making.
type condition struct {
	*resolve.Condition
	origin
	scope Scope
}

func (w *walk) noteConditions(from origin, list []*resolve.Condition, scope Scope) {
	for _, c := range list {
		w.conditions = append(w.conditions, condition{c, from, scope})
	}
}

// noteDeciders notes what decides the rows that a column is written in, and the keys of its windows.
func (w *walk) noteDeciders(d derivation) {
	w.noteConditions(d.origin, d.Rows, Filter)
	for _, key := range d.Keys {
		if kind := lineage.RowKind(key.Kind); kind != lineage.Filter && kind != lineage.Join {
			w.keys = append(w.keys, Key{lineage.Column(key.From), kind})
		}
	}
}

var scopes = []Scope{Value, Filter, Join}

// finishConditions gives each condition of an action once, in the order of the walk and then of the text.
func (w *walk) finishConditions() []*Condition {
	pairs, order := map[lineage.Column]bool{}, map[string]int{}
	for _, c := range w.read {
		if record, field := splitPair(c); field == "value" {
			pairs[record] = true
		}
	}
	for i := range w.conditions {
		c := &w.conditions[i]
		order[c.action] = cmp.Or(order[c.action], i+1)
		picksPair := slices.ContainsFunc(c.Sources, func(source resolve.Column) bool {
			record, field := splitPair(lineage.Column(source))
			return field == "key" && pairs[record]
		})
		switch {
		case picksPair:
			c.scope = Value
		case c.Join && c.scope != Value:
			c.scope = Join
		}
	}
	slices.SortStableFunc(w.conditions, func(a, b condition) int {
		return cmp.Or(
			slices.Index(scopes, a.scope)-slices.Index(scopes, b.scope), order[a.action]-order[b.action],
			compareBools(a.script.Incremental, b.script.Incremental), cmp.Compare(a.Start, b.Start))
	})
	list, seen := []*Condition{}, map[[2]string]bool{}
	for _, c := range w.conditions {
		if key := [2]string{c.action, googlesql.Compact(c.Expression)}; !seen[key] {
			seen[key] = true
			place := c.locate(c.Place)
			list = append(list, &Condition{Table: c.table, Decides: c.scope, Expression: key[1], Place: place})
		}
	}
	return list
}

// splitPair splits a path such as event_params.value.int_value at its field named key or value, if it has one.
// A filter on the key of such pairs picks the value, in whichever clause it stands.
func splitPair(c lineage.Column) (record lineage.Column, field string) {
	names := strings.Split(strings.ToLower(c.Column), ".")
	i := slices.IndexFunc(names, func(name string) bool { return name == "key" || name == "value" })
	if i <= 0 {
		return lineage.Column{}, ""
	}
	return lineage.Column{Table: c.Table, Column: strings.Join(names[:i], ".")}, names[i]
}

func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}
