package resolve

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dflineage/dflineage/lineage/googlesql"
	"github.com/dflineage/dflineage/lineage/schema"
	"github.com/dflineage/dflineage/lineage/types"
)

func (r *resolver) createTable(stmt *googlesql.CreateTable) {
	if r.script.KeysOnly {
		r.checkKeys(stmt.Name, &stmt.TableClauses)
		return
	}
	declared := r.declaredColumns(stmt)
	var rel relation
	switch {
	case stmt.Query != nil:
		rel = r.query(stmt.Query, nil)
		if len(stmt.PartitionBy)+len(stmt.ClusterBy) > 0 {
			r.checkUnordered(stmt.Query)
		}
	case stmt.Copy != nil:
		rel, _ = r.table(stmt.Copy)
	case declared != nil:
		rel.row = declared
	default:
		rel = r.detected(stmt)
	}
	if stmt.Query != nil && declared != nil {
		rel = relation{row: r.fit(rel, declared, stmt.Start), rows: rel.rows}
	}
	rel.rows = r.describeCreate(stmt, rel.rows)
	if stmt.Temp || temporaryName(stmt.Name) != "" && r.qualify(stmt.Name) == "" {
		if !stmt.Temp {
			r.reportComputedDefault(stmt.Name)
		}
		r.createTemporary(stmt.Name, rel, stmt.IfNotExists)
	} else if t := r.storedTable(stmt.Name); t != nil {
		r.create(t, stmt.Kind, rel, stmt.IfNotExists && !r.isDropped(t))
	} else {
		r.reportComputedDefault(stmt.Name)
	}
	r.checkKeys(stmt.Name, &stmt.TableClauses)
}

// declaredColumns returns the columns that a column list or LIKE gives a new table, or nil.
func (r *resolver) declaredColumns(stmt *googlesql.CreateTable) *value {
	switch {
	case stmt.Like != nil:
		like, _ := r.table(stmt.Like)
		r.reads = nil // no rows come from it
		return r.emptied(r.recordValue(r.columnsOf(like, stmt.Like[0])))
	case len(stmt.Columns) > 0 && (!stmt.HivePartitioned || len(stmt.PartitionColumns) > 0):
		return r.blankRecord(slices.Concat(stmt.Columns, stmt.PartitionColumns))
	}
	return nil
}

// detected returns the columns of a table that is read from files, where BigQuery finds out some or all
// of them. Those are the ones that it has found before, if the table is known.
func (r *resolver) detected(stmt *googlesql.CreateTable) relation {
	own, partitions := r.blankRecord(stmt.Columns).record, r.blankRecord(stmt.PartitionColumns).record
	var listed []googlesql.Ident
	for _, def := range slices.Concat(stmt.Columns, stmt.PartitionColumns) {
		listed = append(listed, def.Name)
	}
	found := r.unknownRelation(nil).row.record
	if t := r.storedTable(stmt.Name); t != nil && t.MayHave == nil && !stmt.Temp {
		found = r.emptied(r.storedRow(t, stmt.Start)).record
	}
	columns := r.cloneRecord(own)
	columns.add(r.except(found, among(listed)).columns...)
	columns.add(partitions.columns...)
	return relation{row: r.recordValue(columns)}
}

// fit matches a query's columns, by position, to those of shape.
func (r *resolver) fit(rel relation, shape *value, pos googlesql.Pos) *value {
	columns := r.columnsOf(rel, googlesql.Ident{Pos: pos})
	if wanted := shape.record.columns; rel.isValue && len(wanted) == 1 && wanted[0].value.record != nil {
		columns = r.newRecord(1)
		columns.add(column{value: rel.row})
	}
	r.checkFit(columns, shape.record)
	row := r.recordValue(columns)
	if differInWidth(columns, shape.record) {
		row = r.misfit(pos, "%d columns are written to %d", columns, shape.record)
	}
	return r.conform(row, shape)
}

