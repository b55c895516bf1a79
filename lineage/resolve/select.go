package resolve

import (
	"cmp"

	"github.com/dflineage/dflineage/lineage/googlesql"
)

// selectFrom resolves a SELECT over the scope of its FROM clause, which it uses up.
func (r *resolver) selectFrom(q *googlesql.Select, from *scope, orderBy []googlesql.OrderKey) relation {
	first := len(r.visits)
	defer func(outer bool) { r.private = outer }(r.private)
	r.private = q.Privacy != nil
	from.windows = q.Windows
	from.steer(r.steering(filters, from, q.Where))

	from.steer(r.privacy(q.Privacy, from))
	r.evaluateOver(from, q)

	var keys []*value
	var ungrouped *[]*value
	if q.GroupBy != nil && q.GroupBy.All {
		ungrouped = &keys
	}
	output := r.selectList(q.Items, from, ungrouped)

	after := &scope{outer: from, columns: output, aliases: true}
	r.noteItems(q.Items, after, first)
	if q.GroupBy != nil {
		for _, key := range q.GroupBy.Keys {
			sees := from
			if _, isName := key.Value.(*googlesql.Ident); isName { // only a whole key can be an alias
				sees = after
			}
			keys = append(keys, r.key(key.Value, output, sees))
		}
	}
	// These come first, as an aggregate in either makes the query one of groups.
	conditions, order := r.steering(filters, after, q.Having, q.Qualify), r.ordering(orderBy, output, after)
	r.checkSelect(q, orderBy, after, first)
	r.groupBy(from, q.GroupBy, keys, output)
	from.steer(conditions)
	if q.Distinct {
		from.steer(r.grouping(r.distinctWord(q), r.keysOf(output.columns)))
	}
	from.steer(order)
	errors := len(r.out.Errors)
	for _, named := range q.Windows {
		r.window(named.Window, after) // BigQuery refuses an unknown name in it even if it is not used
	}
	r.out.Errors = r.out.Errors[:errors] // where it is used, its names may not be the aliases

	rel := relation{row: r.recordValue(output), rows: r.gather(rows, from.rows...)}
	if q.As == googlesql.AsValue {
		rel.row = r.soleColumn(rel)
	}
	rel.isValue = q.As != googlesql.AsTable
	return rel
}

// selectList returns the columns of a select list. Those that aggregate nothing are also added to ungrouped, if set.
func (r *resolver) selectList(items []googlesql.SelectItem, s *scope, ungrouped *[]*value) *record {
	width := len(items)
	for _, item := range items {
		if item.Star != nil {
			width += len(s.columns.columns)
		}
	}
	output := r.newRecord(width)
	for _, item := range items {
		start := len(output.columns)
		r.aggregated = false
		if item.Star == nil {
			output.add(column{name: nameOf(item.Item), value: r.noteItem(&item.Item, r.expr(item.Value, s))})
		} else {
			r.star(output, item, s)
		}
		if ungrouped != nil && !r.aggregated {
			*ungrouped = append(*ungrouped, r.keysOf(output.columns[start:])...)
		}
	}
	return output
}

func (r *resolver) star(output *record, item googlesql.SelectItem, s *scope) {
	columns := s.columns
	if item.Value != nil {
		v := r.noteStarOperand(item.Value, r.starOperand(item.Value, s))
		if columns = r.fieldsOf(v, item.Star.Start); columns == nil {
			r.report(r.newGap(UnknownColumn, item.Star.Start, nameOf(item.Item), "the value before .* has no fields"))
			return
		}
		r.checkField(v, googlesql.Ident{Pos: item.Star.Start, End: item.Star.Start + 1, Name: "*"})
	}
	r.checkStar(item.Star)
	r.spend(len(columns.columns) * columnCost)
	r.noteStar(&item, columns)
	if len(item.Star.Replace) > 0 {
		columns = r.replaced(columns, item.Star.Replace, s)
	}
	if len(item.Star.Except) == 0 {
		output.add(columns.columns...)
		return
	}
	output.addExcept(columns, r.excluded(columns, item.Star.Except))
}

func (r *resolver) starOperand(e googlesql.Expr, s *scope) *value {
	if name, ok := e.(*googlesql.Ident); ok {
		if rv := s.rangeVariable(name.Name); rv != nil && r.prefersRange(s, rv, name.Name, "*") {
			return cmp.Or(rv.unpacked, rv.value)
		}
	}
	return r.path(e, s)
}

// excluded checks that the columns have each of the names, and returns a test for them.
func (r *resolver) excluded(columns *record, names []googlesql.Ident) func(string) bool {
	for _, name := range names {
		v, how := r.member(columns, name.Name)
		r.use(v)
		switch r.notePresumed(name, how, columns.hasKnown()); how {
		case absent:
			r.unmatched(name, absent, columns)
		case presumed:
			r.confirm(v)
		}
	}
	r.noteExcluded(names...)
	return among(names)
}

// replaced returns the columns with new values for some.
func (r *resolver) replaced(columns *record, items []googlesql.Item, s *scope) *record {
	out := r.cloneRecord(columns)
	for _, item := range items {
		v := r.noteItem(&item, r.expr(item.Value, s))
		if i := r.expose(out, item.Name); i >= 0 {
			out.columns[i] = column{name: item.Name.Name, value: v}
		}
	}
	return out
}

// expose returns the position of a column in a record that may still be changed,
// taking it out of the unknown ones if need be. It is -1 if there is no such column.
func (r *resolver) expose(rec *record, name googlesql.Ident) int {
	if i, _ := rec.find(name.Name); i >= 0 {
		r.use(rec.columns[i].value)
		return i
	}
	v := r.column(rec, name)
	if _, how := r.member(rec, name.Name); how == absent {
		return -1
	}
	// Its position is unknown, so it goes between two halves of the unknown columns.
	r.noteExcluded(name)
	last := rec.rests[len(rec.rests)-1]
	before, after := &record{columns: rec.columns[:last+1]}, rec.columns[last+1:]
	*rec = *r.newRecord(len(rec.columns) + 2)
	rec.addExcept(before, among([]googlesql.Ident{name}))
	half := rec.columns[last]
	half.rest = half.rest.placeholder()
	rec.add(column{name: name.Name, value: v}, half)
	rec.add(after...)
	return last + 1
}

// ordering returns what the keys of ORDER BY decide about rows.
func (r *resolver) ordering(keys []googlesql.OrderKey, output *record, s *scope) *value {
	list, first := r.edges.Make(len(keys)), len(r.visits)
	for i, key := range keys {
		list[i] = r.key(key.Value, output, s)
	}
	if !s.aliases {
		r.checkSorted(keys, first)
	}
	if len(keys) == 0 {
		return nil
	}
	return r.sorted(r.node(sorts, list...), labelOfOrder(keys), googlesql.Span{Start: keys[0].Start, End: keys[len(keys)-1].End})
}

// key resolves a key of GROUP BY or ORDER BY, where a number is a position in the output.
func (r *resolver) key(key googlesql.Expr, output *record, s *scope) *value {
	switch n, isPosition := integer(key); {
	case !isPosition:
		return r.expr(key, s)
	case n >= 1 && n <= output.knownPrefix():
		return output.columns[n-1].value
	case len(output.rests) > 0:
		return r.unknown(firstGap(output))
	}
	literal := key.(*googlesql.Literal)
	return r.fault(googlesql.Ident{Pos: literal.Start, Name: literal.Text}, "there is no column at position %s")
}
