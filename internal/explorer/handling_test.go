package explorer

import (
	"net/url"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/dflineage/dflineage/internal/explorer/browsertest"
	"github.com/dflineage/dflineage/lineage/dataform"
)

// These are the cases of TestPageInChromium for the mouse, the keyboard and the window.

const (
	users   = "bigquery-public-data.thelook_ecommerce.users"
	subject = "#panel .full-name"
)

func equal[T any](t *testing.T, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// inSight checks that each element that matches lies wholly within the frame.
func inSight(t *testing.T, b *browsertest.Tab, selector, frame string) {
	t.Helper()
	around := b.Boxes(frame)[0]
	for _, box := range b.Boxes(selector) {
		if !around.Holds(box) {
			t.Errorf("%s at %v is not within %s at %v", selector, box, frame, around)
		}
	}
}

func testFit(t *testing.T, browser *browsertest.Browser) {
	b := browser.Open(t, pageOf(t, Options{}, example(t, "prod", true)), "")
	legible := func() {
		t.Helper()
		smallest := browsertest.Evaluate[float64](b, `Math.min(
			...[...document.querySelectorAll("#world :is(span, text)")]
			.filter(e => e.textContent && !e.children.length && e.checkVisibility())
			.map(e => parseFloat(getComputedStyle(e).fontSize)))
			* new DOMMatrix(document.querySelector("#world").style.transform).a`)
		if smallest < 9.5 {
			t.Errorf("the graph has text of %.1f px", smallest)
		}
	}
	b.Resize(800, 800)
	inSight(t, b, ".card", "#canvas")
	legible()

	b.Resize(1366, 768)
	b.Search("revenue_by_category.revenue")
	legible()
	b.Drag(20, 200, 30, 0)
	b.Resize(800, 800)
	inSight(t, b, ".card.root", "#canvas")

	b.Resize(1366, 768)
	b.Load("#root=stg_customers")
	b.Click(key("columns " + users))
	inSight(t, b, ".card:has(.rows)", "#canvas")
	if canvas := b.Boxes("#canvas")[0]; b.Boxes("#footnote")[0].Y < canvas.Y+canvas.Height-1 {
		t.Error("the legend covers the canvas")
	}
}

func testDoubleClick(t *testing.T, browser *browsertest.Browser) {
	b := browser.Open(t, pageOf(t, Options{}, example(t, "prod", true)), "")
	b.DoubleClick(key("table " + users))
	b.Shows(".card.root .title .name", "users")

	b.Click(key("columns " + users))
	b.DoubleClick(key("column " + users + ":email"))
	b.Shows(subject, users+":email")
	b.Shows(".row.root .name", "email")
}

func testPaths(t *testing.T, browser *browsertest.Browser) {
	const lit = ".card.lit .title .name"
	b := browser.Open(t, pageOf(t, Options{}, shop()), "#root=p.raw.users:address")
	b.Click(key("table p.mart.regions"))
	b.Shows(lit, "users", "customers", "regions")
	b.Click(key("column p.raw.users:address.town"))
	b.Shows(lit, "users", "customers", "regions", "report")
	b.ShowsCount(".edge.lit", 3)

	b.Load("")
	b.Click(key("table p.mart.audit"))
	b.Shows(lit, "orders", "audit")
}

func testEnvironments(t *testing.T, browser *browsertest.Browser) {
	page := pageOf(t, Options{}, example(t, "prod", true), example(t, "staging", true))
	b := browser.Open(t, page, "#root=users:email&depth=1&tab=list")
	b.Shows(inSection("Goes to", ".chip"), "prod", "staging")
	b.Shows("td .chip", "prod", "staging")
	first, _ := b.Export()
	b.Click(inSection("Goes to", "a"))
	second, _ := b.Export()
	equal(t, "the first file", "thelook_ecommerce.users.email-simplified.csv", first)
	equal(t, "the second file", "base.stg_customers.email-simplified.csv", second)

	long := strings.Repeat("very_long_", 9)
	var p project
	p.table(dataform.Table, "p.d.source")
	p.table(dataform.View, "p.d."+long+"daily")
	p.reads("p.d.source", "p.d."+long+"daily")
	b = browser.Open(t, pageOf(t, Options{}, &p.Snapshot), "#root=source")
	inSight(t, b, ".card:not(.root) .clipped > :last-child", ".card:not(.root)")
	inSight(t, b, inSection("Goes to", ".name"), "#panel")
}

func testFormsOfAName(t *testing.T, browser *browsertest.Browser) {
	const city = "acme-shop.analytics.customers:address.city"
	b := browser.Open(t, pageOf(t, Options{}, example(t, "prod", true)), "")
	for query, want := range map[string]string{
		"customers.city":    city,
		"bigquery:" + city:  city,
		"marts/orders.sqlx": "acme-shop.analytics.orders",
	} {
		b.Search(query)
		b.Shows(subject, want)
	}
	b.Search("stg_customers.sqlx")
	b.Shows("#panel h2", "stg_customers")
	b.Search("orders uniqueKey")
	b.Shows("#panel .eyebrow", "Assertion")
	b.Shows(inSection("Comes from", ".name"), "orders")

	for _, name := range []string{
		"customers:address.city", "analytics.customers.address.CITY", "`acme-shop.analytics.customers`:address.city",
		"acme-shop:analytics.customers:address.city", "bigquery:" + city,
	} {
		b.Load("#root=" + url.QueryEscape(name))
		b.Shows(subject, city)
	}
	b.Load("#root=users:*&tab=list&depth=1")
	for _, name := range []string{
		"stg_customers.city", "`acme-shop.base.stg_customers`:address.city",
		"acme-shop:base.stg_customers:address.CITY",
	} {
		b.Set("filter", name)
		b.Shows("td[data-heading=FQN] .value", "bigquery:acme-shop.base.stg_customers:address.city")
	}

	b.Load("#root=orders&depth=deep&dirction=upstream&since=2026-02-30&selected=nobody")
	b.Mentions("#notices",
		"depth=deep was ignored: use a number", "“dirction” was ignored", "since=2026-02-30", "nobody")

	b = browser.Open(t, pageOf(t, Options{}, example(t, "prod", true), example(t, "staging", true)), "#root=orders")
	b.Shows("#notices .chip", "prod", "staging")
}

func testFocus(t *testing.T, browser *browsertest.Browser) {
	const focused = ":focus-visible"
	activate := func(b *browsertest.Tab, selector string) {
		browsertest.Evaluate[any](b, `document.querySelector(%q).focus()`, selector)
		b.Press(browsertest.Enter)
	}
	b := browser.Open(t, pageOf(t, Options{}, shop()), "")
	b.Search("customers")
	b.Shows(focused+" .name", "customers")

	b.Press(browsertest.Right, browsertest.Enter)
	activate(b, "#panel button.primary")
	b.Shows(".card.root "+focused+" .name", "regions")

	b.Set("depth", "1")
	activate(b, "#reset")
	b.Shows(".card.root "+focused+" .name", "regions")

	activate(b, "#time-range")
	b.ShowsCount("[name=since]", 1)
	browsertest.Evaluate[any](b, `document.querySelector("[name=since]").focus()`)
	b.Press(browsertest.Escape)
	b.ShowsCount("[name=since]", 0)
	b.Shows(focused, "Any time")

	b = browser.Open(t, pageOf(t, Options{}, hub(300)), "#root=hub")
	activate(b, ".undrawn button")
	b.Shows(focused+" "+entities, "reader_0")
	b.Press(browsertest.Down, browsertest.Down, browsertest.Up, browsertest.Enter)
	b.Shows("#panel h2, "+focused+" "+entities, "reader_1", "reader_1")
}

func testLongList(t *testing.T, browser *browsertest.Browser) {
	b := browser.Open(t, pageOf(t, Options{}, hub(700)), "#root=hub&tab=list&selected=reader_550")
	b.Shows("tr.selected "+entities, "reader_550")
	inSight(t, b, "tr.selected", "#list-body")
}

func testWhatIsRemembered(t *testing.T, browser *browsertest.Browser) {
	b := browser.Open(t, pageOf(t, Options{}, shop()), "#root=p.mart.customers")
	background := func() string {
		return browsertest.Evaluate[string](b, "getComputedStyle(document.body).backgroundColor")
	}
	before := background()
	b.Click("#theme")
	chosen := background()
	b.Load("#root=p.mart.customers")
	if got := background(); got != chosen || chosen == before {
		t.Errorf("the background was %s, then %s, and after a reload is %s", before, chosen, got)
	}
	b.Click("#theme")

	b.Press("+")
	b.Drag(20, 200, 40, 30)
	zoomed := b.Boxes(".card.root")
	b.Search("audit")
	b.Back()
	equal(t, "the root after Back", zoomed, b.Boxes(".card.root"))
}

func testAccessibility(t *testing.T, browser *browsertest.Browser) {
	withExample := pageOf(t, Options{IncludeSQL: true}, example(t, "prod", false), example(t, "staging", true), shop())
	withFindings := pageOf(t, Options{IncludeSQL: true}, billing(t))
	for _, view := range []struct {
		page []byte
		link string
	}{
		{withExample, ""},
		{withExample, "#tab=list&depth=x"},
		{withExample, "#root=order_items:sale_price&selected=analytics.orders&open=" + users},
		{withExample, "#root=mart.customers&tab=list&list=detailed&selected=mart.report"},
		{withFindings, "#root=clean:email&open=p.d.clean"},
		{withFindings, "#root=invoices:total&tab=sql"},
	} {
		b := browser.Open(t, view.page, view.link)
		b.Resize(1366, 768)
		b.CheckAccessibility()
		b.Click("#theme")
		b.Press("/", "e")
		b.CheckAccessibility()
		b.Click("#theme")
	}
}
