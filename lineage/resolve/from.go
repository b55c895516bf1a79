package resolve

import (
	"github.com/dflineage/dflineage/lineage/googlesql"
	"github.com/dflineage/dflineage/lineage/types"
)

// from returns the scope of a FROM clause. Arrays and table functions in it see
// the scope left, which holds the items before them. Subqueries see only outer.
func (r *resolver) from(f *googlesql.From, left, outer *scope) *scope {
	if f == nil {
		return &scope{outer: outer, columns: &record{}}
	}
	r.checkTables(f)
	s := r.source(f.First, left, outer)
	s.outer = left
	for i := range f.Joins {
		r.join(s, &f.Joins[i], outer)
	}
	return s
}

func (r *resolver) source(source googlesql.Source, left, outer *scope) *scope {
	switch source := source.(type) {
	case *googlesql.TableName:
		return r.tableName(source, left)
	case *googlesql.Unnest:
		alias := source.Alias
		if alias.Name == "" {
			alias.Pos = source.Start
		}
		array := r.noteValue(ArraySite, alias.Name, source.Array, r.unnestOperand(source.Array, left))
		r.checkRowwise(r.logged(source.Array), "UNNEST")
		return r.unnest(r.checkUnnest(array, source.Array), alias, source.Offset, outer)
	case *googlesql.Derived:
		if source.Lateral {
			outer = left
			r.nesting++
			defer func() { r.nesting-- }()
		}
		rel := r.query(source.Query, outer)
		settle(rel.row)
		s := r.open(rel, source.Alias, outer)
		if source.Lateral {
			r.markSide(s, 0, false) // or a later subquery's table would look the same
		}
		return s
	case *googlesql.TableCall:
		s := r.open(r.tableSource(source, nil, left), source.Alias, outer)
		r.markNested(s, 0)
		return s
	case *googlesql.Sampled:
		s := r.source(source.Input, left, outer)
		s.steer(r.sample(source.Sample))
		return s
	case *googlesql.Reshaped:
		reshaped := r.pipe(source.Operator, r.source(source.Input, left, outer))
		return r.open(r.result(reshaped), source.Alias, outer)
	}
	return r.from(source.(*googlesql.From), left, outer)
}

// tableName opens an array that a path leads to, or else a table.
func (r *resolver) tableName(t *googlesql.TableName, left *scope) *scope {
	alias := t.Alias
	if alias.Name == "" {
		alias = t.Name[len(t.Name)-1]
	}
	if r.isArrayPath(t, left) {
		defer func(outer googlesql.Span) { r.unnested = outer }(r.unnested)
		r.unnested = t.Name.Extent()
		array := r.lookup(t.Name[0], t.Name[1], left)
		for _, name := range t.Name[2:] {
			array = r.field(array, name)
		}
		return r.unnest(r.checkUnnest(array, &t.Name[len(t.Name)-1]), alias, t.Offset, left)
	}
	name := t.Name
	if t.Quoted {
		if whole := joinPath(name); r.findCTE(whole) != nil {
			name = googlesql.Path{{Pos: name[0].Pos, Name: whole}}
		}
	}
	rel, table := r.table(name)
	s := r.open(rel, alias, left)
	s.nameTable(t, table)
	r.markNested(s, r.nestingOf(name))
	s.steer(r.steering(filters, left, t.AsOf))
	return s
}

// nameTable completes the range variable of a scope that holds one table.
func (s *scope) nameTable(name *googlesql.TableName, table *storedTable) {
	own := &s.ranges[len(s.ranges)-1]
	own.table = table
	if name.Quoted && name.Alias.Name == "" {
		own.quoted = joinPath(name.Name)
	}
}

func (r *resolver) isArrayPath(t *googlesql.TableName, s *scope) bool {
	if len(t.Name) < 2 || t.Quoted {
		return false
	}
	for ; s != nil; s = s.outer {
		if rv := s.rangeVariable(t.Name[0].Name); rv != nil {
			// An alias named like the project, or like its table's dataset, must not hide their other tables.
			hides := len(t.Name) == 3 && rv.name == r.defaultProject() || rv.table != nil && sameName(rv.table.dataset(), rv.name)
			return !hides || r.hasField(rv.value, t.Name[1].Name)
		}
		if v, how := r.member(s.columns, t.Name[0].Name); how == certain && v.record != nil {
			return r.hasField(v, t.Name[1].Name)
		}
	}
	return false
}

