package openlineage

import (
	"os"
	"path/filepath"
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
		"job table: users > table", "job table.writes.audit: orders > audit", "job view: table > view",
		"job incremental: orders > incremental", "job creates: orders > creates", "job graph: users > graph",
		"job logs.writes.user_log: users > user_log", "job logs.writes.order_log: orders > order_log",
		"job preparation: orders > preparation")
	if len(outcome.Changes) != len(events) {
		t.Errorf("%d changes for %d events", len(outcome.Changes), len(events))
	}
	e := events["job table: users > table"]
	const fields = `[{"name":"id","type":"INT64","ordinal_position":1},` +
		`{"name":"address","type":"STRUCT","ordinal_position":2,` +
		`"fields":[{"name":"town","type":"STRING","ordinal_position":1}]},` +
		`{"name":"tags","type":"ARRAY<STRING>","ordinal_position":3}]`
	for _, d := range []receivedDataset{e.Inputs[0], e.Outputs[0]} {
		if d.Namespace != "bigquery" || string(d.Facets.Schema.Fields) != fields {
			t.Errorf("%s %s has the fields %s", d.Namespace, d.Name, d.Facets.Schema.Fields)
		}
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
	c.expect(t, "job view: orders > view")

	env.Repair = true
	env.Publish(t)
	const jobs, tablesOfOthers = 9, 3
	if n := len(c.take()); n != jobs+tablesOfOthers {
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
	const view = "job view: table > view"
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
		}, []string{
			"job table: users > table", "job graph: users > graph", "job logs.writes.user_log: users > user_log",
		}},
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
	events := c.expect(t, "job view", "OTHER view", "dataset view",
		"job logs.writes.user_log", "OTHER logs.writes.user_log", "dataset user_log",
		"job logs.writes.order_log", "OTHER logs.writes.order_log", "dataset order_log")
	if !events["dataset view"].Dataset.Facets.ColumnLineage.Deleted {
		t.Error("the view keeps its column lineage")
	}

	env.Live = nil
	if n := len(env.Publish(t).Changes); n != 2*6 {
		t.Errorf("deleting the environment withdrew %d jobs and datasets", n)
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
	c.expect(t, "job t1: t0 > t1")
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

func TestRunEventsOnly(t *testing.T) {
	c, env := start(t, Config{RunEventsOnly: true}, emittest.Chain(1, 1).Release())
	env.Invoke(env.Live, dataform.Succeeded)
	env.Publish(t)
	c.expect(t, "START prod", "START t1", "COMPLETE t1: t0 > t1", "COMPLETE prod")
	env.Live = nil
	env.Publish(t)
	c.expect(t, "OTHER t1")
}

func TestOutOfTimeGoesOnWhereItStopped(t *testing.T) {
	path := filepath.Join(t.TempDir(), "events.jsonl")
	s := mustNew(t, Config{File: path})
	env := emittest.NewEnvironment(s, emittest.Chain(5, 1).Release())
	env.Invoke(env.Live, dataform.Succeeded)
	var changes []sink.Change
	for calls := 1; ; calls++ {
		job := env.Job
		job.OnProgress = func(string, int, int) { // time runs out with the first thing that is sent
			if len(lines(t, path)) > 0 && calls < 5 {
				job.StopBy = time.Unix(1, 0)
			}
		}
		outcome := s.Publish(t.Context(), &job)
		err := outcome.Err
		if err != nil || (outcome.Status == sink.Unfinished) != (calls < 5) || (len(outcome.Recorded) == 1) != (calls == 5) {
			t.Fatalf("call %d: %+v, %v", calls, outcome, err)
		}
		env.Checkpoint, changes = outcome.Checkpoint, append(changes, outcome.Changes...)
		if outcome.Status != sink.Unfinished {
			break
		}
	}
	if len(changes) != 5+1+5 || len(lines(t, path)) != 2*5+2+5 {
		t.Errorf("%d lines from the changes %v", len(lines(t, path)), changes)
	}
}

func BenchmarkPublish(b *testing.B) {
	for name, project := range emittest.Projects(b) {
		env := emittest.NewEnvironment(mustNew(b, Config{File: os.DevNull}), project.Release())
		b.Run(filepath.Base(name)+"/first", func(b *testing.B) {
			for b.Loop() {
				env.Checkpoint = nil
				env.Publish(b)
			}
		})
		b.Run(filepath.Base(name)+"/unchanged", func(b *testing.B) {
			env.Publish(b)
			for b.Loop() {
				env.Publish(b)
			}
			b.ReportMetric(float64(len(env.Checkpoint)), "memory-bytes")
		})
		b.Run(filepath.Base(name)+"/run", func(b *testing.B) {
			for b.Loop() {
				env.Invoke(env.Live, dataform.Succeeded)
				env.Publish(b)
			}
		})
	}
}
