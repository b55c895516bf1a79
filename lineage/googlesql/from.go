package googlesql

import (
	"slices"
	"strings"
)

// parseFrom parses what follows FROM.
func (p *parser) parseFrom() *From {
	start, chain := p.tok.pos, p.openChain()
	from := &From{First: p.parseSource()}
	var waiting []int // the joins that have no condition, and can take one later
	for {
		switch at := p.tok.pos; {
		case p.accept(tComma):
			from.Joins, waiting = append(from.Joins, Join{Cross: true, Right: p.parseSource(), Span: p.span(at)}), nil
		case p.atJoin():
			join := p.parseJoin()
			if !join.Cross && join.On == nil && join.Using == nil {
				waiting = append(waiting, len(from.Joins))
			}
			from.Joins = append(from.Joins, join)
		case len(waiting) > 0 && (p.at(kwOn) || p.at(kwUsing)):
			// a JOIN b JOIN c ON x ON y means a JOIN (b JOIN c ON x) ON y.
			i := waiting[len(waiting)-1]
			join := &from.Joins[i]
			join.Right = &From{p.span(join.Right.Extent().Start), join.Right, slices.Clone(from.Joins[i+1:])}
			p.link()
			p.parseJoinCondition(join)
			from.Joins, waiting = from.Joins[:i+1], waiting[:len(waiting)-1]
		default:
			p.closeChain(chain)
			from.Span = p.span(start)
			return from
		}
	}
}

func (p *parser) atJoin() bool {
	switch p.tok.kind {
	case kwJoin, kwCross, kwRight, kwHash, kwLookup:
		return true
	case kwInner, kwLeft, kwFull:
		return !p.atSetOperator()
	}
	return false
}

func (p *parser) parseJoin() Join {
	join := Join{Span: Span{Start: p.tok.pos}}
	if join.Cross = p.accept(kwCross); !join.Cross {
		join.Kind = p.parseJoinKind()
	}
	p.acceptWord("HASH", "LOOKUP")
	p.expect(kwJoin)
	p.skipHints()
	join.Right = p.parseSource()
	join.End = p.lastEnd
	if !join.Cross {
		p.parseJoinCondition(&join)
	}
	return join
}

// parseJoinKind parses [INNER | LEFT [OUTER] | RIGHT [OUTER] | FULL [OUTER]].
func (p *parser) parseJoinKind() (side JoinKind) {
	switch {
	case p.accept(kwLeft):
		side = LeftJoin
	case p.accept(kwRight):
		side = RightJoin
	case p.accept(kwFull):
		side = FullJoin
	default:
		p.accept(kwInner)
		return InnerJoin
	}
	p.accept(kwOuter)
	return side
}

func (p *parser) parseJoinCondition(join *Join) {
	if p.accept(kwUsing) {
		join.Using = p.parseParenIdents()
	} else {
		join.On = p.tryParseExprAfter(kwOn)
	}
	join.End = p.lastEnd
}

// parseSource parses an item of a FROM clause, with the operators that follow it.
func (p *parser) parseSource() Source {
	p.enter()
	start, chain := p.tok.pos, p.openChain()
	source := p.parseSourcePrimary()
	for p.at(kwTablesample) || p.atReshape() {
		if p.at(kwTablesample) {
			source = &Sampled{Input: source, Sample: p.parseSample(), Span: p.span(start)}
		} else {
			operator, alias := p.parseReshape(), p.tryParseSourceAlias()
			source = &Reshaped{p.span(start), source, operator, alias}
		}
		p.link()
	}
	p.closeChain(chain)
	p.leave()
	return source
}

func (p *parser) parseSourcePrimary() Source {
	start := p.tok.pos
	lateral := p.accept(kwLateral)
	switch {
	case p.at(tLParen) && lateral:
		return &Derived{Lateral: true, Query: p.parseParenQuery(), Alias: p.tryParseSourceAlias(), Span: p.span(start)}
	case p.at(tLParen):
		return p.parseParenSource()
	case p.at(kwUnnest):
		return p.finishUnnest(start, p.parseUnnestArray())
	case p.atCall("GRAPH_TABLE"):
		return p.parseGraphTable()
	}
	name := p.tryParsePath()
	switch {
	case name == nil:
		p.fail("a table")
	case p.at(tLParen):
		return &TableCall{Call: p.parseCall(name), Alias: p.tryParseSourceAlias(), Span: p.span(start)}
	case p.at(tLBracket):
		p.reach(p.depth + len(name))
		return p.finishUnnest(start, p.parsePostfix(name[0].Pos, p.fieldPath(name)))
	}
	return p.finishTableName(name)
}

