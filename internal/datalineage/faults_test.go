package datalineage

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/dflineage/dflineage/internal/datalineage/datalineagetest"
	"github.com/dflineage/dflineage/internal/emit/emittest"
	"github.com/dflineage/dflineage/internal/sink"
	"github.com/dflineage/dflineage/lineage/dataform"
)

const regional, global = "datalineage.us.rep.googleapis.com", "datalineage.googleapis.com"

// fail has each call fail whose method or request holds the text.
func (f *fixture) fail(code codes.Code, text string) {
	f.SetFault(func(call datalineagetest.Call) (fault datalineagetest.Fault) {
		if strings.Contains(fmt.Sprint(call.Method, call.Request), text) {
			fault.Err = status.Error(code, "no")
		}
		return fault
	})
}

func TestPrecedence(t *testing.T) {
	yes, no := new(true), new(false)
	for i, test := range []struct {
		config Config
		graph  *bool
		dryRun bool
		want   string
	}{
		{Config{Flag: no, Enabled: yes}, yes, false, "invocation_override"},
		{Config{Flag: no}, nil, true, "invocation_override"},
		{Config{Flag: yes, Enabled: no}, no, false, "sent"},
		{Config{Enabled: no}, yes, false, "workflow_opt_out"},
		{Config{Enabled: yes}, no, false, "sent"},
		{Config{}, no, false, "workflow_opt_out"},
		{Config{}, no, true, "workflow_opt_out"},
		{Config{}, yes, false, "sent"},
		{Config{}, nil, false, "not_enabled"},
		{Config{}, nil, true, "not_enabled"},
		{Config{Flag: yes}, nil, true, "dry_run"},
		{Config{Offline: true}, yes, true, "dry_run"},
		{Config{Offline: true}, yes, false, "graph_file"},
		{Config{Offline: true, Flag: yes}, nil, false, "sent"},
	} {
		f := start(t, emittest.Chain(1, 1))
		f.client.config, f.Live.Graph.LineageEnabled, f.DryRun = test.config, test.graph, test.dryRun
		f.Invoke(f.Live, dataform.Succeeded)
		outcome := f.Publish(t)
		got := outcome.SkipReason
		if len(f.client.byHost) > 0 {
			got += "sent"
		}
		_, logged, _ := strings.Cut(strings.TrimSpace(f.log.String()), "skip_reason=")
		if got != test.want || logged != strings.TrimPrefix(outcome.SkipReason, NotEnabled) ||
			(outcome.Recorded == nil) != test.dryRun {
			t.Errorf("case %d: got %q, logged %q, recorded %v", i, got, logged, outcome.Recorded)
		}
	}
}

func TestRegionalEndpointAndFallback(t *testing.T) {
	for route, want := range map[datalineagetest.Route]string{
		datalineagetest.Served: regional, datalineagetest.Unresolvable: global, datalineagetest.Redirected: global,
	} {
		f := start(t, emittest.Chain(20, 1))
		f.SetRoute(regional, route)
		f.Publish(t)
		f.expectLinks(t, f.Live)
		if slices.ContainsFunc(f.TakeCalls(), func(call datalineagetest.Call) bool { return call.Host != want }) {
			t.Errorf("route %d: a call did not go to %s", route, want)
		}
		if notices := strings.Count(f.log.String(), "global"); (notices == 1) != (want == global) {
			t.Errorf("route %d: the log is %s", route, &f.log)
		}
	}
}

func TestLoopbackEndpoint(t *testing.T) {
	f := start(t, emittest.Chain(1, 1))
	client := New(Config{Enabled: new(true), Endpoint: f.Addr()}, slog.New(slog.DiscardHandler))
	t.Cleanup(func() { _ = client.Close() })
	f.Sink = client
	f.Publish(t)
	f.expectLinks(t, f.Live)
}

