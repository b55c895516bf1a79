package diff

import (
	"slices"
	"strings"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/dataform"
)

// What is stored can differ from what the old side builds: onSchemaChange IGNORE never adds a column, and someone may
// have added one by hand. Where the table's schema was saved or fetched, it tells.

// savedColumns returns the top-level columns of a table's schema in the catalog, in lower case, or nil.
func (s *side) savedColumns(table string) (names []string) {
	if _, catalog := s.Inputs(); catalog != nil && catalog.Tables[table] != nil {
		for _, field := range catalog.Tables[table].Fields {
			names = append(names, strings.ToLower(field.Name))
		}
	}
	return names
}

func (t *storedTable) isSavedWith(column string) bool {
	return slices.Contains(t.saved, strings.ToLower(column))
}

func (t *storedTable) isSavedWithout(column string) bool {
	return t.saved != nil && !t.isSavedWith(column)
}

// checkStricterMode finds the differences between the query and the saved schema that only the old mode put up with.
func (t *storedTable) checkStricterMode() {
	before, is := configOf(t.was).OnSchemaChange, writerNamed(t.after.writers[t.is.ID], t.is.ID)
	if before == "" || before == t.mode || is == nil {
		return
	}
	isAsBefore := func(name string) bool { return t.changeOf(lineage.Column{Table: t.is.ID, Column: name}) == "" }
	for _, name := range t.saved {
		if before == dataform.SynchronizeSchema && isAsBefore(name) && t.lacks(is.later, name, Removed) {
			t.failsUnless(false, name, Removed, "the stored table has the column %s, which only SYNCHRONIZE would drop")
		}
	}
	for _, name := range is.later.columns() {
		if t.mode == dataform.FailOnSchemaChange && isAsBefore(name) && t.isSavedWithout(name) {
			t.failsUnless(false, name, Added, "the stored table has no column %s, which onSchemaChange FAIL refuses")
		}
	}
}
