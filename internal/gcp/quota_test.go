package gcp_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/dflineage/dflineage/handlers"
	"github.com/dflineage/dflineage/internal/gcp"
	"github.com/dflineage/dflineage/internal/gcp/gcptest"
	"github.com/dflineage/dflineage/lineage/dataform"
)

// readRuns adds an invocation to a repository, and reads it and its compilation n times each.
func readRuns(t *testing.T, server *gcptest.Server, source *gcp.Dataform, repo dataform.Repository, n int) {
	t.Helper()
	compilation := server.Dataform.Compile(repo, handlers.Origin{ReleaseConfig: "prod"}, &dataform.Graph{})
	invocation := server.Dataform.Invoke(repo, dataform.Invocation{CompilationID: compilation})
	for range n {
		must(source.Origin(t.Context(), repo, compilation))(t)
	}
	for range n {
		must(source.Executions(t.Context(), repo, invocation))(t)
	}
}

func TestAProcessIsNeverRefusedByDataformsQuotas(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := gcptest.NewInMemory(t)
		server.Dataform.EnforceQuotas()
		readRuns(t, server, server.Clients(defaults).Dataform, repo, 200)
		equal(t, "requests", count(server.TakeRequests()),
			map[string]int{"GetCompilationResult": 200, "QueryWorkflowInvocationActions": 200})
	})
}

func TestEachProjectAndRegionHasItsOwnQuota(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := gcptest.NewInMemory(t)
		source, start := server.Clients(defaults).Dataform, time.Now()
		for _, at := range []dataform.Repository{
			repo, {Project: repo.Project, Location: "us", Name: "r"}, {Project: "other", Location: "us", Name: "r"},
		} {
			readRuns(t, server, source, at, 30)
		}
		if took := time.Since(start); took > 4*time.Second {
			t.Errorf("180 requests took %s of fake time, want them at 50 a second", took)
		}
	})
}

func TestAQuotaThatOthersUsedUpIsWaitedFor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := gcptest.NewInMemory(t)
		server.Dataform.EnforceQuotas()
		readRuns(t, server, server.Clients().Dataform, repo, 60)
		start := time.Now()
		readRuns(t, server, server.Clients(defaults).Dataform, repo, 1)
		equal(t, "wait", time.Since(start), time.Minute)
	})
}
