// Package httpclient is the HTTP client for services that have no Go library of
// their own. It has what a careful writer needs: retries, a rate limit on attempts,
// requests that must not be repeated, and credentials that stay with their host.
// Bodies are whole byte slices, so a reply that breaks off is retried like any other
// fault and callers have nothing to close.
package httpclient

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"golang.org/x/time/rate"
)

const (
	maxReply        = 256 << 20
	idleConnections = 64
)

// Options tune a [Client]. The zero value of each field means its default.
type Options struct {
	// Timeout bounds one attempt, reply included. The default is 60 s.
	Timeout time.Duration
	// Attempts is how often a request is tried. The default is 5.
	Attempts int
	// RequestsPerSecond limits attempts, retries included. The default is no limit.
	RequestsPerSecond float64
	// MinWait is the first wait between attempts, which then doubles. The default is 500 ms.
	MinWait time.Duration
	// MaxWait bounds every wait, even one that Retry-After asks for. The default is 30 s.
	MaxWait time.Duration
	// Transport carries each attempt. The default is the network.
	Transport http.RoundTripper
}

// Client sends requests. It is safe for concurrent use.
type Client struct {
	options Options
	http    *http.Client
	limiter *rate.Limiter
}

// New returns a client with its own connections and rate limit.
func New(o Options) *Client {
	o.Timeout, o.Attempts = cmp.Or(o.Timeout, time.Minute), cmp.Or(o.Attempts, 5)
	o.MinWait, o.MaxWait = cmp.Or(o.MinWait, 500*time.Millisecond), cmp.Or(o.MaxWait, 30*time.Second)
	if o.Transport == nil {
		o.Transport = &http.Transport{
			Proxy:               http.ProxyFromEnvironment,
			ForceAttemptHTTP2:   true,
			MaxIdleConnsPerHost: idleConnections,
			IdleConnTimeout:     30 * time.Second,
		}
	}
	return &Client{
		options: o,
		http:    &http.Client{Transport: o.Transport, CheckRedirect: checkRedirect},
		limiter: rate.NewLimiter(cmp.Or(rate.Limit(o.RequestsPerSecond), rate.Inf), 1),
	}
}

// Request is what to send.
type Request struct {
	Method string
	URL    string
	Header http.Header
	Body   []byte
	// Once marks a request that is not safe to repeat. It is tried again only when
	// it surely had no effect, and otherwise fails with [ErrUnsure].
	Once bool
}

// Do sends the request and returns the body of a 2xx reply. Any other reply is a
// [*StatusError]. No error shows the URL's query, a header or a body.
func (c *Client) Do(ctx context.Context, r Request) ([]byte, error) {
	req, err := http.NewRequestWithContext(ctx, r.Method, r.URL, bytes.NewReader(r.Body))
	if err != nil {
		return nil, fmt.Errorf("building a %s request: %w", r.Method, withoutURL(err))
	}
	if r.Header != nil {
		req.Header = r.Header
	}
	body, err := c.retry(req, r.Once)
	if err == nil {
		return body, nil
	}
	if r.Once && mayHaveActed(err) {
		err = fmt.Errorf("%w; %w", err, ErrUnsure)
	}
	return nil, fmt.Errorf("%s %s://%s%s: %w", req.Method, req.URL.Scheme, req.URL.Host, req.URL.Path, err)
}

// attempt waits for its turn under the rate limit, and then has Timeout to get the whole reply.
func (c *Client) attempt(req *http.Request) ([]byte, error) {
	// The second look is for a process that was suspended during the wait, and has lost its lease.
	if c.limiter.Wait(req.Context()) != nil || req.Context().Err() != nil {
		return nil, cmp.Or(context.Cause(req.Context()), errNoTurn)
	}
	ctx, cancel := context.WithTimeout(req.Context(), c.options.Timeout)
	defer cancel()
	body, err := c.send(req.WithContext(ctx))
	if err != nil && ctx.Err() != nil && req.Context().Err() == nil {
		// Not context.DeadlineExceeded, which callers would take for their own deadline.
		return nil, fmt.Errorf("%w within %s", ErrNoReply, c.options.Timeout)
	}
	return body, err
}

func (c *Client) send(req *http.Request) ([]byte, error) {
	req.Body, _ = req.GetBody() // a copy of bytes cannot fail
	resp, err := c.http.Do(req)
	if err != nil {
		return nil, withoutURL(err)
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxReply+1))
	switch {
	case err != nil:
		return nil, fmt.Errorf("reading the reply: %w", err)
	case len(body) > maxReply:
		return nil, errTooLarge
	case resp.StatusCode/100 != 2:
		return nil, &StatusError{Status: resp.StatusCode, Body: body, retryAfter: resp.Header.Get("Retry-After")}
	case isWebPage(body):
		return nil, ErrWebPage
	}
	return body, nil
}

// isWebPage goes by the body, since many frameworks label even an empty reply text/html.
// None of the services that we call answers with markup.
func isWebPage(body []byte) bool {
	return bytes.HasPrefix(bytes.TrimLeft(body, "\ufeff \t\r\n"), []byte("<"))
}

// withoutURL drops the URL that net/http and net/url put in errors, as it may hold a key.
func withoutURL(err error) error {
	if e, ok := errors.AsType[*url.Error](err); ok {
		return e.Err
	}
	return err
}
