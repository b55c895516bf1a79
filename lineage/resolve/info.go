package resolve

import (
	"slices"
	"strings"

	"github.com/dflineage/dflineage/lineage/googlesql"
)

// Info is what the resolver learnt of a script beyond its [Outcome]: the expressions and conditions
// that make each written column. It answers from the script's graph, and is not safe for concurrent use.
type Info struct {
	Outcome *Outcome

	r           *resolver
	definitions map[*value]*Definition
}

// Definition is an expression that gives a name its value. One that makes a record has a Definition
// for each field that is read from it.
type Definition struct {
	*Site
	// Field is the dotted path of that field.
	Field string
	// Inputs and Sources are the definitions and the stored columns that the value is directly made from.
	Inputs  []*Definition
	Sources []Column
	// Conditions choose the rows that the value is taken from, as the WHERE of a subquery does.
	Conditions []*Condition
}

// Site is where a script defines a name.
type Site struct {
	Place
	Kind SiteKind
	Name string
	// Item is the expression with its alias.
	Item googlesql.Span
	// Renames marks an expression that only names a value, or puts values into a struct.
	Renames bool
	// Parts are the sites inside an expression that makes a record.
	Parts []*Site

	leaves []column
}

// SiteKind is what a [Site] defines.
type SiteKind uint8

// The kinds of site.
const (
	ColumnSite SiteKind = iota // also a field of a struct
	ArraySite                  // the operand of UNNEST
	VariableSite
	ArgumentSite
	FunctionSite
	UnionSite // a column of a set operation, which has a name and no place
)

// Place is a span of the script, of a routine that it calls, or of SQL that it executes.
type Place struct {
	googlesql.Span
	// Text is what Span counts in.
	Text string
	// Call is where the script leaves its own text for Text, or else negative.
	Call googlesql.Pos
}

// SQL returns the text of the place.
func (p Place) SQL() string { return p.Text[p.Start:p.End] }

// Contains reports whether other lies within p.
func (p Place) Contains(other Place) bool {
	return p.Start <= other.Start && other.End <= p.End && p.Text == other.Text
}

// Condition is a filter or a join condition, or one of its operands if it is an AND.
type Condition struct {
	Place
	// Expression is the text of the place, or for a column of PIVOT the comparison that it stands for.
	Expression string
	Join       bool
	// Sources are the stored columns that it reads.
	Sources []Column

	inputs []*value // until Sources is worked out
}

// Derivation is how one statement writes one column.
type Derivation struct {
	// Definition has no Site.
	Definition
	// Star returns the star that takes a stored column which no expression names.
	Star func(source Column) *Site
	// Rows are the conditions on the rows that the statement writes.
	Rows []*Condition
	// Keys are the stored columns that decide this column alone, as the keys of a window do.
	Keys []RowFlow
	// Unresolved says that not all of the column's sources are known.
	Unresolved bool
}

// Inspect resolves a script as [Run] does, and keeps what it learnt.
func Inspect(env Env, script *Script) *Info {
	r := newResolver(env, script, new(arena))
	r.recorder = &recorder{sites: map[*value]*Site{}, conditions: map[*value]*Condition{}}
	if exceeded := r.withinBudget(r.run); exceeded != nil {
		return &Info{Outcome: runTokens(env, script, exceeded)}
	}
	return &Info{Outcome: new(r.out), r: r, definitions: map[*value]*Definition{}}
}

// Column returns a derivation for each statement that writes a column, a record or a field.
func (info *Info) Column(c Column) (found []*Derivation) {
	tooComplex := []*Derivation{{Unresolved: true}}
	r := info.r
	if r == nil {
		return tooComplex
	}
	r.budget = new(budget)
	exceeded := r.withinBudget(func() {
		if found = info.deriveAll(c, r.namesAt); found == nil && len(r.alterations) > 0 {
			// Another table may have read the column before it was dropped.
			found = info.deriveAll(c, func(int, Column) []string { return []string{c.Column} })
		}
	})
	if exceeded != nil {
		info.r = nil // its definitions may be half made
		return tooComplex
	}
	return found
}

