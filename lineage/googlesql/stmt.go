package googlesql

// parseStmts parses statements until done reports the end of their block.
func (p *parser) parseStmts(done func() bool) (stmts []Stmt) {
	for !p.at(tEOF) && !done() {
		if p.accept(tSemicolon) {
			continue
		}
		stmts = append(stmts, p.parseStmtOrBad())
		// Only a block can have left text behind, and it is worth keeping all the same.
		if !p.atStmtEnd() && !p.atBlockEnd() {
			stmts = append(stmts, p.skipBad(p.tok.pos, p.unexpected(tSemicolon.String())))
		}
	}
	return stmts
}

func (p *parser) parseStmtOrBad() Stmt {
	start := p.tok.pos
	var stmt Stmt
	if err := p.try(func() { stmt = p.parseStmt() }); err != nil {
		return p.skipBad(start, err)
	}
	stmt.setSpan(p.span(start))
	return stmt
}

func (p *parser) parseStmt() Stmt {
	p.skipHints()
	if compound := p.tryParseCompound(); compound != nil {
		return compound
	}
	p.stmtStart = p.tok.pos
	stmt := p.parseSimpleStmt()
	if routine, ok := stmt.(*CreateRoutine); !p.atStmtEnd() && (!ok || routine.Block == nil) {
		p.fail("the end of the statement")
	}
	if alter, ok := stmt.(*AlterTable); ok {
		alter.Tokens = p.tokens(p.stmtStart)
	}
	return stmt
}

// parseSimpleStmt parses any statement but a block, a branch or a loop.
func (p *parser) parseSimpleStmt() Stmt {
	switch {
	case p.atQuery(), p.at(tLParen), p.atWord("GRAPH"):
		return &QueryStmt{Query: p.parseQuery()}
	case p.accept(kwCreate):
		return p.parseCreate()
	case p.acceptWord("INSERT"):
		return p.parseInsert()
	case p.acceptWord("UPDATE"):
		return p.parseUpdate()
	case p.acceptWord("DELETE"):
		return p.parseDelete()
	case p.accept(kwMerge):
		return p.parseMerge()
	case p.acceptWord("TRUNCATE"):
		return p.parseTruncate()
	case p.acceptWord("ALTER"):
		return p.parseAlter()
	case p.acceptWord("DROP"):
		return p.parseDrop()
	case p.acceptWord("LOAD"):
		return p.parseLoad()
	case p.acceptWord("EXPORT"):
		return p.parseExport()
	case p.acceptWord("UNDROP"):
		return p.parseOtherObject()
	case p.acceptWord("GRANT", "REVOKE"):
		for !p.atStmtEnd() && !p.accept(kwOn) { // the roles
			p.skipTerm()
		}
		return p.parseInert()
	}
	return p.parseScriptStmt()
}

// parseInert skips the rest of a statement that moves no data.
func (p *parser) parseInert() Stmt {
	p.skipClause(tEOF)
	return &Inert{Tokens: p.tokens(p.stmtStart)}
}

// transactionWords has the word of each [TransactionKind].
var transactionWords = []string{"BEGIN", "COMMIT", "ROLLBACK"}

// parseScriptStmt parses a simple statement of the procedural language.
func (p *parser) parseScriptStmt() Stmt {
	switch {
	case p.acceptWord("DECLARE"):
		return p.parseDeclare()
	case p.accept(kwSet):
		return p.parseSet()
	case p.acceptWord("CALL"):
		return &CallStmt{Call: p.parseCall(p.parsePath())}
	case p.acceptWord("EXECUTE"):
		return p.parseExecute()
	case p.acceptWord("ASSERT"):
		return p.parseAssert()
	case p.atWord(transactionWords...):
		transaction := &Transaction{Kind: TransactionKind(p.expectWord(transactionWords...))}
		p.acceptWord("TRANSACTION")
		return transaction
	case p.acceptWord("BREAK", "LEAVE"):
		return &Jump{Kind: Break, Label: p.tryParseLabel()}
	case p.acceptWord("CONTINUE", "ITERATE"):
		return &Jump{Kind: Continue, Label: p.tryParseLabel()}
	case p.acceptWord("RETURN"):
		return &Jump{Kind: Return}
	case p.acceptPhrase("RAISE", "USING", "MESSAGE"):
		p.expect(tEqual)
		return &Jump{Kind: Raise, Message: p.parseExpr()}
	case p.acceptWord("RAISE"):
		return &Jump{Kind: Raise}
	}
	p.fail("a statement")
	return nil
}

func (p *parser) parseDeclare() Stmt {
	declare := &Declare{Names: p.parseIdents()}
	if !p.at(kwDefault) {
		declare.Type = p.parseType()
	}
	declare.Value = p.tryParseExprAfter(kwDefault)
	return declare
}

func (p *parser) parseSet() Stmt {
	set := &Set{}
	switch {
	case p.at(tAtAt):
		set.System = p.parseParameter().Text[len("@@"):]
	case p.at(tLParen):
		set.Names = p.parseParenIdents()
	default:
		set.Names = p.names.of(p.parseIdent())
	}
	p.expect(tEqual)
	set.Value = p.parseExpr()
	return set
}

func (p *parser) parseExecute() Stmt {
	p.expectWord("IMMEDIATE")
	execute := &Execute{SQL: p.parseExpr()}
	if p.accept(kwInto) {
		execute.Into = p.parseIdents()
	}
	if p.accept(kwUsing) {
		execute.Using = commaList(p, &p.items, p.parseItemAs)
	}
	return execute
}

// parseAssert gives ASSERT condition [AS description] as SELECT condition.
func (p *parser) parseAssert() Stmt {
	condition := p.parseExpr()
	item := Item{Span: condition.Extent(), Value: condition}
	query := queryOf(&Select{Span: item.Span, Items: []SelectItem{{Item: item}}})
	return &QueryStmt{Use: AssertQuery, Query: query, Message: p.tryParseExprAfter(kwAs)}
}
