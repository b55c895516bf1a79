// Package emittest gives the tests of the sinks a project with every kind of action,
// and calls a sink as a reconciliation does.
package emittest

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/dflineage/dflineage/internal/sink"
	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/schema"
)

// Secret stands in the project's SQL and in the text of each failure.
const Secret = "hunter2"

// Project is a graph and what BigQuery knows of its tables.
type Project struct {
	Graph   *dataform.Graph
	Catalog *schema.Catalog
}

func newProject() *Project {
	return &Project{&dataform.Graph{DefaultProject: "p"}, &schema.Catalog{Tables: map[string]*schema.Table{}}}
}

// At returns the target of a name in the dataset p.d.
func At(name string) dataform.Target { return dataform.Target{Project: "p", Dataset: "d", Name: name} }

// Shop returns a project with an action of each kind, named after it.
func Shop() *Project {
	p := newProject()
	p.Graph.DefaultLocation = "EU"
	id := schema.Field{Name: "id", Type: "INT64"}
	address := schema.Field{Name: "address", Type: "STRUCT", Fields: []schema.Field{{Name: "town", Type: "STRING"}}}
	p.Declare("users", id, address, schema.Field{Name: "tags", Type: "STRING", Mode: schema.Repeated})
	p.Declare("orders", id)
	for _, name := range []string{"audit", "user_log", "order_log"} {
		p.Catalog.Tables["p.d."+name] = &schema.Table{Fields: []schema.Field{id}}
	}
	table := p.Add(dataform.Table, "table",
		"SELECT id, address, tags FROM p.d.users WHERE address.town != '"+Secret+"'", "users")
	table.Description = "Everyone."
	table.Script.Post = []string{"INSERT INTO p.d.audit (id) SELECT id FROM p.d.orders"}
	p.Add(dataform.View, "view", "SELECT UPPER(address.town) AS town FROM p.d.table", "table")
	incremental := p.Add(dataform.IncrementalTable, "incremental", "SELECT id FROM p.d.orders", "orders")
	incremental.Incremental = incremental.Script
	p.Add(dataform.Assertion, "assertion", "SELECT id FROM p.d.table WHERE id IS NULL", "table")
	p.Add(dataform.Operations, "creates",
		"CREATE TABLE p.d.creates AS SELECT id FROM p.d.orders", "orders").HasOutput = true
	p.Add(dataform.Operations, "logs", "INSERT INTO p.d.user_log (id) SELECT id FROM p.d.users;"+
		"INSERT INTO p.d.order_log (id) SELECT id FROM p.d.orders", "users", "orders")
	p.Add(dataform.Operations, "routine", "CREATE FUNCTION p.d.routine(x INT64) AS (x + 1)").HasOutput = true
	p.Add(dataform.PropertyGraph, "graph", "", "users")
	p.Add(dataform.DataPreparation, "preparation", "SELECT id FROM p.d.orders", "orders")
	p.Add(dataform.UnitTest, "unit_test", "SELECT id FROM p.d.users", "users")
	p.Add(dataform.Notebook, "notebook", "", "users")
	p.Add(dataform.Table, "disabled", "SELECT id FROM p.d.users", "users").Disabled = true
	return p
}

// Declare adds a source table.
func (p *Project) Declare(name string, fields ...schema.Field) {
	p.Add(dataform.Declaration, name, "")
	p.Catalog.Tables["p.d."+name] = &schema.Table{Fields: fields}
}

// Add adds an action, in place of any of that name.
func (p *Project) Add(kind dataform.Kind, name, sql string, dependencies ...string) *dataform.Action {
	action := &dataform.Action{Kind: kind, Target: At(name), CanonicalTarget: At(name), File: name + ".sqlx"}
	if kind == dataform.Operations {
		action.Queries = []string{sql}
	} else {
		action.Script.Query = sql
	}
	for _, dependency := range dependencies {
		action.Dependencies = append(action.Dependencies, At(dependency))
	}
	p.Remove(name)
	p.Graph.Actions = append(p.Graph.Actions, action)
	return action
}

// Remove takes actions out.
func (p *Project) Remove(names ...string) *Project {
	p.Graph.Actions = slices.DeleteFunc(p.Graph.Actions, func(a *dataform.Action) bool {
		return slices.Contains(names, a.Target.Name)
	})
	return p
}

