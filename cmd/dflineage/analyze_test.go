package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/dflineage/dflineage/internal/gcp/gcptest"
	"github.com/dflineage/dflineage/lineage/schema"
)

const (
	shopGraph   = "../../examples/ecommerce-demo/compiled/prod.json"
	shopNext    = "../../examples/ecommerce-demo/compiled/staging.json"
	shopSchemas = "../../examples/ecommerce-demo/schemas"
)

func contentOf(t *testing.T, path ...string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// environOf turns maps of variables into a process's environment.
func environOf(variables ...map[string]string) (environ []string) {
	for _, set := range variables {
		for name, value := range set {
			environ = append(environ, name+"="+value)
		}
	}
	return environ
}

// words joins the words of aligned text with single spaces.
func words(text string) string { return strings.Join(strings.Fields(text), " ") }

func TestAnalyzeSummary(t *testing.T) {
	summary := dflineage(t, "analyze", shopGraph, "--schemas", shopSchemas).succeeds(t)
	contains(t, words(summary),
		"acme-shop.base.stg_customers view 6 1 1 10",
		"ASSERTION_DEPENDENCY acme-shop.analytics.revenue_by_category",
		"18 actions")
	dflineage(t, "analyze", shopGraph).succeeds(t, "COLUMNS_UNAVAILABLE", "--schemas or --bigquery")
}

func TestEveryFormOfAGraphReadsTheSame(t *testing.T) {
	analyze := func(p process, graph string) string {
		t.Helper()
		return p.run(t, "analyze", graph, "--schemas", shopSchemas, "--format", "json").succeeds(t, `"columnFlows"`)
	}
	want, graph := analyze(process{}, shopGraph), contentOf(t, shopGraph)
	powerShell, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().
		String(strings.ReplaceAll(graph, "\n", "\r\n"))
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"clean":          graph,
		"PowerShell":     powerShell,
		"BOM":            "\ufeff" + graph,
		"log line":       `{"level":"INFO","message":"starting"}` + "\n" + graph,
		"its own output": want,
	} {
		if analyze(process{stdin: text}, "-") != want {
			t.Errorf("%s: the lineage differs", name)
		}
	}

	google := gcptest.New(t)
	google.Storage.SetObject("a/lineage.json", []byte(want))
	if analyze(process{environ: environOf(google.Env())}, gcptest.Bucket+"/a/lineage.json") != want {
		t.Error("Cloud Storage: the lineage differs")
	}
}

func TestAnalyzeReadsBigQueryOnlyWhenAsked(t *testing.T) {
	google := gcptest.New(t)
	catalog, err := schema.ReadDir(os.DirFS(shopSchemas))
	if err != nil {
		t.Fatal(err)
	}
	google.BigQuery.SetTables(catalog)
	p := process{environ: environOf(google.Env())}
	p.run(t, "analyze", shopGraph).succeeds(t, "COLUMNS_UNAVAILABLE")
	if requests := google.TakeRequests(); len(requests) > 0 {
		t.Errorf("Google was called: %v", requests)
	}
	want := p.run(t, "analyze", shopGraph, "--schemas", shopSchemas).succeeds(t)
	if got := p.run(t, "analyze", shopGraph, "--bigquery").succeeds(t); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestBadInputIsNamed(t *testing.T) {
	for text, cause := range map[string]string{
		"":                                     "it is empty",
		contentOf(t, shopGraph)[:1000]:         "it is truncated",
		"id,name\n1,a\n":                       "it is not JSON",
		`{"name": "shop"}`:                     "it is not the output of `dataform compile --json`",
		`{"formatVersion": 99, "actions": []}`: "99",
	} {
		got := dflineage(t, "analyze", tempFile(t, "saved.json", text))
		if got.fails(t, exitFailed, "saved.json: ", cause); got.stdout != "" {
			t.Errorf("printed a result: %s", got.stdout)
		}
	}
	dflineage(t, "analyze", "-").fails(t, exitFailed, "standard input: it is empty")
	dflineage(t, "analyze", "absent.json").fails(t, exitFailed, "absent.json")
	dflineage(t, "analyze", shopGraph, "--schemas", "absent").fails(t, exitFailed, "--schemas absent")
	dflineage(t, "analyze", shopGraph, "--schemas", shopNext).fails(t, exitFailed, "not a folder")
	dflineage(t, "analyze", shopGraph, "--schemas", filepath.Dir(tempFile(t, "p.d.t.json", "[{"))).
		fails(t, exitFailed, "p.d.t.json: it is truncated")
}

func TestWrongCalls(t *testing.T) {
	for line, cause := range map[string]string{
		"analyse":                                    "analyze",
		"analyze":                                    "missing argument GRAPH",
		"analyze a --format yaml":                    "text, json",
		"analyze a --schemas s --bigquery":           "bigquery",
		"analyze gs://bucket":                        "gs://BUCKET/OBJECT",
		"sync a --state s":                           "environment",
		"sync a --state s --environment prod":        "PROJECT/LOCATION/REPOSITORY/RELEASE",
		"sync a --state s --environment p/../r/prod": `".."`,
		"sync a --environment p/l/r/prod":            "--state",
		"serve --state s --listen 8080":              "HOST:PORT",
		"replay acme":                                "--topic",
		"replay acme --topic events":                 "projects/PROJECT/topics/TOPIC",
		"replay acme --since 01/02/2027":             "2027-01-31",
		"replay acme --since 1d --until 2d":          "window is empty",
		"replay a/b/c/d/e --print":                   "a/b/c/d/e",
		"completion cmd":                             "cmd",
	} {
		t.Run(line, func(t *testing.T) { dflineage(t, strings.Fields(line)...).fails(t, exitWrongCall, cause) })
	}
}

func TestCompletion(t *testing.T) {
	dflineage(t, "completion", "bash").succeeds(t, "__start_dflineage")
	dflineage(t, "__complete", "analyze", "--format", "").succeeds(t, "text\njson\n")
}

func TestNamesCannotSteerATerminal(t *testing.T) {
	graph := `{"projectConfig": {}, "declarations": [{"target": {"name": "a\u001b[2J\u009b\u202e\n\tb"}}]}`
	process{stdin: graph}.run(t, "analyze", "-").succeeds(t, `a\u001b[2J\u009b\u202e\u000a\u0009b`)
	dflineage(t, "analyze", "--\x1b[2J").fails(t, exitWrongCall, `--\u001b[2J`)
}
