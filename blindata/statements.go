package blindata

import (
	"context"
	"time"

	"github.com/dflineage/dflineage/blindata/api"
	"github.com/dflineage/dflineage/blindata/cache"
	"github.com/dflineage/dflineage/blindata/plan"
	"github.com/dflineage/dflineage/internal/parallel"
	"github.com/dflineage/dflineage/internal/sink"
)

// statementAnalyzer has statements analyzed again. Blindata analyzes a new one by itself.
type statementAnalyzer struct{ client *api.Client }

func (a statementAnalyzer) Drop(ctx context.Context, step plan.Step[api.Statement]) error {
	return a.client.Refresh(ctx, step.Old.UUID)
}

func (a statementAnalyzer) Start(ctx context.Context, step plan.Step[api.Statement], row *api.Statement) error {
	if !step.Reanalyze || row.Status != api.Pending {
		return nil
	}
	// The new stamp was written back with this status, perhaps over a verdict that had just come.
	return a.client.Refresh(ctx, row.UUID)
}

func (p *publication) statementSyncer(submissions []*plan.Submission) *syncer[api.Statement] {
	set := p.desired.Statements(p.catalog, submissions)
	return newSyncer(p, p.client.Statements, set, statementAnalyzer{p.client}).within(api.ByBucket, p.catalog.Bucket)
}

func isPending(_ plan.Digest, e cache.Entry) bool {
	return plan.StatementVerdict(e.Status) == plan.Pending
}

// syncStatements posts the plain statements, and collects their outcomes.
func (p *publication) syncStatements(ctx context.Context) error {
	s := p.statementSyncer(p.submissions)
	s.index.Recheck(isPending)
	err := s.sync(ctx)
	if err == nil && s.wrote && !p.job.DryRun {
		err = p.awaitStatements(ctx, s)
	}
	if p.job.HoldDeletions { // a changed statement now has two rows, and only a list finds the old one
		s.index.Invalidate()
	}
	if err != nil {
		return err
	}
	for _, submission := range p.submissions {
		if !submission.IsScript() {
			verdict := plan.StatementVerdict(s.index.Get(submission.Key).Status)
			p.outcomes = append(p.outcomes, s.outcome(submission, verdict))
		}
	}
	return nil
}

// awaitStatements waits a little for verdicts, which spares a second write of each table flow.
func (p *publication) awaitStatements(ctx context.Context, s *syncer[api.Statement]) error {
	p.catalog.NewColumns = nil // the statements have now been analyzed with them
	s.set = p.desired.Statements(p.catalog, p.submissions)
	deadline := time.Now().Add(p.config.StatementWait)
	for wait := 100 * time.Millisecond; ; wait *= 2 {
		if s.index.Recheck(isPending) > 0 {
			if err := s.sync(ctx); err != nil {
				return err
			}
		}
		refreshed, err := p.refreshIgnored(ctx, s)
		pending := 0
		for key, e := range s.index.All() {
			if _, met := s.met(key); met && isPending(key, e) {
				pending++
			}
		}
		if err != nil || !refreshed && (pending == 0 || time.Now().Add(wait).After(deadline) || p.shouldStop()) {
			return err
		}
		p.job.Progress("waiting for the analysis of statements", s.index.Len()-pending, s.index.Len())
		if err := p.pause(ctx, wait); err != nil {
			return err
		}
		deadline = deadline.Add(min(wait, p.maxPause) - wait) // a pause that was cut short counts in full
	}
}

// refreshIgnored has the statements analyzed again that Blindata ignored for giving the same
// flows as the one that they replaced, since those flows have now gone with the old statement.
func (p *publication) refreshIgnored(ctx context.Context, s *syncer[api.Statement]) (bool, error) {
	var ignored []string
	for key := range s.replaced {
		if e, met := s.met(key); met && plan.StatementVerdict(e.Status) == plan.NoLineage {
			ignored, e.Status = append(ignored, e.UUID), api.Pending
			p.addChange(sink.Update, api.StatementKind, s.set.Goal(key).Name)
			s.index.Put(key, e)
			delete(s.replaced, key)
		}
	}
	err := parallel.ForEach(ctx, p.config.RequestsInFlight, ignored, func(uuid string) error {
		p.job.Progress("writing statements", 0, 0)
		return p.client.Refresh(ctx, uuid)
	})
	return len(ignored) > 0, p.failures.afterRead(api.StatementKind, err)
}
