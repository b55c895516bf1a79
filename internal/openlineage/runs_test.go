package openlineage

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/dflineage/dflineage/internal/emit/emittest"
	"github.com/dflineage/dflineage/internal/sink"
	"github.com/dflineage/dflineage/lineage/dataform"
)

func TestRunOfEachKind(t *testing.T) {
	c, env := started(t, emittest.Shop().Release())
	for action, completions := range map[string][]string{
		"table":       {"table: users > table", "table.writes.audit: orders > audit"},
		"view":        {"view: table > view"},
		"incremental": {"incremental: orders > incremental"},
		"assertion":   {"assertion: table > assertion"},
		"graph":       {"graph: users > graph"},
		"creates":     {"creates: orders > creates"},
		"logs":        {"logs", "logs.writes.user_log: users > user_log", "logs.writes.order_log: orders > order_log"},
		"routine":     {"routine"},
		"preparation": {"preparation: orders > preparation"},
		"unit_test":   nil,
		"users":       nil,
		"notebook":    nil,
		"disabled":    nil,
	} {
		want := []string{"START prod", "COMPLETE prod"}
		for _, completion := range completions {
			want = append(want, "START "+completion, "COMPLETE "+completion)
		}
		env.Invoke(env.Live, dataform.Succeeded, action)
		env.Publish(t)
		c.expect(t, want...)
	}
}

func TestRunInEachState(t *testing.T) {
	c, env := started(t, emittest.Shop().Release())
	for state, want := range map[dataform.State][]string{
		dataform.Failed:    {"START prod", "START table: users > table", "FAIL table: users > table", "FAIL prod"},
		dataform.Cancelled: {"START prod", "START table: users > table", "ABORT table: users > table", "ABORT prod"},
		dataform.Skipped:   {"START prod", "ABORT prod"},
	} {
		env.Invoke(env.Live, state, "table")
		env.Publish(t)
		var got []string
		for _, e := range c.take() {
			got = append(got, e.String())
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q", state, got)
		}
	}
}

func TestRunTimesAndLinks(t *testing.T) {
	c, env := started(t, emittest.Shop().Remove("table", "view", "assertion").Release())
	ran := env.Invoke(env.Live, dataform.Succeeded, "logs").Actions[0]
	env.Publish(t)
	events := c.take()
	parent, first, last, child := events[0], events[1], events[2], events[3]
	const layout = time.RFC3339
	if first.EventTime != ran.Start.Format(layout) || last.EventTime != ran.End.Format(layout) {
		t.Errorf("ran from %s to %s", first.EventTime, last.EventTime)
	}
	if first.Run.RunID != last.Run.RunID || first.Run.Facets.Parent.Run.RunID != parent.Run.RunID {
		t.Errorf("the action is not one run within the invocation:\n%s\n%s\n%s", parent.text, first.text, last.text)
	}
	above := child.Run.Facets.Parent
	if above.Run.RunID != first.Run.RunID || above.Root.Run.RunID != parent.Run.RunID {
		t.Errorf("a written table's run is not within the action's: %s", child.text)
	}
	if got := last.Run.Facets.ExternalQuery.ExternalQueryID; got != "p.eu.job-logs" {
		t.Errorf("the BigQuery job is %q", got)
	}
}

func TestAssertionsCarryTheirResult(t *testing.T) {
	c, env := started(t, emittest.Shop().Release())
	verdict := func(e received, success bool) {
		t.Helper()
		want := []map[string]any{{"assertion": "p.d.assertion", "column": "id", "success": success}}
		if diff := cmp.Diff(want, e.Inputs[0].InputFacets.DataQualityAssertions.Assertions); diff != "" {
			t.Error(diff)
		}
	}
	env.Invoke(env.Live, dataform.Succeeded, "assertion")
	env.Publish(t)
	verdict(c.take()[2], true)

	env.Invoke(env.Live, dataform.Failed, "assertion")
	env.Publish(t)
	events := c.expect(t, "START prod", "FAIL prod",
		"START assertion: table > assertion", "FAIL assertion: table > assertion",
		"START assertion.verdict: table >", "COMPLETE assertion.verdict: table >")
	verdict(events["COMPLETE assertion.verdict: table >"], false)

	env.Live = emittest.Shop().Remove("assertion").Release()
	env.Publish(t)
	c.expect(t, "release assertion", "release assertion.verdict")
}

func TestAFailedAssertionKeepsItsEdgeWhileTheLiveReleaseHidesIt(t *testing.T) {
	c, env := started(t, emittest.Shop().Release())
	env.Invoke(env.Live, dataform.Failed, "assertion")
	env.Live, env.HoldDeletions = emittest.Shop().Remove("assertion").Release(), true
	env.Publish(t)
	c.expect(t, "START prod", "FAIL prod", "START assertion: table > assertion", "FAIL assertion: table > assertion",
		"START assertion.verdict: table >", "COMPLETE assertion.verdict: table >")
}

func TestReplayRepeatsTheSameEvents(t *testing.T) {
	c, env := started(t, emittest.Shop().Release())
	run := *env.Invoke(env.Live, dataform.Succeeded)
	var texts [2][]string
	for i := range texts {
		env.Invocations = []sink.Invocation{run}
		env.Publish(t)
		for _, e := range c.take() {
			if e.Run.Facets.NominalTime != nil { // the release follows a replay
				texts[i] = append(texts[i], e.text)
			}
		}
	}
	sameSet(t, texts[0], texts[1])
}

func TestRunOfAnEarlierRelease(t *testing.T) {
	live := emittest.Shop().Remove("incremental")
	live.Add(dataform.View, "view", "SELECT id FROM p.d.orders", "orders")
	c, env := started(t, live.Release())
	env.Invoke(emittest.Shop().Release(), dataform.Succeeded, "view", "incremental")
	env.Publish(t)
	c.expect(t, "START prod", "COMPLETE prod",
		"START view: table > view", "COMPLETE view: table > view", "release view: orders > view",
		"START incremental: orders > incremental", "COMPLETE incremental: orders > incremental", "release incremental")
}

func TestRunOfAnExpiredCompilation(t *testing.T) {
	c, env := started(t, emittest.Shop().Release())
	env.Invoke(env.Live, dataform.Succeeded, "view").Release = emittest.Expired
	if outcome := env.Publish(t); len(outcome.Gaps) != 1 || len(outcome.Recorded) != 1 {
		t.Errorf("got %+v", outcome)
	}
	c.expect(t, "START prod", "START view~unlinked", "COMPLETE view~unlinked", "COMPLETE prod")
}

func TestSQLAndFailuresGoOnlyWhenAllowed(t *testing.T) {
	for _, allowed := range []bool{false, true} {
		c, env := start(t, Config{}, emittest.Shop().Release())
		env.IncludeSQL = allowed
		env.Invoke(env.Live, dataform.Failed)
		env.Publish(t)
		var all strings.Builder
		for _, e := range c.take() {
			all.WriteString(e.text)
		}
		for _, text := range []string{"SELECT", "Bad value", emittest.Secret} {
			if strings.Contains(all.String(), text) != allowed {
				t.Errorf("with IncludeSQL %v, the events hold %q: %v", allowed, text, !allowed)
			}
		}
	}
}
