package lineage

import (
	"slices"

	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/googlesql"
	"github.com/dflineage/dflineage/lineage/resolve"
	"github.com/dflineage/dflineage/lineage/schema"
)

// Fragments is the text of one job, with the pieces of it that each value of its digests is made of.
type Fragments struct {
	Text string
	// Of is keyed by the digest's name, and the value's path in lower case.
	Of map[resolve.Column][]resolve.Fragment

	job *job
}

// Position returns the place in the project of an offset in the text.
func (f *Fragments) Position(pos googlesql.Pos) Position { return f.job.position(pos) }

// Fragments returns those of an action's job, or of the two that an incremental table has.
func (in *Inspector) Fragments(id string) (jobs []Fragments) {
	in.replay(id, func(env resolve.Env, j *job) *resolve.Outcome {
		j.Fragments = true
		outcome := resolve.Run(env, &j.Script)
		jobs = append(jobs, Fragments{j.Text, outcome.Fragments, j})
		return outcome
	})
	return jobs
}

// Inputs returns what the result was made from, or nil if any of it is stored lineage.
func (r *Result) Inputs() (*dataform.Graph, *schema.Catalog) {
	if r.project == nil || slices.ContainsFunc(r.Actions, func(a Action) bool { return a.Source == nil }) {
		return nil, nil
	}
	return r.project.graph, r.project.catalog
}
