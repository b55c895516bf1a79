// Package blindata keeps a Blindata catalog true to a Dataform environment.
//
// A publication (publish.go) goes through the kinds of row in stages. Each stage runs the same loop (syncer.go):
// read the rows that the cache does not know to be right, calculate a plan, apply it (writer.go), and note the
// result in the cache. An executor turns each step of a plan into requests (executor.go), or in a dry run only
// lists it (recorder.go). Fields are too many to cache one by one, and have a loop of their own (fields.go).
//
// A row is any object of Blindata's, and a member is a key of its JSON. An entity is a table, a field is a column,
// and a flow is an edge of lineage. SQL goes into a bucket, from which Blindata's parser draws flows between
// columns. Where it does not, we write those flows ourselves, and call them fills.
//
// Package api speaks to Blindata, plan decides what to write, and cache remembers what was seen.
package blindata

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/dflineage/dflineage/blindata/api"
	"github.com/dflineage/dflineage/blindata/cache"
	"github.com/dflineage/dflineage/internal/httpclient"
	"github.com/dflineage/dflineage/internal/sink"
)

// firstWait is how long to wait after a failed request. It doubles while failures go on.
const firstWait = 100 * time.Millisecond

// Sink publishes to one Blindata tenant. It is safe for concurrent use, and its
// limits on requests hold for all environments together.
type Sink struct {
	config Config
	client *api.Client
	// maxPause bounds our own waits, as it does the transport's.
	maxPause time.Duration
	// fewTables is the size up to which each release gets a full pass, since that costs little.
	fewTables int
	// rowsPerPlan bounds the memory that a plan takes.
	rowsPerPlan int
}

// New returns a sink. It makes no request. The zero transport is the right one
// outside tests; its rate limit is the configured one.
func New(config Config, transport httpclient.Options) (*Sink, error) {
	if err := config.Validate(); err != nil {
		return nil, err
	}
	transport.RequestsPerSecond, transport.Timeout = config.RequestsPerSecond, cmp.Or(transport.Timeout, 25*time.Second)
	// A run makes thousands of requests, so some will fail several times in a row, and most only once.
	transport.Attempts, transport.MinWait = cmp.Or(transport.Attempts, 7), cmp.Or(transport.MinWait, firstWait)
	client, err := api.New(api.Options{
		URL: config.URL, Tenant: config.Tenant, User: config.User, APIKey: config.APIKey, Token: config.Token,
		Paths: config.Paths, InFlight: config.RequestsInFlight, HTTP: transport,
	})
	if err != nil {
		return nil, err
	}
	maxPause := cmp.Or(transport.MaxWait, time.Minute)
	return &Sink{config: config, client: client, maxPause: maxPause, fewTables: 100, rowsPerPlan: 2000}, nil
}

// Name names the sink in reports and stored state.
func (*Sink) Name() string { return "blindata" }

// Publish makes Blindata show the job's environment.
func (s *Sink) Publish(ctx context.Context, job *sink.Job) sink.Result {
	known, err := cache.Decode(job.Checkpoint)
	if err != nil {
		return sink.Result{}.End(err)
	}
	p := s.newPublication(job, known)
	err = p.pass(ctx)
	if err == nil && p.secondPass && !job.DryRun {
		err = p.pass(ctx)
	}
	if err == nil {
		known.Finish()
	}
	// An interrupted run is continued, and reports its failures if they happen again then.
	if !errors.Is(err, sink.ErrStopped) && !errors.Is(err, sink.ErrBusy) {
		err = p.failures.conclude(err)
	}
	if job.DryRun {
		p.result.Recorded, p.result.Revisit = nil, time.Time{}
		return p.result.End(err)
	}
	var encodeErr error
	p.result.Checkpoint, encodeErr = known.Encode()
	return p.result.End(cmp.Or(encodeErr, err))
}
