package resolve

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dflineage/dflineage/lineage/googlesql"
	"github.com/dflineage/dflineage/lineage/types"
)

// callee is what a call names: a routine, a built-in function, or with neither one that nothing is known of.
type callee struct {
	// name is as [builtinName] gives it.
	name    string
	routine *Routine
	builtin *types.Function
}

func (r *resolver) calleeOf(e *googlesql.Call) callee {
	c := callee{name: builtinName(e.Name)}
	if c.routine = r.routine(e.Name, c.name); c.routine == nil {
		c.builtin = types.Lookup(c.name)
	}
	return c
}

func (c callee) aggregates() bool {
	return c.builtin.Is(types.Aggregate) || c.routine != nil && c.routine.Def.Aggregate
}

// checkCall checks the call that was resolved last. It returns its new value with its type, and its kind.
func (r *resolver) checkCall(e *googlesql.Call, v *value, o *operands, s *scope) (*value, callKind) {
	c, kind, ok := r.called, plainCall, true
	switch {
	case c.routine != nil:
		ok = r.checkArguments(e, c.routine, o)
	case c.builtin.Is(types.OfPattern) && !r.matching:
		r.errorf(InvalidClause, e.Span, c.builtin.Name, "%s can be used only in MATCH_RECOGNIZE", c.builtin.Name)
		return r.assume(v), unknownCall
	case c.builtin != nil:
		ok = r.checkBuiltin(e, c.builtin, v, o)
	default:
		r.noteUnknownFunction(e, c.name)
		kind = unknownCall
	}
	if kind != unknownCall {
		r.checkModifiers(e, c, o)
	}
	switch {
	case e.Over != nil:
		kind = windowCall
		r.checkWindow(e, c, o, s)
	case c.builtin.Is(types.Window) && r.private:
		kind = unknownCall
	case c.builtin.Is(types.Window):
		r.errorf(InvalidWindow, e.Span, functionName(e),
			"%s is a window function, and has no OVER clause", functionName(e))
		kind = unknownCall
	case c.aggregates():
		kind = aggregateCall
		r.checkAggregated(e, o)
	}
	if r.foreign != nil && r.site == ownText {
		ok = r.checkTemplate(e, c.routine) && ok
	}
	if settle(v); !ok {
		v = r.assume(v)
	}
	return v, kind
}

func (r *resolver) noteUnknownFunction(e *googlesql.Call, name string) {
	namespace, _, _ := strings.Cut(name, ".")
	if name == "" || builtinNamespaces[namespace] || r.currentDefaults().dataset != "" || r.site != ownText {
		return
	}
	name = strings.ToUpper(name)
	known := r.out.UnknownFunctions
	if len(known) >= maxErrors || slices.ContainsFunc(known, func(f UnknownFunction) bool { return f.Name == name }) {
		return
	}
	meant := similar(name, func(yield func(string) bool) {
		for name := range r.routines {
			yield(name)
		}
		types.FunctionNames()(yield)
	})
	r.out.UnknownFunctions = append(r.out.UnknownFunctions,
		UnknownFunction{Pos: e.Start, Name: name, Similar: strings.ToUpper(meant)})
}

// checkBuiltin gives the call's new value its type.
func (r *resolver) checkBuiltin(e *googlesql.Call, fn *types.Function, v *value, o *operands) bool {
	args := r.args[:0]
	for i, item := range e.Args {
		args = append(args, r.builtinArg(e, fn, i, item, o))
	}
	if e.Star {
		if args = append(args, types.Arg{}); fn.Name != "COUNT" {
			r.errorf(WrongArguments, e.Span, fn.Name, "%s has * for its argument; only COUNT takes that", fn.Name)
			return false
		}
	}
	r.args = args
	t, m := fn.Result(args)
	if m != nil {
		r.wrongArguments(e, fn, args, m)
		return false
	}
	if !fn.PassesAny() && !v.open {
		v.setType(t)
	}
	if fn.Name == "FORMAT" {
		r.checkFormat(e, args)
	}
	return true
}

