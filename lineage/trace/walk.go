package trace

import (
	"cmp"
	"iter"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/schema"
)

// hop is one link as a walk takes it.
type hop struct {
	near, far *node
	kind      Kind
	action    string
	depth     int
	// nearEnd and farEnd are the ends of the flow where they are not the nodes: the column of
	// a row flow that is taken between two tables, or the record around a field.
	nearEnd, farEnd lineage.Column
}

func (h *hop) ends(d Direction) (from, to lineage.Column) {
	near, far := cmp.Or(h.nearEnd, h.near.asset), cmp.Or(h.farEnd, h.far.asset)
	if d == Upstream {
		return far, near
	}
	return near, far
}

// progress holds the numbers of the last walks that queued a node, and that took its own links.
type progress struct{ queued, left int }

// walker is the state of one walk. Each method that takes links reports whether to go on.
type walker struct {
	*Graph
	Options
	yield    func(hop) bool
	ofTables bool
	// depth is that of the links being taken, and next is the nodes that they are the first to reach.
	depth int
	next  []*node
}

// walk yields the links that lead on from the starts, nearest first. One walk runs at a time.
func (g *Graph) walk(options Options, starts ...*node) iter.Seq[hop] {
	return func(yield func(hop) bool) {
		g.walks++
		w := walker{Graph: g, Options: options, yield: yield, ofTables: true}
		for _, n := range starts {
			w.ofTables = w.ofTables && n.isTable()
			w.enqueue(n)
		}
		for w.depth = 1; len(w.next) > 0 && (w.Depth == 0 || w.depth <= w.Depth); w.depth++ {
			level := w.next
			w.next = nil
			for _, n := range level {
				if !w.leave(n) {
					return
				}
			}
		}
	}
}

func (w *walker) enqueue(n *node) {
	if n.queued != w.walks && (w.stopAt == nil || !w.stopAt(n)) {
		n.queued, w.next = w.walks, append(w.next, n)
	}
}

func (w *walker) take(h hop) bool {
	if !w.follows(&h) {
		return true
	}
	h.depth = w.depth
	if !h.kind.EndsAtAction() {
		w.enqueue(h.far)
	}
	return w.yield(h)
}

func (w *walker) follows(h *hop) bool {
	switch {
	case h.kind == other || h.kind.EndsAtAction():
		return !w.ExactOnly
	case h.kind.DecidesRows():
		return w.Rows || !w.ExactOnly && !h.near.isTable() && !h.far.isTable()
	}
	return true
}

// leave takes every link that bears on a node.
func (w *walker) leave(n *node) bool {
	if n.isTable() {
		return w.own(n)
	}
	return w.inherited(n) && w.own(n) && (!w.Rows || w.Direction == Downstream || w.within(n, &n.table.node))
}

func (w *walker) within(n, part *node) bool {
	return w.yield(hop{near: n, far: part, kind: Within, depth: w.depth - 1}) && w.own(part)
}

// own takes the links of a node and of the fields inside it, once.
func (w *walker) own(n *node) bool {
	if n.left == w.walks {
		return true
	}
	n.left = w.walks
	if n.isTable() {
		return w.tableLinks(n.table)
	}
	for _, l := range *n.links.toward(w.Direction) {
		if !w.take(hop{near: n, far: w.node(l.far), kind: l.kind, action: l.action}) {
			return false
		}
	}
	for _, field := range n.fields {
		if !w.within(n, field) {
			return false
		}
	}
	return len(n.fields) > 0 && !n.open || w.wildcardLinks(n)
}

// inherited takes the links of the records around a field. Only those with no known schema have any.
func (w *walker) inherited(field *node) bool {
	for record := field.parent; record != nil; record = record.parent {
		for _, l := range *record.links.toward(w.Direction) {
			h := hop{near: field, far: w.node(l.far), kind: l.kind, action: l.action}
			if l.keepsFields {
				h.far = w.narrow(h.far, record, field)
			} else {
				h.nearEnd = record.asset
			}
			if !w.take(h) {
				return false
			}
		}
	}
	return true
}

func (w *walker) tableLinks(t *table) bool {
	for _, l := range *t.links.toward(w.Direction) {
		if !w.take(hop{near: &t.node, far: w.node(l.far), kind: l.kind, action: l.action}) {
			return false
		}
	}
	if !w.wildcardLinks(&t.node) {
		return false
	}
	if !w.Rows || !w.ofTables && w.Direction == Downstream {
		return true
	}
	for _, f := range *t.rowFlows.toward(w.Direction) {
		h := hop{near: &t.node, kind: Kind(f.Kind), action: f.Action}
		switch {
		case w.Direction == Downstream:
			h.nearEnd, h.far = f.From, &w.table(f.To.Table).node
		case w.ofTables:
			h.farEnd, h.far = f.From, &w.table(f.From.Table).node
		case f.To.Column == "":
			h.far = w.node(f.From)
		default: // it is a link of that column
			continue
		}
		if !w.take(h) {
			return false
		}
	}
	return true
}

// wildcardLinks goes from a pattern to its shards or back, to the same column if n is one.
func (w *walker) wildcardLinks(n *node) bool {
	path := n.asset.Column
	if path == AllColumns || schema.IsPseudoColumn(path) {
		return true
	}
	for _, t := range *n.table.wildcard.toward(w.Direction) {
		if path != "" && !t.mayHave(path) {
			continue
		}
		if !w.take(hop{near: n, far: w.node(lineage.Column{Table: t.asset.Table, Column: path}), kind: Wildcard}) {
			return false
		}
	}
	return true
}
