package blindata

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	bt "github.com/dflineage/dflineage/blindata/blindatatest"
	"github.com/dflineage/dflineage/internal/httpclient"
	"github.com/dflineage/dflineage/internal/sink"
	"github.com/dflineage/dflineage/lineage/dataform"
)

// world is a stand-in with what the handlers would keep for the sink.
type world struct {
	*bt.Server
	t         testing.TB
	config    Config
	fewTables int
	tinyPlans bool
	lease     chan struct{}
	transport http.RoundTripper

	mu       sync.Mutex
	memories map[string]json.RawMessage
}

func newWorld(t testing.TB, options bt.Options) *world {
	w := &world{
		Server: bt.New(options), t: t, config: DefaultConfig(),
		lease: make(chan struct{}, 1), memories: map[string]json.RawMessage{},
	}
	w.transport = w.Server
	w.config.URL, w.config.User, w.config.APIKey, w.config.Tenant = w.URL, bt.User, bt.APIKey, bt.Tenant
	return w
}

// scenario runs a test on a clock of its own: as a small environment against a
// plain server, and as a large one, which relies on its cache, against awkward ones.
func scenario(t *testing.T, test func(*testing.T, *world)) {
	t.Helper()
	cascading := bt.Awkward()
	cascading.CascadeDeletes, cascading.IgnoreRepeats, cascading.Pace = true, true, bt.AtOnce
	for _, s := range []struct {
		name      string
		options   bt.Options
		fewTables int
	}{{"small", bt.Options{}, 100}, {"tiny pages", bt.Options{MaxPageSize: 1}, 0}, {"awkward", cascading, 0}} {
		t.Run(s.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				w := newWorld(t, s.options)
				w.fewTables, w.tinyPlans = s.fewTables, s.options.MaxPageSize == 1
				test(t, w)
			})
		})
	}
}

func (w *world) withRepository(ctx context.Context, do func(context.Context) error) error {
	select {
	case w.lease <- struct{}{}:
		defer func() { <-w.lease }()
		return do(ctx)
	case <-time.After(5 * time.Second):
		return sink.ErrBusy
	}
}

// tweak changes a job before it is published.
type tweak func(*sink.Job)

func repair(job *sink.Job)  { job.Repair = true }
func dryRun(job *sink.Job)  { job.DryRun = true }
func amnesia(job *sink.Job) { job.Checkpoint = nil }

// call publishes once. An environment is a release of p/eu/shop, or
// REPOSITORY/RELEASE for the only one of another repository.
func (w *world) call(ctx context.Context, environment string, live *sink.Release, tweaks ...tweak) (sink.Result, error) {
	w.t.Helper()
	s, err := New(w.config, httpclient.Options{Transport: w.transport})
	if err != nil {
		w.t.Fatal(err)
	}
	s.fewTables = w.fewTables
	if w.tinyPlans {
		s.rowsPerPlan = 1
	}
	job := &sink.Job{Deployment: "main", Live: live, Now: time.Now(), WithRepository: w.withRepository}
	job.Environment.Repository = dataform.Repository{Project: "p", Location: "eu", Name: "shop"}
	job.Environment.Name = environment
	if repository, name, ok := strings.Cut(environment, "/"); ok {
		job.Environment.Repository.Name, job.Environment.Name = repository, name
		job.WithRepository = func(ctx context.Context, do func(context.Context) error) error { return do(ctx) }
	}
	w.mu.Lock()
	job.Checkpoint = w.memories[environment]
	w.mu.Unlock()
	for _, change := range tweaks {
		change(job)
	}
	outcome := s.Publish(ctx, job)
	err = outcome.Err
	w.mu.Lock()
	defer w.mu.Unlock()
	if outcome.Checkpoint != nil && ctx.Err() == nil {
		w.memories[environment] = outcome.Checkpoint
	}
	return outcome, err
}

// publish is one call that must succeed and finish.
func (w *world) publish(environment string, live *sink.Release, tweaks ...tweak) sink.Result {
	w.t.Helper()
	outcome, err := w.call(w.t.Context(), environment, live, tweaks...)
	if outcome.Status != sink.Done {
		w.t.Fatalf("publishing %s: status = %v, error = %v", environment, outcome.Status, err)
	}
	return outcome
}

// settle publishes, and then comes back for as long as the sink asks.
func (w *world) settle(environment string, live *sink.Release, tweaks ...tweak) sink.Result {
	w.t.Helper()
	outcome := w.publish(environment, live, tweaks...)
	for visits := 0; !outcome.Revisit.IsZero(); visits++ {
		if visits == 5 {
			w.t.Fatalf("%s never settles: %+v", environment, string(outcome.Statements))
		}
		time.Sleep(time.Until(outcome.Revisit))
		w.Settle()
		outcome = w.publish(environment, live)
	}
	return outcome
}

