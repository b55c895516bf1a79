package resolve

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/dflineage/dflineage/lineage/googlesql"
	"github.com/dflineage/dflineage/lineage/types"
)

// groupedBy is what may be used of a table once its rows are grouped.
type groupedBy struct {
	*resolver
	from *scope
	// keys are the positions in the log of the keys that are expressions, and columns are the other keys.
	keys    []int32
	columns []columnPath
	// whole has the keys that are items of the select list, which need no comparing.
	whole map[int32]bool
	// values are those of the columns, for a quick answer.
	values map[*value]bool
	// hasUnknownKey is set if a key stands for columns that are not known.
	hasUnknownKey bool
}

// columnPath is a column or a field of one, apart from the table's alias that may come before it.
type columnPath struct {
	table string
	names googlesql.Path
	value *value
}

func pathOf(v *visit) columnPath {
	p := columnPath{names: namesOf(v.expr), value: v.value}
	if v.owner != nil && v.owner.rangeVariable(p.names[0].Name) != nil {
		p.table, p.names = p.names[0].Name, p.names[1:]
	}
	return p
}

func pathOfColumn(c column) columnPath {
	return columnPath{names: googlesql.Path{{Name: c.name}}, value: c.value}
}

// covers reports whether the other may be this column, or a field within it.
func (p columnPath) covers(other columnPath) bool {
	switch {
	case p.table != "" && other.table != "" && !sameName(p.table, other.table):
		return false
	case p.value == other.value:
		return true
	case len(p.names) == 0:
		if rec := p.value.record; rec != nil && other.table == "" && len(rec.rests) == 0 {
			i, _ := rec.find(other.names[0].Name)
			return i >= 0
		}
		return other.table != "" || p.value.hasFields()
	}
	return len(p.names) <= len(other.names) && samePath(p.names, other.names[:len(p.names)])
}

func samePath(a, b googlesql.Path) bool {
	return slices.EqualFunc(a, b, func(a, b googlesql.Ident) bool { return sameName(a.Name, b.Name) })
}

func (r *resolver) newGroupedBy(from *scope) *groupedBy {
	return &groupedBy{resolver: r, from: from, whole: map[int32]bool{}, values: map[*value]bool{}}
}

func (g *groupedBy) addKey(at int32) {
	g.whole[at] = true
	if key := &g.visits[at]; key.first == at && namesOf(key.expr) != nil {
		g.columns, g.values[key.value] = append(g.columns, pathOf(key)), true
	} else {
		g.keys = append(g.keys, at)
	}
}

// addColumn adds a key that a star gave.
func (g *groupedBy) addColumn(c column) {
	g.hasUnknownKey = g.hasUnknownKey || c.rest != nil
	g.columns = append(g.columns, pathOfColumn(c))
	g.values[c.value] = true
}

func (g *groupedBy) has(p columnPath) bool {
	if g.hasUnknownKey || g.values[p.value] {
		return true
	}
	g.spend(len(g.columns) / 8)
	return slices.ContainsFunc(g.columns, func(key columnPath) bool { return key.covers(p) })
}

// ungrouped returns the first column that an expression uses outside of aggregates and keys, or nil.
func (g *groupedBy) ungrouped(at int32) (found *visit) {
	if at < 0 || g.whole[at] {
		return nil
	}
	inSubquery := at + 1 // the log from here on is not inside one
	for i := at; i >= g.visits[at].first; i-- {
		part := &g.visits[i]
		g.spend(len(g.keys) / 8)
		_, isQuery := part.expr.(*googlesql.Subquery)
		switch {
		case part.owner == g.from:
			if !g.values[part.value] && !g.has(pathOf(part)) {
				found = part
			}
		case part.first == i:
		case i < inSubquery && (part.call == aggregateCall && !isGroupingCall(part.expr) || part.call == unknownCall),
			slices.ContainsFunc(g.keys, func(key int32) bool { return g.sameExpr(key, i) || g.startsWith(i, key) }):
			i = part.first
		case isQuery:
			inSubquery = min(inSubquery, part.first)
		}
	}
	return found
}

// check reports a column that a clause uses and that is not grouped.
func (g *groupedBy) check(at int32, clause string) {
	if part := g.ungrouped(at); part != nil {
		g.report(part.expr.Extent(), joinPath(namesOf(part.expr)), clause)
	}
}

func (g *groupedBy) report(at googlesql.Span, name, clause string) {
	g.errorf(UngroupedColumn, at, name, "%s uses %s, which is neither grouped nor aggregated", clause, name)
}

// startsWith reports whether an expression may begin with a key, as a + b + c does with a + b. Both are one node.
func (r *resolver) startsWith(at, key int32) bool {
	whole, isWhole := r.visits[at].expr.(*googlesql.Operation)
	start, isStart := r.visits[key].expr.(*googlesql.Operation)
	if !isWhole || !isStart || len(start.Ops) >= len(whole.Ops) {
		return false
	}
	if !slices.Equal(start.Ops, whole.Ops[:len(start.Ops)]) {
		return false
	}
	end := at - 1
	for range len(whole.Ops) - len(start.Ops) {
		end = r.visits[end].first - 1
	}
	return sameRun(r.visits[r.visits[key].first:key], r.visits[r.visits[at].first:end+1])
}

