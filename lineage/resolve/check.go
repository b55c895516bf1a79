package resolve

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/dflineage/dflineage/lineage/googlesql"
	"github.com/dflineage/dflineage/lineage/types"
)

// The checks do not walk the tree. The resolver logs each expression of a statement once it
// has its value, so after its operands, and the checks read that log.

// checker is what the checks keep between expressions.
type checker struct {
	// owner is the scope that had the name that was looked up last, and called is what the last call named.
	owner  *scope
	called callee
	// unnested is the operand of the UNNEST in hand.
	unnested googlesql.Span
	// private says that the query in hand is WITH DIFFERENTIAL_PRIVACY or the like, which has aggregates of its own.
	private bool
	// matching is set inside MATCH_RECOGNIZE.
	matching bool
	// foreign is the first error in the body of a routine that is defined elsewhere.
	foreign *Error
	// operands and args are memory to use again.
	operands operands
	args     []types.Arg
}

// visit is an expression in the log.
type visit struct {
	expr  googlesql.Expr
	value *value
	// owner is the scope that has the column, if the expression is certainly the path of one.
	owner *scope
	// first is the position in the log of its first operand at any depth, or else its own.
	first int32
	call  callKind
}

// callKind is which rows a call takes.
type callKind uint8

const (
	plainCall callKind = iota
	aggregateCall
	windowCall
	// unknownCall is of a function that nothing is known of, so that it may aggregate.
	unknownCall
)

// checked checks an expression that was resolved from a position in the log on. It returns its entry for the log.
func (r *resolver) checked(e googlesql.Expr, v *value, s *scope, first int) visit {
	done := visit{expr: e, first: int32(first)}
	switch e := e.(type) {
	case *googlesql.Ident, *googlesql.Dot:
		if len(r.visits) == first {
			done.owner = r.owner
		}
	case *googlesql.Literal:
		r.checkLiteral(e, v)
	case *googlesql.Call:
		v, done.call = r.checkCall(e, v, r.operandsSince(first), s)
	default:
		v = r.checkExpr(e, v, r.operandsSince(first))
	}
	done.value = v
	return done
}

// operands are the positions in the log of expressions side by side.
type operands struct {
	log  []visit
	at   []int32
	next int
}

// operandsSince returns the outermost expressions from a position on. They are valid until the next call.
func (r *resolver) operandsSince(first int) *operands {
	o := &r.operands
	o.log, o.at, o.next = r.visits, o.at[:0], 0
	for i := int32(len(r.visits)) - 1; i >= int32(first); i = r.visits[i].first - 1 {
		o.at = append(o.at, i)
	}
	slices.Reverse(o.at)
	return o
}

// find returns an expression's position in the log, or -1. It is quick for those that are asked for in order.
func (o *operands) find(e googlesql.Expr) int32 {
	if e == nil {
		return -1
	}
	for range o.at {
		at := o.at[o.next%len(o.at)]
		if o.next++; o.log[at].expr == e {
			return at
		}
	}
	return -1
}

func (o *operands) value(e googlesql.Expr) *value {
	if at := o.find(e); at >= 0 {
		return o.log[at].value
	}
	return nil
}

func (o *operands) typ(e googlesql.Expr) types.Type { return typeOf(o.value(e)) }

// logged returns the position in the log of an expression that was resolved lately, or -1.
func (r *resolver) logged(e googlesql.Expr) int32 {
	if e == nil {
		return -1
	}
	at := int32(len(r.visits)) - 1
	for at >= 0 && r.visits[at].expr != e {
		at = r.visits[at].first - 1
	}
	return at
}

// parts yields an expression and then those inside it, but for what its subqueries hold.
func (r *resolver) parts(at int32) iter.Seq[*visit] {
	return func(yield func(*visit) bool) {
		for i := at; at >= 0 && i >= r.visits[at].first && yield(&r.visits[i]); i-- {
			if _, isQuery := r.visits[i].expr.(*googlesql.Subquery); isQuery {
				i = r.visits[i].first
			}
		}
	}
}

// callIn returns a call of the given kind within an expression, or nil.
func (r *resolver) callIn(at int32, kind callKind) *googlesql.Call {
	for part := range r.parts(at) {
		if part.call == kind {
			return part.expr.(*googlesql.Call)
		}
	}
	return nil
}