func TestFailsOpenAndCatchesUp(t *testing.T) {
	for _, test := range []struct {
		code     codes.Code
		want     string
		maxCalls int
	}{
		{codes.PermissionDenied, "api_disabled", workers},
		{codes.FailedPrecondition, "api_disabled", workers},
		{codes.Unauthenticated, "unauthenticated", workers},
		{codes.Unavailable, "write_failed", 4 * (workers + 8)},
	} {
		t.Run(test.code.String(), func(t *testing.T) {
			f := start(t, emittest.Chain(50, 1))
			f.Invoke(f.Live, dataform.Succeeded)
			f.fail(test.code, "")
			outcome := f.Publish(t)
			if outcome.SkipReason != test.want || len(outcome.Gaps) != 1 || outcome.Recorded != nil ||
				outcome.Revisit.After(f.Now) {
				t.Errorf("got %+v", outcome)
			}
			calls := len(f.TakeCalls())
			if calls > test.maxCalls || strings.Count(f.log.String(), "skip_reason="+test.want) != 1 {
				t.Errorf("%d calls, and the log is %s", calls, &f.log)
			}
			// The deployment's alert matches a warning with a skip_reason, and names the environment.
			if !regexp.MustCompile(`level=WARN .* environment=p/eu/repo/prod skip_reason=`).Match(f.log.Bytes()) {
				t.Errorf("no alert would fire on %s", &f.log)
			}
			f.SetFault(nil)
			if outcome := f.Publish(t); outcome.SkipReason != "" || len(f.runs()) != 50 {
				t.Errorf("after the fault: %d runs, %q", len(f.runs()), outcome.SkipReason)
			}
			f.expectLinks(t, f.Live)
		})
	}
}

func TestRegionMismatch(t *testing.T) {
	f := start(t, emittest.Chain(2, 1))
	f.SetRoute(regional, datalineagetest.Redirected)
	f.SetRoute(global, datalineagetest.Redirected)
	if outcome := f.Publish(t); outcome.SkipReason != "endpoint_region_mismatch" {
		t.Errorf("got %+v", outcome)
	}
}

func TestOneFaultCostsOnlyItself(t *testing.T) {
	for _, code := range []codes.Code{codes.PermissionDenied, codes.InvalidArgument, codes.Internal} {
		project := emittest.Chain(30, 1)
		project.Add(dataform.Table, "abroad", "SELECT c0 FROM p.d.t0", "t0").Target.Project = "a-stranger"
		f := start(t, project)
		f.client.config.Projects = []string{"p", "a-stranger"}
		f.Invoke(f.Live, dataform.Succeeded)
		f.fail(code, "projects/a-stranger")
		if outcome := f.Publish(t); outcome.SkipReason == "" || len(f.runs()) != 30 {
			t.Errorf("%s: %d runs, %+v", code, len(f.runs()), outcome.Gaps)
		}
		f.expectLinks(t, emittest.Chain(30, 1).Release())
	}
}

func TestRoleThatCannotDelete(t *testing.T) {
	f := started(t, emittest.Shop())
	first := f.Live
	f.fail(codes.PermissionDenied, "DeleteProcess")
	f.Live = changedShop().Release()
	if outcome := f.Publish(t); outcome.SkipReason != "" || len(outcome.Gaps) != 1 {
		t.Errorf("got %+v", outcome)
	}
	f.expectLinks(t, first, f.Live)
	f.SetFault(nil)
	f.Publish(t)
	f.expectLinks(t, f.Live)
}

func TestOldLinksStayUntilTheNewAreWritten(t *testing.T) {
	f := started(t, emittest.Chain(1, 1))
	first := f.Live
	f.fail(codes.Internal, "CreateLineageEvent")
	f.Live = emittest.Chain(1, 2).Release()
	f.Publish(t)
	f.expectLinks(t, first)
}

func TestRetries(t *testing.T) {
	for code, want := range map[codes.Code]int{
		codes.DeadlineExceeded: 4, codes.ResourceExhausted: 4, codes.Aborted: 4, codes.Internal: 4,
		codes.Unavailable: 4, codes.InvalidArgument: 1, codes.Unimplemented: 1,
	} {
		f := start(t, emittest.Chain(1, 1))
		f.fail(code, "")
		f.Publish(t)
		f.expectCalls(t, want)
	}
}

func TestAnAttemptHasTwoSeconds(t *testing.T) {
	f := start(t, emittest.Chain(1, 1))
	f.client.policy.Timeout = New(Config{}, nil).policy.Timeout
	f.Publish(t)
	f.expectLinks(t, f.Live)
	for _, call := range f.TakeCalls() {
		if call.Timeout == 0 || call.Timeout > 2*time.Second {
			t.Errorf("%s had %s", call.Method, call.Timeout)
		}
	}
}

