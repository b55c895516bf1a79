package resolve

import (
	"slices"

	"github.com/dflineage/dflineage/lineage/googlesql"
	"github.com/dflineage/dflineage/lineage/types"
)

// selection is a SELECT under check.
type selection struct {
	*resolver
	*googlesql.Select
	orderBy     []googlesql.OrderKey
	from, after *scope
	o           *operands
}

// noteItems lets the scope of a select list tell which expression each column is. The list was resolved last.
func (r *resolver) noteItems(items []googlesql.SelectItem, after *scope, first int) {
	o := r.operandsSince(first)
	after.items = make([]int32, len(after.columns.columns))
	next := int32(-1)
	for i, c := range after.columns.columns {
		for ; next < 0 && len(items) > 0; items = items[1:] {
			if items[0].Star == nil {
				next = o.find(items[0].Value)
			}
		}
		if after.items[i] = -1; next >= 0 && c.rest == nil && r.visits[next].value == c.value {
			after.items[i], next = next, -1
		}
	}
}

// item returns the position in the log of the select list's item of that name, or -1.
func (s *scope) item(name string) int32 {
	if i, _ := s.columns.find(name); i >= 0 && i < len(s.items) {
		return s.items[i]
	}
	return -1
}

// checkSelect checks the clauses that were resolved from a position in the log on. after is the scope of its aliases.
func (r *resolver) checkSelect(q *googlesql.Select, orderBy []googlesql.OrderKey, after *scope, first int) {
	s := selection{r, q, orderBy, after.outer, after, r.operandsSince(first)}
	s.checkCondition(s.o.find(q.Where), "WHERE")
	having, qualify := s.o.find(q.Having), s.o.find(q.Qualify)
	s.checkTruth(having, "HAVING")
	s.checkTruth(qualify, "QUALIFY")
	for part := range r.parts(having) {
		r.refuseCall(part, windowCall, "HAVING")
	}
	for _, key := range orderBy {
		r.checkNotLiteral(key.Value, "ORDER BY")
		t := typeOf(s.keyValue(key.Value))
		r.need(t.Orderable(), key.Value, t, "ORDER BY", "order")
	}
	s.checkAliases()
	r.checkDistinctNames(len(q.Windows), func(i int) googlesql.Ident { return q.Windows[i].Name }, "window")

	var has [unknownCall + 1]bool
	for _, at := range s.o.at {
		if r.visits[at].expr != q.Where && !s.isKey(at) {
			for part := range r.parts(at) {
				has[part.call] = true
			}
		}
	}
	switch {
	case q.Qualify != nil && !has[windowCall] && !has[unknownCall]:
		r.errorf(InvalidClause, q.Qualify.Extent(), "QUALIFY",
			"QUALIFY needs a window function, there or in the select list")
	case q.GroupBy != nil || has[aggregateCall]:
		s.checkGrouped(having, qualify)
	case q.Having != nil && !has[unknownCall]:
		r.errorf(InvalidClause, q.Having.Extent(), "HAVING",
			"HAVING needs GROUP BY or an aggregate function; use WHERE")
	}
	if q.Distinct {
		s.checkDistinct()
	}
	if n := len(after.columns.columns) - len(after.columns.rests); q.As == googlesql.AsValue && n > 1 {
		r.errorf(ColumnCount, q.Items[0].Span, "SELECT", "SELECT AS VALUE has %d columns; expected 1", n)
	}
}

// checkFromless reports what a SELECT with no FROM cannot have. It was resolved from a position in the log on.
func (r *resolver) checkFromless(q *googlesql.Select, first int) {
	for _, item := range q.Items {
		if item.Star != nil && item.Value == nil {
			r.errorf(InvalidClause, item.Span, "SELECT", "SELECT * has no FROM clause")
		}
	}
	if q.Distinct {
		r.errorf(InvalidClause, q.Items[0].Span, "SELECT", "SELECT DISTINCT has no FROM clause")
	}
	if q.Where != nil {
		r.errorf(InvalidClause, q.Where.Extent(), "WHERE", "a query with WHERE has no FROM clause")
	}
	if q.GroupBy != nil {
		r.errorf(InvalidClause, q.GroupBy.Span, "GROUP BY", "a query with GROUP BY has no FROM clause")
	}
	for _, at := range r.operandsSince(first).at {
		r.checkRowwise(at, "a query with no FROM clause")
	}
}

