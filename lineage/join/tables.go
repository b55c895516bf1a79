package join

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/schema"
)

// Tables are tables by name, each as the repository that builds it describes it.
type Tables map[string]*lineage.Table

// Built returns the tables that the members build. Of two that build one, the first counts.
func Built(members ...Snapshot) Tables {
	built := Tables{}
	for _, m := range members {
		builds := builders(&m.Result)
		for i := range m.Tables {
			if t := &m.Tables[i]; builds[t.Action] && built[t.Name] == nil {
				built[t.Name] = t
			}
		}
	}
	return built
}

// builders returns the ids of the actions that can build a table.
func builders(result *lineage.Result) map[string]bool {
	ids := make(map[string]bool, len(result.Actions))
	for i := range result.Actions {
		if a := &result.Actions[i]; a.Kind != dataform.Declaration && !a.Disabled {
			ids[a.ID] = true
		}
	}
	return ids
}

// AddTo puts the tables whose columns are all known in a catalog, in the place of what BigQuery holds.
func (built Tables) AddTo(catalog *schema.Catalog) {
	for name, t := range built {
		if !t.Partial {
			catalog.Tables[name] = &schema.Table{
				Type: t.Type, Location: t.Location, Description: t.Description, Fields: t.Columns,
			}
		}
	}
}

// OutOfStep returns the tables for which a result had a schema with other columns than their builders give them.
// That is so from a release upstream until the table has been built and the result made again.
func (built Tables) OutOfStep(result *lineage.Result) (names []string) {
	builds := builders(result)
	for i := range result.Tables {
		seen := &result.Tables[i]
		t := built[seen.Name]
		if t != nil && !builds[seen.Action] && !isOpen(t) && !isOpen(seen) && !sameNames(t.Columns, seen.Columns) {
			names = append(names, seen.Name)
		}
	}
	return names
}

func sameNames(a, b []schema.Field) bool {
	return len(a) == len(b) && !slices.ContainsFunc(a, func(f schema.Field) bool {
		other := fieldNamed(b, f.Name)
		return other == nil || !sameNames(f.Fields, other.Fields)
	})
}

func (m Snapshot) noteOutOfStep(built Tables) {
	for _, name := range built.OutOfStep(&m.Result) {
		for i := range m.Actions {
			if a := &m.Actions[i]; slices.Contains(a.Reads, name) {
				a.MayNameMore = true
				m.Gaps = append(m.Gaps, lineage.Gap{
					Reason: lineage.SchemaOutOfStep, Action: a.ID, Subject: name,
					Detail: fmt.Sprintf("it was analyzed with other columns of %s than that is now built with", name),
				})
			}
		}
	}
}

// joinTables returns each table as the member that knows it best describes it, and the names of
// those that some member did not know all the columns of.
func joinTables(members []Snapshot, built Tables) (tables []lineage.Table, open map[string]bool) {
	tables, open = []lineage.Table{}, map[string]bool{}
	positions := map[string]int{}
	for _, m := range members {
		for _, seen := range m.Tables {
			if isOpen(&seen) {
				open[seen.Name] = true
			}
			at, again := positions[seen.Name]
			if !again {
				at, positions[seen.Name] = len(tables), len(tables)
				tables = append(tables, *cmp.Or(built[seen.Name], &seen))
			}
			t := &tables[at]
			if t.Action = cmp.Or(t.Action, seen.Action); t.Partial && !seen.Partial && built[t.Name] == nil {
				seen.Action = t.Action
				*t = seen
			} else if t.Partial {
				t.Columns = union(t.Columns, seen.Columns)
			}
		}
	}
	for _, m := range members {
		m.Tables = nil
	}
	slices.SortFunc(tables, func(a, b lineage.Table) int { return cmp.Compare(a.Name, b.Name) })
	return tables, open
}

// union returns the fields, and then those of more that they lack.
func union(fields, more []schema.Field) []schema.Field {
	fields = slices.Clone(fields)
	for _, f := range more {
		if known := fieldNamed(fields, f.Name); known == nil {
			fields = append(fields, f)
		} else if known.Partial {
			known.Fields = union(known.Fields, f.Fields)
		}
	}
	return fields
}

func isOpen(t *lineage.Table) bool { return t.Partial || hasPartial(t.Columns) }

func hasPartial(fields []schema.Field) bool {
	return slices.ContainsFunc(fields, func(f schema.Field) bool { return f.Partial || hasPartial(f.Fields) })
}

func fieldNamed(fields []schema.Field, name string) *schema.Field {
	if i := slices.IndexFunc(fields, func(f schema.Field) bool { return strings.EqualFold(f.Name, name) }); i >= 0 {
		return &fields[i]
	}
	return nil
}

// fieldAt returns the field at a dotted path, or nil, and the path as the fields spell it.
func fieldAt(fields []schema.Field, path string) (*schema.Field, string) {
	name, rest, isNested := strings.Cut(path, ".")
	f := fieldNamed(fields, name)
	switch {
	case f == nil:
		return nil, path
	case !isNested:
		return f, f.Name
	}
	inner, rest := fieldAt(f.Fields, rest)
	return inner, f.Name + "." + rest
}
