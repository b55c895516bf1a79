package sqlx_test

import (
	"strings"
	"testing"

	"github.com/dflineage/dflineage/lineage/sqlx"
)

func TestScriptsMapThroughTheirOneMatchingLiteral(t *testing.T) {
	const (
		script = "// a ` in a comment\npublish('a').query(ctx => `\nSELECT first_column,\n  ${f(`x`)} AS b,\n" +
			"  r'\\\\d' AS \\`c\\`\nFROM ${ctx.ref('t')}`)\n" +
			"operate('b', [`SELECT twice_over`, `SELECT twice_over`, `SELECT ${x}`, `${x}from_an_include${y}`])"
		include = "module.exports = n =>\n  `SELECT from_an_include\n+ ${n}`\n" +
			"f(`SELECT either_of_two\n${a ? `, 1 AS first_choice\n` : ''}\n${b ? `\n, 2 AS second_choice\n` : ''}`)"
		either = "SELECT either_of_two\n\n\n, 2 AS second_choice\n"
		own    = "\nSELECT first_column,\n  1 +\n 2 AS b,\n  r'\\d' AS `c`\nFROM `p.d.t`"
	)
	file := sqlx.NewFile("definitions/a.js", script)
	file.SetIncludes([]*sqlx.File{sqlx.NewFile("includes/b.js", include)})
	for _, c := range []struct {
		compiled, at string
		want         sqlx.Place
	}{
		{own, "first_column", sqlx.Place{Line: 3, Column: 8}},
		{own, "2 AS", sqlx.Place{Line: 4, Column: 3}},
		{own, "c`", sqlx.Place{Line: 5, Column: 15}},
		{"SELECT from_an_include\n+ 1", "+", sqlx.Place{Line: 3, Column: 1, Include: "includes/b.js"}},
		{either, "2 AS", sqlx.Place{Line: 8, Column: 3, Include: "includes/b.js"}},
		{"SELECT twice_over", "twice", sqlx.Place{}},
		{"SELECT made_elsewhere", "made", sqlx.Place{}},
	} {
		if got, _ := file.Map(sqlx.Body, 0, c.compiled).Find(strings.Index(c.compiled, c.at)); got != c.want {
			t.Errorf("%s is at %v, want %v", c.at, got, c.want)
		}
	}
}
