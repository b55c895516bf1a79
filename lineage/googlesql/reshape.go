package googlesql

// atReshape reports whether PIVOT, UNPIVOT or MATCH_RECOGNIZE comes next, as an operator and not an alias.
func (p *parser) atReshape() bool {
	if !p.at(tWord) || !p.atWord("PIVOT", "UNPIVOT", "MATCH_RECOGNIZE") {
		return false
	}
	next := p.peek()
	return next.kind == tLParen || p.isWord(next, "INCLUDE", "EXCLUDE")
}

func (p *parser) parseReshape() (operator Pipe) {
	start := p.tok.pos
	switch p.expectWord("PIVOT", "UNPIVOT", "MATCH_RECOGNIZE") {
	case 0:
		operator = p.parsePivot()
	case 1:
		operator = p.parseUnpivot()
	default:
		operator = p.parseMatchRecognize()
	}
	operator.setSpan(p.span(start))
	return operator
}

func (p *parser) parsePivot() *Pivot {
	pivot := &Pivot{}
	p.expect(tLParen)
	pivot.Aggregates = commaList(p, &p.items, p.parseItem)
	p.expect(kwFor)
	pivot.For = p.parseBinary(precBitOr)
	p.expect(kwIn)
	pivot.In = parenList(p, &p.items, p.parseItem)
	p.expect(tRParen)
	return pivot
}

func (p *parser) parseUnpivot() *Unpivot {
	unpivot := &Unpivot{IncludeNulls: p.atWord("INCLUDE")}
	if p.acceptWord("INCLUDE", "EXCLUDE") {
		p.expect(kwNulls)
	}
	p.expect(tLParen)
	if p.at(tLParen) {
		unpivot.Values = p.parseParenIdents()
	} else {
		unpivot.Values = p.names.of(p.parseIdent())
	}
	p.expect(kwFor)
	unpivot.Label = p.parseIdent()
	p.expect(kwIn, tLParen)
	for more := true; more; more = p.accept(tComma) {
		unpivot.In = append(unpivot.In, p.parseUnpivotColumns())
	}
	p.expect(tRParen, tRParen)
	return unpivot
}

// parseUnpivotColumns parses column or (column, …), then [[AS] label].
func (p *parser) parseUnpivotColumns() (in UnpivotColumns) {
	start := p.tok.pos
	if p.at(tLParen) {
		in.Columns = parenList(p, &p.exprs, p.parseColumnPath)
	} else {
		in.Columns = p.exprs.of(p.parseColumnPath())
	}
	if p.accept(kwAs) || p.at(tString) || p.at(tInt) {
		in.Label = p.parseUnary()
	}
	in.Span = p.span(start)
	return in
}

// parseColumnPath parses a column or a part of one. Unlike an expression, it never takes
// date 'label' for a literal.
func (p *parser) parseColumnPath() Expr {
	start, chain := p.tok.pos, p.openChain()
	x := p.parsePostfix(start, p.idents.New(p.parseIdent()))
	p.closeChain(chain)
	return x
}

func (p *parser) parseMatchRecognize() *MatchRecognize {
	p.expect(tLParen)
	match := &MatchRecognize{}
	if p.acceptClause(kwPartition) {
		match.PartitionBy = p.parseExprs()
	}
	match.OrderBy = p.tryParseOrderBy()
	p.expectWord("MEASURES")
	match.Measures = commaList(p, &p.items, p.parseItem)
	p.acceptPhrase("ONE", "ROW", "PER", "MATCH")
	if p.acceptPhrase("AFTER", "MATCH", "SKIP") && !p.acceptPhrase("PAST", "LAST", "ROW") {
		if match.Overlaps = p.acceptPhrase("TO", "NEXT", "ROW"); !match.Overlaps {
			p.fail("PAST LAST ROW or TO NEXT ROW")
		}
	}
	p.expectWord("PATTERN")
	pattern := p.tok.pos
	p.skipParens()
	match.Pattern = p.tokens(pattern)
	p.expect(kwDefine)
	match.Define = commaList(p, &p.items, p.parseDefinition)
	match.Options = p.tryParseOptions()
	p.expect(tRParen)
	return match
}
