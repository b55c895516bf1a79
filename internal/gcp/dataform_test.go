package gcp_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/grpc/codes"

	"github.com/dflineage/dflineage/handlers"
	"github.com/dflineage/dflineage/internal/errclass"
	"github.com/dflineage/dflineage/internal/gcp/gcptest"
	"github.com/dflineage/dflineage/lineage/dataform"
)

var (
	repo = dataform.Repository{Project: "acme", Location: "europe-west1", Name: "warehouse"}
	prod = dataform.Environment{Repository: repo, Name: "prod"}
)

const policyTag = "projects/acme/locations/eu/taxonomies/1/policyTags/2"

// must is for calls that a test needs to succeed: value := must(call())(t).
func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func is(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Errorf("got error %v, want %v", err, want)
	}
}

func count(requests []gcptest.Request) map[string]int {
	counts := map[string]int{}
	for _, r := range requests {
		counts[r.Method]++
	}
	return counts
}

func target(name string) dataform.Target {
	return dataform.Target{Project: "data", Dataset: "d_prod", Name: name}
}

func everyKind() *dataform.Graph {
	script := dataform.Script{Pre: []string{"DECLARE x INT64"}, Query: "SELECT 1", Post: []string{"SELECT 2"}}
	columns := map[string]string{"id": "Key", "address.town": "Town"}
	tags := map[string][]string{"id": {policyTag}, "address.street": {policyTag}}
	actions := []*dataform.Action{
		{Kind: dataform.Declaration, Description: "Raw", ColumnDescriptions: columns, ColumnPolicyTags: tags},
		{Kind: dataform.Table, Script: script, Tags: []string{"daily"}, Description: "T", ColumnDescriptions: columns},
		{Kind: dataform.View, Script: script, Disabled: true},
		{Kind: dataform.MaterializedView, Script: script},
		{Kind: dataform.IncrementalTable, Script: script, Incremental: dataform.Script{
			Pre: []string{"SELECT 3"}, Query: "SELECT 4", Post: []string{"SELECT 5"},
		}, Keys: dataform.Keys{
			Partition: "day", Cluster: []string{"town"}, Unique: []string{"id"}, UpdatePartitionFilter: "day > x",
		}, ColumnPolicyTags: tags, Protected: true, RequirePartitionFilter: true, PartitionExpirationDays: 7},
		{Kind: dataform.Operations, Queries: []string{"CALL a()", "CALL b()"}, HasOutput: true, Description: "O"},
		{Kind: dataform.Assertion, Script: dataform.Script{Query: "SELECT 6"}, Parent: target("a1")},
		{Kind: dataform.Notebook, Tags: []string{"ml"}},
		{Kind: dataform.DataPreparation, Script: dataform.Script{Query: "FROM t"},
			OtherOutputs: []dataform.Target{target("bad")}},
		{Kind: dataform.DataPreparation, OtherOutputs: []dataform.Target{target("second"), target("third")}},
		{Kind: dataform.PropertyGraph, Description: "G"},
		{Kind: dataform.UnitTest, Disabled: true},
	}
	actions[7].SetCode(`{"cells": []}`)
	actions[9].SetCode(`nodes:
  - id: no-destination
  - destination:
      table: {project: "data", dataset: "d_prod", table: "a9"}
  - destination:
      table: {project: "data", dataset: "d_prod", table: "second"}
  - destination:
      table: {project: "data", dataset: "d_prod", table: "third"}
`)
	for i, a := range actions {
		name := fmt.Sprint("a", i)
		a.Target, a.File = target(name), "definitions/"+name+".sqlx"
		a.CanonicalTarget = dataform.Target{Project: "data", Dataset: "d", Name: name}
		if i > 0 {
			a.Dependencies = []dataform.Target{actions[i-1].Target}
		}
	}
	return &dataform.Graph{
		DefaultProject: "acme", DefaultDataset: "d", DefaultLocation: "EU", LineageEnabled: new(true), Actions: actions,
		Errors: []dataform.CompilationError{
			{File: "definitions/x.sqlx", Action: "data.d.x", Message: "Could not resolve"}, {Message: "No settings"},
		},
	}
}

func TestGraphKeepsEveryKindAcrossShortPages(t *testing.T) {
	server := gcptest.New(t)
	server.Dataform.SetPageSize(5)
	id := server.Dataform.Release(prod, everyKind())
	source := server.Clients().Dataform

	equal(t, "live compilation", must(source.Live(t.Context(), prod))(t), id)
	compilation, graph, err := source.Graph(t.Context(), prod, id)
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "graph", graph, everyKind())
	equal(t, "commit", compilation.Commit, gcptest.Commit(id))
	equal(t, "requests", count(server.TakeRequests()),
		map[string]int{"GetReleaseConfig": 1, "GetCompilationResult": 1, "QueryCompilationResultActions": 3})
}

