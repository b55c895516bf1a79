package googlesql

import (
	"slices"
	"strings"
)

// This file passes over syntax that has no nodes of its own, checking only that its tokens are
// well formed and its brackets balance. All of it but hints is kept as [Tokens].

// closerOf returns the bracket that closes k, or tEOF if k opens nothing.
func closerOf(k kind) kind {
	switch k {
	case tLParen:
		return tRParen
	case tLBracket:
		return tRBracket
	case tLBrace:
		return tRBrace
	}
	return tEOF
}

func (k kind) isCloser() bool { return k == tRParen || k == tRBracket || k == tRBrace }

func (p *parser) atStmtEnd() bool { return p.at(tSemicolon) || p.at(tEOF) }

// skipTerm skips one token, or a bracket with all that it holds.
func (p *parser) skipTerm() {
	closer := closerOf(p.tok.kind)
	switch {
	case closer != tEOF:
		p.enter()
		for p.next(); !p.atStmtEnd() && !p.tok.kind.isCloser(); {
			p.skipTerm()
		}
		p.expect(closer)
		p.leave()
	case p.at(tBadNumber): // the middle of a name such as project-1.dataset
		p.next()
	case p.tok.kind.isMalformed(), p.tok.kind.isCloser(), p.atStmtEnd():
		p.fail("a name, a value or a keyword")
	default:
		p.next()
	}
}

func (p *parser) skipParens() {
	if !p.at(tLParen) {
		p.fail(tLParen.String())
	}
	p.skipTerm()
}

// skipClause skips to the end of the statement, or to the stop token outside brackets. It refuses
// to run on into a statement that moves data, as it would after a missing semicolon.
func (p *parser) skipClause(stop kind) {
	for !p.atStmtEnd() && !p.at(stop) {
		if p.at(kwSelect) || p.atWriteStmt() {
			p.fail(tSemicolon.String())
		}
		if p.accept(tDot) && p.tok.kind.isReserved() {
			p.next()
			continue
		}
		p.skipTerm()
	}
}

// skipHints skips any @{name = value, …} and @1.
func (p *parser) skipHints() {
	for p.at(tAt) && (p.peek().kind == tLBrace || p.peek().kind == tInt) {
		p.next()
		p.skipTerm()
	}
}

// skipConnection skips any WITH CONNECTION name.
func (p *parser) skipConnection() bool {
	if !p.acceptPhrase("WITH", "CONNECTION") {
		return false
	}
	if !p.accept(kwDefault) {
		p.parsePath()
	}
	return true
}

// atCall reports whether the keyword comes next, followed by a parenthesis.
func (p *parser) atCall(keyword string) bool { return p.atWord(keyword) && p.peek().kind == tLParen }

// tokens returns all that was consumed since start.
func (p *parser) tokens(start Pos) Tokens {
	src := p.src[:p.span(start).End]
	var text strings.Builder
	for last, t := (token{}), scan(src, start); t.kind != tEOF; {
		next := scan(src, t.end)
		inName := joined(last, t)
		if last.kind != tEOF && !inName {
			text.WriteByte(' ')
		}
		switch word := p.text(t); {
		case t.kind == tString:
			text.WriteString((&Literal{Kind: StringLiteral, Text: word}).Canonical())
		case !inName && !joined(t, next) && (t.kind.isReserved() || p.isWord(t, unreservedWords...)):
			text.WriteString(strings.ToUpper(word))
		default:
			text.WriteString(word)
		}
		last, t = t, next
	}
	return Tokens(text.String())
}

// joined reports whether two tokens may be pieces of one name, as in my-project.d.t_*.
func joined(a, b token) bool {
	isMark := func(k kind) bool { return slices.Contains([]kind{tDot, tMinus, tColon, tDollar, tStar, tAt, tAtAt}, k) }
	isPiece := func(k kind) bool { return k.isName() || k.isReserved() || k == tInt || k == tFloat || k == tBadNumber }
	return a.end == b.pos && (isMark(a.kind) && isPiece(b.kind) || isPiece(a.kind) && isMark(b.kind))
}

// unreservedWords are the other keywords that are common in [Tokens]. Any word not listed keeps
// its case, as it may be the name of a dataset or a table.
var unreservedWords = strings.Fields(`
	ACCESS ADD ALTER ALWAYS CASCADE COLUMN COLUMNS CONNECTION CONSTRAINT DATA DEFINER DETERMINISTIC DROP ENFORCED
	EXPORT EXTERNAL FILTER FOREIGN FUNCTION GENERATED GRANT INDEX INVOKER KEY MATERIALIZED MODEL OPTIONS OVERWRITE
	PARTITIONS POLICIES POLICY PRIMARY PROCEDURE REFERENCES REMOTE RENAME REPLACE RESTRICT REVOKE ROW SCHEMA
	SEARCH SECURITY SQL STORED STORING TABLE TRANSFORM TYPE UNDROP VECTOR VIEW`)
