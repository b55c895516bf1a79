package resolve

import (
	"slices"

	"github.com/dflineage/dflineage/lineage/googlesql"
)

// A column is one node however often its table is named, but in a table joined to itself, a.x is not b.x.
// So the columns of a join's right side, and of a table in a subquery, are copies that say so.

// pair makes right the right side of a join to left. The words that join them are at span.
// It returns the operation that marks the right side's columns.
func (r *resolver) pair(left, right *scope, kind googlesql.JoinKind, span googlesql.Span) *operation {
	stage := r.stage(r.stepsOf(left), 1)
	if kind == googlesql.RightJoin || kind == googlesql.FullJoin {
		r.markSide(left, -stage, true)
	}
	side := r.markSide(right, stage, kind == googlesql.LeftJoin || kind == googlesql.FullJoin)
	right.rows = []*value{r.step(joinLabel.Int(int(kind)), span, nil, right.rows...)}
	return side
}

// joinCondition labels the condition of an outer join. That of an inner join is a filter like any other.
func (r *resolver) joinCondition(kind googlesql.JoinKind, right *operation, condition *value) *value {
	if condition != nil && kind != googlesql.InnerJoin {
		condition.op = r.operation(onLabel, conjunctive)
		condition.op.hidden = r.node(copied)
		condition.op.hidden.op = right // in the condition, that side is never missing
	}
	return condition
}

// equality returns the condition that USING stands for.
func (r *resolver) equality(name googlesql.Ident, left, right *value) *value {
	v := r.node(computed, left, right)
	v.op = r.operation(operatorLabel.Int(int(googlesql.OpEqual)), strict)
	return r.quote(v, name.Extent())
}

// markNested tells the columns and rows of a table from those of the same table in the queries around it. They were
// resolved inside some subqueries already, and are moved into the rest, so a CTE reads as if it were written here.
func (r *resolver) markNested(s *scope, resolvedIn int) {
	if r.nesting <= resolvedIn {
		return
	}
	op := r.operation(0, onSide|nested)
	op.nesting -= int32(resolvedIn)
	r.markColumns(s, op)
	steps := r.sequence(s.rows...)
	steps.op, s.rows = op, []*value{steps}
}

// nestingOf returns how many subqueries were around a table when it was resolved, which for a stored one is none.
func (r *resolver) nestingOf(name googlesql.Path) int {
	if len(name) == 1 {
		if c := r.findCTE(name[0].Name); c != nil {
			return c.nesting
		}
	}
	return 0
}

func (r *resolver) markSide(s *scope, stage int32, mayBeMissing bool) *operation {
	op := r.operation(joinLabel, onSide)
	if op.stage = stage; mayBeMissing {
		op.traits |= nullable
	}
	r.markColumns(s, op)
	return op
}

func (r *resolver) markColumns(s *scope, op *operation) {
	m := r.marker(op)
	s.ranges, s.valueTables = slices.Clone(s.ranges), slices.Clone(s.valueTables)
	for _, list := range [][]rangeVariable{s.ranges, s.valueTables} {
		for i := range list {
			rv := &list[i]
			rv.value, rv.unpacked = m.value(rv.value), m.value(rv.unpacked)
			if rv.table != nil {
				rv.sides = append(slices.Clip(rv.sides), op)
			}
		}
	}
	s.columns, s.only, s.shared = m.record(s.columns), m.value(s.only), true
}

// quote gives a value the span of its text, if fragments are asked for.
func (r *resolver) quote(v *value, span googlesql.Span) *value {
	if !r.script.Fragments || v == nil || r.site != ownText {
		return v
	}
	op := r.operation(0, quoted)
	op.span = span
	return r.marker(op).value(v)
}

// marker copies values with one operation. Two columns that were one node still are.
type marker struct {
	*resolver
	op *operation
	// from and to are the last record that it copied, which is mostly asked for twice.
	from, to *record
}

func (r *resolver) marker(op *operation) *marker {
	r.walks++
	r.found = r.found[:0]
	return &marker{resolver: r, op: op}
}

func (m *marker) value(v *value) *value {
	if v == nil {
		return nil
	}
	if v.walk == m.walks {
		return m.found[v.slot]
	}
	var out *value
	switch {
	case v.record != nil:
		out = m.recordValue(m.record(v.record))
		if out.array = v.array; v.record.presence != nil || m.op.is(nullable) && !v.array {
			out.record.presence = m.node(copied, m.presence(v))
			out.record.presence.op = m.op
		}
	case v.role == unknown || v.role == metadata:
		out = m.variant(v, m.op)
	default:
		out = m.copyAs(m.op, v)
	}
	v.mark = mark{walk: m.walks, slot: int32(len(m.found))}
	m.found = append(m.found, out)
	return out
}

func (m *marker) record(rec *record) *record {
	if rec != m.from {
		m.descend()
		out := m.cloneRecord(rec)
		for i := range out.columns {
			out.columns[i].value = m.value(out.columns[i].value)
		}
		m.ascend()
		m.from, m.to = rec, out
	}
	return m.to
}

// unmarked returns the value that a marker copied, or v itself.
func unmarked(v *value) *value {
	for v != nil && v.op.is(onSide|quoted) {
		if v.op.hidden != nil {
			v = v.op.hidden
		} else {
			v = v.inputs[0]
		}
	}
	return v
}
