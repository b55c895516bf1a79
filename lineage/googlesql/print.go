package googlesql

import (
	"fmt"
	"slices"
	"strings"
)

// Format returns an expression, a type, a query, a statement or any other node as SQL that parses to the
// same tree. It reads the tree alone, so texts that differ only in what the tree leaves out, or in how a
// literal is spelt, give one result.
func Format(node Node) string {
	var w printer
	w.put(node)
	return w.String()
}

type printer struct{ strings.Builder }

// put prints text and nodes in order.
func (w *printer) put(parts ...any) {
	for _, part := range parts {
		switch n := part.(type) {
		case string:
			w.WriteString(n)
		case Tokens:
			w.WriteString(string(n))
		case Ident:
			w.name(n.Name)
		case Path:
			join(w, n, ".")
		case Expr:
			w.expr(n)
		case Stmt:
			w.stmt(n)
		case Source:
			w.source(n)
		case Pipe:
			w.pipe(n)
		case clause:
			n.print(w)
		default:
			panic(fmt.Sprintf("googlesql: cannot print a %T", part))
		}
	}
}

// clause is a node that is no expression, statement, source or pipe operator.
type clause interface{ print(w *printer) }

// when prints the parts if the condition holds.
func (w *printer) when(condition bool, parts ...any) {
	if condition {
		w.put(parts...)
	}
}

// optional prints a node after its keywords, unless it is absent.
func optional[T comparable](w *printer, before string, node T) {
	var absent T
	w.when(node != absent, before, node)
}

func (w *printer) alias(name Ident) { w.when(name.Name != "", " AS ", name) }

// list prints nodes with commas between them, or nothing if there are none.
func list[T any](w *printer, before string, nodes []T, after string) {
	listFunc(w, before, nodes, after, func(node T) { w.put(node) })
}

func listFunc[T any](w *printer, before string, nodes []T, after string, put func(T)) {
	for _, node := range nodes {
		w.put(before)
		put(node)
		before = ", "
	}
	w.when(len(nodes) > 0, after)
}

func join[T any](w *printer, nodes []T, separator string) {
	for i, node := range nodes {
		w.when(i > 0, separator)
		w.put(node)
	}
}

func choose(condition bool, ifTrue, ifFalse string) string {
	if condition {
		return ifTrue
	}
	return ifFalse
}

// contextualWords are not reserved, but where some name could stand they are taken for keywords.
var contextualWords = strings.Fields(`CONSTRAINT DESCRIPTOR EXCEPTION FOREIGN GRAPH_TABLE INOUT MATCH_RECOGNIZE OFFSET
	OPTIONS ORDINAL OUT PIVOT PRIMARY SAFE_CAST SAFE_OFFSET SAFE_ORDINAL TABLE TEMP TEMPORARY UNPIVOT`)

func (w *printer) name(name string) {
	isSpelt := func(word string) bool { return isKeyword(name, word) }
	isPlain := name != "" && wordEnd(name, 0) == len(name) && !isDigit(name[0]) && wordKind(name) == tWord &&
		!isNiladic(name) && !slices.ContainsFunc(contextualWords, isSpelt)
	if !isPlain {
		name = quote(name, '`', false)
	}
	w.WriteString(name)
}

func (item Item) print(w *printer) {
	w.put(item.Value)
	w.alias(item.Name)
}

// settings prints name = value, ….
func (w *printer) settings(before string, items []Item, after string) {
	listFunc(w, before, items, after, func(item Item) { w.put(item.Name, " = ", item.Value) })
}

func (w *printer) options(items []Item) { w.settings(" OPTIONS(", items, ")") }

// definitions prints name AS value, ….
func (w *printer) definitions(before string, items []Item) {
	listFunc(w, before, items, "", func(item Item) { w.put(item.Name, " AS ", item.Value) })
}

func (t *Type) print(w *printer) {
	switch {
	case t.Name == "":
		w.put("ANY TYPE")
	case t.Name == "TABLE" && t.Fields == nil && t.Params == nil:
		w.put("ANY TABLE")
	case t.Elem != nil:
		w.put(t.Name, "<", t.Elem)
		w.when(t.ElemAttributes != nil, t.ElemAttributes, " ")
		w.put(">")
	case t.Name == "STRUCT" && t.Params == nil, t.Fields != nil:
		w.put(t.Name, "<")
		join(w, t.Fields, ", ")
		// A default would take >> for a shift.
		w.when(t.Fields != nil && t.Fields[len(t.Fields)-1].Default != nil, " ")
		w.put(">")
	case t.Name == "INTERVAL":
		w.put(t.Name)
	default:
		w.name(t.Name)
	}
	list(w, "(", t.Params, ")")
	optional(w, " COLLATE ", t.Collate)
}

func (def ColumnDef) print(w *printer) {
	w.put([...]string{OutParam: "OUT ", InOutParam: "INOUT "}[def.Mode])
	w.when(def.Name.Name != "", def.Name)
	optional(w, choose(def.Name.Name != "", " ", ""), def.Type)
	w.put(&def.Attributes)
	w.when(def.NotAggregate, " NOT AGGREGATE")
}

func (a *Attributes) print(w *printer) {
	for _, constraint := range a.Constraints {
		w.put(" ", constraint)
	}
	if a.Default != nil {
		w.put(" DEFAULT ")
		w.operand(a.Default, precBitOr)
	}
	w.when(a.NotNull, " NOT NULL")
	w.options(a.Options)
}
