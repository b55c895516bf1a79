package datalineage

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/grpc/codes"

	"github.com/dflineage/dflineage/internal/datalineage/datalineagetest"
	"github.com/dflineage/dflineage/internal/emit/emittest"
	"github.com/dflineage/dflineage/internal/sink"
	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/lineagetest"
)

// invocationsOf returns the invocations under each process that has a link into a table.
func (f *fixture) invocationsOf(table string) []string {
	var ids []string
	for _, process := range f.Processes() {
		if !strings.Contains(fmt.Sprint(f.Events(process.Name)), `"`+QualifiedName(table)+`"`) {
			continue
		}
		for _, run := range f.RunsOf(process.Name) {
			if id := run.Attributes["invocation"]; id != nil {
				ids = append(ids, id.GetStringValue()+" "+run.State.String())
			}
		}
	}
	slices.Sort(ids)
	return ids
}

func TestAChangedOutputKeepsItsLatestRuns(t *testing.T) {
	f := started(t, emittest.Shop())
	for range maxCopiedRuns + 3 {
		f.Invoke(f.Live, dataform.Succeeded, "view", "logs")
	}
	f.Invoke(f.Live, dataform.Failed, "view")
	f.Publish(t)
	view, log := f.invocationsOf("p.d.view"), f.invocationsOf("p.d.user_log")

	changed := changedShop()
	changed.Add(dataform.Operations, "logs", "INSERT INTO p.d.user_log (id) SELECT id + 1 FROM p.d.users;"+
		"INSERT INTO p.d.new_log (id) SELECT id FROM p.d.orders", "users", "orders")
	f.Live = changed.Release()
	f.fail(codes.Internal, "ListRuns")
	f.Publish(t)
	f.SetFault(nil)
	f.Publish(t)
	f.expectLinks(t, f.Live)
	equal(t, view[len(view)-maxCopiedRuns:], f.invocationsOf("p.d.view"))
	equal(t, log[len(log)-maxCopiedRuns:], f.invocationsOf("p.d.user_log"))
	equal(t, nil, f.invocationsOf("p.d.new_log"))
}

func TestRoleThatCannotListRuns(t *testing.T) {
	f := started(t, emittest.Shop())
	f.fail(codes.PermissionDenied, "ListRuns")
	f.Live = changedShop().Release()
	if result := f.Publish(t); len(result.Gaps) != 1 || !strings.Contains(result.Gaps[0].Detail, "runs.list") {
		t.Errorf("got %+v", result)
	}
	f.expectLinks(t, f.Live)
}

func TestWhatAKilledPassWroteIsWithdrawn(t *testing.T) {
	f := start(t, emittest.Shop())
	f.Kill(t)
	f.Live = nil
	f.Publish(t)
	f.expectLinks(t)
}

func TestHeldDeletionsKeepEveryLink(t *testing.T) {
	f := started(t, emittest.Shop())
	first := f.Live
	f.Live, f.HoldDeletions, f.Repair = changedShop().Release(), true, true
	f.Publish(t)
	f.expectLinks(t, first, f.Live)
	f.HoldDeletions = false
	f.Publish(t)
	f.expectLinks(t, f.Live)
}

func TestAnOutputInAnotherProjectRaisesNoAlert(t *testing.T) {
	project := func(column string) *emittest.Project {
		p := emittest.Chain(0, 2)
		p.Add(dataform.Table, "t1", "SELECT "+column+" FROM p.d.t0", "t0").Script.Post = []string{
			"INSERT INTO abroad.d.log (id) SELECT c0 FROM p.d.t0",
		}
		return p
	}
	for _, listed := range [][]string{nil, {"p"}} {
		f := start(t, project("c0"))
		f.client.config.Projects = listed
		f.fail(codes.PermissionDenied, "projects/abroad")
		f.Publish(t)
		f.Live = project("c1").Release()
		f.Invoke(f.Live, dataform.Succeeded)
		result := f.Publish(t)
		if result.Status != sink.Done || len(result.Recorded) != 1 || result.Revisit.Sub(f.Now) < 23*time.Hour ||
			len(result.Gaps) != 1 || result.Gaps[0].Reason != ProjectNotListed || f.log.Len() > 0 {
			t.Errorf("with %v listed: %+v, and the log is %s", listed, result, &f.log)
		}
		equal(t, []string{"bigquery:p.d.t0 -> bigquery:p.d.t1", "bigquery:p.d.t0 c1 -> bigquery:p.d.t1 c1"}, f.Links())
		if asked := strings.Contains(fmt.Sprint(f.TakeCalls()), "abroad"); asked != (listed == nil) {
			t.Errorf("with %v listed, the other project was asked: %v", listed, asked)
		}
	}
}

// The sample is what the first version stored for the shop, after one invocation.
func TestUpgradeFromFormatVersion1(t *testing.T) {
	for _, repair := range []bool{false, true} {
		f := started(t, emittest.Shop())
		f.Invoke(f.Live, dataform.Succeeded)
		f.Publish(t)
		before, links := f.dump(), f.Links()
		var err error
		if f.Checkpoint, err = os.ReadFile("testdata/checkpoint-v1.json"); err != nil {
			t.Fatal(err)
		}
		for _, process := range f.Processes() {
			if _, id, _ := strings.Cut(process.Name, "/processes/"); !strings.Contains(string(f.Checkpoint), id) {
				t.Errorf("the first version had no process %s", id)
			}
		}
		f.Repair = repair
		changes := f.Publish(t).Changes
		if len(f.dump()) != len(before) || !repair && changes != nil {
			t.Errorf("changes: %v", changes)
		}
		equal(t, links, f.Links())
	}
}

func TestStandInRunsOnAFakeClock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := connect(t, datalineagetest.NewInMemory(t), emittest.Shop())
		f.Publish(t)
		f.expectLinks(t, f.Live)
	})
}

func TestGapsAreDocumented(t *testing.T) {
	lineagetest.CheckDocumented(t, "../../docs/gaps.md", Explanations)
}
