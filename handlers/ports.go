package handlers

import (
	"context"
	"iter"

	"github.com/dflineage/dflineage/internal/sink"
	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/schema"
)

// Source reads Dataform, or files that stand for it. All ids are short: the last
// segment of a resource name. A list is complete, or else an error. Errors carry a class of
// package errclass where no retry can help, and quote no SQL or secret.
type Source interface {
	// ProjectID turns a project's number into its id.
	ProjectID(ctx context.Context, number string) (string, error)
	// Repositories lists a location's repositories. An empty location or project
	// stands for every one that the source can find.
	Repositories(ctx context.Context, project, location string) ([]dataform.Repository, error)
	// ReleaseConfigs lists the ids of a repository's release configurations.
	ReleaseConfigs(ctx context.Context, repo dataform.Repository) ([]string, error)
	// Live returns the id of a release configuration's live compilation, which is
	// empty before the first release.
	Live(ctx context.Context, env dataform.Environment) (string, error)
	// Graph reads a compilation with all its actions.
	Graph(ctx context.Context, env dataform.Environment, id string) (dataform.Compilation, *dataform.Graph, error)
}

// History is a [Source] that also knows what has run. One that is no History has no
// invocations, and no environment that follows a branch.
type History interface {
	// Origin tells what a compilation was made from.
	Origin(ctx context.Context, repo dataform.Repository, compilation string) (Origin, error)
	// Invocations yields a repository's invocations without their actions, and reads a page
	// only when it is reached. They should come in descending order of id. One that has not
	// finished has no State.
	Invocations(ctx context.Context, repo dataform.Repository) iter.Seq2[dataform.Invocation, error]
	// Executions reads what each action did in a finished invocation.
	Executions(ctx context.Context, repo dataform.Repository, invocation string) ([]dataform.Execution, error)
}

// Files is a [Source] that reads files. Schemas can then change under the same compilation
// id, so every run reads the release and compares its content.
type Files interface {
	Source
	// ReadsFiles only marks the type.
	ReadsFiles()
}

// Origin is what a compilation was made from. One field is set.
type Origin struct {
	ReleaseConfig string // its id
	Commitish     string // a branch, tag or commit
	Workspace     string
}

// Metadata reads BigQuery, or files that stand for it.
type Metadata interface {
	// Fill gives each name a key in the catalog, whose maps are not nil: nil where the
	// object does not exist, and Unreadable where it was refused or failed to load.
	// It returns an error only if it could not try, as when the context has ended.
	Fill(ctx context.Context, catalog *schema.Catalog, tables, routines []string) error
}

// Queue delivers work to Reconcile, at least once. On Pub/Sub each is one message of JSON.
type Queue interface {
	Enqueue(ctx context.Context, work ...Work) error
}

// Reporter publishes run reports. On Pub/Sub each is one message of JSON, with [Report.Attributes].
type Reporter interface {
	Report(ctx context.Context, report *Report) error
}

// Destination is a sink with the settings that it was made from.
type Destination struct {
	Sink sink.Sink
	// Settings is whatever decides what the sink writes and where, without its secrets.
	// When its JSON changes, the sink is asked to repair. Only a hash of it is stored.
	Settings any
	// KeepsSnapshot marks the sink that stores the release itself. It is called for every new
	// compilation, even one with the same content, and its job has the snapshot from before.
	KeepsSnapshot bool
}
