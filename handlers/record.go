package handlers

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dflineage/dflineage/internal/errclass"
	"github.com/dflineage/dflineage/internal/sink"
	"github.com/dflineage/dflineage/internal/state"
	"github.com/dflineage/dflineage/lineage/dataform"
)

// maxStalls is how many runs in a row may end at the deadline with nothing done before no more are queued.
const maxStalls = 3

// An ending is what happened when a plan was carried out: the input of [nextRecord].
type ending struct {
	calls []callResult
	// stoppedReading says that time ran out before the release was read.
	stoppedReading bool
	// savedSchemas names the compilation whose schemas are stored for a continuation,
	// and savedMore says that this run added to them.
	savedSchemas string
	savedMore    bool
	// superseded says that a newer release asked the run to stop.
	superseded bool
	// invocationsErr is why some pending invocations could not be read.
	invocationsErr error
}

// A callResult is what came of one sink's call.
type callResult struct {
	sink.Result
	// index is the sink's among those of the policy.
	index int
	// hasCheckpoint says that one is stored, and newCheckpoint that this call changed it.
	hasCheckpoint, newCheckpoint bool
	// expired holds the ids of the pending invocations that Dataform no longer has.
	expired []string
	// hasMoreInvocations says that more can be given to the sink than fitted in its job.
	hasMoreInvocations bool
	// invocationsUnread says that an error kept those out of the job, so that a retry follows and not a
	// continuation.
	invocationsUnread bool
}

func (c *callResult) finished() bool { return c.Status == sink.Done || c.Status == sink.Skipped }

func (c *callResult) wantsContinuation() bool {
	return c.Status == sink.Unfinished || c.Status == sink.Blocked ||
		c.finished() && c.hasMoreInvocations && !c.invocationsUnread
}

// advanced reports whether the call got somewhere, or waited for another run that did.
func (c *callResult) advanced() bool {
	if c.Status == sink.Unfinished {
		return len(c.Changes)+len(c.Recorded) > 0 || c.newCheckpoint
	}
	return c.Status != sink.Failed
}

func (e *ending) unfinished() bool {
	return e.stoppedReading || slices.ContainsFunc(e.calls, func(c callResult) bool { return c.wantsContinuation() })
}

// A conclusion is the output of [nextRecord]: what to store, and whether another run follows.
type conclusion struct {
	record state.Record
	// leftOver is the part of the request that stays pending.
	leftOver *state.Request
	// continues asks for another run at once, and stalled says that such runs get nowhere.
	continues, stalled bool
	// forget says that the environment is withdrawn, and its record is to be deleted.
	forget bool
}

// nextRecord returns the record to store after a plan was carried out. It is a pure function.
func nextRecord(p *plan, end ending) conclusion {
	next := conclusion{record: p.record, leftOver: p.leftOver}
	record := &next.record
	record.Sinks, record.SavedSchemas = maps.Clone(record.Sinks), end.savedSchemas
	advanced := end.superseded || end.stoppedReading && end.savedMore
	for _, call := range end.calls {
		configured := p.policy.sinks[call.index]
		record.Sinks[configured.name] = nextSink(record.Sinks[configured.name], &call, p.contentFor(configured))
		advanced = advanced || call.advanced()
	}
	if end.stoppedReading && p.request.AllowMassDeletion { // only the continuation will see the loss
		next.leftOver = &state.Request{AllowMassDeletion: true}
		if p.leftOver != nil {
			next.leftOver.Replay = p.leftOver.Replay
		}
	}

	record.Stalls++
	if !end.unfinished() || advanced {
		record.Stalls = 0
	}
	next.stalled = record.Stalls >= maxStalls
	next.continues = end.unfinished() && !next.stalled

	// The deployment may have sinks that a sync sharing its state has not, and is then left to finish.
	allSinks := len(record.Sinks) == len(p.policy.sinks) || !p.policy.bySync
	anyDue := slices.ContainsFunc(p.policy.sinks, func(s sinkPolicy) bool { return record.Sinks[s.name].Due })
	next.forget = p.intent == withdraw && allSinks && !anyDue
	return next
}

// nextSink returns a sink's part of the record after a call that gave it the content.
func nextSink(s state.Sink, call *callResult, content string) state.Sink {
	finished := call.finished()
	s.PendingInvocations = slices.DeleteFunc(slices.Clone(s.PendingInvocations), func(inv dataform.Invocation) bool {
		return slices.Contains(call.Recorded, inv.ID) || slices.Contains(call.expired, inv.ID)
	})
	s.Due, s.HasCheckpoint = !finished || call.hasMoreInvocations, call.hasCheckpoint
	if finished {
		s.Content, s.Revisit = content, call.Revisit
	}
	switch {
	case finished || call.Checkpoint != nil: // a checkpoint says how far a repair has come
		s.Repair = false
	case call.Status == sink.Failed: // it may have written anything
		s.Repair = true
	}
	s.SkipReason = clip(call.SkipReason, maxName)
	if finished || len(call.Gaps) > 0 {
		s.Gaps = summarizeGaps(call.Gaps)
	}
	if finished || call.Statements != nil {
		s.Statements = call.Statements
	}
	return s
}

// stallError names what keeps running out of time.
func stallError(p *plan, end ending) error {
	slow := []string{}
	if end.stoppedReading {
		slow = append(slow, "reading the release")
	}
	for _, call := range end.calls {
		if call.Status == sink.Unfinished {
			slow = append(slow, p.policy.sinks[call.index].name)
		}
	}
	return fmt.Errorf("%s: runs keep ending at the deadline with nothing done: raise the deadline, "+
		"or the rate limits (%w)", strings.Join(slow, ", "), errclass.ErrSetup)
}
