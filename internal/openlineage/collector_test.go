package openlineage

import (
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/dflineage/dflineage/internal/emit/emittest"
	"github.com/dflineage/dflineage/internal/httpclient"
	"github.com/dflineage/dflineage/internal/sink"
)

// collector is a server that keeps what it is sent.
type collector struct {
	*httptest.Server
	mu     sync.Mutex
	events []received
	// reject, if set, may answer an event with a status.
	reject func(received) int
}

// received is an event as a consumer reads it, with none of the sink's own types.
type received struct {
	text   string
	header http.Header

	EventType, EventTime, SchemaURL string

	Run *struct {
		RunID  string
		Facets struct {
			Parent struct {
				Run  struct{ RunID string }
				Root struct{ Run struct{ RunID string } }
			}
			NominalTime   *struct{}
			ExternalQuery struct{ ExternalQueryID string }
		}
	}
	Job             struct{ Namespace, Name string }
	Inputs, Outputs []receivedDataset
}

type receivedDataset struct {
	Namespace, Name string
	InputFacets     struct {
		DataQualityAssertions struct{ Assertions []map[string]any }
	}
	Facets struct {
		Schema        struct{ Fields json.RawMessage }
		Documentation struct{ Description string }
		ColumnLineage struct {
			Fields  map[string]struct{ InputFields []receivedField }
			Dataset []receivedField
		}
	}
}

type receivedField struct {
	Namespace, Name, Field string
	Transformations        []struct {
		Type, Subtype string
		Masking       bool
	}
}

func parse(t testing.TB, text string) received {
	e := received{text: text}
	if err := json.Unmarshal([]byte(text), &e); err != nil {
		t.Errorf("%v in %s", err, text)
	}
	return e
}

// String is "TYPE job: inputs > outputs", with the environment and p.d. left out. The
// type of the run that stands for a release is "release".
func (e received) String() string {
	kind := e.EventType
	if e.Run.Facets.NominalTime == nil {
		kind = "release"
	}
	text := kind + " " + e.Job.Name
	if len(e.Inputs)+len(e.Outputs) > 0 {
		text += ":" + names(e.Inputs) + " >" + names(e.Outputs)
	}
	return strings.NewReplacer("p.eu.repo.prod.", "", "p.eu.repo.", "", "p.d.", "").Replace(text)
}

func names(datasets []receivedDataset) (text string) {
	for _, d := range datasets {
		text += " " + d.Name
	}
	return text
}

func start(t testing.TB, config Config, live *sink.Release) (*collector, *emittest.Environment) {
	c := &collector{}
	c.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		e := parse(t, string(body))
		e.header = r.Header
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.reject != nil {
			if status := c.reject(e); status != 0 {
				w.WriteHeader(status)
				return
			}
		}
		c.events = append(c.events, e)
	}))
	t.Cleanup(c.Close)
	config.URL = c.URL
	return c, emittest.NewEnvironment(mustNew(t, config, nil), live)
}

// started is start, after the live release has been published.
func started(t *testing.T, live *sink.Release) (*collector, *emittest.Environment) {
	c, env := start(t, Config{}, live)
	env.Publish(t)
	c.take()
	return c, env
}

func mustNew(t testing.TB, config Config, transport http.RoundTripper) *Sink {
	options := httpclient.Options{MaxWait: time.Millisecond, Attempts: 2, Transport: transport}
	s, err := New(config, slog.New(slog.DiscardHandler), options)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func (c *collector) take() []received {
	c.mu.Lock()
	defer c.mu.Unlock()
	events := c.events
	c.events = nil
	return events
}

func (c *collector) setReject(reject func(received) int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.reject = reject
}

// expect takes the events, which must be those wanted, in any order.
func (c *collector) expect(t *testing.T, want ...string) map[string]received {
	t.Helper()
	var got []string
	byText := map[string]received{}
	for _, e := range c.take() {
		got, byText[e.String()] = append(got, e.String()), e
	}
	sameSet(t, want, got)
	return byText
}

func sameSet(t *testing.T, want, got []string) {
	t.Helper()
	if want, got := slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(got)); !slices.Equal(want, got) {
		t.Fatalf("(-want +got)\n%s", cmp.Diff(want, got, cmpopts.EquateEmpty()))
	}
}
