package simulation

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/dflineage/dflineage/handlers"
	"github.com/dflineage/dflineage/internal/sink"
	"github.com/dflineage/dflineage/internal/state"
	"github.com/dflineage/dflineage/lineage/dataform"
)

var (
	seeds     = flag.Uint64("seeds", 10, "how many seeds of the simulation to run")
	firstSeed = flag.Uint64("first-seed", 1, "the seed to start from")
)

var (
	// Only preview is ever deleted, and it is never invoked, as a deleted environment misses invocations.
	preview      = dataform.Environment{Repository: repo, Name: "preview"}
	environments = []dataform.Environment{
		{Repository: repo, Name: "prod"}, {Repository: repo, Name: "staging"}, preview,
	}

	// A crowd has only messages that overtake each other, and a storm has every fault.
	crowd = weather{duplicate: 0.4, lateness: time.Second, jitter: 300 * time.Millisecond}
	// A queue has no fault either, and requests so slow that environments wait long for their repository's lease.
	queue = weather{latency: 1500 * time.Millisecond}
	storm = weather{
		refusal: 0.08, lostReply: 0.04, kill: 0.25, freeze: 0.1, hang: 0.1, strict: true,
		duplicate: 0.2, lateness: 20 * time.Second, jitter: 300 * time.Millisecond,
	}

	errDiverged = errors.New("the outcome differs from that of one clean run")
	errLost     = errors.New("a broken or wrong release cost lineage")
	errDelayed  = errors.New("a hanging sink kept a release from a healthy one")
)

func TestAfterAStormTheCatalogIsThatOfOneCleanRun(t *testing.T) {
	var (
		mu      sync.Mutex
		strikes = map[string]int{}
	)
	t.Cleanup(func() { t.Log(strikes) })
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			synctest.Test(t, func(t *testing.T) {
				s := newStory(t, seed)
				during := storm
				if seed%10 == 0 {
					during, s.extraViews = pick(s.plot, queue, queue, storm), 30
				}
				if during == queue { // in 20 seconds its slow requests leave sinks no time, which rightly fails
					s.config.Deadline = max(s.config.Deadline, time.Minute)
				}
				must(t, s.tell(during))
				mu.Lock()
				defer mu.Unlock()
				for strike, n := range s.counts {
					strikes[strike] += n
				}
			})
		})
	}
}

// The weather here has no faults, so that only the missing safeguard can be to blame.
func TestTheSimulationNoticesAMissingSafeguard(t *testing.T) {
	for name, test := range map[string]struct {
		sabotage func(*handlers.Options)
		want     error
	}{
		"the lease": {func(o *handlers.Options) { o.State = leaseless{o.State} }, errDiverged},
		"the complete-read guard": {tamper(0, func(job *sink.Job) {
			live, graph := *job.Live, *job.Live.Graph
			graph.Errors, live.Graph, job.Live = nil, &graph, &live
		}), errLost},
		"the hold": {tamper(1, func(job *sink.Job) { job.HoldDeletions = false }), errLost},
		"a sink's health": {tamper(2, func(job *sink.Job) {
			if len(job.Invocations) > 0 && !job.Repair && rand.IntN(2) == 0 {
				panic("a bug")
			}
		}), errUnexplained},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for seed := range uint64(20) {
				var err error
				synctest.Test(t, func(t *testing.T) {
					s := newStory(t, seed)
					s.alter = test.sabotage
					err = s.tell(crowd)
				})
				if errors.Is(err, test.want) {
					synctest.Test(t, func(t *testing.T) { must(t, newStory(t, seed).tell(crowd)) })
					return
				}
			}
			t.Error("no seed failed without it")
		})
	}
}

// leaseless is a store in which every lease looks free and every swap succeeds.
type leaseless struct{ state.Objects }

func (l leaseless) Swap(ctx context.Context, name string, data []byte, _ int64) (int64, error) {
	var entry state.Entry
	if err := json.Unmarshal(data, &entry); err != nil {
		return 0, err
	}
	entry.Holder = nil
	data, err := json.Marshal(entry)
	return 1, errors.Join(err, l.Put(ctx, name, data))
}

func (l leaseless) Delete(ctx context.Context, name string, _ int64) error {
	return l.Objects.Delete(ctx, name, 0)
}

// tamper changes each job with a live release before the sink at an index gets it.
func tamper(index int, change func(*sink.Job)) func(*handlers.Options) {
	return func(o *handlers.Options) { o.Sinks[index].Sink = tampered{o.Sinks[index].Sink, change} }
}

type tampered struct {
	sink.Sink
	change func(*sink.Job)
}

func (t tampered) Publish(ctx context.Context, job *sink.Job) sink.Result {
	if job.Live != nil {
		t.change(job)
	}
	return t.Sink.Publish(ctx, job)
}
