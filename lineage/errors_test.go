package lineage_test

import (
	"bytes"
	"testing"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/lineagetest"
	"github.com/dflineage/dflineage/lineage/resolve"
)

func TestErrorsAreStoredAndKnownAgainWhenLinesMove(t *testing.T) {
	var stored bytes.Buffer
	before := lineage.Snapshot{Result: *lineagetest.Analyze("table t: SELECT 1 + 1")}
	if err := before.WriteJSON(&stored); err != nil {
		t.Fatal(err)
	}
	read, err := lineage.ReadSnapshot(stored.Bytes())
	if err != nil {
		t.Fatal(err)
	}
	old, moved := read.Actions[0].Errors, lineagetest.Analyze("table t: \n\nSELECT 1 + 1").Actions[0].Errors
	if len(old) != 1 || len(moved) != 1 {
		t.Fatalf("got %v and %v, want one error each", old, moved)
	}
	if old[0].Code != resolve.UnnamedColumn || old[0].Line != 1 || moved[0].Line != 3 || !old[0].Same(moved[0]) {
		t.Errorf("got %+v and %+v, want one unnamed column on lines 1 and 3", old[0], moved[0])
	}
}
