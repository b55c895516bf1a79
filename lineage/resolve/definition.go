package resolve

import (
	"slices"

	"github.com/dflineage/dflineage/lineage/googlesql"
	"github.com/dflineage/dflineage/lineage/schema"
)

// A stored table's definition is a [fact], so each path of a script sees the columns that it gave the table.

// isDropped is the [fact] of a stored table that a DROP names.
// It is false before that, and once the table is made again.
type isDropped bool

// agreesWith reports whether the columns of one definition start with those of the other.
func (t *Table) agreesWith(other *Table) bool {
	common := min(len(t.Fields), len(other.Fields))
	return slices.EqualFunc(t.Fields[:common], other.Fields[:common], func(a, b schema.Field) bool {
		return sameName(a.Name, b.Name)
	})
}

// unite returns a definition with the columns of both, in the order of one that the script made.
func (t *Table) unite(other *Table) *Table {
	if t == other {
		return t
	}
	if !t.isChanged {
		t, other = other, t
	}
	both := *t
	both.Fields, both.Reshaped = unite(t.Fields, other.Fields), t.Reshaped || other.isChanged
	return &both
}

// refresh gives a table the definition that it has on the current path.
func (r *resolver) refresh(t *storedTable) *storedTable {
	if t.definition.slot > 0 {
		if table := r.current(&t.definition).fact().(*Table); table != t.Table {
			t.Table, t.row = table, nil
		}
	}
	return t
}

// redefine gives a table new columns.
func (r *resolver) redefine(t *storedTable, table *Table) {
	if t.definition.slot == 0 {
		r.defined = append(r.defined, t)
		t.definition.shape = r.factValue(t.Table)
		// A table that nothing is known of is no rival to one that some path creates.
		if len(t.Fields) > 0 {
			r.startWith(&t.definition, t.definition.shape)
		}
	}
	table.isChanged, table.Evidence, table.Reshaped = true, t.Evidence, table.Reshaped || t.Reshaped
	r.assign(&t.definition, r.factValue(table))
	t.Table, t.latest, t.row = table, table, nil
	if dropped := r.dropped[t.Name]; dropped != nil {
		r.assign(dropped, r.factValue(isDropped(false)))
	}
}

func (r *resolver) dropTable(path googlesql.Path) {
	if t := r.temporaryTable(path); t != nil {
		r.assign(&t.row, nil)
		r.assign(&t.rows, nil)
		return
	}
	name := r.qualify(path)
	if r.dropped[name] == nil {
		r.dropped[name] = &variable{}
		r.startWith(r.dropped[name], r.factValue(isDropped(false)))
	}
	r.assign(r.dropped[name], r.factValue(isDropped(true)))
}

func (r *resolver) isDropped(t *storedTable) bool {
	dropped := r.dropped[t.Name]
	return dropped != nil && r.current(dropped).fact() == isDropped(true)
}

// finalTables returns the tables that the script creates or alters, as it may leave them.
func (r *resolver) finalTables() []*Table {
	tables := make([]*Table, len(r.defined))
	for i, t := range r.defined {
		final := r.unify(r.state.held(&t.definition).alternatives()...).fact().(*Table)
		if !final.isChanged { // only a path that ends early changes it
			final = t.latest
		}
		tables[i] = new(*final)
		tables[i].isChanged = false
	}
	return tables
}
