package blindata

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/dflineage/dflineage/blindata/api"
	"github.com/dflineage/dflineage/blindata/plan"
	"github.com/dflineage/dflineage/internal/sink"
	"github.com/dflineage/dflineage/lineage"
)

// resultsPerUpload keeps a file of results near half a megabyte.
const resultsPerUpload = 5000

// syncQuality keeps a check for each assertion, and records the results of the job's runs.
// A missing right is a gap and no failure, as lineage does not need it.
func (r *run) syncQuality(ctx context.Context) error {
	suites := track(r, r.client.Suites, r.desired.Suite())
	if err := suites.sync(ctx); err != nil {
		return err
	}
	suite := suites.set.Goals[0]
	if e, met := suites.met(suite.Key); met {
		r.desired.Catalog.Suite = e.UUID
	} else if classify(suites.failed[suite.Key]) == taken {
		detail := "the suite " + suite.Name + " exists, and is hidden from this user"
		r.gap(lineage.CheckCodeConflict, "", suite.Name, detail)
	}

	checks := track(r, r.client.Checks, r.desired.Checks()).within(api.BySuite, suites.book.uuids()...)
	if len(suites.written) > 0 {
		checks.book.Listed = false
	}
	if !r.halted(api.SuiteKind) {
		if err := checks.sync(ctx); err != nil {
			return err
		}
	}
	conflicts := map[plan.Digest]bool{}
	for _, goal := range checks.set.Goals {
		if classify(checks.failed[goal.Key]) == taken {
			conflicts[goal.Key] = true
			r.gap(lineage.CheckCodeConflict, goal.Name, "", "another check has the code or the name of "+goal.Name)
		}
	}
	if err := r.recordResults(ctx, checks, conflicts); err != nil {
		return err
	}

	refusal := cmp.Or(r.excuse(api.SuiteKind), r.excuse(api.CheckKind), r.excuse(api.ResultKind))
	if refusal != nil && len(checks.set.Goals) > 0 {
		r.gap(lineage.QualityPermissionMissing, "", suite.Name, refusal.Error())
		r.revisit(retryLater)
	}
	return nil
}

// recordResults uploads the results of the runs. The same start replaces a result,
// so a replay adds none. A run with a check that is yet to be written is offered again.
func (r *run) recordResults(ctx context.Context, checks *tracker[api.Check], conflicts map[plan.Digest]bool) error {
	var results []api.Result
	var whole []string
	upload := func() error {
		for batch := range slices.Chunk(results, resultsPerUpload) {
			if err := r.upload(ctx, batch); err != nil {
				return err
			}
		}
		r.outcome.Recorded, results, whole = append(r.outcome.Recorded, whole...), nil, nil
		return nil
	}
	var err error
	for _, run := range r.job.Invocations {
		if slices.Contains(r.outcome.Recorded, run.ID) {
			continue
		}
		waits := !r.source.Complete // the errors may hide an assertion that ran
		byCheck := r.desired.Results(run.Invocation)
		for _, key := range slices.Sorted(maps.Keys(byCheck)) {
			if _, met := checks.met(key); met {
				results = append(results, byCheck[key])
			} else if !conflicts[key] {
				waits = true
			}
		}
		if !waits {
			whole = append(whole, run.ID)
		}
		if len(results) >= resultsPerUpload {
			if err = upload(); err != nil {
				break
			}
		}
	}
	if err == nil {
		err = upload()
	}
	if lasting(err) {
		r.stop(api.ResultKind, err)
		return nil
	}
	return err
}

func (r *run) upload(ctx context.Context, results []api.Result) error {
	if err := r.mayWrite(); err != nil {
		return err
	}
	if !r.job.DryRun {
		allTaken, err := r.client.Upload(ctx, results)
		if err != nil {
			return fmt.Errorf("uploading quality results: %w", err)
		}
		if !allTaken {
			// The likely cause is a check that someone deleted, which a full read puts back.
			r.memory.Doubted = true
			return fmt.Errorf("uploading quality results: Blindata refused some of %d rows", len(results))
		}
	}
	for _, result := range results {
		r.changed(sink.Create, api.ResultKind, result.Code)
	}
	return nil
}
