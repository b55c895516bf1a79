package openlineage

import (
	"bytes"
	"net/http"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/dflineage/dflineage/internal/emit/emittest"
	"github.com/dflineage/dflineage/internal/sink"
	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/schema"
)

func TestReleaseGivesAJobForEachOutput(t *testing.T) {
	c, env := start(t, Config{APIKey: "key\n"}, emittest.Shop().Release())
	outcome := env.Publish(t)
	events := c.expect(t,
		"release table: users > table", "release table.writes.audit: orders > audit", "release view: table > view",
		"release incremental: orders > incremental", "release creates: orders > creates",
		"release graph: users > graph",
		"release logs.writes.user_log: users > user_log", "release logs.writes.order_log: orders > order_log",
		"release preparation: orders > preparation")
	if len(outcome.Changes) != len(events) {
		t.Errorf("%d changes for %d events", len(outcome.Changes), len(events))
	}
	e := events["release table: users > table"]
	const fields = `[{"name":"id","type":"INT64"},{"name":"address","type":"STRUCT"},` +
		`{"name":"address.town","type":"STRING"},{"name":"tags","type":"ARRAY<STRING>"}]`
	if d := e.Outputs[0]; d.Namespace != "bigquery" || string(d.Facets.Schema.Fields) != fields {
		t.Errorf("%s %s has the fields %s", d.Namespace, d.Name, d.Facets.Schema.Fields)
	}
	if e.Job.Namespace != "dataform" || e.Outputs[0].Facets.Documentation.Description != "Everyone." {
		t.Errorf("got %s", e.text)
	}
	if got := e.header.Get("Authorization"); got != "Bearer key" {
		t.Errorf("Authorization: %s", got)
	}
}

func TestOnlyChangesAreSentAgain(t *testing.T) {
	c, env := started(t, emittest.Shop().Release())
	env.Publish(t)
	c.expect(t)

	changed := emittest.Shop()
	changed.Add(dataform.View, "view", "SELECT id FROM p.d.orders", "orders")
	env.Live = changed.Release()
	if changes := env.Publish(t).Changes; len(changes) != 1 || changes[0].Verb != sink.Update {
		t.Errorf("changes: %v", changes)
	}
	c.expect(t, "release view: orders > view")

	env.Repair = true
	env.Publish(t)
	const jobs = 9
	if n := len(c.take()); n != jobs {
		t.Errorf("a repair sent %d events", n)
	}

	other, elsewhere := start(t, Config{}, env.Live)
	elsewhere.Checkpoint = env.Checkpoint
	elsewhere.Publish(t)
	if n := len(other.take()); n != jobs {
		t.Errorf("a new server got %d events", n)
	}
}

func TestEachChangeOfAnEventIsNoticed(t *testing.T) {
	const view = "release view: table > view"
	for name, test := range map[string]struct {
		change func(*emittest.Project, *dataform.Action)
		want   []string
	}{
		"description": {func(_ *emittest.Project, a *dataform.Action) { a.Description = "New." }, []string{view}},
		"column description": {func(_ *emittest.Project, a *dataform.Action) {
			a.ColumnDescriptions = map[string]string{"town": "New."}
		}, []string{view}},
		"row flow": {func(_ *emittest.Project, a *dataform.Action) {
			a.Script.Query += " WHERE id > 0"
		}, []string{view}},
		"source's schema": {func(p *emittest.Project, _ *dataform.Action) {
			users := p.Catalog.Tables["p.d.users"]
			users.Fields = append(users.Fields, schema.Field{Name: "unread", Type: "DATE"})
		}, []string{"release graph: users > graph"}},
		"comment": {func(_ *emittest.Project, a *dataform.Action) { a.Script.Query += " -- no change" }, nil},
	} {
		t.Run(name, func(t *testing.T) {
			c, env := started(t, emittest.Shop().Release())
			shop := emittest.Shop()
			const query = "SELECT UPPER(address.town) AS town FROM p.d.table"
			test.change(shop, shop.Add(dataform.View, "view", query, "table"))
			env.Live = shop.Release()
			env.Publish(t)
			c.expect(t, test.want...)
		})
	}
}

func TestWithdrawal(t *testing.T) {
	c, env := started(t, emittest.Shop().Release())
	broken := emittest.Shop().Remove("view", "logs")
	broken.Graph.Errors = []dataform.CompilationError{{File: "view.sqlx"}}
	env.Live = broken.Release()
	env.Publish(t)
	c.expect(t)

	env.Live = emittest.Shop().Remove("view", "logs").Release()
	env.Publish(t)
	c.expect(t, "release view", "release logs.writes.user_log", "release logs.writes.order_log")

	env.Live = nil
	if n := len(env.Publish(t).Changes); n != 6 {
		t.Errorf("deleting the environment withdrew %d jobs", n)
	}
	c.take()
	env.Publish(t)
	c.expect(t)
}

