package diff

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/lint"
)

// Break is a reference, or a whole action, that will no longer work.
type Break struct {
	Reason lineage.Reason `json:"reason"`
	Action string         `json:"action,omitempty"`
	lineage.Position
	// Table is set where the action writes the table at fault, which may not be its own.
	Table string `json:"table,omitempty"`
	// Subject is the name that does not resolve, or the column or function at fault.
	Subject string `json:"subject,omitempty"`
	Detail  string `json:"detail"`
	// Message is Dataform's own, for a compilation error. It may quote SQL.
	Message string `json:"message,omitempty"`
	Cause   *Cause `json:"cause,omitempty"`
	// Fix is the line of config that mends it, if there is one.
	Fix string `json:"fix,omitempty"`
	// Justification is why an accepted break is.
	Justification string `json:"justification,omitempty"`
}

// The reasons for a break, besides the errors of lint.
const (
	RemovedObject lineage.Reason = "REMOVED_OBJECT"
	// RemovedColumn is a name whose column is gone, and that analysis now credits to a table with no known schema.
	RemovedColumn lineage.Reason = "REMOVED_COLUMN"
	PolicyTagLost                = lineage.Reason(lint.PolicyTagLost)
	// IncrementalRunFails is a stored incremental table that no longer takes its query's rows.
	IncrementalRunFails lineage.Reason = "INCREMENTAL_RUN_FAILS"
	// OutsideReaders is a table that is read outside the project, and that loses a column or its type.
	OutsideReaders lineage.Reason = "OUTSIDE_READERS"
)

// findFaults finds the SQL that BigQuery or Dataform will now refuse.
func (c *comparison) findFaults() {
	c.newFaults()
	c.newErrors()
	c.lostObjects()
	c.hiddenColumns()
	// What an unreadable action's old SQL would run into says nothing of its new SQL.
	isStale := func(b Break) bool {
		return c.unreadable[b.Action] && b.Reason != lineage.SQLSyntaxError && b.Reason != lineage.CompilationErrors
	}
	c.Breaking, c.Warnings = slices.DeleteFunc(c.Breaking, isStale), slices.DeleteFunc(c.Warnings, isStale)
}

// fault is what stays the same about a gap when the SQL around it is edited.
type fault struct {
	reason          lineage.Reason
	action, subject string
}

// faults groups the gaps that stop a run. The action of each is the one that actionOf gives for it.
func faults(gaps []lineage.Gap, actionOf func(id string) string) (order []fault, found map[fault][]lineage.Gap) {
	found = map[fault][]lineage.Gap{}
	for _, gap := range gaps {
		f := fault{reason: gap.Reason, subject: strings.ToLower(gap.Subject)}
		switch gap.Reason {
		case lineage.CompilationErrors: // the file at fault is the subject, and is the same in every environment
		case lineage.UnknownColumn, lineage.SQLSyntaxError:
			f.action = actionOf(gap.Action)
		default:
			continue
		}
		if found[f] == nil {
			order = append(order, f)
		}
		found[f] = append(found[f], gap)
	}
	return order, found
}

// newFaults reports the unknown names and the errors that were not there before.
func (c *comparison) newFaults() {
	// A renamed action keeps the faults that it had, so a new one may have those of any that went.
	ifInBoth := func(id string) string {
		if c.before.actions[id] == nil || c.after.actions[id] == nil {
			return ""
		}
		return id
	}
	_, before := faults(c.before.Gaps, ifInBoth)
	order, after := faults(c.after.Gaps, func(id string) string { return id })
	for _, f := range order {
		gaps, had := after[f], before[fault{f.reason, ifInBoth(f.action), f.subject}]
		if len(gaps) <= len(had) {
			continue
		}
		reader := cmp.Or(c.after.actions[f.action], &lineage.Action{})
		b := breakAt(reader, firstNew(gaps, had))
		switch f.reason {
		case lineage.CompilationErrors:
			b = c.compilationBreak(gaps)
		case lineage.UnknownColumn:
			b.Cause = c.likelyCause(reader, f.subject)
			if b.Cause == nil && len(had) > 0 {
				continue // one more use of a name that was already unknown is the same fault
			}
			b.Cause = cmp.Or(b.Cause, c.excludedColumn(reader, f.subject))
		}
		c.Breaking = append(c.Breaking, b)
	}
}

