package googlesql

import "strings"

func (w *printer) stmt(stmt Stmt) {
	switch s := stmt.(type) {
	case *QueryStmt:
		w.queryStmt(s)
	case *CreateTable:
		w.createTable(s)
	case *CreateRoutine:
		w.createRoutine(s)
	case *Load:
		w.put("LOAD DATA ", choose(s.Overwrite, "OVERWRITE ", "INTO "), choose(s.Temp, "TEMP TABLE ", ""), s.Name)
		w.columnDefs(s.Columns, s.Constraints)
		optional(w, " ", s.Partitions)
		w.tableLayout(&s.TableClauses)
		w.put(" FROM FILES(")
		w.settings("", s.Files, "")
		w.put(")")
		w.tableStorage(&s.TableClauses)
	case *AlterTable:
		w.put(s.Tokens)
	case *DropTable:
		w.put("DROP ", tableWords(s.Kind), choose(s.IfExists, " IF EXISTS ", " "), s.Name)
	case *DropRoutine:
		w.put("DROP ", strings.Join(routineWords[s.Kind], " "), choose(s.IfExists, " IF EXISTS ", " "), s.Name)
	case *Insert:
		w.put("INSERT INTO ", s.Table)
		list(w, " (", s.Columns, ")")
		optional(w, " ", s.Query)
		listFunc(w, " VALUES ", s.Rows, "", func(row []Expr) { list(w, "(", row, ")") })
	case *Update:
		w.put("UPDATE ", s.Table)
		list(w, " SET ", s.Set, "")
		optional(w, " FROM ", s.From)
		optional(w, " WHERE ", s.Where)
	case *Delete:
		w.put(choose(s.Truncate, "TRUNCATE TABLE ", "DELETE FROM "), s.Table)
		optional(w, " WHERE ", s.Where)
	case *Merge:
		w.put("MERGE INTO ", s.Table, " USING ")
		w.fromItem(s.Source)
		w.put(" ON ", s.On, " ")
		join(w, s.When, " ")
	case *Inert:
		w.put(s.Tokens)
	case *Bad:
		w.put(s.Text)
	default:
		w.scriptStmt(stmt)
	}
}

func (w *printer) queryStmt(s *QueryStmt) {
	w.when(s.Head != "", s.Head, " ")
	switch s.Use {
	case AssertQuery:
		w.put("ASSERT ", s.Query.Body.(*Select).Items[0])
		optional(w, " AS ", s.Message)
	case ModelInputs:
		input := func(before string, source Source) {
			w.put(before, CTE{Name: source.(*Derived).Alias, Query: source.(*Derived).Query})
		}
		from := s.Query.Body.(*From)
		input("(", from.First)
		for _, j := range from.Joins {
			input(", ", j.Right)
		}
		w.put(")")
	default:
		w.put(s.Query)
	}
}

func (a Assignment) print(w *printer) { w.put(a.Target, " = ", a.Value) }

func (c MergeClause) print(w *printer) {
	w.put("WHEN ", [...]string{"MATCHED", "NOT MATCHED", "NOT MATCHED BY SOURCE"}[c.Match])
	optional(w, " AND ", c.Condition)
	switch {
	case c.Set != nil:
		list(w, " THEN UPDATE SET ", c.Set, "")
	case c.Insert:
		w.put(" THEN INSERT")
		list(w, " (", c.Columns, ")")
		list(w, " VALUES (", c.Values, ")")
		w.when(c.Values == nil, " ROW")
	default:
		w.put(" THEN DELETE")
	}
}

// tableWords returns the keywords of a kind of table.
func tableWords(kind string) string {
	if kind == "EXTERNAL" || kind == "SNAPSHOT" {
		return kind + " TABLE"
	}
	return strings.ReplaceAll(kind, "_", " ")
}

func (w *printer) create(replace, temp bool, what string, ifNotExists bool, name Path) {
	w.put(choose(replace, "CREATE OR REPLACE ", "CREATE "), choose(temp, "TEMP ", ""), what)
	w.put(choose(ifNotExists, " IF NOT EXISTS ", " "), name)
}

func (w *printer) createTable(s *CreateTable) {
	w.create(s.Replace, s.Temp, tableWords(s.Kind), s.IfNotExists, s.Name)
	w.columnDefs(s.Columns, s.Constraints)
	w.when(s.Like != nil, " LIKE ", s.Like)
	w.when(s.Copy != nil && s.CopyKind != "REPLICA", " ", s.CopyKind, " ", s.Copy)
	optional(w, " FOR SYSTEM_TIME AS OF ", s.AsOf)
	w.tableLayout(&s.TableClauses)
	w.tableStorage(&s.TableClauses)
	w.when(s.CopyKind == "REPLICA", " AS REPLICA OF ", s.Copy)
	optional(w, " AS ", s.Query)
}

