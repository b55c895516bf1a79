package resolve

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dflineage/dflineage/lineage/digest"
	"github.com/dflineage/dflineage/lineage/googlesql"
	"github.com/dflineage/dflineage/lineage/schema"
	"github.com/dflineage/dflineage/lineage/types"
)

// storedTable is a stored table as the script has left it so far.
type storedTable struct {
	*Table
	// row and unlisted are made when first needed. unlisted is an open value, for pseudo-columns and unknown ones.
	row, unlisted *value
	// definition holds Table for each path, once the script has changed it.
	definition variable
	// latest is the last definition that any path made.
	latest *Table
}

func (t *storedTable) dataset() string {
	_, dataset, _ := schema.SplitName(t.Name)
	return dataset
}

// temporaryTable keeps its columns and what decided its rows as variables, so that control flow treats them alike.
type temporaryTable struct{ row, rows variable }

// table returns the relation that a name stands for, and the stored table if it is one.
func (r *resolver) table(path googlesql.Path) (relation, *storedTable) {
	if len(path) == 1 {
		if c := r.findCTE(path[0].Name); c != nil {
			return r.readCTE(c), nil
		}
	}
	if t := r.temporaryTable(path); t != nil {
		return relation{row: r.current(&t.row), rows: r.current(&t.rows)}, nil
	}
	if isMetadata(path) {
		row := r.node(metadata)
		row.open, row.op = true, nil
		view := r.step(scanLabel.And(spelling(path)), path.Extent(), nil)
		return relation{row: r.recordValue(r.openRecord(row, AnyName, nil)), rows: view}, nil
	}
	t := r.storedTable(path)
	if t == nil {
		r.reportComputedDefault(path)
		r.checkUnqualified(path)
		return r.unknownRelation(r.unqualified(path)), nil
	}
	r.read(t.Name, path[0].Pos)
	return relation{row: r.storedRow(t, path[0].Pos), rows: r.scan(t, path)}, t
}

func (r *resolver) read(table string, name googlesql.Pos) {
	marker := r.node(reading)
	marker.source.Table = table
	r.reads = append(r.reads, marker)
	r.out.Reads = append(r.out.Reads, Read{Table: table, Pos: r.statement, NamePos: r.place(name)})
}

func (r *resolver) readModel(path googlesql.Path) {
	if name := r.qualify(path); name != "" {
		r.out.Reads = append(r.out.Reads, Read{Table: name, Pos: r.statement, Model: true})
	}
}

// temporaryName returns the name that path would have as a temporary table, or "".
func temporaryName(path googlesql.Path) string {
	if len(path) == 1 || len(path) == 2 && sameName(path[0].Name, "_SESSION") {
		return strings.ToLower(path[len(path)-1].Name)
	}
	return ""
}

func (r *resolver) temporaryTable(path googlesql.Path) *temporaryTable {
	if len(r.temporary) == 0 {
		return nil
	}
	if t := r.temporary[temporaryName(path)]; t != nil && r.current(&t.row) != nil {
		return t
	}
	return nil
}

// IsMetadata reports whether a dotted name is that of an INFORMATION_SCHEMA view or the like.
func IsMetadata(name string) bool {
	for part := range strings.SplitSeq(name, ".") {
		if sameName(part, "INFORMATION_SCHEMA") || strings.HasPrefix(part, "__TABLES") {
			return true
		}
	}
	return false
}

// metadataColumns are the columns that many INFORMATION_SCHEMA views share. Any other name that
// an outer table is known to have is taken for that table's.
var metadataColumns = strings.Fields(`table_catalog table_schema table_name table_type column_name field_path data_type
	ordinal_position is_nullable catalog_name schema_name routine_catalog routine_schema routine_name option_name
	option_type option_value partition_id total_rows total_logical_bytes total_billable_bytes last_modified_time
	creation_time project_id project_number dataset_id table_id job_id job_type user_email row_count size_bytes ddl`)

func isMetadataColumn(name string) bool {
	return slices.Contains(metadataColumns, strings.ToLower(name))
}

func isMetadata(path googlesql.Path) bool {
	return slices.ContainsFunc(path, func(part googlesql.Ident) bool { return IsMetadata(part.Name) })
}

