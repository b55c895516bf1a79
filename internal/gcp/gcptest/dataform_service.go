package gcptest

import (
	"context"
	"maps"
	"slices"
	"strings"

	pb "cloud.google.com/go/dataform/apiv1/dataformpb"
	locationpb "google.golang.org/genproto/googleapis/cloud/location"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/dflineage/dflineage/lineage/dataform"
)

type locationService struct {
	locationpb.UnimplementedLocationsServer
}

func (*locationService) ListLocations(
	_ context.Context, r *locationpb.ListLocationsRequest,
) (*locationpb.ListLocationsResponse, error) {
	ids, next := page([]string{"eu", "europe-west1", "europe-west2", "us", "us-central1"}, r.GetPageToken(), 3)
	locations := each(ids, func(id string) *locationpb.Location {
		return &locationpb.Location{Name: r.GetName() + "/locations/" + id, LocationId: id}
	})
	return &locationpb.ListLocationsResponse{NextPageToken: next, Locations: locations}, nil
}

type dataformService struct {
	pb.UnimplementedDataformServer
	*Dataform
}

func (s dataformService) ListRepositories(
	_ context.Context, r *pb.ListRepositoriesRequest,
) (*pb.ListRepositoriesResponse, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	parts := strings.Split(r.GetParent(), "/")
	if len(parts) != 4 {
		return nil, malformed(r.GetParent())
	}
	project, ok := s.project(parts[1])
	if !ok {
		return nil, status.Errorf(codes.PermissionDenied, "Permission denied on resource project %s.", parts[1])
	}
	var all []*pb.Repository
	for repo, stored := range s.repositories {
		if repo.Project == project && repo.Location == parts[3] {
			all = append(all, &pb.Repository{Name: byNumber(repo), Labels: stored.labels})
		}
	}
	slices.SortFunc(all, func(a, b *pb.Repository) int { return strings.Compare(a.GetName(), b.GetName()) })
	repos, next := page(all, r.GetPageToken(), s.pageSize)
	return &pb.ListRepositoriesResponse{Repositories: repos, NextPageToken: next}, nil
}

func (s dataformService) ListReleaseConfigs(
	_ context.Context, r *pb.ListReleaseConfigsRequest,
) (*pb.ListReleaseConfigsResponse, error) {
	return within(s.Dataform, r.GetParent(), func(at resource) (*pb.ListReleaseConfigsResponse, bool) {
		ids, next := page(slices.Sorted(maps.Keys(at.releases)), r.GetPageToken(), s.pageSize)
		return &pb.ListReleaseConfigsResponse{NextPageToken: next, ReleaseConfigs: each(ids, at.release)}, true
	})
}

func (s dataformService) GetReleaseConfig(_ context.Context, r *pb.GetReleaseConfigRequest) (*pb.ReleaseConfig, error) {
	return within(s.Dataform, r.GetName(), func(at resource) (*pb.ReleaseConfig, bool) {
		_, ok := at.releases[at.id]
		return at.release(at.id), ok && at.collection == "releaseConfigs"
	})
}

func (s dataformService) GetCompilationResult(
	_ context.Context, r *pb.GetCompilationResultRequest,
) (*pb.CompilationResult, error) {
	return within(s.Dataform, r.GetName(), func(at resource) (*pb.CompilationResult, bool) {
		c, ok := at.compilations[at.id]
		return c.result, ok && at.collection == "compilationResults"
	})
}

func (s dataformService) QueryCompilationResultActions(
	_ context.Context, r *pb.QueryCompilationResultActionsRequest,
) (*pb.QueryCompilationResultActionsResponse, error) {
	return within(s.Dataform, r.GetName(), func(at resource) (*pb.QueryCompilationResultActionsResponse, bool) {
		c, ok := at.compilations[at.id]
		actions, next := page(c.actions, r.GetPageToken(), s.pageSize)
		return &pb.QueryCompilationResultActionsResponse{CompilationResultActions: actions, NextPageToken: next},
			ok && at.collection == "compilationResults"
	})
}

