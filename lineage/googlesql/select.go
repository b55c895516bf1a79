package googlesql

func (p *parser) parseSelect() *Select {
	s := p.parseSelectList()
	if p.accept(kwFrom) {
		s.From = p.parseFrom()
	}
	s.Where = p.tryParseExprAfter(kwWhere)
	s.GroupBy = p.tryParseGroupBy()
	s.Having = p.tryParseExprAfter(kwHaving)
	s.Qualify = p.tryParseExprAfter(kwQualify)
	s.Windows = p.tryParseWindows()
	s.End = p.lastEnd
	return s
}

// parseSelectList parses a SELECT up to its FROM.
func (p *parser) parseSelectList() *Select {
	s := p.selects.New(Select{Span: Span{Start: p.tok.pos}})
	p.expect(kwSelect)
	p.skipHints()
	s.Privacy = p.tryParsePrivacy()
	s.Distinct = !p.accept(kwAll) && p.accept(kwDistinct)
	if p.accept(kwAs) {
		s.As = AsValue
		if p.at(kwStruct) {
			s.As = AsStruct
		}
		p.expectWord("STRUCT", "VALUE")
	}
	s.Items = p.parseSelectItems(p.parseSelectItem)
	return s
}

var privacyKinds = []string{"DIFFERENTIAL_PRIVACY", "AGGREGATION_THRESHOLD", "ANONYMIZATION"}

func (p *parser) tryParsePrivacy() *Privacy {
	if !p.atPair(kwWith, tWord) {
		return nil
	}
	start := p.tok.pos
	p.next()
	sort := privacyKinds[p.expectWord(privacyKinds...)]
	return &Privacy{Kind: sort, Options: p.tryParseOptions(), Span: p.span(start)}
}

func (p *parser) parseSelectItems(parse func() SelectItem) []SelectItem {
	mark := p.selectItems.open()
	for more := true; more; more = p.acceptListComma() {
		p.selectItems.add(parse())
	}
	return p.selectItems.close(mark)
}

// acceptListComma consumes any comma in a list that may end with one, and reports whether the list goes on.
func (p *parser) acceptListComma() bool {
	if !p.accept(tComma) {
		return false
	}
	switch p.tok.kind {
	case kwFrom, tRParen, tSemicolon, tEOF, kwWindow, kwGroup, kwWhere:
		return false
	}
	return !p.atQueryTail()
}

func (p *parser) parseSelectItem() (item SelectItem) {
	start := p.tok.pos
	if !p.at(tStar) {
		item.Value = p.parseExpr()
	}
	if item.Value == nil || p.accept(tDot) {
		item.Star = p.parseStar()
	} else {
		item.Name = p.tryParseAlias()
	}
	item.Span = p.span(start)
	return item
}

func (p *parser) parseStar() *Star {
	start, star := p.tok.pos, &Star{}
	p.expect(tStar)
	if p.atPair(kwExcept, tLParen) {
		p.next()
		star.Except = p.parseParenIdents()
	}
	if p.acceptWord("REPLACE") {
		star.Replace = parenList(p, &p.items, func() Item {
			start := p.tok.pos
			value := p.parseExpr()
			p.accept(kwAs)
			return Item{Value: value, Name: p.parseIdent(), Span: p.span(start)}
		})
	}
	star.Span = p.span(start)
	return star
}
