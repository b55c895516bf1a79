package googlesql

import (
	"fmt"
	"math"
)

// The limits of [Parse]. Both are well above what BigQuery accepts.
const (
	// MaxSize is the length of the longest text, in bytes.
	MaxSize = 16 << 20
	// MaxDepth is how deeply expressions, queries, types and blocks may nest. Runs of operators,
	// joins, set operations and pipes are flat, and do not count.
	MaxDepth = 2000
)

// Parse parses a script. It never fails: a statement that is malformed or past a limit becomes a
// [Bad], in a block as at the top, and the rest are kept. A block whose own syntax is broken
// keeps its statements, with a Bad among them.
func Parse(sql string) []Stmt { return new(Arena).Parse(sql) }

// Arena is memory for trees that are needed only for a while. The zero Arena is ready to use.
type Arena struct{ parser parser }

// Reset frees the trees that have been parsed, for the next ones to take their place.
func (a *Arena) Reset() { a.parser.reset() }

// Parse is like the function [Parse]. The tree is valid until Reset.
func (a *Arena) Parse(sql string) []Stmt {
	if len(sql) > MaxSize {
		message := fmt.Sprintf("the SQL is longer than the limit of %d MiB", MaxSize>>20)
		whole := Span{End: Pos(min(len(sql), math.MaxInt32))}
		return []Stmt{&Bad{Span: whole, Text: sql, Err: &Error{Message: message, Limit: true}}}
	}
	p := &a.parser
	*p = parser{src: sql, tok: scan(sql, 0), nodes: p.nodes}
	return p.parseStmts(func() bool { return false })
}
