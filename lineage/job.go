package lineage

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/googlesql"
	"github.com/dflineage/dflineage/lineage/resolve"
)

// job is SQL that Dataform runs as one script, joined from the parts of an action.
// A block may well open in a pre-operation and close in a post-operation.
type job struct {
	resolve.Script
	action *dataform.Action
	parts  []part
	// mappings holds the *sqlx.Mapping of each part that a position was asked in, by its index.
	mappings sync.Map
}

// part is one SQL text of a compiled action, and where it stands in its job.
type part struct {
	name string
	sql  string
	googlesql.Span
}

func (pt part) holds(pos googlesql.Pos) bool { return pt.Start <= pos && pos <= pt.End }

const partSeparator = "\n;\n"

func (p *project) jobsOf(n *node) []*job {
	jobs := p.unparsedJobs(n)
	for _, j := range jobs {
		j.Stmts = googlesql.Parse(j.Text)
	}
	return jobs
}

// trees holds the memory for the trees of lone queries.
var trees = sync.Pool{New: func() any { return new(googlesql.Arena) }}

// run resolves a job, which it parses if need be. A lone query defines no routine, so nothing needs its tree after that.
func (v view) run(j *job) *resolve.Outcome {
	if j.Stmts != nil {
		return resolve.Run(v, &j.Script)
	}
	if outcome := v.cache.lookUp(v, j); outcome != nil {
		return outcome
	}
	arena := trees.Get().(*googlesql.Arena)
	if j.Stmts = arena.Parse(j.Text); !j.isLoneQuery() {
		return resolve.Run(v, &j.Script)
	}
	outcome := v.cache.resolve(v, j)
	j.Stmts = nil
	arena.Reset()
	trees.Put(arena)
	return outcome
}

// runTokens finds only the tables that a job's tokens show.
func (v view) runTokens(j *job) *resolve.Outcome { return resolve.RunTokens(v, &j.Script) }

func (j *job) isLoneQuery() bool {
	if len(j.Stmts) != 1 || j.Output.Table == "" {
		return false
	}
	_, isQuery := j.Stmts[0].(*googlesql.QueryStmt)
	return isQuery
}

func (p *project) unparsedJobs(n *node) []*job {
	a := n.Source
	switch {
	case a.Kind == dataform.Operations && slices.ContainsFunc(a.Queries, hasText):
		return []*job{p.newJob(n, numbered("queries", a.Queries))}
	case !hasText(a.Script.Query) || a.Kind == dataform.PropertyGraph || a.Kind == dataform.UnitTest:
		return nil
	}
	jobs := []*job{p.queryJob(n, a.Script, "preOps", "query", "postOps")}
	if a.Kind == dataform.IncrementalTable && hasText(a.Incremental.Query) && !sameScript(a.Script, a.Incremental) {
		incremental := p.queryJob(n, a.Incremental, "incrementalPreOps", "incrementalQuery", "incrementalPostOps")
		incremental.Output.Append = true
		jobs = append(jobs, incremental)
	}
	return jobs
}

func (p *project) queryJob(n *node, s dataform.Script, pre, query, post string) *job {
	j := p.newJob(n, slices.Concat(numbered(pre, s.Pre), []part{{name: query, sql: s.Query}}, numbered(post, s.Post)))
	j.Output = resolve.Output{Table: n.ID, Span: j.parts[len(s.Pre)].Span}
	j.AllNames = n.Kind == dataform.Assertion
	j.Output.Incremental = n.Kind == dataform.IncrementalTable
	if keys := n.Source.Keys; n.Kind == dataform.Table || n.Kind == dataform.IncrementalTable {
		j.Output.HasKeys = hasText(keys.Partition) || len(keys.Cluster) > 0
	}
	return j
}

func (p *project) newJob(n *node, parts []part) *job {
	texts := make([]string, len(parts))
	var at googlesql.Pos
	for i := range parts {
		texts[i] = parts[i].sql
		parts[i].Span = googlesql.Span{Start: at, End: at + googlesql.Pos(len(texts[i]))}
		at = parts[i].End + googlesql.Pos(len(partSeparator))
	}
	text := strings.Join(texts, partSeparator)
	script := resolve.Script{Text: text, Project: cmp.Or(n.Source.Member.DefaultProject, p.graph.DefaultProject)}
	if n.hasOutput() || n.Kind == dataform.Assertion {
		script.Owner = n.ID
	}
	return &job{Script: script, action: n.Source, parts: parts}
}

func numbered(name string, texts []string) []part {
	parts := make([]part, len(texts))
	for i, sql := range texts {
		parts[i] = part{name: fmt.Sprintf("%s[%d]", name, i), sql: sql}
	}
	return parts
}

func hasText(sql string) bool { return strings.TrimSpace(sql) != "" }

func sameText(a, b string) bool { return strings.TrimSpace(a) == strings.TrimSpace(b) }

func sameScript(a, b dataform.Script) bool {
	return sameText(a.Query, b.Query) &&
		slices.EqualFunc(a.Pre, b.Pre, sameText) && slices.EqualFunc(a.Post, b.Post, sameText)
}