func TestUnreadableMetadataTakesNothingAway(t *testing.T) {
	c, env := started(t, emittest.Chain(1, 2).Release())
	blind := emittest.Chain(1, 2)
	blind.Catalog.Tables["p.d.t0"] = &schema.Table{Unreadable: true}
	env.Live = blind.Release()
	env.Publish(t)
	c.expect(t)

	blind.Add(dataform.Table, "t1", "SELECT c1 FROM p.d.t0", "t0")
	env.Live = blind.Release()
	env.Publish(t)
	c.expect(t, "release t1~pending: t0 > t1")

	blind.Catalog = emittest.Chain(1, 2).Catalog
	env.Live = blind.Release()
	env.Publish(t)
	c.expect(t, "release t1: t0 > t1", "release t1~pending")
}

func TestDryRunSendsAndKeepsNothing(t *testing.T) {
	c, env := start(t, Config{}, emittest.Chain(2, 1).Release())
	env.DryRun = true
	env.Invoke(env.Live, dataform.Succeeded)
	outcome := env.Publish(t)
	c.expect(t)
	if len(outcome.Changes) != 5 || outcome.Checkpoint != nil || outcome.Recorded != nil {
		t.Errorf("got %+v", outcome)
	}
}

func TestOutOfTimeGoesOnWhereItStopped(t *testing.T) {
	path := filepath.Join(t.TempDir(), "events.jsonl")
	s := mustNew(t, Config{File: path}, nil)
	env := emittest.NewEnvironment(s, emittest.Chain(5, 1).Release())
	env.Invoke(env.Live, dataform.Succeeded)
	var changes []sink.Change
	const wantCalls = 5 + 1 + 5 + 1
	for calls := 1; ; calls++ {
		job := env.Job
		job.OnProgress = func(string, int, int) { // time runs out with the first thing that is sent
			if text, _ := os.ReadFile(path); bytes.Count(text, []byte("\n")) >= calls+max(0, calls-7) {
				job.StopBy = time.Unix(1, 0)
			}
		}
		result := s.Publish(t.Context(), &job)
		env.Checkpoint, changes = result.Checkpoint, append(changes, result.Changes...)
		if result.Status == sink.Done && calls == wantCalls && len(result.Recorded) == 1 {
			break
		}
		if result.Status != sink.Unfinished || calls == wantCalls || result.Recorded != nil {
			t.Fatalf("call %d: %+v", calls, result)
		}
	}
	if len(changes) != 5+1+5 || len(lines(t, path)) != 5+2+2*5 {
		t.Errorf("%d lines from the changes %v", len(lines(t, path)), changes)
	}
}

func BenchmarkPublish(b *testing.B) {
	for name, project := range emittest.Projects(b) {
		env := emittest.NewEnvironment(mustNew(b, Config{File: os.DevNull}, nil), project.Release())
		b.Run(filepath.Base(name)+"/first", func(b *testing.B) {
			for b.Loop() {
				env.Checkpoint = nil
				env.Publish(b)
			}
			env.Checkpoint = nil
			env.ReportHeld(b)
		})
		b.Run(filepath.Base(name)+"/unchanged", func(b *testing.B) {
			env.Publish(b)
			for b.Loop() {
				env.Publish(b)
			}
			b.ReportMetric(float64(len(env.Checkpoint)), "checkpoint-B")
		})
		b.Run(filepath.Base(name)+"/run", func(b *testing.B) {
			for b.Loop() {
				env.Invoke(env.Live, dataform.Succeeded)
				env.Publish(b)
			}
		})
	}
}

// BenchmarkShapes publishes the shapes of project that cost most, and reports the bytes that were sent.
func BenchmarkShapes(b *testing.B) {
	for _, shape := range []struct {
		name    string
		project *emittest.Project
	}{
		{"5000 readers of 2000 columns", readers(5000, 2000)},
		{"script of 1000", script(1000)},
		{"script of 4000", script(4000)},
	} {
		b.Run(shape.name, func(b *testing.B) {
			var sent atomic.Int64
			count := roundTripFunc(func(r *http.Request) (*http.Response, error) {
				sent.Add(r.ContentLength)
				return &http.Response{StatusCode: http.StatusCreated, Body: http.NoBody}, nil
			})
			s := mustNew(b, Config{URL: "https://marquez.example"}, count)
			env := emittest.NewEnvironment(s, shape.project.Release())
			for b.Loop() {
				env.Checkpoint = nil
				env.Publish(b)
			}
			b.ReportMetric(float64(sent.Load())/float64(b.N), "sent-B/op")
		})
	}
}
