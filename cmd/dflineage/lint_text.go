package main

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/width"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/lint"
)

// print puts the errors last, where a terminal or a log leaves them in sight.
func (r *lintReport) print(w io.Writer) {
	actions := make(map[string]*lineage.Action, len(r.result.Actions))
	for i := range r.result.Actions {
		actions[r.result.Actions[i].ID] = &r.result.Actions[i]
	}
	findings := foldUnusedColumns(r.Findings)
	for _, severity := range []lint.Severity{lint.Warning, lint.Error} {
		for i := range findings {
			if f := &findings[i]; f.Severity == severity {
				r.printFinding(w, f, actions[f.Action])
			}
		}
	}
	if len(r.Findings) > 0 {
		fmt.Fprintln(w)
	}
	r.printSummary(w)
}

// foldUnusedColumns leaves one finding for the unused columns of each table, as there can be hundreds.
func foldUnusedColumns(findings []lint.Finding) []lint.Finding {
	const columnsPerLine = 5
	columns := map[string][]string{}
	var folded []lint.Finding
	for _, f := range findings {
		if f.Rule != lint.UnusedColumn || columns[f.Table] == nil {
			folded = append(folded, f)
		}
		if f.Rule == lint.UnusedColumn {
			columns[f.Table] = append(columns[f.Table], f.Column)
		}
	}
	for i := range folded {
		f := &folded[i]
		if unused := columns[f.Table]; f.Rule == lint.UnusedColumn && len(unused) > 1 {
			f.Message = fmt.Sprintf("no reader of %s uses these %d columns", f.Table, len(unused))
			for line := range slices.Chunk(unused, columnsPerLine) {
				f.Message += "\n" + strings.Join(line, ", ")
			}
		}
	}
	return folded
}

func (r *lintReport) printFinding(w io.Writer, f *lint.Finding, action *lineage.Action) {
	at := f.Position
	if at.File == "" {
		at.File = cmp.Or(f.Action, r.input.name)
	} else if !filepath.IsAbs(at.File) {
		at.File = filepath.Join(r.input.folder(), at.File) // as an editor can open it
	}
	message := strings.Split(strings.TrimSpace(f.Message), "\n")
	fmt.Fprintln(w, printable(fmt.Sprintf("%s: %s: %s [%s]", at, f.Severity, message[0], f.Rule)))
	if action != nil && f.Rule != lint.UnusedColumn {
		printExcerpts(w, f, action)
	}
	for _, line := range slices.Concat(message[1:], details(f)) {
		fmt.Fprintln(w, "      =", printable(line))
	}
}

// printExcerpts shows the line of the file, and the compiled one where the file does not have the SQL.
func printExcerpts(w io.Writer, f *lint.Finding, action *lineage.Action) {
	for at := &f.Position; at != nil; at = at.Compiled {
		line, ok := action.Line(*at)
		if !ok {
			continue
		}
		gutter, end := fmt.Sprint(at.Line), at.Column+1
		if !at.InFile() {
			gutter = "SQL"
		}
		if at == &f.Position && f.EndLine == at.Line {
			end = f.EndColumn
		}
		text, marks := excerpt(line, at.Column, end)
		fmt.Fprintf(w, "%5s | %s\n      | %s\n", gutter, text, marks)
	}
}

// excerpt returns a line, cut if it is long, and a second one that marks its columns from start up to end.
func excerpt(line string, start, end int) (text, marks string) {
	const maxBefore, maxAfter = 70, 100
	runes := []rune(strings.TrimRight(strings.ReplaceAll(line, "\t", " "), " "))
	from := min(max(start-1, 0), len(runes))
	first, last := max(0, from-maxBefore), min(len(runes), from+maxAfter)
	before, marked := printable(string(runes[first:from])), printable(string(runes[from:min(max(end-1, from), last)]))
	if first > 0 {
		before = "..." + before
	}
	if text = before + printable(string(runes[from:last])); last < len(runes) {
		text += "..."
	}
	return text, strings.Repeat(" ", cells(before)) + "^" + strings.Repeat("~", max(0, cells(marked)-1))
}

// cells returns how wide a text is on a terminal.
func cells(text string) (n int) {
	for _, r := range text {
		n++
		if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			n++
		}
	}
	return n
}

func (r *lintReport) printSummary(w io.Writer) {
	errs := 0
	for i := range r.Findings {
		if r.Findings[i].Severity == lint.Error {
			errs++
		}
	}
	fmt.Fprintf(w, "%s and %s in %s", count(errs, "error"), count(len(r.Findings)-errs, "warning"),
		count(len(r.result.Actions), "action"))
	if len(r.Accepted) > 0 {
		fmt.Fprintf(w, "; %d more accepted", len(r.Accepted))
	}
	fmt.Fprintln(w)
	counts := lint.CountByRule(r.Findings)
	for _, rule := range slices.Sorted(maps.Keys(counts)) {
		fmt.Fprintf(w, "%6d  %s\n", counts[rule], printable(string(rule)))
	}
	for _, note := range r.notes {
		fmt.Fprintln(w, printable(note))
	}
}
