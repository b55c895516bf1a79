package blindata

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/dflineage/dflineage/blindata/api"
	"github.com/dflineage/dflineage/blindata/plan"
	"github.com/dflineage/dflineage/blindata/rules"
	"github.com/dflineage/dflineage/internal/sink"
	"github.com/dflineage/dflineage/lineage"
)

const (
	// leastWrites is how much a run does even if reading took all its time, so that continuations add up.
	leastWrites = 32
	// leaseTurn is how long a run writes under the repository's lease before it lets others in, for leasePause.
	leaseTurn, leasePause = 30 * time.Second, time.Second
	// surveyPages is the longest list of other people's rows that a release waits for.
	surveyPages = 200
	// plannedPrefix starts the uuid of a row that a dry run would create.
	plannedPrefix = "planned:"
)

var (
	errTurnOver = errors.New("held the repository's lease for long enough")
)

// run is one call of [Sink.Publish].
type run struct {
	*Sink
	job     *sink.Job
	source  plan.Source
	desired *plan.Desired
	// again asks for another pass, as the sweep changed what the bucket should hold.
	again bool
	// leased says that the repository's lease is held. The turn with it counts from the first write.
	leased   bool
	turnEnds time.Time

	// mu guards what follows while requests run at once.
	mu      sync.Mutex
	memory  *memory
	outcome sink.Result
	troubles
	// proven holds the kinds of write that read back as sent.
	proven map[string]bool
	// shrunk holds the entities that lost a column, and sent the scripts that went for analysis.
	shrunk map[string]bool
	sent   map[plan.Digest]bool
	// unwritten holds the rows that a dry run would have deleted.
	unwritten map[string]bool
}

func newRun(s *Sink, job *sink.Job, m *memory) *run {
	r := &run{
		Sink: s, job: job, memory: m,
		source: plan.Source{
			Deployment: job.Deployment, Environment: job.Environment,
			Lineage: &lineage.Result{}, Complete: true, Rules: rules.All(),
		},
		troubles: troubles{stopped: map[string]error{}},
		proven:   map[string]bool{}, shrunk: map[string]bool{},
		sent: map[plan.Digest]bool{}, unwritten: map[string]bool{},
	}
	compilation := ""
	if job.Live != nil {
		r.source.Lineage, r.source.Complete = job.Live.Lineage, job.MayDelete()
		compilation = job.Live.Compilation.ID
	}
	smallRelease := compilation != m.Compilation && len(r.source.Lineage.Tables) <= s.fewTables
	if job.Repair || m.Doubted || smallRelease {
		m.distrust()
	}
	if job.Repair { // a run may have died between the reset of a script and its analysis
		clear(m.Scripts)
	}
	m.Compilation = compilation
	return r
}

// locked runs do under the run's lock.
func (r *run) locked(do func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	do()
}

// revisit asks to be called again after a wait, unless an earlier call was asked for.
func (r *run) revisit(wait time.Duration) {
	if at := r.job.Now.Add(wait); r.outcome.Revisit.IsZero() || at.Before(r.outcome.Revisit) {
		r.outcome.Revisit = at
	}
}

func (r *run) gap(reason lineage.Reason, action, subject, detail string) {
	gap := lineage.Gap{Reason: reason, Action: action, Subject: subject, Detail: detail}
	r.outcome.Gaps = append(r.outcome.Gaps, gap)
}

// mayWrite returns why no further write should start, if there is a reason.
func (r *run) mayWrite() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.leased && r.turnEnds.IsZero() {
		r.turnEnds = time.Now().Add(leaseTurn)
	}
	switch {
	case r.job.DryRun:
	case r.job.ShouldStop() && len(r.outcome.Changes) >= leastWrites:
		return sink.ErrStopped
	case r.leased && time.Now().After(r.turnEnds):
		return errTurnOver
	}
	return nil
}

// withLease runs do under the repository's lease. Blindata has no conditional
// write, so this is what keeps two environments from overwriting each other.
func (r *run) withLease(ctx context.Context, do func(context.Context) error) error {
	if r.leased || r.job.DryRun {
		return do(ctx)
	}
	return r.job.WithRepository(ctx, func(ctx context.Context) error {
		r.leased, r.turnEnds = true, time.Time{}
		defer func() { r.leased = false }()
		return do(ctx)
	})
}

// rounds repeats a round of observing and writing until it leaves no write in doubt.
func (r *run) rounds(ctx context.Context, round func(context.Context) error) error {
	for {
		switch err := round(ctx); {
		case errors.Is(err, errTurnOver):
			if err := r.pause(ctx, leasePause); err != nil {
				return err
			}
		case !errors.Is(err, errLookAgain):
			return err
		}
	}
}

func (r *run) pause(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(min(d, r.maxPause)):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// each calls do for every item, as many at once as requests may be in flight. The
// first error stops those that have not begun, and lets the others finish.
func each[T any](r *run, items []T, do func(T) error) error {
	group, failed := errgroup.WithContext(context.Background())
	group.SetLimit(r.config.RequestsInFlight)
	for _, item := range items {
		if failed.Err() != nil {
			break
		}
		group.Go(func() error { return do(item) })
	}
	return group.Wait()
}

// survey reads every row of a kind, whoever wrote it, since no filter finds those
// that point at a column. Outside a full pass, it gives up on a long list.
func survey[T any](ctx context.Context, r *run, rows *api.Collection[T], keep func(*T) bool) ([]*T, error) {
	query := api.Query[T]{Keep: keep}
	if !r.memory.Full {
		query.MaxPages = surveyPages
	}
	kept, _, err := rows.List(ctx, query)
	return kept, err
}

// putOff reports whether a survey gave up. It then asks for a full pass, which does
// that work without keeping the release waiting.
func (r *run) putOff(err error) bool {
	if !errors.Is(err, api.ErrTooLong) {
		return false
	}
	r.memory.Doubted = true
	r.revisit(0)
	return true
}

func isPlanned(uuid string) bool { return strings.HasPrefix(uuid, plannedPrefix) }
