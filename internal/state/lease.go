package state

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dflineage/dflineage/internal/parallel"
	"github.com/dflineage/dflineage/internal/sink"
	"github.com/dflineage/dflineage/lineage/dataform"
)

const (
	// LeaseTerm is how long a lease outlives its last renewal.
	LeaseTerm  = time.Minute
	renewEvery = LeaseTerm / 5
	// A holder stops this long before its lease expires, for clock skew and writes in flight.
	safetyMargin = LeaseTerm / 6
)

// ErrLeaseLost says that a lease expired or went to another run.
var ErrLeaseLost = errors.New("the lease was lost")

// Holder is the run that has a lease.
type Holder struct {
	Owner   string    `json:"owner"`
	Expires time.Time `json:"expires"`
	// Request is what it set out to do, for the run that takes over if it dies.
	Request Request `json:"request,omitzero"`
}

// leftOver is the work of a holder that died. It is forced, as the holder may have written more than is recorded.
func (h *Holder) leftOver() *Request { return &Request{Force: true, Replay: h.Request.Replay} }

// A livenessChecker is an [Objects] that can tell that a holder has died, so that nobody need wait out its lease.
type livenessChecker interface {
	// markAlive marks an owner as alive until unmark is called, or its process ends.
	markAlive(owner string) (unmark func(), err error)
	isDead(owner string) bool
}

// Lease is the right to write for an environment or a repository. It renews itself until it is closed.
type Lease struct {
	Holder
	// Record is as the last holder left it.
	Record Record
	// Uncontested says that nobody wrote the entry between its read and the taking of the lease.
	Uncontested bool
	// Superseded is closed when a renewal finds work waiting for another compilation.
	Superseded <-chan struct{}

	supersede func()
	// validUntil is when the holder must stop writing, in Unix nanoseconds of the wall clock.
	validUntil atomic.Int64
	store      *Store
	entry      Entry           // only the renewer uses it, until stop has returned
	alive      context.Context // ended by lose
	lose       context.CancelCauseFunc
	stop       func() // ends the renewer and waits for it
	unmark     func() // undoes markAlive, if there is a livenessChecker
}

// Acquire takes an environment's lease, with whatever work is pending. If another run
// holds it, Acquire adds the request to the pending work and returns [sink.ErrBusy].
func (s *Store) Acquire(ctx context.Context, entry Entry, request Request) (*Lease, error) {
	return s.acquire(ctx, entry, &request)
}

// Wait returns once nobody holds an environment's lease.
func (s *Store) Wait(ctx context.Context, env dataform.Environment) error {
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(time.Second):
		}
		if entry, err := s.Read(ctx, env); err != nil || !s.held(&entry) {
			return err
		}
	}
}

// acquire is [Store.Acquire] for any entry. With a nil request, it leaves no pending work if the lease is held.
func (s *Store) acquire(ctx context.Context, entry Entry, request *Request) (_ *Lease, err error) {
	owner, unmark := rand.Text(), func() {}
	if w, ok := s.objects.(livenessChecker); ok {
		unmark, err = w.markAlive(owner)
		if err != nil {
			return nil, err
		}
	}
	tries := 0
	entry, err = s.update(ctx, entry, func(e *Entry) bool {
		tries++
		wanted := Request{}.merge(e.Pending).merge(request)
		switch {
		case e.heldBy(owner): // the last try was written, and its reply lost
			return false
		case s.held(e):
			if request == nil || e.Pending != nil && *e.Pending == wanted {
				return false
			}
			e.Pending = &wanted
			return true
		case e.Holder != nil: // it has died
			wanted = wanted.merge(e.Holder.leftOver())
		}
		e.Holder, e.Pending = &Holder{owner, time.Now().Add(LeaseTerm), wanted}, nil
		return true
	})
	if err == nil && !entry.heldBy(owner) {
		err = sink.ErrBusy
	}
	if err != nil {
		unmark()
		return nil, err
	}

	l := &Lease{Holder: *entry.Holder, Record: entry.Record, store: s, entry: entry, unmark: unmark}
	superseded := make(chan struct{})
	l.Uncontested, l.Superseded, l.supersede = tries == 1, superseded, sync.OnceFunc(func() { close(superseded) })
	l.validUntil.Store(l.Expires.Add(-safetyMargin).UnixNano())
	l.alive, l.lose = context.WithCancelCause(context.WithoutCancel(ctx))
	renewing, cancel := context.WithCancel(l.alive)
	var renewer sync.WaitGroup
	renewer.Go(func() {
		if err := parallel.Guard(func() error { l.renew(renewing); return nil }); err != nil {
			l.lose(err)
		}
	})
	l.stop = func() {
		cancel()
		renewer.Wait()
	}
	return l, nil
}

