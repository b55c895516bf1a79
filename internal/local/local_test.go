package local

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"

	"github.com/dflineage/dflineage/handlers"
	"github.com/dflineage/dflineage/internal/errclass"
	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/schema"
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
	if got, err := graphs.ReleaseConfigs(t.Context(), prod.Repository); err != nil || fmt.Sprint(got) != "[prod]" {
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

func TestALinkToNothingIsNoDeletedEnvironment(t *testing.T) {
	for _, link := range []string{"p/eu/r/prod.json", "p/eu/r", "p"} {
		graphs := Graphs{Dir: fstest.MapFS{link: {Mode: fs.ModeSymlink, Data: []byte("unmounted")}}}
		_, err := graphs.Live(t.Context(), prod)
		if !errors.Is(err, errclass.ErrSetup) || errors.Is(err, errclass.ErrNotFound) ||
			!strings.Contains(err.Error(), link+" is a link") {
			t.Errorf("%s: got %v", link, err)
		}
	}
}

func TestSchemasGivesOnlyWhatIsAskedForAndItsShards(t *testing.T) {
	known := &schema.Catalog{Tables: map[string]*schema.Table{"p.d.a": {}, "p.d.b": {}, "p.d.events_1": {}}}
	catalog := &schema.Catalog{Tables: map[string]*schema.Table{}}
	err := Known(known).Fill(t.Context(), catalog, []string{"p.d.a", "p.d.events_*", "p.d.none"}, nil)
	if got := fmt.Sprint(slices.Sorted(maps.Keys(catalog.Tables))); err != nil ||
		got != "[p.d.a p.d.events_* p.d.events_1 p.d.none]" {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestAQueueFinishesContinuationsBesideAFailure(t *testing.T) {
	var (
		q        queue
		finished atomic.Int32
	)
	down := errors.New("down")
	q.process = func(work handlers.Work) error {
		switch {
		case work.Force:
			return down
		case work.DryRun:
			panic("SELECT secret")
		case work.Trigger == "":
			return q.Enqueue(t.Context(), handlers.Work{Trigger: handlers.ByContinuation})
		}
		finished.Add(1)
		return nil
	}
	err := q.Enqueue(t.Context(),
		handlers.Work{Force: true}, handlers.Work{DryRun: true}, handlers.Work{}, handlers.Work{})
	if err = errors.Join(err, q.wait()); !errors.Is(err, down) || finished.Load() != 2 {
		t.Errorf("got %v, and %d continuations", err, finished.Load())
	}
}

func TestTheSchedulerMergesAndBoundsWork(t *testing.T) {
	for name, test := range map[string]struct {
		environments   int
		weight         int64
		takes          time.Duration
		runs, together int
	}{
		"duplicates":               {1, 0, time.Second, 2, 1},
		"duplicates of a long run": {1, 0, time.Hour, 2, 2},
		"quick environments":       {16, 0, time.Millisecond, 16, maxStarting},
		"slow environments":        {16, 0, time.Hour, 16, 16},
		"large environments":       {16, maxWeight / 3, time.Second, 16, 3},
		"huge environments":        {16, 2 * maxWeight, time.Second, 16, 2},
	} {
		synctest.Test(t, func(t *testing.T) {
			var (
				s                       scheduler
				events                  sync.WaitGroup
				mu                      sync.Mutex
				runs, running, together int
			)
			count := func(n int) {
				mu.Lock()
				defer mu.Unlock()
				runs, running = runs+max(n, 0), running+n
				together = max(together, running)
			}
			for i := range 16 {
				work := handlers.Work{Environment: dataform.Environment{Name: fmt.Sprint(i % test.environments)}}
				events.Go(func() {
					_ = s.do(t.Context(), work, test.weight, func() error {
						count(1)
						time.Sleep(test.takes)
						count(-1)
						return nil
					})
				})
				synctest.Wait()
			}
			if events.Wait(); runs != test.runs || together != test.together {
				t.Errorf("%s: %d runs, %d of them at once", name, runs, together)
			}
		})
	}
}
