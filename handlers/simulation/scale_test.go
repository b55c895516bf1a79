package simulation

import (
	"context"
	"flag"
	"fmt"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/dflineage/dflineage/blindata"
	"github.com/dflineage/dflineage/blindata/blindatatest"
	"github.com/dflineage/dflineage/handlers"
	"github.com/dflineage/dflineage/internal/state/statetest"
	"github.com/dflineage/dflineage/lineage/dataform"
)

var actions = flag.Int("actions", 150, "how many actions the large project has")

const latency = 50 * time.Millisecond

func TestEveryEnvironmentOfATickReports(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const repositories, releases = 50, 4
		w := newWorld(t, 1, blindatatest.Options{})
		var stateWrites atomic.Int32
		// The Storage stand-in searches its objects one by one, which is too slow for a thousand.
		w.objects = &statetest.Memory{Intercept: func(_ context.Context, method, _ string, do func() error) error {
			if method != "Get" && method != "List" {
				stateWrites.Add(1)
			}
			return do()
		}}
		w.alter = func(o *handlers.Options) { o.Sinks = o.Sinks[:1] }
		w.sink.Capabilities.ColumnLineage = false // each would list the buckets of all
		for i := range repositories * releases {
			env := dataform.Environment{Repository: repo, Name: fmt.Sprint("release", i%releases)}
			env.Repository.Name = fmt.Sprint("repository", i/releases)
			view := model(dataform.View, target(env.Repository.Name, env.Name), "id",
				target(env.Repository.Name, "source"))
			view.Dependencies = nil
			w.google.Dataform.Release(env, &dataform.Graph{DefaultProject: project, Actions: []*dataform.Action{view}})
		}
		w.setWeather(weather{latency: latency})
		for _, want := range []handlers.Outcome{handlers.Succeeded, handlers.Unchanged} {
			w.blindata.TakeCounts()
			w.google.TakeRequests()
			stateWrites.Store(0)
			w.send(tick)
			reported := map[string]bool{}
			for _, report := range w.drain() {
				if report.Outcome == handlers.Failed {
					t.Fatal(report.Error)
				}
				if report.Outcome == want {
					reported[report.Environment] = true
				}
			}
			if len(reported) != repositories*releases {
				t.Errorf("%d environments reported %s", len(reported), want)
			}
		}
		if edges := w.blindata.Edges(); len(edges) != repositories*releases {
			t.Errorf("%d flows, want one for each environment", len(edges))
		}
		for _, request := range w.google.TakeRequests() {
			if request.Method == "QueryCompilationResultActions" || request.Service == "bigquery" {
				t.Fatalf("a tick with nothing new made the request %v", request)
			}
		}
		if counts := w.blindata.TakeCounts(); counts.Total() > 0 || stateWrites.Load() > 0 {
			t.Errorf("a tick with nothing new wrote state %d times, and asked Blindata for %v",
				stateWrites.Load(), counts)
		}
	})
}

// largeGraph is a tree of views with two columns each.
func largeGraph(size int) *dataform.Graph {
	graph := declarations()
	for i := range size {
		from := sources[0]
		if i > 0 {
			from = target("mart", fmt.Sprint("v", (i-1)/4))
		}
		graph.Actions = append(graph.Actions,
			model(dataform.View, target("mart", fmt.Sprint("v", i)), "id, name", from))
	}
	return graph
}

func TestALargeProjectConvergesAcrossContinuations(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t, 1, blindatatest.Options{})
		w.createSources()
		w.alter = func(o *handlers.Options) { o.Sinks = o.Sinks[:1] }
		w.config.Deadline = max(5*time.Second, time.Duration(*actions)*12*time.Millisecond)
		env, graph := environments[0], largeGraph(*actions)
		w.setWeather(weather{latency: latency})
		release := func(what string) (runs int, last handlers.Report, writes blindatatest.Counts) {
			start := time.Now()
			w.send(fmt.Sprintf(`{"replay": {"scope": %q}}`, env))
			reports := w.drain()
			for i, report := range reports {
				if report.Outcome == handlers.Failed ||
					(report.Outcome == handlers.Continued) != (i < len(reports)-1) ||
					report.Timings["total"] > w.config.Deadline.Milliseconds() {
					t.Fatalf("%s: run %d of %d: %+v", what, i+1, len(reports), report)
				}
			}
			last, counts := reports[len(reports)-1], w.blindata.TakeCounts()
			t.Logf("%s: %d runs in %s; %d requests to Google and %d to Blindata, %d of them writes; last run %v",
				what, len(reports), time.Since(start), len(w.google.TakeRequests()), counts.Total(),
				counts.Writes().Total(), last.Timings)
			return len(reports), last, counts.Writes()
		}

		w.google.Dataform.Release(env, graph)
		runs, report, _ := release("first release")
		if edges := len(w.blindata.Edges()); runs < 3 || edges != 3**actions ||
			blindata.ReadBucketSummary(report.QueryStatements).ByVerdict["COLUMN_LINEAGE"] != *actions {
			t.Errorf("%d runs left %d flows and %+v", runs, edges, report.QueryStatements)
		}
		if _, report, _ := release("same release"); report.Outcome != handlers.Unchanged {
			t.Errorf("the same release gave %+v", report)
		}

		w.config.Deadline = handlers.DefaultConfig().Deadline
		graph = largeGraph(*actions)
		graph.Actions[len(graph.Actions)-1].Script.Query += " WHERE id > 0"
		w.google.Dataform.Release(env, graph)
		if _, _, writes := release("one model changed"); writes.Total() == 0 || writes.Total() > 4 {
			t.Errorf("one changed model gave the writes %v", writes)
		}
	})
}
