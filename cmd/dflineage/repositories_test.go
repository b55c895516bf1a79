package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// inCompany saves graphs in a new current folder. The core repository has three later versions.
func inCompany(t *testing.T) {
	t.Helper()
	t.Chdir(t.TempDir())
	const graph = `{"projectConfig": {"defaultDatabase": %q}, "tables": [%s], "declarations": [%s]}`
	table := func(name, sql, dependencies string) string {
		return fmt.Sprintf(`{"type": "table", "target": {"schema": "d", "name": %q}, "query": %q,
			"fileName": "definitions/%[1]s.sqlx", "dependencyTargets": [%[3]s]}`, name, sql, dependencies)
	}
	core := func(name, items string) string {
		return fmt.Sprintf(graph, "core", table(name, "SELECT "+items, ""), "")
	}
	const users = `{"database": "core", "schema": "d", "name": "users"}`
	for name, text := range map[string]string{
		"core.json":    core("users", "1 AS id, LOWER('A') AS email"),
		"edited.json":  core("users", "1 AS id, UPPER('A') AS email"),
		"dropped.json": core("users", "1 AS id"),
		"renamed.json": core("people", "1 AS id, LOWER('A') AS email"),
		"marketing.json": fmt.Sprintf(graph, "ads", table("audience", "SELECT * FROM core.d.users", users)+","+
			table("mails", "SELECT id, email FROM d.audience", `{"schema": "d", "name": "audience"}`),
			`{"target": `+users+`, "fileName": "definitions/sources.js"}`),
	} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

// snapshotOf analyzes a graph alone, and returns the path of its snapshot.
func snapshotOf(t *testing.T, name string) string {
	t.Helper()
	return tempFile(t, name, dflineage(t, "analyze", name, "--format=json").succeeds(t))
}

func TestSeveralInputsAreOneProject(t *testing.T) {
	inCompany(t)
	for _, core := range []string{"core.json", snapshotOf(t, "core.json")} {
		for _, marketing := range []string{"marketing.json", snapshotOf(t, "marketing.json")} {
			dflineage(t, "analyze", marketing, core).succeeds(t, "3 actions", "4 column flows", "0 gaps")
			dflineage(t, "analyze", core, marketing, "--format=json").
				succeeds(t, `"file":"marketing/definitions/mails.sqlx"`, `"file":"core/definitions/users.sqlx"`)
			dflineage(t, "trace", core, marketing, "users:email", "--downstream").
				succeeds(t, "audience:email", "mails:email")
			dflineage(t, "explore", core, marketing, "--out", filepath.Join(t.TempDir(), "page.html")).succeeds(t)
			if got := dflineage(t, "lint", core, marketing).succeeds(t); strings.Contains(got, "[") {
				t.Errorf("lint %s %s:\n%s", core, marketing, got)
			}
		}
	}
	dflineage(t, "explain", "core.json", "marketing.json", "mails:email").
		succeeds(t, "LOWER('A')", "core/definitions/users.sqlx")
	dflineage(t, "explain", snapshotOf(t, "core.json"), "marketing.json", "mails:email").succeeds(t, "users:email")
}

func TestLintOfSeveralInputs(t *testing.T) {
	inCompany(t)
	got := dflineage(t, "lint", "dropped.json", "marketing.json")
	got.fails(t, exitLintError)
	contains(t, got.stdout, "marketing/definitions/mails.sqlx", "UNKNOWN_COLUMN")
	settings := tempFile(t, "s.yaml",
		"lint: {accept: [{rule: UNKNOWN_COLUMN, file: definitions/mails.sqlx, reason: known}]}")
	dflineage(t, "lint", "dropped.json", "marketing.json", "--settings", settings).succeeds(t)
}

func TestTwoInputsBuildOneTable(t *testing.T) {
	inCompany(t)
	got := dflineage(t, "analyze", "core.json", "edited.json")
	got.succeeds(t, "core.d.users@edited", "TABLE_BUILT_TWICE")
	contains(t, got.stderr, "both core and edited build core.d.users")
}

func TestDiffLooksDownstream(t *testing.T) {
	inCompany(t)
	for _, old := range []string{"core.json", snapshotOf(t, "core.json")} {
		got := dflineage(t, "diff", old, "edited.json", "--downstream", "marketing.json")
		got.succeeds(t, "mails", "  dataform run --actions core.d.users\n"+
			"  dataform run marketing --actions ads.d.audience ads.d.mails\n")
		if got.stderr != "" {
			t.Error(got.stderr)
		}
		for changed, want := range map[string]string{
			"dropped.json": "marketing/definitions/mails.sqlx",
			"renamed.json": "no action builds core.d.users any more",
		} {
			dflineage(t, "diff", old, changed).succeeds(t)
			got := dflineage(t, "diff", old, changed, "--downstream", "marketing.json")
			got.fails(t, exitBreaking)
			contains(t, got.stdout, want)
		}
		dflineage(t, "diff", old, "core.json", "--downstream", "marketing.json", "--fail-on=change").succeeds(t)
	}
	dflineage(t, "diff", "core.json", "edited.json", "--downstream", snapshotOf(t, "marketing.json")).
		fails(t, 1, "stored lineage")
	dflineage(t, "diff", "renamed.json", "renamed.json", "--downstream", "marketing.json").
		fails(t, 0, "marketing.json reads no table that the other repositories build")
}
