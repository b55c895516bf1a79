package handlers

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/dflineage/dflineage/internal/errclass"
	"github.com/dflineage/dflineage/internal/state"
)

// A policy is all that a decision depends on, besides what is recorded, seen and asked.
type policy struct {
	Config
	now     time.Time
	version string
	sinks   []sinkPolicy
	// branch is set if the environment follows one.
	branch string
	// fromFiles says that the source reads files, whose schemas can change under the same compilation.
	fromFiles bool
	// bySync says that a person runs sync. Its settings may differ from the deployment's whose state it shares.
	bySync bool
}

// A sinkPolicy is a sink that is set up.
type sinkPolicy struct {
	name string
	// settings is a hash of what decides what the sink writes.
	settings      string
	keepsSnapshot bool
}

// reached reports whether a moment has come. The zero time never comes.
func (p *policy) reached(moment time.Time) bool { return !moment.IsZero() && !p.now.Before(moment) }

// An intent is what a plan does with an environment.
type intent int

const (
	publish        intent = iota // it has a live release
	awaitRelease                 // it exists, and has no release yet
	ignore                       // it does not exist, and nothing is to be withdrawn
	holdWithdrawal               // it was deleted lately, and may come back
	withdraw                     // it was deleted
)

// withdrawnContent stands in the record for the content of a deleted environment.
const withdrawnContent = "withdrawn"

// A plan is the work that an environment needs.
type plan struct {
	policy policy
	seen   observation
	intent intent
	// record is the stored one with the work marked in it: a sink that is to be called is Due.
	record state.Record
	// needsRelease says that the live release must be read, and the decision made again.
	needsRelease bool
	// mustRecord says that a hold begins or ends, or the kind of source changes, though no sink may be due.
	mustRecord bool
	// holdDeletions is passed on to the sinks.
	holdDeletions bool
	// droppedInvocations says that there were more new invocations than the settings allow.
	droppedInvocations bool
	// request is what was asked, and leftOver the part of it that stays pending for a later run.
	request  state.Request
	leftOver *state.Request
	// refusal is why nothing at all may be written.
	refusal error
}

// decide returns the work that an environment needs. It is a pure function.
func decide(pol policy, record state.Record, seen observation, request state.Request) *plan {
	p := &plan{policy: pol, seen: seen, request: request, record: record}
	p.record.Sinks = map[string]state.Sink{}
	maps.Copy(p.record.Sinks, record.Sinks)
	if !seen.missing {
		p.record.MissingSince = time.Time{}
		if !pol.fromFiles {
			p.record.Branch = seen.branch
		}
	}
	switch {
	case seen.missing:
		p.planMissing()
	case seen.compilation == "":
		p.intent = awaitRelease
	default:
		p.planRelease()
	}
	if request.Force && p.intent != publish && p.intent != withdraw { // for the day that it has a release again
		p.leftOver = &state.Request{Force: true, Replay: request.Replay}
	}
	p.mustRecord = p.record.Hold != record.Hold || !p.record.MissingSince.Equal(record.MissingSince) ||
		p.record.Release.FromFiles != record.Release.FromFiles
	return p
}

// planMissing decides whether an environment that the source lacks is to be withdrawn.
func (p *plan) planMissing() {
	pol, record := &p.policy, &p.record
	// An environment that was published from Dataform is not deleted because files lack it, nor the reverse.
	otherSource := record.Release.Content != "" && record.Release.FromFiles != pol.fromFiles
	switch {
	case !p.seen.stored || otherSource:
		p.intent = ignore
	case pol.bySync && pol.branch == "" && record.Branch.Name != "":
		p.refusal = fmt.Errorf("the environment follows the branch %s, which the setting branches must name (%w)",
			record.Branch.Name, errclass.ErrSetup)
	case p.holdsWithdrawal():
		p.intent = holdWithdrawal
	default:
		p.intent = withdraw
		record.Release = state.Summary{Content: withdrawnContent, FromFiles: pol.fromFiles}
		record.Hold, record.MissingSince = state.Hold{}, time.Time{}
		p.markSinks()
	}
}

