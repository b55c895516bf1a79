package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/explain"
	"github.com/dflineage/dflineage/lineage/lineagetest"
)

const demoFolder = "../../examples/ecommerce-demo/"

func explainDemo(t *testing.T, args ...string) outcome {
	t.Helper()
	command := []string{"explain", demoFolder + "compiled/prod.json", "--schemas", demoFolder + "schemas"}
	return dflineage(t, append(command, args...)...)
}

// explained returns the text for the column x of the table m, with each file as its action's SQL.
func explained(t *testing.T, all bool, lines ...string) string {
	t.Helper()
	graph, catalog := lineagetest.Analyze(lines...).Inputs()
	sources := map[string]string{}
	for _, a := range graph.Actions {
		sources[a.File] = a.Script.Query
	}
	graph.AddSources(sources)
	explainer, err := explain.New(lineage.Analyze(graph, catalog))
	if err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	newExplainPrinter(&text, explainer.Column(lineage.Column{Table: "p.d.m", Column: "x"}), all).print()
	return text.String()
}

func TestExplainAsText(t *testing.T) {
	got := explained(t, false,
		"view hits: SELECT id, ts AS time,\n(SELECT value.n FROM UNNEST(params) WHERE key = 'n') AS n\n"+
			"FROM d.raw\nWHERE ok",
		"table m hits: SELECT SUM(k + w) OVER (ORDER BY time) AS x\n"+
			"FROM (SELECT *, n * 2 AS k FROM d.hits) JOIN (SELECT id, weight AS w FROM d.weights) USING (id)")
	sameLines(t, got, `p.d.m:x

1. m:x  m.sqlx:1
     SUM(k + w) OVER (ORDER BY time)
   k is step 2
   w is weights:weight

2. k in m  m.sqlx:2
     n * 2
   n is step 3

3. hits:n  hits.sqlx:2
     (SELECT value.n FROM UNNEST(params) WHERE key = 'n')
   from raw:params.value.n

Sources
  p.d.raw:params.value.n
  p.d.weights:weight

Conditions on the value
  key = 'n'  hits.sqlx:2

Ordered, grouped or partitioned by
  hits:time (window)

Filters on the rows
  hits.sqlx
     4  ok

Joins
  m.sqlx
     2  USING (id)
`)
}

func TestExplainCutsWhatIsLong(t *testing.T) {
	var arms strings.Builder
	for i := range 30 {
		fmt.Fprintf(&arms, " WHEN c%d THEN %d", i, i)
	}
	sql := "table m: SELECT CASE" + arms.String() + " END AS x FROM d.raw"
	short, whole := explained(t, false, sql), explained(t, true, sql)
	contains(t, short, "WHEN c6 THEN 6 …\n", "and 18 more names", "and 18 more\n", "Add --all")
	contains(t, whole, "WHEN c29 THEN 29 END\n", "from raw:c29\n")
	if strings.Contains(whole, "--all") {
		t.Errorf("nothing is cut in:\n%s", whole)
	}
}

func TestExplainSaysWhatIsUnknownAndKeepsTextAsText(t *testing.T) {
	got := explained(t, false, "table m: SELECT CONCAT('\x1b[2J', y) AS x FROM d.a, d.b")
	contains(t, got, `CONCAT('\u001b[2J', y)`, "Incomplete", "COLUMNS_UNAVAILABLE")
	if strings.Contains(got, "No column's value") {
		t.Errorf("it claims to know:\n%s", got)
	}
}

func TestExplainAGraph(t *testing.T) {
	explainDemo(t, "customers:lifetime_value").succeeds(t, "SUM(IF(returned, 0, sale_price))",
		"definitions/marts/orders.sqlx, line 7, column 3 of the compiled query")
	explainDemo(t, "users:email").succeeds(t, "It is a source")

	var answer struct {
		Steps []struct {
			Table, Column, Expression, File, Part string
			Line                                  int
		}
	}
	text := explainDemo(t, "orders:revenue", "--format", "json").succeeds(t)
	if err := json.Unmarshal([]byte(text), &answer); err != nil {
		t.Fatal(err)
	}
	want := "{acme-shop.analytics.orders revenue SUM(IF(returned, 0, sale_price)) " +
		"definitions/marts/orders.sqlx query 7}"
	if got := fmt.Sprint(answer.Steps[0]); got != want {
		t.Errorf("the first step is %s, want %s", got, want)
	}
}

func TestExplainRefusesWrongCalls(t *testing.T) {
	explainDemo(t, "orders").fails(t, exitWrongCall, "TABLE:COLUMN")
	explainDemo(t, "orders:*").fails(t, exitWrongCall, "name one column")
	explainDemo(t, "orders:revenu").fails(t, exitWrongCall, "did you mean acme-shop.analytics.orders:revenue")
	dflineage(t, "explain").fails(t, exitWrongCall, "missing argument TABLE:COLUMN")
	dflineage(t, "explain", storedProject(t, "table m: SELECT 1 AS x"), "m:x").fails(t, exitFailed, "holds no SQL")
}
