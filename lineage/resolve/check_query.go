package resolve

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dflineage/dflineage/lineage/googlesql"
	"github.com/dflineage/dflineage/lineage/types"
)

// checkDistinctNames reports a name that two of n things have.
func (r *resolver) checkDistinctNames(n int, name func(int) googlesql.Ident, what string) {
	if n < 2 {
		return
	}
	seen := record{columns: r.columns.make(n)[:0]}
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
	for _, at := range o.at {
		for part := range r.parts(at) {
			r.refuseCall(part, aggregateCall, "this ORDER BY")
		}
	}
}

// setArm is one side of a set operation.
type setArm struct {
	googlesql.Span
	row *value
}

var setOperators = [...]string{googlesql.Union: "UNION", googlesql.Intersect: "INTERSECT", googlesql.Except: "EXCEPT"}

// checkArms checks the sides of a set operation by position, and gives the new row of its result their supertypes.
func (r *resolver) checkArms(step googlesql.SetStep, result *value, isValue bool, arms []setArm) {
	if len(arms) < 2 {
		return
	}
	if isValue || result.record == nil {
		r.checkArmColumn(step, "", result, arms, func(row *value) *value { return row })
		return
	}
	for i, c := range result.record.columns[:result.record.knownPrefix()] {
		r.checkArmColumn(step, c.name, c.value, arms, func(row *value) *value {
			if row.record == nil || i >= row.record.knownPrefix() {
				return nil
			}
			return row.record.columns[i].value
		})
	}
}

func (r *resolver) checkArmColumn(step googlesql.SetStep, name string, result *value, arms []setArm, part func(*value) *value) {
	var buffer [8]types.Type
	all := buffer[:0]
	for _, arm := range arms {
		all = append(all, typeOf(part(arm.row)))
	}
	operator := setOperators[step.Op]
	t, conflict := types.Supertype(all)
	if conflict < 0 && (!step.Distinct || t.Equatable()) {
		if step.Op == googlesql.Except && !t.FitsAny() {
			result.setType(t)
		}
		return
	}
	arm := arms[max(conflict, 1)]
	v := part(arm.row)
	place := "a column"
	if name != "" {
		place = "the column " + name
	}
	if conflict < 0 {
		r.errorf(UnsupportedType, r.placeOf(v, arm.Span), name, "%s DISTINCT cannot compare %s, which is %s", operator, place, t)
		return
	}
	want, _ := types.Supertype(all[:conflict])
	r.mismatch(r.placeOf(v, arm.Span), r.sourceOf(v, arm.Span), all[conflict], want, name,
		fmt.Sprintf("in query %d of the %s, %s", conflict+1, operator, place))
	result.assumed = true
}

// checkRecursion checks that the rows of a recursive CTE have the types that its first query gives it.
func (r *resolver) checkRecursion(c *cte) {
	base, all := c.start.row.record, c.result.row.record
	if base == nil || all == nil {
		return
	}
	for i, col := range base.columns[:min(base.knownPrefix(), all.knownPrefix())] {
		if got, want := typeOf(all.columns[i].value), typeOf(col.value); !types.Coerces(got, want) {
			r.errorf(TypeMismatch, r.placeOf(col.value, c.query.Span), col.name,
				"the recursive query makes the column %s %s; expected %s, as the first query has it", col.name, got, want)
		}
	}
}

// checkByName checks the sides of a set operation by name.
func (r *resolver) checkByName(step googlesql.SetStep, left, right, result *record) {
	arms := []setArm{{step.Span, r.recordValue(left)}, {step.Span, r.recordValue(right)}}
	for _, c := range result.columns {
		if c.rest == nil {
			r.checkArmColumn(step, c.name, r.scalar(types.Unknown), arms, func(row *value) *value {
				if i, _ := row.record.find(c.name); i >= 0 {
					return row.record.columns[i].value
				}
				return nil
			})
		}
	}
	if step.Keep != googlesql.InnerJoin || step.Common || len(step.On) > 0 {
		return
	}
	for _, c := range slices.Concat(left.columns, right.columns) {
		if i, _ := result.find(c.name); i < 0 && c.name != "" {
			r.errorf(ColumnCount, googlesql.Span{Start: step.Start, End: step.Start}, c.name,
				"only one side of %s BY NAME has the column %s", setOperators[step.Op], c.name)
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

// suggest returns the end of a message about a name that is not among the columns of the records.
func (r *resolver) suggest(name string, records ...*record) string {
	const mostFaults = 20 // each costs a search
	if len(r.out.Gaps) > mostFaults {
		return ""
	}
	meant := similar(name, func(yield func(string) bool) {
		for _, rec := range records {
			for _, c := range rec.columns {
				yield(c.name)
			}
		}
	})
	return strings.ReplaceAll(didYouMean(meant), "%", "%%")
}

// visible returns records that have the names of a scope and of those around it, if a name is absent from them.
func (s *scope) visible(how match) (records []*record) {
	for ; s != nil && how == absent; s = s.outer {
		tables := &record{}
		for _, rv := range s.ranges {
			tables.add(column{name: rv.name})
		}
		records = append(records, s.columns, tables)
	}
	return records
}
