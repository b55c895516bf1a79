package gcptest

import (
	"crypto/sha1"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	pb "cloud.google.com/go/dataform/apiv1/dataformpb"
	"google.golang.org/genproto/googleapis/type/interval"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/dflineage/dflineage/handlers"
	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/schema"
)

// Commit returns the git commit of a compilation on every server.
func Commit(compilation string) string { return fmt.Sprintf("%x", sha1.Sum([]byte(compilation))) }

func resultMessage(
	repo dataform.Repository, id string, origin handlers.Origin, g *dataform.Graph,
) *pb.CompilationResult {
	result := &pb.CompilationResult{
		Name:                 byID(repo) + "/compilationResults/" + id,
		ResolvedGitCommitSha: Commit(id),
		CreateTime:           timestamppb.Now(),
		CodeCompilationConfig: &pb.CodeCompilationConfig{
			DefaultDatabase: g.DefaultProject, DefaultSchema: g.DefaultDataset,
			DefaultLocation: g.DefaultLocation, LineageEnabled: g.LineageEnabled,
		},
		CompilationErrors: each(g.Errors, func(e dataform.CompilationError) *pb.CompilationResult_CompilationError {
			var action dataform.Target
			action.Project, action.Dataset, action.Name = schema.SplitName(e.Action)
			return &pb.CompilationResult_CompilationError{
				Path: e.File, Message: e.Message, ActionTarget: targetMessage(action),
			}
		}),
	}
	switch {
	case origin.ReleaseConfig != "":
		result.Source = &pb.CompilationResult_ReleaseConfig{
			ReleaseConfig: byNumber(repo) + "/releaseConfigs/" + origin.ReleaseConfig,
		}
	case origin.Workspace != "":
		result.Source = &pb.CompilationResult_Workspace{Workspace: byNumber(repo) + "/workspaces/" + origin.Workspace}
		result.PrivateResourceMetadata = &pb.PrivateResourceMetadata{UserScoped: true}
	default:
		result.Source = &pb.CompilationResult_GitCommitish{GitCommitish: origin.Commitish}
	}
	return result
}

func actionMessage(a *dataform.Action) *pb.CompilationResultAction {
	m := &pb.CompilationResultAction{
		Target: targetMessage(a.Target), CanonicalTarget: targetMessage(a.CanonicalTarget), FilePath: a.File,
	}
	needs := each(a.Dependencies, targetMessage)
	switch a.Kind {
	case dataform.Operations:
		m.CompiledObject = &pb.CompilationResultAction_Operations_{Operations: &pb.CompilationResultAction_Operations{
			DependencyTargets: needs, Disabled: a.Disabled, Tags: a.Tags, RelationDescriptor: descriptorMessage(a),
			Queries: a.Queries, HasOutput: a.HasOutput,
		}}
	case dataform.Assertion:
		m.CompiledObject = &pb.CompilationResultAction_Assertion_{Assertion: &pb.CompilationResultAction_Assertion{
			DependencyTargets: needs, Disabled: a.Disabled, Tags: a.Tags, RelationDescriptor: descriptorMessage(a),
			SelectQuery: a.Script.Query, ParentAction: targetMessage(a.Parent),
		}}
	case dataform.Declaration:
		m.CompiledObject = &pb.CompilationResultAction_Declaration_{
			Declaration: &pb.CompilationResultAction_Declaration{RelationDescriptor: descriptorMessage(a)},
		}
	case dataform.Notebook:
		m.CompiledObject = &pb.CompilationResultAction_Notebook_{Notebook: &pb.CompilationResultAction_Notebook{
			DependencyTargets: needs, Disabled: a.Disabled, Tags: a.Tags, Contents: `{"cells": []}`,
		}}
	case dataform.DataPreparation:
		m.CompiledObject = &pb.CompilationResultAction_DataPreparation_{DataPreparation: preparationMessage(a, needs)}
	case dataform.PropertyGraph:
		m.CompiledObject = &pb.CompilationResultAction_PropertyGraph_{
			PropertyGraph: &pb.CompilationResultAction_PropertyGraph{
				DependencyTargets: needs, Disabled: a.Disabled, Description: a.Description,
			},
		}
	case dataform.UnitTest:
		m.CompiledObject = &pb.CompilationResultAction_BigqueryUnitTest{
			BigqueryUnitTest: &pb.CompilationResultAction_BigQueryUnitTest{
				DependencyTargets: needs, Disabled: a.Disabled, Tags: a.Tags,
			},
		}
	case dataform.Table, dataform.IncrementalTable, dataform.View, dataform.MaterializedView:
		m.CompiledObject = &pb.CompilationResultAction_Relation_{Relation: relationMessage(a, needs)}
	}
	return m
}

