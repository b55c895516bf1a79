package diff

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/digest"
	"github.com/dflineage/dflineage/lineage/schema"
)

// Affected is a leaf whose values may differ, or with no Column a table whose rows may.
// On any input, a table without its affected columns has the same rows on both sides.
type Affected struct {
	Table  string `json:"table"`
	Column string `json:"column,omitempty"`
	// Edit is the position in [Report.Edits] of an edit that causes it.
	Edit int `json:"edit"`
}

// taint is what may differ in one table. Its maps are keyed as digests are, and give the edit that causes it.
type taint struct {
	keys map[string]*Edit
	// records has each record that holds one of the keys.
	records map[string]*Edit
	// unlisted are the keys that the table's new digests lack: they are among the columns of a star.
	unlisted []string
}

func newTaint() *taint { return &taint{keys: map[string]*Edit{}, records: map[string]*Edit{}} }

func (t *taint) add(key string, cause *Edit) {
	t.keys[key] = cause
	for parent := range parents(key) {
		if t.records[parent] == nil {
			t.records[parent] = cause
		}
	}
}

// taint notes that a column may differ, and reports whether that is news.
func (c *comparison) taint(table, key string, cause *Edit) bool {
	t := c.taints[table]
	if t == nil {
		t = newTaint()
		c.taints[table] = t
	}
	if t.keys[key] != nil || t.keys[digest.Rows] != nil {
		return false
	}
	t.add(key, cause)
	isListed := func(w *writer) bool { return w.first.value(key) != nil }
	if key != digest.Rows && !slices.ContainsFunc(c.after.writers[table], isListed) {
		t.unlisted = append(t.unlisted, key)
	}
	return true
}

// causeOf returns why a column that is read from the table may differ, or nil.
func (t *taint) causeOf(column string) *Edit {
	if t == nil {
		return nil
	}
	if cause := t.keys[digest.Rows]; cause != nil || column == digest.Rows {
		return cause
	}
	key := strings.ToLower(column)
	if cause := cmp.Or(t.keys[key], t.records[key]); cause != nil {
		return cause
	}
	for parent := range parents(key) {
		if cause := cmp.Or(t.keys[parent], t.keys[join(parent, digest.Presence)]); cause != nil {
			return cause
		}
	}
	return nil
}

// spread follows the taints downstream. One round is enough, unless tables feed each other.
func (c *comparison) spread() {
	for grew := len(c.taints) > 0; grew; {
		grew = false
		for _, action := range c.after.ordered() {
			for i := range action.Digests {
				if d := &action.Digests[i]; c.after.routines[d.Name] == nil {
					grew = c.spreadInto(action, d) || grew
				}
			}
		}
	}
}

func (c *comparison) spreadInto(action *lineage.Action, d *digest.Table) (grew bool) {
	name := targetOf(action, d)
	isTainted := func(table string) bool { return c.taints[table] != nil }
	mayBeTainted := func(in digest.Input) bool { return slices.ContainsFunc(c.holders(action, in.Table), isTainted) }
	if c.taints[name].causeOf(digest.Rows) != nil || !slices.ContainsFunc(d.Inputs, mayBeTainted) {
		return false
	}
	sources := d.Sources()
	for i := range d.Values {
		key := strings.ToLower(d.Values[i].Column)
		for _, at := range d.Values[i].Inputs {
			for _, table := range c.holders(action, sources[at].Table) {
				if c.taints[table] != nil {
					grew = c.pass(table, sources[at], name, key) || grew
				}
			}
		}
	}
	return grew
}

// holders returns the tables that an input's name stands for.
func (c *comparison) holders(action *lineage.Action, name string) []string {
	if name == "" {
		return slices.Concat(c.after.tablesRead(action), action.Uses)
	}
	if schema.IsWildcard(name) {
		return slices.Concat([]string{name}, c.after.shards[name], c.before.shards[name])
	}
	return []string{name}
}

