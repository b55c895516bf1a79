package blindata

import (
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	bt "github.com/dflineage/dflineage/blindata/blindatatest"
	"github.com/dflineage/dflineage/internal/errclass"
	"github.com/dflineage/dflineage/internal/httpclient"
	"github.com/dflineage/dflineage/internal/sink"
	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/schema"
)

func hold(job *sink.Job) { job.HoldDeletions = true }

// wantNoLoss checks that every flow of an earlier catalog is still there, and that no row was deleted.
func (w *world) wantNoLoss(flows []string) {
	w.t.Helper()
	now := append(w.edges(false), w.edges(true)...)
	want(w.t, "lost flows", slices.DeleteFunc(flows, func(flow string) bool { return slices.Contains(now, flow) }))
	for route := range w.TakeCounts() {
		if strings.HasPrefix(route, "DELETE") || strings.HasSuffix(route, "reset") {
			w.t.Errorf("there was a %s", route)
		}
	}
}

func TestHeldDeletionsLetAdditionsOut(t *testing.T) {
	scenario(t, func(t *testing.T, w *world) {
		first := release(everything)
		w.settle("prod", first)
		flows := append(w.edges(false), w.edges(true)...)
		w.TakeCounts()
		next := release(users, view("mart.customers", "SELECT id, town FROM `p.raw.users`"),
			view("mart.towns", "SELECT town FROM `p.raw.users`"))
		for _, live := range []*sink.Release{release(), next} {
			w.settle("prod", live, hold)
			w.publish("prod", live, hold, repair)
		}
		w.wantNoLoss(flows)
		wantText(t, strings.Join(w.edges(true), "\n"), "users:town -> mart.towns:town",
			"users:town -> mart.customers:town")
		w.wantMembers(bt.Checks, namedCheck, bt.Row{"enabled": true})
		w.wantMembers(bt.Fields, "p.mart.customers:name", bt.Row{"ordinalPosition": 2, "description": "Their name"})

		w.settle("prod", next)
		w.wantAsIfOnly(map[string]*sink.Release{"prod": next})

		// A rollback during the hold.
		w.publish("prod", first, hold)
		w.settle("prod", next)
		w.wantAsIfOnly(map[string]*sink.Release{"prod": next})
	})
}

func TestUnreadableTableKeepsWhatWasPublishedDownstream(t *testing.T) {
	scenario(t, func(t *testing.T, w *world) {
		events := func(p *project) {
			p.catalog.Tables["p.raw.events"] = &schema.Table{Type: "TABLE", Fields: []schema.Field{
				{Name: "id", Type: "INT64", Description: "The event"},
				{Name: "page", Type: "STRUCT", Fields: []schema.Field{{Name: "url", Type: "STRING"}}},
			}}
		}
		models := parts(source("raw.events"), view("stage.events", "SELECT id, page FROM `p.raw.events`"),
			view("mart.visits", "SELECT id, page FROM `p.stage.events`"))
		w.settle("prod", release(models, events))
		fields := func() []string {
			return slices.DeleteFunc(w.Dump(),
				func(line string) bool { return !strings.HasPrefix(line, string(bt.Fields)) })
		}
		before, flows := fields(), w.edges(true)
		w.TakeCounts()
		w.settle("prod", release(models, unreadable("raw.events")))
		want(t, "fields", fields(), before...)
		w.wantNoLoss(flows)
	})
}

func TestBusyRepositoryIsReportedAsBlocked(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t, bt.Options{})
		w.lease <- struct{}{}
		for range 2 {
			if result, _ := w.call(t.Context(), "prod", release(users, customers)); result.Status != sink.Blocked {
				t.Errorf("the status is %v", result.Status)
			}
		}
	})
}

