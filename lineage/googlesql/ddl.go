package googlesql

// parseCreate parses what follows CREATE.
func (p *parser) parseCreate() Stmt {
	replace := p.acceptPhrase("OR", "REPLACE")
	temp := p.acceptWord("TEMP", "TEMPORARY")
	switch {
	case p.acceptWord("FUNCTION"):
		return p.parseFunction(&CreateRoutine{Kind: Function, Replace: replace, Temp: temp})
	case p.acceptPhrase("AGGREGATE", "FUNCTION"):
		return p.parseFunction(&CreateRoutine{Kind: Function, Aggregate: true, Replace: replace, Temp: temp})
	case p.acceptPhrase("TABLE", "FUNCTION"):
		return p.parseFunction(&CreateRoutine{Kind: TableFunction, Replace: replace, Temp: temp})
	case p.acceptWord("PROCEDURE"):
		return p.parseProcedure(&CreateRoutine{Kind: Procedure, Replace: replace, Temp: temp})
	case p.acceptWord("MODEL"):
		return p.parseCreateModel()
	case p.acceptPhrase("SEARCH", "INDEX"), p.acceptPhrase("VECTOR", "INDEX"):
		return p.parseIndex()
	case p.acceptPhrase("ROW", "ACCESS", "POLICY"):
		return p.parsePolicy()
	}
	if sort := p.tryParseTableKind(); sort != "" {
		return p.parseCreateTable(&CreateTable{Kind: sort, Replace: replace, Temp: temp})
	}
	return p.parseOtherObject()
}

// tryParseTableKind parses the keywords of a kind of table, and returns it as [CreateTable] names it.
func (p *parser) tryParseTableKind() string {
	switch {
	case p.acceptWord("TABLE"):
		return "TABLE"
	case p.acceptWord("VIEW"):
		return "VIEW"
	case p.acceptPhrase("MATERIALIZED", "VIEW"):
		return "MATERIALIZED_VIEW"
	case p.acceptPhrase("EXTERNAL", "TABLE"):
		return "EXTERNAL"
	case p.acceptPhrase("SNAPSHOT", "TABLE"):
		return "SNAPSHOT"
	}
	return ""
}

// parseOtherObject skips DDL on something that holds no rows, from the first word of its kind.
func (p *parser) parseOtherObject() Stmt {
	if !p.acceptWord("SCHEMA", "EXTERNAL", "FUNCTION", "PROCEDURE", "MODEL", "ROW", "ALL", "SEARCH", "VECTOR",
		"CAPACITY", "RESERVATION", "ASSIGNMENT", "DATA_POLICY", "CONNECTION", "ORGANIZATION", "PROJECT",
		"BI_CAPACITY", "PROPERTY") {
		p.fail("TABLE, VIEW or another kind of object")
	}
	return p.parseInert()
}

func (p *parser) acceptIfNotExists() bool { return p.acceptPhrase("IF", "NOT", "EXISTS") }
func (p *parser) acceptIfExists() bool    { return p.acceptPhrase("IF", "EXISTS") }

func (p *parser) parseCreateTable(table *CreateTable) Stmt {
	table.IfNotExists, table.Name = p.acceptIfNotExists(), p.parsePath()
	if p.at(tLParen) {
		table.Columns, table.Constraints = p.parseColumnDefs()
	}
	switch {
	case p.accept(kwLike):
		table.Like = p.parsePath()
	case p.atWord("COPY", "CLONE"):
		table.CopyKind, table.Copy, table.AsOf = p.parseKeyword(), p.parsePath(), p.tryParseSystemTime()
	}
	p.parseTableClauses(&table.TableClauses)
	switch {
	case table.Copy == nil && p.acceptPhrase("AS", "REPLICA", "OF"):
		table.CopyKind, table.Copy = "REPLICA", p.parsePath()
		table.Options = append(table.Options, p.tryParseOptions()...)
	case p.accept(kwAs):
		table.Query = p.parseQuery()
	case table.Kind == "VIEW", table.Kind == "MATERIALIZED_VIEW":
		p.fail("AS")
	}
	return table
}

// parseTableClauses parses partitioning, clustering, options and the like.
func (p *parser) parseTableClauses(c *TableClauses) {
	for {
		switch start := p.tok.pos; {
		case p.acceptClause(kwPartition):
			c.PartitionBy = append(c.PartitionBy, p.parseExprs()...)
		case p.acceptPhrase("CLUSTER", "BY"):
			c.ClusterBy = append(c.ClusterBy, p.parseExprs()...)
		case p.acceptPhrase("DEFAULT", "COLLATE"):
			c.Collate = p.parseExpr()
		case p.acceptPhrase("WITH", "PARTITION", "COLUMNS"):
			if c.HivePartitioned = true; p.at(tLParen) {
				c.PartitionColumns, _ = p.parseColumnDefs()
			}
		case p.atCall("OPTIONS"):
			c.Options = append(c.Options, p.tryParseOptions()...)
		case p.skipConnection():
			c.Connection = p.tokens(start)
		default:
			return
		}
	}
}

func (p *parser) parseCreateModel() Stmt {
	p.acceptIfNotExists()
	p.parsePath()
	p.skipClause(kwAs)
	if !p.accept(kwAs) {
		return p.parseInert()
	}
	head := p.tokens(p.stmtStart)
	if !p.atPair(tLParen, tWord) || p.after(p.peek()).kind != kwAs {
		return &QueryStmt{Use: ModelQuery, Head: head, Query: p.parseQuery()}
	}
	// (training_data AS (…), custom_holiday AS (…)) reads both queries.
	p.next()
	var from *From
	for _, input := range p.parseCTEs() {
		source := &Derived{Span: input.Span, Query: input.Query, Alias: input.Name}
		if from == nil {
			from = fromOf(source)
			continue
		}
		from.Joins, from.End = append(from.Joins, Join{Span: input.Span, Cross: true, Right: source}), input.End
	}
	p.expect(tRParen)
	return &QueryStmt{Use: ModelInputs, Head: head, Query: queryOf(from)}
}

var routineWords = [...][]string{Function: {"FUNCTION"}, TableFunction: {"TABLE", "FUNCTION"}, Procedure: {"PROCEDURE"}}

// parseDrop parses what follows DROP.
func (p *parser) parseDrop() Stmt {
	for kind, words := range routineWords {
		if p.acceptPhrase(words...) {
			return &DropRoutine{Kind: RoutineKind(kind), IfExists: p.acceptIfExists(), Name: p.parsePath()}
		}
	}
	sort := p.tryParseTableKind()
	if sort == "" {
		return p.parseOtherObject()
	}
	return &DropTable{Kind: sort, IfExists: p.acceptIfExists(), Name: p.parsePath()}
}
