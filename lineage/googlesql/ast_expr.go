package googlesql

// Expr is an expression. Parentheses leave no node.
type Expr interface {
	Node
	expr()
}

// LiteralKind is the sort of a [Literal].
type LiteralKind uint8

// The sorts of literal.
const (
	NullLiteral LiteralKind = iota
	BoolLiteral
	IntLiteral
	FloatLiteral
	StringLiteral
	BytesLiteral
	// Placeholder is a value that no column gives: @param, ?, @@variable, DEFAULT,
	// CONNECTION c, DESCRIPTOR(a).
	Placeholder
)

type (
	// Literal is a constant. Text is its source, quotes and all: see [Literal.Canonical].
	Literal struct {
		Span
		Kind LiteralKind
		Text string
	}

	// Dot is X.name.
	Dot struct {
		Span
		X    Expr
		Name Ident
	}

	// Index is X[At], or X[Kind(At)].
	Index struct {
		Span
		X, At Expr
		Kind  IndexKind
	}

	// Unary is NOT X, +X, -X, ~X, or a test such as X IS NOT NULL.
	Unary struct {
		Span
		Op Operator
		X  Expr
	}

	// Operation is Operands[0] Ops[0] Operands[1] …, taken from left to right. A run of operators of
	// one precedence is one node, so a long sum is wide rather than deep, and (a + b) + c is a + b + c.
	// A comparison always has two operands.
	Operation struct {
		Span
		Ops      []Operator
		Operands []Expr
	}

	// Between is X [NOT] BETWEEN Low AND High.
	Between struct {
		Span
		Not          bool
		X, Low, High Expr
	}

	// In is X [NOT] IN, or X Op ANY | SOME | ALL, followed by one of (List), (Query) and UNNEST(Array).
	In struct {
		Span
		// Op is OpIn, OpNotIn, or a comparison such as OpLike.
		Op    Operator
		All   bool
		X     Expr
		List  []Expr
		Query *Subquery
		Array Expr
	}

	// Interval is INTERVAL X Unit [TO To], with the units in upper case.
	Interval struct {
		Span
		X        Expr
		Unit, To string
	}

	// Case is CASE [Operand] WHEN … THEN … [ELSE …] END.
	Case struct {
		Span
		Operand    Expr
		When, Then []Expr
		Else       Expr
	}

	// Cast is [SAFE_]CAST(X AS Type [FORMAT Format [AT TIME ZONE Zone]]), or a Literal such as DATE '2027-01-02'.
	Cast struct {
		Span
		Safe, Literal bool
		X             Expr
		Type          *Type
		Format, Zone  Expr
	}

	// Extract is EXTRACT(Part[(Weekday)] FROM X [AT TIME ZONE Zone]), with the words in upper case.
	Extract struct {
		Span
		Part, Weekday string
		X, Zone       Expr
	}

	// Call is Name([DISTINCT] [*] Args Modifiers) [OVER …]. The chained form x.f(y) has x as its first
	// argument. CURRENT_DATE and the like are calls, with or without parentheses.
	Call struct {
		Span
		Name           Path
		Distinct, Star bool
		Args           []Item
		Modifiers      *Modifiers
		Over           *Window
	}

	// Lambda is (Params) -> Body.
	Lambda struct {
		Span
		Params []Ident
		Body   Expr
	}

	// TableArg is the argument TABLE Name, or MODEL Name.
	TableArg struct {
		Span
		Name  Path
		Model bool
	}

	// Array is [ARRAY[<Elem>]][Elems].
	Array struct {
		Span
		Elem  *Type
		Elems []Expr
	}

	// Struct is STRUCT[<…>](x [AS name], …) or (x, y).
	Struct struct {
		Span
		Type   *Type
		Fields []Item
		Tuple  bool
	}

	// Subquery is (query), ARRAY(query) or EXISTS(query).
	Subquery struct {
		Span
		Kind  SubqueryKind
		Query *Query
	}

	// Let is WITH(name AS value, …, Body).
	Let struct {
		Span
		Bindings []Item
		Body     Expr
	}
)

// IndexKind is the word in a subscript.
type IndexKind uint8

// The kinds of subscript. On an array or a struct, a bare one means OFFSET. JSON takes no other.
const (
	BareIndex IndexKind = iota
	OffsetIndex
	SafeOffsetIndex
	OrdinalIndex
	SafeOrdinalIndex
)

// IsOrdinal reports whether the subscript counts from 1.
func (k IndexKind) IsOrdinal() bool { return k == OrdinalIndex || k == SafeOrdinalIndex }

// SubqueryKind is how an expression uses a query.
type SubqueryKind uint8

// The uses of a query in an expression. The Query of an [In] is written like a scalar one.
const (
	ScalarSubquery SubqueryKind = iota
	ArraySubquery
	ExistsSubquery
)

// Modifiers are the clauses that end a call's arguments: [IGNORE | RESPECT NULLS] [WHERE …] [GROUP BY …
// [HAVING …]] [HAVING MAX | MIN Extreme] [CLAMPED BETWEEN Low AND High] [ORDER BY …] [LIMIT …].
type Modifiers struct {
	Span
	Nulls     NullHandling
	Where     Expr
	GroupBy   *GroupBy
	Having    Expr
	Extreme   Expr
	Min       bool
	Low, High Expr
	OrderBy   []OrderKey
	Limit     *Limit
	// Aliased has the position of each argument that is named by `AS name`, and not by `name =>`.
	Aliased []int
}

// NullHandling is what a call says about NULL inputs. The default depends on the function.
type NullHandling uint8

// The ways to handle NULL.
const (
	DefaultNulls NullHandling = iota
	IgnoreNulls
	RespectNulls
)

// OrderKey is a key of ORDER BY.
type OrderKey struct {
	Span
	Value Expr
	Ordering
}

// Ordering is [COLLATE Collate] [ASC | DESC] [NULLS FIRST | LAST]. NullsLast is also set where DESC implies it.
type Ordering struct {
	Collate         Expr
	Desc, NullsLast bool
}

// Window is ([Base] [PARTITION BY …] [ORDER BY …] [Frame]), or just Base.
type Window struct {
	Span
	Base        Ident
	PartitionBy []Expr
	OrderBy     []OrderKey
	Frame       *Frame
}

// Frame is ROWS | RANGE BETWEEN From AND To. The form with one bound ends at the current row.
type Frame struct {
	Span
	Range    bool
	From, To Bound
}

// Bound is CURRENT ROW, or Offset PRECEDING | FOLLOWING, which is UNBOUNDED if there is no Offset.
type Bound struct {
	Span
	Kind   BoundKind
	Offset Expr
}

// BoundKind is which side of the current row a [Bound] is on.
type BoundKind uint8

// The kinds of bound.
const (
	CurrentRow BoundKind = iota
	Preceding
	Following
)

func (*Ident) expr()     {}
func (*Literal) expr()   {}
func (*Dot) expr()       {}
func (*Index) expr()     {}
func (*Unary) expr()     {}
func (*Operation) expr() {}
func (*Between) expr()   {}
func (*In) expr()        {}
func (*Interval) expr()  {}
func (*Case) expr()      {}
func (*Cast) expr()      {}
func (*Extract) expr()   {}
func (*Call) expr()      {}
func (*Lambda) expr()    {}
func (*TableArg) expr()  {}
func (*Array) expr()     {}
func (*Struct) expr()    {}
func (*Subquery) expr()  {}
func (*Let) expr()       {}
