package handlers

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/cloudevents/sdk-go/v2/event"

	"github.com/dflineage/dflineage/lineage/jsonfile"
)

// A Pub/Sub message holds no more than this.
const maxEventMiB = 10

// A hint is what an event says, before anything is read.
type hint struct {
	// scope may name its project by number.
	scope scope
	// work is what to ask of each environment.
	work Work
	// One of these may narrow a repository down to the environments that it belongs to.
	invocation, compilation string
	origin                  Origin
	// ignored says why the event concerns no environment.
	ignored string
}

const workspaceCompiled = "a workspace was compiled"

// payload returns the JSON that an event carries. It goes by the shape of the data and
// not by the event's type, which depends on the route that a message took.
func payload(e event.Event) ([]byte, error) {
	data, err := jsonfile.ReadText(bytes.NewReader(e.Data()), 2*maxEventMiB) // an envelope holds it in base64
	if err != nil {
		return nil, err
	}
	var push struct {
		Message *struct{ Data json.RawMessage }
	}
	inEnvelope := json.Unmarshal(data, &push) == nil && push.Message != nil
	if !inEnvelope {
		return data, nil
	}
	var message []byte
	if len(push.Message.Data) > 0 && json.Unmarshal(push.Message.Data, &message) != nil {
		return nil, errors.New("message.data is not base64")
	}
	return jsonfile.ReadText(bytes.NewReader(message), maxEventMiB)
}

func decodeHint(e event.Event) (hint, error) {
	var message struct {
		logEntry
		FormatVersion int
		Tick, Replay  json.RawMessage
	}
	data, err := payload(e)
	if err == nil {
		err = jsonfile.Decode(data, &message)
	}
	// Eventarc repeats these outside the data, which it may send as a protocol buffer.
	if method, ok := e.Extensions()["methodname"].(string); ok && message.ProtoPayload.MethodName == "" {
		message.ProtoPayload.MethodName, err = method, nil
		message.ProtoPayload.ResourceName, _ = e.Extensions()["resourcename"].(string)
	}
	if err == nil {
		err = checkMessageVersion(message.FormatVersion)
	}
	switch {
	case err != nil:
		return hint{}, err
	case message.Replay != nil:
		return decodeReplay(data)
	case message.Tick != nil:
		return hint{work: Work{Trigger: ByTick}}, nil
	}
	return message.hint()
}

// decodeReplay refuses unknown keys, as a misspelt dryRun would write.
func decodeReplay(data []byte) (hint, error) {
	var message ReplayMessage
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(&message)
	if err == nil {
		err = message.Replay.Validate()
	}
	if err != nil {
		return hint{}, fmt.Errorf("replay: %w", err)
	}
	replay := message.Replay
	where, err := parseScope(replay.Scope)
	work := Work{
		Trigger: ByReplay, Force: replay.Force, DryRun: replay.DryRun, Since: replay.Since, Until: replay.Until,
		AllowMassDeletion: replay.AllowMassDeletion,
	}
	return hint{scope: where, work: work}, err
}

func decodeWork(e event.Event) (work Work, err error) {
	data, err := payload(e)
	if err == nil {
		err = jsonfile.Decode(data, &work)
	}
	if newer := checkMessageVersion(work.FormatVersion); newer != nil {
		return work, newer
	}
	if err == nil && work.Environment.Name == "" && !isGroupName(work.Group) {
		err = errors.New("the work message names no environment")
	}
	work.Trigger = Trigger(clip(string(work.Trigger), maxName)) // it becomes an attribute of the report
	return work, err
}
