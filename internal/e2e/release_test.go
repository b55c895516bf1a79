package e2e_test

import (
	"encoding/json"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/grpc/codes"

	"github.com/dflineage/dflineage/blindata"
	"github.com/dflineage/dflineage/blindata/blindatatest"
	"github.com/dflineage/dflineage/handlers"
	"github.com/dflineage/dflineage/internal/gcp/gcptest"
	"github.com/dflineage/dflineage/internal/state"
	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/dataform"
)

func equal[T any](d *deployment, what string, got, want T) {
	d.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		d.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// released is a deployment that has published customers and sales, with no requests counted yet.
func released(t *testing.T) (*deployment, handlers.Report) {
	t.Helper()
	t.Parallel()
	d := newDeployment(t)
	d.startFunctions()
	report := d.release(graph(customers, sales))
	d.google.TakeRequests()
	d.blindata.TakeCounts()
	return d, report
}

func (d *deployment) release(g *dataform.Graph) handlers.Report {
	d.Helper()
	id := d.google.Dataform.Release(prod, g)
	report := d.deliver(viaPubSub(releaseEntry()))
	equal(d, "what the report is about", []string{report.Environment, report.Compilation, report.Commit},
		[]string{prod.String(), id, gcptest.Commit(id)})
	equal(d, "outcome", report.Outcome, handlers.Succeeded)
	return report
}

var withSystem = regexp.MustCompile(`^.*\.(\w+\.[\w:]+)$`)

func (d *deployment) expectFlows(want ...[]string) {
	d.Helper()
	var got []string
	for _, edge := range d.blindata.Edges() {
		got = append(got, withSystem.ReplaceAllString(edge.From, "$1")+" -> "+withSystem.ReplaceAllString(edge.To, "$1"))
	}
	slices.Sort(got)
	equal(d, "flows in Blindata", got, slices.Sorted(slices.Values(slices.Concat(want...))))
}

func (d *deployment) statements() (names []string) {
	for _, row := range d.blindata.Rows(blindatatest.Statements) {
		names = append(names, row.Text("name"))
	}
	slices.Sort(names)
	return names
}

func TestFirstRelease(t *testing.T) {
	d, report := released(t)
	d.expectFlows(customersFlows, salesFlows)
	equal(d, "statements", d.statements(), []string{"acme.mart.customers", "acme.mart.sales"})
	equal(d, "lineage", report.Lineage, state.Counts{Actions: 4, Tables: 4, TableFlows: 2, ColumnFlows: 4, RowFlows: 1})
	equal(d, "verdicts", blindata.ReadBucketSummary(report.QueryStatements).ByVerdict, map[string]int{"COLUMN_LINEAGE": 2})
	equal(d, "gaps", report.Gaps, nil)

	stored, _ := d.google.Storage.Object("environments/" + prod.String() + "/lineage.json")
	snapshot, err := lineage.ReadSnapshot(stored)
	d.check(err)
	equal(d, "column flows in the snapshot", len(snapshot.ColumnFlows), 4)

	page, _ := d.google.Storage.Object("environments/" + prod.String() + "/lineage.html")
	text, err := json.Marshal(report)
	d.check(err)
	logs := d.dispatch.stop() + d.reconcile.stop()
	for what, text := range map[string]string{
		"report": string(text), "snapshot": string(stored), "page": string(page), "log": logs,
	} {
		if text == "" || strings.Contains(text, literal) || strings.Contains(text, blindatatest.APIKey) {
			t.Errorf("the %s is empty, or holds SQL or the key", what)
		}
	}
}

func TestSameRelease(t *testing.T) {
	d, _ := released(t)
	for route, event := range map[string]request{
		"Pub/Sub": viaPubSub(releaseEntry()), "Eventarc": viaEventarc(releaseEntry()), "a tick": tick(),
	} {
		equal(d, "outcome by "+route, d.deliver(event).Outcome, handlers.Unchanged)
		equal(d, "requests to Blindata by "+route, d.blindata.TakeCounts().Total(), 0)
		requests := d.google.TakeRequests()
		t.Logf("%d requests by %s", len(requests), route)
		if len(requests) > 10 {
			t.Errorf("want at most 10: %v", requests)
		}
	}
}

func TestSameCodeCompiledAgain(t *testing.T) {
	d, _ := released(t)
	scheduled := d.google.Dataform.Release(prod, graph(customers, sales))
	equal(d, "compilation that a tick finds", d.deliver(tick()).Compilation, scheduled)
	equal(d, "writes to Blindata", d.blindata.TakeCounts().Writes().Total(), 0)
}

func TestChangedView(t *testing.T) {
	d, _ := released(t)
	untouched := d.blindata.Find(blindatatest.Statements, "acme.mart.sales")
	d.release(graph(customersByEmail, sales))
	d.expectFlows(customersByEmailFlows, salesFlows)
	equal(d, "the other view's statement", d.blindata.Find(blindatatest.Statements, "acme.mart.sales"), untouched)
}

func TestRemovedView(t *testing.T) {
	d, _ := released(t)
	if report := d.release(graph(customers)); report.Changes.Deleted == 0 {
		t.Error("the report counts no deletion")
	}
	d.expectFlows(customersFlows)
	equal(d, "statements", d.statements(), []string{"acme.mart.customers"})
}

func TestRollback(t *testing.T) {
	d, first := released(t)
	before := d.blindata.Dump()
	d.release(graph(customersByEmail))

	d.google.Dataform.SetLive(prod, first.Compilation)
	equal(d, "compilation", d.deliver(viaEventarc(releaseEntry())).Compilation, first.Compilation)
	equal(d, "catalog", d.blindata.Dump(), before)
}

func TestCompilationWithErrorsDeletesNothing(t *testing.T) {
	d, _ := released(t)
	broken := graph(customers)
	broken.Errors = []dataform.CompilationError{{File: sales.File, Message: "Could not resolve " + literal}}
	report := d.release(broken)
	d.expectFlows(customersFlows, salesFlows)
	equal(d, "deletions", report.Changes.Deleted, 0)
	equal(d, "incomplete", report.Incomplete, true)
	equal(d, "gaps", report.GapsByReason, map[lineage.Reason]int{lineage.CompilationErrors: 1})
	equal(d, "the gap quotes the error", strings.Contains(report.Gaps[0].Detail, literal), false)

	d.release(graph(customers))
	d.expectFlows(customersFlows)
}

func TestDeniedDatasetProtectsOnlyItsReaders(t *testing.T) {
	d, _ := released(t)
	d.google.BigQuery.SetDenied("acme.shop", true)
	report := d.release(graph(customersByEmail, sales))
	d.expectFlows(customersByEmailFlows, salesFlows)
	equal(d, "incomplete", report.Incomplete, true)
	if report.GapsByReason[lineage.MetadataUnavailable] == 0 {
		t.Errorf("got the gaps %v, want %s", report.GapsByReason, lineage.MetadataUnavailable)
	}
}

func TestDeletedReleaseConfigurationIsWithdrawn(t *testing.T) {
	d, _ := released(t)
	d.google.Dataform.RemoveRelease(prod)
	equal(d, "held", d.deliver(viaPubSub(releaseEntry())).Hold != nil, true)
	d.expectFlows(customersFlows, salesFlows)
	replay := `{"replay": {"scope": "` + prod.String() + `", "allowMassDeletion": true}}`
	equal(d, "outcome", d.deliver(viaPubSub([]byte(replay))).Outcome, handlers.Withdrawn)
	d.expectFlows()
}

func TestFailedAssertionIsRecordedOnce(t *testing.T) {
	d, _ := released(t)
	assertion := view("has_id", "SELECT * FROM `acme.mart.customers` WHERE id IS NULL", customers.Target)
	assertion.Kind = dataform.Assertion
	compilation := d.release(graph(customers, sales, assertion)).Compilation
	now := time.Now()
	id := d.google.Dataform.Invoke(prod.Repository, dataform.Invocation{
		CompilationID: compilation, State: dataform.Failed, Start: now, End: now,
		Actions: []dataform.Execution{{Target: assertion.Target, State: dataform.Failed, Start: now, End: now}},
	})
	for _, offered := range []int{1, 0} {
		equal(d, "invocations", d.deliver(viaPubSub(completionEntry(id))).Invocations, offered)
		equal(d, "results", len(d.blindata.Rows(blindatatest.Results)), 1)
	}
}

func TestPassingFaultIsDeliveredAgain(t *testing.T) {
	d, _ := released(t)
	d.google.Dataform.Release(prod, graph(customers))
	d.google.SetHook(func(r gcptest.Request) (fault gcptest.Fault) {
		if r.Method == "QueryCompilationResultActions" {
			fault.Code = codes.Unavailable
		}
		return fault
	})
	d.accept(d.dispatch, viaPubSub(releaseEntry()))
	work := rawPush(gcptest.WorkTopic, d.google.PubSub.Take(gcptest.WorkTopic)[0].Data)
	equal(d, "status", d.post(d.reconcile, work), http.StatusInternalServerError)
	equal(d, "outcome", d.report().Outcome, handlers.Failed)
	d.expectFlows(customersFlows, salesFlows)

	// The module's alert matches this field.
	equal(d, "the failure is logged", strings.Contains(d.reconcile.stop(), `"outcome":"failed"`), true)

	d.google.SetHook(nil)
	d.startFunctions()
	d.accept(d.reconcile, work)
	equal(d, "outcome", d.report().Outcome, handlers.Succeeded)
	d.expectFlows(customersFlows)
}

func TestHopelessEventIsReportedAndAcknowledged(t *testing.T) {
	d, _ := released(t)
	report := d.deliver(rawPush(gcptest.EventsTopic, []byte("not JSON")))
	equal(d, "outcome", report.Outcome, handlers.Failed)
	equal(d, "retry", report.Retry, false)
}
