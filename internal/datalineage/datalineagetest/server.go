// Package datalineagetest is a stand-in for Google's Data Lineage API. It speaks the real
// protocol on loopback, and refuses what the API's documentation says that Google refuses.
package datalineagetest

import (
	"context"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"cloud.google.com/go/datacatalog/lineage/apiv1/lineagepb"
	"google.golang.org/api/option"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/resolver"
	"google.golang.org/grpc/test/bufconn"
)

// Server holds processes, runs and events in memory.
type Server struct {
	listener net.Listener
	redirect *httptest.Server

	mu        sync.Mutex
	processes map[string]*process
	requests  map[string]bool        // the request ids that were carried out
	writes    map[string][]time.Time // by parent, within the last minute
	calls     []Call
	fault     func(Call) Fault
	routes    map[string]Route
}

type process struct {
	*lineagepb.Process
	runs   map[string]*lineagepb.Run
	events map[string]*lineagepb.LineageEvent
}

// Call is a request that reached the server.
type Call struct {
	Host, Method string
	Request      any
	// Timeout is what was left of the caller's time when the request arrived, or zero if it set no limit.
	Timeout time.Duration
}

// Fault is how a call fails. The zero value lets it through.
type Fault struct {
	Err error
	// Applied has the call carried out first, as when only the reply is lost.
	Applied bool
	// Hang sends no reply until the caller gives up.
	Hang bool
}

// Route is what becomes of calls to a host.
type Route int

// The routes.
const (
	Served Route = iota
	Unresolvable
	Redirected
)

// New starts a server that stops with the test.
func New(t testing.TB) *Server {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	s := serve(t, listener)
	s.redirect = httptest.NewUnstartedServer(http.RedirectHandler("/", http.StatusFound))
	s.redirect.Config.Protocols = new(http.Protocols)
	s.redirect.Config.Protocols.SetUnencryptedHTTP2(true)
	s.redirect.Start()
	t.Cleanup(s.redirect.Close)
	return s
}

// NewInMemory is [New] with no sockets, for a test on a fake clock. Only [Server.Options]
// lead to it, and it has no route [Redirected].
func NewInMemory(t testing.TB) *Server { return serve(t, bufconn.Listen(1<<20)) }

func serve(t testing.TB, listener net.Listener) *Server {
	s := &Server{
		listener: listener, processes: map[string]*process{}, requests: map[string]bool{},
		writes: map[string][]time.Time{}, routes: map[string]Route{},
	}
	server := grpc.NewServer(grpc.UnaryInterceptor(s.intercept))
	lineagepb.RegisterLineageServer(server, &service{Server: s})
	go func() { _ = server.Serve(listener) }() // it ends with Stop
	t.Cleanup(server.Stop)
	return s
}

// Addr returns the server's HOST:PORT.
func (s *Server) Addr() string { return s.listener.Addr().String() }

// Options lead a client to this server whichever host it asks for, with no lookup and no credentials.
func (s *Server) Options() []option.ClientOption {
	options := []option.ClientOption{
		option.WithoutAuthentication(),
		option.WithGRPCDialOption(grpc.WithTransportCredentials(insecure.NewCredentials())),
		option.WithGRPCDialOption(grpc.WithNoProxy()),
		option.WithGRPCDialOption(grpc.WithResolvers(names{s, "dns"}, names{s, "passthrough"})),
	}
	if memory, ok := s.listener.(*bufconn.Listener); ok {
		dial := func(ctx context.Context, _ string) (net.Conn, error) { return memory.DialContext(ctx) }
		options = append(options, option.WithGRPCDialOption(grpc.WithContextDialer(dial)))
	}
	return options
}

// SetRoute decides what a host, given without its port, does for clients that have not yet called it.
func (s *Server) SetRoute(host string, route Route) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.routes[host] = route
}

// SetFault has fault decide each call from now on, one at a time. Nil ends that.
func (s *Server) SetFault(fault func(Call) Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.fault = fault
}

