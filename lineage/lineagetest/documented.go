package lineagetest

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/dflineage/dflineage/lineage"
)

// CheckDocumented fails unless a Markdown file has a table row for each explanation, word for word.
// The cell that says what the gap may hide can be left out where that is nothing.
func CheckDocumented(t testing.TB, file string, explanations []lineage.Explanation) {
	t.Helper()
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	hides := [...]string{
		lineage.HidesNothing: "nothing", lineage.HidesColumns: "columns", lineage.HidesTables: "tables",
	}
	for _, e := range explanations {
		short := fmt.Sprintf("\n| `%s` | %s | %s |", e.Reason, e.Meaning, e.Remedy)
		full := short + " " + hides[e.Hides] + " |\n"
		isShort := e.Hides == lineage.HidesNothing && strings.Contains(string(text), short+"\n")
		if !isShort && !strings.Contains(string(text), full) {
			t.Errorf("%s lacks the row:%s", file, full)
		}
	}
}