// parseParenSource parses a query or a join in parentheses. Which one ((SELECT …) opens is known
// only from what follows it.
func (p *parser) parseParenSource() Source {
	start := p.tok.pos
	p.expect(tLParen)
	var query *Query
	if p.atQuery() {
		query = p.parseQuery()
	} else {
		from := p.parseFrom()
		derived, ok := from.First.(*Derived)
		switch alone := ok && from.Joins == nil; {
		case alone && derived.Alias.Name == "" && !derived.Lateral:
			query = derived.Query
		case alone && p.at(tPipe):
			query = &Query{Body: from, Pipes: p.parsePipes(), Span: p.span(from.Start)}
		default:
			p.expect(tRParen)
			return p.finishParenFrom(start, from)
		}
		if p.atQueryTail() {
			query = p.continueQuery(from.Start, query)
		}
	}
	p.expect(tRParen)
	return &Derived{Query: query, Alias: p.tryParseSourceAlias(), Span: p.span(start)}
}

// finishParenFrom parses any alias after (from), which makes it a subquery.
func (p *parser) finishParenFrom(start Pos, from *From) Source {
	if alias := p.tryParseSourceAlias(); alias.Name != "" {
		return &Derived{Span: p.span(start), Query: queryOf(from), Alias: alias}
	}
	return from
}

// newTableName makes a table of the path that has just been consumed.
func (p *parser) newTableName(name Path) *TableName {
	table := p.tables.New(TableName{Span: name.Extent(), Name: name})
	if len(name) > 1 {
		lastTwo := p.src[min(name[len(name)-2].Pos+1, p.lastEnd):p.lastEnd]
		table.Quoted = strings.Count(lastTwo, "`") == 1 && strings.HasSuffix(lastTwo, "`")
	}
	return table
}

// finishTableName parses what follows the name of a table.
func (p *parser) finishTableName(name Path) *TableName {
	table := p.newTableName(name)
	p.skipHints()
	table.Alias = p.tryParseSourceAlias()
	table.Offset = p.tryParseOffset()
	if table.AsOf = p.tryParseSystemTime(); table.AsOf != nil && table.Alias.Name == "" {
		table.Alias = p.tryParseSourceAlias()
	}
	table.End = p.lastEnd
	return table
}

func (p *parser) tryParseSystemTime() Expr {
	if !p.accept(kwFor) {
		return nil
	}
	if !p.acceptPhrase("SYSTEM", "TIME") {
		p.expectWord("SYSTEM_TIME")
	}
	p.expect(kwAs, kwOf)
	return p.parseExpr()
}

// parseUnnestArray parses UNNEST(array).
func (p *parser) parseUnnestArray() Expr {
	p.expect(kwUnnest)
	return p.parseParenExpr()
}

func (p *parser) finishUnnest(start Pos, array Expr) *Unnest {
	p.skipHints()
	return &Unnest{Array: array, Alias: p.tryParseSourceAlias(), Offset: p.tryParseOffset(), Span: p.span(start)}
}

// tryParseOffset parses WITH OFFSET [[AS] name].
func (p *parser) tryParseOffset() Ident {
	pos := p.tok.pos
	if !p.at(kwWith) || !p.acceptPhrase("WITH", "OFFSET") {
		return Ident{}
	}
	if alias := p.tryParseSourceAlias(); alias.Name != "" {
		return alias
	}
	return Ident{pos, p.lastEnd, "offset"}
}

// tryParseSourceAlias is tryParseAlias, but leaves the word that starts a PIVOT or the like.
func (p *parser) tryParseSourceAlias() Ident {
	if p.atReshape() {
		return Ident{}
	}
	return p.tryParseAlias()
}

func (p *parser) parseSample() *Sample {
	start := p.tok.pos
	p.expect(kwTablesample)
	sample := &Sample{Method: p.parseKeyword()}
	p.expect(tLParen)
	sample.Size = p.parseExpr()
	sample.Rows = p.expectWord("PERCENT", "ROWS") == 1
	p.expect(tRParen)
	if p.acceptWord("REPEATABLE") {
		sample.Seed = p.parseParenExpr()
	}
	sample.Span = p.span(start)
	return sample
}
