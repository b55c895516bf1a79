package resolve

import (
	"cmp"
	"slices"
)

// variable is a script variable or a routine's parameter: a link in the chain of those that are visible.
// All else that control flow can change is held in variables too, which have no name.
type variable struct {
	name string
	next *variable
	// shape is its declared type, or its first value.
	shape *value
	// slot is where a state holds its value, counted from 1. A function's parameter has none, and is just its shape.
	slot int
}

// state is what each variable holds at one point of a script.
type state struct {
	slots []*value
	// unreachable is set after a jump.
	unreachable bool
}

// paths is where the resolver stands in the control flow of a script.
type paths struct {
	state state
	// initial holds what some slots had before the script first changed them.
	initial state
	// slots is how many variables have been given one.
	slots int
	// attempts are the states that the handlers of the blocks around may start in.
	attempts []*state
	// hasAlternatives says that some slot has held several, and runs is the way through those of the current statement.
	hasAlternatives bool
	runs            *runs
	// body numbers the current list of statements, among the bodies so far.
	body, bodies int
	// branchDepth counts the bodies around that need not run, and branchStart the writes before the innermost.
	branchDepth, branchStart int
	defaults                 variable
	transaction              *transaction
}

func (r *resolver) declare(name string, shape *value) *variable {
	r.variables = &variable{name: name, next: r.variables, shape: shape}
	return r.variables
}

func (r *resolver) variable(name string) *variable {
	for v := r.variables; v != nil; v = v.next {
		if r.spend(1); sameName(v.name, name) {
			return v
		}
	}
	return nil
}

// held returns what a state has for a variable, which may be several alternatives.
func (s *state) held(v *variable) *value {
	if v.slot == 0 {
		return v.shape
	}
	return cmp.Or(s.at(v.slot-1), v.shape)
}

// startWith gives a variable a slot, which has held the value on every path since the script began.
func (r *resolver) startWith(v *variable, first *value) {
	r.slots++
	v.slot, v.shape = r.slots, first
	r.initial.set(v.slot-1, first)
}

func (r *resolver) assign(v *variable, to *value) {
	if v.slot == 0 {
		r.slots++
		v.slot = r.slots
	}
	r.state.set(v.slot-1, to)
	// A handler may start after any assignment in its block.
	for _, attempt := range r.attempts {
		r.admit(attempt, v.slot-1, to)
	}
}

func (s *state) set(slot int, to *value) {
	if missing := slot + 1 - len(s.slots); missing > 0 {
		s.slots = append(s.slots, make([]*value, missing)...)
	}
	s.slots[slot] = to
}

// admit lets a slot hold v as well.
func (r *resolver) admit(s *state, slot int, v *value) {
	old := cmp.Or(s.at(slot), r.initial.at(slot))
	switch v = cmp.Or(v, r.initial.at(slot)); {
	case v == nil:
	case old == nil:
		s.set(slot, v)
	default:
		s.set(slot, r.meet(old, v))
	}
}

func (s *state) at(slot int) *value {
	if slot < len(s.slots) {
		return s.slots[slot]
	}
	return nil
}

// fork returns a copy of the current state.
func (r *resolver) fork() state {
	r.spend(len(r.state.slots))
	return state{slots: slices.Clone(r.state.slots), unreachable: r.state.unreachable}
}

// arrive adds the current state to those that reach a point of the script.
func (r *resolver) arrive(at *state) {
	switch {
	case at.unreachable:
		*at = r.fork()
	case !r.state.unreachable:
		r.spend(r.slots)
		for slot := range r.slots {
			r.admit(at, slot, r.state.at(slot))
		}
	}
}

// unreached is a point of the script that no path has arrived at yet.
func unreached() state { return state{unreachable: true} }
