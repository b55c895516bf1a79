package datalineage

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"cloud.google.com/go/datacatalog/lineage/apiv1/lineagepb"

	"github.com/dflineage/dflineage/internal/emit/emittest"
	"github.com/dflineage/dflineage/internal/sink"
	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/schema"
)

func changedShop() *emittest.Project {
	shop := emittest.Shop().Remove("logs")
	shop.Add(dataform.View, "view", "SELECT id FROM p.d.orders", "orders")
	return shop
}

func TestLinksEqualTheAnalysis(t *testing.T) {
	for name, project := range emittest.Projects(t) {
		t.Run(name, func(t *testing.T) {
			f := started(t, project)
			f.expectLinks(t, f.Live)
			f.Publish(t)
			f.expectCalls(t, 0)
		})
	}
}

func TestProcessesLieWithTheirTables(t *testing.T) {
	project := emittest.Chain(1, 1)
	project.Catalog.Tables["p.d.t0"].Location = "EUROPE-WEST1"
	project.Add(dataform.Table, "far", "SELECT id FROM q.d.source").Target.Project = "q"
	project.Catalog.Tables["q.d.far"] = &schema.Table{Location: "asia-east1"}
	project.Add(dataform.Table, "unknown", "SELECT id FROM q.d.source")
	var got []string
	for _, process := range started(t, project).Processes() {
		parent, _, _ := strings.Cut(process.Name, "/processes/")
		got = append(got, fmt.Sprint(parent, " ", process.Origin.SourceType, " ", process.DisplayName))
	}
	equal(t, []string{
		"projects/p/locations/europe-west1 CUSTOM Dataform prod: p.d.t1",
		"projects/p/locations/us CUSTOM Dataform prod: p.d.unknown",
		"projects/q/locations/asia-east1 CUSTOM Dataform prod: q.d.far",
	}, got)
}

func TestNestedFieldsAndKinds(t *testing.T) {
	f := started(t, emittest.Shop())
	kinds := map[string]lineagepb.DependencyType{}
	for _, event := range f.Events("") {
		for _, link := range event.Links {
			kinds[fmt.Sprintf("%q %q", link.Source.Field, link.Target.Field)] = link.DependencyInfo.GetDependencyType()
		}
	}
	if kinds[`["address" "town"] ["address" "town"]`] != lineagepb.DependencyType_EXACT_COPY ||
		kinds[`["address" "town"] ["town"]`] != lineagepb.DependencyType_OTHER {
		t.Errorf("got %v", kinds)
	}
}

func TestRunOfEachKind(t *testing.T) {
	f := started(t, emittest.Shop())
	f.Invoke(f.Live, dataform.Succeeded)
	if outcome := f.Publish(t); len(outcome.Recorded) != 1 {
		t.Errorf("got %+v", outcome)
	}
	equal(t, []string{
		"assertion COMPLETED table>assertion +0",
		"creates COMPLETED orders>creates +1",
		"graph COMPLETED users>graph +0",
		"incremental COMPLETED orders>incremental +1",
		"logs COMPLETED +0", "logs COMPLETED orders>order_log +1", "logs COMPLETED users>user_log +1",
		"preparation COMPLETED orders>preparation +1",
		"routine COMPLETED +0",
		"table COMPLETED orders>audit +1", "table COMPLETED users>table +3",
		"view COMPLETED table>view +1",
	}, f.runs())
}

func TestRunInEachState(t *testing.T) {
	f := started(t, emittest.Shop())
	ran := f.Invoke(f.Live, dataform.Failed, "table").Actions[0]
	f.Publish(t)
	run := f.TakeCalls()[0].Request.(*lineagepb.UpdateRunRequest).Run
	if !run.StartTime.AsTime().Equal(ran.Start) || !run.EndTime.AsTime().Equal(ran.End) ||
		run.Attributes["bigquery_job"].GetStringValue() != "p.eu.job-table" {
		t.Errorf("got %v", run)
	}
	f.Invoke(f.Live, dataform.Cancelled, "table")
	f.Invoke(f.Live, dataform.Skipped, "table")
	f.Publish(t)
	equal(t, []string{"table ABORTED +0", "table FAILED +0"}, f.runs())
}

