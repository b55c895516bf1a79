package blindata

import (
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	bt "github.com/dflineage/dflineage/blindata/blindatatest"
	"github.com/dflineage/dflineage/blindata/plan"
	"github.com/dflineage/dflineage/internal/sink"
)

// widened gives the last model of a chain one more column, from a table that it did not read.
func widened(p *project) {
	last := p.graph.Actions[len(p.graph.Actions)-1]
	last.Script.Query = strings.Replace(last.Script.Query, " FROM", ", z.c0 AS extra FROM",
		1) + " CROSS JOIN `p.d.t0` z"
}

func TestRequestsForOneChangeDoNotGrowWithTheProject(t *testing.T) {
	for _, mode := range []plan.Mode{plan.FillGaps, plan.AnalysisOnly} {
		requests := func(views int) (total int) {
			synctest.Test(t, func(t *testing.T) {
				w := newWorld(t, bt.Options{MaxPageSize: 2})
				w.config.FieldFlows = mode
				w.publish("prod", release(chain(views, 2)))
				w.TakeCounts()
				live := release(chain(views, 2), widened)
				w.publish("prod", live)
				total = w.TakeCounts().Total()
				w.wantAsIfOnly(map[string]*sink.Release{"prod": live})
			})
			return total
		}
		if small, large := requests(20), requests(80); small != large {
			t.Errorf("mode %s: %d requests among 20 models, and %d among 80", mode, small, large)
		}
	}
}

func TestLongSurveyWaitsForARunOfItsOwn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t, bt.Options{MaxPageSize: 1})
		w.publish("prod", release(chain(30, 8), widened))
		w.TakeCounts()
		live := release(chain(30, 8))
		outcome := w.publish("prod", live)
		if requests := w.TakeCounts().Total(); requests > longList/2 || outcome.Revisit.IsZero() {
			t.Errorf("%d requests, and a revisit at %v", requests, outcome.Revisit)
		}
		w.wantMembers(bt.Fields, "p.d.t29:extra", bt.Row{"ordinalPosition": nil})
		want(t, "changes", changes(w.publish("prod", live)), "delete field p.d.t29:extra")
	})
}

func TestFirstSyncKeepsItsRequestsInFlight(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // on this clock, only the latency takes time
		const latency = 50 * time.Millisecond
		w := newWorld(t, bt.Options{Latency: latency})
		w.config.RequestsPerSecond = 1e9
		start := time.Now()
		w.publish("prod", release(chain(150, 20)))
		least := time.Duration(w.TakeCounts().Total()) * latency / time.Duration(w.config.RequestsInFlight)
		took := time.Since(start)
		t.Logf("%.2f times what the requests need", float64(took)/float64(least))
		if took < least || took > least*5/4 {
			t.Errorf("took %v, where the requests need %v", took, least)
		}
	})
}

// BenchmarkPublish counts requests for 5,000 models of 30 columns, with pages capped at 100 rows.
func BenchmarkPublish(b *testing.B) {
	first, changed := release(chain(5000, 30)), release(chain(5000, 30), widened)
	var w *world
	measure := func(name string, prepare func(), live *sink.Release, tweaks ...tweak) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				b.StopTimer()
				prepare()
				w.TakeCounts()
				b.StartTimer()
				outcome := w.publish("prod", live, tweaks...)
				counts := w.TakeCounts()
				b.ReportMetric(float64(counts.Total()), "requests")
				b.ReportMetric(float64(counts.Writes().Total()), "writes")
				b.ReportMetric(float64(len(outcome.Checkpoint))/(1<<20), "MiB-state")
			}
		})
	}
	empty := func() {
		w = newWorld(b, bt.Options{MaxPageSize: 100, Pace: bt.AtOnce})
		w.config.RequestsPerSecond = 1e9
	}
	holding := func(live *sink.Release) func() {
		return func() {
			if w == nil {
				empty()
			}
			w.settle("prod", live)
		}
	}
	measure("first sync", empty, first)
	measure("a column and a source added", holding(first), changed)
	measure("a column and a source dropped", holding(changed), first)
	measure("full pass", holding(first), first, repair)
}

func TestLargeFirstSyncWritesTableFlowsBeforeColumns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w, live := newWorld(t, bt.Options{}), release(chain(60, 90))
		var once sync.Once
		w.onRequest(func(c bt.Call) bt.Fault {
			if c.Route == "POST physical_fields" {
				once.Do(func() {
					if flows := w.Edges(); len(flows) != len(live.Lineage.TableFlows) {
						t.Errorf("%d of %d table flows came before the first column", len(flows),
							len(live.Lineage.TableFlows))
					} else {
						wantText(t, flows[0].Row.Text("description"), "statement=PENDING")
					}
				})
			}
			return bt.Fault{}
		})
		// Each run has a second, which is not enough even for the table flows.
		short := func(job *sink.Job) { job.StopBy = time.Now().Add(time.Second) }
		for range 8 {
			if result, err := w.call(t.Context(), "prod", live, short); result.Status != sink.Unfinished {
				t.Fatalf("the status is %v, and the error %v", result.Status, err)
			}
		}
		w.publish("prod", live)
		for _, flow := range w.Edges() {
			if !flow.Field {
				wantText(t, flow.Row.Text("description"), "statement=COLUMN_LINEAGE")
			}
		}
		w.wantQuiet("prod", live)
	})
}
