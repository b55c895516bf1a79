package gcp

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"cloud.google.com/go/iam/apiv1/iampb"
	"cloud.google.com/go/storage"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/dflineage/dflineage/internal/check"
	"github.com/dflineage/dflineage/internal/errclass"
	"github.com/dflineage/dflineage/internal/gcp/gcpcall"
)

// Scope is what [Clients.Check] looks at, besides the topics of the config.
type Scope struct {
	Projects, Locations []string
	// State is checked if it is a gs:// address.
	State string
	// NoMetadata leaves BigQuery out.
	NoMetadata bool
}

// Check tries each permission that the functions need, as the caller, and writes
// nothing: it makes the real reads, and asks IAM about the writes.
func (c *Clients) Check(ctx context.Context, scope Scope) []check.Finding {
	k := &checker{Clients: c, tables: map[datasetID]string{}}
	if len(scope.Projects) == 0 {
		k.skip("Dataform", "dataform.repositories.list", "no project is set", "Set DFLINEAGE_PROJECTS.")
	}
	for _, project := range scope.Projects {
		k.project(ctx, project, scope.Locations)
	}
	if !scope.NoMetadata {
		k.datasets(ctx)
	}
	if strings.HasPrefix(scope.State, "gs://") {
		k.bucket(ctx, scope.State)
	}
	for _, topic := range []string{c.topics.Work, c.topics.Reports} {
		if topic != "" {
			k.topic(ctx, topic)
		}
	}
	return k.findings
}

type checker struct {
	*Clients
	findings []check.Finding
	// tables holds one table of each dataset that the live releases use.
	tables map[datasetID]string
}

// grant is the role that gives a permission, and where.
type grant struct{ service, role, on string }

// finding turns the outcome of a request into what to do about it.
func (g grant) finding(tried string, err error) check.Finding {
	f := check.Finding{Service: g.service, Tried: tried, Status: check.OK}
	if err == nil {
		return f
	}
	f.Status, f.Detail = check.Failed, err.Error()
	switch code := status.Code(err); {
	case errors.Is(err, errclass.ErrSetup), code == codes.Unauthenticated:
		f.Fix = "Run `gcloud auth application-default login`, or set GOOGLE_APPLICATION_CREDENTIALS."
	case isDisabled(err):
		f.Fix = fmt.Sprintf("Enable the %s API in the project that the message names.", g.service)
	case code == codes.PermissionDenied:
		f.Fix = fmt.Sprintf("Grant %s on %s.", g.role, g.on)
	case code == codes.NotFound, code == codes.InvalidArgument:
		f.Fix = "Check that it exists, and how the settings spell it."
	default:
		f.Fix = "This may be temporary: check the network, and try again."
	}
	return f
}

// record stores how a request ended, and reports whether it succeeded.
func (k *checker) record(g grant, tried string, err error) bool {
	k.findings = append(k.findings, g.finding(tried, err))
	return err == nil
}

func (k *checker) skip(service, tried, detail, fix string) {
	k.findings = append(k.findings,
		check.Finding{Service: service, Tried: tried, Status: check.Skipped, Detail: detail, Fix: fix})
}

func (k *checker) bucket(ctx context.Context, address string) {
	needed := []string{
		"storage.objects.get", "storage.objects.list", "storage.objects.create", "storage.objects.delete",
	}
	bucket, err := k.Storage.Bucket(address)
	if err != nil {
		err = &gcpcall.Error{Code: codes.InvalidArgument, Message: err.Error()}
	} else {
		err = bucket.do(ctx, "asking about", "", func(ctx context.Context, handle *storage.BucketHandle) error {
			held, err := handle.IAM().TestPermissions(ctx, needed)
			return requirePermissions(needed, held, err)
		})
	}
	k.record(grant{"Cloud Storage", "roles/storage.objectUser", "the bucket"},
		"storage.objects.{get,list,create,delete} on "+address, err)
}

func (k *checker) topic(ctx context.Context, topic string) {
	needed := []string{"pubsub.topics.publish"}
	client, err := k.PubSub.client.get()
	if err == nil {
		var reply *iampb.TestIamPermissionsResponse
		question := &iampb.TestIamPermissionsRequest{Resource: topic, Permissions: needed}
		reply, err = client.TestIamPermissions(ctx, question)
		err = requirePermissions(needed, reply.GetPermissions(), err)
	}
	k.record(grant{"Pub/Sub", "roles/pubsub.publisher", "the topic"}, needed[0]+" on "+topic, err)
}

// requirePermissions returns PermissionDenied if an answer from IAM leaves a needed permission out.
func requirePermissions(needed, held []string, err error) error {
	missing := slices.DeleteFunc(slices.Clone(needed), func(p string) bool { return slices.Contains(held, p) })
	if err != nil || len(missing) == 0 {
		return err
	}
	return &gcpcall.Error{Code: codes.PermissionDenied, Message: "the caller lacks " + strings.Join(missing, ", ")}
}

func isDisabled(err error) bool {
	failure, ok := errors.AsType[*gcpcall.Error](err)
	return ok && failure.Disabled
}
