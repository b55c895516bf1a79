package googlesql

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Unquote returns the value of a string or bytes literal, with adjacent literals joined. Of any
// other literal it returns the text.
func (l *Literal) Unquote() string {
	value, _ := l.unquote()
	return value
}

// unquote also reports whether every escape sequence is valid.
func (l *Literal) unquote() (string, bool) {
	if l.Kind != StringLiteral && l.Kind != BytesLiteral {
		return l.Text, true
	}
	var value strings.Builder
	allValid := true
	for t := scan(l.Text, 0); t.kind == tString || t.kind == tBytes; t = scan(l.Text, t.end) {
		text := l.Text[t.pos:t.end]
		open := strings.IndexAny(text, `'"`)
		quote := len(quoteAt(text, open))
		body, valid := text[open+quote:len(text)-quote], true
		if raw := strings.ContainsAny(text[:open], "rR"); !raw {
			body, valid = unescape(body, t.kind)
		}
		value.WriteString(body)
		allValid = allValid && valid
	}
	return value.String(), allValid
}

// Canonical returns the literal as SQL, spelt the same for every way to write its type and value.
func (l *Literal) Canonical() string {
	switch l.Kind {
	case NullLiteral, BoolLiteral:
		return strings.ToUpper(l.Text)
	case IntLiteral:
		digits, base := l.Text, 10
		if byteAt(digits, 1)|0x20 == 'x' {
			digits, base = digits[len("0x"):], 16
		}
		if n, err := strconv.ParseUint(digits, base, 64); err == nil {
			return strconv.FormatUint(n, 10)
		}
	case FloatLiteral:
		return canonicalFloat(l.Text)
	case StringLiteral, BytesLiteral:
		// BigQuery refuses an invalid escape, so that '\d' must not pass for r'\d'.
		switch value, valid := l.unquote(); {
		case valid && l.Kind == BytesLiteral:
			return "b" + quote(value, '\'', true)
		case valid && utf8.ValidString(value):
			return quote(value, '\'', false)
		}
	}
	return l.Text
}

// canonicalFloat drops needless zeros. It does not round, since NUMERIC takes every digit of a literal.
func canonicalFloat(text string) string {
	digits, exponent, scaled := strings.Cut(strings.ToLower(text), "e")
	whole, fraction, _ := strings.Cut(digits, ".")
	text = cmp.Or(strings.TrimLeft(whole, "0"), "0") + "." + cmp.Or(strings.TrimRight(fraction, "0"), "0")
	if scaled {
		text += "e" + strings.TrimPrefix(exponent, "+")
	}
	return text
}

// quote puts a value between two marks, on one line.
func quote(value string, mark byte, ascii bool) string {
	text := append(make([]byte, 0, len(value)+2), mark)
	for _, c := range []byte(value) {
		switch {
		case c == mark || c == '\\':
			text = append(text, '\\', c)
		case c == '\n':
			text = append(text, `\n`...)
		case c < ' ' || c == 0x7f || ascii && c >= utf8.RuneSelf:
			text = fmt.Appendf(text, `\x%02x`, c)
		default:
			text = append(text, c)
		}
	}
	return string(append(text, mark))
}

// unescape replaces the escape sequences in the body of a token of kind k, and keeps invalid ones.
func unescape(body string, k kind) (_ string, valid bool) {
	if strings.IndexByte(body, '\\') < 0 {
		return body, true
	}
	valid = true
	var value strings.Builder
	for {
		plain, rest, found := strings.Cut(body, `\`)
		value.WriteString(plain)
		if !found || rest == "" {
			return value.String(), valid
		}
		if strings.IndexByte("'\"`?", rest[0]) >= 0 {
			value.WriteByte(rest[0])
			body = rest[1:]
			continue
		}
		// The other escapes are Go's, but for \X.
		escape := body[len(plain):]
		escape = strings.Replace(escape[:min(len(escape), len(`\U0010FFFF`))], `\X`, `\x`, 1)
		r, _, tail, err := strconv.UnquoteChar(escape, 0)
		switch {
		case err != nil:
			value.WriteByte('\\')
			tail, valid = escape[1:], false
		case k == tBytes:
			value.WriteByte(byte(r))
		default:
			value.WriteRune(r)
		}
		body = body[len(plain)+len(escape)-len(tail):]
	}
}

// LineColumn returns the line and column of pos in sql, both from 1. Columns count characters,
// and a line ends at \n, \r\n or \r.
func LineColumn(sql string, pos Pos) (line, column int) {
	before := strings.TrimPrefix(sql[:max(0, min(int(pos), len(sql)))], "\ufeff")
	line = 1 + strings.Count(before, "\n") + strings.Count(before, "\r") - strings.Count(before, "\r\n")
	return line, 1 + len([]rune(before[strings.LastIndexAny(before, "\r\n")+1:]))
}

// Compact returns SQL without its comments and line breaks, and with no space just inside brackets.
func Compact(sql string) string {
	var text strings.Builder
	for last, t := (token{}), scan(sql, 0); t.kind != tEOF; last, t = t, scan(sql, t.end) {
		hugs := closerOf(last.kind) != tEOF || t.kind.isCloser() || t.kind == tComma
		if last.kind != tEOF && last.end < t.pos && !hugs {
			text.WriteByte(' ')
		}
		text.WriteString(sql[t.pos:t.end])
	}
	return text.String()
}
