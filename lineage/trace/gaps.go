package trace

import (
	"slices"
	"strings"

	"github.com/dflineage/dflineage/lineage"
)

// Gaps returns why the trace may stop short: the gaps of the actions that write what it reached,
// or downstream read it, and those of a graph as a whole. That nothing was found is a stronger
// claim, so an empty trace also has the gaps of code that could touch any table.
func (t *Trace) Gaps() (gaps []lineage.Gap) {
	reached := map[string][]*node{t.Root.Table: {t.root}}
	for _, s := range t.Steps {
		reached[s.far.asset.Table] = append(reached[s.far.asset.Table], s.far)
	}
	seen := map[lineage.Gap]bool{}
	for _, result := range t.graph.results {
		for _, gap := range t.gapsIn(result, reached) {
			if !seen[gap] {
				seen[gap], gaps = true, append(gaps, gap)
			}
		}
	}
	return gaps
}

// IsUnseenCode reports whether a reason says that an action runs code whose tables are not known.
func IsUnseenCode(reason lineage.Reason) bool {
	return slices.Contains([]lineage.Reason{
		lineage.DynamicCode, lineage.ScriptNotAnalyzed, lineage.NotebookCodeNotAnalyzed, lineage.InternalError,
	}, reason)
}

func (t *Trace) gapsIn(result *lineage.Result, reached map[string][]*node) (gaps []lineage.Gap) {
	isEmpty := len(t.Steps) == 0
	touches, lacksColumns := map[string]bool{}, map[string]bool{}
	for i := range result.Actions {
		if action := &result.Actions[i]; t.touches(action, reached) {
			touches[action.ID], lacksColumns[action.ID] = true, t.lacksColumns(action, reached)
		}
	}
	explained := map[string]bool{}
	for _, gap := range result.Gaps {
		var hides bool
		switch lineage.Explain(gap.Reason).Hides {
		case lineage.HidesTables:
			hides = gap.Action == "" || gap.Reason == lineage.CompilationErrors || touches[gap.Action] ||
				isEmpty && IsUnseenCode(gap.Reason)
		case lineage.HidesColumns:
			// What stands in for a table, such as a function with no known body, may read others.
			hides = lacksColumns[gap.Action] ||
				isEmpty && t.root.isTable() && t.Direction == Upstream && touches[gap.Action]
		}
		if hides {
			explained[gap.Action], gaps = true, append(gaps, gap)
		}
	}
	for i := range result.Actions {
		switch action := &result.Actions[i]; {
		case action.Disabled && t.Direction == Upstream && reached[action.ID] != nil:
			gaps = append(gaps, lineage.Gap{
				Reason: lineage.ActionDisabled, Action: action.ID,
				Detail: "the action is disabled, so it gives no flows",
			})
		case lacksColumns[action.ID] && !explained[action.ID]:
			gaps = append(gaps, lineage.Gap{
				Reason: lineage.ColumnsUnavailable, Action: action.ID,
				Detail: "not all the columns that it uses are known",
			})
		}
	}
	return gaps
}

// touches reports whether an action could carry the trace on from a table that it reached.
func (t *Trace) touches(action *lineage.Action, reached map[string][]*node) bool {
	isReached := func(name string) bool { return reached[name] != nil }
	if t.Direction == Upstream {
		return slices.ContainsFunc(action.Writes, isReached)
	}
	return slices.ContainsFunc(action.Reads, isReached) || slices.ContainsFunc(action.Uses, isReached)
}

// lacksColumns reports whether an action writes a column with unknown sources that could belong to the trace.
func (t *Trace) lacksColumns(action *lineage.Action, reached map[string][]*node) bool {
	if t.root.isTable() {
		return false
	}
	if t.Direction == Downstream {
		return action.MayNameMore || len(action.Unresolved) > 0
	}
	return slices.ContainsFunc(action.Unresolved, func(c lineage.Column) bool {
		if c.Column == "" {
			return t.options.Rows && reached[c.Table] != nil
		}
		return overlaps(c.Column, reached[c.Table])
	})
}

// overlaps reports whether an unresolved column, or a star for unknown ones, concerns any of the nodes.
func overlaps(unresolved string, nodes []*node) bool {
	if len(nodes) == 0 {
		return false
	}
	path, isStar := strings.CutSuffix(unresolved, "*")
	if path = strings.TrimSuffix(path, "."); path == "" {
		path = AllColumns
	}
	column := nodes[0].table.column(path)
	return slices.ContainsFunc(nodes, func(n *node) bool {
		return !n.isTable() && (n.holds(column) || column.holds(n) && (!isStar || n.open && !n.hasSource()))
	})
}

// hasSource reports whether a flow leads into the column, or into a record around it.
func (n *node) hasSource() bool {
	for n != nil && len(n.links.upstream) == 0 {
		n = n.parent
	}
	return n != nil
}

// Unfollowed is what an empty trace would have had with other options, or in another form.
type Unfollowed struct {
	// Computed says that [Options.ExactOnly] kept it from a link, and Rows that [Options.Rows] would give one.
	Computed, Rows bool
	// Tables says that the root is a column, of a table that is built from others.
	// With no link upstream it is then a constant, or a count of rows.
	Tables bool
}

// Unfollowed tells whether an empty trace means that there is nothing. It is zero for any other.
func (t *Trace) Unfollowed() (u Unfollowed) {
	if len(t.Steps) > 0 {
		return u
	}
	finds := func(o Options) bool {
		if t.goal != nil {
			return len(t.graph.Path(t.Root, *t.goal, o).Steps) > 0
		}
		return len(t.graph.Trace(t.Root, o).Steps) > 0
	}
	wider := Options{Direction: t.Direction, Depth: t.options.Depth, Rows: t.options.Rows}
	u.Computed = t.options.ExactOnly && finds(wider)
	wider.Rows = true
	u.Rows = !t.options.Rows && !u.Computed && finds(wider)
	u.Tables = t.goal == nil && t.Direction == Upstream && !t.root.isTable() && !u.Computed &&
		len(t.root.table.links.upstream) > 0
	return u
}