func (r *resolver) createTemporary(path googlesql.Path, rel relation, ifNotExists bool) {
	row := r.recordValue(r.columnsOf(rel, path[0]))
	r.checkNames(row.record)
	settle(row)
	if t := r.temporaryTable(path); t != nil && ifNotExists {
		r.changeTemporary(t, row, rel.rows, false)
		return
	}
	if r.temporary == nil {
		r.temporary = map[string]*temporaryTable{}
	}
	name := temporaryName(path[len(path)-1:])
	t := cmp.Or(r.temporary[name], &temporaryTable{})
	r.temporary[name] = t
	outer := r.during(r.assigned(r.control))
	r.assign(&t.row, r.blend(carried, nil, row))
	r.during(outer)
	if r.control != nil {
		rel.rows = r.step(createLabel, googlesql.Span{}, r.control, rel.rows)
	}
	r.assign(&t.rows, r.withReads(rel.rows))
	if ifNotExists {
		r.keepAcrossRounds(&t.row)
		r.keepAcrossRounds(&t.rows)
	}
}

// create builds a stored table from a relation. With keep, the columns that it has stay.
func (r *resolver) create(t *storedTable, typ string, rel relation, keep bool) {
	columns := r.columnsOf(rel, googlesql.Ident{Pos: r.statement})
	if keep && typ == "" {
		r.checkAppended(columns, t)
	} else {
		r.checkNames(columns)
		r.checkStorable(columns)
		settle(rel.row)
	}
	columns = r.tableColumns(columns, t.Fields, true)
	if !keep && t.Name != r.script.Output.Table {
		r.discardWrites(t)
	}
	r.write(t, r.recordValue(columns), rel.rows)
	r.affect(t.Name, createLabel, googlesql.Span{}, rel.rows, columns)

	table := &Table{Name: t.Name, Type: typ, Fields: r.describe(columns, 0)}
	if len(columns.rests) > 0 {
		table.MayHave, table.placed = mayHaveAny(columns), columns.knownPrefix()
	}
	table.stars = r.starsOf(columns, "")
	table.Reshaped = t.isChanged && !keep
	if r.script.Output.Incremental && t.Name == r.script.Output.Table && !r.isDropped(t) && t.MayHave == nil {
		table.Fields, table.placed = inOrderOf(t.Fields, table.Fields), 0
	}
	switch {
	case keep && len(t.Fields) > 0:
		table.Fields, table.MayHave = unite(t.Fields, table.Fields), t.MayHave
		table.placed, table.stars, table.hidden = t.placed, t.stars, t.hidden
	case table.MayHave != nil:
		// BigQuery knows what a star over an unknown table hides.
		hidden := slices.DeleteFunc(slices.Clone(t.Fields), func(f schema.Field) bool { return !table.MayHave(f.Name) })
		all := unite(table.Fields, hidden)
		table.Fields, table.hidden = all, all[len(table.Fields):]
	}
	r.redefine(t, table)
}

func mayHaveAny(columns *record) func(string) bool {
	var tests []func(string) bool
	for _, at := range columns.rests {
		if rest := columns.columns[at].rest; !rest.none {
			tests = append(tests, rest.mayHave)
		}
	}
	if len(tests) == 1 { // so that a chain of stars does not make a chain of calls
		return tests[0]
	}
	return func(name string) bool {
		return slices.ContainsFunc(tests, func(test func(string) bool) bool { return test(name) })
	}
}

// inOrderOf returns the fields in the order that a stored table has them, and then those that it lacks.
func inOrderOf(stored, fields []schema.Field) []schema.Field {
	known, ordered := fieldsByName(fields), make([]schema.Field, 0, len(fields))
	for _, f := range stored {
		if field := known[strings.ToLower(f.Name)]; field != nil {
			ordered = append(ordered, *field)
		}
	}
	return unite(ordered, fields)
}

