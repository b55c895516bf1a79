package googlesql

// Stmt is a statement.
type Stmt interface {
	Node
	setSpan(Span)
	stmt()
}

type (
	// QueryStmt is a query whose rows go to no table: on its own, or in EXPORT DATA, CREATE MODEL or ASSERT.
	QueryStmt struct {
		Span
		Use QueryUse
		// Head is all that comes before the query in EXPORT DATA and CREATE MODEL.
		Head  Tokens
		Query *Query
		// Message is that of ASSERT.
		Message Expr
	}

	// CreateTable is CREATE [OR REPLACE] [TEMP] Kind [IF NOT EXISTS] Name [(Columns)]
	// [LIKE Like | COPY Copy | CLONE Copy | AS REPLICA OF Copy] … [AS Query].
	CreateTable struct {
		Span
		// Kind is TABLE, VIEW, MATERIALIZED_VIEW, EXTERNAL or SNAPSHOT.
		Kind        string
		Replace     bool
		Temp        bool
		IfNotExists bool
		Name        Path
		Columns     []ColumnDef
		Like, Copy  Path
		// CopyKind is COPY, CLONE or REPLICA.
		CopyKind string
		AsOf     Expr // FOR SYSTEM_TIME AS OF, after Copy
		TableClauses
		Query *Query
	}

	// CreateRoutine is CREATE [OR REPLACE] [TEMP] [AGGREGATE | TABLE] FUNCTION or CREATE PROCEDURE.
	// It has the body of its kind, or where that is not SQL, perhaps Code.
	CreateRoutine struct {
		Span
		Kind        RoutineKind
		Aggregate   bool
		Replace     bool
		Temp        bool
		IfNotExists bool
		Name        Path
		Params      []ColumnDef
		Returns     *Type
		// Language is in upper case, and empty for SQL.
		Language string
		Remote   bool
		// Traits has each clause on determinism, security and the connection.
		Traits  []Tokens
		Options []Item
		Code    *Literal
		Expr    Expr
		Query   *Query
		Block   *Block
	}

	// Load is LOAD DATA INTO | OVERWRITE [TEMP TABLE] Name [(Columns)] [[OVERWRITE] PARTITIONS (…)] …
	// FROM FILES(Files) ….
	Load struct {
		Span
		Overwrite  bool
		Temp       bool
		Name       Path
		Columns    []ColumnDef
		Partitions Tokens
		TableClauses
		Files []Item
	}

	// AlterTable is ALTER TABLE or ALTER VIEW, with the changes that affect names. Creating
	// an index or a row access policy is one that only has Uses. Tokens is the whole statement.
	AlterTable struct {
		Span
		Name     Path
		RenameTo Path
		Add      []ColumnDef
		Drop     []Ident
		Old, New []Ident // RENAME COLUMN
		Uses     []ColumnUse
		Tokens   Tokens
	}

	// DropTable is DROP Kind [IF EXISTS] Name, with Kind as in [CreateTable].
	DropTable struct {
		Span
		Kind     string
		IfExists bool
		Name     Path
	}

	// DropRoutine is DROP [TABLE] FUNCTION | PROCEDURE [IF EXISTS] Name.
	DropRoutine struct {
		Span
		Kind     RoutineKind
		IfExists bool
		Name     Path
	}

	// Insert is INSERT [INTO] Table [(Columns)] followed by Query or VALUES Rows.
	Insert struct {
		Span
		Table   Path
		Columns []Ident
		Query   *Query
		Rows    [][]Expr
	}

	// Update is UPDATE Table SET … [FROM …] WHERE ….
	Update struct {
		Span
		Table *TableName
		Set   []Assignment
		From  *From
		Where Expr
	}

	// Delete is DELETE [FROM] Table WHERE …, or TRUNCATE TABLE.
	Delete struct {
		Span
		Truncate bool
		Table    *TableName
		Where    Expr
	}

	// Merge is MERGE [INTO] Table USING Source ON On WHEN ….
	Merge struct {
		Span
		Table  *TableName
		Source Source
		On     Expr
		When   []MergeClause
	}

	// Declare is DECLARE Names [Type] [DEFAULT Value].
	Declare struct {
		Span
		Names []Ident
		Type  *Type
		Value Expr
	}

	// Set is SET name = Value, SET (Names) = Value, or SET @@System = Value.
	Set struct {
		Span
		Names  []Ident
		System string
		Value  Expr
	}

	// Block is BEGIN Body [EXCEPTION WHEN ERROR THEN Handler] END.
	Block struct {
		Span
		Label         string
		Body, Handler []Stmt
		// Catches is set by EXCEPTION, since even an empty Handler stops an error.
		Catches bool
	}

	// Branch is IF … END IF, or CASE [Operand] … END CASE. Then has a body per condition.
	Branch struct {
		Span
		Operand Expr
		When    []Expr
		Then    [][]Stmt
		Else    []Stmt
	}

	// Loop is LOOP, WHILE While DO, REPEAT … UNTIL Until, or FOR Row IN (Query) DO.
	Loop struct {
		Span
		Label        string
		While, Until Expr
		Row          Ident
		Query        *Query
		Body         []Stmt
	}

	// Jump is BREAK, CONTINUE, RETURN or RAISE [USING MESSAGE = Message].
	Jump struct {
		Span
		Kind    JumpKind
		Label   string
		Message Expr
	}

	// CallStmt is CALL procedure(arguments).
	CallStmt struct {
		Span
		Call *Call
	}

	// Execute is EXECUTE IMMEDIATE SQL [INTO variables] [USING value [AS name], …].
	Execute struct {
		Span
		SQL   Expr
		Into  []Ident
		Using []Item
	}

	// Transaction is BEGIN, COMMIT or ROLLBACK [TRANSACTION].
	Transaction struct {
		Span
		Kind TransactionKind
	}

	// Inert is a statement that moves no data, such as GRANT or CREATE SCHEMA.
	Inert struct {
		Span
		Tokens Tokens
	}

	// Bad is a statement that could not be parsed.
	Bad struct {
		Span
		Text string
		Err  *Error
	}
)

