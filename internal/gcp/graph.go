package gcp

import (
	"cmp"

	pb "cloud.google.com/go/dataform/apiv1/dataformpb"

	"github.com/dflineage/dflineage/lineage/dataform"
)

// graphBuilder converts a compilation one action at a time, so that only a page of
// the API's messages, with their notebooks, is ever in memory.
type graphBuilder struct {
	graph *dataform.Graph
	// defaults fill in what a target leaves out.
	defaults dataform.Target
}

func newGraphBuilder(repo dataform.Repository, result *pb.CompilationResult) *graphBuilder {
	config := cmp.Or(result.GetCodeCompilationConfig(), new(pb.CodeCompilationConfig))
	b := &graphBuilder{
		graph: &dataform.Graph{
			DefaultProject:  repo.Project, // jobs run there, whatever the default database
			DefaultDataset:  config.GetDefaultSchema(),
			DefaultLocation: config.GetDefaultLocation(),
			LineageEnabled:  config.LineageEnabled,
		},
		defaults: dataform.Target{
			Project: cmp.Or(config.GetDefaultDatabase(), repo.Project), Dataset: config.GetDefaultSchema(),
		},
	}
	for _, e := range result.GetCompilationErrors() {
		failure := dataform.CompilationError{File: e.GetPath(), Message: e.GetMessage()}
		if target := b.target(e.GetActionTarget()); target.Name != "" {
			failure.Action = target.String()
		}
		b.graph.Errors = append(b.graph.Errors, failure)
	}
	return b
}

func (b *graphBuilder) add(from *pb.CompilationResultAction) {
	a := &dataform.Action{Target: b.target(from.GetTarget()), File: from.GetFilePath()}
	a.CanonicalTarget = cmp.Or(b.target(from.GetCanonicalTarget()), a.Target)
	switch object := from.GetCompiledObject().(type) {
	case *pb.CompilationResultAction_Relation_:
		b.relation(a, object.Relation)
	case *pb.CompilationResultAction_Operations_:
		b.common(a, dataform.Operations, object.Operations)
		a.Queries, a.HasOutput = object.Operations.GetQueries(), object.Operations.GetHasOutput()
	case *pb.CompilationResultAction_Assertion_:
		b.common(a, dataform.Assertion, object.Assertion)
		a.Script.Query, a.Parent = object.Assertion.GetSelectQuery(), b.target(object.Assertion.GetParentAction())
	case *pb.CompilationResultAction_Declaration_:
		a.Kind = dataform.Declaration
		describe(a, object.Declaration.GetRelationDescriptor())
	case *pb.CompilationResultAction_Notebook_:
		b.common(a, dataform.Notebook, object.Notebook)
		a.SetCode(object.Notebook.GetContents())
	case *pb.CompilationResultAction_DataPreparation_:
		b.dataPreparation(a, object.DataPreparation)
	case *pb.CompilationResultAction_PropertyGraph_:
		b.common(a, dataform.PropertyGraph, object.PropertyGraph)
		a.Description = object.PropertyGraph.GetDescription()
	case *pb.CompilationResultAction_BigqueryUnitTest:
		b.common(a, dataform.UnitTest, object.BigqueryUnitTest)
	default:
		return // a kind newer than the client: depending on it gives UNMAPPED_EXTERNAL_ENDPOINT
	}
	if a.Target.Name != "" { // an action that failed to compile may have none
		b.graph.Actions = append(b.graph.Actions, a)
	}
}

// runnable is every kind of action but a declaration.
type runnable interface {
	GetDependencyTargets() []*pb.Target
	GetDisabled() bool
}

func (b *graphBuilder) common(a *dataform.Action, kind dataform.Kind, from runnable) {
	a.Kind, a.Disabled = kind, from.GetDisabled()
	for _, dependency := range from.GetDependencyTargets() {
		a.Dependencies = append(a.Dependencies, b.target(dependency))
	}
	if tagged, ok := from.(interface{ GetTags() []string }); ok {
		a.Tags = tagged.GetTags()
	}
	if described, ok := from.(interface{ GetRelationDescriptor() *pb.RelationDescriptor }); ok {
		describe(a, described.GetRelationDescriptor())
	}
}

func (b *graphBuilder) relation(a *dataform.Action, from *pb.CompilationResultAction_Relation) {
	b.common(a, dataform.Table, from)
	a.Script = dataform.Script{
		Pre: from.GetPreOperations(), Query: from.GetSelectQuery(), Post: from.GetPostOperations(),
	}
	a.Keys = dataform.Keys{
		Partition: from.GetPartitionExpression(), Cluster: from.GetClusterExpressions(),
		Unique:                from.GetIncrementalTableConfig().GetUniqueKeyParts(),
		UpdatePartitionFilter: from.GetIncrementalTableConfig().GetUpdatePartitionFilter(),
	}
	a.RequirePartitionFilter = from.GetRequirePartitionFilter()
	a.PartitionExpirationDays = int(from.GetPartitionExpirationDays())
	switch from.GetRelationType() {
	case pb.CompilationResultAction_Relation_VIEW:
		a.Kind = dataform.View
	case pb.CompilationResultAction_Relation_MATERIALIZED_VIEW:
		a.Kind = dataform.MaterializedView
	case pb.CompilationResultAction_Relation_INCREMENTAL_TABLE:
		config := from.GetIncrementalTableConfig()
		a.Kind, a.Protected = dataform.IncrementalTable, config.GetRefreshDisabled()
		a.Incremental = dataform.Script{
			Pre:   config.GetIncrementalPreOperations(),
			Query: cmp.Or(config.GetIncrementalSelectQuery(), a.Script.Query),
			Post:  config.GetIncrementalPostOperations(),
		}
	}
}

func (b *graphBuilder) dataPreparation(a *dataform.Action, from *pb.CompilationResultAction_DataPreparation) {
	b.common(a, dataform.DataPreparation, from)
	a.Script.Query = from.GetContentsSql().GetQuery()
	errorTable := b.target(from.GetContentsSql().GetErrorTable().GetTarget())
	b.graph.AddPreparationTables(a, from.GetContentsYaml(), errorTable)
}

func (b *graphBuilder) target(t *pb.Target) dataform.Target {
	if t.GetName() == "" {
		return dataform.Target{}
	}
	return dataform.Target{
		Project: cmp.Or(t.GetDatabase(), b.defaults.Project),
		Dataset: cmp.Or(t.GetSchema(), b.defaults.Dataset),
		Name:    t.GetName(),
	}
}

func describe(a *dataform.Action, from *pb.RelationDescriptor) {
	a.Description = from.GetDescription()
	for _, column := range from.GetColumns() {
		a.DescribeColumn(column.GetPath(), column.GetDescription(), column.GetBigqueryPolicyTags())
	}
}
