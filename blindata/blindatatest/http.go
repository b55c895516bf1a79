package blindatatest

import (
	"errors"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/segmentio/encoding/json"
)

// Call is a request, as [Options.Fault] sees it.
type Call struct {
	// Route is the method and the path's pattern, such as "PUT dataflows/{uuid}".
	Route string
	Kind  Kind
	UUID  string
	Query url.Values
	Body  []byte

	header http.Header
}

// IsWrite reports whether the call can change anything.
func (c Call) IsWrite() bool { return isWrite(c.Route) }

func isWrite(route string) bool { return !strings.HasPrefix(route, "GET ") }

// Fault is what goes wrong with a request. The zero value is nothing.
type Fault struct {
	// Status is answered in place of the true reply, with RetryAfter as a header if it is set.
	Status     int
	RetryAfter string
	// HangUp closes the connection with no reply.
	HangUp bool
	// Hang sends no reply until the client gives up.
	Hang bool
	// Applied carries the request out first, so that only its reply is lost.
	Applied bool
}

// handler answers a call, under the server's lock. A nil answer is 204.
type handler func(Call) (any, error)

func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	route := func(method string, kind Kind, rest string, h handler) {
		path := string(kind) + rest
		mux.HandleFunc(method+" /api/v1/"+path, func(w http.ResponseWriter, r *http.Request) {
			s.serve(w, r, Call{Route: method + " " + path, Kind: kind}, h)
		})
	}
	for kind := range resources {
		if kind == Results {
			continue
		}
		route("GET", kind, "", s.list)
		route("POST", kind, "", s.post)
		route("GET", kind, "/{uuid}", s.onRecord(func(_ Call, r *record) (any, error) { return r.data, nil }))
		route("PUT", kind, "/{uuid}", s.onRecord(s.put))
		route("DELETE", kind, "/{uuid}", s.onRecord(func(_ Call, r *record) (any, error) { return nil, s.remove(r) }))
	}
	route("POST", Statements, "/{uuid}/refresh", s.onRecord(s.refresh))
	route("POST", Routines, "/{uuid}/analyze", s.onRecord(s.analyzeRoutine))
	route("POST", Routines, "/{uuid}/reset", s.onRecord(s.resetRoutine))
	route("POST", Suites, "/*/import-objects", s.importChecks)
	route("POST", Results, "", s.uploadResults)
	return mux
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request, c Call, h handler) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return // the client has gone
	}
	c.UUID, c.Query, c.Body, c.header = r.PathValue("uuid"), r.URL.Query(), body, r.Header

	s.mu.Lock()
	s.counts[c.Route]++
	options := s.options
	s.mu.Unlock()

	time.Sleep(options.Latency)
	var fault Fault
	if options.Fault != nil {
		fault = options.Fault(c)
	}
	var answer any
	if fault.Applied || fault.Status == 0 && !fault.HangUp && !fault.Hang {
		answer, err = s.answer(c, h)
	}
	if fault.Hang {
		<-r.Context().Done()
		return
	}
	if fault.HangUp {
		hangUp(w)
		return
	}
	if fault.RetryAfter != "" {
		w.Header().Set("Retry-After", fault.RetryAfter)
	}
	if fault.Status != 0 {
		err = refuse(fault.Status, "injected fault")
	}
	switch {
	case err != nil:
		replyError(w, err, options.PlainErrors)
	case answer == nil:
		w.WriteHeader(http.StatusNoContent)
	case c.Route == "POST "+string(c.Kind) && c.Kind != Results:
		reply(w, http.StatusCreated, answer)
	default:
		reply(w, http.StatusOK, answer)
	}
}

func (s *Server) answer(c Call, h handler) (any, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	missing := s.options.MissingRoutes
	switch {
	case !authenticated(c.header):
		return nil, refuse(http.StatusUnauthorized, "full authentication is required")
	case slices.Contains(missing, c.Route), slices.Contains(missing, string(c.Kind)):
		return nil, refuse(http.StatusNotFound, "no handler found")
	case c.IsWrite() && s.options.Role == Viewer:
		return nil, refuse(http.StatusForbidden, "an editor right is needed")
	case !c.IsWrite() && s.options.Pace != Held:
		s.settle()
	}
	return h(c)
}

func authenticated(h http.Header) bool {
	byKey := h.Get("X-BD-User") == User && h.Get("X-BD-ApiKey") == APIKey
	return h.Get("X-BD-Tenant") == Tenant && (byKey || h.Get("Authorization") == "Bearer "+Token)
}

func (s *Server) onRecord(h func(Call, *record) (any, error)) handler {
	return func(c Call) (any, error) {
		r := s.store.get(c.Kind, c.UUID)
		switch {
		case r == nil:
			return nil, refuse(http.StatusNotFound, "no such object")
		case s.hidden(r):
			return nil, refuse(http.StatusForbidden, "the object belongs to another team")
		}
		return h(c, r)
	}
}

func (s *Server) post(c Call) (any, error) {
	if err := s.mayCreate(c.Kind); err != nil {
		return nil, err
	}
	return s.put(c, nil)
}

func (s *Server) mayCreate(kind Kind) error {
	if resources[kind].adminOnly && s.options.Role != Admin {
		return refuse(http.StatusForbidden, "an admin right is needed")
	}
	return nil
}

func (s *Server) put(c Call, old *record) (any, error) {
	row, err := c.row()
	if err != nil {
		return nil, err
	}
	r, err := s.write(c.Kind, row, old)
	if err != nil {
		return nil, err
	}
	return s.paced(r), nil
}

// paced returns a row that was just written, analyzed first if that is the pace.
func (s *Server) paced(r *record) json.RawMessage {
	if r.kind == Statements && s.options.Pace == AtOnce {
		s.settle()
	}
	return s.store.byUUID[r.uuid].data
}

func (c Call) row() (Row, error) {
	if !strings.HasPrefix(c.header.Get("Content-Type"), "application/json") {
		return nil, refuse(http.StatusUnsupportedMediaType, "the body must be application/json")
	}
	var row map[string]any
	if json.Unmarshal(c.Body, &row) != nil || row == nil {
		return nil, refuse(http.StatusBadRequest, "the body is not a JSON object")
	}
	return row, nil
}

// refusalError is an error reply.
type refusalError struct {
	status  int
	message string
}

func (e *refusalError) Error() string { return e.message }

func refuse(status int, format string, args ...any) error {
	return &refusalError{status, fmt.Sprintf(format, args...)}
}

func replyError(w http.ResponseWriter, err error, plain bool) {
	status := http.StatusBadRequest
	if e, ok := errors.AsType[*refusalError](err); ok {
		status = e.status
	}
	if !plain {
		reply(w, status, Row{"status": status, "error": http.StatusText(status), "message": err.Error()})
		return
	}
	w.Header().Set("Content-Type", "text/html")
	w.WriteHeader(status)
	fmt.Fprintf(w, "<html><body><h1>%d</h1><p>%s</p></body></html>", status, html.EscapeString(err.Error()))
}

func reply(w http.ResponseWriter, status int, answer any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(encode(answer)) // it fails only if the client has gone
}
