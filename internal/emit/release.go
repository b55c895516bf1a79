// Package emit is what the sinks that speak of jobs and runs have in common.
//
// Their destinations link every input of a job to every output, so a [Release] is cut
// into one [Job] for each table that an action writes. Their destinations cannot be
// read back cheaply, so a [Pass] remembers a digest of what each was last told, and
// how far it got with each invocation. Every id is a hash of what it names, which
// makes any write safe to repeat.
package emit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dflineage/dflineage/internal/sink"
	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/dataform"
)

// Release is a compilation as jobs.
type Release struct {
	// Jobs holds the jobs of every action, in the order of the actions.
	Jobs []*Job

	source   *sink.Release
	byAction map[string][]*Job
	tables   map[string]*lineage.Table
}

// Job is what one action does to one table.
type Job struct {
	Action *lineage.Action
	// Output is empty for the job that stands for an action with no table of its own.
	Output  string
	Inputs  []string
	Columns []lineage.ColumnFlow
	Rows    []lineage.RowFlow
}

// NewRelease cuts a release into jobs. A deleted environment's nil release has none.
func NewRelease(source *sink.Release) *Release {
	r := &Release{source: source, byAction: map[string][]*Job{}, tables: map[string]*lineage.Table{}}
	if source == nil {
		return r
	}
	result := source.Lineage
	for i := range result.Tables {
		r.tables[result.Tables[i].Name] = &result.Tables[i]
	}
	routines := map[string]bool{}
	for _, routine := range result.Routines {
		routines[routine.Name] = true
	}
	for i := range result.Actions {
		r.addAction(&result.Actions[i], routines[result.Actions[i].ID])
	}
	for _, flow := range result.TableFlows {
		if job := r.job(flow.Action, flow.To); job != nil {
			job.Inputs = append(job.Inputs, flow.From)
		}
	}
	for _, flow := range result.ColumnFlows {
		if job := r.job(flow.Action, flow.To.Table); job != nil {
			job.Columns = append(job.Columns, flow)
		}
	}
	for _, flow := range result.RowFlows {
		if job := r.job(flow.Action, flow.To.Table); job != nil {
			job.Rows = append(job.Rows, flow)
		}
	}
	for _, action := range result.Actions {
		r.Jobs = append(r.Jobs, r.byAction[action.ID]...)
	}
	return r
}

func (r *Release) addAction(action *lineage.Action, isRoutine bool) {
	if action.Disabled || Type(action) == "" {
		return
	}
	own := &Job{Action: action}
	if action.Kind != dataform.Operations || action.Source != nil && action.Source.HasOutput && !isRoutine {
		own.Output = action.ID
	}
	r.byAction[action.ID] = []*Job{own}
	if action.Kind == dataform.Assertion {
		own.Inputs = action.Reads
	}
	for _, table := range action.Writes {
		r.job(action.ID, table)
	}
}

// job finds or adds the job in which an action writes a table. It is nil if the action never runs.
func (r *Release) job(action, table string) *Job {
	jobs := r.byAction[action]
	if jobs == nil {
		return nil
	}
	if i := slices.IndexFunc(jobs, func(j *Job) bool { return j.Output == table }); i >= 0 {
		return jobs[i]
	}
	if table == action { // an operation that creates its target without promising to
		jobs[0].Output = table
		return jobs[0]
	}
	job := &Job{Action: jobs[0].Action, Output: table}
	r.byAction[action] = append(jobs, job)
	return job
}

// Of returns the jobs of an action, its own first, or nil if it runs no BigQuery job.
func (r *Release) Of(action string) []*Job { return r.byAction[action] }

// Table returns what is known of a table, or nil.
func (r *Release) Table(name string) *lineage.Table { return r.tables[name] }

// Location returns where BigQuery runs a job, in lower case. A query cannot cross
// locations, so for a table that does not exist yet, its inputs tell.
func (r *Release) Location(job *Job) string {
	for _, name := range slices.Concat([]string{job.Output}, job.Inputs, job.Action.Reads) {
		if table := r.tables[name]; table != nil && table.Location != "" {
			return strings.ToLower(table.Location)
		}
	}
	return r.DefaultLocation()
}

// DefaultLocation returns the location that the project's settings name, or else BigQuery's default.
func (r *Release) DefaultLocation() string {
	if r.source == nil {
		return "us"
	}
	return strings.ToLower(cmp.Or(r.source.Graph.DefaultLocation, "us"))
}

// Own reports whether the job stands for its action, and not for a further table that the action writes.
func (j *Job) Own() bool { return j.Output == "" || j.Output == j.Action.ID }

// Name is unique within a release.
func (j *Job) Name() string {
	if j.Own() {
		return j.Action.ID
	}
	return j.Action.ID + ".writes." + j.Output
}

// Declared reports whether the job's lineage is published before it has run. What an
// assertion reads is no table flow, so only its runs show it.
func (j *Job) Declared() bool { return j.Output != "" && j.Action.Kind != dataform.Assertion }

// Links returns a digest of the job's table and column links.
func (j *Job) Links() string {
	text := make(Text, 0, 96*len(j.Columns))
	text.Add(j.Output)
	text.Add(j.Inputs...)
	for _, flow := range j.Columns {
		text.Add(flow.From.Table, flow.From.Column, flow.To.Column, string(flow.Kind))
	}
	return text.Digest()
}

// SQL returns the script that the action runs on a full refresh.
func (j *Job) SQL() string {
	source := j.Action.Source
	if source == nil {
		return ""
	}
	var parts []string
	script := source.Script
	for _, part := range slices.Concat(script.Pre, []string{script.Query}, script.Post, source.Queries) {
		if part = strings.Trim(part, "; \t\r\n"); part != "" {
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, "\n;\n") // on its own line, as a part may end in a comment
}

// Type returns what the Dataform CLI's events call an action, or "" if it runs no BigQuery job.
func Type(action *lineage.Action) string {
	switch kind := action.Kind; {
	case kind.IsRelation():
		return "TABLE"
	case kind == dataform.Assertion:
		return "ASSERTION"
	case kind == dataform.Operations:
		return "OPERATIONS"
	case kind == dataform.PropertyGraph:
		return "PROPERTY_GRAPH"
	case kind == dataform.DataPreparation:
		return "DATA_PREPARATION"
	}
	return ""
}
