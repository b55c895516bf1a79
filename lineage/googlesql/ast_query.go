package googlesql

// Query is [WITH …] Body [ORDER BY …] [LIMIT …] [|> …]. Parentheses that change nothing leave no node.
type Query struct {
	Span
	With    *With
	Body    QueryBody
	OrderBy []OrderKey
	Limit   *Limit
	Pipes   []Pipe
}

// Limit is LIMIT Count [OFFSET Offset].
type Limit struct {
	Span
	Count, Offset Expr
}

// With is WITH [RECURSIVE] name AS (query), ….
type With struct {
	Span
	Recursive bool
	Tables    []CTE
}

// CTE is one name AS (query).
type CTE struct {
	Span
	Name  Ident
	Query *Query
}

// QueryBody is a *Select, a *SetOperation, a parenthesized *Query, or the *From
// that starts a pipe query. TABLE name is a *From too.
type QueryBody interface {
	Node
	queryBody()
}

// Select is SELECT [AS STRUCT | AS VALUE] … FROM … WHERE … GROUP BY … HAVING … QUALIFY … WINDOW ….
type Select struct {
	Span
	Privacy  *Privacy
	Distinct bool
	As       SelectAs
	Items    []SelectItem
	From     *From
	Where    Expr
	GroupBy  *GroupBy
	Having   Expr
	Qualify  Expr
	Windows  []NamedWindow
}

// Privacy is WITH Kind [OPTIONS(…)], where Kind is DIFFERENTIAL_PRIVACY or the like.
type Privacy struct {
	Span
	Kind    string
	Options []Item
}

// SelectAs tells whether a SELECT makes a value table.
type SelectAs uint8

// The forms of SELECT.
const (
	AsTable SelectAs = iota
	AsStruct
	AsValue
)

// SelectItem is Value [[AS] Name], or with Star set, * or Value.*.
type SelectItem struct {
	Item
	Star *Star
}

// Star is * [EXCEPT (…)] [REPLACE (…)].
type Star struct {
	Span
	Except  []Ident
	Replace []Item
}

// GroupBy is GROUP BY ALL, or GROUP BY keys.
type GroupBy struct {
	Span
	All bool
	// Keys has every key in the order of the text, also those inside ROLLUP, CUBE and GROUPING SETS.
	Keys []Item
	// Groupings says how the keys are arranged. It is nil if they are a plain list.
	Groupings []Grouping
}

// Grouping is an element of GROUP BY: Keys[Key] of its [GroupBy], or Kind(Elems).
type Grouping struct {
	Span
	Kind  GroupingKind
	Key   int
	Elems []Grouping
}

// GroupingKind is the form of a [Grouping].
type GroupingKind uint8

// The forms of grouping. A GroupingList is (a, b), or ().
const (
	GroupingKey GroupingKind = iota
	GroupingList
	Rollup
	Cube
	GroupingSets
)

// NamedWindow is Name AS window.
type NamedWindow struct {
	Span
	Name   Ident
	Window *Window
}

// SetOperation is First followed by one or more steps, taken from left to right.
type SetOperation struct {
	Span
	First QueryBody
	Steps []SetStep
}

// SetStep is [INNER | LEFT | FULL] UNION | INTERSECT | EXCEPT ALL | DISTINCT [BY NAME [ON (…)]] Right.
// CORRESPONDING is given as the BY NAME that it means.
type SetStep struct {
	Span
	Op       SetOp
	Distinct bool
	ByName   bool
	// Keep is which columns BY NAME keeps: those of both sides (InnerJoin, also when
	// strict), of the left (LeftJoin) or of either (FullJoin).
	Keep JoinKind
	// Common marks an InnerJoin that is not strict, so that a side may have other columns.
	Common bool
	On     []Ident
	Right  QueryBody
}

// SetOp is a set operator.
type SetOp uint8

// The set operators.
const (
	Union SetOp = iota
	Intersect
	Except
)

// From is First followed by joins, taken from left to right. As a [Source] it is a
// parenthesized join, or the right side of a join whose ON clauses are stacked.
type From struct {
	Span
	First Source
	Joins []Join
}

// Join is [kind] JOIN Right [ON … | USING (…)]. A comma or CROSS JOIN is an inner join with Cross set.
type Join struct {
	Span
	Kind  JoinKind
	Cross bool
	Right Source
	On    Expr
	Using []Ident
}

// JoinKind is which side of a join keeps its rows.
type JoinKind uint8

// The kinds of join.
const (
	InnerJoin JoinKind = iota
	LeftJoin
	RightJoin
	FullJoin
)

// Source is an item of a FROM clause.
type Source interface {
	Node
	source()
}

type (
	// TableName is Name [[AS] Alias] [WITH OFFSET …] [FOR SYSTEM_TIME AS OF AsOf]. Only
	// scope can tell a table from a path to an array.
	TableName struct {
		Span
		Name   Path
		Alias  Ident
		Offset Ident
		AsOf   Expr
		// Quoted is set if one pair of backticks holds the last two parts, as it never does for an array.
		Quoted bool
	}

	// Unnest is UNNEST(Array) [[AS] Alias] [WITH OFFSET [[AS] Offset]], or a path with a
	// subscript in it. An offset without an alias is named offset.
	Unnest struct {
		Span
		Array  Expr
		Alias  Ident
		Offset Ident
	}

	// Derived is [LATERAL] (query) [[AS] Alias].
	Derived struct {
		Span
		Query   *Query
		Alias   Ident
		Lateral bool
	}

	// TableCall is function(arguments) [[AS] Alias]. The arguments of GRAPH_TABLE are the graph,
	// as a [TableArg], then the items of COLUMNS or the last RETURN with nil values. GQL is its query.
	TableCall struct {
		Span
		Call  *Call
		GQL   Tokens
		Alias Ident
	}

	// Reshaped is Input, then a *Pivot, *Unpivot or *MatchRecognize, then [[AS] Alias].
	Reshaped struct {
		Span
		Input    Source
		Operator Pipe
		Alias    Ident
	}

	// Sampled is Input TABLESAMPLE ….
	Sampled struct {
		Span
		Input  Source
		Sample *Sample
	}
)

// Sample is TABLESAMPLE Method (Size PERCENT | ROWS) [REPEATABLE (Seed)], with Method in upper case.
type Sample struct {
	Span
	Method string
	Size   Expr
	Rows   bool
	Seed   Expr
}

func (*Select) queryBody()       {}
func (*SetOperation) queryBody() {}
func (*Query) queryBody()        {}
func (*From) queryBody()         {}

func (*TableName) source() {}
func (*Unnest) source()    {}
func (*Derived) source()   {}
func (*TableCall) source() {}
func (*Reshaped) source()  {}
func (*Sampled) source()   {}
func (*From) source()      {}
