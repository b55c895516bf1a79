package blindata

import (
	"context"
	"errors"
	"fmt"
	"net/url"

	"github.com/dflineage/dflineage/blindata/api"
	"github.com/dflineage/dflineage/blindata/cache"
	"github.com/dflineage/dflineage/blindata/plan"
)

// syncBucket creates or changes the environment's bucket.
func (p *publication) syncBucket(ctx context.Context) error {
	// Every statement depends on its rules, so the bucket is read at each run.
	p.cache.Index(api.BucketKind).Recheck(func(plan.Digest, cache.Entry) bool { return true })
	sync := func() error {
		p.buckets = newSyncer(p, p.client.Buckets, p.desired.Bucket(p.catalog), nil)
		p.buckets.onRead = func(b *api.Bucket) { p.catalog.Regional = p.catalog.Regional || p.desired.IsRegional(b) }
		return p.buckets.sync(ctx)
	}
	err := sync()
	if err == nil && errors.Is(p.buckets.failure(plan.BucketKey), plan.OtherRegion) {
		p.catalog.Regional = true
		err = sync()
	}
	switch failure := p.buckets.failure(plan.BucketKey); {
	case err != nil:
		return err
	case classify(failure) == conflict:
		p.failures.stop(area{kind: api.BucketKind}, fmt.Errorf("using the bucket %q, which has another owner "+
			"(rename it, or change queryBucketPattern)", p.desired.BucketName(p.catalog.Regional)))
	case failure != nil && !permanent(failure): // going on would add our own flows for a bucket that is about to come
		return failure
	}
	p.catalog.Bucket = p.buckets.index.Get(plan.BucketKey).UUID
	p.cache.UseBucket(p.catalog.Bucket)
	return nil
}

// syncSQL brings the scripts and statements of the bucket up to date, and collects their outcomes.
func (p *publication) syncSQL(ctx context.Context) error {
	p.submissions = p.desired.Submissions(p.catalog)
	// Scripts go first and are judged last, so that their analysis has the most time.
	routines, err := p.syncRoutines(ctx)
	if err == nil {
		err = p.syncStatements(ctx)
	}
	if err != nil {
		return err
	}
	return p.collectScriptOutcomes(ctx, routines)
}

// withdrawBucket gives up a bucket that is no longer wanted, once our statements are gone.
// It stays if it holds someone else's.
func (p *publication) withdrawBucket(ctx context.Context) error {
	if p.catalog.Bucket == "" || p.desired.WantsBucket() ||
		len(p.failures.postponed) > 0 || p.cache.Index(api.StatementKind).Len() > 0 {
		return nil
	}
	left, err := p.listBucket(ctx, func(*api.Statement) bool { return true })
	if err != nil || p.failures.kindStopped(api.StatementKind) {
		return err
	}
	p.buckets.set = p.buckets.set.ForSweep(map[string]bool{p.catalog.Bucket: len(left) == 0})
	return p.buckets.sync(ctx)
}

// listBucket lists the statements of the bucket, whoever put them there.
func (p *publication) listBucket(ctx context.Context, keep func(*api.Statement) bool) ([]*api.Statement, error) {
	listing, err := newExecutor(p, p.client.Statements, nil).List(ctx, api.Query[api.Statement]{
		Filter: url.Values{api.ByBucket: {p.catalog.Bucket}},
		Keep:   func(s *api.Statement) bool { return s.Bucket.UUID == p.catalog.Bucket && keep(s) },
	})
	return listing.Rows, p.failures.afterRead(api.StatementKind, err)
}

// outcome returns the outcome of a submission: the parser's verdict if its row is in place, and else why it is not.
func (s *syncer[T]) outcome(submission *plan.Submission, verdict plan.Verdict) *plan.Outcome {
	e, met := s.met(submission.Key)
	switch failure := s.failure(submission.Key); {
	case met:
	case s.stopped() || classify(failure) == conflict || classify(failure) == denied:
		verdict = plan.NotPosted
	case permanent(failure):
		verdict = plan.Failed
	default:
		verdict = plan.Pending
	}
	o := submission.Outcome(verdict)
	o.OldVersion = !met && e.UUID != ""
	if o.Verdict.IsPending() {
		s.p.revisit(0)
	}
	return o
}
