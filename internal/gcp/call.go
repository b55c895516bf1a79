package gcp

import (
	"context"
	"time"

	"golang.org/x/time/rate"

	"github.com/dflineage/dflineage/internal/gcp/gcpcall"
)

const (
	// retryBudget ends the attempts at one request, whatever Retry-After asks for.
	retryBudget = 2 * time.Minute
	// concurrency is how many requests of one read are in flight at once.
	concurrency = 16
	// ampleRate is for the services whose quotas are far above what one process needs.
	ampleRate = 500
)

// newCaller returns the caller for one service.
func newCaller(config Config, perSecond float64) gcpcall.Caller {
	return gcpcall.Caller{
		Policy: gcpcall.Policy{
			Timeout: config.Timeout, Attempts: config.Attempts, RetryWait: config.RetryWait, Budget: retryBudget,
		},
		Limiters: []*rate.Limiter{rate.NewLimiter(rate.Limit(perSecond), concurrency)},
	}
}

// call is [gcpcall.Caller.Do] for a request with a result, on a client that may not be made yet.
func call[C, T any](
	ctx context.Context, c gcpcall.Caller, l *lazy[C], request func(context.Context, *C) (T, error),
) (T, error) {
	var result T
	client, err := l.get()
	if err != nil {
		return result, err
	}
	err = c.Do(ctx, func(ctx context.Context) (err error) {
		result, err = request(ctx, client)
		return err
	})
	return result, err
}
