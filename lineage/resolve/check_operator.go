package resolve

import (
	"slices"
	"strings"

	"github.com/dflineage/dflineage/lineage/googlesql"
	"github.com/dflineage/dflineage/lineage/types"
)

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
		return boolType
	}
	t := r.operatorType(operatorName(e.Op), o, e.X)
	if e.Op.IsPredicate() {
		return boolType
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
			t = boolType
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
	switch {
	case e.Query != nil:
		from[1], elem = e.Query, o.typ(e.Query)
	case !r.expectArray(e.Array, elem, "UNNEST"):
		return
	default:
		if from[1], elem = e, elem.Elem(); elem.Kind == types.String {
			elem.Literal = 0 // an array of strings is no array of dates
		}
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
		r.expect(e.X, t, stringType, "INTERVAL", "the value of INTERVAL … TO")
	case t.Kind != types.String || t.Literal == 0 || t.Array:
		r.expect(e.X, t, int64Type, "INTERVAL", "the length of INTERVAL")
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
	expected = slices.DeleteFunc(slices.Clone(expected), func(w string) bool {
		return w == "PICOSECOND" || w == "NANOSECOND"
	})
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
		return int64Type
	case m.Problem == types.WrongWord:
		r.wrongWord(e.Span, e.Part, "EXTRACT",
			"the part that EXTRACT takes from "+show(e.X, r.args[1].Type), m.Expected)
	default:
		r.wrongType(WrongArguments, m, from[m.Arg], r.args[m.Arg].Type, "EXTRACT", "the operand of EXTRACT")
	}
	return types.Type{}
}
