package resolve

import (
	"slices"
	"strings"

	"github.com/dflineage/dflineage/lineage/googlesql"
	"github.com/dflineage/dflineage/lineage/types"
)

// recorder marks the graph for an [Info]. A resolver has none unless someone asks, and the note
// methods then return their value as it is.
//
// Each defined value is wrapped in a copy that has a marker among its inputs. A marker is a node that
// decides nothing, so flows stay the same, and a field that is later read from the value has it too.
type recorder struct {
	sites      map[*value]*Site // by marker
	all        []*Site          // in the order that they were resolved
	stars      []recordedStar
	conditions map[*value]*Condition
}

type recordedStar struct {
	*Site
	statement googlesql.Pos
	columns   *record
}

func (rec *recorder) siteOf(wrapper *value) *Site {
	if len(wrapper.inputs) == 0 {
		return nil
	}
	return rec.sites[wrapper.inputs[len(wrapper.inputs)-1]]
}

// noteValue notes that an expression or other node gives a name the value v.
func (r *resolver) noteValue(kind SiteKind, name string, node googlesql.Node, v *value) *value {
	if r.recorder == nil {
		return v
	}
	return r.wrap(kind, name, node, googlesql.Span{}, v)
}

// noteItem is noteValue for a column or a field.
func (r *resolver) noteItem(item *googlesql.Item, v *value) *value {
	if r.recorder == nil {
		return v
	}
	return r.wrap(ColumnSite, nameOf(*item), item.Value, item.Span, v)
}

// noteArgument is noteValue for what a call passes to a parameter, if there is one.
func (r *resolver) noteArgument(param *googlesql.ColumnDef, e googlesql.Expr, v *value) *value {
	if param == nil {
		return v
	}
	return r.noteValue(ArgumentSite, param.Name.Name, e, v)
}

func (r *resolver) noteArguments(routine *Routine, call *googlesql.Call, args []*value) {
	for i := 0; r.recorder != nil && i < len(args); i++ {
		args[i] = r.noteArgument(routine.param(call.Args[i].Name.Name, i), call.Args[i].Value, args[i])
	}
}

// noteBody is noteValue for the result of a SQL function.
func (r *resolver) noteBody(routine *Routine, v *value) *value {
	if r.recorder == nil {
		return v
	}
	return r.noteValue(FunctionSite, joinPath(routine.Def.Name), routine.Def.Expr, v)
}

// noteStarOperand is noteValue for what comes before .*, unless that is only a name.
func (r *resolver) noteStarOperand(e googlesql.Expr, v *value) *value {
	if r.recorder == nil || renames(e, v) {
		return v
	}
	return r.noteValue(ColumnSite, "", e, v)
}

// unwrapped returns the value that was given to noteValue.
func (r *resolver) unwrapped(v *value) *value {
	if r.recorder != nil && r.recorder.siteOf(v) != nil {
		return v.inputs[0]
	}
	return v
}

func (r *resolver) wrap(kind SiteKind, name string, node googlesql.Node, item googlesql.Span, v *value) *value {
	if node == nil || v == nil {
		return v
	}
	site := &Site{Place: r.locate(node), Kind: kind, Name: name, Item: item, Renames: renames(node, v)}
	rec := r.recorder
	if v.record != nil && !site.Renames {
		first := len(rec.all)
		for first > 0 && (site.Contains(rec.all[first-1].Place) || rec.all[first-1].Text != site.Text) {
			first--
		}
		site.Parts = slices.DeleteFunc(slices.Clone(rec.all[first:]), func(s *Site) bool { return s.Text != site.Text })
	}
	marker := r.node(rows)
	rec.sites[marker], rec.all = site, append(rec.all, site)
	return r.marked(v, marker, "")
}

// nameColumns notes the names that a set operation gives to the columns of all its sides.
func (r *resolver) nameColumns(row *value) *value {
	if r.recorder == nil || row.record == nil {
		return row
	}
	return r.mapFields(row, func(i int, v *value) *value {
		if row.record.columns[i].rest != nil {
			return v
		}
		marker := r.node(rows)
		r.recorder.sites[marker] = &Site{Kind: UnionSite, Name: row.record.columns[i].name, Renames: true}
		return r.marked(v, marker, "")
	})
}

// marked returns a value that the resolver cannot tell from v, with the marker as the last input of each leaf.
func (r *resolver) marked(v, marker *value, path string) *value {
	if v.record != nil {
		fields := r.mapFields(v, func(i int, field *value) *value {
			return r.marked(field, marker, strings.TrimSuffix(joinNames(path, v.record.columns[i].name), "."))
		})
		wrapper := *v
		wrapper.record = fields.record
		return &wrapper
	}
	wrapper := *v
	wrapper.inputs, wrapper.mark, wrapper.op = []*value{v, marker}, mark{}, nil
	if v.role != unknown && v.role != metadata {
		wrapper.role, wrapper.source, wrapper.rare = copied, Column{}, nil
	}
	site := r.recorder.sites[marker]
	site.leaves = append(site.leaves, column{name: path, value: &wrapper})
	return &wrapper
}

