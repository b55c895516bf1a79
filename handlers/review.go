package handlers

import (
	"github.com/dflineage/dflineage/internal/snapshot"
	"github.com/dflineage/dflineage/lineage/diff"
)

// reviewTask returns the work of telling what a new release changes. It runs beside the
// sinks, and a fault in it never keeps them from publishing.
func (r *run) reviewTask() func() error {
	live, previous := &r.release.Release, r.release.previous
	r.release.previous = nil // so that its memory is free while the slower sinks work
	review := func() error {
		defer func() { previous = nil }()
		// What errors hide would pass for removed.
		if previous != nil && previous.Compilation.ID != live.Compilation.ID &&
			live.Complete() && !snapshot.HasErrors(&previous.Result) {
			r.report.Diff = &Diff{previous.Compilation.ID, diff.Compare(&previous.Result, live.Lineage).Summary()}
		}
		return nil
	}
	return func() error {
		_ = guard(r.log, review) // which logs a panic
		return nil
	}
}
