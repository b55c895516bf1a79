package explorer

import (
	"strconv"
	"strings"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/dataform"
)

// action is a [lineage.Action] that names assets by their numbers.
type action struct {
	// Asset is what the action's id names.
	Asset       int           `json:"asset"`
	Kind        dataform.Kind `json:"kind"`
	Environment int           `json:"environment,omitempty"`
	File        int           `json:"file,omitempty"`
	Disabled    bool          `json:"disabled,omitempty"`

	Writes []int `json:"writes,omitempty"`
	// Reads includes what it uses, and Creates holds routines.
	Reads   []int `json:"reads,omitempty"`
	Creates []int `json:"creates,omitempty"`

	Unresolved  []unresolved `json:"unresolved,omitempty"`
	MayNameMore bool         `json:"mayNameMore,omitempty"`
	SQL         []sqlPart    `json:"sql,omitempty"`
}

// unresolved is one of [lineage.Action.Unresolved], whose column may be a star or empty.
type unresolved struct {
	Table  int    `json:"table"`
	Column string `json:"column"`
}

// addActions adds the environments, their actions and their runs.
func (p part) addActions() {
	environments := p.addEnvironments()
	for i := range p.Actions {
		a, number := &p.Actions[i], len(p.doc.Actions)
		p.actions[a.ID] = number
		p.doc.Actions = append(p.doc.Actions, p.newAction(a, environments[a.Repository]))
		for _, run := range p.Runs[a.ID] {
			p.addRun(number, run)
		}
	}
	for _, r := range p.Routines {
		id := p.tree.object(r.Name)
		p.tree.assets[id].typ = p.tree.text(string(r.Kind))
		if number := p.action(r.Action); number != none {
			p.doc.Actions[number].Creates = append(p.doc.Actions[number].Creates, id)
		}
	}
}

func (b *builder) newAction(a *lineage.Action, env int) action {
	out := action{
		Asset: b.tree.object(a.ID), Kind: a.Kind, Environment: env, File: b.texts.id(a.File),
		Disabled: a.Disabled, MayNameMore: a.MayNameMore,
	}
	if own := &b.tree.assets[out.Asset]; own.description == 0 {
		own.description = b.tree.text(a.Description)
	}
	for _, name := range a.Writes {
		out.Writes = append(out.Writes, b.tree.table(name))
	}
	for _, name := range a.Reads {
		out.Reads = append(out.Reads, b.tree.table(name))
	}
	for _, name := range a.Uses {
		out.Reads = append(out.Reads, b.tree.object(name))
	}
	for _, c := range a.Unresolved {
		out.Unresolved = append(out.Unresolved, unresolved{b.tree.table(c.Table), c.Column})
	}
	if b.IncludeSQL && a.Source != nil {
		out.SQL = sqlParts(a.Source)
	}
	return out
}

// addRun gives a run that never started the time of its invocation, and -1 seconds.
func (b *builder) addRun(action int, run lineage.Run) {
	start, seconds := int(run.Start.Unix()), int(max(run.End.Sub(run.Start), 0).Seconds())
	if run.Start.IsZero() {
		created, _, _ := strings.Cut(run.Invocation, "-")
		start, _ = strconv.Atoi(created) // the page shows no time for 0
		seconds = -1
	}
	b.doc.Runs.add(action, b.texts.id(run.Invocation), b.texts.id(string(run.State)), start, seconds)
}
