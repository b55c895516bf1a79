package handlers_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/dflineage/dflineage/handlers"
	"github.com/dflineage/dflineage/internal/errclass"
	"github.com/dflineage/dflineage/internal/sink"
	"github.com/dflineage/dflineage/internal/state"
	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/schema"
)

func TestASinkThatIsDownNeitherBlocksNorIsForgotten(t *testing.T) {
	faults := map[string]error{"down": io.ErrUnexpectedEOF, "not set up": errclass.ErrSetup, "panics": nil}
	for name, fault := range faults {
		t.Run(name, func(t *testing.T) {
			scenario(t, func(f *fixture) {
				run := f.invoke("c1", dataform.Succeeded)
				f.catalog.publish = func(context.Context, *sink.Job) (sink.Result, error) {
					time.Sleep(time.Minute)
					if fault == nil {
						panic("SELECT secret")
					}
					return sink.Result{}, fault
				}
				report := f.reconcile(handlers.Failed)
				f.equal("comes again", report.Retry, name == "down")
				f.equal("the other's outcome and wait", []any{report.Sinks[2].Outcome, report.Timings["other"]},
					[]any{handlers.Succeeded, int64(0)})
				f.equal("leaks", strings.Contains(asJSON(report)+f.log.String(), "secret"), false)

				f.catalog.publish = nil
				f.reconcile(handlers.Succeeded)
				f.equal("runs", runIDs(f.catalog.last()), []string{run})
				f.equal("calls of the other", len(f.other.jobs), 1)
			})
		})
	}
}

func TestAReleaseDuringARunIsNotLost(t *testing.T) {
	scenario(t, func(f *fixture) {
		f.reconcile(handlers.Succeeded)
		f.release(prod, "c2", views(selectID))
		f.opts.Sinks = f.opts.Sinks[:1]
		f.catalog.publish = func(context.Context, *sink.Job) (sink.Result, error) {
			f.catalog.publish, f.live[prod] = nil, "c1" // back to what the record says
			f.reconcile(handlers.Pending)
			return sink.Result{}, nil
		}
		f.reconcile(handlers.Succeeded)
		f.process(f.queue[0], handlers.Succeeded)
		f.equal("published", f.catalog.last().Live.Compilation.ID, "c1")
	})
}

func TestARollbackJustBeforeTheLeaseIsNotLost(t *testing.T) {
	scenario(t, func(f *fixture) {
		f.reconcile(handlers.Succeeded)
		f.release(prod, "c2", views(selectID))
		f.before["state.Swap"] = func() {
			clear(f.before)
			f.live[prod] = "c1"
			f.reconcile(handlers.Unchanged)
		}
		f.reconcile(handlers.Unchanged)
		f.equal("snapshot", f.snapshot().Compilation.ID, "c1")
	})
}

func TestARunThatLosesItsLeaseStopsAndTheNextRepairs(t *testing.T) {
	scenario(t, func(f *fixture) {
		f.reconcile(handlers.Succeeded)
		f.release(prod, "c2", views(selectID))
		f.catalog.publish = func(ctx context.Context, _ *sink.Job) (sink.Result, error) {
			f.mu.Lock()
			f.faults["state.Swap"] = io.ErrUnexpectedEOF
			f.mu.Unlock()
			<-ctx.Done()
			return sink.Result{Checkpoint: json.RawMessage("99")}, ctx.Err()
		}
		if report := f.reconcile(handlers.Failed); report.Timings["total"] >= state.LeaseTerm.Milliseconds() {
			f.t.Errorf("it outlived its lease: %s", asJSON(report))
		}

		clear(f.faults)
		f.catalog.publish, f.live[prod] = nil, "c1"
		time.Sleep(state.LeaseTerm)
		f.reconcile(handlers.Succeeded)
		f.equal("repair and checkpoint", []any{f.catalog.last().Repair, string(f.catalog.last().Checkpoint)},
			[]any{true, "1"})
		f.equal("snapshot", f.snapshot().Compilation.ID, "c1")
	})
}

func TestARunThatWakesAfterItsDeadlineAndItsLeaseSavesNothing(t *testing.T) {
	scenario(t, func(f *fixture) {
		f.config.Deadline, f.opts.Sinks = 20*time.Second, f.opts.Sinks[:1]
		f.catalog.publish = func(context.Context, *sink.Job) (sink.Result, error) {
			f.mu.Lock()
			f.faults["state.Swap"] = io.ErrUnexpectedEOF
			f.mu.Unlock()
			time.Sleep(2 * state.LeaseTerm)
			return sink.Result{Checkpoint: json.RawMessage("1")}, nil
		}
		f.reconcile(handlers.Failed)
		time.Sleep(2 * state.LeaseTerm) // until the sink wakes
		f.equal("checkpoint stored", slices.Contains(f.stored(), "sinks/catalog.json"), false)
	})
}

