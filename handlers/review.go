package handlers

import (
	"context"

	"github.com/dflineage/dflineage/internal/sink"
	"github.com/dflineage/dflineage/internal/snapshot"
	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/diff"
	"github.com/dflineage/dflineage/lineage/lint"
)

// maxLostTags is how many lost policy tags a report names.
const maxLostTags = 20

// maxLostReads is how many readers in other repositories a report names.
const maxLostReads = 50

// Diff sums up how a release differs from the one before it.
type Diff struct {
	// From is the compilation before.
	From string `json:"from"`
	diff.Summary
	// OtherRepositories is set if readers in the environment's group lose a column, or could not be looked for.
	OtherRepositories *LostReads `json:"otherRepositories,omitempty"`
}

// LostReads counts the reads, by an action of a column, that a release leaves with nothing, and names the first few.
type LostReads struct {
	Count int                 `json:"count"`
	First []snapshot.LostRead `json:"first,omitempty"`
	Error string              `json:"error,omitempty"`
}

// Findings sums up what lint finds in a release. It holds names and counts alone.
type Findings struct {
	ByRule map[lint.Rule]int `json:"byRule"`
	// NewLostTags counts the columns that lose a policy tag and did not before, and LostTags names the first few.
	NewLostTags int       `json:"newLostTags"`
	LostTags    []LostTag `json:"lostTags,omitempty"`
}

// LostTag is a column with no policy tag that stores the value of a tagged one. Both are TABLE:COLUMN.
type LostTag struct {
	Column string `json:"column"`
	From   string `json:"from,omitempty"`
}

// reviewTask returns the work of telling what a new release changes and what is wrong with it.
// That runs beside the catalogs' sinks, and a fault in it never keeps them from publishing.
func (r *run) reviewTask(ctx context.Context) func() error {
	live, previous, isNew := &r.release.Release, r.release.previous, r.release.isNew
	r.release.previous = nil
	return func() error {
		if isNew {
			// The guard logs a panic, and the report then lacks that part.
			_ = guard(r.log, func() error { r.report.Diff = compare(previous, live); return nil })
			_ = guard(r.log, func() error { r.noteLostReads(ctx, previous, live); return nil })
			_ = guard(r.log, func() error { r.report.Findings = findings(previous, live); return nil })
		}
		previous = nil // so that its memory is free while the slower sinks work
		return nil
	}
}

// compare returns nil if there is no earlier release, or either has errors: what they hide would pass for removed.
func compare(previous *lineage.Snapshot, live *sink.Release) *Diff {
	if previous == nil || previous.Compilation.ID == live.Compilation.ID ||
		!live.Complete() || snapshot.HasErrors(&previous.Result) {
		return nil
	}
	summary := diff.Compare(&previous.Result, live.Lineage, diff.Options{}).Summary()
	return &Diff{From: previous.Compilation.ID, Summary: summary}
}

func (r *run) noteLostReads(ctx context.Context, previous *lineage.Snapshot, live *sink.Release) {
	group := snapshot.Group{Objects: r.opts.State, Name: r.config.groupOf(r.env)}
	if r.report.Diff == nil || group.Name == "" {
		return
	}
	reads, err := group.LostReads(ctx, previous, live.Lineage)
	if err == nil && len(reads) == 0 {
		return
	}
	lost := &LostReads{Count: len(reads)}
	for _, read := range reads[:min(len(reads), maxLostReads)] {
		read.Action, read.Column = clip(read.Action, maxName), clip(read.Column, maxName)
		lost.First = append(lost.First, read)
	}
	if err != nil {
		lost.Error = clip(err.Error(), maxError)
	}
	r.report.Diff.OtherRepositories = lost
}

func findings(previous *lineage.Snapshot, live *sink.Release) *Findings {
	all := lint.Check(live.Lineage)
	sum := &Findings{ByRule: lint.CountByRule(all)}
	if sum.ByRule[lint.PolicyTagLost] == 0 || previous != nil && !previous.Checked { // an older program knew no tags
		return sum
	}
	if previous != nil {
		all = lint.Added(lint.Check(&previous.Result), all)
	}
	for _, finding := range all {
		if finding.Rule != lint.PolicyTagLost {
			continue
		}
		if sum.NewLostTags++; sum.NewLostTags <= maxLostTags {
			column := lineage.Column{Table: finding.Table, Column: finding.Column}
			lost := LostTag{Column: clip(column.String(), maxName)}
			if len(finding.Path) > 0 {
				lost.From = clip(finding.Path[0].String(), maxName)
			}
			sum.LostTags = append(sum.LostTags, lost)
		}
	}
	return sum
}
