package blindata

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	bt "github.com/dflineage/dflineage/blindata/blindatatest"
	"github.com/dflineage/dflineage/internal/errclass"
	"github.com/dflineage/dflineage/internal/sink"
)

func (w *world) onRequest(fault func(bt.Call) bt.Fault) {
	w.Configure(func(o *bt.Options) { o.Fault = fault })
}

func (w *world) wantSetupError(live *sink.Release, texts ...string) sink.Result {
	w.t.Helper()
	outcome, err := w.call(w.t.Context(), "prod", live)
	if !errors.Is(err, errclass.ErrSetup) {
		w.t.Fatalf("the error is %v, want one of set-up", err)
	}
	wantText(w.t, err.Error(), texts...)
	return outcome
}

// reworked differs from everything in each kind of row.
var reworked = parts(source("raw.users", "id", "town", "age"), logTable,
	view("mart.customers", "SELECT id, age FROM `p.raw.users`"),
	view("mart.towns", "SELECT town, '''x''' AS x FROM `p.raw.users`"),
	operations("mart.load", strings.ReplaceAll(loadScript, "SELECT id", "SELECT age")),
	assertion("checks.aged", "SELECT age FROM `p.mart.customers`"))

func TestRunMayDieAtAnyWrite(t *testing.T) {
	before, after := release(everything), release(reworked)
	for name, next := range map[string]*sink.Release{"same release": after, "rollback": before, "deletion": nil} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				clean := newWorld(t, bt.Options{})
				clean.settle("prod", next)
				for last := int32(1); ; last++ {
					w := newWorld(t, bt.Options{})
					w.settle("prod", before)
					ctx, kill := context.WithCancel(t.Context())
					var writes atomic.Int32
					w.onRequest(func(c bt.Call) bt.Fault {
						if c.IsWrite() && writes.Add(1) == last {
							kill()
						}
						return bt.Fault{}
					})
					_, _ = w.call(ctx, "prod", after)
					survived := ctx.Err() == nil
					if kill(); survived {
						return
					}
					w.settle("prod", next, repair)
					if want(t, "catalog", w.contents(), clean.contents()...); t.Failed() {
						t.Fatalf("killed at write %d", last)
					}
				}
			})
		})
	}
}

func TestEnvironmentsConvergeThroughFaults(t *testing.T) {
	releases := []*sink.Release{release(everything), release(reworked), release(users, customers), nil}
	for seed := range uint64(6) {
		synctest.Test(t, func(t *testing.T) {
			w := newWorld(t, bt.Options{MaxPageSize: 3, Latency: 30 * time.Millisecond, IgnoreFilters: seed%3 == 0})
			var mu sync.Mutex
			random := rand.New(rand.NewPCG(seed, 0))
			pick := func(n int) int {
				mu.Lock()
				defer mu.Unlock()
				return random.IntN(n)
			}
			faults := []bt.Fault{
				{Status: http.StatusTooManyRequests, RetryAfter: "2"}, {Status: http.StatusServiceUnavailable},
				{Status: http.StatusBadGateway, Applied: true}, {HangUp: true, Applied: true},
			}
			w.onRequest(func(bt.Call) bt.Fault {
				if n := pick(30); n < len(faults) {
					return faults[n]
				}
				return bt.Fault{}
			})
			final := map[string]*sink.Release{}
			var group sync.WaitGroup
			for _, environment := range []string{"dev", "prod", "staging"} {
				history := []*sink.Release{releases[pick(3)], releases[pick(4)], releases[pick(4)]}
				final[environment] = history[2]
				group.Go(func() {
					for _, live := range history {
						_, _ = w.call(t.Context(), environment, live)
					}
				})
			}
			group.Wait()
			w.onRequest(nil)
			for environment, live := range final {
				w.settle(environment, live)
			}
			if w.wantAsIfOnly(final); t.Failed() {
				t.Fatalf("with seed %d", seed)
			}
		})
	}
}

func TestKnownFlowThatAListMissesIsNotCreatedTwice(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w, live := newWorld(t, bt.Options{MaxPageSize: 1}), release(users, customers)
		system := w.Seed(bt.Systems, bt.Row{"name": "p"}).Ref()
		other := bt.Row{"name": "other", "scope": "dataform:p/eu/shop", "fromSystem": system, "toSystem": system}
		first := w.Seed(bt.Flows, other)
		w.publish("prod", live)
		// After the first page, our flow slides onto it, and the list is as long as before.
		swap := sync.OnceFunc(func() {
			w.Remove(first.UUID())
			w.Seed(bt.Flows, other)
		})
		w.onRequest(func(c bt.Call) bt.Fault {
			if c.Kind == bt.Flows && c.Query.Get("page") == "1" {
				swap()
			}
			return bt.Fault{}
		})
		want(t, "changes", changes(w.publish("prod", live, repair)))
	})
}

