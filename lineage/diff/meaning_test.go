package diff_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/diff"
	"github.com/dflineage/dflineage/lineage/lineagetest"
	"github.com/dflineage/dflineage/lineage/schema"
)

// analyzeSQL analyzes a query that builds the table out, or else a script, over the tables that testdata/meaning.txt lists.
func analyzeSQL(t testing.TB, sql string) *lineage.Result {
	catalog := &schema.Catalog{Tables: map[string]*schema.Table{}}
	for name, columns := range map[string]string{
		"t": "k INT64, a INT64, b INT64, s STRING, ts TIMESTAMP",
		"u": "k INT64, x INT64, y INT64",
		"n": "k INT64, j JSON, r STRUCT<p INT64, q INT64>, xs ARRAY<INT64>, rs ARRAY<STRUCT<p INT64, q INT64>>",
		"w": "k INT64, v INT64, z INT64",
	} {
		catalog.Tables["p.d."+name] = &schema.Table{Fields: lineagetest.Fields(t, columns)}
	}
	action := lineagetest.Action(dataform.Table, "out", sql)
	if before, query, isScript := strings.Cut(sql, " THEN BUILD "); isScript {
		action.Script = dataform.Script{Pre: []string{before}, Query: query}
	} else if !slices.ContainsFunc([]string{"SELECT", "WITH", "FROM", "("}, func(word string) bool {
		return strings.HasPrefix(strings.ToUpper(sql), word)
	}) {
		action = lineagetest.Action(dataform.Operations, "job", sql)
	}
	return lineage.Analyze(lineagetest.Graph(action), catalog)
}

// pair is two versions of some SQL, and what the second affects.
type pair struct{ was, is, affects string }

func readPairs(t testing.TB) (pairs []pair) {
	text, err := os.ReadFile("testdata/meaning.txt")
	if err != nil {
		t.Fatal(err)
	}
	var was string
	for line := range strings.Lines(string(text)) {
		switch is, affects, isEdit := strings.Cut(strings.TrimSpace(line), "  => "); {
		case is == "" || line[0] == '#':
		case !isEdit:
			was = is
		case strings.Contains(is, " ~> "):
			old, replacement, _ := strings.Cut(is, " ~> ")
			if !strings.Contains(was, old) {
				t.Fatalf("%q is not in %q", old, was)
			}
			pairs = append(pairs, pair{was, strings.Replace(was, old, strings.TrimPrefix(replacement, "nothing"), 1), affects})
		default:
			pairs = append(pairs, pair{was, is, affects})
		}
	}
	return pairs
}

func TestMeaning(t *testing.T) {
	for _, p := range readPairs(t) {
		was, is := analyzeSQL(t, p.was), analyzeSQL(t, p.is)
		for _, report := range []*diff.Report{diff.Compare(was, is, diff.Options{}), diff.Compare(is, was, diff.Options{})} {
			got := strings.ReplaceAll(strings.Join(affected(report), ", "), "out:", "")
			if want := strings.Join(lineagetest.Items(p.affects), ", "); got != want || len(report.Breaking) > 0 {
				t.Errorf("%s\n%s\naffects %q, want %q; breaks %v", p.was, p.is, got, want, report.Breaking)
				break
			}
		}
	}
}

func TestOlderSnapshotHasTheSameRowFlows(t *testing.T) {
	now := analyzeSQL(t, "SELECT k, RANK() OVER (ORDER BY a) AS c FROM d.t")
	older := lineagetest.Stored(t, now)
	older.Checked, older.DigestVersion = false, 0
	older.RowFlows[0].To.Column = ""
	if tables := diff.Compare(older, now, diff.Options{}).Tables; len(tables) > 0 {
		t.Errorf("changed tables: %v", tables)
	}
}
