package handlers_test

import (
	"context"
	"io"
	"slices"
	"testing"
	"time"

	"github.com/dflineage/dflineage/handlers"
	"github.com/dflineage/dflineage/internal/errclass"
	"github.com/dflineage/dflineage/internal/sink"
	"github.com/dflineage/dflineage/internal/state"
	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/dataform"
)

func TestEachInvocationIsOfferedOnceThoughTheyFinishOutOfOrder(t *testing.T) {
	scenario(t, func(f *fixture) {
		f.invoke("c1", dataform.Succeeded) // too old for a first look
		time.Sleep(48 * time.Hour)
		slow := f.invoke("c1", "")
		var want []string
		for range 3 {
			time.Sleep(time.Hour)
			want = append(want, f.invoke("c1", dataform.Succeeded))
			f.reconcile(handlers.Succeeded)
			f.reconcile(handlers.Unchanged)
		}
		f.invocations[1].State = dataform.Cancelled
		f.reconcile(handlers.Succeeded)
		f.reconcile(handlers.Unchanged)
		f.equal("offered", f.catalog.offered(), append(want, slow))

		entry, _ := state.New(f.objects).Read(f.t.Context(), prod)
		f.equal("still remembered", entry.Record.Cursor.Seen, want[2:])
		f.equal("runs in the snapshot", len(f.snapshot().Runs["acme-data.mart.v0"]), 4)
	})
}

func TestAnotherEnvironmentsInvocationIsLookedAtOnce(t *testing.T) {
	scenario(t, func(f *fixture) {
		f.reconcile(handlers.Succeeded)
		f.release(staging, "s1", views())
		f.invoke("s1", dataform.Succeeded)
		f.reconcile(handlers.Unchanged)
		f.reconcile(handlers.Unchanged)
		f.equal("reads of origins and graphs", []int{f.calls["Origin"], f.calls["Graph"]}, []int{1, 1})
	})
}

func TestARunCarriesTheCompilationThatRan(t *testing.T) {
	scenario(t, func(f *fixture) {
		f.release(prod, "gone", views())
		f.release(prod, "c2", views(selectID))
		for _, id := range []string{"c1", "gone", "c2", "c1"} {
			f.invoke(id, dataform.Succeeded)
		}
		delete(f.graphs, "gone")
		var flows []int
		f.catalog.publish = func(ctx context.Context, job *sink.Job) (sink.Result, error) {
			for _, run := range job.Invocations {
				if release, _ := run.Release(ctx); release != nil {
					flows = append(flows, len(release.Lineage.ColumnFlows))
				}
			}
			return sink.Result{}, nil
		}
		f.reconcile(handlers.Succeeded)
		f.equal("column flows", flows, []int{2, 1, 2})
		f.equal("graphs read", f.calls["Graph"], 3)

		// Runs that a sink leaves do not make every tick call it, but come with the next job.
		f.reconcile(handlers.Unchanged)
		f.invoke("c2", dataform.Succeeded)
		f.reconcile(handlers.Succeeded)
		f.equal("offered", []int{len(f.catalog.last().Invocations), len(f.other.last().Invocations)}, []int{5, 1})
	})
}

func TestInvocationsBeyondTheBudgetAreReportedAndCanBeReplayed(t *testing.T) {
	scenario(t, func(f *fixture) {
		f.config.MaxInvocationsPerRepository = 2
		start := time.Now()
		var ids []string
		for range 5 {
			ids = append(ids, f.invoke("c1", dataform.Succeeded))
		}
		f.equal("gap", f.reconcile(handlers.Succeeded).GapsByReason[lineage.RunBudgetExhausted], 1)
		f.equal("offered", f.catalog.offered(), ids[3:])
		f.reconcile(handlers.Unchanged)

		f.faults["Invocations"] = errclass.ErrDenied
		replay := handlers.Work{Environment: prod, Since: start.Add(2 * time.Second), Until: start.Add(4 * time.Second)}
		f.process(replay, handlers.Failed)
		clear(f.faults)
		f.process(replay, handlers.Succeeded)
		f.equal("replayed", runIDs(f.catalog.last()), ids[1:3])
	})
}

func TestASinkThatWasRemovedExhaustsNoBudget(t *testing.T) {
	scenario(t, func(f *fixture) {
		f.config.MaxInvocationsPerRepository = 2
		f.reconcile(handlers.Succeeded)
		f.opts.Sinks = f.opts.Sinks[:1]
		for range 3 {
			f.invoke("c1", dataform.Succeeded)
			f.equal("gaps", f.reconcile(handlers.Succeeded).GapsByReason, map[lineage.Reason]int{})
		}
	})
}

func TestASyncFromAFileLeavesASinksInvocationsPending(t *testing.T) {
	scenario(t, func(f *fixture) {
		id := f.invoke("c1", dataform.Succeeded)
		f.catalog.publish = func(context.Context, *sink.Job) (sink.Result, error) {
			return sink.Result{}, io.ErrUnexpectedEOF
		}
		f.reconcile(handlers.Failed)

		f.catalog.publish = nil
		f.useFiles(true)
		_, err := f.handlers().Sync(f.t.Context(), handlers.Work{Environment: prod})
		must(f.t, err)

		clear(f.faults)
		f.useFiles(false)
		f.release(prod, "c2", views(selectID))
		f.reconcile(handlers.Succeeded)
		f.equal("offered", runIDs(f.catalog.last()), []string{id})
	})
}