func TestNoSecondCopyOfDataformsOwnEvents(t *testing.T) {
	f := started(t, emittest.Shop())
	f.Invoke(f.Live, dataform.Succeeded, "view", "assertion", "graph").EmittedLineage = true
	f.Publish(t)
	equal(t, []string{"view COMPLETED +1"}, f.runs())
}

func TestOver1500ColumnLinks(t *testing.T) {
	f := started(t, emittest.Chain(1, 1650))
	f.expectLinks(t, f.Live)
	f.Invoke(f.Live, dataform.Succeeded)
	f.Publish(t)
	f.expectCalls(t, 1+17)
	equal(t, []string{"t1 COMPLETED t0>t1 +1650"}, f.runs())
}

func TestReplayAddsNothing(t *testing.T) {
	f := started(t, emittest.Shop())
	run := *f.Invoke(f.Live, dataform.Succeeded)
	f.Publish(t)
	before := f.dump()
	f.Invocations = []sink.Invocation{run}
	f.Publish(t)
	equal(t, before, f.dump())

	f.Live = changedShop().Release()
	f.Publish(t)
	withdrawn := f.Links()
	f.Invocations, f.Repair = []sink.Invocation{run}, true
	f.Publish(t)
	equal(t, withdrawn, f.Links())
	if !slices.Contains(f.runs(), "view COMPLETED +0") {
		t.Errorf("the run of a changed action is not back, without its links: %q", f.runs())
	}
}

func TestALateRunKeepsItsLinksWhileTheLiveReleaseHidesItsAction(t *testing.T) {
	f := started(t, emittest.Shop())
	late := *f.Invoke(f.Live, dataform.Succeeded, "assertion")
	f.Invocations, f.Now = nil, f.Now.Add(time.Hour)
	f.Invoke(f.Live, dataform.Succeeded, "view")
	f.Publish(t)
	before := len(f.Links())
	f.Invocations = []sink.Invocation{late}
	f.Live, f.HoldDeletions = emittest.Shop().Remove("assertion").Release(), true
	f.Publish(t)
	if links := f.Links(); len(links) != before+1 {
		t.Errorf("the assertion's link is not among %q", links)
	}
}

func TestRunOfAnEarlierRelease(t *testing.T) {
	f := started(t, changedShop())
	f.Invoke(emittest.Shop().Release(), dataform.Succeeded, "view")
	revisit := f.Publish(t).Revisit
	equal(t, []string{"view COMPLETED table>view +1"}, f.runs())
	if revisit.Sub(f.Now) > day {
		t.Errorf("its links stay until %s", revisit)
	}
	f.Now = revisit
	f.Publish(t)
	f.expectLinks(t, f.Live)
}

func TestRunsThatCarryNoLinks(t *testing.T) {
	f := started(t, emittest.Shop())
	f.Invoke(f.Live, dataform.Succeeded, "table").End = f.Now.Add(-31 * day)
	f.Invoke(f.Live, dataform.Succeeded, "view").Release = emittest.Expired
	if outcome := f.Publish(t); len(outcome.Recorded) != 2 {
		t.Errorf("got %+v", outcome)
	}
	equal(t, []string{"view COMPLETED +0"}, f.runs())
}

func TestWithdrawal(t *testing.T) {
	f := started(t, emittest.Shop())
	first := f.Live
	f.Invoke(first, dataform.Succeeded, "view", "logs")
	f.Publish(t)

	broken := changedShop()
	broken.Graph.Errors = []dataform.CompilationError{{File: "logs.sqlx"}}
	f.Live = broken.Release()
	f.Publish(t)
	f.expectLinks(t, first, f.Live)

	for _, release := range []*sink.Release{changedShop().Release(), first} {
		f.Live = release
		f.Publish(t)
		f.expectLinks(t, release)
	}

	neighbour := emittest.NewEnvironment(f.client, emittest.Chain(1, 1).Release())
	neighbour.Environment.Name, neighbour.Live.Graph.DefaultLocation = "staging", "eu"
	neighbour.Publish(t)
	f.AddLink("eu", "bigquery:p.d.t0", "bigquery:p.d.t1")
	f.Live = nil
	f.Publish(t)
	f.expectLinks(t, neighbour.Live)
	if n := len(f.Processes()); n != 2 {
		t.Errorf("%d processes are left", n)
	}
}

