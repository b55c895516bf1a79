package explorer

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/lint"
	"github.com/dflineage/dflineage/lineage/trace"
)

// Phrase is text whose every second part, starting with the second, is a name or code.
type Phrase []string

// reason is a [lineage.Explanation].
type reason struct {
	Hides lineage.Hides `json:"hides"`
	// Unseen says that the action runs code which could touch any table.
	Unseen  bool   `json:"unseen,omitempty"`
	Meaning Phrase `json:"meaning"`
	Remedy  Phrase `json:"remedy"`
}

func (p part) addGaps() {
	for i := range p.Gaps {
		g := &p.Gaps[i]
		p.explain(g.Reason)
		file, part, line := p.place(g.Position)
		name, detail := p.texts.id(string(g.Reason)), p.texts.id(g.Detail)
		p.doc.Gaps.add(p.action(g.Action), name, detail, g.Count, file, part, line)
	}
	// A trace gives these two where no gap says so.
	p.explain(lineage.ActionDisabled)
	p.explain(lineage.ColumnsUnavailable)
}

func (b *builder) explain(r lineage.Reason) {
	if _, ok := b.doc.Reasons[r]; !ok {
		e := lineage.Explain(r)
		b.doc.Reasons[r] = reason{e.Hides, trace.IsUnseenCode(r), phraseOf(e.Meaning), phraseOf(e.Remedy)}
	}
}

var markdownLink = regexp.MustCompile(`\[([^]]+)]\([^)]+\)`)

// phraseOf keeps only the words of a link, as the page travels without the docs.
func phraseOf(markdown string) Phrase {
	return strings.Split(markdownLink.ReplaceAllString(markdown, "$1"), "`")
}

func (b *builder) place(p lineage.Position) (file, part, line int) {
	if p.Line == 0 && p.Compiled != nil {
		p.Part, p.Line = p.Compiled.Part, p.Compiled.Line
	}
	return b.texts.id(p.File), b.texts.id(p.Part), p.Line
}

// addFindings adds what lint finds and the settings do not accept.
func (p part) addFindings(findings []lint.Finding) {
	for _, f := range findings {
		p.doc.Rules[f.Rule] = lint.Rules[f.Rule].Summary
		// Dataform's own message may quote SQL. An unused column's says no more than its rule, and there are many.
		if f.Rule == lint.CompilationError && !p.IncludeSQL || f.Rule == lint.UnusedColumn {
			f.Message = ""
		}
		asset := none
		if table := cmp.Or(f.Table, f.Action); table != "" {
			asset = p.tree.nearest(lineage.Column{Table: table, Column: f.Column})
		}
		path := make([]string, len(f.Path))
		for i, c := range f.Path {
			path[i] = c.String()
		}
		text := p.texts.id
		file, part, line := p.place(f.Position)
		p.doc.Findings.add(asset, p.action(f.Action), text(string(f.Rule)), text(string(f.Severity)),
			text(f.Message), text(f.Fix), text(strings.Join(path, "\n")), file, part, line)
	}
}
