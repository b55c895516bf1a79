package gcp

import (
	"cmp"
	"time"

	pb "cloud.google.com/go/dataform/apiv1/dataformpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/dflineage/dflineage/lineage/dataform"
)

func invocationOf(from *pb.WorkflowInvocation) dataform.Invocation {
	invocation := dataform.Invocation{
		ID:             id(from.GetName()),
		CompilationID:  id(cmp.Or(from.GetResolvedCompilationResult(), from.GetCompilationResult())),
		Workflow:       id(from.GetWorkflowConfig()),
		Start:          timeOf(from.GetInvocationTiming().GetStartTime()),
		End:            timeOf(from.GetInvocationTiming().GetEndTime()),
		EmittedLineage: from.GetInvocationConfig().GetEffectiveLineageEmissionMode() == pb.InvocationConfig_ENABLED,
	}
	switch from.GetState() {
	case pb.WorkflowInvocation_SUCCEEDED:
		invocation.State = dataform.Succeeded
	case pb.WorkflowInvocation_FAILED:
		invocation.State = dataform.Failed
	case pb.WorkflowInvocation_CANCELLED:
		invocation.State = dataform.Cancelled
	}
	return invocation
}

func executionOf(from *pb.WorkflowInvocationAction) dataform.Execution {
	target := from.GetTarget()
	execution := dataform.Execution{
		Target:  dataform.Target{Project: target.GetDatabase(), Dataset: target.GetSchema(), Name: target.GetName()},
		State:   dataform.Skipped,
		Start:   timeOf(from.GetInvocationTiming().GetStartTime()),
		End:     timeOf(from.GetInvocationTiming().GetEndTime()),
		Failure: from.GetFailureReason(),
		// A notebook's job is not BigQuery's, so there is nothing to link to.
		JobID: cmp.Or(from.GetBigqueryAction().GetJobId(), from.GetDataPreparationAction().GetJobId()),
	}
	switch state := from.GetState(); {
	case from.GetBigqueryUnitTestAction() != nil:
		// It builds nothing, and must not be taken for a run of the table whose name it may share.
		execution.Target = dataform.Target{}
	case state == pb.WorkflowInvocationAction_SUCCEEDED:
		execution.State = dataform.Succeeded
	case state == pb.WorkflowInvocationAction_FAILED:
		execution.State = dataform.Failed
	case execution.Start.IsZero():
		// It never started, though it may be marked as cancelled.
	case state == pb.WorkflowInvocationAction_CANCELLED, state == pb.WorkflowInvocationAction_RUNNING:
		execution.State = dataform.Cancelled
	}
	return execution
}

// timeOf gives the zero time for an absent timestamp, where AsTime gives 1970.
func timeOf(t *timestamppb.Timestamp) time.Time {
	if t == nil {
		return time.Time{}
	}
	return t.AsTime()
}