func (s selection) isKey(at int32) bool {
	return s.GroupBy != nil && holds(s.GroupBy.Span, s.visits[at].expr)
}

// checkCondition checks the condition of a clause that sees one row at a time.
func (r *resolver) checkCondition(at int32, clause string) {
	r.checkTruth(at, clause)
	r.checkRowwise(at, clause)
}

func (r *resolver) checkTruth(at int32, clause string) {
	if at < 0 {
		return
	}
	if e, t := r.visits[at].expr, typeOf(r.visits[at].value); !types.Coerces(t, boolType) {
		r.mismatch(e.Extent(), e, t, boolType, clause, "the condition of "+clause)
	}
}

// checkNotLiteral reports a key that is a literal, and no position.
func (r *resolver) checkNotLiteral(key googlesql.Expr, clause string) {
	literal, ok := key.(*googlesql.Literal)
	if ok && literal.Kind != googlesql.IntLiteral && literal.Kind != googlesql.Placeholder {
		r.errorf(InvalidClause, literal.Span, clause,
			"a key of %s is a literal; expected a column, an expression or a position", clause)
	}
}

// checkStar reports a column that EXCEPT and REPLACE name more than once.
func (r *resolver) checkStar(star *googlesql.Star) {
	r.checkDistinctNames(len(star.Except)+len(star.Replace), func(i int) googlesql.Ident {
		if i < len(star.Except) {
			return star.Except[i]
		}
		return star.Replace[i-len(star.Except)].Name
	}, "column in EXCEPT and REPLACE")
}

// column returns the position in the output of a key that is a number or an alias, or -1.
func (s selection) column(key googlesql.Expr) int {
	if n, isPosition := integer(key); isPosition && n >= 1 && n <= s.after.columns.knownPrefix() {
		return n - 1
	}
	if name, isName := key.(*googlesql.Ident); isName {
		i, _ := s.after.columns.find(name.Name)
		return i
	}
	return -1
}

func (s selection) keyValue(key googlesql.Expr) *value {
	if i := s.column(key); i >= 0 {
		return s.after.columns.columns[i].value
	}
	return s.o.value(key)
}

// checkAliases reports the use of an alias that several different columns have.
func (s selection) checkAliases() {
	if len(s.o.at) == 0 || s.GroupBy == nil && s.Having == nil && s.Qualify == nil && len(s.orderBy) == 0 {
		return
	}
	for _, part := range s.visits[s.visits[s.o.at[0]].first:] {
		name, isName := part.expr.(*googlesql.Ident)
		if !isName || part.owner != s.after {
			continue
		}
		if _, several := s.after.columns.find(name.Name); several && slices.ContainsFunc(s.after.columns.columns,
			func(c column) bool { return sameName(c.name, name.Name) && c.value != part.value }) {
			s.errorf(DuplicateName, name.Extent(), name.Name,
				"%s is ambiguous: several columns of the select list have that name", name.Name)
		}
	}
}

