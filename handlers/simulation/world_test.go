// Package simulation runs the real handlers, Google's clients and all the sinks
// against the stand-ins, among faults.
//
// Everything talks over in-memory connections on the fake clock of testing/synctest,
// so latency, retries and leases take their real times and cost none. A seed fixes
// what happens in Dataform and the odds of each fault. The order of goroutines and the
// clients' jitter are not seeded, so a failing seed may need -count to fail again.
package simulation

import (
	"context"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/cloudevents/sdk-go/v2/event"

	"github.com/dflineage/dflineage/blindata"
	"github.com/dflineage/dflineage/blindata/blindatatest"
	"github.com/dflineage/dflineage/handlers"
	"github.com/dflineage/dflineage/internal/gcp"
	"github.com/dflineage/dflineage/internal/gcp/gcptest"
	"github.com/dflineage/dflineage/internal/state"
	"github.com/dflineage/dflineage/lineage/dataform"
)

const (
	project = "acme-data"
	tick    = `{"tick": {}}`
	// maxDeliveries is when a message becomes a dead letter.
	maxDeliveries = 5
)

var repo = dataform.Repository{Project: project, Location: "europe-west1", Name: "warehouse"}

// world is a deployment, with Pub/Sub's push delivery played by goroutines.
type world struct {
	t       *testing.T
	google  *gcptest.Server
	clients *gcp.Clients
	*catalogs
	objects state.Objects
	config  handlers.Config
	sink    blindata.Config
	// alter may change what each process works with.
	alter func(*handlers.Options)

	deliveries sync.WaitGroup
	mu         sync.Mutex
	dice       *rand.Rand
	weather    weather
	strikes    []strike
	counts     map[string]int // of each kind of fault
	hangsUntil map[string]time.Time
	// unexplained holds an error for each failed report that no fault accounts for.
	unexplained error
	written     map[string]time.Time
}

func newWorld(t *testing.T, seed uint64, options blindatatest.Options) *world {
	time.Sleep(time.Until(time.Date(2026, 12, 1, 0, 0, 0, 0, time.UTC)))
	w := &world{
		t: t, google: gcptest.NewInMemory(t), config: handlers.DefaultConfig(), sink: blindata.DefaultConfig(),
		alter: func(*handlers.Options) {}, dice: rand.New(rand.NewPCG(seed, 1)),
		counts: map[string]int{}, hangsUntil: map[string]time.Time{}, written: map[string]time.Time{},
	}
	w.clients = w.google.Clients(func(c *gcp.Config) {
		defaults := gcp.DefaultConfig()
		defaults.Topics, defaults.Endpoints = c.Topics, c.Endpoints
		// Deployed, each process has a quota of its own. Here they all share these clients.
		defaults.CompilationQuota, defaults.InvocationQuota = c.CompilationQuota, c.InvocationQuota
		*c = defaults
	})
	var err error
	w.objects, err = w.clients.Storage.Bucket(gcptest.Bucket)
	must(t, err)
	w.google.SetHook(w.googleFault)
	w.catalogs = w.newCatalogs(options)

	w.config.Projects, w.config.Locations = []string{project}, []string{repo.Location}
	w.config.FullPassInterval = 0               // it would hide what a run left wrong
	w.config.FirstLookback = 7 * 24 * time.Hour // so that a clean run sees all invocations
	w.sink.URL, w.sink.Tenant = "https://"+toBlindata+standInHost, blindatatest.Tenant
	w.sink.User, w.sink.APIKey = blindatatest.User, blindatatest.APIKey
	return w
}

func (w *world) setWeather(next weather) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.weather = next
}

// roll calls draw with the weather and the dice, which are not safe for concurrent use.
func (w *world) roll(draw func(weather, *rand.Rand)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	draw(w.weather, w.dice)
}

// options returns what a process of the deployment works with.
func (w *world) options(objects state.Objects, sinks []handlers.Destination) handlers.Options {
	return handlers.Options{
		Source: w.clients.Dataform, Metadata: w.clients.BigQuery, State: objects, Sinks: sinks,
		Queue: w.clients.PubSub.Topic(gcptest.WorkTopic), Reporter: w.clients.PubSub.Topic(gcptest.ReportsTopic),
		Progress: func(step string, _, _ int) {
			if strings.Contains(step, "waiting for another environment") {
				w.roll(func(weather, *rand.Rand) { w.counts["waits for a repository"]++ })
			}
		},
	}
}

type function = func(*handlers.Handlers, context.Context, event.Event) error

// send publishes a message to the events topic.
func (w *world) send(message string) { w.push((*handlers.Handlers).Dispatch, []byte(message)) }

// push delivers a message at least once, each time to a new process.
func (w *world) push(call function, message []byte) {
	envelope, _ := json.Marshal(map[string]any{"message": map[string]any{"data": message}})
	e := event.New()
	e.DataEncoded = envelope
	var delays []time.Duration
	w.roll(func(now weather, dice *rand.Rand) {
		for more := true; more; more = dice.Float64() < now.duplicate && len(delays) < 2 {
			delays = append(delays, time.Duration(dice.Float64()*float64(now.lateness)))
		}
	})
	for _, delay := range delays {
		w.deliveries.Go(func() {
			for range maxDeliveries {
				time.Sleep(delay)
				err := w.start().run(call, e)
				if w.pushWork(); err == nil {
					return
				}
				delay = 10 * time.Second
			}
		})
	}
}

func (w *world) pushWork() {
	for _, message := range w.google.PubSub.Take(gcptest.WorkTopic) {
		w.push((*handlers.Handlers).Reconcile, message.Data)
	}
}

// drain waits until no message is left, and returns the reports since it was last called.
func (w *world) drain() (reports []handlers.Report) {
	w.deliveries.Wait()
	for _, message := range w.google.PubSub.Take(gcptest.ReportsTopic) {
		var report handlers.Report
		must(w.t, json.Unmarshal(message.Data, &report))
		reports = append(reports, report)
		w.unexplained = errors.Join(w.unexplained, w.explain(&report))
	}
	return reports
}

var errRestless = errors.New("ticks keep finding work in calm weather")

// settle lets the weather clear, and ticks until there is nothing to do.
func (w *world) settle() error {
	w.setWeather(weather{})
	w.roll(func(weather, *rand.Rand) { clear(w.hangsUntil) })
	var reports []handlers.Report
	for range 6 {
		w.drain()
		time.Sleep(5 * time.Minute)
		w.send(tick)
		reports = slices.DeleteFunc(w.drain(), func(r handlers.Report) bool {
			return r.Outcome == handlers.Unchanged || r.Outcome == handlers.Skipped && r.Hold != nil
		})
		if len(reports) == 0 {
			return w.unexplained
		}
	}
	text, _ := json.Marshal(reports)
	return errors.Join(errRestless, errors.New(string(text)))
}

func pick[T any](dice *rand.Rand, choices ...T) T { return choices[dice.IntN(len(choices))] }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
