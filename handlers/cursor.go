package handlers

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dflineage/dflineage/internal/state"
	"github.com/dflineage/dflineage/lineage/dataform"
)

const (
	// listingLag is how late an invocation may show in a list, behind one created after it.
	listingLag = 10 * time.Minute
	// A cursor stops waiting for an invocation that has run for this long, or that this many have overtaken.
	longestInvocation = 72 * time.Hour
	maxSeen           = 1000
)

// created returns the Unix time that an invocation's id starts with, and whether it has one. Only such ids are
// listed in order of time.
func created(id string) (at time.Time, ordered bool) {
	digits, _, _ := strings.Cut(id, "-")
	seconds, err := strconv.ParseInt(digits, 10, 64)
	return time.Unix(seconds, 0).UTC(), err == nil && len(digits) == 10
}

// A scan is what a repository's invocations show beyond a cursor.
type scan struct {
	// finished holds those that are new or replayed, newest first.
	finished []dataform.Invocation
	cursor   state.Cursor
	// exhausted says that there were more than the limit. The cursor passes over them.
	exhausted bool
	// refused says why some were left out: it could not be told whose they are.
	refused []error
}

// A recentInvocation is one that was created at or after a cursor's floor.
type recentInvocation struct {
	id      string
	created time.Time
	running bool
}

// scanInvocations reads a list back to the cursor's floor, or to the start of the replay if that is earlier.
func scanInvocations(list invocations, cursor state.Cursor, replay state.Window, limit int) (scan, error) {
	var (
		s      scan
		recent []recentInvocation
	)
	for inv, err := range list {
		if err != nil {
			return scan{}, fmt.Errorf("listing invocations: %w", err)
		}
		at, ordered := created(inv.ID)
		if !ordered {
			at = inv.Start
		}
		old, running := at.Before(cursor.Floor), inv.State == ""
		replayIsRead := replay.IsZero() || at.Before(replay.Since) || s.exhausted
		if ordered && old && replayIsRead {
			break
		}
		if !old {
			recent = append(recent, recentInvocation{inv.ID, at, running})
		}
		known := old || slices.Contains(cursor.Seen, inv.ID)
		if running || known && !replay.Contains(at) {
			continue
		}
		if len(s.finished) < limit {
			s.finished = append(s.finished, inv)
		} else {
			s.exhausted = true
		}
	}
	s.cursor = nextCursor(cursor.Floor, recent)
	return s, nil
}

// nextCursor returns the cursor that knows every finished recent invocation, and waits for those that still run.
// It does not look at the clock, so that the same list gives the same cursor and nothing to write.
func nextCursor(floor time.Time, recent []recentInvocation) state.Cursor {
	cursor := state.Cursor{Floor: floor}
	if len(recent) == 0 {
		return cursor
	}
	slices.SortStableFunc(recent, func(a, b recentInvocation) int { return b.created.Compare(a.created) })
	newest := recent[0].created
	settled := newest.Add(-listingLag)
	for _, inv := range recent[:min(len(recent), maxSeen)] {
		if inv.running && inv.created.Before(settled) && newest.Sub(inv.created) < longestInvocation {
			settled = inv.created
		}
	}
	if settled.After(floor) {
		cursor.Floor = settled
	}
	for _, inv := range recent {
		if !inv.running && !inv.created.Before(cursor.Floor) {
			cursor.Seen = append(cursor.Seen, inv.id)
		}
	}
	return cursor
}
