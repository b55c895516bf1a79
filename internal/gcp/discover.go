package gcp

import (
	"context"
	"errors"
	"fmt"
	"slices"

	api "cloud.google.com/go/dataform/apiv1"
	pb "cloud.google.com/go/dataform/apiv1/dataformpb"
	resourcemanager "google.golang.org/api/cloudresourcemanager/v3"
	locationpb "google.golang.org/genproto/googleapis/cloud/location"

	"github.com/dflineage/dflineage/internal/errclass"
	"github.com/dflineage/dflineage/internal/parallel"
	"github.com/dflineage/dflineage/lineage/dataform"
)

// ProjectID implements [handlers.Source], through Resource Manager.
func (d *Dataform) ProjectID(ctx context.Context, number string) (string, error) {
	if known, ok := d.projectIDs.Load(number); ok {
		return known.(string), nil
	}
	project, err := call(ctx, d.projectCaller, &d.projects,
		func(ctx context.Context, s *resourcemanager.Service) (*resourcemanager.Project, error) {
			return s.Projects.Get("projects/" + number).Context(ctx).Do()
		})
	if err != nil {
		return "", sourceError(err, "looking up project %s", number)
	}
	d.projectIDs.Store(number, project.ProjectId)
	return project.ProjectId, nil
}

// Repositories implements [handlers.Source]. It needs a project.
func (d *Dataform) Repositories(ctx context.Context, project, location string) ([]dataform.Repository, error) {
	if project == "" {
		return nil, fmt.Errorf("finding repositories %w: name their projects in DFLINEAGE_PROJECTS", errclass.ErrSetup)
	}
	client, err := d.client.get()
	if err != nil {
		return nil, err
	}
	if location == "" {
		return repositoriesAnywhere(ctx, client, project)
	}
	return repositoriesIn(ctx, client, project, location)
}

func repositoriesIn(ctx context.Context, client *api.Client, project, location string) ([]dataform.Repository, error) {
	var repos []dataform.Repository
	request := &pb.ListRepositoriesRequest{Parent: "projects/" + project + "/locations/" + location, PageSize: pageSize}
	for repo, err := range client.ListRepositories(ctx, request).All() {
		if err != nil {
			return nil, sourceError(err, "listing the repositories of %s/%s", project, location)
		}
		if !isStudioFile(repo) {
			repos = append(repos, dataform.Repository{Project: project, Location: location, Name: id(repo.GetName())})
		}
	}
	return repos, nil
}

// isStudioFile reports whether a repository only stores a saved query or a notebook
// of BigQuery Studio. A project can have thousands, and none of them builds a table.
func isStudioFile(repo *pb.Repository) bool {
	kind := repo.GetLabels()["single-file-asset-type"]
	return kind == "sql" || kind == "notebook"
}

// repositoriesAnywhere skips the locations that are closed to the project,
// as by an organization policy, unless all of them are.
func repositoriesAnywhere(ctx context.Context, client *api.Client, project string) ([]dataform.Repository, error) {
	var locations []string
	request := &locationpb.ListLocationsRequest{Name: "projects/" + project, PageSize: pageSize}
	for location, err := range client.ListLocations(ctx, request).All() {
		if err != nil {
			return nil, sourceError(err, "listing the locations of %s", project)
		}
		locations = append(locations, id(location.GetName()))
	}

	refusals := make(chan error, len(locations))
	found, err := parallel.Map(ctx, concurrency, locations, func(location string) ([]dataform.Repository, error) {
		repos, err := repositoriesIn(ctx, client, project, location)
		if errors.Is(err, errclass.ErrDenied) {
			refusals <- err
			return nil, nil
		}
		return repos, err
	})
	if err != nil {
		return nil, err
	}
	if len(locations) > 0 && len(refusals) == len(locations) {
		return nil, <-refusals
	}
	return slices.Concat(found...), nil
}
