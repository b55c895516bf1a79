package resolve

import (
	"slices"

	"github.com/dflineage/dflineage/lineage/googlesql"
	"github.com/dflineage/dflineage/lineage/types"
)

func (r *resolver) setOperation(left relation, steps []googlesql.SetStep, outer *scope) relation {
	steering := []*value{left.rows}
	// Arms matched by position are blended all at once, so that a long union is one wide node per column.
	arms, sides := []*value{left.row}, []setArm{{row: left.row}}
	for _, step := range steps {
		right := r.queryBody(step.Right, outer)
		steering = append(steering, r.combined(step, left.row, right))
		if step.Op != googlesql.Union {
			steering = append(steering, r.compared(step, arms, left, right))
		}
		if step.ByName {
			left.row = r.blendArms(arms...)
			left = relation{row: r.matchByName(step, left, right)}
			arms, sides = []*value{left.row}, []setArm{{row: left.row}}
			continue
		}
		arm := r.arm(step, left, right)
		if sides = append(sides, setArm{step.Span, arm}); step.Op != googlesql.Except {
			arms = append(arms, arm)
		}
	}
	row := r.blendArms(arms...)
	r.checkSteps(steps)
	r.checkArms(steps[len(steps)-1], row, left.isValue, sides)
	if last := steps[len(steps)-1]; last.Op == googlesql.Union && last.Distinct {
		steering = append(steering, r.grouping(operatorWords(last), r.keysOfRow(row)))
	}
	return relation{row: r.nameColumns(row), isValue: left.isValue, rows: r.gather(rows, steering...)}
}

// compared returns the columns that decide which rows EXCEPT or INTERSECT keeps: those that it matches, on both sides.
func (r *resolver) compared(step googlesql.SetStep, arms []*value, left, right relation) *value {
	sides := append(slices.Clip(arms), right.row)
	if step.ByName {
		matching := step
		matching.Op = googlesql.Intersect
		sides = []*value{r.matchByName(matching, relation{row: r.blendArms(arms...), isValue: left.isValue}, right)}
	}
	return r.node(unhashed, r.node(filters, sides...))
}

// blendArms returns the value that each row takes from the arm that it came from.
func (r *resolver) blendArms(arms ...*value) *value {
	if len(arms) > 1 {
		defer r.during(r.during(r.operation(setLabel, perRow|pairwise)))
	}
	return r.blend(copied, nil, arms...)
}

// arm returns the row of right in the form that left has.
func (r *resolver) arm(step googlesql.SetStep, left, right relation) *value {
	switch {
	case left.isValue:
		return r.soleColumn(right)
	case right.isValue && len(left.row.record.columns) == 1:
		only := r.newRecord(1)
		only.add(column{value: right.row})
		return r.recordValue(only)
	case right.row.record != nil && differInWidth(left.row.record, right.row.record):
		return r.misfit(step.Start, "the set operation has %d columns on its left and %d on its right",
			left.row.record, right.row.record)
	}
	return right.row
}

// misfit reports columns that should be matched by position, and cannot be.
func (r *resolver) misfit(pos googlesql.Pos, format string, a, b *record) *value {
	r.report(r.newGap(UnknownColumn, pos, "", format, len(a.columns), len(b.columns)))
	return r.unknown(nil)
}

func (r *resolver) matchByName(step googlesql.SetStep, leftSide, rightSide relation) *value {
	at := googlesql.Ident{Pos: step.Start}
	left, right := r.columnsOf(leftSide, at), r.columnsOf(rightSide, at)
	out := r.newRecord(len(left.columns))
	defer r.checkByName(step, left, right, out)
	match := func(name string, always bool) {
		if i, _ := out.find(name); i >= 0 {
			return
		}
		l, onLeft := r.memberByName(left, name, step)
		rt, onRight := r.memberByName(right, name, step)
		if !always && !keeps(step.Keep, onLeft, onRight) {
			return
		}
		if step.Op != googlesql.Except {
			l = r.blendArms(l, rt)
		}
		out.add(column{name: name, value: l})
	}
	for _, name := range step.On {
		match(name.Name, true)
	}
	if len(step.On) > 0 {
		return r.recordValue(out)
	}
	for _, side := range []*record{left, right} {
		for _, c := range side.columns {
			if c.rest == nil {
				match(c.name, false)
			}
		}
	}
	r.addUnknownByName(out, step, left, right)
	return r.recordValue(out)
}

func keeps(mode googlesql.JoinKind, onLeft, onRight bool) bool {
	return mode == googlesql.FullJoin || onLeft && (onRight || mode == googlesql.LeftJoin)
}

// memberByName returns one side's value for a column, which is NULL if it has none.
func (r *resolver) memberByName(side *record, name string, step googlesql.SetStep) (v *value, present bool) {
	switch v, how := r.member(side, name); {
	case how == absent:
		return r.scalar(types.Null), false
	case how == certain, how == presumed && step.Keep == googlesql.InnerJoin && (!step.Common || len(step.On) > 0):
		return v, true
	}
	// The other modes allow the column to be missing, so naming it proves nothing.
	return r.unknown(firstGap(side)), true
}

// addUnknownByName adds the columns that neither side is known to have.
func (r *resolver) addUnknownByName(out *record, step googlesql.SetStep, left, right *record) {
	onLeft, onRight := len(left.rests) > 0, len(right.rests) > 0
	if !onLeft && !onRight || !keeps(step.Keep, onLeft, onRight) {
		return
	}
	gap := firstGap(left, right)
	v := r.unknown(gap)
	if step.Keep == googlesql.InnerJoin && len(left.rests) == 1 && len(right.rests) == 1 {
		v = left.columns[left.rests[0]].value
		if step.Op != googlesql.Except {
			v = r.blendArms(v, right.columns[right.rests[0]].value)
		}
	}
	out.add(column{value: v, rest: &rest{mayHave: AnyName, gap: gap}})
}
