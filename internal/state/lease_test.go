package state_test

import (
	"context"
	"errors"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/dflineage/dflineage/internal/errclass"
	"github.com/dflineage/dflineage/internal/sink"
	"github.com/dflineage/dflineage/internal/state"
	"github.com/dflineage/dflineage/internal/state/statetest"
	"github.com/dflineage/dflineage/lineage/dataform"
)

var prod = dataform.Environment{Repository: dataform.Repository{Project: "p", Location: "eu", Name: "r"}, Name: "prod"}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func is(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got error %v, want %v", err, want)
	}
}

func acquire(t *testing.T, store *state.Store, request state.Request) (*state.Lease, error) {
	t.Helper()
	entry, err := store.Read(t.Context(), prod)
	must(t, err)
	return store.Acquire(t.Context(), entry, request)
}

func holding(t *testing.T, store *state.Store, request state.Request) *state.Lease {
	t.Helper()
	lease, err := acquire(t, store, request)
	must(t, err)
	t.Cleanup(lease.Close)
	return lease
}

func days(since, until int) state.Window {
	return state.Window{Since: time.Date(2026, 1, since, 0, 0, 0, 0, time.UTC),
		Until: time.Date(2026, 1, until, 0, 0, 0, 0, time.UTC)}
}

func TestWorkThatMeetsALeaseWaitsForTheNextHolder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var writes atomic.Int32
		store := state.New(&statetest.Memory{Intercept: func(_ context.Context, method, _ string, do func() error) error {
			if method == "Swap" {
				writes.Add(1)
			}
			return do()
		}})
		first := holding(t, store, state.Request{})
		for _, request := range []state.Request{{Replay: days(3, 9)}, {Force: true, Replay: days(1, 5)}, {},
			{Replay: days(2, 4)}} {
			_, err := acquire(t, store, request)
			is(t, err, sink.ErrBusy)
		}
		if writes.Load() != 3 {
			t.Errorf("%d writes, want one for the lease and one for each request that adds something", writes.Load())
		}

		time.Sleep(10 * state.LeaseTerm) // renewal keeps the lease, and what is pending
		_, err := acquire(t, store, state.Request{})
		is(t, err, sink.ErrBusy)
		arrived, err := first.End(t.Context(), state.Record{Stalls: 1}, nil)
		must(t, err)
		next := holding(t, store, state.Request{})
		if want := (state.Request{Force: true, Replay: days(1, 9)}); !arrived || next.Request != want ||
			next.Record.Stalls != 1 {
			t.Errorf("arrived = %v, then %+v and %+v", arrived, next.Request, next.Record)
		}
	})
}

func TestAHolderThatCannotRenewStopsBeforeAnotherStarts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var down atomic.Bool
		store := state.New(&statetest.Memory{Intercept: func(_ context.Context, _, _ string, do func() error) error {
			if down.Load() {
				return io.ErrUnexpectedEOF
			}
			return do()
		}})
		first := holding(t, store, state.Request{Replay: days(1, 2)})
		down.Store(true)
		is(t, first.Do(t.Context(), func(ctx context.Context) error { <-ctx.Done(); return nil }), state.ErrLeaseLost)
		down.Store(false)
		_, err := acquire(t, store, state.Request{})
		is(t, err, sink.ErrBusy)

		time.Sleep(state.LeaseTerm)
		next := holding(t, store, state.Request{})
		if want := (state.Request{Force: true, Replay: days(1, 2)}); next.Request != want {
			t.Errorf("the next holder is asked for %+v, want %+v", next.Request, want)
		}
		_, err = first.End(t.Context(), state.Record{Stalls: 1}, nil)
		is(t, err, state.ErrLeaseLost)
	})
}

func TestAWriteThatIsSentTwiceCountsOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := state.New(&statetest.Memory{Intercept: func(_ context.Context, _, _ string, do func() error) error {
			_ = do()
			return do()
		}})
		lease := holding(t, store, state.Request{})
		must(t, lease.Do(t.Context(), func(context.Context) error { time.Sleep(3 * state.LeaseTerm); return nil }))
		arrived, err := lease.End(t.Context(), state.Record{Stalls: 1}, nil)
		must(t, err)
		if entry, _ := store.Read(t.Context(), prod); arrived || lease.Request.Force || !entry.Idle() ||
			entry.Record.Stalls != 1 {
			t.Errorf("arrived = %v, request = %+v, entry = %+v", arrived, lease.Request, entry)
		}
	})
}

func TestForgettingKeepsWorkThatArrived(t *testing.T) {
	store := state.New(new(statetest.Memory))
	lease := holding(t, store, state.Request{})
	_, err := acquire(t, store, state.Request{})
	is(t, err, sink.ErrBusy)
	for _, wantArrived := range []bool{true, false} {
		arrived, err := lease.Forget(t.Context())
		must(t, err)
		envs, _ := store.Environments(t.Context(), "p/eu")
		if arrived != wantArrived || (len(envs) == 1) != wantArrived {
			t.Fatalf("arrived = %v, stored = %v", arrived, envs)
		}
		lease = holding(t, store, state.Request{})
	}
}

func TestARepositoryHasOneHolderAtATime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := state.New(new(statetest.Memory))
		var (
			inside, busy atomic.Int32
			group        sync.WaitGroup
		)
		start := time.Now()
		giveUp := func() bool { return time.Since(start) > 30*time.Second }
		for range 3 {
			group.Go(func() {
				err := store.WithRepository(t.Context(), prod.Repository, giveUp, func(context.Context) error {
					if inside.Add(1) > 1 {
						t.Error("two holders")
					}
					time.Sleep(20 * time.Second)
					inside.Add(-1)
					return nil
				})
				if errors.Is(err, sink.ErrBusy) {
					busy.Add(1)
				}
			})
		}
		if group.Wait(); busy.Load() != 1 {
			t.Errorf("%d gave up, want only the third", busy.Load())
		}
	})
}

func TestObjectsThatCannotBeUnderstoodAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		`{"formatVersion": 2, "record": []}`: "format version 2",
		`{"formatVersion": 1, "rec`:          "damaged",
		`{}`:                                 "damaged",
		`{"formatVersion": 1, "name": "environments/p/eu/R/prod/state.json"}`: "holds the state of environments/p/eu/R/",
	} {
		objects := new(statetest.Memory)
		must(t, objects.Put(t.Context(), state.Path(prod, "state.json"), []byte(text)))
		_, err := state.New(objects).Read(t.Context(), prod)
		if is(t, err, errclass.ErrSetup); !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %q, want %q", text, err, want)
		}
	}
}
