package googlesql

// Each parser in this file starts after the statement's first keyword.

func (p *parser) parseInsert() Stmt {
	p.accept(kwInto)
	insert := &Insert{Table: p.parsePath()}
	p.skipHints()
	if p.at(tLParen) && p.peek().kind.isName() && !p.after(p.peek()).kind.isName() {
		insert.Columns = p.parseParenIdents()
	}
	if !p.acceptWord("VALUES") {
		insert.Query = p.parseQuery()
		return insert
	}
	for more := true; more; more = p.accept(tComma) {
		insert.Rows = append(insert.Rows, p.parseRow())
	}
	return insert
}

func (p *parser) parseRow() []Expr { return parenList(p, &p.exprs, p.parseValue) }

func (p *parser) parseTarget() *TableName {
	table := p.newTableName(p.parsePath())
	p.skipHints()
	table.Alias = p.tryParseAlias()
	table.End = p.lastEnd
	return table
}

func (p *parser) parseUpdate() Stmt {
	update := &Update{Table: p.parseTarget(), Set: p.parseAssignments()}
	if p.accept(kwFrom) {
		update.From = p.parseFrom()
	}
	update.Where = p.tryParseExprAfter(kwWhere)
	return update
}

// parseAssignments parses SET target = value, ….
func (p *parser) parseAssignments() (set []Assignment) {
	p.expect(kwSet)
	for more := true; more; more = p.accept(tComma) {
		target := p.parseColumnPath()
		p.expect(tEqual)
		set = append(set, Assignment{Target: target, Value: p.parseValue(), Span: p.span(target.Extent().Start)})
	}
	return set
}

func (p *parser) parseDelete() Stmt {
	p.accept(kwFrom)
	return &Delete{Table: p.parseTarget(), Where: p.tryParseExprAfter(kwWhere)}
}

func (p *parser) parseTruncate() Stmt {
	p.expectWord("TABLE")
	return &Delete{Truncate: true, Table: p.newTableName(p.parsePath()), Where: p.tryParseExprAfter(kwWhere)}
}

func (p *parser) parseMerge() Stmt {
	p.accept(kwInto)
	merge := &Merge{Table: p.parseTarget()}
	p.expect(kwUsing)
	merge.Source = p.parseSource()
	p.expect(kwOn)
	merge.On = p.parseExpr()
	for more := true; more; more = p.at(kwWhen) {
		merge.When = append(merge.When, p.parseMergeClause())
	}
	return merge
}

func (p *parser) parseMergeClause() MergeClause {
	start, clause := p.tok.pos, MergeClause{}
	p.expect(kwWhen)
	if p.accept(kwNot) {
		clause.Match = NotMatchedByTarget
	}
	p.expectWord("MATCHED")
	if clause.Match != Matched && p.accept(kwBy) {
		if p.atWord("SOURCE") {
			clause.Match = NotMatchedBySource
		}
		p.expectWord("SOURCE", "TARGET")
	}
	clause.Condition = p.tryParseExprAfter(kwAnd)
	p.expect(kwThen)
	switch {
	case p.acceptWord("UPDATE"):
		clause.Set = p.parseAssignments()
	case p.acceptWord("INSERT"):
		clause.Insert = true
		if p.at(tLParen) {
			clause.Columns = p.parseParenIdents()
		}
		if !p.acceptWord("ROW") {
			p.expectWord("VALUES")
			clause.Values = p.parseRow()
		}
	case !p.acceptWord("DELETE"):
		p.fail("UPDATE, INSERT or DELETE")
	}
	clause.Span = p.span(start)
	return clause
}

func (p *parser) parseLoad() Stmt {
	p.expectWord("DATA")
	load := &Load{Overwrite: p.expectWord("INTO", "OVERWRITE") == 1}
	load.Temp = p.acceptPhrase("TEMP", "TABLE") || p.acceptPhrase("TEMPORARY", "TABLE")
	load.Name = p.parsePath()
	if p.at(tLParen) {
		load.Columns, load.Constraints = p.parseColumnDefs()
	}
	if start := p.tok.pos; p.acceptWord("PARTITIONS") || p.acceptPhrase("OVERWRITE", "PARTITIONS") {
		p.skipParens()
		load.Partitions = p.tokens(start)
	}
	p.parseTableClauses(&load.TableClauses)
	p.expect(kwFrom)
	p.expectWord("FILES")
	load.Files = p.parseSettings()
	p.parseTableClauses(&load.TableClauses)
	return load
}

func (p *parser) parseExport() Stmt {
	if p.acceptWord("MODEL") || p.acceptPhrase("TABLE", "METADATA") {
		return p.parseInert()
	}
	p.expectWord("DATA")
	p.skipConnection()
	p.tryParseOptions()
	p.expect(kwAs)
	return &QueryStmt{Use: ExportQuery, Head: p.tokens(p.stmtStart), Query: p.parseQuery()}
}
