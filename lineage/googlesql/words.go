package googlesql

import (
	"iter"
	"math"
	"strings"
)

// Words yields each token of a text, spelt so that the case and the quotes of names make no difference.
func Words(sql string) iter.Seq2[Span, string] {
	return func(yield func(Span, string) bool) {
		if len(sql) > math.MaxInt32 {
			return
		}
		for t := scan(sql, 0); t.kind != tEOF; t = scan(sql, t.end) {
			word := sql[t.pos:t.end]
			if !strings.ContainsAny(word, `'"`) {
				word = strings.ToLower(strings.Trim(word, "`"))
			}
			if !yield(Span{t.pos, t.end}, word) {
				return
			}
		}
	}
}
