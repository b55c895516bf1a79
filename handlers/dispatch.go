package handlers

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/cloudevents/sdk-go/v2/event"

	"github.com/dflineage/dflineage/internal/errclass"
	"github.com/dflineage/dflineage/internal/parallel"
	"github.com/dflineage/dflineage/internal/snapshot"
	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/dataform"
)

const concurrentRequests = 8

// dispatch is one call of Dispatch. It reports only what keeps it from reaching an
// environment, and an error in one place does not stop it elsewhere.
type dispatch struct {
	*Handlers
	trigger Trigger
	started time.Time

	mu    sync.Mutex
	found []dataform.Environment
	// stored holds the files of the stored environments, if the event led to a list of them.
	stored  map[dataform.Environment][]string
	reports []*Report
}

func (d *dispatch) fanOut(ctx context.Context, e event.Event) error {
	h, err := decodeHint(e)
	if err != nil {
		return fmt.Errorf("event %.100q: %w: %w", e.ID(), errclass.ErrInvalid, err)
	}
	d.trigger = h.work.Trigger
	if err := d.completeHint(ctx, &h); err != nil {
		d.fail(h.scope, err)
		return nil
	}
	if h.ignored != "" {
		d.opts.Logger.InfoContext(ctx, "event ignored", "event", clip(e.ID(), maxName), "reason", h.ignored)
		return nil
	}
	d.find(ctx, h)

	slices.SortFunc(d.found, func(a, b dataform.Environment) int { return strings.Compare(a.String(), b.String()) })
	var work []Work
	for _, env := range slices.Compact(d.found) {
		piece := h.work
		piece.FormatVersion, piece.Environment = messageVersion, env
		files, listed := d.stored[env]
		piece.CheckSnapshot = listed && !snapshot.IsAmong(files)
		work = append(work, piece)
	}
	// Without Pub/Sub, no message comes again but the event.
	if _, fromFiles := d.opts.Source.(Files); fromFiles || d.trigger == ByTick {
		work = append(work, d.staleGroups(ctx)...)
	}
	if len(work) > 0 {
		if err := d.opts.Queue.Enqueue(ctx, work...); err != nil {
			return fmt.Errorf("queueing work: %w", err)
		}
	}
	d.opts.Logger.InfoContext(ctx, "event dispatched",
		"trigger", d.trigger, "scope", h.scope.String(), "queued", len(work))
	if d.trigger == ByTick {
		// The alert for silence counts this record, so it is written whatever the log level.
		record := slog.NewRecord(time.Now(), slog.LevelInfo, "tick dispatched", 0)
		record.AddAttrs(slog.Int("queued", len(work)))
		_ = d.opts.Logger.Handler().Handle(ctx, record)
	}
	return nil
}

// completeHint reads what the event left unsaid: the project's id, and what was compiled.
func (d *dispatch) completeHint(ctx context.Context, h *hint) error {
	repo := &h.scope.Repository
	if projectNumber.MatchString(repo.Project) {
		id, err := d.opts.Source.ProjectID(ctx, repo.Project)
		if err != nil {
			return fmt.Errorf("finding the id of project %s: %w", repo.Project, err)
		}
		repo.Project = id
	}
	if repo.Project != "" && !d.config.covers(repo.Project, repo.Location) {
		h.ignored = "it is outside the settings' projects and locations"
		if d.trigger.namedByPerson() {
			return fmt.Errorf("%w: %s", errclass.ErrInvalid, h.ignored)
		}
	}
	if h.ignored != "" || h.scope.Name != "" || h.origin != (Origin{}) {
		return nil
	}
	origin, err := d.originOf(ctx, h)
	if errors.Is(err, errclass.ErrNotFound) || isRefusal(err) {
		return nil // then it may concern any environment of the repository
	}
	h.origin, h.scope.Name = origin, origin.ReleaseConfig
	if origin.Workspace != "" {
		h.ignored = workspaceCompiled
	}
	return err
}

// originOf returns what the compilation or invocation that an event names was made from, which narrows the event
// down to its environments. It returns the zero Origin if the hint leads to no compilation.
func (d *dispatch) originOf(ctx context.Context, h *hint) (_ Origin, err error) {
	repo, compilation := h.scope.Repository, h.compilation
	if h.invocation != "" && d.history != nil {
		compilation, err = compilationOf(newestFirst(d.history.Invocations(ctx, repo)), h.invocation)
		if err != nil {
			return Origin{}, err
		}
	}
	return d.origins.of(ctx, repo, compilation)
}

