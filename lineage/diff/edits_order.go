package diff

import (
	"slices"
	"strings"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/digest"
)

// editedOrder finds the operations that change a table which an action reads or writes, and that the action has begun
// or ceased to wait for. The same SQL may then see that table, or leave it, in another state.
func (c *comparison) editedOrder(was, is *lineage.Action) {
	if !c.LogicCompared || slices.Equal(was.Uses, is.Uses) {
		return
	}
	before, after := c.before.awaited(was), c.after.awaited(is)
	causes := map[string]*Edit{}
	for _, table := range slices.Concat(is.Reads, is.Writes) {
		if !slices.Contains(was.Reads, table) && !slices.Contains(was.Writes, table) {
			continue
		}
		for _, w := range c.after.writers[table] {
			id := w.action.ID
			if before[id] == after[id] || w.action == c.after.maker(table) ||
				writerNamed(c.before.writers[table], id) == nil {
				continue
			}
			if causes[id] == nil {
				edit := Edit{Change: Changed, Subject: Setting, Name: is.ID, Setting: "dependencies"}
				if edit.Was, edit.Is = "not after "+id, "after "+id; before[id] {
					edit.Was, edit.Is = edit.Is, edit.Was
				}
				causes[id] = c.addEdit(is, edit)
			}
			c.taintReordered(is, table, w.first, causes[id])
		}
	}
}

// taintReordered taints what an action makes of the part of a table that another one changes.
func (c *comparison) taintReordered(action *lineage.Action, table string, other *logic, cause *Edit) {
	changed := newTaint()
	for _, v := range other.Values {
		changed.add(strings.ToLower(v.Column), cause)
		if slices.Contains(action.Writes, table) {
			c.taint(table, strings.ToLower(v.Column), cause)
		}
	}
	for i := range action.Digests {
		d := &action.Digests[i]
		sources := d.Sources()
		isChanged := func(at int32) bool {
			in := sources[at]
			return in.Table == "" ||
				in.Table == table && (in.Column == digest.Unlisted || changed.causeOf(in.Column) != nil)
		}
		for _, v := range d.Values {
			if slices.ContainsFunc(v.Inputs, isChanged) {
				c.taint(targetOf(action, d), strings.ToLower(v.Column), cause)
			}
		}
	}
}

// awaited returns the ids of an action and of all those that finish before it starts.
func (s *side) awaited(action *lineage.Action) map[string]bool {
	ids := map[string]bool{action.ID: true}
	for pending := []*lineage.Action{action}; len(pending) > 0; pending = pending[1:] {
		for _, name := range slices.Concat(pending[0].Reads, pending[0].Uses) {
			isUnawaited := slices.ContainsFunc(pending[0].Unawaited, func(m lineage.Mention) bool {
				return m.Name == name
			})
			if earlier := s.maker(name); earlier != nil && !ids[earlier.ID] && !isUnawaited {
				ids[earlier.ID], pending = true, append(pending, earlier)
			}
		}
	}
	return ids
}
