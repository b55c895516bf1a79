package handlers

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/dflineage/dflineage/internal/errclass"
	"github.com/dflineage/dflineage/internal/snapshot"
	"github.com/dflineage/dflineage/internal/state"
	"github.com/dflineage/dflineage/lineage/dataform"
)

// An observation is what a run has seen of an environment.
type observation struct {
	// stored says that the state store knows the environment.
	stored bool
	// missing says that a complete list of the source lacks it.
	missing bool
	// compilation is the live one. It is empty before the first release.
	compilation string
	branch      state.Branch

	invocations scan
	// invocationsErr fails the run, but does not keep it from publishing the release.
	invocationsErr error
	// metadataIsBack says that a table which was unreadable can be read now.
	metadataIsBack bool
	// snapshotIsGone says that someone has deleted one of the snapshot's files.
	snapshotIsGone bool

	// release is nil until the live release has been read, and loss is what it would withdraw.
	release *state.Summary
	loss    state.Loss
}

// observe makes the few cheap requests that tell whether there is anything to do. An earlier
// observation, made with the same record and request, stands if the live compilation is the same.
func (r *run) observe(
	ctx context.Context, record state.Record, stored bool, request state.Request, earlier *observation,
) (seen observation, err error) {
	defer r.time("observe")()
	seen.stored = stored
	if r.policy.branch == "" {
		seen.compilation, err = r.opts.Source.Live(ctx, r.env)
	} else {
		seen.branch, err = r.followBranch(ctx, record.Branch)
		seen.compilation = seen.branch.Compilation
	}
	if errors.Is(err, errclass.ErrNotFound) {
		return observation{stored: stored, missing: true}, r.confirmMissing(ctx)
	}
	if err != nil {
		return seen, fmt.Errorf("finding the live compilation: %w", err)
	}
	r.report.Compilation = seen.compilation
	if seen.compilation == "" {
		return seen, nil
	}

	if earlier != nil && earlier.compilation == seen.compilation { // Dataform allows few lists a minute
		return *earlier, nil
	}
	seen.invocations, seen.invocationsErr = r.newInvocations(ctx, seen.compilation, record.Cursor, request.Replay)
	if seen.compilation != record.Release.Compilation.ID { // then everything is read and written anyway
		return seen, nil
	}
	if seen.metadataIsBack, err = r.anyReadable(ctx, record.Release.Unreadable); err != nil {
		return seen, err
	}
	if r.work.CheckSnapshot {
		files, err := r.store.Environments(ctx, r.env.String())
		seen.snapshotIsGone = !snapshot.IsAmong(files[r.env])
		return seen, err
	}
	return seen, nil
}

var errStillListed = errors.New("the environment is listed, but reading it says that it does not exist")

// confirmMissing wants a complete list that lacks the environment, as a 404 can also mean a wrong project.
func (r *run) confirmMissing(ctx context.Context) error {
	repo := r.env.Repository
	configs, err := r.opts.Source.ReleaseConfigs(ctx, repo)
	listed := r.policy.branch != "" || slices.Contains(configs, r.env.Name)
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

// anyReadable reports whether the metadata of any of the tables can be read.
func (r *run) anyReadable(ctx context.Context, tables []string) (bool, error) {
	if len(tables) == 0 {
		return false, nil
	}
	catalog := emptyCatalog()
	if err := r.opts.Metadata.Fill(ctx, catalog, tables, nil); err != nil {
		return false, fmt.Errorf("reading BigQuery metadata: %w", err)
	}
	return slices.ContainsFunc(tables, func(name string) bool { return !unreadableTable(catalog.Tables[name]) }), nil
}
