package local

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/dflineage/dflineage/handlers"
	"github.com/dflineage/dflineage/internal/errclass"
	"github.com/dflineage/dflineage/lineage/dataform"
)

var prod = dataform.Environment{Repository: dataform.Repository{Project: "p", Location: "eu", Name: "r"}, Name: "prod"}

func TestGraphsListsOnlyWhatCanBeAnEnvironment(t *testing.T) {
	graphs := Graphs{Dir: fstest.MapFS{
		"p/eu/r/prod.json": {}, "p/eu/r/prod (copy).json": {}, "p/eu/r/.prod.json": {}, "p/eu/r/notes.txt": {},
		"p/us/s/dev.json": {}, "q/eu/t/dev.json": {}, "README": {}, ".git/a/b/c": {}, "p/eu/New folder/x.json": {},
	}}
	for _, tc := range [][3]string{
		{"", "", "[p/eu/r p/us/s q/eu/t]"}, {"p", "", "[p/eu/r p/us/s]"},
		{"", "eu", "[p/eu/r q/eu/t]"}, {"p", "us", "[p/us/s]"},
	} {
		if got, err := graphs.Repositories(t.Context(), tc[0], tc[1]); err != nil || fmt.Sprint(got) != tc[2] {
			t.Errorf("repositories of %q in %q: got %v, %v", tc[0], tc[1], got, err)
		}
	}
	if _, err := graphs.Repositories(t.Context(), "q", "us"); !errors.Is(err, errclass.ErrNotFound) {
		t.Errorf("a missing location: got %v", err)
	}
	if got, err := graphs.Releases(t.Context(), prod.Repository); err != nil || fmt.Sprint(got) != "[prod]" {
		t.Errorf("releases: got %v, %v", got, err)
	}
}

func TestGraphsTellsABadFileFromAMissingOne(t *testing.T) {
	file := &fstest.MapFile{Data: []byte(`{"projectConfig": {`)}
	files := fstest.MapFS{"p/eu/r/prod.json": file}
	graphs := Graphs{Dir: files}
	live, err := graphs.Live(t.Context(), prod)
	if err != nil {
		t.Fatal(err)
	}
	_, _, err = graphs.Graph(t.Context(), prod, live)
	if !errors.Is(err, errclass.ErrInvalid) || !strings.Contains(err.Error(), "p/eu/r/prod.json: it is truncated") {
		t.Errorf("a truncated file: got %v", err)
	}

	file.Data = append(file.Data, "}}"...)
	if _, _, err := graphs.Graph(t.Context(), prod, live); err == nil || errors.Is(err, errclass.ErrInvalid) {
		t.Errorf("a file that was still being written should be tried again: got %v", err)
	}

	clear(files)
	if _, err := graphs.Live(t.Context(), prod); !errors.Is(err, errclass.ErrNotFound) {
		t.Errorf("a removed file: got %v", err)
	}
	unmounted := Graphs{Dir: os.DirFS(filepath.Join(t.TempDir(), "gone"))}
	if _, err := unmounted.Live(t.Context(), prod); err == nil || errors.Is(err, errclass.ErrNotFound) {
		t.Errorf("a missing folder must not read as a deleted environment: got %v", err)
	}
}

func TestDrainFinishesContinuationsBesideAFailure(t *testing.T) {
	var queue Queue
	var finished atomic.Int32
	down := errors.New("down")
	if err := queue.Enqueue(t.Context(), handlers.Work{Force: true}, handlers.Work{}, handlers.Work{}); err != nil {
		t.Fatal(err)
	}
	err := queue.Drain(t.Context(), func(ctx context.Context, work handlers.Work) error {
		switch {
		case work.Force:
			return down
		case work.Trigger == "":
			return queue.Enqueue(ctx, handlers.Work{Trigger: handlers.ByContinuation})
		}
		finished.Add(1)
		return nil
	})
	if !errors.Is(err, down) || finished.Load() != 2 {
		t.Errorf("got %v, and %d continuations", err, finished.Load())
	}
}