func TestLostReplyMakesNoDuplicate(t *testing.T) {
	scenario(t, func(_ *testing.T, w *world) {
		var answered sync.Map
		w.onRequest(func(c bt.Call) bt.Fault {
			_, again := answered.LoadOrStore(c.Route+c.UUID+string(c.Body), true)
			return bt.Fault{HangUp: c.IsWrite() && !again, Applied: true}
		})
		live := release(everything)
		w.settle("prod", live)
		w.wantAsIfOnly(map[string]*sink.Release{"prod": live})
	})
}

func TestEveryFewRequestsFail(t *testing.T) {
	for period := int32(3); period < 8; period++ {
		synctest.Test(t, func(t *testing.T) {
			w, live := newWorld(t, bt.Options{}), release(users, logTable, operations("mart.load", loadScript))
			// The first request to fail is the script's analysis, which a retry must not meet in the same step.
			var requests atomic.Int32
			w.onRequest(func(c bt.Call) bt.Fault {
				if (requests.Load() > 0 || strings.HasSuffix(c.Route, "/analyze")) && requests.Add(1)%period == 1 {
					return bt.Fault{Status: http.StatusServiceUnavailable}
				}
				return bt.Fault{}
			})
			w.settle("prod", live)
			w.wantAsIfOnly(map[string]*sink.Release{"prod": live})
		})
	}
}

func TestVerdictThatArrivesDuringOurWriteIsNotLost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t, bt.Options{TrustStatus: true})
		w.publish("prod", release(users, customers))
		w.Configure(func(o *bt.Options) { o.Pace = bt.Held })
		w.onRequest(func(c bt.Call) bt.Fault {
			if c.Route == "PUT query-statements/{uuid}" {
				w.Settle()
			}
			return bt.Fault{}
		})
		outcome := w.settle("prod", release(source("raw.users", "id", "name", "town", "age"), customers))
		want(t, "verdicts", verdicts(outcome), "COLUMN_LINEAGE")
	})
}

func TestContinuationsAddUp(t *testing.T) {
	scenario(t, func(t *testing.T, w *world) {
		late := func(job *sink.Job) { job.StopBy = time.Now().Add(-time.Second) }
		for _, live := range []*sink.Release{release(chain(25, 4)), nil} {
			runs := 1
			for ; ; runs++ {
				outcome, err := w.call(t.Context(), "prod", live, late)
				if err != nil || outcome.Status == sink.Unfinished && len(outcome.Changes) < minWrites {
					t.Fatalf("run %d made %d changes: %v", runs, len(outcome.Changes), err)
				}
				if outcome.Status != sink.Unfinished {
					break
				}
			}
			if runs < 3 {
				t.Errorf("the deadline was ignored: %d runs", runs)
			}
			w.wantAsIfOnly(map[string]*sink.Release{"prod": live})
		}
	})
}

func TestFullPassContinuesWhereReadingAloneOutlastsTheDeadline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w, live := newWorld(t, bt.Options{MaxPageSize: 10}), release(chain(70, 10))
		w.publish("prod", live)
		w.Remove(w.row(bt.Fields, "p.d.t9:c0").UUID())
		short := func(job *sink.Job) { job.StopBy = time.Now().Add(time.Second) }
		outcome, err := w.call(t.Context(), "prod", live, short, repair)
		if err != nil || outcome.Status != sink.Unfinished {
			t.Fatalf("status = %v, error = %v", outcome.Status, err)
		}
		for runs := 0; outcome.Status == sink.Unfinished; runs++ {
			if outcome, err = w.call(t.Context(), "prod", live, short); err != nil || runs == 5 {
				t.Fatalf("continuation %d: %v", runs, err)
			}
		}
		w.wantAsIfOnly(map[string]*sink.Release{"prod": live})
	})
}

func TestBusyRepositoryLeavesFlowsForLater(t *testing.T) {
	scenario(t, func(t *testing.T, w *world) {
		live := release(users, customers)
		w.lease <- struct{}{}
		if outcome, err := w.call(t.Context(), "prod", live); err != nil || outcome.Status != sink.Blocked {
			t.Fatalf("status = %v, error = %v", outcome.Status, err)
		}
		w.wantTableFlows()
		<-w.lease
		want(t, "changes", changes(w.publish("prod", live)), "create flow "+usersToCustomers)
	})
}

func TestMissingRouteStopsOnlyItsKind(t *testing.T) {
	for route, flows := range map[string][]string{
		"query-statements":      {"raw.users:id -> mart.ids:id *"},
		"POST query-statements": {"raw.users:id -> mart.ids:id *"},
		"query-buckets":         {"raw.users:id -> mart.ids:id *"},
		"POST dataflows":        {"raw.users:id -> mart.ids:id"},
		"data-quality/checks":   {"raw.users:id -> mart.ids:id"},
	} {
		t.Run(route, func(t *testing.T) {
			scenario(t, func(_ *testing.T, w *world) {
				live := release(users, view("mart.ids", "SELECT id FROM `p.raw.users`"),
					assertion("checks.ids", "SELECT id FROM `p.mart.ids`"))
				w.Configure(func(o *bt.Options) { o.MissingRoutes = []string{route} })
				w.wantSetupError(live, strings.TrimPrefix(route, "POST "), "404", "dflineage check")
				w.wantFieldFlows(flows...)

				w.Configure(func(o *bt.Options) { o.MissingRoutes = nil })
				w.settle("prod", live)
				w.wantAsIfOnly(map[string]*sink.Release{"prod": live})
			})
		})
	}
}

