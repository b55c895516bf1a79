package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/dflineage/dflineage/handlers"
	"github.com/dflineage/dflineage/internal/datalineage/datalineagetest"
)

// testdata/v1 holds a state folder and a catalog as format version 1 left them. It is never regenerated.
func TestStateOfFormatVersion1IsTakenUp(t *testing.T) {
	for _, deleted := range []string{"", "state.json"} {
		catalog, p := withCatalog(t)
		catalog.Import([]byte(contentOf(t, "testdata/v1/blindata.json")))
		state := t.TempDir()
		if err := os.CopyFS(state, os.DirFS("testdata/v1/state")); err != nil {
			t.Fatal(err)
		}
		if deleted != "" {
			if err := os.Remove(filepath.Join(state, "environments/acme/eu/r/prod", deleted)); err != nil {
				t.Fatal(err)
			}
		}
		p.environ = append(p.environ, "OPENLINEAGE_FILE="+filepath.Join(t.TempDir(), "events.jsonl"),
			"DFLINEAGE_DATA_LINEAGE_ENDPOINT="+datalineagetest.New(t).Addr())
		sync := func(graph string) outcome {
			t.Helper()
			return p.run(t, "sync", graph, "--environment", "acme/eu/r/prod", "--state", state, "--emit-lineage",
				"--format", "json")
		}

		// The stored snapshot is what a release is measured against, and where lost schemas come from.
		sync(tempFile(t, "empty.json", `{"projectConfig": {}}`)).fails(t, exitFailed, "--allow-mass-deletion")
		renamed := strings.Replace(contentOf(t, "testdata/v1/graph.json"), `"name": "names"`, `"name": "labels"`, 1)
		report := decodeReport(t, sync(tempFile(t, "renamed.json", renamed)).succeeds(t, "METADATA_UNAVAILABLE"))

		for _, sink := range report.Sinks {
			// The stand-in for Data Lineage starts empty, so it has nothing to withdraw.
			withdraws := sink.Name == "blindata" || sink.Name == "openlineage"
			if sink.Outcome != handlers.Succeeded || withdraws != (sink.Changes.Deleted > 0) {
				t.Errorf("with %q deleted: %+v", deleted, sink)
			}
		}
		var edges []string
		for _, edge := range catalog.Edges() {
			edges = append(edges, edge.String())
		}
		if diff := cmp.Diff([]string{
			"acme.mart.people -> acme.mart.labels", "acme.mart.people:name -> acme.mart.labels:name",
			"acme.raw.users -> acme.mart.people", "acme.raw.users:id -> acme.mart.people:id",
			"acme.raw.users:name -> acme.mart.people:name",
		}, edges); diff != "" {
			t.Errorf("with %q deleted, the flows (-want +got):\n%s", deleted, diff)
		}
	}
}
