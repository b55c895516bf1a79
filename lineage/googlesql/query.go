package googlesql

// atQuery reports whether a query that is not in parentheses starts here.
func (p *parser) atQuery() bool {
	switch p.tok.kind {
	case kwSelect, kwFrom:
		return true
	case kwWith:
		return p.peek().kind != tLParen
	case tWord:
		return p.atWord("TABLE") && p.peek().kind.isName()
	}
	return false
}

// atQueryTail reports whether what comes next can only continue a query.
func (p *parser) atQueryTail() bool {
	return p.at(kwOrder) || p.at(kwLimit) || p.at(tPipe) || p.atSetOperator() || p.atAliasBeforePipe()
}

func (p *parser) parseQuery() *Query {
	p.enter()
	start, query := p.tok.pos, &Query{}
	if p.at(kwWith) {
		query.With = p.parseWith()
	}
	if p.accept(kwFrom) {
		query.Body = p.parseFrom()
		query.Pipes = p.parsePipes()
	} else {
		term := p.tok.pos
		query.Body = p.parseQueryTerm()
		p.parseQueryTail(term, query)
	}
	p.leave()
	query.Span = p.span(start)
	return query.withoutParens()
}

// withoutParens gives (query) as query, and WITH … (body) as WITH … body.
func (q *Query) withoutParens() *Query {
	inner, ok := q.Body.(*Query)
	switch {
	case !ok || !q.endsWithBody() || q.With != nil && inner.With != nil:
		return q
	case q.With != nil:
		inner.Span, inner.With = q.Span, q.With
	}
	return inner
}

func (q *Query) endsWithBody() bool { return q.OrderBy == nil && q.Limit == nil && q.Pipes == nil }

// operand gives (SELECT …) as SELECT …, for a side of a set operation.
func operand(body QueryBody) QueryBody {
	if q, ok := body.(*Query); ok && q.With == nil && q.endsWithBody() {
		if s, ok := q.Body.(*Select); ok {
			return s
		}
	}
	return body
}

func queryOf(body QueryBody) *Query { return &Query{Span: body.Extent(), Body: body} }
func fromOf(source Source) *From    { return &From{Span: source.Extent(), First: source} }

// atAliasBeforePipe reports whether AS name |> comes next, as it may after a query in parentheses.
func (p *parser) atAliasBeforePipe() bool { return p.at(kwAs) && p.after(p.peek()).kind == tPipe }

func (p *parser) parseParenQuery() *Query {
	p.expect(tLParen)
	query := p.parseQuery()
	p.expect(tRParen)
	return query
}

// continueQuery parses the rest of a query that turned out to start with (first).
func (p *parser) continueQuery(start Pos, first *Query) *Query {
	query := &Query{Body: first}
	p.enter()
	p.parseQueryTail(start, query)
	p.leave()
	query.Span = p.span(start)
	return query
}

// parseQueryTail parses what follows the first term of a query, which began at start.
func (p *parser) parseQueryTail(start Pos, query *Query) {
	if inner, ok := query.Body.(*Query); ok && p.atAliasBeforePipe() {
		query.Body = fromOf(&Derived{Query: inner, Alias: p.tryParseAlias(), Span: p.span(start)})
	}
	var steps []SetStep
	for p.atSetOperator() {
		step := p.parseSetOperator()
		step.Right = operand(p.parseQueryTerm())
		step.End = p.lastEnd
		steps = append(steps, step)
	}
	if steps != nil {
		query.Body = &SetOperation{p.span(start), operand(query.Body), steps}
	}
	query.OrderBy = p.tryParseOrderBy()
	query.Limit = p.tryParseLimit()
	query.Pipes = p.parsePipes()
}

func (p *parser) parseQueryTerm() QueryBody {
	switch start := p.tok.pos; {
	case p.at(kwSelect):
		return p.parseSelect()
	case p.at(tLParen):
		return p.parseParenQuery()
	case p.acceptWord("TABLE"):
		return fromOf(p.newTableName(p.parsePath()))
	case p.acceptWord("GRAPH"):
		return fromOf(p.parseGraphQuery(start))
	}
	p.fail("a query")
	return nil
}

func (p *parser) parseWith() *With {
	start := p.tok.pos
	p.expect(kwWith)
	with := &With{Recursive: p.accept(kwRecursive)}
	with.Tables = p.parseCTEs()
	with.Span = Span{start, with.Tables[len(with.Tables)-1].End}
	return with
}

// parseCTEs parses name AS (query), …, where a pipe operator may follow a last comma.
func (p *parser) parseCTEs() (tables []CTE) {
	for more := true; more; more = p.accept(tComma) && !p.at(tPipe) {
		name := p.parseIdent()
		p.expect(kwAs)
		tables = append(tables, CTE{Name: name, Query: p.parseParenQuery(), Span: p.span(name.Pos)})
	}
	return tables
}

// atSetOperator tells LEFT UNION from LEFT JOIN.
func (p *parser) atSetOperator() bool {
	t := p.tok
	if t.kind == kwInner || t.kind == kwLeft || t.kind == kwFull {
		t = p.after(t)
	}
	if t.kind == kwOuter {
		t = p.after(t)
	}
	return t.kind == kwUnion || t.kind == kwIntersect || t.kind == kwExcept
}

// parseSetOperator parses a step up to its right side.
func (p *parser) parseSetOperator() SetStep {
	step := SetStep{Span: Span{Start: p.tok.pos}}
	step.Common = p.at(kwInner)
	if p.accept(kwOuter) {
		step.Keep = FullJoin
	} else {
		step.Keep = p.parseJoinKind()
	}
	switch {
	case p.accept(kwIntersect):
		step.Op = Intersect
	case p.accept(kwExcept):
		step.Op = Except
	default:
		p.expect(kwUnion)
	}
	p.skipHints()
	step.Distinct = p.expectWord("ALL", "DISTINCT") == 1
	columns := kwOn
	switch {
	case p.acceptPhrase("BY", "NAME"):
		step.ByName = true
	case p.acceptWord("CORRESPONDING"):
		step.ByName, step.Common, columns = true, step.Keep == InnerJoin, kwBy
	case p.acceptPhrase("STRICT", "CORRESPONDING"):
		step.ByName, columns = true, kwBy
	case step.Keep != InnerJoin:
		p.fail("BY NAME or CORRESPONDING")
	}
	if step.ByName && p.accept(columns) {
		step.On = p.parseParenIdents()
	}
	return step
}
