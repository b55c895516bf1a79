package resolve

import (
	"slices"
	"strconv"
	"strings"

	"github.com/dflineage/dflineage/lineage/googlesql"
	"github.com/dflineage/dflineage/lineage/types"
)

// expr returns the value of an expression, or nil for none.
func (r *resolver) expr(e googlesql.Expr, s *scope) *value {
	if e == nil {
		return nil
	}
	outer, first := r.during(r.operationOf(e)), len(r.visits)
	done := r.checked(e, r.evaluate(e, s), s, first)
	if r.op = outer; r.script.Fragments && (outer == nil || outer.is(divided)) {
		done.value = r.quote(done.value, e.Extent())
	}
	r.visits = append(r.visits, done)
	return done.value
}

// evaluate makes the value of an expression. Where that takes a check to tell, it leaves the type unknown.
func (r *resolver) evaluate(e googlesql.Expr, s *scope) *value {
	switch e := e.(type) {
	case *googlesql.Ident, *googlesql.Dot:
		return r.use(r.path(e, s))
	case *googlesql.Literal:
		return r.literal(e)
	case *googlesql.Call:
		return r.call(e, s)
	case *googlesql.Unary:
		x := r.expr(e.X, s)
		if e.Op == googlesql.OpIsNull || e.Op == googlesql.OpIsNotNull {
			r.describePresence(x)
		}
		return r.operate(e.Op, x)
	case *googlesql.Operation:
		operands := r.exprs(e.Operands, s)
		if slices.Contains(e.Ops, googlesql.OpConcat) {
			return r.concatenate(operands)
		}
		return r.operate(e.Ops[0], operands...)
	case *googlesql.Between:
		return r.test(r.expr(e.X, s), r.expr(e.Low, s), r.expr(e.High, s))
	case *googlesql.In:
		return r.in(e, s)
	case *googlesql.Interval:
		return r.scalar(types.Interval, r.expr(e.X, s))
	case *googlesql.Case:
		conditions := r.node(tests, append(r.exprs(e.When, s), r.expr(e.Operand, s))...)
		choices := r.exprs(e.Then, s)
		if e.Else != nil {
			choices = append(choices, r.expr(e.Else, s))
		}
		return r.blend(computed, conditions, choices...)
	case *googlesql.Cast:
		format := r.gather(computed, r.expr(e.Format, s), r.expr(e.Zone, s))
		return r.conform(r.blend(computed, format, r.expr(e.X, s)), r.blank(e.Type))
	case *googlesql.Extract:
		return r.scalar(types.Unknown, r.expr(e.X, s), r.expr(e.Zone, s))
	case *googlesql.Index:
		return r.index(e, s)
	case *googlesql.Array:
		return r.array(e, s)
	case *googlesql.Struct:
		return r.structure(e, s)
	case *googlesql.Subquery:
		return r.subquery(e, s)
	case *googlesql.Let:
		for _, binding := range e.Bindings {
			s = s.bind(binding.Name.Name, r.expr(binding.Value, s))
		}
		return r.expr(e.Body, s)
	case *googlesql.Lambda:
		return r.lambda(e, r.unknown(nil), s)
	case *googlesql.TableArg:
		return r.consume(r.tableArgument(e))
	}
	return nil
}

func (r *resolver) exprs(list []googlesql.Expr, s *scope) []*value {
	values := r.edges.Make(len(list))
	for i, e := range list {
		values[i] = r.expr(e, s)
	}
	return values
}

// steering returns what the expressions decide about rows, in the given role.
func (r *resolver) steering(role role, s *scope, list ...googlesql.Expr) *value {
	if r.recorder != nil && (role == filters || role == joins) {
		return r.recordConditions(role, s, list)
	}
	return r.gather(role, r.exprs(list, s)...)
}

func (r *resolver) path(e googlesql.Expr, s *scope) *value {
	switch e := e.(type) {
	case *googlesql.Ident:
		return r.lookup(*e, googlesql.Ident{}, s)
	case *googlesql.Dot:
		if first, ok := e.X.(*googlesql.Ident); ok {
			return r.lookup(*first, e.Name, s)
		}
		return r.field(r.path(e.X, s), e.Name)
	}
	return r.expr(e, s)
}

func (r *resolver) literal(e *googlesql.Literal) *value {
	if e.Kind == googlesql.Placeholder && r.parameters != nil {
		if v := r.parameter(e); v != nil {
			return v
		}
	}
	return r.scalar(types.Unknown)
}

// test is a predicate, which tells nothing else of its operands.
func (r *resolver) test(operands ...*value) *value {
	v := r.scalar(types.Bool, operands...)
	v.role = tests
	return v
}

// operate applies an operator. AND, OR and NOT are no tests, as they can give a BOOL away.
func (r *resolver) operate(op googlesql.Operator, operands ...*value) *value {
	v := r.scalar(types.Unknown, operands...)
	if op.IsComparison() {
		v.role = tests
	}
	return v
}

// concatenate is the operator ||, which joins arrays or text. Values of unknown shape may be either.
func (r *resolver) concatenate(operands []*value) *value {
	switch {
	case operands[0].array || operands[len(operands)-1].array:
		return r.arrayOf(nil, operands...)
	case !slices.ContainsFunc(operands, func(v *value) bool { return !v.open }):
		return r.blend(computed, nil, operands...)
	}
	return r.scalar(types.Unknown, operands...)
}

