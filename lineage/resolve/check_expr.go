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
	boolean = types.Type{Kind: types.Bool}
	int64s  = types.Type{Kind: types.Int64}
	strs    = types.Type{Kind: types.String}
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
		v.setType(boolean)
	case *googlesql.In:
		r.checkIn(e, o)
		v.setType(boolean)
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

// operatorNames are the operators' names in the table of functions.
var operatorNames = [...]string{
	googlesql.OpOr: "or", googlesql.OpAnd: "and", googlesql.OpNot: "not",
	googlesql.OpLike: "like", googlesql.OpNotLike: "like", googlesql.OpIn: "in", googlesql.OpNotIn: "in",
	googlesql.OpIsDistinct: "is distinct from", googlesql.OpIsNotDistinct: "is distinct from",
	googlesql.OpIsTrue: "is", googlesql.OpIsNotTrue: "is", googlesql.OpIsFalse: "is", googlesql.OpIsNotFalse: "is",
	googlesql.OpIsUnknown: "is", googlesql.OpIsNotUnknown: "is",
}

func operatorName(op googlesql.Operator) string {
	if name := operatorNames[op]; name != "" {
		return name
	}
	return op.String()
}

func (r *resolver) operatorType(name string, o *operands, list ...googlesql.Expr) types.Type {
	r.args = r.args[:0]
	for _, e := range list {
		r.args = append(r.args, types.Arg{Type: o.typ(e)})
	}
	return r.apply(name, r.args, list)
}

// apply returns the type of an operator's result. Each argument is from the expression at its position.
func (r *resolver) apply(name string, args []types.Arg, from []googlesql.Expr) types.Type {
	operator := types.Lookup(name)
	t, m := operator.Result(args)
	if m == nil {
		return t
	}
	e, got, left := from[m.Arg], args[m.Arg].Type, args[0].Type
	switch {
	case len(args) == 1:
		r.wrongType(TypeMismatch, m, e, got, operator.Name, "the operand of "+operator.Name)
	case m.Arg == 0 || name == "and" || name == "or" || left.FitsAny() || m.Problem == types.WrongLiteral:
		r.wrongType(TypeMismatch, m, e, got, operator.Name, "an operand of "+operator.Name)
	case isMisspelledTime(left, got):
		r.mismatch(from[0].Extent(), from[0], left, got, operator.Name, "an operand of "+operator.Name)
	default:
		r.errorf(TypeMismatch, e.Extent(), operator.Name, "%s cannot take %s and %s; expected %s on its right",
			operator.Name, show(from[0], left), show(e, got), oneOf(m.Expected))
	}
	return t
}

func (r *resolver) wrongType(code Code, m *types.Mismatch, e googlesql.Expr, got types.Type, subject, place string) {
	if m.Problem == types.WrongLiteral {
		r.errorf(InvalidLiteral, e.Extent(), subject, "%s is a string that is not a valid %s", place, oneOf(m.Expected))
	} else {
		r.errorf(code, e.Extent(), subject, "%s is %s; expected %s", place, show(e, got), oneOf(m.Expected))
	}
}

func (r *resolver) unaryType(e *googlesql.Unary, o *operands) types.Type {
	if e.Op == googlesql.OpIsNull || e.Op == googlesql.OpIsNotNull {
		return boolean
	}
	t := r.operatorType(operatorName(e.Op), o, e.X)
	if e.Op.IsPredicate() {
		return boolean
	}
	if _, isLiteral := e.X.(*googlesql.Literal); isLiteral && e.Op != googlesql.OpBitNot {
		t.Literal = types.IsLiteral
	}
	return t
}

func (r *resolver) operationType(e *googlesql.Operation, o *operands) types.Type {
	from := [2]googlesql.Expr{e.Operands[0]}
	t := o.typ(from[0])
	for i, op := range e.Ops {
		from[1] = e.Operands[i+1]
		r.args = append(r.args[:0], types.Arg{Type: t}, types.Arg{Type: o.typ(from[1])})
		if t = r.apply(operatorName(op), r.args, from[:]); op.IsPredicate() {
			t = boolean
		}
		from[0] = e
	}
	return t
}

func (r *resolver) checkIn(e *googlesql.In, o *operands) {
	name := operatorName(e.Op)
	if e.Query == nil && e.Array == nil {
		if name == "in" || name == "like" {
			r.operatorType(name, o, append([]googlesql.Expr{e.X}, e.List...)...)
		}
		return
	}
	from := []googlesql.Expr{e.X, e.Array}
	x, elem := o.typ(e.X), o.typ(e.Array)
	if e.Query != nil {
		from[1], elem = e.Query, o.typ(e.Query)
	} else if r.expectArray(e.Array, elem, "UNNEST") {
		from[1], elem = e, elem.Elem()
	} else {
		return
	}
	r.apply(name, []types.Arg{{Type: x}, {Type: elem}}, from)
}

func (r *resolver) expectArray(e googlesql.Expr, t types.Type, subject string) bool {
	if !t.Array && !t.FitsAny() {
		r.errorf(TypeMismatch, e.Extent(), subject, "the operand of %s is %s; expected an ARRAY", subject, show(e, t))
		return false
	}
	return true
}

