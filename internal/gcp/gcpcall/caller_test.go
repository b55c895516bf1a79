package gcpcall_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"cloud.google.com/go/auth"
	"google.golang.org/api/googleapi"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/dflineage/dflineage/internal/gcp/gcpcall"
)

// Package gcp tests timeouts and waits, with the real clients.
func TestWhatIsRetried(t *testing.T) {
	caller := gcpcall.Caller{
		Policy:  gcpcall.Policy{Timeout: time.Second, Attempts: 3, RetryWait: time.Second, Budget: time.Minute},
		NoRetry: func(e *gcpcall.Error) bool { return e.Message == "no such host" },
	}
	throttled := []googleapi.ErrorItem{{Reason: "rateLimitExceeded"}}
	for _, test := range []struct {
		err      error
		code     codes.Code
		attempts int
	}{
		{nil, codes.OK, 1},
		{status.Error(codes.Unavailable, "down"), codes.Unavailable, 3},
		{status.Error(codes.Unavailable, "no such host"), codes.Unavailable, 1},
		{status.Error(codes.NotFound, "gone"), codes.NotFound, 1},
		{errors.New("connection reset"), codes.Unknown, 3},
		{&googleapi.Error{Code: http.StatusBadGateway}, codes.Unavailable, 3},
		{&googleapi.Error{Code: http.StatusForbidden}, codes.PermissionDenied, 1},
		{&googleapi.Error{Code: http.StatusForbidden, Errors: throttled}, codes.ResourceExhausted, 3},
		{&auth.Error{Response: &http.Response{StatusCode: http.StatusBadRequest}}, codes.Unauthenticated, 1},
	} {
		synctest.Test(t, func(t *testing.T) {
			attempts := 0
			err := caller.Do(t.Context(), func(context.Context) error {
				attempts++
				return test.err
			})
			if err != nil {
				err = fmt.Errorf("reading: %w", err)
			}
			if status.Code(err) != test.code || attempts != test.attempts {
				t.Errorf("got %v after %d attempts, want %s after %d", err, attempts, test.code, test.attempts)
			}
		})
	}
}
