package handlers_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/dflineage/dflineage/blindata"
	"github.com/dflineage/dflineage/handlers"
	"github.com/dflineage/dflineage/internal/errclass"
	"github.com/dflineage/dflineage/internal/sink"
	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/dataform"
)

const selectID = "SELECT id FROM `" + users + "`"

func TestAnUnchangedReleaseCostsAFewReadsAndIsStillDescribed(t *testing.T) {
	scenario(t, func(f *fixture) {
		f.release(prod, "c2", views(selectID, "SELECT nothing FROM `"+users+"`"))
		f.invoke("c2", dataform.Succeeded)
		first := f.reconcile(handlers.Succeeded)
		f.equal("stored", f.stored(), []string{"lineage.html", "lineage.json", "sinks/catalog.json", "sinks/other.json",
			"state.json"})
		f.equal("changes", first.Changes, handlers.Changes{Created: 3})
		f.takeCalls()

		time.Sleep(time.Hour)
		must(f.t, f.handlers().Dispatch(f.t.Context(),
			pushed(audit("v1.Dataform.UpdateReleaseConfig", "/releaseConfigs/prod", ""))))
		second := f.process(f.queue[0], handlers.Unchanged)
		calls := f.takeCalls()
		f.equal("calls", calls, map[string]int{"Enqueue": 1, "state.Get": 1, "Live": 1, "Invocations": 1, "Report": 1})
		f.equal("gaps", second.GapsByReason, map[lineage.Reason]int{lineage.UnknownColumn: 1})
		f.equal("verdicts", blindata.ReadBucketSummary(second.QueryStatements).ByVerdict,
			map[string]int{"COLUMN_LINEAGE": 1})
		f.equal("release", []any{second.Compilation, second.Commit, second.Lineage}, []any{"c2", "abc", first.Lineage})
		f.equal("attributes", second.Attributes(), map[string]string{
			"formatVersion": "1", "deployment": "dflineage", "outcome": "unchanged", "dryRun": "false",
			"trigger":     "release",
			"environment": prod.String(), "project": "acme-data", "location": "europe-west1", "repository": "warehouse",
			"release": "prod",
		})
	})
}

func TestWhatMakesASinkPublishAgain(t *testing.T) {
	for name, test := range map[string]struct {
		change         func(f *fixture)
		called, repair bool
	}{
		"new SQL":            {func(f *fixture) { f.release(prod, "c2", views(selectID)) }, true, false},
		"the same, compiled": {func(f *fixture) { f.release(prod, "c2", f.graphs["c1"]) }, false, false},
		"a new program":      {func(f *fixture) { f.opts.Version = "2" }, true, false},
		"its settings":       {func(f *fixture) { f.opts.Sinks[0].Settings = "another host" }, true, true},
		"another's settings": {func(f *fixture) { f.opts.Sinks[1].Settings = "another host" }, false, false},
		"includeSql":         {func(f *fixture) { f.config.IncludeSQL = true }, true, true},
		"a day's passing":    {func(*fixture) { time.Sleep(24 * time.Hour) }, true, true},
		"a finished run":     {func(f *fixture) { f.invoke("c1", dataform.Failed) }, true, false},
		"a changed schema":   {func(f *fixture) { f.tables[users] = table("id") }, true, false},
		"a changed file":     {func(f *fixture) { f.graphs["c1"] = views(selectID) }, true, false},
	} {
		t.Run(name, func(t *testing.T) {
			scenario(t, func(f *fixture) {
				f.useFiles(strings.HasPrefix(name, "a changed"))
				f.reconcile(handlers.Succeeded)
				test.change(f)
				f.reconcile(handlers.Succeeded)
				if f.equal("called", len(f.catalog.jobs) == 2, test.called); test.called {
					f.equal("repair", f.catalog.last().Repair, test.repair)
					f.equal("checkpoint", string(f.catalog.last().Checkpoint), "1")
				}
				f.equal("snapshot", f.snapshot().Compilation.ID, f.live[prod])
				f.takeCalls()
				f.reconcile(handlers.Unchanged)
				f.equal("writes", f.calls["state.Swap"]+f.calls["state.Put"], 0)
			})
		})
	}
}