func TestUnreadableMetadataTakesNothingAway(t *testing.T) {
	f := started(t, emittest.Chain(1, 2))
	seen, blind := f.Live, emittest.Chain(1, 2)
	blind.Catalog.Tables["p.d.t0"] = &schema.Table{Unreadable: true}
	f.Live = blind.Release()
	f.Publish(t)
	f.expectLinks(t, seen)
}

func TestRepairRemovesWhatAKilledRunLeft(t *testing.T) {
	f := started(t, emittest.Chain(110, 1))
	f.Checkpoint, f.Repair, f.Live = nil, true, emittest.Chain(2, 2).Release()
	f.Publish(t)
	f.expectLinks(t, f.Live)
}

func TestARepairThatMayNotDeleteStillFindsWhatAKilledRunLeft(t *testing.T) {
	f := started(t, emittest.Chain(3, 1))
	f.Checkpoint, f.Repair, f.HoldDeletions, f.Live = nil, true, true, emittest.Chain(2, 2).Release()
	f.Publish(t)
	f.HoldDeletions = false
	f.Publish(t)
	f.expectLinks(t, f.Live)
}

func TestLinksOutliveTheRetention(t *testing.T) {
	f := start(t, emittest.Chain(2, 1))
	for range 5 {
		f.Now = f.Publish(t).Revisit
		f.expectCalls(t, 2*3)
		f.Expire(f.Now.Add(7 * day))
		f.expectLinks(t, f.Live)
	}
}

func TestRunOfAProcessThatIsGone(t *testing.T) {
	f := started(t, emittest.Chain(1, 1))
	f.Expire(f.Now.Add(31 * day))
	f.Invoke(f.Live, dataform.Succeeded)
	f.Publish(t)
	equal(t, []string{"t1 COMPLETED t0>t1 +1"}, f.runs())
}

func TestOutOfTime(t *testing.T) {
	f := start(t, emittest.Chain(2, 1))
	f.Invoke(f.Live, dataform.Succeeded)
	f.StopBy = time.Unix(1, 0)
	if outcome := f.Publish(t); outcome.Status != sink.Unfinished || outcome.Recorded != nil {
		t.Errorf("got %+v", outcome)
	}
	f.expectCalls(t, 0)
	f.StopBy = time.Time{}
	f.Publish(t)
	f.expectCalls(t, 2*(3+2))
}

func TestSQLAndFailuresGoOnlyWhenAllowed(t *testing.T) {
	f := start(t, emittest.Shop())
	f.client.config.Debug = true
	for _, allowed := range []bool{false, true} {
		f.IncludeSQL = allowed
		f.Invoke(f.Live, dataform.Failed, "table")
		f.Publish(t)
		places := map[string]string{"Google": strings.Join(f.dump(), ""), "the debug log": f.log.String()}
		for where, all := range places {
			for _, text := range []string{"SELECT id, address", "Bad value", emittest.Secret} {
				if strings.Contains(all, text) != allowed {
					t.Errorf("with IncludeSQL %v, %s holds %q: %v", allowed, where, text, !allowed)
				}
			}
		}
	}
}

func TestQualifiedNames(t *testing.T) {
	for table, want := range map[string]string{
		"p.d.t":                "bigquery:p.d.t",
		"gcs:bucket.path":      "gcs:bucket.path",
		"p.d.events_*":         "bigquery:sharded:p.d.events_",
		"example.com:shop.d.t": "bigquery:`example.com:shop`.d.t",
		"p.d.två ord":          "bigquery:p.d.`två ord`",
		"p.d.a`b":              "bigquery:p.d.`a``b`",
	} {
		if got := QualifiedName(table); got != want || TableName(got) != table {
			t.Errorf("%s is %s, and that is %s", table, got, TableName(got))
		}
	}
	odd := emittest.Chain(0, 1)
	odd.Add(dataform.Table, "två ord (€)"+strings.Repeat("é", 300), "SELECT c0 FROM p.d.t0", "t0")
	f := started(t, odd)
	f.expectLinks(t, f.Live)
}

// BenchmarkPlan builds every request of a first publication. Sending them takes as long as the quota says.
func BenchmarkPlan(b *testing.B) {
	for name, project := range emittest.Projects(b) {
		b.Run(filepath.Base(name), func(b *testing.B) {
			f := start(b, project)
			f.DryRun = true
			for b.Loop() {
				f.Publish(b)
			}
			f.ReportHeld(b)
		})
	}
}
