package lineage_test

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/lineagetest"
	"github.com/dflineage/dflineage/lineage/resolve"
)

var rewrite = flag.Bool("rewrite", false, "rewrite the expected errors in testdata/errors")

// checkSQL analyzes a query as that of a table, and anything else as an operation.
func checkSQL(t *testing.T, sql string) *lineage.Result {
	t.Helper()
	catalog := tables(t,
		"t: n INT64, k INT64, f FLOAT64, m NUMERIC, s STRING, ok BOOL, day DATE, moment TIMESTAMP, doc JSON, "+
			"tags ARRAY<STRING>, r STRUCT<id INT64, town STRING>, pairs ARRAY<STRUCT<key STRING, value INT64>>",
		"u: k INT64, name STRING, amount NUMERIC")
	if isQuery.MatchString(sql) {
		return lineage.Analyze(graphOf(table("result", sql)), catalog)
	}
	return lineage.Analyze(graphOf(operation("result", sql)), catalog)
}

var (
	isQuery     = regexp.MustCompile(`^(--.*\n)*(SELECT|WITH|FROM)`)
	expectation = regexp.MustCompile(`(?m)\n-- *\^.*$`)
)

// annotated returns the SQL with a comment under each fault: a caret at its column, its code and its message.
func annotated(t *testing.T, sql string) string {
	t.Helper()
	result, lines := checkSQL(t, sql), strings.Split(sql, "\n")
	note := func(at lineage.Position, code, message string) {
		lines[at.Line-1] += fmt.Sprintf("\n--%*s %s: %s", max(at.Column-2, 1), "^", code, message)
	}
	for _, e := range result.Actions[0].Errors {
		note(e.Position, string(e.Code), e.Message)
	}
	for _, g := range result.Gaps {
		if g.Reason == lineage.InternalError {
			t.Fatalf("%s: %s", sql, g.Detail)
		}
		if g.Reason == lineage.UnknownColumn || g.Reason == lineage.SQLSyntaxError {
			note(g.Position, string(g.Reason), g.Detail)
		}
	}
	return strings.Join(lines, "\n")
}

// TestErrorFiles reads scripts that are separated by blank lines, and are written as [annotated] gives them.
func TestErrorFiles(t *testing.T) {
	files, err := filepath.Glob("testdata/errors/*.sql")
	if err != nil || len(files) == 0 {
		t.Fatalf("no case files: %v", err)
	}
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		scripts := strings.Split(strings.TrimSpace(string(text)), "\n\n")
		for i, want := range scripts {
			scripts[i] = annotated(t, expectation.ReplaceAllString(want, ""))
			if diff := cmp.Diff(want, scripts[i]); diff != "" && !*rewrite {
				t.Errorf("%s (-want +got):\n%s", file, diff)
			}
		}
		if *rewrite {
			if err := os.WriteFile(file, []byte(strings.Join(scripts, "\n\n")+"\n"), 0o600); err != nil {
				t.Fatal(err)
			}
		}
	}
}

func TestActionsWithErrors(t *testing.T) {
	for _, c := range lineagetest.ReadCases(t, "testdata/validity.sql") {
		_, result := c.Analyze(t)
		var got []string
		for _, a := range result.Actions {
			isFault := func(g lineage.Gap) bool { return g.Action == a.ID && g.Reason == lineage.UnknownColumn }
			if len(a.Errors) > 0 || slices.ContainsFunc(result.Gaps, isFault) {
				got = append(got, shortName(a.ID))
			}
		}
		wantLines(t, c.Name, got, lineagetest.Items(c.Expected[0].Text)...)
	}
}

func TestEachErrorIsDocumentedWithAnExample(t *testing.T) {
	text, err := os.ReadFile("../docs/lint-errors.md")
	if err != nil {
		t.Fatal(err)
	}
	for code := range resolve.Summaries {
		example := regexp.MustCompile("(?s)### " + string(code) + "\n\n```sql\n(.*?)\n-- (.*?)\n```").FindSubmatch(text)
		if example == nil {
			t.Errorf("%s has no example", code)
			continue
		}
		got := lines(checkSQL(t, string(example[1])).Actions[0].Errors, func(e lineage.Error) string {
			return string(e.Code) + " " + e.Message
		})
		wantLines(t, "the example", got, string(code)+" "+string(example[2]))
	}
}

func TestUnknownFunctions(t *testing.T) {
	result := checkSQL(t, `CREATE TEMP FUNCTION tidy(x ANY TYPE) AS (NVL(x));
		SELECT IFNUL(s), ifnul(s), tidy(s), tidyy(s), lib.other(s), ML.NEW_ONE(s), SAFE.UPPER(s)
		FROM d.t, generate_series(1, 2), APPENDS(TABLE d.u)`)
	got := lines(result.Actions[0].UnknownFunctions, func(f lineage.UnknownFunction) string {
		return fmt.Sprintf("%d %s %s", f.Line, f.Name, f.Similar)
	})
	wantLines(t, "unknown functions", got, "1 NVL ", "2 IFNUL IFNULL", "2 TIDYY TIDY", "3 GENERATE_SERIES ")
}

func TestErrorsAreStoredAndKnownAgainWhenLinesMove(t *testing.T) {
	var stored bytes.Buffer
	before := lineage.Snapshot{Result: *lineagetest.Analyze("table t: SELECT 1 + 1")}
	if err := before.WriteJSON(&stored); err != nil {
		t.Fatal(err)
	}
	read, err := lineage.ReadSnapshot(stored.Bytes())
	if err != nil {
		t.Fatal(err)
	}
	old, moved := read.Actions[0].Errors, lineagetest.Analyze("table t: \n\nSELECT 1 + 1").Actions[0].Errors
	if len(old) != 1 || len(moved) != 1 {
		t.Fatalf("got %v and %v, want one error each", old, moved)
	}
	if old[0].Code != resolve.UnnamedColumn || old[0].Line != 1 || moved[0].Line != 3 || !old[0].Same(moved[0]) {
		t.Errorf("got %+v and %+v, want one unnamed column on lines 1 and 3", old[0], moved[0])
	}
}
