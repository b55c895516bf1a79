package resolve

import (
	"iter"
	"slices"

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
	// temporaries is worked out when a name first turns out to have no table.
	temporaries *temporaries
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
		if o.log[at].expr == e {
			return at
		}
		o.next++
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
	if len(r.out.Errors) >= maxErrors {
		return nil
	}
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