func TestHangingBlindataIsNoticedAndNamed(t *testing.T) {
	for _, kind := range []bt.Kind{bt.Entities, bt.Fields, bt.Statements, bt.Flows} {
		synctest.Test(t, func(t *testing.T) {
			w, live := newWorld(t, bt.Options{}), release(chain(40, 2))
			w.onRequest(func(c bt.Call) bt.Fault { return bt.Fault{Hang: c.Kind == kind && c.IsWrite()} })
			var step atomic.Value
			start := time.Now()
			_, err := w.call(t.Context(), "prod", live, func(job *sink.Job) {
				job.OnProgress = func(name string, _, _ int) { step.Store(name) }
			})
			if took := time.Since(start); !errclass.Retryable(err) || took >= sink.MaxSilence {
				t.Fatalf("with %s hanging, the run ended after %v with %v", kind, took, err)
			}
			wantText(t, err.Error(), string(kind), "no reply within")
			wantText(t, step.Load().(string), "writing ")

			w.onRequest(nil)
			w.settle("prod", live)
			w.wantAsIfOnly(map[string]*sink.Release{"prod": live})
		})
	}
}

func TestOneHangingStatementCostsOnlyItself(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t, bt.Options{})
		w.onRequest(func(c bt.Call) bt.Fault {
			return bt.Fault{Hang: c.Kind == bt.Statements && strings.Contains(string(c.Body), "mart.bad")}
		})
		_, err := w.call(t.Context(), "prod",
			release(users, view("mart.bad", "SELECT id FROM `p.raw.users`"), customers))
		if !errclass.Retryable(err) {
			t.Errorf("the error is %v", err)
		}
		w.wantTableFlows("raw.users -> mart.customers", "raw.users -> mart.bad")
	})
}

func TestRowDeletedBetweenOurReadAndOurWriteIsCreatedAgain(t *testing.T) {
	for _, route := range []string{
		"PUT physical_fields/{uuid}", "PUT physical_entities/{uuid}", "PUT dataflows/{uuid}",
		"PUT system-routines/{uuid}", "PUT data-quality/checks/{uuid}",
		"POST query-statements/{uuid}/refresh", "POST system-routines/{uuid}/reset",
	} {
		t.Run(route, func(t *testing.T) {
			scenario(t, func(t *testing.T, w *world) {
				w.settle("prod", release(everything))
				var once sync.Once
				deleted := false
				w.onRequest(func(c bt.Call) bt.Fault {
					if c.Route == route {
						once.Do(func() { w.Remove(c.UUID); deleted = true })
					}
					return bt.Fault{}
				})
				live := release(everything, stored("raw.users", "age", "id", "name", "town"), func(p *project) {
					model, check := p.graph.Actions[1], p.graph.Actions[6]
					model.Script.Query = "SELECT '''x''' AS x, name, id FROM `p.raw.users`"
					model.Description, check.Description = "Changed", "Changed"
				})
				if w.settle("prod", live); !deleted {
					t.Fatal("there was no such request, so this shows nothing")
				}
				w.wantAsIfOnly(map[string]*sink.Release{"prod": live})
			})
		})
	}
}

// expiring is a context that has ended by the clock and has not woken its waiters, as after a suspension.
type expiring struct {
	context.Context
	expired atomic.Bool
}

func (c *expiring) Err() error {
	if c.expired.Load() {
		return context.Canceled
	}
	return nil
}

func TestNoWriteStartsAfterTheLeaseIsLost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w, ctx := newWorld(t, bt.Options{}), &expiring{Context: t.Context()}
		var writes, late atomic.Int32
		w.onRequest(func(c bt.Call) bt.Fault {
			if ctx.expired.Load() {
				late.Add(1)
			} else if c.IsWrite() && writes.Add(1) == 30 {
				ctx.expired.Store(true)
			}
			return bt.Fault{}
		})
		if _, err := w.call(ctx, "prod", release(chain(40, 2))); err == nil || late.Load() > 0 {
			t.Errorf("%d more requests were sent, and the error is %v", late.Load(), err)
		}
	})
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func TestSignInPageIsNoSuccessfulWrite(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t, bt.Options{})
		w.publish("prod", release(users, customers))
		w.transport = roundTripper(func(r *http.Request) (*http.Response, error) {
			if r.Method == http.MethodGet {
				return w.RoundTrip(r)
			}
			return &http.Response{StatusCode: http.StatusOK,
				Body: io.NopCloser(strings.NewReader("<html>Sign in"))}, nil
		})
		result, err := w.call(t.Context(), "prod", release(users, customers, documented("New", "")))
		if !errors.Is(err, httpclient.ErrWebPage) || !errors.Is(err, errclass.ErrSetup) || len(result.Changes) > 0 {
			t.Errorf("it reported %v, with the error %v", result.Changes, err)
		}
	})
}