// sameExpr reports whether two expressions in the log may be the same.
func (r *resolver) sameExpr(a, b int32) bool {
	return a < 0 || b < 0 || sameRun(r.visits[r.visits[a].first:a+1], r.visits[r.visits[b].first:b+1])
}

// sameRun compares two parts of the log, from the outermost expression inwards.
func sameRun(a, b []visit) bool {
	for {
		if a, b = trimFolded(a), trimFolded(b); len(a) == 0 || len(b) == 0 {
			return len(a) == len(b)
		}
		if !sameNode(&a[len(a)-1], &b[len(b)-1]) {
			return false
		}
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
}

// trimFolded drops from the end of a run what BigQuery may fold away before it compares: a NOT, and a
// cast of a literal or to a type that the value would get anyway.
func trimFolded(run []visit) []visit {
	for ; len(run) > 1; run = run[:len(run)-1] {
		last, operand := run[len(run)-1], typeOf(run[len(run)-2].value)
		switch e := last.expr.(type) {
		case *googlesql.Unary:
			if e.Op != googlesql.OpNot {
				return run
			}
		case *googlesql.Cast:
			if operand.Literal == 0 && !types.Coerces(operand, typeOf(last.value)) {
				return run
			}
		default:
			return run
		}
	}
	return run
}

// sameNode reports whether two expressions may be the same, if their operands are.
func sameNode(a, b *visit) bool {
	if isConcat(a.expr) || isConcat(b.expr) {
		return isConcat(a.expr) && isConcat(b.expr)
	}
	switch x := a.expr.(type) {
	case *googlesql.Ident, *googlesql.Dot:
		if namesOf(x) == nil || namesOf(b.expr) == nil {
			return alikeAs(x, b.expr, func(x, y *googlesql.Dot) bool { return sameName(x.Name.Name, y.Name.Name) })
		}
		p, q := pathOf(a), pathOf(b)
		return p.covers(q) && q.covers(p)
	case *googlesql.Literal:
		return alikeAs(x, b.expr, sameLiteral)
	case *googlesql.Unary:
		return alikeAs(x, b.expr, func(x, y *googlesql.Unary) bool {
			return x.Op == y.Op || x.Op.IsPredicate() && y.Op.IsPredicate() // one may have been under a NOT
		})
	case *googlesql.Operation:
		return alikeAs(x, b.expr, func(x, y *googlesql.Operation) bool { return slices.Equal(x.Ops, y.Ops) })
	case *googlesql.Interval:
		return alikeAs(x, b.expr, func(x, y *googlesql.Interval) bool { return x.Unit == y.Unit })
	case *googlesql.Extract:
		return alikeAs(x, b.expr, func(x, y *googlesql.Extract) bool { return x.Part == y.Part })
	case *googlesql.Cast:
		return alikeAs(x, b.expr, func(x, y *googlesql.Cast) bool { return x.Type.Name == y.Type.Name })
	case *googlesql.Call:
		return alikeAs(x, b.expr, sameCall)
	}
	return namesOf(b.expr) == nil
}

// alikeAs reports whether two expressions are both a T, and pass the test.
func alikeAs[T googlesql.Expr](a, b googlesql.Expr, test func(a, b T) bool) bool {
	x, isT := a.(T)
	y, alsoT := b.(T)
	return isT && alsoT && test(x, y)
}

func isConcat(e googlesql.Expr) bool {
	if call, ok := e.(*googlesql.Call); ok {
		return sameName(call.Name[0].Name, "CONCAT")
	}
	operation, ok := e.(*googlesql.Operation)
	return ok && operation.Ops[0] == googlesql.OpConcat
}

// sameLiteral takes 1 and 1.0 for the same, as both may be coerced to one type.
func sameLiteral(a, b *googlesql.Literal) bool {
	number := func(l *googlesql.Literal) (float64, bool) {
		n, err := strconv.ParseFloat(strings.Trim(l.Text, `'"`), 64)
		return n, err == nil
	}
	x, isNumber := number(a)
	y, alsoNumber := number(b)
	return isNumber && alsoNumber && x == y || a.Canonical() == b.Canonical()
}

func sameCall(a, b *googlesql.Call) bool {
	name := func(call *googlesql.Call) string {
		last := strings.ToLower(call.Name[len(call.Name)-1].Name)
		return cmp.Or(synonyms[last], last)
	}
	if len(a.Args) != len(b.Args) || name(a) != name(b) {
		return false
	}
	for i, arg := range a.Args {
		if types.Lookup(builtinName(a.Name)).TakesWord(i) && !sameName(wordOf(arg.Value), wordOf(b.Args[i].Value)) {
			return false
		}
	}
	return true
}

// isGroupingCall reports whether an expression calls GROUPING, whose argument must be a key.
func isGroupingCall(e googlesql.Expr) bool {
	call, isCall := e.(*googlesql.Call)
	return isCall && sameName(call.Name[0].Name, "GROUPING")
}
