package googlesql_test

import (
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/dflineage/dflineage/lineage/googlesql"
)

// shape prints a tree on one line, without positions or zero fields. Names and literals are bare,
// a path's parts are joined by slashes, and a node with one field omits that field's name.
func shape(node any) string {
	switch n := node.(type) {
	case googlesql.Ident:
		return n.Name
	case *googlesql.Literal:
		return n.Text
	case *googlesql.Bad:
		return "Bad"
	case googlesql.Path:
		return join(reflect.ValueOf(n), "/")
	case *googlesql.Operation:
		words := []string{shape(n.Operands[0])}
		for i, op := range n.Ops {
			words = append(words, op.String(), shape(n.Operands[i+1]))
		}
		return "(" + strings.Join(words, " ") + ")"
	case *googlesql.Unary:
		return "(" + n.Op.String() + " " + shape(n.X) + ")"
	case googlesql.Tokens:
		return "«" + string(n) + "»"
	case googlesql.OrderKey:
		if n.Ordering == (googlesql.Ordering{}) {
			return shape(n.Value)
		}
	case googlesql.SelectItem:
		if n.Star == nil {
			return shape(n.Item)
		}
	case googlesql.Item:
		if n.Name.Name == "" {
			return shape(n.Value)
		}
		return n.Name.Name + "=" + shape(n.Value)
	}
	switch v := reflect.ValueOf(node); v.Kind() {
	case reflect.Pointer:
		return shape(v.Elem().Interface())
	case reflect.Slice:
		return "[" + join(v, " ") + "]"
	case reflect.Struct:
		return structShape(v)
	default:
		return fmt.Sprint(node)
	}
}

func structShape(v reflect.Value) string {
	var fields []string
	var last string
	for field, value := range v.Fields() {
		if !value.IsZero() && field.Name != "Span" {
			last = shape(value.Interface())
			fields = append(fields, field.Name+":"+last)
		}
	}
	name := v.Type().Name()
	switch {
	case len(fields) != 1 || last == "true":
		return name + "{" + strings.Join(fields, " ") + "}"
	case name == "Query", name == "QueryStmt", name == "From", name == "TableName", name == "Type":
		return last
	}
	return name + "{" + last + "}"
}

func join(list reflect.Value, separator string) string {
	var parts []string
	for _, element := range list.Seq2() {
		parts = append(parts, shape(element.Interface()))
	}
	return strings.Join(parts, separator)
}

// faults returns every Bad in the statements, at any depth.
func faults(stmts ...googlesql.Stmt) (found []*googlesql.Bad) {
	for _, stmt := range stmts {
		var bodies [][]googlesql.Stmt
		switch s := stmt.(type) {
		case *googlesql.Bad:
			found = append(found, s)
		case *googlesql.Block:
			bodies = append(bodies, s.Body, s.Handler)
		case *googlesql.Branch:
			bodies = append(append(bodies, s.Then...), s.Else)
		case *googlesql.Loop:
			bodies = append(bodies, s.Body)
		case *googlesql.CreateRoutine:
			if s.Block != nil {
				found = append(found, faults(s.Block)...)
			}
		}
		for _, body := range bodies {
			found = append(found, faults(body...)...)
		}
	}
	return found
}

// paragraphs returns the blocks of a test file that blank lines separate.
func paragraphs(tb testing.TB, file string) []string {
	tb.Helper()
	data, err := os.ReadFile(file)
	if err != nil {
		tb.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(strings.ReplaceAll(string(data), "\r\n", "\n")), "\n\n")
}

// dialect returns scripts that between them use the rarer syntax.
func dialect(tb testing.TB) []string { return paragraphs(tb, "testdata/dialect.sql") }

func nest(open, middle, closing string, depth int) string {
	return strings.Repeat(open, depth) + middle + strings.Repeat(closing, depth)
}
