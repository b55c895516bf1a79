package lineage_test

import (
	"strings"
	"testing"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/lineagetest"
)

func TestACacheChangesNoResult(t *testing.T) {
	text := func(result *lineage.Result) string {
		var out strings.Builder
		if err := (&lineage.Snapshot{Result: *result}).WriteJSON(&out); err != nil {
			t.Fatal(err)
		}
		return out.String()
	}
	cases := append(lineagetest.ReadCases(t, "diff/testdata/*.sql"), lineagetest.ReadCases(t, "lint/testdata/*.sql")...)
	for _, c := range cases {
		first, last := c.Analyze(t)
		versions, cache := []*lineage.Result{first, last, first}, new(lineage.Cache)
		cached := make([]*lineage.Result, len(versions))
		for i, version := range versions {
			cached[i] = cache.Analyze(version.Inputs())
		}
		for i := range versions { // only now, as a later analysis must not change an earlier result either
			if got, want := text(cached[i]), text(versions[i]); got != want {
				t.Errorf("%s, analysis %d:\n%s\nwant\n%s", c.Name, i+1, got, want)
			}
		}
	}
}