func TestADryRunWritesNothing(t *testing.T) {
	scenario(t, func(f *fixture) {
		f.invoke("c1", dataform.Succeeded)
		f.catalog.publish = func(ctx context.Context, job *sink.Job) (sink.Result, error) {
			f.equal("dry run", job.DryRun, true)
			return sink.Result{Checkpoint: json.RawMessage("1")}, job.WithRepository(ctx,
				func(context.Context) error { return nil })
		}
		report := f.process(handlers.Work{Environment: prod, DryRun: true}, handlers.Planned)
		f.equal("planned", report.Changes.Created, 2)
		f.equal("writes", f.calls["state.Swap"]+f.calls["state.Put"]+f.calls["state.Delete"]+f.calls["Enqueue"], 0)
	})
}

func TestASinkIsCalledAgainWhenItAsks(t *testing.T) {
	scenario(t, func(f *fixture) {
		f.catalog.publish = func(_ context.Context, job *sink.Job) (sink.Result, error) {
			return sink.Result{Revisit: job.Now.Add(time.Minute)}, nil
		}
		f.reconcile(handlers.Succeeded)
		f.reconcile(handlers.Unchanged)
		time.Sleep(time.Minute)
		f.catalog.publish = nil
		f.reconcile(handlers.Succeeded)
		f.reconcile(handlers.Unchanged)
	})
}

func TestSyncDoesNotWaitToRetryAGap(t *testing.T) {
	scenario(t, func(f *fixture) {
		gaps := []lineage.Gap{{Reason: "QUALITY_PERMISSION_MISSING"}}
		f.catalog.publish = func(_ context.Context, job *sink.Job) (sink.Result, error) {
			return sink.Result{Revisit: job.Now.Add(time.Hour), Gaps: gaps}, nil
		}
		f.reconcile(handlers.Succeeded)
		f.reconcile(handlers.Unchanged)
		gaps = nil
		for _, want := range []handlers.Outcome{handlers.Succeeded, handlers.Unchanged} {
			report, err := f.handlers().Sync(f.t.Context(), handlers.Work{Environment: prod})
			must(f.t, err)
			f.equal("outcome", report.Outcome, want)
		}
	})
}

func TestOnlyAConfirmedDeletionWithdraws(t *testing.T) {
	gone := func(f *fixture) { delete(f.live, prod) }
	for name, test := range map[string]struct {
		happen func(f *fixture)
		want   handlers.Outcome
	}{
		"release deleted":    {func(f *fixture) { gone(f); f.live[staging] = "" }, handlers.Withdrawn},
		"repository deleted": {gone, handlers.Withdrawn},
		"wrong project": {func(f *fixture) { gone(f); f.faults["Repositories"] = errclass.ErrNotFound },
			handlers.Failed},
		"list denied": {
			func(f *fixture) { gone(f); f.faults["ReleaseConfigs"] = errclass.ErrDenied }, handlers.Failed,
		},
		"read denied":      {func(f *fixture) { f.faults["Live"] = errclass.ErrDenied }, handlers.Failed},
		"still listed":     {func(f *fixture) { f.faults["Live"] = errclass.ErrNotFound }, handlers.Failed},
		"graph gone":       {func(f *fixture) { f.live[prod] = "expired" }, handlers.Failed},
		"release cleared":  {func(f *fixture) { f.live[prod] = "" }, handlers.Skipped},
		"came from a file": {func(f *fixture) { gone(f); f.useFiles(false) }, handlers.Skipped},
		"never was a file": {func(f *fixture) { gone(f); f.useFiles(true) }, handlers.Skipped},
	} {
		t.Run(name, func(t *testing.T) {
			scenario(t, func(f *fixture) {
				f.config.DeletionHold = 0
				f.useFiles(name == "came from a file")
				f.reconcile(handlers.Succeeded)
				test.happen(f)
				f.reconcile(test.want)
				withdrawn := test.want == handlers.Withdrawn
				f.equal("withdrawn", []bool{f.catalog.last().Live == nil, len(f.stored()) == 0},
					[]bool{withdrawn, withdrawn})
				if withdrawn {
					f.reconcile(handlers.Skipped)
				}
			})
		})
	}
}

func TestAWithdrawalThatFailsIsFinishedByATick(t *testing.T) {
	scenario(t, func(f *fixture) {
		f.config.DeletionHold = 0
		f.reconcile(handlers.Succeeded)
		delete(f.live, prod)
		f.catalog.publish = func(context.Context, *sink.Job) (sink.Result, error) {
			return sink.Result{}, errclass.ErrSetup
		}
		f.reconcile(handlers.Failed)
		f.catalog.publish = nil
		must(f.t, f.handlers().Dispatch(f.t.Context(), pushed(tick)))
		f.process(f.queue[0], handlers.Withdrawn)
		f.equal("checkpoint, calls of the other", []any{string(f.catalog.last().Checkpoint), len(f.other.jobs)},
			[]any{"1", 2})
		f.equal("stored", f.stored(), []string{})
	})
}

