package gcp

import (
	"context"
	"fmt"
	"iter"
	"path"
	"sync"

	api "cloud.google.com/go/dataform/apiv1"
	pb "cloud.google.com/go/dataform/apiv1/dataformpb"
	resourcemanager "google.golang.org/api/cloudresourcemanager/v3"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/dflineage/dflineage/handlers"
	"github.com/dflineage/dflineage/internal/errclass"
	"github.com/dflineage/dflineage/internal/gcp/gcpcall"
	"github.com/dflineage/dflineage/lineage/dataform"
)

// The server may send shorter pages. Invocations are read only as far back as needed.
const (
	pageSize           = 1000
	invocationPageSize = 100
)

// Dataform is the [handlers.Source] on Dataform's API. A reply may name a project by
// its id or by its number, so only the last segment of a name is ever used.
type Dataform struct {
	client lazy[api.Client]

	projects      lazy[resourcemanager.Service]
	projectCaller gcpcall.Caller
	projectIDs    sync.Map // by number; neither ever changes
}

func newDataform(config Config, n *network) *Dataform {
	options := n.grpc(config.Endpoints.Dataform, newDataformQuotas(config).intercept)
	return &Dataform{
		client: lazy[api.Client]{create: api.NewClient, options: options},
		projects: lazy[resourcemanager.Service]{
			create: resourcemanager.NewService, options: n.rest(config.Endpoints.ResourceManager, "/"),
		},
		projectCaller: newCaller(config, config.DataformRequestsPerSecond),
	}
}

// ReleaseConfigs implements [handlers.Source].
func (d *Dataform) ReleaseConfigs(ctx context.Context, repo dataform.Repository) ([]string, error) {
	client, err := d.client.get()
	if err != nil {
		return nil, err
	}
	var ids []string
	request := &pb.ListReleaseConfigsRequest{Parent: repositoryName(repo), PageSize: pageSize}
	for release, err := range client.ListReleaseConfigs(ctx, request).All() {
		if err != nil {
			return nil, sourceError(err, "listing the release configurations of %s", repo)
		}
		ids = append(ids, id(release.GetName()))
	}
	return ids, nil
}

// Live implements [handlers.Source].
func (d *Dataform) Live(ctx context.Context, env dataform.Environment) (string, error) {
	client, err := d.client.get()
	if err != nil {
		return "", err
	}
	name := repositoryName(env.Repository) + "/releaseConfigs/" + env.Name
	release, err := client.GetReleaseConfig(ctx, &pb.GetReleaseConfigRequest{Name: name})
	if err != nil {
		return "", sourceError(err, "reading release configuration %s", env)
	}
	return id(release.GetReleaseCompilationResult()), nil
}

// Origin implements [handlers.Source].
func (d *Dataform) Origin(ctx context.Context, repo dataform.Repository, compilation string) (handlers.Origin, error) {
	result, err := d.compilation(ctx, repo, compilation)
	return handlers.Origin{
		ReleaseConfig: id(result.GetReleaseConfig()),
		Commitish:     result.GetGitCommitish(),
		Workspace:     id(result.GetWorkspace()),
	}, err
}

// Graph implements [handlers.Source].
func (d *Dataform) Graph(
	ctx context.Context, env dataform.Environment, compilation string,
) (dataform.Compilation, *dataform.Graph, error) {
	client, err := d.client.get()
	if err != nil {
		return dataform.Compilation{}, nil, err
	}
	result, err := d.compilation(ctx, env.Repository, compilation)
	if err != nil {
		return dataform.Compilation{}, nil, err
	}
	builder := newGraphBuilder(env.Repository, result)
	request := &pb.QueryCompilationResultActionsRequest{
		Name: compilationName(env.Repository, compilation), PageSize: pageSize,
	}
	for action, err := range client.QueryCompilationResultActions(ctx, request).All() {
		if err != nil {
			return dataform.Compilation{}, nil, sourceError(err, "reading the actions of compilation %s", compilation)
		}
		builder.add(action)
	}
	return dataform.Compilation{
		ID: compilation, Commit: result.GetResolvedGitCommitSha(), Created: timeOf(result.GetCreateTime()),
	}, builder.graph, nil
}

func (d *Dataform) compilation(
	ctx context.Context, repo dataform.Repository, id string,
) (*pb.CompilationResult, error) {
	client, err := d.client.get()
	if err != nil {
		return nil, err
	}
	result, err := client.GetCompilationResult(ctx, &pb.GetCompilationResultRequest{Name: compilationName(repo, id)})
	if err != nil {
		return nil, sourceError(err, "reading compilation %s of %s", id, repo)
	}
	return result, nil
}

// Invocations implements [handlers.Source]. It leaves out those of a workspace, which belong
// to no environment, and whose compilations may be private to their authors.
func (d *Dataform) Invocations(ctx context.Context, repo dataform.Repository) iter.Seq2[dataform.Invocation, error] {
	return func(yield func(dataform.Invocation, error) bool) {
		client, err := d.client.get()
		if err != nil {
			yield(dataform.Invocation{}, err)
			return
		}
		request := &pb.ListWorkflowInvocationsRequest{
			Parent: repositoryName(repo), PageSize: invocationPageSize, OrderBy: "name desc",
		}
		for invocation, err := range client.ListWorkflowInvocations(ctx, request).All() {
			if err != nil {
				yield(dataform.Invocation{}, sourceError(err, "listing the invocations of %s", repo))
				return
			}
			if invocation.GetPrivateResourceMetadata().GetUserScoped() {
				continue
			}
			if !yield(invocationOf(invocation), nil) {
				return
			}
		}
	}
}

// Executions implements [handlers.Source].
func (d *Dataform) Executions(
	ctx context.Context, repo dataform.Repository, invocation string,
) ([]dataform.Execution, error) {
	client, err := d.client.get()
	if err != nil {
		return nil, err
	}
	var executions []dataform.Execution
	request := &pb.QueryWorkflowInvocationActionsRequest{
		Name: repositoryName(repo) + "/workflowInvocations/" + invocation, PageSize: pageSize,
	}
	for action, err := range client.QueryWorkflowInvocationActions(ctx, request).All() {
		if err != nil {
			return nil, sourceError(err, "reading the actions of invocation %s of %s", invocation, repo)
		}
		executions = append(executions, executionOf(action))
	}
	return executions, nil
}

// sourceError says what was being done, and adds the class of a permanent error. Only errors
// from Dataform get one. A missing topic must not be taken for a deleted environment, and work
// that the bucket or a topic refuses must be delivered again, so that it is not lost.
func sourceError(err error, doing string, args ...any) error {
	doing = fmt.Sprintf(doing, args...)
	switch status.Code(err) {
	case codes.NotFound:
		return fmt.Errorf("%s: %w (%w)", doing, errclass.ErrNotFound, err)
	case codes.PermissionDenied:
		return fmt.Errorf("%s: %w (%w)", doing, errclass.ErrDenied, err)
	case codes.InvalidArgument:
		return fmt.Errorf("%s: %w (%w)", doing, errclass.ErrInvalid, err)
	default:
		return fmt.Errorf("%s: %w", doing, err)
	}
}

func repositoryName(repo dataform.Repository) string {
	return "projects/" + repo.Project + "/locations/" + repo.Location + "/repositories/" + repo.Name
}

func compilationName(repo dataform.Repository, id string) string {
	return repositoryName(repo) + "/compilationResults/" + id
}

// id is the last segment of a resource name.
func id(name string) string {
	_, last := path.Split(name)
	return last
}
