package explorer

import (
	"slices"
	"strings"
	"testing"

	"github.com/dflineage/dflineage/internal/explorer/browsertest"
	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/trace"
)

// These are the cases of TestPageInChromium that keep the page from being falsely sure.

const (
	figures  = "#panel .figures p"
	corner   = "#status .size"
	entities = "td[data-heading=Entity] .value"
)

// inSection selects within one section of the panel.
func inSection(title, selector string) string {
	return `#panel [data-title="` + title + `"] ` + selector
}

func testGapsAreNeverSilent(t *testing.T, browser *browsertest.Browser) {
	page := pageOf(t, Options{}, example(t, "prod", false))
	b := browser.Open(t, page, "#root=order_items.shipped_at&direction=downstream")
	b.Mentions("#notices", "This trace may stop short.", "stg_order_lines", "COLUMNS_UNAVAILABLE")
	b.Shows(corner, "No flow was found, but there may be some")
	b.Shows(figures, "Unknown columns downstream")
	b.Mentions(inSection("Gaps that may hide lineage", ""), "stg_order_lines", "What to do")

	b.Click("[value=list]")
	b.Mentions("#notices", "This trace may stop short.")
	b.Shows("#list-body .nothing", "No flow was found, but there may be some.")
	for _, list := range []string{"simplified", "detailed"} {
		b.Click("[value=" + list + "]")
		_, rows := b.Export()
		if len(rows) < 2 || rows[1][0] != "Warning" || !strings.Contains(rows[1][2], "may stop short at COLUMNS_UNAV") {
			t.Errorf("the %s export has no warning: %q", list, rows)
		}
	}

	b.Load("")
	b.Search("order_items.product_id")
	b.Mentions("#notices", "This trace may stop short.")
	if text := strings.Join(b.Texts("body > :is(main, aside)"), ""); strings.Contains(text, "No flows") ||
		strings.Contains(text, "0 columns downstream") {
		t.Errorf("the page is sure: %s", text)
	}

	b = browser.Open(t, pageOf(t, Options{}, shop()), "#root=audit.total&direction=downstream")
	b.Shows(corner, "No flow passes the filters")
	b.Load("#root=users.address.street")
	b.Shows(corner, "No flows")
	b.Shows("#notices .alert")
}

func testSameAnswersAsTrace(t *testing.T, browser *browsertest.Browser) {
	snapshot := example(t, "prod", true)
	b := browser.Open(t, pageOf(t, Options{}, snapshot), "")
	const source = "bigquery-public-data.thelook_ecommerce."
	for root, rows := range map[lineage.Column]string{
		{Table: source + "order_items", Column: "status"}: "true",
		{Table: source + "products"}:                      "false",
	} {
		options := trace.Options{Direction: trace.Downstream, ExactOnly: true, Rows: rows == "true"}
		var want []string
		tables := []string{root.Table}
		for _, asset := range trace.New(&snapshot.Result).Trace(root, options).Assets() {
			want, tables = append(want, "bigquery:"+asset.String()), append(tables, asset.Table)
		}
		slices.Sort(tables)
		b.Load("#direction=downstream&depth=all&kind=copy&rows=" + rows + "&root=" + root.String())
		b.ShowsCount(cards, len(slices.Compact(tables)))
		b.Click("[value=list]")
		b.ShowsInAnyOrder("td[data-heading=FQN] .value", want...)
	}
}

func testDepthHoldsEverywhere(t *testing.T, browser *browsertest.Browser) {
	b := browser.Open(t, pageOf(t, Options{}, shop()), "")
	for _, beyond := range []string{"", "&selected=p.mart.report", "&expanded=downstream:p.mart.customers"} {
		b.Load("#root=p.raw.users&direction=downstream&depth=1" + beyond)
		b.Shows(corner, "1 table")
		b.Mentions("#status", "up to depth 1")
		b.Click("[value=list]")
		b.Shows(entities, "customers")
		wantCSV(t, b, "System|Project|Entity|FQN|Direction|Depth",
			"BigQuery|p|customers|bigquery:p.mart.customers|Downstream|1")
	}
	b.Shows(figures, "1 table downstream"+"more past depth 1")
	b.Click("#list-count button")
	b.Shows(figures, "3 tables downstream")
	b.Shows("#list-count", "3 rows")
}

func testFiltersAreNamed(t *testing.T, browser *browsertest.Browser) {
	b := browser.Open(t, pageOf(t, Options{}, shop()), "")
	for link, hint := range map[string]string{
		"#root=report&direction=upstream":             "Only upstream is shown, and flows lead downstream.",
		"#root=report&since=2030-01-01":               "The time range hides flows downstream.",
		"#root=report&kind=copy&direction=downstream": "Links other than exact copies lead downstream.",
	} {
		b.Load(link)
		if strings.Contains(link, "copy") {
			b.Search("customers.town")
		} else {
			b.Search("users.id")
		}
		b.Shows(corner, "No flow passes the filters")
		b.Mentions("#notices", hint)
		b.Click("#notices button")
		b.Shows("#notices .alert")
		b.Mentions(corner, " column")
	}

	b.Load("#root=users:active&tab=list")
	wantCSV(t, b, "System|Project|Entity|Column|FQN|Direction|Depth", "Warning||Row flows lead downstream.||||")
}
