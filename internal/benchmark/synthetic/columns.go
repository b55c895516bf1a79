package synthetic

import (
	"slices"

	"github.com/dflineage/dflineage/lineage/schema"
)

// columnType is one of the four types that columns have.
type columnType struct {
	field schema.Field
	// leaves are the paths below a column of this type. A scalar has one, which is empty.
	leaves []string
}

var (
	number = &columnType{schema.Field{Type: "INT64"}, []string{""}}
	text   = &columnType{schema.Field{Type: "STRING"}, []string{""}}
	record = &columnType{
		schema.Field{Type: "STRUCT", Fields: []schema.Field{
			{Name: "amount", Type: "INT64"}, {Name: "tag", Type: "STRING"},
		}},
		[]string{".amount", ".tag"},
	}
	parameters = &columnType{
		schema.Field{Type: "STRUCT", Mode: schema.Repeated, Fields: []schema.Field{
			{Name: "key", Type: "STRING"},
			{Name: "value", Type: "STRUCT", Fields: []schema.Field{
				{Name: "text", Type: "STRING"}, {Name: "num", Type: "INT64"},
			}},
		}},
		[]string{".key", ".value.text", ".value.num"},
	}
)

// column is a column of a table or of a step in a query.
type column struct {
	name string
	typ  *columnType
	// origins holds, for each leaf of the type, the stored columns that its value comes from.
	origins [][]string
}

func (c column) isScalar() bool { return len(c.typ.leaves) == 1 }

func (c column) origin(leaf string) []string { return c.origins[slices.Index(c.typ.leaves, leaf)] }

func (c column) renamed(name string) column {
	c.name = name
	return c
}

// computed returns a scalar that comes from other scalars.
func computed(name string, typ *columnType, operands ...column) column {
	var origins []string
	for _, operand := range operands {
		origins = append(origins, operand.origin("")...)
	}
	slices.Sort(origins)
	return column{name, typ, [][]string{slices.Compact(origins)}}
}

// relation is what a step of a query reads. Each starts with `id INT64, label STRING`,
// so that there are always operands of both types.
type relation struct {
	name    string
	columns []column
}

func (t *table) relation() relation {
	name := t.target.String()
	r := relation{"`" + name + "`", make([]column, len(t.columns))}
	for i, c := range t.columns {
		r.columns[i] = column{name: c.name, typ: c.typ}
		for _, leaf := range c.typ.leaves {
			r.columns[i].origins = append(r.columns[i].origins, []string{name + ":" + c.name + leaf})
		}
	}
	return r
}

func (r relation) where(keep func(column) bool) []column {
	return slices.DeleteFunc(slices.Clone(r.columns), func(c column) bool { return !keep(c) })
}

func (r relation) of(typ *columnType) []column {
	return r.where(func(c column) bool { return c.typ == typ })
}

func (r relation) with(more ...column) []column { return slices.Concat(r.columns, more) }

func names(columns []column) []string {
	list := make([]string, len(columns))
	for i, c := range columns {
		list[i] = c.name
	}
	return list
}