// sourceOf returns the last expression within a span that gave the value, or nil.
func (r *resolver) sourceOf(v *value, within googlesql.Span) googlesql.Expr {
	for _, done := range slices.Backward(r.visits) {
		if done.value == v && holds(within, done.expr) {
			return done.expr
		}
	}
	return nil
}

// placeOf returns the span of what [resolver.sourceOf] finds, or else the start of the span.
func (r *resolver) placeOf(v *value, within googlesql.Span) googlesql.Span {
	if e := r.sourceOf(v, within); e != nil {
		return e.Extent()
	}
	return googlesql.Span{Start: within.Start, End: within.Start}
}

func holds(span googlesql.Span, n googlesql.Node) bool {
	start := n.Extent().Start
	return span.Start <= start && start < span.End
}

// expect reports an expression that does not coerce to the type that its place takes.
func (r *resolver) expect(e googlesql.Expr, got, want types.Type, subject, place string) bool {
	if types.Coerces(got, want) {
		return true
	}
	r.mismatch(e.Extent(), e, got, want, subject, place)
	return false
}

func (r *resolver) mismatch(at googlesql.Span, e googlesql.Expr, got, want types.Type, subject, place string) {
	if isMisspelledTime(got, want) {
		r.errorf(InvalidLiteral, at, subject, "%s is a string that is not a valid %s", place, want)
	} else {
		r.errorf(TypeMismatch, at, subject, "%s is %s; expected %s", place, show(e, got), want)
	}
}

// isMisspelledTime reports whether a string literal would do, had it the text of a date or a time.
func isMisspelledTime(got, want types.Type) bool {
	if got.Kind != types.String || got.Literal == 0 || got.Array {
		return false
	}
	got.Literal = types.AnyText
	return types.Coerces(got, want)
}

// show names a type for a message, with the column or the function that gave it.
func show(e googlesql.Expr, t types.Type) string {
	if call, ok := e.(*googlesql.Call); ok {
		return fmt.Sprintf("the result of %s (%s)", functionName(call), t)
	}
	if path := namesOf(e); path != nil {
		return fmt.Sprintf("%s (%s)", joinPath(path), t)
	}
	return t.String()
}

// namesOf returns the names of an expression that is a path, or nil.
func namesOf(e googlesql.Expr) googlesql.Path {
	switch e := e.(type) {
	case *googlesql.Ident:
		return googlesql.Path{*e}
	case *googlesql.Dot:
		if path := namesOf(e.X); path != nil {
			return append(path, e.Name)
		}
	}
	return nil
}

func functionName(call *googlesql.Call) string {
	if name := builtinName(call.Name); name != "" {
		return strings.ToUpper(name)
	}
	return joinPath(call.Name)
}

// oneOf lists alternatives as a sentence does.
func oneOf(names []string) string {
	if len(names) < 2 {
		return strings.Join(names, "")
	}
	return strings.Join(names[:len(names)-1], ", ") + " or " + names[len(names)-1]
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// similar returns the name that was most likely meant by one that is not among them, or "".
func similar(wrong string, names iter.Seq[string]) (best string) {
	wrong = strings.ToLower(wrong)
	nearest := min((len(wrong)+1)/3, 3) + 1
	for name := range names {
		if max(len(name), len(wrong))-min(len(name), len(wrong)) > nearest {
			continue
		}
		distance := levenshtein.ComputeDistance(wrong, strings.ToLower(name))
		if distance == 2 && isSwap(wrong, strings.ToLower(name)) {
			distance = 1
		}
		if distance > 0 && (distance < nearest || distance == nearest && best != "" && name < best) {
			best, nearest = name, distance
		}
	}
	return best
}

// isSwap reports whether two names differ only in the order of two letters side by side.
func isSwap(a, b string) bool {
	for i := 0; len(a) == len(b) && i+1 < len(a); i++ {
		if a[i] != b[i] {
			return a[i] == b[i+1] && a[i+1] == b[i] && a[i+2:] == b[i+2:]
		}
	}
	return false
}

// didYouMean returns the end of a message that offers a name, if there is one.
func didYouMean(name string) string {
	if name == "" {
		return ""
	}
	return "; did you mean " + name + "?"
}
