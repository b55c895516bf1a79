package diff

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dflineage/dflineage/lineage"
)

// maxLocated bounds the actions whose edits get a line, as each is resolved again on both sides.
const maxLocated = 300

// locator finds where one action's SQL was edited. Stored lineage has no SQL, and so no fragments.
type locator struct {
	was, is map[lineage.Column][]lineage.Fragment
	// complete says that the SQL of both sides is at hand.
	complete bool
}

// place is an edit of the SQL. With no new text, something was taken out.
type place struct {
	part         string
	line, column int
	was, is      string
	// generated says that JavaScript made the new text.
	generated bool
}

func (p place) position() lineage.Position {
	return lineage.Position{Part: p.part, Line: p.line, Column: p.column}
}

func (c *comparison) locator(was, is *lineage.Action) *locator {
	if c.located++; c.located > maxLocated || is.Source == nil {
		return &locator{}
	}
	l := &locator{is: c.after.fragments(is)}
	if was.Source != nil {
		l.was, l.complete = c.before.fragments(was), true
	}
	return l
}

// fragments returns those of an action, under the names that its tables have in the comparison.
func (s *side) fragments(action *lineage.Action) map[lineage.Column][]lineage.Fragment {
	byColumn := map[lineage.Column][]lineage.Fragment{}
	for column, list := range s.analyzed.Fragments(action.Source.Target.String()) {
		column.Table = cmp.Or(s.names[column.Table], column.Table, action.ID+statementsSuffix)
		byColumn[column] = list
	}
	return byColumn
}

// positionOf returns where a column's own expression is, if it has one.
func (l *locator) positionOf(table, column string) lineage.Position {
	fragments := l.is[lineage.Column{Table: table, Column: strings.ToLower(column)}]
	if len(fragments) == 0 {
		return lineage.Position{}
	}
	return newPlace(lineage.Fragment{}, fragments[len(fragments)-1]).position()
}

// find returns the edits that make a difference: the innermost fragments whose meaning and text are both new.
func (l *locator) find(d difference) (places []place) {
	if !l.complete {
		return nil
	}
	column := lineage.Column{Table: d.table, Column: d.key}
	was, is := changedFragments(l.was[column], l.is[column]), changedFragments(l.is[column], l.was[column])
	was, is = innermost(reworded(was, is)), innermost(reworded(is, was))
	was, is = append(was, make([]lineage.Fragment, max(0, len(is)-len(was)))...),
		append(is, make([]lineage.Fragment, max(0, len(was)-len(is)))...)
	for i := range is {
		if p := newPlace(was[i], is[i]); !slices.Contains(places, p) {
			places = append(places, p)
		}
	}
	return places
}

func newPlace(was, is lineage.Fragment) place {
	p := place{was: was.Text, is: is.Text}
	if is.Text != "" {
		at := is.Position()
		p.part, p.line, p.column, p.generated = at.Part, at.Line, at.Column, at.Compiled != nil
		if p.generated && p.line == 0 {
			p.part, p.line, p.column = at.Compiled.Part, at.Compiled.Line, at.Compiled.Column
		}
	}
	return p
}

// changedFragments returns those whose meaning the other side does not have.
func changedFragments(own, other []lineage.Fragment) []lineage.Fragment {
	return without(own, other, func(f lineage.Fragment) uint64 { return uint64(f.Meaning) })
}

// reworded leaves out the fragments that only mean something else because one that they use does.
func reworded(own, other []lineage.Fragment) []lineage.Fragment {
	return without(own, other, func(f lineage.Fragment) string {
		return strings.Join(strings.Fields(f.Text), "")
	})
}

// without returns own less the multiset other.
func without[K comparable](own, other []lineage.Fragment, key func(lineage.Fragment) K) []lineage.Fragment {
	counts := map[K]int{}
	for _, f := range other {
		counts[key(f)]++
	}
	return slices.DeleteFunc(slices.Clone(own), func(f lineage.Fragment) bool {
		counts[key(f)]--
		return counts[key(f)] >= 0
	})
}

// innermost leaves out the fragments that hold another, and puts the rest in the order of the text.
func innermost(fragments []lineage.Fragment) (kept []lineage.Fragment) {
	slices.SortStableFunc(fragments, func(a, b lineage.Fragment) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(b.End, a.End))
	})
	for i, f := range fragments {
		if i+1 == len(fragments) || fragments[i+1].Start >= f.End {
			kept = append(kept, f)
		}
	}
	return kept
}
