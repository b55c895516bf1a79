package handlers

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/dflineage/dflineage/internal/errclass"
	"github.com/dflineage/dflineage/internal/sink"
	"github.com/dflineage/dflineage/internal/state"
	"github.com/dflineage/dflineage/lineage"
)

// These keep a report to a small part of what a message can hold.
const (
	gapsPerReason = 5
	writesPerKind = 20
	writesPerSink = 200
	maxName       = 300 // bytes
	maxError      = 2000
)

func (h *Handlers) newReport(trigger Trigger) *Report {
	return &Report{
		FormatVersion:   ReportVersion,
		Deployment:      h.config.Deployment,
		Trigger:         trigger,
		Started:         time.Now().UTC(),
		Timings:         map[string]int64{},
		GapsByReason:    map[lineage.Reason]int{},
		QueryStatements: json.RawMessage(`{"byVerdict":{},"notPostedByGap":{}}`),
	}
}

// fail adds a fault. One transient fault is enough to have the message come again.
func (r *Report) fail(err error) {
	r.err = errors.Join(r.err, err)
	r.Outcome, r.Retry = Failed, r.Retry || errclass.Retryable(err)
	r.Error = clip(strings.ReplaceAll(r.err.Error(), "\n", "; "), maxError)
}

// failWithGap adds a fault, unless it is nil, and the gap that stands for it if the source caused it.
func (r *Report) failWithGap(err error) {
	if err == nil {
		return
	}
	r.fail(err)
	switch {
	case errors.Is(err, errclass.ErrDenied):
		r.gap(lineage.AccessDenied, err.Error())
	case errors.Is(err, errclass.ErrNotFound):
		r.gap(lineage.ResourceUnavailable, err.Error())
	}
}

func (r *Report) gap(reason lineage.Reason, detail string) {
	r.addGaps(summarizeGaps([]lineage.Gap{{Reason: reason, Detail: detail}}))
}

func (r *Report) addGaps(gaps state.Gaps) {
	for reason, n := range gaps.ByReason {
		r.GapsByReason[reason] += n
	}
	r.Gaps = append(r.Gaps, gaps.Examples...)
}

// summarizeGaps counts gaps, and keeps a few short examples of each reason.
func summarizeGaps(gaps []lineage.Gap) state.Gaps {
	sum := state.Gaps{ByReason: map[lineage.Reason]int{}}
	for _, gap := range gaps {
		sum.ByReason[gap.Reason]++
		if sum.ByReason[gap.Reason] <= gapsPerReason {
			gap.Action, gap.Subject = clip(gap.Action, maxName), clip(gap.Subject, maxName)
			gap.Detail = clip(gap.Detail, 2*maxName)
			sum.Examples = append(sum.Examples, gap)
		}
	}
	return sum
}

// addRefusals adds a gap for each invocation or compilation that Dataform would not show.
func (r *Report) addRefusals(refusals []error) {
	var gaps []lineage.Gap
	for _, err := range refusals {
		gaps = append(gaps, lineage.Gap{Reason: lineage.AccessDenied, Detail: err.Error()})
	}
	r.addGaps(summarizeGaps(gaps))
}

// describe adds what a plan found, and what the record says of the release, so that a run
// that did nothing reports it too.
func (r *Report) describe(p *plan, record state.Record) {
	if r.Hold = p.hold(); r.Hold != nil {
		r.gap(DeletionsHeld, r.Hold.detail())
	}
	switch release := &record.Release; {
	case p.intent == ignore:
		r.gap(lineage.ResourceUnavailable, "Dataform has no such release configuration")
	case p.intent == awaitRelease:
		r.gap(lineage.NoCompilationResult, "nothing has been released, or invoked from the branch, yet")
	case p.intent == publish && release.Compilation.ID == p.seen.compilation:
		r.Commit, r.Lineage, r.Incomplete = release.Compilation.Commit, release.Counts, release.Incomplete
		r.addGaps(release.Gaps)
		for i := range r.Sinks {
			s := record.Sinks[r.Sinks[i].Name]
			r.addGaps(s.Gaps)
			r.Sinks[i].SkipReason = s.SkipReason
			if s.Statements != nil {
				r.QueryStatements = s.Statements
			}
		}
	}
	r.addRefusals(p.seen.invocations.refused)
	if p.droppedInvocations {
		r.gap(lineage.RunBudgetExhausted,
			"older invocations were passed over: raise maxInvocationsPerRepository, or replay their time in parts")
	}
}

