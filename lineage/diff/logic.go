package diff

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/digest"
)

// writer is an action with the digests of what it writes to one table.
type writer struct {
	action *lineage.Action
	// first is what its first run does, and later what an incremental table's other runs do.
	first, later *logic
}

// logic is the digests of one run, indexed on demand.
type logic struct {
	*digest.Table
	sources []digest.Source
	byKey   map[string]*digest.Value
}

var (
	noLogic  = &logic{Table: &digest.Table{}, sources: []digest.Source{}, byKey: map[string]*digest.Value{}}
	noWriter = &writer{first: noLogic, later: noLogic}
)

// value returns the digest of a column, by its path in lower case, or nil.
func (l *logic) value(key string) *digest.Value {
	if l.byKey == nil {
		l.byKey = make(map[string]*digest.Value, len(l.Values))
		for i := range l.Values {
			l.byKey[strings.ToLower(l.Values[i].Column)] = &l.Values[i]
		}
	}
	return l.byKey[key]
}

func (l *logic) allSources() []digest.Source {
	if l.sources == nil {
		l.sources = l.Sources()
	}
	return l.sources
}

// formula is how one column is calculated.
type formula struct {
	*digest.Value
	inputs []digest.Source
}

func (l *logic) formula(v *digest.Value) formula {
	f := formula{v, make([]digest.Source, len(v.Inputs))}
	for i, at := range v.Inputs {
		f.inputs[i] = l.allSources()[at]
	}
	return f
}

// implied returns the formula of a column that is not listed, but that a star
// over an unknown table, or a value of unknown shape, could hold.
func (l *logic) implied(key string) (formula, bool) {
	for parent := range parents(key) {
		v := cmp.Or(l.value(join(parent, digest.Unlisted)), l.value(parent))
		if v == nil || v.Column == digest.Rows {
			continue
		}
		inner := strings.TrimPrefix(key[len(parent):], ".")
		if name, _, _ := strings.Cut(inner, "."); slices.Contains(v.Except, name) {
			break
		}
		f := l.formula(v)
		for i, in := range f.inputs {
			f.inputs[i].Column = join(strings.TrimSuffix(strings.TrimSuffix(in.Column, digest.Unlisted), "."), inner)
		}
		return f, true
	}
	return formula{}, false
}

// replaces reports whether a star leaves out a column, so that any of that name takes its place.
func (l *logic) replaces(key string) bool {
	parent, name := split(key)
	star := l.value(join(parent, digest.Unlisted))
	return star != nil && slices.Contains(star.Except, name)
}

// difference is a column, or the rows, that an action calculates in another way than before.
type difference struct {
	table, key string
	was, is    *lineage.Action
	// incidental marks a difference that a change of the table's rows may have brought with it.
	incidental bool
}

// narrowed is a key for the unknown columns of a table having other names left out. It changes no
// column that stays, but it does change what is made of all of them.
const narrowed = "-"

// compareLogic finds the differences of every table, upstream first, as a rename there changes nothing below.
func (c *comparison) compareLogic() {
	done := map[string]bool{}
	for _, s := range []*side{c.after, c.before} {
		for _, action := range s.ordered() {
			for i := range action.Digests {
				if name := targetOf(action, &action.Digests[i]); !done[name] {
					done[name] = true
					c.compareWriters(name)
				}
			}
		}
	}
}

// statementsSuffix follows an action's id in the name under which its statements that write no table are compared.
const statementsSuffix = "#statements"

func targetOf(action *lineage.Action, d *digest.Table) string {
	if d.Name == "" {
		return action.ID + statementsSuffix
	}
	return d.Name
}

