// Package gcptest stands in for Google in tests. It speaks the real protocols to the
// real clients: Dataform and Pub/Sub over gRPC, and BigQuery, Cloud Storage and
// Resource Manager over REST.
//
// It is as awkward as Google is documented to be: pages are short, a reply names a
// project now by its id and now by its number, and a rate limit is a 403. Every
// request is recorded, and passes a [Hook] that can delay it, fail it or lose its reply.
package gcptest

import (
	"context"
	"net"
	"net/http"
	"sync"
	"testing"
	"time"

	"cloud.google.com/go/dataform/apiv1/dataformpb"
	"cloud.google.com/go/iam/apiv1/iampb"
	"cloud.google.com/go/pubsub/v2/apiv1/pubsubpb"
	locationpb "google.golang.org/genproto/googleapis/cloud/location"
	"google.golang.org/grpc"

	"github.com/dflineage/dflineage/internal/gcp"
)

// What exists on every server.
const (
	Bucket       = "gs://" + bucketName
	EventsTopic  = "projects/host/topics/events"
	WorkTopic    = "projects/host/topics/work"
	ReportsTopic = "projects/host/topics/reports"

	bucketName = "state"
)

// Server is all the services. It is safe for concurrent use, and stops when the test ends.
type Server struct {
	Dataform *Dataform
	BigQuery *BigQuery
	PubSub   *PubSub
	Storage  *Storage

	grpcURL, restURL string
	newClients       func(gcp.Config) *gcp.Clients
	tb               testing.TB

	mu       sync.Mutex
	hook     Hook
	requests []Request
	withheld []string
}

// New starts a server on loopback ports.
func New(tb testing.TB) *Server {
	tb.Helper()
	grpcListener, restListener := listen(tb), listen(tb)
	s := start(tb, grpcListener, restListener)
	s.grpcURL, s.restURL = "http://"+grpcListener.Addr().String(), "http://"+restListener.Addr().String()
	s.newClients = gcp.New
	return s
}

// NewInMemory starts a server that only [Server.Clients] can reach. No request
// crosses a socket, so it works in the fake time of [testing/synctest].
func NewInMemory(tb testing.TB) *Server {
	tb.Helper()
	const grpcAddress, restAddress = "localhost:1", "localhost:2"
	listeners := map[string]*pipeListener{grpcAddress: newPipeListener(), restAddress: newPipeListener()}
	s := start(tb, listeners[grpcAddress], listeners[restAddress])
	s.grpcURL, s.restURL = "http://"+grpcAddress, "http://"+restAddress
	s.newClients = func(config gcp.Config) *gcp.Clients {
		return gcp.NewWithDialer(config, func(ctx context.Context, address string) (net.Conn, error) {
			return listeners[address].dial(ctx)
		})
	}
	return s
}

func listen(tb testing.TB) net.Listener {
	tb.Helper()
	listener, err := new(net.ListenConfig).Listen(tb.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		tb.Fatal(err)
	}
	return listener
}

func start(tb testing.TB, grpcListener, restListener net.Listener) *Server {
	tb.Helper()
	s := &Server{
		Dataform: newDataform(), BigQuery: newBigQuery(), PubSub: newPubSub(tb), Storage: newStorage(tb), tb: tb,
	}

	rpc := grpc.NewServer(grpc.UnaryInterceptor(s.interceptGRPC))
	dataformpb.RegisterDataformServer(rpc, dataformService{Dataform: s.Dataform})
	locationpb.RegisterLocationsServer(rpc, &locationService{})
	pubsubpb.RegisterPublisherServer(rpc, publisherService{&s.PubSub.fake.GServer})
	iampb.RegisterIAMPolicyServer(rpc, &iamService{server: s})

	const dataset = "GET /bigquery/v2/projects/{project}/datasets/{dataset}"
	mux := http.NewServeMux()
	route := func(pattern, service, method string, handler http.HandlerFunc) {
		mux.Handle(pattern, s.interceptREST(service, method, handler))
	}
	route("GET /v3/projects/{project}", "resourcemanager", "projects.get", s.Dataform.getProject)
	route(dataset+"/tables", "bigquery", "tables.list", s.BigQuery.listTables)
	route(dataset+"/tables/{name}", "bigquery", "tables.get", s.BigQuery.getTable)
	route(dataset+"/routines/{name}", "bigquery", "routines.get", s.BigQuery.getRoutine)
	route("GET /storage/v1/b/{bucket}/iam/testPermissions", "storage", "testIamPermissions", s.testBucketPermissions)
	route("GET /storage/v1/b/{bucket}/o", "storage", "objects.list", s.Storage.serve)
	route("GET /storage/v1/b/{bucket}/o/{name...}", "storage", "objects.get", s.Storage.serve)
	route("DELETE /storage/v1/b/{bucket}/o/{name...}", "storage", "objects.delete", s.Storage.delete)
	route("POST /upload/storage/v1/b/{bucket}/o", "storage", "objects.insert", s.Storage.insert)
	rest := &http.Server{Handler: mux}

	var serving sync.WaitGroup
	serving.Go(func() { _ = rpc.Serve(grpcListener) })
	serving.Go(func() { _ = rest.Serve(restListener) })
	tb.Cleanup(func() {
		rpc.Stop()
		_ = rest.Close()
		serving.Wait()
	})
	return s
}

// Config points every client at the server, with no rate limit to speak of and retries at once.
func (s *Server) Config() gcp.Config {
	config := gcp.DefaultConfig()
	config.Topics = gcp.Topics{Events: EventsTopic, Work: WorkTopic, Reports: ReportsTopic}
	config.Endpoints = gcp.Endpoints{
		Dataform: s.grpcURL, PubSub: s.grpcURL, BigQuery: s.restURL, Storage: s.restURL, ResourceManager: s.restURL,
	}
	config.DataformRequestsPerSecond, config.BigQueryRequestsPerSecond = 1e6, 1e6
	config.CompilationQuota, config.InvocationQuota = 1e6, 1e6
	config.RetryWait = time.Millisecond
	return config
}

// Env returns the environment variables that point a process at the server.
func (s *Server) Env() map[string]string {
	return map[string]string{
		"DFLINEAGE_EVENTS_TOPIC":               EventsTopic,
		"DFLINEAGE_WORK_TOPIC":                 WorkTopic,
		"DFLINEAGE_REPORTS_TOPIC":              ReportsTopic,
		"DFLINEAGE_DATAFORM_ENDPOINT":          s.grpcURL,
		"DFLINEAGE_PUBSUB_ENDPOINT":            s.grpcURL,
		"DFLINEAGE_BIGQUERY_ENDPOINT":          s.restURL,
		"DFLINEAGE_STORAGE_ENDPOINT":           s.restURL,
		"DFLINEAGE_RESOURCE_MANAGER_ENDPOINT":  s.restURL,
		"DFLINEAGE_GOOGLE_RETRY_WAIT":          "1ms",
		"DFLINEAGE_DATAFORM_COMPILATION_QUOTA": "1000000",
		"DFLINEAGE_DATAFORM_INVOCATION_QUOTA":  "1000000",
	}
}

// Clients returns real clients of the server, which close when the test ends. Each
// change is applied to [Server.Config] first.
func (s *Server) Clients(changes ...func(*gcp.Config)) *gcp.Clients {
	config := s.Config()
	for _, change := range changes {
		change(&config)
	}
	clients := s.newClients(config)
	s.tb.Cleanup(func() { _ = clients.Close() })
	return clients
}