// Chain returns a project of n tables with the given number of columns, each a copy of the one before.
func Chain(n, columns int) *Project {
	p := newProject()
	fields := make([]schema.Field, columns)
	for i := range fields {
		fields[i] = schema.Field{Name: fmt.Sprint("c", i), Type: "INT64"}
	}
	p.Declare("t0", fields...)
	for i := range n {
		from := fmt.Sprint("t", i)
		p.Add(dataform.Table, fmt.Sprint("t", i+1), "SELECT * FROM p.d."+from, from)
	}
	return p
}

// Release analyzes the project.
func (p *Project) Release() *sink.Release {
	return &sink.Release{
		Compilation: dataform.Compilation{ID: "compilation"},
		Graph:       p.Graph,
		Lineage:     lineage.Analyze(p.Graph, p.Catalog),
	}
}

// Environment keeps a sink's checkpoint from one call to the next.
type Environment struct {
	Sink sink.Sink
	// Job is what the next call gets. Its Invocations stay until they are recorded.
	sink.Job
}

// NewEnvironment returns the environment p/eu/repo/prod, with a live release.
func NewEnvironment(s sink.Sink, live *sink.Release) *Environment {
	repository := dataform.Repository{Project: "p", Location: "eu", Name: "repo"}
	return &Environment{Sink: s, Job: sink.Job{
		Deployment: "test", Live: live, Now: time.Date(2027, 1, 5, 12, 0, 0, 0, time.UTC),
		Environment: dataform.Environment{Repository: repository, Name: "prod"},
	}}
}

// Invoke adds an invocation of the release that has just ended, in which each named action
// ended in the state. With no names, every action did.
func (e *Environment) Invoke(release *sink.Release, state dataform.State, names ...string) *sink.Invocation {
	e.Now = e.Now.Add(time.Hour)
	start, end := e.Now.Add(-2*time.Minute), e.Now.Add(-time.Minute)
	run := sink.Invocation{Release: func(context.Context) (*sink.Release, error) { return release, nil }}
	run.Invocation = dataform.Invocation{ID: fmt.Sprint(start.Unix(), "-1"), State: state, Start: start, End: end}
	for _, action := range release.Graph.Actions {
		if len(names) > 0 && !slices.Contains(names, action.Target.Name) {
			continue
		}
		execution := dataform.Execution{
			Target: action.Target, State: state, JobID: "job-" + action.Target.Name,
			Start: start.Add(time.Second), End: end.Add(-time.Second),
		}
		if state == dataform.Failed {
			execution.Failure = "Bad value: " + Secret
		}
		run.Actions = append(run.Actions, execution)
	}
	e.Invocations = append(e.Invocations, run)
	return &e.Invocations[len(e.Invocations)-1]
}

// Expired is the Release of a run whose compilation is gone.
func Expired(context.Context) (*sink.Release, error) { return nil, nil }

// Try calls the sink, and keeps what it returns.
func (e *Environment) Try(t testing.TB) (sink.Result, error) {
	job := e.Job
	result := e.Sink.Publish(t.Context(), &job)
	if result.Checkpoint != nil {
		e.Checkpoint, e.Repair = result.Checkpoint, false
	}
	e.Invocations = slices.DeleteFunc(slices.Clone(e.Invocations), func(run sink.Invocation) bool {
		return slices.Contains(result.Recorded, run.ID)
	})
	e.Now = e.Now.Add(time.Second)
	return result, result.Err
}

// Kill calls the sink, and keeps only what it saved on the way. The next call is a repair.
func (e *Environment) Kill(t testing.TB) {
	job := e.Job
	job.OnCheckpoint = func(_ context.Context, checkpoint json.RawMessage) error {
		e.Checkpoint = checkpoint
		return nil
	}
	e.Sink.Publish(t.Context(), &job)
	e.Now, e.Repair = e.Now.Add(time.Second), true
}

// Publish is Try for a call that must succeed.
func (e *Environment) Publish(t testing.TB) sink.Result {
	t.Helper()
	result, err := e.Try(t)
	if err != nil {
		t.Fatal(err)
	}
	return result
}
