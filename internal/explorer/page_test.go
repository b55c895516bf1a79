package explorer

import (
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/dflineage/dflineage/internal/explorer/browsertest"
	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/dataform"
)

const (
	cards      = ".card .title .name"
	cardRows   = ".card .column .name"
	edgeLabels = ".label text"
)

// key selects a control by the name that it keeps from one drawing to the next.
func key(name string) string { return fmt.Sprintf("[data-key=%q]", name) }

type pageTest struct {
	name string
	run  func(*testing.T, *browsertest.Browser)
}

// mainPaths run in both browsers.
var mainPaths = []pageTest{
	{"from a search to an export", testSearchToExport},
	{"filters", testFilters},
	{"details", testDetails},
	{"lists", testLists},
	{"keyboard", testKeyboard},
	{"pan and zoom", testPanAndZoom},
	{"names stay text", testNamesStayText},
	{"policy", testPolicy},
	{"gaps", testGapsAreNeverSilent},
	{"how a column is made", testHowItIsMade},
	{"SQL", testSQLView},
	{"double-click", testDoubleClick},
	{"what is remembered", testWhatIsRemembered},
}

func TestPageInFirefox(t *testing.T) { runAll(t, browsertest.Firefox(t), mainPaths) }

func TestPageInChromium(t *testing.T) {
	runAll(t, browsertest.Chromium(t), slices.Concat(mainPaths, []pageTest{
		{"same answers as trace", testSameAnswersAsTrace},
		{"depth", testDepthHoldsEverywhere},
		{"filters are named", testFiltersAreNamed},
		{"steps without SQL", testStepsWithoutSQL},
		{"tags and findings", testTagsAndFindings},
		{"gaps are explained", testGapsAreExplained},
		{"fit", testFit},
		{"paths", testPaths},
		{"environments", testEnvironments},
		{"forms of a name", testFormsOfAName},
		{"focus", testFocus},
		{"long list", testLongList},
		{"accessibility", testAccessibility},
		{"hub", testHub},
		{"wide table", testWideTable},
		{"cycle", testCycle},
		{"shards and records of unknown shape", testShardsAndUnknownRecords},
		{"several snapshots", testSeveralSnapshots},
		{"joined repositories", testJoinedRepositories},
		{"nothing to show", testNothingToShow},
	}))
}

func runAll(t *testing.T, browser *browsertest.Browser, tests []pageTest) {
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) { test.run(t, browser) })
	}
}

func testSearchToExport(t *testing.T, browser *browsertest.Browser) {
	b := browser.Open(t, pageOf(t, Options{}, shop()), "")
	b.ShowsInAnyOrder(cards, "users", "orders", "customers", "audit", "regions", "report")

	b.Search("USERS")
	b.Set("depth", "1")
	b.Shows(cards, "users", "customers")
	b.Click(key("downstream:p.mart.customers"))
	b.Shows(cards, "users", "customers", "regions")

	b.Click(key("columns p.raw.users"))
	b.Shows(cardRows, "id", "active", "address")
	b.Click(key("fold p.raw.users:address"))
	b.Click(key("column p.raw.users:address.town"))
	b.Set("depth", "all")
	b.Shows(cardRows, "address.town", "town", "region", "region")
	b.ShowsInAnyOrder(edgeLabels, "exact copy", "other", "exact copy")

	b.Click(key("column p.mart.regions:region"))
	highlighted := func() {
		t.Helper()
		b.Shows(".card.lit .title .name", "users", "customers", "regions")
		b.ShowsInAnyOrder(".label.lit text", "exact copy", "other")
		b.Shows("#panel .route .name", "address.town", "town", "region")
	}
	highlighted()
	b.Load(browsertest.Evaluate[string](b, "location.hash"))
	highlighted()

	b.Click("[value=list]")
	b.ShowsCount("tr.lit", 2)
	wantCSV(t, b,
		"System|Project|Entity|Column|FQN|Direction|Depth",
		"BigQuery|p|customers|town|bigquery:p.mart.customers:town|Downstream|1",
		"BigQuery|p|regions|region|bigquery:p.mart.regions:region|Downstream|2",
		"BigQuery|p|report|region|bigquery:p.mart.report:region|Downstream|3")
}

