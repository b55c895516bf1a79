package googlesql

// Pos is a byte offset into the text that was parsed.
type Pos int32

// Span is the text of a node, from its first token to the end of its last. It leaves out the
// parentheses around an expression, and the semicolon after a statement.
type Span struct{ Start, End Pos }

// Extent implements [Node].
func (s Span) Extent() Span { return s }

// setSpan completes a node once its end is known.
func (s *Span) setSpan(span Span) { *s = span }

// Node is any part of the tree.
type Node interface{ Extent() Span }

// Ident is a name, with its quotes and escapes removed. An optional one is absent when Name is empty.
type Ident struct {
	Pos, End Pos
	Name     string
}

// Extent implements [Node].
func (i Ident) Extent() Span { return Span{i.Pos, i.End} }

// Path is a dotted name of a table or routine. However it was quoted, it has one
// element per part: `p.d.t`, `p`.d.t and my-project.d.t each have three. A
// domain-scoped project (example.com:shop) is one part, and so is a table with its decorator (t$20270102).
type Path []Ident

// Extent implements [Node].
func (p Path) Extent() Span {
	if len(p) == 0 {
		return Span{}
	}
	return Span{p[0].Pos, p[len(p)-1].End}
}

// Item is an expression with the name that `AS name`, `name =>` or `name =` gives it, if any.
type Item struct {
	Span
	Value Expr
	Name  Ident
}

// Tokens is syntax that has no nodes of its own. It is SQL without its comments and layout, and with
// keywords in upper case, so it can be compared as it is.
type Tokens string

// Type is a type. Name is in upper case, and is the usual one of its synonyms: INT64 for BIGINT. It is
// ARRAY, RANGE, STRUCT or TABLE for those. ANY TYPE has no Name, and ANY TABLE no Fields.
type Type struct {
	Span
	Name    string
	Params  []Expr // as in NUMERIC(10, 2)
	Collate Expr
	Elem    *Type
	// ElemAttributes are those of ARRAY<INT64 NOT NULL> in a table's definition, if any.
	ElemAttributes *Attributes
	Fields         []ColumnDef
}

// ColumnDef is a column, field or parameter. A field's Name is optional, as is the Type of a view's column.
type ColumnDef struct {
	Span
	Name Ident
	Type *Type
	Attributes
	Mode         ParamMode
	NotAggregate bool
}

// Attributes are what may follow the type of a column.
type Attributes struct {
	NotNull bool
	Default Expr
	Options []Item
	// Constraints has each key, reference and GENERATED clause.
	Constraints []Tokens
}

// ParamMode is which way a procedure's parameter passes a value.
type ParamMode uint8

// The modes of a parameter.
const (
	InParam ParamMode = iota
	OutParam
	InOutParam
)