// storedTable returns nil for a name that has no dataset.
func (r *resolver) storedTable(path googlesql.Path) *storedTable {
	name := r.qualify(path)
	if name == "" {
		return nil
	}
	if i := strings.IndexAny(name, "$@"); i >= 0 { // a partition or a snapshot is part of its table
		name = name[:i]
	}
	return r.storedNamed(name)
}

func (r *resolver) storedNamed(name string) *storedTable {
	if t := r.stored[name]; t != nil {
		return r.refresh(t)
	}
	table := r.env.Table(name)
	t := cmp.Or(r.stored[table.Name], &storedTable{Table: table})
	r.stored[name], r.stored[table.Name] = t, t
	return r.refresh(t)
}

// qualify returns project.dataset.name, or "" for a name that has no dataset.
func qualify(path googlesql.Path, project string) string {
	switch {
	case len(path) < 2 || temporaryName(path) != "":
		return ""
	case len(path) == 2:
		return project + "." + path[0].Name + "." + path[1].Name
	}
	return joinPath(path)
}

func joinPath(path googlesql.Path) string {
	parts := make([]string, 0, 4)
	for _, part := range path {
		parts = append(parts, part.Name)
	}
	return strings.Join(parts, ".")
}

// storedRow returns the columns of a stored table as sources. Where some are unknown, pos is where to say so.
func (r *resolver) storedRow(t *storedTable, pos googlesql.Pos) *value {
	if t.row == nil {
		fields := r.sources(t.Name, "", t.Fields, pos)
		if t.MayHave != nil {
			gap := r.newGap(ColumnsUnavailable, pos, t.Name, "the columns of %s are not known", t.Name)
			others := column{value: r.unlisted(t), rest: &rest{mayHave: t.MayHave, gap: gap}}
			if t.placed < len(t.Fields) {
				known := fields.columns
				fields = r.newRecord(len(known) + 2)
				fields.add(known[:t.placed]...)
				fields.add(column{value: others.value, rest: others.rest.placeholder()})
				fields.add(known[t.placed:]...)
			}
			fields.add(others)
		}
		t.row = r.recordValue(fields)
	}
	return t.row
}

func (r *resolver) unlisted(t *storedTable) *value {
	if t.unlisted == nil {
		t.unlisted = r.node(stored)
		t.unlisted.source.Table, t.unlisted.open = t.Name, true
	}
	return t.unlisted
}

func (r *resolver) sources(table, prefix string, fields []schema.Field, pos googlesql.Pos) *record {
	rec := r.newRecord(len(fields))
	for i := range fields {
		f := &fields[i]
		v := r.node(stored)
		v.source = Column{table, prefix + f.Name}
		v.typ, v.open = types.KindNamed(f.Type), f.Partial
		if len(f.Fields) > 0 {
			inner := r.sources(table, v.source.Column+".", f.Fields, pos)
			if f.Partial {
				inner.add(r.fieldsOf(v, pos).columns...)
				v.op = r.operation(recordLabel, 0)
			}
			inner.presence = r.node(stored)
			inner.presence.source = Column{table, v.source.Column + "." + digest.Presence}
			v = r.recordValue(inner)
		}
		v.array, v.assumed = f.Mode == schema.Repeated, f.Assumed
		rec.add(column{name: f.Name, value: v})
	}
	return rec
}

// pseudoColumn returns the pseudo-column of that name among the tables, or nil.
func (r *resolver) pseudoColumn(name googlesql.Ident, tables ...rangeVariable) *value {
	pseudo := schema.PseudoColumn(name.Name)
	if pseudo == nil {
		return nil
	}
	var owner *storedTable
	var sides []*operation
	for _, rv := range tables {
		switch {
		case rv.table == nil || pseudo.Name == schema.TableSuffix && !schema.IsWildcard(rv.table.Name):
		case owner != nil && owner != rv.table:
			return r.unmatched(name, contested)
		default:
			owner, sides = rv.table, rv.sides
		}
	}
	if owner == nil {
		return nil
	}
	v := r.reach(r.unlisted(owner), pseudo.Name)
	v.typ, v.open = types.KindNamed(pseudo.Type), false
	for _, side := range sides {
		v = r.copyAs(side, v)
	}
	return v
}
