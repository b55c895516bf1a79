// Package gcpcall makes requests to Google's APIs, over gRPC or REST, with one policy for
// timeouts, rate limits and retries, and one type of error. The retry policies of Google's
// own clients range from none to endless, so callers switch those off.
package gcpcall

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	"golang.org/x/time/rate"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// Policy bounds the attempts at one request.
type Policy struct {
	// Timeout bounds one attempt.
	Timeout  time.Duration
	Attempts int
	// RetryWait is the first wait between attempts, which then doubles, give or take half.
	RetryWait time.Duration
	// QuotaWait, if set, replaces that wait after an exhausted quota, unless the reply names its own.
	QuotaWait time.Duration
	// Budget is the time after which no attempt starts, whatever the server asks for.
	Budget time.Duration
}

// Caller makes requests. It holds no state but its limiters, so it may be copied.
type Caller struct {
	Policy
	// Limiters each give an attempt its turn.
	Limiters []*rate.Limiter
	// NoRetry, if set, picks transient errors that are returned at once.
	NoRetry func(*Error) bool
}

// Do attempts a request until it succeeds, fails permanently or uses up the policy.
// It returns nil, an [*Error], or why the context ended.
func (c Caller) Do(ctx context.Context, request func(context.Context) error) error {
	waits := backoff.NewExponentialBackOff()
	waits.InitialInterval, waits.Multiplier = c.RetryWait, 2
	var last error
	attempt := func() (struct{}, error) {
		last = c.attempt(ctx, request)
		return struct{}{}, c.retryAdvice(last)
	}
	// Retry's own error is the last advice, which callers have no use for.
	_, err := backoff.Retry(ctx, attempt, backoff.WithBackOff(waits),
		backoff.WithMaxTries(uint(c.Attempts)), backoff.WithMaxElapsedTime(c.Budget))
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return last
}

func (c Caller) attempt(ctx context.Context, request func(context.Context) error) error {
	for _, limiter := range c.Limiters {
		if limiter.Wait(ctx) != nil {
			// A limiter gives up early if the turn would come after the deadline.
			return cmp.Or(context.Cause(ctx), context.DeadlineExceeded)
		}
	}
	timed, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	switch err := request(timed); {
	case err == nil:
		return nil
	case timed.Err() != nil:
		return &Error{Code: codes.DeadlineExceeded, Message: fmt.Sprintf("no reply within %s", c.Timeout)}
	default:
		return classify(err)
	}
}

// retryAdvice tells package backoff whether to try again after err, and when.
func (c Caller) retryAdvice(err error) error {
	e, isReply := errors.AsType[*Error](err)
	switch {
	case err == nil:
		return nil
	case !isReply || !e.Transient() || c.NoRetry != nil && c.NoRetry(e):
		return backoff.Permanent(err)
	case e.RetryAfter > 0:
		return &backoff.RetryAfterError{Duration: e.RetryAfter}
	case e.Code == codes.ResourceExhausted && c.QuotaWait > 0:
		return &backoff.RetryAfterError{Duration: c.QuotaWait}
	default:
		return err
	}
}

// Intercept is [Caller.Do] as a [grpc.UnaryClientInterceptor], so that a list is retried page by page.
func (c Caller) Intercept(ctx context.Context, method string, request, reply any, conn *grpc.ClientConn,
	invoke grpc.UnaryInvoker, options ...grpc.CallOption,
) error {
	return c.Do(ctx, func(ctx context.Context) error {
		if err := invoke(ctx, method, request, reply, conn, options...); err != nil {
			return err
		}
		// A page that lacks a location must not be taken for a complete list.
		if page, ok := reply.(interface{ GetUnreachable() []string }); ok && len(page.GetUnreachable()) > 0 {
			return status.Error(codes.Unavailable, "could not reach "+strings.Join(page.GetUnreachable(), ", "))
		}
		return nil
	})
}
