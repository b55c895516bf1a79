package e2e_test

import (
	"fmt"
	"math"
	"os"
	"regexp"
	"strconv"
	"testing"
	"time"

	"github.com/dflineage/dflineage/handlers"
	"github.com/dflineage/dflineage/internal/gcp/gcptest"
	"github.com/dflineage/dflineage/lineage/dataform"
)

// Google's list prices in US dollars, for a region such as us-central1.
const (
	perCPUSecond       = 0.000024
	perGiBSecond       = 0.0000025
	perCall            = 0.40 / 1e6
	perStorageRead     = 0.0004 / 1000
	perStorageWrite    = 0.005 / 1000 // or listing
	perLoggedByte      = 0.50 / (1 << 30)
	perPubSubByte      = 40.0 / (1 << 40) // published or delivered
	perMonthRegardless = 0.10 + 2*0.35    // the Scheduler job, and two alerts on metrics
)

// What is assumed of a month, as docs/deployment.md states it.
const (
	ticksPerMonth       = 30 * 24 * 12
	releasesPerMonth    = 30
	invocationsPerMonth = 30 * 4
	modelsPerRelease    = 200
	secondsPerRequest   = 0.05
	bytesLoggedPerCall  = 3000
)

// usage is what some calls of the functions used.
type usage struct {
	requests int
	dollars  float64
}

func (u usage) plus(v usage) usage { return usage{u.requests + v.requests, u.dollars + v.dollars} }

// use calls a function, and prices the call by the requests that it makes, taken one after the other.
func (d *deployment) use(f *function, event request) usage {
	d.Helper()
	d.google.TakeRequests()
	d.blindata.TakeCounts()
	d.accept(f, event)
	requests := d.google.TakeRequests()
	u := usage{requests: len(requests) + d.blindata.TakeCounts().Total()}

	memoryGiB := 1.0
	if f == d.dispatch {
		memoryGiB = 0.5
	}
	seconds := math.Ceil(float64(u.requests)*secondsPerRequest*10) / 10
	u.dollars = seconds*(perCPUSecond+memoryGiB*perGiBSecond) + perCall + bytesLoggedPerCall*perLoggedByte +
		2*float64(max(len(event.body), 1000))*perPubSubByte
	for _, r := range requests {
		switch r.Method {
		case "objects.get":
			u.dollars += perStorageRead
		case "objects.insert", "objects.list":
			u.dollars += perStorageWrite
		}
	}
	return u
}

// useBoth sends an event through both functions, and checks how the run ends.
func (d *deployment) useBoth(event request, want handlers.Outcome) (dispatch, reconcile usage) {
	d.Helper()
	dispatch = d.use(d.dispatch, event)
	for _, work := range d.google.PubSub.Take(gcptest.WorkTopic) {
		reconcile = reconcile.plus(d.use(d.reconcile, rawPush(gcptest.WorkTopic, work.Data)))
	}
	if report := d.report(); report.Outcome != want {
		d.Fatalf("got the report %+v, want the outcome %s", report, want)
	}
	return dispatch, reconcile
}

// Run with -v, this prints the figures under "Cost" in docs/deployment.md.
func TestMonthlyCostIsAsDocumented(t *testing.T) {
	d := newDeployment(t)
	d.google.Dataform.SetPageSize(100)
	d.variables["DFLINEAGE_BIGQUERY_REQUESTS_PER_SECOND"] = "5000"
	d.variables["DFLINEAGE_DATAFORM_REQUESTS_PER_SECOND"] = "5000"
	d.startFunctions()
	var models []*dataform.Action
	var ran []dataform.Execution
	for i := range modelsPerRelease - 1 {
		model := view(fmt.Sprint("v", i), "SELECT id FROM `acme.shop.orders`", orders)
		d.google.BigQuery.SetTable(model.Target.String(), sourceTables().Tables["acme.shop.orders"])
		models = append(models, model)
		ran = append(ran, dataform.Execution{Target: model.Target, State: dataform.Succeeded})
	}
	d.google.Dataform.Release(prod, graph(append(models, customers)...))
	d.useBoth(tick(), handlers.Succeeded)

	live := d.google.Dataform.Release(prod, graph(append(models, customersByEmail)...))
	release := usage.plus(d.useBoth(viaPubSub(releaseEntry()), handlers.Succeeded))
	id := d.google.Dataform.Invoke(prod.Repository,
		dataform.Invocation{CompilationID: live, State: dataform.Succeeded, End: time.Now(), Actions: ran})
	invocation := usage.plus(d.useBoth(viaPubSub(completionEntry(id)), handlers.Succeeded))
	_, idle := d.useBoth(tick(), handlers.Unchanged)
	t.Logf("requests and dollars: a release %v, an invocation %v, an idle environment %v", release, invocation, idle)

	page, err := os.ReadFile("../../docs/deployment.md")
	d.check(err)
	for _, environments := range []int{10, 200} {
		for i := 1; i < environments; i++ {
			env := dataform.Environment{Repository: prod.Repository, Name: []string{"prod", "staging"}[i%2]}
			if i > 1 {
				env.Repository.Name = fmt.Sprint("repository", i/2)
			}
			d.google.Dataform.SetLive(env, "")
		}
		n, dispatch := float64(environments), d.use(d.dispatch, tick())
		ticks := ticksPerMonth * (dispatch.dollars + n*idle.dollars)
		releases, invocations := n*releasesPerMonth*release.dollars, n*invocationsPerMonth*invocation.dollars
		total := ticks + releases + invocations + perMonthRegardless
		t.Logf("%d environments: %d requests by Dispatch; ticks $%.2f, releases $%.2f, invocations $%.2f, total $%.2f",
			environments, dispatch.requests, ticks, releases, invocations, total)

		row := regexp.MustCompile(fmt.Sprintf(`(?m)^\| %d \|.*\*\*\$(\d+)\*\*`, environments)).FindSubmatch(page)
		if row == nil {
			t.Errorf("the page has no row for %d environments", environments)
		} else if stated, _ := strconv.ParseFloat(string(row[1]), 64); math.Abs(stated-total) > total/5 {
			t.Errorf("the page states $%.0f for %d environments, and the count gives $%.2f", stated, environments, total)
		}
	}
}
