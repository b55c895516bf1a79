package trace

import (
	"slices"

	"github.com/dflineage/dflineage/lineage"
)

// AllColumns in the place of a column stands for every column of the table.
const AllColumns = "*"

// Direction is which way a trace goes.
type Direction string

// The directions.
const (
	Upstream   Direction = "upstream"
	Downstream Direction = "downstream"
)

// Kind is what a step stands for: a [lineage.FlowKind], a [lineage.RowKind], or one of the constants.
type Kind string

// The kinds that are not those of a column flow or a row flow.
const (
	TableFlow Kind = "TABLE"
	// Wildcard joins a shard to a pattern that matches it.
	Wildcard Kind = "WILDCARD"
	// Check leads to an assertion that reads the table or column, and Use to another action that does
	// so with no flow to show for it, as an export or a key does. Either ends at the action's id, and goes no further.
	Check Kind = "CHECK"
	Use   Kind = "USE"
	// Within leads from a record to a field of it, or from a column to the rows of its
	// table. No data moves, and it adds nothing to the depth.
	Within Kind = "WITHIN"
)

const (
	exactCopy = Kind(lineage.ExactCopy)
	other     = Kind(lineage.Other)
)

// DecidesRows reports whether the kind is that of a row flow.
func (k Kind) DecidesRows() bool {
	return k != exactCopy && k != other && k != TableFlow && k != Wildcard && k != Within && !k.EndsAtAction()
}

// EndsAtAction reports whether a link of the kind leads to an action, and not to data.
func (k Kind) EndsAtAction() bool { return k == Check || k == Use }

// Options say which links to follow. By default a trace of a table follows table flows, and one of
// a column follows column flows and the row flows that name a column. Both end at checks and uses.
//
// ExactOnly takes links away and Rows adds some, each whatever the other says. With any
// options, A is upstream of column B exactly if B, or the rows of its table, is downstream of A.
type Options struct {
	Direction Direction
	// Depth is how many links to follow. Zero is no limit.
	Depth int
	// ExactOnly follows a value only while it is copied, and leaves out checks and uses.
	// A table then stands for its columns.
	ExactOnly bool
	// Rows follows every row flow. What decides a table's rows is upstream of each of its
	// columns, and bears on the rows of every table that is built from it.
	Rows bool

	// stopAt, if set, tells which nodes to go no further from.
	stopAt func(*node) bool
}

// Step is one link that a trace followed.
type Step struct {
	// From and To are in the order that data moves.
	From lineage.Column `json:"from"`
	To   lineage.Column `json:"to"`
	Kind Kind           `json:"kind"`
	// Actions make the flow. One that another system reported has none.
	Actions   []string  `json:"actions,omitempty"`
	Direction Direction `json:"direction"`
	Depth     int       `json:"depth"`

	near, far *node
}

// Near returns the asset that the trace went on from.
func (s *Step) Near() lineage.Column { return s.near.asset }

// Far returns the asset that the step reached. For a row flow in a trace of tables, it is a table.
func (s *Step) Far() lineage.Column { return s.far.asset }

// Asset is a table or column that a trace reached, at its least depth.
type Asset struct {
	lineage.Column
	Direction Direction `json:"direction"`
	Depth     int       `json:"depth"`
}

// Trace is what lies in one direction from a root.
type Trace struct {
	Root      lineage.Column
	Direction Direction
	// Steps are in order of depth.
	Steps []Step

	graph   *Graph
	root    *node
	options Options
	// goal is set for a path.
	goal *lineage.Column
}

// identity is what makes two steps the same.
type identity struct {
	near     *node
	from, to lineage.Column
	kind     Kind
}

