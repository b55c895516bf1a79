package googlesql

// parseSignature parses [IF NOT EXISTS] name(parameters).
func (p *parser) parseSignature(routine *CreateRoutine) {
	routine.IfNotExists = p.acceptIfNotExists()
	routine.Name = p.parsePath()
	p.expect(tLParen)
	for more := !p.at(tRParen); more; more = p.accept(tComma) {
		routine.Params = append(routine.Params, p.parseParam())
	}
	p.expect(tRParen)
}

// parseParam parses [IN | OUT | INOUT] name type [NOT AGGREGATE].
func (p *parser) parseParam() (param ColumnDef) {
	start := p.tok.pos
	if p.atWord("OUT", "INOUT") && p.peek().kind.isName() { // or a parameter named out, if no type follows
		if third := p.after(p.peek()).kind; startsType(third) || third == kwAny {
			param.Mode = OutParam + ParamMode(p.expectWord("OUT", "INOUT"))
		}
	}
	p.accept(kwIn)
	param.Name = p.parseIdent()
	param.Type = p.parseType()
	param.Default = p.tryParseExprAfter(kwDefault)
	param.NotAggregate = p.acceptPhrase("NOT", "AGGREGATE")
	param.Span = p.span(start)
	return param
}

// parseFunction parses what follows FUNCTION.
func (p *parser) parseFunction(routine *CreateRoutine) Stmt {
	p.parseSignature(routine)
	if p.acceptWord("RETURNS") {
		routine.Returns = p.parseType()
	}
	p.parseRoutineClauses(routine)
	switch {
	case routine.isForeign():
		routine.Code = p.tryParseCode()
	case routine.Kind == TableFunction:
		p.expect(kwAs)
		routine.Query = p.parseQuery()
	default:
		p.expect(kwAs)
		if !p.at(tLParen) {
			p.fail(tLParen.String())
		}
		routine.Expr = p.parseParenthesized()
	}
	routine.Options = append(routine.Options, p.tryParseOptions()...)
	return routine
}

func (r *CreateRoutine) isForeign() bool { return r.Remote || r.Language != "" }

// parseRoutineClauses parses the clauses before a routine's body.
func (p *parser) parseRoutineClauses(routine *CreateRoutine) {
	for {
		switch start := p.tok.pos; {
		case p.acceptPhrase("LANGUAGE", "SQL"):
		case p.acceptWord("LANGUAGE"):
			routine.Language = p.parseKeyword()
		case p.acceptWord("REMOTE"):
			routine.Remote = true
		case p.atCall("OPTIONS"):
			routine.Options = append(routine.Options, p.tryParseOptions()...)
		case p.acceptPhrase("EXTERNAL", "SECURITY"), p.acceptPhrase("SQL", "SECURITY"):
			p.expectWord("INVOKER", "DEFINER")
			routine.Traits = append(routine.Traits, p.tokens(start))
		case p.skipConnection(), p.acceptWord("DETERMINISTIC"), p.acceptPhrase("NOT", "DETERMINISTIC"):
			routine.Traits = append(routine.Traits, p.tokens(start))
		default:
			return
		}
	}
}

// tryParseCode parses AS "code".
func (p *parser) tryParseCode() *Literal {
	if !p.accept(kwAs) {
		return nil
	}
	if !p.at(tString) {
		p.fail(tString.String())
	}
	return p.parseLiteral(StringLiteral)
}

// parseProcedure parses what follows PROCEDURE.
func (p *parser) parseProcedure(routine *CreateRoutine) Stmt {
	start := p.tok.pos
	err := p.try(func() {
		p.parseSignature(routine)
		if p.parseRoutineClauses(routine); routine.isForeign() {
			routine.Code = p.tryParseCode()
		} else if !p.atWord("BEGIN") {
			p.fail("BEGIN")
		}
	})
	// The body of a broken procedure is parsed too, or its statements would seem to run here.
	if err != nil {
		p.skipHeader(start, err, "BEGIN")
	}
	if !routine.isForeign() && p.atWord("BEGIN") {
		routine.Block = p.parseCompound(beginBlock, "").(*Block)
	}
	if err != nil {
		panic(err)
	}
	return routine
}
