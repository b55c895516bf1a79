package googlesql_test

import (
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/dflineage/dflineage/lineage/googlesql"
)

// dump prints every field of a tree but its positions. It shares no code with the printer.
func dump(node any) string {
	var text strings.Builder
	var walk func(v reflect.Value)
	walk = func(v reflect.Value) {
		switch v.Kind() {
		case reflect.Pointer, reflect.Interface:
			if literal, ok := v.Interface().(*googlesql.Literal); ok && literal != nil {
				text.WriteString(literal.Canonical())
			} else if !v.IsNil() {
				walk(v.Elem())
			}
		case reflect.Struct:
			text.WriteString(v.Type().Name() + "{")
			for i := range v.NumField() { //nolint:modernize // Fields takes several times as long
				walk(v.Field(i))
			}
			text.WriteString("}")
		case reflect.Slice:
			text.WriteString("[")
			for i := range v.Len() {
				walk(v.Index(i))
			}
			text.WriteString("]")
		case reflect.String:
			fmt.Fprintf(&text, "%q", v)
		default:
			if v.Type() != reflect.TypeFor[googlesql.Pos]() {
				fmt.Fprint(&text, v)
			}
		}
		text.WriteString(",")
	}
	walk(reflect.ValueOf(node))
	return text.String()
}

func checkRoundTrip(t *testing.T, stmt googlesql.Stmt) {
	t.Helper()
	printed := googlesql.Format(stmt)
	again := googlesql.Parse(printed)
	got, want := dump(again), dump([]googlesql.Stmt{stmt})
	// These are printed from their tokens, in which a column named like a keyword is in upper case.
	fromTokens := strings.Contains(want, "AlterTable{") || strings.Contains(want, "GRAPH_TABLE")
	if got != want && (!fromTokens || !strings.EqualFold(got, want)) {
		t.Errorf("%.2000s\nprints as %.2000s\nwhich gives %.2000s", shape(stmt), printed, shape(again))
	}
}

// checkSpans checks that each node lies within its parent, and that the text of each expression is that expression.
func checkSpans(t *testing.T, sql string, stmt googlesql.Stmt) {
	t.Helper()
	var walk func(v reflect.Value, parent googlesql.Span)
	walk = func(v reflect.Value, parent googlesql.Span) {
		switch v.Kind() {
		case reflect.Pointer, reflect.Interface:
			if v.IsNil() {
				return
			}
			if e, ok := v.Interface().(googlesql.Expr); ok && v.Kind() == reflect.Interface {
				checkExprSpan(t, sql, e)
			}
			walk(v.Elem(), parent)
		case reflect.Slice:
			for i := range v.Len() {
				walk(v.Index(i), parent)
			}
		case reflect.Struct:
			if node, ok := v.Interface().(googlesql.Node); ok && !v.IsZero() {
				span := node.Extent()
				if span.Start < parent.Start || span.End < span.Start || span.End > parent.End {
					t.Errorf("%T at %v is outside %v in %.500s", node, span, parent, sql)
					return
				}
				parent = span
			}
			for i := range v.NumField() { //nolint:modernize // Fields takes several times as long
				walk(v.Field(i), parent)
			}
		}
	}
	walk(reflect.ValueOf(stmt), stmt.Extent())
}

func checkExprSpan(t *testing.T, sql string, e googlesql.Expr) {
	t.Helper()
	span := e.Extent()
	text := sql[span.Start:span.End]
	if len(text) > 2000 { // or the check would be quadratic
		return
	}
	// A graph, and a path in FROM, take their meaning from what is around them.
	call, ok := googlesql.Parse("CALL f(" + text + ")")[0].(*googlesql.CallStmt)
	switch e.(type) {
	case *googlesql.TableArg:
		return
	case *googlesql.Ident, *googlesql.Dot, *googlesql.Index:
		if strings.ContainsAny(text, "`-:$*") || !ok || isNiladic(text) {
			return
		}
	}
	if !ok || len(call.Call.Args) != 1 || dump(call.Call.Args[0].Value) != dump(e) {
		t.Errorf("the text of %s is %q", shape(e), text)
	}
}

func isNiladic(text string) bool { return strings.HasPrefix(strings.ToLower(text), "current_") }

