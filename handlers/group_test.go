package handlers_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/dflineage/dflineage/handlers"
	"github.com/dflineage/dflineage/internal/errclass"
	"github.com/dflineage/dflineage/internal/snapshot"
	"github.com/dflineage/dflineage/internal/state"
	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/dataform"
)

var marketing = dataform.Environment{
	Repository: dataform.Repository{Project: repo.Project, Location: repo.Location, Name: "marketing"}, Name: "prod",
}

const mart, audience = "acme-data.mart.v0", "acme-data.ads.v0"

// company runs a test with the default groups, in which marketing is released too: one view, a star over prod's.
func company(t *testing.T, test func(f *fixture)) {
	t.Helper()
	scenario(t, func(f *fixture) {
		f.config.Groups = nil
		graph := views("SELECT * FROM `" + mart + "`")
		graph.Actions[0].Target.Dataset = "ads"
		f.release(marketing, "m1", graph)
		test(f)
	})
}

func (f *fixture) reconcileAll() {
	f.t.Helper()
	for _, env := range []dataform.Environment{marketing, prod} {
		must(f.t, f.handlers().Process(f.t.Context(), handlers.Work{Environment: env}))
	}
}

// drain does all queued work, as messages.
func (f *fixture) drain() {
	f.t.Helper()
	for len(f.queue) > 0 {
		work := f.queue[0]
		f.queue = f.queue[1:]
		must(f.t, f.handlers().Reconcile(f.t.Context(), pushed(asJSON(work))))
	}
}

func (f *fixture) tick() {
	f.t.Helper()
	must(f.t, f.handlers().Dispatch(f.t.Context(), pushed(`{"tick": {}}`)))
	f.drain()
}

func (f *fixture) joins() int { return strings.Count(f.log.String(), "group joined") }

// joined returns the columns that flow into marketing's view in a group's snapshot, and its gaps.
func (f *fixture) joined(group string) (facts []string) {
	f.t.Helper()
	text, _, err := f.objects.Get(f.t.Context(), state.GroupPath(group, "lineage.json"))
	must(f.t, err)
	joined, err := lineage.ReadSnapshot(text)
	must(f.t, err)
	for _, flow := range joined.ColumnFlows {
		if flow.To.Table == audience {
			facts = append(facts, flow.From.Column)
		}
	}
	for _, gap := range joined.Gaps {
		facts = append(facts, string(gap.Reason))
	}
	slices.Sort(facts)
	return facts
}

func (f *fixture) groupFiles() []string {
	names, _ := f.objects.List(f.t.Context(), "groups/")
	return names
}

func TestABurstIsJoinedOnceWhateverIsDeliveredTwice(t *testing.T) {
	company(t, func(f *fixture) {
		f.reconcileAll()
		f.equal("queue", f.queue, []handlers.Work{{FormatVersion: 1, Group: "prod"}})
		f.takeCalls()
		var copies sync.WaitGroup
		for range 3 {
			copies.Go(func() { must(f.t, f.handlers().Process(f.t.Context(), f.queue[0])) })
		}
		copies.Wait()
		f.drain()
		f.equal("joins, graphs read, reports", []int{f.joins(), f.calls["Graph"], len(f.reports)}, []int{1, 0, 2})
		f.equal("the star", f.joined("prod"), []string{"id", "name"})
		f.equal("files", f.groupFiles(), []string{
			"groups/prod/lineage.html", "groups/prod/lineage.json",
			"groups/prod/readers.json", "groups/prod/state.json",
		})

		f.release(prod, "c2", f.graphs["c1"])
		f.invoke("c2", dataform.Succeeded)
		f.tick()
		f.equal("joins after a run, and the same content again", f.joins(), 1)
	})
}

