package handlers

import (
	"io"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/dflineage/dflineage/internal/sink"
	"github.com/dflineage/dflineage/internal/state"
	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/dataform"
)

var noon = time.Date(2026, 12, 1, 12, 0, 0, 0, time.UTC)

// inputs are the arguments of decide.
type inputs struct {
	policy  policy
	record  state.Record
	seen    observation
	request state.Request
}

// upToDate is an environment whose two sinks both show the live release.
func upToDate() *inputs {
	return &inputs{
		policy: policy{Config: DefaultConfig(), now: noon, version: "1",
			sinks: []sinkPolicy{{"snapshot", "s", true}, {"catalog", "s", false}}},
		record: state.Record{
			Release:  state.Summary{Compilation: dataform.Compilation{ID: "c1"}, Content: "a", Version: "1"},
			FullPass: noon.Add(-time.Hour),
			Sinks: map[string]state.Sink{
				"snapshot": {Settings: "s", Content: "a/c1"}, "catalog": {Settings: "s", Content: "a"},
			},
		},
		seen: observation{stored: true, compilation: "c1"},
	}
}

func (in *inputs) decide() *plan { return decide(in.policy, in.record, in.seen, in.request) }

func (in *inputs) read(compilation, content string, loss state.Loss) {
	in.seen.compilation, in.seen.loss = compilation, loss
	in.seen.release = &state.Summary{Compilation: dataform.Compilation{ID: compilation}, Content: content, Version: "1"}
}

func (in *inputs) catalog(change func(*state.Sink)) {
	s := in.record.Sinks["catalog"]
	change(&s)
	in.record.Sinks["catalog"] = s
}

func (in *inputs) heldSince(ago time.Duration) {
	in.record.Hold = state.Hold{Since: noon.Add(-ago), Loss: state.Loss{Tables: 6, Of: 10}}
	in.record.Sinks = map[string]state.Sink{
		"snapshot": {Settings: "s", Content: "a/c1/held"}, "catalog": {Settings: "s", Content: "a/held"},
	}
}

// words sums up a plan. A sink that must repair has an exclamation mark.
func words(p *plan) string {
	if p.refusal != nil {
		return "refuse"
	}
	var all []string
	add := func(word string, applies bool) {
		if applies && word != "" {
			all = append(all, word)
		}
	}
	names := map[intent]string{awaitRelease: "await", ignore: "ignore", holdWithdrawal: "wait", withdraw: "withdraw"}
	add(names[p.intent], true)
	add("lease", p.needsLease(true))
	add("read", p.needsRelease)
	add("hold", p.holdDeletions)
	for _, i := range p.due() {
		name := p.policy.sinks[i].name
		add(name+map[bool]string{true: "!"}[p.record.Sinks[name].Repair], true)
	}
	add("leftover", p.leftOver != nil)
	return strings.Join(all, " ")
}

