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

func TestACacheSparesWhatDidNotChange(t *testing.T) {
	first := lineagetest.Analyze("schema t: x, y", "table a: SELECT x FROM d.t", "table b a: SELECT UPPER('b') AS b, x FROM d.a")
	last := lineagetest.Analyze("schema t: x, y", "table a: SELECT y AS x FROM d.t", "table b a: SELECT UPPER('b') AS b, x FROM d.a")
	cache := new(lineage.Cache)
	first, last = cache.Analyze(first.Inputs()), cache.Analyze(last.Inputs())
	isShared := func(i int) bool {
		return &first.Actions[i].Digests[0].Values[0] == &last.Actions[i].Digests[0].Values[0]
	}
	if isShared(0) || !isShared(1) {
		t.Errorf("the edited action is shared: %t, and its reader: %t", isShared(0), isShared(1))
	}
}
