package googlesql

// Pipe is a pipe operator. Besides the nodes in this file, a *Select with no FROM, a
// *With, a *Join, a *Limit, a *Sample and a *TableCall (CALL) are pipe operators. An alias
// after PIVOT or the like becomes a [PipeAs].
type Pipe interface {
	Node
	setSpan(Span)
	pipe()
}

type (
	// PipeExtend is |> EXTEND items [WINDOW …], or |> WINDOW items.
	PipeExtend struct {
		Span
		Items   []SelectItem
		Windows []NamedWindow
	}

	// PipeSet is |> SET name = value, ….
	PipeSet struct {
		Span
		Items []Item
	}

	// PipeDrop is |> DROP name, ….
	PipeDrop struct {
		Span
		Names []Ident
	}

	// PipeRename is |> RENAME Old [AS] New, ….
	PipeRename struct {
		Span
		Old, New []Ident
	}

	// PipeAs is |> AS Alias.
	PipeAs struct {
		Span
		Alias Ident
	}

	// PipeWhere is |> WHERE Condition.
	PipeWhere struct {
		Span
		Condition Expr
	}

	// PipeAssert is |> ASSERT Condition [, Message …].
	PipeAssert struct {
		Span
		Condition Expr
		Message   []Expr
	}

	// PipeAggregate is |> AGGREGATE items [GROUP [AND ORDER] BY keys].
	PipeAggregate struct {
		Span
		Privacy *Privacy
		Items   []SelectItem
		GroupBy *GroupBy
		// SortedItems and SortedKeys are those that also order the rows.
		SortedItems, SortedKeys []Sorted
	}

	// PipeDistinct is |> DISTINCT.
	PipeDistinct struct{ Span }

	// PipeOrderBy is |> ORDER BY keys.
	PipeOrderBy struct {
		Span
		Keys []OrderKey
	}

	// PipeSetOperation is |> UNION ALL (query), … and the like, with a step per query.
	PipeSetOperation struct {
		Span
		Steps []SetStep
	}

	// Pivot is PIVOT(aggregate [AS name], … FOR For IN (value [AS name], …)).
	Pivot struct {
		Span
		Aggregates []Item
		For        Expr
		In         []Item
	}

	// Unpivot is UNPIVOT [INCLUDE | EXCLUDE NULLS] ((Values) FOR Label IN (In)).
	Unpivot struct {
		Span
		IncludeNulls bool
		Values       []Ident
		Label        Ident
		In           []UnpivotColumns
	}

	// MatchRecognize is MATCH_RECOGNIZE([PARTITION BY …] ORDER BY … MEASURES … [AFTER MATCH SKIP …]
	// PATTERN Pattern DEFINE symbol AS condition, … [OPTIONS(…)]).
	MatchRecognize struct {
		Span
		PartitionBy []Expr
		OrderBy     []OrderKey
		Measures    []Item
		// Overlaps is set by SKIP TO NEXT ROW.
		Overlaps bool
		Pattern  Tokens
		Define   []Item
		Options  []Item
	}
)

// Sorted is the position of an item or a key of [PipeAggregate], with how it orders the rows.
type Sorted struct {
	Index int
	Ordering
}

// UnpivotColumns is (Columns) [[AS] Label].
type UnpivotColumns struct {
	Span
	Columns []Expr
	Label   Expr
}

func (*Select) pipe()           {}
func (*With) pipe()             {}
func (*Join) pipe()             {}
func (*TableCall) pipe()        {}
func (*Limit) pipe()            {}
func (*Sample) pipe()           {}
func (*PipeAssert) pipe()       {}
func (*PipeExtend) pipe()       {}
func (*PipeSet) pipe()          {}
func (*PipeDrop) pipe()         {}
func (*PipeRename) pipe()       {}
func (*PipeAs) pipe()           {}
func (*PipeWhere) pipe()        {}
func (*PipeAggregate) pipe()    {}
func (*PipeDistinct) pipe()     {}
func (*PipeOrderBy) pipe()      {}
func (*PipeSetOperation) pipe() {}
func (*Pivot) pipe()            {}
func (*Unpivot) pipe()          {}
func (*MatchRecognize) pipe()   {}
