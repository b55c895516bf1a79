package simulation

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"time"

	"google.golang.org/grpc/codes"

	"github.com/dflineage/dflineage/handlers"
	"github.com/dflineage/dflineage/internal/gcp/gcptest"
)

// weather is the odds of each fault. The zero value is calm.
type weather struct {
	// Of a request: to be refused with a 429 or 5xx, or to lose its reply.
	refusal, lostReply float64
	// Of a function call: to be killed at some request, or frozen there until its lease has expired.
	kill, freeze float64
	// Of each event of a story: that a sink starts to hang.
	hang float64
	// Of a message: to be delivered twice. Each delivery is late by up to lateness.
	duplicate float64
	lateness  time.Duration
	// A request takes latency, and up to jitter more.
	latency, jitter time.Duration
	// strict refuses a second write to an object within a second, as Cloud Storage may.
	strict bool
}

var grpcCodes = map[int]codes.Code{
	http.StatusTooManyRequests:     codes.ResourceExhausted,
	http.StatusServiceUnavailable:  codes.Unavailable,
	http.StatusInternalServerError: codes.Internal,
}

// A strike is a fault that was injected.
type strike struct {
	service string
	at      time.Time
}

// strike notes a fault. The caller holds the lock.
func (w *world) strike(service, kind string) {
	w.strikes = append(w.strikes, strike{service, time.Now()})
	w.counts[kind]++
}

// requestFault returns how long a request takes, and the status that refuses it or whether its reply is lost.
func (w *world) requestFault(service string) (latency time.Duration, status int, lostReply bool) {
	w.roll(func(now weather, dice *rand.Rand) {
		latency = now.latency + time.Duration(dice.Float64()*float64(now.jitter))
		switch draw := dice.Float64(); {
		case draw < now.refusal:
			status = pick(dice,
				http.StatusTooManyRequests, http.StatusServiceUnavailable, http.StatusInternalServerError)
			w.strike(service, "refused requests")
		case draw < now.refusal+now.lostReply:
			lostReply = true
			w.strike(service, "lost replies")
		}
	})
	return latency, status, lostReply
}

func (w *world) googleFault(request gcptest.Request) gcptest.Fault {
	latency, status, lostReply := w.requestFault(google)
	w.roll(func(now weather, _ *rand.Rand) {
		switch {
		case !now.strict || request.Method != "objects.insert" || status != 0:
		case time.Since(w.written[request.Resource]) < time.Second:
			status = http.StatusTooManyRequests
			w.strike(google, "writes too soon")
		default:
			w.written[request.Resource] = time.Now()
		}
	})
	return gcptest.Fault{Latency: latency, LoseReply: lostReply, Code: grpcCodes[status]}
}

// hangFor has a sink's service answer nothing for a while.
func (w *world) hangFor(service string, d time.Duration) {
	w.roll(func(weather, *rand.Rand) { w.hangsUntil[service] = time.Now().Add(d) })
}

// delay takes a request's latency, or if its service hangs, until the caller gives up.
func (w *world) delay(ctx context.Context, service string, latency time.Duration) error {
	wait := time.After(latency)
	w.roll(func(weather, *rand.Rand) {
		if time.Now().Before(w.hangsUntil[service]) {
			wait = nil
			w.strike(service, "hanging requests")
		}
	})
	select {
	case <-wait:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

var errUnexplained = errors.New("a run failed, and no injected fault explains it")

// explain returns an error for a failed report unless, for each thing that failed, a fault struck
// during the run and the failure is one that such a fault can cause.
func (w *world) explain(report *handlers.Report) (err error) {
	if report.Outcome != handlers.Failed {
		return nil
	}
	w.roll(func(weather, *rand.Rand) {
		ended := report.Started.Add(time.Duration(report.Timings["total"])*time.Millisecond + time.Minute)
		struck := func(services ...string) bool {
			return slices.ContainsFunc(w.strikes, func(s strike) bool {
				return !s.at.Before(report.Started) && !s.at.After(ended) && slices.Contains(services, s.service)
			})
		}
		outOfTime := strings.Contains(report.Error, "the deadline")
		permanent := slices.ContainsFunc([]string{"set-up", "internal error", "invalid input", "not found", "denied"},
			func(class string) bool { return strings.Contains(report.Error, class) })
		causes := []string{google, wholeRun}
		explained := !permanent || outOfTime
		for _, s := range report.Sinks {
			if s.Outcome == handlers.Failed || outOfTime && s.Outcome == handlers.Continued {
				causes = append(causes, s.Name)
			}
			explained = explained && (s.Outcome != handlers.Failed || struck(s.Name, google, wholeRun))
		}
		if !explained || !struck(causes...) {
			err = fmt.Errorf("%w: %s at %s: %s", errUnexplained, report.Environment, report.Started, report.Error)
		}
	})
	return err
}
