package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/dflineage/dflineage/blindata/blindatatest"
	"github.com/dflineage/dflineage/handlers"
	"github.com/dflineage/dflineage/internal/datalineage/datalineagetest"
	"github.com/dflineage/dflineage/internal/gcp/gcptest"
	"github.com/dflineage/dflineage/lineage/dataform"
)

const shopProd = "acme-shop/us-central1/ecommerce/prod"

// withCatalog returns a stand-in for Blindata, and a process that is set up for it.
func withCatalog(t *testing.T) (*blindatatest.Server, process) {
	t.Helper()
	catalog := blindatatest.Start(blindatatest.Options{Pace: blindatatest.AtOnce})
	t.Cleanup(catalog.Close)
	return catalog, process{environ: append(environOf(catalog.Env()), "BLINDATA_REQUESTS_PER_SECOND=100000")}
}

func decodeReport(t *testing.T, text string) (report handlers.Report) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &report); err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	return report
}

func TestSyncPlansThenPublishesThenRests(t *testing.T) {
	catalog, p := withCatalog(t)
	state := filepath.Join(t.TempDir(), "state")
	sync := func(more ...string) outcome {
		t.Helper()
		args := []string{"sync", shopGraph, "--schemas", shopSchemas, "--environment", shopProd, "--state", state}
		return p.run(t, append(args, more...)...)
	}

	contains(t, words(sync("--dry-run").succeeds(t)), "blindata create entity", "stg_customers", "nothing was written")
	if _, err := os.Stat(state); err == nil || catalog.TakeCounts().Writes().Total() > 0 {
		t.Fatal("the dry run wrote")
	}

	contains(t, words(sync().succeeds(t)), "blindata succeeded", "Outcome succeeded")
	if catalog.Find(blindatatest.Fields, "acme-shop.analytics.customers:address.city") == nil {
		t.Errorf("a nested column is missing from:\n%s", strings.Join(catalog.Dump(), "\n"))
	}
	stored := filepath.Join(state, "environments", shopProd, "lineage.json")
	want := dflineage(t, "analyze", shopGraph, "--schemas", shopSchemas).succeeds(t)
	if got := dflineage(t, "analyze", stored).succeeds(t); got != want {
		t.Errorf("the snapshot differs from what analyze finds:\n%s\nwant\n%s", got, want)
	}

	catalog.TakeCounts()
	report := decodeReport(t, sync("--format", "json").succeeds(t))
	if writes := catalog.TakeCounts().Writes(); report.Changes != (handlers.Changes{}) || len(writes) > 0 {
		t.Errorf("the second sync reports %+v, and wrote %v", report.Changes, writes)
	}

	contains(t, words(sync().succeeds(t)), "Outcome unchanged", "add --force")

	dflineage(t, "sync", stored, "--environment", shopProd, "--state", state).
		fails(t, exitFailed, "it is stored lineage")
}

func TestSyncReportsAFailureWithoutItsSecret(t *testing.T) {
	_, p := withCatalog(t)
	p.environ = append(p.environ, "BLINDATA_API_KEY=s3cret")
	got := p.run(t, "sync", shopGraph, "--environment", shopProd, "--state", t.TempDir(), "--format", "json")
	got.fails(t, exitFailed, "sync failed", "blindata")
	if decodeReport(t, got.stdout).Outcome != handlers.Failed || strings.Contains(got.stdout+got.stderr, "s3cret") {
		t.Errorf("got %+v", got)
	}
}

func TestSyncRefusesUnknownSettingsBeforeItWrites(t *testing.T) {
	state := filepath.Join(t.TempDir(), "state")
	dflineage(t, "sync", shopGraph, "--environment", shopProd, "--state", state,
		"--config", tempFile(t, "settings.yaml", "dryrun: true")).fails(t, exitFailed, "dryrun; did you mean dryRun?")
	if _, err := os.Stat(state); err == nil {
		t.Error("it wrote")
	}
}

func TestSyncCallsGoogleOnlyWithoutAGraph(t *testing.T) {
	google := gcptest.New(t)
	p := process{environ: environOf(google.Env())}
	p.run(t, "sync", shopGraph, "--environment", shopProd, "--state", t.TempDir()).succeeds(t, "none is set up")
	if requests := google.TakeRequests(); len(requests) > 0 {
		t.Errorf("Google was called: %v", requests)
	}

	args := []string{"sync", "--environment", shopProd, "--state", gcptest.Bucket}
	p.run(t, args...).fails(t, exitFailed, "sync failed", shopProd)

	env, err := dataform.ParseEnvironment(shopProd)
	if err != nil {
		t.Fatal(err)
	}
	graph, err := dataform.ParseGraph([]byte(contentOf(t, shopGraph)))
	if err != nil {
		t.Fatal(err)
	}
	compilation := google.Dataform.Release(env, graph)
	p.run(t, args...).succeeds(t, gcptest.Commit(compilation), "18 actions")
	if _, ok := google.Storage.Object("environments/" + shopProd + "/lineage.json"); !ok {
		t.Error("the bucket has no snapshot")
	}
}

func TestOnlyTheUserCanTurnOnDataLineageForAFile(t *testing.T) {
	google := datalineagetest.New(t)
	p := process{
		stdin: strings.Replace(contentOf(t, shopGraph),
			`"projectConfig": {`, `"projectConfig": {"lineageEnabled": true,`, 1),
		environ: []string{"DFLINEAGE_DATA_LINEAGE_ENDPOINT=" + google.Addr()},
	}
	for flag, want := range map[string]string{
		"--force":           "datalineage skipped: graph_file 0",
		"--no-emit-lineage": "datalineage skipped: invocation_override 0",
		"--emit-lineage":    "datalineage succeeded 9",
	} {
		report := p.run(t, "sync", "-", "--environment", shopProd, "--state", t.TempDir(), flag).succeeds(t)
		contains(t, words(report), want)
	}
}

func TestNoWrongInputDamagesTheCatalog(t *testing.T) {
	catalog, p := withCatalog(t)
	state := t.TempDir()
	sync := func(graph string, more ...string) outcome {
		t.Helper()
		return p.run(t, append([]string{"sync", graph, "--environment", shopProd, "--state", state}, more...)...)
	}
	sync(shopGraph, "--schemas", shopSchemas).succeeds(t)
	published := catalog.Dump()

	empty := tempFile(t, "empty.json", `{"projectConfig": {"defaultDatabase": "acme-shop"}}`)
	for _, wrong := range []string{
		empty, filepath.Join(filepath.Dir(shopGraph), "staging.json"),
		tempFile(t, "other.json", strings.ReplaceAll(contentOf(t, shopGraph), "acme-shop", "other")),
	} {
		sync(wrong, "--schemas", shopSchemas).fails(t, exitFailed, "--allow-mass-deletion")
	}
	sync(shopGraph).succeeds(t, "METADATA_UNAVAILABLE")
	sync(shopGraph, "--force").succeeds(t, "METADATA_UNAVAILABLE")
	if diff := cmp.Diff(published, catalog.Dump()); diff != "" {
		t.Errorf("the catalog changed:\n%s", diff)
	}

	sync(empty, "--allow-mass-deletion").succeeds(t)
	if edges := catalog.Edges(); len(edges) > 0 {
		t.Errorf("an allowed deletion left %v", edges)
	}
}
