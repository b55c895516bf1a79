package explain_test

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/explain"
	"github.com/dflineage/dflineage/lineage/lineagetest"
)

func short(c lineage.Column) string { return strings.TrimPrefix(c.String(), "p.d.") }

// lines gives an explanation as testdata/cases.txt has it.
func lines(e *explain.Explanation) string {
	var text strings.Builder
	for _, s := range e.Steps {
		fmt.Fprintf(&text, "%s %s = %s", s.Kind, short(lineage.Column{Table: s.Table, Column: s.Column}), s.Summary)
		for _, in := range s.Inputs {
			if in.Source != nil {
				fmt.Fprintf(&text, " | %s: %s", in.Name, short(*in.Source))
			} else {
				fmt.Fprintf(&text, " | %s: %d", in.Name, in.Step)
			}
		}
		text.WriteString("\n")
	}
	for _, c := range e.Sources {
		fmt.Fprintln(&text, "source", short(c))
	}
	for _, c := range e.Conditions {
		fmt.Fprintln(&text, c.Decides, c.Expression)
	}
	for _, key := range e.Keys {
		fmt.Fprintln(&text, key.Kind, short(key.Column))
	}
	for _, c := range e.Unresolved {
		fmt.Fprintln(&text, "unresolved", short(c))
	}
	for _, gap := range e.Gaps {
		fmt.Fprintln(&text, "gap", gap.Reason)
	}
	return text.String()
}

func column(name string) lineage.Column {
	table, path, _ := strings.Cut(name, ":")
	return lineage.Column{Table: "p.d." + table, Column: path}
}

