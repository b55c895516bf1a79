package googlesql

import (
	"fmt"
	"math"
	"sync"
)

// The limits of [Parse]. Both are well above what BigQuery accepts.
const (
	// MaxSize is the length of the longest text, in bytes.
	MaxSize = 16 << 20
	// MaxDepth is how deeply expressions, queries, types and blocks may nest. Runs of operators,
	// joins, set operations and pipes are flat, and do not count.
	MaxDepth = 2000
)

// parsers passes on the stacks, and what is left of the slabs, from one text to the next.
var parsers = sync.Pool{New: func() any { return new(parser) }}

// Parse parses a script. It never fails: a statement that is malformed or past a limit becomes a
// [Bad], in a block as at the top, and the rest are kept. A block whose own syntax is broken
// keeps its statements, with a Bad among them.
func Parse(sql string) []Stmt {
	if len(sql) > MaxSize {
		message := fmt.Sprintf("the SQL is longer than the limit of %d MiB", MaxSize>>20)
		whole := Span{End: Pos(min(len(sql), math.MaxInt32))}
		return []Stmt{&Bad{Span: whole, Text: sql, Err: &Error{Message: message, Limit: true}}}
	}
	p := parsers.Get().(*parser)
	defer parsers.Put(p)
	p.dropUnfinished()
	*p = parser{src: sql, tok: scan(sql, 0), nodes: p.nodes}
	return p.parseStmts(func() bool { return false })
}
