package resolve

import (
	"slices"

	"github.com/dflineage/dflineage/lineage/googlesql"
	"github.com/dflineage/dflineage/lineage/types"
)

// checkModifiers checks DISTINCT and the clauses that end a call's arguments.
func (r *resolver) checkModifiers(e *googlesql.Call, c callee, o *operands) {
	m := e.Modifiers
	if !e.Distinct && m == nil || c.builtin.Is(types.Unchecked) {
		return
	}
	name := functionName(e)
	refuse := func(used bool, mark types.Marks, clause string) {
		if used && !c.builtin.Is(mark) && (c.routine == nil || !c.routine.Def.Aggregate) {
			r.errorf(InvalidAggregate, e.Span, name, "%s does not take %s", name, clause)
		}
	}
	refuse(e.Distinct, types.TakesDistinct, "DISTINCT")
	if e.Distinct && len(e.Args) > 0 {
		t := o.typ(e.Args[0].Value)
		r.need(t.Orderable(), e.Args[0].Value, t, name, "take DISTINCT values of")
	}
	if m == nil {
		return
	}
	refuse(m.Nulls != googlesql.DefaultNulls, types.TakesNulls, "IGNORE NULLS or RESPECT NULLS")
	refuse(m.Limit != nil, types.TakesOrder, "LIMIT")
	refuse(len(m.OrderBy) > 0, types.TakesOrder, "ORDER BY")
	refuse(m.Where != nil || m.Extreme != nil || m.GroupBy != nil, types.Aggregate, "the clauses of an aggregate")
	if e.Over != nil && (m.Limit != nil || len(m.OrderBy) > 0 || m.Extreme != nil) {
		r.errorf(InvalidWindow, m.Span, name,
			"%s cannot have HAVING, ORDER BY or LIMIT among its arguments as well as OVER", name)
	}
	if m.Where != nil {
		r.expect(m.Where, o.typ(m.Where), boolType, name, "the condition of WHERE")
	}
	if t := o.typ(m.Extreme); m.Extreme != nil {
		r.need(t.Orderable(), m.Extreme, t, "HAVING MAX or MIN", "order")
	}
	r.checkOrder(m.OrderBy, o)
	r.checkLimit(m.Limit)
	for _, key := range m.OrderBy {
		isKey := func(arg googlesql.Item) bool { return r.sameExpr(o.find(arg.Value), o.find(key.Value)) }
		if _, isPosition := integer(key.Value); isPosition {
			r.errorf(InvalidAggregate, key.Span, name, "%s is ordered by a position; expected an expression", name)
		} else if e.Distinct && !slices.ContainsFunc(e.Args, isKey) {
			r.errorf(InvalidAggregate, key.Span, name, "with DISTINCT, %s can be ordered only by its argument", name)
		}
	}
}

func (r *resolver) checkOrder(keys []googlesql.OrderKey, o *operands) {
	for _, key := range keys {
		t := o.typ(key.Value)
		r.need(t.Orderable(), key.Value, t, "ORDER BY", "order")
	}
}

func (r *resolver) checkLimit(limit *googlesql.Limit) {
	if limit != nil {
		r.checkCount(limit.Count, "LIMIT")
		r.checkCount(limit.Offset, "OFFSET")
	}
}

// checkCount reports a literal that is no number of rows.
func (r *resolver) checkCount(e googlesql.Expr, clause string) {
	switch e := e.(type) {
	case *googlesql.Unary:
		if n, ok := integer(e.X); ok && n > 0 && e.Op == googlesql.OpNegate {
			r.errorf(InvalidLiteral, e.Span, clause, "the number of rows in %s is negative", clause)
		}
	case *googlesql.Literal:
		if e.Kind != googlesql.IntLiteral && e.Kind != googlesql.Placeholder {
			r.errorf(TypeMismatch, e.Span, clause,
				"the number of rows in %s is %s; expected INT64", clause, literalKinds[e.Kind])
		}
	}
}

// checkAggregated reports a call of many rows among the arguments of an aggregate.
func (r *resolver) checkAggregated(e *googlesql.Call, o *operands) {
	if e.Modifiers != nil && e.Modifiers.GroupBy != nil || isGroupingCall(e) {
		return
	}
	for _, at := range o.at {
		r.checkRowwise(at, "an argument of "+functionName(e))
	}
}

// checkRowwise reports an aggregate or a window function in a place that sees one row at a time.
func (r *resolver) checkRowwise(at int32, place string) {
	for part := range r.parts(at) {
		r.refuseCall(part, aggregateCall, place)
		r.refuseCall(part, windowCall, place)
	}
}

