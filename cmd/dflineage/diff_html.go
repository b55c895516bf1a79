package main

import (
	"context"
	"slices"
	"strings"

	"github.com/dflineage/dflineage/internal/explorer"
	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/diff"
)

// codeMark stands on either side of users' text in a line of the outline. [printable] lets none through.
const codeMark = "\x00"

// writeDiffPage writes the explorer page of the newer side, with the report in it.
func (c *cli) writeDiffPage(ctx context.Context, report *diff.Report, after *lineage.Snapshot, o diff.Options) error {
	if !o.IncludeSQL {
		report = withoutMessages(*report)
	}
	words := diffWords{Report: report, runFlags: c.compiler.Flags}
	words.quote = func(text string) string { return codeMark + printable(text) + codeMark }

	change := &explorer.Change{Report: report, Commands: words.commands()}
	change.Headline, change.Detail = words.verdict()
	for _, s := range words.sections() {
		change.Sections = append(change.Sections, pageItem(s.title, s))
	}
	for _, edit := range report.Edits {
		it := words.edits([]diff.Edit{edit})
		change.Edits = append(change.Edits, pageItem(it.text, it.below()))
	}
	options := explorer.Options{Title: change.Headline, IncludeSQL: o.IncludeSQL, Lint: o.Lint, Change: change}
	return explorer.Write(ctx, c.stdout, []*lineage.Snapshot{after}, options)
}

// withoutMessages drops Dataform's own messages, which may quote SQL.
func withoutMessages(report diff.Report) *diff.Report {
	for _, breaks := range []*[]diff.Break{&report.Breaking, &report.Warnings, &report.Accepted} {
		*breaks = slices.Clone(*breaks)
		for i := range *breaks {
			(*breaks)[i].Message = ""
		}
	}
	return &report
}

func pageItem(text string, below section) explorer.Item {
	it := explorer.Item{Text: strings.Split(text, codeMark)}
	for i := range below.size {
		each := below.item(i)
		it.Items = append(it.Items, pageItem(each.text, each.below()))
	}
	return it
}
