package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/explain"
	"github.com/dflineage/dflineage/lineage/schema"
)

// Without --all, an explanation stops at these lengths.
const (
	explainWidth    = 100
	expressionLines = 8
	conditionLines  = 2
	fewJoins        = 4
	listedItems     = 12
)

// explainPrinter prints an explanation as text.
type explainPrinter struct {
	w io.Writer
	*explain.Explanation
	all bool
	// fullNames holds the tables that have each last name. One that has it alone goes by it.
	fullNames map[string]map[string]bool
	// cut is set once something has been left out.
	cut bool
}

func newExplainPrinter(w io.Writer, e *explain.Explanation, all bool) *explainPrinter {
	p := &explainPrinter{w: w, Explanation: e, all: all, fullNames: map[string]map[string]bool{}}
	columns := slices.Concat(e.Sources, e.Unresolved)
	for _, s := range e.Steps {
		columns = append(columns, lineage.Column{Table: s.Table})
	}
	for _, key := range e.Keys {
		columns = append(columns, key.Column)
	}
	for _, c := range columns {
		_, _, last := schema.SplitName(c.Table)
		if p.fullNames[last] == nil {
			p.fullNames[last] = map[string]bool{}
		}
		p.fullNames[last][c.Table] = true
	}
	return p
}

func (p *explainPrinter) print() {
	fmt.Fprintln(p.w, printable(p.String()))
	if len(p.Steps) == 0 && len(p.Unresolved) == 0 && slices.Equal(p.Sources, []lineage.Column{p.Column}) {
		fmt.Fprintln(p.w, "\nIt is a source: no SQL in this project calculates it.")
		return
	}
	for i, step := range p.Steps {
		p.step(i+1, step)
	}
	p.sources()
	printTitled(p, "Conditions on the value", p.conditions(explain.Value), func(c *explain.Condition) {
		if place := placeText(c.Place); utf8.RuneCountInString(c.Expression) <= explainWidth/2 {
			p.line("  ", "%s  %s", c.Expression, place)
		} else {
			p.expression("  ", "", c.Expression, expressionLines)
			p.line("      ", "%s", place)
		}
	})
	printTitled(p, "Ordered, grouped or partitioned by", p.Keys, func(key explain.Key) {
		p.line("  ", "%s (%s)", p.name(key.Column), strings.ToLower(strings.ReplaceAll(string(key.Kind), "_", " ")))
	})
	p.byFile("Filters on the rows", p.conditions(explain.Filter))
	p.joins(p.conditions(explain.Join))
	printTitled(p, "Incomplete: not all sources of these columns are known", p.Unresolved, func(c lineage.Column) {
		p.line("  ", "%s", p.name(c))
	})
	printTitled(p, "Gaps in their actions", p.Gaps, func(gap lineage.Gap) {
		p.line("  ", "%s: %s  %s", gap.Reason, gap.Detail, gap.Position)
	})
	if p.cut {
		fmt.Fprintln(p.w, "\nAdd --all to see what was cut short.")
	}
}

func (p *explainPrinter) line(indent, format string, args ...any) {
	fmt.Fprintln(p.w, strings.TrimRight(indent+printable(fmt.Sprintf(format, args...)), " "))
}

func (p *explainPrinter) name(c lineage.Column) string {
	if _, _, last := schema.SplitName(c.Table); len(p.fullNames[last]) == 1 {
		c.Table = last
	}
	return c.String()
}

func (p *explainPrinter) step(number int, s *explain.Step) {
	head := fmt.Sprintf("%d. ", number)
	indent := strings.Repeat(" ", len(head))
	fmt.Fprintln(p.w)
	p.line(head, "%s  %s", p.title(s), placeText(s.Place))
	p.expression(indent+"  ", "", s.Summary, expressionLines)

	// A name can stand for several things, as after a union.
	var names []string
	targets := map[string][]string{}
	for _, in := range s.Inputs {
		target := "step " + strconv.Itoa(in.Step)
		if in.Source != nil {
			target = p.name(*in.Source)
		}
		if targets[in.Name] == nil {
			names = append(names, in.Name)
		}
		targets[in.Name] = append(targets[in.Name], target)
	}
	for _, name := range shorten(p, names) {
		list := targets[name]
		text := strings.Join(shorten(p, list), ", ") + moreText(len(list)-len(shorten(p, list)))
		if len(list) > 1 || name != "" && !strings.HasSuffix(text, ":"+name) {
			p.line(indent, "%s is %s", cmp.Or(name, "its input"), text)
		} else {
			p.line(indent, "from %s", text)
		}
	}
	if rest := len(names) - len(shorten(p, names)); rest > 0 {
		p.line(indent, "and %s", count(rest, "more name"))
	}
}

