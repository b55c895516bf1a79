package googlesql

import (
	"iter"
	"math"
	"strings"
)

// Split yields the spans between the semicolons of a text that may not parse. A quote that is
// never closed is passed over, as it is likelier a slip than a string that holds all the rest.
func Split(sql string) iter.Seq[Span] {
	return func(yield func(Span) bool) {
		if len(sql) > math.MaxInt32 {
			return
		}
		var start, rescanned Pos
		for t := scan(sql, 0); t.kind != tEOF; {
			next := t.end
			switch {
			case (t.kind == tOpenString || t.kind == tOpenName) && t.pos >= rescanned:
				rescanned, next = t.end, t.pos+quoteLength(sql[t.pos:t.end])
			case t.kind == tSemicolon:
				if !yield(Span{start, t.pos}) {
					return
				}
				start = t.end
			}
			t = scan(sql, next)
		}
		yield(Span{start, Pos(len(sql))})
	}
}

// quoteLength returns the length of what opens a string or a name: any prefix, and one or three quotes.
func quoteLength(text string) Pos {
	at := strings.IndexAny(text, "'\"`")
	if strings.HasPrefix(text[at:], strings.Repeat(text[at:at+1], 3)) {
		return Pos(at + 3)
	}
	return Pos(at + 1)
}
