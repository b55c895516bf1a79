package datalineage

import (
	"context"
	"errors"
	"time"

	"cloud.google.com/go/datacatalog/lineage/apiv1/lineagepb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/dflineage/dflineage/internal/emit"
	"github.com/dflineage/dflineage/internal/sink"
	"github.com/dflineage/dflineage/lineage/dataform"
)

const (
	// gracePeriod is how long links stay that a run wrote after a newer release had dropped them.
	gracePeriod = day
	// maxSetupWait is how long a run waits for a project's set-up to be corrected.
	maxSetupWait = day
)

// record writes a run under the version of its task's links that ran. If that is no longer
// live, it is kept for a while, but a replay does not bring back what was withdrawn.
func (p *publisher) record(ctx context.Context, in *emit.Invocation, r *emit.Run) error {
	if r.Task == nil {
		return p.recordWithoutLinks(ctx, in, r)
	}
	to, ok := p.live[r.Task]
	if !ok {
		to = newProcess(p.Job, r.Task)
	}
	var links []*lineagepb.EventLink
	if r.State == dataform.Succeeded {
		if !in.EmittedLineage {
			links = tableLinks(r.Task)
		}
		links = append(links, columnLinks(r.Task.Columns)...)
	}
	if p.isLive[to.processKey] {
		return p.writeExecution(ctx, in, r, to, links)
	}
	until := r.End.Add(gracePeriod)
	// While nothing may be deleted, what the live release lacks has not been withdrawn.
	withdrawn := in.Replayed && p.Job.MayDelete()
	if len(links) > 0 && !withdrawn && until.After(p.Job.Now) {
		err := p.writeExecution(ctx, in, r, to, links)
		if _, written := p.Get(to.short()); written && err == nil {
			p.Set(to.short(), to.entry(until.Format(time.RFC3339)))
		}
		return err
	}
	if _, stillThere := p.Get(to.short()); stillThere && in.Replayed || !r.Task.Own() {
		return nil
	}
	return p.recordWithoutLinks(ctx, in, r)
}

// recordWithoutLinks writes a run under its action's live process, if there is one.
func (p *publisher) recordWithoutLinks(ctx context.Context, in *emit.Invocation, r *emit.Run) error {
	own := p.Live.Find(r.Target.String(), "")
	if own == nil {
		return nil
	}
	return p.writeExecution(ctx, in, r, p.live[own], nil)
}

func (p *publisher) writeExecution(
	ctx context.Context, in *emit.Invocation, r *emit.Run, to process, links []*lineagepb.EventLink,
) error {
	if in.EmittedLineage && len(links) == 0 { // Dataform has said all that there is to say
		return nil
	}
	err := p.writeRun(ctx, to, &lineagepb.Run{
		Name:        to.String() + "/runs/" + in.RunID,
		DisplayName: displayName("Invocation " + in.ID),
		Attributes: attributes("invocation", in.ID, "workflow", in.Workflow, "compilation", in.CompilationID,
			"parent_run_id", in.RunID, "bigquery_job", r.BigQueryJob, "error", r.Failure),
		StartTime: timestamppb.New(r.Start),
		EndTime:   timestamppb.New(r.End),
		State:     runState(r.State),
	}, links)
	switch {
	case err == nil:
		p.Changed(sink.Create, "run", in.ID+"/"+to.task.Name())
	case errors.Is(err, emit.ErrDeferred) && (!p.expects(to.place) || p.Job.Now.Sub(in.End) > maxSetupWait):
		return nil
	}
	return err
}

func runState(state dataform.State) lineagepb.Run_State {
	switch state {
	case dataform.Succeeded:
		return lineagepb.Run_COMPLETED
	case dataform.Failed:
		return lineagepb.Run_FAILED
	}
	return lineagepb.Run_ABORTED
}
