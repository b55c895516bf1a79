package diff

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/digest"
)

// Edit is one thing that the author changed. What only follows from it, such as
// a column that a star passes on, is no edit.
type Edit struct {
	Change  Change  `json:"change"`
	Subject Subject `json:"subject"`
	// Name is the table, routine, assertion or action that it changes.
	Name string `json:"name"`
	// Rows marks an edit of [Logic] that changes which rows the table has.
	Rows    bool     `json:"rows,omitempty"`
	Columns []string `json:"columns,omitempty"`
	// Setting is the name of a [Setting] in the config block.
	Setting string `json:"setting,omitempty"`
	// Was and Is are the old and new name, type or setting. For SQL, they need [Options.IncludeSQL].
	Was string `json:"was,omitempty"`
	Is  string `json:"is,omitempty"`

	// Unbounded marks an edit of an action that may write tables which are not known, as dynamic SQL may.
	Unbounded bool `json:"unbounded,omitempty"`

	Action string `json:"action,omitempty"`
	lineage.Position
	// Shared is equal for edits that JavaScript made alike in several actions, as an include does, or else zero.
	Shared digest.Sum `json:"shared,omitempty"`
}

// HasSQL reports whether Was and Is are SQL, where they are set.
func (e *Edit) HasSQL() bool {
	return e.Change == Changed && e.Subject != Setting && e.Subject != ColumnType
}

// Subject is the kind of thing that an [Edit] changes.
type Subject string

// The subjects of an edit.
const (
	Logic        Subject = "logic" // how rows or columns are calculated
	Columns      Subject = "columns"
	ColumnType   Subject = "type"
	Setting      Subject = "setting"
	Statements   Subject = "statements" // those that write no table, such as GRANT and EXPORT DATA
	WholeTable   Subject = "table"
	WholeRoutine Subject = "routine"
	Assertion    Subject = "assertion"
	WholeAction  Subject = "action"
)

// findEdits tells the author's edits from their consequences, and taints what differs with its cause.
func (c *comparison) findEdits() {
	differences := groupBy(c.differences, func(d *difference) string { return cmp.Or(d.is, d.was).ID })
	for i := range c.Tables {
		t := &c.Tables[i]
		if len(c.before.writers[t.Name])+len(c.after.writers[t.Name]) == 0 {
			c.editedSource(t)
		}
	}
	for _, is := range c.after.ordered() {
		if was := c.before.actions[is.ID]; was != nil {
			c.editedAction(was, is, differences[is.ID])
			c.editedOrder(was, is)
		} else {
			c.cameOrWent(is, Added, differences[is.ID])
		}
	}
	for _, was := range c.before.ordered() {
		if c.after.actions[was.ID] == nil {
			c.cameOrWent(was, Removed, differences[was.ID])
		}
	}
}

func (c *comparison) addEdit(action *lineage.Action, edit Edit) *Edit {
	edit.Action, edit.File = action.ID, action.File
	if edit.Subject == Statements || edit.Subject == WholeAction {
		edit.Unbounded = c.before.isUnbounded(action.ID) || c.after.isUnbounded(action.ID)
	}
	c.edits = append(c.edits, &edit)
	if c.causes[action.ID] == nil {
		c.causes[action.ID] = &edit
	}
	return &edit
}

// isUnbounded reports whether an action runs code whose writes are not known.
func (s *side) isUnbounded(id string) bool {
	if s.unbounded == nil {
		s.unbounded = map[string]bool{}
		for _, gap := range s.Gaps {
			switch gap.Reason {
			case lineage.DynamicCode, lineage.ScriptNotAnalyzed, lineage.NotebookCodeNotAnalyzed, lineage.LimitExceeded:
				s.unbounded[gap.Action] = true
			}
		}
	}
	return s.unbounded[id]
}

func (c *comparison) taintAll(differences []difference, cause *Edit) {
	for _, d := range differences {
		c.taint(d.table, d.key, cause)
	}
}

// editedSource notes that a table which the project only reads has another schema.
func (c *comparison) editedSource(t *Table) {
	for _, edit := range c.columnEdits(t.Name) {
		cause := c.addEdit(cmp.Or(c.after.maker(t.Name), &lineage.Action{}), edit)
		c.reshaped[t.Name] = cmp.Or(c.reshaped[t.Name], cause)
		if edit.Subject == ColumnType {
			c.taint(t.Name, strings.ToLower(edit.Columns[0]), cause)
		}
	}
}

