package state_test

import (
	"encoding/json"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/dflineage/dflineage/internal/state"
	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/schema"
)

// The file is never regenerated: it stands for what users have stored.
func TestFormatVersion1OpensWhole(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	stored, err := os.ReadFile("testdata/state-v1.json")
	check(err)
	env, err := dataform.ParseEnvironment("acme-shop/us-central1/ecommerce/prod")
	check(err)
	folder := state.NewFolder(t.TempDir())
	check(folder.Put(t.Context(), state.Path(env, "state.json"), stored))

	entry, err := state.New(folder).Read(t.Context(), env)
	check(err)
	again, err := json.Marshal(entry)
	check(err)

	var want, got any
	check(json.Unmarshal(stored, &want))
	check(json.Unmarshal(again, &got))
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-stored +read):\n%s", diff)
	}
}

func TestSchemasOfFormatVersion1Open(t *testing.T) {
	stored, err := os.ReadFile("testdata/schemas-v1.json")
	must(t, err)
	folder := state.NewFolder(t.TempDir())
	must(t, folder.Put(t.Context(), state.Path(prod, "schemas.json"), stored))
	var got map[string]*schema.Table
	must(t, state.New(folder).Load(t.Context(), prod, "schemas.json", &got))
	want := map[string]*schema.Table{"acme.raw.gone": nil, "acme.raw.users": {
		Type: "TABLE", Location: "EU", Description: "People",
		Fields: []schema.Field{{Name: "id", Type: "INT64", Mode: "REQUIRED"}},
	}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-stored +read):\n%s", diff)
	}
}
