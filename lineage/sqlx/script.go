package sqlx

import (
	"path"
	"slices"
	"strings"
)

// minAnchor is how much SQL in one piece shows that a template made a text, and does not only fit it.
const minAnchor = len("SELECT * FROM ")

// IsScript reports whether the file is JavaScript.
func (f *File) IsScript() bool { return path.Ext(f.name) == ".js" }

// SetIncludes gives a JavaScript file the others that its SQL may come from. Call it before any other method.
func (f *File) SetIncludes(includes []*File) { f.includes = includes }

// Include returns the file of that name among f and its includes, or nil.
func (f *File) Include(name string) *File {
	files := append([]*File{f}, f.includes...)
	if i := slices.IndexFunc(files, func(file *File) bool { return file.name == name }); i >= 0 {
		return files[i]
	}
	return nil
}

// mapScript matches a compiled text with the one template literal that can have made it: of the file
// itself, or else of its includes.
func (f *File) mapScript(compiled string) *Mapping {
	found := f.matchLiterals(compiled)
	if len(found) == 0 {
		for _, include := range f.includes {
			found = append(found, include.matchLiterals(compiled)...)
		}
	}
	if len(found) != 1 {
		return nil
	}
	found[0].isInclude = found[0].file != f
	return found[0]
}

func (f *File) matchLiterals(compiled string) (found []*Mapping) {
	f.parse()
	for _, pieces := range f.templates[literals] {
		if m := f.matchLiteral(pieces, compiled); m != nil {
			found = append(found, m)
		}
	}
	return found
}

func (f *File) matchLiteral(pieces template, compiled string) *Mapping {
	anchor := ""
	for _, p := range pieces {
		if text := strings.TrimSpace(f.text[p.start:p.end]); p.kind == verbatim && len(text) > len(anchor) {
			anchor = text
		}
	}
	// One word is a part of a name, which a template for that name has too.
	if len(anchor) < minAnchor || !strings.ContainsAny(anchor, " \n") || !strings.Contains(compiled, anchor) {
		return nil
	}
	return f.match(pieces, compiled)
}

// findNested settles which of several ${…} made the text at an offset, if just one template literal
// inside them holds it, as in ${a ? `…` : ""} ${b ? `…` : ""}.
func (m *Mapping) findNested(offset int, candidates template) (place Place, isVerbatim bool) {
	for _, p := range candidates {
		if p.kind != generated || !strings.HasPrefix(m.file.text[p.start:], "${") {
			continue
		}
		anyText := template{{generated, p.start, p.start}}
		for _, pieces := range scanScript(m.file.text[:p.end], p.start).templates[literals] {
			inner := m.file.matchLiteral(slices.Concat(anyText, pieces, anyText), m.compiled)
			if inner == nil || offset < inner.latest[1] || offset >= inner.earliest[len(pieces)+1] {
				continue
			}
			if place.Line > 0 {
				return Place{}, false
			}
			inner.isInclude = m.isInclude
			place, isVerbatim = inner.Find(offset)
		}
	}
	return place, isVerbatim
}

// scanScript finds the template literals of JavaScript from an offset on, but for those inside others.
func scanScript(text string, from int) outline {
	s := &scanner{text: text, at: from, outline: outline{templates: map[Block][]template{}}}
	for s.at < len(text) {
		switch rest := text[s.at:]; {
		case strings.HasPrefix(rest, "//"), strings.HasPrefix(rest, "/*"):
			s.skipComment()
		case rest[0] == '`':
			s.scanLiteral()
		case rest[0] == '\'', rest[0] == '"':
			s.at += max(1, len(stringLiteral.FindString(rest)))
		default:
			s.at++
		}
	}
	return s.outline
}

func (s *scanner) scanLiteral() {
	s.at++
	s.templates[literals], s.pending = append(s.templates[literals], nil), s.at
	for s.at < len(s.text) && s.text[s.at] != '`' {
		switch rest := s.text[s.at:]; {
		case strings.HasPrefix(rest, "${"):
			s.scanPlaceholder(literals)
		case rest[0] != '\\' || len(rest) == 1:
			s.at++
		case strings.IndexByte("\nbfnrtuvx0", rest[1]) >= 0:
			s.at += 2
			s.insert(literals, piece{generated, s.at - 2, s.at})
		default: // the backslash is dropped, and what follows it stands for itself
			s.flush(literals)
			s.pending, s.at = s.at+1, s.at+2
		}
	}
	s.flush(literals)
	s.advance(len("`"))
}
