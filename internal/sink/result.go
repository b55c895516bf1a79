package sink

import (
	"encoding/json"
	"errors"
	"time"

	"github.com/dflineage/dflineage/lineage"
)

// Status is how a call of a sink ended.
type Status int

// The statuses.
const (
	// Done says that the destination shows the job.
	Done Status = iota
	// Skipped says that the sink left some or all of the job out, for its SkipReason, and
	// that this is no failure. As after Done, it is called again on a change or at Revisit.
	Skipped
	// Unfinished says that the sink stopped because [Job.ShouldStop] told it to. It is
	// called again at once. Several such calls in a row with nothing written are a failure.
	Unfinished
	// Blocked says that another environment holds the repository's lease. The sink is called
	// again at once, and however often that happens it is no failure: the holder is at work.
	Blocked
	// Failed says that Err kept the sink from finishing. The error's class decides on a retry.
	Failed
)

// The errors with which a sink's inner calls unwind, for [Result.End] to turn into a status.
var (
	ErrStopped = errors.New("asked to stop")
	ErrBusy    = errors.New("another run holds the lease")
)

// Result is what a sink did, or in a dry run would do. All of it counts whatever the
// status, so that progress is kept.
type Result struct {
	Status Status
	// Err is set if, and only if, the status is Failed.
	Err        error
	SkipReason string

	// Checkpoint replaces the job's, unless it is nil. It carries its own format version.
	Checkpoint json.RawMessage
	// Changes lists each write.
	Changes []Change
	Gaps    []lineage.Gap
	// Recorded holds the ids of the invocations that the sink does not need again.
	Recorded []string
	// Revisit asks for another call from this time on, even if nothing changes.
	Revisit time.Time
	// Statements is the queryStatements object of the run report, from a sink that posts SQL.
	Statements json.RawMessage
}

// End returns the result with the status that err stands for.
func (r Result) End(err error) Result {
	r.Err = nil
	switch {
	case errors.Is(err, ErrBusy):
		r.Status = Blocked
	case errors.Is(err, ErrStopped):
		r.Status = Unfinished
	case err != nil:
		r.Status, r.Err = Failed, err
	case r.SkipReason != "":
		r.Status = Skipped
	default:
		r.Status = Done
	}
	return r
}

// Verb is what happens to an object.
type Verb string

// The verbs of a change.
const (
	Create Verb = "create"
	Update Verb = "update"
	Delete Verb = "delete"
)

// Change is one write.
type Change struct {
	Verb Verb   `json:"verb"`
	Kind string `json:"kind"`
	Name string `json:"name"`
}
