package types

import (
	"strings"
	"testing"
)

// spelt reads a type as the table spells it. A quoted text, a number and NULL are literals.
func spelt(text string) Type {
	switch {
	case text[0] == '\'':
		return Type{Kind: String, Literal: StringLiteral(strings.Trim(text, "'"))}
	case text == "1.5":
		return Type{Kind: Float64, Literal: IsLiteral}
	case text == "NULL":
		return Type{Kind: Null, Literal: AnyText}
	}
	return parseType(text, Unknown).typ
}

func speltList(text string) (list []Type) {
	for item := range strings.SplitSeq(text, "; ") {
		list = append(list, spelt(item))
	}
	return list
}

func TestEveryLineOfTheTableIsRead(t *testing.T) {
	lines := map[string]int{}
	for line := range strings.Lines(table) {
		if name, _, isSignature := strings.Cut(line, "("); isSignature && line[0] != '#' {
			lines[strings.ToLower(name)]++
		}
	}
	for name, want := range lines {
		f := Lookup(name)
		if got := strings.Count(f.lines, "\n"); got != want {
			t.Errorf("%s has %d lines together, of %d", name, got, want)
		}
		for _, s := range f.signatures {
			for _, p := range s.params {
				if p.words&NoSuchWord != 0 {
					t.Errorf("%s takes a word that is not listed", name)
				}
			}
		}
	}
}

func TestConversions(t *testing.T) {
	for pair, want := range map[string]string{
		"INT64; NUMERIC":                   "coerces",
		"FLOAT64; NUMERIC":                 "casts",
		"1.5; NUMERIC":                     "coerces",
		"1.5; INT64":                       "casts",
		"DATE; DATETIME":                   "coerces",
		"DATE; TIMESTAMP":                  "casts",
		"DATE; INT64":                      "neither",
		"'2027-01-02'; TIMESTAMP":          "coerces",
		"'2027-01-02 03:04:05'; DATE":      "casts",
		"'2027-01-02T03:04:05Z'; DATETIME": "casts",
		"'2027-02-29'; DATE":               "casts",
		"'3:04:05.6'; TIME":                "coerces",
		"NULL; ARRAY<JSON>":                "coerces",
		"ANY; ARRAY<JSON>":                 "coerces",
		"ARRAY<ANY>; INT64":                "neither",
		"ARRAY<INT64>; ARRAY<FLOAT64>":     "neither",
		"STRUCT<a INT64>; STRUCT<b BOOL>":  "casts",
		"STRUCT; STRUCT<b BOOL>":           "coerces",
		"RANGE; RANGE<DATE>":               "coerces",
		"RANGE<DATE>; RANGE<TIMESTAMP>":    "neither",
	} {
		got, list := "neither", speltList(pair)
		if Coerces(list[0], list[1]) {
			got = "coerces"
		} else if Casts(list[0], list[1]) {
			got = "casts"
		}
		if got != want {
			t.Errorf("%s: %s, want %s", pair, got, want)
		}
	}
}

func TestSupertype(t *testing.T) {
	for list, want := range map[string]string{
		"INT64; 1.5":                           "FLOAT64",
		"INT64; 1.5; NUMERIC":                  "NUMERIC",
		"NULL; '2027-01-02'; DATE":             "DATE",
		"ANY; INT64":                           "unknown",
		"ANY; '2027-01-02'":                    "unknown",
		"ANY; 'text'":                          "STRING",
		"ARRAY<ANY>; ARRAY<INT64>":             "ARRAY<INT64>",
		"STRUCT<a INT64>; STRUCT<b FLOAT64>":   "STRUCT<a FLOAT64>",
		"INT64; ANY; STRING":                   "none",
		"ARRAY<INT64>; INT64":                  "none",
		"STRUCT<a INT64>; STRUCT<a GEOGRAPHY>": "none",
	} {
		got, conflict := Supertype(speltList(list))
		if conflict >= 0 && want != "none" || conflict < 0 && got.String() != want {
			t.Errorf("%s: got %s with conflict %d, want %s", list, got, conflict, want)
		}
	}
}

func TestResult(t *testing.T) {
	for call, want := range map[string]string{
		"+: INT64; 1.5":                "FLOAT64",
		"+: NUMERIC; 1.5":              "NUMERIC",
		"/: INT64; INT64":              "FLOAT64",
		"+: ANY; INT64":                "unknown",
		"+: DATE; INTERVAL":            "DATETIME",
		"upper: ANY":                   "unknown",
		"replace: ANY; 'a'; 'b'":       "STRING",
		"split: ANY":                   "ARRAY<STRING>",
		"regexp_extract_all: ANY; ANY": "ARRAY",
		"array_first: ARRAY<DATE>":     "DATE",
		"range_end: RANGE<DATETIME>":   "DATETIME",
	} {
		name, list, _ := strings.Cut(call, ": ")
		var args []Arg
		for _, typ := range speltList(list) {
			args = append(args, Arg{Type: typ})
		}
		if got, m := Lookup(name).Result(args); m != nil || got.String() != want {
			t.Errorf("%s: got %s, %v, want %s", call, got, m, want)
		}
	}
}

func TestScalarCallsDoNotAllocate(t *testing.T) {
	args := []Arg{{Type: spelt("BOOL")}, {Type: spelt("INT64")}, {Type: spelt("1.5")}}
	if n := testing.AllocsPerRun(10, func() {
		Lookup("if").Result(args)
		Lookup("*").Result(args[1:])
	}); n > 0 {
		t.Errorf("got %v allocations", n)
	}
}

func TestExponentialStructIsOfUnknownFields(t *testing.T) {
	typ := spelt("INT64")
	for range 100 {
		typ = StructOf([]Field{{"a", typ}, {"b", typ}})
	}
	if !typ.Groupable() || len(typ.String()) > 1000 {
		t.Errorf("got %s", typ)
	}
}
