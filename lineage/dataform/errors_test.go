package dataform

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// brokenProject is cut down from what core 3.0.62 prints for brokenSources.
const brokenProject = `{` + config + `,
"tables": [
  {"target": {"name": "a"}, "fileName": "a.sqlx"}, {"target": {"name": "b"}, "fileName": "b.sqlx"},
  {"target": {"name": "d"}, "fileName": "d.sqlx"}],
"operations": [{"target": {"name": "job"}, "fileName": "job.sqlx"}],
"graphErrors": {"compilationErrors": [
  {"fileName": "c.sqlx", "message": "Unexpected token ','"},
  {"fileName": "index.js", "message": "Could not resolve {\"schema\":\"s\",\"name\":\"gone\"}"},
  {"fileName": "index.js", "message": "Could not resolve \"loose\""},
  {"fileName": "index.js", "message": "Could not resolve \"loose\""},
  {"fileName": "index.js", "message": "Could not resolve \"c\""},
  {"fileName": "index.js", "message": "Actions cannot resolve operations which do not produce output."},
  {"fileName": "a.sqlx", "actionTarget": {"name": "a"}, "message":
   "Missing dependency detected: Action \"p.d.a\" depends on ` +
	`\"{\"schema\":\"s\",\"name\":\"gone\"}\" which does not exist"},
  {"fileName": "d.sqlx", "actionTarget": {"name": "d"}, "message":
   "Missing dependency detected: Action \"p.d.d\" depends on \"{\"name\":\"c\"}\" which does not exist"}]}}`

var brokenSources = map[string]string{
	"a.sqlx": "-- was ${ref('s', 'gone')}\r\nSELECT 1\r\nFROM ${ref({schema: 's', name: 'gone'})}",
	"b.sqlx": "SELECT 1 FROM ${resolve('loose')},\n${ref(\"job\")}",
	"d.sqlx": "SELECT 1 FROM ${ref('c')}",
}

func TestErrorsAreInTheFilesThatHaveThem(t *testing.T) {
	g := read(t, brokenProject)
	want := func(lines ...string) {
		t.Helper()
		var got []string
		for _, e := range g.Errors {
			got = append(got, fmt.Sprintf("%s:%d %s %.27s <%s", e.File, e.Place.Line, e.Action, e.Message, e.Cause))
		}
		if diff := cmp.Diff(lines, got); diff != "" {
			t.Error(diff)
		}
	}
	want(`c.sqlx:0  Unexpected token ',' <`,
		`:0  Could not resolve "loose" <`,
		`:0  Actions cannot resolve oper <`,
		`a.sqlx:0 p.d.a Could not resolve {"schema" <`,
		`d.sqlx:0 p.d.d Could not resolve "c" <c.sqlx`)
	g.AddSources(brokenSources)
	want(`c.sqlx:0  Unexpected token ',' <`,
		`b.sqlx:1 p.d.b Could not resolve "loose" <`,
		`b.sqlx:2 p.d.b Actions cannot resolve oper <`,
		`a.sqlx:3 p.d.a Could not resolve {"schema" <`,
		`d.sqlx:1 p.d.d Could not resolve "c" <c.sqlx`)
}