// pass taints a column if its input from a tainted table may differ.
func (c *comparison) pass(from string, input digest.Source, to, key string) (grew bool) {
	t := c.taints[from]
	cause := cmp.Or(t.causeOf(input.Column), c.unlistedCause(from, input.Column))
	if input == (digest.Source{}) {
		cause = cmp.Or(cause, t.records[""])
	}
	if cause != nil {
		return c.taint(to, key, cause)
	}
	record, name := split(strings.ToLower(input.Column))
	if name != digest.Unlisted {
		return false
	}
	// A star passes the unknown columns on by name. Anything else is made of all of them.
	into, own := split(key)
	for _, hidden := range slices.Clone(t.unlisted) {
		inner, isInside := strings.CutPrefix(hidden, join(record, ""))
		switch {
		case !isInside:
		case own == digest.Unlisted:
			grew = c.taint(to, join(into, inner), t.keys[hidden]) || grew
		default:
			grew = c.taint(to, key, t.keys[hidden]) || grew
		}
	}
	return grew
}

// unlistedCause returns why a column may differ if the table has it among the columns of a star.
func (c *comparison) unlistedCause(table, column string) *Edit {
	key := strings.ToLower(column)
	for parent := range parents(key) {
		cause := c.taints[table].keys[join(parent, digest.Unlisted)]
		if cause == nil {
			continue
		}
		if !slices.ContainsFunc(c.after.writers[table], func(w *writer) bool { return w.first.value(key) != nil }) {
			return cause
		}
	}
	return nil
}

// listAffected names the tainted rows and leaves of the tables that both sides have, upstream first.
func (c *comparison) listAffected(position map[*Edit]int) {
	c.Affected = []Affected{}
	listed := map[string]bool{}
	list := func(table string) {
		if listed[table] || c.taints[table] == nil || !c.isKept(table) {
			return
		}
		listed[table] = true
		for column, cause := range c.affectedLeaves(table) {
			c.Affected = append(c.Affected, Affected{table, column, position[cause]})
		}
	}
	for _, action := range c.after.ordered() {
		for _, table := range action.Writes {
			list(table)
		}
	}
	for _, table := range slices.Sorted(maps.Keys(c.taints)) {
		list(table)
	}
}

// isKept reports whether a name is a table that exists before and after, though only one side may touch it.
func (c *comparison) isKept(name string) bool {
	was, is := c.before.tables[name], c.after.tables[name]
	switch {
	case was != nil && is != nil:
		return !c.lost(name)
	case was != nil:
		return was.Action == ""
	case is != nil:
		return is.Action == ""
	}
	return !c.before.knows(name) && !c.after.knows(name) // it is only dropped or altered
}

// affectedLeaves yields the leaves of a table that may differ, or only "" if its rows may.
func (c *comparison) affectedLeaves(table string) iter.Seq2[string, *Edit] {
	return func(yield func(string, *Edit) bool) {
		t := c.taints[table]
		if cause := cmp.Or(t.keys[digest.Rows], t.keys[digest.Unlisted]); cause != nil {
			yield("", cause) // columns that have no known name cannot be listed
			return
		}
		yielded := map[string]bool{}
		known := cmp.Or(c.after.tables[table], c.before.tables[table], &lineage.Table{})
		for path, field := range schema.Walk(known.Columns) {
			key := strings.ToLower(path)
			cause := cmp.Or(t.causeOf(key), c.unlistedCause(table, key))
			if len(field.Fields) > 0 {
				// A record stands for itself where its leaves are new, or are not all known.
				cause = cmp.Or(t.keys[key], t.keys[join(key, digest.Unlisted)])
				if field.Partial {
					cause = cmp.Or(cause, t.keys[join(key, digest.Presence)])
				}
			}
			yielded[key] = true
			if cause != nil && !c.isAdded(table, key) && !yield(path, cause) {
				return
			}
		}
		for _, key := range t.unlisted {
			parent, name := split(key)
			if name == digest.Presence || name == digest.Unlisted {
				key = parent
			}
			if !yielded[key] && name != narrowed && c.after.columnsOf(table).mayHide(key) {
				if yielded[key] = true; !yield(key, t.causeOf(key)) {
					return
				}
			}
		}
	}
}

func (c *comparison) isAdded(table, key string) bool {
	return c.changeOf(lineage.Column{Table: table, Column: key}) == Added
}