func (r *resolver) builtinArg(
	e *googlesql.Call, fn *types.Function, i int, item googlesql.Item, o *operands,
) types.Arg {
	var arg types.Arg
	if e.Modifiers == nil || !slices.Contains(e.Modifiers.Aliased, i) {
		arg.Name = item.Name.Name
	}
	if fn.TakesWord(i) {
		arg.Word = types.Word(wordOf(item.Value))
		if week, ok := item.Value.(*googlesql.Call); ok && len(week.Args) == 1 && arg.Word == types.Word("WEEK") {
			r.checkWeekday(week.Span, wordOf(week.Args[0].Value))
		}
		return arg
	}
	at := o.find(item.Value)
	if at < 0 {
		if _, isLambda := item.Value.(*googlesql.Lambda); isLambda && len(o.at) > 0 {
			arg.Type = typeOf(o.log[o.at[len(o.at)-1]].value)
		}
		return arg
	}
	arg.Type = typeOf(o.log[at].value)
	if interval, ok := item.Value.(*googlesql.Interval); ok && interval.To == "" {
		arg.Word = types.Word(interval.Unit)
	}
	if arg.Name == "" && fn.NeedsConstant(i) {
		r.checkConstant(at, fn.Name, "argument "+strconv.Itoa(i+1)+" of "+fn.Name)
	}
	return arg
}

// checkConstant reports a column in an expression that must be the same for every row.
func (r *resolver) checkConstant(at int32, subject, place string) {
	for part := range r.parts(at) {
		if part.owner != nil && part.owner.isTable() {
			r.errorf(WrongArguments, part.expr.Extent(), subject, "%s uses the column %s; expected a constant",
				place, joinPath(namesOf(part.expr)))
		}
	}
}

// isTable reports whether the scope is that of a FROM clause that no query is around.
func (s *scope) isTable() bool { return len(s.columns.columns) > 0 && !s.aliases && s.outer == nil }

// wordOf returns the word that an expression is, which is WEEK for WEEK(MONDAY), or "".
func wordOf(e googlesql.Expr) string {
	switch e := e.(type) {
	case *googlesql.Ident:
		return e.Name
	case *googlesql.Call:
		if builtinName(e.Name) == "week" {
			return "WEEK"
		}
	}
	return ""
}

func (r *resolver) wrongArguments(e *googlesql.Call, fn *types.Function, args []types.Arg, m *types.Mismatch) {
	if m.Problem == types.WrongCount {
		counts := make([]string, len(m.Counts))
		for i, n := range m.Counts {
			counts[i] = strconv.Itoa(n)
		}
		if m.OrMore {
			counts = append(counts, "more")
		}
		r.errorf(WrongArguments, e.Span, fn.Name,
			"%s has %s; expected %s", fn.Name, plural(len(args), "argument"), oneOf(counts))
		return
	}
	item, place := e.Args[m.Arg], fmt.Sprintf("argument %d of %s", m.Arg+1, fn.Name)
	word := wordOf(item.Value)
	interval, isInterval := item.Value.(*googlesql.Interval)
	if isInterval && !fn.TakesWord(m.Arg) {
		word = interval.Unit
	}
	switch {
	case m.Problem == types.WrongName:
		// BigQuery adds options, so only a near miss is certain.
		if meant := similar(item.Name.Name, slices.Values(m.Expected)); meant != "" {
			r.errorf(WrongArguments, item.Name.Extent(), fn.Name, "%s has no parameter named %s%s",
				fn.Name, item.Name.Name, didYouMean(meant))
		}
	case m.Problem != types.WrongWord:
		r.wrongType(WrongArguments, m, item.Value, args[m.Arg].Type, fn.Name, place)
	case !isInterval && !fn.TakesWord(m.Arg):
		r.errorf(WrongArguments, item.Span, fn.Name, "%s must be written as INTERVAL, a number and a unit", place)
	case args[0].Type.FitsAny():
		r.wrongWord(item.Span, word, fn.Name, "the unit of "+fn.Name, m.Expected)
	default:
		place = fmt.Sprintf("the unit of %s on %s", fn.Name, args[0].Type)
		r.wrongWord(item.Span, word, fn.Name, place, m.Expected)
	}
}