func wantCSV(t *testing.T, b *browsertest.Tab, want ...string) {
	t.Helper()
	_, rows := b.Export()
	var got []string
	for _, row := range rows {
		got = append(got, strings.Join(row, "|"))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("CSV (-want +got):\n%s", diff)
	}
}

func testFilters(t *testing.T, browser *browsertest.Browser) {
	b := browser.Open(t, pageOf(t, Options{}, shop()), "#root=p.mart.customers:TOWN")
	b.Shows(cards, "users", "customers", "regions", "report")
	b.Set("kind", "copy")
	b.Shows(cards, "users", "customers")
	b.Click("#reset")
	b.Click("[value=downstream]")
	b.Shows(cards, "customers", "regions", "report")
	b.Click("[value=upstream]")
	b.Click("[name=rows]")
	b.Shows(cardRows, "active", "address.town", "town")
	b.ShowsInAnyOrder(edgeLabels, "exact copy", "rows (filter)")

	b.Load("#root=p.mart.customers&kind=copy")
	b.Shows(cards, "users", "customers")

	b.Load("#root=p.raw.users&since=2026-03-02&until=2026-03-02")
	b.Shows(cards, "users", "customers", "regions")
	b.Set("until", "")
	b.Set("since", "2026-03-03")
	b.Shows(cards, "users", "customers")
}

func testDetails(t *testing.T, browser *browsertest.Browser) {
	b := browser.Open(t, pageOf(t, Options{IncludeSQL: true}, shop()), "#root=p.mart.customers")
	b.Shows("#panel .description", "One row for each buyer.")
	b.Shows("#panel dd", "customers.sqlx", "p/eu/shop/prod")
	b.Shows("#panel .run > *", "Failed", "2026-03-09 23:30 UTC", "42 s", "Succeeded", "2026-03-02 23:30 UTC", "42 s")
	b.Shows(".card.root .toggle", "3")

	b.Search("report")
	b.Shows("#panel .run > *",
		"Cancelled", "2026-03-09 23:46 UTC", "not started", "Succeeded", "2026-03-01 23:30 UTC", "42 s")

	b.Search("spent")
	b.Mentions("#panel .alert", "Some of its sources are not known. The gaps say why.")
}

func testLists(t *testing.T, browser *browsertest.Browser) {
	b := browser.Open(t, pageOf(t, Options{}, shop()), "#root=p.mart.regions&tab=list")
	b.Shows("th", "Project", "Entity", "FQN", "Direction", "Depth")
	b.Click(key("sort Entity"))
	b.Shows("td[data-heading=Entity] .value", "customers", "orders", "report", "users")
	b.Click(key("sort Entity"))
	b.Shows("td[data-heading=Entity] .value", "users", "report", "orders", "customers")

	b.Click("[value=detailed]")
	b.Set("filter", "users")
	wantCSV(t, b,
		"Source system|Source project|Source|Source FQN|Target system|Target project|Target|Target FQN|Direction|Depth",
		"BigQuery|p|users|bigquery:p.raw.users|BigQuery|p|customers|bigquery:p.mart.customers|Upstream|2")

	b.Load("#root=p.raw.users:address&tab=list&list=detailed&depth=1")
	wantCSV(t, b,
		"Source system|Source project|Source FQN|Target system|Target project|Target FQN|"+
			"Direction|Dependency types|Depth",
		"BigQuery|p|bigquery:p.raw.users:address.town|BigQuery|p|bigquery:p.mart.customers:town|"+
			"Downstream|Exact copy|1")
}

func testKeyboard(t *testing.T, browser *browsertest.Browser) {
	b := browser.Open(t, pageOf(t, Options{}, shop()), "")
	b.Press("/", "town")
	b.Shows("#matches .name", "town", "address.town")
	b.Press(browsertest.Down, browsertest.Enter)
	b.Shows("#panel h2", "address.town")

	b.Press(browsertest.Right, browsertest.Down, browsertest.Enter)
	b.Shows("#panel .full-name", "p.mart.customers:town")
	b.Shows(":focus .name", "town")
	b.Press(browsertest.Escape)
	b.ShowsCount(".card.lit", 0)

	unnamed := browsertest.Evaluate[[]string](b, `[...document.querySelectorAll("button, a, input, select")]
		.filter(e => !e.ariaLabel && !e.textContent.trim() && !e.labels?.length).map(e => e.outerHTML)`)
	if len(unnamed) > 0 {
		t.Errorf("controls with no name: %q", unnamed)
	}
}