func TestAChangeDuringAJoinIsJoinedToo(t *testing.T) {
	company(t, func(f *fixture) {
		f.reconcileAll()
		f.before["state.Put"] = func() { // the members have been read by then
			delete(f.before, "state.Put")
			f.release(prod, "c2", views("SELECT *, 1 AS more FROM `"+users+"`"))
			f.reconcile(handlers.Succeeded)
		}
		f.drain()
		f.equal("joined", f.joined("prod"), []string{"id", "more", "name"})
	})
}

func TestATickMakesUpForWhatWasLost(t *testing.T) {
	company(t, func(f *fixture) {
		f.reconcileAll()
		f.queue = nil
		f.tick()
		f.equal("after a lost message", f.joined("prod"), []string{"id", "name"})
		must(f.t, f.objects.Delete(f.t.Context(), "groups/prod/lineage.json", 0))
		f.tick()
		f.equal("after a deletion", f.joined("prod"), []string{"id", "name"})
	})
}

func TestAFailedJoinIsReportedAndComesAgain(t *testing.T) {
	company(t, func(f *fixture) {
		f.reconcileAll()
		f.faults["state.Put"] = errors.New("the bucket is down")
		f.equal("group", f.process(f.queue[0], handlers.Failed).Attributes()["group"], "prod")
		clear(f.faults)
		f.drain()
		f.equal("joined", f.joined("prod"), []string{"id", "name"})
	})
}

func TestAMemberWithAnOldSchemaIsAnalyzedAgain(t *testing.T) {
	for fault, want := range map[error][]string{
		nil:                  {"id", "name"},
		errclass.ErrNotFound: {"SCHEMA_OUT_OF_STEP", "dropped", "id"},
	} {
		company(t, func(f *fixture) {
			f.tables[mart] = table("id", "dropped")
			f.reconcileAll()
			f.faults["Graph"] = fault
			f.drain()
			f.equal(fmt.Sprint("with the fault ", fault), f.joined("prod"), want)
		})
	}
}

func TestMembersMoveAndGo(t *testing.T) {
	company(t, func(f *fixture) {
		f.config.DeletionHold = 0
		f.tick()
		f.config.Groups = map[string]string{"*/*/*/prod": "company", "*/*/marketing/prod": "ads"}
		f.tick()
		f.equal("alone", f.joined("ads"), []string{"COLUMNS_UNAVAILABLE"})
		f.equal("files", len(f.groupFiles()), 8)
		clear(f.live)
		f.live[dataform.Environment{Repository: repo}] = ""
		f.tick()
		f.equal("files", f.groupFiles(), []string(nil))
	})
}

func TestSyncJoinsItsGroup(t *testing.T) {
	company(t, func(f *fixture) {
		f.opts.Queue = nil
		for _, env := range []dataform.Environment{marketing, prod, prod} {
			f.takeCalls()
			_, err := f.handlers().Sync(f.t.Context(), handlers.Work{Environment: env})
			must(f.t, err)
		}
		f.equal("joined", f.joined("prod"), []string{"id", "name"})
		f.equal("writes of the unchanged one", f.calls["state.Put"]+f.calls["state.Swap"], 0)
	})
}

func TestAReportNamesReadersElsewhereThatLoseAColumn(t *testing.T) {
	for _, hasSchema := range []bool{false, true} {
		company(t, func(f *fixture) {
			if hasSchema {
				f.tables[mart] = table("id", "name")
			}
			f.tick()
			f.release(prod, "c2", views("SELECT *, 1 AS more FROM `"+users+"`"))
			f.equal("after an addition", f.reconcile(handlers.Succeeded).Diff.OtherRepositories == nil, true)
			f.release(prod, "c3", views("SELECT id, 1 AS more FROM `"+users+"`"))
			report := f.reconcile(handlers.Succeeded)
			f.equal("readers", report.Diff.OtherRepositories, &handlers.LostReads{
				Count: 1,
				First: []snapshot.LostRead{{Environment: marketing, Action: audience, Column: mart + ":name"}},
			})
			f.equal("attribute", report.Attributes()["otherRepositories"], "true")
		})
	}
}
