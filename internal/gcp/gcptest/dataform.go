package gcptest

import (
	"fmt"
	"hash/crc32"
	"net/http"
	"strconv"
	"sync"
	"time"

	pb "cloud.google.com/go/dataform/apiv1/dataformpb"

	"github.com/dflineage/dflineage/handlers"
	"github.com/dflineage/dflineage/lineage/dataform"
)

// Dataform holds repositories. Each method creates the repository that it names.
type Dataform struct {
	mu             sync.Mutex
	repositories   map[dataform.Repository]*repository
	projects       map[string]string // ids by number
	pageSize       int
	serial         int
	ignoresOrderBy bool
	quotas         quotas
}

type repository struct {
	labels       map[string]string
	releases     map[string]string // the live compilation of each
	compilations map[string]compilation
	invocations  map[string]dataform.Invocation
}

type compilation struct {
	result  *pb.CompilationResult
	actions []*pb.CompilationResultAction
	refused bool
}

func newDataform() *Dataform {
	return &Dataform{repositories: map[dataform.Repository]*repository{}, projects: map[string]string{}, pageSize: 100}
}

// ProjectNumber returns the number that a project has on every server.
func ProjectNumber(id string) string {
	return strconv.Itoa(100_000_000_000 + int(crc32.ChecksumIEEE([]byte(id))))
}

// SetPageSize caps every page, whatever a client asks for. The default is 100.
func (d *Dataform) SetPageSize(size int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.pageSize = size
}

// IgnoreOrderBy lists invocations in ascending order of name, the only order that the API documents.
func (d *Dataform) IgnoreOrderBy() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.ignoresOrderBy = true
}

// AddRepository creates a repository, and sets its labels.
func (d *Dataform) AddRepository(repo dataform.Repository, labels map[string]string) {
	d.change(repo, func(r *repository) { r.labels = labels })
}

// RemoveRepository deletes a repository with all that is in it.
func (d *Dataform) RemoveRepository(repo dataform.Repository) {
	d.change(repo, func(*repository) { delete(d.repositories, repo) })
}

// Compile stores a compilation, and returns its id. It releases nothing.
func (d *Dataform) Compile(repo dataform.Repository, origin handlers.Origin, graph *dataform.Graph) (id string) {
	actions := make([]*pb.CompilationResultAction, len(graph.Actions))
	for i, action := range graph.Actions {
		actions[i] = actionMessage(action)
	}
	d.change(repo, func(r *repository) {
		d.serial++
		id = fmt.Sprintf("%08x-0000-4000-8000-000000000000", d.serial)
		r.compilations[id] = compilation{result: resultMessage(repo, id, origin, graph), actions: actions}
	})
	return id
}

// Refuse denies the reads of a compilation, and of the actions of its invocations, as for
// one from someone else's private workspace.
func (d *Dataform) Refuse(repo dataform.Repository, compilation string) {
	d.change(repo, func(r *repository) {
		c := r.compilations[compilation]
		c.refused = true
		r.compilations[compilation] = c
	})
}

// Expire removes a compilation.
func (d *Dataform) Expire(repo dataform.Repository, compilation string) {
	d.change(repo, func(r *repository) { delete(r.compilations, compilation) })
}

// Release compiles the graph for a release configuration, makes it live, and returns its id.
func (d *Dataform) Release(env dataform.Environment, graph *dataform.Graph) string {
	id := d.Compile(env.Repository, handlers.Origin{ReleaseConfig: env.Name}, graph)
	d.SetLive(env, id)
	return id
}

// SetLive creates a release configuration or rolls it back. An empty id is no release yet.
func (d *Dataform) SetLive(env dataform.Environment, compilation string) {
	d.change(env.Repository, func(r *repository) { r.releases[env.Name] = compilation })
}

// RemoveRelease deletes a release configuration.
func (d *Dataform) RemoveRelease(env dataform.Environment) {
	d.change(env.Repository, func(r *repository) { delete(r.releases, env.Name) })
}

// Invoke stores an invocation, or replaces the one with its id, and returns the id.
// One with no State is running. One with no id gets one from its Start, or from now.
func (d *Dataform) Invoke(repo dataform.Repository, invocation dataform.Invocation) string {
	if invocation.Start.IsZero() {
		invocation.Start = time.Now()
	}
	d.change(repo, func(r *repository) {
		if invocation.ID == "" {
			d.serial++
			invocation.ID = fmt.Sprintf("%d-%08x", invocation.Start.Unix(), d.serial)
		}
		r.invocations[invocation.ID] = invocation
	})
	return invocation.ID
}

func (d *Dataform) change(repo dataform.Repository, change func(*repository)) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.repositories[repo] == nil {
		d.projects[ProjectNumber(repo.Project)] = repo.Project
		d.repositories[repo] = &repository{
			releases:     map[string]string{},
			compilations: map[string]compilation{},
			invocations:  map[string]dataform.Invocation{},
		}
	}
	change(d.repositories[repo])
}

// getProject is Resource Manager's, which does not tell a stranger what exists.
func (d *Dataform) getProject(w http.ResponseWriter, r *http.Request) {
	d.mu.Lock()
	defer d.mu.Unlock()
	id, ok := d.project(r.PathValue("project"))
	if !ok {
		writeError(w, http.StatusForbidden, "forbidden", "Permission 'resourcemanager.projects.get' denied")
		return
	}
	writeJSON(w, http.StatusOK, map[string]string{"name": "projects/" + ProjectNumber(id), "projectId": id})
}

func (d *Dataform) project(idOrNumber string) (id string, ok bool) {
	if id, ok = d.projects[idOrNumber]; !ok {
		id, ok = d.projects[ProjectNumber(idOrNumber)]
	}
	return id, ok
}
