package main

import (
	"strings"
	"testing"
	"time"

	"github.com/dflineage/dflineage/internal/explorer/browsertest"
	"github.com/dflineage/dflineage/internal/gcp/gcptest"
	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/lineagetest"
)

func TestPageOfSyncShowsHowRunsEnded(t *testing.T) {
	browser, google := browsertest.Chromium(t), gcptest.New(t)
	env, err := dataform.ParseEnvironment(shopProd)
	if err != nil {
		t.Fatal(err)
	}
	orders := lineagetest.Action(dataform.Table, "orders", "SELECT 1 AS id")
	check := lineagetest.Action(dataform.Assertion, "check", "SELECT id FROM p.d.orders WHERE id < 0", "orders")
	report := lineagetest.Action(dataform.Table, "report", "SELECT id + 1 AS n FROM p.d.orders", "orders", "check")
	export := lineagetest.Action(dataform.Table, "export", "SELECT n FROM p.d.report", "report")
	compilation := google.Dataform.Release(env, lineagetest.Graph(orders, check, report, export))

	invoke := func(start time.Time, end dataform.State, states ...dataform.State) {
		invocation := dataform.Invocation{CompilationID: compilation, State: end, Start: start, End: start}
		for i, action := range []*dataform.Action{orders, check, report, export} {
			e := dataform.Execution{Target: action.Target, State: states[i]}
			if e.State == dataform.Succeeded || e.State == dataform.Failed {
				e.Start, e.End = start, start
			}
			invocation.Actions = append(invocation.Actions, e)
		}
		google.Dataform.Invoke(env.Repository, invocation)
		process{environ: environOf(google.Env())}.
			run(t, "sync", "--environment", shopProd, "--state", gcptest.Bucket).succeeds(t)
	}
	const ok = dataform.Succeeded
	invoke(time.Now().Add(-time.Minute), ok, ok, ok, ok, ok)
	invoke(time.Now(), dataform.Failed, ok, dataform.Failed, dataform.Skipped, dataform.Cancelled)

	page, _ := google.Storage.Object("environments/" + shopProd + "/lineage.html")
	b := browser.Open(t, page, "")
	b.Shows(`[data-title="Failing"] .name`, "check")
	b.ShowsCount(`.card [aria-label="Fails an assertion"]`, 1)
	for table, want := range map[string][2]string{
		"orders": {"1 assertion failed", "It fails 1 assertion."},
		"report": {"Skipped", "Its latest run was skipped."},
		"export": {"Skipped", "Its latest run was skipped."}, // it was cancelled before it started
	} {
		b.Load("#root=" + table)
		b.Shows(`[data-title="Recent runs"] .state`, want[0], "Succeeded")
		b.Mentions("#panel header .alert", want[1])
	}
	b.Load("#root=report:n")
	b.Shows(".stage .where", "report.sqlx, line 1 of the compiled query", "orders.sqlx, line 1 of the compiled query")
}

// graphOf returns a file with a compiled graph of tables, each written as NAME: QUERY and built from the one before.
func graphOf(t *testing.T, tables ...string) string {
	var actions []string
	dependencies := ""
	for _, table := range tables {
		name, query, _ := strings.Cut(table, ": ")
		target := `{"database": "p", "schema": "d", "name": "` + name + `"}`
		actions = append(actions, `{"type": "table", "target": `+target+`, "fileName": "`+name+`.sqlx",
			"query": "`+query+`", "dependencyTargets": [`+dependencies+`]}`)
		dependencies = target
	}
	return tempFile(t, "graph.json", `{"projectConfig": {}, "tables": [`+strings.Join(actions, ", ")+`]}`)
}

func TestDiffPage(t *testing.T) {
	rest := []string{
		"daily: SELECT total * 2 AS twice, n FROM p.d.sums", "notes: SELECT note FROM p.d.sums",
	}
	before := graphOf(t, append([]string{
		"sales: SELECT 1.5 AS price", "sums: SELECT SUM(price) AS total, COUNT(*) AS n, 'a' AS note FROM p.d.sales",
	}, rest...)...)
	after := graphOf(t, append([]string{
		"sales: SELECT 1.5 AS price", "sums: SELECT AVG(price) AS total, COUNT(*) AS n FROM p.d.sales",
	}, rest...)...)

	plain := dflineage(t, "diff", before, after, "--format", "html")
	if plain.status != exitBreaking || strings.Contains(plain.stdout, "(price)") {
		t.Errorf("the status is %d, or the page has SQL that was not asked for", plain.status)
	}

	page := dflineage(t, "diff", before, after, "--format", "html", "--include-sql").stdout
	b := browsertest.Chromium(t).Open(t, []byte(page), "")
	b.Shows("#panel h2", "1 breaking change")
	b.Mentions(`[data-title="Breaking changes"]`, "d.sums:note was removed", "notes.sqlx")
	b.Mentions(`[data-title="Edits"]`, "was SUM(price)", "now AVG(price)")
	b.ShowsInAnyOrder(".card .title .name", "sums", "daily", "notes")
	b.ShowsInAnyOrder(".card .mark", "edited", "affected", "breaks")
	b.Shows(`.row[data-mark="removed"] .name`, "note")
	b.ShowsCount(`.card > [data-mark="removed"]`, 0)
	b.Shows(`[data-name="p.d.daily"] .row .name`, "twice")

	b.Click(`[data-name="p.d.daily:twice"] .column`)
	b.Mentions(`[data-title="In this change"]`, "affected", "sums.sqlx", "now AVG(price)")
	b.Click(".back")
	b.CheckAccessibility()
	b.Click("#theme")
	b.CheckAccessibility()
}

func TestDiffPageKeepsDataformsMessageOut(t *testing.T) {
	broken := tempFile(t, "broken.json", `{"projectConfig": {}, "tables": [],
		"graphErrors": {"compilationErrors": [{"fileName": "a.sqlx", "message": "near SELECT secret"}]}}`)
	for _, args := range [][]string{
		{"diff", graphOf(t, "a: SELECT 1 AS x"), broken, "--format=html"}, {"explore", broken, "--out=-"},
	} {
		for flag, want := range map[string]bool{"--include-sql=false": false, "--include-sql": true} {
			page := dflineage(t, append(args, flag)...).stdout
			if !strings.Contains(page, "</html>") || strings.Contains(page, "SELECT secret") != want {
				t.Errorf("%s %s: want a page, with the message: %t", args[0], flag, want)
			}
		}
	}
}
