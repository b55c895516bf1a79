package handlers

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/dflineage/dflineage/internal/errclass"
	"github.com/dflineage/dflineage/internal/state"
	"github.com/dflineage/dflineage/lineage/dataform"
)

// observe sets the run's view. It writes nothing.
func (r *run) observe(ctx context.Context, record state.Record, request state.Request) error {
	defer r.time("observe")()
	r.view = nil
	v := &view{record: record}
	v.record.Sinks = map[string]state.Sink{}
	maps.Copy(v.record.Sinks, record.Sinks)
	if err := r.findLive(ctx, v); err != nil {
		return err
	}
	r.report.Compilation = v.live
	switch v.status {
	case absent, unreleased:
		if request.Force { // for the day that it has a release again
			v.undone = &request
		}
		r.view = v
		return nil
	case deleted:
		v.record.Release = state.Release{Content: "withdrawn", FromFiles: r.opts.Files}
	}

	if err := r.enroll(v); err != nil {
		return err
	}
	interval := r.config.FullPassInterval
	fullPassIsDue := interval > 0 && r.now.Sub(record.FullPass) >= interval
	if request.Force || fullPassIsDue {
		v.record.FullPass, v.record.SavedSchemas = r.now, ""
		v.eachSink(func(_ string, s *state.Sink) { s.Due, s.Repair = true, true })
	}
	if v.status == released {
		r.takeInvocations(ctx, v, request.Replay)
		stale, err := r.isStale(ctx, v)
		if err != nil {
			return err
		}
		v.stale = stale
	}
	v.markBehind()
	r.view = v
	return nil
}

// findLive sets the view's status and its live compilation.
func (r *run) findLive(ctx context.Context, v *view) (err error) {
	if r.branch == "" {
		v.live, err = r.opts.Source.Live(ctx, r.env)
	} else {
		v.record.Branch, err = r.followBranch(ctx, v.record.Branch)
		v.live = v.record.Branch.Compilation
	}
	switch {
	case errors.Is(err, errclass.ErrNotFound):
		v.live = ""
		v.status, err = r.absentOrDeleted(ctx, &v.record)
		return err
	case err != nil:
		return fmt.Errorf("finding the live compilation: %w", err)
	case v.live == "":
		v.status = unreleased
	}
	if r.branch == "" && !r.opts.Files {
		v.record.Branch = state.Branch{} // it has a release configuration now
	}
	return nil
}

// absentOrDeleted decides whether an environment that was not found is to be withdrawn.
func (r *run) absentOrDeleted(ctx context.Context, record *state.Record) (status, error) {
	if err := r.confirmAbsence(ctx); err != nil {
		return absent, err
	}
	// Files have no say in the end of what came from Dataform, nor Dataform in the end of what came from files.
	otherSource := record.Release.Content != "" && record.Release.FromFiles != r.opts.Files
	switch {
	case !r.stored || otherSource:
		return absent, nil
	case r.report.Trigger == BySync && r.branch == "" && record.Branch.Name != "":
		return absent, fmt.Errorf("environment %s follows the branch %s, which the setting branches must name (%w)",
			r.env, record.Branch.Name, errclass.ErrSetup)
	}
	return deleted, nil
}

var errStillListed = errors.New("the environment is listed, but reading it says that it does not exist")

// confirmAbsence wants a complete list that lacks the environment, as a 404 can also mean a wrong project.
func (r *run) confirmAbsence(ctx context.Context) error {
	repo := r.env.Repository
	releases, err := r.opts.Source.Releases(ctx, repo)
	listed := r.branch != "" || slices.Contains(releases, r.env.Name)
	if errors.Is(err, errclass.ErrNotFound) {
		var repos []dataform.Repository
		repos, err = r.opts.Source.Repositories(ctx, repo.Project, repo.Location)
		listed = slices.ContainsFunc(repos, func(other dataform.Repository) bool { return other.Name == repo.Name })
	}
	if err != nil {
		return fmt.Errorf("looking for environment %s: %w", r.env, err)
	}
	if listed {
		return errStillListed
	}
	return nil
}

// enroll gives each sink that is set up its place in the record.
func (r *run) enroll(v *view) error {
	for _, d := range r.sinks {
		name := d.Sink.Name()
		settings, err := fingerprint(r.config.Deployment, r.config.IncludeSQL, d.Settings)
		if err != nil {
			return fmt.Errorf("the settings of %s: %w", name, err)
		}
		progress := v.record.Sinks[name]
		if progress.Settings != settings {
			progress.Settings, progress.Due, progress.Repair = settings, true, true
		}
		// Whoever runs sync again may just have mended the gap that the sink is waiting on.
		waitsOnGap := !progress.Revisit.IsZero() && len(progress.Gaps.ByReason) > 0
		if r.reached(progress.Revisit) || waitsOnGap && r.report.Trigger == BySync {
			progress.Due = true
		}
		v.record.Sinks[name] = progress
		v.sinks = append(v.sinks, name)
	}
	return nil
}

// takeInvocations adds those that are new or replayed to what each sink is owed.
func (r *run) takeInvocations(ctx context.Context, v *view, replay state.Window) {
	s, err := r.finishedRuns(ctx, v.live, v.record.Cursor, replay)
	v.record.Cursor, v.overBudget, v.invocationsErr = s.cursor, s.exhausted, err
	if err != nil && !replay.IsZero() {
		v.undone = &state.Request{Replay: replay}
	}
	if len(s.finished) == 0 {
		return
	}
	v.record.SavedSchemas = "" // a run may have changed them
	v.eachSink(func(name string, progress *state.Sink) {
		owed, dropped := owe(progress.Owed, s.finished, r.config.MaxInvocationsPerRepository)
		progress.Owed, progress.Due = owed, true
		if dropped > 0 && slices.Contains(v.sinks, name) {
			v.overBudget = true
		}
	})
}

// isStale reports whether the release may differ from the one on record.
func (r *run) isStale(ctx context.Context, v *view) (bool, error) {
	last := &v.record.Release
	switch {
	case last.Compilation.ID != v.live || last.Version != r.opts.Version || last.FromFiles != r.opts.Files:
		return true, nil
	case r.opts.Files:
		err := r.read(ctx, v)
		return err == nil && r.inputs.content != last.Content, err
	case r.reached(last.Reread):
		return true, nil
	case len(last.Unreadable) == 0 || len(v.due()) > 0: // nothing to probe, or it is read for a sink anyway
		return false, nil
	}
	probe := emptyCatalog()
	if err := r.opts.Metadata.Fill(ctx, probe, last.Unreadable, nil); err != nil {
		return false, fmt.Errorf("reading BigQuery metadata: %w", err)
	}
	readable := func(name string) bool { return !unreadableTable(probe.Tables[name]) }
	return slices.ContainsFunc(last.Unreadable, readable), nil
}