// addCall adds what came of a sink's call.
func (r *Report) addCall(call *callResult, took time.Duration) {
	r.addWrites(call.index, call.Changes)
	s := &r.Sinks[call.index]
	r.Timings[s.Name] = took.Milliseconds()
	switch {
	case call.Status == sink.Failed:
		s.Outcome, s.Error = Failed, clip(call.Err.Error(), maxError)
		r.fail(fmt.Errorf("%s: %w", s.Name, call.Err))
	case call.SkipReason != "":
		s.Outcome = Skipped
	case r.DryRun:
		s.Outcome = Planned
	case call.wantsContinuation():
		s.Outcome = Continued
	default:
		s.Outcome = Succeeded
	}
}

// setOutcome sums up a run that has not failed.
func (r *Report) setOutcome(p *plan, unfinished bool) {
	worked := slices.ContainsFunc(r.Sinks, SinkReport.worked)
	switch {
	case p.intent == ignore && r.Trigger.namedByPerson():
		r.fail(fmt.Errorf("environment %s: %w: there is no such release configuration",
			r.Environment, errclass.ErrNotFound))
	case p.intent != publish && p.intent != withdraw:
		r.Outcome = Skipped
	case r.DryRun && worked:
		r.Outcome = Planned
	case unfinished:
		r.Outcome = Continued
	case p.intent == withdraw:
		r.Outcome = Withdrawn
	case worked:
		r.Outcome = Succeeded
	}
}

// addWrites counts changes for the sink at an index.
func (r *Report) addWrites(index int, writes []sink.Change) {
	s := &r.Sinks[index]
	if s.ByKind == nil {
		s.ByKind = map[string]Changes{}
	}
	for _, write := range writes {
		s.ByKind[write.Kind] = s.ByKind[write.Kind].plus(write.Verb)
		s.Changes, r.Changes = s.Changes.plus(write.Verb), r.Changes.plus(write.Verb)
	}
	s.Writes = append(s.Writes, writes...)
}

// worked reports whether the sink was called, and did more than skip.
func (s SinkReport) worked() bool {
	return s.Outcome != Unchanged && (s.Outcome != Skipped || s.Changes != Changes{})
}

func (c Changes) plus(verb sink.Verb) Changes {
	switch verb {
	case sink.Create:
		c.Created++
	case sink.Update:
		c.Updated++
	case sink.Delete:
		c.Deleted++
	}
	return c
}

// mergeEarlier makes the report account for the run before it as well, which may be nil.
func (r *Report) mergeEarlier(before *Report) *Report {
	if before == nil {
		return r
	}
	r.Started = before.Started
	r.Invocations += before.Invocations
	for step, ms := range before.Timings {
		r.Timings[step] += ms
	}
	r.Timings["total"] = time.Since(r.Started).Milliseconds()
	r.Diff, r.Findings = cmp.Or(r.Diff, before.Diff), cmp.Or(r.Findings, before.Findings)
	for i, earlier := range before.Sinks {
		r.addWrites(i, earlier.Writes)
		if r.Sinks[i].Outcome == Unchanged {
			r.Sinks[i].Outcome = earlier.Outcome
		}
	}
	if r.Outcome == Unchanged && before.Outcome != Pending {
		r.Outcome = Succeeded
	}
	return r
}

// trim caps the lists of writes.
func (r *Report) trim() {
	for i := range r.Sinks {
		var kept []sink.Change
		count := map[sink.Change]int{}
		for _, write := range r.Sinks[i].Writes {
			kind := sink.Change{Verb: write.Verb, Kind: write.Kind}
			count[kind]++
			if count[kind] <= writesPerKind && len(kept) < writesPerSink {
				write.Name = clip(write.Name, maxName)
				kept = append(kept, write)
			}
		}
		r.Sinks[i].Writes = slices.Clip(kept)
	}
}

func (r *Report) log(ctx context.Context, log *slog.Logger) {
	level := slog.LevelInfo
	attrs := []slog.Attr{slog.String("outcome", string(r.Outcome))}
	for _, attr := range [...]slog.Attr{
		slog.String("environment", r.Environment), slog.String("scope", r.Scope),
		slog.String("trigger", string(r.Trigger)),
		slog.String("compilation", r.Compilation), slog.String("error", r.Error),
	} {
		if attr.Value.String() != "" {
			attrs = append(attrs, attr)
		}
	}
	switch {
	case r.Outcome == Failed:
		level = slog.LevelError
		attrs = append(attrs, slog.Bool("retry", r.Retry))
	case r.Outcome == Skipped || r.Incomplete || r.Hold != nil:
		level = slog.LevelWarn
	}
	if r.Diff != nil {
		attrs = append(attrs, slog.String("impact", string(r.Diff.Level)))
	}
	if r.Hold != nil {
		attrs = append(attrs, slog.Bool("deletionsHeld", true))
	}
	attrs = append(attrs, slog.Int("changes", r.Changes.Total()),
		slog.Int64("milliseconds", r.Timings["total"]))
	log.LogAttrs(ctx, level, "run ended", attrs...)
}

func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}
