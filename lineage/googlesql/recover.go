package googlesql

// This file decides how much text an error costs. No semicolon can be inside a simple statement,
// so the next one is always a safe place to resume, however the brackets stand.

// skipBad skips to the end of the statement that began at start.
func (p *parser) skipBad(start Pos, err *Error) *Bad {
	// An END that the error is at, and that no CASE of this statement opened, follows a missing semicolon.
	if err.Pos != p.tok.pos || p.tok.pos == start || !p.atBlockEnd() || p.openCases(start) > 0 {
		for !p.atStmtEnd() {
			p.next()
		}
	}
	return p.newBad(start, err)
}

func (p *parser) newBad(start Pos, err *Error) *Bad {
	span := p.span(start)
	return &Bad{span, p.src[span.Start:span.End], err}
}

// openCases counts the CASE expressions that start between start and the current token, and do not end.
func (p *parser) openCases(start Pos) (open int) {
	for t, last := scan(p.src, start), tEOF; t.pos < p.tok.pos; t, last = p.after(t), t.kind {
		open += caseNesting(last, t.kind)
	}
	return open
}

// caseNesting returns how a token of kind k, after one of kind last, changes the number of open CASEs.
func caseNesting(last, k kind) int {
	switch {
	case last == tDot:
	case k == kwCase:
		return 1
	case k == kwEnd:
		return -1
	}
	return 0
}

// parseHeader runs parse and consumes the keyword that opens a body. If either fails, it skips to
// the body and returns a Bad to start it with.
func (p *parser) parseHeader(keyword string, parse func()) []Stmt {
	start := p.tok.pos
	err := p.try(func() {
		parse()
		p.expectWord(keyword)
	})
	if err == nil {
		return nil
	}
	bad := p.skipHeader(start, err, keyword)
	p.acceptWord(keyword)
	return []Stmt{bad}
}

// skipHeader skips to the keyword, outside any CASE expression. If that is missing it stops at the
// first statement of the body that writes, or else at a semicolon.
func (p *parser) skipHeader(start Pos, err *Error, keyword string) *Bad {
	open := p.openCases(start)
	for last := tEOF; !p.atStmtEnd(); p.next() {
		if last != tDot && (open <= 0 && p.atWord(keyword) || p.atWriteStmt()) {
			break
		}
		open += caseNesting(last, p.tok.kind)
		last = p.tok.kind
	}
	return p.newBad(start, err)
}

// atWriteStmt reports whether a statement that writes starts here, by words that no expression has.
func (p *parser) atWriteStmt() bool {
	if p.at(kwCreate) || p.at(kwMerge) {
		return true
	}
	return p.atWord("INSERT", "UPDATE", "DELETE") && (p.peek().kind.isName() || p.isWord(p.peek(), "INTO", "FROM"))
}

// parseEnd consumes the END of a block of the given kind, or adds a Bad to body. It leaves an END
// that names an outer block for that block.
func (p *parser) parseEnd(body []Stmt, sort blockKind) []Stmt {
	closes, named := p.blockKindOf(p.peek())
	if closes == sort && p.accept(kwEnd) {
		if sort != beginBlock {
			p.next()
		}
		return body
	}
	start, err := p.tok.pos, p.unexpected(endOf(sort))
	if p.at(kwEnd) {
		err.Message = "expected " + endOf(sort) + ", found " + endOf(closes)
	}
	if named {
		return append(body, &Bad{Span: Span{start, start}, Err: err})
	}
	return append(body, p.skipBad(start, err))
}

func endOf(sort blockKind) string {
	if sort == beginBlock {
		return "END"
	}
	return "END " + blockKeywords[sort]
}
