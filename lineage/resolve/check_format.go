package resolve

import (
	"strings"

	"github.com/dflineage/dflineage/lineage/googlesql"
	"github.com/dflineage/dflineage/lineage/types"
)

// checkFormat matches the arguments of FORMAT to its pattern, if that is a literal.
func (r *resolver) checkFormat(e *googlesql.Call, args []types.Arg) {
	pattern, isLiteral := e.Args[0].Value.(*googlesql.Literal)
	if !isLiteral || pattern.Kind != googlesql.StringLiteral {
		return
	}
	wanted, ok := formatTypes(pattern.Unquote())
	switch {
	case !ok:
	case len(wanted) != len(args)-1:
		r.errorf(WrongArguments, e.Span, "FORMAT",
			"FORMAT has %s; its pattern takes %d", plural(len(args)-1, "value"), len(wanted))
	default:
		for i, want := range wanted {
			if got := args[i+1].Type; !types.Coerces(got, want) {
				arg := e.Args[i+1].Value
				r.errorf(WrongArguments, arg.Extent(), "FORMAT",
					"argument %d of FORMAT is %s; its pattern takes %s", i+2, show(arg, got), want)
			}
		}
	}
}

// formatTypes returns the types that a pattern of FORMAT takes, or false if it is not understood.
func formatTypes(pattern string) (wanted []types.Type, ok bool) {
	for {
		_, rest, found := strings.Cut(pattern, "%")
		if !found {
			return wanted, true
		}
		if pattern = strings.TrimLeft(rest, "-+ #0123456789'.*"); pattern == "" {
			return nil, false
		}
		for range strings.Count(rest[:len(rest)-len(pattern)], "*") {
			wanted = append(wanted, int64Type)
		}
		switch pattern[0] {
		case '%':
		case 'd', 'i':
			wanted = append(wanted, int64Type)
		case 'f', 'F', 'e', 'E', 'g', 'G':
			wanted = append(wanted, types.Type{Kind: types.Float64})
		case 's':
			wanted = append(wanted, stringType)
		case 'o', 'x', 'X', 'p', 'P', 't', 'T':
			wanted = append(wanted, types.Type{})
		default:
			return nil, false
		}
		pattern = pattern[1:]
	}
}
