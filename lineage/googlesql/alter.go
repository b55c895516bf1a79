package googlesql

// parseAlter parses what follows ALTER.
func (p *parser) parseAlter() Stmt {
	if p.tryParseTableKind() == "" {
		return p.parseOtherObject()
	}
	p.acceptIfExists()
	alter := &AlterTable{Name: p.parsePath()}
	for more := true; more; more = p.accept(tComma) {
		p.parseAlterAction(alter)
	}
	return alter
}

func (p *parser) parseAlterAction(alter *AlterTable) {
	switch {
	case p.acceptPhrase("ADD", "COLUMN"):
		p.acceptIfNotExists()
		alter.Add = append(alter.Add, p.parseColumnDef())
	case p.acceptPhrase("DROP", "COLUMN"):
		p.acceptIfExists()
		alter.Drop = append(alter.Drop, p.parseIdent())
	case p.acceptPhrase("RENAME", "COLUMN"):
		p.acceptIfExists()
		alter.Old = append(alter.Old, p.parseIdent())
		p.expect(kwTo)
		alter.New = append(alter.New, p.parseIdent())
	case p.acceptPhrase("RENAME", "TO"):
		alter.RenameTo = p.parsePath()
	case p.acceptPhrase("ALTER", "COLUMN"):
		optional := p.acceptIfExists()
		column := p.parseColumnPath()
		if !optional {
			alter.use(alter.Name, column)
		}
		if p.acceptPhrase("SET", "DATA", "TYPE") { // its commas are not in parentheses
			p.parseType()
		}
		p.skipClause(tComma)
	case p.acceptWord("ADD"):
		p.parseKey(alter)
		p.skipClause(tComma)
	default:
		p.expectWord("ADD", "ALTER", "DROP", "RENAME", "SET")
		p.skipClause(tComma)
	}
}

func (a *AlterTable) use(table Path, columns ...Expr) {
	a.Uses = append(a.Uses, ColumnUse{Table: table, Exprs: columns})
}

// parseKey parses what follows ADD: [CONSTRAINT name] PRIMARY KEY (…) or FOREIGN KEY (…) REFERENCES table (…).
func (p *parser) parseKey(alter *AlterTable) {
	if p.acceptWord("CONSTRAINT") {
		p.acceptIfNotExists()
		p.parseIdent()
	}
	if p.acceptPhrase("PRIMARY", "KEY") || p.acceptPhrase("FOREIGN", "KEY") {
		alter.use(alter.Name, p.parseKeyColumns()...)
	}
	if p.acceptWord("REFERENCES") {
		table := p.parsePath()
		alter.use(table, p.parseKeyColumns()...)
	}
}

func (p *parser) parseKeyColumns() []Expr {
	return parenList(p, &p.exprs, func() Expr {
		column := p.parseColumnPath()
		p.tryParseOptions()
		return column
	})
}

// parseAttachedTo parses [IF NOT EXISTS] name ON table, which starts an index or a row access policy.
func (p *parser) parseAttachedTo() *AlterTable {
	p.acceptIfNotExists()
	p.parsePath()
	p.expect(kwOn)
	return &AlterTable{Name: p.parsePath()}
}

// parseIndex parses what follows CREATE SEARCH INDEX or CREATE VECTOR INDEX.
func (p *parser) parseIndex() Stmt {
	index := p.parseAttachedTo()
	if !p.atPair(tLParen, kwAll) {
		index.use(index.Name, p.parseKeyColumns()...)
	}
	if p.acceptWord("STORING") {
		index.use(index.Name, p.parseKeyColumns()...)
	}
	p.skipClause(tEOF)
	return index
}

// parsePolicy parses what follows CREATE ROW ACCESS POLICY.
func (p *parser) parsePolicy() Stmt {
	policy := p.parseAttachedTo()
	p.skipClause(kwUsing)
	p.expect(kwUsing)
	policy.use(policy.Name, p.parseParenExpr())
	return policy
}
