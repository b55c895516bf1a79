package blindata

import (
	"context"
	"sync"
	"time"

	"github.com/dflineage/dflineage/blindata/api"
	"github.com/dflineage/dflineage/blindata/cache"
	"github.com/dflineage/dflineage/blindata/plan"
	"github.com/dflineage/dflineage/blindata/rules"
	"github.com/dflineage/dflineage/internal/sink"
	"github.com/dflineage/dflineage/lineage"
)

// retryLater is when to try again what only a person can put right.
const retryLater = 15 * time.Minute

// publication is one call of [Sink.Publish].
type publication struct {
	config      *Config
	client      *api.Client
	maxPause    time.Duration
	rowsPerPlan int
	job         *sink.Job
	lineage     *lineage.Result
	desired     *plan.Desired

	// What the stages of a pass leave for the later ones.
	catalog     plan.Catalog
	buckets     *syncer[api.Bucket]
	submissions []*plan.Submission
	outcomes    []*plan.Outcome
	// lostColumns holds the uuids of the entities from which a column was withdrawn.
	lostColumns map[string]bool
	// secondPass says that the sweep has changed what the bucket should hold.
	secondPass bool

	// mu guards what follows while requests run at once.
	mu       sync.Mutex
	cache    *cache.Cache
	result   sink.Result
	failures failures
	lease    lease
	// verified holds the kinds of write, such as "create flow", that were read back and found as sent.
	verified map[string]bool
	// sentScripts holds the keys of the scripts that went for analysis.
	sentScripts map[plan.Digest]bool
	// recordedDeletions holds the uuids of the rows that a dry run would have deleted.
	recordedDeletions map[string]bool
}

func (s *Sink) newPublication(job *sink.Job, known *cache.Cache) *publication {
	source := plan.Source{
		Deployment: job.Deployment, Environment: job.Environment, HoldDeletions: job.HoldDeletions,
		Lineage: &lineage.Result{}, Rules: rules.All(),
	}
	compilation := ""
	if live := job.Live; live != nil {
		source.Lineage, source.HasErrors, compilation = live.Lineage, !live.Complete(), live.Compilation.ID
	}
	known.Begin(compilation, job.Repair, len(source.Lineage.Tables) <= s.fewTables)
	return &publication{
		config: &s.config, client: s.client, maxPause: s.maxPause, rowsPerPlan: s.rowsPerPlan,
		job: job, cache: known, lineage: source.Lineage, desired: plan.New(source, s.config.Settings),
		failures: failures{stopped: map[area]error{}}, lostColumns: map[string]bool{},
		verified: map[string]bool{}, sentScripts: map[plan.Digest]bool{}, recordedDeletions: map[string]bool{},
	}
}

// pass publishes each kind of row after the kinds that it points at. Most stages also delete their own stale rows.
// Entities and fields wait for the sweep, which comes last because the other kinds point at them.
func (p *publication) pass(ctx context.Context) error {
	p.catalog, p.outcomes, p.result.Gaps = plan.Catalog{}, nil, nil
	if found, err := p.syncSystems(ctx); !found {
		return err
	}
	for _, stage := range []func(context.Context) error{
		p.syncEntities,
		p.addTableFlowsEarly,
		p.syncFields,
		p.syncBucket,
		p.syncSQL,
		p.withdrawBucket,
		p.syncFlows,
		p.syncQuality,
		p.sweep,
	} {
		if err := stage(ctx); err != nil {
			return err
		}
	}
	return nil
}

// locked runs do under the publication's lock.
func (p *publication) locked(do func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	do()
}

// revisit asks to be called again after a wait, unless an earlier call was asked for.
func (p *publication) revisit(wait time.Duration) {
	if at := p.job.Now.Add(wait); p.result.Revisit.IsZero() || at.Before(p.result.Revisit) {
		p.result.Revisit = at
	}
}

func (p *publication) gap(reason lineage.Reason, action, subject, detail string) {
	p.result.Gaps = append(p.result.Gaps, lineage.Gap{Reason: reason, Action: action, Subject: subject, Detail: detail})
}

// addChange lists a write in the result. A step that wrote nothing is left out.
func (p *publication) addChange(verb sink.Verb, kind, name string) {
	if verb != plan.NoWrite {
		p.result.Changes = append(p.result.Changes, sink.Change{Verb: verb, Kind: kind, Name: name})
	}
}
