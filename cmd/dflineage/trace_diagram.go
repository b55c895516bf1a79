package main

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/trace"
)

// diagram is a trace as boxes and arrows. Nodes go by number, so names are only ever labels.
type diagram struct {
	// ofColumns says that each table is a frame around its nodes.
	ofColumns bool
	tables    []string
	assets    map[string][]lineage.Column
	ids       map[lineage.Column]int
	edges     []edge
	// readers are the nodes that stand for actions.
	readers map[lineage.Column]bool
	// doubts are drawn as notes.
	doubts []string
}

type edge struct {
	from, to int
	label    string
	// dashed marks an edge along which no value moves.
	dashed bool
}

// rootID is the number of the first node.
const rootID = 0

func newDiagram(traces []*trace.Trace) *diagram {
	root := traces[0].Root
	d := &diagram{ofColumns: root.Column != "", assets: map[string][]lineage.Column{}, ids: map[lineage.Column]int{}}
	d.readers, d.doubts = map[lineage.Column]bool{}, doubtsOf(traces...)
	d.id(root)
	drawn := map[edge]bool{}
	for _, t := range traces {
		for i := range t.Steps {
			s := &t.Steps[i]
			e := edge{d.id(s.Near()), d.id(s.Far()), stepLabel(s), s.Kind == trace.Within || s.Kind.DecidesRows()}
			if s.Kind.EndsAtAction() {
				e.dashed, d.readers[s.Far()] = true, true
			}
			if t.Direction == trace.Upstream {
				e.from, e.to = e.to, e.from
			}
			if !drawn[e] {
				drawn[e], d.edges = true, append(d.edges, e)
			}
		}
	}
	return d
}

func (d *diagram) id(asset lineage.Column) int {
	if _, known := d.ids[asset]; !known {
		if d.assets[asset.Table] == nil {
			d.tables = append(d.tables, asset.Table)
		}
		d.ids[asset], d.assets[asset.Table] = len(d.ids), append(d.assets[asset.Table], asset)
	}
	return d.ids[asset]
}

func (d *diagram) label(asset lineage.Column) string {
	if !d.ofColumns {
		return asset.Table
	}
	if d.readers[asset] {
		return "(action)"
	}
	return cmp.Or(asset.Column, "(rows)")
}

func (d *diagram) writeMermaid(w io.Writer) {
	fmt.Fprintln(w, "flowchart LR")
	for i, table := range d.tables {
		indent := "  "
		if d.ofColumns {
			fmt.Fprintf(w, "  subgraph t%d[%s]\n", i, mermaidString(table))
			indent = "    "
		}
		for _, asset := range d.assets[table] {
			fmt.Fprintf(w, "%sn%d[%s]\n", indent, d.ids[asset], mermaidString(d.label(asset)))
		}
		if d.ofColumns {
			fmt.Fprintln(w, "  end")
		}
	}
	for _, e := range d.edges {
		arrow := "-->"
		if e.dashed {
			arrow = "-.->"
		}
		if e.label != "" {
			arrow += "|" + mermaidString(e.label) + "|"
		}
		fmt.Fprintf(w, "  n%d %s n%d\n", e.from, arrow, e.to)
	}
	for i, doubt := range d.doubts {
		fmt.Fprintf(w, "  doubt%d>%s]\n", i, mermaidString(doubt))
	}
	fmt.Fprintf(w, "  style n%d stroke-width:3px\n", rootID)
}

// mermaidString quotes a label. Mermaid reads Markdown, HTML and some of its own keywords
// inside quotes, so all that is not plainly part of a name becomes an entity code.
func mermaidString(text string) string {
	runes := []rune(printable(text))
	isWord := func(i int) bool {
		return 0 <= i && i < len(runes) && (unicode.IsLetter(runes[i]) || unicode.IsDigit(runes[i]))
	}
	var b strings.Builder
	for i, r := range runes {
		switch {
		case isWord(i), r == '(' || r == ')', strings.ContainsRune("_.-", r) && isWord(i-1) && isWord(i+1),
			r == ' ' && i > 0 && !strings.HasSuffix(b.String(), "direction"):
			b.WriteRune(r)
		default:
			fmt.Fprintf(&b, "#%d;", r)
		}
	}
	return `"` + b.String() + `"`
}

func (d *diagram) writeDOT(w io.Writer) {
	fmt.Fprintln(w, "digraph lineage {\n  rankdir=LR;\n  node [shape=box];")
	for i, table := range d.tables {
		indent := "  "
		if d.ofColumns {
			fmt.Fprintf(w, "  subgraph cluster_%d {\n    label=%s;\n", i, dotString(table))
			indent = "    "
		}
		for _, asset := range d.assets[table] {
			fmt.Fprintf(w, "%sn%d [label=%s];\n", indent, d.ids[asset], dotString(d.label(asset)))
		}
		if d.ofColumns {
			fmt.Fprintln(w, "  }")
		}
	}
	for _, e := range d.edges {
		var attributes []string
		if e.label != "" {
			attributes = append(attributes, "label="+dotString(e.label))
		}
		if e.dashed {
			attributes = append(attributes, "style=dashed")
		}
		fmt.Fprintf(w, "  n%d -> n%d", e.from, e.to)
		if attributes != nil {
			fmt.Fprintf(w, " [%s]", strings.Join(attributes, ", "))
		}
		fmt.Fprintln(w, ";")
	}
	for i, doubt := range d.doubts {
		fmt.Fprintf(w, "  doubt%d [shape=note, label=%s];\n", i, dotString(doubt))
	}
	fmt.Fprintf(w, "  n%d [penwidth=3];\n}\n", rootID)
}

// Graphviz reads backslash escapes and HTML entities inside a label.
var dotEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;")

func dotString(text string) string { return `"` + dotEscaper.Replace(printable(text)) + `"` }
