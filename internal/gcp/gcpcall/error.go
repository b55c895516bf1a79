package gcpcall

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"cloud.google.com/go/auth"
	"github.com/googleapis/gax-go/v2/apierror"
	"google.golang.org/api/googleapi"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// Error is a failed request, over gRPC or REST. It keeps Google's reason and drops the rest of the reply.
type Error struct {
	Code    codes.Code
	Message string
	// RetryAfter is how long the server asked its client to wait.
	RetryAfter time.Duration
	// Disabled says that the API is switched off, which Google reports as PermissionDenied.
	Disabled bool
}

func (e *Error) Error() string {
	line, _, _ := strings.Cut(e.Message, "\n")
	return fmt.Sprintf("%s: %.400s", e.Code, line)
}

// GRPCStatus lets [status.Code] read the code.
func (e *Error) GRPCStatus() *status.Status { return status.New(e.Code, e.Message) }

// Transient reports whether the same request may succeed later.
func (e *Error) Transient() bool {
	switch e.Code {
	case codes.Unavailable, codes.DeadlineExceeded, codes.ResourceExhausted,
		codes.Aborted, codes.Canceled, codes.Internal, codes.Unknown:
		return true
	default:
		return false
	}
}

func classify(err error) *Error {
	if failure, ok := errors.AsType[*Error](err); ok {
		return failure
	}
	if e, ok := errors.AsType[*auth.Error](err); ok && !e.Temporary() {
		return &Error{Code: codes.Unauthenticated, Message: e.Error()}
	}
	s := status.Convert(err)
	failure := &Error{Code: s.Code(), Message: s.Message()}
	if e, ok := errors.AsType[*googleapi.Error](err); ok {
		failure = classifyREST(e)
	}
	e, ok := errors.AsType[*apierror.APIError](err) // a REST client has parsed the details already
	if !ok {
		e, ok = apierror.FromError(err)
	}
	if ok {
		failure.Disabled = e.Reason() == "SERVICE_DISABLED"
		failure.RetryAfter = max(failure.RetryAfter, e.Details().RetryInfo.GetRetryDelay().AsDuration())
	}
	return failure
}

func classifyREST(e *googleapi.Error) *Error {
	failure := &Error{Message: cmp.Or(e.Message, fmt.Sprintf("HTTP %d", e.Code))}
	if seconds, err := strconv.Atoi(e.Header.Get("Retry-After")); err == nil {
		failure.RetryAfter = time.Duration(seconds) * time.Second
	}
	// BigQuery says 403 when it means 429.
	throttled := slices.ContainsFunc(e.Errors, func(item googleapi.ErrorItem) bool {
		return item.Reason == "rateLimitExceeded" || item.Reason == "quotaExceeded"
	})
	switch {
	case throttled, e.Code == http.StatusTooManyRequests:
		failure.Code = codes.ResourceExhausted
	case e.Code == http.StatusUnauthorized:
		failure.Code = codes.Unauthenticated
	case e.Code == http.StatusForbidden:
		failure.Code = codes.PermissionDenied
	case e.Code == http.StatusNotFound:
		failure.Code = codes.NotFound
	case e.Code == http.StatusPreconditionFailed:
		failure.Code = codes.FailedPrecondition
	case e.Code == http.StatusRequestTimeout, e.Code >= http.StatusInternalServerError:
		failure.Code = codes.Unavailable
	default:
		failure.Code = codes.InvalidArgument
	}
	return failure
}
