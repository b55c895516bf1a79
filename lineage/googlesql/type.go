package googlesql

import (
	"cmp"
	"strings"
)

var typeSynonyms = map[string]string{
	"INT": "INT64", "SMALLINT": "INT64", "INTEGER": "INT64", "BIGINT": "INT64", "TINYINT": "INT64", "BYTEINT": "INT64",
	"DECIMAL": "NUMERIC", "BIGDECIMAL": "BIGNUMERIC", "BOOLEAN": "BOOL",
}

func typeName(word string) string {
	word = strings.ToUpper(word)
	return cmp.Or(typeSynonyms[word], word)
}

func (p *parser) parseType() *Type {
	p.enter()
	start, typ := p.tok.pos, &Type{}
	switch {
	case p.at(kwArray), p.at(kwRange):
		typ.Name = typeName(p.parseField().Name)
		typ.Elem, typ.ElemAttributes = p.parseElemType()
	case p.accept(kwStruct):
		typ.Name, typ.Fields = "STRUCT", p.parseFieldTypes()
	case p.acceptWord("TABLE"):
		typ.Name, typ.Fields = "TABLE", p.parseFieldTypes()
	case p.acceptPhrase("ANY", "TABLE"):
		typ.Name = "TABLE"
	case p.accept(kwAny):
		p.expectWord("TYPE")
	case p.at(kwInterval), p.tok.kind.isName():
		typ.Name = typeName(p.parseField().Name)
		if p.at(tLParen) {
			typ.Params = parenList(p, &p.exprs, p.parseExpr)
		}
	default:
		p.fail("a type")
	}
	if p.accept(kwCollate) {
		typ.Collate = p.parsePrimary()
	}
	typ.Span = p.span(start)
	p.leave()
	return typ
}

// parseElemType parses <type attributes>.
func (p *parser) parseElemType() (elem *Type, attributes *Attributes) {
	p.expect(tLess)
	elem = p.parseType()
	if !p.atClosingAngle() {
		attributes = new(p.parseAttributes())
	}
	p.expectClosingAngle()
	return elem, attributes
}

// parseFieldTypes parses <[name] type, …>.
func (p *parser) parseFieldTypes() (fields []ColumnDef) {
	if p.at(tNotEqual) && p.text(p.tok) == "<>" {
		p.next()
		return nil
	}
	p.expect(tLess)
	for more := !p.atClosingAngle(); more; more = p.accept(tComma) {
		start, field := p.tok.pos, ColumnDef{}
		if p.tok.kind.isName() && startsType(p.peek().kind) {
			field.Name = p.parseIdent()
		}
		field.Type = p.parseType()
		field.Attributes = p.parseAttributes()
		field.Span = p.span(start)
		fields = append(fields, field)
	}
	p.expectClosingAngle()
	return fields
}

func startsType(k kind) bool {
	return k.isName() || k == kwArray || k == kwStruct || k == kwRange || k == kwInterval
}

// atClosingAngle is also true of >> and >=, whose first byte can close a type.
func (p *parser) atClosingAngle() bool { return byteAt(p.src, int(p.tok.pos)) == '>' }

func (p *parser) expectClosingAngle() {
	if !p.atClosingAngle() {
		p.fail(tGreater.String())
	}
	p.resume(p.tok.pos + 1)
}

// parseColumnDefs parses a table's or view's (column, …), and the constraints among them.
func (p *parser) parseColumnDefs() (columns []ColumnDef, constraints []Tokens) {
	p.expect(tLParen)
	for more := true; more && !p.at(tRParen); more = p.accept(tComma) {
		if !p.atConstraint() {
			columns = append(columns, p.parseColumnDef())
			continue
		}
		start := p.tok.pos
		for !p.at(tComma) && !p.at(tRParen) {
			p.skipTerm()
		}
		constraints = append(constraints, p.tokens(start))
	}
	p.expect(tRParen)
	return columns, constraints
}

func (p *parser) atConstraint() bool {
	if p.atWord("CONSTRAINT") {
		return p.isWord(p.after(p.peek()), "PRIMARY", "FOREIGN")
	}
	return p.atWord("PRIMARY", "FOREIGN") && p.isWord(p.peek(), "KEY")
}

func (p *parser) parseColumnDef() ColumnDef {
	column := ColumnDef{Name: p.parseIdent()}
	if startsType(p.tok.kind) && !p.atCall("OPTIONS") {
		column.Type = p.parseType()
	}
	column.Attributes = p.parseAttributes()
	column.Span = p.span(column.Name.Pos)
	return column
}

// parseAttributes parses the constraints, default and options that follow a column's type.
func (p *parser) parseAttributes() (a Attributes) {
	for {
		switch start := p.tok.pos; {
		case p.atCall("OPTIONS"):
			a.Options = append(a.Options, p.tryParseOptions()...)
		case p.acceptPhrase("NOT", "NULL"):
			a.NotNull = true
		case p.accept(kwDefault):
			a.Default = p.parseBinary(precBitOr) // no comparison, so that NOT NULL can follow
		case p.skipConstraint():
			a.Constraints = append(a.Constraints, p.tokens(start))
		default:
			return a
		}
	}
}

// skipConstraint skips any key, reference or GENERATED clause of a column.
func (p *parser) skipConstraint() bool {
	switch {
	case p.acceptPhrase("NOT", "ENFORCED"), p.acceptPhrase("PRIMARY", "KEY"), p.acceptWord("STORED"):
	case p.acceptWord("CONSTRAINT"):
		p.parseIdent()
	case p.acceptWord("REFERENCES"):
		p.parsePath()
		p.skipParens()
	case p.acceptWord("GENERATED"):
		if !p.acceptPhrase("BY", "DEFAULT") {
			p.acceptWord("ALWAYS")
		}
		p.expect(kwAs)
		if !p.acceptWord("IDENTITY") || p.at(tLParen) {
			p.skipParens()
		}
	default:
		return false
	}
	return true
}

func (p *parser) tryParseOptions() []Item {
	if !p.atCall("OPTIONS") {
		return nil
	}
	p.next()
	return p.parseSettings()
}

// parseSettings parses (name = value, …).
func (p *parser) parseSettings() []Item {
	p.expect(tLParen)
	mark := p.items.open()
	for more := true; more && !p.at(tRParen); more = p.accept(tComma) {
		name := p.parseField()
		p.expect(tEqual)
		p.items.add(Item{Name: name, Value: p.parseValue(), Span: p.span(name.Pos)})
	}
	p.expect(tRParen)
	return p.items.close(mark)
}
