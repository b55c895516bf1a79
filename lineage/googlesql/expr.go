package googlesql

// infix gives the operator that a token starts after an operand. NOT and IS start several, and BETWEEN
// has a node of its own, so for those it only tells that a comparison follows.
var infix = [kindCount]Operator{
	kwOr: OpOr, kwAnd: OpAnd,
	tEqual: OpEqual, tNotEqual: OpNotEqual, tLess: OpLess, tLessEqual: OpLessEqual,
	tGreater: OpGreater, tGreaterEqual: OpGreaterEqual,
	kwLike: OpLike, kwIn: OpIn, kwIs: OpIsNull, kwBetween: OpIn, kwNot: OpNotIn,
	tBar: OpBitOr, tCaret: OpBitXor, tAmpersand: OpBitAnd, tShiftLeft: OpShiftLeft, tShiftRight: OpShiftRight,
	tPlus: OpAdd, tMinus: OpSubtract, tStar: OpMultiply, tSlash: OpDivide, tConcat: OpConcat,
}

var prefix = [kindCount]Operator{tPlus: OpPlus, tMinus: OpNegate, tTilde: OpBitNot}

func (p *parser) parseExpr() Expr    { return p.parseBinary(precOr) }
func (p *parser) parseExprs() []Expr { return commaList(p, &p.exprs, p.parseExpr) }

// tryParseExprAfter parses an expression if k introduces one, as in [WHERE condition].
func (p *parser) tryParseExprAfter(k kind) Expr {
	if !p.accept(k) {
		return nil
	}
	return p.parseExpr()
}

func (p *parser) infixPrecedence() precedence { return operators[infix[p.tok.kind]].precedence }

// parseBinary parses an expression whose operators bind at least as tightly as lowest.
func (p *parser) parseBinary(lowest precedence) Expr {
	start, chain := p.tok.pos, p.openChain()
	x := p.parseUnary()
	for level := p.infixPrecedence(); level >= lowest; level = p.infixPrecedence() {
		if level == precCompare {
			x = p.parseComparison(start, x)
			p.link()
		} else {
			x = p.parseRun(start, x, level)
		}
	}
	p.closeChain(chain)
	return x
}

// parseRun parses the operators of one precedence that follow first.
func (p *parser) parseRun(start Pos, first Expr, level precedence) Expr {
	operands, ops := p.exprs.open(), p.ops.open()
	run := asRun(first, level)
	if run == nil {
		p.exprs.add(first)
	}
	for p.infixPrecedence() == level {
		p.ops.add(infix[p.tok.kind])
		p.next()
		p.addOperand(p.parseBinary(level+1), level)
	}
	if run == nil {
		return p.operations.New(Operation{p.span(start), p.ops.close(ops), p.exprs.close(operands)})
	}
	// (a + b) + c goes on with the run in parentheses.
	run.Span, run.Ops = p.span(start), append(run.Ops, p.ops.close(ops)...)
	run.Operands = append(run.Operands, p.exprs.close(operands)...)
	return run
}

// addOperand adds a right operand to the open run. Only AND and OR are associative, so only they take
// in a run in parentheses, and not a huge one, which each level of nesting would copy again.
func (p *parser) addOperand(x Expr, level precedence) {
	inner := asRun(x, level)
	if inner == nil || level > precAnd || len(inner.Ops) > MaxDepth {
		p.exprs.add(x)
		return
	}
	p.ops.addAll(inner.Ops)
	p.exprs.addAll(inner.Operands)
}

// asRun returns x if it is a run of operators of that precedence, or else nil.
func asRun(x Expr, level precedence) *Operation {
	if run, ok := x.(*Operation); ok && operators[run.Ops[0]].precedence == level {
		return run
	}
	return nil
}

// parseComparison parses a comparison of x, from its operator on.
func (p *parser) parseComparison(start Pos, x Expr) Expr {
	not := p.accept(kwNot)
	if not && !p.at(kwIn) && !p.at(kwLike) && !p.at(kwBetween) {
		p.fail("IN, LIKE or BETWEEN")
	}
	k := p.tok.kind
	p.next()
	op := infix[k].negatedIf(not)
	switch {
	case k == kwIs:
		return p.parseIs(start, x)
	case k == kwBetween:
		low, high := p.parseBounds()
		return &Between{p.span(start), not, x, low, high}
	case k == kwIn, p.accept(kwAny), p.accept(kwSome):
		return p.parseIn(start, &In{Op: op, X: x})
	case p.accept(kwAll):
		return p.parseIn(start, &In{Op: op, All: true, X: x})
	}
	return p.finishComparison(start, x, op)
}

// negatedIf relies on each operator that NOT can negate being declared just before its negation.
func (op Operator) negatedIf(not bool) Operator {
	if not {
		return op + 1
	}
	return op
}

func (p *parser) finishComparison(start Pos, x Expr, op Operator) Expr {
	y := p.parseBinary(precBitOr)
	return p.operations.New(Operation{p.span(start), p.ops.of(op), p.exprs.of(x, y)})
}

// parseBounds parses what follows BETWEEN.
func (p *parser) parseBounds() (low, high Expr) {
	low = p.parseBinary(precBitOr)
	p.expect(kwAnd)
	return low, p.parseBinary(precBitOr)
}