func TestWriteThatDoesNotReadBackStopsItsKind(t *testing.T) {
	for kind, member := range map[bt.Kind]string{
		bt.Flows: "additionalProperties", bt.Fields: "ordinalPosition", bt.Buckets: "preProcessingRules",
	} {
		t.Run(member, func(t *testing.T) {
			scenario(t, func(t *testing.T, w *world) {
				w.Configure(func(o *bt.Options) { o.DroppedFields = map[bt.Kind][]string{kind: {member}} })
				w.config.FieldFlows = "bucket"
				w.wantSetupError(release(chain(3, 2)), "did not read back as sent, in "+member, "dflineage check")
				counts := w.TakeCounts()
				created, deleted := counts["POST "+string(kind)], counts["DELETE "+string(kind)+"/{uuid}"]
				if created != 1 || deleted != 1 {
					t.Errorf("%d were created and %d taken back, want one", created, deleted)
				}
			})
		})
	}
}

func TestOneBadRowCostsOnlyItself(t *testing.T) {
	scenario(t, func(t *testing.T, w *world) {
		w.tinyPlans = false // a kind stops if its whole first plan is rejected
		live := release(users, customers, view("mart.bad", "SELECT town FROM `p.raw.users`"))
		fail := func(kind bt.Kind, status int) {
			w.onRequest(func(c bt.Call) bt.Fault {
				if c.Kind == kind && bytes.Contains(c.Body, []byte(`bad"`)) {
					return bt.Fault{Status: status}
				}
				return bt.Fault{}
			})
		}
		good := []string{"raw.users:id -> mart.customers:id", "raw.users:name -> mart.customers:name"}
		fail(bt.Entities, http.StatusBadRequest)
		want(t, "gaps", reasons(w.settle("prod", live)), "TARGET_NOT_CATALOGUED", "COLUMNS_UNAVAILABLE")
		w.wantFieldFlows(good...)

		fail(bt.Statements, http.StatusInternalServerError)
		if _, err := w.call(t.Context(), "prod", live); err == nil || errors.Is(err, errclass.ErrSetup) {
			t.Errorf("the error is %v, want one to retry", err)
		}
		w.wantTableFlows("raw.users -> mart.customers", "raw.users -> mart.bad")

		fail(bt.Statements, http.StatusRequestEntityTooLarge)
		want(t, "verdicts", verdicts(w.settle("prod", live)), "COLUMN_LINEAGE", "FAILED")
		w.wantFieldFlows(append(good, "raw.users:town -> mart.bad:town *")...)
	})
}

func TestAccessFaults(t *testing.T) {
	scenario(t, func(t *testing.T, w *world) {
		live := release(chain(40, 2))
		w.config.APIKey = "wrong-key"
		w.wantSetupError(live, "401", "user, key and tenant")

		w.config.APIKey = bt.APIKey
		w.Configure(func(o *bt.Options) { o.Role = bt.Viewer })
		w.wantSetupError(live, "system", "403")
		w.demote()
		w.Configure(func(o *bt.Options) { o.Role = bt.Viewer })
		w.TakeCounts()
		w.wantSetupError(live, "entity", "403")
		if writes := w.TakeCounts().Writes(); writes.Total() > 20 {
			t.Errorf("a reader went on writing: %v", writes)
		}
	})
}

func TestOutageEndsTheRunAndDeletesNothing(t *testing.T) {
	scenario(t, func(t *testing.T, w *world) {
		w.tinyPlans = false // which would send one request at a time
		w.publish("prod", release(users, customers))
		before := w.Dump()
		for name, down := range map[string]func(bt.Call) bool{
			"reads": func(c bt.Call) bool { return !c.IsWrite() }, "writes": bt.Call.IsWrite,
		} {
			w.onRequest(func(c bt.Call) bt.Fault {
				if down(c) {
					return bt.Fault{Status: http.StatusServiceUnavailable}
				}
				return bt.Fault{}
			})
			start := time.Now()
			_, err := w.call(t.Context(), "prod", release(chain(200, 1)))
			if err == nil || errors.Is(err, errclass.ErrSetup) || time.Since(start) > 2*time.Minute {
				t.Errorf("with %s down, the run ended after %v with %v", name, time.Since(start), err)
			}
			want(t, "catalog", w.Dump(), before...)
		}
	})
}