func TestGraphFillsInWhatTheAPILeavesOut(t *testing.T) {
	server := gcptest.New(t)
	id := server.Dataform.Release(prod, &dataform.Graph{
		DefaultProject: "data", DefaultDataset: "d_prod", Actions: []*dataform.Action{
			{
				Kind: dataform.IncrementalTable, Target: dataform.Target{Name: "t"},
				Script: dataform.Script{Query: "SELECT 1"},
			},
			{Kind: "not invented yet", Target: target("new")},
			{Kind: dataform.View},
		},
	})
	_, graph, err := server.Clients().Dataform.Graph(t.Context(), prod, id)
	if err != nil {
		t.Fatal(err)
	}
	query := dataform.Script{Query: "SELECT 1"}
	actions := []*dataform.Action{{
		Kind: dataform.IncrementalTable, Target: target("t"), CanonicalTarget: target("t"),
		Script: query, Incremental: query,
	}}
	equal(t, "graph", graph, &dataform.Graph{DefaultProject: "acme", DefaultDataset: "d_prod", Actions: actions})
}

func TestGraphIsWholeOrAnError(t *testing.T) {
	server := gcptest.New(t)
	server.Dataform.SetPageSize(5)
	id := server.Dataform.Release(prod, everyKind())
	source := server.Clients().Dataform

	server.SetHook(failOn("QueryCompilationResultActions", gcptest.Fault{Code: codes.Unavailable}, 2))
	_, graph, err := source.Graph(t.Context(), prod, id)
	equal(t, "graph after a transient error", must(graph, err)(t), everyKind())
	equal(t, "pages, of which one was sent twice", count(server.TakeRequests())["QueryCompilationResultActions"], 4)

	server.SetHook(failOn("QueryCompilationResultActions", gcptest.Fault{Code: codes.NotFound}, 3))
	_, graph, err = source.Graph(t.Context(), prod, id)
	is(t, err, errclass.ErrNotFound)
	equal(t, "graph that expired on its last page", graph, nil)
}

func TestOrigin(t *testing.T) {
	server := gcptest.New(t)
	source := server.Clients().Dataform
	origins := []handlers.Origin{{ReleaseConfig: "prod"}, {Commitish: "release/2.0"}, {Workspace: "draft"}}
	for _, origin := range origins {
		id := server.Dataform.Compile(repo, origin, &dataform.Graph{})
		equal(t, "origin", must(source.Origin(t.Context(), repo, id))(t), origin)
	}
}

func TestReleases(t *testing.T) {
	server := gcptest.New(t)
	server.Dataform.SetPageSize(1)
	server.Dataform.SetLive(prod, "")
	server.Dataform.SetLive(dataform.Environment{Repository: repo, Name: "dev"}, "")
	source := server.Clients().Dataform

	equal(t, "releases", must(source.ReleaseConfigs(t.Context(), repo))(t), []string{"dev", "prod"})
	equal(t, "live before the first release", must(source.Live(t.Context(), prod))(t), "")
	server.Dataform.RemoveRelease(prod)
	_, err := source.Live(t.Context(), prod)
	is(t, err, errclass.ErrNotFound)
	server.Dataform.RemoveRepository(repo)
	_, err = source.ReleaseConfigs(t.Context(), repo)
	is(t, err, errclass.ErrNotFound)
}

func TestListWithAnUnreachableLocationIsNoList(t *testing.T) {
	server := gcptest.New(t)
	server.Dataform.SetLive(prod, "")
	server.SetHook(failOn("ListReleaseConfigs", gcptest.Fault{Unreachable: true}))
	releases, err := server.Clients().Dataform.ReleaseConfigs(t.Context(), repo)
	if err == nil || errors.Is(err, errclass.ErrNotFound) {
		t.Errorf("got %v and error %v, want a transient error", releases, err)
	}
}

