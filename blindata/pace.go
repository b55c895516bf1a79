package blindata

import (
	"context"
	"time"

	"github.com/dflineage/dflineage/internal/sink"
)

const (
	// minWrites is how much a run does even if reading took all its time, so that continuations add up.
	minWrites = 32
	// leaseTurn is how long a run writes under the repository's lease before it lets others in, for leasePause.
	leaseTurn, leasePause = 30 * time.Second, time.Second
)

// round reads, plans and writes once. It reports whether some rows have to be planned again.
type round func(context.Context) (again bool, err error)

// repeat runs rounds until none is asked for.
func repeat(ctx context.Context, r round) error {
	for {
		if again, err := r(ctx); !again || err != nil {
			return err
		}
	}
}

// lease says whether the publication has its repository's lease, and for how long it has written under it.
type lease struct {
	held bool
	// firstWrite starts the turn, so that reading a long list does not use it up.
	firstWrite time.Time
}

func (l *lease) turnOver() bool {
	return !l.firstWrite.IsZero() && time.Since(l.firstWrite) > leaseTurn
}

// withLease returns a round that runs under the repository's lease. Blindata has no
// conditional write, so this is what keeps two environments from overwriting each other.
func (p *publication) withLease(r round) round {
	return func(ctx context.Context) (again bool, err error) {
		if p.lease.held || p.job.DryRun {
			return r(ctx)
		}
		err = p.job.WithRepository(ctx, func(ctx context.Context) (err error) {
			p.lease.held = true
			again, err = r(ctx)
			return err
		})
		turnOver := p.lease.turnOver()
		if p.lease = (lease{}); err == nil && again && turnOver {
			err = p.pause(ctx, leasePause)
		}
		return again, err
	}
}

// mayWrite reports whether a write may start. If it is time to stop, the error says so.
// With no error, the turn with the lease is over, and the write is for the next round.
func (p *publication) mayWrite() (bool, error) {
	if p.lease.held && p.lease.firstWrite.IsZero() {
		p.lease.firstWrite = time.Now()
	}
	if p.shouldStop() && len(p.result.Changes) >= minWrites {
		return false, sink.ErrStopped
	}
	return !p.lease.turnOver(), nil
}

// shouldStop is never true in a dry run, which leaves no checkpoint to continue from.
func (p *publication) shouldStop() bool { return !p.job.DryRun && p.job.ShouldStop() }

func (p *publication) pause(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(min(d, p.maxPause)):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
