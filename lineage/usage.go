package lineage

import (
	"slices"

	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/resolve"
	"github.com/dflineage/dflineage/lineage/schema"
)

// noteNamed adds the columns that a script needs and that none of its flows shows.
func (n *node) noteNamed(outcome *resolve.Outcome) {
	n.MayNameMore = n.MayNameMore || outcome.MayNameMore
	if len(outcome.Named) == 0 && n.Kind != dataform.Assertion {
		return
	}
	isShown := make([]bool, len(outcome.Named))
	see := func(from resolve.Column) {
		i, isNamed := slices.BinarySearchFunc(outcome.Named, from, func(a, b resolve.Column) int {
			return compareColumns(Column(a), Column(b))
		})
		switch {
		case isNamed:
			isShown[i] = true
		case n.Kind == dataform.Assertion && n.Parent == "":
			// An assertion has no flows to show what its star passes on. That of a built-in one is not the user's.
			n.Names = append(n.Names, Column(from))
		}
	}
	for _, w := range outcome.Writes {
		for i := range w.Flows {
			see(w.Flows[i].From)
		}
		for i := range w.RowFlows {
			see(w.RowFlows[i].From)
		}
	}
	for i, named := range outcome.Named {
		if !isShown[i] && n.Kind != dataform.Assertion { // an assertion's are its checks
			n.Names = append(n.Names, Column(named))
		}
	}
	slices.SortFunc(n.Names, compareColumns)
	n.Names = slices.Compact(n.Names)
}

// noteUnawaited adds the project's tables that a job reads and that are no direct dependency.
// Which of them it waits for all the same is decided once every action is resolved.
func (v view) noteUnawaited(j *job, outcome *resolve.Outcome) {
	for _, read := range outcome.Reads {
		builder := v.builders[read.Table]
		if builder == v.node || builder == nil && !schema.IsWildcard(read.Table) ||
			builder != nil && slices.Contains(v.Source.Dependencies, builder.Source.Target) {
			continue
		}
		if !slices.ContainsFunc(v.Unawaited, func(m Mention) bool { return m.Name == read.Table }) {
			v.Unawaited = append(v.Unawaited, Mention{read.Table, j.position(read.NamePos)})
		}
	}
}

// settleUnawaited drops the tables that actions wait for through others, and those of other
// repositories, which they cannot wait for. It turns a wildcard into its shards.
func (p *project) settleUnawaited(result *Result) {
	var shards map[string][]string
	for i, n := range p.nodes {
		if len(n.Unawaited) == 0 {
			continue
		}
		var unawaited []Mention
		for _, read := range n.Unawaited {
			tables := []string{read.Name}
			if schema.IsWildcard(read.Name) {
				if shards == nil {
					shards = Shards(result)
				}
				tables = shards[read.Name]
			}
			for _, table := range tables {
				b := p.builders[table]
				if b != nil && !b.Disabled && b.Repository == n.Repository && !p.awaits(n, table) {
					unawaited = append(unawaited, Mention{table, read.Position})
				}
			}
		}
		result.Actions[i].Unawaited = unawaited
	}
}

// awaits reports whether an action creates a table itself, or runs after one that does.
func (p *project) awaits(n *node, table string) bool {
	seen := map[*node]bool{n: true}
	for pending := []*node{n}; len(pending) > 0; pending = pending[1:] {
		creates := func(t *resolve.Table) bool { return t.Name == table && !t.OnlyAltered }
		if pending[0] == p.builders[table] || slices.ContainsFunc(pending[0].tables, creates) {
			return true
		}
		for _, target := range pending[0].Source.Dependencies {
			if next := p.byID[target.String()]; next != nil && !seen[next] && next.Repository == n.Repository {
				seen[next], pending = true, append(pending, next)
			}
		}
	}
	return false
}