func TestRepositoryOfTheSameNameInAnotherRegionGetsItsOwnNames(t *testing.T) {
	scenario(t, func(t *testing.T, w *world) {
		live := release(users, customers, logTable, operations("mart.load", loadScript))
		var checkpoint []byte
		inUS := func(tweaks ...tweak) sink.Result {
			w.Settle()
			result := w.publish("second", live, func(job *sink.Job) {
				job.Environment.Repository.Location, job.Environment.Name, job.Checkpoint = "us", "prod", checkpoint
				for _, change := range tweaks {
					change(job)
				}
			})
			checkpoint = result.Checkpoint
			return result
		}
		const first, second = "p/shop/prod (Dataform)", "p/us/shop/prod (Dataform)"
		w.settle("prod", live)
		inUS()
		want(t, "buckets", w.labels(bt.Buckets), first, second)
		want(t, "scripts", w.labels(bt.Routines),
			"Google Dataform.p.shop.mart.mart.load#0@prod", "Google Dataform.p.us.shop.mart.mart.load#0@prod")
		w.wantQuiet("prod", live)

		inUS()
		w.publish("prod", nil)
		inUS(repair)
		for _, tweaks := range [][]tweak{nil, {repair}, {amnesia}} {
			result := inUS(tweaks...)
			want(t, "changes", changes(result))
			want(t, "the reported name", []string{ReadBucketSummary(result.Statements).Name}, second)
		}
		want(t, "buckets", w.labels(bt.Buckets), second)
	})
}

func TestListsThatHideTheStampStopTheirKind(t *testing.T) {
	scenario(t, func(t *testing.T, w *world) {
		live := release(everything)
		w.Configure(func(o *bt.Options) { o.HideProperties = true })
		for range 3 {
			w.wantSetupError(live, "lists leave out its additionalProperties")
		}
		want(t, "flows and statements", append(w.labels(bt.Flows), w.labels(bt.Statements)...))

		// The server shows them for a while, and is then upgraded.
		w.Configure(func(o *bt.Options) { o.HideProperties = false })
		w.settle("prod", live)
		before := w.Dump()
		w.Configure(func(o *bt.Options) { o.HideProperties = true })
		for _, tweaks := range [][]tweak{{repair}, {repair}, {amnesia}} {
			if _, err := w.call(t.Context(), "prod", live, tweaks...); !errors.Is(err, errclass.ErrSetup) {
				t.Errorf("the error is %v", err)
			}
			want(t, "catalog", w.Dump(), before...)
		}
	})
}

func TestLongValuesFitInProperties(t *testing.T) {
	scenario(t, func(t *testing.T, w *world) {
		long := strings.TrimSpace(strings.Repeat("Wer kauft, was? 買う人 ", 60))
		columns := strings.Split("a b c d e f g h i j k l", " ")
		wide := parts(source("raw.wide", columns...),
			assertion("checks.wide", "SELECT "+strings.Join(columns, ", ")+" FROM `p.raw.wide`"))
		releases := map[string]*sink.Release{
			"prod":    release(wide, users, customers, documented("First: "+long, long)),
			"staging": release(wide, users, customers, documented("Second: "+long, long)),
		}
		w.settle("staging", releases["staging"])
		w.settle("prod", releases["prod"])
		w.wantMembers(bt.Entities, "p.mart.customers", bt.Row{"description": "First: " + long})
		w.wantMembers(bt.Fields, "p.mart.customers:name", bt.Row{"description": long})
		w.wantAsIfOnly(releases)
		w.wantQuiet("staging", releases["staging"])

		w.publish("prod", nil)
		w.wantMembers(bt.Entities, "p.mart.customers", bt.Row{"description": "Second: " + long})
		w.publish("staging", nil)
		want(t, "what is left", w.contents())
	})
}

