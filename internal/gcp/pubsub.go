package gcp

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	pubsub "cloud.google.com/go/pubsub/v2/apiv1"
	"cloud.google.com/go/pubsub/v2/apiv1/pubsubpb"
	"google.golang.org/api/option"

	"github.com/dflineage/dflineage/handlers"
)

// messagesPerRequest is Pub/Sub's limit.
const messagesPerRequest = 1000

// PubSub publishes. It sends each batch at once and waits for the reply, because a
// function has no CPU to flush a background batcher with once it has answered.
type PubSub struct {
	client lazy[pubsub.TopicAdminClient]
}

func newPubSub(config Config, n *network) *PubSub {
	create := func(ctx context.Context, options ...option.ClientOption) (*pubsub.TopicAdminClient, error) {
		client, err := pubsub.NewTopicAdminClient(ctx, options...)
		if err == nil {
			client.CallOptions = new(pubsub.TopicAdminCallOptions)
		}
		return client, err
	}
	options := n.grpc(config.Endpoints.PubSub, newCaller(config, ampleRate).Intercept)
	return &PubSub{lazy[pubsub.TopicAdminClient]{create: create, options: options}}
}

// Topic returns the topic projects/PROJECT/topics/TOPIC.
func (p *PubSub) Topic(name string) *Topic { return &Topic{p, name} }

// Topic is a [handlers.Queue] and a [handlers.Reporter]. A request that loses its
// reply is sent again, so a message can arrive twice, as any on Pub/Sub can.
type Topic struct {
	service *PubSub
	name    string
}

// Enqueue implements [handlers.Queue].
func (t *Topic) Enqueue(ctx context.Context, work ...handlers.Work) error {
	messages := make([]message, len(work))
	for i, w := range work {
		messages[i] = message{w, map[string]string{"environment": w.Environment.String()}}
	}
	return t.publish(ctx, messages...)
}

// Report implements [handlers.Reporter].
func (t *Topic) Report(ctx context.Context, report *handlers.Report) error {
	return t.publish(ctx, message{report, report.Attributes()})
}

// Replay publishes a replay, which Dispatch reads from the events topic.
func (t *Topic) Replay(ctx context.Context, replay handlers.ReplayMessage) error {
	return t.publish(ctx, message{body: replay})
}

type message struct {
	body       any
	attributes map[string]string
}

func (t *Topic) publish(ctx context.Context, messages ...message) error {
	for batch := range slices.Chunk(messages, messagesPerRequest) {
		if err := t.send(ctx, batch); err != nil {
			return fmt.Errorf("publishing to %s: %w", t.name, err)
		}
	}
	return nil
}

func (t *Topic) send(ctx context.Context, batch []message) error {
	client, err := t.service.client.get()
	if err != nil {
		return err
	}
	request := &pubsubpb.PublishRequest{Topic: t.name}
	for _, m := range batch {
		data, err := json.Marshal(m.body)
		if err != nil {
			return err
		}
		request.Messages = append(request.Messages, &pubsubpb.PubsubMessage{Data: data, Attributes: m.attributes})
	}
	_, err = client.Publish(ctx, request)
	return err
}
