package googlesql

// parseCall parses a call from its parenthesis on.
func (p *parser) parseCall(name Path) *Call { return p.finishCall(name[0].Pos, name, p.items.open()) }

// parseChainedCall parses receiver.name(…) from its parenthesis on.
func (p *parser) parseChainedCall(start Pos, receiver Expr, name Path) *Call {
	args := p.items.open()
	p.items.add(Item{Span: receiver.Extent(), Value: receiver})
	return p.finishCall(start, name, args)
}

// finishCall parses the rest of a call whose list of arguments is open at args.
func (p *parser) finishCall(start Pos, name Path, args int) *Call {
	p.expect(tLParen)
	call := p.calls.New(Call{Name: name, Distinct: p.accept(kwDistinct)})
	var aliased []int
	more := !p.at(tRParen) && !p.atModifier()
	if more && p.items.open() == args && p.accept(tStar) {
		call.Star, more = true, p.accept(tComma)
	}
	for ; more; more = p.accept(tComma) {
		arg, isAliased := p.parseArgument()
		if isAliased {
			aliased = append(aliased, p.items.open()-args)
		}
		p.items.add(arg)
	}
	call.Args = p.items.close(args)
	if !p.at(tRParen) || aliased != nil {
		call.Modifiers = p.parseModifiers()
		call.Modifiers.Aliased = aliased
	}
	p.expect(tRParen)
	p.skipHints()
	if p.accept(kwOver) {
		call.Over = p.parseWindow()
	}
	call.Span = p.span(start)
	return call
}

// parseArgument parses value, name => value, or value AS name, which it reports.
func (p *parser) parseArgument() (arg Item, aliased bool) {
	start := p.tok.pos
	arg.Value = p.parseArgumentValue()
	if name, ok := arg.Value.(*Ident); ok && p.accept(tFatArrow) {
		arg.Name, arg.Value = *name, p.parseArgumentValue()
	} else if p.accept(kwAs) {
		arg.Name, aliased = p.parseIdent(), true
	}
	arg.Span = p.span(start)
	return arg, aliased
}

// parseArgumentValue parses an expression, a lambda, or what only a table function takes.
func (p *parser) parseArgumentValue() Expr {
	if p.at(tWord) && p.atWord("TABLE", "MODEL", "CONNECTION", "DESCRIPTOR") {
		if arg := p.tryParseTableArgument(); arg != nil {
			return arg
		}
	}
	start := p.tok
	value := p.parseValue()
	if !p.accept(tArrow) {
		return value
	}
	params := lambdaParams(value)
	if params == nil {
		panic(&Error{Pos: start.pos, Message: `expected the names of a lambda's parameters before "->"`})
	}
	return &Lambda{Params: params, Body: p.parseExpr(), Span: p.span(start.pos)}
}

// parseValue parses an expression or DEFAULT.
func (p *parser) parseValue() Expr {
	if start := p.tok.pos; p.accept(kwDefault) {
		return p.placeholderFrom(start)
	}
	return p.parseExpr()
}

// lambdaParams returns the names in x or (x, y), or nil for any other expression.
func lambdaParams(x Expr) (params []Ident) {
	fields := []Item{{Value: x}}
	if tuple, ok := x.(*Struct); ok && tuple.Tuple {
		fields = tuple.Fields
	}
	for _, field := range fields {
		name, ok := field.Value.(*Ident)
		if !ok {
			return nil
		}
		params = append(params, *name)
	}
	return params
}

// tryParseTableArgument parses TABLE t, MODEL m, CONNECTION c or DESCRIPTOR(…). Each of those words
// can also be a column.
func (p *parser) tryParseTableArgument() Expr {
	start, next := p.tok.pos, p.peek().kind
	switch {
	case next == tLParen && p.acceptWord("DESCRIPTOR"):
		p.skipTerm()
	case next == kwDefault && p.acceptWord("CONNECTION"):
		p.next()
	case !next.isName():
		return nil
	case p.acceptWord("MODEL"):
		return &TableArg{Name: p.parsePath(), Model: true, Span: p.span(start)}
	case p.acceptWord("TABLE"):
		name := p.parsePath()
		if !p.at(tLParen) {
			return &TableArg{Span: p.span(start), Name: name}
		}
		p.enter()
		call := p.parseCall(name)
		p.leave()
		return &Subquery{Span: p.span(start), Query: queryOf(fromOf(&TableCall{Span: call.Span, Call: call}))}
	case p.acceptWord("CONNECTION"):
		p.parsePath()
	default:
		return nil
	}
	return p.placeholderFrom(start)
}

// placeholderFrom makes a placeholder of the tokens that were consumed since start.
func (p *parser) placeholderFrom(start Pos) *Literal {
	return &Literal{p.span(start), Placeholder, string(p.tokens(start))}
}

func (p *parser) atModifier() bool {
	switch p.tok.kind {
	case kwIgnore, kwRespect, kwWhere, kwGroup, kwHaving, kwOrder, kwLimit:
		return true
	}
	return false
}

// parseModifiers parses the clauses that end an aggregate's arguments.
func (p *parser) parseModifiers() *Modifiers {
	start, m := p.tok.pos, &Modifiers{}
	if p.at(kwIgnore) || p.at(kwRespect) {
		m.Nulls = IgnoreNulls + NullHandling(p.expectWord("IGNORE", "RESPECT"))
		p.expect(kwNulls)
	}
	m.Where = p.tryParseExprAfter(kwWhere)
	if m.GroupBy = p.tryParseGroupBy(); m.GroupBy != nil {
		m.Having = p.tryParseExprAfter(kwHaving)
	}
	if p.accept(kwHaving) {
		m.Min = p.expectWord("MAX", "MIN") == 1
		m.Extreme = p.parseExpr()
	}
	if p.acceptWord("CLAMPED") {
		p.expect(kwBetween)
		m.Low, m.High = p.parseBounds()
	}
	m.OrderBy = p.tryParseOrderBy()
	m.Limit = p.tryParseLimit()
	m.Span = p.span(start)
	return m
}
