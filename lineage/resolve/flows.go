package resolve

import (
	"cmp"
	"math/bits"
	"slices"
)

// write is a change to a stored table. Its flows are read off the graph once no loop can add to that.
type write struct {
	Write
	row, rows *value
	after     progress
}

func (r *resolver) write(t *storedTable, row, steering *value) {
	r.writes = append(r.writes, write{Write{Table: t.Name, Pos: r.statement}, row, r.withReads(steering), r.progress()})
}

// withReads adds the tables that the current statement reads to what decides its rows.
func (r *resolver) withReads(steering *value) *value {
	return r.node(rows, append(slices.Clip(r.reads), steering)...)
}

func (r *resolver) finish() {
	for i := range r.writes {
		w := &r.writes[i]
		w.Flows = make([]Flow, 0, len(w.row.record.columns)*3/2)
		r.rowRoots = append(r.rowRoots[:0], w.rows)
		r.columnFlows(&w.Write, "", w.row.record)
		r.rowFlows(&w.Write, "", r.rowRoots)
		slices.Sort(w.Inputs)
		w.Inputs = slices.Compact(w.Inputs)
		r.out.Writes = append(r.out.Writes, w.Write)
	}
	r.alterFlows()
	r.out.Tables = r.finalTables()
	if r.recorder == nil {
		r.addDigests()
	}
	r.addNamed()
}

// way is what a path through the graph has done to a value, one bit for each thing.
type way uint8

const (
	altered     way = 1 << iota
	indirect        // it went through a variable or a temporary table
	mixed           // its shape is unknown, and any fields that it has were not kept apart
	aggregation     // it was gathered from many rows
	condition       // it was only tested
	concealed       // it cannot be read from the result
)

// ways holds what each role adds to a path.
var ways = [rows]way{
	carried:    indirect,
	computed:   altered,
	aggregates: altered | aggregation,
	counts:     altered | aggregation | concealed,
	masks:      altered | concealed,
	tests:      altered | condition | concealed,
}

// mark holds the bits that some path of a walk had on reaching a node, and those that some path lacked.
type mark struct {
	walk         uint32
	had, lacking way
	// slot is where a walk that makes something of each node keeps it.
	slot int32
}

func (m mark) always(w way) bool { return m.lacking&w == 0 }
func (m mark) never(w way) bool  { return m.had&w == 0 }

// walker visits a node again only by a path that changes its mark. It does not recurse, as the graph may be very deep.
type walker struct {
	walks uint32
	stack []step
	// found and deciders are where the last walk of a value ended: at stored columns, and at what decides rows.
	found, deciders []*value
	// rowRoots is what decides the rows of the write in hand.
	rowRoots []*value
}

type step struct {
	value *value
	way   way
}

// walk visits what the roots depend on. visit returns the way on to a node's inputs, or false to stop there.
func (r *resolver) walk(visit func(v *value, by way, first bool) (way, bool), roots ...*value) {
	r.walks++
	r.stack = r.stack[:0]
	for _, root := range roots {
		r.stack = append(r.stack, step{value: root})
	}
	for len(r.stack) > 0 {
		at := r.stack[len(r.stack)-1]
		r.stack = r.stack[:len(r.stack)-1]
		r.spend(1)
		v, first := at.value, at.value.walk != r.walks
		if first {
			v.mark = mark{walk: r.walks}
		}
		before := v.mark
		v.had, v.lacking = v.had|at.way, v.lacking|^at.way
		if v.mark == before {
			continue
		}
		by, onward := visit(v, at.way, first)
		if !onward {
			continue
		}
		for _, in := range v.inputs {
			r.stack = append(r.stack, step{in, by})
		}
		if v.record != nil {
			for _, c := range v.record.columns {
				if c.rest == nil {
					r.stack = append(r.stack, step{c.value, by})
				}
			}
		}
	}
}

