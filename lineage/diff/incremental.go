package diff

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/digest"
	"github.com/dflineage/dflineage/lineage/schema"
	"github.com/dflineage/dflineage/lineage/types"
)

// An incremental table outlives a release. It is taken to be stored as the old side builds it, unless its saved schema
// says otherwise. Each run of the new side inserts the stored columns by name, once onSchemaChange has had its turn.

// checkStoredTables finds the incremental tables whose next run would fail, and those that need a full refresh.
func (c *comparison) checkStoredTables() {
	c.FullRefresh = []string{}
	for i := range c.after.Actions {
		is := &c.after.Actions[i]
		was := c.before.actions[is.ID]
		if is.Kind != dataform.IncrementalTable || is.Disabled || was == nil || was.Kind == dataform.View {
			continue
		}
		t := storedTable{comparison: c, was: was, is: is, mode: configOf(is).OnSchemaChange}
		t.saved = c.after.savedColumns(is.ID)
		if t.check(); t.isStale || t.isAffected() {
			c.FullRefresh = append(c.FullRefresh, is.ID)
		}
	}
	slices.Sort(c.FullRefresh)
}

// storedTable is an incremental table that exists.
type storedTable struct {
	*comparison
	was, is *lineage.Action
	mode    dataform.SchemaChangeMode
	// saved is the columns of its saved schema, or nil.
	saved []string
	// isStale says that no incremental run gives it the columns or the partitions that it is meant to have.
	isStale bool
}

func (t *storedTable) isAffected() bool {
	if t.taints[t.is.ID] == nil || t.before.tables[t.is.ID] == nil {
		return false
	}
	for range t.affectedLeaves(t.is.ID) {
		return true
	}
	return false
}

func (t *storedTable) check() {
	if before, after := configOf(t.was), configOf(t.is); t.LogicCompared {
		t.isStale = before.PartitionBy != after.PartitionBy || !slices.Equal(before.ClusterBy, after.ClusterBy)
	}
	lost, gained := t.laterColumns()
	if change := t.changes[t.is.ID]; change != nil {
		for _, column := range change.Columns {
			switch isNested := strings.Contains(column.Name, "."); {
			case column.Is != "":
				t.retyped(column)
			case column.Change == Changed:
			case isNested:
				t.reshapedRecord(column)
			case column.Change == Removed:
				t.isStale = t.isStale || t.mode != dataform.SynchronizeSchema && !t.isSavedWithout(column.Name)
				if !t.LogicCompared {
					lost = append(lost, column.Name)
				}
			case t.isSavedWith(column.Name):
			default:
				t.isStale = t.isStale || t.mode != dataform.SynchronizeSchema && t.mode != dataform.ExtendSchema
				if !t.LogicCompared {
					gained = append(gained, column.Name)
				}
			}
		}
	}
	for _, name := range t.newlyExcluded() {
		lost, t.isStale = append(lost, name), t.isStale || t.mode != dataform.SynchronizeSchema
	}
	t.checkStricterMode()
	for _, name := range lost {
		t.failsUnless(t.mode == dataform.SynchronizeSchema, name, Removed,
			"the stored table has the column %s, and the incremental query no longer gives it")
	}
	for _, name := range gained {
		if (t.mode == dataform.FailOnSchemaChange || t.mode == "") && !t.isSavedWith(name) {
			t.failsUnless(false, name, Added,
				"the stored table has no column %s, and onSchemaChange FAIL refuses a new one")
		}
	}
}

// laterColumns returns the stored columns that the incremental query no longer gives, and its new ones.
func (t *storedTable) laterColumns() (lost, gained []string) {
	was, is := writerNamed(t.before.writers[t.is.ID], t.is.ID), writerNamed(t.after.writers[t.is.ID], t.is.ID)
	if !t.LogicCompared || was == nil || is == nil || was.later.Equal(is.later.Table) {
		return nil, nil
	}
	stored, given := t.before.columnsOf(t.is.ID), t.after.columnsOf(t.is.ID)
	for _, name := range was.later.columns() {
		if stored.certain(strings.ToLower(name)) != nil && t.lacks(is.later, name, Removed) {
			lost = append(lost, name)
		}
	}
	for _, name := range is.later.columns() {
		key := strings.ToLower(name)
		if stored.byPath[key] == nil && given.byPath[key] != nil && t.lacks(was.later, name, Added) {
			gained = append(gained, name)
		}
	}
	return lost, gained
}

