package handlers

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/dflineage/dflineage/internal/errclass"
)

// A run's time is shared out in percent of its budget.
const (
	softStopPercent = 80 // no more work is started
	hardStopPercent = 95 // work under way is cancelled
	// minSinkPercent is the least that sinks get, even if reading took until the soft stop.
	minSinkPercent = 10
)

const (
	// noDeadline is the budget of a run that may take as long as it needs.
	noDeadline time.Duration = 0
	// cleanUpTime bounds saving progress and reporting, which go on after a cancellation.
	cleanUpTime = 20 * time.Second
	// maxInvocationsTime bounds reading invocations, which the live release waits for.
	maxInvocationsTime = 20 * time.Second
	// A run that a newer release waits for gives its sinks minTurn to work, and then timeToStop to return.
	minTurn, timeToStop = 20 * time.Second, 20 * time.Second
)

var errOutOfTime = fmt.Errorf("the deadline came first (%w)", errclass.ErrSetup)

// after returns when a share of the budget is spent.
func (r *run) after(percent time.Duration) time.Time {
	return r.report.Started.Add(r.budget * percent / 100)
}

// past reports whether a share of the budget is spent.
func (r *run) past(percent time.Duration) bool {
	return r.budget != noDeadline && time.Now().After(r.after(percent))
}

// stopBy returns when sinks that are called now are to start no more work, or zero for never.
func (r *run) stopBy() time.Time {
	if r.budget == noDeadline {
		return time.Time{}
	}
	earliest := time.Now().Add(r.budget * minSinkPercent / 100)
	if softStop := r.after(softStopPercent); softStop.After(earliest) {
		return softStop
	}
	return earliest
}

// outOfTime reports whether an error only calls for a continuation. A dry run has none, as it saves nothing.
func (r *run) outOfTime(ctx context.Context, err error) bool {
	if err == nil || r.report.DryRun {
		return false
	}
	// A rate limiter gives up just before the deadline, if the turn that it waits for would come after.
	noTurn := errors.Is(err, context.DeadlineExceeded) && r.past(softStopPercent)
	return noTurn || errors.Is(err, errOutOfTime) || errors.Is(context.Cause(ctx), errOutOfTime)
}

// afterwards returns a context for what must be done even if ctx has ended.
func afterwards(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), cleanUpTime)
}
