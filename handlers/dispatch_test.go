package handlers_test

import (
	"cmp"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/cloudevents/sdk-go/v2/event"

	"github.com/dflineage/dflineage/handlers"
	"github.com/dflineage/dflineage/internal/errclass"
	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/dataform"
)

const (
	tick      = `{"tick": {}}`
	auditType = "google.cloud.audit.log.v1.written"
	repoName  = "projects/123456789012/locations/europe-west1/repositories/warehouse"
)

func audit(method, below, more string) string {
	return fmt.Sprintf(`{"logName": "projects/acme-data/logs/cloudaudit.googleapis.com%%2Factivity", "protoPayload":
		{%s "methodName": "google.cloud.dataform.%s", "resourceName": %q}}`, more, method, repoName+below)
}

func completion(payload string) string {
	return `{"logName": "projects/acme-data/logs/dataform.googleapis.com%2Fworkflow_invocation_completion",
		"resource": {"labels": {"resource_container": "123456789012", "location": "europe-west1",
			"repository_id": "warehouse"}},
		"jsonPayload": {"terminalState": "SUCCEEDED", ` + payload + `}}`
}

func TestDispatchFindsTheEnvironmentsOfAnEvent(t *testing.T) {
	const compile = "v1.Dataform.CreateCompilationResult"
	update := audit("v1.Dataform.UpdateReleaseConfig", "/releaseConfigs/prod", "")
	binary := cloudEvent(auditType, "\x0a\xff")
	binary.SetExtension("methodname", "google.cloud.dataform.v1.Dataform.UpdateReleaseConfig")
	binary.SetExtension("resourcename", repoName+"/releaseConfigs/prod")
	const all = "airflow prod staging"

	for name, test := range map[string]struct {
		event event.Event
		want  string
	}{
		"tick":                    {pushed(tick), all},
		"tick with a BOM":         {pushed("\ufeff" + tick + "\r\n"), all},
		"release over Pub/Sub":    {pushed(update), "prod"},
		"release by Eventarc":     {cloudEvent(auditType, update), "prod"},
		"release as protobuf":     {binary, "prod"},
		"release by number alone": {pushed(strings.Replace(update, "acme-data", "123456789012", 1)), "prod"},
		"deleted release": {pushed(audit("v1beta1.Dataform.DeleteReleaseConfig", "/releaseConfigs/old", "")),
			"old"},
		"created release": {
			pushed(audit("v1.Dataform.CreateReleaseConfig", "", `"request": {"releaseConfigId": "staging"},`)),
			"staging"},
		"created, unnamed":   {pushed(audit("v1.Dataform.CreateReleaseConfig", "", "")), all},
		"deleted repository": {pushed(audit("v1.Dataform.DeleteRepository", "", "")), all},
		"failed call":        {pushed(audit("v1.Dataform.UpdateReleaseConfig", "", `"status": {"code": 7},`)), ""},
		"our own read":       {pushed(audit("v1.Dataform.GetReleaseConfig", "/releaseConfigs/prod", "")), ""},
		"another project":    {pushed(strings.Replace(update, "acme-data", "elsewhere", 1)), ""},

		"compiled for a release": {pushed(audit(compile, "",
			`"request": {"compilationResult": {"releaseConfig": "`+repoName+`/releaseConfigs/staging"}},`)), "staging"},
		"compiled, by id":           {pushed(audit(compile, "/compilationResults/c1", "")), "prod"},
		"compiled, unknown":         {pushed(audit(compile, "/compilationResults/expired", "")), all},
		"compiled a branch":         {pushed(audit(compile, "", `"response": {"gitCommitish": "main"},`)), "airflow"},
		"compiled another branch":   {pushed(audit(compile, "", `"response": {"gitCommitish": "fix"},`)), ""},
		"compiled a workspace":      {pushed(audit(compile, "", `"response": {"workspace": "w"},`)), ""},
		"compiled a workspace (id)": {pushed(audit(compile, "/compilationResults/draft", "")), ""},

		"invocation": {pushed(completion(`"workflowInvocationId": "1-x", "releaseConfigId": "staging"`)),
			"staging"},
		"invocation, no config":     {pushed(completion(`"workflowInvocationId": "1796083201-x"`)), "prod"},
		"invocation of a workspace": {pushed(completion(`"workflowInvocationId": "1796083202-x"`)), ""},
		"invocation, not listed":    {pushed(completion(`"workflowInvocationId": "1-x"`)), all},

		"replay of a project":      {pushed(`{"replay": {"scope": "acme-data"}}`), all},
		"replay of a repository":   {pushed(`{"replay": {"scope": "` + repo.String() + `"}}`), all},
		"replay of an environment": {pushed(`{"replay": {"scope": "` + prod.String() + `"}}`), "prod"},
	} {
		t.Run(name, func(t *testing.T) {
			scenario(t, func(f *fixture) {
				f.config.Projects = []string{repo.Project}
				f.config.Branches = map[string]string{repo.String() + "/airflow": "main"}
				f.release(staging, "s1", views())
				f.graphs["draft"], f.origins["draft"] = views(), handlers.Origin{Workspace: "w"}
				f.invoke("c1", dataform.Succeeded)
				f.invoke("draft", dataform.Succeeded)

				must(f.t, f.handlers().Dispatch(f.t.Context(), test.event))
				f.equal("queued", f.takeQueue(), strings.Fields(test.want))
				f.equal("reports", asJSON(f.reports), "null")
			})
		})
	}
}

