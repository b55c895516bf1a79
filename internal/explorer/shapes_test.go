package explorer

import (
	"testing"

	"github.com/dflineage/dflineage/internal/explorer/browsertest"
	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/dataform"
)

// These are the cases of TestPageInChromium for projects of an awkward shape.

// hub is one table and its readers.
func hub(readers int) *lineage.Snapshot {
	var p project
	p.table(dataform.Table, "p.d.hub")
	for _, name := range numbered("p.d.reader_", readers) {
		p.table(dataform.View, name)
		p.reads("p.d.hub", name)
	}
	return &p.Snapshot
}

func testHub(t *testing.T, browser *browsertest.Browser) {
	b := browser.Open(t, pageOf(t, Options{}, hub(300)), "")
	b.Shows(".dataset li:first-child .name", "hub")

	b.Search("hub")
	b.ShowsCount(cards, 11)
	b.Click(".expander")
	b.ShowsCount(cards, 21)
	b.Shows(".expander", "+280")
	b.Click(".undrawn button")
	if _, rows := b.Export(); len(rows) != 301 {
		t.Errorf("the export has %d lines, want the heading and all 300 readers", len(rows))
	}

	b.Load("#root=p.d.hub&selected=p.d.reader_299")
	b.Shows(".card.lit .title .name", "hub", "reader_299")
}

func testWideTable(t *testing.T, browser *browsertest.Browser) {
	var p project
	p.table(dataform.Table, "p.d.wide", fields(numbered("c", 300)...)...)
	p.table(dataform.View, "p.d.narrow", fields("last")...)
	p.flow("p.d.wide:c299", "p.d.narrow:last", lineage.ExactCopy)
	b := browser.Open(t, pageOf(t, Options{}, &p.Snapshot), "#root=p.d.wide&open=p.d.wide&open=p.d.narrow")
	if height := browsertest.Evaluate[int](b, `document.querySelector(".card.root").offsetHeight`); height > 500 {
		t.Errorf("the card is %d px tall", height)
	}
	b.ShowsCount(".edge.copy", 0)
	b.Click(".column-filter input")
	b.Press("299")
	b.Shows(cardRows, "c299", "last")
	b.ShowsCount(".edge.copy", 1)
}

func testCycle(t *testing.T, browser *browsertest.Browser) {
	var p project
	p.table(dataform.Table, "p.d.a", fields("x", "y")...)
	p.table(dataform.Table, "p.d.b", fields("x")...)
	p.flow("p.d.a:x", "p.d.b:x", lineage.ExactCopy)
	p.flow("p.d.b:x", "p.d.a:y", lineage.ExactCopy)
	p.ColumnFlows = append(p.ColumnFlows, lineage.ColumnFlow{
		From: columnNamed("p.d.a:y"), To: columnNamed("p.d.a:x"), Kind: lineage.Other, Action: "p.d.a",
	})
	b := browser.Open(t, pageOf(t, Options{}, &p.Snapshot), "#root=p.d.a:x&depth=all&selected=p.d.b:x")
	b.ShowsCount(".edge", 3)
	b.Click("[value=list]")
	b.Shows("td[data-heading=Column] .value", "y", "x", "x", "y")
}

func testShardsAndUnknownRecords(t *testing.T, browser *browsertest.Browser) {
	var p project
	p.table(dataform.Declaration, "p.d.source")
	p.table(dataform.Table, "p.d.events_1", fields("device")...)
	p.table(dataform.Declaration, "p.d.events_*", fields("device")...)
	p.table(dataform.View, "p.d.copy")
	p.table(dataform.View, "p.d.systems")
	p.flow("p.d.source:agent", "p.d.events_1:device", lineage.Other)
	p.flow("p.d.events_*:device", "p.d.copy:device", lineage.ExactCopy)
	p.flow("p.d.copy:device.os", "p.d.systems:os", lineage.ExactCopy)

	b := browser.Open(t, pageOf(t, Options{}, &p.Snapshot), "")
	for _, root := range []string{"p.d.source", "p.d.source:agent", "p.d.systems:os"} {
		b.Load("#depth=all&root=" + root)
		b.Shows(cards, "source", "events_1", "events_*", "copy", "systems")
	}
	b.Shows(cardRows, "agent", "device", "device", "device.os", "os")

	p.table(dataform.View, "p.d.again")
	p.table(dataform.View, "p.d.late_systems")
	p.table(dataform.View, "p.d.late_brands")
	p.flow("p.d.copy:device", "p.d.again:gadget", lineage.ExactCopy)
	p.flow("p.d.again:gadget.os", "p.d.late_systems:os", lineage.ExactCopy)
	p.flow("p.d.again:gadget.brand", "p.d.late_brands:brand", lineage.ExactCopy)
	b = browser.Open(t, pageOf(t, Options{}, &p.Snapshot), "#depth=all&direction=downstream&root=p.d.copy:device.os")
	b.ShowsInAnyOrder(cards, "copy", "systems", "again", "late_systems")
}

func testSeveralSnapshots(t *testing.T, browser *browsertest.Browser) {
	var reader project
	reader.table(dataform.Declaration, "p.mart.customers", fields("Town")...).Description = "Declared."
	reader.table(dataform.Table, "example.com:bi.d.map", fields("place")...)
	reader.flow("p.mart.customers:Town", "example.com:bi.d.map:place", lineage.Other)

	page := pageOf(t, Options{}, &reader.Snapshot, shop())
	b := browser.Open(t, page, "#root=example.com:bi.d.map:place&selected=p.mart.customers")
	b.Shows(cardRows, "address.town", "town", "place")
	b.Shows("#panel .description", "One row for each buyer.")
	b.Load("#root=p.mart.customers&direction=downstream&depth=1&tab=list")
	b.Shows("td[data-heading=FQN] .value", "bigquery:`example.com:bi`.d.map", "bigquery:p.mart.regions")
}

func testJoinedRepositories(t *testing.T, browser *browsertest.Browser) {
	joined := shop()
	joined.Members = []lineage.Member{
		{Repository: "core"}, {Repository: "reports", Compilation: dataform.Compilation{Commit: "abc123"}},
	}
	for i := range joined.Actions {
		joined.Actions[i].Repository = joined.Members[i/4].Repository
	}
	b := browser.Open(t, pageOf(t, Options{}, joined), "#root=regions&selected=report")
	b.Shows(inSection("Shortest path", ".chip"), "core", "reports")
	b.Shows("#panel dd", "report.sqlx", "reports", "abc123")
}

func testNothingToShow(t *testing.T, browser *browsertest.Browser) {
	b := browser.Open(t, pageOf(t, Options{}), "#root=p.d.gone&depth=-1&since=soon")
	b.Shows("#catalog", "This project has no tables.")
	b.Mentions("#notices", "This page has no table or column named p.d.gone.")
	b.Press("/", "x", browsertest.Down, browsertest.Enter)
	b.Shows("#search-note", "Nothing matches")
}