// QueryUse is what a [QueryStmt] does with its rows.
type QueryUse uint8

// The uses of a query.
const (
	PlainQuery QueryUse = iota
	ExportQuery
	ModelQuery
	// ModelInputs is CREATE MODEL … AS (name AS (query), …), given as FROM (query) AS name, ….
	ModelInputs
	// AssertQuery is ASSERT condition, given as SELECT condition.
	AssertQuery
)

// TableClauses are what defines a table, besides its columns and its rows.
type TableClauses struct {
	// Constraints are the keys in the list of columns.
	Constraints            []Tokens
	Collate                Expr // DEFAULT COLLATE
	PartitionBy, ClusterBy []Expr
	// HivePartitioned is set by WITH PARTITION COLUMNS [(PartitionColumns)].
	HivePartitioned  bool
	PartitionColumns []ColumnDef
	Connection       Tokens // WITH CONNECTION name
	Options          []Item
}

// TransactionKind is what a [Transaction] does.
type TransactionKind uint8

// The statements of a transaction.
const (
	Begin TransactionKind = iota
	Commit
	Rollback
)

// ColumnUse is where DDL names columns that a table must have, as a key or an index does.
type ColumnUse struct {
	Table Path
	Exprs []Expr
}

// Assignment is Target = Value, where Target is a column or a field inside one.
type Assignment struct {
	Span
	Target, Value Expr
}

// MergeClause is WHEN Match [AND Condition] THEN UPDATE SET …, INSERT … or DELETE.
type MergeClause struct {
	Span
	Match     MergeMatch
	Condition Expr
	Set       []Assignment
	// Insert is set for INSERT [(Columns)] VALUES (Values), and with no values for INSERT ROW.
	Insert  bool
	Columns []Ident
	Values  []Expr
}

// MergeMatch is the rows that a clause of MERGE applies to.
type MergeMatch uint8

// The matches of MERGE.
const (
	Matched MergeMatch = iota
	NotMatchedByTarget
	NotMatchedBySource
)

// RoutineKind is what a routine is called as.
type RoutineKind uint8

// The kinds of routine.
const (
	Function RoutineKind = iota
	TableFunction
	Procedure
)

// JumpKind is where a [Jump] goes.
type JumpKind uint8

// The jumps. LEAVE is Break and ITERATE is Continue.
const (
	Break JumpKind = iota
	Continue
	Return
	Raise
)

// Error is a syntax error. Its message names kinds of token and keywords, never the user's text.
type Error struct {
	Pos     Pos
	Message string
	// Limit marks input that is past the size or depth limit, rather than malformed.
	Limit bool
}

func (e *Error) Error() string { return e.Message }

func (*QueryStmt) stmt()     {}
func (*CreateTable) stmt()   {}
func (*CreateRoutine) stmt() {}
func (*Load) stmt()          {}
func (*AlterTable) stmt()    {}
func (*DropTable) stmt()     {}
func (*DropRoutine) stmt()   {}
func (*Insert) stmt()        {}
func (*Update) stmt()        {}
func (*Delete) stmt()        {}
func (*Merge) stmt()         {}
func (*Declare) stmt()       {}
func (*Set) stmt()           {}
func (*Block) stmt()         {}
func (*Branch) stmt()        {}
func (*Loop) stmt()          {}
func (*Jump) stmt()          {}
func (*CallStmt) stmt()      {}
func (*Execute) stmt()       {}
func (*Transaction) stmt()   {}
func (*Inert) stmt()         {}
func (*Bad) stmt()           {}
