package openlineage

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/dflineage/dflineage/internal/errclass"
	"github.com/dflineage/dflineage/internal/httpclient"
)

// destination takes events. Its String tells it from others, and holds no secret.
type destination interface {
	fmt.Stringer
	// workers is how many events it takes at once.
	workers() int
	send(ctx context.Context, event []byte) (reply []byte, err error)
	// flush ends a pass.
	flush() error
}

// server is an HTTP endpoint.
type server struct {
	client  *httpclient.Client
	address *url.URL
	header  http.Header
}

func newServer(address *url.URL, apiKey string, options httpclient.Options) *server {
	header := http.Header{"Content-Type": {"application/json"}}
	if key := strings.TrimSpace(apiKey); key != "" {
		header.Set("Authorization", "Bearer "+key)
	}
	return &server{httpclient.New(options), address, header}
}

func (s *server) String() string { return s.address.Host + s.address.Path }
func (*server) workers() int     { return 8 }
func (*server) flush() error     { return nil }

func (s *server) send(ctx context.Context, event []byte) ([]byte, error) {
	reply, err := s.client.Do(ctx, httpclient.Request{
		Method: http.MethodPost, URL: s.address.String(), Header: s.header, Body: event,
	})
	const address, key = "OPENLINEAGE_URL, OPENLINEAGE_CATALOG and OPENLINEAGE_ENDPOINT", "OPENLINEAGE_API_KEY"
	check := func(settings string) error { return fmt.Errorf("%w: check %s: %w", err, settings, errclass.ErrSetup) }
	switch status := httpclient.Status(err); {
	case status == http.StatusConflict: // it has the event already
		return nil, nil
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return nil, check(key)
	case status == http.StatusNotFound, status == http.StatusMethodNotAllowed, errors.Is(err, httpclient.ErrRedirect):
		return nil, check(address)
	case errors.Is(err, httpclient.ErrWebPage):
		return nil, check(key + ", " + address)
	}
	return reply, err
}
