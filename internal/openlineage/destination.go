package openlineage

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/dflineage/dflineage/internal/emit"
	"github.com/dflineage/dflineage/internal/errclass"
	"github.com/dflineage/dflineage/internal/httpclient"
)

// destination takes events. Its String tells it from others, and holds no secret.
type destination interface {
	fmt.Stringer
	// workers is how many events it takes at once.
	workers() int
	send(ctx context.Context, event []byte) error
	// flush ends a pass.
	flush() error
}

// server is an HTTP endpoint.
type server struct {
	client  *httpclient.Client
	address *url.URL
	header  http.Header
}

// requestsPerSecond is only a ceiling: the number of workers is what paces a slow server.
const requestsPerSecond = 10_000

func newServer(address *url.URL, apiKey string, options httpclient.Options) *server {
	header := http.Header{"Content-Type": {"application/json"}}
	if key := strings.TrimSpace(apiKey); key != "" {
		header.Set("Authorization", "Bearer "+key)
	}
	options.RequestsPerSecond = requestsPerSecond
	return &server{httpclient.New(options), address, header}
}

func (s *server) String() string { return s.address.Host + s.address.Path }
func (*server) workers() int     { return 8 }
func (*server) flush() error     { return nil }

func (s *server) send(ctx context.Context, event []byte) error {
	_, err := s.client.Do(ctx, httpclient.Request{
		Method: http.MethodPost, URL: s.address.String(), Header: s.header, Body: event,
	})
	switch httpclient.Status(err) {
	case http.StatusConflict: // it has the event already
		return nil
	case http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity:
		return fmt.Errorf("%w: %w", emit.ErrRefused, err)
	case http.StatusUnauthorized, http.StatusForbidden:
		return fmt.Errorf("%w: check OPENLINEAGE_API_KEY: %w", err, errclass.ErrSetup)
	case http.StatusNotFound, http.StatusMethodNotAllowed:
		return fmt.Errorf("%w: check OPENLINEAGE_URL and OPENLINEAGE_ENDPOINT: %w", err, errclass.ErrSetup)
	}
	if errors.Is(err, httpclient.ErrRedirect) {
		return fmt.Errorf("%w: %w", err, errclass.ErrSetup)
	}
	return err
}
