package openlineage

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/dflineage/dflineage/internal/emit/emittest"
	"github.com/dflineage/dflineage/internal/errclass"
	"github.com/dflineage/dflineage/internal/openlineage/openlineagetest"
	"github.com/dflineage/dflineage/internal/sink"
	"github.com/dflineage/dflineage/lineage/dataform"
)

func TestFailures(t *testing.T) {
	for _, test := range []struct {
		status            int
		only              string // the job that fails, if not all
		class             error
		recorded          bool
		maxTries, arrived int
		again             int // the events that arrive once the fault has gone
	}{
		{status: http.StatusUnauthorized, class: errclass.ErrSetup, maxTries: 8, again: 2 + 3*40},
		{status: http.StatusNotFound, class: errclass.ErrSetup, maxTries: 8, again: 2 + 3*40},
		{status: http.StatusServiceUnavailable, maxTries: 2 * 16, again: 2 + 3*40},
		// The reader of t7 is declared again after t7's schema has arrived, and t7 after its retried run.
		{status: http.StatusInternalServerError, only: "t7", maxTries: 4, arrived: 1 + 3*39, again: 3 + 2 + 1},
		{
			status: http.StatusUnprocessableEntity, only: "t7",
			class: errclass.ErrInvalid, recorded: true, maxTries: 2, arrived: 2 + 3*39, again: 2,
		},
	} {
		t.Run(http.StatusText(test.status), func(t *testing.T) {
			c, env := start(t, Config{APIKey: emittest.Secret}, emittest.Chain(40, 1).Release())
			env.Invoke(env.Live, dataform.Succeeded)
			tries := 0
			c.setReject(func(e received) int {
				if strings.HasSuffix(e.Job.Name, test.only) {
					tries++
					return test.status
				}
				return 0
			})
			result, err := env.Try(t)
			hasClass := errors.Is(err, test.class) || test.class == nil && errclass.Retryable(err)
			if !hasClass || strings.Contains(err.Error(), emittest.Secret) {
				t.Errorf("error: %v", err)
			}
			arrived := len(c.take())
			if tries > test.maxTries || arrived != test.arrived || (result.Recorded != nil) != test.recorded {
				t.Errorf("%d failed requests, %d events, recorded %v", tries, arrived, result.Recorded)
			}

			c.setReject(nil)
			env.Publish(t)
			if again := len(c.take()); again != test.again || len(env.Invocations) > 0 {
				t.Errorf("after the fault: %d events, %d invocations left", again, len(env.Invocations))
			}
		})
	}
}

func TestAnOutageEndsABacklogOfInvocationsEarly(t *testing.T) {
	c, env := started(t, emittest.Chain(1, 1).Release())
	for range 30 {
		env.Invoke(env.Live, dataform.Succeeded)
	}
	tries := 0
	c.setReject(func(received) int { tries++; return http.StatusBadGateway })
	if _, err := env.Try(t); !errclass.Retryable(err) || tries != 2*8 {
		t.Errorf("%d tries: %v", tries, err)
	}
}

func TestASignInPageIsNoDelivery(t *testing.T) {
	catalog, signedIn := openlineagetest.Marquez(), atomic.Bool{}
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if signedIn.Load() {
			catalog.ServeHTTP(w, r)
		} else {
			fmt.Fprint(w, "<!DOCTYPE html><title>Sign in</title>")
		}
	}))
	defer proxy.Close()
	env := emittest.NewEnvironment(mustNew(t, Config{URL: proxy.URL}, nil), emittest.Chain(3, 1).Release())
	env.Invoke(env.Live, dataform.Succeeded)
	result, err := env.Try(t)
	if !errors.Is(err, errclass.ErrSetup) || !strings.Contains(err.Error(), "sign-in") ||
		result.Changes != nil || result.Recorded != nil {
		t.Fatalf("got %+v", result)
	}
	signedIn.Store(true)
	env.Publish(t)
	expectEdges(t, catalog, env.Live)
}

type roundTripFunc func(*http.Request) (*http.Response, error)

func (f roundTripFunc) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// The reconciler ends a sink that makes no progress, and names the step that it was told last.
func TestAHangingServerMakesNoProgress(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		hang := roundTripFunc(func(r *http.Request) (*http.Response, error) {
			<-r.Context().Done()
			return nil, r.Context().Err()
		})
		s := mustNew(t, Config{URL: "https://catalog.example"}, hang)
		env := emittest.NewEnvironment(s, emittest.Chain(30, 1).Release())
		var steps []string
		env.OnProgress = func(step string, done, total int) {
			steps = append(steps, fmt.Sprint(step, " ", done, total))
		}
		ctx, cancel := context.WithTimeout(t.Context(), sink.MaxSilence)
		defer cancel()
		began := time.Now()
		result := s.Publish(ctx, &env.Job)
		if result.Status != sink.Failed || !strings.Contains(result.Err.Error(), "catalog.example") ||
			time.Since(began) > sink.MaxSilence || !slices.Equal(steps, []string{"sending the release 0 30"}) {
			t.Errorf("after %s and the steps %q: %+v", time.Since(began), steps, result)
		}
	})
}

