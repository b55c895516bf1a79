package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/dflineage/dflineage/lineage/diff"
)

func TestDiffOfTheExample(t *testing.T) {
	dflineage(t, "diff", shopGraph, shopGraph, "--fail-on", "change").succeeds(t, "No change.")
	args := []string{"diff", shopGraph, shopNext, "--schemas", shopSchemas}
	dflineage(t, args...).succeeds(t, "No breaking change.", "removes acquired_from", "adds lifetime_margin",
		"changes disabled of", "dataform run --actions acme-shop.analytics_staging.customers\n")
	dflineage(t, append(args, "--all")...).
		succeeds(t, "removed column acquired_from", "added column lifetime_margin", "is disabled view")
	dflineage(t, append(args, "--fail-on", "affected")...).fails(t, exitBreaking)
	dflineage(t, append(args, "--fail-on", "refresh")...).succeeds(t)
	dflineage(t, "diff", shopGraph).fails(t, exitWrongCall, "NEW")
	dflineage(t, "diff", "-", "-").fails(t, exitWrongCall, "standard input")
	dflineage(t, "diff", shopGraph, "missing.json").fails(t, exitFailed, "missing.json")
}

func TestDiffFindsABreak(t *testing.T) {
	project := func(columns string) string {
		return storedProject(t, "table a: SELECT "+columns+" FROM d.src", "view m: SELECT * FROM d.a",
			"assertion b: SELECT 1 AS one\nFROM d.m WHERE x")
	}
	before, after := project("id, x"), project("id")
	in := func(format string) string {
		o := dflineage(t, "diff", before, after, "--format", format)
		o.fails(t, exitBreaking)
		return o.stdout
	}
	sameLines(t, in("text"), `
1 breaking change.

Breaking changes
  p.d.a:x was removed in a.sqlx, which breaks
    b.sqlx, line 2 of its compiled query: no column or field is named x

Edits
  a.sqlx: removes x in p.d.a
`)
	contains(t, in("markdown"), "## Lineage: 1 breaking change\n", "- `b.sqlx`, line 2")

	var got struct {
		diff.Report
		Summary diff.Summary
	}
	if err := json.Unmarshal([]byte(in("json")), &got); err != nil {
		t.Fatal(err)
	}
	sameLines(t, fmt.Sprint(got.Breaking[0].File, got.Breaking[0].Cause.Origin, got.Summary.Broken),
		"b.sqlxp.d.a:x [p.d.b]")

	dflineage(t, "diff", before, after, "--accept", "d.b").succeeds(t, "Accepted\n", "reason: --accept")
	dflineage(t, "diff", before, after, "--accept", "m").fails(t, exitBreaking)
	dflineage(t, "diff", before, after, "--fail-on", "never").succeeds(t, "1 breaking change")
}

func TestDiffAgainstASnapshotWithNoDigests(t *testing.T) {
	const old = "../../lineage/testdata/snapshot-v1.json"
	dflineage(t, "diff", old, old).succeeds(t, "Logic was not compared")
	dflineage(t, "diff", old, old, "--fail-on", "affected").fails(t, exitBreaking)
	if text := dflineage(t, "diff", old, old, "--format", "json").succeeds(t); strings.Contains(text, `"affected"`) {
		t.Errorf("it claims to know what is affected:\n%s", text)
	}
}

func TestMarkdownFitsAComment(t *testing.T) {
	name := strings.Repeat("`\x01界", 400)
	names := diff.Impact{Downstream: strings.Fields(strings.Repeat(name+" ", 10))}
	wide := diff.Table{Name: name, Change: diff.Changed, Impact: names}
	report := &diff.Report{LogicCompared: true}
	for i := range 100 {
		wide.Columns = append(wide.Columns, diff.Column{Name: name, Change: diff.Removed})
		b := diff.Break{Action: name, Detail: name}
		report.Warnings, report.Accepted = append(report.Warnings, b), append(report.Accepted, b)
		report.Routines = append(report.Routines, diff.Routine{Name: name, Change: diff.Added})
		report.Edits = append(report.Edits, diff.Edit{Subject: diff.Logic, Name: name, Was: name, Is: name})
		report.Affected = append(report.Affected, diff.Affected{Table: fmt.Sprint(i, name), Column: name})
		report.FullRefresh = append(report.FullRefresh, name)
	}
	report.Runs = []diff.Run{{Actions: report.FullRefresh}}
	report.Tables = []diff.Table{wide, wide, wide, wide, wide, wide, wide, wide, wide, wide}
	var text strings.Builder
	if writeMarkdown(&text, diffWords{Report: report, all: true}); text.Len() > 65_000 {
		t.Errorf("%d bytes", text.Len())
	}
	contains(t, text.String(), "100 changes that may break", "### May break", "### Edits\n\n- ", "### Affected\n\n- ",
		"### Tables\n\n- changed", "### Routines\n\n- added", "more: see", "### Rebuild")
}

func TestNamesStayTextInCommands(t *testing.T) {
	report := &diff.Report{Runs: []diff.Run{{Actions: []string{"p.d.a", "p.d.$(b) c"}, FullRefresh: true}}}
	sameLines(t, diffWords{Report: report, runFlags: []string{"--vars=a=1;2"}}.commands()[0],
		"dataform run '--vars=a=1;2' --full-refresh --actions p.d.a 'p.d.$(b) c'")
}

func TestNamesStayTextInMarkdown(t *testing.T) {
	sameLines(t, codeSpan("@all"), "`@all`")
	sameLines(t, codeSpan("``a` <b>\n# x"), "``` ``a` <b>\\u000a# x ```")
}
