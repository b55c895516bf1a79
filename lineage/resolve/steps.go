package resolve

import (
	"slices"
	"strings"

	"github.com/dflineage/dflineage/lineage/digest"
	"github.com/dflineage/dflineage/lineage/googlesql"
)

// For digests, what decides a relation's rows is a sequence of steps: read this table, join that one,
// filter, group. A node of role rows with no operation is such a sequence, and nested ones count as one,
// so it makes no difference where a CTE begins. A select list is no step.

// The labels that start those of steps.
const (
	scanLabel digest.Sum = iota + 100
	filterLabel
	joinLabel
	onLabel
	unnestLabel
	offsetLabel
	groupLabel
	groupingSetLabel
	inferredKeysLabel
	sortLabel
	limitLabel
	setLabel
	reshapeLabel
	assertLabel
)

// evaluation is where the expressions of a clause are evaluated.
type evaluation struct {
	// over is the steps that lead to its rows, and beforeWindows counts those that will follow before windows are.
	over          []*value
	beforeWindows int
	// aggregates is set once an expression has called an aggregate function.
	aggregates bool
}

// step returns a step whose text is span. Flows follow its inputs, and digests also follow hidden.
func (r *resolver) step(label digest.Sum, span googlesql.Span, hidden *value, inputs ...*value) *value {
	v := r.node(rows, inputs...)
	v.op = r.operation(label, 0)
	if v.op.hidden = hidden; r.site == ownText {
		v.op.span = span
	}
	return v
}

// sequence returns the steps as one node.
func (r *resolver) sequence(steps ...*value) *value { return r.node(rows, steps...) }

func isSequence(v *value) bool { return v.role == rows && (v.op == nil || v.op.is(nested)) }

// isStep reports whether an item of a sequence can change which rows there are. Others are there for flows.
func isStep(v *value) bool {
	return v.role != reading && v.role != unhashed && !v.op.is(ordersOnly) && (v.op != nil || v.role < groups)
}

func isCondition(v *value) bool {
	return (v.role == filters || v.role == joins) && (v.op == nil || v.op.is(conjunctive))
}

// conjuncts appends the conditions that are joined by AND.
func conjuncts(list []*value, conditions ...*value) []*value {
	for _, v := range conditions {
		if v.op != nil && v.op.run != nil && v.op.run.Ops[0] == googlesql.OpAnd && len(list) < maxNesting {
			list = conjuncts(list, v.inputs...)
		} else {
			list = append(list, v)
		}
	}
	return list
}

// stage identifies the rows that the steps lead to, and some more, among those of one query.
// A window over the rows before a filter is not the same window over the rows after it.
func (r *resolver) stage(steps []*value, more int) int32 {
	return int32(r.countSteps(steps) + more)
}

func (r *resolver) countSteps(steps []*value) (count int) {
	r.descend()
	defer r.ascend()
	r.spend(len(steps))
	for _, v := range steps {
		switch {
		case isSequence(v):
			if v.steps == 0 {
				v.steps = int32(r.countSteps(v.inputs)) + 1
			}
			count += int(v.steps) - 1
		case isCondition(v):
			count += len(conjuncts(nil, v.inputs...))
		case isStep(v):
			count++
		}
	}
	return count
}

// stepsOf returns a scope's steps as a short list, so that counting them again and again is cheap.
func (r *resolver) stepsOf(s *scope) []*value {
	const few = 16
	if len(s.rows) > few {
		s.rows = []*value{r.sequence(s.rows...)}
	}
	return s.rows
}

// evaluateOver says that the expressions which follow are evaluated over a scope's rows.
// If they belong to a SELECT, that is q.
func (r *resolver) evaluateOver(s *scope, q *googlesql.Select) {
	r.evaluation = evaluation{over: r.stepsOf(s)}
	if q != nil && q.GroupBy != nil {
		r.evaluation.beforeWindows++
	}
	if q != nil && q.Having != nil {
		r.evaluation.beforeWindows++
		if and, ok := q.Having.(*googlesql.Operation); ok && and.Ops[0] == googlesql.OpAnd {
			r.evaluation.beforeWindows += len(and.Ops)
		}
	}
}

// orderOf returns the ORDER BY that the rows are still in after the steps, or nil.
func (r *resolver) orderOf(steps ...*value) *value {
	pending := slices.Clone(steps)
	for len(pending) > 0 {
		r.spend(1)
		v := pending[len(pending)-1]
		switch pending = pending[:len(pending)-1]; {
		case v == nil:
		case isSequence(v):
			pending = append(pending, v.inputs...)
		case v.op.is(ordersOnly):
			return v
		case v.op != nil && !v.op.is(keepsOrder):
			return nil
		}
	}
	return nil
}

// object returns the input that stands for a table's rows, or for a model or a routine whose body is not known.
func (r *resolver) object(name string) *value {
	v := r.node(stored)
	v.source.Table, v.op = name, r.operation(scanLabel, 0)
	return v
}

// scan is the step that reads a stored table, as the script has left it so far.
func (r *resolver) scan(t *storedTable, path googlesql.Path) *value {
	label, name := scanLabel.Int(len(r.effects[t.Name])), path[len(path)-1].Name
	if i := strings.IndexAny(name, "$@"); i >= 0 {
		label = label.Text(name[i:])
	}
	return r.step(label, path.Extent(), r.object(t.Name))
}

