package demo

import (
	"context"
	"fmt"
	"iter"
	"time"

	"github.com/dflineage/dflineage/handlers"
	"github.com/dflineage/dflineage/internal/local"
	"github.com/dflineage/dflineage/lineage/dataform"
)

// released returns the audit log entry of a release.
func released(env dataform.Environment) string {
	repo := env.Repository
	return fmt.Sprintf(`{
		"logName": "projects/%[1]s/logs/cloudaudit.googleapis.com%%2Factivity",
		"protoPayload": {
			"methodName": "google.cloud.dataform.v1.Dataform.UpdateReleaseConfig",
			"resourceName": "projects/%[1]s/locations/%s/repositories/%s/releaseConfigs/%s"}}`,
		repo.Project, repo.Location, repo.Name, env.Name)
}

// completed returns the log entry of the end of an invocation.
func completed(env dataform.Environment, invocation dataform.Invocation) string {
	repo := env.Repository
	return fmt.Sprintf(`{
		"logName": "projects/%s/logs/dataform.googleapis.com%%2Fworkflow_invocation_completion",
		"resource": {"labels": {"location": %q, "repository_id": %q}},
		"jsonPayload": {"workflowInvocationId": %q, "terminalState": %q, "releaseConfigId": %q}}`,
		repo.Project, repo.Location, repo.Name, invocation.ID, invocation.State, env.Name)
}

// source is a folder of graphs that can also have been run once.
type source struct {
	local.Graphs
	invocation dataform.Invocation
	executions []dataform.Execution
}

// invoke makes up a run of the live release that ends now, in which every action succeeded.
func (s *source) invoke(ctx context.Context, env dataform.Environment, now time.Time) error {
	live, err := s.Live(ctx, env)
	if err != nil {
		return err
	}
	_, graph, err := s.Graph(ctx, env, live)
	if err != nil {
		return err
	}
	end := now.UTC().Truncate(time.Second)
	start := end.Add(-time.Minute)
	for i, action := range graph.Actions {
		if action.Kind != dataform.Declaration && !action.Disabled {
			s.executions = append(s.executions, dataform.Execution{
				Target: action.Target, State: dataform.Succeeded, Start: start, End: end,
				JobID: fmt.Sprint("demo-job-", i),
			})
		}
	}
	s.invocation = dataform.Invocation{
		ID: fmt.Sprint(start.Unix(), "-demo"), CompilationID: live, Workflow: "nightly",
		State: dataform.Succeeded, Start: start, End: end,
	}
	return nil
}

var _ handlers.History = (*source)(nil)

func (*source) Origin(context.Context, dataform.Repository, string) (handlers.Origin, error) {
	return handlers.Origin{ReleaseConfig: prod.Name}, nil
}

func (s *source) Invocations(context.Context, dataform.Repository) iter.Seq2[dataform.Invocation, error] {
	return func(yield func(dataform.Invocation, error) bool) {
		if s.invocation.ID != "" {
			yield(s.invocation, nil)
		}
	}
}

func (s *source) Executions(context.Context, dataform.Repository, string) ([]dataform.Execution, error) {
	return s.executions, nil
}