// isComplete reports whether all that a node stands for is known, and if not, why.
func (r *resolver) isComplete(v *value) bool {
	switch {
	case v.role == unknown:
		r.report(v.rare.gap)
		return false
	case v.record != nil && len(v.record.rests) > 0:
		for _, i := range v.record.rests {
			r.report(v.record.columns[i].rest.gap)
		}
		return false
	}
	return true
}

// sourcesOf returns the stored columns that a value comes from, in order. They are valid until the next walk.
func (r *resolver) sourcesOf(root *value) (sources []*value, complete bool) {
	r.found, r.deciders, complete = r.found[:0], r.deciders[:0], true
	r.walk(func(v *value, by way, first bool) (way, bool) {
		complete = r.isComplete(v) && complete
		switch {
		case v.role >= rows:
			if first {
				r.deciders = append(r.deciders, v)
			}
			return by, false
		case v.role == stored && first && v.source.Column != "":
			r.found = append(r.found, v)
		}
		if root.open && !v.open {
			by |= mixed
		}
		return by | ways[v.role], true
	}, root)
	slices.SortFunc(r.found, func(a, b *value) int { return compareColumns(a.source, b.source) })
	return r.found, complete
}

func compareColumns(a, b Column) int {
	if a.Table != b.Table {
		return cmp.Compare(a.Table, b.Table)
	}
	return cmp.Compare(a.Column, b.Column)
}

func (r *resolver) columnFlows(w *Write, prefix string, columns *record) {
	r.descend()
	defer r.ascend()
	for _, c := range columns.columns {
		path := prefix + c.name
		r.spend(len(prefix) / 8)
		switch {
		case c.rest != nil:
			r.report(c.rest.gap)
			w.Unresolved = append(w.Unresolved, prefix+AnyColumn)
			r.noteCopiedStar(w, prefix, c, columns)
			r.inferFlows(w, prefix, c, columns)
		case c.name == "":
		case c.value.record != nil:
			r.columnFlows(w, path+".", c.value.record)
		default:
			r.leafFlows(w, path, c.value)
		}
	}
}

func (r *resolver) leafFlows(w *Write, path string, leaf *value) {
	sources, complete := r.sourcesOf(leaf)
	r.spend(len(sources) * flowCost)
	for _, v := range sources {
		if v.source.Table != w.Table || !sameName(v.source.Column, path) {
			v.flows = true
			w.Flows = append(w.Flows, Flow{
				From: v.source, To: path, Exact: v.never(altered), Carried: v.always(indirect),
				Fieldwise:  leaf.open && v.open && v.never(mixed),
				Aggregated: v.always(aggregation), OnlyTested: v.always(condition), Masked: v.always(concealed),
			})
		}
	}
	if len(r.deciders) > 0 {
		complete = r.rowFlows(w, path, r.deciders) && complete
	}
	if !complete {
		w.Unresolved = append(w.Unresolved, path)
	}
}

// rowFlows adds what decides one written column, or with no name the rows, and reports whether all of it is
// known. The way to a node is one bit, for the innermost clause that it steers.
func (r *resolver) rowFlows(w *Write, to string, roots []*value) (complete bool) {
	complete = true
	r.walk(func(v *value, clause way, first bool) (way, bool) {
		if clause != 0 {
			complete = r.isComplete(v) && complete
		}
		switch {
		case v.role == iterates && to != "":
			r.rowRoots = append(r.rowRoots, v)
			return 0, false
		case v.role >= filters:
			return 1 << (v.role - filters), true
		case v.role >= rows:
			return 0, true
		case v.source.Table == w.Table:
		case v.role == reading && first:
			w.Inputs = append(w.Inputs, v.source.Table)
		case v.role == stored && clause != 0 && v.source.Column != "":
			r.spend(flowCost)
			kind := rowKinds[filters+role(bits.TrailingZeros8(uint8(clause)))]
			v.flows = true
			w.RowFlows = append(w.RowFlows, RowFlow{From: v.source, To: to, Kind: kind})
		}
		return clause, true
	}, roots...)
	w.RowsUnresolved = w.RowsUnresolved || to == "" && !complete
	return complete
}
