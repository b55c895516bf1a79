package handlers_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/dflineage/dflineage/handlers"
	"github.com/dflineage/dflineage/internal/state"
	"github.com/dflineage/dflineage/lineage/dataform"
)

// project returns a graph of n views in a dataset, and the declaration that they read.
func project(dataset string, n int) *dataform.Graph {
	graph := views(slices.Repeat([]string{selectID}, n)...)
	for _, action := range graph.Actions {
		action.Target.Dataset, action.CanonicalTarget.Dataset = dataset, dataset
	}
	source := dataform.Target{Project: repo.Project, Dataset: "raw", Name: "users"}
	graph.Actions = append(graph.Actions, &dataform.Action{Kind: dataform.Declaration, Target: source})
	return graph
}

// publish releases a graph under a new id and reconciles.
func (f *fixture) publish(graph *dataform.Graph) *handlers.Report {
	f.t.Helper()
	f.release(prod, fmt.Sprint("c", len(f.graphs)+1), graph)
	return f.reconcile(handlers.Succeeded)
}

// wantHeld checks what the sinks were last told, and how many table flows the snapshot shows.
func (f *fixture) wantHeld(held bool, flows int) {
	f.t.Helper()
	report := f.reports[len(f.reports)-1]
	f.equal("held by each sink, the report, its gap and its attribute", []bool{
		!f.catalog.last().MayDelete(), !f.other.last().MayDelete(), report.Hold != nil,
		report.GapsByReason[handlers.DeletionsHeld] == 1, report.Attributes()["deletionsHeld"] == "true",
	}, slices.Repeat([]bool{held}, 5))
	f.equal("flows in the snapshot", len(f.snapshot().TableFlows), flows)
}

func TestWhichReleasesAreDoubted(t *testing.T) {
	disabled := project("mart", 10)
	for _, action := range disabled.Actions {
		action.Disabled = true
	}
	for name, test := range map[string]struct {
		before, after *dataform.Graph
		held          bool
	}{
		"no actions":            {project("mart", 1), views(), true},
		"no action in common":   {project("mart", 1), &dataform.Graph{Actions: project("other", 1).Actions[:1]}, true},
		"another environment's": {project("mart", 10), project("staging", 10), true},
		"six of ten":            {project("mart", 10), project("mart", 4), true},
		"five of nine":          {project("mart", 9), project("mart", 4), true},
		"all disabled":          {project("mart", 10), disabled, true},
		"five of ten":           {project("mart", 10), project("mart", 5), false},
		"four of four":          {project("mart", 4), project("mart", 0), false},
		"many more":             {project("mart", 1), project("mart", 30), false},
	} {
		for _, fromFile := range []bool{false, true} {
			t.Run(fmt.Sprint(name, ", from a file: ", fromFile), func(t *testing.T) {
				scenario(t, func(f *fixture) {
					f.useFiles(fromFile)
					f.release(prod, "c1", test.before)
					f.reconcile(handlers.Succeeded)
					if !fromFile {
						f.equal("held", f.publish(test.after).Hold != nil, test.held)
						return
					}
					f.release(prod, "c2", test.after)
					f.takeCalls()
					_, err := f.sync(handlers.Work{})
					f.equal("refused", strings.Contains(fmt.Sprint(err), "--allow-mass-deletion"), test.held)
					f.equal("wrote", f.calls["state.Swap"]+f.calls["state.Put"]+len(f.catalog.jobs) > 1, !test.held)
					_, err = f.sync(handlers.Work{AllowMassDeletion: true})
					must(f.t, err)
					f.equal("published", []any{f.catalog.last().MayDelete(), f.snapshot().Compilation.ID},
						[]any{true, "c2"})
				})
			})
		}
	}
}

