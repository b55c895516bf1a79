package lineage_test

import (
	"os"
	"regexp"
	"testing"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/lineagetest"
)

func TestExplanationsAreThoseOfTheManual(t *testing.T) {
	const manual = "../docs/gaps.md"
	lineagetest.CheckDocumented(t, manual, lineage.Explanations)

	text, err := os.ReadFile(manual)
	if err != nil {
		t.Fatal(err)
	}
	rows := regexp.MustCompile("(?m)^\\| `(\\w+)` .*\\| (columns|tables) \\|$").FindAllSubmatch(text, -1)
	for _, row := range rows {
		if lineage.Explain(lineage.Reason(row[1])).Hides == lineage.HidesNothing {
			t.Errorf("the manual says that %s may hide %s, and no explanation does", row[1], row[2])
		}
	}
	if len(rows) == 0 {
		t.Error("the manual has no gap that hides lineage")
	}
}