// unite returns the fields of a, and then those of b that have other names.
func unite(a, b []schema.Field) []schema.Field {
	known := fieldsByName(a)
	out := slices.Clip(a)
	for _, f := range b {
		if known[strings.ToLower(f.Name)] == nil {
			out = append(out, f)
		}
	}
	return out
}

func fieldsByName(fields []schema.Field) map[string]*schema.Field {
	if len(fields) == 0 {
		return nil
	}
	byName := make(map[string]*schema.Field, len(fields))
	for i := range fields {
		byName[strings.ToLower(fields[i].Name)] = &fields[i]
	}
	return byName
}

// tableColumns returns columns as a table holds them: each with a name of its own,
// and with what the table's earlier fields tell of types that the SQL does not show.
func (r *resolver) tableColumns(columns *record, earlier []schema.Field, topLevel bool) *record {
	r.descend()
	defer r.ascend()
	known := fieldsByName(earlier)
	out := r.newRecord(len(columns.columns))
	anonymous := 0
	for i, c := range columns.columns {
		switch at, _ := out.find(c.name); {
		case c.rest != nil:
			out.add(c)
			continue
		case at >= 0:
			r.fault(googlesql.Ident{Pos: r.statement, Name: c.name}, "more than one output column is named %s")
			out.columns[at].value = r.unknown(nil)
			continue
		case c.name == "" && topLevel:
			c.name = fmt.Sprintf("f%d_", anonymous)
			anonymous++
		case c.name == "":
			c.name = fmt.Sprintf("_field_%d", i+1)
		}
		var before schema.Field
		if known != nil {
			before = *cmp.Or(known[strings.ToLower(c.name)], &before)
		}
		c.value = r.refined(c.value, &before)
		out.add(c)
	}
	return out
}

func (r *resolver) refined(v *value, before *schema.Field) *value {
	switch {
	case v.record != nil:
		out := r.recordValue(r.tableColumns(v.record, before.Fields, false))
		out.array, out.assumed, out.record.presence = v.array, v.assumed, v.record.presence
		return out
	case v.typ != types.Unknown && v.typ != types.Null || before.Type == "" || len(before.Fields) > 0 && !v.open:
		return v
	}
	shape := r.sources("", "", []schema.Field{*before}, r.statement).columns[0].value
	shape.assumed = true
	if shape.record == nil {
		return r.conform(v, shape)
	}
	// The table took the names of these fields from this very value.
	out := r.mapFields(shape, func(i int, _ *value) *value {
		if i == len(before.Fields) { // the unknown rest
			return v
		}
		return r.refined(r.reach(v, before.Fields[i].Name), &before.Fields[i])
	})
	out.record.presence = v
	return out
}

// describe returns the schema of columns that tableColumns gave.
func (r *resolver) describe(columns *record, depth int) []schema.Field {
	if depth > maxNesting {
		panic(overBudget{})
	}
	fields := make([]schema.Field, 0, len(columns.columns))
	for _, c := range columns.columns {
		if c.rest != nil {
			continue
		}
		v := c.value
		f := schema.Field{Name: c.name, Type: v.typ.SchemaName(), Partial: v.open, Assumed: v.assumed}
		if v.array {
			f.Mode = schema.Repeated
		}
		if v.record != nil {
			f.Fields, f.Partial = r.describe(v.record, depth+1), len(v.record.rests) > 0
		}
		fields = append(fields, f)
	}
	return fields
}

func (r *resolver) load(stmt *googlesql.Load) {
	defer func(control *value) { r.control = control }(r.control)
	r.decide(spelling(stmt)) // so that the table's digest says which files it is loaded from
	r.createTable(&googlesql.CreateTable{
		Span: stmt.Span, Kind: "TABLE", Temp: stmt.Temp, Name: stmt.Name, Columns: stmt.Columns,
		IfNotExists: !stmt.Overwrite || stmt.Partitions != "",
		TableClauses: googlesql.TableClauses{
			HivePartitioned: stmt.HivePartitioned, PartitionColumns: stmt.PartitionColumns,
		},
	})
}