func TestRepositories(t *testing.T) {
	server := gcptest.New(t)
	server.Dataform.SetPageSize(1)
	other := dataform.Repository{Project: "acme", Location: "us-central1", Name: "marts"}
	server.Dataform.AddRepository(repo, nil)
	server.Dataform.AddRepository(other, nil)
	server.Dataform.AddRepository(dataform.Repository{Project: "acme", Location: repo.Location, Name: "saved-query"},
		map[string]string{"single-file-asset-type": "sql"})
	source := server.Clients().Dataform
	refuse := func(suffix string, code codes.Code) {
		server.SetHook(func(r gcptest.Request) (fault gcptest.Fault) {
			if r.Method == "ListRepositories" && strings.HasSuffix(r.Resource, suffix) {
				fault.Code = code
			}
			return fault
		})
	}

	found := must(source.Repositories(t.Context(), "acme", repo.Location))(t)
	equal(t, "in one location", found, []dataform.Repository{repo})
	refuse("/europe-west2", codes.PermissionDenied)
	equal(t, "in all open locations", must(source.Repositories(t.Context(), "acme", ""))(t),
		[]dataform.Repository{repo, other})

	refuse("", codes.PermissionDenied)
	_, err := source.Repositories(t.Context(), "acme", "")
	is(t, err, errclass.ErrDenied)
	refuse("/europe-west2", codes.Unavailable)
	if repos, err := source.Repositories(t.Context(), "acme", ""); err == nil {
		t.Errorf("with a location down, got the partial list %v", repos)
	}
	_, err = source.Repositories(t.Context(), "", "")
	is(t, err, errclass.ErrSetup)
}

func TestProjectIDIsLookedUpOnce(t *testing.T) {
	server := gcptest.New(t)
	server.Dataform.AddRepository(repo, nil)
	source := server.Clients().Dataform
	for range 2 {
		equal(t, "id", must(source.ProjectID(t.Context(), gcptest.ProjectNumber("acme")))(t), "acme")
	}
	equal(t, "requests", len(server.TakeRequests()), 1)
	_, err := source.ProjectID(t.Context(), "42")
	is(t, err, errclass.ErrDenied)
}

func TestInvocationsComeNewestFirstAndOnDemand(t *testing.T) {
	server := gcptest.New(t)
	server.Dataform.SetPageSize(2)
	var want []dataform.Invocation
	for i, state := range []dataform.State{dataform.Succeeded, dataform.Failed, dataform.Cancelled, ""} {
		invocation := dataform.Invocation{CompilationID: "c1", State: state, Start: time.Unix(1796101200+int64(i), 0)}
		if state == dataform.Failed {
			invocation.Workflow, invocation.EmittedLineage = "nightly", true
			invocation.End = invocation.Start.Add(time.Hour)
		}
		invocation.ID = server.Dataform.Invoke(repo, invocation)
		want = slices.Insert(want, 0, invocation)
	}
	source := server.Clients().Dataform

	var got []dataform.Invocation
	for invocation, err := range source.Invocations(t.Context(), repo) {
		got = append(got, must(invocation, err)(t))
	}
	equal(t, "invocations", got, want)

	server.TakeRequests()
	for range source.Invocations(t.Context(), repo) {
		break
	}
	equal(t, "requests for the newest", len(server.TakeRequests()), 1)
}

func TestInvocationsOfAWorkspaceAreLeftOut(t *testing.T) {
	server := gcptest.New(t)
	private := server.Dataform.Compile(repo, handlers.Origin{Workspace: "draft"}, &dataform.Graph{})
	server.Dataform.Refuse(repo, private)
	live := server.Dataform.Release(prod, everyKind())
	released := server.Dataform.Invoke(repo, dataform.Invocation{CompilationID: live})
	server.Dataform.Invoke(repo, dataform.Invocation{CompilationID: private})
	source := server.Clients().Dataform

	var listed []string
	for invocation, err := range source.Invocations(t.Context(), repo) {
		listed = append(listed, must(invocation, err)(t).ID)
	}
	equal(t, "invocations", listed, []string{released})
	_, err := source.Origin(t.Context(), repo, private)
	is(t, err, errclass.ErrDenied)
}

func TestExecutions(t *testing.T) {
	server := gcptest.New(t)
	server.Dataform.SetPageSize(2)
	start, end := time.Unix(1796101200, 0), time.Unix(1796101260, 0)
	ran := []dataform.Execution{
		{Target: target("a"), State: dataform.Succeeded, Start: start, End: end, JobID: "job-a"},
		{Target: target("b"), State: dataform.Failed, Start: start, End: end, JobID: "job-b", Failure: "Bad value"},
		{Target: target("c"), State: dataform.Cancelled, Start: start, End: end},
	}
	sent, want := slices.Clone(ran), slices.Clone(ran)
	for _, state := range []dataform.State{"PENDING", "SKIPPED", "DISABLED", "QUEUED", "CANCELLED"} {
		sent = append(sent, dataform.Execution{Target: target(string(state)), State: state})
		want = append(want, dataform.Execution{Target: target(string(state)), State: dataform.Skipped})
	}
	id := server.Dataform.Invoke(repo, dataform.Invocation{State: dataform.Cancelled, Actions: sent})
	equal(t, "executions", must(server.Clients().Dataform.Executions(t.Context(), repo, id))(t), want)
}
