package lineage

import (
	"sync"

	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/resolve"
	"github.com/dflineage/dflineage/lineage/schema"
)

// Cache lets the analysis of one version of a project skip what it shares with another. Resolving is a pure
// function of a query and of the tables that it asks for, so where both are the same, so is the outcome.
// The zero Cache is ready to use, and a nil one keeps nothing.
type Cache struct {
	queries sync.Map // of *cachedQuery, by queryKey
}

// Analyze is like the function [Analyze], and gives the same result.
func (c *Cache) Analyze(graph *dataform.Graph, catalog *schema.Catalog) *Result {
	return analyze(graph, catalog, c)
}

type queryKey struct {
	text, project, owner string
	output               resolve.Output
	allNames             bool
}

func keyOf(j *job) queryKey { return queryKey{j.Text, j.Project, j.Owner, j.Output, j.AllNames} }

// cachedQuery is the outcome of a query, with what it was told of the project. It records that as a [resolve.Env].
type cachedQuery struct {
	resolve.Env
	names   []string
	tables  []*resolve.Table
	outcome *resolve.Outcome
	// callsRoutine is set once it has asked for one, which is rare enough not to be compared.
	callsRoutine bool
}

func (q *cachedQuery) Table(name string) *resolve.Table {
	t := q.Env.Table(name)
	q.names, q.tables = append(q.names, name), append(q.tables, new(*t))
	return t
}

func (q *cachedQuery) Routine(name string) *resolve.Routine {
	q.callsRoutine = true
	return q.Env.Routine(name)
}

// lookUp returns the outcome of a job if it is known, having asked the view all that resolving it would.
func (c *Cache) lookUp(v view, j *job) *resolve.Outcome {
	if c == nil {
		return nil
	}
	found, _ := c.queries.Load(keyOf(j))
	q, isCached := found.(*cachedQuery)
	if !isCached {
		return nil
	}
	for i, name := range q.names {
		if !v.Table(name).Same(q.tables[i]) {
			return nil
		}
	}
	return q.outcome
}

// resolve runs a lone query, and keeps its outcome.
func (c *Cache) resolve(v view, j *job) *resolve.Outcome {
	if c == nil {
		return resolve.Run(v, &j.Script)
	}
	q := &cachedQuery{Env: v}
	q.outcome, q.Env = resolve.Run(q, &j.Script), nil
	// Gaps and errors are later sorted in place, so an outcome that has some cannot be shared.
	if !q.callsRoutine && len(q.outcome.Gaps)+len(q.outcome.Errors) == 0 {
		c.queries.LoadOrStore(keyOf(j), q)
	}
	return q.outcome
}