// Trace follows links from a root.
func (g *Graph) Trace(root lineage.Column, options Options) *Trace {
	if options.ExactOnly && root.Column == "" {
		root.Column = AllColumns
	}
	start := g.node(root)
	t := &Trace{Root: start.asset, Direction: options.Direction, graph: g, root: start, options: options}
	// Several actions, graphs or systems may report one link.
	at := map[identity]int{}
	for h := range g.walk(options, start) {
		from, to := h.ends(options.Direction)
		if h.action == "" && h.kind == other && at[identity{h.near, from, to, exactCopy}] > 0 {
			continue
		}
		id := identity{h.near, from, to, h.kind}
		if at[id] == 0 {
			t.Steps = append(t.Steps, Step{from, to, h.kind, nil, options.Direction, h.depth, h.near, h.far})
			at[id] = len(t.Steps)
		}
		if step := &t.Steps[at[id]-1]; h.action != "" {
			step.Actions = append(step.Actions, h.action)
		}
	}
	for i := range t.Steps {
		slices.Sort(t.Steps[i].Actions)
		t.Steps[i].Actions = slices.Compact(t.Steps[i].Actions)
	}
	if start.isTable() || options.Direction == Downstream {
		t.keepRoutes(func(s *Step) bool { return s.Kind != Within })
		return t
	}
	// Upstream of a column, a table is only a way to what decides rows, and one way is enough.
	entered := map[*node]int{}
	for _, s := range slices.Backward(t.Steps) {
		if s.Kind == Within {
			entered[s.far] = s.Depth
		}
	}
	t.Steps = slices.DeleteFunc(t.Steps, func(s Step) bool {
		if s.Kind == Within || !s.far.isTable() {
			return false
		}
		depth, again := entered[s.far]
		entered[s.far] = s.Depth
		return again && depth <= s.Depth
	})
	t.keepRoutes(func(s *Step) bool { return s.Kind != Within && !s.far.isTable() })
	return t
}

// Path returns the steps on every route from root to goal. It has none if there is no route.
func (g *Graph) Path(root, goal lineage.Column, options Options) *Trace {
	if root.Column == "" && (goal.Column != "" || options.ExactOnly) {
		root.Column = AllColumns
	}
	start, end := g.node(root), g.node(goal)
	arrived := func(n *node) bool { return end.holds(n) && !start.holds(n) }
	options.stopAt = arrived
	t := g.Trace(root, options)
	t.goal = &goal
	t.Steps = slices.DeleteFunc(t.Steps, func(s Step) bool { return s.far == start })
	t.keepRoutes(func(s *Step) bool {
		return s.Kind != Within && (arrived(s.far) || !s.far.isTable() && s.far.holds(end))
	})
	return t
}

// keepRoutes drops each step that is not wanted and leads to none that is.
func (t *Trace) keepRoutes(wanted func(*Step) bool) {
	keep := make([]bool, len(t.Steps))
	into := map[*node][]int{}
	var pending []*node
	for i := range t.Steps {
		s := &t.Steps[i]
		if keep[i] = wanted(s); keep[i] {
			pending = append(pending, s.near)
		} else {
			into[s.far] = append(into[s.far], i)
		}
	}
	for next := 0; next < len(pending); next++ {
		for _, i := range into[pending[next]] {
			keep[i], pending = true, append(pending, t.Steps[i].near)
		}
		delete(into, pending[next])
	}
	kept := t.Steps[:0]
	for i, s := range t.Steps {
		if keep[i] {
			kept = append(kept, s)
		}
	}
	t.Steps = kept
}

// Links returns the steps along which data moves. A record's link is given once, however many fields took it.
func (t *Trace) Links() []Step {
	links := make([]Step, 0, len(t.Steps))
	seen := make(map[identity]bool, len(t.Steps))
	for _, s := range t.Steps {
		if id := (identity{from: s.From, to: s.To, kind: s.Kind}); s.Kind != Within && !seen[id] {
			seen[id], links = true, append(links, s)
		}
	}
	return links
}

// Assets returns what the trace reached, nearest first, without the root.
func (t *Trace) Assets() []Asset {
	var assets []Asset
	seen := map[*node]bool{t.root: true}
	for _, s := range t.Steps {
		if s.Kind != Within && !seen[s.far] {
			seen[s.far], assets = true, append(assets, Asset{s.far.asset, t.Direction, s.Depth})
		}
	}
	return assets
}

// Reach returns the tables and columns nearest to a root, up to a limit, and whether there are more.
// It stops at the limit, so it is cheap however much lies beyond.
func (g *Graph) Reach(root lineage.Column, options Options, limit int) (assets []lineage.Column, more bool) {
	start := g.node(root)
	seen := map[*node]bool{start: true}
	for h := range g.walk(options, start) {
		if h.kind == Within || h.kind.EndsAtAction() || seen[h.far] {
			continue
		}
		if len(assets) == limit {
			return assets, true
		}
		seen[h.far], assets = true, append(assets, h.far.asset)
	}
	return assets, false
}

// ReachTables returns every table in which a link from any of the roots ends, nearest first.
func (g *Graph) ReachTables(roots []lineage.Column, options Options) (names []string) {
	starts := make([]*node, len(roots))
	for i, root := range roots {
		starts[i] = g.node(root)
	}
	seen := map[*table]bool{}
	for h := range g.walk(options, starts...) {
		if t := h.far.table; h.kind != Within && !h.kind.EndsAtAction() && !seen[t] {
			seen[t], names = true, append(names, t.asset.Table)
		}
	}
	return names
}