func (s selection) checkGrouped(having, qualify int32) {
	g := s.newGroupedBy(s.from)
	switch {
	case s.GroupBy == nil:
	case s.GroupBy.All:
		s.groupByAll(g)
	default:
		for _, key := range s.GroupBy.Keys {
			s.groupBy(g, key.Value)
		}
	}
	for i, c := range s.after.columns.columns {
		if at := s.after.items[i]; at >= 0 {
			g.check(at, "the select list")
		} else if c.rest == nil && s.isStarredAsIs(c) && !g.has(pathOfColumn(c)) {
			star := slices.IndexFunc(s.Items, func(item googlesql.SelectItem) bool { return item.Star != nil })
			g.report(s.Items[max(star, 0)].Span, c.name, "the star")
		}
	}
	for _, item := range s.Items {
		if item.Star == nil {
			continue
		}
		for _, replacement := range item.Star.Replace {
			if at := s.o.find(replacement.Value); at >= 0 && !g.values[s.visits[at].value] {
				g.check(at, "REPLACE")
			}
		}
	}
	g.check(having, "HAVING")
	g.check(qualify, "QUALIFY")
	for _, key := range s.orderBy {
		if _, isPosition := integer(key.Value); !isPosition {
			g.check(s.o.find(key.Value), "ORDER BY")
		}
	}
}

// isStarredAsIs reports whether a column that a star gave is one of the FROM clause.
func (s selection) isStarredAsIs(c column) bool {
	i, several := s.from.columns.find(c.name)
	return i >= 0 && !several && s.from.columns.columns[i].value == c.value
}

func (s selection) groupBy(g *groupedBy, key googlesql.Expr) {
	at := int32(-1)
	if i := s.column(key); i >= 0 {
		defer settle(s.after.columns.columns[i].value)
		if at = s.after.items[i]; at < 0 {
			g.addColumn(s.after.columns.columns[i])
		}
	} else if _, isPosition := integer(key); isPosition {
		g.hasUnknownKey = true
	} else if at = s.o.find(key); at >= 0 && s.visits[at].value.role == unknown {
		g.hasUnknownKey = true // it is a fault of its own, or else no telling what
	}
	if at >= 0 {
		g.addKey(at)
		for part := range s.parts(at) {
			if part.call == aggregateCall || part.call == windowCall {
				s.refuseCall(&visit{expr: part.expr, call: part.call}, part.call, "a key of GROUP BY")
			}
		}
	}
	s.checkNotLiteral(key, "GROUP BY")
	t := typeOf(s.keyValue(key))
	s.need(t.Groupable(), key, t, "GROUP BY", "group by")
}

func (s selection) groupByAll(g *groupedBy) {
	for i, c := range s.after.columns.columns {
		switch at := s.after.items[i]; {
		case at < 0:
			g.addColumn(c)
		case s.callIn(at, aggregateCall) == nil && s.callIn(at, windowCall) == nil:
			g.addKey(at)
		}
	}
	// A key that only uses other keys, or no column, is left out, and so may have any type.
	for _, key := range g.columns {
		if t := typeOf(key.value); !t.Groupable() && len(key.names) == 1 {
			s.errorf(UnsupportedType, s.GroupBy.Span, "GROUP BY",
				"GROUP BY cannot group by %s (%s)", key.names[0].Name, t)
		}
	}
}

func (s selection) checkDistinct() {
	g := s.newGroupedBy(s.from)
	for i, c := range s.after.columns.columns {
		settle(c.value)
		at, t := s.after.items[i], typeOf(c.value)
		switch {
		case at >= 0:
			s.need(t.Groupable(), s.visits[at].expr, t, "SELECT DISTINCT", "compare")
		case c.rest == nil && !t.Groupable():
			s.errorf(UnsupportedType, s.Items[0].Span, "SELECT DISTINCT",
				"SELECT DISTINCT cannot compare %s (%s)", c.name, t)
		}
		if len(s.orderBy) > 0 && at >= 0 {
			g.addKey(at)
		} else if len(s.orderBy) > 0 {
			g.addColumn(c)
		}
	}
	for _, key := range s.orderBy {
		if part := g.ungrouped(s.o.find(key.Value)); part != nil {
			name := joinPath(namesOf(part.expr))
			s.errorf(UngroupedColumn, part.expr.Extent(), name,
				"ORDER BY uses %s, which SELECT DISTINCT does not give", name)
		}
	}
}
