package main

import (
	"fmt"
	"strings"

	"github.com/dflineage/dflineage/lineage/diff"
	"github.com/dflineage/dflineage/lineage/trace"
)

// table words every change of a table's columns and flows.
func (d diffWords) table(t diff.Table) item {
	it := item{text: fmt.Sprint(t.Change, " ", d.quote(t.Name))}
	if t.File != "" {
		it.text += " in " + d.quote(t.File)
	}
	it.text += d.transition(t.Was, t.Is)
	it.items = d.impact(t.Impact)
	if t.Change == diff.Changed {
		it.items = append(it.items, itemsOf(t.Flows, d.flow)...)
		it.items = append(it.items, itemsOf(t.Columns, d.column)...)
		return it
	}
	// All of such a table came or went with it.
	if len(t.Columns) > 0 {
		it.text += ", with " + count(len(t.Columns), "column")
	}
	for _, f := range t.Flows {
		if f.Kind == "" {
			it.items = append(it.items, d.flow(f))
		}
	}
	return it
}

func (d diffWords) routine(r diff.Routine) item {
	return item{text: fmt.Sprint(r.Change, " ", d.quote(r.Name))}
}

func (d diffWords) column(c diff.Column) item {
	return item{
		fmt.Sprint(c.Change, " column ", d.quote(c.Name), d.transition(c.Was, c.Is)),
		append(d.impact(c.Impact), itemsOf(c.Flows, d.flow)...),
	}
}

func (d diffWords) transition(was, is string) string {
	if is == "" {
		return ""
	}
	return ": was " + d.quote(was) + ", is " + d.quote(is)
}

func (d diffWords) flow(f diff.Flow) item {
	text := fmt.Sprint(f.Change, " flow from ", d.quote(f.From.String()))
	switch kind := kindName(trace.Kind(f.Kind)); {
	case f.Was != "":
		text += d.transition(kindName(trace.Kind(f.Was)), kind)
	case f.Kind != "":
		text += ": " + d.quote(kind)
	}
	return item{text: text}
}

func (d diffWords) impact(impact diff.Impact) []item {
	const shown = 8
	if len(impact.Downstream) == 0 {
		return nil
	}
	names := make([]string, min(len(impact.Downstream), shown))
	for i := range names {
		names[i] = d.quote(impact.Downstream[i])
	}
	text := "downstream: " + strings.Join(names, ", ")
	switch rest := len(impact.Downstream) - len(names); {
	case impact.More && rest > 0:
		text += fmt.Sprintf(" and over %d more", rest)
	case impact.More:
		text += " and more"
	case rest > 0:
		text += fmt.Sprintf(" and %d more", rest)
	}
	return []item{{text: text}}
}
