package diff

import (
	"maps"
	"slices"
	"strings"

	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/digest"
)

// A table or column that is new, and is calculated exactly as one that is gone, was renamed.
// A reader that follows it to the new name has the same values as before.

// keepsRows reports whether the table holds what earlier runs wrote, which a new name does not take along.
func (w *writer) keepsRows() bool { return w.action.Kind == dataform.IncrementalTable }

// formerTable returns the name that a new table had before, or "".
func (c *comparison) formerTable(name string) string {
	writers := c.after.writers[name]
	if len(writers) != 1 || writers[0].keepsRows() || writers[0].first.value(digest.Rows) == nil {
		return ""
	}
	is := writers[0].first
	for _, former := range c.goneTables()[is.value(digest.Rows).Digest] {
		was := c.before.writers[former][0].first
		same := len(was.Values) == len(is.Values)
		for i := 0; same && i < len(is.Values); i++ {
			old := was.value(strings.ToLower(is.Values[i].Column))
			same = old != nil && c.sameFormula(was.formula(old), is.formula(&is.Values[i]))
		}
		if same {
			return former
		}
	}
	return ""
}

// goneTables returns the tables that only the old side builds, by the digest of their rows.
func (c *comparison) goneTables() map[digest.Sum][]string {
	if c.gone != nil {
		return c.gone
	}
	c.gone = map[digest.Sum][]string{}
	for _, name := range slices.Sorted(maps.Keys(c.before.writers)) {
		writers := c.before.writers[name]
		if len(writers) != 1 || writers[0].keepsRows() || len(c.after.writers[name]) > 0 {
			continue
		}
		if rows := writers[0].first.value(digest.Rows); rows != nil {
			c.gone[rows.Digest] = append(c.gone[rows.Digest], name)
		}
	}
	return c.gone
}

func (c *comparison) findRenamedColumns(table string, was, is *logic) {
	if !c.compared[table] {
		return
	}
	gone := map[digest.Sum][]*digest.Value{}
	for i := range was.Values {
		if v := &was.Values[i]; is.value(strings.ToLower(v.Column)) == nil {
			gone[v.Digest] = append(gone[v.Digest], v)
		}
	}
	for i := range is.Values {
		v := &is.Values[i]
		key := strings.ToLower(v.Column)
		if was.value(key) != nil || len(gone[v.Digest]) == 0 {
			continue
		}
		now := is.formula(v)
		for _, old := range gone[v.Digest] {
			if c.sameFormula(was.formula(old), now) {
				c.renamed[digest.Source{Table: table, Column: key}] = old.Column
				break
			}
		}
	}
}
