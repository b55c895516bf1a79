package resolve

import (
	"slices"

	"github.com/dflineage/dflineage/lineage/googlesql"
)

// loop resolves its body once. Each variable that it may change enters
// it as a node that the body's end is fed back into.
func (r *resolver) loop(stmt *googlesql.Loop) {
	e := &exit{label: stmt.Label, isLoop: true}
	r.within(e, func() {
		arms, rounds := r.startArms(), r.list(loopLabel)
		arms.next(loopLabel, rounds)
		if stmt.Query != nil {
			rel := r.query(stmt.Query, nil)
			r.decide(loopLabel, rel.rows, r.orderOf(rel.rows))
			r.declare(stmt.Row.Name, r.blend(carried, r.node(iterates, r.withReads(rel.rows)), rel.row))
		}
		steady := r.steadySlots(stmt.Body)
		for slot, v := range r.state.slots {
			if v != nil && !steady[slot] {
				r.state.slots[slot] = r.roundStart(v)
			}
		}
		e.start = r.fork()
		if stmt.While != nil || stmt.Query != nil {
			r.decide(loopLabel, r.expr(stmt.While, nil))
			r.arrive(&e.after)
		}
		r.maybe(stmt.Body)
		r.arrive(&e.again)

		r.state = e.again
		// Whether a round runs also depends on all that ended the one before.
		rounds.inputs = []*value{r.list(loopLabel, r.control, r.expr(stmt.Until, nil))}
		arms.end()
		if stmt.While != nil || stmt.Query != nil || stmt.Until != nil {
			r.arrive(&e.after)
		}
		r.closeCycles(e)
	})
}

// roundStart returns the node that a slot's content enters a loop as. A constant does not stay one.
func (r *resolver) roundStart(v *value) *value {
	list := slices.Clone(v.alternatives())
	switch list[0].fact().(type) {
	case *Table, isDropped, defaults, *Routine:
		return v
	}
	for i := range list {
		list[i] = r.blend(copied, nil, list[i])
	}
	if len(list) == 1 {
		return list[0]
	}
	return r.node(either, list...)
}

func (r *resolver) closeCycles(loop *exit) {
	if loop.again.unreachable {
		return
	}
	for slot, start := range loop.start.slots {
		if end := loop.again.at(slot); start != nil && end != nil && end != start {
			for _, each := range start.alternatives() {
				if each.fact() == nil {
					r.feed(each, r.unify(end.alternatives()...))
				}
			}
		}
	}
}

// keepAcrossRounds lets something that a loop has just created hold what earlier rounds put in it.
func (r *resolver) keepAcrossRounds(v *variable) {
	for e := r.exits; e != nil; e = e.next {
		if e.isLoop {
			e.start.set(v.slot-1, r.current(v))
		}
	}
}

// steadySlots returns the slots of the variables that no statement of a body may assign.
func (r *resolver) steadySlots(body []googlesql.Stmt) map[int]bool {
	var names []googlesql.Ident
	eachStatement(body, func(stmt googlesql.Stmt) {
		r.spend(1)
		switch stmt := stmt.(type) {
		case *googlesql.Set:
			names = append(names, stmt.Names...)
		case *googlesql.Execute:
			names = append(names, stmt.Into...)
		case *googlesql.CallStmt:
			for _, arg := range stmt.Call.Args {
				names = append(names, assignedPath(arg.Value)...)
			}
		}
	})
	steady, isAssigned := map[int]bool{}, among(names)
	for v := r.variables; v != nil; v = v.next {
		steady[v.slot-1] = !isAssigned(v.name)
	}
	return steady
}
