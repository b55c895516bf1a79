package explain

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/googlesql"
	"github.com/dflineage/dflineage/lineage/resolve"
)

// inspections holds the scripts of the actions that have been resolved again.
type inspections map[string][]*lineage.Script

// walk goes upstream from one column, and gathers its steps.
type walk struct {
	*Explainer
	inspections inspections
	// only is the one action to look into, if set.
	only string

	derivations map[lineage.Column][]derivation
	steps       map[stepKey]*step
	// firstRun has the steps of first runs, for the later runs of an incremental table to share.
	firstRun   map[textKey]*step
	visited    map[visit]bool
	conditions []condition
	// read has the columns that the values pass through.
	read       []lineage.Column
	keys       []Key
	unresolved []lineage.Column
	gapped     []string // the actions that write those
}

// origin is a script, as it writes one table.
type origin struct {
	script        *lineage.Script
	action, table string
}

type derivation struct {
	*resolve.Derivation
	origin
}

type stepKey struct {
	action, text string
	span         googlesql.Span
}

type textKey struct{ action, name, expression string }

// step is a [Step] in the making.
type step struct {
	origin
	site *resolve.Site
	// laterRun is where the later runs of an incremental table have the same expression.
	laterRun resolve.Place
	// name is the site's, or else what its first reader calls it.
	name string
	// column is the stored column that it gives, with nothing but renames between.
	column string
	// used are the sites within its expression that the value comes through.
	used  []*resolve.Site
	links []link
}

// link leads from a name in an expression to a step, or else to a source.
type link struct {
	name   string
	step   *step
	source lineage.Column
}

// reader is the step that needs a value, and what it calls the value.
type reader struct {
	step *step
	name string
	// caller reads the result of the function whose body step is. The arguments are part of its expression.
	caller *reader
}

// visit is a definition, or a stored column, as one step reads it.
type visit struct {
	definition *resolve.Definition
	column     lineage.Column
	step       *step
	name       string
}

func newWalk(e *Explainer, shared inspections, only string) *walk {
	return &walk{
		Explainer: e, inspections: shared, only: only, derivations: map[lineage.Column][]derivation{},
		steps: map[stepKey]*step{}, firstRun: map[textKey]*step{}, visited: map[visit]bool{},
	}
}

func (w *walk) explain(c lineage.Column) *Explanation {
	root := &step{}
	for _, d := range w.derive(c) {
		w.own(d, &d.Definition, c.Column, root)
	}
	if len(root.links)+len(w.unresolved) == 0 || w.only == "" && w.external[c.Table] {
		root.links = append(root.links, link{source: c})
	}
	return w.finish(c, root)
}

func (w *walk) firstVisit(v visit) bool {
	seen := w.visited[v]
	w.visited[v] = true
	return !seen
}

// derive returns how each statement that writes a column does so.
func (w *walk) derive(c lineage.Column) []derivation {
	if found, ok := w.derivations[c]; ok {
		return found
	}
	var found []derivation
	for _, action := range w.writers[c.Table] {
		if w.only != "" && action != w.only {
			continue
		}
		scripts, ok := w.inspect(action)
		// SQL that is not understood may write any column.
		unresolved := !ok || slices.ContainsFunc(w.gaps[action], hidesTables)
		for _, script := range scripts {
			for _, d := range w.written(script, c) {
				found = append(found, derivation{d, origin{script, action, c.Table}})
				unresolved = unresolved || d.Unresolved && len(w.gaps[action]) > 0
			}
		}
		if unresolved {
			w.unresolved, w.gapped = append(w.unresolved, c), append(w.gapped, action)
		}
	}
	for _, d := range found {
		w.noteDeciders(d)
	}
	w.derivations[c] = found
	return found
}

// written returns how a script writes a column, under its name or one that a later action changes to that.
func (w *walk) written(script *lineage.Script, c lineage.Column) []*resolve.Derivation {
	for _, name := range append([]lineage.Column{c}, w.inspector.FormerNames(c)...) {
		if found := script.Column(resolve.Column(name)); found != nil {
			return found
		}
	}
	return nil
}

func hidesTables(gap lineage.Gap) bool {
	return lineage.Explain(gap.Reason).Hides == lineage.HidesTables
}

func (w *walk) inspect(action string) (scripts []*lineage.Script, ok bool) {
	if scripts, ok = w.inspections[action]; !ok {
		if scripts, ok = w.inspector.Inspect(action); ok {
			w.inspections[action] = scripts
		}
	}
	return scripts, ok
}

