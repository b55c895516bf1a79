package resolve

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dflineage/dflineage/lineage/googlesql"
)

func (r *resolver) call(e *googlesql.Call, s *scope) *value {
	name := builtinName(e.Name)
	routine := r.routine(e.Name, name)
	var fn builtin
	if routine == nil {
		fn = builtins[name]
	} else {
		fn.aggregates = routine.Def.Aggregate
	}
	args := r.edges.make(len(e.Args))[:0]
	for i, arg := range e.Args {
		if lambda, ok := arg.Value.(*googlesql.Lambda); ok && i > 0 {
			args = append(args, r.lambda(lambda, args[0], s))
		} else if !fn.keyword.has(i) {
			args = append(args, r.expr(arg.Value, s))
		} else {
			r.describeKeyword(i, arg.Value)
		}
	}
	r.aggregated = r.aggregated || fn.aggregates || e.Over != nil
	r.describeCall(e, name, routine, fn.aggregates, args)
	steering := r.gather(rows, r.modifiers(e.Modifiers, s), r.window(e.Over, s))

	var v *value
	switch {
	case routine != nil:
		v = r.callFunction(routine, e, args)
	case fn.passes != 0:
		return r.passOn(fn, args, steering)
	case fn != builtin{} && !fn.makesRecord:
		v = r.scalar(fn.resultType(args), append(args, steering)...)
		v.array = fn.array
		return v
	default:
		v = r.callUncommon(name, e, args)
	}
	if steering != nil || routine != nil && (fn.aggregates || len(withoutSafe(e.Name)) < len(e.Name)) {
		v = r.blend(copied, steering, v)
	}
	return v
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

func (b builtin) resultType(args []*value) string {
	if b.typed == untyped || len(args) == 0 {
		return b.typ
	}
	if b.typed == textual {
		return cmp.Or(textType(args), b.typ)
	}
	if b.typed == likeFirst || b.typed == fractionalFirst {
		args = args[:1]
	}
	typ, _ := commonType(args)
	if typ == stringType && b.typ != "" {
		return b.typ
	}
	if b.typed == fractionalFirst || b.typed == fractionalAll {
		return fractionalType(typ)
	}
	return typ
}

// passOn is a call whose result is one of its arguments, chosen by the others.
func (r *resolver) passOn(fn builtin, args []*value, steering *value) *value {
	var choices, others []*value
	for i, arg := range args {
		if fn.passes.has(i) {
			choices = append(choices, arg)
		} else {
			others = append(others, arg)
		}
	}
	v := r.blend(computed, r.gather(computed, append(others, steering)...), choices...)
	v.array = fn.array || v.array && !fn.unwraps
	return v
}

// callUncommon is a call of a function that makes a record, or that nothing is known of.
func (r *resolver) callUncommon(name string, e *googlesql.Call, args []*value) *value {
	fields := r.newRecord(2)
	if measure, ok := strings.CutPrefix(name, "approx_top_"); ok && len(args) > 1 {
		fields.add(column{name: "value", value: args[0]}, column{name: measure, value: r.scalar("", args...)})
		return r.arrayOf(nil, r.recordValue(fields))
	}
	hasSchema := slices.ContainsFunc(e.Args, func(arg googlesql.Item) bool {
		return sameName(arg.Name.Name, "output_schema")
	})
	if names, ok := builtinRecords[name]; ok && !hasSchema {
		for field := range strings.FieldsSeq(names) {
			v := r.scalar("", args...)
			v.op = r.fieldOperation(v.op, field)
			fields.add(column{name: field, value: v})
		}
		return r.recordValue(fields)
	}
	namespace, _, _ := strings.Cut(name, ".")
	if name == "" || builtinNamespaces[namespace] || builtinsOfUnknownShape[name] {
		return r.opaque(args...)
	}
	return r.scalar("", args...)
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
	var named []googlesql.NamedWindow
	for at := s; at != nil && named == nil; at = at.outer {
		named = at.windows
	}
	if w.Base.Name != "" {
		w = mergedWindow(*w, named)
	}
	r.describeWindow(w, s)
	return r.gather(windows, slices.Concat(r.exprs(w.PartitionBy, s), r.exprs(orderValues(w.OrderBy), s))...)
}
