package datalineage

import (
	"context"
	"errors"
	"path"

	api "cloud.google.com/go/datacatalog/lineage/apiv1"
	"cloud.google.com/go/datacatalog/lineage/apiv1/lineagepb"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/dflineage/dflineage/internal/emit"
	"github.com/dflineage/dflineage/internal/errclass"
	"github.com/dflineage/dflineage/lineage"
)

// maxCopiedRuns is how many runs a process hands on. Each costs a write, and a release may change thousands.
const maxCopiedRuns = 10

// taskKey is what the versions of a task's process share: the action, and the note of their entries.
type taskKey struct{ action, note string }

// successors returns the live process of each task. An entry with no note is taken for the action's own task.
func (p *publisher) successors() map[taskKey]process {
	successors := make(map[taskKey]process, len(p.live))
	for _, process := range p.live {
		successors[taskKey{process.action(), process.entry("").Note}] = process
	}
	return successors
}

// copyRuns gives a process the latest runs of the version that it replaces. Their links
// stay behind, since events cannot be changed and hold the links that are being withdrawn.
func (p *publisher) copyRuns(ctx context.Context, from processKey, to process) error {
	if p.Job.DryRun {
		return nil
	}
	runs, err := p.latestRuns(ctx, from)
	switch status.Code(err) {
	case codes.NotFound: // Google has dropped the process
		return nil
	case codes.PermissionDenied: // stale links are worse than a short history
		p.Gap(lineage.Gap{
			Reason: lineage.AccessDenied, Subject: from.place.String(),
			Detail: "a changed output in " + from.place.String() + " loses its runs: grant datalineage.runs.list",
		})
		return nil
	}
	for _, run := range runs {
		run.Name = to.String() + "/runs/" + path.Base(run.Name)
		err := p.writeRun(ctx, to, run, nil)
		if errors.Is(err, emit.ErrDeferred) && !p.expects(to.place) || errors.Is(err, errclass.ErrInvalid) {
			continue // it will never be taken, and must not keep the old links alive
		}
		if err != nil {
			return err
		}
	}
	return err
}

// latestRuns returns the newest runs that stand for invocations.
func (p *publisher) latestRuns(ctx context.Context, of processKey) ([]*lineagepb.Run, error) {
	const releaseRuns = int(retention/period) + 1 // that may be among them
	request := &lineagepb.ListRunsRequest{Parent: of.String()}
	var page, runs []*lineagepb.Run
	err := p.call(ctx, of.place, request, func(ctx context.Context, client *api.Client) error {
		return nextPage(client.ListRuns(ctx, request), maxCopiedRuns+releaseRuns, new(string), &page)
	})
	for _, run := range page {
		if run.Attributes["invocation"] != nil && len(runs) < maxCopiedRuns {
			runs = append(runs, run)
		}
	}
	return runs, err
}
