package sqlx

import (
	"regexp"
	"strings"
)

const keySeparator = "\x00"

// maxNesting protects the stack. Past it, the rest of the file is not read.
const maxNesting = 200

var (
	stringLiteral = regexp.MustCompile(`^(?:'(?:\\.|[^\n'\\])*'|"(?:\\.|[^\n"\\])*")`)
	objectKey     = regexp.MustCompile(`^([\pL\pN_$]+|'[^'\n]*'|"[^"\n]*")\s*:`)
)

// skipCode passes JavaScript up to the brace that closes it. If keys is not nil, the
// code is the inside of an object, whose keys are added under the prefix.
func (s *scanner) skipCode(keys map[string]int, prefix string) {
	if s.nesting++; s.nesting > maxNesting {
		s.at = len(s.text)
	}
	defer func() { s.nesting-- }()

	key, keyMayFollow := "", true
	for s.at < len(s.text) && s.text[s.at] != '}' {
		rest := s.text[s.at:]
		switch {
		case strings.HasPrefix(rest, "//"), strings.HasPrefix(rest, "/*"):
			s.skipComment()
			continue
		case strings.IndexByte(" \t\n", rest[0]) >= 0:
			s.at++
			continue
		case keys != nil && keyMayFollow && objectKey.MatchString(rest):
			match := objectKey.FindStringSubmatch(rest)
			key = prefix + strings.Trim(match[1], `'"`)
			keys[key] = s.at
			s.at += len(match[0])
		case rest[0] == '{':
			s.at++
			s.skipCode(keys, key+keySeparator)
			s.advance(len("}"))
		case rest[0] == '`':
			s.skipTemplate()
		case rest[0] == '\'', rest[0] == '"':
			s.at += max(1, len(stringLiteral.FindString(rest)))
		default:
			s.at++
		}
		keyMayFollow = rest[0] == ','
	}
}

func (s *scanner) skipTemplate() {
	for s.at++; s.at < len(s.text) && s.text[s.at] != '`'; s.advance(1) {
		switch rest := s.text[s.at:]; {
		case rest[0] == '\\':
			s.at++
		case strings.HasPrefix(rest, "${"):
			s.at += len("${")
			s.skipCode(nil, "")
		}
	}
	s.advance(len("`"))
}
