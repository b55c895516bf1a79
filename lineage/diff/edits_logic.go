package diff

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/digest"
)

// logicEdits gives one edit for each place in the SQL that makes a difference, however many columns it makes it to.
func (c *comparison) logicEdits(action *lineage.Action, differences []difference, places *locator) {
	newRows := map[string]bool{}
	for _, d := range differences {
		newRows[d.table] = newRows[d.table] || d.key == digest.Rows
	}
	differences = slices.DeleteFunc(slices.Clone(differences), func(d difference) bool {
		return d.incidental && newRows[d.table]
	})
	type key struct {
		table string
		wording
	}
	edits := map[key]*Edit{}
	attribute := func(d difference, h *hunk, words wording) {
		edit := edits[key{d.table, words}]
		if edit == nil {
			edit = c.addEdit(action, c.logicEdit(d.table, h, words))
			edits[key{d.table, words}] = edit
		}
		c.extend(edit, d)
		c.taint(d.table, d.key, edit)
	}
	placed := make([]bool, len(differences))
	hunks := places.hunks()
	words := wordings(hunks)
	var unused []int
	for at, h := range hunks {
		unused = append(unused, at)
		for i, d := range differences {
			if h.makes(d) {
				attribute(d, h, words[at])
				placed[i], unused = true, slices.DeleteFunc(unused, func(other int) bool { return other == at })
			}
		}
	}
	upstream := c.upstreamCause(action)
	for i, d := range differences {
		switch {
		case placed[i] || places.isComplete() && c.taints[d.table].causeOf(digest.Rows) != nil:
		case upstream != nil && places.isComplete():
			c.taint(d.table, d.key, upstream)
		case c.causes[action.ID] != nil && d.key == narrowed:
			c.taint(d.table, d.key, c.causes[action.ID])
		case len(unused) == 1: // such as a declared type, which is part of no fragment
			attribute(d, hunks[unused[0]], words[unused[0]])
		default:
			attribute(d, nil, wording{})
		}
	}
}

// logicEdit returns the edit that a hunk makes, or with none an edit somewhere in the file.
func (c *comparison) logicEdit(name string, h *hunk, words wording) Edit {
	edit := Edit{Change: Changed, Subject: Logic, Name: name}
	if id, isAction := strings.CutSuffix(name, statementsSuffix); isAction {
		edit.Subject, edit.Name = Statements, id
	} else if c.after.routines[name] != nil {
		edit.Subject = WholeRoutine
	} else if action := c.after.actions[name]; action != nil && action.Kind == dataform.Assertion {
		edit.Subject = Assertion
	}
	if h == nil {
		return edit
	}
	if edit.Position = h.position(); edit.Compiled != nil {
		edit.Shared = digest.Of(words.was).Text(words.is).Short()
	}
	if c.IncludeSQL {
		edit.Was, edit.Is = words.was, words.is
	}
	return edit
}

// extend adds a difference to what an edit is said to change.
func (c *comparison) extend(edit *Edit, d difference) {
	parent, name := split(d.key)
	switch {
	case edit.Subject == WholeRoutine:
		c.reshaped[edit.Name] = cmp.Or(c.reshaped[edit.Name], edit)
	case edit.Subject != Logic || d.key == narrowed:
	case d.key == digest.Rows:
		edit.Rows = true
	default:
		path := d.key
		if name == digest.Presence {
			path = parent
		}
		if column := c.after.columnsOf(d.table).byPath[path]; column != nil {
			path = column.path
		}
		// A record stands for its fields.
		isWithin := func(listed string) bool { return path == listed || strings.HasPrefix(path, listed+".") }
		if !slices.ContainsFunc(edit.Columns[max(0, len(edit.Columns)-1):], isWithin) {
			edit.Columns = append(edit.Columns, path)
		}
	}
}
