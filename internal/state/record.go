package state

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/dataform"
)

// Record is what is known of an environment between runs. Its size does not grow with the project's.
type Record struct {
	// Release describes the release that was read last.
	Release Summary `json:"release,omitzero"`
	// Hold is set while that release's deletions are held.
	Hold Hold `json:"hold,omitzero"`
	// MissingSince is when the environment was found deleted, while its withdrawal is held.
	MissingSince time.Time `json:"missingSince,omitzero"`
	Cursor       Cursor    `json:"invocations,omitzero"`
	Branch       Branch    `json:"branch,omitzero"`
	// FullPass is when all sinks were last asked to repair.
	FullPass time.Time `json:"fullPass,omitzero"`
	// SavedSchemas names the compilation whose schemas are kept for a continuation.
	SavedSchemas string `json:"savedSchemas,omitempty"`
	// Stalls counts the runs in a row that ran out of time with nothing done.
	Stalls int             `json:"stalls,omitempty"`
	Sinks  map[string]Sink `json:"sinks,omitempty"`
	// Joined is what the environment's group was last told of it.
	Joined Membership `json:"joined,omitzero"`
}

// Membership is an environment's part in a group's joined snapshot.
type Membership struct {
	Group string `json:"group"`
	// Content is the release's, and Held says that the snapshot also shows what that lacks.
	Content string `json:"content,omitempty"`
	Held    bool   `json:"held,omitempty"`
}

// Summary describes a release as it was read and analyzed.
type Summary struct {
	Compilation dataform.Compilation `json:"compilation"`
	// Content is a hash of the graph, the schemas and the program's version.
	Content   string `json:"content"`
	Version   string `json:"version,omitempty"`
	FromFiles bool   `json:"fromFiles,omitempty"`
	// Incomplete marks compilation errors or unreadable metadata, and HasErrors the first.
	Incomplete bool `json:"incomplete,omitempty"`
	HasErrors  bool `json:"hasErrors,omitempty"`
	// Reread is when to read it all again, if some metadata was unreadable.
	Reread time.Time `json:"reread,omitzero"`
	// Unreadable holds a few of the tables that could not be read, to try cheaply again.
	Unreadable []string `json:"unreadable,omitempty"`
	// LostSchemas counts the tables that were analyzed with the schema that they last had.
	LostSchemas int    `json:"lostSchemas,omitempty"`
	Counts      Counts `json:"counts"`
	Gaps        Gaps   `json:"gaps,omitzero"`
}

// Hold is a mass deletion that waits to be confirmed, by a person or by the passing of time.
type Hold struct {
	Since time.Time `json:"since"`
	Loss
}

// IsZero reports whether nothing is held.
func (h Hold) IsZero() bool { return h.Since.IsZero() }

// Loss is how much of an environment a release would withdraw.
type Loss struct {
	// Of is how many tables the last release whose deletions went through built, and Tables how many of them are
	// gone.
	Tables int `json:"tables"`
	Of     int `json:"of"`
	// AllActions says that none of that release's actions is left.
	AllActions bool `json:"allActions,omitempty"`
}

// Counts is the size of a release's lineage.
type Counts struct {
	Actions     int `json:"actions"`
	Tables      int `json:"tables"`
	TableFlows  int `json:"tableFlows"`
	ColumnFlows int `json:"columnFlows"`
	RowFlows    int `json:"rowFlows"`
}

// Gaps counts gaps, and keeps a few of each reason.
type Gaps struct {
	ByReason map[lineage.Reason]int `json:"byReason,omitempty"`
	Examples []lineage.Gap          `json:"examples,omitempty"`
}

// Cursor tells new invocations from known ones, though they finish out of order:
// those created before Floor are known, and so are those in Seen.
type Cursor struct {
	Floor time.Time `json:"floor"`
	Seen  []string  `json:"seen,omitempty"`
}

// Equal reports whether both know the same invocations.
func (c Cursor) Equal(other Cursor) bool {
	return c.Floor.Equal(other.Floor) && slices.Equal(c.Seen, other.Seen)
}

// Branch is the live compilation of an environment that follows a git branch, as of an invocation.
type Branch struct {
	Name        string `json:"name"`
	Compilation string `json:"compilation,omitempty"`
	AsOf        string `json:"asOf,omitempty"`
}

// Sink is how far one sink has come. Its JSON names are a stored format, and so differ from some names in Go.
type Sink struct {
	// Settings and Content are hashes of what it was last given.
	Settings string `json:"settings"`
	Content  string `json:"content,omitempty"`
	// Due says that it has work, whatever else changes, and Repair that it must check its destination.
	Due     bool      `json:"due,omitempty"`
	Repair  bool      `json:"repair,omitempty"`
	Revisit time.Time `json:"revisit,omitzero"`
	// HasCheckpoint says that an object beside the entry holds its checkpoint.
	HasCheckpoint bool `json:"hasMemory,omitempty"`
	// PendingInvocations are those that it has not recorded, oldest first.
	PendingInvocations []dataform.Invocation `json:"owed,omitempty"`

	// What it last said, for the reports of runs that do not call it.
	SkipReason string          `json:"skipped,omitempty"`
	Gaps       Gaps            `json:"gaps,omitzero"`
	Statements json.RawMessage `json:"bucket,omitempty"`
}

// Request is what a piece of work asks for beyond a look at what has changed.
type Request struct {
	Force bool `json:"force,omitempty"`
	// AllowMassDeletion ends a hold.
	AllowMassDeletion bool `json:"allowMassDeletion,omitempty"`
	// Compilation is the one that was live when the request was made.
	Compilation string `json:"compilation,omitempty"`
	// Replay is when the invocations to record again were created.
	Replay Window `json:"replay,omitzero"`
}

// Window is the time from Since up to Until. The zero value is empty.
type Window struct {
	Since time.Time `json:"since"`
	Until time.Time `json:"until"`
}

// IsZero reports whether the window is empty.
func (w Window) IsZero() bool { return w.Until.IsZero() }

// Contains reports whether a time is in the window.
func (w Window) Contains(t time.Time) bool { return !t.Before(w.Since) && t.Before(w.Until) }

// span returns the shortest window that holds both.
func (w Window) span(other Window) Window {
	switch {
	case w.IsZero():
		return other
	case other.IsZero():
		return w
	}
	if other.Since.Before(w.Since) {
		w.Since = other.Since
	}
	if other.Until.After(w.Until) {
		w.Until = other.Until
	}
	return w
}

// merge returns a request that covers both. The other is the later one, and may be nil.
func (r Request) merge(other *Request) Request {
	if other == nil {
		return r
	}
	r.Force = r.Force || other.Force
	r.AllowMassDeletion = r.AllowMassDeletion || other.AllowMassDeletion
	r.Compilation = cmp.Or(other.Compilation, r.Compilation)
	r.Replay = r.Replay.span(other.Replay)
	return r
}
