package lineage_test

import (
	"bytes"
	"encoding/json"
	"testing"

	"github.com/dflineage/dflineage/internal/benchmark/synthetic"
	"github.com/dflineage/dflineage/lineage"
)

func TestAStreamReadsAsTheWholeTextDoes(t *testing.T) {
	project := synthetic.Generate(60, 1)
	var written, indented, compact bytes.Buffer
	snapshot := lineage.Snapshot{Result: *lineage.Analyze(project.Graph(), project.Sources())}
	for _, err := range []error{
		snapshot.WriteJSON(&written),
		json.Indent(&indented, written.Bytes(), "", " "),
		json.Compact(&compact, written.Bytes()),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	like := lineage.Analyze(project.Split(2)[1].Graph(), nil) // it has some of the same, and some that differ
	for name, text := range map[string][]byte{
		"as written": written.Bytes(), "indented": indented.Bytes(), "compact": compact.Bytes(),
		"with CRLF": bytes.ReplaceAll(written.Bytes(), []byte("\n"), []byte("\r\n")),
	} {
		var again bytes.Buffer
		read, err := (&lineage.SnapshotReader{Like: like}).Read(bytes.NewReader(text))
		if err != nil || read.WriteJSON(&again) != nil || !bytes.Equal(again.Bytes(), written.Bytes()) {
			t.Errorf("%s: it reads as another snapshot, with the error %v", name, err)
		}
		for cut := 1; cut < 20; cut++ {
			if _, err := new(lineage.SnapshotReader).Read(bytes.NewReader(text[:len(text)*cut/20])); err == nil {
				t.Errorf("%s: %d twentieths pass for a snapshot", name, cut)
			}
		}
	}
}
