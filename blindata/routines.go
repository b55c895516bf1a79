package blindata

import (
	"cmp"
	"context"
	"time"

	"github.com/dflineage/dflineage/blindata/api"
	"github.com/dflineage/dflineage/blindata/cache"
	"github.com/dflineage/dflineage/blindata/plan"
)

// scriptWait is how long the statements of an analyzed script may take to appear.
const scriptWait = 10 * time.Minute

// scriptAnalyzer has scripts analyzed into the bucket, and keeps track of them in the cache.
type scriptAnalyzer struct{ p *publication }

// UnderWay reports whether a script was sent for analysis a short while ago.
func (a scriptAnalyzer) UnderWay(key plan.Digest) bool {
	return a.p.job.Now.Sub(a.p.cache.Script(key).Sent) < scriptWait
}

func (a scriptAnalyzer) Drop(ctx context.Context, step plan.Step[api.Routine]) error {
	a.p.locked(func() { a.p.cache.SetScript(step.Key, cache.Script{}) })
	return a.p.client.Reset(ctx, step.Old.UUID)
}

func (a scriptAnalyzer) Start(ctx context.Context, step plan.Step[api.Routine], row *api.Routine) error {
	if row.Type != api.ScriptRoutine {
		return nil
	}
	p := a.p
	err := p.client.Analyze(ctx, row.UUID, p.catalog.Bucket)
	// A request that may have arrived is undone before it is repeated, or the bucket could get the statements twice.
	if classify(err) == uncertain {
		if err = cmp.Or(p.pause(ctx, firstWait), p.client.Reset(ctx, row.UUID)); err == nil {
			err = p.client.Analyze(ctx, row.UUID, p.catalog.Bucket)
		}
	}
	p.locked(func() {
		p.cache.SetScript(step.Key, cache.Script{})
		if p.sentScripts[step.Key] = err == nil; err == nil {
			p.cache.SetScript(step.Key, cache.Script{Verdict: plan.RoutinePending, Sent: p.job.Now})
		}
	})
	return err
}

// syncRoutines keeps the stored routines and the scripts, and sends each new or changed script for analysis.
func (p *publication) syncRoutines(ctx context.Context) (*syncer[api.Routine], error) {
	scripts, wanted := scriptAnalyzer{p}, map[plan.Digest]bool{}
	for _, s := range p.submissions {
		if s.IsScript() && s.Blocked == "" {
			wanted[s.Key] = true
		}
	}
	s := newSyncer(p, p.client.Routines, p.desired.Routines(p.catalog, p.submissions, scripts), scripts)
	s.index.Recheck(func(key plan.Digest, _ cache.Entry) bool { return wanted[key] && p.cache.Script(key).Undecided() })
	defer p.cache.KeepScripts(wanted)
	return s, s.within(api.BySystem, p.knownSystems()...).sync(ctx)
}

// collectScriptOutcomes collects the outcomes of the scripts.
//
// The statements of a script appear a moment after its analysis, and nothing says
// when all have. So what this run sent is reported as pending and looked at again,
// while the flows are already planned from the statements that have appeared.
func (p *publication) collectScriptOutcomes(ctx context.Context, s *syncer[api.Routine]) error {
	if err := p.readScriptVerdicts(ctx, s); err != nil {
		return err
	}
	for _, submission := range p.submissions {
		if !submission.IsScript() {
			continue
		}
		state := p.cache.Script(submission.Key)
		verdict := cmp.Or(state.Verdict, plan.RoutinePending)
		if s.index.Get(submission.Key).Status == api.Status(plan.Planned) {
			verdict = plan.Planned
		}
		o := s.outcome(submission, verdict)
		if o.JustSent = p.sentScripts[submission.Key]; o.JustSent {
			p.revisit(0)
		} else if !state.Sent.IsZero() {
			p.revisit(state.Sent.Add(scriptWait).Sub(p.job.Now))
		}
		p.outcomes = append(p.outcomes, o)
	}
	return nil
}

// readScriptVerdicts reads the statements of the undecided scripts, and caches their verdicts.
func (p *publication) readScriptVerdicts(ctx context.Context, s *syncer[api.Routine]) error {
	keys := map[string]plan.Digest{}
	for _, submission := range p.submissions {
		e, met := s.met(submission.Key)
		if met && p.cache.Script(submission.Key).Undecided() && e.Status != api.Status(plan.Planned) {
			keys[e.UUID] = submission.Key
		}
	}
	if len(keys) == 0 {
		return nil
	}
	statements, err := p.listBucket(ctx, func(s *api.Statement) bool { return keys[s.Routine.UUID] != "" })
	if err != nil || p.failures.kindStopped(api.StatementKind) {
		return err
	}
	statuses := map[string][]api.Status{}
	for _, statement := range statements {
		statuses[statement.Routine.UUID] = append(statuses[statement.Routine.UUID], statement.Status)
	}
	for uuid, key := range keys {
		status, sent := s.index.Get(key).Status, p.cache.Script(key).Sent
		if p.sentScripts[key] { // the status was read before the analysis
			status = api.Pending
		}
		state := cache.Script{Verdict: plan.ScriptVerdict(status, statuses[uuid])}
		mayYetAppear := state.Verdict == plan.NoStatement && (sent.IsZero() || scriptAnalyzer{p}.UnderWay(key))
		if p.sentScripts[key] || state.Verdict.IsPending() || mayYetAppear {
			state.Sent = cmp.Or(sent, p.job.Now)
		}
		p.cache.SetScript(key, state)
	}
	return nil
}
