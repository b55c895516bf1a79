package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const faultyGraph = `{"projectConfig": {"defaultDatabase": "p", "defaultSchema": "d"}, "tables": [
  {"target": {"name": "base"}, "fileName": "definitions/base.sqlx",
   "query": "SELECT 1 AS id, 'a' AS email, 1 AS idle, 2 AS spare",
   "actionDescriptor": {"columns": [{"path": ["email"], "bigqueryPolicyTags": ["pii"]}]}},
  {"target": {"name": "leak"}, "fileName": "definitions/a, b.sqlx", "dependencyTargets": [{"name": "base"}],
   "query": "\nSELECT\n\t'東', email\nFROM d.base WHERE id > 0"}]}`

// faultyProject returns a folder within a repository. Its table leak has an unnamed column and loses a tag.
func faultyProject(t *testing.T, settings string) string {
	t.Helper()
	dataformPrints(t, faultyGraph)
	repository := t.TempDir()
	for name, text := range map[string]string{
		".git/HEAD":                 "",
		"dwh/dataform.json":         "{}",
		"dwh/.dflineage.yaml":       settings,
		"dwh/definitions/base.sqlx": "SELECT 1 AS id, 'a' AS email, 1 AS idle, 2 AS spare",
		"dwh/definitions/a, b.sqlx": "config {\r\n type: 'table'\r\n}\r\n" +
			"SELECT\r\n\t'東', email\r\nFROM d.base WHERE id > 0",
	} {
		file := filepath.Join(repository, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return filepath.Join(repository, "dwh")
}

func lintFails(t *testing.T, p process, args ...string) string {
	t.Helper()
	got := p.run(t, append([]string{"lint"}, args...)...)
	got.fails(t, exitLintError)
	return got.stdout
}

func TestLintText(t *testing.T) {
	t.Chdir(faultyProject(t, ""))
	contains(t, lintFails(t, process{}), `definitions/a, b.sqlx:5:7: warning: email stores the value`, `
    5 |  '東', email
      |        ^
      = path: p.d.base:email -> p.d.leak:email
      = fix: columns: { email: { bigqueryPolicyTags: ["pii"] } }
definitions/base.sqlx:1:31: warning: no reader of p.d.base uses these 2 columns [UNUSED_COLUMN]
      = idle, spare
`, "1 error and 3 warnings in 2 actions\n", "     2  UNUSED_COLUMN\n")

	contains(t, lintFails(t, process{stdin: faultyGraph}, "-"),
		"definitions/a, b.sqlx, line 3, column 7 of the compiled query: warning:", "  SQL |  '東', email\n",
		"= action: p.d.leak\n")
}

func TestExcerptOfALongLine(t *testing.T) {
	text, marks := excerpt(strings.Repeat("a", 200)+"\x1bfault"+strings.Repeat("z", 200), 202, 207)
	if at := strings.Index(text, "fault"); len(text) > 200 || marks != strings.Repeat(" ", at)+"^~~~~" {
		t.Errorf("got\n%s\n%s", text, marks)
	}
}

func TestLintJSONAndSettings(t *testing.T) {
	project := faultyProject(t, "\ufefflint:\r\n  rules:\r\n    POLICY_TAG_LOST: error\r\n    UNNAMED_COLUMN: off\r\n"+
		"  accept:\r\n    - {rule: UNUSED_COLUMN, table: base, reason: For the dashboard}\r\n"+
		"    - {rule: MISSING_REF, table: gone, reason: Old}\r\n")
	var got struct {
		Findings, Accepted []map[string]any
		Notes              []string
	}
	if err := json.Unmarshal([]byte(lintFails(t, process{}, project, "--format", "json")), &got); err != nil {
		t.Fatal(err)
	}
	if len(got.Findings) != 1 || len(got.Accepted) != 2 || got.Accepted[0]["reason"] != "For the dashboard" {
		t.Fatalf("got %v", got)
	}
	for member, want := range map[string]any{
		"rule": "POLICY_TAG_LOST", "severity": "error", "action": "p.d.leak", "table": "p.d.leak", "column": "email",
		"file": "definitions/a, b.sqlx", "line": 5.0, "part": nil,
	} {
		if got := got.Findings[0][member]; got != want {
			t.Errorf("%s is %v, want %v", member, got, want)
		}
	}
	contains(t, strings.Join(got.Notes, "\n"), "not there: MISSING_REF gone.")

	lenient := tempFile(t, "lenient.yaml", "lint: {rules: {UNNAMED_COLUMN: warning}}")
	dflineage(t, "lint", project, "--settings", lenient).succeeds(t, "0 errors and 4 warnings")
}

func TestWrongProjectSettingsAreNamed(t *testing.T) {
	for text, cause := range map[string]string{
		"lint:\n  rule: {}":                  "line 2: there is no setting rule here",
		"lint:\n  accept: yes":               "line 2: this setting takes another kind of value",
		"lint: {rules: {MISING_REF: error}}": "did you mean MISSING_REF?",
		"lint: [":                            "line 1",
	} {
		dflineage(t, "lint", shopGraph, "--settings", tempFile(t, "s.yaml", text)).fails(t, exitFailed, "s.yaml", cause)
	}
	dflineage(t, "lint", shopGraph, "--settings", "absent.yaml").fails(t, exitFailed, "absent.yaml")
}

func TestLintAnnotations(t *testing.T) {
	contains(t, lintFails(t, process{}, faultyProject(t, ""), "--format", "github"),
		"::warning title=POLICY_TAG_LOST,file=dwh/definitions/a%2C b.sqlx,line=5,col=7::email stores", "%0Apath: ",
		"::error title=UNNAMED_COLUMN,")
	if got := lintFails(t, process{stdin: faultyGraph}, "-", "--format", "github"); strings.Contains(got, ",line=") {
		t.Errorf("a compiled line is given as the file's:\n%s", got)
	}
}

func TestLintSARIF(t *testing.T) {
	type location struct {
		ArtifactLocation struct{ URI string }
		Region           struct{ StartLine, StartColumn int }
	}
	var log struct {
		Version string
		Runs    []struct {
			Results []struct {
				RuleID, Level string
				Locations     []struct{ PhysicalLocation location }
			}
		}
	}
	text := lintFails(t, process{}, faultyProject(t, "lint: {rules: {UNUSED_COLUMN: off}}"), "--format", "sarif")
	err := json.Unmarshal([]byte(text), &log)
	if err != nil || log.Version != "2.1.0" || len(log.Runs[0].Results) != 2 {
		t.Fatal(err, text)
	}
	var want location
	want.ArtifactLocation.URI, want.Region.StartLine, want.Region.StartColumn = "dwh/definitions/a,%20b.sqlx", 5, 7
	lost := log.Runs[0].Results[1]
	if diff := cmp.Diff(want, lost.Locations[0].PhysicalLocation); diff != "" || lost.Level != "warning" {
		t.Error(lost, diff)
	}
}

func TestLintSaysWhatItCouldNotCheck(t *testing.T) {
	dflineage(t, "lint", shopGraph).succeeds(t, "0 errors", "Without the schemas of 4 sources")
	stored := dflineage(t, "analyze", shopGraph, "--format", "json").succeeds(t)
	older := strings.Replace(stored, `"checked":true,`, "", 1)
	process{stdin: older}.run(t, "lint", "-").succeeds(t, "An earlier version")
}
