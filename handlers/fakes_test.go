package handlers_test

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/dflineage/dflineage/handlers"
	"github.com/dflineage/dflineage/internal/errclass"
	"github.com/dflineage/dflineage/internal/sink"
	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/schema"
)

// cloud stands for every port but the sinks and the state store, with one repository's worth of Dataform.
type cloud struct {
	mu          sync.Mutex
	live        map[dataform.Environment]string
	graphs      map[string]*dataform.Graph
	origins     map[string]handlers.Origin
	invocations []dataform.Invocation
	tables      map[string]*schema.Table
	queue       []handlers.Work
	reports     []*handlers.Report

	calls map[string]int
	// faults holds what each method fails with, and before what it does first.
	faults map[string]error
	before map[string]func()
	// reorder may put a list of invocations out of order, and refused holds the ids that cannot be read.
	reorder func([]dataform.Invocation)
	refused []string
	// perTable is how long a table takes to read.
	perTable time.Duration
}

// enter counts a call. If it returns no error, the caller holds the mutex.
func (c *cloud) enter(ctx context.Context, method string) error {
	if before := c.before[method]; before != nil {
		before()
	}
	c.mu.Lock()
	c.calls[method]++
	err := c.faults[method]
	if err == nil {
		err = ctx.Err()
	}
	if err != nil {
		c.mu.Unlock()
	}
	return err
}

func (c *cloud) ProjectID(_ context.Context, number string) (string, error) {
	if number != "123456789012" {
		return "", errclass.ErrDenied
	}
	return repo.Project, nil
}

func (c *cloud) Repositories(ctx context.Context, _, _ string) (repos []dataform.Repository, _ error) {
	if err := c.enter(ctx, "Repositories"); err != nil {
		return nil, err
	}
	defer c.mu.Unlock()
	for env := range c.live {
		if !slices.Contains(repos, env.Repository) {
			repos = append(repos, env.Repository)
		}
	}
	return repos, nil
}

func (c *cloud) ReleaseConfigs(ctx context.Context, repo dataform.Repository) (names []string, err error) {
	if err := c.enter(ctx, "ReleaseConfigs"); err != nil {
		return nil, err
	}
	defer c.mu.Unlock()
	err = errclass.ErrNotFound
	for env := range c.live {
		if env.Repository != repo {
			continue
		}
		if err = nil; env.Name != "" { // with no name, it only makes the repository exist
			names = append(names, env.Name)
		}
	}
	return names, err
}

func (c *cloud) Live(ctx context.Context, env dataform.Environment) (string, error) {
	if err := c.enter(ctx, "Live"); err != nil {
		return "", err
	}
	defer c.mu.Unlock()
	return lookUp(c.live, env)
}

func (c *cloud) Origin(ctx context.Context, _ dataform.Repository, id string) (handlers.Origin, error) {
	if err := c.enter(ctx, "Origin"); err != nil {
		return handlers.Origin{}, err
	}
	defer c.mu.Unlock()
	if slices.Contains(c.refused, id) {
		return handlers.Origin{}, errclass.ErrDenied
	}
	return lookUp(c.origins, id)
}

func (c *cloud) Graph(
	ctx context.Context, _ dataform.Environment, id string,
) (dataform.Compilation, *dataform.Graph, error) {
	if err := c.enter(ctx, "Graph"); err != nil {
		return dataform.Compilation{}, nil, err
	}
	defer c.mu.Unlock()
	if slices.Contains(c.refused, "graph "+id) {
		return dataform.Compilation{}, nil, errclass.ErrDenied
	}
	graph, err := lookUp(c.graphs, id)
	return dataform.Compilation{ID: id, Commit: "abc"}, graph, err
}

