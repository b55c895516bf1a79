package emit

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/dflineage/dflineage/internal/sink"
	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/dataform"
)

// Invocation is a finished invocation, with the compilation that it ran.
type Invocation struct {
	dataform.Invocation
	// RunID identifies the parent of its actions' runs.
	RunID string
	// Tasks is nil if the compilation has expired.
	Tasks *Tasks
	// Replayed says that this invocation, or a later one, was recorded before.
	Replayed bool
	// Retried says that some of its runs may have been sent before.
	Retried bool
}

// Run is a run in the sense of OpenLineage and Data Lineage: one execution of a task in an invocation. Its Failure
// is empty unless SQL may be sent.
type Run struct {
	dataform.Execution
	// Task is nil if the compilation has expired.
	Task *Task
	// BigQueryJob is project.location.id, if the action got as far as a job.
	BigQueryJob string

	step int // its bit in the checkpoint
}

// Recorder writes invocations to a destination.
type Recorder struct {
	// Start and End, if set, come before and after the runs.
	Start, End func(*Invocation) error
	Run        func(*Invocation, *Run) error
}

// Record writes the invocations, oldest first, and goes on where an earlier pass stopped.
func (p *Pass) Record(ctx context.Context, invocations []sink.Invocation, recorder Recorder) {
	for _, stored := range invocations {
		if p.halt == nil && p.Job.ShouldStop() {
			p.halt = sink.ErrStopped
		}
		if p.halt != nil {
			break
		}
		if in, err := p.load(ctx, stored); err != nil {
			p.failures = append(p.failures, fmt.Errorf("loading the compilation of invocation %s: %w", in.ID, err))
		} else if p.record(ctx, in, recorder) {
			p.result.Recorded = append(p.result.Recorded, in.ID)
			if !in.Replayed {
				p.checkpoint.Recorded = in.End
			}
			delete(p.checkpoint.Partial, in.ID)
		}
	}
	if len(invocations) > 0 { // an older invocation will not come again
		oldest := slices.MinFunc(invocations, func(a, b sink.Invocation) int { return cmp.Compare(a.ID, b.ID) })
		maps.DeleteFunc(p.checkpoint.Partial, func(id string, _ bitset) bool { return id < oldest.ID })
	}
}

func (p *Pass) load(ctx context.Context, stored sink.Invocation) (*Invocation, error) {
	in := &Invocation{Invocation: stored.Invocation, RunID: UUID(p.Job.Environment.String(), stored.ID)}
	in.Start, in.End = span(in.Start, in.End, p.Job.Now)
	in.Replayed = !in.End.After(p.checkpoint.Recorded)
	in.Retried = in.Replayed || p.checkpoint.Repairing || p.checkpoint.RunFailed && p.checkpoint.Partial[in.ID] != nil
	switch release, err := stored.Release(ctx); {
	case err != nil:
		return in, err
	case release == nil:
		p.Gap(lineage.Gap{
			Reason: lineage.NoCompilationResult, Subject: in.CompilationID,
			Detail: "the compilation of invocation " + in.ID + " has expired, so its runs carry no lineage",
		})
	case release == p.Job.Live:
		in.Tasks = p.Live
	default:
		in.Tasks = NewTasks(release)
	}
	return in, nil
}

func (p *Pass) record(ctx context.Context, in *Invocation, recorder Recorder) bool {
	const started = 0 // the bit before those of the runs
	step, done := "recording invocation "+in.ID, p.checkpoint.Partial[in.ID]
	once := func(write func(*Invocation) error) bool {
		return write == nil || Each(ctx, p, step, []*Invocation{in}, write)
	}
	if !done.has(started) && !once(recorder.Start) {
		return false
	}
	done.add(started)
	defer func() { p.checkpoint.Partial[in.ID] = done }()
	own, further := p.runs(in)
	isDone := func(r *Run) bool { return done.has(r.step) }
	waves := [][]*Run{slices.DeleteFunc(own, isDone), slices.DeleteFunc(further, isDone)}
	return EachWave(ctx, p, step, waves, func(r *Run) error {
		err := recorder.Run(in, r)
		p.mu.Lock()
		defer p.mu.Unlock()
		if finished(err) {
			done.add(r.step)
		} else {
			p.checkpoint.RunFailed = true
		}
		return err
	}) && once(recorder.End)
}

// runs returns an invocation's runs. own has one for each action that ran in BigQuery, in the order in which they
// started, and further one for each other table that a successful action wrote.
func (p *Pass) runs(in *Invocation) (own, further []*Run) {
	executions := slices.SortedFunc(slices.Values(in.Actions), func(a, b dataform.Execution) int {
		return cmp.Or(a.Start.Compare(b.Start), cmp.Compare(a.Target.String(), b.Target.String()))
	})
	for i, e := range executions {
		r, action := &Run{Execution: e, step: 1 + i}, e.Target.String()
		ranInBigQuery := e.JobID != ""
		if in.Tasks != nil {
			r.Task = in.Tasks.Find(action, "")
			ranInBigQuery = r.Task != nil
		}
		if !ranInBigQuery || e.State == dataform.Skipped || e.State == dataform.Cancelled && e.Start.IsZero() {
			continue
		}
		r.Start, r.End = span(r.Start, r.End, in.End)
		if !p.Job.IncludeSQL {
			r.Failure = ""
		}
		if e.JobID != "" {
			located := cmp.Or(r.Task, p.Live.Find(action, ""), &Task{Location: p.Live.defaultLocation})
			r.BigQueryJob = p.Job.Environment.Repository.Project + "." + located.Location + "." + e.JobID
		}
		own = append(own, r)
		if r.Task != nil && e.State == dataform.Succeeded {
			for _, t := range in.Tasks.byAction[action][1:] {
				further = append(further, &Run{r.Execution, t, r.BigQueryJob, 1 + len(executions) + len(further)})
			}
		}
	}
	return own, further
}

// span fills in the times that Dataform left out, and gives them in UTC.
func span(start, end, otherwise time.Time) (time.Time, time.Time) {
	if end.IsZero() {
		end = otherwise
	}
	if start.IsZero() || start.After(end) {
		start = end
	}
	return start.UTC(), end.UTC()
}