func TestAReplayPassesOnWhatItAsks(t *testing.T) {
	scenario(t, func(f *fixture) {
		since := time.Now().UTC()
		replay := handlers.Replay{Scope: repo.Project, Force: true, DryRun: true, Since: since,
			Until: since.Add(time.Hour)}
		must(f.t, f.handlers().Dispatch(f.t.Context(), pushed(asJSON(handlers.ReplayMessage{Replay: replay}))))
		f.equal("work", f.queue, []handlers.Work{{
			FormatVersion: 1, Environment: prod, Trigger: handlers.ByReplay,
			Force: true, DryRun: true, Since: replay.Since, Until: replay.Until,
		}})
		must(f.t, f.handlers().Reconcile(f.t.Context(), pushed(asJSON(f.queue[0]))))
		f.equal("outcome", f.reports[0].Outcome, handlers.Planned)
	})
}

func TestEventsThatCanNeverSucceedAreReportedAndAcknowledged(t *testing.T) {
	for _, test := range []struct {
		event          event.Event
		dispatch, work string // part of each function's error; the same if work is empty
	}{
		{event: pushed(""), dispatch: "empty"},
		{event: cloudEvent("x", ""), dispatch: "empty"},
		{event: pushed(`{"tick": `), dispatch: "truncated"},
		{event: pushed("SELECT secret"), dispatch: "not JSON"},
		{event: cloudEvent("x", `{"message": {"data": "%"}}`), dispatch: "not base64"},
		{event: pushed(`{"formatVersion": 2, "tick": {}}`), dispatch: "format version 2"},
		{pushed(`{"hello": 1}`), "not a tick", "names no environment"},
		{pushed(`{"replay": {"scope": "p", "dry_run": true}}`), `"dry_run"`, "names no environment"},
		{pushed(`{"replay": {"scope": "p/../x"}, "environment": "p/../r/e"}`), "replay", `".."`},
		{pushed(`{"replay": {"scope": "elsewhere"}}`), "outside the settings", "names no environment"},
		{pushed(`{"replay": {"scope": "p", "since": "2026-02-01T00:00:00Z", "until": "2026-01-01T00:00:00Z"}}`),
			"window is empty", "names no environment"},
		{pushed(completion(`"releaseConfigId": "../../x"`)), "no valid project", "names no environment"},
		{pushed(strings.ReplaceAll(strings.ReplaceAll(completion(`"releaseConfigId": "prod"`), "acme-data", "7"),
			"123456789012", "7")),
			"id of project 7", "names no environment"},
	} {
		scenario(t, func(f *fixture) {
			f.config.Projects = []string{repo.Project}
			must(f.t, f.handlers().Dispatch(f.t.Context(), test.event))
			must(f.t, f.handlers().Reconcile(f.t.Context(), test.event))
			for i, want := range []string{test.dispatch, cmp.Or(test.work, test.dispatch)} {
				if r := f.reports[i]; r.Outcome != handlers.Failed || !strings.Contains(r.Error, want) ||
					strings.Contains(r.Error, "secret") {
					f.t.Errorf("want a failure with %q, got %s", want, asJSON(r))
				}
			}
			f.equal("queued", f.takeQueue(), []string{})
		})
	}
}