// fieldPath returns the dotted name of v among some fields and those that have been read from them.
func fieldPath(v *value, fields []column) (path string, found bool) {
	for _, c := range fields {
		if c.value == v {
			return c.name, true
		}
		if c.value.rare != nil {
			if inner, found := fieldPath(v, c.value.rare.fields.columns); found {
				return joinNames(c.name, inner), true
			}
		}
	}
	return "", false
}

func renames(node googlesql.Node, v *value) bool {
	switch e := node.(type) {
	case *googlesql.Ident, *googlesql.Struct:
		return true
	case *googlesql.Dot:
		return renames(e.X, v) && (v.typ != types.JSON || v.role != computed) // a member of JSON is extracted
	}
	return false
}

func (r *resolver) locate(node googlesql.Node) Place {
	return Place{Span: node.Extent(), Text: r.text, Call: r.site}
}

// noteStar notes the columns that a star takes. They are not wrapped, as unknown ones are told apart by identity.
func (r *resolver) noteStar(item *googlesql.SelectItem, columns *record) {
	if r.recorder == nil {
		return
	}
	place := r.locate(googlesql.Span{Start: item.Start, End: item.Star.Start + 1})
	r.recorder.stars = append(r.recorder.stars, recordedStar{&Site{Place: place}, r.statement, columns})
}

// starOf returns the outermost star that can have passed a stored column on to a statement. Where none
// did, as in a pipe query or a CLONE, it returns the statement's first line.
func (r *resolver) starOf(statement googlesql.Pos, source Column) *Site {
	holds := func(c column) bool {
		v := c.value
		for v.record != nil && len(v.record.columns) > 0 {
			v = v.record.columns[0].value
		}
		for seen := 0; v.role != stored && len(v.inputs) > 0 && seen < maxNesting; seen++ {
			v = v.inputs[0]
		}
		isNamed := slices.ContainsFunc(strings.Split(source.Column, "."), func(name string) bool {
			return sameName(c.name, name) || c.rest != nil && c.rest.mayHave(name)
		})
		return isNamed && v.source.Table == source.Table
	}
	for _, star := range slices.Backward(r.recorder.stars) {
		if star.statement == statement && slices.ContainsFunc(star.columns.columns, holds) {
			return star.Site
		}
	}
	line, _, _ := strings.Cut(r.script.Text[statement:], "\n")
	end := statement + googlesql.Pos(len(strings.TrimRight(line, "; \t\r")))
	return &Site{Place: r.locate(googlesql.Span{Start: statement, End: end})}
}

// recordConditions resolves the conditions of a filter or a join, with a node for each operand of an AND.
func (r *resolver) recordConditions(role role, s *scope, list []googlesql.Expr) *value {
	var nodes []*value
	for _, e := range list {
		if and, ok := e.(*googlesql.Operation); ok && and.Ops[0] == googlesql.OpAnd {
			nodes = append(nodes, r.recordConditions(role, s, and.Operands))
		} else if v := r.gather(role, r.expr(e, s)); v != nil {
			if nodes = append(nodes, v); !isAlwaysTrue(e) {
				r.noteCondition(v, r.locate(e), r.locate(e).SQL())
			}
		}
	}
	return r.gather(role, nodes...)
}

// noteCondition notes the text of a node that decides rows.
func (r *resolver) noteCondition(node *value, place Place, text string) {
	c := &Condition{Place: place, Expression: text, Join: node.role == joins, inputs: node.inputs}
	r.recorder.conditions[node] = c
}

// noteUsing notes that a node is the USING of a join, and returns it.
func (r *resolver) noteUsing(j *googlesql.Join, node *value) *value {
	if r.recorder != nil {
		names := strings.ReplaceAll(joinPath(j.Using), ".", ", ")
		r.noteCondition(node, r.locate(googlesql.Path(j.Using)), "USING ("+names+")")
	}
	return node
}

// isAlwaysTrue reports whether a condition is TRUE or 1 = 1, as generated SQL often has.
func isAlwaysTrue(condition googlesql.Expr) bool {
	switch e := condition.(type) {
	case *googlesql.Literal:
		return e.Canonical() == "TRUE"
	case *googlesql.Operation:
		return googlesql.Format(e) == "1 = 1"
	}
	return false
}

// notePivoted is noteValue for the column that PIVOT makes of one aggregate and one value of its key.
func (r *resolver) notePivoted(name string, op *googlesql.Pivot, aggregate, in *googlesql.Item, v *value) *value {
	if r.recorder == nil {
		return v
	}
	node := r.node(rows)
	r.noteCondition(node, r.locate(in.Value), r.locate(op.For).SQL()+" = "+r.locate(in.Value).SQL())
	return r.wrap(ColumnSite, name, aggregate.Value, aggregate.Span, r.blend(copied, node, v))
}