// wantQuiet checks that nothing is written again, with or without the checkpoint.
func (w *world) wantQuiet(environment string, live *sink.Release) {
	w.t.Helper()
	for _, tweaks := range [][]tweak{nil, {repair}, {amnesia}} {
		w.TakeCounts()
		outcome := w.publish(environment, live, tweaks...)
		if writes := w.TakeCounts().Writes(); len(writes)+len(outcome.Changes) > 0 {
			w.t.Fatalf("publishing %s again wrote %v: %v", environment, writes, outcome.Changes)
		}
	}
}

// twin returns an empty world with the same settings.
func (w *world) twin() *world {
	other := newWorld(w.t, bt.Options{})
	w.Configure(func(o *bt.Options) {
		other.Configure(func(to *bt.Options) { to.IgnoreRepeats = o.IgnoreRepeats })
	})
	other.config = w.config
	return other
}

// contents is the catalog, less what is kept on purpose when its environment moves on.
func (w *world) contents() []string {
	return slices.DeleteFunc(w.Dump(), func(line string) bool {
		return strings.HasPrefix(line, string(bt.Systems)) || strings.HasPrefix(line, string(bt.Suites)) ||
			strings.Contains(line, `"enabled":false`)
	})
}

// wantAsIfOnly compares the catalog with one that has only ever seen these releases.
func (w *world) wantAsIfOnly(releases map[string]*sink.Release) {
	w.t.Helper()
	clean := w.twin()
	for environment, live := range releases {
		clean.settle(environment, live)
	}
	want(w.t, "catalog", w.contents(), clean.contents()...)
}

// edges lists the flows between tables or between fields. Ours between fields end in a star.
func (w *world) edges(fields bool) []string {
	var list []string
	for _, e := range w.Edges() {
		if text := strings.ReplaceAll(" "+e.String(), " p.", " ")[1:]; e.Field == fields {
			if fields && e.Statement == "" {
				text += " *"
			}
			list = append(list, text)
		}
	}
	return list
}

func (w *world) wantTableFlows(flows ...string) {
	w.t.Helper()
	want(w.t, "table flows", w.edges(false), flows...)
}

func (w *world) wantFieldFlows(flows ...string) {
	w.t.Helper()
	want(w.t, "field flows", w.edges(true), flows...)
}

func (w *world) labels(kind bt.Kind) []string {
	var labels []string
	for _, row := range w.Rows(kind) {
		labels = append(labels, w.Label(row.UUID()))
	}
	return labels
}

// row returns a row that must exist.
func (w *world) row(kind bt.Kind, label string) bt.Row {
	w.t.Helper()
	row := w.Find(kind, label)
	if row == nil {
		w.t.Fatalf("no %s %q among %q", kind, label, w.labels(kind))
	}
	return row
}

// edit changes a row as a person would.
func (w *world) edit(kind bt.Kind, label string, members bt.Row) bt.Row {
	w.t.Helper()
	row := w.row(kind, label)
	maps.Copy(row, members)
	return w.Seed(kind, row)
}

// wantMembers checks some members of a row, by their JSON.
func (w *world) wantMembers(kind bt.Kind, label string, members bt.Row) {
	w.t.Helper()
	row := w.row(kind, label)
	for name, value := range members {
		got, _ := json.Marshal(row[name])
		if wanted, _ := json.Marshal(value); string(got) != string(wanted) {
			w.t.Errorf("%s of %s is %s, want %s", name, label, got, wanted)
		}
	}
}

// want compares texts in any order.
func want(t testing.TB, what string, got []string, wanted ...string) {
	t.Helper()
	if diff := cmp.Diff(wanted, got, cmpopts.SortSlices(strings.Compare), cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func wantText(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q lacks %q", text, part)
		}
	}
}

func changes(o sink.Result) (list []string) {
	for _, c := range o.Changes {
		list = append(list, fmt.Sprint(c.Verb, " ", c.Kind, " ", c.Name))
	}
	return list
}

func reasons(o sink.Result) (list []string) {
	for _, g := range o.Gaps {
		list = append(list, string(g.Reason))
	}
	slices.Sort(list)
	return slices.Compact(list)
}

func verdicts(o sink.Result) (list []string) {
	for verdict := range ReadBucketSummary(o.Statements).ByVerdict {
		list = append(list, verdict)
	}
	return list
}
