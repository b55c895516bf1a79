package simulation

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/cloudevents/sdk-go/v2/event"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/dflineage/dflineage/handlers"
	"github.com/dflineage/dflineage/internal/state"
)

var errKilled = errors.New("the process was killed")

// A process serves one message. Every request that can leave a trace passes through
// it, and from one of them on it may be dead, or frozen for longer than a lease lasts.
// To die at any other request is the same as to die just before the next of these.
type process struct {
	state.Objects
	world    *world
	queue    handlers.Queue
	reporter handlers.Reporter
	kill     context.CancelFunc

	mu sync.Mutex
	// The end comes when countdown reaches zero, before the request is sent or after it took effect.
	countdown     int
	freeze, after bool
	dead          bool
	thaw          time.Time
}

type processKey struct{}

func (w *world) start() *process {
	p := &process{Objects: w.objects, world: w, countdown: -1}
	w.roll(func(now weather, dice *rand.Rand) {
		if draw := dice.Float64(); draw < now.kill+now.freeze {
			p.countdown = 1 + dice.IntN(pick(dice, 8, 30, 120))
			p.freeze, p.after = draw < now.freeze, dice.IntN(2) == 0
		}
	})
	return p
}

func (p *process) run(call function, e event.Event) error {
	var ctx context.Context
	ctx, p.kill = context.WithCancel(context.WithValue(context.Background(), processKey{}, p))
	defer p.kill()
	options := p.world.options(p, p.world.sinks(p.world.sink, p))
	p.queue, p.reporter, options.Queue, options.Reporter = options.Queue, options.Reporter, p, p
	p.world.alter(&options)
	err := call(handlers.New(p.world.config, options), ctx, e)
	return errors.Join(err, ctx.Err()) // a dead process acknowledges nothing
}

func (p *process) request(ctx context.Context, send func() error) error {
	p.mu.Lock()
	p.countdown--
	isLast := p.countdown == 0
	p.mu.Unlock()
	if err := errors.Join(p.suffer(isLast && !p.after), ctx.Err()); err != nil {
		return err
	}
	return errors.Join(send(), p.suffer(isLast && p.after))
}

func (p *process) suffer(now bool) error {
	p.mu.Lock()
	switch {
	case now && p.freeze:
		p.thaw = time.Now().Add(state.LeaseTerm + 30*time.Second)
		p.world.roll(func(weather, *rand.Rand) { p.world.strike(wholeRun, "frozen runs") })
	case now:
		p.dead = true
		p.kill()
		p.world.roll(func(weather, *rand.Rand) { p.world.strike(wholeRun, "killed runs") })
	}
	dead, thaw := p.dead, p.thaw
	p.mu.Unlock()
	if dead {
		return errKilled
	}
	time.Sleep(time.Until(thaw))
	return nil
}

// callSink is a request to a sink's service, in the world's weather. It returns the status that refuses it, if any.
func (p *process) callSink(ctx context.Context, service string, send func() error) (refusal int, _ error) {
	latency, refusal, lostReply := p.world.requestFault(service)
	return refusal, p.request(ctx, func() error {
		if err := p.world.delay(ctx, service, latency); err != nil || refusal != 0 {
			return err
		}
		if err := send(); err != nil || !lostReply {
			return err
		}
		return io.ErrUnexpectedEOF
	})
}

func (p *process) RoundTrip(r *http.Request) (*http.Response, error) {
	var reply *http.Response
	refusal, err := p.callSink(r.Context(), strings.TrimSuffix(r.URL.Host, standInHost), func() (err error) {
		reply, err = p.world.RoundTrip(r) //nolint:bodyclose // the client closes it
		return err
	})
	switch {
	case err != nil:
		return nil, err
	case refusal != 0:
		return &http.Response{StatusCode: refusal, Header: http.Header{}, Body: http.NoBody, Request: r}, nil
	}
	return reply, nil
}

func (p *process) callDataLineage(ctx context.Context, send func() error) error {
	refusal, err := p.callSink(ctx, toDataLineage, send)
	switch _, isReply := status.FromError(err); {
	case ctx.Err() != nil:
		return status.FromContextError(ctx.Err()).Err()
	case !isReply:
		return status.Error(codes.Unavailable, err.Error())
	case refusal != 0:
		return status.Error(grpcCodes[refusal], "injected fault")
	}
	return err
}

func (p *process) Put(ctx context.Context, name string, data []byte) error {
	return p.request(ctx, func() error { return p.Objects.Put(ctx, name, data) })
}

func (p *process) Upload(ctx context.Context, name string, write func(io.Writer) error) error {
	return p.request(ctx, func() error { return p.Objects.Upload(ctx, name, write) })
}

func (p *process) Swap(ctx context.Context, name string, data []byte, generation int64) (next int64, err error) {
	err = p.request(ctx, func() error {
		next, err = p.Objects.Swap(ctx, name, data, generation)
		return err
	})
	return next, err
}

func (p *process) Delete(ctx context.Context, name string, generation int64) error {
	return p.request(ctx, func() error { return p.Objects.Delete(ctx, name, generation) })
}

func (p *process) Enqueue(ctx context.Context, work ...handlers.Work) error {
	return p.request(ctx, func() error { return p.queue.Enqueue(ctx, work...) })
}

func (p *process) Report(ctx context.Context, report *handlers.Report) error {
	return p.request(ctx, func() error { return p.reporter.Report(ctx, report) })
}
