package datalineage

import (
	"cmp"
	"strings"

	"cloud.google.com/go/datacatalog/lineage/apiv1/lineagepb"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/dflineage/dflineage/internal/emit"
	"github.com/dflineage/dflineage/internal/sink"
	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/schema"
)

const (
	origin = "dflineage"
	// maxAttribute bounds SQL and failure texts, for which Google publishes no limit.
	maxAttribute = 10_000
)

// processKey names a process. Its id is dflineage-ACTION.LINKS, both digests.
type processKey struct {
	place
	id string
}

// parseKey reads what short writes.
func parseKey(text string) processKey {
	project, rest, _ := strings.Cut(text, "/")
	location, id, _ := strings.Cut(rest, "/")
	return processKey{place{project, location}, id}
}

// short is the key as the checkpoint holds it.
func (k processKey) short() string { return k.project + "/" + k.location + "/" + k.id }

// String returns the resource name.
func (k processKey) String() string { return k.place.String() + "/processes/" + k.id }

// action is the same for all processes of one action.
func (k processKey) action() string {
	action, _, _ := strings.Cut(k.id, ".")
	return action
}

// process is one version of a task's links.
//
// The digest of its entry in the checkpoint is that of its resource, followed by the period in
// which its links were declared. For a version that is no longer live, it may be the time until
// which to keep it. The entry's note is the same for all versions of a task.
type process struct {
	processKey
	task *emit.Task
}

func newProcess(owner *sink.Job, t *emit.Task) process {
	project, _, _ := schema.SplitName(cmp.Or(t.Output, t.Action.ID))
	at := place{cmp.Or(project, owner.Environment.Repository.Project), t.Location}
	action := emit.Digest(owner.Deployment, owner.Environment.String(), t.Action.ID)
	return process{processKey{at, origin + "-" + action + "." + t.LinksDigest()}, t}
}

// entry returns the process's entry in the checkpoint, given its digest.
func (p process) entry(digest string) emit.Entry {
	if p.task.Own() {
		return emit.Entry{Digest: digest}
	}
	return emit.Entry{Digest: digest, Note: emit.Digest(p.task.Output)}
}

// resource returns the process as the API takes it, and a digest of that.
func (p process) resource(owner *sink.Job) (*lineagepb.Process, string) {
	action, sql := p.task.Action, ""
	if owner.IncludeSQL {
		sql = p.task.SQL()
	}
	pairs := []string{
		"deployment", owner.Deployment, "environment", owner.Environment.String(),
		"action", action.ID, "action_type", emit.Type(action), "file", action.File, "sql", sql,
	}
	return &lineagepb.Process{
		Name:        p.String(),
		DisplayName: displayName("Dataform " + owner.Environment.Name + ": " + action.ID),
		Attributes:  attributes(pairs...),
		Origin:      customOrigin(),
	}, emit.Digest(pairs...)
}

func customOrigin() *lineagepb.Origin {
	return &lineagepb.Origin{SourceType: lineagepb.Origin_CUSTOM, Name: origin}
}

// owns reports whether a process was written for the job's deployment and environment.
func owns(owner *sink.Job, p *lineagepb.Process) bool {
	return p.GetOrigin().GetName() == origin &&
		p.GetAttributes()["deployment"].GetStringValue() == owner.Deployment &&
		p.GetAttributes()["environment"].GetStringValue() == owner.Environment.String()
}

// attributes takes keys and values in turn, and leaves out empty values.
func attributes(pairs ...string) map[string]*structpb.Value {
	values := map[string]*structpb.Value{}
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			values[pairs[i]] = structpb.NewStringValue(truncate(pairs[i+1], maxAttribute))
		}
	}
	return values
}

func tableLinks(t *emit.Task) []*lineagepb.EventLink {
	links := make([]*lineagepb.EventLink, len(t.Inputs))
	target := reference(QualifiedName(t.Output), "")
	for i, input := range t.Inputs {
		links[i] = &lineagepb.EventLink{Source: reference(QualifiedName(input), ""), Target: target}
	}
	return links
}

func columnLinks(flows []*lineage.ColumnFlow) []*lineagepb.EventLink {
	names := map[string]string{}
	field := func(c lineage.Column) *lineagepb.EntityReference {
		if names[c.Table] == "" {
			names[c.Table] = QualifiedName(c.Table)
		}
		return reference(names[c.Table], c.Column)
	}
	copied := &lineagepb.DependencyInfo{DependencyType: lineagepb.DependencyType_EXACT_COPY}
	computed := &lineagepb.DependencyInfo{DependencyType: lineagepb.DependencyType_OTHER}
	links := make([]*lineagepb.EventLink, len(flows))
	for i, flow := range flows {
		links[i] = &lineagepb.EventLink{Source: field(flow.From), Target: field(flow.To), DependencyInfo: computed}
		if flow.Kind == lineage.ExactCopy {
			links[i].DependencyInfo = copied
		}
	}
	return links
}
