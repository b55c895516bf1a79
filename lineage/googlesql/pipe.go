package googlesql

func (p *parser) parsePipes() (pipes []Pipe) {
	for p.accept(tPipe) {
		start := p.tok.pos
		operator := p.parsePipe()
		operator.setSpan(p.span(start))
		pipes = append(pipes, operator)
		switch operator.(type) {
		case *Pivot, *Unpivot, *MatchRecognize:
			if alias := p.tryParseAlias(); alias.Name != "" {
				pipes = append(pipes, &PipeAs{alias.Extent(), alias})
			}
		}
	}
	return pipes
}

// parsePipe parses what follows |>.
func (p *parser) parsePipe() Pipe {
	switch {
	case p.at(kwSelect):
		s := p.parseSelectList()
		s.Windows = p.tryParseWindows()
		return s
	case p.acceptWord("EXTEND", "WINDOW"):
		return &PipeExtend{Items: p.parseSelectItems(p.parseSelectItem), Windows: p.tryParseWindows()}
	case p.accept(kwWhere):
		return &PipeWhere{Condition: p.parseExpr()}
	case p.acceptWord("AGGREGATE"):
		return p.parsePipeAggregate()
	case p.atJoin():
		return new(p.parseJoin())
	case p.acceptClause(kwOrder):
		return p.parsePipeOrderBy()
	case p.accept(kwSet):
		return p.parsePipeSet()
	case p.acceptWord("DROP"):
		return p.parsePipeDrop()
	case p.acceptWord("RENAME"):
		return p.parsePipeRename()
	case p.accept(kwAs):
		return &PipeAs{Alias: p.parseIdent()}
	case p.accept(kwDistinct):
		return &PipeDistinct{}
	case p.atSetOperator():
		return p.parsePipeSetOperation()
	case p.acceptWord("CALL"):
		return &TableCall{Call: p.parseCall(p.parsePath()), Alias: p.tryParseAlias()}
	case p.at(kwWith):
		return p.parseWith()
	case p.atReshape():
		return p.parseReshape()
	case p.acceptWord("ASSERT"):
		list := p.parseExprs()
		return &PipeAssert{Condition: list[0], Message: list[1:]}
	case p.at(kwLimit):
		return p.tryParseLimit()
	case p.at(kwTablesample):
		return p.parseSample()
	}
	p.fail("a pipe operator")
	return nil
}

func (p *parser) parsePipeAggregate() Pipe {
	aggregate := &PipeAggregate{Privacy: p.tryParsePrivacy()}
	if !p.at(kwGroup) {
		position := 0
		aggregate.Items = p.parseSelectItems(func() SelectItem {
			item := p.parseSelectItem()
			if ordering, found := p.tryParseOrdering(); found {
				aggregate.SortedItems = append(aggregate.SortedItems, Sorted{position, ordering})
			}
			position++
			return item
		})
	}
	start := p.tok.pos
	sorted := p.acceptPhrase("GROUP", "AND", "ORDER", "BY")
	if sorted || p.acceptClause(kwGroup) {
		aggregate.GroupBy = p.parseGroupBy(start, p.parseItem, func(key int) bool {
			if ordering, found := p.tryParseOrdering(); found || sorted {
				aggregate.SortedKeys = append(aggregate.SortedKeys, Sorted{key, ordering})
			}
			return p.acceptListComma()
		})
	}
	return aggregate
}

func (p *parser) parsePipeOrderBy() Pipe {
	order := &PipeOrderBy{}
	for more := true; more; more = p.acceptListComma() {
		order.Keys = append(order.Keys, p.parseOrderKey())
	}
	return order
}

func (p *parser) parsePipeSet() Pipe {
	set := &PipeSet{}
	for more := true; more; more = p.acceptListComma() {
		name := p.parseIdent()
		p.expect(tEqual)
		set.Items = append(set.Items, Item{Name: name, Value: p.parseExpr(), Span: p.span(name.Pos)})
	}
	return set
}

func (p *parser) parsePipeDrop() Pipe {
	drop := &PipeDrop{}
	for more := true; more; more = p.acceptListComma() {
		drop.Names = append(drop.Names, p.parseIdent())
	}
	return drop
}

func (p *parser) parsePipeRename() Pipe {
	rename := &PipeRename{}
	for more := true; more; more = p.acceptListComma() {
		rename.Old = append(rename.Old, p.parseIdent())
		p.accept(kwAs)
		rename.New = append(rename.New, p.parseIdent())
	}
	return rename
}

func (p *parser) parsePipeSetOperation() Pipe {
	operation := &PipeSetOperation{}
	step := p.parseSetOperator()
	for more := true; more; more = p.acceptListComma() {
		if p.atWord("TABLE") {
			step.Right = p.parseQueryTerm()
		} else {
			step.Right = operand(p.parseParenQuery())
		}
		step.End = p.lastEnd
		operation.Steps = append(operation.Steps, step)
	}
	return operation
}