// The samples are what the first released version left in the checkpoint and in the catalog, for this project.
func TestWhatVersion1StoredStillHolds(t *testing.T) {
	project := parts(users, customers, documented(strings.Repeat("People who buy. ", 30), "Their name"),
		source("ext.geo.towns", "town", "land"), stored("mart.log", "id", "name"), source("raw.orders", "id", "total"),
		view("mart.sales", "SELECT id, total FROM `p.raw.orders`"),
		operations("mart.fix", "INSERT INTO `p.mart.log` (id) SELECT id FROM `p.raw.orders`",
			"INSERT INTO `p.mart.log` (id, name) SELECT id, '''x''' FROM `p.raw.orders`"),
		operations("mart.load", "BEGIN INSERT INTO `p.mart.log` (name) SELECT land FROM `ext.geo.towns`; END"),
		operations("mart.shout", "CREATE FUNCTION `p.mart.shout`(s STRING) AS (UPPER(s))"),
		assertion("checks.paid", "SELECT id FROM `p.mart.sales` WHERE total IS NULL"))
	synctest.Test(t, func(t *testing.T) {
		w, live := newWorld(t, bt.Options{}), release(project)
		catalog, err := os.ReadFile("testdata/v1/catalog.jsonl")
		checkpoint, alsoErr := os.ReadFile("testdata/v1/checkpoint.json")
		if err := errors.Join(err, alsoErr); err != nil {
			t.Fatal(err)
		}
		w.Import(catalog)
		w.memories["prod"], live.Compilation.ID = checkpoint, "first"

		result := w.publish("prod", live)
		if counts := w.TakeCounts(); counts.Total() != 1 {
			t.Errorf("the checkpoint was not trusted: %v", counts)
		}
		if strings.Join(strings.Fields(string(checkpoint)), "") != strings.ReplaceAll(string(result.Checkpoint), " ",
			"") {
			t.Errorf("the checkpoint is now written as %s", result.Checkpoint)
		}
		w.wantQuiet("prod", live)

		// One claim is longer than the server now takes. It is read, and stored in parts once its row is written.
		w.settle("staging", release(users, view("mart.customers", "SELECT id FROM `p.raw.users`")))
		w.wantQuiet("prod", live)
		w.settle("staging", nil)
		w.settle("prod", nil)
		want(t, "entities", w.labels(bt.Entities), "ext.raw.users")
		want(t, "flows, statements and routines",
			slices.Concat(w.labels(bt.Flows), w.labels(bt.Statements), w.labels(bt.Routines)))
	})
}

func TestInheritedDescriptionNamesItsOriginAndReplacesNothing(t *testing.T) {
	scenario(t, func(_ *testing.T, w *world) {
		copies := func(description string) *sink.Release {
			return release(users, with(func(a *dataform.Action) {
				a.ColumnDescriptions = map[string]string{"id": description, "name": description}
			}), customers)
		}
		w.publish("prod", copies("First"))
		w.edit(bt.Fields, "p.mart.customers:id", bt.Row{"description": "By a steward"})
		w.publish("prod", copies("Second"))
		w.wantMembers(bt.Fields, "p.mart.customers:name",
			bt.Row{"description": "Second (inherited from p.raw.users:name)"})
		w.wantMembers(bt.Fields, "p.mart.customers:id", bt.Row{"description": "By a steward"})
	})
}