func (c *cloud) Invocations(ctx context.Context, _ dataform.Repository) iter.Seq2[dataform.Invocation, error] {
	return func(yield func(dataform.Invocation, error) bool) {
		if err := c.enter(ctx, "Invocations"); err != nil {
			yield(dataform.Invocation{}, err)
			return
		}
		list := slices.Clone(c.invocations)
		c.mu.Unlock()
		slices.SortFunc(list, func(a, b dataform.Invocation) int { return strings.Compare(b.ID, a.ID) })
		if c.reorder != nil {
			c.reorder(list)
		}
		for _, inv := range list {
			if inv.Actions = nil; !yield(inv, nil) {
				return
			}
		}
	}
}

func (c *cloud) Executions(ctx context.Context, _ dataform.Repository, id string) ([]dataform.Execution, error) {
	if err := c.enter(ctx, "Executions"); err != nil {
		return nil, err
	}
	defer c.mu.Unlock()
	if slices.Contains(c.refused, id) {
		return nil, errclass.ErrDenied
	}
	for _, inv := range c.invocations {
		if inv.ID == id {
			return inv.Actions, nil
		}
	}
	return nil, errclass.ErrNotFound
}

func (c *cloud) Fill(ctx context.Context, catalog *schema.Catalog, tables, routines []string) error {
	time.Sleep(time.Duration(len(tables)) * c.perTable)
	if err := c.enter(ctx, "Fill"); err != nil {
		return err
	}
	defer c.mu.Unlock()
	c.calls["Fill"] += len(tables) + len(routines) - 1
	for _, name := range tables {
		catalog.Tables[name] = c.tables[name]
	}
	for _, name := range routines {
		catalog.Routines[name] = nil
	}
	return nil
}

func (c *cloud) Enqueue(ctx context.Context, work ...handlers.Work) error {
	if err := c.enter(ctx, "Enqueue"); err != nil {
		return err
	}
	defer c.mu.Unlock()
	c.queue = append(c.queue, work...)
	return nil
}

func (c *cloud) Report(ctx context.Context, report *handlers.Report) error {
	if err := c.enter(ctx, "Report"); err != nil {
		return err
	}
	defer c.mu.Unlock()
	c.reports = append(c.reports, report)
	return nil
}

// takeCalls returns the calls since it was last called.
func (c *cloud) takeCalls() map[string]int {
	calls := maps.Clone(c.calls)
	clear(c.calls)
	return calls
}

func lookUp[K comparable, V any](m map[K]V, key K) (V, error) {
	value, ok := m[key]
	if !ok {
		return value, fmt.Errorf("%v: %w", key, errclass.ErrNotFound)
	}
	return value, nil
}

// recorder is a sink that keeps its jobs. Unless publish is set, it takes all that it is offered.
type recorder struct {
	name    string
	jobs    []*sink.Job
	publish func(context.Context, *sink.Job) (sink.Result, error)
}

func (r *recorder) Name() string { return r.name }

func (r *recorder) Publish(ctx context.Context, job *sink.Job) sink.Result {
	r.jobs = append(r.jobs, job)
	if r.publish != nil {
		result, err := r.publish(ctx, job)
		if err != nil {
			return result.End(err)
		}
		return result
	}
	return sink.Result{
		Checkpoint: json.RawMessage(fmt.Sprint(len(r.jobs))),
		Changes:    []sink.Change{{Verb: sink.Create, Kind: "flow", Name: "a flow"}},
		Recorded:   runIDs(job),
		Statements: json.RawMessage(`{"byVerdict":{"COLUMN_LINEAGE":1}}`),
	}
}

func (r *recorder) last() *sink.Job { return r.jobs[len(r.jobs)-1] }

// offered returns the ids of all runs in all jobs.
func (r *recorder) offered() (ids []string) {
	for _, job := range r.jobs {
		ids = append(ids, runIDs(job)...)
	}
	return ids
}

func runIDs(job *sink.Job) (ids []string) {
	for _, run := range job.Invocations {
		ids = append(ids, run.ID)
	}
	return ids
}
