// Package openlineagetest has stand-ins for the catalogs that take OpenLineage events. Each
// follows its catalog's source: it refuses what that refuses, and overwrites what that
// overwrites. Tests ask what it ends up showing, not what it was sent.
package openlineagetest

import (
	"cmp"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
)

// Server is a catalog. It is an [http.Handler], and for tests with no sockets an [http.RoundTripper].
type Server struct {
	// Catalog is the value of OPENLINEAGE_CATALOG for it, and Path takes events.
	Catalog, Path string

	mu       sync.Mutex
	model    model
	runs     map[string]Run // by id
	requests int
	bytes    int
}

// model is what one catalog does. The server's lock is held around each call.
type model interface {
	// receive returns the status and the body of the reply.
	receive(e *event) (status int, reply any)
	crawl(name string, table Table)
	table(name string) Table
	// edges adds what the catalog draws, as "FROM > TO".
	edges(tables, columns set)
}

// Table is what a catalog shows of one.
type Table struct {
	Description string
	Columns     []Column
}

// Column has a dotted name if it is nested.
type Column struct{ Name, Type, Description string }

// Run is a run of a job. Its State is the type of its latest event.
type Run struct{ Job, State string }

// All returns a new stand-in for each catalog.
func All() []*Server { return []*Server{Marquez(), DataHub(), OpenMetadata()} }

func newServer(catalog, path string, m model) *Server {
	return &Server{Catalog: catalog, Path: path, model: m, runs: map[string]Run{}}
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	var e event
	err = cmp.Or(err, json.Unmarshal(body, &e))
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests, s.bytes = s.requests+1, s.bytes+len(body)
	status, reply := http.StatusBadRequest, any(nil)
	switch {
	case r.URL.Path != s.Path:
		status = http.StatusNotFound
	case r.Method != http.MethodPost:
		status = http.StatusMethodNotAllowed
	case !strings.HasPrefix(r.Header.Get("Content-Type"), "application/json"):
		status = http.StatusUnsupportedMediaType
	case err == nil:
		status, reply = s.model.receive(&e)
	}
	if status/100 == 2 && e.Run != nil {
		s.runs[e.Run.RunID] = Run{e.Job.Name, e.EventType}
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	if reply != nil {
		_ = json.NewEncoder(w).Encode(reply) // only a caller that has gone makes it fail
	}
}

// RoundTrip serves a request to any host in memory.
func (s *Server) RoundTrip(r *http.Request) (*http.Response, error) {
	defer r.Body.Close()
	if err := r.Context().Err(); err != nil {
		return nil, err
	}
	recorder := httptest.NewRecorder()
	s.ServeHTTP(recorder, r)
	return recorder.Result(), nil
}

// Crawl catalogues a table as a crawler or another producer would. Its name is project.dataset.table.
func (s *Server) Crawl(name string, table Table) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.model.crawl(name, table)
}

// Table returns what the catalog shows of a table, which is nothing if it lacks it.
func (s *Server) Table(name string) Table {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.model.table(name)
}

// Edges returns, sorted, the edges between tables as "p.d.a > p.d.b", and those between
// columns as "p.d.a:x > p.d.b:y".
func (s *Server) Edges() (tables, columns []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	tableSet, columnSet := set{}, set{}
	s.model.edges(tableSet, columnSet)
	return tableSet.sorted(), columnSet.sorted()
}

// Runs returns the runs whose events were accepted, sorted.
func (s *Server) Runs() []Run {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.SortedFunc(maps.Values(s.runs), func(a, b Run) int {
		return cmp.Or(cmp.Compare(a.Job, b.Job), cmp.Compare(a.State, b.State))
	})
}

// TakeTraffic returns the number of requests, and the bytes in their bodies, since it was last called.
func (s *Server) TakeTraffic() (requests, bytes int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	requests, bytes, s.requests, s.bytes = s.requests, s.bytes, 0, 0
	return requests, bytes
}

type set map[string]bool

func (s set) sorted() []string { return slices.Sorted(maps.Keys(s)) }

// addEdges adds an edge from every input to every output.
func (s set) addEdges(inputs, outputs []string) {
	for _, input := range inputs {
		for _, output := range outputs {
			s[input+" > "+output] = true
		}
	}
}
