package handlers

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/dflineage/dflineage/internal/state"
	"github.com/dflineage/dflineage/lineage/dataform"
)

// messageVersion is the newest version of a work or replay message. One that gives none has version 1.
const messageVersion = 1

// Work asks Reconcile to look at one environment. It is only a hint: what to do is read afresh.
type Work struct {
	FormatVersion int                  `json:"formatVersion,omitempty"`
	Environment   dataform.Environment `json:"environment,omitzero"`
	// Group is set in its place, to have that group's joined snapshot rebuilt if it is stale.
	Group string `json:"group,omitempty"`
	// Trigger is what led to the work, for the report.
	Trigger Trigger `json:"trigger,omitempty"`
	// Force reads everything again and has each sink repair, though nothing seems to have changed.
	Force  bool `json:"force,omitempty"`
	DryRun bool `json:"dryRun,omitempty"`
	// AllowMassDeletion lets held deletions through at once.
	AllowMassDeletion bool `json:"allowMassDeletion,omitempty"`
	// CheckSnapshot spends a request on finding out whether the snapshot's files are still there.
	CheckSnapshot bool `json:"checkSnapshot,omitempty"`
	// Since and Until give sinks the invocations created in between again, recorded or not.
	// Either may be left open. With neither, none is given again.
	Since time.Time `json:"since,omitzero"`
	Until time.Time `json:"until,omitzero"`
}

func (w *Work) request(now time.Time) state.Request {
	request := state.Request{Force: w.Force, AllowMassDeletion: w.AllowMassDeletion}
	if !w.Since.IsZero() || !w.Until.IsZero() {
		request.Replay = state.Window{Since: w.Since, Until: cmp.Or(w.Until, now)}
	}
	return request
}

// Trigger is what led to a piece of work.
type Trigger string

// The triggers.
const (
	ByTick         Trigger = "tick"
	ByRelease      Trigger = "release"
	ByCompilation  Trigger = "compilation"
	ByInvocation   Trigger = "invocation"
	ByReplay       Trigger = "replay"
	ByContinuation Trigger = "continuation"
	BySync         Trigger = "sync"
	// ByMember is that of a group's rebuild.
	ByMember Trigger = "member"
)

// namedByPerson reports whether someone named the environment, and so expects it to exist.
func (t Trigger) namedByPerson() bool { return t == BySync || t == ByReplay }

// Replay asks Dispatch to reconcile a project, a repository or an environment again.
// On the events topic it is the JSON of a [ReplayMessage].
type Replay struct {
	// Scope is PROJECT[/LOCATION[/REPOSITORY[/RELEASE]]].
	Scope  string    `json:"scope"`
	Force  bool      `json:"force,omitempty"`
	DryRun bool      `json:"dryRun,omitempty"`
	Since  time.Time `json:"since,omitzero"`
	Until  time.Time `json:"until,omitzero"`

	AllowMassDeletion bool `json:"allowMassDeletion,omitempty"`
}

// ReplayMessage is a replay as it is published: {"replay": {"scope": "acme-data"}}.
type ReplayMessage struct {
	FormatVersion int    `json:"formatVersion,omitempty"`
	Replay        Replay `json:"replay"`
}

// Validate says why Dispatch would refuse the replay.
func (r *Replay) Validate() error {
	if _, err := parseScope(r.Scope); err != nil {
		return err
	}
	if !r.Until.IsZero() && !r.Since.Before(r.Until) {
		return errors.New("the time window is empty: since is not before until")
	}
	return nil
}

func checkMessageVersion(version int) error {
	if version > messageVersion {
		return fmt.Errorf("the message has format version %d, and this dflineage knows only %d: upgrade it",
			version, messageVersion)
	}
	return nil
}
