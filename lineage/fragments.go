package lineage

import (
	"slices"
	"strings"

	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/googlesql"
	"github.com/dflineage/dflineage/lineage/resolve"
	"github.com/dflineage/dflineage/lineage/schema"
)

// Fragment is a piece of an action's SQL that a column or a table's rows are made of.
// The span of one in an incremental table's second script counts on from the end of the first.
type Fragment struct {
	resolve.Fragment
	Text string

	job *job
	pos googlesql.Pos
}

// Position returns where the fragment starts.
func (f *Fragment) Position() Position { return f.job.position(f.pos) }

// Fragments resolves an action again, and returns the fragments behind each value of its
// digests, by the digest's name and the value's path in lower case. A stored result has none.
func (r *Result) Fragments(id string) map[Column][]Fragment {
	if r.project == nil || r.project.byID[id] == nil {
		return nil
	}
	all := map[Column][]Fragment{}
	completes(func() {
		v := view{r.project, &node{Action: newAction(r.project.byID[id].Source)}}
		var offset googlesql.Pos
		for _, j := range v.jobsOf(v.node) {
			j.Fragments = true
			for column, found := range resolve.Run(v, &j.Script).Fragments {
				all[Column(column)] = appendFragments(all[Column(column)], j, found, offset)
			}
			offset += googlesql.Pos(len(j.Text))
		}
	})
	return all
}

// appendFragments adds those of a job that an earlier job does not have.
func appendFragments(list []Fragment, j *job, found []resolve.Fragment, offset googlesql.Pos) []Fragment {
	earlier := len(list)
	for _, f := range found {
		if slices.ContainsFunc(list[:earlier], func(other Fragment) bool { return other.Meaning == f.Meaning }) {
			continue
		}
		fragment := Fragment{f, strings.TrimSpace(j.Text[f.Start:f.End]), j, f.Start}
		fragment.Start, fragment.End = f.Start+offset, f.End+offset
		list = append(list, fragment)
	}
	return list
}

// Inputs returns what the result was made from, or nil for a stored result.
func (r *Result) Inputs() (*dataform.Graph, *schema.Catalog) {
	if r.project == nil {
		return nil, nil
	}
	return r.project.graph, r.project.catalog
}
