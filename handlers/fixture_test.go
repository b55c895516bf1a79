package handlers_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cloudevents/sdk-go/v2/event"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/dflineage/dflineage/handlers"
	"github.com/dflineage/dflineage/internal/state"
	"github.com/dflineage/dflineage/internal/state/statetest"
	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/schema"
)

var (
	repo    = dataform.Repository{Project: "acme-data", Location: "europe-west1", Name: "warehouse"}
	prod    = dataform.Environment{Repository: repo, Name: "prod"}
	staging = dataform.Environment{Repository: repo, Name: "staging"}
)

// fixture is the handlers among fakes, on a fake clock. Its config and options may be changed between runs.
type fixture struct {
	*cloud
	t              *testing.T
	config         handlers.Config
	opts           handlers.Options
	objects        *statetest.Memory
	catalog, other *recorder
	log            bytes.Buffer
}

// scenario runs a test in which prod is released as c1: one view, which copies acme-data.raw.users.
func scenario(t *testing.T, test func(f *fixture)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(time.Date(2026, 12, 1, 0, 0, 0, 0, time.UTC)))
		f := &fixture{
			cloud: &cloud{
				live: map[dataform.Environment]string{}, graphs: map[string]*dataform.Graph{},
				origins: map[string]handlers.Origin{}, tables: map[string]*schema.Table{users: table("id", "name")},
				calls: map[string]int{}, faults: map[string]error{}, before: map[string]func(){},
			},
			t: t, config: handlers.DefaultConfig(), objects: new(statetest.Memory),
			catalog: &recorder{name: "catalog"}, other: &recorder{name: "other"},
		}
		f.config.Groups = map[string]string{"*/*/*/*": ""} // they have tests of their own
		f.objects.Intercept = func(ctx context.Context, method, _ string, do func() error) error {
			if err := f.enter(ctx, "state."+method); err != nil {
				return err
			}
			f.mu.Unlock()
			return do()
		}
		f.opts = handlers.Options{
			Source: f.cloud, Metadata: f.cloud, Queue: f.cloud, Reporter: f.cloud, State: f.objects, Version: "1",
			Sinks:  []handlers.Destination{{Sink: f.catalog}, {Sink: f.other}},
			Logger: slog.New(slog.NewJSONHandler(&f.log, nil)),
		}
		f.release(prod, "c1", views("SELECT * FROM `"+users+"`"))
		test(f)
	})
}

const users = "acme-data.raw.users"

func table(columns ...string) *schema.Table {
	t := &schema.Table{Type: "TABLE", Location: "EU"}
	for _, name := range columns {
		t.Fields = append(t.Fields, schema.Field{Name: name, Type: "STRING"})
	}
	return t
}

// views returns a graph with the views acme-data.mart.v0, v1 and so on.
func views(queries ...string) *dataform.Graph {
	graph := &dataform.Graph{DefaultProject: repo.Project}
	for i, query := range queries {
		target := dataform.Target{Project: repo.Project, Dataset: "mart", Name: fmt.Sprint("v", i)}
		graph.Actions = append(graph.Actions,
			&dataform.Action{Kind: dataform.View, Target: target, CanonicalTarget: target,
				Script: dataform.Script{Query: query}})
	}
	return graph
}

func (f *fixture) release(env dataform.Environment, id string, graph *dataform.Graph) {
	f.live[env], f.graphs[id], f.origins[id] = id, graph, handlers.Origin{ReleaseConfig: env.Name}
}

// invoke starts an invocation a second from now, and returns its id.
func (f *fixture) invoke(compilation string, end dataform.State) string {
	time.Sleep(time.Second)
	inv := dataform.Invocation{ID: fmt.Sprint(time.Now().Unix(), "-x"), CompilationID: compilation, State: end}
	for _, action := range f.graphs[compilation].Actions {
		inv.Actions = append(inv.Actions, dataform.Execution{Target: action.Target, State: dataform.Succeeded})
	}
	f.invocations = append(f.invocations, inv)
	return inv.ID
}

// files is the cloud as a source of files, which has no history.
type files struct{ handlers.Source }

func (files) ReadsFiles() {}

func (f *fixture) useFiles(on bool) {
	if f.opts.Source = f.cloud; on {
		f.opts.Source = files{f.cloud}
	}
}

func (f *fixture) sync(work handlers.Work) (*handlers.Report, error) {
	work.Environment = prod
	return f.handlers().Sync(f.t.Context(), work)
}

// handlers returns those of a new process.
func (f *fixture) handlers() *handlers.Handlers { return handlers.New(f.config, f.opts) }

// process runs one piece of work, and checks its outcome and that the message comes again only if the report says so.
func (f *fixture) process(work handlers.Work, want handlers.Outcome) *handlers.Report {
	f.t.Helper()
	err := f.handlers().Process(f.t.Context(), work)
	f.mu.Lock() // another process may be at work
	report := f.reports[len(f.reports)-1]
	f.mu.Unlock()
	if report.Outcome != want || report.Retry != (err != nil) {
		f.t.Fatalf("want the outcome %s, got the error %v and %s", want, err, asJSON(report))
	}
	return report
}

func (f *fixture) reconcile(want handlers.Outcome) *handlers.Report {
	f.t.Helper()
	return f.process(handlers.Work{Environment: prod}, want)
}

// takeQueue returns the names of the environments that work was queued for.
func (f *fixture) takeQueue() (names []string) {
	for _, work := range f.queue {
		names = append(names, strings.TrimPrefix(work.Environment.String(), repo.String()+"/"))
	}
	f.queue = nil
	return names
}

func (f *fixture) stored() []string {
	names, _ := f.objects.List(f.t.Context(), "environments/")
	for i := range names {
		names[i] = strings.TrimPrefix(names[i], state.Path(prod, ""))
	}
	return names
}

func (f *fixture) snapshot() *lineage.Snapshot {
	f.t.Helper()
	text, _, err := f.objects.Get(f.t.Context(), state.Path(prod, "lineage.json"))
	must(f.t, err)
	snapshot, err := lineage.ReadSnapshot(text)
	must(f.t, err)
	return snapshot
}

func (f *fixture) equal(what string, got, want any) {
	f.t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		f.t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func asJSON(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

// pushed returns the event in which Pub/Sub delivers a message.
func pushed(message string) event.Event {
	return cloudEvent("google.cloud.pubsub.topic.v1.messagePublished", asJSON(map[string]any{
		"message": map[string]any{"data": []byte(message), "messageId": "1", "message_id": "1"},
	}))
}

func cloudEvent(kind, data string) event.Event {
	e := event.New()
	e.SetID("1")
	e.SetType(kind)
	e.DataEncoded = []byte(data)
	return e
}
