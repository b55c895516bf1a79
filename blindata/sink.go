// Package blindata keeps a Blindata catalog true to a Dataform environment.
//
// Package api speaks to Blindata, and package plan decides what to write. This
// package observes and applies, one kind of row after another (publish.go), each by
// the same loop: observe, plan, write, and look again where a write was in doubt
// (tracker.go).
//
// The truth is on the rows, in their stamps. Memory (memory.go) only records what
// was last seen to be right, so that a small change in a large project needs few
// reads. Losing it costs one full read, and no write.
package blindata

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/dflineage/dflineage/blindata/api"
	"github.com/dflineage/dflineage/internal/httpclient"
	"github.com/dflineage/dflineage/internal/sink"
)

// firstWait is how long a failed request is held back. It doubles while failures go on.
const firstWait = 100 * time.Millisecond

// Sink publishes to one Blindata tenant. It is safe for concurrent use, and its
// limits on requests hold for all environments together.
type Sink struct {
	config Config
	client *api.Client
	// maxPause bounds our own waits, as it does the transport's.
	maxPause time.Duration
	// fewTables is the size up to which an environment is read in full at each
	// release, since that costs little more than trusting Memory.
	fewTables int
}

// New returns a sink. It makes no request. The zero transport is the right one
// outside tests; its rate limit is the configured one.
func New(config Config, transport httpclient.Options) (*Sink, error) {
	if err := config.Validate(); err != nil {
		return nil, err
	}
	transport.RequestsPerSecond = config.RequestsPerSecond
	// A run makes thousands of requests, so some will fail several times in a row, and most only once.
	transport.Attempts, transport.MinWait = cmp.Or(transport.Attempts, 7), cmp.Or(transport.MinWait, firstWait)
	client, err := api.New(api.Options{
		URL: config.URL, Tenant: config.Tenant, User: config.User, APIKey: config.APIKey, Token: config.Token,
		Paths: config.Paths, InFlight: config.RequestsInFlight, HTTP: transport,
	})
	if err != nil {
		return nil, err
	}
	return &Sink{config: config, client: client, maxPause: cmp.Or(transport.MaxWait, time.Minute), fewTables: 100}, nil
}

// Name names the sink in reports and stored state.
func (*Sink) Name() string { return "blindata" }

// Publish makes Blindata show the job's environment.
func (s *Sink) Publish(ctx context.Context, job *sink.Job) sink.Result {
	memory, err := recall(job.Checkpoint)
	if err != nil {
		return sink.Result{}.End(err)
	}
	r := newRun(s, job, memory)
	err = r.publish(ctx)
	if !errors.Is(err, sink.ErrStopped) && !errors.Is(err, sink.ErrBusy) { // else failures are reported next time
		memory.Full = memory.Full && err != nil
		err = r.conclude(err)
	}
	if job.DryRun {
		r.outcome.Recorded, r.outcome.Revisit = nil, time.Time{}
		return r.outcome.End(err)
	}
	var encodeErr error
	r.outcome.Checkpoint, encodeErr = memory.encode()
	return r.outcome.End(cmp.Or(encodeErr, err))
}