func testPanAndZoom(t *testing.T, browser *browsertest.Browser) {
	b := browser.Open(t, pageOf(t, Options{}, shop()), "#root=p.mart.customers")
	root := func() browsertest.Box { return b.Boxes(".card.root")[0] }
	before := root()
	b.Drag(before.X+20, before.Y+20, 100, 50)
	if after := root(); math.Round(after.X-before.X) != 100 || math.Round(after.Y-before.Y) != 50 {
		t.Errorf("a drag by 100, 50 moved %v to %v", before, after)
	}
	b.ShowsCount(".card.selected", 0)
	b.Press("-")
	if after := root(); after.Width >= before.Width {
		t.Errorf("zooming out turned %v into %v", before, after)
	}
	b.Press("0")
	if after := root(); !after.Holds(before) || !before.Holds(after) {
		t.Errorf("fitting gave %v, want %v", after, before)
	}
}

func testNamesStayText(t *testing.T, browser *browsertest.Browser) {
	const markup = `</script><!--<script>"'><img src=x onerror=alert(1)>&amp;`
	cells := []string{"=1+1", "+a", "-a", "@a", "\ta", "\ra", `a,"b"`, "__proto__", "größe_売上", markup}
	var p project
	p.table(dataform.Table, "p.d.source", fields("x")...)
	p.table(dataform.Table, "p.d."+markup, fields(cells...)...).Description = markup
	p.Gaps = []lineage.Gap{{Reason: markup, Action: "p.d." + markup, Detail: markup}}
	for _, name := range cells {
		p.flow("p.d.source:x", "p.d."+markup+":"+name, lineage.Other)
	}

	b := browser.Open(t, pageOf(t, Options{Title: markup, IncludeSQL: true}, &p.Snapshot), "")
	b.Search("onerror")
	b.Load(browsertest.Evaluate[string](b, "location.hash"))
	b.Click(".quiet-section summary")
	b.Shows("h1, #panel h2, #panel .description, .reason, .group .remark",
		slices.Repeat([]string{markup}, 5)...)
	b.Search("source:x")
	b.Shows(cardRows, append([]string{"x"}, cells...)...)
	b.Click("[value=sql]")
	b.Click("[value=graph]")
	b.Click(".card:not(.root) .title")
	b.Click("#show-sql")
	b.Mentions("#code", markup)
	b.ShowsCount("img", 0)

	b.Click("[value=list]")
	var got []string
	_, rows := b.Export()
	for _, row := range rows[1:] {
		got = append(got, row[3])
	}
	want := []string{"'=1+1", "'+a", "'-a", "'@a", "'\ta", "'\ra", `a,"b"`, "__proto__", "größe_売上", markup}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("exported columns (-want +got):\n%s", diff)
	}
}

func testPolicy(t *testing.T, browser *browsertest.Browser) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("the page's policy let a request for %s through", r.URL)
	}))
	defer server.Close()

	b := browser.Open(t, pageOf(t, Options{}, shop()), "")
	// Firefox logs the breach a moment after its event.
	breached := browsertest.Evaluate[string](b, `new Promise(resolve => {
		addEventListener("securitypolicyviolation", e => setTimeout(resolve, 500, e.effectiveDirective));
		fetch(%q, {mode: "no-cors"}).then(() => resolve("nothing"), () => {});
	})`, server.URL)
	if faults := b.TakeFaults(); breached != "connect-src" || len(faults) == 0 {
		t.Errorf("a request breached %s, and the tab noticed %q", breached, faults)
	}
}

// BenchmarkOpen loads the page of 5,000 actions, up to its first drawing of a graph.
func BenchmarkOpen(b *testing.B) {
	const link = "#root=acme-analytics.layer_5.model_1000"
	page := browsertest.Chromium(b).Open(b, pageOf(b, Options{}, large(5000)), link)
	for b.Loop() {
		page.Load(link)
		page.Shows("#panel h2", "model_1000")
	}
}