// refuseCall reports an expression that is a call of the given kind, or the alias of a column that has one.
func (r *resolver) refuseCall(part *visit, kind callKind, place string) {
	var call *googlesql.Call
	through := ""
	switch {
	case part.call == kind:
		call = part.expr.(*googlesql.Call)
	case part.owner != nil && part.owner.aliases:
		call = r.callIn(part.owner.item(namesOf(part.expr)[0].Name), kind)
		through = ", through the alias " + namesOf(part.expr)[0].Name
	}
	switch {
	case call == nil:
	case kind == aggregateCall:
		r.errorf(InvalidAggregate, part.expr.Extent(), functionName(call), "%s cannot use the aggregate function %s%s",
			place, functionName(call), through)
	default:
		r.errorf(InvalidWindow, part.expr.Extent(), functionName(call), "%s cannot use the window function %s%s",
			place, functionName(call), through)
	}
}

func (r *resolver) checkWindow(e *googlesql.Call, c callee, o *operands, s *scope) {
	name := functionName(e)
	if c.builtin != nil && !c.builtin.Is(types.Aggregate|types.Window|types.Unchecked) || c.routine != nil &&
		!c.aggregates() {
		r.errorf(InvalidWindow, e.Over.Span, name, "%s is no aggregate or window function, and cannot have OVER", name)
		return
	}
	for _, at := range o.at {
		for part := range r.parts(at) {
			r.refuseCall(part, windowCall, "the window function "+name)
		}
	}
	w, ok := r.wholeWindow(e.Over, s)
	if !ok {
		return
	}
	for _, key := range w.PartitionBy {
		t := o.typ(key)
		r.need(t.Partitionable(), key, t, "PARTITION BY", "partition by")
	}
	r.checkOrder(w.OrderBy, o)
	switch {
	case c.builtin.Is(types.NeedsOrder) && len(w.OrderBy) == 0:
		r.errorf(InvalidWindow, e.Over.Span, name, "the window of %s has no ORDER BY, and needs one", name)
	case c.builtin.Is(types.Frameless) && w.Frame != nil:
		r.errorf(InvalidWindow, w.Frame.Span, name, "the window of %s cannot have a frame", name)
	case e.Distinct && len(w.OrderBy) > 0, len(w.OrderBy) > 0 && c.builtin.Is(types.Unordered):
		r.errorf(InvalidWindow, w.OrderBy[0].Span, name, "the window of this %s cannot have ORDER BY", name)
	case w.Frame != nil:
		r.checkFrame(w, o)
	}
}

// wholeWindow returns a window with the clauses of the named ones that it builds on, if they exist.
func (r *resolver) wholeWindow(w *googlesql.Window, s *scope) (_ *googlesql.Window, ok bool) {
	if w.Base.Name == "" {
		return w, true
	}
	named := s.namedWindows()
	if w = mergedWindow(*w, named); w.Base.Name != "" {
		meant := similar(w.Base.Name, func(yield func(string) bool) {
			for _, n := range named {
				yield(n.Name.Name)
			}
		})
		r.errorf(InvalidWindow, w.Base.Extent(), w.Base.Name, "no window is named %s%s", w.Base.Name, didYouMean(meant))
	}
	return w, w.Base.Name == ""
}

func (r *resolver) checkFrame(w *googlesql.Window, o *operands) {
	from, to := w.Frame.From, w.Frame.To
	side := [...]int{googlesql.Preceding: -1, googlesql.CurrentRow: 0, googlesql.Following: 1}
	if side[from.Kind] > side[to.Kind] || from.Kind == googlesql.Following && from.Offset == nil ||
		to.Kind == googlesql.Preceding && to.Offset == nil {
		r.errorf(InvalidWindow, w.Frame.Span, "OVER", "the frame of the window starts after it ends")
	}
	r.checkConstant(o.find(from.Offset), "OVER", "the start of the frame")
	r.checkConstant(o.find(to.Offset), "OVER", "the end of the frame")
	switch {
	case !w.Frame.Range:
		r.checkCount(from.Offset, "ROWS")
		r.checkCount(to.Offset, "ROWS")
	case from.Offset == nil && to.Offset == nil:
	case len(w.OrderBy) != 1:
		r.errorf(InvalidWindow, w.Frame.Span, "RANGE", "a RANGE with an offset has %s; expected 1",
			plural(len(w.OrderBy), "ORDER BY key"))
	default:
		key := w.OrderBy[0].Value
		if t := o.typ(key); !types.Coerces(t, types.Type{Kind: types.Float64}) {
			r.errorf(InvalidWindow, key.Extent(), "RANGE",
				"a RANGE with an offset is ordered by %s; expected a number", show(key, t))
		}
	}
}