// own visits a definition that gives the explained column. Unlike any other rename, one that takes a stored
// column is a step, or a copy would have none. So is a star.
func (w *walk) own(of derivation, d *resolve.Definition, column string, root *step) {
	from := of.origin
	if d.Site != nil && (!d.Renames || copiesSource(d)) {
		s := w.stepOf(from, d.Site, column)
		root.link(link{step: s})
		w.inputs(from, d, "", reader{step: s})
		return
	}
	if !w.firstVisit(visit{definition: d, step: root}) {
		return
	}
	w.noteConditions(from, d.Conditions, Value)
	for _, input := range d.Inputs {
		w.own(of, input, column, root)
	}
	for _, source := range d.Sources {
		star := w.stepOf(from, of.Star(source), column)
		root.link(link{step: star})
		w.stored(lineage.Column(source), reader{step: star})
	}
}

// copiesSource reports whether a rename takes a stored column, with no expression of the action between.
func copiesSource(d *resolve.Definition) bool {
	seen := map[*resolve.Definition]bool{}
	var takes func(d *resolve.Definition) bool
	takes = func(d *resolve.Definition) bool {
		if seen[d] || !d.Renames {
			return false
		}
		seen[d] = true
		return len(d.Sources) > 0 || len(d.Inputs) == 0 || slices.ContainsFunc(d.Inputs, takes)
	}
	// A struct leaves it to the expression of the field.
	isStruct := slices.ContainsFunc(d.Inputs, func(in *resolve.Definition) bool { return d.Contains(in.Place) })
	return d.Kind != resolve.UnionSite && !isStruct && takes(d)
}

// inputs visits what a definition is made from. column is the stored column that it gives, if it only renames.
func (w *walk) inputs(from origin, d *resolve.Definition, column string, by reader) {
	if !w.firstVisit(visit{definition: d, step: by.step, name: by.name}) {
		return
	}
	w.noteConditions(from, d.Conditions, Value)
	for _, input := range d.Inputs {
		w.definition(from, input, column, by)
	}
	for _, source := range d.Sources {
		w.stored(lineage.Column(source), by)
	}
}

// definition makes a step of a definition, unless it only renames or is part of its reader's expression.
func (w *walk) definition(from origin, d *resolve.Definition, column string, by reader) {
	for outer := &by; outer != nil; outer = outer.caller {
		if s := outer.step; s.encloses(from, d.Site) {
			s.used = append(s.used, d.Site)
			w.inputs(from, d, "", reader{step: s, caller: outer.caller})
			return
		}
	}
	by.name = cmp.Or(by.name, strings.Trim(d.Name+"."+d.Field, "."))
	if d.Renames {
		w.inputs(from, d, column, by)
		return
	}
	s := w.stepOf(from, d.Site, column)
	s.name = cmp.Or(s.name, by.name)
	by.step.link(link{name: by.name, step: s})
	next := reader{step: s}
	if d.Kind == resolve.FunctionSite {
		next.caller = &by
	}
	w.inputs(from, d, "", next)
}

// stored goes on into the actions that write a column, or else ends at it.
func (w *walk) stored(c lineage.Column, by reader) {
	by.name, by.caller = cmp.Or(by.name, c.Column), nil
	if !w.firstVisit(visit{column: c, step: by.step, name: by.name}) {
		return
	}
	w.read = append(w.read, c)
	isMade := false
	if w.only == "" {
		for _, d := range w.derive(c) {
			isMade = isMade || len(d.Inputs)+len(d.Sources) > 0
			w.inputs(d.origin, &d.Definition, c.Column, by)
		}
		for _, shard := range w.shards[c.Table] {
			if len(w.derive(lineage.Column{Table: shard, Column: c.Column})) > 0 {
				w.stored(lineage.Column{Table: shard, Column: c.Column}, by)
			}
		}
	}
	if !isMade || w.external[c.Table] {
		by.step.link(link{name: by.name, source: c})
	}
}

// stepOf returns the one step of an expression.
func (w *walk) stepOf(from origin, site *resolve.Site, column string) *step {
	key := stepKey{from.action, site.Text, site.Span}
	text := textKey{from.action, strings.ToLower(site.Name), site.SQL()}
	s := w.steps[key]
	if s == nil && from.script.Incremental {
		s = w.firstRun[text]
	}
	if s == nil {
		s = &step{origin: from, site: site, name: site.Name}
		if !from.script.Incremental {
			w.firstRun[text] = s
		}
	}
	if site.Kind == resolve.ColumnSite && from.table == s.table {
		s.column = cmp.Or(s.column, column)
	}
	w.steps[key] = s
	if from.script.Incremental {
		s.laterRun = site.Place
	}
	return s
}

func (s *step) link(l link) {
	if !slices.Contains(s.links, l) {
		s.links = append(s.links, l)
	}
}

// encloses reports whether a site is a part of the step's expression.
func (s *step) encloses(from origin, site *resolve.Site) bool {
	if s.site == nil || s.action != from.action {
		return false
	}
	return slices.ContainsFunc([]resolve.Place{s.site.Place, s.laterRun}, func(p resolve.Place) bool {
		return p.Span != site.Span && p.Contains(site.Place)
	})
}