func (r *resolver) hasField(v *value, name string) bool {
	if v.record == nil {
		return false
	}
	_, how := r.member(v.record, name)
	return how == certain
}

func (r *resolver) unnest(array *value, alias, offset googlesql.Ident, outer *scope) *scope {
	defer r.during(r.during(r.operation(unnestLabel, perRow)))
	settle(array)
	s := r.open(relation{row: r.element(r.use(array), nil), isValue: true}, alias, outer)
	// What filtered the array decides the rows, even if no element is used.
	elements := r.step(unnestLabel, googlesql.Span{}, r.presence(array), array)
	elements.op.traits = onlyHidden
	s.steer(elements)
	if offset.Name != "" {
		// Like the element's alias, the offset's hides a column of its name.
		position := r.scalar(types.Int64, array)
		position.role = masks
		position.op = r.operation(offsetLabel, perRow|onlyHidden)
		position.op.hidden = r.presence(array)
		r.extend(s, column{name: offset.Name, value: position})
		s.ranges = append(s.ranges, rangeVariable{name: offset.Name, value: position})
	}
	return s
}

// join adds the right side of a join to s.
func (r *resolver) join(s *scope, j *googlesql.Join, outer *scope) {
	right := r.source(j.Right, s, outer)
	side := r.pair(s, right, j.Kind, googlesql.Span{Start: j.Start, End: j.Right.Extent().Start})
	if len(j.Using) > 0 {
		s.steer(r.joinCondition(j.Kind, side, r.using(s, right, j)))
		return
	}
	r.absorb(s, right)
	s.steer(r.joinCondition(j.Kind, side, r.steering(joins, s, j.On)))
	r.checkJoin(j)
}

func (r *resolver) absorb(s, right *scope) {
	r.extend(s, right.columns.columns...)
	s.adopt(right)
}

// adopt takes all of another scope but its columns.
func (s *scope) adopt(right *scope) {
	s.ranges = append(s.ranges, right.ranges...)
	s.valueTables = append(s.valueTables, right.valueTables...)
	s.rows = append(s.rows, right.rows...)
}

// using joins on columns of the same name, which then appear once, and first. It returns the condition.
func (r *resolver) using(s, right *scope, j *googlesql.Join) *value {
	columns := r.newRecord(len(s.columns.columns) + len(right.columns.columns))
	var conditions []*value
	for _, name := range j.Using {
		if i, _ := columns.find(name.Name); i >= 0 {
			continue
		}
		l, rt := r.use(r.joinKey(s, name)), r.use(r.joinKey(right, name))
		r.checkUsing(name, l, rt)
		conditions = append(conditions, r.equality(name, l, rt))
		switch j.Kind {
		case googlesql.RightJoin:
			l = rt
		case googlesql.FullJoin:
			l = r.blend(computed, nil, l, rt)
		}
		if len(s.valueTables)+len(right.valueTables) > 0 {
			l = r.blend(copied, nil, l) // a column of its own, not to be packed as a field
		}
		columns.add(column{name: name.Name, value: l})
	}
	isKey := among(j.Using)
	columns.addExcept(s.columns, isKey)
	columns.addExcept(right.columns, isKey)
	s.adopt(right)
	condition := r.noteUsing(j, r.node(joins, conditions...))
	s.replaceColumns(columns, isKey)
	return condition
}

func (r *resolver) joinKey(s *scope, name googlesql.Ident) *value {
	if rv := s.rangeVariable(name.Name); rv != nil && rv.value.record == nil {
		return rv.value
	}
	if i, _ := s.columns.find(name.Name); i < 0 {
		if v := r.pseudoColumn(name, s.ranges...); v != nil {
			return v
		}
	}
	return r.column(s.columns, name)
}
