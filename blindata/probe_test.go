package blindata

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/dflineage/dflineage/blindata/api"
	bt "github.com/dflineage/dflineage/blindata/blindatatest"
	"github.com/dflineage/dflineage/internal/check"
	"github.com/dflineage/dflineage/internal/httpclient"
)

// probe returns a line for each failure, and checks what holds for every probe.
func (w *world) probe(ctx context.Context) (failures []string) {
	w.t.Helper()
	s, err := New(w.config, httpclient.Options{Transport: w.Server, Attempts: 2})
	if err != nil {
		w.t.Fatal(err)
	}
	start, findings := time.Now(), s.Probe(ctx)
	if took := time.Since(start); took > time.Minute {
		w.t.Errorf("the probe took %v", took)
	}
	for _, private := range []string{bt.APIKey, bt.Tenant, bt.User, "localhost"} {
		if strings.Contains(fmt.Sprint(findings), private) {
			w.t.Errorf("the findings show %s: %v", private, findings)
		}
	}
	for _, f := range findings {
		if f.Status == check.Failed {
			failures = append(failures, f.Tried+": "+f.Detail+" -> "+f.Fix)
		}
	}
	return failures
}

func TestProbeTakesEveryAssumedRouteAndTouchesNothingElse(t *testing.T) {
	scenario(t, func(t *testing.T, w *world) {
		w.settle("prod", release(everything))
		before := w.Dump()
		w.TakeCounts()
		want(t, "failures", w.probe(t.Context()))
		want(t, "catalog", w.Dump(), before...)
		counts := w.TakeCounts()
		for _, route := range (api.Paths{}).Routes() {
			if route.Evidence == api.Assumed && counts[route.String()] == 0 {
				t.Errorf("%s was not tried", route)
			}
		}
	})
}

func TestProbeSaysWhatDiffered(t *testing.T) {
	dropped := func(kind bt.Kind, member string) bt.Options {
		return bt.Options{DroppedFields: map[bt.Kind][]string{kind: {member}}}
	}
	missing := func(route string) bt.Options { return bt.Options{MissingRoutes: []string{route}} }
	for wanted, options := range map[string]bt.Options{
		"GET physical_fields/{uuid}: ordinalPosition: sent 1 (1 bytes), read nothing": dropped(bt.Fields,
			"ordinalPosition"),
		"is ANALYZED, and no flow links the two columns": dropped(bt.Buckets,
			"dataFlowStrategy"),
		`flow between fields: the statement's status is "ERROR"`: dropped(bt.Buckets,
			"preProcessingRules"),
		`after 10s, the statement's status is "PENDING"`:                           {Pace: bt.Held},
		"GET dataflows: the list leaves out additionalProperties":                  {HideProperties: true},
		"POST systems: HTTP 400 Bad Request: additionalProperties: value too long": {MaxPropertyLength: 100},
		"with the admin right":                               {Role: bt.Editor},
		"POST query-buckets: HTTP 404":                       missing("query-buckets"),
		"PUT dataflows/{uuid}: HTTP 404":                     missing("PUT dataflows/{uuid}"),
		"POST system-routines/{uuid}/reset: HTTP 404":        missing("POST system-routines/{uuid}/reset"),
		"POST query-statements/{uuid}/refresh: HTTP 404 Not": missing("POST query-statements/{uuid}/refresh"),
	} {
		synctest.Test(t, func(t *testing.T) {
			w := newWorld(t, options)
			wantText(t, strings.Join(w.probe(t.Context()), "\n"), wanted)
			want(t, "what is left after "+wanted, w.Dump())
		})
	}
}

func TestProbeCleansUpAfterAFaultAtAnyRequest(t *testing.T) {
	for name, fault := range map[string]bt.Fault{
		"an interrupt": {}, "a lost reply": {HangUp: true, Applied: true}, "a refusal": {Status: http.StatusBadRequest},
	} {
		synctest.Test(t, func(t *testing.T) {
			for moment, cleaning := int32(1), false; !cleaning; moment++ {
				w := newWorld(t, bt.Options{})
				ctx, interrupt := context.WithCancel(t.Context())
				var requests atomic.Int32
				w.onRequest(func(c bt.Call) bt.Fault {
					cleaning = cleaning || requests.Load() < moment && strings.HasSuffix(c.Route, "/reset")
					if requests.Add(1) != moment {
						return bt.Fault{}
					}
					if fault == (bt.Fault{}) {
						interrupt()
					}
					return fault
				})
				w.probe(ctx)
				if interrupt(); len(w.Dump()) > 0 {
					t.Fatalf("%s at request %d left %q", name, moment, w.Dump())
				}
			}
		})
	}
}

func TestProbeNamesWhatItCouldNotDelete(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t, bt.Options{MissingRoutes: []string{"DELETE query-buckets/{uuid}"}})
		failures := w.probe(t.Context())
		name := w.labels(bt.Buckets)[0]
		if !slices.ContainsFunc(failures,
			func(line string) bool { return strings.Contains(line, "under the name "+name) }) {
			t.Errorf("nothing says to delete %s: %q", name, failures)
		}
	})
}