var intervalUnits = strings.Fields("NANOSECOND MICROSECOND MILLISECOND SECOND MINUTE HOUR DAY WEEK MONTH QUARTER YEAR")

func (r *resolver) checkInterval(e *googlesql.Interval, o *operands) {
	if !slices.Contains(intervalUnits, e.Unit) && e.Unit != "PICOSECOND" {
		r.wrongWord(e.Span, e.Unit, "INTERVAL", "the unit of INTERVAL", intervalUnits)
	}
	switch t := o.typ(e.X); {
	case e.To != "":
		r.expect(e.X, t, strs, "INTERVAL", "the value of INTERVAL … TO")
	case t.Kind != types.String || t.Literal == 0 || t.Array:
		r.expect(e.X, t, int64s, "INTERVAL", "the length of INTERVAL")
	default:
		if length, ok := text(e.X); ok && !types.Readable(length, types.Float64) {
			r.errorf(InvalidLiteral, e.X.Extent(), "INTERVAL", "the length of INTERVAL is a string that is no number")
		}
	}
}

// wrongWord reports a word such as MONTH in a place that takes only others. An empty word is any other expression.
func (r *resolver) wrongWord(at googlesql.Span, word, subject, place string, expected []string) {
	found := "not a keyword"
	if word != "" {
		found = strings.ToUpper(word)
	}
	if meant := similar(word, slices.Values(expected)); meant != "" && types.Word(word) == types.NoSuchWord {
		r.errorf(WrongArguments, at, subject, "%s is %s%s", place, found, didYouMean(meant))
		return
	}
	expected = slices.DeleteFunc(slices.Clone(expected), func(w string) bool { return w == "PICOSECOND" || w == "NANOSECOND" })
	r.errorf(WrongArguments, at, subject, "%s is %s; expected %s", place, found, oneOf(expected))
}

var weekdays = strings.Fields("SUNDAY MONDAY TUESDAY WEDNESDAY THURSDAY FRIDAY SATURDAY")

func (r *resolver) checkWeekday(at googlesql.Span, day string) {
	if !slices.Contains(weekdays, strings.ToUpper(day)) {
		r.wrongWord(at, day, "WEEK", "the first day of WEEK", weekdays)
	}
}

func (r *resolver) extractType(e *googlesql.Extract, o *operands) types.Type {
	from := []googlesql.Expr{e, e.X, e.Zone}
	r.args = append(r.args[:0], types.Arg{Word: types.Word(e.Part)}, types.Arg{Type: o.typ(e.X)})
	if e.Zone != nil {
		r.args = append(r.args, types.Arg{Type: o.typ(e.Zone)})
	}
	if e.Weekday != "" {
		r.checkWeekday(e.Span, e.Weekday)
	}
	switch _, m := types.Lookup("extract").Result(r.args); {
	case m == nil && (e.Part == "DATE" || e.Part == "TIME" || e.Part == "DATETIME"):
		return types.Type{Kind: types.KindNamed(e.Part)}
	case m == nil:
		return int64s
	case m.Problem == types.WrongWord:
		r.wrongWord(e.Span, e.Part, "EXTRACT", "the part that EXTRACT takes from "+show(e.X, r.args[1].Type), m.Expected)
	default:
		r.wrongType(WrongArguments, m, from[m.Arg], r.args[m.Arg].Type, "EXTRACT", "the operand of EXTRACT")
	}
	return types.Type{}
}

func (r *resolver) checkCase(e *googlesql.Case, o *operands) bool {
	if e.Operand == nil {
		for _, when := range e.When {
			r.expect(when, o.typ(when), boolean, "CASE", "a condition of CASE")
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

// need reports a value whose type does not allow what a clause or an operator does with it.
func (r *resolver) need(allowed bool, e googlesql.Expr, t types.Type, subject, verb string) {
	if !allowed {
		r.errorf(UnsupportedType, e.Extent(), subject, "%s cannot %s %s", subject, verb, show(e, t))
	}
}

func (r *resolver) checkCast(e *googlesql.Cast, to types.Type, o *operands) {
	from := o.typ(e.X)
	if e.Format != nil {
		r.expect(e.Format, o.typ(e.Format), strs, "CAST", "the format of CAST")
	}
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
		return r.expect(e.At, at, int64s, "[]", "the subscript of an ARRAY")
	case x.Kind == types.JSON && e.Kind == googlesql.BareIndex:
		return types.Coerces(at, strs) || r.expect(e.At, at, int64s, "[]", "the subscript of JSON")
	case x.Kind == types.Struct:
		fields, known := x.Fields()
		n, isInteger := integer(e.At)
		if e.Kind.IsOrdinal() {
			n--
		}
		if known && (isInteger && (n < 0 || n >= len(fields)) || !types.Coerces(at, int64s)) {
			r.errorf(TypeMismatch, e.At.Extent(), "[]", "the subscript of %s is not the position of a field", show(e.X, x))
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
			r.errorf(UnsupportedType, elem.Extent(), "ARRAY", "an ARRAY cannot hold %s; put a STRUCT between them", show(elem, t))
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
	fields, _ := typeOf(v).Fields()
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
		r.errorf(ColumnCount, e.Span, "SELECT", "a subquery in an expression has %d columns; expected 1, or SELECT AS STRUCT",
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
