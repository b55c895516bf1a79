package googlesql

// parseGraphTable parses GRAPH_TABLE(graph …) [[AS] alias].
func (p *parser) parseGraphTable() *TableCall {
	start := p.tok.pos
	p.next()
	p.expect(tLParen)
	table := p.parseGraphQuery(start)
	p.expect(tRParen)
	table.Alias = p.tryParseSourceAlias()
	table.End = p.lastEnd
	return table
}

// parseGraphQuery parses a graph's name and the GQL after it, as a call of GRAPH_TABLE. Of the GQL
// it understands only the names of the output columns.
func (p *parser) parseGraphQuery(start Pos) *TableCall {
	name := Path{{p.tok.pos, p.tok.pos, "GRAPH_TABLE"}}
	path := p.parsePath()
	graph := Item{Span: path.Extent(), Value: &TableArg{Span: path.Extent(), Name: path}}
	gql := p.tok.pos
	var columns []Item
	for !p.atStmtEnd() && !p.at(tRParen) {
		switch {
		case p.accept(tDot):
			p.parseField()
		case p.acceptWord("RETURN"):
			columns = p.parseGraphColumns()
		case p.atCall("COLUMNS"):
			p.next()
			p.next()
			columns = p.parseGraphColumns()
			p.expect(tRParen)
		default:
			p.skipTerm()
		}
	}
	call := &Call{Span: p.span(start), Name: name, Args: append([]Item{graph}, columns...)}
	return &TableCall{Span: call.Span, Call: call, GQL: p.tokens(gql)}
}

func (p *parser) parseGraphColumns() (columns []Item) {
	p.acceptWord("ALL", "DISTINCT")
	for more := true; more; more = p.accept(tComma) {
		start := p.tok.pos
		name := p.parseGraphColumn()
		columns = append(columns, Item{Span: p.span(min(start, p.lastEnd)), Name: name})
	}
	return columns
}

// parseGraphColumn skips an expression of GQL, and returns its alias or the name that it ends with.
func (p *parser) parseGraphColumn() (name Ident) {
	if p.tok.kind.isName() {
		name = p.parseIdent()
	}
	for !p.atStmtEnd() && !p.at(tRParen) && !p.at(tComma) && !p.atQueryTail() &&
		!p.atWord("GROUP", "OFFSET", "SKIP", "NEXT") {
		if p.acceptFieldDot() || p.accept(kwAs) {
			name = p.parseField()
		} else {
			name = Ident{}
			p.skipTerm()
		}
	}
	return name
}
