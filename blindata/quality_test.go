package blindata

import (
	"fmt"
	"strings"
	"testing"
	"time"

	bt "github.com/dflineage/dflineage/blindata/blindatatest"
	"github.com/dflineage/dflineage/internal/sink"
	"github.com/dflineage/dflineage/lineage/dataform"
)

const namedCheck = "p.eu.shop.prod.p.checks.named"

var named = assertion("checks.named", "SELECT 1 FROM `p.mart.customers` WHERE name IS NULL")

// ran offers one invocation of an assertion for each state, an hour apart.
func ran(name string, states ...dataform.State) tweak {
	return func(job *sink.Job) {
		for i, state := range states {
			start := time.Date(2026, 1, 1, i, 0, 0, 0, time.UTC)
			job.Invocations = append(job.Invocations, sink.Invocation{Invocation: dataform.Invocation{
				ID: fmt.Sprint(i), Start: start, Actions: []dataform.Execution{
					{Target: qualified("mart.customers"), State: dataform.Succeeded, Start: start},
					{Target: qualified(name), State: state, Start: start},
				},
			}})
		}
	}
}

func (w *world) wantResults(results ...string) {
	w.t.Helper()
	var got []string
	for _, row := range w.Rows(bt.Results) {
		got = append(got, fmt.Sprint(row["metric"], " of ", row["totalElements"]))
	}
	want(w.t, "results", got, results...)
}

func (w *world) links(check string) (labels []string) {
	row := w.row(bt.Checks, check)
	for _, ref := range append(row.Rows("physicalEntities"), row.Rows("physicalFields")...) {
		labels = append(labels, w.Label(ref.UUID()))
	}
	return labels
}

func TestResultsAreRecordedOnce(t *testing.T) {
	scenario(t, func(t *testing.T, w *world) {
		live := release(users, customers, named)
		runs := ran("checks.named", dataform.Succeeded, dataform.Failed, dataform.Skipped, dataform.Cancelled)
		for range 2 {
			want(t, "recorded", w.publish("prod", live, runs).Recorded, "0", "1", "2", "3")
			w.wantResults("0 of 1", "1 of 1")
		}
		want(t, "links", w.links(namedCheck), "p.mart.customers", "p.mart.customers:name")
	})
}

func TestCheckOutlivesItsAssertion(t *testing.T) {
	scenario(t, func(t *testing.T, w *world) {
		live := release(users, customers, named)
		w.publish("prod", live, ran("checks.named", dataform.Failed))
		links := append(w.row(bt.Checks, namedCheck).Rows("physicalEntities"), w.row(bt.Entities, "p.raw.users").Ref())
		w.edit(bt.Checks, namedCheck, bt.Row{"physicalEntities": links, "warningThreshold": 50})

		w.publish("prod", release(users))
		w.wantMembers(bt.Checks, namedCheck, bt.Row{"enabled": false})
		want(t, "links", w.links(namedCheck), "p.raw.users")
		w.wantResults("1 of 1")

		w.publish("prod", live)
		w.wantMembers(bt.Checks, namedCheck, bt.Row{"enabled": true, "warningThreshold": 50})
		w.edit(bt.Checks, namedCheck, bt.Row{"enabled": false})
		w.wantQuiet("prod", live)
	})
}

func TestResultsWaitForASuiteFromAnAdministrator(t *testing.T) {
	scenario(t, func(t *testing.T, w *world) {
		w.demote()
		live, runs := release(users, customers, named), ran("checks.named", dataform.Failed)
		outcome := w.publish("prod", live, runs)
		if want(t, "recorded", outcome.Recorded); outcome.Revisit.IsZero() {
			t.Error("the results are forgotten")
		}
		w.Seed(bt.Suites, bt.Row{"code": "dataform.p.eu.shop.prod", "name": "Shop"})
		outcome = w.publish("prod", live, runs)
		want(t, "recorded and gaps", append(outcome.Recorded, reasons(outcome)...), "0")
		w.wantResults("1 of 1")
	})
}

func TestResultForADeletedCheckPutsItBack(t *testing.T) {
	scenario(t, func(t *testing.T, w *world) {
		live, runs := release(users, customers, named), ran("checks.named", dataform.Failed)
		w.publish("prod", live)
		w.Remove(w.row(bt.Checks, namedCheck).UUID())
		if outcome, err := w.call(t.Context(), "prod", live, runs); err == nil || len(outcome.Recorded) > 0 {
			t.Fatalf("recorded %v with error %v", outcome.Recorded, err)
		}
		w.publish("prod", live, runs)
		w.wantResults("1 of 1")
	})
}

func TestCodeIsNeverAFormula(t *testing.T) {
	scenario(t, func(t *testing.T, w *world) {
		w.config.CheckCodePattern = "=<assertion>"
		const first, second = "checks.a,\"b\"\n+1", "checks.a,b+1"
		sql := "SELECT id FROM `p.raw.users`"
		w.publish("prod", release(users, assertion(first, sql), assertion(second, sql)), ran(first, dataform.Failed))
		w.wantResults("1 of 1")
		codes := w.labels(bt.Checks)
		if len(codes) != 2 || strings.ContainsAny(strings.Join(codes, ""), "=+,\"\n") {
			t.Errorf("the codes are %q", codes)
		}
	})
}