func TestNothingIsSentOnceTheLeaseIsLost(t *testing.T) {
	path, catalog := filepath.Join(t.TempDir(), "events.jsonl"), openlineagetest.Marquez()
	for _, config := range []Config{{File: path}, {URL: "https://catalog.example"}} {
		env := emittest.NewEnvironment(mustNew(t, config, catalog), emittest.Chain(30, 1).Release())
		ctx, lose := context.WithCancelCause(t.Context())
		lost, sent := errors.New("the lease is lost"), 0
		count := func() int {
			requests, _ := catalog.TakeTraffic()
			if sent += requests; config.File != "" {
				sent = len(lines(t, path))
			}
			return sent
		}
		atLoss := -1
		env.OnProgress = func(_ string, done, _ int) {
			if done == 3 {
				lose(lost)
				atLoss = count()
			}
		}
		// One request of the chain may be under way.
		if result := env.Sink.Publish(ctx, &env.Job); result.Status != sink.Failed || count() > atLoss+1 {
			t.Errorf("%d events, of which %d before the loss: %v", count(), atLoss, result.Err)
		}
		env.OnProgress = nil
	}
}

func TestNewerCheckpointIsRefused(t *testing.T) {
	c, env := start(t, Config{}, emittest.Shop().Release())
	env.Checkpoint = []byte(`{"formatVersion": 2, "sent": []}`)
	outcome, err := env.Try(t)
	if err == nil || !strings.Contains(err.Error(), "format version 2") || outcome.Checkpoint != nil {
		t.Errorf("got %v", err)
	}
	c.expect(t)
}

func TestFileTakesEachEventOnce(t *testing.T) {
	path := filepath.Join(t.TempDir(), "events.jsonl")
	if err := os.WriteFile(path, []byte(`{"half`), 0o600); err != nil {
		t.Fatal(err)
	}
	env := emittest.NewEnvironment(mustNew(t, Config{File: path}, nil), emittest.Chain(1, 1).Release())
	run := *env.Invoke(env.Live, dataform.Succeeded)
	env.Publish(t)
	env.Invocations = []sink.Invocation{run}
	env.Publish(t)
	var got []string
	for _, line := range lines(t, path)[1:] {
		got = append(got, parse(t, line).String())
	}
	want := []string{
		"release t1: t0 > t1", "START prod", "START t1: t0 > t1", "COMPLETE t1: t0 > t1", "COMPLETE prod",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func lines(t testing.TB, path string) []string {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return slices.Collect(strings.Lines(string(text)))
}

func TestAddressAndCatalog(t *testing.T) {
	const hub, om = "/openapi/openlineage/api/v1/lineage", "/api/v1/openlineage/lineage"
	for config, want := range map[Config]string{
		{URL: "http://localhost:5000"}:                     "marquez http://localhost:5000/api/v1/lineage",
		{URL: "https://h/marquez"}:                         "marquez https://h/marquez/api/v1/lineage",
		{URL: "https://h/api/v1/lineage?code=1"}:           "marquez https://h/api/v1/lineage?code=1",
		{URL: " https://h/openapi/openlineage/\n"}:         "datahub https://h" + hub,
		{URL: "https://h", Endpoint: hub}:                  "datahub https://h" + hub,
		{URL: "https://h", Catalog: "DataHub "}:            "datahub https://h" + hub,
		{URL: "https://h/gms/", Catalog: "datahub"}:        "datahub https://h/gms" + hub,
		{URL: "https://h/openapi", Catalog: "datahub"}:     "datahub https://h" + hub,
		{URL: "https://h/x/lineage", Catalog: "datahub"}:   "datahub https://h/x/lineage",
		{URL: "https://h" + om}:                            "openmetadata https://h" + om,
		{URL: "https://h/api/v1/openlineage"}:              "openmetadata https://h" + om,
		{URL: "https://h/api", Catalog: "openmetadata"}:    "openmetadata https://h" + om,
		{URL: "https://h", Endpoint: "v2/events"}:          " https://h/v2/events",
		{URL: "https://h/a/", Endpoint: "events?code=1"}:   " https://h/a/events?code=1",
		{URL: "https://h/a/", Endpoint: "/events"}:         " https://h/events",
		{File: "events.jsonl", Catalog: "datahub"}:         "datahub <nil>",
		{URL: "https://h", Endpoint: "//elsewhere/events"}: "OPENLINEAGE_ENDPOINT must be a path",
		{URL: "http://marquez:5000"}:                       "OPENLINEAGE_URL must use https",
		{File: "events.jsonl", Catalog: "atlas"}:           `OPENLINEAGE_CATALOG "atlas" is not marquez`,
	} {
		catalog, address, _ := config.resolve()
		got := fmt.Sprint(catalog.name, " ", address)
		if err := config.Validate(); err != nil {
			got, _, _ = strings.Cut(err.Error(), ",")
		}
		if got != want {
			t.Errorf("%+v gives %q", config, got)
		}
	}
}
