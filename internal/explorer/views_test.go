package explorer

import (
	"bytes"
	"testing"

	"github.com/dflineage/dflineage/internal/explorer/browsertest"
	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/lineagetest"
	"github.com/dflineage/dflineage/lineage/lint"
	"github.com/dflineage/dflineage/lineage/schema"
)

// These are the cases of TestPageInChromium for what explains a column, a finding or a gap.

// billing is raw -> clean -> invoices, with a function, a tagged column and an error.
func billing(t testing.TB) *lineage.Snapshot {
	raw := lineagetest.Fields(t, "email STRING, price FLOAT64, units INT64")
	raw[0].Description = "Where bills go."
	raw[0].PolicyTags = schema.NewPolicyTags([]string{"taxonomies/1/policyTags/2"})
	graph := lineagetest.Graph(
		lineagetest.Action(dataform.Declaration, "raw", ""),
		lineagetest.Action(dataform.Operations, "taxed", "CREATE FUNCTION p.d.taxed(x FLOAT64) AS (\n  x * 1.2\n)"),
		lineagetest.Action(dataform.Table, "clean", `-- Größe: 売上
WITH lines AS (
  SELECT email, price * units AS net
  FROM p.d.raw WHERE units > 0
)
SELECT email, p.d.taxed(net) AS gross FROM lines`, "raw", "taxed"),
		lineagetest.Action(dataform.View, "invoices", "\n\nSELECT\n  SUM(gross) AS total FROM p.d.clean", "clean"),
		lineagetest.Action(dataform.View, "broken", "SELECT email + 1 AS n FROM p.d.clean", "clean"),
	)
	for _, a := range graph.Actions {
		a.File = "definitions/" + a.Target.Name + ".sqlx"
	}
	graph.AddSources(map[string]string{
		"definitions/invoices.sqlx": "config { type: 'view' }\n\nSELECT\n  SUM(gross) AS total FROM p.d.clean",
	})
	catalog := &schema.Catalog{Tables: map[string]*schema.Table{"p.d.raw": {Fields: raw}}}
	return &lineage.Snapshot{Result: *lineage.Analyze(graph, catalog)}
}

func testHowItIsMade(t *testing.T, browser *browsertest.Browser) {
	// Filters do not change how a column is made.
	b := browser.Open(t, pageOf(t, Options{IncludeSQL: true}, billing(t)), "#root=invoices:total&depth=1&kind=copy")
	b.Shows(inSection("Ultimate sources", ".name"), "price", "units")
	b.Shows(".stage .name", "total", "gross")
	b.Shows(".stage .expression", "SUM(gross)", "p.d.taxed(net)", "x * 1.2", "price * units")
	b.Shows(".stage .where", "invoices.sqlx:4", "clean.sqlx, line 6 of the compiled query",
		"taxed.sqlx, line 2 of the compiled queries[0]", "clean.sqlx, line 3 of the compiled query")
	b.Search("clean")
	b.Shows(inSection("Filters and joins", ".expression"), "units > 0")
}

func testSQLView(t *testing.T, browser *browsertest.Browser) {
	b := browser.Open(t, pageOf(t, Options{IncludeSQL: true}, billing(t)), "#root=clean:gross")
	marked := func(want ...string) {
		t.Helper()
		got := browsertest.Evaluate[[]string](b, `[...document.querySelectorAll(".line:has(mark)")].map(line =>
			line.dataset.line + " " + [...line.querySelectorAll("mark")].map(e => e.textContent).join(""))`)
		equal(t, "marks", want, got)
	}
	b.Click("#show-sql")
	marked("3 price * units", "6 p.d.taxed(net)")
	b.Shows(".line:first-child .sql-comment", "-- Größe: 売上")
	b.Shows(".line:nth-child(2) .sql-keyword", "WITH", "AS")
	if width := b.Boxes("#code")[0].Width; width < 1000 {
		t.Errorf("the SQL is %v px wide", width)
	}

	b.Click(`.stage a.where[title*="taxed.sqlx"]`)
	marked("2 x * 1.2")
	b.Shows("#code-actions [aria-current=true]", "taxed")

	b.Load("#root=invoices:total&tab=sql")
	b.Shows(`[data-source="invoices.sqlx:4"]`, "  SUM(gross) AS total FROM p.d.clean")

	b.Load("#root=clean")
	b.Click(inSection("Functions", "a"))
	b.Shows("#panel .eyebrow", "Function")
	b.Shows(inSection("Used by", ".name"), "clean")
	b.Click("#show-sql")
	b.Mentions("#code", "CREATE FUNCTION p.d.taxed")
}

func testStepsWithoutSQL(t *testing.T, browser *browsertest.Browser) {
	snapshot := billing(t)
	b := browser.Open(t, pageOf(t, Options{}, snapshot), "#root=invoices:total")
	b.ShowsCount(".stage .where", 4)
	b.Mentions(".stage .where", "invoices.sqlx:4")
	b.ShowsCount(".expression, #show-sql, #sql-tab", 0)

	var text bytes.Buffer
	if err := snapshot.WriteJSON(&text); err != nil {
		t.Fatal(err)
	}
	stored, err := lineage.ReadSnapshot(text.Bytes())
	if err != nil {
		t.Fatal(err)
	}
	b = browser.Open(t, pageOf(t, Options{}, stored), "#root=invoices:total")
	b.Shows(inSection("Ultimate sources", ".name"), "price", "units")
	b.Shows(".stage .where", "definitions/invoices.sqlx", "definitions/clean.sqlx")
}

func testTagsAndFindings(t *testing.T, browser *browsertest.Browser) {
	b := browser.Open(t, pageOf(t, Options{}, billing(t)), "")
	b.Shows("#panel details.error .name", "broken")
	b.Shows(inSection("Policy tag lost", ".name"), "email")

	b.Search("raw.email")
	b.Shows("#panel .tag", "taxonomies/1/policyTags/2")
	b.Shows(inSection("Its tag is lost in", ".place"), "d.clean")
	b.ShowsCount(`.row [aria-label="Has a policy tag"]`, 1)
	b.ShowsCount(`.row [aria-label="Loses a policy tag"]`, 1)

	b.Click(key("column p.d.clean:email"))
	b.Shows("#panel .description, #panel .inherited", "Where bills go.", "Inherited from raw:email")
	b.Shows(inSection("Lint findings", ".route .place"), "d.raw", "d.clean")
	b.Mentions(inSection("Lint findings", ""), "POLICY_TAG_LOST", "Fix:", "bigqueryPolicyTags")

	off := lint.Settings{Rules: map[lint.Rule]lint.Severity{lint.PolicyTagLost: lint.Off}}
	b = browser.Open(t, pageOf(t, Options{Lint: off}, billing(t)), "")
	b.Shows(inSection("Policy tag lost", ""))
}

func testGapsAreExplained(t *testing.T, browser *browsertest.Browser) {
	snapshot := shop()
	snapshot.Gaps = append(snapshot.Gaps,
		lineage.Gap{Reason: lineage.UnknownColumn, Action: "p.mart.audit", Detail: "x"})
	b := browser.Open(t, pageOf(t, Options{}, snapshot), "")
	b.Shows("#panel .reason", "UNKNOWN_COLUMN")
	b.ShowsCount(`.card [aria-label^="Has a gap"]`, 1)

	b.Click(inSection("Expected gaps", "summary"))
	e := lineage.Explain(lineage.OrderingOnlyDependency)
	b.Shows(inSection("Expected gaps", "p"),
		"ORDERING_ONLY_DEPENDENCY", e.Meaning, "What to do: "+e.Remedy, "p.mart.audit is not read")
}
