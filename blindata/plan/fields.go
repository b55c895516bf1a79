package plan

import (
	"cmp"
	"iter"
	"reflect"
	"slices"
	"strings"

	"github.com/dflineage/dflineage/blindata/api"
	"github.com/dflineage/dflineage/lineage/schema"
)

// column is a column or a field of a record, as this environment sees it.
type column struct {
	name, typ, description string
	position               int
}

// columns yields each column of a table. The table's own columns have the positions
// that BigQuery, and so a crawl, gives them. Fields of records follow.
func (t *Table) columns() iter.Seq[column] {
	return func(yield func(column) bool) {
		position := 0
		next := func(path string, f *schema.Field) bool {
			c := column{name: path, typ: f.Type, description: f.MarkedDescription()}
			if f.Mode == schema.Repeated && f.Type != "" {
				c.typ = "ARRAY<" + f.Type + ">"
			}
			if position++; !t.Partial {
				c.position = position
			}
			return yield(c)
		}
		for i := range t.Columns {
			if !next(t.Columns[i].Name, &t.Columns[i]) {
				return
			}
		}
		for _, record := range t.Columns {
			for path, f := range schema.Walk(record.Fields) {
				if !next(record.Name+"."+path, f) {
					return
				}
			}
		}
	}
}

// FieldsDigest changes whenever [Desired.Fields] would give other goals for a table.
func (d *Desired) FieldsDigest(t *Table) Digest {
	parts := []string{flag(d.fullyKnown(t)), flag(t.Partial), flag(d.builds(t))}
	for c := range t.columns() {
		parts = append(parts, c.name, c.typ, c.description)
	}
	return Hash(parts...)
}

// Layout returns the value of [Catalog.Layouts] for a table whose fields are as desired.
// Where the release knows only part of the table, it counts the fields that a crawl, or
// an earlier release, gave a position.
func (t *Table) Layout(fields []*api.Field) Digest {
	var names []string
	if t.Partial || len(t.Columns) == 0 {
		fields = slices.DeleteFunc(slices.Clone(fields), func(f *api.Field) bool { return f.Position == nil })
		slices.SortFunc(fields, func(a, b *api.Field) int {
			return cmp.Or(cmp.Compare(*a.Position, *b.Position), cmp.Compare(a.Name, b.Name))
		})
		for _, f := range fields {
			names = append(names, strings.ToLower(f.Name))
		}
	} else {
		for c := range t.columns() {
			names = append(names, strings.ToLower(c.name))
		}
	}
	if len(names) == 0 {
		return ""
	}
	return Hash(names...)
}

// Fields returns the columns of some catalogued tables. It also withdraws all
// columns of the entities in gone, which the release no longer has.
func (d *Desired) Fields(c Catalog, tables []*Table, gone []*api.Entity) *Set[api.Field] {
	k := &fields{baseKind[api.Field]{d, c}, map[string]*Table{}, map[string]string{}}
	set := newSet(d, k)
	for _, e := range gone {
		k.names[e.UUID] = (&entities{baseKind[api.Entity]{d, c}}).Name(e)
	}
	for _, t := range tables {
		uuid := c.Entities[t.Name]
		k.tables[uuid], k.names[uuid] = t, t.Name
		for col := range t.columns() {
			set.add(&Goal[api.Field]{
				Key: Hash(uuid, strings.ToLower(col.name)), Name: t.Name + ":" + col.name, Area: c.Systems[t.Project],
				spec: &field{col, d, t, uuid},
			})
		}
	}
	return set
}

// fields holds tables, and the names of their entities and those that are gone, by the entity's uuid.
type fields struct {
	baseKind[api.Field]
	tables map[string]*Table
	names  map[string]string
}

// Key ignores case, as BigQuery does.
func (*fields) Key(f *api.Field) Digest    { return Hash(f.Entity.UUID, strings.ToLower(f.Name)) }
func (k *fields) Name(f *api.Field) string { return k.names[f.Entity.UUID] + ":" + f.Name }

// Withdraw also takes the position off a dropped column that has to stay, so that
// Blindata's parser no longer takes it for part of SELECT *.
func (k *fields) Withdraw(row *api.Field) removal {
	t := k.tables[row.Entity.UUID]
	mine, claimed := k.owner.claimOn(&row.Common)
	// A table that is known in part may well have the columns that it once had.
	if t != nil && (!k.fullyKnown(t) || t.Partial && mine.Position != 0) {
		return keep
	}
	leaveShared(k.owner, row, showField)
	if t != nil && claimed && k.owner.abandoned(&row.Common) {
		row.Position = nil
	}
	return removeIfUnused.when(k.owner.disposable(&row.Common))
}

type field struct {
	column
	d      *Desired
	table  *Table
	entity string
}

func (f *field) Apply(row *api.Field) Conflict {
	before, d := *row, f.d
	row.Entity.UUID = f.entity
	c := claim{Builds: d.builds(f.table), Name: f.name, Type: f.typ, Position: f.position, Description: f.description}
	joinShared(d.owner, row, c, d.fullyKnown(f.table) && !f.table.Partial, showField)

	// A crawled column that lacks nothing is not worth a write for our claim alone.
	shown := *row
	shown.Properties = before.Properties
	if createdByOthers(&row.Common) && unclaimed(&before.Common) && reflect.DeepEqual(shown, before) {
		*row = before
	}
	return ""
}

func showField(row *api.Field, before, after claim) {
	if !createdByOthers(&row.Common) {
		row.Name = after.Name
	}
	setMember(&row.Common, &row.Type, before.Type, after.Type)
	describe(&row.Common, after.Description)

	if row.Position == nil || *row.Position != 0 || !createdByOthers(&row.Common) { // a crawl may count from 0
		position := *cmp.Or(row.Position, new(int))
		setMember(&row.Common, &position, before.Position, after.Position)
		row.Position = &position
		if position == 0 {
			row.Position = nil
		}
	}
}
