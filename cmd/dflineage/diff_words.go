package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/diff"
	"github.com/dflineage/dflineage/lineage/digest"
)

// diffWords words a report as an outline, for each format to lay out.
type diffWords struct {
	*diff.Report
	// quote makes users' text safe to show.
	quote func(string) string
	// runFlags are those that the project was compiled with.
	runFlags []string
	// all asks for every changed flow too.
	all bool
}

// item is a line of an outline, with those below it.
type item struct {
	text  string
	items []item
}

func (it item) below() section { return sectionOf("", it.items, func(each item) item { return each }) }

// section is a heading and its items. Each is worded on demand, as there may be far more than are shown.
type section struct {
	title string
	size  int
	item  func(i int) item
}

func sectionOf[T any](title string, list []T, describe func(T) item) section {
	return section{title, len(list), func(i int) item { return describe(list[i]) }}
}

func itemsOf[T any](list []T, describe func(T) item) []item {
	items := make([]item, len(list))
	for i, each := range list {
		items[i] = describe(each)
	}
	return items
}

// grouped gathers the items that have the same key, in the order of each group's first. The zero key joins none.
func grouped[T any, K comparable](list []T, key func(T) K) (groups [][]T) {
	var none K
	positions := map[K]int{}
	for _, each := range list {
		k := key(each)
		if at, seen := positions[k]; seen && k != none {
			groups[at] = append(groups[at], each)
		} else {
			positions[k], groups = len(groups), append(groups, []T{each})
		}
	}
	return groups
}

// verdict returns the answer to "may I merge this?", and a sentence or two that follow from it.
func (d diffWords) verdict() (headline, detail string) {
	tables := len(d.AffectedTables())
	var sentences []string
	if !d.LogicCompared {
		sentences = append(sentences,
			"Logic was not compared, as one side was stored by another version of dflineage. Any column may differ.")
	}
	switch d.Level() {
	case diff.Breaks:
		headline = count(len(d.Breaking), "breaking change")
	case diff.MayBreak:
		headline = count(len(d.Warnings), "change") + " that may break"
	case diff.NoChange:
		return "No change", "Every table is calculated as before."
	case diff.Harmless:
		headline = "No change to existing data"
	default:
		headline = "No breaking change"
	}
	if tables > 0 {
		sentences = append(sentences, fmt.Sprintf("The data of %s can differ.", count(tables, "table")))
	}
	if n := len(d.FullRefresh); n > 0 {
		sentences = append(sentences, fmt.Sprintf("A full refresh is needed for %s.", count(n, "incremental table")))
	}
	if slices.ContainsFunc(d.Edits, func(e diff.Edit) bool { return e.Unbounded }) {
		sentences = append(sentences, "Code has changed that may write to tables which are not known.")
	}
	return headline, strings.Join(sentences, " ")
}

// sections returns the headings that have something below them, the most urgent first.
func (d diffWords) sections() []section {
	byCause := func(breaks []diff.Break) [][]diff.Break { return grouped(breaks, rootCause) }
	sections := []section{
		sectionOf("Breaking changes", byCause(d.Breaking), d.breaks),
		sectionOf("May break", byCause(d.Warnings), d.breaks),
		sectionOf("Accepted", byCause(d.Accepted), d.breaks),
		sectionOf("Edits", d.foldedEdits(), d.edits),
		sectionOf("Affected", grouped(d.Affected, func(a diff.Affected) string { return a.Table }), d.affected),
		sectionOf("Full refresh", d.FullRefresh, func(table string) item { return item{text: d.quote(table)} }),
	}
	if d.all || !d.LogicCompared {
		sections = append(sections,
			sectionOf("Tables", d.Tables, d.table), sectionOf("Routines", d.Routines, d.routine))
	}
	return slices.DeleteFunc(sections, func(s section) bool { return s.size == 0 })
}

// rootCause returns the column whose coming or going causes a break, if that is known.
func rootCause(b diff.Break) lineage.Column {
	if b.Cause == nil {
		return lineage.Column{}
	}
	return *cmp.Or(b.Cause.Origin, &b.Cause.Column)
}

func (d diffWords) breaks(list []diff.Break) item {
	if list[0].Cause == nil {
		return d.broken(list[0])
	}
	return item{d.cause(list[0]) + ", which breaks", itemsOf(list, d.broken)}
}

func (d diffWords) cause(b diff.Break) string {
	text := fmt.Sprintf("%s was %s", d.quote(rootCause(b).String()), b.Cause.Change)
	if b.Cause.File != "" {
		text += " in " + d.quote(b.Cause.File)
	}
	return text
}

func (d diffWords) broken(b diff.Break) item {
	it := item{text: d.place(b.Position, b.Action) + ": " + d.quote(oneLine(cmp.Or(b.Message, b.Detail)))}
	if b.Justification != "" {
		it.items = []item{{text: "reason: " + d.quote(b.Justification)}}
	} else if b.Fix != "" {
		it.items = []item{{text: "fix: " + d.quote(b.Fix)}}
	}
	return it
}

