package datalineage

import (
	"context"
	"errors"
	"fmt"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/dflineage/dflineage/internal/emit"
	"github.com/dflineage/dflineage/internal/errclass"
	"github.com/dflineage/dflineage/lineage"
)

// ProjectNotListed is the reason for this sink's own gap.
const ProjectNotListed lineage.Reason = "PROJECT_NOT_LISTED"

// Explanations covers this sink's reason. docs/gaps.md is tested against it.
var Explanations = []lineage.Explanation{{
	Reason:  ProjectNotListed,
	Meaning: "An output lies in a project that is not set up for Data Lineage, so its lineage is not written there.",
	Remedy:  "Nothing, or add the project to `data_lineage_projects` in Terraform, or to `dataLineage.projects`.",
}}

// expects reports whether a place is meant to take writes, so that a refusal there is a
// fault to alert on. With no list of projects, only the repository's own is.
func (p *publisher) expects(at place) bool {
	if len(p.config.Projects) == 0 {
		return at.project == p.Job.Environment.Repository.Project
	}
	return p.config.lists(at.project)
}

func (p *publisher) mayWrite(at place) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.unwritable[at] && len(p.config.Projects) > 0 && !p.expects(at) {
		p.unwritable[at] = true
		p.Gap(notListedGap(at))
	}
	return !p.unwritable[at]
}

func notListedGap(at place) lineage.Gap {
	return lineage.Gap{
		Reason: ProjectNotListed, Subject: at.project,
		Detail: "Data Lineage is not set up in " + at.project + ", so the tables there have no links",
	}
}

// writeError gives a failed write its class. A project without the API stops only
// itself, while wrong credentials stop everything.
func (p *publisher) writeError(ctx context.Context, to process, err error) error {
	setup, isSetup := errors.AsType[*setupError](err)
	switch {
	case err == nil:
		return nil
	case isSetup:
		p.stopWriting(ctx, to.place, setup)
		if setup.reason != skipUnauthenticated {
			return emit.ErrDeferred
		}
		err = fmt.Errorf("%w: %w", err, errclass.ErrSetup)
	case status.Code(err) == codes.InvalidArgument:
		err = fmt.Errorf("%w: %w", err, errclass.ErrInvalid)
	}
	return fmt.Errorf("writing %s: %w", to.task.Name(), err)
}

// stopWriting ends this pass's writes to a place, and reports why, once.
func (p *publisher) stopWriting(ctx context.Context, at place, setup *setupError) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.unwritable[at] || p.skipReason == skipUnauthenticated {
		return
	}
	p.unwritable[at] = true
	if setup.reason == skipAPIDisabled && !p.expects(at) {
		p.Gap(notListedGap(at))
		p.RevisitBy(p.Job.Now.Add(day))
		return
	}
	if p.skipReason == "" || setup.reason == skipUnauthenticated {
		p.skipReason = setup.reason
	}
	p.log.WarnContext(ctx, "Skipped lineage emission for the rest of this run",
		"skip_reason", setup.reason, "parent", at.String(), "error", setup.err, "fix", setup.fix)
	p.Gap(lineage.Gap{
		Reason: lineage.AccessDenied, Subject: at.String(),
		Detail: "Data Lineage takes no writes in " + at.String() + " (" + setup.reason + "): " + setup.fix,
	})
}

// tryWithdrawal runs do unless the place has refused it before. The producer role
// allows writing but no deleting, so a refusal here is only a gap.
func (p *publisher) tryWithdrawal(ctx context.Context, at place, do func() error) error {
	p.mu.Lock()
	refused := p.undeletable[at]
	p.mu.Unlock()
	if refused || !p.mayWrite(at) {
		return emit.ErrDeferred
	}
	err := do()
	setup, isSetup := errors.AsType[*setupError](err)
	switch {
	case err == nil:
		return nil
	case !isSetup:
		return fmt.Errorf("withdrawing lineage in %s: %w", at, err)
	case setup.reason != skipAPIDisabled:
		p.stopWriting(ctx, at, setup)
		return fmt.Errorf("withdrawing lineage in %s: %w: %w", at, err, errclass.ErrSetup)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.undeletable[at] = true
	p.Gap(lineage.Gap{
		Reason: lineage.AccessDenied, Subject: at.String(),
		Detail: "stale links in " + at.String() + " stay for up to 30 days: " +
			"grant datalineage.processes.list and .delete",
	})
	return emit.ErrDeferred
}
