package diff

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/digest"
	"github.com/dflineage/dflineage/lineage/googlesql"
	"github.com/dflineage/dflineage/lineage/resolve"
)

// Digests say that a column differs, and a diff of tokens says where the text does. An edit is
// where the two meet: changed text within a fragment that the column is made of, and that means something new.

const (
	// maxLocated bounds the actions whose edits get a line, as each is resolved again on both sides.
	maxLocated = 100
	// Changed tokens are one hunk if fewer than nearTokens lie between them.
	nearTokens = 4
	// A hunk is shown with the whole fragment around it, unless that adds more than contextTokens.
	contextTokens = 24
)

// locator finds where one action's SQL was edited. Stored lineage has no SQL, and so no scripts.
type locator struct{ was, is []*script }

// script is one side's SQL.
type script struct {
	lineage.Fragments
	spans []googlesql.Span
	words []string
	// fragments are keyed by the names that tables have in the comparison.
	fragments map[lineage.Column][]resolve.Fragment
}

func (c *comparison) locator(was, is *lineage.Action) *locator {
	if c.located++; c.located > maxLocated {
		return &locator{}
	}
	return &locator{c.before.scripts(was), c.after.scripts(is)}
}

func (s *side) scripts(action *lineage.Action) (scripts []*script) {
	if s.inspector == nil || action.Source == nil {
		return nil
	}
	for _, each := range s.inspector.Fragments(action.Source.Target.String()) {
		own := &script{Fragments: each, fragments: map[lineage.Column][]resolve.Fragment{}}
		for span, word := range googlesql.Words(each.Text) {
			own.spans, own.words = append(own.spans, span), append(own.words, word)
		}
		for column, list := range each.Of {
			column.Table = cmp.Or(s.names[column.Table], column.Table, action.ID+statementsSuffix)
			own.fragments[lineage.Column(column)] = list
		}
		scripts = append(scripts, own)
	}
	return scripts
}

func (l *locator) isComplete() bool { return len(l.was) > 0 && len(l.is) > 0 }

// positionOf returns where a column's own expression is, if it has one.
func (l *locator) positionOf(table, column string) lineage.Position {
	for _, s := range l.is {
		if list := s.fragments[lineage.Column{Table: table, Column: strings.ToLower(column)}]; len(list) > 0 {
			return s.Position(list[len(list)-1].Start)
		}
	}
	return lineage.Position{}
}

// hunks returns the places where the text differs.
func (l *locator) hunks() (hunks []*hunk) {
	if !l.isComplete() {
		return nil
	}
	for i := range max(len(l.was), len(l.is)) {
		pair := &scriptPair{was: l.was[min(i, len(l.was)-1)], is: l.is[min(i, len(l.is)-1)]}
		hunks = append(hunks, pair.hunks()...)
	}
	return hunks
}

type scriptPair struct {
	was, is *script
	// changed remembers the spans of the fragments that mean something else, by column, in was and in is.
	changed map[lineage.Column][2][]googlesql.Span
}

// hunk is a run of tokens that takes the place of another. Either may be empty.
type hunk struct {
	*scriptPair
	lcs.Diff
}

// wording tells hunks apart as a reader would. Two in one expression read the same,
// and so does one that both scripts of an incremental table have.
type wording struct {
	was, is string
	// nth counts the hunks of its script that read the same and are on earlier lines.
	nth int
}

// wordings returns that of each hunk.
func wordings(hunks []*hunk) []wording {
	type place struct {
		*scriptPair
		was, is string
	}
	list, last := make([]wording, len(hunks)), map[place]int{}
	for i, h := range hunks {
		was, is := h.texts()
		list[i] = wording{was: was, is: is}
		if j, seen := last[place{h.scriptPair, was, is}]; seen {
			if list[i].nth = list[j].nth; !h.is.isOneLine(hunks[j].ReplEnd, h.ReplStart) {
				list[i].nth++
			}
		}
		last[place{h.scriptPair, was, is}] = i
	}
	return list
}