// TakeCalls returns the calls since it was last called.
func (s *Server) TakeCalls() []Call {
	s.mu.Lock()
	defer s.mu.Unlock()
	calls := s.calls
	s.calls = nil
	return calls
}

func (s *Server) intercept(
	ctx context.Context, request any, info *grpc.UnaryServerInfo, handle grpc.UnaryHandler,
) (any, error) {
	s.mu.Lock()
	fault := s.admit(ctx, path.Base(info.FullMethod), request)
	if fault.Hang {
		s.mu.Unlock()
		<-ctx.Done()
		return nil, ctx.Err()
	}
	defer s.mu.Unlock()
	if fault.Err == nil {
		return handle(ctx, request)
	}
	if fault.Applied {
		_, _ = handle(ctx, request) // the reply is what gets lost
	}
	return nil, fault.Err
}

func (s *Server) admit(ctx context.Context, method string, request any) Fault {
	call := Call{Host: hostOf(ctx), Method: method, Request: request}
	if deadline, ok := ctx.Deadline(); ok {
		call.Timeout = time.Until(deadline)
	}
	s.calls = append(s.calls, call)
	if s.fault == nil {
		return Fault{}
	}
	return s.fault(call)
}

func hostOf(ctx context.Context) string {
	host, _, _ := net.SplitHostPort(strings.Join(metadata.ValueFromIncomingContext(ctx, ":authority"), ""))
	return host
}

// names stands in for DNS.
type names struct {
	*Server
	scheme string
}

func (n names) Scheme() string                      { return n.scheme }
func (names) ResolveNow(resolver.ResolveNowOptions) {}
func (names) Close()                                {}

func (n names) Build(
	target resolver.Target, conn resolver.ClientConn, _ resolver.BuildOptions,
) (resolver.Resolver, error) {
	host, _, _ := net.SplitHostPort(target.Endpoint())
	n.mu.Lock()
	defer n.mu.Unlock()
	var state resolver.State // as gRPC's own resolver reports a name that does not exist
	switch n.routes[host] {
	case Served:
		state.Addresses = []resolver.Address{{Addr: n.Addr()}}
	case Redirected:
		state.Addresses = []resolver.Address{{Addr: n.redirect.Listener.Addr().String()}}
	}
	_ = conn.UpdateState(state) // calls see its error
	return n, nil
}

// Processes returns the processes, sorted by name.
func (s *Server) Processes() []*lineagepb.Process {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.processesUnder("")
}

func (s *Server) processesUnder(prefix string) []*lineagepb.Process {
	var found []*lineagepb.Process
	for _, name := range slices.Sorted(maps.Keys(s.processes)) {
		if strings.HasPrefix(name, prefix) {
			found = append(found, s.processes[name].Process)
		}
	}
	return found
}

// RunsOf returns the runs of a process, sorted by name.
func (s *Server) RunsOf(process string) []*lineagepb.Run {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.SortedFunc(maps.Values(s.processes[process].runs), func(a, b *lineagepb.Run) int {
		return strings.Compare(a.Name, b.Name)
	})
}

// Events returns the events whose names start with a prefix, sorted by name.
func (s *Server) Events(prefix string) []*lineagepb.LineageEvent {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.events(prefix)
}

func (s *Server) events(prefix string) []*lineagepb.LineageEvent {
	var found []*lineagepb.LineageEvent
	for _, p := range s.processes {
		for name, event := range p.events {
			if strings.HasPrefix(name, prefix) {
				found = append(found, event)
			}
		}
	}
	slices.SortFunc(found, func(a, b *lineagepb.LineageEvent) int { return strings.Compare(a.Name, b.Name) })
	return found
}

// Expire drops what Google would have dropped by now: events after 30 days, and then their processes.
func (s *Server) Expire(now time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.processes, func(_ string, p *process) bool {
		maps.DeleteFunc(p.events, func(_ string, e *lineagepb.LineageEvent) bool {
			return now.Sub(e.StartTime.AsTime()) > 30*24*time.Hour
		})
		return len(p.events) == 0
	})
}