// soundStatements calls visit with each statement that parses, in the test data of this package and
// of package lineage, and in what -graph and -sql name.
func soundStatements(t *testing.T, visit func(sql string, stmt googlesql.Stmt)) {
	texts := slices.Concat(slices.Sorted(maps.Keys(shapeCases(t))), dialect(t), graphTexts(t))
	for _, dir := range []string{"../testdata", *sqlFolder} {
		if dir == "" {
			continue
		}
		err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || filepath.Ext(path) != ".sql" || !entry.Type().IsRegular() {
				return err
			}
			data, err := os.ReadFile(path)
			texts = append(texts, strings.Split(string(data), "\n-- case")...)
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	for _, sql := range texts {
		if strings.HasPrefix(sql, " ") && strings.Contains(sql, "\n-- ") { // the rest of the line that starts a case
			sql = "--" + sql
		}
		for _, stmt := range googlesql.Parse(sql) {
			if len(faults(stmt)) == 0 {
				visit(sql, stmt)
			}
		}
	}
}

func TestPrintedTreeParsesToItself(t *testing.T) {
	count := 0
	soundStatements(t, func(sql string, stmt googlesql.Stmt) {
		checkRoundTrip(t, stmt)
		checkSpans(t, sql, stmt)
		count++
	})
	if t.Log(count, "statements"); count < 500 {
		t.Errorf("only %d statements were found", count)
	}
}

// rivals are sets of tokens that can stand in one place, and never mean the same there.
var rivals = []string{
	"= != < <= > >= LIKE", "+ - * / || & ^ << >>", "AND OR", "ASC DESC", "FIRST LAST", "LEFT RIGHT FULL INNER CROSS",
	"UNION INTERSECT EXCEPT", "ALL DISTINCT", "IGNORE RESPECT", "ROWS RANGE", "PRECEDING FOLLOWING", "CAST SAFE_CAST",
	"OFFSET ORDINAL SAFE_OFFSET SAFE_ORDINAL", "TRUE FALSE NULL", "ROLLUP CUBE", "MAX MIN", "INCLUDE EXCLUDE",
	"COMMIT ROLLBACK", "OUT INOUT", "INTO OVERWRITE", "COPY CLONE", "TABLE VIEW", "BREAK CONTINUE RETURN",
	"ARRAY EXISTS", "STRUCT VALUE", "SOURCE TARGET", "PARTITION ORDER CLUSTER GROUP", "HAVING QUALIFY",
}

// noiseWords can be left out with no change of meaning, at least in some place.
var noiseWords = strings.Fields(`AS ALL ASC FULL INNER OUTER INTO FROM IN TRANSACTION HASH ARRAY ALWAYS STRICT
	, ; ( ) .`)

// edits returns what a token can be changed to, so that the statement means something else or nothing.
func edits(token string) (changed []string) {
	word := strings.ToUpper(token)
	for _, set := range rivals {
		if words := strings.Fields(set); slices.Contains(words, word) {
			changed = append(changed, slices.DeleteFunc(words, func(rival string) bool { return rival == word })...)
		}
	}
	if !slices.Contains(noiseWords, word) {
		changed = append(changed, "")
	}
	switch last := len(token) - 1; {
	case strings.ContainsAny(token[last:], "'\"`"):
		body := strings.TrimRight(token, token[last:])
		return append(changed, body+"z"+token[len(body):])
	case token[0] >= '0' && token[0] <= '9':
		return append(changed, "7"+token)
	}
	return append(changed, "zz")
}

var hintOrLabel = regexp.MustCompile(`(?i)@\{|\w: *(BEGIN|LOOP|WHILE|REPEAT|FOR)\b`)

func TestChangedTokenChangesTree(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	tried, parsed := 0, 0
	soundStatements(t, func(sql string, stmt googlesql.Stmt) {
		// Hints may change freely, and so may a label after END. The printed form has neither.
		original := sql[stmt.Extent().Start:stmt.Extent().End]
		if hintOrLabel.MatchString(original) {
			original = googlesql.Format(stmt)
		}
		tree, tokens := dump([]googlesql.Stmt{stmt}), googlesql.TokenSpans(original)
		for _, i := range random.Perm(len(tokens))[:min(len(tokens), *editedTokens)] {
			at := tokens[i]
			for _, token := range edits(original[at.Start:at.End]) {
				edited := original[:at.Start] + " " + token + " " + original[at.End:]
				stmts := googlesql.Parse(edited)
				if tried++; len(faults(stmts...)) > 0 {
					continue
				}
				if parsed++; dump(stmts) == tree {
					t.Errorf("changing %s to %q keeps the tree of …%s…",
						original[at.Start:at.End], token,
						original[max(0, at.Start-40):min(len(original), int(at.End)+40)])
				}
			}
		}
	})
	t.Log(tried, "edits, of which", parsed, "parse")
}

func TestSynonymsGiveOneTree(t *testing.T) {
	for _, texts := range paragraphs(t, "testdata/synonyms.sql") {
		first, rest, _ := strings.Cut(texts, "\n")
		want := googlesql.Parse(first)
		for sql := range strings.Lines(rest) {
			if got := googlesql.Parse(sql); len(faults(got...)) > 0 || dump(got) != dump(want) {
				t.Errorf("%s gives %s, want %s", sql, shape(got), shape(want))
			}
		}
	}
}

func TestLookalikesGiveOtherTrees(t *testing.T) {
	for _, texts := range paragraphs(t, "testdata/lookalikes.sql") {
		seen := map[string]string{}
		for sql := range strings.Lines(texts) {
			stmts := googlesql.Parse(sql)
			if other, ok := seen[dump(stmts)]; ok || len(faults(stmts...)) > 0 {
				t.Errorf("%s is broken, or gives the tree of %s", sql, other)
			}
			seen[dump(stmts)] = sql
			checkRoundTrip(t, stmts[0])
		}
	}
}
