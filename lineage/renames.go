package lineage

import (
	"slices"

	"github.com/dflineage/dflineage/lineage/resolve"
)

// followRenames makes the flows of each action name columns as later actions leave them.
func (p *project) followRenames() {
	if !slices.ContainsFunc(p.nodes, func(n *node) bool { return len(n.renames) > 0 }) {
		return
	}
	users := map[string][]*node{}
	for _, wave := range p.waves {
		for _, n := range wave {
			for _, rename := range n.renames {
				follow(rename, users[rename.Table])
			}
		}
		for _, n := range wave {
			for _, name := range sortedSet(slices.Concat(n.Reads, n.Writes)) {
				if p.builders[name] != nil {
					users[name] = append(users[name], n)
				}
			}
		}
	}
}

// follow applies a rename or a drop to earlier actions. A dropped column keeps its flows if one leads on from it.
func follow(rename resolve.Rename, earlier []*node) {
	is := func(c Column) bool { _, matches := rename.Apply(c.Table, c.Column); return matches }
	leadsOn := func(n *node) bool {
		return slices.ContainsFunc(n.columnFlows, func(f ColumnFlow) bool { return is(f.From) })
	}
	isGone := rename.New == "" && !slices.ContainsFunc(earlier, leadsOn)
	for _, n := range earlier {
		switch {
		case rename.New != "":
			n.rename(rename)
		case isGone:
			n.columnFlows = slices.DeleteFunc(n.columnFlows, func(f ColumnFlow) bool { return is(f.To) })
			n.rowFlows = slices.DeleteFunc(n.rowFlows, func(f RowFlow) bool { return is(f.To) })
		}
	}
}

func (n *node) rename(rename resolve.Rename) {
	apply := func(columns ...*Column) {
		for _, c := range columns {
			c.Column, _ = rename.Apply(c.Table, c.Column)
		}
	}
	for i := range n.columnFlows {
		apply(&n.columnFlows[i].From, &n.columnFlows[i].To)
	}
	n.columnFlows = slices.DeleteFunc(n.columnFlows, func(f ColumnFlow) bool {
		return f.From.folded() == f.To.folded()
	})
	for i := range n.rowFlows {
		apply(&n.rowFlows[i].From, &n.rowFlows[i].To)
	}
	for i := range n.Unresolved {
		apply(&n.Unresolved[i])
	}
}