func (w *printer) columnDefs(columns []ColumnDef, constraints []Tokens) {
	list(w, " (", columns, choose(constraints == nil, ")", ""))
	list(w, choose(columns == nil, " (", ", "), constraints, ")")
}

func (w *printer) tableLayout(c *TableClauses) {
	optional(w, " DEFAULT COLLATE ", c.Collate)
	list(w, " PARTITION BY ", c.PartitionBy, "")
	list(w, " CLUSTER BY ", c.ClusterBy, "")
	w.options(c.Options)
}

func (w *printer) tableStorage(c *TableClauses) {
	w.when(c.HivePartitioned, " WITH PARTITION COLUMNS")
	w.columnDefs(c.PartitionColumns, nil)
	optional(w, " ", c.Connection)
}

func (w *printer) createRoutine(s *CreateRoutine) {
	what := choose(s.Aggregate, "AGGREGATE ", "") + strings.Join(routineWords[s.Kind], " ")
	w.create(s.Replace, s.Temp, what, s.IfNotExists, s.Name)
	w.put("(")
	join(w, s.Params, ", ")
	w.put(")")
	optional(w, " RETURNS ", s.Returns)
	w.when(s.Remote, " REMOTE")
	for _, trait := range s.Traits {
		w.put(" ", trait)
	}
	optional(w, " LANGUAGE ", Ident{Name: s.Language})
	w.options(s.Options)
	optional(w, " AS ", s.Code)
	w.when(s.Expr != nil, " AS (", s.Expr, ")")
	optional(w, " AS ", s.Query)
	optional(w, " ", s.Block)
}

func (w *printer) scriptStmt(stmt Stmt) {
	switch s := stmt.(type) {
	case *Declare:
		list(w, "DECLARE ", s.Names, "")
		optional(w, " ", s.Type)
		optional(w, " DEFAULT ", s.Value)
	case *Set:
		w.when(s.System != "", "SET @@", s.System)
		list(w, "SET (", s.Names, ")")
		w.put(" = ", s.Value)
	case *Block:
		w.when(s.Label != "", Ident{Name: s.Label}, ": ")
		w.body("BEGIN", s.Body)
		if s.Catches {
			w.body(" EXCEPTION WHEN ERROR THEN", s.Handler)
		}
		w.put(" END")
	case *Branch:
		w.branch(s)
	case *Loop:
		w.loop(s)
	case *Jump:
		w.put([...]string{Break: "BREAK", Continue: "CONTINUE", Return: "RETURN", Raise: "RAISE"}[s.Kind])
		optional(w, " ", Ident{Name: s.Label})
		optional(w, " USING MESSAGE = ", s.Message)
	case *CallStmt:
		w.put("CALL ", s.Call.Name)
		w.arguments(s.Call)
	case *Execute:
		w.put("EXECUTE IMMEDIATE ", s.SQL)
		list(w, " INTO ", s.Into, "")
		list(w, " USING ", s.Using, "")
	case *Transaction:
		w.put(transactionWords[s.Kind], " TRANSACTION")
	}
}

func (w *printer) body(keywords string, stmts []Stmt) {
	w.put(keywords)
	for _, stmt := range stmts {
		w.put(" ", stmt, ";")
	}
}

func (w *printer) branch(s *Branch) {
	isIf := s.Operand == nil
	w.when(!isIf, "CASE ", s.Operand)
	for i := range s.When {
		w.put(choose(isIf, choose(i == 0, "IF ", " ELSEIF "), " WHEN "), s.When[i])
		w.body(" THEN", s.Then[i])
	}
	w.body(choose(s.Else != nil, " ELSE", ""), s.Else)
	w.put(choose(isIf, " END IF", " END CASE"))
}

func (w *printer) loop(s *Loop) {
	w.when(s.Label != "", Ident{Name: s.Label}, ": ")
	sort := loopBlock
	switch {
	case s.While != nil:
		sort = whileBlock
		w.put("WHILE ", s.While, " DO")
	case s.Query != nil:
		sort = forBlock
		w.put("FOR ", s.Row, " IN (", s.Query, ") DO")
	case s.Until != nil:
		sort = repeatBlock
		w.put("REPEAT")
	default:
		w.put("LOOP")
	}
	w.body("", s.Body)
	optional(w, " UNTIL ", s.Until)
	w.put(" ", endOf(sort))
}
