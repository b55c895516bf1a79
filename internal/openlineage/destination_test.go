package openlineage

import (
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/dflineage/dflineage/internal/emit/emittest"
	"github.com/dflineage/dflineage/internal/errclass"
	"github.com/dflineage/dflineage/internal/sink"
	"github.com/dflineage/dflineage/lineage/dataform"
)

func TestFailures(t *testing.T) {
	for _, test := range []struct {
		status            int
		only              string // the job that fails, if not all
		setup, recorded   bool
		maxTries, arrived int
	}{
		{status: http.StatusUnauthorized, setup: true, maxTries: 1},
		{status: http.StatusNotFound, setup: true, maxTries: 1},
		{status: http.StatusServiceUnavailable, maxTries: 2 * 16},
		{status: http.StatusInternalServerError, only: "t7", maxTries: 4, arrived: 1 + 3*39},
		{
			status: http.StatusUnprocessableEntity, only: "t7",
			setup: true, recorded: true, maxTries: 2, arrived: 2 + 3*39,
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
			outcome, err := env.Try(t)
			if err == nil || errors.Is(err, errclass.ErrSetup) != test.setup ||
				strings.Contains(err.Error(), emittest.Secret) {
				t.Errorf("error: %v", err)
			}
			arrived := len(c.take())
			if tries > test.maxTries || arrived != test.arrived || (outcome.Recorded != nil) != test.recorded {
				t.Errorf("%d failed requests, %d events, recorded %v", tries, arrived, outcome.Recorded)
			}

			c.setReject(nil)
			env.Publish(t)
			want := 2 + 3*40
			if test.recorded {
				want -= 2
			}
			if arrived += len(c.take()); arrived != want || len(env.Invocations) > 0 {
				t.Errorf("after the fault: %d events in all, %d runs left", arrived, len(env.Invocations))
			}
		})
	}
}

func TestNewerMemoryIsRefused(t *testing.T) {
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
	env := emittest.NewEnvironment(mustNew(t, Config{File: path}), emittest.Chain(1, 1).Release())
	run := *env.Invoke(env.Live, dataform.Succeeded)
	env.Publish(t)
	env.Invocations = []sink.Invocation{run}
	env.Publish(t)
	var got []string
	for _, line := range lines(t, path)[1:] {
		got = append(got, parse(t, line).String())
	}
	want := []string{"START prod", "START t1", "COMPLETE t1: t0 > t1", "COMPLETE prod", "job t1: t0 > t1"}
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

func TestAddress(t *testing.T) {
	for _, test := range []struct{ url, endpoint, want string }{
		{"http://localhost:5000", "", "http://localhost:5000/api/v1/lineage"},
		{" https://h/openapi/openlineage/\n", "", "https://h/openapi/openlineage/api/v1/lineage"},
		{"https://h/marquez", "", "https://h/marquez/api/v1/lineage"},
		{"https://h/api/v1/lineage?code=1", "", "https://h/api/v1/lineage?code=1"},
		{"https://h", "v2/events", "https://h/v2/events"},
		{"https://h/a/", "events?code=1", "https://h/a/events?code=1"},
		{"https://h/a/", "/events", "https://h/events"},
		{"https://h", "//elsewhere/events", "OPENLINEAGE_ENDPOINT must be a path, such as api/v1/lineage"},
		{"http://marquez:5000", "", "OPENLINEAGE_URL must use https, unless the host is localhost"},
	} {
		address, err := Config{URL: test.url, Endpoint: test.endpoint}.address()
		if err != nil && err.Error() != test.want || err == nil && address.String() != test.want {
			t.Errorf("%q and %q give %v, %v", test.url, test.endpoint, address, err)
		}
	}
}
