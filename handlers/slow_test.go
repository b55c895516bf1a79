package handlers_test

import (
	"context"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/dflineage/dflineage/handlers"
	"github.com/dflineage/dflineage/internal/sink"
	"github.com/dflineage/dflineage/internal/state"
)

type publisher = func(context.Context, *sink.Job) (sink.Result, error)

func hangs(ctx context.Context, job *sink.Job) (sink.Result, error) {
	job.Progress("writing flows", 3, 40)
	<-ctx.Done()
	return sink.Result{}, ctx.Err()
}

func ignoresItsContext(_ context.Context, job *sink.Job) (sink.Result, error) {
	job.Progress("writing flows", 3, 40)
	time.Sleep(time.Hour)
	return sink.Result{}, nil
}

// takes returns a sink that makes steady progress for so long.
func takes(d time.Duration) publisher {
	return func(_ context.Context, job *sink.Job) (result sink.Result, _ error) {
		for ; d > 0; d -= time.Second {
			if job.ShouldStop() {
				return result, sink.ErrStopped
			}
			time.Sleep(time.Second)
			job.Progress("writing flows", 0, 0)
			result.Changes = append(result.Changes, sink.Change{Verb: sink.Create})
		}
		return result, nil
	}
}

func TestANewReleaseReachesAHealthySinkWhateverAnotherDoes(t *testing.T) {
	for name, other := range map[string]publisher{
		"hangs": hangs, "ignores its context": ignoresItsContext, "is slow": takes(time.Hour),
	} {
		t.Run(name, func(t *testing.T) {
			scenario(t, func(f *fixture) {
				defer time.Sleep(2 * time.Hour) // until every sink has returned
				var reached time.Time
				f.other.publish = other
				f.catalog.publish = func(_ context.Context, job *sink.Job) (sink.Result, error) {
					if job.Live.Compilation.ID == "c2" {
						reached = time.Now()
					}
					return sink.Result{}, nil
				}
				var first sync.WaitGroup
				first.Go(func() { _ = f.handlers().Process(f.t.Context(), handlers.Work{Environment: prod}) })
				time.Sleep(time.Second)
				f.mu.Lock()
				f.release(prod, "c2", views(selectID))
				f.mu.Unlock()
				released := time.Now()
				f.reconcile(handlers.Pending)
				first.Wait()
				f.equal("names the sink", strings.HasPrefix(f.reports[1].Error, "other: no progress"),
					name != "is slow")

				_ = f.handlers().Process(f.t.Context(), f.queue[0])
				if took := reached.Sub(released); took < 0 || took > time.Minute {
					f.t.Errorf("it took %s", took)
				}
			})
		})
	}
}

func TestATickDoesNotInterruptASlowSink(t *testing.T) {
	scenario(t, func(f *fixture) {
		f.other.publish = takes(5 * time.Minute)
		time.AfterFunc(time.Second, func() { f.reconcile(handlers.Pending) })
		f.reconcile(handlers.Succeeded)
	})
}

func TestSyncSaysWhatItWaitsForAndGivesUp(t *testing.T) {
	for _, publish := range []publisher{hangs, ignoresItsContext} {
		scenario(t, func(f *fixture) {
			defer time.Sleep(time.Hour)
			f.catalog.publish = publish
			report, _ := f.sync(handlers.Work{})
			f.equal("error", report.Error, "catalog: no progress for 2m0s while writing flows (3 of 40)")
			f.equal("took under three minutes", report.Timings["total"] < 180_000, true)
			f.equal("the other's outcome", report.Sinks[2].Outcome, handlers.Succeeded)
			f.equal("notices", strings.Count(f.log.String(), `"sink":"catalog","step":"writing flows (3 of 40)"`), 12)
		})
	}
}

func TestWaitingForTheRepositoryIsNoStall(t *testing.T) {
	scenario(t, func(f *fixture) {
		var holder sync.WaitGroup
		holder.Go(func() {
			must(f.t, state.New(f.objects).WithRepository(f.t.Context(), repo, nil, func(context.Context) error {
				time.Sleep(time.Hour)
				return nil
			}))
		})
		time.Sleep(time.Second)
		f.catalog.publish = func(ctx context.Context, job *sink.Job) (sink.Result, error) {
			return sink.Result{}, job.WithRepository(ctx, func(context.Context) error { return nil })
		}
		for range 8 {
			f.reconcile(handlers.Continued)
		}
		f.reconcile(handlers.Succeeded)
		holder.Wait()
	})
}

func TestARateLimiterThatSeesTheDeadlineComingFailsNoRun(t *testing.T) {
	scenario(t, func(f *fixture) {
		f.config.Deadline = 20 * time.Second
		f.catalog.publish = func(context.Context, *sink.Job) (sink.Result, error) {
			time.Sleep(18 * time.Second)
			return sink.Result{}, context.DeadlineExceeded
		}
		f.reconcile(handlers.Continued)
	})
}
