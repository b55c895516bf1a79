package main

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dflineage/dflineage/blindata/blindatatest"
	"github.com/dflineage/dflineage/handlers"
)

// lines is a writer that hands on each write.
type lines chan string

func (l lines) Write(line []byte) (int, error) {
	l <- string(line)
	return len(line), nil
}

// server is a running serve command, for the one environment whose graph is in a file.
type server struct {
	url, graphs, graph string
	reports            lines
	stop               func()
}

func startServer(t *testing.T, p process) *server {
	t.Helper()
	graphs, logs, status := t.TempDir(), make(lines, 1000), make(chan int, 1)
	ctx, stop := context.WithCancel(t.Context())
	s := &server{graphs: graphs, graph: filepath.Join(graphs, shopProd+".json"), reports: make(lines, 100), stop: stop}
	s.release(t, contentOf(t, shopGraph))
	c := &cli{stdout: s.reports, stderr: logs, environ: p.environ}
	args := []string{
		"serve", "--listen", "127.0.0.1:0", "--state", t.TempDir(), "--graphs", graphs, "--schemas", shopSchemas,
	}
	go func() { status <- c.run(ctx, args) }()
	t.Cleanup(func() {
		if stop(); <-status != 0 {
			t.Error("serve did not stop cleanly")
		}
	})
	var listening struct{ Severity, URL string }
	if line := <-logs; json.Unmarshal([]byte(line), &listening) != nil || listening.Severity != "INFO" {
		t.Fatal(line)
	}
	s.url = listening.URL
	return s
}

func (s *server) release(t *testing.T, graph string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(s.graph), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(s.graph, []byte(graph), 0o600); err != nil {
		t.Fatal(err)
	}
}

func binaryMode() http.Header {
	return http.Header{
		"Content-Type": {"application/json"}, "Ce-Specversion": {"1.0"}, "Ce-Id": {"1"}, "Ce-Source": {"test"},
		"Ce-Type": {"google.cloud.audit.log.v1.written"},
	}
}

// post checks the status of the reply, and the outcome of each report that came before it.
func (s *server) post(t *testing.T, header http.Header, body string, status int, outcomes ...handlers.Outcome) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, s.url, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	request.Header = header
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer reply.Body.Close()
	if text, _ := io.ReadAll(reply.Body); reply.StatusCode != status {
		t.Errorf("got %s %s, want %d", reply.Status, text, status)
	}
	if len(s.reports) != len(outcomes) {
		t.Fatalf("got %d reports, want %v", len(s.reports), outcomes)
	}
	for _, want := range outcomes {
		if line := <-s.reports; decodeReport(t, line).Outcome != want || strings.Count(line, "\n") != 1 {
			t.Errorf("got %s, want one line that says %s", line, want)
		}
	}
}

const (
	tick         = `{"tick": {}}`
	releaseEntry = `{"protoPayload": {"methodName": "google.cloud.dataform.v1.Dataform.UpdateReleaseConfig",
		"resourceName": "projects/acme-shop/locations/us-central1/repositories/ecommerce/releaseConfigs/prod"}}`
)

func TestServeFollowsTheGraphFile(t *testing.T) {
	s := startServer(t, process{})
	s.post(t, binaryMode(), releaseEntry, http.StatusOK, handlers.Succeeded)
	s.post(t, http.Header{"Content-Type": {"application/cloudevents+json"}},
		`{"specversion": "1.0", "id": "2", "source": "test", "type": "tick", "data": `+tick+`}`,
		http.StatusOK, handlers.Unchanged)

	s.release(t, contentOf(t, shopNext))
	s.post(t, binaryMode(), tick, http.StatusOK, handlers.Succeeded)
	s.release(t, `{"tables": [`)
	s.post(t, binaryMode(), releaseEntry, http.StatusOK, handlers.Failed)

	if err := os.Remove(s.graph); err != nil {
		t.Fatal(err)
	}
	if os.Symlink("unmounted", s.graph) == nil {
		s.post(t, binaryMode(), tick, http.StatusOK, handlers.Failed)
		_ = os.Remove(s.graph)
	}
	s.post(t, binaryMode(), releaseEntry, http.StatusOK, handlers.Skipped)
	s.post(t, binaryMode(), `{"replay": {"scope": "`+shopProd+`", "allowMassDeletion": true}}`,
		http.StatusOK, handlers.Withdrawn)
}

func TestServeSurvivesBadRequests(t *testing.T) {
	s := startServer(t, process{})
	s.post(t, http.Header{}, tick, http.StatusBadRequest)
	s.post(t, http.Header{"Content-Type": {"application/cloudevents+json"}}, `{"specversion"`, http.StatusBadRequest)
	s.post(t, binaryMode(), strings.Repeat(" ", 16<<20+1), http.StatusRequestEntityTooLarge)
	s.post(t, binaryMode(), `{"unrelated": true}`, http.StatusOK, handlers.Failed)
	s.post(t, binaryMode(), tick, http.StatusOK, handlers.Succeeded)
}

func TestServeAsksForAnEventAgainWhileItsFolderIsGone(t *testing.T) {
	s := startServer(t, process{})
	s.post(t, binaryMode(), releaseEntry, http.StatusOK, handlers.Succeeded)
	if err := os.RemoveAll(s.graphs); err != nil {
		t.Fatal(err)
	}
	s.post(t, binaryMode(), releaseEntry, http.StatusInternalServerError, handlers.Failed)
	s.release(t, contentOf(t, shopGraph))
	s.post(t, binaryMode(), releaseEntry, http.StatusOK, handlers.Unchanged)
}

func TestServeFinishesTheEventInHandWhenItIsStopped(t *testing.T) {
	catalog, p := withCatalog(t)
	s := startServer(t, p)
	catalog.Configure(func(o *blindatatest.Options) {
		o.Fault = func(blindatatest.Call) blindatatest.Fault {
			s.stop()
			return blindatatest.Fault{}
		}
	})
	s.post(t, binaryMode(), tick, http.StatusOK, handlers.Succeeded)
}
