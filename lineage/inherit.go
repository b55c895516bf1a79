package lineage

import (
	"iter"
	"slices"

	"github.com/dflineage/dflineage/lineage/schema"
)

// inheritDescriptions gives a column with no description that of the columns which it only copies, if they agree.
func inheritDescriptions(result *Result) {
	h := heirs{}
	isAnyDescribed := false
	for i := range result.Tables {
		t := &heir{Table: &result.Tables[i]}
		for path, f := range schema.Walk(t.Columns) {
			if f.Description != "" {
				t.describe(path, description{f.Description, Column{t.Name, path}})
			}
		}
		h[t.Name], isAnyDescribed = t, isAnyDescribed || t.descriptions != nil
	}
	if !isAnyDescribed {
		return
	}
	for flows := range runsBy(result.ColumnFlows, func(f *ColumnFlow) string { return f.To.Table }) {
		if t := h[flows[0].To.Table]; t != nil {
			t.inflows = append(t.inflows, flows)
		}
	}
	for i := range result.Actions {
		for _, c := range result.Actions[i].Unresolved {
			if t := h[c.Table]; t != nil {
				t.unresolved = append(t.unresolved, c.Column)
			}
		}
	}
	for i := range result.Tables {
		h.settle(h[result.Tables[i].Name])
	}
}

// description is a text, and the column that it was written for.
type description struct {
	text   string
	origin Column
}

// heirs are the tables by name.
type heirs map[string]*heir

type heir struct {
	*Table
	descriptions map[string]description // by path
	inflows      [][]ColumnFlow
	unresolved   []string
	isVisited    bool
}

func (t *heir) describe(path string, d description) {
	if t.descriptions == nil {
		t.descriptions = map[string]description{}
	}
	t.descriptions[path] = d
}

// settle gives a table what it inherits, after its sources. In a cycle, a table offers what it has so far.
func (h heirs) settle(t *heir) {
	if t.isVisited {
		return
	}
	t.isVisited = true
	offers := map[string]description{} // by path; one with no text rules the column out
	for _, flows := range t.inflows {
		for i := range flows {
			f := &flows[i]
			var offer description
			if source := h[f.From.Table]; source != nil && f.Kind == ExactCopy {
				h.settle(source)
				offer = source.descriptions[f.From.Column]
			}
			if first, again := offers[f.To.Column]; !again {
				offers[f.To.Column] = offer
			} else if first.text != offer.text {
				offers[f.To.Column] = description{}
			}
		}
	}
	t.accept(offers)
}

func (t *heir) accept(offers map[string]description) {
	isOwn := false // whether Columns may be changed
	for path, offer := range offers {
		if offer.text == "" || t.descriptions[path].text != "" || slices.Contains(t.unresolved, path) {
			continue
		}
		t.describe(path, offer)
		if !isOwn {
			t.Columns, isOwn = schema.Clone(t.Columns), true
		}
	}
	if !isOwn {
		return
	}
	for path, f := range schema.Walk(t.Columns) {
		if d := t.descriptions[path]; f.Description == "" && d.text != "" {
			f.Description, f.DescriptionFrom = d.text, d.origin.String()
		}
	}
}

// runsBy yields the stretches of a list whose items have the same key.
func runsBy[T any](list []T, key func(*T) string) iter.Seq[[]T] {
	return func(yield func([]T) bool) {
		for start, end := 0, 0; start < len(list); start = end {
			for end < len(list) && key(&list[end]) == key(&list[start]) {
				end++
			}
			if !yield(list[start:end]) {
				return
			}
		}
	}
}
