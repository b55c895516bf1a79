package gcptest

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"cloud.google.com/go/dataform/apiv1/dataformpb"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/durationpb"
)

// Request is one request that a client sent.
type Request struct {
	// Service is dataform, bigquery, pubsub, storage or resourcemanager.
	Service string
	// Method is as Google names it: GetReleaseConfig, Publish, tables.get, objects.insert.
	Method string
	// Resource is a resource name, project.dataset.name, or an object's name.
	Resource string
}

// Hook decides what happens to a request. It is called concurrently.
type Hook func(Request) Fault

// Fault is what goes wrong with a request. The zero value is nothing.
type Fault struct {
	// Latency passes before anything else happens.
	Latency time.Duration
	// Code fails the request before it has any effect. Over REST it is the status that stands for it.
	Code       codes.Code
	RetryAfter time.Duration
	// Disabled refuses the request as Google does when its API is switched off.
	Disabled bool
	// Unreachable answers ListReleaseConfigs with an empty page that says a location did not answer.
	Unreachable bool
	// LoseReply lets the request take effect, and then answers that the service is unavailable.
	LoseReply bool
}

const (
	disabled    = "The API has not been used in project 42 before or it is disabled."
	whyDisabled = "SERVICE_DISABLED"
)

// SetHook replaces the hook. Nil removes it.
func (s *Server) SetHook(hook Hook) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.hook = hook
}

// TakeRequests returns the requests since it was last called.
func (s *Server) TakeRequests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	requests := s.requests
	s.requests = nil
	return requests
}

// admit records a request and waits out its latency.
func (s *Server) admit(ctx context.Context, r Request) Fault {
	s.mu.Lock()
	s.requests = append(s.requests, r)
	hook := s.hook
	s.mu.Unlock()
	if hook == nil {
		return Fault{}
	}
	fault := hook(r)
	if fault.Latency > 0 {
		select {
		case <-time.After(fault.Latency):
		case <-ctx.Done():
			fault.Code = codes.Canceled
		}
	}
	return fault
}

func (s *Server) interceptGRPC(
	ctx context.Context, request any, info *grpc.UnaryServerInfo, handler grpc.UnaryHandler,
) (any, error) {
	r := Request{Service: "dataform", Method: path.Base(info.FullMethod), Resource: resourceOf(request)}
	if strings.Contains(r.Resource, "/topics/") {
		r.Service = "pubsub"
	}
	fault := s.admit(ctx, r)
	if fault.Disabled {
		why := &errdetails.ErrorInfo{Reason: whyDisabled}
		failure, _ := status.New(codes.PermissionDenied, disabled).WithDetails(why)
		return nil, failure.Err()
	}
	if fault.Unreachable && r.Method == "ListReleaseConfigs" {
		return &dataformpb.ListReleaseConfigsResponse{Unreachable: []string{"europe-west1"}}, nil
	}
	if err := s.Dataform.quotas.spend(r); err != nil {
		return nil, err
	}
	if fault.Code == codes.OK {
		if reply, err := handler(ctx, request); !fault.LoseReply {
			return reply, err
		}
		fault.Code = codes.Unavailable
	}
	failure := status.New(fault.Code, "injected fault")
	if fault.RetryAfter > 0 {
		failure, _ = failure.WithDetails(&errdetails.RetryInfo{RetryDelay: durationpb.New(fault.RetryAfter)})
	}
	return nil, failure.Err()
}

func resourceOf(request any) string {
	switch r := request.(type) {
	case interface{ GetName() string }:
		return r.GetName()
	case interface{ GetParent() string }:
		return r.GetParent()
	case interface{ GetTopic() string }:
		return r.GetTopic()
	case interface{ GetResource() string }:
		return r.GetResource()
	default:
		return ""
	}
}

func (s *Server) interceptREST(service, method string, handler http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// A request takes effect only once it has arrived whole.
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(body))

		name := cmp.Or(r.PathValue("name"), r.URL.Query().Get("name"))
		parts := []string{r.PathValue("project"), r.PathValue("dataset"), name}
		resource := strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ".")
		fault := s.admit(r.Context(), Request{service, method, resource})
		if fault.RetryAfter > 0 {
			w.Header().Set("Retry-After", strconv.Itoa(int(fault.RetryAfter.Seconds())))
		}
		switch {
		case fault.Disabled:
			writeJSON(w, http.StatusForbidden, map[string]any{"error": map[string]any{
				"code": http.StatusForbidden, "message": disabled,
				"details": []map[string]string{
					{"@type": "type.googleapis.com/google.rpc.ErrorInfo", "reason": whyDisabled},
				},
			}})
		case fault.Code == codes.ResourceExhausted && service == "bigquery" && fault.RetryAfter == 0:
			writeError(w, http.StatusForbidden, "rateLimitExceeded", "Exceeded rate limits")
		case fault.Code != codes.OK:
			writeError(w, httpStatus(fault.Code), "injected", "injected fault")
		case fault.LoseReply:
			handler.ServeHTTP(httptest.NewRecorder(), r)
			writeError(w, http.StatusServiceUnavailable, "backendError", "injected fault")
		default:
			// No handler may hold its lock while a client is slow to read.
			reply := httptest.NewRecorder()
			handler.ServeHTTP(reply, r)
			maps.Copy(w.Header(), reply.Header())
			w.WriteHeader(reply.Code)
			_, _ = reply.Body.WriteTo(w)
		}
	})
}

func httpStatus(code codes.Code) int {
	return cmp.Or(map[codes.Code]int{
		codes.InvalidArgument:    http.StatusBadRequest,
		codes.Unauthenticated:    http.StatusUnauthorized,
		codes.PermissionDenied:   http.StatusForbidden,
		codes.NotFound:           http.StatusNotFound,
		codes.FailedPrecondition: http.StatusPreconditionFailed,
		codes.ResourceExhausted:  http.StatusTooManyRequests,
		codes.Unavailable:        http.StatusServiceUnavailable,
		codes.DeadlineExceeded:   http.StatusGatewayTimeout,
	}[code], http.StatusInternalServerError)
}

func writeError(w http.ResponseWriter, status int, reason, message string) {
	writeJSON(w, status, map[string]any{"error": map[string]any{
		"code": status, "message": message, "errors": []map[string]string{{"reason": reason, "message": message}},
	}})
}

func writeJSON(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value)
}

// page returns at most limit items from where the token points, and the next token.
func page[T any](items []T, token string, limit int) (_ []T, next string) {
	start, _ := strconv.Atoi(token)
	start = min(start, len(items))
	end := min(start+limit, len(items))
	if end < len(items) {
		next = strconv.Itoa(end)
	}
	return items[start:end], next
}