func TestSyncLeavesTheDeploymentItsOwnSinksToWithdraw(t *testing.T) {
	scenario(t, func(f *fixture) {
		f.config.DeletionHold = 0
		f.reconcile(handlers.Succeeded)
		delete(f.live, prod)
		fewer := f.opts
		fewer.Sinks = nil
		_, err := handlers.New(f.config, fewer).Sync(f.t.Context(), handlers.Work{Environment: prod})
		must(f.t, err)
		f.reconcile(handlers.Withdrawn)
		f.equal("withdrawn, stored", []any{f.catalog.last().Live == nil, len(f.stored())}, []any{true, 0})
	})
}

func TestSyncWithoutTheBranchSettingWithdrawsNothing(t *testing.T) {
	scenario(t, func(f *fixture) {
		f.config.DeletionHold = 0
		f.config.Branches = map[string]string{prod.String(): "main"}
		f.live = map[dataform.Environment]string{{Repository: repo}: ""}
		f.origins["c1"] = handlers.Origin{Commitish: "main"}
		f.invoke("c1", dataform.Succeeded)
		f.reconcile(handlers.Succeeded)

		f.config.Branches = nil
		report, _ := f.handlers().Sync(f.t.Context(), handlers.Work{Environment: prod})
		f.equal("outcome, and whether it names the setting",
			[]any{report.Outcome, strings.Contains(report.Error, "branches")}, []any{handlers.Failed, true})
		f.equal("calls of the sink", len(f.catalog.jobs), 1)

		f.reconcile(handlers.Withdrawn) // the deployment's own settings do decide
	})
}

func TestAnEnvironmentThatNeverExistedLeavesNoState(t *testing.T) {
	scenario(t, func(f *fixture) {
		f.config.Branches = map[string]string{prod.String(): "main"}
		clear(f.live)
		f.faults["Invocations"] = errclass.ErrNotFound
		f.reconcile(handlers.Skipped)
		f.equal("stored", f.stored(), []string{})
	})
}

func TestACompilationWithErrorsIsNotReadAgain(t *testing.T) {
	scenario(t, func(f *fixture) {
		f.graphs["c1"].Errors = []dataform.CompilationError{{File: "a.sqlx"}}
		f.reconcile(handlers.Succeeded)
		f.takeCalls()
		time.Sleep(2 * time.Hour)
		f.equal("incomplete", f.reconcile(handlers.Unchanged).Incomplete, true)
		f.equal("calls", f.takeCalls(), map[string]int{"state.Get": 1, "Live": 1, "Invocations": 1, "Report": 1})
	})
}

func TestAnOverlongNameIsRefusedInAReportThatCanBePublished(t *testing.T) {
	scenario(t, func(f *fixture) {
		name := repo.String() + "/" + strings.Repeat("x", 5000)
		must(f.t, f.handlers().Reconcile(f.t.Context(), pushed(`{"environment": "`+name+`"}`)))
		must(f.t, f.handlers().Dispatch(f.t.Context(), pushed(`{"replay": {"scope": "`+name+`"}}`)))
		f.equal("reports and work", []int{len(f.reports), len(f.queue)}, []int{2, 0})
		for _, report := range f.reports {
			f.equal("outcome", report.Outcome, handlers.Failed)
			f.equal("fits an attribute", len(asJSON(report.Attributes())) < 1024, true)
		}
	})
}

func TestAReportIsSmallWhateverHappens(t *testing.T) {
	scenario(t, func(f *fixture) {
		long := strings.Repeat("é<", 2000)
		f.catalog.publish = func(context.Context, *sink.Job) (outcome sink.Result, _ error) {
			for i := range 20_000 {
				outcome.Changes = append(outcome.Changes,
					sink.Change{Verb: sink.Create, Kind: fmt.Sprint(i % 30), Name: long})
				outcome.Gaps = append(outcome.Gaps,
					lineage.Gap{Reason: lineage.Reason(fmt.Sprint(i % 30)), Action: long, Detail: long})
			}
			return outcome, fmt.Errorf("%s", strings.Repeat(long, 100))
		}
		report := f.reconcile(handlers.Failed)
		if size := len(asJSON(report)); size > 1<<20 || report.Sinks[1].Changes.Created != 20_000 ||
			report.GapsByReason["0"] != 667 {
			f.t.Errorf("%d bytes, %+v, %v", size, report.Changes, report.GapsByReason)
		}
	})
}
