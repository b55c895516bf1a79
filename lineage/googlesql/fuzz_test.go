package googlesql_test

import (
	"testing"

	"github.com/dflineage/dflineage/lineage/googlesql"
)

func FuzzParse(f *testing.F) {
	for sql := range shapeCases(f) {
		f.Add(sql)
	}
	for _, sql := range dialect(f) {
		f.Add(sql)
	}
	f.Fuzz(func(t *testing.T, sql string) {
		stmts := googlesql.Parse(sql)
		var end googlesql.Pos
		for _, stmt := range stmts {
			span := stmt.Extent()
			if span.Start < end || span.End < span.Start || int(span.End) > len(sql) {
				t.Fatalf("the span %v is out of order or outside the text", span)
			}
			end = span.End
			// A sound statement means the same without its neighbours.
			if len(faults(stmt)) == 0 {
				alone := googlesql.Parse(sql[span.Start:span.End])
				if len(alone) != 1 || shape(alone[0]) != shape(stmt) {
					t.Fatalf("%s becomes %s on its own", shape(stmt), shape(alone))
				}
				checkRoundTrip(t, stmt)
				checkSpans(t, sql, stmt)
			}
		}
		for _, bad := range faults(stmts...) {
			if bad.Err.Pos < 0 || int(bad.Err.Pos) > len(sql) || bad.Err.Message == "" {
				t.Fatalf("malformed error %+v", *bad.Err)
			}
		}
		(&googlesql.Literal{Kind: googlesql.StringLiteral, Text: sql}).Unquote()
		reads, writes := googlesql.TableMentions(sql)
		for i, path := range append(reads, writes...) {
			if len(path) == 0 || len(path) == 1 && i < len(reads) {
				t.Fatalf("%s is no table", shape(path))
			}
		}
	})
}
