package googlesql

import (
	"slices"
	"strings"
)

// ident returns the name that t spells.
func (p *parser) ident(t token) Ident {
	if t.kind == tQuoted {
		name, _ := unescape(p.src[t.pos+1:t.end-1], tQuoted)
		return Ident{t.pos, t.end, name}
	}
	return Ident{t.pos, t.end, p.text(t)}
}

func (p *parser) parseIdent() Ident {
	if !p.tok.kind.isName() || p.at(tQuoted) && p.text(p.tok) == "``" {
		p.fail(tWord.String())
	}
	name := p.ident(p.tok)
	p.next()
	return name
}

// parseKeyword parses a name that is one of a set of words, such as a unit of time.
func (p *parser) parseKeyword() string { return strings.ToUpper(p.parseIdent().Name) }

// parseField parses the name after a dot or an @, which may be reserved or start with a digit.
func (p *parser) parseField() Ident {
	if start := int(p.tok.pos); !p.at(tWord) && wordBytes[byteAt(p.src, start)] {
		p.tok = newToken(tWord, start, wordEnd(p.src, start))
	}
	return p.parseIdent()
}

func (p *parser) parseIdents() []Ident      { return commaList(p, &p.names, p.parseIdent) }
func (p *parser) parseParenIdents() []Ident { return parenList(p, &p.names, p.parseIdent) }

// tryParseAlias parses [AS] name.
func (p *parser) tryParseAlias() Ident {
	if p.accept(kwAs) || p.tok.kind.isName() {
		return p.parseIdent()
	}
	return Ident{}
}

// parsePath parses the name of a table, routine or other stored object.
func (p *parser) parsePath() Path {
	path := p.tryParsePath()
	if path == nil {
		p.fail(tWord.String())
	}
	return path
}

// tryParsePath reads bytes rather than tokens, since my-project-1.2024_data.events_* is one name.
// It returns nil, having stopped at the fault, if the name is missing or malformed.
func (p *parser) tryParsePath() Path {
	if !p.tok.kind.isName() && (!p.tok.kind.isReserved() || !p.hyphenAt(int(p.tok.end))) {
		return nil
	}
	mark := p.names.open()
	for more := true; more; more = p.accept(tDot) {
		if !p.addPathParts() {
			p.names.drop(mark)
			return nil
		}
	}
	return p.closePath(mark)
}

// hyphenAt reports whether a hyphen at i joins two pieces of a name.
func (p *parser) hyphenAt(i int) bool {
	return byteAt(p.src, i) == '-' && wordBytes[byteAt(p.src, i+1)]
}

// addPathParts consumes a quoted or bare piece of a path, and reports whether there was one.
func (p *parser) addPathParts() bool {
	if p.at(tQuoted) {
		if !p.addSplit(p.ident(p.tok)) {
			return false
		}
		p.next()
		return true
	}
	start := int(p.tok.pos)
	end := wordEnd(p.src, start)
	for end > start && strings.IndexByte("-:$", byteAt(p.src, end)) >= 0 && wordBytes[byteAt(p.src, end+1)] {
		end = wordEnd(p.src, end+1)
	}
	if byteAt(p.src, end) == '*' {
		end++
	}
	if end == start {
		return false
	}
	p.names.add(Ident{Pos(start), Pos(end), p.src[start:end]})
	p.resume(Pos(end))
	return true
}

// addSplit adds each dotted part of a quoted name, and reports whether none was empty.
func (p *parser) addSplit(name Ident) bool {
	pos := name.Pos
	for part := range strings.SplitSeq(name.Name, ".") {
		if part == "" {
			return false
		}
		end := min(max(pos, name.Pos+1)+Pos(len(part)), name.End-1)
		p.names.add(Ident{pos, end, part})
		pos = min(end+1, name.End-1)
	}
	p.names.stack[len(p.names.stack)-1].End = name.End
	return true
}

// closePath ends a list of dotted parts. It regroups the parts around a colon.
func (p *parser) closePath(mark int) Path {
	path := p.names.close(mark)
	hasColon := func(part Ident) bool { return strings.Contains(part.Name, ":") }
	if i := slices.IndexFunc(path, hasColon); i >= 0 && !slices.ContainsFunc(path[i+1:], hasColon) {
		return regroup(path[:i], path[i], path[i+1:])
	}
	return path
}

// regroup makes one part of a domain-scoped project (example.com:shop), and two of the older
// project:dataset.
func regroup(domain Path, part Ident, rest Path) Path {
	project := part
	if len(domain) > 0 {
		var name strings.Builder
		for _, label := range domain {
			name.WriteString(label.Name + ".")
		}
		project = Ident{domain[0].Pos, part.End, name.String() + part.Name}
	}
	colon := strings.LastIndexByte(project.Name, ':')
	endsInDataset := strings.Count(part.Name, ":") == 1+min(len(domain), 1)
	if !endsInDataset || colon == 0 || colon == len(project.Name)-1 {
		return append(Path{project}, rest...)
	}
	split := max(project.Pos, project.End-Pos(len(project.Name)-colon))
	dataset := Ident{split, project.End, project.Name[colon+1:]}
	return append(Path{{project.Pos, split, project.Name[:colon]}, dataset}, rest...)
}
