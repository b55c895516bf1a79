package blindata

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/dflineage/dflineage/blindata/api"
	"github.com/dflineage/dflineage/blindata/plan"
	"github.com/dflineage/dflineage/internal/sink"
)

// resultsPerUpload keeps a file of results near half a megabyte.
const resultsPerUpload = 5000

// syncQuality keeps a check for each assertion, and records the results of the job's invocations.
// A missing right is a gap and no failure, as lineage does not need it.
func (p *publication) syncQuality(ctx context.Context) error {
	suites := newSyncer(p, p.client.Suites, p.desired.Suite(), nil)
	if err := suites.sync(ctx); err != nil {
		return err
	}
	suite := suites.set.Goals[0]
	if e, met := suites.met(suite.Key); met {
		p.catalog.Suite = e.UUID
	} else if classify(suites.failure(suite.Key)) == conflict {
		p.gap(plan.CheckCodeConflict, "", suite.Name, "the suite "+suite.Name+" exists, and is hidden from this user")
	}

	checks := newSyncer(p, p.client.Checks, p.desired.Checks(p.catalog), nil)
	if suites.wrote {
		p.cache.SuiteChanged()
	}
	if !suites.stopped() {
		if err := checks.within(api.BySuite, suites.index.UUIDs()...).sync(ctx); err != nil {
			return err
		}
	}
	for _, goal := range checks.set.Goals {
		if classify(checks.failure(goal.Key)) == conflict {
			p.gap(plan.CheckCodeConflict, goal.Name, "", "another check has the code or the name of "+goal.Name)
		}
	}
	if err := p.recordResults(ctx, checks); permanent(err) {
		p.failures.stop(area{kind: api.ResultKind}, err)
	} else if err != nil {
		return err
	}
	denial := p.failures.takeDenial(api.SuiteKind, api.CheckKind, api.ResultKind)
	if denial != nil && len(checks.set.Goals) > 0 {
		p.gap(plan.QualityPermissionMissing, "", suite.Name, denial.Error())
		p.revisit(retryLater)
	}
	return nil
}

// recordResults uploads the results of the invocations. The same start replaces a result, so a replay
// adds none. An invocation with a check that is yet to be written is not recorded, and so comes again.
func (p *publication) recordResults(ctx context.Context, checks *syncer[api.Check]) error {
	var results []api.Result
	var complete []string
	for i, invocation := range p.job.Invocations {
		if !slices.Contains(p.result.Recorded, invocation.ID) { // by an earlier pass
			waits := p.job.Live != nil && !p.job.Live.Complete() // the errors may hide an assertion that ran
			byCheck := p.desired.Results(invocation.Invocation)
			for _, key := range slices.Sorted(maps.Keys(byCheck)) {
				if _, met := checks.met(key); met {
					results = append(results, byCheck[key])
				} else if classify(checks.failure(key)) != conflict {
					waits = true
				}
			}
			if !waits {
				complete = append(complete, invocation.ID)
			}
		}
		if len(results) < resultsPerUpload && i < len(p.job.Invocations)-1 {
			continue
		}
		for batch := range slices.Chunk(results, resultsPerUpload) {
			if err := p.upload(ctx, batch); err != nil {
				return err
			}
		}
		p.result.Recorded, results, complete = append(p.result.Recorded, complete...), nil, nil
	}
	return nil
}

func (p *publication) upload(ctx context.Context, results []api.Result) error {
	if _, err := p.mayWrite(); err != nil {
		return err
	}
	if !p.job.DryRun {
		p.job.Progress("uploading quality results", 0, 0)
		allTaken, err := p.client.Upload(ctx, results)
		if err != nil {
			return fmt.Errorf("uploading quality results: %w", err)
		}
		if !allTaken {
			p.cache.RequestFullPass() // the likely cause is a check that someone deleted
			return fmt.Errorf("uploading quality results: Blindata refused some of %d rows", len(results))
		}
	}
	for _, result := range results {
		p.addChange(sink.Create, api.ResultKind, result.Code)
	}
	return nil
}
