package blindata

import (
	"context"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"time"

	"github.com/dflineage/dflineage/blindata/api"
	"github.com/dflineage/dflineage/blindata/plan"
	"github.com/dflineage/dflineage/internal/sink"
)

// syncBucket keeps the environment's bucket, with its statements and routines, and returns the judged postings.
func (r *run) syncBucket(ctx context.Context) ([]*plan.Posting, error) {
	buckets := track(r, r.client.Buckets, r.desired.Bucket())
	buckets.precious = always
	// Every statement depends on its rules, so the bucket is checked at each run.
	buckets.book.doubt(func(plan.Digest, entry) bool { return true })
	if err := buckets.sync(ctx); err != nil {
		return nil, err
	}
	switch err := buckets.failed[plan.BucketKey]; {
	case classify(err) == taken:
		r.stop(api.BucketKind, fmt.Errorf("using the bucket %q, which has another owner (rename it, "+
			"or change queryBucketPattern)", r.desired.BucketName()))
	case err != nil && !lasting(err): // going on would fill a gap that is about to close
		return nil, err
	}
	uuid := buckets.book.Rows[plan.BucketKey].UUID
	if uuid != r.memory.Bucket {
		r.memory.ledger(api.StatementKind).Listed = false
	}
	r.desired.Catalog.Bucket, r.memory.Bucket = uuid, uuid

	postings := r.desired.Postings()
	// Scripts go first, so that their analysis has the most time.
	routines, err := r.syncRoutines(ctx, postings)
	if err != nil {
		return nil, err
	}
	if err := r.syncStatements(ctx, postings); err != nil {
		return nil, err
	}
	if uuid != "" && r.desired.BucketName() == "" {
		return postings, r.releaseBucket(ctx, buckets)
	}
	return postings, r.judgeScripts(ctx, routines, postings)
}

// releaseBucket gives up a bucket whose statements were all withdrawn.
func (r *run) releaseBucket(ctx context.Context, buckets *tracker[api.Bucket]) error {
	if r.faults > 0 || len(r.memory.ledger(api.StatementKind).Rows) > 0 {
		return nil
	}
	left, err := r.bucketContents(ctx, func(s *api.Statement) bool {
		return !r.unwritten[s.UUID] && !r.unwritten[s.Routine.UUID]
	})
	if err != nil || r.halted(api.StatementKind) {
		return err
	}
	r.desired.ReleaseBucket(buckets.set, len(left) == 0)
	return buckets.sync(ctx)
}

// bucketContents lists the statements of the bucket, whoever put them there.
func (r *run) bucketContents(ctx context.Context, keep func(*api.Statement) bool) ([]*api.Statement, error) {
	bucket := r.desired.Catalog.Bucket
	rows, _, err := r.client.Statements.List(ctx, api.Query[api.Statement]{
		Filter: url.Values{api.ByBucket: {bucket}},
		Keep:   func(s *api.Statement) bool { return s.Bucket.UUID == bucket && keep(s) },
	})
	return rows, r.afterRead(api.StatementKind, err)
}

func (r *run) trackStatements(postings []*plan.Posting) *tracker[api.Statement] {
	t := track(r, r.client.Statements, r.desired.Statements(postings)).within(api.ByBucket, r.desired.Catalog.Bucket)
	t.status = func(s *api.Statement) api.Status { return s.Status }
	t.discard = r.client.Refresh
	t.analyze = func(ctx context.Context, step *plan.Step[api.Statement], s *api.Statement) error {
		if !step.Reanalyze || s == nil || s.Status != api.Pending {
			return nil
		}
		// The new stamp was written with this state, perhaps over a verdict that had just come.
		return r.client.Refresh(ctx, s.UUID)
	}
	return t
}

func isPending(_ plan.Digest, e entry) bool { return plan.StatementVerdict(e.Status) == plan.Pending }

// syncStatements posts the plain statements, and gives each its verdict.
func (r *run) syncStatements(ctx context.Context, postings []*plan.Posting) error {
	t := r.trackStatements(postings)
	t.book.doubt(isPending)
	if err := t.sync(ctx); err != nil {
		return err
	}
	for _, p := range postings {
		p.Renewed = false
	}
	if !r.job.DryRun && len(t.written) > 0 {
		if err := r.awaitStatements(ctx, t); err != nil {
			return err
		}
	}
	for _, p := range postings {
		if p.IsScript() {
			continue
		}
		judge(t, p, func(e entry) plan.Verdict { return plan.StatementVerdict(e.Status) })
		if p.Verdict.Open() {
			r.revisit(0)
		}
	}
	return nil
}

// judge gives a posting the verdict on its row, or says why it has no such row.
func judge[T any](t *tracker[T], p *plan.Posting, verdict func(entry) plan.Verdict) {
	e, met := t.met(p.Key)
	p.Lingers = !met && e.UUID != ""
	switch failure := t.failed[p.Key]; {
	case p.Verdict != "":
	case met && t.planned(p.Key):
		p.Judge(plan.Planned)
	case met:
		p.Judge(verdict(e))
	case t.halted(t.rows.Kind) || classify(failure) == taken || classify(failure) == denied:
		p.Judge(plan.NotPosted)
	case lasting(failure):
		p.Judge(plan.Failed)
	default:
		p.Judge(plan.Pending)
	}
}

// awaitStatements waits a little for verdicts, which spares a second write of each table flow.
func (r *run) awaitStatements(ctx context.Context, t *tracker[api.Statement]) error {
	deadline := time.Now().Add(r.config.StatementWait)
	for wait := 100 * time.Millisecond; ; wait *= 2 {
		if t.book.doubt(isPending) > 0 {
			if err := t.sync(ctx); err != nil {
				return err
			}
		}
		revived, err := r.reviveStatements(ctx, t)
		if err != nil {
			return err
		}
		pending := slices.ContainsFunc(t.set.Goals, func(goal plan.Goal[api.Statement]) bool {
			e, met := t.met(goal.Key)
			return met && isPending(goal.Key, e)
		})
		if !revived && (!pending || time.Now().Add(wait).After(deadline) || r.job.ShouldStop()) {
			return nil
		}
		if err := r.pause(ctx, wait); err != nil {
			return err
		}
		deadline = deadline.Add(min(wait, r.maxPause) - wait)
	}
}

// reviveStatements refreshes those that Blindata ignored for giving the same flows
// as the statement they replaced, whose flows have now gone with it.
func (r *run) reviveStatements(ctx context.Context, t *tracker[api.Statement]) (bool, error) {
	keys := slices.DeleteFunc(slices.Collect(maps.Keys(t.replaced)), func(key plan.Digest) bool {
		e, met := t.met(key)
		return !met || plan.StatementVerdict(e.Status) != plan.NoLineage
	})
	err := each(r, keys, func(key plan.Digest) error {
		r.changed(sink.Update, api.StatementKind, t.goals[key].Name)
		return r.client.Refresh(ctx, t.book.Rows[key].UUID)
	})
	for _, key := range keys {
		e := t.book.Rows[key]
		e.Status = api.Pending
		t.book.Rows[key] = e
		delete(t.replaced, key)
	}
	return len(keys) > 0, r.afterRead(api.StatementKind, err)
}