func (info *Info) deriveAll(c Column, namesAt func(write int, c Column) []string) (found []*Derivation) {
	for i, w := range info.r.writes {
		if w.Table != c.Table {
			continue
		}
		for _, path := range namesAt(i, c) {
			for _, v := range info.r.valuesAt(w.row, path) {
				found = append(found, info.derive(i, path, v))
			}
		}
	}
	return found
}

// valuesAt returns the values that v has at a dotted path. A MERGE has one for each clause that sets it.
func (r *resolver) valuesAt(v *value, path string) (values []*value) {
	if path == "" {
		return []*value{v}
	}
	name, inner, _ := strings.Cut(path, ".")
	if v.record == nil {
		return r.valuesAt(r.reach(v, name), inner)
	}
	for _, c := range v.record.columns {
		if sameName(c.name, path) { // a quoted name may hold a dot
			values = append(values, c.value)
		} else if sameName(c.name, name) {
			values = append(values, r.valuesAt(c.value, inner)...)
		}
	}
	if at, _ := v.record.find(name); at >= 0 || values != nil {
		return values
	}
	switch field, how := r.member(v.record, name); {
	case field != nil:
		return r.valuesAt(field, inner)
	case how == contested:
		return []*value{r.unknown(nil)}
	}
	return nil
}

func (info *Info) derive(write int, path string, v *value) *Derivation {
	w := &info.r.writes[write]
	var flows Write
	info.r.leafFlows(&flows, path, v)
	d := &Derivation{Rows: info.conditions(w.rows), Keys: flows.RowFlows, Unresolved: len(flows.Unresolved) > 0}
	for pending := info.link(&d.Definition, write, v); len(pending) > 0; {
		wrapper := pending[len(pending)-1]
		pending = append(pending[:len(pending)-1], info.link(info.definitions[wrapper], write, wrapper.inputs...)...)
	}
	d.Star = func(source Column) *Site { return info.r.starOf(w.Pos, source) }
	return d
}

// link fills in what a definition is made from, and returns the wrappers of the inputs that are new.
func (info *Info) link(d *Definition, write int, roots ...*value) (pending []*value) {
	var deciders []*value
	info.visit(roots, func(v *value) bool {
		switch site := info.r.recorder.siteOf(v); {
		case site != nil:
			if info.definitions[v] == nil {
				field, _ := fieldPath(v, site.leaves)
				info.definitions[v], pending = &Definition{Site: site, Field: field}, append(pending, v)
			}
			d.Inputs = append(d.Inputs, info.definitions[v])
			return false
		case v.role >= rows:
			deciders = append(deciders, v)
		case v.role == stored && v.source.Column != "":
			pending = append(pending, info.linkSource(d, write, v.source)...)
		}
		return v.role < rows
	})
	d.Conditions = append(d.Conditions, info.conditions(deciders...)...)
	return pending
}

// conditions returns those among what decides some rows.
func (info *Info) conditions(deciders ...*value) (found []*Condition) {
	info.visit(deciders, func(v *value) bool {
		if c := info.r.recorder.conditions[v]; c != nil {
			found = append(found, c)
		}
		return v.role >= rows
	})
	for _, c := range found {
		if c.inputs != nil {
			sources, _ := info.r.sourcesOf(info.r.node(computed, c.inputs...))
			for _, v := range sources {
				c.Sources = append(c.Sources, v.source)
			}
			c.inputs = nil
		}
	}
	return found
}

// visit calls enter once for each value that the roots depend on, from left to right.
// It goes on to the inputs of those for which enter returns true.
func (info *Info) visit(roots []*value, enter func(*value) bool) {
	seen := map[*value]bool{}
	stack := slices.Clone(roots)
	slices.Reverse(stack)
	for len(stack) > 0 {
		v, rest := stack[len(stack)-1], len(stack)-1
		stack = stack[:rest]
		info.r.spend(1)
		isNew := !seen[v]
		if seen[v] = true; !isNew || !enter(v) {
			continue
		}
		stack = append(stack, v.inputs...)
		if v.record != nil {
			for _, c := range v.record.columns {
				stack = append(stack, c.value)
			}
		}
		slices.Reverse(stack[rest:])
	}
}