// newlyExcluded returns the columns of a table with no schema that the query's star took, and now leaves out.
func (t *storedTable) newlyExcluded() (names []string) {
	was, is := writerNamed(t.before.writers[t.is.ID], t.is.ID), writerNamed(t.after.writers[t.is.ID], t.is.ID)
	if !t.LogicCompared || was == nil || is == nil || is.later.value(digest.Unlisted) == nil {
		return nil
	}
	for _, name := range is.later.value(digest.Unlisted).Except {
		_, wasTaken := was.later.implied(name)
		if wasTaken && was.later.value(name) == nil && t.lacks(is.later, name, Removed) {
			names = append(names, name)
		}
	}
	return names
}

// lacks reports whether a run certainly does not give a column.
func (t *storedTable) lacks(run *logic, name string, change Change) bool {
	key := strings.ToLower(name)
	if run.value(key) != nil || run.value(join(key, digest.Presence)) != nil {
		return false
	}
	_, mayHave := run.implied(key)
	return !mayHave || t.changeOf(lineage.Column{Table: t.is.ID, Column: name}) == change
}

// columns returns the names of the top-level columns that are listed.
func (l *logic) columns() (names []string) {
	for i := range l.Values {
		name, _, _ := strings.Cut(l.Values[i].Column, ".")
		if name != digest.Rows && name != digest.Unlisted {
			names = append(names, name)
		}
	}
	return slices.Compact(names)
}

func (t *storedTable) retyped(column Column) {
	t.isStale = true
	given, stored := types.Type{Kind: types.KindNamed(column.Is)}, types.Type{Kind: types.KindNamed(column.Was)}
	if !given.IsUnknown() && !stored.IsUnknown() && types.Coerces(given, stored) && !t.isInArray(column.Name) {
		return
	}
	// A literal may convert where a column would not, as '2027-01-02' does to a DATE.
	w := writerNamed(t.after.writers[t.is.ID], t.is.ID)
	certain := true
	if w != nil {
		v := w.later.value(strings.ToLower(column.Name))
		certain = v == nil || len(v.Inputs) > 0 || column.Is != "STRING" && column.Is != "FLOAT64"
	}
	t.fails(certain, column.Name, nil,
		fmt.Sprintf("the stored column %s is %s, and the query now gives %s", column.Name, column.Was, column.Is))
}

func (t *storedTable) isInArray(path string) bool {
	for parent := range parents(strings.ToLower(path)) {
		if record := t.after.columnsOf(t.is.ID).byPath[parent]; record != nil && record.Mode == schema.Repeated {
			return true
		}
	}
	return false
}

// reshapedRecord looks at a field that came or went. No mode of onSchemaChange reaches into a record.
func (t *storedTable) reshapedRecord(column Column) {
	parent, _ := split(strings.ToLower(column.Name))
	was, is := t.before.columnsOf(t.is.ID).byPath[parent], t.after.columnsOf(t.is.ID).byPath[parent]
	if was == nil || is == nil || len(was.Fields) == 0 || len(is.Fields) == 0 {
		return // the record itself came, went or has another type
	}
	t.isStale = true
	isReported := func(b Break) bool { return b.Action == t.is.ID && b.Subject == is.path }
	// Records match by position, so one with a renamed field is still taken.
	if (len(was.Fields) != len(is.Fields) || t.isInArray(column.Name)) && !slices.ContainsFunc(t.Breaking, isReported) {
		cause := t.cause(changedColumn{lineage.Column{Table: t.is.ID, Column: column.Name}, column.Change})
		t.fails(true, is.path, cause,
			fmt.Sprintf("the stored record %s has other fields than the query now gives", is.path))
	}
}

// failsUnless reports a column that came or went. If the mode is not known, neither is whether the run fails.
func (t *storedTable) failsUnless(isAllowed bool, name string, change Change, format string) {
	if isAllowed {
		return
	}
	var cause *Cause
	if column := (lineage.Column{Table: t.is.ID, Column: name}); t.changeOf(column) == change {
		if cause = t.cause(changedColumn{column, change}); cause.Origin == nil {
			cause = nil // it is this very table
		}
	}
	// A saved schema may be older than the column, so it leaves a doubt.
	t.fails(t.mode != "" && (change == Added || !t.isSavedWithout(name)), name, cause, fmt.Sprintf(format, name))
}

func (t *storedTable) fails(isCertain bool, column string, cause *Cause, detail string) {
	list := &t.Warnings
	if isCertain {
		list = &t.Breaking
	}
	*list = append(*list, Break{
		Reason: IncrementalRunFails, Action: t.is.ID, Position: inFile(t.is),
		Subject: column, Detail: detail, Cause: cause,
	})
}
