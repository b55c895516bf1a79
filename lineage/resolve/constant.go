package resolve

import (
	"slices"
	"strconv"
	"strings"

	"github.com/dflineage/dflineage/lineage/googlesql"
)

// constantText is the [fact] of a variable that holds a known string, or a known integer in decimal.
type constantText string

// constant returns the text of a string or an integer that is made of literals, and of variables that hold such.
func (r *resolver) constant(e googlesql.Expr) (string, bool) {
	switch e := e.(type) {
	case *googlesql.Literal:
		if n, ok := integer(e); ok {
			return strconv.Itoa(n), true
		}
		return text(e)
	case *googlesql.Ident:
		if v := r.variable(e.Name); v != nil {
			known, ok := r.current(v).fact().(constantText)
			return string(known), ok
		}
	case *googlesql.Cast:
		if e.Type != nil && e.Type.Name == "STRING" && e.Format == nil {
			return r.constant(e.X)
		}
	case *googlesql.Operation:
		if !slices.ContainsFunc(e.Ops, func(op googlesql.Operator) bool { return op != googlesql.OpConcat }) {
			return r.constantCall("concat", e.Operands)
		}
	case *googlesql.Call:
		return r.constantCall(builtinName(e.Name), values(e.Args))
	}
	return "", false
}

// textFunctions compute the built-in functions that scripts put SQL together with.
var textFunctions = map[string]func(args []string) (string, bool){
	"concat": func(args []string) (string, bool) { return strings.Join(args, ""), true },
	"format": func(args []string) (string, bool) { return formatted(args[0], args[1:]) },
	"lower":  func(args []string) (string, bool) { return strings.ToLower(args[0]), true },
	"upper":  func(args []string) (string, bool) { return strings.ToUpper(args[0]), true },
	"trim":   func(args []string) (string, bool) { return strings.TrimSpace(args[0]), len(args) == 1 },
	"replace": func(args []string) (string, bool) {
		if len(args) != 3 || args[1] == "" {
			return args[0], len(args) == 3
		}
		if int64(strings.Count(args[0], args[1]))*int64(len(args[2])) > googlesql.MaxSize {
			return "", false
		}
		return strings.ReplaceAll(args[0], args[1], args[2]), true
	},
}

func (r *resolver) constantCall(name string, operands []googlesql.Expr) (string, bool) {
	compute := textFunctions[name]
	if compute == nil || len(operands) == 0 {
		return "", false
	}
	args := make([]string, len(operands))
	for i, e := range operands {
		var ok bool
		if args[i], ok = r.constant(e); !ok {
			return "", false
		}
		r.spend(len(args[i]) / 8)
	}
	return compute(args)
}

// formatted is FORMAT, for the specifiers that give a string or an integer as it is.
func formatted(format string, args []string) (string, bool) {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(format, "%")
		out.WriteString(before)
		switch {
		case !found:
			return out.String(), len(args) == 0
		case strings.HasPrefix(after, "%"):
			out.WriteByte('%')
		case after != "" && strings.IndexByte("sdit", after[0]) >= 0 && len(args) > 0:
			out.WriteString(args[0])
			args = args[1:]
		case strings.HasPrefix(after, "T") && len(args) > 0: // any literal will do, as none has a source
			out.WriteString(asLiteral(args[0]))
			args = args[1:]
		default:
			return "", false
		}
		format = after[1:]
	}
}

func asLiteral(constant string) string {
	if _, err := strconv.Atoi(constant); err == nil {
		return constant
	}
	return strconv.Quote(constant)
}