// find adds the environments that a hint concerns.
func (d *dispatch) find(ctx context.Context, h hint) {
	switch {
	case h.scope.Name != "":
		d.add(dataform.Environment(h.scope))
	case h.origin.Commitish != "":
		followers := d.config.branchesOf(h.scope.Repository, h.origin.Commitish)
		d.add(followers...)
		if len(followers) == 0 {
			d.environments(ctx, h.scope.Repository) // only to report a repository that has none
		}
	default:
		d.discover(ctx, h.scope)
		// What is stored and was not discovered may have been deleted. Reconcile makes sure.
		stored, err := d.store.Environments(ctx, h.scope.String())
		d.fail(h.scope, err)
		d.stored = stored
		for env := range stored {
			if d.config.covers(env.Repository.Project, env.Repository.Location) {
				d.add(env)
			}
		}
	}
}

// discover adds every environment that the source has within a scope.
func (d *dispatch) discover(ctx context.Context, within scope) {
	repos := []dataform.Repository{within.Repository}
	if within.Repository.Name == "" {
		repos = nil
		for _, project := range orEach(within.Repository.Project, d.config.Projects) {
			for _, location := range orEach(within.Repository.Location, d.config.Locations) {
				repos = append(repos, d.repositories(ctx, project, location)...)
			}
		}
	}
	d.fail(within, parallel.ForEach(ctx, concurrentRequests, repos, func(repo dataform.Repository) error {
		d.fail(scope{Repository: repo}, guard(d.opts.Logger, func() error {
			d.add(d.environments(ctx, repo)...)
			return nil
		}))
		return nil
	}))
}

// orEach returns the one that is named, or else those that are configured, or else "" for all.
func orEach(named string, configured []string) []string {
	if named != "" || len(configured) == 0 {
		return []string{named}
	}
	return configured
}

func (d *dispatch) repositories(ctx context.Context, project, location string) []dataform.Repository {
	where := scope{Repository: dataform.Repository{Project: project, Location: location}}
	repos, err := d.opts.Source.Repositories(ctx, project, location)
	d.fail(where, err)
	if err == nil && len(repos) == 0 {
		d.skip(where, lineage.ResourceUnavailable, "there is no Dataform repository here")
	}
	return repos
}

func (d *dispatch) environments(ctx context.Context, repo dataform.Repository) []dataform.Environment {
	where := scope{Repository: repo}
	envs := d.config.branchesOf(repo, "")
	configs, err := d.opts.Source.ReleaseConfigs(ctx, repo)
	for _, name := range configs {
		envs = append(envs, dataform.Environment{Repository: repo, Name: name})
	}
	switch {
	case errors.Is(err, errclass.ErrNotFound) && !d.trigger.namedByPerson():
		d.skip(where, lineage.ResourceUnavailable, "the repository does not exist")
	case err != nil:
		d.fail(where, err)
	case len(envs) == 0 && d.trigger == ByTick: // each BigQuery pipeline is such a repository
		d.opts.Logger.DebugContext(ctx, "the repository has no release configuration", "scope", where.String())
	case len(envs) == 0:
		d.skip(where, lineage.NoCompilationResult,
			"the repository has no release configuration, and the setting branches names none of its branches")
	}
	return envs
}

func (d *dispatch) add(envs ...dataform.Environment) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.found = append(d.found, envs...)
}

// fail reports an error, unless it is nil.
func (d *dispatch) fail(where scope, err error) {
	if err != nil {
		d.reportOn(where).failWithGap(err)
	}
}

// skip adds a report which says that a scope has nothing to publish, and why.
func (d *dispatch) skip(where scope, reason lineage.Reason, detail string) {
	report := d.reportOn(where)
	report.Outcome = Skipped
	report.gap(reason, detail)
}

func (d *dispatch) reportOn(where scope) *Report {
	report := d.newReport(d.trigger)
	report.Scope, report.Started = where.String(), d.started
	report.Timings["total"] = time.Since(d.started).Milliseconds()
	d.mu.Lock()
	defer d.mu.Unlock()
	d.reports = append(d.reports, report)
	return report
}
