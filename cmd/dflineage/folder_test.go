package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	bq "google.golang.org/api/bigquery/v2"

	"github.com/dflineage/dflineage/internal/gcp/gcptest"
	"github.com/dflineage/dflineage/lineage/schema"
)

const shopFolder = "../../examples/ecommerce-demo"

// dataformPrints puts a dataform on the PATH that prints a graph, and returns the file that it saves its arguments in.
func dataformPrints(t *testing.T, graph string) (arguments string) {
	t.Helper()
	bin := filepath.Dir(tempFile(t, "graph", graph))
	script := "#!/bin/sh\n" + `echo "$*" >"${0%/*}/arguments"; cat "${0%/*}/graph"`
	if err := os.WriteFile(filepath.Join(bin, "dataform"), []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	return filepath.Join(bin, "arguments")
}

func emptyProject(t *testing.T) string {
	t.Helper()
	return filepath.Dir(tempFile(t, "workflow_settings.yaml", "dataformCoreVersion: 3.0.62"))
}

func TestEveryCommandTakesAFolderAndFindsItsSchemas(t *testing.T) {
	arguments := dataformPrints(t, contentOf(t, shopGraph))
	want := dflineage(t, "analyze", shopGraph, "--schemas", shopSchemas).succeeds(t)
	got := dflineage(t, "analyze", shopFolder, "--vars", "a=1", "--schema-suffix", "dev", "--vars=b=2")
	if got.succeeds(t) != want || got.stderr != "" {
		t.Errorf("got\n%s%s\nwant\n%s", got.stdout, got.stderr, want)
	}
	contains(t, contentOf(t, arguments), " --vars=a=1,b=2 --schema-suffix=dev\n")

	dflineage(t, "trace", shopFolder, "orders", "--upstream").succeeds(t, "order_items")
	dflineage(t, "diff", shopGraph, shopFolder).succeeds(t, "No change")
	dflineage(t, "explore", shopFolder, "--out", "-").succeeds(t, "<html")
	report := dflineage(t, "sync", shopFolder, "--environment", "p/l/r/prod", "--state", t.TempDir()).succeeds(t)
	if strings.Contains(report, "COLUMNS_UNAVAILABLE") {
		t.Errorf("sync did not read the schemas:\n%s", report)
	}
}

func TestWhatIsWrongWithAFolderIsNamed(t *testing.T) {
	dflineage(t, "analyze", t.TempDir()).fails(t, exitFailed, "not a Dataform project", "workflow_settings.yaml")
	dflineage(t, "analyze", shopGraph, "--vars", "a=b").fails(t, exitWrongCall, "--vars needs a project folder")
	dflineage(t, "schemas").fails(t, exitWrongCall, "current folder")

	dataformPrints(t, `{"graphErrors": {"compilationErrors": [{"fileName": "a.sqlx", "message": "x is not defined"}]}}`)
	got := dflineage(t, "analyze", emptyProject(t), "--format", "json")
	got.fails(t, 0, "1 compilation error", "a.sqlx: x is not defined")
	if strings.Contains(got.stdout, "not defined") {
		t.Errorf("the snapshot has Dataform's message:\n%s", got.stdout)
	}
}

func TestSchemasThatMatchNothingGetAWarning(t *testing.T) {
	other := filepath.Dir(tempFile(t, "other.d.t.json", `[{"name": "a"}]`))
	dflineage(t, "analyze", shopGraph, "--schemas", other).
		fails(t, 0, "warning: no schema in", "it has other.d.t, and the project reads ")
	dflineage(t, "analyze", shopGraph, "--schemas", t.TempDir()).fails(t, 0, "it has no project.dataset.table.json")
	dflineage(t, "sync", shopGraph, "--schemas", other, "--environment", "p/l/r/prod", "--state", t.TempDir()).
		fails(t, 0, "warning: no schema in")
}

func TestSavedSchemasStandInForBigQuery(t *testing.T) {
	dataformPrints(t, `{"projectConfig": {"defaultDatabase": "p", "defaultSchema": "d"}, "tables": [
		{"target": {"name": "built"}, "query": "SELECT *, raw.twice(n) AS m FROM raw.events_*"},
		{"target": {"name": "last"}, "query": "SELECT n, g.x FROM d.built, raw.gone g"}]}`)
	google := gcptest.New(t)
	fields := []schema.Field{{Name: "n", Type: "INT64", PolicyTags: schema.NewPolicyTags([]string{"tag"})}}
	google.BigQuery.SetTable("p.raw.events_20270101", &schema.Table{Type: "TABLE", Fields: fields})
	google.BigQuery.SetRoutine("p.raw.twice", &bq.Routine{
		RoutineType: "SCALAR_FUNCTION", Language: "SQL", DefinitionBody: "2",
		Arguments: []*bq.Argument{{Name: "x", ArgumentKind: "ANY_TYPE"}},
	})
	p, project := process{environ: environOf(google.Env())}, emptyProject(t)
	want := p.run(t, "analyze", project, "--bigquery", "--format", "json").succeeds(t, `"tag"`)
	google.TakeRequests()

	p.run(t, "schemas", project).succeeds(t, "Saved 2 schemas", "not in BigQuery: p.raw.gone")
	asksForBuilt := func(r gcptest.Request) bool { return strings.Contains(r.Resource, "built") }
	if requests := google.TakeRequests(); slices.ContainsFunc(requests, asksForBuilt) {
		t.Errorf("it asked for a table that the project builds: %v", requests)
	}
	if err := os.WriteFile(filepath.Join(project, "schemas", "notes.json"), []byte("1"), 0o600); err != nil {
		t.Fatal(err)
	}
	if got := dflineage(t, "analyze", project, "--format", "json").succeeds(t); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}

	google.BigQuery.SetDenied("p.raw", true)
	p.run(t, "schemas", project).fails(t, exitFailed, "roles/bigquery.metadataViewer")
	contains(t, contentOf(t, project, "schemas", "p.raw.events_%2A.json"), `"tag"`)
}
