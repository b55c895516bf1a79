package diff_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/diff"
	"github.com/dflineage/dflineage/lineage/lineagetest"
)

func affected(report *diff.Report) (names []string) {
	for _, a := range report.Affected {
		names = append(names, short(lineage.Column{Table: a.Table, Column: strings.ToLower(a.Column)}.String()))
	}
	slices.Sort(names)
	return names
}

func TestCases(t *testing.T) {
	for _, c := range lineagetest.ReadCases(t, "testdata/*.sql") {
		t.Run(c.Name, func(t *testing.T) {
			before, after := c.Analyze(t)
			expected := map[string]string{"breaks": "none"}
			for _, e := range c.Expected {
				expected[e.Word] = e.Text
			}
			// Stored lineage must give the same answers.
			for _, old := range []*lineage.Result{before, lineagetest.Stored(t, before)} {
				report := diff.Compare(old, after, diff.Options{})
				got := map[string][]string{"affects": affected(report)}
				for _, b := range report.Breaking {
					got["breaks"] = append(got["breaks"], short(b.Action))
				}
				for _, table := range report.FullRefresh {
					got["refresh"] = append(got["refresh"], short(table))
				}
				for word, text := range expected {
					if want := lineagetest.Items(text); !slices.Equal(slices.Compact(got[word]), want) {
						t.Errorf("%s %v, want %v", word, got[word], want)
					}
				}
			}
		})
	}
}
