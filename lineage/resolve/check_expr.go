package resolve

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dflineage/dflineage/lineage/googlesql"
	"github.com/dflineage/dflineage/lineage/types"
)

var (
	boolType   = types.Type{Kind: types.Bool}
	int64Type  = types.Type{Kind: types.Int64}
	stringType = types.Type{Kind: types.String}
)

var literalKinds = [...]types.Kind{
	googlesql.NullLiteral:   types.Null,
	googlesql.BoolLiteral:   types.Bool,
	googlesql.IntLiteral:    types.Int64,
	googlesql.FloatLiteral:  types.Float64,
	googlesql.StringLiteral: types.String,
	googlesql.BytesLiteral:  types.Bytes,
}

func literalType(e *googlesql.Literal) types.Type {
	switch e.Kind {
	case googlesql.Placeholder:
		return types.Type{}
	case googlesql.NullLiteral:
		return types.Type{Kind: types.Null, Literal: types.AnyText}
	case googlesql.StringLiteral:
		return types.Type{Kind: types.String, Literal: types.StringLiteral(e.Unquote())}
	}
	return types.Type{Kind: literalKinds[e.Kind], Literal: types.IsLiteral}
}

// checkLiteral gives a literal's new value its type.
func (r *resolver) checkLiteral(e *googlesql.Literal, v *value) {
	if e.Kind != googlesql.Placeholder {
		v.setType(literalType(e))
	}
	const surelyFits = 18
	if e.Kind == googlesql.IntLiteral && len(e.Text) > surelyFits && !strings.ContainsAny(e.Text, "xX") {
		if n, err := strconv.ParseUint(e.Text, 10, 64); err != nil || n > 1<<63 {
			r.errorf(InvalidLiteral, e.Span, "INT64", "an integer literal is too large for INT64")
		}
	}
}

// checkExpr checks an expression against its operands. It returns its new value, with its type.
func (r *resolver) checkExpr(e googlesql.Expr, v *value, o *operands) *value {
	ok, mayBeLiteral := true, false
	switch e := e.(type) {
	case *googlesql.Unary:
		v.setType(r.unaryType(e, o))
		mayBeLiteral = true
	case *googlesql.Operation:
		v.setType(r.operationType(e, o))
	case *googlesql.Between:
		r.operatorType("between", o, e.X, e.Low, e.High)
		v.setType(boolType)
	case *googlesql.In:
		r.checkIn(e, o)
		v.setType(boolType)
	case *googlesql.Interval:
		r.checkInterval(e, o)
		v.setType(types.Type{Kind: types.Interval})
	case *googlesql.Extract:
		v.setType(r.extractType(e, o))
	case *googlesql.Case:
		ok = r.checkCase(e, o)
	case *googlesql.Cast:
		r.checkCast(e, typeOf(v), o)
	case *googlesql.Index:
		ok = r.checkIndex(e, o)
	case *googlesql.Array:
		ok, mayBeLiteral = r.checkArray(e, v, o), e.Elem == nil
	case *googlesql.Struct:
		r.checkStruct(e, v, o)
		mayBeLiteral = e.Type == nil
	}
	if !mayBeLiteral {
		settle(v)
	}
	if !ok {
		return r.assume(v)
	}
	return v
}

func (r *resolver) checkCase(e *googlesql.Case, o *operands) bool {
	if e.Operand == nil {
		for _, when := range e.When {
			r.expect(when, o.typ(when), boolType, "CASE", "a condition of CASE")
		}
	} else if t, ok := r.agree(append([]googlesql.Expr{e.Operand}, e.When...), o, "CASE", "a value after WHEN"); ok {
		r.need(t.Equatable(), e.Operand, t, "CASE", "compare")
	}
	results := e.Then
	if e.Else != nil {
		results = append(slices.Clip(results), e.Else)
	}
	_, ok := r.agree(results, o, "CASE", "a result of CASE")
	return ok
}

// agree returns the supertype of the expressions, or reports the first that does not go with those before it.
func (r *resolver) agree(list []googlesql.Expr, o *operands, subject, place string) (types.Type, bool) {
	var buffer [8]types.Type
	all := buffer[:0]
	for _, e := range list {
		all = append(all, o.typ(e))
	}
	t, conflict := types.Supertype(all)
	if conflict >= 0 {
		want, _ := types.Supertype(all[:conflict])
		r.mismatch(list[conflict].Extent(), list[conflict], all[conflict], want, subject, place)
	}
	return t, conflict < 0
}

func (r *resolver) checkCast(e *googlesql.Cast, to types.Type, o *operands) {
	from := o.typ(e.X)
	if e.Format != nil {
		r.expect(e.Format, o.typ(e.Format), stringType, "CAST", "the format of CAST")
	}
	r.expect(e.Zone, o.typ(e.Zone), stringType, "CAST", "the time zone of CAST")
	literal, isLiteral := e.X.(*googlesql.Literal)
	switch {
	case e.Format != nil && !types.CastsWithFormat(from, to):
		r.errorf(InvalidCast, e.Span, "CAST", "a cast from %s to %s cannot have a FORMAT", show(e.X, from), to)
	case !e.Literal && !types.Casts(from, to):
		hint := ""
		if from.Kind == types.JSON && !from.Array {
			hint = "; use JSON_VALUE or TO_JSON_STRING"
		}
		r.errorf(InvalidCast, e.Span, "CAST", "there is no cast from %s to %s%s", show(e.X, from), to, hint)
	case e.Literal && isLiteral && literal.Kind == googlesql.StringLiteral: // a CAST fails only if it is run
		if !types.Readable(literal.Unquote(), to.Kind) {
			r.errorf(InvalidLiteral, e.Span, to.String(), "the text of a %s literal is not valid", to)
		}
	}
}