func (s dataformService) ListWorkflowInvocations(
	_ context.Context, r *pb.ListWorkflowInvocationsRequest,
) (*pb.ListWorkflowInvocationsResponse, error) {
	return within(s.Dataform, r.GetParent(), func(at resource) (*pb.ListWorkflowInvocationsResponse, bool) {
		ids := slices.Sorted(maps.Keys(at.invocations))
		if r.GetOrderBy() == "name desc" && !s.ignoresOrderBy {
			slices.Reverse(ids)
		}
		ids, next := page(ids, r.GetPageToken(), s.pageSize)
		invocations := each(ids, func(id string) *pb.WorkflowInvocation {
			m := invocationMessage(at.repo, at.invocations[id])
			compiled := at.compilations[at.invocations[id].CompilationID]
			m.PrivateResourceMetadata = compiled.result.GetPrivateResourceMetadata()
			return m
		})
		return &pb.ListWorkflowInvocationsResponse{WorkflowInvocations: invocations, NextPageToken: next}, true
	})
}

func (s dataformService) QueryWorkflowInvocationActions(
	_ context.Context, r *pb.QueryWorkflowInvocationActionsRequest,
) (*pb.QueryWorkflowInvocationActionsResponse, error) {
	return within(s.Dataform, r.GetName(), func(at resource) (*pb.QueryWorkflowInvocationActionsResponse, bool) {
		invocation, ok := at.invocations[at.id]
		executions, next := page(invocation.Actions, r.GetPageToken(), s.pageSize)
		return &pb.QueryWorkflowInvocationActionsResponse{
			WorkflowInvocationActions: each(executions, executionMessage), NextPageToken: next,
		}, ok && at.collection == "workflowInvocations"
	})
}

// resource is where a name points: a repository, or something in one.
type resource struct {
	*repository
	repo           dataform.Repository
	collection, id string
}

// within answers under the lock, with NotFound if the repository or the answer is missing.
func within[T any](d *Dataform, name string, answer func(resource) (*T, bool)) (*T, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	parts := strings.Split(name, "/")
	if len(parts) != 6 && len(parts) != 8 || slices.Contains(parts, "") {
		return nil, malformed(name)
	}
	project, _ := d.project(parts[1])
	at := resource{repo: dataform.Repository{Project: project, Location: parts[3], Name: parts[5]}}
	if len(parts) == 8 {
		at.collection, at.id = parts[6], parts[7]
	}
	if at.repository = d.repositories[at.repo]; at.repository != nil {
		if at.refused() {
			return nil, status.Errorf(codes.PermissionDenied, "Permission denied on resource '%s'", name)
		}
		if reply, ok := answer(at); ok {
			return reply, nil
		}
	}
	return nil, status.Errorf(codes.NotFound, "Resource '%s' was not found", name)
}

func (at resource) refused() bool {
	return at.collection == "compilationResults" && at.compilations[at.id].refused ||
		at.collection == "workflowInvocations" && at.compilations[at.invocations[at.id].CompilationID].refused
}

func (at resource) release(id string) *pb.ReleaseConfig {
	release := &pb.ReleaseConfig{Name: byID(at.repo) + "/releaseConfigs/" + id, GitCommitish: "main"}
	if live := at.releases[id]; live != "" {
		release.ReleaseCompilationResult = byNumber(at.repo) + "/compilationResults/" + live
	}
	return release
}

func malformed(name string) error {
	return status.Errorf(codes.InvalidArgument, "Malformed name: '%s'", name)
}

func byID(repo dataform.Repository) string {
	return "projects/" + repo.Project + "/locations/" + repo.Location + "/repositories/" + repo.Name
}

func byNumber(repo dataform.Repository) string {
	repo.Project = ProjectNumber(repo.Project)
	return byID(repo)
}

func each[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
