package resolve

import (
	"github.com/dflineage/dflineage/lineage/googlesql"
)

// checkDistinctNames reports a name that two of n things have.
func (r *resolver) checkDistinctNames(n int, name func(int) googlesql.Ident, what string) {
	if n < 2 {
		return
	}
	seen := record{columns: r.columns.Make(n)[:0]}
	for i := range n {
		id := name(i)
		if at, _ := seen.find(id.Name); at >= 0 {
			r.errorf(DuplicateName, id.Extent(), id.Name, "more than one %s is named %s", what, id.Name)
		}
		seen.add(column{name: id.Name})
	}
}

// checkQuery checks what a query has around its body.
func (r *resolver) checkQuery(q *googlesql.Query) {
	if w := q.With; w != nil {
		r.checkDistinctNames(len(w.Tables), func(i int) googlesql.Ident { return w.Tables[i].Name }, "CTE")
	}
	r.checkLimit(q.Limit)
}

// checkSorted checks an ORDER BY that was resolved last, and that follows no SELECT.
func (r *resolver) checkSorted(keys []googlesql.OrderKey, first int) {
	o := r.operandsSince(first)
	r.checkOrder(keys, o)
	for _, key := range keys {
		r.checkNotLiteral(key.Value, "ORDER BY")
	}
	for _, at := range o.at {
		for part := range r.parts(at) {
			r.refuseCall(part, aggregateCall, "this ORDER BY")
		}
	}
}

// checkPipe checks a pipe operator that was resolved from a position in the log on.
func (r *resolver) checkPipe(op googlesql.Pipe, first int) {
	noAggregates := func(clause string) {
		for _, at := range r.operandsSince(first).at {
			for part := range r.parts(at) {
				r.refuseCall(part, aggregateCall, clause)
			}
		}
	}
	switch op := op.(type) {
	case *googlesql.Select:
		noAggregates("|> SELECT")
	case *googlesql.PipeExtend:
		noAggregates("|> EXTEND")
	case *googlesql.PipeSet:
		noAggregates("|> SET")
	case *googlesql.PipeWhere:
		r.checkTruth(r.logged(op.Condition), "|> WHERE")
		noAggregates("|> WHERE")
	case *googlesql.Limit:
		r.checkLimit(op)
	case *googlesql.PipeAggregate:
		r.checkPipeAggregate(op, r.operandsSince(first))
	}
}

func (r *resolver) checkPipeAggregate(op *googlesql.PipeAggregate, o *operands) {
	for _, key := range groupKeys(op.GroupBy) {
		r.checkRowwise(o.find(key.Value), "a key of GROUP BY")
		t := o.typ(key.Value)
		r.need(t.Groupable(), key.Value, t, "GROUP BY", "group by")
	}
	for _, item := range op.Items {
		at := o.find(item.Value)
		if at >= 0 && r.callIn(at, aggregateCall) == nil && r.callIn(at, unknownCall) == nil {
			r.errorf(InvalidAggregate, item.Span, "AGGREGATE", "an item of |> AGGREGATE has no aggregate function")
		}
	}
}
