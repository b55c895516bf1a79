package simulation

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/dflineage/dflineage/blindata/blindatatest"
	"github.com/dflineage/dflineage/handlers"
	"github.com/dflineage/dflineage/internal/state"
	"github.com/dflineage/dflineage/internal/state/statetest"
	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/dataform"
)

// A story is what one seed makes happen in Dataform.
type story struct {
	*world
	plot       *rand.Rand
	standIn    blindatatest.Options
	compiled   map[dataform.Environment][]string // without errors
	extraViews int
	deleted    bool // preview is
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

// tell plays three acts, each followed by calm.
func (s *story) tell(during weather) error {
	if err := s.everythingHappens(during); err != nil {
		return err
	}
	if err := s.aMistakeIsReleased(during); err != nil {
		return err
	}
	return s.aSinkHangs()
}

// everythingHappens must leave the catalogs as one clean run would.
func (s *story) everythingHappens(during weather) error {
	s.setWeather(during)
	for _, env := range environments {
		s.release(env)
	}
	broken := map[dataform.Environment]bool{}
	for range 8 {
		time.Sleep(time.Duration(s.plot.IntN(pick(s.plot, 2, 10, 90))) * time.Second)
		if s.plot.Float64() < during.hang {
			s.hangFor(pick(s.plot, sinkNames...), time.Duration(1+s.plot.IntN(5))*time.Minute)
		}
		switch env, draw := pick(s.plot, environments...), s.plot.IntN(11); {
		case draw < 3 || env == preview && s.deleted:
			s.release(env)
		case draw < 5:
			s.rollBack(env)
		case draw < 7:
			graph := pick(s.plot, brokenGraph(), wrongGraph(s.plot))
			if !s.isPublished(env) { // a wrong graph cannot be told from a first one
				graph = brokenGraph()
			}
			s.announce(env, s.google.Dataform.Release(env, graph))
			broken[env] = true
		case draw < 8:
			s.send(tick)
		case env == preview:
			s.deletePreview()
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
	if err := s.settle(); err != nil {
		return err
	}
	time.Sleep(25 * time.Hour) // until holds end, and Data Lineage drops the links of old releases' runs
	return errors.Join(s.settle(), s.compareWithCleanRun())
}

// aMistakeIsReleased must cost no catalog an edge.
func (s *story) aMistakeIsReleased(during weather) error {
	before := map[string][]string{}
	for _, name := range sinkNames {
		before[name] = s.edges(name)
	}
	s.setWeather(during)
	if env := pick(s.plot, s.existing()...); env == preview {
		s.deletePreview()
	} else {
		s.announce(env, s.google.Dataform.Release(env, pick(s.plot, brokenGraph(), wrongGraph(s.plot))))
	}
	time.Sleep(time.Minute)
	err := s.settle()
	for name, edges := range before {
		kept := slices.DeleteFunc(s.edges(name), func(edge string) bool { return !slices.Contains(edges, edge) })
		err = errors.Join(err, differ(errLost, edges, kept))
	}
	return err
}

// aSinkHangs on one release, and the next must reach the others within 90 seconds.
func (s *story) aSinkHangs() error {
	env, hanging := environments[0], pick(s.plot, sinkNames...)
	s.hangFor(hanging, time.Hour)
	graph := randomGraph(s.plot, env, s.extraViews)
	for _, name := range []string{"earlier", "latest"} {
		time.Sleep(time.Duration(s.plot.IntN(60)) * time.Second)
		next := *graph
		next.Actions = append(slices.Clip(next.Actions), model(dataform.View, target(env.Name, name), "id", sources[0]))
		s.google.Dataform.Release(env, &next)
		s.send(auditEntry("UpdateReleaseConfig", env))
	}
	time.Sleep(90 * time.Second)
	var err error
	for _, name := range sinkNames {
		if name != hanging && !strings.Contains(fmt.Sprint(s.edges(name)), "prod.latest") {
			err = fmt.Errorf("%w: %s from %s", errDelayed, hanging, name)
		}
	}
	return errors.Join(err, s.settle())
}

func (s *story) isPublished(env dataform.Environment) bool {
	text, _ := s.google.Storage.Object(state.Path(env, "lineage.json"))
	return bytes.Contains(text, []byte(target(env.Name, "base").String()))
}

func (s *story) deletePreview() {
	s.google.Dataform.RemoveRelease(preview)
	s.deleted = true
	s.announce(preview, "")
}

func (s *story) existing() []dataform.Environment {
	return slices.DeleteFunc(slices.Clone(environments),
		func(env dataform.Environment) bool { return env == preview && s.deleted })
}

func (s *story) release(env dataform.Environment) {
	id := s.google.Dataform.Release(env, randomGraph(s.plot, env, s.extraViews))
	s.compiled[env] = append(s.compiled[env], id)
	if s.deleted && env == preview { // a run that sees it both missing and listed fails, and is retried
		s.deleted = false
		s.roll(func(weather, *rand.Rand) { s.strike(google, "environments created again") })
	}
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
		s.send(auditEntry(method, env))
	}
}

func auditEntry(method string, env dataform.Environment) string {
	return fmt.Sprintf(`{"protoPayload": {"methodName": "google.cloud.dataform.v1.Dataform.%s",
		"resourceName": "projects/%s/locations/%s/repositories/%s/releaseConfigs/%s"}}`,
		method, project, repo.Location, repo.Name, env.Name)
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
	catalogs, objects := s.newCatalogs(s.standIn), new(statetest.Memory)
	clean := handlers.New(s.config, s.options(objects, catalogs.sinks(s.sink, catalogs)))
	for busy := true; busy; time.Sleep(5 * time.Minute) { // a script's result shows one run late
		busy = false
		for _, env := range s.existing() {
			report, err := clean.Sync(s.t.Context(), handlers.Work{Environment: env})
			must(s.t, err)
			busy = busy || report.Outcome != handlers.Unchanged
		}
	}
	return errors.Join(differ(errDiverged, catalogs.dump(), s.dump()),
		differ(errDiverged, s.snapshots(objects), s.snapshots(s.objects)))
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

func differ(kind error, want, got []string) error {
	if slices.Equal(want, got) {
		return nil
	}
	return fmt.Errorf("%w (-want +got):\n%s", kind, cmp.Diff(want, got))
}
