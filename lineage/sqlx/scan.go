package sqlx

import (
	"regexp"
	"strings"
)

// template is one SQL statement of a file, in pieces.
type template []piece

// piece is a stretch of the file.
type piece struct {
	kind       pieceKind
	start, end int
}

type pieceKind int

const (
	verbatim  pieceKind = iota // compiles to itself
	tableName                  // ${ref(…)} and the like, which compile to one name in backticks
	generated                  // compiles to any text
)

// scanner follows the rules of Dataform's lexer, which differ from SQL's: # starts no
// comment, and a string does not end with its line.
type scanner struct {
	text string
	at   int
	// pending is where the verbatim text starts that is in no piece yet.
	pending int
	nesting int
	outline
}

func scan(text string) outline {
	s := &scanner{text: text, outline: outline{templates: map[Block][]template{}, keys: map[string]int{}}}
	s.scanBlock(Body)
	return s.outline
}

var (
	separator     = regexp.MustCompile(`^---[^\S\n]*(\n|$)`)
	blockOpening  = regexp.MustCompile(`^(config|js|p(re|ost)_operations|incremental_where|input "[\w\-",\s]+") \{`)
	tableNameCall = regexp.MustCompile(`^\$\{\s*(ctx\.)?(ref|resolve|self)\([^()]*\)\s*\}$`)
)

// scanBlock reads up to the brace that closes a block, or for the body to the end of the file.
func (s *scanner) scanBlock(block Block) {
	s.templates[block], s.pending = []template{nil}, s.at
	for s.at < len(s.text) && (block == Body || s.text[s.at] != '}') {
		switch rest := s.text[s.at:]; {
		case strings.HasPrefix(rest, "---") && separator.MatchString(rest):
			s.at = s.pending + len(strings.TrimRight(s.text[s.pending:s.at], " \t"))
			s.flush(block)
			s.skipToLineEnd()
			s.templates[block], s.pending = append(s.templates[block], nil), s.at
		case strings.HasPrefix(rest, "--"), strings.HasPrefix(rest, "/*") && strings.Contains(rest[2:], "*/"):
			s.scanComment(block)
		case strings.HasPrefix(rest, "${"):
			s.scanPlaceholder(block)
		case rest[0] == '\'', rest[0] == '"':
			s.scanString(block)
		case block == Body && strings.IndexByte("cjpi", rest[0]) >= 0 && blockOpening.MatchString(rest):
			s.flush(block)
			s.scanInnerBlock(blockOpening.FindString(rest))
			s.pending = s.at
		default:
			s.at++
		}
	}
	s.flush(block)
}

func (s *scanner) scanInnerBlock(opening string) {
	s.at += len(opening)
	switch opening {
	case "config {":
		s.skipCode(s.keys, "")
	case "js {":
		s.skipCode(nil, "")
	case "pre_operations {":
		s.scanBlock(PreOperations)
	case "post_operations {":
		s.scanBlock(PostOperations)
	default:
		s.scanBlock(unmapped)
	}
	s.advance(len("}"))
}

func (s *scanner) scanComment(block Block) {
	start := s.at
	s.skipComment()
	// Dataform leaves the backslashes of a comment for JavaScript to take as escapes.
	if escape := strings.IndexByte(s.text[start:s.at], '\\'); escape >= 0 {
		s.insert(block, piece{generated, start + escape, s.at})
	}
}

func (s *scanner) scanString(block Block) {
	quote := s.text[s.at : s.at+1]
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(s.text[s.at:], triple) {
		quote = triple
	}
	s.at += len(quote)
	for s.at < len(s.text) && !strings.HasPrefix(s.text[s.at:], quote) {
		switch rest := s.text[s.at:]; {
		case strings.HasPrefix(rest, "${"):
			s.scanPlaceholder(block)
		case strings.HasPrefix(rest, `\\`), len(quote) == 1 && strings.HasPrefix(rest, `\`+quote):
			s.at += 2
		default:
			s.at++
		}
	}
	s.advance(len(quote))
}

func (s *scanner) scanPlaceholder(block Block) {
	start := s.at
	s.at += len("${")
	s.skipCode(nil, "")
	s.advance(len("}"))
	kind := generated
	if tableNameCall.MatchString(s.text[start:s.at]) {
		kind = tableName
	}
	s.insert(block, piece{kind, start, s.at})
}

// insert adds a piece to the block's last statement, after the verbatim text that leads up to it.
func (s *scanner) insert(block Block, p piece) {
	last := &s.templates[block][len(s.templates[block])-1]
	if s.pending < p.start {
		*last = append(*last, piece{verbatim, s.pending, p.start})
	}
	if p.start < p.end {
		*last = append(*last, p)
	}
	s.pending = p.end
}

func (s *scanner) flush(block Block) { s.insert(block, piece{start: s.at, end: s.at}) }

func (s *scanner) advance(n int) { s.at = min(s.at+n, len(s.text)) }

func (s *scanner) skipToLineEnd() {
	line, _, _ := strings.Cut(s.text[s.at:], "\n")
	s.at += len(line)
}

// skipComment passes a comment of SQL or of JavaScript, but not the end of its line.
func (s *scanner) skipComment() {
	start := s.at
	if body, isBlock := strings.CutPrefix(s.text[s.at:], "/*"); isBlock {
		body, _, _ = strings.Cut(body, "*/")
		s.advance(len("/*") + len(body) + len("*/"))
	} else {
		s.skipToLineEnd()
	}
	s.comments = append(s.comments, piece{start: start, end: s.at})
}
