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

// record sends the events of one run.
func (p *publisher) record(ctx context.Context, in *emit.Invocation, r *emit.Run) error {
	action, name, output := r.Target.String(), r.Target.String(), ""
	if r.Task != nil {
		name, output = r.Task.Name(), r.Task.Output
	}
	// A run that did not succeed moved no data, so it repeats the edges that its job has.
	// So does any run for a catalog that could not take the edges of an old one back.
	live := p.Live.Find(action, output)
	tasks, carried := in.Tasks, r.Task
	if r.State != dataform.Succeeded || p.catalog.edgesOnly {
		tasks, carried = p.Live, live
	}
	key, digest := jobKey(action, name), ""
	if carried != nil {
		digest = p.digest(tasks, carried)
	}
	switch sent, known := p.getJob(key); {
	case carried != nil && sent.digest == digest:
	case known && (carried == nil || p.mustKeep(sent, carried) || p.mustKeep(sent, live)):
		name, carried = name+unlinkedSuffix, nil
	case carried == nil:
	case carried.Output != "" && !carried.Declared(): // no declaration follows
		p.setJob(key, sent.updated(carried, digest, p.Job.Now))
	case carried.Output != "" || known:
		p.Set(key, emit.Entry{})
		if carried != live {
			p.replaced.Store(live, true)
		}
	}

	e := p.newEvent(name, r.Task)
	if carried != nil {
		p.addDatasets(&e, tasks, carried)
	}
	events := p.runEvents(in, r, e, r.State)
	if carried != nil && isAssertion(carried) && r.State != dataform.Cancelled {
		events[1].Inputs = withVerdict(e.Inputs, carried.Action, r.State == dataform.Succeeded)
		if r.State == dataform.Failed && !p.catalog.edgesOnly {
			verdict := p.newEvent(action+verdictSuffix, r.Task)
			verdict.Inputs = events[1].Inputs
			p.Set(jobKey(action, action+verdictSuffix), emit.Entry{})
			events = append(events, p.runEvents(in, r, verdict, dataform.Succeeded)...)
		}
	}
	switch err := p.send(ctx, events...); {
	case errors.Is(err, errEdgesMissing):
		p.Gap(notCataloguedGap(carried))
	case err != nil:
		return err
	case p.catalog.reads(&events[1]):
		p.Changed(sink.Create, "run", in.ID+"/"+name)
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