// place returns FILE:LINE where that is known, and else as much of it as is.
func (d diffWords) place(p lineage.Position, action string) string {
	switch file := cmp.Or(p.File, action, "the project"); {
	case p.InFile():
		return d.quote(fmt.Sprintf("%s:%d", file, p.Line))
	case p.Line > 0:
		return fmt.Sprintf("%s, line %d of its compiled %s", d.quote(file), p.Line, d.quote(p.Part))
	case p.Compiled != nil:
		compiled := *p.Compiled
		compiled.File = file
		return d.place(compiled, action)
	default:
		return d.quote(file)
	}
}

// foldedEdits groups the edits that one change of JavaScript made in several places, and
// the further edits of logic in an action that has many.
func (d diffWords) foldedEdits() [][]diff.Edit {
	const perAction = 5
	type key struct {
		shared digest.Sum
		action string
	}
	shared, seen := map[digest.Sum]int{}, map[string]int{}
	for _, e := range d.Edits {
		shared[e.Shared]++
	}
	return grouped(d.Edits, func(e diff.Edit) key {
		if e.Shared != 0 && shared[e.Shared] > 1 {
			return key{shared: e.Shared}
		}
		if e.HasSQL() && !d.all {
			if seen[e.Action]++; seen[e.Action] >= perAction {
				return key{action: e.Action}
			}
		}
		return key{}
	})
}

// edits words the first of a group of edits, and counts the others.
func (d diffWords) edits(list []diff.Edit) item {
	e := list[0]
	it := item{text: d.place(e.Position, e.Action) + ": " + d.edit(e)}
	if e.HasSQL() {
		for _, side := range [][2]string{{"was ", e.Was}, {"now ", e.Is}} {
			if side[1] != "" {
				it.items = append(it.items, item{text: side[0] + d.quote(oneLine(side[1]))})
			}
		}
	}
	var others []string
	for _, other := range list {
		if other.Action != e.Action {
			others = append(others, other.Name)
		}
	}
	if others != nil {
		it.items = append(it.items, item{text: "the same JavaScript also changes " + d.some(slices.Compact(others))})
	} else if len(list) > 1 {
		it.items = append(it.items, item{text: "and " + count(len(list)-1, "more edit") + " in this file"})
	}
	return it
}

var verbs = map[diff.Change]string{
	diff.Added: "adds", diff.Removed: "removes", diff.Changed: "changes",
	diff.Renamed: "renames", diff.Reordered: "reorders",
}

func (d diffWords) edit(e diff.Edit) string {
	verb, name := verbs[e.Change], d.quote(e.Name)
	switch {
	case e.Change == diff.Renamed && e.Subject == diff.Columns:
		return fmt.Sprintf("renames %s to %s in %s", d.quote(e.Was), d.quote(e.Is), name)
	case e.Change == diff.Renamed:
		return fmt.Sprintf("renames %s to %s", d.quote(e.Was), name)
	case e.Subject == diff.ColumnType:
		return fmt.Sprintf("changes the type of %s in %s%s", d.some(e.Columns), name, d.transition(e.Was, e.Is))
	case e.Subject == diff.Setting && e.Columns != nil:
		return fmt.Sprintf("changes %s of %s in %s%s", e.Setting, d.some(e.Columns), name, d.transition(e.Was, e.Is))
	case e.Subject == diff.Setting:
		return fmt.Sprintf("changes %s of %s%s", e.Setting, name, d.transition(e.Was, e.Is))
	case e.Subject == diff.Statements:
		return "changes the other statements of " + name
	case e.Subject != diff.Logic && e.Subject != diff.Columns:
		return fmt.Sprintf("%s the %s %s", verb, e.Subject, name)
	case e.Rows:
		return "changes the rows of " + name
	case len(e.Columns) == 0:
		return verb + " the columns of " + name
	}
	return fmt.Sprintf("%s %s in %s", verb, d.some(e.Columns), name)
}

func (d diffWords) affected(list []diff.Affected) item {
	if list[0].Column == "" {
		return item{text: d.quote(list[0].Table) + ": rows"}
	}
	columns := make([]string, len(list))
	for i := range list {
		columns[i] = list[i].Column
	}
	return item{text: d.quote(list[0].Table) + ": " + d.some(columns)}
}

// some lists the first few names, and counts the others.
func (d diffWords) some(names []string) string {
	shown := len(names)
	if !d.all {
		shown = min(shown, 6)
	}
	quoted := make([]string, shown)
	for i := range quoted {
		quoted[i] = d.quote(names[i])
	}
	text := strings.Join(quoted, ", ")
	if shown < len(names) {
		text += fmt.Sprintf(" and %d more", len(names)-shown)
	}
	return text
}

// commands returns the calls of Dataform that rebuild what changed. There is no use in them while something breaks.
func (d diffWords) commands() (commands []string) {
	if len(d.Breaking) > 0 {
		return nil
	}
	for _, run := range d.Runs {
		words := []string{"dataform", "run"}
		if run.Repository != "" {
			words = append(words, run.Repository)
		}
		words = append(words, d.runFlags...)
		if run.FullRefresh {
			words = append(words, "--full-refresh")
		}
		words = slices.Concat(words, []string{"--actions"}, run.Actions)
		commands = append(commands, printable(shellescape.QuoteCommand(words)))
	}
	return commands
}

// oneLine folds SQL or a message into one short line.
func oneLine(text string) string {
	const limit = 160
	text = strings.Join(strings.Fields(text), " ")
	if short := fmt.Sprintf("%.*s", limit, text); short != text {
		return short + "…"
	}
	return text
}
