package googlesql

import (
	"slices"
	"strings"
)

// parsePrimary parses an operand, up to any field, subscript or chained call on it.
func (p *parser) parsePrimary() Expr {
	switch start := p.tok.pos; p.tok.kind {
	case tWord, tQuoted:
		return p.parseNamed()
	case tInt:
		return p.parseLiteral(IntLiteral)
	case tFloat:
		return p.parseLiteral(FloatLiteral)
	case tString:
		return p.parseLiteral(StringLiteral)
	case tBytes:
		return p.parseLiteral(BytesLiteral)
	case kwNull:
		return p.parseLiteral(NullLiteral)
	case kwTrue, kwFalse:
		return p.parseLiteral(BoolLiteral)
	case tQuestion:
		return p.parseLiteral(Placeholder)
	case tAt, tAtAt:
		return p.parseParameter()
	case tDot:
		if isDigit(byteAt(p.src, int(p.tok.end))) {
			p.tok = scanNumber(p.src, int(p.tok.pos))
			return p.parsePrimary()
		}
	case tLParen:
		return p.parseParenthesized()
	case tLBracket, kwArray:
		return p.parseArray()
	case kwStruct:
		return p.parseStruct()
	case kwCase:
		return p.parseCase()
	case kwCast:
		p.next()
		return p.parseCast(start, false)
	case kwExtract:
		return p.parseExtract()
	case kwInterval:
		return p.parseInterval()
	case kwExists:
		p.next()
		p.skipHints()
		return &Subquery{Kind: ExistsSubquery, Query: p.parseParenQuery(), Span: p.span(start)}
	case kwWith:
		if p.peek().kind == tLParen {
			return p.parseLet()
		}
	default:
		if p.atPair(kwRange, tLess) {
			return p.parseTypedLiteral(p.parseType())
		}
		if p.tok.kind.isFunctionName() && p.peek().kind == tLParen {
			return p.parseCall(p.names.of(p.parseField()))
		}
	}
	p.fail("an expression")
	return nil
}

// parseLiteral parses a literal of one token, or a run of adjacent strings.
func (p *parser) parseLiteral(sort LiteralKind) *Literal {
	first := p.tok
	for p.next(); p.at(first.kind) && (sort == StringLiteral || sort == BytesLiteral); {
		if p.tok.pos == p.lastEnd { // 'it''s', which other dialects take for an escape
			p.fail("a space between two strings")
		}
		p.next()
	}
	return p.literalFrom(first.pos, sort)
}

// literalFrom makes a literal of all that was consumed since start.
func (p *parser) literalFrom(start Pos, sort LiteralKind) *Literal {
	span := p.span(start)
	return p.literals.New(Literal{span, sort, p.src[start:span.End]})
}

// parseParameter parses @name or @@dotted.name.
func (p *parser) parseParameter() *Literal {
	first := p.tok
	p.next()
	p.parseField()
	for first.kind == tAtAt && p.acceptFieldDot() {
		p.parseField()
	}
	return p.literalFrom(first.pos, Placeholder)
}

// parseNamed parses what starts with a name: a column, a path, a call or a literal with its type.
// A bare path before a parenthesis is a function's name, never the start of a chained call.
func (p *parser) parseNamed() Expr {
	first := p.tok
	name := p.parseIdent()
	switch {
	case p.at(tLParen) && p.isWord(first, "SAFE_CAST"):
		return p.parseCast(first.pos, true)
	case p.at(tString) && p.isWord(first,
		"DATE", "TIMESTAMP", "DATETIME", "TIME", "JSON", "NUMERIC", "BIGNUMERIC", "DECIMAL", "BIGDECIMAL"):
		return p.parseTypedLiteral(&Type{Span: name.Extent(), Name: typeName(name.Name)})
	case !p.at(tDot) && !p.at(tLParen):
		if isNiladic(p.text(first)) {
			return &Call{Span: name.Extent(), Name: p.names.of(name)}
		}
		return p.idents.New(name)
	}
	mark := p.names.open()
	p.names.add(name)
	for p.at(tDot) {
		next := p.peek()
		if next.kind == tStar || next.kind == tLParen {
			break
		}
		p.tok = next
		p.names.add(p.parseField())
		p.link()
	}
	if p.at(tLParen) {
		return p.parseCall(p.closeFunctionName(mark))
	}
	x := p.fieldPath(p.names.stack[mark:])
	p.names.drop(mark)
	return x
}

// isNiladic reports whether a word is a call even without parentheses. A column of that name needs backticks.
func isNiladic(word string) bool {
	const prefix = "current_"
	return len(word) > len(prefix) && strings.EqualFold(word[:len(prefix)], prefix) &&
		slices.Contains([]string{"date", "time", "datetime", "timestamp"}, strings.ToLower(word[len(prefix):]))
}

// fieldPath makes the expression a.b.c.
func (p *parser) fieldPath(names []Ident) Expr {
	var x Expr = p.idents.New(names[0])
	for _, field := range names[1:] {
		x = p.dots.New(Dot{Span{names[0].Pos, field.End}, x, field})
	}
	return x
}

// closeFunctionName ends a list of names as a path, splitting those that were quoted together.
func (p *parser) closeFunctionName(mark int) Path {
	names := p.names.close(mark)
	for _, name := range names {
		if p.src[name.Pos] == '`' && strings.ContainsAny(name.Name, ".:") {
			return p.splitNames(names)
		}
	}
	return names
}

