// Package simulation runs the real handlers, Google's clients and the Blindata sink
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
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/cloudevents/sdk-go/v2/event"
	"google.golang.org/grpc/codes"

	"github.com/dflineage/dflineage/blindata"
	"github.com/dflineage/dflineage/blindata/blindatatest"
	"github.com/dflineage/dflineage/handlers"
	"github.com/dflineage/dflineage/internal/gcp"
	"github.com/dflineage/dflineage/internal/gcp/gcptest"
	"github.com/dflineage/dflineage/internal/httpclient"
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

// weather is the odds of each fault. The zero value is calm.
type weather struct {
	// Of a request: to be refused with a 429 or 5xx, or to lose its reply.
	refusal, lostReply float64
	// Of a function call: to be killed at some request, or frozen there until its lease has expired.
	kill, freeze float64
	// Of a message: to be delivered twice. Each delivery is late by up to lateness.
	duplicate float64
	lateness  time.Duration
	// A request takes latency, and up to jitter more.
	latency, jitter time.Duration
	// strict refuses a second write to an object within a second, as Cloud Storage may.
	strict bool
}

// world is a deployment, with Pub/Sub's push delivery played by goroutines.
type world struct {
	t        *testing.T
	google   *gcptest.Server
	clients  *gcp.Clients
	blindata *blindatatest.Server
	objects  state.Objects
	config   handlers.Config
	sink     blindata.Config
	// sabotage may take a safeguard out of each process.
	sabotage func(*handlers.Options)

	deliveries sync.WaitGroup
	mu         sync.Mutex
	dice       *rand.Rand
	weather    weather
	strikes    map[string]int
	written    map[string]time.Time
}

func newWorld(t *testing.T, seed uint64, options blindatatest.Options) *world {
	time.Sleep(time.Until(time.Date(2026, 12, 1, 0, 0, 0, 0, time.UTC)))
	w := &world{
		t: t, google: gcptest.NewInMemory(t), config: handlers.DefaultConfig(), sink: blindata.DefaultConfig(),
		sabotage: func(*handlers.Options) {}, dice: rand.New(rand.NewPCG(seed, 1)),
		strikes: map[string]int{}, written: map[string]time.Time{},
	}
	w.clients = w.google.Clients(func(c *gcp.Config) {
		defaults := gcp.DefaultConfig()
		defaults.Topics, defaults.Endpoints = c.Topics, c.Endpoints
		*c = defaults
	})
	var err error
	w.objects, err = w.clients.Storage.Bucket(gcptest.Bucket)
	must(t, err)
	w.google.SetHook(w.googleFault)
	options.Fault = w.blindataFault
	w.blindata = blindatatest.New(options)

	w.config.Projects, w.config.Locations = []string{project}, []string{repo.Location}
	w.config.FullPassInterval = 0 // it would hide what a run left wrong
	w.config.DeletionHold = 4 * time.Minute
	w.sink.URL, w.sink.Tenant = "https://blindata.invalid", blindatatest.Tenant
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

func (w *world) count(strike string) {
	w.roll(func(weather, *rand.Rand) { w.strikes[strike]++ })
}

// requestFault returns how long a request takes, and the status that refuses it or whether its reply is lost.
func (w *world) requestFault() (latency time.Duration, status int, lostReply bool) {
	w.roll(func(now weather, dice *rand.Rand) {
		latency = now.latency + time.Duration(dice.Float64()*float64(now.jitter))
		switch draw := dice.Float64(); {
		case draw < now.refusal:
			status = pick(dice,
				http.StatusTooManyRequests, http.StatusServiceUnavailable, http.StatusInternalServerError)
			w.strikes["refused requests"]++
		case draw < now.refusal+now.lostReply:
			lostReply = true
			w.strikes["lost replies"]++
		}
	})
	return latency, status, lostReply
}

func (w *world) googleFault(request gcptest.Request) gcptest.Fault {
	latency, status, lostReply := w.requestFault()
	w.roll(func(now weather, _ *rand.Rand) {
		switch {
		case !now.strict || request.Method != "objects.insert" || status != 0:
		case time.Since(w.written[request.Resource]) < time.Second:
			status = http.StatusTooManyRequests
			w.strikes["writes too soon"]++
		default:
			w.written[request.Resource] = time.Now()
		}
	})
	return gcptest.Fault{Latency: latency, LoseReply: lostReply, Code: map[int]codes.Code{
		http.StatusTooManyRequests:     codes.ResourceExhausted,
		http.StatusServiceUnavailable:  codes.Unavailable,
		http.StatusInternalServerError: codes.Internal,
	}[status]}
}

func (w *world) blindataFault(blindatatest.Call) blindatatest.Fault {
	latency, status, lostReply := w.requestFault()
	time.Sleep(latency)
	return blindatatest.Fault{Status: status, HangUp: lostReply, Applied: lostReply}
}

// options returns what a process of the deployment works with.
func (w *world) options(objects state.Objects, catalog http.RoundTripper) handlers.Options {
	sink, err := blindata.New(w.sink, httpclient.Options{Transport: catalog})
	if err != nil {
		panic(err)
	}
	return handlers.Options{
		Source: w.clients.Dataform, Metadata: w.clients.BigQuery, State: objects,
		Queue: w.clients.PubSub.Topic(gcptest.WorkTopic), Reporter: w.clients.PubSub.Topic(gcptest.ReportsTopic),
		Sinks: []handlers.Destination{{Sink: sink}},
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
	}
	return reports
}

var errRestless = errors.New("ticks keep finding work in calm weather")

// settle lets the weather clear, and ticks until there is nothing to do.
func (w *world) settle() error {
	w.setWeather(weather{})
	var reports []handlers.Report
	for range 6 {
		w.drain()
		time.Sleep(5 * time.Minute)
		w.send(tick)
		reports = slices.DeleteFunc(w.drain(), func(r handlers.Report) bool { return r.Outcome == handlers.Unchanged })
		if len(reports) == 0 {
			return nil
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
