package handlers

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/dflineage/dflineage/lineage/dataform"
)

// logEntry is the part of a Cloud Logging entry that says what happened in Dataform.
type logEntry struct {
	LogName  string
	Resource struct {
		Labels struct {
			Container  string `json:"resource_container"`
			Project    string `json:"project_id"`
			Location   string `json:"location"`
			Repository string `json:"repository_id"`
		}
	}
	// JSONPayload is the end of a workflow invocation.
	JSONPayload struct{ WorkflowInvocationID, ReleaseConfigID string }
	// ProtoPayload is an audited call.
	ProtoPayload struct {
		MethodName, ResourceName string
		Status                   struct{ Code int }
		Request                  struct {
			ReleaseConfigID   string
			ReleaseConfig     struct{ Name string }
			CompilationResult auditedResource
		}
		Response auditedResource
	}
}

// auditedResource is a compilation result, or the name of any other resource.
type auditedResource struct{ Name, ReleaseConfig, GitCommitish, Workspace string }

var (
	dataformMethod = regexp.MustCompile(`^google\.cloud\.dataform\.v1\w*\.Dataform\.(\w+)$`)
	repositoryName = regexp.MustCompile(`(?:^|/)projects/([^/]+)/locations/([^/]+)/repositories/([^/]+)`)
	childName      = regexp.MustCompile(`/repositories/[^/]+/([^/]+)/([^/]+)$`)
	logProject     = regexp.MustCompile(`^projects/([^/]+)/logs/`)
)

func (e *logEntry) hint() (hint, error) {
	labels := e.Resource.Labels
	switch {
	case e.ProtoPayload.MethodName != "":
		return e.auditHint()
	case e.JSONPayload.WorkflowInvocationID != "" || strings.HasSuffix(e.LogName, "workflow_invocation_completion"):
		h := hint{work: Work{Trigger: ByInvocation}, invocation: e.JSONPayload.WorkflowInvocationID}
		project := e.project(strings.TrimPrefix(labels.Container, "projects/"))
		return h.at(dataform.Repository{Project: project, Location: labels.Location, Name: labels.Repository},
			e.JSONPayload.ReleaseConfigID)
	}
	return hint{}, errors.New("it is not a tick, a replay, an audit entry or the end of a Dataform invocation")
}

func (e *logEntry) auditHint() (hint, error) {
	call := &e.ProtoPayload
	method := submatch(dataformMethod, call.MethodName)
	h := hint{work: Work{Trigger: ByRelease}}
	var release string
	switch {
	case call.Status.Code != 0:
		return hint{ignored: "the call failed"}, nil
	case method == "CreateReleaseConfig" || method == "UpdateReleaseConfig" || method == "DeleteReleaseConfig":
		named := child("releaseConfigs", call.ResourceName, call.Response.Name, call.Request.ReleaseConfig.Name)
		release = cmp.Or(named, call.Request.ReleaseConfigID)
	case method == "CreateCompilationResult":
		asked, made := call.Request.CompilationResult, call.Response
		h.work.Trigger = ByCompilation
		h.compilation = child("compilationResults", call.ResourceName, made.Name)
		h.origin.Commitish = cmp.Or(asked.GitCommitish, made.GitCommitish)
		release = child("releaseConfigs", asked.ReleaseConfig, made.ReleaseConfig)
		if asked.Workspace != "" || made.Workspace != "" {
			return hint{ignored: workspaceCompiled}, nil
		}
	case strings.HasPrefix(method, "DeleteRepository"): // or DeleteRepositoryLongRunning: it concerns every release
	default:
		return hint{ignored: "the call changes no release"}, nil
	}
	name := repositoryName.FindStringSubmatch(call.ResourceName)
	if name == nil {
		return hint{}, fmt.Errorf("resourceName %.200q names no Dataform repository", call.ResourceName)
	}
	return h.at(dataform.Repository{Project: e.project(name[1]), Location: name[2], Name: name[3]}, release)
}

// project prefers an id from elsewhere in the entry to a number.
func (e *logEntry) project(named string) string {
	logged := submatch(logProject, e.LogName)
	for _, project := range []string{named, logged, e.Resource.Labels.Project} {
		if project != "" && !projectNumber.MatchString(project) {
			return strings.ReplaceAll(project, "%3A", ":")
		}
	}
	return cmp.Or(named, logged)
}

// at places a hint in a repository and, if one is given, a release configuration.
func (h hint) at(repo dataform.Repository, release string) (hint, error) {
	h.scope = scope{repo, release}
	_, err := dataform.ParseEnvironment(repo.String() + "/" + cmp.Or(release, "-"))
	if err != nil {
		return hint{}, fmt.Errorf("the log entry names no valid project, location and repository: %.200q", h.scope)
	}
	return h, nil
}

// child returns the id of the first resource name that is in a collection of a repository.
func child(collection string, names ...string) string {
	for _, name := range names {
		if match := childName.FindStringSubmatch(name); match != nil && match[1] == collection {
			return match[2]
		}
	}
	return ""
}

func submatch(pattern *regexp.Regexp, text string) string {
	if match := pattern.FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}
