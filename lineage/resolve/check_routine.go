package resolve

import (
	"fmt"

	"github.com/dflineage/dflineage/lineage/googlesql"
	"github.com/dflineage/dflineage/lineage/types"
)

// checkTemplate reports an error that was found in the body of a routine that is defined elsewhere, if
// the types of the call's arguments are what caused it.
func (r *resolver) checkTemplate(e *googlesql.Call, routine *Routine) bool {
	found := r.foreign
	defer func() { r.foreign = nil }()
	if r.foreign = nil; routine == nil {
		return true
	}
	anything := make([]*value, len(e.Args))
	for i := range anything {
		anything[i] = r.opaque()
	}
	if r.callFunction(routine, e, anything); r.foreign == nil {
		r.errorf(WrongArguments, e.Span, functionName(e),
			"%s cannot take these arguments: %s", functionName(e), found.Message)
	}
	return false
}

// checkArguments matches the arguments of a call to a routine's parameters.
func (r *resolver) checkArguments(e *googlesql.Call, routine *Routine, o *operands) bool {
	name, params := joinPath(e.Name), routine.Def.Params
	if len(e.Args) != len(params) && (len(e.Args) > len(params) || params[len(params)-1].Default == nil) {
		r.errorf(WrongArguments, e.Span, name,
			"%s has %s; expected %d", name, plural(len(e.Args), "argument"), len(params))
		return false
	}
	ok := true
	for i, item := range e.Args {
		param := routine.param(item.Name.Name, i)
		if param == nil {
			meant := similar(item.Name.Name, func(yield func(string) bool) {
				for _, p := range params {
					yield(p.Name.Name)
				}
			})
			r.errorf(WrongArguments, item.Name.Extent(), name,
				"%s has no parameter named %s%s", name, item.Name.Name, didYouMean(meant))
			return false
		}
		if isTable(param.Type) || param.Mode == googlesql.OutParam {
			continue
		}
		if got, want := o.typ(item.Value), declaredType(param.Type); !types.Coerces(got, want) {
			r.mismatch(item.Span, item.Value, got, want, name,
				fmt.Sprintf("the argument %s of %s", param.Name.Name, name))
			ok = false
		}
	}
	return ok
}

// declaredType returns the type that SQL spells.
func declaredType(t *googlesql.Type) (out types.Type) {
	switch {
	case t == nil:
	case t.Name == "ARRAY":
		out = declaredType(t.Elem)
		out.Array = true
	case t.Name == "RANGE":
		out.Kind = types.RangeOf(declaredType(t.Elem).Kind)
	case t.Name == "STRUCT":
		fields := make([]types.Field, len(t.Fields))
		for i, f := range t.Fields {
			fields[i] = types.Field{Name: f.Name.Name, Type: declaredType(f.Type)}
		}
		out = types.StructOf(fields)
	default:
		out.Kind = types.KindNamed(t.Name)
	}
	return out
}

// checkBody checks a function's body, which was resolved last, against its definition.
func (r *resolver) checkBody(def *googlesql.CreateRoutine) {
	at := r.logged(def.Expr)
	if at < 0 {
		return
	}
	name := joinPath(def.Name)
	r.expect(def.Expr, typeOf(r.visits[at].value), declaredType(def.Returns), name, "the result of "+name)
	if !def.Aggregate {
		r.checkRowwise(at, "the body of a function")
	}
}