// otherTypes are names that other databases have, with BigQuery's.
var otherTypes = map[string]string{
	"VARCHAR": "STRING", "NVARCHAR": "STRING", "CHAR": "STRING", "TEXT": "STRING", "FLOAT": "FLOAT64",
	"DOUBLE": "FLOAT64", "REAL": "FLOAT64", "INT32": "INT64", "LONG": "INT64", "NUMBER": "NUMERIC", "BLOB": "BYTES",
}

// checkTypeName reports a type that is not known, if it is clear which was meant. BigQuery may add others.
func (r *resolver) checkTypeName(t *googlesql.Type) {
	meant, isForeign := otherTypes[t.Name]
	if !isForeign && t.Name != "FLOAT32" {
		meant = similar(t.Name, types.KindNames())
	}
	if meant != "" {
		r.errorf(UnsupportedType, t.Span, t.Name, "there is no type named %s%s", t.Name, didYouMean(meant))
	}
}

func (r *resolver) checkIndex(e *googlesql.Index, o *operands) bool {
	switch x, at := o.typ(e.X), o.typ(e.At); {
	case x.Array:
		return r.expect(e.At, at, int64Type, "[]", "the subscript of an ARRAY")
	case x.Kind == types.JSON && e.Kind == googlesql.BareIndex:
		return types.Coerces(at, stringType) || r.expect(e.At, at, int64Type, "[]", "the subscript of JSON")
	case x.Kind == types.Struct:
		fields, known := x.Fields()
		n, isInteger := integer(e.At)
		if e.Kind.IsOrdinal() {
			n--
		}
		if known && (isInteger && (n < 0 || n >= len(fields)) || !types.Coerces(at, int64Type)) {
			r.errorf(TypeMismatch, e.At.Extent(), "[]",
				"the subscript of %s is not the position of a field", show(e.X, x))
			return false
		}
		return isInteger
	case x.IsUnknown():
		return at.Kind != types.Unknown || e.Kind != googlesql.BareIndex
	default:
		return r.expectArray(e.X, x, "[]")
	}
}

func (r *resolver) checkArray(e *googlesql.Array, v *value, o *operands) bool {
	for _, elem := range e.Elems {
		t := o.typ(elem)
		if t.Array {
			r.errorf(UnsupportedType, elem.Extent(), "ARRAY",
				"an ARRAY cannot hold %s; put a STRUCT between them", show(elem, t))
			return false
		}
		if e.Elem != nil {
			r.expect(elem, t, typeOf(v).Elem(), "ARRAY", "an element of the ARRAY")
		}
	}
	if e.Elem != nil {
		return true
	}
	_, ok := r.agree(e.Elems, o, "ARRAY", "an element of the ARRAY")
	return ok
}

func (r *resolver) checkStruct(e *googlesql.Struct, v *value, o *operands) {
	if e.Type == nil {
		v.literal = types.IsLiteral
		return
	}
	fields, known := typeOf(v).Fields()
	if !known {
		return
	}
	if len(fields) != len(e.Fields) {
		r.errorf(ColumnCount, e.Span, "STRUCT", "the STRUCT has %s; its type has %s",
			plural(len(e.Fields), "value"), plural(len(e.Type.Fields), "field"))
		return
	}
	for i, item := range e.Fields {
		if got := o.typ(item.Value); !types.Coerces(got, fields[i].Type) {
			r.mismatch(item.Span, item.Value, got, fields[i].Type, "STRUCT", fmt.Sprintf("field %d of the STRUCT", i+1))
		}
	}
}

// checkSubquery reports a query in an expression that does not give one value a row.
func (r *resolver) checkSubquery(e *googlesql.Subquery, rel relation) bool {
	if e.Kind == googlesql.ExistsSubquery {
		return true
	}
	if rec := rel.row.record; !rel.isValue && len(rec.columns)-len(rec.rests) > 1 {
		r.errorf(ColumnCount, e.Span, "SELECT",
			"a subquery in an expression has %d columns; expected 1, or SELECT AS STRUCT",
			len(rec.columns)-len(rec.rests))
		return false
	}
	if e.Kind != googlesql.ArraySubquery {
		return true
	}
	if t := typeOf(r.soleColumn(rel)); t.Array {
		r.errorf(UnsupportedType, e.Span, "ARRAY", "an ARRAY cannot hold %s; put a STRUCT between them", t)
		return false
	}
	return true
}

// checkField reports a field that is read from an array, and not from one of its elements. UNNEST allows that.
func (r *resolver) checkField(v *value, name googlesql.Ident) bool {
	if t := typeOf(v); t.Array {
		if holds(r.unnested, name) {
			return false
		}
		r.errorf(TypeMismatch, name.Extent(), name.Name,
			"the field %s is read from %s; expected a STRUCT, so use UNNEST or a subscript", name.Name, t)
		return false
	}
	return true
}

// unnestOperand resolves the operand of UNNEST.
func (r *resolver) unnestOperand(e googlesql.Expr, s *scope) *value {
	defer func(outer googlesql.Span) { r.unnested = outer }(r.unnested)
	r.unnested = e.Extent()
	return r.expr(e, s)
}
