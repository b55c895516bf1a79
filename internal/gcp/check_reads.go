package gcp

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/dflineage/dflineage/internal/check"
	"github.com/dflineage/dflineage/internal/errclass"
	"github.com/dflineage/dflineage/internal/parallel"
	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/dataform"
)

func (k *checker) project(ctx context.Context, project string, locations []string) {
	viewer := grant{"Dataform", "roles/dataform.viewer", "project " + project}
	_, err := k.Dataform.ProjectID(ctx, project)
	k.record(grant{"Cloud Resource Manager", viewer.role, viewer.on}, "resourcemanager.projects.get on "+project, err)
	if errors.Is(err, errclass.ErrSetup) {
		return // there are no credentials
	}
	if len(locations) == 0 {
		locations = []string{""}
	}
	for _, location := range locations {
		tried := "dataform.repositories.list on " + project + "/" + cmp.Or(location, "*")
		repos, err := k.Dataform.Repositories(ctx, project, location)
		if k.record(viewer, tried, err) && len(repos) == 0 {
			k.findings[len(k.findings)-1].Detail = "there is no repository"
		}
		for _, repo := range repos {
			k.releases(ctx, viewer, repo)
			k.invocations(ctx, viewer, repo)
		}
	}
}

func (k *checker) releases(ctx context.Context, viewer grant, repo dataform.Repository) {
	names, err := k.Dataform.ReleaseConfigs(ctx, repo)
	if k.record(viewer, "dataform.releaseConfigs.list on "+repo.String(), err) && len(names) == 0 {
		k.skip(viewer.service, "dataform.releaseConfigs.get on "+repo.String(), "there is no release configuration",
			"Create one in Dataform, or name a branch in the setting `branches`.")
	}
	for _, name := range names {
		env := dataform.Environment{Repository: repo, Name: name}
		live, err := k.Dataform.Live(ctx, env)
		if !k.record(viewer, "dataform.releaseConfigs.get on "+env.String(), err) {
			continue
		}
		tried := "dataform.compilationResults.{get,query} on " + env.String()
		if live == "" {
			k.skip(viewer.service, tried, "nothing is released yet", "Release the configuration in Dataform.")
			continue
		}
		_, graph, err := k.Dataform.Graph(ctx, env, live)
		if k.record(viewer, tried, err) {
			k.collectDatasets(graph)
		}
	}
}

func (k *checker) invocations(ctx context.Context, viewer grant, repo dataform.Repository) {
	var newest dataform.Invocation
	var err error
	for newest, err = range k.Dataform.Invocations(ctx, repo) {
		break
	}
	if !k.record(viewer, "dataform.workflowInvocations.list on "+repo.String(), err) {
		return
	}
	tried := "dataform.workflowInvocations.query on " + repo.String()
	if newest.ID == "" {
		k.skip(viewer.service, tried, "nothing has run yet", "")
		return
	}
	_, err = k.Dataform.Executions(ctx, repo, newest.ID)
	k.record(viewer, tried, err)
}

func (k *checker) collectDatasets(graph *dataform.Graph) {
	lacking := lineage.Analyze(graph, nil).Lacking
	for _, name := range slices.Concat(lacking.Routines, lacking.Tables) {
		if dataset, table, ok := splitName(name); ok {
			k.tables[dataset] = strings.TrimSuffix(table, "*")
		}
	}
}

func (k *checker) datasets(ctx context.Context) {
	datasets := slices.SortedFunc(maps.Keys(k.tables), func(a, b datasetID) int {
		return cmp.Compare(a.String(), b.String())
	})
	findings, err := parallel.Map(ctx, concurrency, datasets, func(dataset datasetID) (check.Finding, error) {
		return k.dataset(ctx, dataset), nil
	})
	if err != nil {
		k.record(grant{service: "BigQuery"}, "reading the datasets", err)
		return
	}
	k.findings = append(k.findings, findings...)
}

func (k *checker) dataset(ctx context.Context, dataset datasetID) check.Finding {
	const anyName = "dflineage_check"
	viewer := grant{"BigQuery", "roles/bigquery.metadataViewer", "the dataset, or on project " + dataset.project}
	tried := "bigquery.{tables.list,tables.get,routines.get} on " + dataset.String()

	_, err := k.BigQuery.listPage(ctx, dataset, "")
	if status.Code(err) == codes.NotFound {
		const detail = "it does not exist yet"
		return check.Finding{Service: viewer.service, Tried: tried, Status: check.Skipped, Detail: detail}
	}
	// Only a caller who may read an object is told that it does not exist.
	if err == nil {
		_, err = k.BigQuery.table(ctx, dataset, cmp.Or(k.tables[dataset], anyName))
	}
	if err == nil || status.Code(err) == codes.NotFound {
		_, err = k.BigQuery.storedRoutine(ctx, dataset, anyName)
	}
	if status.Code(err) == codes.NotFound {
		err = nil
	}
	return viewer.finding(tried, err)
}
