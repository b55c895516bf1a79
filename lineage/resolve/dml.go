package resolve

import (
	"slices"
	"strings"

	"github.com/dflineage/dflineage/lineage/googlesql"
	"github.com/dflineage/dflineage/lineage/schema"
	"github.com/dflineage/dflineage/lineage/types"
)

// target is the table that a statement changes. If it has no row, nothing is known of it.
type target struct {
	row       *value
	stored    *storedTable
	temporary *temporaryTable
}

func (r *resolver) target(path googlesql.Path) target {
	if t := r.temporaryTable(path); t != nil {
		return target{row: r.current(&t.row), temporary: t}
	}
	if t := r.storedTable(path); t != nil {
		return target{row: r.storedRow(t, path[0].Pos), stored: t}
	}
	r.reportComputedDefault(path)
	return target{}
}

// openTarget returns a target, with the scope in which a statement sees its columns.
func (r *resolver) openTarget(name *googlesql.TableName) (target, *scope) {
	t := r.target(name.Name)
	if t.row == nil {
		r.checkUnqualified(name.Name)
		t.row = r.unknownRelation(r.unqualified(name.Name)).row
	}
	alias := name.Alias
	if alias.Name == "" {
		alias = name.Name[len(name.Name)-1]
	}
	s := r.open(relation{row: t.row}, alias, nil)
	s.nameTable(name, t.stored)
	return t, s
}

// change puts values into some of a table's columns. With everyRow, they replace what was there.
func (r *resolver) change(t target, patch *record, steering *value, everyRow bool) {
	switch {
	case t.stored != nil:
		r.write(t.stored, r.recordValue(patch), steering)
	case t.temporary != nil:
		r.changeTemporary(t.temporary, r.recordValue(patch), steering, everyRow)
	}
}

func (r *resolver) changeTemporary(t *temporaryTable, patch, steering *value, replace bool) {
	outer := r.during(r.assigned(steering))
	patch = r.blend(carried, nil, patch)
	r.during(outer)
	r.assign(&t.row, r.overlay(r.current(&t.row), patch, replace))
	r.assign(&t.rows, r.node(rows, r.current(&t.rows), r.withReads(steering)))
}

func (r *resolver) insert(stmt *googlesql.Insert) {
	t, _ := r.openTarget(&googlesql.TableName{Name: stmt.Table})
	shape := r.insertedColumns(t, stmt.Columns)
	if stmt.Query != nil {
		rel := r.query(stmt.Query, nil)
		patch := r.fit(rel, shape, stmt.Start).record
		r.change(t, patch, r.affectTarget(t, insertLabel, r.firstWord(stmt), rel.rows, patch), false)
		return
	}
	inserted := make([]*value, len(stmt.Rows))
	for i, row := range stmt.Rows {
		inserted[i] = r.fit(r.valuesRow(row, nil), shape, stmt.Start)
	}
	patch := r.blendArms(inserted...).record
	r.change(t, patch, r.affectTarget(t, insertLabel.Int(len(inserted)), r.firstWord(stmt), nil, patch), false)
}

func (r *resolver) valuesRow(list []googlesql.Expr, s *scope) relation {
	row := r.newRecord(len(list))
	for _, e := range list {
		row.add(column{value: r.noteValue(ColumnSite, "", e, r.expr(e, s))})
	}
	return relation{row: r.recordValue(row)}
}

// insertedColumns returns the columns that an INSERT lists, or else all of them.
func (r *resolver) insertedColumns(t target, names []googlesql.Ident) *value {
	if len(names) == 0 {
		if gap := firstGap(t.row.record); len(t.row.record.rests) > 0 && t.stored != nil {
			// The order of an open table's columns is not known.
			return r.unknownRelation(gap).row
		}
		return r.use(t.row)
	}
	columns := r.newRecord(len(names))
	for _, name := range names {
		columns.add(r.assignable(t.row, name))
	}
	return r.recordValue(columns)
}

// assignable returns a field of v as its table spells it. If there is none, the column has no name and is not written.
func (r *resolver) assignable(v *value, name googlesql.Ident) column {
	if v.record != nil {
		if i, _ := v.record.find(name.Name); i >= 0 {
			r.use(v.record.columns[i].value)
			return v.record.columns[i]
		}
	}
	if schema.IsPseudoColumn(name.Name) { // it places the row, and is only ever a source
		return column{value: r.scalar(types.Unknown)}
	}
	field := r.field(v, name)
	if field.role == unknown {
		return column{value: field}
	}
	return column{name: name.Name, value: field}
}

