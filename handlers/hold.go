package handlers

import (
	"fmt"
	"slices"
	"time"

	"github.com/dflineage/dflineage/internal/errclass"
	"github.com/dflineage/dflineage/internal/state"
	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/dataform"
)

// DeletionsHeld is the gap of an environment whose mass deletion waits to be confirmed.
const DeletionsHeld lineage.Reason = "DELETIONS_HELD"

// minMassDeletion is the fewest tables whose loss is doubted, so that small projects can be reworked freely.
const minMassDeletion = 5

// isMassDeletion reports whether a loss is more likely a mistake than a change.
func isMassDeletion(loss state.Loss) bool {
	return loss.AllActions || loss.Tables >= minMassDeletion && 2*loss.Tables > loss.Of
}

func describeLoss(loss state.Loss) string {
	if loss.AllActions {
		return "every action of the environment"
	}
	return fmt.Sprintf("%d of the environment's %d tables", loss.Tables, loss.Of)
}

// planHold begins, keeps or ends the hold on a release's deletions. The record still has the last release.
func (p *plan) planHold() {
	pol, hold, read, loss := &p.policy, &p.record.Hold, p.seen.release, p.seen.loss
	begins := false
	if read != nil && !read.HasErrors && read.Content != p.record.Release.Content {
		// A release that loses more than the held one starts the wait again, so that no deletion goes out early.
		begins = hold.IsZero() || loss.Tables > hold.Tables || loss.AllActions && !hold.AllActions
		switch {
		case !isMassDeletion(loss):
			*hold = state.Hold{}
		case begins:
			*hold = state.Hold{Since: pol.now, Loss: loss}
		default:
			hold.Loss = loss
		}
	}
	expired := pol.reached(hold.Since.Add(pol.DeletionHold))
	switch {
	case p.request.AllowMassDeletion || hold.IsZero():
		*hold = state.Hold{}
	case pol.bySync && pol.fromFiles && read != nil && (begins || !expired):
		p.refusal = fmt.Errorf("%w: the graph would withdraw %s, so nothing was written: "+
			"check that it is the right file for this environment, and if it is, pass --allow-mass-deletion",
			errclass.ErrInvalid, describeLoss(hold.Loss))
	case expired:
		*hold = state.Hold{}
	}
	// Without a record, nothing tells how much an empty release loses. The state may have been lost while
	// a sink still has the environment's rows, so these stay.
	unmeasured := read != nil && read.Counts.Actions == 0 && p.record.Release.Content == ""
	p.holdDeletions = !hold.IsZero() || unmeasured && !p.request.AllowMassDeletion
}

// invocationsToSend returns the pending invocations that a sink can be given now. While deletions are held, those
// of other compilations wait: a sink drops the executions of actions that the live release lacks, and a rollback
// may yet bring these actions back.
func (p *plan) invocationsToSend(sinkName string) []dataform.Invocation {
	pending := slices.Clone(p.record.Sinks[sinkName].PendingInvocations)
	return slices.DeleteFunc(pending, func(inv dataform.Invocation) bool {
		return !p.record.Hold.IsZero() && inv.CompilationID != p.seen.compilation
	})
}

// holdsWithdrawal reports whether a deleted environment is still given time to come back, and notes since when.
func (p *plan) holdsWithdrawal() bool {
	if p.request.AllowMassDeletion || p.record.Release.Content == withdrawnContent {
		return false
	}
	if p.record.MissingSince.IsZero() {
		p.record.MissingSince = p.policy.now
	}
	return !p.policy.reached(p.record.MissingSince.Add(p.policy.DeletionHold))
}

// Hold is a mass deletion that waits for Until, or for a replay that allows it.
type Hold struct {
	state.Hold
	Until time.Time `json:"until"`
	// Deleted says that the environment itself is gone.
	Deleted bool `json:"deleted,omitempty"`
}

// hold returns the plan's hold for the report, or nil.
func (p *plan) hold() *Hold {
	hold := &Hold{Hold: p.record.Hold}
	if p.intent == holdWithdrawal {
		hold.Hold = state.Hold{Since: p.record.MissingSince, Loss: state.Loss{AllActions: true}}
		hold.Deleted = true
	} else if p.intent != publish || hold.IsZero() {
		return nil
	}
	hold.Until = hold.Since.Add(p.policy.DeletionHold)
	return hold
}

func (h *Hold) detail() string {
	what := "the release would withdraw " + describeLoss(h.Loss)
	if h.Deleted {
		what = "the environment was deleted"
	}
	return fmt.Sprintf("%s: deletions are held until %s, or a replay with --allow-mass-deletion",
		what, h.Until.Format(time.RFC3339))
}
