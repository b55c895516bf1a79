package handlers

import (
	"encoding/json"
	"strconv"
	"time"

	"github.com/dflineage/dflineage/internal/sink"
	"github.com/dflineage/dflineage/internal/state"
	"github.com/dflineage/dflineage/lineage"
)

// ReportVersion is the version of [Report] as JSON.
const ReportVersion = 1

// Outcome is how a run, or one sink's part of it, ended.
type Outcome string

// The outcomes.
const (
	Succeeded Outcome = "succeeded"
	Unchanged Outcome = "unchanged" // there was nothing to do
	Planned   Outcome = "planned"   // a dry run found work
	Continued Outcome = "continued" // time ran out, and the rest is queued
	Pending   Outcome = "pending"   // another run holds the lease, and will queue this work
	Withdrawn Outcome = "withdrawn" // the environment was deleted, and so is what it published
	Skipped   Outcome = "skipped"   // there is nothing to publish; a gap or a skipReason says why
	Failed    Outcome = "failed"
)

// Report is the account of one run. It holds no SQL and no secret, and its lists are capped.
type Report struct {
	FormatVersion int    `json:"formatVersion"`
	Deployment    string `json:"deployment"`
	// Environment is empty where Dispatch did not get as far as one. Scope then says how far.
	Environment string `json:"environment,omitempty"`
	Scope       string `json:"scope,omitempty"`
	// Group is set in the report of a joined snapshot that could not be rebuilt.
	Group       string    `json:"group,omitempty"`
	Compilation string    `json:"compilation,omitempty"`
	Commit      string    `json:"commit,omitempty"`
	Trigger     Trigger   `json:"trigger,omitempty"`
	Outcome     Outcome   `json:"outcome"`
	DryRun      bool      `json:"dryRun,omitempty"`
	Error       string    `json:"error,omitempty"`
	Retry       bool      `json:"retry,omitempty"` // the fault may pass, and the message comes again
	Started     time.Time `json:"started"`
	// Timings holds the milliseconds of each step that ran, and their total.
	Timings map[string]int64 `json:"timings"`

	Lineage state.Counts `json:"lineage"`
	// Incomplete says that the compilation has errors, or that some metadata could not be read.
	Incomplete bool `json:"incomplete,omitempty"`
	// Hold is set while deletions are held.
	Hold *Hold `json:"hold,omitempty"`
	// Invocations is how many finished invocations were given to sinks.
	Invocations     int                    `json:"invocations"`
	Changes         Changes                `json:"changes"`
	Sinks           []SinkReport           `json:"sinks,omitempty"`
	GapsByReason    map[lineage.Reason]int `json:"gapsByReason"`
	Gaps            []lineage.Gap          `json:"gaps,omitempty"` // a few of each reason
	QueryStatements json.RawMessage        `json:"queryStatements"`
	// Diff and Findings are set in the run that first publishes a release.
	Diff     *Diff     `json:"diff,omitempty"`
	Findings *Findings `json:"findings,omitempty"`

	err error
}

// Changes counts writes, or in a dry run the planned ones.
type Changes struct {
	Created int `json:"created"`
	Updated int `json:"updated"`
	Deleted int `json:"deleted"`
}

// Total returns how many there are.
func (c Changes) Total() int { return c.Created + c.Updated + c.Deleted }

// SinkReport is one sink's part of a run.
type SinkReport struct {
	Name       string             `json:"name"`
	Outcome    Outcome            `json:"outcome"`
	Error      string             `json:"error,omitempty"`
	SkipReason string             `json:"skipReason,omitempty"`
	Changes    Changes            `json:"changes"`
	ByKind     map[string]Changes `json:"changesByKind,omitempty"`
	// Writes lists the changes: a few of each kind, or all in a dry run of [Handlers.Sync].
	Writes []sink.Change `json:"writes,omitempty"`
}

// Attributes returns what a subscription can filter reports on.
func (r *Report) Attributes() map[string]string {
	attributes := map[string]string{
		"formatVersion": strconv.Itoa(r.FormatVersion),
		"deployment":    r.Deployment,
		"outcome":       string(r.Outcome),
		"dryRun":        strconv.FormatBool(r.DryRun),
	}
	if r.Hold != nil {
		attributes["deletionsHeld"] = "true"
	}
	if r.Diff != nil {
		attributes["impact"] = string(r.Diff.Level)
		if r.Diff.OtherRepositories != nil {
			attributes["otherRepositories"] = "true"
		}
		if r.Diff.FullRefresh != nil {
			attributes["fullRefresh"] = "true"
		}
	}
	if r.Findings != nil && r.Findings.NewLostTags > 0 {
		attributes["newLostTags"] = "true"
	}
	where, _ := parseScope(r.Environment + r.Scope) // a report of an unreadable event has neither
	for key, value := range map[string]string{
		"environment": r.Environment,
		"project":     where.Repository.Project,
		"location":    where.Repository.Location,
		"repository":  where.Repository.Name,
		"release":     where.Name,
		"group":       r.Group,
		"trigger":     string(r.Trigger),
	} {
		if value != "" {
			attributes[key] = value
		}
	}
	return attributes
}