func moreText(rest int) string {
	if rest == 0 {
		return ""
	}
	return fmt.Sprintf(" and %d more", rest)
}

func (p *explainPrinter) title(s *explain.Step) string {
	switch s.Kind {
	case explain.TableColumn:
		return p.name(lineage.Column{Table: s.Table, Column: s.Column})
	case explain.QueryColumn:
		return cmp.Or(s.Column, "a value") + " in " + p.name(lineage.Column{Table: s.Table})
	}
	return strings.TrimSpace(string(s.Kind) + " " + s.Column)
}

// placeText is FILE:LINE where the line is one of the file, and says what it is otherwise.
func placeText(place explain.Place) string {
	text := place.Position.String()
	if place.Position.InFile() {
		text = fmt.Sprintf("%s:%d", place.File, place.Line)
	}
	if place.Incremental && place.Part == "" {
		text += ", in incremental runs"
	}
	return text
}

// expression prints SQL after a label, on at most so many lines.
func (p *explainPrinter) expression(indent, label, sql string, limit int) {
	lines := wrapSQL(sql, explainWidth-len(indent)-len(label))
	if len(lines) > limit && !p.all {
		lines, p.cut = lines[:limit], true
		lines[limit-1] += " …"
	}
	for _, line := range lines {
		p.line(indent+label, "%s", line)
		label = strings.Repeat(" ", len(label))
	}
}

// wrapSQL breaks one line of SQL that is too long at spaces, and before each arm of a CASE.
func wrapSQL(sql string, width int) []string {
	if utf8.RuneCountInString(sql) <= width {
		return []string{sql}
	}
	var lines []string
	line, length := "", 0
	for i, word := range strings.Split(sql, " ") {
		size := utf8.RuneCountInString(word)
		switch startsArm := strings.EqualFold(word, "WHEN") || strings.EqualFold(word, "ELSE"); {
		case i == 0:
			line, length = word, size
		case startsArm:
			lines, line, length = append(lines, line), "  "+word, size+2
		case length+1+size > width:
			lines, line, length = append(lines, line), "    "+word, size+4
		default:
			line, length = line+" "+word, length+1+size
		}
	}
	return append(lines, line)
}

func (p *explainPrinter) sources() {
	switch {
	case len(p.Sources) > 0 || len(p.Unresolved) > 0:
		printTitled(p, "Sources", p.Sources, func(c lineage.Column) { p.line("  ", "%s", c) })
	default:
		fmt.Fprintln(p.w, "\nSources\n  No column's value is passed on.")
	}
}

func (p *explainPrinter) conditions(scope explain.Scope) []*explain.Condition {
	return slices.DeleteFunc(slices.Clone(p.Conditions), func(c *explain.Condition) bool { return c.Decides != scope })
}

// byFile prints conditions with their lines, under the name of their file.
func (p *explainPrinter) byFile(title string, list []*explain.Condition) {
	last := ""
	printTitled(p, title, list, func(c *explain.Condition) {
		if heading := fileText(c.Place); heading != last {
			last = heading
			p.line("  ", "%s", heading)
		}
		label := ""
		if c.Line > 0 {
			label = fmt.Sprintf("%4d  ", c.Line)
		}
		p.expression("  ", cmp.Or(label, "  "), c.Expression, conditionLines)
	})
}

// fileText names the text that the line of a place counts in.
func fileText(place explain.Place) string {
	switch name := cmp.Or(place.File, place.Action); {
	case place.Part != "":
		return name + ", in the compiled " + place.Part
	case place.Incremental:
		return name + ", in incremental runs"
	default:
		return name
	}
}

// joins only counts the conditions, as most of them match keys and say little about the value.
func (p *explainPrinter) joins(list []*explain.Condition) {
	if p.all || len(list) <= fewJoins {
		p.byFile("Joins", list)
		return
	}
	var files []string
	counts := map[string]int{}
	for _, c := range list {
		file := cmp.Or(c.File, c.Action)
		if counts[file]++; counts[file] == 1 {
			files = append(files, file)
		}
	}
	printTitled(p, "Joins", files, func(file string) { p.line("  ", "%s  %s", file, count(counts[file], "condition")) })
	p.cut = true
}

// printTitled prints a titled list, unless it is empty.
func printTitled[T any](p *explainPrinter, title string, list []T, item func(T)) {
	if len(list) == 0 {
		return
	}
	fmt.Fprintf(p.w, "\n%s\n", title)
	shown := shorten(p, list)
	for _, each := range shown {
		item(each)
	}
	if rest := len(list) - len(shown); rest > 0 {
		p.line("  ", "and %d more", rest)
	}
}

// shorten returns as much of a list as is printed.
func shorten[T any](p *explainPrinter, list []T) []T {
	if p.all || len(list) <= listedItems+1 {
		return list
	}
	p.cut = true
	return list[:listedItems]
}
