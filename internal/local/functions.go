package local

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"

	"github.com/cloudevents/sdk-go/v2/event"
	cloudevents "github.com/cloudevents/sdk-go/v2/protocol/http"

	"github.com/dflineage/dflineage/handlers"
	"github.com/dflineage/dflineage/internal/parallel"
)

// maxEventMiB holds the largest Pub/Sub message, in base64.
const maxEventMiB = 16

// Functions runs Dispatch and Reconcile in one process. An event counts as delivered
// only once all its work is done, so nothing waits in memory to be lost: the sender's
// own retries take the place of the work topic's.
type Functions struct {
	Config handlers.Config
	// Options needs no Queue.
	Options handlers.Options

	scheduler scheduler
}

// Deliver dispatches an event and does its work. It returns an error if the event should come again.
func (f *Functions) Deliver(ctx context.Context, e event.Event) error {
	q, options := &queue{}, f.Options
	options.Queue = q
	if schemas, ok := options.Metadata.(Schemas); ok {
		options.Metadata = Schemas(sync.OnceValues(schemas))
	}
	config := f.Config
	config.GroupDelay = 0 // the queue knows when the burst is over
	h := handlers.New(config, options)
	q.process = func(work handlers.Work) error {
		return f.scheduler.do(ctx, work, f.weight(work), func() error { return h.Process(ctx, work) })
	}
	return errors.Join(h.Dispatch(ctx, e), q.wait())
}

// weight estimates the memory of a run by the size of its graph.
func (f *Functions) weight(work handlers.Work) int64 {
	if work.Group != "" {
		return maxWeight
	}
	if graphs, ok := f.Options.Source.(Graphs); ok {
		return graphs.size(work.Environment)
	}
	return maxWeight / 8
}

// ServeHTTP takes a CloudEvent in binary or structured mode, and answers as the functions framework does.
func (f *Functions) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, maxEventMiB<<20)
	e, err := cloudevents.NewEventFromHTTPRequest(r)
	if err == nil {
		err = e.Validate()
	}
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		cause := fmt.Sprintf("the event is larger than the limit of %d MiB", maxEventMiB)
		http.Error(w, cause, http.StatusRequestEntityTooLarge)
		return
	}
	if err != nil {
		cause := fmt.Sprintf("the request is not a CloudEvent, in binary or structured mode: %.300v", err)
		http.Error(w, cause, http.StatusBadRequest)
		return
	}
	// A sender that stops waiting does not stop the work. The server would print a panic's value.
	if err := parallel.Guard(func() error { return f.Deliver(context.WithoutCancel(r.Context()), *e) }); err != nil {
		http.Error(w, "the work failed and may succeed later: send the event again", http.StatusInternalServerError)
	}
}

// A queue is the [handlers.Queue] of one event. It starts each piece of work at once, and
// never twice: a failure goes back to whoever sent the event.
type queue struct {
	process func(handlers.Work) error

	running sync.WaitGroup
	mu      sync.Mutex
	err     error
	// groups wait until the environments are done, so that each is joined once.
	groups []handlers.Work
}

func (q *queue) Enqueue(_ context.Context, work ...handlers.Work) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, piece := range work {
		if piece.Group != "" {
			q.groups = append(q.groups, piece)
		} else {
			q.start(piece)
		}
	}
	return nil
}

func (q *queue) start(work handlers.Work) {
	q.running.Go(func() {
		err := parallel.Guard(func() error { return q.process(work) })
		q.mu.Lock()
		defer q.mu.Unlock()
		q.err = errors.Join(q.err, err)
	})
}

// wait returns once all work is done, with what that has queued.
func (q *queue) wait() error {
	for q.running.Wait(); len(q.groups) > 0; q.running.Wait() {
		groups := q.groups
		q.groups = nil
		for _, work := range groups {
			q.start(work)
		}
	}
	return q.err
}

// Reporter is a function as a [handlers.Reporter]. It is called concurrently.
type Reporter func(*handlers.Report) error

// Report implements [handlers.Reporter].
func (f Reporter) Report(_ context.Context, report *handlers.Report) error { return f(report) }
