package openlineage

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/dflineage/dflineage/internal/emit"
	"github.com/dflineage/dflineage/internal/sink"
	"github.com/dflineage/dflineage/lineage/dataform"
)

func (p *publisher) recorder(ctx context.Context) emit.Recorder {
	return emit.Recorder{
		Start: func(in *emit.Invocation) error { return p.send(ctx, p.invocationEvents(in)[0]) },
		End: func(in *emit.Invocation) error {
			err := p.send(ctx, p.invocationEvents(in)[1])
			if err == nil && !p.catalog.edgesOnly {
				p.Changed(sink.Create, "invocation", in.ID)
			}
			return err
		},
		Run: func(in *emit.Invocation, r *emit.Run) error { return p.record(ctx, in, r) },
	}
}

func (p *publisher) invocationEvents(in *emit.Invocation) []event {
	e := p.newEvent("", nil)
	e.Run.ID, e.Job.Name, e.Job.Facets = in.RunID, p.root, jobOfType("WORKFLOW")
	return startAndEnd(e, in.State, in.Start, in.End)
}

// runTarget is the job that a run goes under, and the task whose lineage its events carry, if any.
type runTarget struct {
	name  string
	tasks *emit.Tasks
	task  *emit.Task
}

// targetOf picks a run's target, and notes in the checkpoint what the run is about to replace.
func (p *publisher) targetOf(in *emit.Invocation, r *emit.Run) runTarget {
	action := r.Target.String()
	to, live := runTarget{action, in.Tasks, r.Task}, p.Live.Find(action, "")
	if r.Task != nil {
		to.name, live = r.Task.Name(), p.Live.Find(action, r.Task.Output)
	}
	// A run that did not succeed moved no data, so it repeats the edges that its job has.
	// So does any run for a catalog that could not take the edges of an old one back.
	// An assertion that errors hide from the live release keeps its own, as only its runs give it any.
	hidden := live == nil && r.Task != nil && isAssertion(r.Task) && !p.Job.MayDelete()
	if r.State != dataform.Succeeded && !hidden || p.catalog.edgesOnly {
		to.tasks, to.task = p.Live, live
	}
	key, unlinked := jobKey(action, to.name), runTarget{name: to.name + unlinkedSuffix}
	sent, known := p.getJob(key)
	mayMerge := in.Retried && p.catalog.mergesRuns // with a first try that carried another release's edges
	if to.task == nil {
		if known {
			return unlinked
		}
		if mayMerge {
			p.Set(key, emit.Entry{}) // so that the job is withdrawn again
		}
		return to
	}
	digest := p.digest(to.tasks, to.task)
	switch isCurrent := sent.digest == digest; {
	case !isCurrent && known && (p.mustKeep(sent, to.task) || p.mustKeep(sent, live)):
		return unlinked
	case isAssertion(to.task): // only its runs give it lineage
		p.setJob(key, sent.updated(to.task, digest, p.Job.Now))
	case !known && to.task.Output == "": // it has no edges
	case !isCurrent && to.task != live:
		p.Set(key, emit.Entry{})
		p.replaced.Store(live, true)
	case mayMerge:
		sent.digest = ""
		p.setJob(key, sent)
		p.replaced.Store(live, true)
	}
	return to
}

// record sends the events of one run.
func (p *publisher) record(ctx context.Context, in *emit.Invocation, r *emit.Run) error {
	to := p.targetOf(in, r)
	e := p.newEvent(to.name, r.Task)
	if to.task != nil {
		p.addDatasets(&e, to.tasks, to.task)
	}
	events := p.runEvents(in, r, e, r.State)
	last := &events[1]
	if to.task != nil && isAssertion(to.task) && r.State != dataform.Cancelled {
		last.Inputs = withVerdict(e.Inputs, to.task.Action, r.State == dataform.Succeeded)
		if r.State == dataform.Failed && !p.catalog.edgesOnly {
			verdict := p.newEvent(to.name+verdictSuffix, r.Task)
			verdict.Inputs = last.Inputs
			p.Set(jobKey(to.name, to.name+verdictSuffix), emit.Entry{})
			events = append(events, p.runEvents(in, r, verdict, dataform.Succeeded)...)
		}
	}
	switch err := p.send(ctx, events...); {
	case errors.Is(err, errEdgesMissing):
		p.Gap(notCataloguedGap(to.task))
	case err != nil:
		return err
	case p.catalog.reads(last):
		p.Changed(sink.Create, "run", in.ID+"/"+to.name)
	}
	return nil
}

// runEvents makes a run of an event's job. An action's run is part of the invocation's,
// and that of a further table or a verdict is part of the action's.
func (p *publisher) runEvents(in *emit.Invocation, r *emit.Run, e event, state dataform.State) []event {
	e.Run.ID = emit.UUID(in.RunID, e.Job.Name)
	if p.catalog.parents {
		root := runOfJob{runID{in.RunID}, job{Namespace: p.config.Namespace, Name: p.root}}
		parent := root
		own := p.jobNamed(r.Target.String())
		if e.Job.Name != own.Name && !strings.HasSuffix(e.Job.Name, unlinkedSuffix) {
			parent = runOfJob{runID{emit.UUID(in.RunID, own.Name)}, own}
		}
		e.Run.Facets.Parent = &parentFacet{facetOf("ParentRunFacet", "1-2-0"), parent, root}
	}
	events := startAndEnd(e, state, r.Start, r.End)
	last := &events[1].Run.Facets
	if r.BigQueryJob != "" {
		last.ExternalQuery = &externalQueryFacet{facetOf("ExternalQueryRunFacet", "1-0-2"), r.BigQueryJob, bigQuery}
	}
	if r.Failure != "" && state != dataform.Succeeded {
		last.ErrorMessage = &errorMessageFacet{facetOf("ErrorMessageRunFacet", "1-0-1"), r.Failure, "SQL"}
	}
	return events
}

// startAndEnd returns a run's first event and its last.
func startAndEnd(e event, state dataform.State, start, end time.Time) []event {
	e.Run.Facets.NominalTime = &nominalTimeFacet{facetOf("NominalTimeRunFacet", "1-0-1"), start, end}
	first, last := e, e
	first.Type, first.Time = "START", start
	last.Type, last.Time = "ABORT", end
	switch state {
	case dataform.Succeeded:
		last.Type = complete
	case dataform.Failed:
		last.Type = "FAIL"
	}
	return []event{first, last}
}

func isAssertion(t *emit.Task) bool { return t.Action.Kind == dataform.Assertion }
