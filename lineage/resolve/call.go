package resolve

import (
	"slices"
	"strings"

	"github.com/dflineage/dflineage/lineage/googlesql"
	"github.com/dflineage/dflineage/lineage/types"
)

func (r *resolver) call(e *googlesql.Call, s *scope) *value {
	c := r.calleeOf(e)
	name, routine, fn := c.name, c.routine, c.builtin
	defer func() { r.called = c }()
	args := r.edges.Make(len(e.Args))[:0]
	for i, arg := range e.Args {
		if lambda, ok := arg.Value.(*googlesql.Lambda); ok && i > 0 {
			args = append(args, r.lambda(lambda, args[0], s))
		} else if !fn.TakesWord(i) {
			args = append(args, r.expr(arg.Value, s))
		} else {
			r.describeKeyword(i, arg.Value)
		}
	}
	r.aggregated = r.aggregated || c.aggregates() || e.Over != nil
	r.describeCall(e, name, routine, c.aggregates(), args)
	steering := r.gather(rows, r.modifiers(e.Modifiers, s), r.window(e.Over, s))

	var v *value
	switch {
	case routine != nil:
		v = r.callFunction(routine, e, args)
	case fn.PassesAny():
		return r.passOn(c, args, steering)
	case fn != nil && fn.Returns().Kind != types.Struct && !fn.Is(types.Shapeless):
		return r.node(c.role(), append(args, steering)...)
	default:
		v = r.callUncommon(c, e, args)
	}
	if steering != nil || routine != nil && (c.aggregates() || len(withoutSafe(e.Name)) < len(e.Name)) {
		v = r.blend(copied, steering, v)
	}
	return v
}

// role returns what a built-in function does with its arguments.
func (c callee) role() role {
	switch fn := c.builtin; {
	case fn.Is(types.Masks) && c.aggregates():
		return counts
	case fn.Is(types.Masks):
		return masks
	case c.aggregates():
		return aggregates
	case fn.Returns().Kind == types.Bool && c.name != "bool" && c.name != "lax_bool": // those two convert JSON
		return tests
	}
	return computed
}

// builtinName returns a function's name in lower case and without SAFE, or "" if it is in a dataset.
func builtinName(path googlesql.Path) string {
	path = withoutSafe(path)
	switch len(path) {
	case 1:
		return strings.ToLower(path[0].Name)
	case 2:
		namespace := strings.ToLower(path[0].Name)
		if _, ok := builtinNamespaces[namespace]; ok {
			return namespace + "." + strings.ToLower(path[1].Name)
		}
	}
	return ""
}

func withoutSafe(path googlesql.Path) googlesql.Path {
	if len(path) > 1 && sameName(path[0].Name, "safe") {
		return path[1:]
	}
	return path
}

// passOn is a call whose result is one of its arguments, chosen by the others.
func (r *resolver) passOn(c callee, args []*value, steering *value) *value {
	fn := c.builtin
	var choices, others []*value
	for i, arg := range args {
		if fn.Passes(i) {
			choices = append(choices, arg)
		} else {
			others = append(others, arg)
		}
	}
	v := r.blend(c.role(), r.gather(tests, append(others, steering)...), choices...)
	v.array = fn.Returns().Array || v.array && !fn.Unwraps()
	return v
}

// callUncommon is a call of a function that makes a record, or that nothing is known of.
func (r *resolver) callUncommon(c callee, e *googlesql.Call, args []*value) *value {
	hasSchema := slices.ContainsFunc(e.Args, func(arg googlesql.Item) bool {
		return sameName(arg.Name.Name, "output_schema")
	})
	switch namespace, _, _ := strings.Cut(c.name, "."); {
	case c.builtin != nil && !c.builtin.Is(types.Shapeless) && !hasSchema:
		v := r.shaped(c.builtin.Returns(), args...)
		if strings.HasPrefix(c.name, "approx_top_") && len(args) > 1 {
			v.record.columns[0].value = r.blend(aggregates, nil, args[0])
			v.record.columns[1].value.role = aggregates
			if c.name == "approx_top_count" {
				v.record.columns[1].value.role = counts
			}
			if c.name == "approx_top_sum" {
				v.record.columns[1].value.typ = typeOf(args[1]).Kind
			}
		}
		return v
	case c.builtin != nil || c.name == "" || builtinNamespaces[namespace]:
		return r.opaque(args...)
	}
	return r.scalar(types.Unknown, args...)
}

func (r *resolver) modifiers(m *googlesql.Modifiers, s *scope) *value {
	if m == nil {
		return nil
	}
	return r.gather(rows,
		r.steering(filters, s, m.Where, m.Having),
		r.steering(groups, s, values(groupKeys(m.GroupBy))...),
		r.steering(sorts, s, m.Extreme),
		r.steering(sorts, s, orderValues(m.OrderBy)...))
}

// window returns the keys of a window and of the named ones that it builds on.
func (r *resolver) window(w *googlesql.Window, s *scope) *value {
	if w == nil {
		return nil
	}
	if w.Base.Name != "" {
		s = s.ofWindow(w)
		w = mergedWindow(*w, s.namedWindows())
	}
	r.describeWindow(w, s)
	return r.gather(windows, slices.Concat(r.exprs(w.PartitionBy, s), r.exprs(orderValues(w.OrderBy), s))...)
}

// namedWindows returns those of the innermost query that has any.
func (s *scope) namedWindows() (named []googlesql.NamedWindow) {
	for ; s != nil && named == nil; s = s.outer {
		named = s.windows
	}
	return named
}
