package gcp

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/time/rate"
	"google.golang.org/grpc"

	"github.com/dflineage/dflineage/internal/gcp/gcpcall"
)

// quotaWaitFactor times the first retry wait is the wait after an exhausted quota. With the
// default settings that is 20 seconds, so the attempts outlast the minute that a quota counts.
const quotaWaitFactor = 40

// dataformQuotas keeps a process within Dataform's quotas for compilation and invocation
// requests, which hold for a minute in one project and region. Google does not say whether
// reads count. They are taken to, as the team's own workflows need the same quotas.
type dataformQuotas struct {
	caller gcpcall.Caller
	// perMinute is keyed by the resource in the names of the methods that count.
	perMinute map[string]int

	mu       sync.Mutex
	limiters map[quotaKey]*rate.Limiter
}

type quotaKey struct{ resource, location string }

func newDataformQuotas(config Config) *dataformQuotas {
	caller := newCaller(config, config.DataformRequestsPerSecond)
	caller.QuotaWait = quotaWaitFactor * config.RetryWait
	return &dataformQuotas{
		caller: caller,
		perMinute: map[string]int{
			"CompilationResult":  config.CompilationQuota,
			"WorkflowInvocation": config.InvocationQuota,
		},
		limiters: map[quotaKey]*rate.Limiter{},
	}
}

// intercept is [gcpcall.Caller.Intercept] within the quota that the request counts against.
func (q *dataformQuotas) intercept(ctx context.Context, method string, request, reply any, conn *grpc.ClientConn,
	invoke grpc.UnaryInvoker, options ...grpc.CallOption,
) error {
	caller := q.caller
	for resource := range q.perMinute {
		if strings.Contains(method, resource) {
			quota := q.limiter(quotaKey{resource, locationOf(request)})
			caller.Limiters = slices.Concat([]*rate.Limiter{quota}, caller.Limiters)
		}
	}
	return caller.Intercept(ctx, method, request, reply, conn, invoke, options...)
}

// limiter allows half of a quota at once and the other half over a minute, so no minute holds more than all of it.
func (q *dataformQuotas) limiter(key quotaKey) *rate.Limiter {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.limiters[key] == nil {
		half := float64(q.perMinute[key.resource]) / 2
		q.limiters[key] = rate.NewLimiter(rate.Limit(half/60), max(int(half), 1))
	}
	return q.limiters[key]
}

var locationName = regexp.MustCompile(`^projects/[^/]+/locations/[^/]+`)

// locationOf returns the project and region that a request is about, as a resource name.
func locationOf(request any) string {
	switch r := request.(type) {
	case interface{ GetName() string }:
		return locationName.FindString(r.GetName())
	case interface{ GetParent() string }:
		return locationName.FindString(r.GetParent())
	default:
		return ""
	}
}
