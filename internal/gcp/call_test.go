package gcp_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/grpc/codes"

	"github.com/dflineage/dflineage/handlers"
	"github.com/dflineage/dflineage/internal/errclass"
	"github.com/dflineage/dflineage/internal/gcp"
	"github.com/dflineage/dflineage/internal/gcp/gcptest"
)

// failOn gives the fault to the calls of a method with these numbers, from 1, or else to all.
func failOn(method string, fault gcptest.Fault, calls ...int32) gcptest.Hook {
	var n atomic.Int32
	return func(r gcptest.Request) gcptest.Fault {
		if r.Method == method && (len(calls) == 0 || slices.Contains(calls, n.Add(1))) {
			return fault
		}
		return gcptest.Fault{}
	}
}

func defaults(config *gcp.Config) {
	endpoints := config.Endpoints
	*config = gcp.DefaultConfig()
	config.Endpoints = endpoints
}

// forEachService runs a test in fake time on one request to each service, with default settings.
func forEachService(t *testing.T, test func(*testing.T, *gcptest.Server, string, func(context.Context) error)) {
	t.Helper()
	for method, send := range map[string]func(context.Context, *gcp.Clients) error{
		"GetReleaseConfig": func(ctx context.Context, c *gcp.Clients) error {
			_, err := c.Dataform.Live(ctx, prod)
			return err
		},
		"projects.get": func(ctx context.Context, c *gcp.Clients) error {
			_, err := c.Dataform.ProjectID(ctx, gcptest.ProjectNumber("acme"))
			return err
		},
		"Publish": func(ctx context.Context, c *gcp.Clients) error {
			return c.PubSub.Topic(gcptest.WorkTopic).Enqueue(ctx, handlers.Work{Environment: prod})
		},
		"objects.insert": func(ctx context.Context, c *gcp.Clients) error {
			bucket, _ := c.Storage.Bucket(gcptest.Bucket)
			return bucket.Put(ctx, "a", []byte("1"))
		},
		"objects.list": func(ctx context.Context, c *gcp.Clients) error {
			bucket, _ := c.Storage.Bucket(gcptest.Bucket)
			_, err := bucket.List(ctx, "a/")
			return err
		},
	} {
		t.Run(method, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				server := gcptest.NewInMemory(t)
				server.Dataform.SetLive(prod, "c1")
				clients := server.Clients(defaults)
				test(t, server, method, func(ctx context.Context) error { return send(ctx, clients) })
			})
		})
	}
}

func TestRetriesAreBounded(t *testing.T) {
	forEachService(t, func(t *testing.T, s *gcptest.Server, method string, send func(context.Context) error) {
		s.SetHook(failOn(method, gcptest.Fault{Code: codes.Unavailable}))
		start := time.Now()
		if err := send(t.Context()); err == nil || !strings.Contains(err.Error(), "Unavailable: injected fault") {
			t.Errorf("got error %v, want Google's reason", err)
		}
		equal(t, "attempts", len(s.TakeRequests()), 5)
		if waited := time.Since(start); waited < 3750*time.Millisecond || waited > 11250*time.Millisecond {
			t.Errorf("waited %s, want 0.5 + 1 + 2 + 4 s, give or take half", waited)
		}
	})
}

func TestRefusalIsNotRetried(t *testing.T) {
	forEachService(t, func(t *testing.T, s *gcptest.Server, method string, send func(context.Context) error) {
		s.SetHook(failOn(method, gcptest.Fault{Code: codes.PermissionDenied}))
		err := send(t.Context())
		if err == nil {
			t.Fatal("got no error")
		}
		fromSource := method == "GetReleaseConfig" || method == "projects.get"
		equal(t, "marked as denied", errors.Is(err, errclass.ErrDenied), fromSource)
		equal(t, "attempts", len(s.TakeRequests()), 1)
	})
}

func TestRetryAfterIsObeyed(t *testing.T) {
	forEachService(t, func(t *testing.T, s *gcptest.Server, method string, send func(context.Context) error) {
		s.SetHook(failOn(method, gcptest.Fault{Code: codes.ResourceExhausted, RetryAfter: 20 * time.Second}, 1))
		start := time.Now()
		is(t, send(t.Context()), nil)
		equal(t, "wait", time.Since(start), 20*time.Second)
	})
}

func TestRetryAfterAnHourFailsAtOnce(t *testing.T) {
	forEachService(t, func(t *testing.T, s *gcptest.Server, method string, send func(context.Context) error) {
		s.SetHook(failOn(method, gcptest.Fault{Code: codes.ResourceExhausted, RetryAfter: time.Hour}))
		start := time.Now()
		if err := send(t.Context()); err == nil || time.Since(start) > 0 {
			t.Errorf("got error %v after %s", err, time.Since(start))
		}
	})
}

func TestHungAttemptTimesOut(t *testing.T) {
	forEachService(t, func(t *testing.T, s *gcptest.Server, method string, send func(context.Context) error) {
		s.SetHook(failOn(method, gcptest.Fault{Latency: time.Hour}, 1))
		start := time.Now()
		is(t, send(t.Context()), nil)
		equal(t, "wait", time.Since(start).Truncate(time.Second), time.Minute)
	})
}

func TestEndedContextStopsRetries(t *testing.T) {
	forEachService(t, func(t *testing.T, s *gcptest.Server, method string, send func(context.Context) error) {
		lost := errors.New("lease lost")
		ctx, cancel := context.WithCancelCause(t.Context())
		time.AfterFunc(time.Second, func() { cancel(lost) })
		s.SetHook(failOn(method, gcptest.Fault{Latency: time.Hour}))
		is(t, send(ctx), lost)
		equal(t, "attempts", len(s.TakeRequests()), 1)
	})
}

func TestValidateNamesTheSetting(t *testing.T) {
	for want, change := range map[string]func(*gcp.Config){
		"endpoints.dataform: must use https":   func(c *gcp.Config) { c.Endpoints.Dataform = "http://a.example" },
		"endpoints.pubSub: must be a URL":      func(c *gcp.Config) { c.Endpoints.PubSub = "localhost:8085" },
		"endpoints.storage: must end after":    func(c *gcp.Config) { c.Endpoints.Storage = "https://s.example/v1" },
		`topics.work: "work" is not projects/`: func(c *gcp.Config) { c.Topics.Work = "work" },
		"invocationQuota: 0 is not above zero": func(c *gcp.Config) { c.InvocationQuota = 0 },
		"attempts: 0 is not above zero":        func(c *gcp.Config) { c.Attempts = 0 },
		"timeout: -1s is not above zero":       func(c *gcp.Config) { c.Timeout = -time.Second },
		"bigQueryRequestsPerSecond: 0 is not ": func(c *gcp.Config) { c.BigQueryRequestsPerSecond = 0 },
	} {
		config := gcp.DefaultConfig()
		is(t, config.Validate(), nil)
		change(&config)
		if err := config.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got error %v, want %q", err, want)
		}
	}
}