func relationMessage(a *dataform.Action, needs []*pb.Target) *pb.CompilationResultAction_Relation {
	m := &pb.CompilationResultAction_Relation{
		DependencyTargets: needs, Disabled: a.Disabled, Tags: a.Tags, RelationDescriptor: descriptorMessage(a),
		PreOperations: a.Script.Pre, SelectQuery: a.Script.Query, PostOperations: a.Script.Post,
		PartitionExpression: a.Keys.Partition, ClusterExpressions: a.Keys.Cluster,
		RequirePartitionFilter: a.RequirePartitionFilter, PartitionExpirationDays: int32(a.PartitionExpirationDays),
	}
	switch a.Kind {
	case dataform.View:
		m.RelationType = pb.CompilationResultAction_Relation_VIEW
	case dataform.MaterializedView:
		m.RelationType = pb.CompilationResultAction_Relation_MATERIALIZED_VIEW
	case dataform.IncrementalTable:
		m.RelationType = pb.CompilationResultAction_Relation_INCREMENTAL_TABLE
		m.IncrementalTableConfig = &pb.CompilationResultAction_Relation_IncrementalTableConfig{
			IncrementalPreOperations:  a.Incremental.Pre,
			IncrementalSelectQuery:    a.Incremental.Query,
			IncrementalPostOperations: a.Incremental.Post,
			UniqueKeyParts:            a.Keys.Unique,
			UpdatePartitionFilter:     a.Keys.UpdatePartitionFilter,
			RefreshDisabled:           a.Protected,
		}
	default:
		m.RelationType = pb.CompilationResultAction_Relation_TABLE
	}
	return m
}

// preparationMessage is SQL with an error table if the action has a query, and otherwise YAML.
func preparationMessage(a *dataform.Action, needs []*pb.Target) *pb.CompilationResultAction_DataPreparation {
	m := &pb.CompilationResultAction_DataPreparation{DependencyTargets: needs, Disabled: a.Disabled, Tags: a.Tags}
	if a.Script.Query != "" {
		sql := &pb.CompilationResultAction_DataPreparation_SqlDefinition{Query: a.Script.Query}
		for _, output := range a.OtherOutputs {
			sql.ErrorTable = &pb.CompilationResultAction_DataPreparation_ErrorTable{Target: targetMessage(output)}
		}
		m.Definition = &pb.CompilationResultAction_DataPreparation_ContentsSql{ContentsSql: sql}
		return m
	}
	nodes := each(append([]dataform.Target{a.Target}, a.OtherOutputs...), func(t dataform.Target) string {
		return fmt.Sprintf("  - destination:\n      table: {project: %q, dataset: %q, table: %q}\n",
			t.Project, t.Dataset, t.Name)
	})
	m.Definition = &pb.CompilationResultAction_DataPreparation_ContentsYaml{
		ContentsYaml: "nodes:\n  - id: no-destination\n" + strings.Join(nodes, ""),
	}
	return m
}

func descriptorMessage(a *dataform.Action) *pb.RelationDescriptor {
	paths := slices.AppendSeq(slices.Collect(maps.Keys(a.ColumnDescriptions)), maps.Keys(a.ColumnPolicyTags))
	slices.Sort(paths)
	return &pb.RelationDescriptor{
		Description: a.Description,
		Columns: each(slices.Compact(paths), func(path string) *pb.RelationDescriptor_ColumnDescriptor {
			return &pb.RelationDescriptor_ColumnDescriptor{
				Path: strings.Split(path, "."), Description: a.ColumnDescriptions[path],
				BigqueryPolicyTags: a.ColumnPolicyTags[path],
			}
		}),
	}
}

func targetMessage(t dataform.Target) *pb.Target {
	if t.Name == "" {
		return nil
	}
	return &pb.Target{Database: t.Project, Schema: t.Dataset, Name: t.Name}
}

func invocationMessage(repo dataform.Repository, i dataform.Invocation) *pb.WorkflowInvocation {
	m := &pb.WorkflowInvocation{
		Name:                      byID(repo) + "/workflowInvocations/" + i.ID,
		ResolvedCompilationResult: byNumber(repo) + "/compilationResults/" + i.CompilationID,
		InvocationTiming:          timing(i.Start, i.End),
		InvocationConfig:          &pb.InvocationConfig{EffectiveLineageEmissionMode: pb.InvocationConfig_DISABLED},
		State:                     pb.WorkflowInvocation_RUNNING,
	}
	if i.State != "" {
		m.State = pb.WorkflowInvocation_State(pb.WorkflowInvocation_State_value[string(i.State)])
	}
	if i.EmittedLineage {
		m.InvocationConfig.EffectiveLineageEmissionMode = pb.InvocationConfig_ENABLED
	}
	m.CompilationSource = &pb.WorkflowInvocation_CompilationResult{CompilationResult: m.GetResolvedCompilationResult()}
	if i.Workflow != "" {
		m.CompilationSource = &pb.WorkflowInvocation_WorkflowConfig{
			WorkflowConfig: byID(repo) + "/workflowConfigs/" + i.Workflow,
		}
	}
	return m
}

func executionMessage(e dataform.Execution) *pb.WorkflowInvocationAction {
	return &pb.WorkflowInvocationAction{
		Target:           targetMessage(e.Target),
		State:            pb.WorkflowInvocationAction_State(pb.WorkflowInvocationAction_State_value[string(e.State)]),
		FailureReason:    e.Failure,
		InvocationTiming: timing(e.Start, e.End),
		Action: &pb.WorkflowInvocationAction_BigqueryAction{
			BigqueryAction: &pb.WorkflowInvocationAction_BigQueryAction{JobId: e.JobID},
		},
	}
}

func timing(start, end time.Time) *interval.Interval {
	stamp := func(t time.Time) *timestamppb.Timestamp {
		if t.IsZero() {
			return nil
		}
		return timestamppb.New(t)
	}
	return &interval.Interval{StartTime: stamp(start), EndTime: stamp(end)}
}
