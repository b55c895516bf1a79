package googlesql

// TokenSpans returns where each token of sql is.
func TokenSpans(sql string) (spans []Span) {
	for t := scan(sql, 0); t.kind != tEOF; t = scan(sql, t.end) {
		spans = append(spans, Span{t.pos, t.end})
	}
	return spans
}
