package sqlx

import (
	"fmt"
	"strings"
	"testing"
)

// find maps the place marked § in a compiled text. It returns LINE:COLUMN, with a ~ where JavaScript made the text.
func find(file *File, block Block, statement int, marked string) string {
	before, after, _ := strings.Cut(marked, "§")
	place, isVerbatim := file.Map(block, statement, before+after).Find(len(before))
	switch {
	case place == Place{}:
		return "none"
	case isVerbatim:
		return fmt.Sprintf("%d:%d", place.Line, place.Column)
	}
	return fmt.Sprintf("~%d:%d", place.Line, place.Column)
}

func TestMap(t *testing.T) {
	const blocks = `config {
  type: "table", // }
  description: 'a } and a ${', columns: {a: ` + "`} ${ {b: '}'}.b }`" + `}
}
js { const n = { m: 1 } }
pre_operations {
  DECLARE x STRING DEFAULT '}'
  ---
  DECLARE y INT64 }
SELECT x
post_operations { GRANT ${role} }
FROM t`
	for name, tc := range map[string]struct {
		source         string
		block          Block
		statement      int
		compiled, want string
	}{
		"after blocks":         {blocks, Body, 0, "\n\n\nSELECT §x\n\nFROM t", "10:8"},
		"past a block":         {blocks, Body, 0, "\n\n\nSELECT x\n\nFROM §t", "12:6"},
		"first pre-operation":  {blocks, PreOperations, 0, "\n  DECLARE §x STRING DEFAULT '}'\n", "7:11"},
		"second pre-operation": {blocks, PreOperations, 1, "\n  DECLARE §y INT64 ", "9:11"},
		"post-operation":       {blocks, PostOperations, 0, " GRANT §all ", "~11:25"},
		"no such statement":    {blocks, PostOperations, 1, "§x", "none"},
		"second statement":     {"SELECT 1\n---\nSELECT 2", Body, 1, "\nSELECT §2", "3:8"},
		"a ruler is a comment": {"-----\nSELECT 2", Body, 0, "-----\nSELECT §2", "2:8"},

		"after a long expansion": {"SELECT ${a},\n  b FROM t", Body, 0, "SELECT 1,\n2,\n3,\n  §b FROM t", "2:3"},
		"in an expansion":        {"SELECT\n${f(`\n}`)} FROM t", Body, 0, "SELECT\n1,\n§2 FROM t", "~2:1"},
		"an empty expansion":     {"SELECT ${a}\nb", Body, 0, "SELECT \n§b", "2:1"},
		"side by side":           {"\n${a}, ${b}", Body, 0, "\n1, §2, 3", "~2:1"},
		"either of two lines":    {"${a},\n${b}", Body, 0, "1,\n§2,\n3", "none"},
		"before the doubt":       {"${a},\n${b}", Body, 0, "§1,\n2,\n3", "~1:1"},
		"after the doubt":        {"${a},\n${b}", Body, 0, "1,\n2,\n§3", "~2:1"},
		"a ref is one name":      {"FROM ${ref('t')}\n${where}", Body, 0, "FROM `p.d.t`\n§WHERE a\nAND b", "~2:1"},
		"a ref that failed":      {"FROM ${ref('t')}\nJOIN u", Body, 0, "FROM \nJOIN §u", "2:6"},
		"in a string":            {"SELECT '${a}\\'--', ${b},\nc", Body, 0, "SELECT '1\\'--', 2,\n§c", "2:1"},
		"in a comment":           {"/* ${a} config { */\nb", Body, 0, "/* ${a} config { */\n§b", "2:1"},
		"an escape in a comment": {"-- a\\d\nSELECT b", Body, 0, "-- ad\nSELECT §b", "2:8"},
		"characters, not bytes":  {"SELECT 'é', b", Body, 0, "SELECT 'é', §b", "1:13"},
		"the end":                {"SELECT\n1 +", Body, 0, "SELECT\n1 +§", "2:4"},
		"another text":           {"SELECT ${a} FROM t", Body, 0, "SELECT §1 FROM u", "none"},
	} {
		t.Run(name, func(t *testing.T) {
			if got := find(NewFile("a.sqlx", tc.source), tc.block, tc.statement, tc.compiled); got != tc.want {
				t.Errorf("got %s, want %s", got, tc.want)
			}
			// Dataform turns CRLF into LF, and leaves the byte-order mark at the start of the body.
			saved := NewFile("a.sqlx", byteOrderMark+strings.ReplaceAll(tc.source, "\n", "\r\n"))
			if tc.block == Body && tc.statement == 0 {
				tc.compiled = byteOrderMark + tc.compiled
			}
			if got := find(saved, tc.block, tc.statement, tc.compiled); got != tc.want {
				t.Errorf("as Windows saves it: got %s, want %s", got, tc.want)
			}
		})
	}
}

func TestOtherFiles(t *testing.T) {
	const text = "SELECT\n'${a}'"
	for want, files := range map[string][]*File{
		"2:3":  {NewFile("a.sql", text)},
		"none": {NewFile("a.js", text), {}},
	} {
		for _, file := range files {
			if got := find(file, Body, 0, "SELECT\n'$§{a}'"); got != want {
				t.Errorf("%q: got %s, want %s", file.name, got, want)
			}
		}
	}
}

func TestConfigKey(t *testing.T) {
	file := NewFile("a.sqlx", `config {
  description: "name: no", // tags: no
  columns: {
    id: on ? town : "x",
    "home": {columns: {town: "T"}},
    ...docs.more
  },
}`)
	for keys, want := range map[string]string{
		"columns id":                "{4 5} true",
		"columns home columns town": "{5 24} true",
		"columns town":              "{3 3} false",
		"name":                      "{0 0} false",
		"tags":                      "{0 0} false",
	} {
		place, whole := file.ConfigKey(strings.Fields(keys)...)
		if got := fmt.Sprintf("{%d %d} %t", place.Line, place.Column, whole); got != want {
			t.Errorf("%s: got %s, want %s", keys, got, want)
		}
	}
}

func FuzzMap(f *testing.F) {
	f.Add("config { a: `${b}` }\npre_operations { x\n---\n'${y}' }\n${ref('t')} /* \\ */ ${z}", "\n\n`t` /*  */ 1", 3)
	f.Add(strings.Repeat("${`", 500), "", 0)
	f.Fuzz(func(t *testing.T, source, compiled string, offset int) {
		file := NewFile("a.sqlx", source)
		place, _ := file.Map(Body, 0, compiled).Find(min(offset, len(compiled)))
		if lines := strings.Count(file.Text(), "\n") + 1; place.Line > lines {
			t.Errorf("line %d of %d", place.Line, lines)
		}
	})
}