// planRelease decides which sinks an environment with a live release needs called.
func (p *plan) planRelease() {
	pol, last := &p.policy, p.record.Release
	p.planHold()
	if p.seen.release != nil {
		p.record.Release = *p.seen.release
	}
	p.markSinks()
	p.queueInvocations()

	mayDiffer := pol.fromFiles || last.FromFiles || last.Compilation.ID != p.seen.compilation ||
		last.Version != pol.version || pol.reached(last.Reread) || p.seen.metadataIsBack
	p.needsRelease = p.seen.release == nil && (mayDiffer || len(p.due()) > 0)
}

// markSinks sets Due on each sink that has work, and Repair where it must check its destination.
func (p *plan) markSinks() {
	pol := &p.policy
	for _, configured := range pol.sinks {
		s := p.record.Sinks[configured.name]
		if s.Settings != configured.settings || configured.keepsSnapshot && p.seen.snapshotIsGone {
			s.Settings, s.Due, s.Repair = configured.settings, true, true
		}
		// Whoever runs sync again may just have mended the gap that the sink is waiting on.
		waitsOnGap := !s.Revisit.IsZero() && len(s.Gaps.ByReason) > 0
		s.Due = s.Due || s.Content != p.contentFor(configured) || pol.reached(s.Revisit) || waitsOnGap && pol.bySync
		p.record.Sinks[configured.name] = s
	}
	fullPassIsDue := pol.FullPassInterval > 0 && pol.now.Sub(p.record.FullPass) >= pol.FullPassInterval
	if p.request.Force || fullPassIsDue {
		p.record.FullPass, p.record.SavedSchemas = pol.now, ""
		for name, s := range p.record.Sinks { // also those that only another process has set up
			s.Due, s.Repair = true, true
			p.record.Sinks[name] = s
		}
	}
}

// queueInvocations adds the new and replayed invocations to each sink's pending ones.
func (p *plan) queueInvocations() {
	found := p.seen.invocations
	p.record.Cursor, p.droppedInvocations = found.cursor, found.exhausted
	if p.seen.invocationsErr != nil && !p.request.Replay.IsZero() {
		p.leftOver = &state.Request{Replay: p.request.Replay}
	}
	if len(found.finished) == 0 {
		return
	}
	p.record.SavedSchemas = ""            // an invocation may have changed them
	for name, s := range p.record.Sinks { // also those that only another process has set up
		pending, dropped := keepNewest(s.PendingInvocations, found.finished, p.policy.MaxInvocationsPerRepository)
		s.PendingInvocations, s.Due = pending, true
		p.record.Sinks[name] = s
		if dropped && slices.ContainsFunc(p.policy.sinks, func(c sinkPolicy) bool { return c.name == name }) {
			p.droppedInvocations = true
		}
	}
}

// contentFor returns what a sink must have been given to be up to date. Only the snapshot
// shows which of two equal compilations is live. The end of a hold is a change for all.
func (p *plan) contentFor(s sinkPolicy) string {
	content := p.record.Release.Content
	if s.keepsSnapshot {
		content += "/" + p.record.Release.Compilation.ID
	}
	if !p.record.Hold.IsZero() {
		content += "/held"
	}
	return content
}

// due returns the indexes of the sinks that have work.
func (p *plan) due() (indexes []int) {
	for i, s := range p.policy.sinks {
		if p.record.Sinks[s.name].Due && (p.intent == publish || p.intent == withdraw) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// needsLease reports whether there is anything to write. Unless the entry is idle, another run
// holds the lease, has died or is waiting, and the record may not be the whole truth.
func (p *plan) needsLease(idle bool) bool {
	return p.intent == withdraw || p.mustRecord || p.intent == publish && (p.needsRelease || len(p.due()) > 0 || !idle)
}
