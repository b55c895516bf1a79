package resolve

import (
	"github.com/dflineage/dflineage/lineage/googlesql"
)

// visibleCTEs are the first count CTEs of a WITH clause, and then those around it.
type visibleCTEs struct {
	*withClause
	count int
}

type withClause struct {
	// names has a column for each CTE, for the sake of a record's quick search.
	names  record
	list   []cte
	around visibleCTEs
}

// cte is a common table expression.
type cte struct {
	query *googlesql.Query
	// sees and outer are the CTEs and the columns that its own query can name.
	sees  visibleCTEs
	outer *scope
	// nesting counts the subqueries around its definition.
	nesting int

	stage  cteStage
	result relation
	// start is what a recursive CTE reads as itself, before the recursion is fed back into it.
	start *relation
}

type cteStage uint8

const (
	unvisited cteStage = iota
	visiting
	seeding
	visited
)

func (r *resolver) query(q *googlesql.Query, outer *scope) relation {
	r.descend()
	visible, op, evaluation := r.ctes, r.during(nil), r.evaluation
	r.evaluation.over = nil
	defer func() {
		r.ctes, r.op, r.evaluation = visible, op, evaluation
		r.ascend()
	}()
	r.checkQuery(q)
	r.with(q.With, outer)

	var s *scope
	switch body := q.Body.(type) {
	case *googlesql.Select:
		first := len(r.visits)
		rel := r.selectFrom(body, r.from(body.From, outer, outer), q.OrderBy)
		if body.From == nil {
			r.checkFromless(body, first)
		}
		if len(q.Pipes) == 0 {
			return r.limited(rel, q.Limit)
		}
		s = r.open(rel, googlesql.Ident{}, outer)
	case *googlesql.From:
		s = r.from(body, outer, outer)
		s.steer(r.ordering(q.OrderBy, s.columns, s))
	default:
		rel := r.queryBody(body, outer)
		if len(q.Pipes)+len(q.OrderBy) == 0 {
			return r.limited(rel, q.Limit)
		}
		s = r.open(rel, googlesql.Ident{}, outer)
		s.steer(r.ordering(q.OrderBy, s.columns, s))
	}
	s.steer(r.limit(q.Limit, s.rows...))
	for _, op := range q.Pipes {
		first := len(r.visits)
		s = r.pipe(op, s)
		r.checkPipe(op, first)
	}
	return r.result(s)
}

func (r *resolver) queryBody(body googlesql.QueryBody, outer *scope) relation {
	switch body := body.(type) {
	case *googlesql.Query:
		return r.query(body, outer)
	case *googlesql.SetOperation:
		return r.setOperation(r.queryBody(body.First, outer), body.Steps, outer)
	}
	return r.query(&googlesql.Query{Body: body}, outer)
}

// with makes CTEs visible. It resolves even unused ones, as BigQuery would refuse a fault in them.
func (r *resolver) with(w *googlesql.With, outer *scope) {
	if w == nil {
		return
	}
	clause := &withClause{list: make([]cte, len(w.Tables)), around: r.ctes}
	clause.names.columns = r.columns.Make(len(w.Tables))
	r.ctes = visibleCTEs{clause, len(w.Tables)}
	for i, t := range w.Tables {
		clause.names.columns[i].name = t.Name.Name
		clause.list[i] = cte{query: t.Query, sees: visibleCTEs{clause, i}, outer: outer, nesting: r.nesting}
		if w.Recursive {
			clause.list[i].sees = r.ctes
		}
	}
	for i := range clause.list {
		r.readCTE(&clause.list[i])
	}
}

// bindTable makes a relation visible as a CTE is.
func (r *resolver) bindTable(name string, rel relation) {
	clause := &withClause{list: []cte{{stage: visited, result: rel}}, around: r.ctes}
	clause.names.add(column{name: name})
	r.ctes = visibleCTEs{clause, 1}
}

func (r *resolver) findCTE(name string) *cte {
	for visible := r.ctes; visible.withClause != nil; visible = visible.around {
		r.spend(1)
		if i, _ := visible.names.find(name); i >= 0 && i < visible.count {
			return &visible.list[i]
		}
	}
	return nil
}

func (r *resolver) readCTE(c *cte) relation {
	switch {
	case c.stage == visited:
		return c.result
	case c.start != nil:
		return *c.start
	case c.stage == seeding: // it has no base term
		return r.unknownRelation(nil)
	}
	visible := r.ctes
	r.ctes = c.sees
	defer func() { r.ctes = visible }()

	if c.stage == visiting {
		c.stage = seeding
		base := r.query(baseTerm(c.query), c.outer)
		settle(base.row)
		c.start = &relation{row: r.blend(copied, nil, base.row), isValue: base.isValue, rows: r.node(rows)}
		return *c.start
	}
	c.stage = visiting
	c.result = r.query(c.query, c.outer)
	settle(c.result.row)
	c.stage, c.result.unpacked = visited, nil
	if c.start != nil {
		r.checkRecursion(c)
		r.feed(c.start.row, c.result.row)
	}
	return c.result
}

// baseTerm returns the leftmost query of a recursive union, which gives it its columns.
func baseTerm(q *googlesql.Query) *googlesql.Query {
	base := &googlesql.Query{With: q.With, Body: q.Body}
	switch body := q.Body.(type) {
	case *googlesql.SetOperation:
		base.Body = body.First
	case *googlesql.Query:
		base.Body = baseTerm(body)
	}
	return base
}

func (r *resolver) unknownRelation(gap *Gap) relation {
	v := r.unknown(gap)
	return relation{row: r.recordValue(r.openRecord(v, AnyName, gap)), rows: r.step(scanLabel, googlesql.Span{}, v)}
}
