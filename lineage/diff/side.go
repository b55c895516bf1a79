package diff

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/dataform"
)

// side is one of the two results, indexed.
type side struct {
	*lineage.Result
	// inspector is nil for stored lineage. names is what the actions that it knows are called here, where that differs.
	inspector *lineage.Inspector
	names     map[string]string

	actions  map[string]*lineage.Action
	tables   map[string]*lineage.Table
	routines map[string]*lineage.Routine
	// The flows are keyed by the table that they go into.
	tableFlows  map[string][]lineage.TableFlow
	columnFlows map[string][]lineage.ColumnFlow
	rowFlows    map[string][]lineage.RowFlow
	// These are keyed by the action that makes them.
	columnFlowsBy map[string][]lineage.ColumnFlow
	rowFlowsBy    map[string][]lineage.RowFlow
	// shards holds the tables that the project writes, by each wildcard that reads them.
	shards map[string][]string
	// writers is keyed by the table or routine that they write.
	writers map[string][]*writer
	// columns is filled by [side.columnsOf], and order by [side.ordered].
	columns map[string]*columnSet
	order   []*lineage.Action
	// unbounded is filled by [side.isUnbounded].
	unbounded map[string]bool
}

func newSide(r *lineage.Result) *side {
	s := &side{
		Result:        r,
		inspector:     r.Inspector(),
		actions:       make(map[string]*lineage.Action, len(r.Actions)),
		tables:        make(map[string]*lineage.Table, len(r.Tables)),
		routines:      make(map[string]*lineage.Routine, len(r.Routines)),
		tableFlows:    groupBy(r.TableFlows, func(f *lineage.TableFlow) string { return f.To }),
		columnFlows:   groupBy(r.ColumnFlows, func(f *lineage.ColumnFlow) string { return f.To.Table }),
		rowFlows:      groupBy(r.RowFlows, func(f *lineage.RowFlow) string { return f.To.Table }),
		columnFlowsBy: groupBy(r.ColumnFlows, func(f *lineage.ColumnFlow) string { return f.Action }),
		rowFlowsBy:    groupBy(r.RowFlows, func(f *lineage.RowFlow) string { return f.Action }),
		shards:        lineage.Shards(r),
		writers:       make(map[string][]*writer, len(r.Actions)),
		columns:       map[string]*columnSet{},
	}
	for i, action := range r.Actions {
		if action.Kind != dataform.UnitTest {
			s.actions[action.ID] = &r.Actions[i]
			s.addWriters(&r.Actions[i])
		}
	}
	for i := range r.Tables {
		s.tables[r.Tables[i].Name] = &r.Tables[i]
	}
	for i := range r.Routines {
		s.routines[r.Routines[i].Name] = &r.Routines[i]
	}
	return s
}

func (s *side) addWriters(action *lineage.Action) {
	for i := range action.Digests {
		run := &logic{Table: &action.Digests[i]}
		name := targetOf(action, run.Table)
		w := writerNamed(s.writers[name], action.ID)
		if w == nil {
			w = &writer{action: action, first: noLogic}
			s.writers[name] = append(s.writers[name], w)
		}
		if w.later = run; !run.Incremental {
			w.first = run
		}
	}
}

// knows reports whether a table, routine or assertion is part of this side, or the action of some statements is.
func (s *side) knows(name string) bool {
	return s.tables[name] != nil || s.routines[name] != nil ||
		s.actions[strings.TrimSuffix(name, statementsSuffix)] != nil
}

// isOwn reports whether a name is something that the project makes, rather than a table that it only changes.
func (s *side) isOwn(name string) bool {
	return s.maker(strings.TrimSuffix(name, statementsSuffix)) != nil
}

// ordered returns the actions, each after those that build or change what it needs.
func (s *side) ordered() []*lineage.Action {
	if s.order != nil {
		return s.order
	}
	seen := make(map[*lineage.Action]bool, len(s.actions))
	var visit func(*lineage.Action)
	visit = func(action *lineage.Action) {
		if !seen[action] {
			seen[action] = true
			for earlier := range s.prerequisites(action) {
				visit(earlier)
			}
			s.order = append(s.order, action)
		}
	}
	for i := range s.Actions {
		visit(cmp.Or(s.actions[s.Actions[i].ID], &s.Actions[i]))
	}
	return s.order
}

// prerequisites yields the actions that make or change what an action needs, perhaps more than once.
func (s *side) prerequisites(action *lineage.Action) iter.Seq[*lineage.Action] {
	return func(yield func(*lineage.Action) bool) {
		offer := func(other *lineage.Action) bool { return other == nil || other == action || yield(other) }
		for _, name := range slices.Concat(action.Writes, action.Uses) {
			if !offer(s.maker(name)) {
				return
			}
		}
		for _, name := range s.tablesRead(action) {
			if !offer(s.maker(name)) {
				return
			}
			if slices.Contains(action.Writes, name) {
				continue
			}
			for _, w := range s.writers[name] {
				if !offer(w.action) {
					return
				}
			}
		}
	}
}

// tablesRead returns what an action reads, with the shards of each wildcard.
func (s *side) tablesRead(action *lineage.Action) []string {
	names := slices.Clip(action.Reads)
	for _, name := range action.Reads {
		names = append(names, s.shards[name]...)
	}
	return names
}

// groupBy copies nothing where the items of a key stand together, as they mostly do.
func groupBy[T any](items []T, key func(*T) string) map[string][]T {
	groups := map[string][]T{}
	for len(items) > 0 {
		k, n := key(&items[0]), 1
		for n < len(items) && key(&items[n]) == k {
			n++
		}
		if group, seen := groups[k]; seen {
			groups[k] = append(group, items[:n]...)
		} else {
			groups[k] = items[:n:n]
		}
		items = items[n:]
	}
	return groups
}

// maker returns the action that builds or declares a table, routine or assertion, or nil.
func (s *side) maker(name string) *lineage.Action {
	if routine := s.routines[name]; routine != nil {
		name = routine.Action
	} else if table := s.tables[name]; table != nil && table.Action != "" {
		name = table.Action
	}
	return s.actions[name]
}