func (e *Entry) heldBy(owner string) bool { return e.Holder != nil && e.Holder.Owner == owner }

// held reports whether an entry has a holder that may still be writing.
func (s *Store) held(e *Entry) bool {
	if e.Holder == nil || time.Now().After(e.Holder.Expires) {
		return false
	}
	w, ok := s.objects.(livenessChecker)
	return !ok || !w.isDead(e.Holder.Owner)
}

// renew extends the lease until ctx ends, and gives it up as lost shortly before it would expire.
func (l *Lease) renew(ctx context.Context) {
	expiry := time.AfterFunc(time.Until(l.Expires)-safetyMargin, func() { l.lose(ErrLeaseLost) })
	defer expiry.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(renewEvery):
		}
		if l.lost() { // the process was suspended, and another may have run since
			return
		}
		renewed := l.Holder
		renewed.Expires = time.Now().Add(LeaseTerm)
		entry, err := l.store.update(ctx, l.entry, func(e *Entry) bool {
			if !e.heldBy(l.Owner) || e.Holder.Expires.Equal(renewed.Expires) {
				return false
			}
			e.Holder = &renewed
			return true
		})
		switch {
		case err != nil: // the term has room for further tries
		case entry.heldBy(l.Owner):
			l.entry = entry
			expiry.Reset(time.Until(renewed.Expires) - safetyMargin)
			l.validUntil.Store(renewed.Expires.Add(-safetyMargin).UnixNano())
			if w := entry.Pending; w != nil && w.Compilation != "" && w.Compilation != l.Request.Compilation {
				l.supersede()
			}
		default:
			l.lose(ErrLeaseLost)
		}
	}
}

// lost reports whether the lease is gone. It reads the wall clock, as timers stand still
// while a machine sleeps, and fire late when a stopped process wakes.
func (l *Lease) lost() bool {
	if time.Now().UnixNano() >= l.validUntil.Load() {
		l.lose(ErrLeaseLost)
	}
	return l.alive.Err() != nil
}

// Do runs do with a context that ends when the lease is lost.
func (l *Lease) Do(ctx context.Context, do func(context.Context) error) error {
	if l.lost() {
		return ErrLeaseLost
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(l.alive, func() { cancel(ErrLeaseLost) })()
	err := do(&leaseContext{ctx, l, cancel})
	if l.lost() {
		return ErrLeaseLost
	}
	return err
}

// A leaseContext checks its lease before each request, so that a process which wakes after
// the lease has expired sends none. Value is the one method that every derived context passes
// on, and both net/http and gRPC call it before they send.
type leaseContext struct {
	context.Context
	lease  *Lease
	cancel context.CancelCauseFunc
}

func (c *leaseContext) Value(key any) any {
	if c.lease.lost() {
		c.cancel(ErrLeaseLost)
	}
	return c.Context.Value(key)
}

// End stores the record, and any request that is left undone, and frees the lease.
// It reports whether work arrived meanwhile, which the caller is to queue.
func (l *Lease) End(ctx context.Context, record Record, undone *Request) (arrived bool, err error) {
	l.stop()
	entry, err := l.store.update(ctx, l.entry, func(e *Entry) bool {
		if !e.heldBy(l.Owner) {
			return false
		}
		arrived = e.Pending != nil
		if undone != nil {
			e.Pending = new(undone.merge(e.Pending))
		}
		e.Holder, e.ReleasedBy, e.Record = nil, l.Owner, record
		return true
	})
	if err == nil && entry.ReleasedBy != l.Owner {
		err = ErrLeaseLost
	}
	return arrived, err
}

// Forget deletes the entry, lease and all, unless work arrived meanwhile. Then it is
// like [Lease.End] with an empty record.
func (l *Lease) Forget(ctx context.Context) (arrived bool, err error) {
	l.stop()
	if l.entry.Pending == nil {
		err := l.store.objects.Delete(ctx, l.entry.Name, l.entry.generation)
		if err == nil {
			return false, nil
		}
		if !errors.Is(err, ErrConflict) {
			return false, fmt.Errorf("deleting %s: %w", l.entry.Name, err)
		}
	}
	return l.End(ctx, Record{}, nil)
}

// Close stops renewing. A lease that was not ended is left for the next run to take over.
func (l *Lease) Close() {
	l.stop()
	l.lose(nil)
	l.unmark()
}
