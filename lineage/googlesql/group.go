package googlesql

import "slices"

// parseGroupBy parses the keys after GROUP BY, which began at start. After each element it calls more
// with the position of the element's first key.
func (p *parser) parseGroupBy(start Pos, parseKey func() Item, more func(key int) bool) *GroupBy {
	keys, mark := p.items.open(), p.groupings.open()
	for goesOn := true; goesOn; {
		first := p.items.open() - keys
		p.groupings.add(p.parseGrouping(keys, parseKey))
		goesOn = more(first)
	}
	group := &GroupBy{Span: p.span(start), Keys: p.items.close(keys)}
	if slices.ContainsFunc(p.groupings.stack[mark:], func(g Grouping) bool { return g.Kind != GroupingKey }) {
		group.Groupings = p.groupings.close(mark)
	}
	p.groupings.drop(mark)
	return group
}

// tryParseGroupBy parses the GROUP BY of a SELECT or a call.
func (p *parser) tryParseGroupBy() *GroupBy {
	switch start := p.tok.pos; {
	case !p.acceptClause(kwGroup):
		return nil
	case p.accept(kwAll):
		return &GroupBy{Span: p.span(start), All: true}
	default:
		return p.parseGroupBy(start, p.parseItemAs, func(int) bool { return p.accept(tComma) })
	}
}

// parseGrouping parses an element of GROUP BY, adding its keys to the list that is open at keys.
func (p *parser) parseGrouping(keys int, parseKey func() Item) (g Grouping) {
	start := p.tok.pos
	switch {
	case p.atPair(tLParen, tRParen):
		p.skipTerm()
		return Grouping{Span: p.span(start), Kind: GroupingList}
	case p.accept(kwRollup):
		g.Kind = Rollup
	case p.accept(kwCube):
		g.Kind = Cube
	case p.at(kwGrouping) && p.acceptPhrase("GROUPING", "SETS"):
		g.Kind = GroupingSets
	default:
		return p.addGroupKey(keys, parseKey())
	}
	p.enter()
	g.Elems = parenList(p, &p.groupings, func() Grouping { return p.parseGrouping(keys, p.parseItemAs) })
	p.leave()
	g.Span = p.span(start)
	return g
}

// addGroupKey adds a key, or those of (a, b), to the list that is open at keys.
func (p *parser) addGroupKey(keys int, key Item) Grouping {
	add := func(key Item) Grouping {
		p.items.add(key)
		return Grouping{Span: key.Span, Key: p.items.open() - keys - 1}
	}
	tuple, ok := key.Value.(*Struct)
	if !ok || !tuple.Tuple || key.Name.Name != "" {
		return add(key)
	}
	list := Grouping{Span: key.Span, Kind: GroupingList}
	for _, field := range tuple.Fields {
		list.Elems = append(list.Elems, add(field))
	}
	return list
}
