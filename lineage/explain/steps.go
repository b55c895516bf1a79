package explain

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/googlesql"
	"github.com/dflineage/dflineage/lineage/resolve"
)

// finish turns what the walk gathered into an explanation.
func (w *walk) finish(c lineage.Column, root *step) *Explanation {
	steps := ordered(root)
	numbers := make(map[*step]int, len(steps))
	for i, s := range steps {
		numbers[s] = i
	}
	e := &Explanation{Column: c, Steps: []*Step{}, Conditions: w.finishConditions(), Gaps: []lineage.Gap{}}
	for _, s := range steps {
		var inputs []Input
		for _, l := range s.links {
			if l.step != nil {
				inputs = append(inputs, Input{Name: l.name, Step: numbers[l.step]})
				continue
			}
			inputs, e.Sources = append(inputs, Input{Name: l.name, Source: &l.source}), append(e.Sources, l.source)
		}
		if s != root {
			e.Steps = append(e.Steps, s.finish(inputs))
		}
	}
	e.Sources, e.Unresolved = sortedSet(e.Sources, compareColumns), sortedSet(w.unresolved, compareColumns)
	e.Keys = sortedSet(w.keys, func(a, b Key) int {
		return cmp.Or(compareColumns(a.Column, b.Column), cmp.Compare(a.Kind, b.Kind))
	})
	for _, action := range sortedSet(w.gapped, strings.Compare) {
		e.Gaps = append(e.Gaps, w.gaps[action]...)
	}
	return e
}

// ordered returns root and the steps that it leads to, each before those that it reads, but for cycles.
func ordered(root *step) (steps []*step) {
	seen := map[*step]bool{}
	var add func(s *step)
	add = func(s *step) {
		if s == nil || seen[s] {
			return
		}
		seen[s] = true
		s.sortLinks()
		for _, l := range slices.Backward(s.links) {
			add(l.step)
		}
		steps = append(steps, s)
	}
	add(root)
	slices.Reverse(steps)
	// The column's own expressions come first, also where an incremental table reads them back.
	var own []*step
	for _, l := range root.links {
		if l.step != nil && !slices.Contains(own, l.step) {
			own = append(own, l.step)
		}
	}
	rest := slices.DeleteFunc(steps[1:], func(s *step) bool { return slices.Contains(own, s) })
	return slices.Concat([]*step{root}, own, rest)
}

// sortLinks puts the links in the order that the expression names them.
func (s *step) sortLinks() {
	if s.site == nil {
		return
	}
	words := strings.FieldsFunc(strings.ToLower(s.site.SQL()), func(r rune) bool {
		return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	position := func(l link) uint { // the largest if it is not found
		return uint(slices.Index(words, strings.ToLower(l.name[strings.LastIndexByte(l.name, '.')+1:])))
	}
	slices.SortStableFunc(s.links, func(a, b link) int { return cmp.Compare(position(a), position(b)) })
}

var kinds = [...]Kind{
	resolve.ColumnSite: QueryColumn, resolve.ArraySite: Array, resolve.VariableSite: Variable,
	resolve.ArgumentSite: Argument, resolve.FunctionSite: Function,
}

func (s *step) finish(inputs []Input) *Step {
	out := &Step{
		Table: s.table, Column: s.name, Kind: kinds[s.site.Kind],
		Expression: s.site.SQL(), Summary: s.summary(), Place: s.locate(s.site.Place), Inputs: inputs,
	}
	if s.column != "" {
		out.Column, out.Kind = s.column, TableColumn
	}
	return out
}

// summary puts the expression on one line, with … for each run of fields that the value does not come through.
func (s *step) summary() string {
	const omitted = "…"
	site := s.site
	var unused []googlesql.Span
	for _, part := range site.Parts {
		isUsed := slices.ContainsFunc(s.used, func(used *resolve.Site) bool {
			return part.Contains(used.Place) || used.Contains(part.Place) && !holdsUsed(used, s.used)
		})
		if !isUsed && part.Kind == resolve.ColumnSite && part.Item.End > 0 {
			unused = append(unused, part.Item)
		}
	}
	if len(s.used) == 0 {
		unused = nil
	}
	slices.SortFunc(unused, func(a, b googlesql.Span) int { return cmp.Compare(a.Start, b.Start) })
	var text strings.Builder
	at := site.Start
	for _, span := range unused {
		if span.Start < at {
			continue
		}
		if between := site.Text[at:span.Start]; at == site.Start || googlesql.Compact(between) != "," {
			text.WriteString(between + omitted)
		}
		at = span.End
	}
	return googlesql.Compact(text.String() + site.Text[at:site.End])
}

// holdsUsed reports whether another of the used sites lies within one.
func holdsUsed(site *resolve.Site, used []*resolve.Site) bool {
	return slices.ContainsFunc(used, func(other *resolve.Site) bool {
		return other.Span != site.Span && site.Contains(other.Place)
	})
}

func (o origin) locate(place resolve.Place) Place {
	at := o.script.Locate(place)
	return Place{
		Action: o.action, Incremental: o.script.Incremental,
		File: at.File, Part: at.Part, Line: at.Line, Position: at.Position, Range: at.Range,
	}
}

// sortedSet never returns nil.
func sortedSet[T comparable](list []T, compare func(a, b T) int) []T {
	slices.SortFunc(list, compare)
	return append([]T{}, slices.Compact(list)...)
}

func compareColumns(a, b lineage.Column) int {
	return cmp.Or(cmp.Compare(a.Table, b.Table), cmp.Compare(a.Column, b.Column))
}
