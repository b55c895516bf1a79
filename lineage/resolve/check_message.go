package resolve

import (
	"fmt"
	"strings"

	"github.com/dflineage/dflineage/lineage/googlesql"
	"github.com/dflineage/dflineage/lineage/types"
)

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

// need reports a value whose type does not allow what a clause or an operator does with it.
func (r *resolver) need(allowed bool, e googlesql.Expr, t types.Type, subject, verb string) {
	if !allowed {
		r.errorf(UnsupportedType, e.Extent(), subject, "%s cannot %s %s", subject, verb, show(e, t))
	}
}
