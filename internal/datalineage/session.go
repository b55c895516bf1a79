package datalineage

import (
	"cmp"
	"context"
	"log/slog"
	"regexp"
	"sync"

	api "cloud.google.com/go/datacatalog/lineage/apiv1"
	"github.com/googleapis/gax-go/v2"
	"golang.org/x/time/rate"
	"google.golang.org/api/iterator"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/dflineage/dflineage/internal/gcp/gcpcall"
)

const globalHost = "datalineage.googleapis.com:443"

// gRPC gives these two faults no code of their own.
var (
	unresolved = regexp.MustCompile(`produced zero addresses|no such host`)
	redirected = regexp.MustCompile(`HTTP status code received from server: 30[12]`)
)

// session is one publication, probe or search. What it learns of endpoints ends with it.
type session struct {
	*Client
	policy   gcpcall.Policy
	log      *slog.Logger
	fellBack sync.Map // the locations that have no regional endpoint
}

func (c *Client) newSession() *session { return &session{Client: c, policy: c.policy, log: c.log} }

// setupError is a fault that lasts until someone changes a setting or a grant.
type setupError struct {
	reason string // a skip_reason
	fix    string
	err    error
}

func (e *setupError) Error() string { return e.err.Error() }
func (e *setupError) Unwrap() error { return e.err }

// rpc makes one attempt at a call.
type rpc func(context.Context, *api.Client) error

// unary makes an rpc of a method of Google's client whose reply is of no use.
func unary[Request, Reply any](
	method func(*api.Client, context.Context, Request, ...gax.CallOption) (Reply, error), request Request,
) rpc {
	return func(ctx context.Context, client *api.Client) error {
		_, err := method(client, ctx, request)
		return err
	}
}

const maxPage = 100

// nextPage reads the page at the token, and moves the token on if that succeeds.
func nextPage[T any](list iterator.Pageable, size int, token *string, page *[]T) error {
	*page = nil
	next, err := iterator.NewPager(list, size, *token).NextPage(page)
	if err == nil {
		*token = next
	}
	return err
}

// call sends a request to a place's regional endpoint, or failing that to the global one.
func (s *session) call(ctx context.Context, at place, request proto.Message, do rpc) error {
	if !validLocation.MatchString(at.location) {
		return status.Errorf(codes.InvalidArgument, "%q is not a location", at.location)
	}
	if _, fellBack := s.fellBack.Load(at.location); !fellBack && s.config.Endpoint == "" {
		host := "datalineage." + at.location + ".rep.googleapis.com:443"
		err := s.callHost(ctx, at, host, request, do)
		if !says(err, unresolved) && !says(err, redirected) {
			return classify(err, at)
		}
		if _, told := s.fellBack.LoadOrStore(at.location, true); !told {
			s.log.InfoContext(ctx, "Data Lineage falls back to its global endpoint", "unavailable", host)
		}
	}
	return classify(s.callHost(ctx, at, cmp.Or(s.config.Endpoint, globalHost), request, do), at)
}

func (s *session) callHost(ctx context.Context, at place, host string, request proto.Message, do rpc) error {
	client, err := s.connect(ctx, host)
	if err != nil { // connecting is lazy, so only the credentials can be at fault
		return status.Error(codes.Unauthenticated, err.Error())
	}
	caller := gcpcall.Caller{
		Policy: s.policy, Limiters: []*rate.Limiter{s.limiter(at)},
		NoRetry: func(e *gcpcall.Error) bool { return says(e, unresolved) || says(e, redirected) },
	}
	s.debug(ctx, request, "endpoint", host)
	err = caller.Do(ctx, func(ctx context.Context) error { return do(ctx, client) })
	if s.config.Debug {
		s.log.InfoContext(ctx, "Data Lineage reply", "request", nameOf(request), "code", status.Code(err).String())
	}
	return err
}

func (s *session) debug(ctx context.Context, request proto.Message, attrs ...any) {
	if s.config.Debug {
		attrs = append(attrs, "request", nameOf(request), "payload", protojson.MarshalOptions{}.Format(request))
		s.log.InfoContext(ctx, "Data Lineage request", attrs...)
	}
}

func nameOf(request proto.Message) string { return string(proto.MessageName(request).Name()) }

func says(err error, pattern *regexp.Regexp) bool {
	return err != nil && pattern.MatchString(status.Convert(err).Message())
}

// classify turns the errors of a wrong set-up into a *setupError.
func classify(err error, at place) error {
	switch code := status.Code(err); {
	case code == codes.PermissionDenied || code == codes.FailedPrecondition:
		return &setupError{skipAPIDisabled, "enable datalineage.googleapis.com in " + at.project +
			", and grant the permissions that docs/data-lineage.md lists", err}
	case code == codes.Unauthenticated:
		return &setupError{skipUnauthenticated, "run `gcloud auth application-default login`", err}
	case says(err, redirected):
		return &setupError{skipRegionMismatch, "check that Data Lineage serves the location " + at.location, err}
	}
	return err
}
