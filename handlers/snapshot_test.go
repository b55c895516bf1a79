package handlers_test

import (
	"strings"
	"testing"
	"time"

	"github.com/dflineage/dflineage/handlers"
	"github.com/dflineage/dflineage/internal/state"
	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/diff"
	"github.com/dflineage/dflineage/lineage/schema"
)

func TestACompilationWithErrorsKeepsTheSnapshotAndQuotesNoSQL(t *testing.T) {
	scenario(t, func(f *fixture) {
		f.reconcile(handlers.Succeeded)
		broken := views("SELECT 'secret' FROM (")
		broken.Errors = []dataform.CompilationError{{File: "a.sqlx", Message: "near SELECT 'secret'"}}
		f.release(prod, "c2", broken)
		f.invoke("c1", dataform.Failed)
		f.invocations[0].Actions[0].Failure = "secret"

		for _, outcome := range []handlers.Outcome{handlers.Succeeded, handlers.Unchanged} {
			report := f.reconcile(outcome)
			f.equal("report", []any{report.Incomplete, report.GapsByReason[lineage.CompilationErrors],
				report.Sinks[0].SkipReason},
				[]any{true, 1, "incomplete_read"})
		}
		f.equal("snapshot", []any{f.snapshot().Compilation.ID, len(f.snapshot().Runs)}, []any{"c1", 1})
		everything := []byte(asJSON(f.reports) + f.log.String())
		for _, file := range f.stored() {
			text, _, _ := f.objects.Get(f.t.Context(), state.Path(prod, file))
			everything = append(everything, text...)
		}
		f.equal("leaks", strings.Contains(string(everything), "secret"), false)
	})
}

func TestAnUnreadableTableIsTriedCheaplyUntilItCanBeRead(t *testing.T) {
	scenario(t, func(f *fixture) {
		f.reconcile(handlers.Succeeded)
		f.tables[users] = &schema.Table{Unreadable: true}
		report := f.process(handlers.Work{Environment: prod, Force: true}, handlers.Succeeded)
		f.equal("incomplete, flows kept", []any{report.Incomplete, len(f.snapshot().ColumnFlows)}, []any{true, 2})

		f.takeCalls()
		f.reconcile(handlers.Unchanged)
		calls := f.takeCalls()
		f.equal("calls", calls, map[string]int{"state.Get": 1, "Live": 1, "Invocations": 1, "Fill": 1, "Report": 1})
		time.Sleep(time.Hour)
		f.reconcile(handlers.Unchanged)
		f.equal("graphs read after an hour", f.calls["Graph"], 1)

		f.tables[users] = table("id", "name", "town")
		report = f.reconcile(handlers.Succeeded)
		f.equal("incomplete, flows", []any{report.Incomplete, len(f.snapshot().ColumnFlows)}, []any{false, 3})
	})
}

func TestAFinishedRunHasSchemasReadAgain(t *testing.T) {
	scenario(t, func(f *fixture) {
		f.reconcile(handlers.Succeeded)
		f.tables[users] = table("id")
		f.reconcile(handlers.Unchanged)
		f.invoke("c1", dataform.Succeeded)
		f.equal("flows", f.reconcile(handlers.Succeeded).Lineage.ColumnFlows, 1)
	})
}

func TestADamagedSnapshotIsReplacedAndANewerOneRefused(t *testing.T) {
	for text, want := range map[string]handlers.Outcome{`{"form`: handlers.Succeeded,
		`{"formatVersion": 99}`: handlers.Failed} {
		scenario(t, func(f *fixture) {
			name := state.Path(prod, "lineage.json")
			must(f.t, f.objects.Put(f.t.Context(), name, []byte(text)))
			f.equal("comes again", f.reconcile(want).Retry, false)
			stored, _, _ := f.objects.Get(f.t.Context(), name)
			f.equal("kept", string(stored) == text, want == handlers.Failed)
		})
	}
}

func TestAReportSumsUpHowTheReleaseDiffers(t *testing.T) {
	scenario(t, func(f *fixture) {
		const reader = "SELECT name FROM `acme-data.mart.v0`"
		f.release(prod, "c1", views("SELECT * FROM `"+users+"`", reader))
		f.equal("first diff", f.reconcile(handlers.Succeeded).Diff == nil, true)
		f.release(prod, "c2", f.graphs["c1"])
		f.equal("diff of the same", f.reconcile(handlers.Succeeded).Diff.Level, diff.NoChange)
		f.release(prod, "c3", views(selectID, reader))
		diff := f.reconcile(handlers.Succeeded).Diff
		f.equal("diff", []any{diff.From, diff.Columns.Removed, diff.Broken},
			[]any{"c2", 1, []string{"acme-data.mart.v1"}})
	})
}