// grouping is the step that leaves one row for each value of the keys, or with none a single row.
func (r *resolver) grouping(span googlesql.Span, keys []*value) *value {
	set := r.use(r.node(computed, keys...))
	set.op = r.operation(listLabel, unordered)
	return r.step(groupLabel.Flag(len(keys) > 0), span, set)
}

// groupBy adds the step of a GROUP BY, or of the aggregation without one, to a scope that gives the output.
func (r *resolver) groupBy(s *scope, clause *googlesql.GroupBy, keys []*value, output *record) {
	s.steer(r.gather(groups, keys...))
	switch {
	case clause == nil && !r.evaluation.aggregates:
	case clause == nil:
		s.steer(r.grouping(googlesql.Span{}, nil))
	case clause.Groupings == nil:
		step := r.grouping(clause.Span, keys)
		if clause.All && len(keys) > 0 {
			step.op.hidden.op.label = inferredKeysLabel
		}
		s.steer(step)
	default:
		s.steer(r.step(labelOfGroupings(clause.Groupings), clause.Span, r.list(listLabel, keys...)))
		// A key is NULL in the sets that lack it, and an equal expression that is no key is not.
		for i, c := range output.columns {
			op := r.operation(groupingSetLabel.Int(slices.Index(keys, c.value)), perRow)
			output.columns[i].value = r.copyAs(op, c.value)
		}
	}
}

// distinctWord returns the span of SELECT DISTINCT.
func (r *resolver) distinctWord(q *googlesql.Select) googlesql.Span {
	if len(q.Items) == 0 {
		return q.Span
	}
	return googlesql.Span{Start: q.Start, End: q.Items[0].Start}
}

func labelOfGroupings(list []googlesql.Grouping) digest.Sum {
	label := groupingSetLabel
	for _, g := range list {
		label = label.Int(int(g.Kind)).Int(g.Key).And(labelOfGroupings(g.Elems))
	}
	return label
}

// keysOf returns the columns as keys. Their names do not count, but for those that a star leaves out.
func (r *resolver) keysOf(columns []column) []*value {
	keys := r.edges.Make(len(columns))[:0]
	for _, c := range columns {
		if c.rest == nil {
			keys = append(keys, c.value)
		} else if !c.rest.none {
			unlisted := r.newRecord(1)
			unlisted.add(c)
			keys = append(keys, r.recordValue(unlisted))
		}
	}
	return keys
}

// keysOfRow is [resolver.keysOf] for the row of a relation, which need not be a record.
func (r *resolver) keysOfRow(row *value) []*value {
	if row.record == nil {
		return []*value{row}
	}
	return r.keysOf(row.record.columns)
}

// sorted makes the keys of an ORDER BY a step.
func (r *resolver) sorted(keys *value, label digest.Sum, span googlesql.Span) *value {
	keys.op = r.step(sortLabel.And(label), span, nil).op
	keys.op.traits = ordersOnly
	return keys
}

// limit returns the step of a LIMIT after the given ones, or nil.
func (r *resolver) limit(clause *googlesql.Limit, after ...*value) *value {
	if clause == nil {
		return nil
	}
	operands := r.list(listLabel, r.orderOf(after...), r.expr(clause.Count, nil), r.expr(clause.Offset, nil))
	v := r.step(limitLabel, clause.Span, operands)
	v.op.traits = keepsOrder
	return v
}

func (r *resolver) limited(rel relation, clause *googlesql.Limit) relation {
	if clause != nil {
		rel.rows = r.sequence(rel.rows, r.limit(clause, rel.rows))
	}
	return rel
}

// sample returns the step of TABLESAMPLE.
func (r *resolver) sample(clause *googlesql.Sample) *value {
	operands := r.list(listLabel, r.expr(clause.Size, nil), r.expr(clause.Seed, nil))
	return r.step(limitLabel.Text(clause.Method).Flag(clause.Rows), clause.Span, operands)
}

// privacy returns the step of WITH DIFFERENTIAL_PRIVACY and the like, or nil.
func (r *resolver) privacy(clause *googlesql.Privacy, s *scope) *value {
	if clause == nil {
		return nil
	}
	label := groupLabel.Text(clause.Kind)
	for _, option := range clause.Options {
		label = label.Text(strings.ToLower(option.Name.Name)).And(spelling(option.Value))
	}
	// An option names the column that identifies a person.
	return r.step(label, clause.Span, r.recordValue(r.cloneRecord(s.columns)))
}

func operatorWords(step googlesql.SetStep) googlesql.Span {
	return googlesql.Span{Start: step.Start, End: step.Right.Extent().Start}
}

// combined returns the step by which a set operation takes in its right side. That of
// UNION DISTINCT only adds rows, and [resolver.grouping] follows it.
func (r *resolver) combined(step googlesql.SetStep, left *value, right relation) *value {
	span := operatorWords(step)
	if step.Op == googlesql.Union {
		return r.step(setLabel, span, nil, right.rows)
	}
	compared := []*value{left, right.row}
	if !step.ByName {
		compared = slices.Concat(r.keysOfRow(left), r.keysOfRow(right.row))
	}
	label := setLabel.Int(int(step.Op)).Flag(step.Distinct).Int(int(step.Keep))
	for _, name := range step.On {
		label = label.Text(strings.ToLower(name.Name))
	}
	return r.step(label, span, r.list(listLabel, compared...), right.rows)
}
