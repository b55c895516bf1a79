// Package datalineage publishes lineage to Google's Data Lineage API, and reads it back.
//
// It writes processes, runs and events itself, as the API's OpenLineage method drops
// column links from custom sources and chooses names that could not be deleted later.
// Events cannot be changed, so a process stands for one version of a task's links, just as
// Google's own stand for one text of a query: one deletion withdraws a version.
package datalineage

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"sync"
	"time"

	api "cloud.google.com/go/datacatalog/lineage/apiv1"
	"golang.org/x/time/rate"
	"google.golang.org/api/option"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/dflineage/dflineage/internal/gcp/gcpcall"
	"github.com/dflineage/dflineage/internal/httpclient"
)

// Client is the sink, the probe and the reader. It is safe for concurrent use.
type Client struct {
	config  Config
	log     *slog.Logger
	options []option.ClientOption
	policy  gcpcall.Policy

	mu       sync.Mutex
	byHost   map[string]*api.Client
	limiters map[place]*rate.Limiter
}

// New returns a client that connects when it first has something to ask. The options
// are given to Google's client after its endpoint.
func New(config Config, log *slog.Logger, options ...option.ClientOption) *Client {
	return &Client{
		config: config, log: log, options: options,
		policy: gcpcall.Policy{
			Timeout: 2 * time.Second, Attempts: 4, RetryWait: time.Second, Budget: 13 * time.Second,
		},
		byHost:   map[string]*api.Client{},
		limiters: map[place]*rate.Limiter{},
	}
}

// Close ends the connections. Nothing is left to drain, as each method waits for its own calls.
func (c *Client) Close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	var errs []error
	for _, client := range c.byHost {
		errs = append(errs, client.Close())
	}
	clear(c.byHost)
	return errors.Join(errs...)
}

func (c *Client) connect(ctx context.Context, host string) (*api.Client, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if client := c.byHost[host]; client != nil {
		return client, nil
	}
	options := []option.ClientOption{option.WithEndpoint(host)}
	if name, _, _ := net.SplitHostPort(host); httpclient.IsLoopback(name) {
		options = append(options, option.WithoutAuthentication(),
			option.WithGRPCDialOption(grpc.WithTransportCredentials(insecure.NewCredentials())))
	}
	// The connection outlives this call.
	client, err := api.NewClient(context.WithoutCancel(ctx), append(options, c.options...)...)
	if err != nil {
		return nil, fmt.Errorf("making a client for %s: %w", host, err)
	}
	client.CallOptions = &api.CallOptions{} // its own retries would go on for a minute
	c.byHost[host] = client
	return client, nil
}

// limiter keeps any one minute to nine tenths of a place's quota for writes.
func (c *Client) limiter(at place) *rate.Limiter {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.limiters[at] == nil {
		perMinute := 12000
		if at.location == "us" || at.location == "eu" {
			perMinute = 6000
		}
		c.limiters[at] = rate.NewLimiter(rate.Limit(perMinute)*0.8/60, perMinute/10)
	}
	return c.limiters[at]
}
