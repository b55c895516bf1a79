package simulation

import (
	"context"
	"log/slog"
	"net/http"
	"slices"
	"strings"

	"google.golang.org/api/option"
	"google.golang.org/grpc"

	"github.com/dflineage/dflineage/blindata"
	"github.com/dflineage/dflineage/blindata/blindatatest"
	"github.com/dflineage/dflineage/handlers"
	"github.com/dflineage/dflineage/internal/datalineage"
	"github.com/dflineage/dflineage/internal/datalineage/datalineagetest"
	"github.com/dflineage/dflineage/internal/httpclient"
	"github.com/dflineage/dflineage/internal/openlineage"
	"github.com/dflineage/dflineage/internal/openlineage/openlineagetest"
)

// The services that faults strike. A sink's has the sink's name.
const (
	google        = "google"
	toBlindata    = "blindata"
	toMarquez     = "openlineage"
	toDataLineage = "datalineage"
	wholeRun      = "the process"
	standInHost   = ".invalid"
)

var sinkNames = []string{toBlindata, toMarquez, toDataLineage}

// catalogs are the stand-ins that the sinks publish to.
type catalogs struct {
	blindata *blindatatest.Server
	marquez  *openlineagetest.Server
	links    *datalineagetest.Server
	// dataLineage serves every process, as a connection is costly. Its requests find theirs in the context.
	dataLineage *datalineage.Client
}

func (w *world) newCatalogs(options blindatatest.Options) *catalogs {
	c := &catalogs{
		blindata: blindatatest.New(options), marquez: openlineagetest.Marquez(),
		links: datalineagetest.NewInMemory(w.t),
	}
	intercept := func(ctx context.Context, method string, request, reply any, conn *grpc.ClientConn,
		invoke grpc.UnaryInvoker, options ...grpc.CallOption,
	) error {
		send := func() error { return invoke(ctx, method, request, reply, conn, options...) }
		if p, ok := ctx.Value(processKey{}).(*process); ok {
			return p.callDataLineage(ctx, send)
		}
		return send()
	}
	c.dataLineage = datalineage.New(datalineage.Config{Enabled: new(true)}, slog.New(slog.DiscardHandler),
		append(c.links.Options(), option.WithGRPCDialOption(grpc.WithChainUnaryInterceptor(intercept)))...)
	w.t.Cleanup(func() { _ = c.dataLineage.Close() })
	return c
}

func (c *catalogs) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.URL.Host == toBlindata+standInHost {
		return c.blindata.RoundTrip(r)
	}
	return c.marquez.RoundTrip(r)
}

// sinks returns the real sinks, with their HTTP requests going through a transport.
func (c *catalogs) sinks(config blindata.Config, transport http.RoundTripper) []handlers.Destination {
	options := httpclient.Options{Transport: transport}
	first, err := blindata.New(config, options)
	if err != nil {
		panic(err)
	}
	second, err := openlineage.New(openlineage.Config{URL: "https://" + toMarquez + standInHost},
		slog.New(slog.DiscardHandler), options)
	if err != nil {
		panic(err)
	}
	return []handlers.Destination{{Sink: first}, {Sink: second}, {Sink: c.dataLineage}}
}

// edges returns the table and column edges that a catalog draws.
func (c *catalogs) edges(sink string) (edges []string) {
	switch sink {
	case toBlindata:
		for _, edge := range c.blindata.Edges() {
			edges = append(edges, edge.String())
		}
	case toMarquez:
		tables, columns := c.marquez.Edges()
		edges = slices.Concat(tables, columns)
	case toDataLineage:
		edges = c.links.Links()
	}
	return edges
}

// dump returns all that must equal the outcome of a clean run. It leaves out what Blindata keeps
// as history on purpose: the suite and the disabled check of an environment that was deleted.
func (c *catalogs) dump() []string {
	rows := slices.DeleteFunc(c.blindata.Dump(), func(line string) bool {
		return strings.HasPrefix(line, string(blindatatest.Suites)) ||
			strings.HasPrefix(line, string(blindatatest.Checks)) && strings.Contains(line, `"enabled":false`)
	})
	tables, _ := c.marquez.Edges() // it never forgets an edge between columns
	return slices.Concat(rows, tables, c.edges(toDataLineage))
}
