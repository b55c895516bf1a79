package lineage

import (
	"slices"
	"sync"

	"github.com/dflineage/dflineage/lineage/googlesql"
	"github.com/dflineage/dflineage/lineage/resolve"
)

// Inspector resolves single actions of an analyzed project again, for the detail that analysis does not
// keep. It is safe for concurrent use.
type Inspector struct {
	project *project

	once sync.Once
	// waveOf is the wave in which each action was done, and versions each state that a table has had.
	waveOf   map[*node]int
	versions map[string][]builtTable
	// definers are the jobs that create stored routines, by their text.
	definers map[string]*job
	// renames are in the order that they run.
	renames []resolve.Rename
}

// Inspector returns an inspector of the result's actions, or nil if the result was read from a snapshot.
func (r *Result) Inspector() *Inspector {
	if r.project == nil {
		return nil
	}
	return &Inspector{project: r.project}
}

// Script is one job of an action: its only one, or the first run or the later runs of an incremental table.
type Script struct {
	*resolve.Info
	Incremental bool

	job       *job
	inspector *Inspector
}

// Location is a [Position], with the bytes of the compiled SQL that start there.
type Location struct {
	Position
	Range Range
}

// Range is the bytes from Start up to End in one compiled text of an action, which Part names as in a [Position].
type Range struct {
	Action string `json:"action"`
	Part   string `json:"part"`
	Start  int    `json:"start"`
	End    int    `json:"end"`
}

func (in *Inspector) index() {
	p := in.project
	in.waveOf, in.versions, in.definers = map[*node]int{}, map[string][]builtTable{}, map[string]*job{}
	for i, wave := range p.waves {
		for _, n := range wave {
			in.waveOf[n] = i
			in.renames = append(in.renames, n.renames...)
			for _, t := range n.tables {
				in.versions[t.Name] = append(in.versions[t.Name], builtTable{t, n})
			}
			if len(n.routines) > 0 {
				for _, j := range p.jobsOf(n) {
					in.definers[j.Text] = j
				}
			}
		}
	}
}

// Inspect returns the scripts of an action. It returns false if a fault stopped that.
func (in *Inspector) Inspect(id string) (scripts []*Script, ok bool) {
	ok = in.replay(id, func(env resolve.Env, j *job) *resolve.Outcome {
		info := resolve.Inspect(env, &j.Script)
		scripts = append(scripts, &Script{Info: info, Incremental: len(scripts) > 0, job: j, inspector: in})
		return info.Outcome
	})
	return scripts, ok
}

// replay runs each job of an action with the project as the action first saw it.
func (in *Inspector) replay(id string, run func(resolve.Env, *job) *resolve.Outcome) (ok bool) {
	n := in.project.byID[id]
	return n == nil || n.Disabled || completes(func() {
		in.once.Do(in.index)
		v := view{in.asSeenBy(n), &node{Action: newAction(n.Source)}}
		for _, j := range v.jobsOf(n) {
			v.tables = append(v.tables, run(v, j).Tables...)
		}
	})
}

// FormerNames returns the names that a column had before some action renamed it, the latest first.
func (in *Inspector) FormerNames(c Column) (former []Column) {
	completes(func() { in.once.Do(in.index) })
	for _, rename := range slices.Backward(in.renames) {
		back := resolve.Rename{Table: rename.Table, Old: rename.New, New: rename.Old}
		if old, isRenamed := back.Apply(c.Table, c.Column); isRenamed {
			c.Column = old
			former = append(former, c)
		}
	}
	return former
}

// asSeenBy returns the project with its tables as they were when an action was resolved.
func (in *Inspector) asSeenBy(n *node) *project {
	p := *in.project
	p.built = map[string]builtTable{}
	for _, name := range n.tablesAsked {
		name = in.project.schemaSource(p.canonical(name))
		for _, version := range in.versions[name] {
			if in.waveOf[version.by] < in.waveOf[n] {
				p.built[name] = version
			}
		}
	}
	return &p
}

// Locate returns where a place is in the project. SQL that no file of the project holds, such as a routine
// that only BigQuery has, is placed at the call that leads to it, with an empty range.
func (s *Script) Locate(place resolve.Place) Location {
	j, span := s.job, place.Span
	if place.Call >= 0 {
		if j = s.inspector.definers[place.Text]; j == nil {
			j, span = s.job, googlesql.Span{Start: place.Call, End: place.Call}
		}
	}
	pt := j.parts[max(0, slices.IndexFunc(j.parts, func(pt part) bool { return pt.holds(span.Start) }))]
	start, end := int(span.Start-pt.Start), int(min(span.End, pt.End)-pt.Start)
	return Location{j.position(span.Start), Range{j.action.Target.String(), pt.name, start, end}}
}
