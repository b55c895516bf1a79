package join

import (
	"slices"
	"strings"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/schema"
)

// seams completes the flows out of tables whose columns a member did not know, and the join does.
type seams struct {
	*lineage.Result
	tables map[string]*seam
	// closed holds the actions that have no unknown column left.
	closed map[string]bool
}

// seam is a table, with what goes into it from such tables.
type seam struct {
	*lineage.Table
	// flows are positions in the result's column flows.
	flows []int
	stars []star
	// unknowns counts the stars among its columns that are not expanded.
	unknowns  int
	isVisited bool
}

type star struct {
	lineage.Star
	action *lineage.Action
}

func closeSeams(result *lineage.Result, open map[string]bool) {
	if len(open) == 0 {
		return
	}
	s := &seams{result, map[string]*seam{}, map[string]bool{}}
	for i := range result.Tables {
		s.tables[result.Tables[i].Name] = &seam{Table: &result.Tables[i]}
	}
	for i := range result.ColumnFlows {
		if f := &result.ColumnFlows[i]; open[f.From.Table] && s.tables[f.To.Table] != nil {
			s.tables[f.To.Table].flows = append(s.tables[f.To.Table].flows, i)
		}
	}
	for i := range result.Actions {
		a := &result.Actions[i]
		for _, st := range a.Stars {
			if t := s.tables[st.To.Table]; t != nil {
				t.stars = append(t.stars, star{st, a})
			}
		}
		for _, c := range a.Unresolved {
			if t := s.tables[c.Table]; t != nil && c.Column == "*" {
				t.unknowns++
			}
		}
	}
	for i := range result.Tables {
		s.close(s.tables[result.Tables[i].Name])
	}
	result.ColumnFlows = slices.DeleteFunc(result.ColumnFlows,
		func(f lineage.ColumnFlow) bool { return f.Action == "" })
	result.Gaps = slices.DeleteFunc(result.Gaps, func(g lineage.Gap) bool {
		return g.Reason == lineage.ColumnsUnavailable && s.closed[g.Action]
	})
}

// close completes what goes into a table, after its sources. In a cycle, a table offers what it has so far.
func (s *seams) close(t *seam) {
	if t.isVisited || len(t.flows)+len(t.stars) == 0 {
		return
	}
	t.isVisited, t.Columns = true, schema.Clone(t.Columns)
	for _, i := range t.flows {
		if source := s.tables[s.ColumnFlows[i].From.Table]; source != nil {
			s.close(source)
			s.refine(t, source, i)
		}
	}
	for _, st := range t.stars {
		if source := s.tables[st.From.Table]; source != nil {
			s.close(source)
			s.expand(t, source, st)
		}
	}
}

// refine gives a flow's source its spelling and, if that turns out to be a record, a flow for each leaf.
func (s *seams) refine(t, source *seam, position int) {
	flow := s.ColumnFlows[position]
	from, path := fieldAt(source.Columns, flow.From.Column)
	if from == nil {
		return
	}
	flow.From.Column = path
	s.ColumnFlows[position] = flow
	to, _ := fieldAt(t.Columns, flow.To.Column)
	if to != nil && to.Partial && flow.KeepsFields() {
		if to.Fields = union(shapeOf(from.Fields), to.Fields); flow.Kind == lineage.ExactCopy {
			to.Type, to.Mode, to.Partial = from.Type, from.Mode, from.Partial
		}
	}
	if len(from.Fields) == 0 || from.Partial {
		return
	}
	s.ColumnFlows[position].Action = "" // to be deleted
	for leaf, f := range schema.Walk(from.Fields) {
		if len(f.Fields) == 0 {
			inner := flow
			if inner.From.Column += "." + leaf; flow.KeepsFields() {
				inner.To.Column, inner.Fieldwise = inner.To.Column+"."+leaf, false
			}
			s.add(t, inner)
		}
	}
}

// add adds a flow into a table, unless it is there.
func (s *seams) add(t *seam, flow lineage.ColumnFlow) {
	if !slices.ContainsFunc(t.flows, func(i int) bool {
		f := &s.ColumnFlows[i]
		return strings.EqualFold(f.To.Column, flow.To.Column) && f.From == flow.From && f.Action == flow.Action
	}) {
		s.ColumnFlows = append(s.ColumnFlows, flow)
	}
}

// expand gives a table the columns behind a star, with their flows.
func (s *seams) expand(t, source *seam, st star) {
	fields, isPartial, into := source.Columns, source.Partial, &t.Columns
	if st.From.Column != "" {
		record, _ := fieldAt(source.Columns, st.From.Column)
		if record == nil {
			return
		}
		fields, isPartial = record.Fields, record.Partial
	}
	if st.To.Column != "" {
		record, _ := fieldAt(t.Columns, st.To.Column)
		if record == nil {
			return
		}
		into = &record.Fields
	}
	fields = slices.DeleteFunc(shapeOf(fields), func(f schema.Field) bool {
		return slices.Contains(st.Except, strings.ToLower(f.Name))
	})
	for i := range fields {
		if known := fieldNamed(*into, fields[i].Name); known != nil {
			fields[i].Description, fields[i].PolicyTags = known.Description, known.PolicyTags
		}
	}
	*into = union(fields, *into)
	for path, f := range schema.Walk(fields) {
		if len(f.Fields) == 0 {
			s.add(t, lineage.ColumnFlow{
				From: inside(st.From, path), To: inside(st.To, path), Kind: lineage.ExactCopy, Action: st.action.ID,
				Inferred: isPartial,
			})
		}
	}
	if !isPartial {
		s.resolved(t, st)
	}
}

// resolved forgets that a star's columns were unknown.
func (s *seams) resolved(t *seam, st star) {
	a := st.action
	a.Stars = slices.DeleteFunc(slices.Clone(a.Stars), func(other lineage.Star) bool {
		return other.From == st.From && other.To == st.To
	})
	if st.BesideOthers || slices.ContainsFunc(a.Stars, func(other lineage.Star) bool { return other.To == st.To }) {
		return
	}
	before := len(a.Unresolved)
	a.Unresolved = slices.DeleteFunc(slices.Clone(a.Unresolved), func(c lineage.Column) bool {
		return c == inside(st.To, "*")
	})
	s.closed[a.ID] = len(a.Unresolved) == 0 && !a.MayNameMore
	if st.To.Column == "" {
		t.unknowns -= before - len(a.Unresolved)
		t.Partial = t.Partial && t.unknowns > 0
	}
}

func inside(record lineage.Column, path string) lineage.Column {
	record.Column = strings.TrimPrefix(record.Column+"."+path, ".")
	return record
}

// shapeOf returns the fields without what a copy does not take along.
func shapeOf(fields []schema.Field) []schema.Field {
	var shape []schema.Field
	for _, f := range fields {
		shape = append(shape, schema.Field{
			Name: f.Name, Type: f.Type, Mode: f.Mode, Fields: shapeOf(f.Fields),
			Partial: f.Partial, Inferred: f.Inferred,
		})
	}
	return shape
}