func (r *resolver) update(stmt *googlesql.Update) {
	t, s := r.openTarget(stmt.Table)
	alias := s.ranges[0].name
	if stmt.From != nil {
		from := r.from(stmt.From, s, nil)
		r.pair(s, from, googlesql.InnerJoin, googlesql.Span{})
		r.absorb(s, from)
	}
	s.steer(r.steering(filters, s, stmt.Where))
	patch := r.assignments(t, alias, stmt.Set, s)
	steering := r.affectTarget(t, updateLabel, r.firstWord(stmt), r.gather(rows, s.rows...), patch)
	r.change(t, patch, steering, stmt.From == nil && isTrue(stmt.Where))
}

func isTrue(e googlesql.Expr) bool {
	l, ok := e.(*googlesql.Literal)
	return ok && strings.EqualFold(l.Text, "TRUE")
}

// assignments returns a column for each item of SET. A nested field comes inside records that hold only it.
func (r *resolver) assignments(t target, alias string, list []googlesql.Assignment, s *scope) *record {
	patch := r.newRecord(len(list))
	for _, a := range list {
		path := assignedPath(a.Target)
		if len(path) > 1 && sameName(path[0].Name, alias) {
			if _, how := r.member(t.row.record, path[1].Name); how != absent {
				path = path[1:]
			}
		}
		if v := r.expr(a.Value, s); len(path) > 0 && v != nil {
			if _, isName := a.Target.(*googlesql.Ident); !isName && strings.Contains(googlesql.Format(a.Target), "[") {
				v = r.assume(r.copyAs(r.operation(spelling(a.Target), 0), v)) // the path leaves out which element it is
			}
			patch.add(r.assignment(t.row, path, r.noteValue(ColumnSite, path[len(path)-1].Name, a.Value, v)))
		}
	}
	return patch
}

func (r *resolver) assignment(parent *value, path googlesql.Path, v *value) column {
	c := r.assignable(parent, path[0])
	switch {
	case len(path) == 1:
		c.value = r.put(v, c.value, path[0].Name)
	case c.value.typ == types.JSON:
		c.value = r.scalar(types.JSON, v)
		c.value.op = r.operation(fieldLabel.Text(joinPath(path[1:])), 0)
	default:
		inner := r.newRecord(1)
		inner.add(r.assignment(c.value, path[1:], v))
		inner.isPatch = true
		c.value = r.recordValue(inner)
	}
	return c
}

func assignedPath(e googlesql.Expr) googlesql.Path {
	switch e := e.(type) {
	case *googlesql.Ident:
		return googlesql.Path{*e}
	case *googlesql.Dot:
		return append(assignedPath(e.X), e.Name)
	case *googlesql.Index:
		return assignedPath(e.X)
	}
	return nil
}

func (r *resolver) delete(stmt *googlesql.Delete) {
	t, s := r.openTarget(stmt.Table)
	if t.temporary != nil && (stmt.Where == nil || isTrue(stmt.Where)) {
		r.assign(&t.temporary.row, r.emptied(t.row))
		r.assign(&t.temporary.rows, r.affectTarget(t, deleteLabel, stmt.Span, nil, nil))
		return
	}
	r.change(t, &record{}, r.affectTarget(t, deleteLabel, r.firstWord(stmt), r.steering(filters, s, stmt.Where), nil), false)
}

func (r *resolver) merge(stmt *googlesql.Merge) {
	t, targetOnly := r.openTarget(stmt.Table)
	sourceOnly := r.source(stmt.Source, nil, nil)
	both := &scope{columns: targetOnly.columns, shared: true, ranges: slices.Clone(targetOnly.ranges)}
	r.pair(both, sourceOnly, googlesql.InnerJoin, googlesql.Span{})
	r.absorb(both, sourceOnly)
	both.steer(r.steering(joins, both, stmt.On))

	sees := [...]*scope{
		googlesql.Matched:            both,
		googlesql.NotMatchedByTarget: sourceOnly,
		googlesql.NotMatchedBySource: targetOnly,
	}
	patch := r.newRecord(0)
	joined, conditions := r.sequence(both.rows...), make([]*value, len(stmt.When))
	for i, clause := range stmt.When {
		s, start := sees[clause.Match], len(patch.columns)
		conditions[i] = r.steering(filters, s, clause.Condition)
		both.steer(conditions[i])
		patch.add(r.assignments(t, targetOnly.ranges[0].name, clause.Set, s).columns...)
		if clause.Insert {
			inserted := relation{row: r.recordValue(sourceOnly.columns)}
			if len(clause.Values) > 0 {
				inserted = r.valuesRow(clause.Values, s)
			}
			patch.add(r.fit(inserted, r.insertedColumns(t, clause.Columns), clause.Start).record.columns...)
		}
		both.steer(r.mergeClause(t, joined, stmt.When[:i+1], conditions, patch.columns[start:]))
	}
	r.change(t, patch, r.gather(rows, both.rows...), false)
}
