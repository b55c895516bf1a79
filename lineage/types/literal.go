package types

import (
	"encoding/json"
	"errors"
	"strconv"
	"strings"
	"time"
)

// Literal marks the type of a literal, which coerces more freely than a column does. It is zero for any other.
type Literal uint8

// IsLiteral marks any literal. That of a string also has a bit for each kind that its text can be read as.
const IsLiteral Literal = 1

// AnyText is the mark of a NULL, which leaves that of a string beside it as it is.
const AnyText = IsLiteral | Literal(temporal>>literalShift)

// literalShift brings the temporal kinds to the bits above IsLiteral.
const literalShift = Date - 1

func (l Literal) readableAs() kinds { return kinds(l&^IsLiteral) << literalShift }

// StringLiteral returns the mark of a string literal with the given value.
func StringLiteral(text string) Literal {
	return IsLiteral | Literal(temporalKinds(text)>>literalShift)
}

// Readable reports whether a text may be that of a literal of the kind.
func Readable(text string, as Kind) bool {
	switch text = strings.TrimSpace(text); {
	case temporal.has(as):
		return temporalKinds(text).has(as)
	case numbers.has(as):
		_, err := strconv.ParseFloat(text, 64)
		return !errors.Is(err, strconv.ErrSyntax) || strings.ContainsAny(text, "xX")
	case as == JSON:
		return json.Valid([]byte(text))
	case ranges.has(as):
		return strings.HasPrefix(text, "[") && strings.HasSuffix(text, ")")
	}
	return true
}

// temporalKinds returns the kinds of date and time that a text can be read as. A time zone is taken on trust.
func temporalKinds(text string) kinds {
	text = strings.TrimSpace(text)
	if rest, ok := cutClock(text); ok && rest == "" {
		return 1 << Time
	}
	rest, ok := cutDate(text)
	switch {
	case !ok:
		return 0
	case rest == "":
		return moments
	}
	if zone, ok := cutClock(strings.TrimLeft(rest, " Tt")); ok && zone == "" {
		return 1<<Datetime | 1<<Timestamp
	} else if ok || !startsWithDigit(strings.TrimLeft(rest, " Tt")) {
		return 1 << Timestamp
	}
	return 0
}

func cutDate(text string) (rest string, ok bool) {
	n, rest, ok := cutNumbers(text, '-')
	if !ok || n[0] < 1 || n[0] > 9999 || n[1] < 1 || n[1] > 12 {
		return "", false
	}
	return rest, time.Date(n[0], time.Month(n[1]), n[2], 0, 0, 0, 0, time.UTC).Day() == n[2]
}

func cutClock(text string) (rest string, ok bool) {
	n, rest, ok := cutNumbers(text, ':')
	if fraction, found := strings.CutPrefix(rest, "."); found {
		rest = strings.TrimLeft(fraction, digits)
	}
	return rest, ok && n[0] < 24 && n[1] < 60 && n[2] <= 60
}

const digits = "0123456789"

func startsWithDigit(text string) bool { return text != "" && text[0] >= '0' && text[0] <= '9' }

// cutNumbers reads three numbers with a separator between them.
func cutNumbers(text string, separator byte) (n [3]int, rest string, ok bool) {
	for i := range n {
		if i > 0 {
			if text == "" || text[0] != separator {
				return n, "", false
			}
			text = text[1:]
		}
		if !startsWithDigit(text) {
			return n, "", false
		}
		rest = strings.TrimLeft(text, digits)
		n[i], _ = strconv.Atoi(text[:len(text)-len(rest)]) // too long a number gives the largest, which no caller takes
		text = rest
	}
	return n, rest, true
}