func TestAServerThatNeverAnswersIsGivenUpOn(t *testing.T) {
	f := start(t, emittest.Chain(1, 1))
	f.client.policy.Timeout = 10 * time.Millisecond
	f.SetFault(func(datalineagetest.Call) datalineagetest.Fault { return datalineagetest.Fault{Hang: true} })
	outcome := f.Publish(t)
	if outcome.SkipReason != "write_failed" || !strings.Contains(outcome.Gaps[0].Detail, "DeadlineExceeded") {
		t.Errorf("got %+v", outcome)
	}
}

func TestNothingIsWrittenOnceTheLeaseIsLost(t *testing.T) {
	f := start(t, emittest.Chain(100, 1))
	ctx, lose := context.WithCancelCause(t.Context())
	lost := errors.New("the lease is lost")
	f.SetFault(func(datalineagetest.Call) datalineagetest.Fault {
		lose(lost)
		return datalineagetest.Fault{}
	})
	result := f.client.Publish(ctx, &f.Job)
	// Each worker may have one request under way.
	if calls := len(f.TakeCalls()); !errors.Is(result.Err, lost) || calls > workers || f.log.Len() > 0 {
		t.Errorf("%d calls, %v, and the log is %s", calls, result.Err, &f.log)
	}
}

func TestAWaitBeyondTheBudgetEndsTheRetries(t *testing.T) {
	f := start(t, emittest.Chain(1, 1))
	advice := &errdetails.RetryInfo{RetryDelay: durationpb.New(time.Hour)}
	busy, err := status.New(codes.ResourceExhausted, "quota").WithDetails(advice)
	if err != nil {
		t.Fatal(err)
	}
	f.SetFault(func(datalineagetest.Call) datalineagetest.Fault { return datalineagetest.Fault{Err: busy.Err()} })
	f.Publish(t)
	f.expectCalls(t, 1)
}

func TestAMinuteStaysWithinTheQuota(t *testing.T) {
	client, now := New(Config{}, nil), time.Now()
	for location, quota := range map[string]int{"us": 6000, "eu": 6000, "us-central1": 12000} {
		allowed := 0
		for ms := range 60_000 {
			for client.limiter(place{"p", location}).AllowN(now.Add(time.Duration(ms)*time.Millisecond), 1) {
				allowed++
			}
		}
		if allowed > quota || allowed < quota*8/10 {
			t.Errorf("%s: %d writes in a minute", location, allowed)
		}
	}
}

// Releases, rollbacks, failures, lost replies and lost checkpoints end as one clean run does.
func TestConvergence(t *testing.T) {
	releases := []*sink.Release{
		emittest.Shop().Release(), changedShop().Release(), emittest.Shop().Remove("view").Release(),
	}
	for seed := range uint64(8) {
		random := rand.New(rand.NewPCG(seed, 0))
		f, faults := start(t, emittest.Shop()), rand.New(rand.NewPCG(seed, 1))
		f.SetFault(func(datalineagetest.Call) (fault datalineagetest.Fault) {
			if faults.IntN(2) == 0 {
				fault = datalineagetest.Fault{Err: status.Error(codes.Unavailable, "no"), Applied: faults.IntN(2) == 0}
			}
			return fault
		})
		for range 5 {
			f.Invoke(f.Live, dataform.Succeeded, "view", "logs")
			f.Live = releases[random.IntN(len(releases))]
			before := f.Job
			f.Publish(t)
			if random.IntN(3) == 0 { // killed before it could save
				f.Checkpoint, f.Invocations, f.Repair = before.Checkpoint, before.Invocations, true
			}
		}
		f.SetFault(nil)
		f.Publish(t)
		f.Now = f.Now.Add(gracePeriod)
		f.Publish(t)
		f.expectLinks(t, f.Live)
	}
}

func TestValidate(t *testing.T) {
	for want, config := range map[string]Config{
		"<nil>":             {Endpoint: "localhost:9000", Locations: []string{"US", " europe-west1"}},
		"is not HOST:PORT":  {Endpoint: "https://datalineage.example"},
		"is not a location": {Locations: []string{"us.example/"}},
	} {
		if err := config.Validate(); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%+v: got %v", config, err)
		}
	}
}
