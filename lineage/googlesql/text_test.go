package googlesql_test

import (
	"strings"
	"testing"

	"github.com/dflineage/dflineage/lineage/googlesql"
)

func TestUnquote(t *testing.T) {
	for text, want := range map[string]string{
		`''`:                             "",
		`"a'b"`:                          "a'b",
		`'''a'b"c'''`:                    `a'b"c`,
		"'a' /* 'b' */ r'\\n'\n\"c\"":    `a\nc`,
		`R"""\""""`:                      `\"`,
		`'\a\n\t\\n\'\"\?` + "\\`'":      "\a\n\t\\n'\"?`",
		`'\101\x42\X43\u00e9\U0001F600'`: "ABCé😀",
		`'\xe9'`:                         "é",
		`b'\xe9'`:                        "\xe9",
		`'\d\u12'`:                       `\d\u12`,
		`1.5`:                            "1.5",
	} {
		literal := googlesql.Parse("SET a = " + text)[0].(*googlesql.Set).Value.(*googlesql.Literal)
		if got := literal.Unquote(); got != want {
			t.Errorf("%s gives %q, want %q", text, got, want)
		}
	}
}

func TestLineColumn(t *testing.T) {
	for marked, want := range map[string][2]int{
		"‸a":              {1, 1},
		"\ufeffé😀‸a":      {1, 3},
		"a\r\nb\nc\r\t‸d": {4, 2},
		"a\n‸":            {2, 1},
	} {
		before, after, _ := strings.Cut(marked, "‸")
		if line, column := googlesql.LineColumn(before+after, googlesql.Pos(len(before))); [2]int{line, column} != want {
			t.Errorf("%q gives %d:%d, want %v", marked, line, column, want)
		}
	}
}

func TestCompact(t *testing.T) {
	const sql = "f(\n  a -- first\n  , 'b  c' /* second */ +1\n)"
	if got, want := googlesql.Compact(sql), "f(a, 'b  c' +1)"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
