package resolve

import (
	"slices"

	"github.com/dflineage/dflineage/lineage/googlesql"
)

// Where paths of a script meet, a slot mostly comes to hold a blend of what each gave it. Some things do not
// blend: the order of a table's columns, a default dataset, a routine's body.
// The slot then holds them as alternatives, and a statement that looks at it is resolved once for each.

const (
	maxAlternatives = 16
	// maxRuns bounds the combinations of alternatives that one statement is resolved for.
	maxRuns = 64
)

// fact is what a slot can hold besides values: a [constantText], a [*Table], [isDropped], [defaults] or a [*Routine].
type fact any

// factValue returns a node that holds a fact, and that says under which conditions it was made.
func (r *resolver) factValue(f fact) *value {
	v := r.list(assignLabel, r.control)
	v.rare = &rare{fact: f}
	return v
}

func (v *value) fact() fact {
	if v == nil || v.rare == nil {
		return nil
	}
	return v.rare.fact
}

// alternatives returns those that a slot's content stands for, or else just that.
func (v *value) alternatives() []*value {
	if v.role == either {
		return v.inputs
	}
	return []*value{v}
}

// meet returns what a slot holds where two paths meet.
func (r *resolver) meet(old, other *value) *value {
	if old == other {
		return old
	}
	list := slices.Clone(old.alternatives())
	for _, v := range other.alternatives() {
		if i := slices.IndexFunc(list, func(known *value) bool { return areCompatible(known, v) }); i >= 0 {
			list[i] = r.unify(list[i], v)
		} else {
			list = append(list, v)
		}
	}
	if len(list) == 1 || len(list) > maxAlternatives {
		return r.unify(list...)
	}
	r.hasAlternatives = true
	return r.node(either, list...)
}

// areCompatible reports whether two alternatives can be made one.
func areCompatible(a, b *value) bool {
	switch f := a.fact().(type) {
	case *Table:
		return f.agreesWith(b.fact().(*Table))
	case isDropped, defaults, *Routine:
		return f == b.fact()
	}
	if a.record == nil || b.record == nil {
		return true
	}
	common := min(len(a.record.columns), len(b.record.columns))
	return slices.EqualFunc(a.record.columns[:common], b.record.columns[:common], func(x, y column) bool {
		return sameName(x.name, y.name)
	})
}

// unify makes one of several alternatives. Columns are matched by name, a text stays
// constant only if it is the same, and of other facts the last stands.
func (r *resolver) unify(list ...*value) *value {
	v := list[0]
	for _, next := range list[1:] {
		if v == next {
			continue
		}
		f := next.fact()
		switch earlier := v.fact().(type) {
		case *Table:
			f = earlier.unite(f.(*Table))
		case constantText, nil:
			if v.fact() != f {
				f = nil
			}
		}
		if v = r.overlay(v, next, false); f != nil {
			v.rare = &rare{fact: f}
		}
	}
	return v
}

// choice is which of a slot's alternatives one run of a statement takes.
type choice struct{ taken, count int }

// runs goes through the combinations of alternatives that a statement looks at, as an odometer does.
type runs struct {
	choices []choice
	// made counts the choices of the current run, and combinations is the product of their counts.
	made, combinations int
	isRepeat           bool
}

// next prepares the following run, and reports whether there is one.
func (rs *runs) next() bool {
	rs.made, rs.combinations, rs.isRepeat = 0, 1, true
	for last := range slices.Backward(rs.choices) {
		if rs.choices[last].taken++; rs.choices[last].taken < rs.choices[last].count {
			rs.choices = rs.choices[:last+1]
			return true
		}
	}
	return false
}

// current returns what a variable holds: of several alternatives, the one for this run of the statement.
func (r *resolver) current(v *variable) *value {
	held := r.state.held(v)
	if held == nil || held.role != either {
		return held
	}
	rs, count := r.runs, len(held.inputs)
	if rs == nil || rs.combinations*count > maxRuns {
		return r.unify(held.inputs...)
	}
	if rs.made == len(rs.choices) {
		rs.choices = append(rs.choices, choice{count: count})
	}
	held = held.inputs[rs.choices[rs.made].taken%count]
	rs.made, rs.combinations = rs.made+1, rs.combinations*count
	if r.state.set(v.slot-1, held); held.fact() != nil {
		r.decide(branchLabel, held)
	}
	return held
}

// stmtEveryWay resolves a statement for each combination of the alternatives that it looks at.
func (r *resolver) stmtEveryWay(stmt googlesql.Stmt) {
	defer func(outer *runs) { r.runs = outer }(r.runs)
	r.runs = nil
	switch stmt.(type) {
	case *googlesql.Block, *googlesql.Branch, *googlesql.Loop, *googlesql.Jump:
		r.stmt(stmt) // the statements inside choose for themselves
		return
	}
	rs := &runs{combinations: 1}
	before, after, arms := r.fork(), unreached(), r.startArms()
	statement, outputDone, gaps, errors := r.statement, r.outputDone, len(r.out.Gaps), len(r.out.Errors)
	everyRunFails := true
	for {
		faults := r.faults
		r.runs, r.statement, r.reads, r.outputDone = rs, statement, nil, outputDone
		if r.stmt(stmt); len(rs.choices) == 0 {
			return
		}
		everyRunFails = everyRunFails && r.faults > faults
		r.arrive(&after)
		if !rs.next() {
			break
		}
		arms.next(branchLabel)
		r.state = state{slots: slices.Clone(before.slots), unreachable: before.unreachable}
	}
	arms.end()
	if r.state = after; !everyRunFails {
		// The script may well never take the paths that fail.
		isFault := func(g Gap) bool { return g.Reason == UnknownColumn }
		r.out.Gaps = append(r.out.Gaps[:gaps], slices.DeleteFunc(r.out.Gaps[gaps:], isFault)...)
		r.out.Errors = r.out.Errors[:errors]
	}
}
