// Package blindatatest is a stand-in for Blindata's REST API, for tests and the demo.
//
// It speaks HTTP on a loopback port and keeps rows as plain JSON. It shares no type
// with the client, so a misspelt name fails here as it would in earnest. Where
// Blindata's behaviour is unknown, it takes the reading that is hardest on a client,
// or offers both in [Options]. Part of the API is assumed, so passing against it
// proves a client's logic and not its compatibility.
package blindatatest

import (
	"cmp"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"time"
)

// The credentials that the server accepts: User with APIKey, or Token, and Tenant with either.
const (
	User   = "dflineage@example.com"
	APIKey = "stand-in-api-key"
	Token  = "stand-in-token"
	Tenant = "5d1b0c3e-7a42-4f6b-9c58-2e0f4a8d6b17"
)

// Options say how the server behaves. The zero value is a healthy instance.
type Options struct {
	// MaxPageSize silently caps the size of a page. The default is 200.
	MaxPageSize int
	// IgnoreFilters makes every list hold every row.
	IgnoreFilters bool
	// HideProperties leaves additionalProperties out of every list. By default, only a list
	// that does not ask for them with includeProperties=true lacks them.
	HideProperties bool
	// MaxPropertyLength is the most characters that a property's value may have. The default is 255.
	MaxPropertyLength int
	// EpochDates writes dates as milliseconds, rather than as ISO text.
	EpochDates bool
	// PlainErrors answers errors with HTML, as a gateway does.
	PlainErrors bool
	// ExpandReferences stores a reference with the name of its object, rather than only its uuid.
	ExpandReferences bool
	// CascadeDeletes deletes the rows that point to a deleted one, where the default is to answer 409.
	CascadeDeletes bool

	// Pace is when statements are analyzed.
	Pace Pace
	// NeverConfirm leaves a statement ANALYZED though it has created flows.
	NeverConfirm bool
	// IgnoreRepeats sets a statement to IGNORE if another in its bucket gave the same flows.
	IgnoreRepeats bool
	// TrustStatus stores the status that a change of a statement sends, where the default is to keep its own.
	TrustStatus bool

	// Role is the caller's right.
	Role Role
	// Hidden picks rows that the caller's team may not read. Their keys are still taken.
	Hidden func(Kind, Row) bool
	// MissingRoutes answer 404. Each is a [Kind], or a [Call.Route] such as "POST dataflows".
	MissingRoutes []string
	// DroppedFields are accepted in a write and not stored.
	DroppedFields map[Kind][]string

	// Latency delays each request. Delays overlap, as on a network.
	Latency time.Duration
	// Fault is asked about each request, concurrently. It may block, and may call the server's methods.
	Fault func(Call) Fault
	// Now dates the rows. The default is the real clock.
	Now func() time.Time
}

// Awkward returns options with everything on that a client must take in its stride.
func Awkward() Options {
	return Options{MaxPageSize: 7, IgnoreFilters: true, EpochDates: true, PlainErrors: true, ExpandReferences: true}
}

// Pace is when pending statements are analyzed.
type Pace int

// The paces of analysis.
const (
	Soon   Pace = iota // a write answers PENDING, and the next read finds it analyzed
	AtOnce             // a write answers with the result
	Held               // nothing is analyzed until [Server.Settle]
)

// Role is a right in Blindata.
type Role int

// The roles, from the most rights to the least.
const (
	Admin  Role = iota
	Editor      // may not create Systems or quality suites
	Viewer      // may not write
)

// Server is a stand-in. Its methods are safe for concurrent use.
type Server struct {
	// URL is the base address, without /api/v1.
	URL string

	handler http.Handler
	web     *httptest.Server

	mu      sync.Mutex
	options Options
	store   *store
	counts  map[string]int
	// pending holds the uuids of statements to analyze, and of routines whose statements are to be inserted.
	pending []string
}

// New returns an empty stand-in that listens nowhere, and is reached as an
// [http.RoundTripper]. It suits testing/synctest, which cannot wait on sockets.
func New(o Options) *Server {
	s := &Server{URL: "http://localhost", options: o, store: newStore(), counts: map[string]int{}}
	s.handler = s.routes()
	return s
}

// Start starts an empty stand-in on a loopback port. The caller closes it.
func Start(o Options) *Server {
	s := New(o)
	s.web = httptest.NewServer(s)
	s.URL = s.web.URL
	return s
}

// Close waits for the requests in flight, and stops listening.
func (s *Server) Close() {
	if s.web != nil {
		s.web.Close()
	}
}

// ServeHTTP implements [http.Handler].
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.handler.ServeHTTP(w, r) }

// RoundTrip implements [http.RoundTripper]. As on a network, a request that has left
// is carried out even if its sender gives up.
func (s *Server) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	if r.Body == nil {
		r.Body = http.NoBody
	}
	defer r.Body.Close()
	if err := r.Context().Err(); err != nil {
		return nil, err
	}
	w := &directReply{ResponseRecorder: httptest.NewRecorder()}
	s.ServeHTTP(w, r)
	if err := cmp.Or(r.Context().Err(), w.err); err != nil {
		return nil, err
	}
	return w.Result(), nil
}

// directReply is the reply to a request that came by no connection.
type directReply struct {
	*httptest.ResponseRecorder
	err error
}

func hangUp(w http.ResponseWriter) {
	direct, ok := w.(*directReply)
	if !ok {
		panic(http.ErrAbortHandler)
	}
	direct.err = io.ErrUnexpectedEOF
}

// Configure changes the options of a running server.
func (s *Server) Configure(change func(*Options)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.options)
}

// Env returns the environment variables that point dflineage at the server.
func (s *Server) Env() map[string]string {
	return map[string]string{
		"BLINDATA_URL": s.URL, "BLINDATA_USER": User, "BLINDATA_API_KEY": APIKey, "BLINDATA_TENANT": Tenant,
	}
}

// Header returns the headers that authenticate a request.
func Header() http.Header {
	h := http.Header{}
	h.Set("X-BD-User", User)
	h.Set("X-BD-ApiKey", APIKey)
	h.Set("X-BD-Tenant", Tenant)
	return h
}