func (p *scriptPair) hunks() (hunks []*hunk) {
	for _, d := range lcs.DiffLines(p.was.words, p.is.words) {
		if last := len(hunks) - 1; last >= 0 && d.Start-hunks[last].End < nearTokens &&
			p.is.isOneLine(hunks[last].ReplEnd, d.ReplStart) {
			hunks[last].End, hunks[last].ReplEnd = d.End, d.ReplEnd
		} else {
			hunks = append(hunks, &hunk{p, d})
		}
	}
	return hunks
}

// isOneLine reports whether no line ends among the tokens, nor right before or after them.
func (s *script) isOneLine(start, end int) bool {
	return start == 0 || end >= len(s.spans) || !strings.Contains(s.Text[s.spans[start-1].End:s.spans[end].Start], "\n")
}

// makes reports whether the hunk is among the causes of a difference.
func (h *hunk) makes(d difference) bool {
	column := lineage.Column{Table: d.table, Column: d.key}
	spans, known := h.changed[column]
	if !known {
		was, is := h.was.fragments[column], h.is.fragments[column]
		if spans = [2][]googlesql.Span{newMeanings(was, is), newMeanings(is, was)}; h.changed == nil {
			h.changed = map[lineage.Column][2][]googlesql.Span{}
		}
		h.changed[column] = spans
	}
	return overlaps(h.was.span(h.Start, h.End), spans[0]) || overlaps(h.is.span(h.ReplStart, h.ReplEnd), spans[1])
}

// newMeanings returns the spans of the fragments whose meaning the other side does not have as often.
func newMeanings(own, other []resolve.Fragment) (spans []googlesql.Span) {
	surplus := map[digest.Sum]int{}
	for _, f := range own {
		surplus[f.Meaning]++
	}
	for _, f := range other {
		surplus[f.Meaning]--
	}
	for _, f := range own {
		if surplus[f.Meaning] > 0 {
			spans = append(spans, f.Span)
		}
	}
	return spans
}

func overlaps(span googlesql.Span, others []googlesql.Span) bool {
	return span.Start < span.End &&
		slices.ContainsFunc(others, func(other googlesql.Span) bool {
			return other.Start < span.End && span.Start < other.End
		})
}

// span returns the text of some tokens.
func (s *script) span(start, end int) googlesql.Span {
	if start >= end {
		return googlesql.Span{}
	}
	return googlesql.Span{Start: s.spans[start].Start, End: s.spans[end-1].End}
}

// position returns where the new text is, or where the old text was taken out.
func (h *hunk) position() lineage.Position {
	if len(h.is.spans) == 0 {
		return lineage.Position{}
	}
	at := h.ReplStart
	if at == h.ReplEnd {
		at = max(at-1, 0)
	} else if h.is.words[at] == "," && at+1 < h.ReplEnd {
		at++ // which ends the line before
	}
	return h.is.Position(h.is.spans[at].Start)
}

// texts returns the old and the new text, with the rest of the fragment that they are part of.
func (h *hunk) texts() (was, is string) {
	before, after := h.is.around(h.ReplStart, h.ReplEnd)
	if h.ReplStart == h.ReplEnd {
		before, after = h.was.around(h.Start, h.End)
	}
	text := func(s *script, start, end int) string {
		span := s.span(max(start-before, 0), min(end+after, len(s.spans)))
		return s.Text[span.Start:span.End]
	}
	return text(h.was, h.Start, h.End), text(h.is, h.ReplStart, h.ReplEnd)
}

// around returns how many tokens the smallest fragment that holds some has before and after them.
func (s *script) around(start, end int) (before, after int) {
	inner, best := s.span(start, end), googlesql.Span{}
	for _, list := range s.fragments {
		for _, f := range list {
			holds := f.Start <= inner.Start && inner.End <= f.End
			if holds && (best.End == 0 ||
				cmp.Or(cmp.Compare(f.End-f.Start, best.End-best.Start), cmp.Compare(f.Start, best.Start)) < 0) {
				best = f.Span
			}
		}
	}
	for before < start && best.End > 0 && s.spans[start-before-1].Start >= best.Start {
		before++
	}
	for end+after < len(s.spans) && s.spans[end+after].End <= best.End {
		after++
	}
	if before+after > contextTokens {
		return min(before, nearTokens), min(after, nearTokens)
	}
	return before, after
}