func (c *comparison) cameOrWent(action *lineage.Action, change Change, differences []difference) {
	edit := Edit{Change: change, Subject: WholeAction, Name: action.ID}
	s, other := c.after, c.before
	if change == Removed {
		s, other = other, s
	}
	switch {
	case action.Parent != "" && other.actions[action.Parent] == nil: // it came or went with its table
		c.unlisted = append(c.unlisted, action)
		return
	case action.Kind == dataform.Declaration && len(differences) == 0 || action.Kind == dataform.UnitTest:
		return
	case action.Kind == dataform.Assertion:
		edit.Subject = Assertion
	case s.routines[action.ID] != nil:
		edit.Subject = WholeRoutine
	case s.tables[action.ID] != nil:
		edit.Subject = WholeTable
	}
	if former := c.renamed[digest.Source{Table: action.ID}]; former != "" {
		edit.Change, edit.Was, edit.Is = Renamed, former, action.ID
		c.causes[former] = c.addEdit(action, edit)
	} else if c.causes[action.ID] == nil {
		c.addEdit(action, edit)
	}
	cause := c.causes[action.ID]
	c.taintAll(differences, cause)
	for _, name := range action.Writes {
		if c.isShard(name) && c.before.knows(name) != c.after.knows(name) {
			c.taint(name, digest.Rows, cause)
		}
	}
	if change == Added && edit.Subject == WholeRoutine {
		c.reshaped[action.ID] = cause
	}
}

func (c *comparison) isSameText(was, is *lineage.Action) bool {
	return c.LogicCompared && was.TextDigest == is.TextDigest
}

func (c *comparison) isShard(name string) bool {
	for _, s := range []*side{c.before, c.after} {
		for _, shards := range s.shards {
			if slices.Contains(shards, name) {
				return true
			}
		}
	}
	return false
}

func (c *comparison) editedAction(was, is *lineage.Action, differences []difference) {
	for _, edit := range c.settingEdits(was, is) {
		c.addEdit(is, edit)
	}
	c.sideObjects(was, is)
	var columnEdits []Edit
	for _, table := range is.Writes {
		if c.after.maker(table) == is || len(c.after.writers[table]) == 1 {
			columnEdits = append(columnEdits, c.columnEdits(table)...)
		}
	}
	if len(differences)+len(columnEdits) == 0 {
		return
	}
	if cause := c.causeOf(is); cause != nil && (c.isSameText(was, is) || was.Disabled != is.Disabled) {
		c.taintAll(differences, cause)
		for _, edit := range columnEdits {
			c.reshaped[edit.Name] = cause
		}
		return
	}
	places := c.locator(was, is)
	for _, edit := range columnEdits {
		if edit.Change == Added || edit.Change == Renamed {
			edit.Position = places.positionOf(edit.Name, edit.Columns[0])
		}
		c.reshaped[edit.Name] = cmp.Or(c.reshaped[edit.Name], c.addEdit(is, edit))
	}
	c.logicEdits(is, differences, places)
}

// sideObjects notes the tables and routines that an action starts or stops creating, besides its own output.
func (c *comparison) sideObjects(was, is *lineage.Action) {
	if !c.LogicCompared || c.isSameText(was, is) || was.Disabled != is.Disabled {
		return
	}
	for _, each := range []struct {
		action     *lineage.Action
		has, other *side
		change     Change
	}{{is, c.after, c.before, Added}, {was, c.before, c.after, Removed}} {
		for _, d := range each.action.Digests {
			if d.Incremental || d.Name == "" || each.has.maker(d.Name) != each.action || each.other.knows(d.Name) {
				continue
			}
			edit := Edit{Change: each.change, Subject: WholeTable, Name: d.Name}
			if each.has.routines[d.Name] != nil {
				edit.Subject = WholeRoutine
			}
			c.reshaped[d.Name] = c.addEdit(is, edit)
			if c.isShard(d.Name) {
				c.taint(d.Name, digest.Rows, c.reshaped[d.Name])
			}
		}
	}
}

// causeOf returns an action's first edit, or else one upstream that changes what its SQL means.
func (c *comparison) causeOf(action *lineage.Action) *Edit {
	if own := c.causes[action.ID]; own != nil {
		return own
	}
	return c.upstreamCause(action)
}

// upstreamCause returns the edit of a routine that an action calls, or of the columns of a table that it touches.
func (c *comparison) upstreamCause(action *lineage.Action) *Edit {
	for _, name := range slices.Concat(action.Uses, c.after.tablesRead(action), action.Writes) {
		if cause := c.reshaped[name]; cause != nil && cause.Action != action.ID {
			return cause
		}
	}
	return nil
}

// taintFailures marks the tables of the actions that BigQuery will now refuse: to fail is to differ.
func (c *comparison) taintFailures() {
	for _, b := range c.Breaking {
		action := c.after.actions[b.Action]
		if action == nil || b.Reason == lineage.SQLSyntaxError || b.Reason == lineage.CompilationErrors {
			continue
		}
		cause := cmp.Or(c.causes[b.Subject], c.causeOf(action))
		if cause == nil {
			cause = c.addEdit(action, Edit{Change: Changed, Subject: WholeAction, Name: action.ID})
		}
		for i := range action.Digests {
			c.taint(targetOf(action, &action.Digests[i]), digest.Rows, cause)
		}
	}
}
