package gcp

import (
	"cmp"
	"context"
	"net"
	"net/http"
	"net/url"

	"cloud.google.com/go/auth/credentials"
	"cloud.google.com/go/auth/httptransport"
	"google.golang.org/api/option"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/dflineage/dflineage/internal/httpclient"
)

// network turns an endpoint into client options. A plain http endpoint is on this
// machine, and gets no credentials: they are not even looked for.
type network struct {
	dial  Dialer
	plain *http.Client
}

func newNetwork(dial Dialer) *network {
	transport := &http.Transport{
		MaxIdleConnsPerHost: concurrency,
		DialContext: func(ctx context.Context, _, address string) (net.Conn, error) {
			return dial(ctx, address)
		},
	}
	return &network{dial: dial, plain: &http.Client{Transport: transport}}
}

func (n *network) rest(endpoint, basePath string) []option.ClientOption {
	if endpoint == "" {
		return nil
	}
	u := parseEndpoint(endpoint)
	options := []option.ClientOption{option.WithEndpoint(u.Scheme + "://" + u.Host + basePath)}
	if u.Scheme == "http" {
		options = append(options, option.WithoutAuthentication(), option.WithHTTPClient(n.plain))
	}
	return options
}

// httpClient returns what a REST client would make for itself, for one whose transport must be wrapped.
func (n *network) httpClient(endpoint, scope string) (*http.Client, error) {
	if endpoint != "" && parseEndpoint(endpoint).Scheme == "http" {
		return n.plain, nil
	}
	return httptransport.NewClient(&httptransport.Options{
		DetectOpts: &credentials.DetectOptions{Scopes: []string{scope}},
	})
}

func (n *network) grpc(endpoint string, intercept grpc.UnaryClientInterceptor) []option.ClientOption {
	options := []option.ClientOption{option.WithGRPCDialOption(grpc.WithChainUnaryInterceptor(intercept))}
	if endpoint == "" {
		return options
	}
	u := parseEndpoint(endpoint)
	if u.Scheme == "https" {
		return append(options, option.WithEndpoint(hostPort(u, "443")))
	}
	return append(options,
		option.WithEndpoint("passthrough:///"+hostPort(u, "80")),
		option.WithoutAuthentication(),
		option.WithGRPCDialOption(grpc.WithTransportCredentials(insecure.NewCredentials())),
		option.WithGRPCDialOption(grpc.WithContextDialer(n.dial)))
}

func hostPort(u *url.URL, defaultPort string) string {
	return net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), defaultPort))
}

// parseEndpoint reads an endpoint that [Config.Validate] has accepted.
func parseEndpoint(endpoint string) *url.URL {
	u, err := httpclient.ParseURL(endpoint)
	if err != nil {
		panic("gcp: the config was not validated: an endpoint " + err.Error())
	}
	return u
}