// parseIs parses what follows x IS.
func (p *parser) parseIs(start Pos, x Expr) Expr {
	not := p.accept(kwNot)
	if p.accept(kwDistinct) {
		p.expect(kwFrom)
		return p.finishComparison(start, x, OpIsDistinct.negatedIf(not))
	}
	op := [...]Operator{OpIsNull, OpIsTrue, OpIsFalse, OpIsUnknown}[p.expectWord("NULL", "TRUE", "FALSE", "UNKNOWN")]
	return p.newUnary(start, op.negatedIf(not), x)
}

// parseIn parses the list, query or array that ends in.
func (p *parser) parseIn(start Pos, in *In) Expr {
	p.skipHints()
	if p.at(kwUnnest) {
		in.Array = p.parseUnnestArray()
	} else {
		mark := p.exprs.open()
		p.addParenthesized()
		in.List = p.exprs.close(mark)
		if sub, ok := in.List[0].(*Subquery); ok && len(in.List) == 1 && sub.Kind == ScalarSubquery {
			in.List, in.Query = nil, sub
		}
	}
	in.Span = p.span(start)
	return in
}

func (p *parser) parseUnary() (x Expr) {
	p.enter()
	switch first := p.tok; first.kind {
	case kwNot:
		p.next()
		x = p.newUnary(first.pos, OpNot, p.parseBinary(precCompare))
	case tMinus, tPlus, tTilde:
		p.next()
		x = p.newUnary(first.pos, prefix[first.kind], p.parseUnary())
	default:
		chain := p.openChain()
		x = p.parsePostfix(first.pos, p.parsePrimary())
		p.closeChain(chain)
	}
	p.leave()
	return x
}

func (p *parser) newUnary(start Pos, op Operator, x Expr) Expr {
	return p.unaries.New(Unary{p.span(start), op, x})
}

// parsePostfix parses the fields, subscripts and chained calls after x, as links of the open chain.
func (p *parser) parsePostfix(start Pos, x Expr) Expr {
	for {
		switch {
		case p.accept(tLBracket):
			x = p.parseSubscript(start, x)
		case !p.acceptFieldDot():
			return x
		case p.accept(tLParen):
			name := p.parsePath()
			p.expect(tRParen)
			x = p.parseChainedCall(start, x, name)
		default:
			if name := p.parseField(); p.at(tLParen) {
				mark := p.names.open()
				p.names.add(name)
				x = p.parseChainedCall(start, x, p.closeFunctionName(mark))
			} else {
				x = p.dots.New(Dot{p.span(start), x, name})
			}
		}
		p.link()
	}
}

// acceptFieldDot consumes a dot, unless it is that of x.*.
func (p *parser) acceptFieldDot() bool {
	if !p.at(tDot) {
		return false
	}
	next := p.peek()
	if next.kind == tStar {
		return false
	}
	p.lastEnd, p.tok = p.tok.end, next
	return true
}

// indexWords are the words of each [IndexKind] from OffsetIndex on.
var indexWords = []string{"OFFSET", "SAFE_OFFSET", "ORDINAL", "SAFE_ORDINAL"}

// parseSubscript parses what follows x[.
func (p *parser) parseSubscript(start Pos, x Expr) *Index {
	index := &Index{X: x}
	if p.atWord(indexWords...) && p.peek().kind == tLParen {
		index.Kind = OffsetIndex + IndexKind(p.expectWord(indexWords...))
		index.At = p.parseParenExpr()
	} else {
		index.At = p.parseExpr()
	}
	p.expect(tRBracket)
	index.Span = p.span(start)
	return index
}

// parseParenExpr parses an expression in parentheses that belong to the syntax around it.
func (p *parser) parseParenExpr() Expr {
	p.expect(tLParen)
	x := p.parseExpr()
	p.expect(tRParen)
	return x
}

// parseParenthesized parses (expression), (x, y, …) or (query).
func (p *parser) parseParenthesized() Expr {
	start, mark := p.tok.pos, p.exprs.open()
	p.addParenthesized()
	values := p.exprs.stack[mark:]
	p.exprs.drop(mark)
	if len(values) == 1 {
		return values[0]
	}
	fields := p.items.slab.Make(len(values))
	for i, value := range values {
		fields[i] = Item{Span: value.Extent(), Value: value}
	}
	return &Struct{Span: p.span(start), Fields: fields, Tuple: true}
}

// addParenthesized parses (x, …) or (query), adding what it holds to the open list.
func (p *parser) addParenthesized() {
	start := p.tok.pos
	p.expect(tLParen)
	var query *Query
	if p.atQuery() {
		query = p.parseQuery()
	} else {
		inner := p.tok.pos
		first := p.parseExpr()
		if sub, ok := first.(*Subquery); ok && sub.Kind == ScalarSubquery && p.atQueryTail() {
			query = p.continueQuery(inner, sub.Query)
		} else {
			for p.exprs.add(first); p.accept(tComma); {
				p.exprs.add(p.parseExpr())
			}
		}
	}
	p.expect(tRParen)
	if query != nil {
		p.exprs.add(&Subquery{Span: p.span(start), Query: query})
	}
}