func (r *resolver) in(e *googlesql.In, s *scope) *value {
	x := r.expr(e.X, s)
	switch {
	case e.Query != nil:
		return r.test(x, r.expr(e.Query, s))
	case e.Array != nil:
		return r.test(x, r.unnestOperand(e.Array, s))
	}
	return r.test(append(r.exprs(e.List, s), x)...)
}

// index is a subscript of an array, of JSON, or of a struct by position.
func (r *resolver) index(e *googlesql.Index, s *scope) *value {
	x, at := r.expr(e.X, s), r.expr(e.At, s)
	if i, ok := integer(e.At); ok && x.record != nil && !x.array {
		if e.Kind.IsOrdinal() {
			i--
		}
		if i >= 0 && i < x.record.knownPrefix() {
			return x.record.columns[i].value
		}
		return r.unknown(firstGap(x.record))
	}
	if at.typ == types.String {
		return r.scalar(types.JSON, x, at)
	}
	return r.element(x, r.node(tests, at))
}

func (r *resolver) array(e *googlesql.Array, s *scope) *value {
	elements := r.exprs(e.Elems, s)
	if e.Elem != nil {
		shape := r.blank(e.Elem)
		for i, v := range elements {
			elements[i] = r.conform(v, shape)
		}
		elements = append(elements, shape)
	}
	return r.arrayOf(nil, elements...)
}

func (r *resolver) structure(e *googlesql.Struct, s *scope) *value {
	fields := r.newRecord(len(e.Fields))
	for _, item := range e.Fields {
		c := column{value: r.noteItem(&item, r.expr(item.Value, s))}
		if !e.Tuple {
			c.name = nameOf(item)
		}
		fields.add(c)
	}
	v := r.recordValue(fields)
	if e.Type != nil {
		return r.conform(v, r.blank(e.Type))
	}
	return v
}

func (r *resolver) subquery(e *googlesql.Subquery, s *scope) *value {
	aggregated := r.aggregated
	r.nesting++
	rel := r.query(e.Query, s)
	r.nesting--
	r.aggregated = aggregated
	if !r.checkSubquery(e, rel) {
		rel = relation{row: r.assume(r.soleColumn(rel)), isValue: true, rows: rel.rows}
	}
	switch e.Kind {
	case googlesql.ExistsSubquery:
		return r.scalar(types.Bool, rel.rows)
	case googlesql.ArraySubquery:
		r.op.hidden = r.orderOf(rel.rows)
		return r.arrayOf(rel.rows, r.soleColumn(rel))
	}
	return r.blend(copied, rel.rows, r.soleColumn(rel))
}

// soleColumn returns the one value in each row of a subquery.
func (r *resolver) soleColumn(rel relation) *value {
	rec := rel.row.record
	switch {
	case rel.isValue:
		return rel.row
	case len(rec.columns) != 1:
		return r.assume(rel.row)
	case len(rec.rests) > 0:
		return r.unknown(firstGap(rec))
	}
	return rec.columns[0].value
}

// lambda returns the body's value for an element of an array, and its offset.
func (r *resolver) lambda(e *googlesql.Lambda, array *value, s *scope) *value {
	r.nesting++
	outer := r.op
	for i, param := range e.Params {
		r.op = r.operation(lambdaLabel.Int(i), perRow)
		if i == 0 {
			s = s.bind(param.Name, r.element(array, nil))
		} else {
			s = s.bind(param.Name, r.scalar(types.Int64, array))
		}
	}
	r.op = outer
	v := r.expr(e.Body, s)
	r.nesting--
	return v
}

// nameOf returns an item's alias, or else the last name of its path.
func nameOf(item googlesql.Item) string {
	if item.Name.Name != "" {
		return item.Name.Name
	}
	switch e := item.Value.(type) {
	case *googlesql.Ident:
		return e.Name
	case *googlesql.Dot:
		return e.Name.Name
	}
	return ""
}

func integer(e googlesql.Expr) (int, bool) {
	if l, ok := e.(*googlesql.Literal); ok && l.Kind == googlesql.IntLiteral {
		n, err := strconv.Atoi(l.Text)
		return n, err == nil
	}
	return 0, false
}

// text returns the value of a string that is made of literals alone.
func text(e googlesql.Expr) (string, bool) {
	var parts []googlesql.Expr
	switch e := e.(type) {
	case *googlesql.Literal:
		if e.Kind == googlesql.StringLiteral {
			return e.Unquote(), true
		}
	case *googlesql.Operation:
		if !slices.ContainsFunc(e.Ops, func(op googlesql.Operator) bool { return op != googlesql.OpConcat }) {
			parts = e.Operands
		}
	case *googlesql.Call:
		if builtinName(e.Name) == "concat" {
			parts = values(e.Args)
		}
	}
	var joined strings.Builder
	for _, part := range parts {
		s, ok := text(part)
		if !ok {
			return "", false
		}
		joined.WriteString(s)
	}
	return joined.String(), len(parts) > 0
}

func values(items []googlesql.Item) []googlesql.Expr {
	list := make([]googlesql.Expr, len(items))
	for i, item := range items {
		list[i] = item.Value
	}
	return list
}

func orderValues(keys []googlesql.OrderKey) []googlesql.Expr {
	list := make([]googlesql.Expr, len(keys))
	for i, key := range keys {
		list[i] = key.Value
	}
	return list
}

func groupKeys(group *googlesql.GroupBy) []googlesql.Item {
	if group == nil {
		return nil
	}
	return group.Keys
}
