package explorer

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/dataform"
)

func pageOf(t testing.TB, opts Options, snapshots ...*lineage.Snapshot) []byte {
	t.Helper()
	var page bytes.Buffer
	if err := Write(t.Context(), &page, snapshots, opts); err != nil {
		t.Fatal(err)
	}
	return page.Bytes()
}

func TestSQLOnlyOnRequest(t *testing.T) {
	for _, include := range []bool{false, true} {
		page := pageOf(t, Options{IncludeSQL: include}, shop(), billing(t))
		for _, sql := range []string{"secret of", "price * units", "x * 1.2", `units \u003e 0`, "Größe"} {
			if got := bytes.Contains(page, []byte(sql)); got != include {
				t.Errorf("with IncludeSQL %t, the page has %s: %t", include, sql, got)
			}
		}
	}
}

func TestSQLParts(t *testing.T) {
	got := sqlParts(&dataform.Action{
		Script:      dataform.Script{Pre: []string{" \n", "a"}, Query: "b", Post: []string{"c"}},
		Incremental: dataform.Script{Query: "d"},
	})
	want := []sqlPart{{"preOps[1]", "a"}, {"query", "b"}, {"postOps[0]", "c"}, {"incrementalQuery", "d"}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestTitle(t *testing.T) {
	for want, page := range map[string][]byte{
		"p/eu/shop/prod": pageOf(t, Options{}, shop()),
		"a &lt; b":       pageOf(t, Options{Title: "a < b"}, shop()),
		"Lineage":        pageOf(t, Options{}, shop(), shop()),
	} {
		if !bytes.Contains(page, []byte("<title>"+want+" ")) {
			t.Errorf("the title is not %q", want)
		}
	}
}

func TestSameInputGivesSameBytes(t *testing.T) {
	if !bytes.Equal(pageOf(t, Options{}, shop(), large(20)), pageOf(t, Options{}, shop(), large(20))) {
		t.Error("two pages of one input differ")
	}
}

func TestPageCarriesTheLibraryNotice(t *testing.T) {
	page := string(pageOf(t, Options{}))
	if !strings.Contains(page, "Permission is hereby granted") || strings.Contains(page, "sourceMappingURL") {
		t.Error("want dagre's licence, and no reference to its source map")
	}
}

func TestLargeProjectStaysSmall(t *testing.T) {
	if size := len(pageOf(t, Options{}, large(5000))); size > 6e6 {
		t.Errorf("5,000 actions take %d bytes, want at most 6 MB", size)
	}
}

func TestWriteError(t *testing.T) {
	r, w := io.Pipe()
	if err := r.Close(); err != nil {
		t.Fatal(err)
	}
	if err := Write(t.Context(), w, nil, Options{}); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v, want the writer's error", err)
	}
}

func BenchmarkWrite(b *testing.B) {
	snapshots := []*lineage.Snapshot{large(5000)}
	b.ReportAllocs()
	for b.Loop() {
		if err := Write(b.Context(), io.Discard, snapshots, Options{}); err != nil {
			b.Fatal(err)
		}
	}
}
