package googlesql

func (p *parser) tryParseOrderBy() []OrderKey {
	if !p.acceptClause(kwOrder) {
		return nil
	}
	return commaList(p, &p.orderKeys, p.parseOrderKey)
}

func (p *parser) parseOrderKey() OrderKey {
	start := p.tok.pos
	value := p.parseExpr()
	ordering, _ := p.tryParseOrdering()
	return OrderKey{p.span(start), value, ordering}
}

// tryParseOrdering parses [COLLATE c] [ASC | DESC] [NULLS FIRST | LAST], and reports whether there was any.
func (p *parser) tryParseOrdering() (o Ordering, found bool) {
	start := p.tok.pos
	o.Collate = p.tryParseExprAfter(kwCollate)
	o.Desc = !p.accept(kwAsc) && p.accept(kwDesc)
	o.NullsLast = o.Desc
	if p.accept(kwNulls) {
		o.NullsLast = p.expectWord("FIRST", "LAST") == 1
	}
	return o, p.tok.pos != start
}

func (p *parser) tryParseLimit() *Limit {
	start := p.tok.pos
	if !p.accept(kwLimit) {
		return nil
	}
	limit := &Limit{Count: p.parseExpr()}
	if p.acceptWord("OFFSET") {
		limit.Offset = p.parseExpr()
	}
	limit.Span = p.span(start)
	return limit
}

// parseWindow parses a window's name, or its definition in parentheses.
func (p *parser) parseWindow() *Window {
	start := p.tok.pos
	if !p.accept(tLParen) {
		return &Window{Base: p.parseIdent(), Span: p.span(start)}
	}
	window := &Window{}
	if p.tok.kind.isName() {
		window.Base = p.parseIdent()
	}
	if p.acceptClause(kwPartition) {
		window.PartitionBy = p.parseExprs()
	}
	window.OrderBy = p.tryParseOrderBy()
	if p.at(kwRows) || p.at(kwRange) {
		window.Frame = p.parseFrame()
	}
	p.expect(tRParen)
	window.Span = p.span(start)
	return window
}

func (p *parser) parseFrame() *Frame {
	start, frame := p.tok.pos, &Frame{Range: p.at(kwRange)}
	p.next()
	between := p.accept(kwBetween)
	frame.From = p.parseBound()
	frame.To.Span = p.span(p.lastEnd)
	if between {
		p.expect(kwAnd)
		frame.To = p.parseBound()
	}
	frame.Span = p.span(start)
	return frame
}

func (p *parser) parseBound() (bound Bound) {
	start := p.tok.pos
	if p.accept(kwCurrent) {
		p.expectWord("ROW")
	} else {
		if !p.accept(kwUnbounded) {
			bound.Offset = p.parseExpr()
		}
		bound.Kind = Preceding + BoundKind(p.expectWord("PRECEDING", "FOLLOWING"))
	}
	bound.Span = p.span(start)
	return bound
}

// tryParseWindows parses WINDOW name AS window, ….
func (p *parser) tryParseWindows() (windows []NamedWindow) {
	for more := p.accept(kwWindow); more; more = p.accept(tComma) {
		name := p.parseIdent()
		p.expect(kwAs)
		windows = append(windows, NamedWindow{Name: name, Window: p.parseWindow(), Span: p.span(name.Pos)})
	}
	return windows
}
