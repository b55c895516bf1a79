package lineagetest

import (
	"bytes"
	"testing"

	"github.com/dflineage/dflineage/lineage"
)

// Stored returns a result as it is read back from a snapshot, which holds no SQL.
func Stored(t testing.TB, result *lineage.Result) *lineage.Result {
	t.Helper()
	var text bytes.Buffer
	if err := (&lineage.Snapshot{Result: *result}).WriteJSON(&text); err != nil {
		t.Fatal(err)
	}
	snapshot, err := lineage.ReadSnapshot(text.Bytes())
	if err != nil {
		t.Fatal(err)
	}
	return &snapshot.Result
}