func explainer(t testing.TB, result *lineage.Result) *explain.Explainer {
	t.Helper()
	e, err := explain.New(result)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func TestCases(t *testing.T) {
	data, err := os.ReadFile("testdata/cases.txt")
	if err != nil {
		t.Fatal(err)
	}
	for _, paragraph := range strings.Split(strings.ReplaceAll(string(data), "\r\n", "\n"), "\n\n")[1:] {
		questions := strings.Split(strings.TrimSpace(paragraph), "\n? ")
		project := strings.Split(strings.ReplaceAll(questions[0], "\n  ", " "), "\n")
		t.Run(strings.TrimPrefix(project[0], "# "), func(t *testing.T) {
			e := explainer(t, lineagetest.Analyze(project[1:]...))
			for _, question := range questions[1:] {
				name, want, _ := strings.Cut(question+"\n", "\n")
				if got := lines(e.Column(column(name))); got != want {
					t.Errorf("? %s\n%swant\n%s", name, got, want)
				}
			}
		})
	}
}

func TestStepsHaveTheirLineAndRange(t *testing.T) {
	const (
		function = "\nCREATE FUNCTION d.net(x INT64) AS (\n  x - 1)"
		declare  = "\nDECLARE rate DEFAULT\n  2 + 2\n"
		query    = "\nWITH c AS (SELECT a * rate AS b FROM d.raw)\nSELECT\n  -- after tax\n  d.net(b) AS total FROM c\n"
	)
	model := lineagetest.Action(dataform.Table, "m", query, "net")
	model.Script.Pre = []string{declare}
	graph := lineagetest.Graph(model, lineagetest.Action(dataform.Operations, "net", function))
	places := func() (got []string) {
		for _, s := range explainer(t, lineage.Analyze(graph, nil)).Column(column("m:total")).Steps {
			texts := map[string]string{"p.d.m query": query, "p.d.m preOps[0]": declare, "p.d.net queries[0]": function}
			if text := texts[s.Range.Action+" "+s.Range.Part][s.Range.Start:s.Range.End]; text != s.Expression {
				t.Errorf("the range of %s holds %s", s.Expression, text)
			}
			got = append(got, fmt.Sprint(s.Expression, " ", s.File, " ", s.Part, ":", s.Line))
		}
		return got
	}
	check := func(want ...string) {
		t.Helper()
		if got := places(); fmt.Sprint(got) != fmt.Sprint(want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	check("d.net(b) m.sqlx query:5", "x - 1 net.sqlx queries[0]:3",
		"a * rate m.sqlx query:2", "2 + 2 m.sqlx preOps[0]:3")

	graph.AddSources(map[string]string{
		"m.sqlx":   "config {\n  type: \"table\"\n}" + query + "pre_operations {" + declare + "}",
		"net.sqlx": "config { type: \"operations\" }" + function,
	})
	check("d.net(b) m.sqlx :7", "x - 1 net.sqlx :3", "a * rate m.sqlx :4", "2 + 2 m.sqlx :10")
}

func TestIncrementalRunsShareTheirSteps(t *testing.T) {
	const query = "SELECT SUM(b) AS total FROM (SELECT %s AS b FROM d.raw WHERE ok%s)"
	model := lineagetest.Action(dataform.IncrementalTable, "m", fmt.Sprintf(query, "a + 1", ""))
	model.Incremental.Query = fmt.Sprintf(" "+query, "a + 2", " AND day > 0")
	e := explainer(t, lineage.Analyze(lineagetest.Graph(model), nil)).Column(column("m:total"))
	want := `column m:total = SUM(b) | b: 2 | b: 3
intermediate m:b = a + 1 | a: raw:a
intermediate m:b = a + 2 | a: raw:a
source raw:a
filter ok
filter day > 0
`
	if got := lines(e); got != want {
		t.Fatalf("got\n%swant\n%s", got, want)
	}
	if e.Steps[1].Incremental || !e.Steps[2].Incremental ||
		e.Conditions[0].Incremental || !e.Conditions[1].Incremental {
		t.Error("only what the first run lacks is incremental")
	}
}

func TestActionStopsAtWhatItReads(t *testing.T) {
	e := explainer(t, lineagetest.Analyze("table s: SELECT a + 1 AS b FROM d.raw",
		"table m s: SELECT b, -b AS c FROM d.s"))
	found := e.Action("p.d.m", column("m:b"), column("m:c"))
	want := "column m:b = b | b: s:b\nsource s:b\ncolumn m:c = -b | b: s:b\nsource s:b\n"
	if got := lines(found[0]) + lines(found[1]); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestStoredResultCannotBeExplained(t *testing.T) {
	if _, err := explain.New(&lineage.Result{}); !errors.Is(err, explain.ErrNoSQL) {
		t.Errorf("got %v", err)
	}
}

// braid returns a project in which each CTE uses the one before twice, so that a walk of every path would never end.
func braid(depth int) *lineage.Result {
	ctes := []string{"c0 AS (SELECT a AS x, a AS y FROM d.raw)"}
	for i := range depth {
		ctes = append(ctes, fmt.Sprintf("c%d AS (SELECT x + y AS x, x - y AS y FROM c%d)", i+1, i))
	}
	return lineagetest.Analyze(fmt.Sprintf("table m: WITH %s SELECT x FROM c%d", strings.Join(ctes, ", "), depth))
}

func BenchmarkColumn(b *testing.B) {
	for _, depth := range []int{5, 200, 2000} {
		e := explainer(b, braid(depth))
		b.Run(fmt.Sprint(depth), func(b *testing.B) {
			for b.Loop() {
				e.Column(column("m:x"))
			}
		})
	}
}

func TestSharedStepsAreGivenOnce(t *testing.T) {
	const depth = 200
	e := explainer(t, braid(depth)).Column(column("m:x"))
	if len(e.Steps) != 2*depth-1 {
		t.Errorf("got %d steps, want %d", len(e.Steps), 2*depth-1)
	}
	for i, s := range e.Steps {
		for _, in := range s.Inputs {
			if in.Source == nil && in.Step <= i+1 {
				t.Fatalf("step %d reads step %d", i+1, in.Step)
			}
		}
	}
}
