package sqlx

import (
	"slices"
	"strings"
)

// Mapping leads from one compiled text to its file. A nil Mapping finds nothing.
//
// A template may match its text in several ways, as when the comma between two ${…} also occurs
// in what they give. Every way lies between the one that puts each piece as early as it can
// and the one that puts it as late as it can, so what those two agree on is certain.
type Mapping struct {
	file     *File
	compiled string
	pieces   template
	// earliest and latest hold where each piece starts in the compiled text.
	earliest, latest []int
	isInclude        bool
}

// Map matches a statement of a block with the text that it compiled to. It is nil if they do not match.
func (f *File) Map(block Block, statement int, compiled string) *Mapping {
	if f.IsScript() {
		return f.mapScript(compiled)
	}
	f.parse()
	if statement >= len(f.templates[block]) {
		return nil
	}
	return f.match(f.templates[block][statement], compiled)
}

func (f *File) match(pieces template, compiled string) *Mapping {
	m := matcher{source: f.text, compiled: compiled, pieces: pieces}
	m.first = len(compiled) - len(strings.TrimPrefix(compiled, byteOrderMark))
	earliest, latest := m.earliest(), m.latest()
	if len(earliest) == 0 || len(latest) == 0 {
		return nil
	}
	return &Mapping{file: f, compiled: compiled, pieces: pieces, earliest: earliest, latest: latest}
}

// Find returns the place that an offset in the compiled text came from, or no place if that is not
// certain. Where JavaScript made the text, the place is that of its ${…} and isVerbatim is false.
func (m *Mapping) Find(offset int) (place Place, isVerbatim bool) {
	if m == nil {
		return Place{}, false
	}
	offset = max(offset, m.earliest[0])
	first, last := pieceAt(m.latest, offset), pieceAt(m.earliest, offset)
	from, to := m.sourceOf(offset, first, m.latest), m.sourceOf(offset, last, m.earliest)
	if place = m.file.Place(from); place.Line != m.file.Place(to).Line {
		return m.findNested(offset, m.pieces[first:last+1])
	}
	if m.isInclude {
		place.Include = m.file.name
	}
	return place, from == to && m.pieces[first].kind != generated
}

func pieceAt(starts []int, offset int) int {
	next, _ := slices.BinarySearch(starts, offset+1)
	return next - 1
}

func (m *Mapping) sourceOf(offset, i int, starts []int) int {
	p := m.pieces[i]
	if p.kind != verbatim {
		return p.start
	}
	return min(p.start+offset-starts[i], p.end)
}

// matcher places a template's pieces in a compiled text. It moves them in runs, which
// are the stretches between generated pieces, as only those can take any length.
type matcher struct {
	source, compiled string
	first            int // where the compiled text starts, past a byte-order mark
	pieces           template
}

// run is pieces[from:to]. It may be empty.
type run struct{ from, to int }

func (m *matcher) runs() []run {
	var runs []run
	from := 0
	for i, p := range m.pieces {
		if p.kind == generated {
			runs, from = append(runs, run{from, i}), i+1
		}
	}
	return append(runs, run{from, len(m.pieces)})
}

func (m *matcher) earliest() []int {
	starts := make([]int, len(m.pieces))
	at := m.first
	for _, r := range m.runs() {
		end, ok := m.place(r, at, starts)
		for ; !ok; end, ok = m.place(r, at, starts) {
			if at++; at > len(m.compiled) {
				return nil
			}
		}
		at = end
	}
	return starts
}

func (m *matcher) latest() []int {
	starts := make([]int, len(m.pieces))
	limit := len(m.compiled)
	for _, r := range slices.Backward(m.runs()) {
		at := limit
		for end, ok := m.place(r, at, starts); !ok || end > limit; end, ok = m.place(r, at, starts) {
			if at--; at < m.first {
				return nil
			}
		}
		limit = at
	}
	return starts
}

// place matches a run at one offset. It notes where its pieces start, and the generated piece after it.
func (m *matcher) place(r run, at int, starts []int) (end int, ok bool) {
	if r.from == 0 && at != m.first {
		return 0, false
	}
	for i, p := range m.pieces[r.from:r.to] {
		starts[r.from+i] = at
		switch rest := m.compiled[at:]; {
		case p.kind == verbatim && strings.HasPrefix(rest, m.source[p.start:p.end]):
			at += p.end - p.start
		case p.kind == verbatim:
			return 0, false
		case strings.HasPrefix(rest, "`"): // a ref() that fails gives nothing
			name, _, _ := strings.Cut(rest[1:], "`")
			at += min(len(name)+len("``"), len(rest))
		}
	}
	if r.to == len(m.pieces) {
		return at, at == len(m.compiled)
	}
	starts[r.to] = at
	return at, true
}
