package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/trace"
)

// maxIndent is the level at which a branch starts again from the margin, so that the
// output of a long chain is not mostly spaces.
const maxIndent = 24

// tree prints each step of a trace once. An asset is opened where it is nearest to the root.
type tree struct {
	w        io.Writer
	children map[lineage.Column][]*trace.Step
	opens    map[lineage.Column]*trace.Step
	deferred []lineage.Column
}

func printTrees(w io.Writer, traces []*trace.Trace, goal string) {
	for i, each := range traces {
		if i > 0 {
			fmt.Fprintln(w)
		}
		t := tree{
			w:        w,
			children: map[lineage.Column][]*trace.Step{},
			opens:    map[lineage.Column]*trace.Step{each.Root: nil},
		}
		for i := range each.Steps {
			s := &each.Steps[i]
			t.children[s.Near()] = append(t.children[s.Near()], s)
			if _, taken := t.opens[s.Far()]; !taken && !s.Kind.EndsAtAction() {
				t.opens[s.Far()] = s
			}
		}
		fmt.Fprintln(w, printable(each.Root.String()))
		t.branch(each.Root, "", 0)
		for ; len(t.deferred) > 0; t.deferred = t.deferred[1:] {
			fmt.Fprintf(w, "\n%s  (continued)\n", printable(t.deferred[0].String()))
			t.branch(t.deferred[0], "", 0)
		}
		doubts := doubtsOf(each)
		fmt.Fprintln(w, treeFooter(each, goal, len(doubts) == 0))
		for _, doubt := range doubts {
			fmt.Fprintln(w, printable(doubt))
		}
	}
}

func (t *tree) branch(asset lineage.Column, indent string, level int) {
	steps := t.children[asset]
	for i, s := range steps {
		fork, stem := "├── ", "│   "
		if i == len(steps)-1 {
			fork, stem = "└── ", "    "
		}
		line, goesOn := describeStep(s), len(t.children[s.Far()]) > 0 && !s.Kind.EndsAtAction()
		switch {
		case goesOn && t.opens[s.Far()] != s:
			line, goesOn = line+"  (continues elsewhere)", false
		case goesOn && level+1 == maxIndent:
			line, goesOn, t.deferred = line+"  (continues below)", false, append(t.deferred, s.Far())
		}
		fmt.Fprintln(t.w, indent+fork+printable(line))
		if goesOn {
			t.branch(s.Far(), indent+stem, level+1)
		}
	}
}

func describeStep(s *trace.Step) string {
	if s.Kind == trace.Within && s.Far().Column == "" {
		return "the rows of " + s.Far().Table
	}
	var notes []string
	if label := stepLabel(s); label != "" {
		notes = append(notes, label)
	}
	switch {
	case s.Kind == trace.Within || s.Kind == trace.Wildcard || s.Kind.EndsAtAction():
	case len(s.Actions) == 0:
		notes = append(notes, "from Google")
	case !slices.Equal(s.Actions, []string{s.To.Table}):
		notes = append(notes, "by "+strings.Join(s.Actions, " and "))
	}
	if len(notes) == 0 {
		return s.Far().String()
	}
	return s.Far().String() + "  [" + strings.Join(notes, ", ") + "]"
}

func treeFooter(t *trace.Trace, goal string, certain bool) string {
	assets := t.Assets()
	switch {
	case len(t.Steps) == 0 && !certain:
		return fmt.Sprintf("No link was found %s, which does not mean that there is none.", t.Direction)
	case len(assets) == 0 && goal != "":
		return fmt.Sprintf("No route %s to %s.", t.Direction, printable(goal))
	case len(assets) == 0:
		return fmt.Sprintf("Nothing %s.", t.Direction)
	}
	tables, columns, readers := map[string]bool{}, map[lineage.Column]bool{}, map[string]bool{}
	for _, s := range t.Steps {
		switch far := s.Far(); {
		case s.Kind.EndsAtAction():
			readers[far.Table] = true
		case s.Kind == trace.Within || far == t.Root:
		case far.Column != "":
			tables[far.Table], columns[far] = true, true
		default:
			tables[far.Table] = true
		}
	}
	var sizes []string
	switch {
	case len(columns) > 0:
		sizes = append(sizes, count(len(columns), "column")+" in "+count(len(tables), "table"))
	case len(tables) > 0:
		sizes = append(sizes, count(len(tables), "table"))
	}
	if len(readers) > 0 {
		sizes = append(sizes, count(len(readers), "reading action"))
	}
	depth := assets[len(assets)-1].Depth
	return fmt.Sprintf("\n%s %s, to a depth of %d.", strings.Join(sizes, " and "), t.Direction, depth)
}