// compilationBreak is one break for a file's own error and those that follow from it in other files.
func (c *comparison) compilationBreak(gaps []lineage.Gap) Break {
	gap := gaps[max(0, slices.IndexFunc(gaps, func(gap lineage.Gap) bool { return gap.File == gap.Subject }))]
	b := breakAt(&lineage.Action{File: gap.Subject}, gap)
	b.Subject, b.Message = "", gap.Message
	if at := slices.IndexFunc(c.after.Actions, func(a lineage.Action) bool { return a.File == b.File }); at >= 0 {
		b.Action = cmp.Or(b.Action, c.after.Actions[at].ID)
	}
	return b
}

// newErrors reports the errors of type and of form that an action did not have before.
func (c *comparison) newErrors() {
	var orphans []lineage.Error // a renamed action keeps the errors that it had
	for i := range c.before.Actions {
		if was := &c.before.Actions[i]; c.after.actions[was.ID] == nil {
			orphans = append(orphans, was.Errors...)
		}
	}
	for i := range c.after.Actions {
		is, had := &c.after.Actions[i], orphans
		if was := c.before.actions[is.ID]; was != nil {
			had = was.Errors
		}
		for j, e := range is.Errors {
			if slices.ContainsFunc(had, e.Same) || slices.ContainsFunc(is.Errors[:j], e.Same) {
				continue
			}
			list := &c.Breaking
			if !c.before.Checked { // such a snapshot does not say which errors it had
				list = &c.Warnings
			}
			*list = append(*list, Break{
				Reason: lineage.Reason(e.Code), Action: is.ID, Position: e.Position,
				Subject: e.Subject, Detail: e.Message,
			})
		}
	}
}

// newLostTags reports the columns that now store a tagged value unprotected.
func (c *comparison) newLostTags() {
	after := lint.LostTags(c.after.Result)
	if len(after) == 0 {
		return
	}
	list := &c.Breaking
	if !c.before.Checked {
		list = &c.Warnings
	}
	added := lint.Added(lint.LostTags(c.before.Result), after)
	lint.Locate(c.after.Result, added)
	for _, f := range added {
		*list = append(*list, Break{
			Reason: PolicyTagLost, Action: f.Action, Position: f.Position, Table: f.Table, Subject: f.Column,
			Detail: f.Message, Fix: f.Fix,
		})
	}
}

// firstNew picks the place to show among more gaps than there were: if it can, one that had none.
func firstNew(gaps, before []lineage.Gap) lineage.Gap {
	return gaps[max(0, slices.IndexFunc(gaps, func(gap lineage.Gap) bool { return !slices.Contains(before, gap) }))]
}

func breakAt(reader *lineage.Action, gap lineage.Gap) Break {
	gap.File = cmp.Or(gap.File, reader.File)
	return Break{
		Reason: gap.Reason, Action: gap.Action, Position: gap.Position, Subject: gap.Subject, Detail: gap.Detail,
	}
}

// lost reports whether the old graph built something that the new one knows nothing of.
// What a disabled action built is still there, and so is what a declaration stood for.
func (c *comparison) lost(name string) bool {
	was := c.before.maker(name)
	if was == nil || was.Disabled || was.Kind == dataform.Declaration {
		return false
	}
	if is := c.after.actions[was.ID]; is != nil && is.Disabled {
		return false
	}
	is := c.after.maker(name)
	if is != nil && is.Kind == dataform.Declaration && is.Repository != was.Repository {
		return true // the reader declared it all along
	}
	// An operation keeps its name when it stops creating a table or routine of that name.
	return is == nil || is.Kind == dataform.Operations && c.before.creates(name) && !c.after.creates(name)
}

func (s *side) creates(name string) bool {
	return s.routines[name] != nil || s.tables[name] != nil && slices.Contains(s.maker(name).Writes, name)
}

// lostObjects reports the actions that still need a table or routine that nothing builds any more.
func (c *comparison) lostObjects() {
	for i := range c.after.Actions {
		reader := &c.after.Actions[i]
		if reader.Disabled || reader.Kind == dataform.UnitTest {
			continue
		}
		needs := slices.Concat(reader.Reads, reader.Writes, reader.Uses)
		slices.Sort(needs)
		for _, name := range slices.Compact(needs) {
			if c.lost(name) {
				c.Breaking = append(c.Breaking, breakAt(reader, lineage.Gap{
					Reason: RemovedObject, Action: reader.ID, Subject: name,
					Detail: "no action builds " + name + " any more",
				}))
			}
		}
	}
}

func inFile(action *lineage.Action) lineage.Position { return lineage.Position{File: action.File} }
