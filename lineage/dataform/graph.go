// Package dataform is one model of a Dataform project, whether it came from the
// API or from `dataform compile --json`, so that nothing downstream knows which.
package dataform

import (
	"strings"

	"github.com/dflineage/dflineage/lineage/digest"
	"github.com/dflineage/dflineage/lineage/sqlx"
)

// Graph is one compilation of a repository.
type Graph struct {
	// DefaultProject is where jobs run, and so the project of a two-part name.
	DefaultProject  string
	DefaultDataset  string
	DefaultLocation string
	// LineageEnabled is lineage.enabled of workflow_settings.yaml, if it is set.
	LineageEnabled *bool
	Actions        []*Action
	Errors         []CompilationError
	// Clashes are only in a graph that joins several repositories.
	Clashes []Clash
}

// Kind is what an action is.
type Kind string

// The kinds of action.
const (
	Table            Kind = "table"
	IncrementalTable Kind = "incremental"
	View             Kind = "view"
	MaterializedView Kind = "materializedView"
	Operations       Kind = "operations"
	Assertion        Kind = "assertion"
	Declaration      Kind = "declaration"
	Notebook         Kind = "notebook"
	DataPreparation  Kind = "dataPreparation"
	PropertyGraph    Kind = "propertyGraph"
	UnitTest         Kind = "test"
)

// IsRelation reports whether Dataform itself creates a table or view from the action's query.
func (k Kind) IsRelation() bool {
	return k == Table || k == IncrementalTable || k == View || k == MaterializedView
}

// Action is one node of the graph.
type Action struct {
	Kind   Kind
	Target Target
	// CanonicalTarget is Target before an environment's prefixes and suffixes.
	CanonicalTarget Target
	File            string
	Member          Member
	// SourceFile is nil for a graph that came without its sources.
	SourceFile   *sqlx.File
	Disabled     bool
	Tags         []string
	Dependencies []Target
	Description  string
	// ColumnDescriptions and ColumnPolicyTags are keyed by dotted path.
	ColumnDescriptions map[string]string
	ColumnPolicyTags   map[string][]string

	// Script is the SQL of a relation, an assertion or a SQL data preparation.
	Script Script
	// Incremental is what an incremental table runs once it exists.
	Incremental Script
	Keys        Keys
	// OnSchemaChange is empty where it is not known, as in a graph from Dataform's API.
	OnSchemaChange SchemaChangeMode
	// Protected marks an incremental table that a full refresh does not rebuild.
	Protected bool
	// InsertOverwrite marks an incremental table whose runs replace whole partitions.
	InsertOverwrite bool
	// RequirePartitionFilter makes BigQuery refuse a query that does not filter the table's partitions.
	RequirePartitionFilter bool
	// PartitionExpirationDays is 0 where partitions never expire.
	PartitionExpirationDays int
	// Queries is the SQL of an operation, and HasOutput its promise to create Target.
	Queries   []string
	HasOutput bool
	// Code is a hash of a notebook, or of a data preparation's YAML.
	Code digest.Sum
	// Parent is the table that a built-in assertion was generated for.
	Parent Target
	// OtherOutputs are a data preparation's destinations besides Target.
	OtherOutputs []Target
	// Sources are the tables that a data preparation in YAML reads.
	Sources []Target
}

// SetCode records an action's code that is no SQL.
func (a *Action) SetCode(text string) {
	if text != "" {
		a.Code = digest.Of(text)
	}
}

// DescribeColumn records one entry of the action's columns block.
func (a *Action) DescribeColumn(path []string, description string, policyTags []string) {
	column := strings.Join(path, ".")
	if description != "" {
		if a.ColumnDescriptions == nil {
			a.ColumnDescriptions = map[string]string{}
		}
		a.ColumnDescriptions[column] = description
	}
	if len(policyTags) > 0 {
		if a.ColumnPolicyTags == nil {
			a.ColumnPolicyTags = map[string][]string{}
		}
		a.ColumnPolicyTags[column] = policyTags
	}
}

// Keys are the settings of a table that name its columns, each as a SQL expression.
type Keys struct {
	Partition       string
	Cluster, Unique []string
	// UpdatePartitionFilter and Predicates limit the stored rows that an incremental run's MERGE looks at.
	// Dataform puts the target's alias and a dot before the first, and takes the others as they are.
	UpdatePartitionFilter string
	Predicates            []string
}

// SchemaChangeMode is what an incremental run does when its query's columns differ from the stored table's.
type SchemaChangeMode string

// The values of onSchemaChange.
const (
	IgnoreSchemaChange SchemaChangeMode = "IGNORE"
	FailOnSchemaChange SchemaChangeMode = "FAIL"
	ExtendSchema       SchemaChangeMode = "EXTEND"
	SynchronizeSchema  SchemaChangeMode = "SYNCHRONIZE"
)

// Script is a query with the operations that Dataform runs around it as one BigQuery script.
type Script struct {
	Pre   []string
	Query string
	Post  []string
}

// HasOperations reports whether the script is more than its query.
func (s *Script) HasOperations() bool { return len(s.Pre)+len(s.Post) > 0 }

// Target names an action and the table that it builds.
type Target struct {
	Project string `json:"database"`
	Dataset string `json:"schema"`
	Name    string `json:"name"`
}

// String returns project.dataset.name.
func (t Target) String() string { return t.Project + "." + t.Dataset + "." + t.Name }