func (c *comparison) compareWriters(name string) {
	was, is := c.before.writers[name], c.after.writers[name]
	if !c.before.knows(name) && c.after.isOwn(name) {
		former := c.formerTable(name)
		if former == "" {
			return
		}
		c.renamed[digest.Source{Table: name}], was = former, c.before.writers[former]
	} else if !c.after.knows(name) && c.before.isOwn(name) {
		return
	}
	if len(was) == 1 && len(is) == 1 && !is[0].keepsRows() {
		c.findRenamedColumns(name, was[0].first, is[0].first)
	}
	// A writer that has another name is matched with one that is gone.
	gone := slices.DeleteFunc(slices.Clone(was), func(w *writer) bool { return writerNamed(is, w.action.ID) != nil })
	for _, w := range is {
		old := writerNamed(was, w.action.ID)
		if old == nil && len(gone) > 0 {
			old, gone = gone[0], gone[1:]
		}
		c.compareWriter(name, cmp.Or(old, noWriter), w)
	}
	for _, old := range gone {
		c.compareWriter(name, old, noWriter)
	}
}

func writerNamed(writers []*writer, id string) *writer {
	if i := slices.IndexFunc(writers, func(w *writer) bool { return w.action.ID == id }); i >= 0 {
		return writers[i]
	}
	return nil
}

func (c *comparison) compareWriter(table string, was, is *writer) {
	found := map[string]bool{}
	note := func(key string, incidental bool) {
		if !found[key] {
			found[key] = true
			c.differences = append(c.differences, difference{table, key, was.action, is.action, incidental})
		}
	}
	c.compareRun(table, was.first, is.first, note)
	if was.later != was.first || is.later != is.first {
		c.compareRun(table, was.later, is.later, note)
	}
}

func (c *comparison) compareRun(table string, was, is *logic, note func(key string, incidental bool)) {
	if len(c.renamed) == 0 && was.Equal(is.Table) {
		return
	}
	for i := range is.Values {
		v := &is.Values[i]
		key := strings.ToLower(v.Column)
		old := was.value(key)
		if old == nil {
			c.compareOneSided(table, key, is, was, Added, note)
			continue
		}
		before, after := was.formula(old), is.formula(v)
		if !c.sameFormula(before, after) {
			before.Value = &digest.Value{Digest: old.Digest, Place: v.Place}
			note(key, c.sameFormula(before, after))
		}
		if !slices.Equal(old.Except, v.Except) {
			note(narrowed, false)
		}
	}
	for i := range was.Values {
		if key := strings.ToLower(was.Values[i].Column); is.value(key) == nil {
			c.compareOneSided(table, key, was, is, Removed, note)
		}
	}
}

// compareOneSided looks at a column that only one side lists.
// That side gained or lost it, or the other has it unlisted.
func (c *comparison) compareOneSided(table, key string, has, other *logic, change Change, note func(string, bool)) {
	parent, name := split(key)
	implied, isImplied := other.implied(key)
	column := lineage.Column{Table: table, Column: key}
	if name == digest.Presence {
		column.Column = parent
	}
	switch {
	case key == digest.Rows || other == noLogic && c.changeOf(column) == "":
		note(key, false)
	case name == digest.Unlisted:
		// The columns that both sides list are compared by name, and the others came or went.
	case c.changeOf(column) == change:
	case !isImplied:
		note(key, false)
	default:
		before, after := implied, has.formula(has.value(key))
		if change == Removed {
			before, after = after, before
		}
		if name == digest.Presence {
			before.Value = after.Value // only the inputs can be compared
		}
		if !c.sameFormula(before, after) {
			note(key, false)
		}
	}
}

func (c *comparison) sameFormula(was, is formula) bool {
	return was.Digest == is.Digest && was.Place == is.Place && slices.EqualFunc(was.inputs, is.inputs, c.sameSource)
}

func (c *comparison) sameSource(was, is digest.Source) bool {
	table, column := is.Table, is.Column
	if len(c.renamed) > 0 {
		table = cmp.Or(c.renamed[digest.Source{Table: is.Table}], table)
		if column != digest.Rows {
			column = cmp.Or(c.renamed[digest.Source{Table: is.Table, Column: strings.ToLower(column)}], column)
		}
	}
	return was.Table == table && strings.EqualFold(was.Column, column)
}
