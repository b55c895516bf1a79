package resolve

import (
	"fmt"
	"slices"

	"github.com/dflineage/dflineage/lineage/googlesql"
	"github.com/dflineage/dflineage/lineage/types"
)

// setArm is one side of a set operation.
type setArm struct {
	googlesql.Span
	row *value
}

var setOperators = [...]string{googlesql.Union: "UNION", googlesql.Intersect: "INTERSECT", googlesql.Except: "EXCEPT"}

// checkSteps checks the operators of a set operation.
func (r *resolver) checkSteps(steps []googlesql.SetStep) {
	for _, step := range steps {
		at, name := googlesql.Span{Start: step.Start, End: step.Start}, setOperators[step.Op]
		switch {
		case step.Op != googlesql.Union && !step.Distinct:
			r.errorf(InvalidClause, at, name, "BigQuery has no %s ALL; expected %[1]s DISTINCT", name)
		case step.Op != steps[0].Op || step.Distinct != steps[0].Distinct:
			r.errorf(InvalidClause, at, name,
				"different set operators follow each other; put one of them in parentheses")
		}
	}
}

// checkArms checks the sides of a set operation by position, and gives the new row of its result their supertypes.
func (r *resolver) checkArms(step googlesql.SetStep, result *value, isValue bool, arms []setArm) {
	if len(arms) < 2 {
		return
	}
	defer settle(result)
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

func (r *resolver) checkArmColumn(
	step googlesql.SetStep, name string, result *value, arms []setArm, part func(*value) *value,
) {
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
		r.errorf(UnsupportedType, r.placeOf(v, arm.Span), name,
			"%s DISTINCT cannot compare %s, which is %s", operator, place, t)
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
				"the recursive query makes the column %s %s; expected %s, as the first query has it", col.name, got,
				want)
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
