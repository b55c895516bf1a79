package resolve

import (
	"slices"

	"github.com/dflineage/dflineage/lineage/digest"
	"github.com/dflineage/dflineage/lineage/googlesql"
)

// pipe applies a pipe operator to the scope, which it uses up.
func (r *resolver) pipe(op googlesql.Pipe, s *scope) *scope {
	var noAlias googlesql.Ident
	r.evaluateOver(s, nil)
	switch op := op.(type) {
	case *googlesql.Select:
		return r.open(r.selectFrom(op, s, nil), noAlias, s.outer)
	case *googlesql.With:
		r.with(op, s.outer)
	case *googlesql.Join:
		r.join(s, op, s.outer)
	case *googlesql.TableCall:
		input := r.result(s)
		return r.open(r.tableSource(op, &input, s.outer), op.Alias, s.outer)
	case *googlesql.PipeExtend:
		s.windows = op.Windows
		r.extend(s, r.selectList(op.Items, s, nil).columns...)
	case *googlesql.PipeSet:
		names := make([]googlesql.Ident, len(op.Items))
		for i, item := range op.Items {
			names[i] = item.Name
		}
		before := *s
		r.pack(s, among(names))
		s.replaceColumns(r.replaced(s.columns, op.Items, &before), among(names))
	case *googlesql.PipeDrop:
		r.pack(s, among(op.Names))
		dropped := r.excluded(s.columns, op.Names)
		s.replaceColumns(r.except(s.columns, dropped), dropped)
	case *googlesql.PipeRename:
		s.replaceColumns(r.renamed(s.columns, op.Old, op.New), among(op.Old))
	case *googlesql.PipeAs:
		return r.open(r.result(s), op.Alias, s.outer)
	case *googlesql.PipeWhere:
		s.steer(r.steering(filters, s, op.Condition))
	case *googlesql.PipeAssert:
		s.steer(r.step(assertLabel, googlesql.Span{}, nil, r.steering(filters, s, op.Condition)))
	case *googlesql.PipeDistinct:
		s.steer(r.grouping(op.Span, r.keysOf(s.columns.columns)))
	case *googlesql.Limit:
		s.steer(r.limit(op, s.rows...))
	case *googlesql.Sample:
		s.steer(r.sample(op))
	case *googlesql.PipeOrderBy:
		s.steer(r.ordering(op.Keys, s.columns, s))
	case *googlesql.PipeAggregate:
		return r.aggregate(op, s)
	case *googlesql.PipeSetOperation:
		return r.open(r.setOperation(r.result(s), op.Steps, s.outer), noAlias, s.outer)
	case *googlesql.Pivot:
		return r.pivot(op, s)
	case *googlesql.Unpivot:
		return r.unpivot(op, s)
	case *googlesql.MatchRecognize:
		return r.matchRecognize(op, s)
	}
	return s
}

// producing returns the scope after an operator that makes a new table of s.
func (s *scope) producing(columns *record) *scope {
	return &scope{outer: s.outer, columns: columns, rows: s.rows}
}

func (r *resolver) except(columns *record, excluded func(string) bool) *record {
	out := r.newRecord(len(columns.columns))
	out.addExcept(columns, excluded)
	return out
}

// renamed renames all at once, so that two columns can swap names.
func (r *resolver) renamed(columns *record, old, names []googlesql.Ident) *record {
	exposed := r.cloneRecord(columns)
	for _, name := range old {
		r.expose(exposed, name)
	}
	out := r.cloneRecord(exposed)
	for i, name := range old {
		if at, _ := exposed.find(name.Name); at >= 0 {
			out.columns[at].name = names[i].Name
		}
	}
	return out
}

func (r *resolver) aggregate(op *googlesql.PipeAggregate, s *scope) *scope {
	s.steer(r.privacy(op.Privacy, s))
	keys := r.newRecord(len(groupKeys(op.GroupBy)))
	var grouped, sortedBy []*value
	for i, key := range groupKeys(op.GroupBy) {
		c := column{name: nameOf(key), value: r.expr(key.Value, s)}
		if n, ok := integer(key.Value); ok && n >= 1 && n <= s.columns.knownPrefix() {
			c = s.columns.columns[n-1]
		}
		if grouped = append(grouped, c.value); isSorted(op.SortedKeys, i) {
			sortedBy = append(sortedBy, c.value)
		}
		// Grouping sets may repeat a key.
		if at, _ := keys.find(c.name); at < 0 || r.unwrapped(keys.columns[at].value) != c.value {
			c.value = r.noteItem(&key, c.value)
			keys.add(c)
		}
	}
	// A key's alias is visible to GROUPING(), but hides no column.
	withKeys := *s
	withKeys.outer = &scope{outer: s.outer, columns: r.except(keys, func(name string) bool {
		_, how := r.member(s.columns, name)
		return how != absent
	})}
	for i := range op.Items {
		added := r.selectList(op.Items[i:i+1], &withKeys, nil)
		if isSorted(op.SortedItems, i) {
			sortedBy = append(sortedBy, r.keysOf(added.columns)...)
		}
		keys.add(added.columns...)
	}
	r.evaluation.aggregates = true
	r.groupBy(s, op.GroupBy, grouped, keys)
	if sortedBy != nil {
		var label digest.Sum
		for _, each := range slices.Concat(op.SortedKeys, op.SortedItems) {
			label = label.And(labelOfOrdering(each.Ordering))
		}
		s.steer(r.sorted(r.node(sorts, sortedBy...), label, op.Span))
	}
	return s.producing(keys)
}

func isSorted(list []googlesql.Sorted, index int) bool {
	return slices.ContainsFunc(list, func(s googlesql.Sorted) bool { return s.Index == index })
}
