package simulation

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/dflineage/dflineage/blindata/blindatatest"
	"github.com/dflineage/dflineage/handlers"
	"github.com/dflineage/dflineage/internal/sink"
	"github.com/dflineage/dflineage/internal/state"
	"github.com/dflineage/dflineage/internal/state/statetest"
	"github.com/dflineage/dflineage/lineage"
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
	storm = weather{
		refusal: 0.08, lostReply: 0.04, kill: 0.25, freeze: 0.1, strict: true,
		duplicate: 0.2, lateness: 20 * time.Second, jitter: 300 * time.Millisecond,
	}

	errDiverged = errors.New("the outcome differs from that of one clean run")
	errLost     = errors.New("a compilation with errors cost lineage")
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
				must(t, s.tell(storm))
				mu.Lock()
				defer mu.Unlock()
				for strike, n := range s.strikes {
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
		"the complete-read guard": {
			func(o *handlers.Options) { o.Sinks[0].Sink = credulous{o.Sinks[0].Sink} }, errLost,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for seed := range uint64(20) {
				var err error
				synctest.Test(t, func(t *testing.T) {
					s := newStory(t, seed)
					s.sabotage = test.sabotage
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

// credulous is a sink that takes every release for complete.
type credulous struct{ sink.Sink }

func (c credulous) Publish(ctx context.Context, job *sink.Job) sink.Result {
	if job.Live != nil {
		live, graph := *job.Live, *job.Live.Graph
		graph.Errors, live.Graph, job.Live = nil, &graph, &live
	}
	return c.Sink.Publish(ctx, job)
}

// A story is what one seed makes happen in Dataform.
type story struct {
	*world
	plot     *rand.Rand
	standIn  blindatatest.Options
	compiled map[dataform.Environment][]string // without errors
	deleted  bool                              // preview is
}

func newStory(t *testing.T, seed uint64) *story {
	plot := rand.New(rand.NewPCG(seed, 0))
	awkward := blindatatest.Awkward()
	awkward.MaxPageSize = 20
	standIn := pick(plot, blindatatest.Options{}, awkward)
	s := &story{world: newWorld(t, seed, standIn), plot: plot, standIn: standIn,
		compiled: map[dataform.Environment][]string{}}
	s.config.Deadline = pick(plot, s.config.Deadline, 20*time.Second)
	s.createSources()
	return s
}

// tell plays two acts in the weather, each followed by calm. After the first the catalog must
// be that of a clean run. In the second every release is broken, and no flow may be lost.
func (s *story) tell(during weather) error {
	s.setWeather(during)
	for _, env := range environments {
		s.release(env)
	}
	broken := map[dataform.Environment]bool{}
	for range 8 {
		time.Sleep(time.Duration(s.plot.IntN(pick(s.plot, 2, 10, 90))) * time.Second)
		switch env, draw := pick(s.plot, environments...), s.plot.IntN(10); {
		case draw < 3 || env == preview && s.deleted:
			s.release(env)
		case draw < 5:
			s.rollBack(env)
		case draw < 6:
			s.announce(env, s.google.Dataform.Release(env, brokenGraph()))
			broken[env] = true
		case draw < 7:
			s.send(tick)
		case env == preview:
			s.google.Dataform.RemoveRelease(env)
			s.deleted = true
			s.announce(env, "")
		default:
			s.invoke(env)
		}
	}
	for _, env := range s.existing() {
		if broken[env] {
			s.rollBack(env)
		}
	}
	time.Sleep(time.Minute)
	if err := errors.Join(s.settle(), s.compareWithCleanRun()); err != nil {
		return err
	}

	before := s.edges()
	s.setWeather(during)
	env := pick(s.plot, s.existing()...)
	s.announce(env, s.google.Dataform.Release(env, brokenGraph()))
	time.Sleep(time.Minute)
	if err := s.settle(); err != nil {
		return err
	}
	return differ(errLost, before, s.edges())
}

func (s *story) existing() []dataform.Environment {
	return slices.DeleteFunc(slices.Clone(environments),
		func(env dataform.Environment) bool { return env == preview && s.deleted })
}

func (s *story) release(env dataform.Environment) {
	id := s.google.Dataform.Release(env, randomGraph(s.plot, env))
	s.compiled[env] = append(s.compiled[env], id)
	s.deleted = s.deleted && env != preview
	s.announce(env, id)
}

func (s *story) rollBack(env dataform.Environment) {
	id := pick(s.plot, s.compiled[env]...)
	s.google.Dataform.SetLive(env, id)
	s.announce(env, id)
}

// announce sends the audit entry of a release, or of a deletion. Some are lost, as a scheduled release has none.
func (s *story) announce(env dataform.Environment, compilation string) {
	method := "UpdateReleaseConfig"
	if compilation == "" {
		method = "DeleteReleaseConfig"
	}
	if s.plot.IntN(8) > 0 {
		s.send(fmt.Sprintf(`{"protoPayload": {"methodName": "google.cloud.dataform.v1.Dataform.%s",
			"resourceName": "projects/%s/locations/%s/repositories/%s/releaseConfigs/%s"}}`,
			method, project, repo.Location, repo.Name, env.Name))
	}
}

// invoke starts an invocation, which may end after later ones.
func (s *story) invoke(env dataform.Environment) {
	time.Sleep(time.Second) // results are told apart by their start
	inv := dataform.Invocation{CompilationID: pick(s.plot, s.compiled[env]...), Start: time.Now()}
	inv.ID = s.google.Dataform.Invoke(repo, inv)
	takes, end := time.Duration(s.plot.IntN(50))*time.Second, pick(s.plot, dataform.Succeeded, dataform.Failed)
	s.deliveries.Go(func() {
		time.Sleep(takes)
		inv.State, inv.End = end, time.Now()
		inv.Actions = []dataform.Execution{{Target: target(env.Name, "base_has_ids"), State: end, Start: inv.Start,
			End: inv.End}}
		s.google.Dataform.Invoke(repo, inv)
		s.send(fmt.Sprintf(`{"resource": {"labels": {"resource_container": %q, "location": %q, "repository_id": %q}},
			"jsonPayload": {"workflowInvocationId": %q}}`, project, repo.Location, repo.Name, inv.ID))
	})
}

func (s *story) compareWithCleanRun() error {
	catalog, objects := blindatatest.New(s.standIn), new(statetest.Memory)
	clean := handlers.New(s.config, s.options(objects, catalog))
	for busy := true; busy; time.Sleep(5 * time.Minute) { // a script's result shows one run late
		busy = false
		for _, env := range s.existing() {
			report, err := clean.Sync(s.t.Context(), handlers.Work{Environment: env})
			must(s.t, err)
			busy = busy || report.Outcome != handlers.Unchanged
		}
	}
	return errors.Join(differ(errDiverged, lasting(catalog), lasting(s.blindata)),
		differ(errDiverged, s.snapshots(objects), s.snapshots(s.objects)))
}

// lasting returns a catalog without what is kept as history on purpose: the suite and
// the disabled check of an environment that was deleted.
func lasting(catalog *blindatatest.Server) []string {
	return slices.DeleteFunc(catalog.Dump(), func(line string) bool {
		return strings.HasPrefix(line, string(blindatatest.Suites)) ||
			strings.HasPrefix(line, string(blindatatest.Checks)) && strings.Contains(line, `"enabled":false`)
	})
}

func (s *story) snapshots(objects state.Objects) (lines []string) {
	for _, env := range environments {
		text, _, err := objects.Get(s.t.Context(), state.Path(env, "lineage.json"))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		must(s.t, err)
		snapshot, err := lineage.ReadSnapshot(text)
		must(s.t, err)
		lines = append(lines, fmt.Sprint(env, snapshot.Compilation, snapshot.ColumnFlows, snapshot.Gaps, snapshot.Runs))
	}
	return lines
}

func (s *story) edges() (lines []string) {
	for _, edge := range s.blindata.Edges() {
		lines = append(lines, edge.String())
	}
	return lines
}

func differ(kind error, want, got []string) error {
	if slices.Equal(want, got) {
		return nil
	}
	return fmt.Errorf("%w (-want +got):\n%s", kind, cmp.Diff(want, got))
}
