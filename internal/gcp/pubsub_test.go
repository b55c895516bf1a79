package gcp_test

import (
	"encoding/json"
	"errors"
	"testing"

	"github.com/dflineage/dflineage/handlers"
	"github.com/dflineage/dflineage/internal/errclass"
	"github.com/dflineage/dflineage/internal/gcp/gcptest"
)

func TestEnqueueBatches(t *testing.T) {
	server := gcptest.New(t)
	topic := server.Clients().PubSub.Topic(gcptest.WorkTopic)
	work := make([]handlers.Work, 1001)
	for i := range work {
		work[i] = handlers.Work{Environment: prod, Force: i == 1000}
	}
	is(t, topic.Enqueue(t.Context()), nil)
	is(t, topic.Enqueue(t.Context(), work...), nil)

	var got []handlers.Work
	for _, message := range server.PubSub.Take(gcptest.WorkTopic) {
		var w handlers.Work
		is(t, json.Unmarshal(message.Data, &w), nil)
		got = append(got, w)
	}
	equal(t, "work", got, work)
	equal(t, "requests", len(server.TakeRequests()), 2)
}

func TestReportCarriesItsAttributes(t *testing.T) {
	server := gcptest.New(t)
	report := &handlers.Report{FormatVersion: 1, Environment: prod.String(), Outcome: handlers.Failed}
	is(t, server.Clients().PubSub.Topic(gcptest.ReportsTopic).Report(t.Context(), report), nil)
	messages := server.PubSub.Take(gcptest.ReportsTopic)
	if len(messages) != 1 {
		t.Fatalf("got %d messages", len(messages))
	}
	equal(t, "attributes", messages[0].Attributes, report.Attributes())
}

func TestMissingTopicIsNoDeletedEnvironment(t *testing.T) {
	err := gcptest.New(t).Clients().PubSub.Topic("projects/host/topics/typo").Enqueue(t.Context(), handlers.Work{})
	if err == nil || errors.Is(err, errclass.ErrNotFound) {
		t.Errorf("got error %v", err)
	}
}