func TestATickReportsWhatItCannotReach(t *testing.T) {
	for name, test := range map[string]struct {
		method  string
		fault   error
		outcome handlers.Outcome
		gap     lineage.Reason
		queued  string
	}{
		"denied":        {"Repositories", errclass.ErrDenied, handlers.Failed, lineage.AccessDenied, "prod"},
		"wrong project": {"Repositories", errclass.ErrNotFound, handlers.Failed, lineage.ResourceUnavailable, "prod"},
		"transient":     {"ReleaseConfigs", io.ErrUnexpectedEOF, handlers.Failed, "", "prod"},
		"queue down":    {"Enqueue", io.ErrUnexpectedEOF, handlers.Failed, "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			scenario(t, func(f *fixture) {
				f.reconcile(handlers.Succeeded)
				f.live, f.reports = map[dataform.Environment]string{{Repository: repo}: ""}, nil
				if test.method == "Enqueue" {
					f.live[prod] = "c1"
				}
				f.faults[test.method] = test.fault

				err := f.handlers().Dispatch(f.t.Context(), pushed(tick))
				f.equal("comes again", err != nil, test.gap == "")
				f.equal("outcome", f.reports[0].Outcome, test.outcome)
				f.equal("has the gap", f.reports[0].GapsByReason[test.gap] == 1, test.gap != "")
				f.equal("queued", f.takeQueue(), strings.Fields(test.queued))
			})
		})
	}
}

func TestOnlyATickIsSilentAboutARepositoryWithNoRelease(t *testing.T) {
	scenario(t, func(f *fixture) {
		f.live = map[dataform.Environment]string{{Repository: repo}: ""}
		must(f.t, f.handlers().Dispatch(f.t.Context(), pushed(tick)))
		f.equal("reports of a tick", len(f.reports), 0)
		must(f.t, f.handlers().Dispatch(f.t.Context(), pushed(`{"replay": {"scope": "acme-data"}}`)))
		f.equal("report of a replay",
			[]any{f.reports[0].Outcome, f.reports[0].GapsByReason[lineage.NoCompilationResult]},
			[]any{handlers.Skipped, 1})
	})
}

func TestATickIsLoggedWhateverTheLogLevel(t *testing.T) {
	scenario(t, func(f *fixture) {
		f.opts.Logger = slog.New(slog.NewJSONHandler(&f.log, &slog.HandlerOptions{Level: slog.LevelError}))
		must(f.t, f.handlers().Dispatch(f.t.Context(), pushed(tick)))
		f.equal("logged", strings.Contains(f.log.String(), `"msg":"tick dispatched","queued":1`), true)
	})
}

func TestConfigNamesEachWrongSetting(t *testing.T) {
	config := handlers.DefaultConfig()
	must(t, config.Validate())
	config = handlers.Config{
		Deployment: "a b", Projects: []string{"123"}, Locations: []string{"a/b"},
		Branches:                    map[string]string{"prod": "main"},
		MaxInvocationsPerRepository: -1, FirstLookback: -1, FullPassInterval: -1, DeletionHold: -1,
	}
	err := config.Validate()
	for key := range strings.FieldsSeq("deployment projects locations branches maxInvocationsPerRepository " +
		"firstLookback fullPassInterval deletionHold deadline") {
		if !strings.Contains(fmt.Sprint(err), key+":") {
			t.Errorf("%s is not named in: %v", key, err)
		}
	}
}
