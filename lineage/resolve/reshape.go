package resolve

import (
	"fmt"
	"strings"

	"github.com/dflineage/dflineage/lineage/googlesql"
)

// pivot groups by every column that it does not name, and makes a column per value and aggregate.
func (r *resolver) pivot(op *googlesql.Pivot, s *scope) *scope {
	var used []googlesql.Ident
	s.used = &used
	logged := len(r.visits)
	aggregates := r.exprs(values(op.Aggregates), s)
	key := r.expr(op.For, s)
	r.checkPivot(op, key, logged)

	columns := r.except(s.columns, among(used))
	r.noteExcluded(used...)
	s.steer(r.node(groups, key, r.recordValue(r.cloneRecord(columns))))
	s.steer(r.grouping(r.firstWord(op), r.keysOf(columns.columns)))
	for _, in := range op.In {
		matching := r.operation(reshapeLabel.And(spelling(in.Value)), 0)
		matching.hidden = key
		for i, aggregate := range op.Aggregates {
			v := r.quote(r.copyAs(matching, aggregates[i]), in.Span)
			name := pivotColumnName(aggregate.Name.Name, in)
			columns.add(column{name: name, value: r.notePivoted(name, op, &aggregate, &in, v)})
		}
		r.spend(len(aggregates) * columnCost)
	}
	return s.producing(columns)
}

func pivotColumnName(prefix string, in googlesql.Item) string {
	name := in.Name.Name
	if name == "" {
		name = constantName(in.Value)
	}
	_, isText := text(in.Value)
	switch {
	case name == "":
		return ""
	case prefix != "":
		return prefix + "_" + name
	case in.Name.Name == "" && !isText && name[0] >= '0' && name[0] <= '9':
		return "_" + name
	}
	return name
}

// constantName spells a constant as PIVOT does in a column's name, or returns "" where it needs an alias.
func constantName(e googlesql.Expr) string {
	switch e := e.(type) {
	case *googlesql.Literal:
		if s, ok := text(e); ok {
			return s
		}
		return strings.ReplaceAll(strings.ToUpper(e.Text), ".", "_point_")
	case *googlesql.Cast:
		s := strings.ReplaceAll(constantName(e.X), ".", "_point_")
		if digits, negative := strings.CutPrefix(s, "-"); negative {
			return "minus_" + digits
		}
		return strings.ReplaceAll(s, "-", "_")
	case *googlesql.Unary:
		if e.Op == googlesql.OpNegate {
			return "minus_" + constantName(e.X)
		}
	case *googlesql.Struct:
		var parts []string
		for _, field := range e.Fields {
			if field.Name.Name != "" {
				parts = append(parts, field.Name.Name)
			}
			parts = append(parts, constantName(field.Value))
		}
		return strings.Join(parts, "_")
	}
	return ""
}

func (r *resolver) unpivot(op *googlesql.Unpivot, s *scope) *scope {
	var used []googlesql.Ident
	s.used = &used
	choices, logged := make([][]*value, len(op.Values)), len(r.visits)
	for _, set := range op.In {
		for i, v := range r.exprs(set.Columns, s) {
			if i < len(choices) {
				choices[i] = append(choices[i], v)
			}
		}
	}
	columns := r.except(s.columns, among(used))
	r.noteExcluded(used...)
	defer r.during(r.during(r.operation(reshapeLabel, perRow)))
	r.op.stage = r.stage(s.rows, 0)
	first := len(columns.columns)
	for i, name := range op.Values {
		columns.add(column{name: name.Name, value: r.noteValue(ColumnSite, name.Name, op, r.blend(computed, nil, choices[i]...))})
	}
	var tested []*value
	if !op.IncludeNulls {
		tested = r.keysOf(columns.columns[first:])
	}
	s.steer(r.step(reshapeLabel.Int(len(op.In)), r.firstWord(op), r.list(listLabel, tested...)))
	label := r.scalar(r.checkUnpivot(op, logged))
	label.op = r.fieldOperation(r.op, unpivotLabels(op))
	columns.add(column{name: op.Label.Name, value: r.noteValue(ColumnSite, op.Label.Name, op, r.quote(label, op.Span))})
	return s.producing(columns)
}

// unpivotLabels spells the labels of the rows, which by default are the columns' names as they are written.
func unpivotLabels(op *googlesql.Unpivot) string {
	var labels []byte
	for _, set := range op.In {
		if set.Label != nil {
			labels = fmt.Appendf(labels, "%x,", googlesql.Format(set.Label))
			continue
		}
		for _, name := range set.Columns {
			labels = fmt.Appendf(labels, "%x ", googlesql.Format(name))
		}
		labels = append(labels, ',')
	}
	return string(labels)
}

func (r *resolver) matchRecognize(op *googlesql.MatchRecognize, s *scope) *scope {
	defer func(outer bool) { r.matching = outer }(r.matching)
	r.matching = true
	columns, start := r.newRecord(len(op.PartitionBy)+len(op.Measures)), len(s.rows)
	for _, key := range op.PartitionBy {
		c := column{name: nameOf(googlesql.Item{Value: key}), value: r.expr(key, s)}
		s.steer(r.node(windows, c.value))
		columns.add(c)
	}
	s.steer(r.steering(windows, s, orderValues(op.OrderBy)...))
	s.steer(r.steering(filters, s, values(op.Define)...))

	pattern := *op
	pattern.Measures = nil
	s.steer(r.step(spelling(&pattern), op.Span, r.list(listLabel, s.rows[start:]...)))

	// In a measure, a symbol qualifies the columns of the rows that it matched.
	row := r.recordValue(s.columns)
	for _, symbol := range op.Define {
		s.ranges = append(s.ranges, rangeVariable{name: symbol.Name.Name, value: row})
	}
	for _, measure := range op.Measures {
		v := r.copyAs(r.operation(spelling(measure.Value), perRow), r.expr(measure.Value, s))
		columns.add(column{name: nameOf(measure), value: r.noteItem(&measure, v)})
	}
	return s.producing(columns)
}