func TestAnInvocationThatHasExpiredIsNoLongerPending(t *testing.T) {
	scenario(t, func(f *fixture) {
		f.invoke("c1", dataform.Succeeded)
		f.faults["Executions"] = errclass.ErrNotFound
		f.reconcile(handlers.Succeeded)
		entry, _ := state.New(f.objects).Read(f.t.Context(), prod)
		f.equal("given and pending",
			[]int{len(f.catalog.offered()), len(entry.Record.Sinks["catalog"].PendingInvocations)}, []int{0, 0})
	})
}

func TestAReleaseIsPublishedThoughItsInvocationsCannotBeRead(t *testing.T) {
	for _, method := range []string{"Invocations", "Executions"} {
		scenario(t, func(f *fixture) {
			id := f.invoke("c1", dataform.Succeeded)
			f.faults[method] = io.ErrUnexpectedEOF
			f.equal("comes again", f.reconcile(handlers.Failed).Retry, true)
			f.equal("snapshot", f.snapshot().Compilation.ID, "c1")
			clear(f.faults)
			f.reconcile(handlers.Succeeded)
			f.equal("offered", f.catalog.offered(), []string{id})
		})
	}
}

func TestLargeInvocationsAreOfferedAFewAtATime(t *testing.T) {
	scenario(t, func(f *fixture) {
		executions := make([]dataform.Execution, 25_000)
		var ids []string
		for i := range 3 {
			ids = append(ids, f.invoke("c1", dataform.Succeeded))
			f.invocations[i].Actions = executions
		}
		f.reconcile(handlers.Continued)
		f.reconcile(handlers.Succeeded)
		f.equal("offered", f.catalog.offered(), ids)
	})
}

func TestABranchIsLiveAsItWasLastInvoked(t *testing.T) {
	scenario(t, func(f *fixture) {
		f.config.Branches = map[string]string{prod.String(): "main"}
		f.live = map[dataform.Environment]string{{Repository: repo}: ""}
		f.equal("gap", f.reconcile(handlers.Skipped).GapsByReason[lineage.NoCompilationResult], 1)

		for id, branch := range map[string]string{"m1": "main", "m2": "refs/heads/main", "f1": "feature"} {
			f.graphs[id], f.origins[id] = views("SELECT 1 AS "+id), handlers.Origin{Commitish: branch}
		}
		first := f.invoke("m1", dataform.Succeeded)
		f.invoke("f1", dataform.Succeeded)
		f.equal("live", f.reconcile(handlers.Succeeded).Compilation, "m1")
		f.invoke("f1", dataform.Succeeded)
		f.equal("live", f.reconcile(handlers.Unchanged).Compilation, "m1")
		f.invoke("m2", "")
		f.equal("live", f.reconcile(handlers.Succeeded).Compilation, "m2")
		f.equal("offered", f.catalog.offered(), []string{first})
	})
}

func TestInvocationsAreRecordedInWhateverOrderTheyAreListed(t *testing.T) {
	for name, reorder := range map[string]func([]dataform.Invocation){
		"descending": nil,
		"ascending":  slices.Reverse[[]dataform.Invocation],
		"rotated":    func(list []dataform.Invocation) { copy(list, slices.Concat(list[len(list)-3:], list)) },
	} {
		scenario(t, func(f *fixture) {
			f.reorder = reorder
			for range 30 { // too old for a first look
				f.invoke("c1", dataform.Succeeded)
			}
			time.Sleep(48 * time.Hour)
			var want []string
			for range 2 {
				want = append(want, f.invoke("c1", dataform.Succeeded))
				f.reconcile(handlers.Succeeded)
			}
			f.equal(name, f.catalog.offered(), want)
		})
	}
}

func TestWhatDataformRefusesCostsOnlyItself(t *testing.T) {
	for _, refused := range []string{"c2", "graph c2", "1796083201-x"} {
		scenario(t, func(f *fixture) {
			f.graphs["c2"], f.origins["c2"], f.refused = views(), f.origins["c1"], []string{refused}
			f.invoke("c2", dataform.Succeeded)
			want := f.invoke("c1", dataform.Succeeded)
			var analyzed []string
			f.catalog.publish = func(ctx context.Context, job *sink.Job) (sink.Result, error) {
				for _, invocation := range job.Invocations {
					release, err := invocation.Release(ctx)
					if must(f.t, err); release != nil {
						analyzed = append(analyzed, invocation.ID)
					}
				}
				return sink.Result{Recorded: runIDs(job)}, nil
			}
			f.equal(refused+": gap", f.reconcile(handlers.Succeeded).GapsByReason[lineage.AccessDenied], 1)
			f.equal(refused+": analyzed", analyzed, []string{want})
			f.reconcile(handlers.Unchanged)
		})
	}
}

func TestARefusedCompilationDoesNotHideABranch(t *testing.T) {
	scenario(t, func(f *fixture) {
		f.config.Branches = map[string]string{prod.String(): "main"}
		f.origins["c1"] = handlers.Origin{Commitish: "main"}
		f.graphs["private"], f.refused = views(), []string{"private"}
		f.invoke("c1", dataform.Succeeded)
		id := f.invoke("private", dataform.Succeeded)
		f.equal("live", f.reconcile(handlers.Succeeded).Compilation, "c1")
		must(f.t, f.handlers().Dispatch(f.t.Context(), pushed(completion(`"workflowInvocationId": "`+id+`"`))))
		f.equal("reports", len(f.reports), 1)
	})
}