func TestHowAHoldEnds(t *testing.T) {
	for name, test := range map[string]struct {
		happen func(f *fixture)
		held   bool
		flows  int
	}{
		"a day passes": {func(f *fixture) { time.Sleep(time.Hour); f.reconcile(handlers.Succeeded) }, false, 12},
		"a replay allows it": {func(f *fixture) {
			replay := `{"replay": {"scope": "acme-data", "allowMassDeletion": true}}`
			must(f.t, f.handlers().Dispatch(f.t.Context(), pushed(replay)))
			f.process(f.queue[0], handlers.Succeeded)
		}, false, 12},
		"it is rolled back": {func(f *fixture) { f.publish(project("mart", 10)) }, false, 10},
		"the same loss is released again": {func(f *fixture) {
			f.publish(project("staging", 13))
			time.Sleep(time.Hour)
			f.reconcile(handlers.Succeeded)
		}, false, 13},

		"not by force": {func(f *fixture) {
			f.process(handlers.Work{Environment: prod, Force: true}, handlers.Succeeded)
		}, true, 22},
		"not by a dry run": {func(f *fixture) {
			f.process(handlers.Work{Environment: prod, DryRun: true, AllowMassDeletion: true}, handlers.Planned)
			f.process(handlers.Work{Environment: prod, Force: true}, handlers.Succeeded)
		}, true, 22},
		"not by the loss of the state": {func(f *fixture) {
			must(f.t, f.objects.Delete(f.t.Context(), state.Path(prod, "state.json"), 0))
			f.reconcile(handlers.Succeeded)
		}, true, 22},
		"not early for a worse loss": {func(f *fixture) {
			f.publish(views())
			time.Sleep(2 * time.Hour)
			f.process(handlers.Work{Environment: prod, Force: true}, handlers.Succeeded)
		}, true, 22},
	} {
		t.Run(name, func(t *testing.T) {
			scenario(t, func(f *fixture) {
				f.config.FullPassInterval = 0
				f.release(prod, "c1", project("mart", 10))
				f.reconcile(handlers.Succeeded)
				hold := f.publish(project("staging", 12)).Hold
				f.equal("hold", []any{hold.Tables, hold.Of, time.Until(hold.Until)}, []any{10, 10, 24 * time.Hour})
				f.equal("logged", strings.Contains(f.log.String(), `"deletionsHeld":true`), true)
				time.Sleep(23 * time.Hour)
				f.reconcile(handlers.Unchanged)
				f.wantHeld(true, 22)

				test.happen(f)
				f.wantHeld(test.held, test.flows)
				f.reconcile(handlers.Unchanged)
			})
		})
	}
}

func TestAnEmptyReleaseDeletesNothingThoughTheSnapshotOrAllStateIsLost(t *testing.T) {
	for _, lost := range [][]string{{"lineage.json"}, {"lineage.json", "state.json"}} {
		scenario(t, func(f *fixture) {
			f.reconcile(handlers.Succeeded)
			for _, file := range lost {
				must(f.t, f.objects.Delete(f.t.Context(), state.Path(prod, file), 0))
			}
			f.publish(views())
			f.equal(fmt.Sprint("may delete without ", lost), f.catalog.last().MayDelete(), false)
		})
	}
}

func TestADeletedEnvironmentIsGivenADayToComeBack(t *testing.T) {
	scenario(t, func(f *fixture) {
		f.config.FullPassInterval = 0
		f.reconcile(handlers.Succeeded)
		for range 2 { // as Terraform replaces a release configuration
			delete(f.live, prod)
			f.equal("held", f.reconcile(handlers.Skipped).Hold.Deleted, true)
			time.Sleep(23 * time.Hour)
			f.equal("gap", f.reconcile(handlers.Skipped).GapsByReason[handlers.DeletionsHeld], 1)
			f.live[prod] = ""
			f.equal("held before its release", f.reconcile(handlers.Skipped).Hold != nil, false)
			f.live[prod] = "c1"
			f.reconcile(handlers.Unchanged)
		}
		f.equal("calls of a sink", len(f.catalog.jobs), 1)

		delete(f.live, prod)
		f.reconcile(handlers.Skipped)
		time.Sleep(24 * time.Hour)
		f.reconcile(handlers.Withdrawn)
		f.equal("stored", f.stored(), []string{})
	})
}

func TestAnInvocationOfTheEarlierReleaseWaitsForTheEndOfAHold(t *testing.T) {
	scenario(t, func(f *fixture) {
		f.reconcile(handlers.Succeeded)
		earlier := f.invoke("c1", dataform.Succeeded)
		f.release(prod, "c2", views())
		live := f.invoke("c2", dataform.Succeeded)
		f.reconcile(handlers.Succeeded)
		f.reconcile(handlers.Unchanged)
		f.live[prod] = "c1"
		f.reconcile(handlers.Succeeded)
		f.equal("given", f.catalog.offered(), []string{live, earlier})
	})
}
