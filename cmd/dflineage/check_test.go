package main

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/dflineage/dflineage/blindata/blindatatest"
	"github.com/dflineage/dflineage/internal/check"
	"github.com/dflineage/dflineage/internal/datalineage/datalineagetest"
	"github.com/dflineage/dflineage/internal/gcp/gcptest"
	"github.com/dflineage/dflineage/lineage/dataform"
)

func TestCheckTriesGoogleAndBlindata(t *testing.T) {
	catalog, p := withCatalog(t)
	google := gcptest.New(t)
	env, err := dataform.ParseEnvironment("acme/europe-west1/warehouse/prod")
	if err != nil {
		t.Fatal(err)
	}
	google.Dataform.Release(env, &dataform.Graph{})
	p.environ = slices.Concat(p.environ, environOf(google.Env()), []string{"DFLINEAGE_PROJECTS=acme"})

	p.run(t, "check").succeeds(t, "Dataform\n", "Pub/Sub\n",
		"ok       GET dataflows: 0 visible", `System "acme"`, " 0 failed")

	catalog.Configure(func(o *blindatatest.Options) { o.MissingRoutes = []string{"dataflows"} })
	text := p.run(t, "check")
	text.fails(t, exitFailed, "1 check failed")
	contains(t, text.stdout, "FAILED   GET dataflows", "-> Set blindata.paths.flow")

	var report struct{ Findings []check.Finding }
	if err := json.Unmarshal([]byte(p.run(t, "check", "--format", "json").stdout), &report); err != nil {
		t.Fatal(err)
	}
	failed := slices.DeleteFunc(report.Findings, func(f check.Finding) bool { return f.Status != check.Failed })
	if len(failed) != 1 || failed[0].Tried != "GET dataflows" {
		t.Errorf("the failures are %+v", failed)
	}
	if writes := catalog.TakeCounts().Writes(); len(writes) > 0 {
		t.Errorf("it wrote: %v", writes)
	}
}

func TestCheckWithNothingSetUpSaysWhatToSet(t *testing.T) {
	got := dflineage(t, "check")
	got.fails(t, exitFailed, "nothing could be checked")
	contains(t, got.stdout, "DFLINEAGE_PROJECTS", "BLINDATA_URL")
}

func TestCheckProbesDataLineageOnlyWhenAsked(t *testing.T) {
	server := datalineagetest.New(t)
	p := process{environ: []string{"DFLINEAGE_DATA_LINEAGE=true", "DFLINEAGE_DATA_LINEAGE_ENDPOINT=" + server.Addr()}}
	p.run(t, "check").fails(t, exitFailed, "nothing could be checked")
	p.run(t, "check", "--probe-data-lineage", "acme/us").succeeds(t, "read the column link back", "3 ok")
	for _, place := range []string{"acme", "/us", "acme/us/x"} {
		p.run(t, "check", "--probe-data-lineage", place).fails(t, exitWrongCall, "PROJECT/LOCATION")
	}
	p.run(t, "check", "--probe-data-lineage", "acme/us", "--openapi", "-").fails(t, exitWrongCall)
}

func TestCheckComparesADocumentWithoutCredentials(t *testing.T) {
	catalog, _ := withCatalog(t)
	const document = `
openapi: 3.0.1
paths:
  /api/v1/data-flows: {get: {parameters: [{name: "scope\e", in: query}]}}
`
	file := tempFile(t, "api.yaml", document)
	got := dflineage(t, "check", "--openapi", file)
	got.fails(t, exitFailed, "checks failed")
	contains(t, got.stdout, "FAILED   dataflows: the document has none of its routes",
		"It may be data-flows.", "query-buckets")

	settings := tempFile(t, "settings.yaml",
		"blindata: {url: '"+catalog.URL+"', paths: {flow: data-flows}, fieldFlows: analysis}")
	got = process{stdin: document}.run(t, "check", "--openapi", "-", "--config", settings)
	contains(t, got.stdout, `GET data-flows: there is no parameter scope (the nearest is scope\u001b)`)
	if strings.Contains(got.stdout, "query-buckets") || catalog.TakeCounts().Total() > 0 {
		t.Errorf("it looked at buckets, or made a request:\n%s", got.stdout)
	}

	dflineage(t, "check", "--openapi", tempFile(t, "page.json", "<html>")).fails(t, exitFailed, "page.json", "web page")
}

func TestCheckProbesBlindataOnlyWhenAsked(t *testing.T) {
	catalog, p := withCatalog(t)
	p.run(t, "check", "--probe-blindata").succeeds(t, "ok       the parser turns a statement into a flow", " 0 failed")

	catalog.Configure(func(o *blindatatest.Options) {
		o.DroppedFields = map[blindatatest.Kind][]string{blindatatest.Flows: {"scope"}}
	})
	got := p.run(t, "check", "--probe-blindata")
	got.fails(t, exitFailed, "failed")
	contains(t, got.stdout, `FAILED   GET dataflows/{uuid}: scope: sent "dflineage_probe_`, "into a bug report")
	if left := catalog.Dump(); len(left) > 0 {
		t.Errorf("it left %q", left)
	}
	dflineage(t, "check", "--probe-blindata").fails(t, exitFailed, "1 check failed")
}
