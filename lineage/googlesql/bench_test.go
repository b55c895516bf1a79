package googlesql_test

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/googlesql"
)

var (
	graphFiles   = flag.String("graph", "", "also use the SQL of the compiled graphs that match this `pattern`")
	sqlFolder    = flag.String("sql", "", "also print and edit the SQL files in this `folder`")
	editedTokens = flag.Int("tokens", 40, "edit at most this many tokens of each statement")
)

func BenchmarkParse(b *testing.B) {
	run := func(name string, texts ...string) {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(strings.Join(texts, ""))))
			b.ReportAllocs()
			var arena googlesql.Arena // as analysis does
			for b.Loop() {
				for _, sql := range texts {
					arena.Parse(sql)
					arena.Reset()
				}
			}
		})
	}
	run("dialect", dialect(b)...)
	run("sum", "SELECT a"+strings.Repeat(" + a", 50_000))
	run("union", "SELECT a FROM t"+strings.Repeat(" UNION ALL SELECT a FROM t", 5_000))
	run("subqueries", nest("SELECT ((", "SELECT 1", ") + 1)", 60))
	if *graphFiles != "" {
		run("graph", graphTexts(b)...)
	}
}

// graphTexts returns the SQL of each action in the graphs that -graph names.
func graphTexts(b testing.TB) (texts []string) {
	files, err := filepath.Glob(*graphFiles)
	if err != nil {
		b.Fatal(err)
	}
	for _, file := range files {
		texts = append(texts, actionTexts(b, file)...)
	}
	return texts
}

func actionTexts(b testing.TB, file string) (texts []string) {
	data, err := os.ReadFile(file)
	if err != nil {
		b.Fatal(err)
	}
	graph, err := dataform.ParseGraph(data)
	if err != nil {
		b.Fatal(err)
	}
	for _, a := range graph.Actions {
		for _, s := range []dataform.Script{a.Script, a.Incremental} {
			texts = append(texts, slices.Concat(s.Pre, []string{s.Query}, s.Post)...)
		}
		texts = append(texts, a.Queries...)
	}
	return slices.DeleteFunc(texts, func(sql string) bool { return sql == "" })
}