func TestDecide(t *testing.T) {
	const day = 24 * time.Hour
	mass := state.Loss{Tables: 6, Of: 10}
	missing := observation{stored: true, missing: true}
	for name, test := range map[string]struct {
		change func(*inputs)
		want   string
	}{
		"nothing new":        {func(*inputs) {}, ""},
		"a new compilation":  {func(in *inputs) { in.seen.compilation = "c2" }, "lease read"},
		"a new program":      {func(in *inputs) { in.policy.version = "2" }, "lease read"},
		"metadata is back":   {func(in *inputs) { in.seen.metadataIsBack = true }, "lease read"},
		"time to read again": {func(in *inputs) { in.record.Release.Reread = noon }, "lease read"},
		"files":              {func(in *inputs) { in.policy.fromFiles = true }, "lease read"},

		"the same, read":   {func(in *inputs) { in.read("c1", "a", state.Loss{}) }, ""},
		"the same content": {func(in *inputs) { in.read("c2", "a", state.Loss{}) }, "lease snapshot"},
		"new content":      {func(in *inputs) { in.read("c2", "b", state.Loss{}) }, "lease snapshot catalog"},

		"forced":          {func(in *inputs) { in.request.Force = true }, "lease read snapshot! catalog!"},
		"a full pass":     {func(in *inputs) { in.record.FullPass = noon.Add(-day) }, "lease read snapshot! catalog!"},
		"new settings":    {func(in *inputs) { in.policy.sinks[1].settings = "t" }, "lease read catalog!"},
		"a lost snapshot": {func(in *inputs) { in.seen.snapshotIsGone = true }, "lease read snapshot!"},
		"a sink is behind": {func(in *inputs) { in.catalog(func(s *state.Sink) { s.Due = true }) },
			"lease read catalog"},
		"a sink's revisit": {func(in *inputs) { in.catalog(func(s *state.Sink) { s.Revisit = noon }) },
			"lease read catalog"},
		"a later revisit": {func(in *inputs) { in.catalog(func(s *state.Sink) { s.Revisit = noon.Add(1) }) }, ""},
		"sync, and a gap": {func(in *inputs) {
			in.policy.bySync = true
			in.catalog(func(s *state.Sink) { s.Revisit, s.Gaps = noon.Add(1), summarizeGaps([]lineage.Gap{{}}) })
		}, "lease read catalog"},
		"an invocation": {func(in *inputs) { in.seen.invocations.finished = []dataform.Invocation{{ID: "1"}} },
			"lease read snapshot catalog"},
		"a replay that cannot be listed": {func(in *inputs) {
			in.request.Replay.Until, in.seen.invocationsErr = noon, io.EOF
		}, "leftover"},

		"a mass deletion": {func(in *inputs) { in.read("c2", "b", mass) }, "lease hold snapshot catalog"},
		"allowed": {func(in *inputs) { in.read("c2", "b", mass); in.request.AllowMassDeletion = true },
			"lease snapshot catalog"},
		"with holds off": {func(in *inputs) { in.read("c2", "b", mass); in.policy.DeletionHold = 0 },
			"lease snapshot catalog"},
		"hidden by errors": {func(in *inputs) { in.read("c2", "b", mass); in.seen.release.HasErrors = true },
			"lease snapshot catalog"},
		"by sync from a file": {func(in *inputs) {
			in.read("c2", "b", mass)
			in.policy.bySync, in.policy.fromFiles, in.policy.DeletionHold = true, true, 0
		}, "refuse"},
		"by sync from Dataform": {func(in *inputs) { in.read("c2", "b", mass); in.policy.bySync = true },
			"lease hold snapshot catalog"},
		"a hold that lasts": {func(in *inputs) { in.heldSince(day - 1) }, "hold"},
		"a hold that ends":  {func(in *inputs) { in.heldSince(day) }, "lease read snapshot catalog"},
		"a worse loss as it ends": {func(in *inputs) {
			in.heldSince(day)
			in.read("c2", "b", state.Loss{Tables: 7, Of: 10})
		}, "lease hold snapshot catalog"},

		"no release yet":     {func(in *inputs) { in.seen.compilation = "" }, "await"},
		"forced, no release": {func(in *inputs) { in.seen.compilation, in.request.Force = "", true }, "await leftover"},
		"never known":        {func(in *inputs) { in.seen = observation{missing: true} }, "ignore"},
		"missing from files": {func(in *inputs) { in.seen, in.policy.fromFiles = missing, true }, "ignore"},
		"just deleted":       {func(in *inputs) { in.seen = missing }, "wait lease"},
		"deleted lately":     {func(in *inputs) { in.seen, in.record.MissingSince = missing, noon.Add(1-day) }, "wait"},
		"back again":         {func(in *inputs) { in.record.MissingSince = noon }, "lease"},
		"deleted a day ago": {func(in *inputs) { in.seen, in.record.MissingSince = missing, noon.Add(-day) },
			"withdraw lease snapshot catalog"},
		"deleted, and allowed": {func(in *inputs) { in.seen, in.request.AllowMassDeletion = missing, true },
			"withdraw lease snapshot catalog"},
		"a branch that sync does not know": {func(in *inputs) {
			in.seen, in.policy.bySync, in.record.Branch.Name = missing, true, "main"
		}, "refuse"},
	} {
		in, same := upToDate(), upToDate()
		test.change(in)
		test.change(same)
		if got := words(in.decide()); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
		if diff := cmp.Diff(same.record, in.record); diff != "" {
			t.Errorf("%s: deciding changed its input:\n%s", name, diff)
		}
	}
}

func TestNextRecord(t *testing.T) {
	one, two := dataform.Invocation{ID: "1"}, dataform.Invocation{ID: "2"}
	both := []dataform.Invocation{one, two}
	status := func(s sink.Status) callResult { return callResult{Result: sink.Result{Status: s}} }
	behind := state.Sink{Content: "old", Due: true, PendingInvocations: both}
	for name, test := range map[string]struct {
		call       callResult
		superseded bool
		want       state.Sink
		// stalls counts on from two, so three ends the continuations.
		stalls    int
		continues bool
	}{
		"done": {
			call: callResult{Result: sink.Result{Recorded: []string{"1"}, Revisit: noon}, hasCheckpoint: true},
			want: state.Sink{Content: "a", Revisit: noon, HasCheckpoint: true, PendingInvocations: both[1:]},
		},
		"skipped": {
			call: callResult{Result: sink.Result{Status: sink.Skipped, SkipReason: "off"}, expired: []string{"2"}},
			want: state.Sink{Content: "a", SkipReason: "off", PendingInvocations: both[:1]},
		},
		"more invocations": {
			call: callResult{hasMoreInvocations: true},
			want: state.Sink{Content: "a", Due: true, PendingInvocations: both}, continues: true,
		},
		"unreadable invocations": {
			call: callResult{hasMoreInvocations: true, invocationsUnread: true},
			want: state.Sink{Content: "a", Due: true, PendingInvocations: both},
		},
		"unfinished, with writes": {
			call: callResult{Result: sink.Result{Status: sink.Unfinished, Changes: []sink.Change{{}}}},
			want: behind, continues: true,
		},
		"unfinished, with nothing": {call: status(sink.Unfinished), want: behind, stalls: 3},
		"superseded":               {call: status(sink.Unfinished), superseded: true, want: behind, continues: true},
		"blocked":                  {call: status(sink.Blocked), want: behind, continues: true},
		"failed, with a checkpoint": {
			call: callResult{Result: sink.Result{Status: sink.Failed, Checkpoint: []byte("1")}}, want: behind,
		},
		"failed, without": {
			call: status(sink.Failed),
			want: state.Sink{Content: "old", Due: true, Repair: true, PendingInvocations: both},
		},
	} {
		in := upToDate()
		in.record.Stalls, test.call.index = 2, 1
		in.catalog(func(s *state.Sink) { s.Content, s.PendingInvocations = "old", both })
		got := nextRecord(in.decide(), ending{calls: []callResult{test.call}, superseded: test.superseded})
		test.want.Settings = "s"
		if diff := cmp.Diff(test.want, got.record.Sinks["catalog"], cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
		if got.record.Stalls != test.stalls || got.stalled != (test.stalls == maxStalls) ||
			got.continues != test.continues || got.forget {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}
