package googlesql

import "strings"

// blockKind is a kind of statement that holds others.
type blockKind uint8

const (
	beginBlock blockKind = iota
	ifBlock
	caseBlock
	loopBlock
	whileBlock
	repeatBlock
	forBlock
)

// blockKeywords open each kind of block and, but for BEGIN, follow its END.
var blockKeywords = [...]string{"BEGIN", "IF", "CASE", "LOOP", "WHILE", "REPEAT", "FOR"}

// blockKindOf returns the kind of block that t names, and whether it names one.
func (p *parser) blockKindOf(t token) (blockKind, bool) {
	for i, keyword := range blockKeywords {
		if isKeyword(p.text(t), keyword) {
			return blockKind(i), true
		}
	}
	return beginBlock, false
}

// tryParseCompound parses a block, a branch or a loop, with its label.
func (p *parser) tryParseCompound() Stmt {
	var label string
	if p.tok.kind.isName() && p.peek().kind == tColon {
		label = p.parseIdent().Name
		p.next()
	}
	sort, ok := p.blockKindOf(p.tok)
	if label != "" && (!ok || sort == ifBlock || sort == caseBlock) {
		p.fail("a block or a loop")
	}
	if !ok || sort == beginBlock && p.atTransaction() {
		return nil
	}
	stmt := p.parseCompound(sort, label)
	if label != "" && p.tok.kind.isName() && strings.EqualFold(p.ident(p.tok).Name, label) {
		p.next()
	}
	return stmt
}

// parseCompound parses from the keyword that opens a block to its END. Once inside, it never
// fails: a fault in the block's own syntax becomes a Bad in its body.
func (p *parser) parseCompound(sort blockKind, label string) (stmt Stmt) {
	start := p.tok.pos
	p.enter()
	p.next()
	p.blocks[sort]++
	switch sort {
	case beginBlock:
		stmt = p.parseBlock(label)
	case ifBlock:
		stmt = p.parseIf()
	case caseBlock:
		stmt = p.parseCaseStmt()
	default:
		stmt = p.parseLoop(sort, label)
	}
	p.blocks[sort]--
	p.leave()
	stmt.setSpan(p.span(start))
	return stmt
}

func (p *parser) tryParseLabel() string {
	if !p.tok.kind.isName() {
		return ""
	}
	return p.parseIdent().Name
}

// atTransaction tells the BEGIN of a transaction from that of a block.
func (p *parser) atTransaction() bool {
	next := p.peek()
	return next.kind == tSemicolon || next.kind == tEOF || p.isWord(next, "TRANSACTION")
}

// atBlockEnd reports whether an END comes next that can close an open block. END IF with no IF
// open cannot: it is what a misspelled IF leaves behind.
func (p *parser) atBlockEnd() bool {
	if !p.at(kwEnd) || p.blocks == [len(blockKeywords)]int{} {
		return false
	}
	sort, named := p.blockKindOf(p.peek())
	return !named || p.blocks[sort] > 0
}

// parseBody appends statements to body, up to END or one of the keywords.
func (p *parser) parseBody(body []Stmt, keywords ...string) []Stmt {
	return append(body, p.parseStmts(func() bool { return p.atBlockEnd() || p.atWord(keywords...) })...)
}

func (p *parser) parseBlock(label string) *Block {
	block := &Block{Label: label, Body: p.parseBody(nil, "EXCEPTION")}
	if block.Catches = p.acceptWord("EXCEPTION"); block.Catches {
		block.Handler = p.parseBody(p.parseHeader("THEN", func() {
			p.expect(kwWhen)
			p.expectWord("ERROR")
		}))
	}
	block.Body = p.parseEnd(block.Body, beginBlock)
	return block
}

func (p *parser) parseIf() *Branch {
	branch := &Branch{}
	for len(branch.When) == 0 || p.acceptWord("ELSEIF") {
		p.parseArm(branch, "ELSEIF")
	}
	return p.finishBranch(branch, ifBlock)
}

func (p *parser) parseCaseStmt() *Branch {
	branch := &Branch{}
	faults := p.parseHeader("WHEN", func() {
		if !p.at(kwWhen) {
			branch.Operand = p.parseExpr()
		}
	})
	for len(branch.When) == 0 || p.accept(kwWhen) {
		p.parseArm(branch, "WHEN")
	}
	branch.Then[0] = append(faults, branch.Then[0]...)
	return p.finishBranch(branch, caseBlock)
}

// parseArm parses condition THEN statements, up to ELSE, END or the keyword of the next arm.
func (p *parser) parseArm(branch *Branch, nextArm string) {
	condition, faults := p.parseCondition("THEN")
	branch.When = append(branch.When, condition)
	branch.Then = append(branch.Then, p.parseBody(faults, nextArm, "ELSE"))
}

func (p *parser) finishBranch(branch *Branch, sort blockKind) *Branch {
	if p.accept(kwElse) {
		branch.Else = p.parseBody(nil)
	}
	branch.Else = p.parseEnd(branch.Else, sort)
	return branch
}

func (p *parser) parseLoop(sort blockKind, label string) *Loop {
	loop := &Loop{Label: label}
	switch sort {
	case whileBlock:
		loop.While, loop.Body = p.parseCondition("DO")
	case forBlock:
		loop.Body = p.parseHeader("DO", func() {
			loop.Row = p.parseIdent()
			p.expect(kwIn)
			loop.Query = p.parseParenQuery()
		})
	case repeatBlock:
		loop.Body = p.parseBody(nil, "UNTIL")
		start := p.tok.pos
		if err := p.try(func() { p.expectWord("UNTIL"); loop.Until = p.parseExpr() }); err != nil {
			loop.Body = append(loop.Body, p.skipHeader(start, err, "END"))
		}
	}
	loop.Body = p.parseEnd(p.parseBody(loop.Body), sort)
	return loop
}

// parseCondition parses an expression and the keyword after it. A placeholder stands for a broken one.
func (p *parser) parseCondition(keyword string) (condition Expr, faults []Stmt) {
	start := p.tok.pos
	faults = p.parseHeader(keyword, func() { condition = p.parseExpr() })
	if faults != nil {
		condition = p.literalFrom(start, Placeholder)
	}
	return condition, faults
}