func TestWorkPastTheDeadlineContinuesWithoutReadingSchemasAgain(t *testing.T) {
	scenario(t, func(f *fixture) {
		var queries []string
		for i := range 700 {
			queries = append(queries, fmt.Sprintf("SELECT id FROM `acme-data.raw.t%d`", i))
		}
		f.release(prod, "c2", views(queries...))
		f.config.Deadline, f.perTable = time.Minute, 45*time.Millisecond
		left := 150
		f.catalog.publish = func(_ context.Context, job *sink.Job) (outcome sink.Result, _ error) {
			for ; left > 0 && !job.ShouldStop(); left-- {
				time.Sleep(time.Second)
				job.Progress("writing", 0, 0)
				outcome.Changes = append(outcome.Changes, sink.Change{Verb: sink.Create})
			}
			if left > 0 {
				outcome.Status = sink.Unfinished
			}
			return outcome, nil
		}
		for f.queue = []handlers.Work{{Environment: prod}}; len(f.takeQueue()) > 0; {
			must(f.t, f.handlers().Process(f.t.Context(), handlers.Work{Environment: prod}))
		}
		for i, report := range f.reports {
			if last := i == len(f.reports)-1; last != (report.Outcome == handlers.Succeeded) ||
				report.Timings["total"] > 60_000 {
				f.t.Errorf("report %d of %d: %s", i, len(f.reports), asJSON(report))
			}
		}
		tables := lineage.Analyze(f.graphs["c2"], new(schema.Catalog)).Lacking.Tables
		f.equal("left, tables read, calls of the other", []int{left, f.calls["Fill"], len(f.other.jobs)},
			[]int{0, len(tables), 1})
		f.equal("stored", f.stored(), []string{"lineage.html", "lineage.json", "sinks/other.json", "state.json"})
	})
}

func TestRunsThatGetNowhereStopContinuing(t *testing.T) {
	scenario(t, func(f *fixture) {
		f.config.Deadline = 15 * time.Second
		f.catalog.publish = func(ctx context.Context, _ *sink.Job) (sink.Result, error) {
			<-ctx.Done()
			return sink.Result{}, ctx.Err()
		}
		for range 3 { // the other sinks get somewhere in the first
			f.reconcile(handlers.Continued)
			f.equal("queued", f.takeQueue(), []string{"prod"})
		}
		report := f.reconcile(handlers.Failed)
		f.equal("comes again, names the sink", []bool{report.Retry, strings.HasPrefix(report.Error, "catalog: ")},
			[]bool{false, true})
		f.equal("queued", f.takeQueue(), []string{})
	})
}

func TestSyncWaitsForTheLeaseAndRunsToTheEnd(t *testing.T) {
	scenario(t, func(f *fixture) {
		store := state.New(f.objects)
		entry, _ := store.Read(f.t.Context(), prod)
		lease, err := store.Acquire(f.t.Context(), entry, state.Request{})
		must(f.t, err)
		time.AfterFunc(5*time.Second, lease.Close)
		f.catalog.publish = func(context.Context, *sink.Job) (sink.Result, error) {
			result := sink.Result{Changes: []sink.Change{{Verb: sink.Update}}}
			if len(f.catalog.jobs) < 3 {
				result.Status = sink.Unfinished
			}
			return result, nil
		}
		report, err := f.handlers().Sync(f.t.Context(), handlers.Work{Environment: prod})
		must(f.t, err)
		f.equal("report", []any{report.Outcome, report.Changes},
			[]any{handlers.Succeeded, handlers.Changes{Created: 2, Updated: 3}})

		if report, err = f.handlers().Sync(f.t.Context(), handlers.Work{Environment: staging}); err == nil {
			f.t.Errorf("an environment that does not exist gave %s", asJSON(report))
		}
	})
}

func TestSyncOfAFileLeavesLaterWorkToWhoeverBroughtIt(t *testing.T) {
	scenario(t, func(f *fixture) {
		f.useFiles(true)
		f.opts.Sinks = f.opts.Sinks[:1]
		f.catalog.publish = func(context.Context, *sink.Job) (sink.Result, error) {
			f.catalog.publish = nil
			f.process(handlers.Work{Environment: prod, Force: true}, handlers.Pending)
			return sink.Result{}, nil
		}
		_, err := f.handlers().Sync(f.t.Context(), handlers.Work{Environment: prod})
		must(f.t, err)
		f.equal("calls of the sink", len(f.catalog.jobs), 1)
		f.reconcile(handlers.Succeeded)
		f.equal("forced", f.catalog.last().Repair, true)
	})
}

func TestAReportThatCannotBePublishedBringsTheMessageAgain(t *testing.T) {
	scenario(t, func(f *fixture) {
		f.faults["Report"] = io.ErrUnexpectedEOF
		f.equal("comes again", f.handlers().Process(f.t.Context(), handlers.Work{Environment: prod}) != nil, true)
	})
}

func TestSyncDoesNotReadTheGraphAgainWhileItWaits(t *testing.T) {
	scenario(t, func(f *fixture) {
		f.useFiles(true)
		f.reconcile(handlers.Succeeded)
		store := state.New(f.objects)
		entry, _ := store.Read(f.t.Context(), prod)
		lease, err := store.Acquire(f.t.Context(), entry, state.Request{})
		must(f.t, err)
		time.AfterFunc(5*time.Minute, lease.Close)
		f.takeCalls()
		_, err = f.handlers().Sync(f.t.Context(), handlers.Work{Environment: prod})
		must(f.t, err)
		f.equal("looks: before the wait, after it, and under the lease", f.calls["Live"], 3)
		f.equal("graphs read", f.calls["Graph"], 2)
	})
}
