package googlesql

import (
	"fmt"
	"slices"
	"strings"
)

// parser is a cursor over the tokens of src. Its parseX methods consume an X or fail, and its
// tryParseX methods consume nothing where no X starts.
type parser struct {
	src       string
	tok       token
	lastEnd   Pos // the end of the token before tok
	stmtStart Pos // where the latest statement starts

	depth  int                     // the nesting at tok
	peak   int                     // the depth of the deepest node in the chain that is being parsed
	blocks [len(blockKeywords)]int // how many of each kind are open

	nodes
}

func (p *parser) next() { p.resume(p.tok.end) }

// resume moves on as if a token had ended at pos.
func (p *parser) resume(pos Pos) {
	p.lastEnd = pos
	p.tok = scan(p.src, pos)
}

func (p *parser) peek() token         { return p.after(p.tok) }
func (p *parser) after(t token) token { return scan(p.src, t.end) }
func (p *parser) text(t token) string { return p.src[t.pos:t.end] }
func (p *parser) span(start Pos) Span { return Span{start, max(start, p.lastEnd)} }

func (p *parser) at(k kind) bool { return p.tok.kind == k }

// atPair reports whether the next two tokens are of the given kinds.
func (p *parser) atPair(first, second kind) bool { return p.at(first) && p.peek().kind == second }

func (p *parser) accept(k kind) bool {
	if !p.at(k) {
		return false
	}
	p.next()
	return true
}

func (p *parser) expect(kinds ...kind) {
	for _, k := range kinds {
		if !p.accept(k) {
			p.fail(k.String())
		}
	}
}

// isWord reports whether t is one of the keywords, reserved or not.
func (p *parser) isWord(t token, keywords ...string) bool {
	return (t.kind == tWord || t.kind.isReserved()) &&
		slices.ContainsFunc(keywords, func(keyword string) bool { return isKeyword(p.text(t), keyword) })
}

func (p *parser) atWord(keywords ...string) bool { return p.isWord(p.tok, keywords...) }

// acceptWord consumes any one of the keywords.
func (p *parser) acceptWord(keywords ...string) bool {
	if !p.atWord(keywords...) {
		return false
	}
	p.next()
	return true
}

// expectWord consumes any one of the keywords and returns its position among them, or fails.
func (p *parser) expectWord(keywords ...string) int {
	for i, keyword := range keywords {
		if p.acceptWord(keyword) {
			return i
		}
	}
	p.fail(strings.Join(keywords, " or "))
	return 0
}

// acceptPhrase consumes all the keywords in order, or none of them.
func (p *parser) acceptPhrase(keywords ...string) bool {
	t, end := p.tok, p.lastEnd
	for _, keyword := range keywords {
		if !p.isWord(t, keyword) {
			return false
		}
		t, end = p.after(t), t.end
	}
	p.tok, p.lastEnd = t, end
	return true
}

// acceptClause consumes k BY, as in ORDER BY, with any hint between them.
func (p *parser) acceptClause(k kind) bool {
	if !p.accept(k) {
		return false
	}
	p.skipHints()
	p.expect(kwBy)
	return true
}

// unexpected describes finding the current token instead of what was wanted.
func (p *parser) unexpected(wanted string) *Error {
	return &Error{Pos: p.tok.pos, Message: "expected " + wanted + ", found " + p.tok.kind.String()}
}

// fail unwinds to the nearest call of try.
func (p *parser) fail(wanted string) { panic(p.unexpected(wanted)) }

// try runs parse and returns the error that stopped it, if any. Unfinished lists stay on their
// stacks, below every later mark.
func (p *parser) try(parse func()) (err *Error) {
	depth := p.depth
	defer func() {
		switch r := recover().(type) {
		case nil:
		case *Error:
			err, p.depth = r, depth
		default:
			panic(r)
		}
	}()
	parse()
	return nil
}

// enter and leave surround each production that can contain itself.
func (p *parser) enter() {
	p.depth++
	p.reach(p.depth)
}

func (p *parser) leave() { p.depth-- }

// openChain starts a chain such as a.b[0].c, in which each link pushes all that came before it one
// level down, with no recursion for enter to count. It returns the mark for closeChain.
func (p *parser) openChain() int {
	outer := p.peak
	p.peak = p.depth
	return outer
}

func (p *parser) link()                { p.reach(p.peak + 1) }
func (p *parser) closeChain(outer int) { p.peak = max(p.peak, outer) }

func (p *parser) reach(depth int) {
	if depth > MaxDepth {
		p.failTooDeep()
	}
	p.peak = max(p.peak, depth)
}

func (p *parser) failTooDeep() {
	message := fmt.Sprintf("the SQL is nested deeper than the limit of %d levels", MaxDepth)
	panic(&Error{Pos: p.tok.pos, Message: message, Limit: true})
}

// commaList parses one or more elements with commas between them.
func commaList[T any](p *parser, l *lists[T], parse func() T) []T {
	mark := l.open()
	for more := true; more; more = p.accept(tComma) {
		l.add(parse())
	}
	return l.close(mark)
}

// parenList parses a commaList in parentheses.
func parenList[T any](p *parser, l *lists[T], parse func() T) []T {
	p.expect(tLParen)
	list := commaList(p, l, parse)
	p.expect(tRParen)
	return list
}
