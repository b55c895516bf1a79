package gcp

import (
	"testing"

	pb "cloud.google.com/go/dataform/apiv1/dataformpb"

	"github.com/dflineage/dflineage/lineage/dataform"
)

func TestExecutionOfADataPreparation(t *testing.T) {
	got := executionOf(&pb.WorkflowInvocationAction{
		State: pb.WorkflowInvocationAction_SUCCEEDED,
		Action: &pb.WorkflowInvocationAction_DataPreparationAction_{
			DataPreparationAction: &pb.WorkflowInvocationAction_DataPreparationAction{JobId: "job"},
		},
	})
	if got.State != dataform.Succeeded || got.JobID != "job" {
		t.Errorf("got %+v", got)
	}
}

func TestAUnitTestIsNoRunOfItsTable(t *testing.T) {
	got := executionOf(&pb.WorkflowInvocationAction{
		State:  pb.WorkflowInvocationAction_FAILED,
		Target: &pb.Target{Name: "orders"},
		Action: &pb.WorkflowInvocationAction_BigqueryUnitTestAction{
			BigqueryUnitTestAction: &pb.WorkflowInvocationAction_BigQueryUnitTestAction{ActualResultsJobId: "job"},
		},
	})
	if got.State != dataform.Skipped || got.JobID != "" || got.Target.Name != "" {
		t.Errorf("got %+v", got)
	}
}