func (p *parser) splitNames(names []Ident) Path {
	mark := p.names.open()
	for _, name := range names {
		if !p.addSplit(name) {
			panic(&Error{Pos: name.Pos, Message: "a part of the function's name is empty"})
		}
	}
	return p.closePath(mark)
}

func (p *parser) parseTypedLiteral(typ *Type) Expr {
	if !p.at(tString) {
		p.fail(tString.String())
	}
	return &Cast{Literal: true, X: p.parseLiteral(StringLiteral), Type: typ, Span: p.span(typ.Start)}
}

// parseArray parses ARRAY(query) or [ARRAY[<type>]][elements].
func (p *parser) parseArray() Expr {
	start := p.tok.pos
	if p.accept(kwArray) && p.at(tLParen) {
		return &Subquery{Kind: ArraySubquery, Query: p.parseParenQuery(), Span: p.span(start)}
	}
	array := &Array{}
	if p.at(tLess) {
		array.Elem, _ = p.parseElemType()
	}
	p.expect(tLBracket)
	if !p.at(tRBracket) {
		array.Elems = p.parseExprs()
	}
	p.expect(tRBracket)
	array.Span = p.span(start)
	return array
}

func (p *parser) parseStruct() Expr {
	start, record := p.tok.pos, &Struct{}
	if p.peek().kind == tLParen {
		p.next()
	} else {
		record.Type = p.parseType()
	}
	p.expect(tLParen)
	if !p.at(tRParen) {
		record.Fields = commaList(p, &p.items, p.parseItemAs)
	}
	p.expect(tRParen)
	record.Span = p.span(start)
	return record
}

// parseItem parses expression [[AS] name].
func (p *parser) parseItem() Item {
	start := p.tok.pos
	return Item{Value: p.parseExpr(), Name: p.tryParseAlias(), Span: p.span(start)}
}

// parseItemAs parses expression [AS name].
func (p *parser) parseItemAs() Item {
	start := p.tok.pos
	item := Item{Value: p.parseExpr()}
	if p.accept(kwAs) {
		item.Name = p.parseIdent()
	}
	item.Span = p.span(start)
	return item
}

// parseDefinition parses name AS expression.
func (p *parser) parseDefinition() Item {
	name := p.parseIdent()
	p.expect(kwAs)
	return Item{Name: name, Value: p.parseExpr(), Span: p.span(name.Pos)}
}

func (p *parser) parseCase() Expr {
	start, c := p.tok.pos, &Case{}
	p.expect(kwCase)
	if !p.at(kwWhen) {
		c.Operand = p.parseExpr()
	}
	mark := p.exprs.open()
	for more := true; more; more = p.at(kwWhen) {
		p.expect(kwWhen)
		p.exprs.add(p.parseExpr())
		p.expect(kwThen)
		p.exprs.add(p.parseExpr())
	}
	pairs := p.exprs.stack[mark:]
	c.When, c.Then = p.exprs.slab.Make(len(pairs)/2), p.exprs.slab.Make(len(pairs)/2)
	for i := range c.When {
		c.When[i], c.Then[i] = pairs[2*i], pairs[2*i+1]
	}
	p.exprs.drop(mark)
	c.Else = p.tryParseExprAfter(kwElse)
	p.expect(kwEnd)
	c.Span = p.span(start)
	return c
}

// parseCast parses what follows CAST or SAFE_CAST.
func (p *parser) parseCast(start Pos, safe bool) Expr {
	p.expect(tLParen)
	cast := &Cast{Safe: safe, X: p.parseExpr()}
	p.expect(kwAs)
	cast.Type = p.parseType()
	if p.acceptWord("FORMAT") {
		cast.Format, cast.Zone = p.parseExpr(), p.tryParseTimeZone()
	}
	p.expect(tRParen)
	cast.Span = p.span(start)
	return cast
}

func (p *parser) parseExtract() Expr {
	start := p.tok.pos
	p.expect(kwExtract, tLParen)
	extract := &Extract{Part: p.parseKeyword()}
	if p.accept(tLParen) {
		extract.Weekday = p.parseKeyword()
		p.expect(tRParen)
	}
	p.expect(kwFrom)
	extract.X = p.parseExpr()
	extract.Zone = p.tryParseTimeZone()
	p.expect(tRParen)
	extract.Span = p.span(start)
	return extract
}

func (p *parser) tryParseTimeZone() Expr {
	if !p.acceptPhrase("AT", "TIME", "ZONE") {
		return nil
	}
	return p.parseExpr()
}

func (p *parser) parseInterval() Expr {
	start := p.tok.pos
	p.expect(kwInterval)
	interval := &Interval{X: p.parseExpr(), Unit: p.parseKeyword()}
	if p.accept(kwTo) {
		interval.To = p.parseKeyword()
	}
	interval.Span = p.span(start)
	return interval
}

func (p *parser) parseLet() Expr {
	start := p.tok.pos
	p.expect(kwWith, tLParen)
	mark := p.items.open()
	for more := true; more; more = p.tok.kind.isName() && p.peek().kind == kwAs {
		p.items.add(p.parseDefinition())
		p.expect(tComma)
	}
	let := &Let{Bindings: p.items.close(mark)}
	let.Body = p.parseExpr()
	p.expect(tRParen)
	let.Span = p.span(start)
	return let
}
