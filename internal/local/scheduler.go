package local

import (
	"context"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
	"golang.org/x/sync/singleflight"

	"github.com/dflineage/dflineage/handlers"
	"github.com/dflineage/dflineage/internal/parallel"
)

const (
	// maxWeight is how many bytes of graphs are worked on at once, by maxRuns runs at most.
	maxWeight = 32 << 20
	maxRuns   = 64
	// At most maxStarting runs are in their first startTime. Quick runs only need CPU, so they take
	// turns, and those that wait for a slow sink let others start.
	maxStarting = 4
	startTime   = time.Second
	// overtakeAfter is how long work waits for the environment's run before it starts beside it.
	// It then finds the lease held, which is how that run learns of a newer release.
	overtakeAfter = 5 * time.Second
)

// A scheduler bounds the memory of all events' runs. Equal work that has not started yet is done
// once, which loses nothing, as a run reads afresh what is live. The zero value is ready.
type scheduler struct {
	once     sync.Once
	memory   *semaphore.Weighted
	starting chan struct{}
	waiting  singleflight.Group
	lanes    sync.Map // of *lanes, by environment or group
}

// lanes are the two places in which an environment's work runs.
type lanes struct{ first, overtaking chan struct{} }

// do calls run in its turn, unless equal work is waiting, and returns the error of whichever ran.
func (s *scheduler) do(ctx context.Context, work handlers.Work, weight int64, run func() error) error {
	s.once.Do(func() { s.memory, s.starting = semaphore.NewWeighted(maxWeight), make(chan struct{}, maxStarting) })
	weight = min(max(weight, maxWeight/maxRuns), maxWeight/2) // so that the largest can be overtaken
	key := fmt.Sprint(work)
	_, err, _ := s.waiting.Do(key, func() (any, error) {
		if err := s.memory.Acquire(ctx, weight); err != nil {
			return nil, err
		}
		defer s.memory.Release(weight)
		lane := s.enter(work)
		defer func() { <-lane }()
		s.starting <- struct{}{}
		started := sync.OnceFunc(func() { <-s.starting })
		defer started()
		defer time.AfterFunc(startTime, started).Stop()
		s.waiting.Forget(key) // whatever comes from now on may find the run too far along
		return nil, parallel.Guard(run)
	})
	return err
}

// enter takes one of an environment's lanes, and returns it.
func (s *scheduler) enter(work handlers.Work) chan struct{} {
	value, _ := s.lanes.LoadOrStore(work.Environment.String()+work.Group,
		&lanes{make(chan struct{}, 1), make(chan struct{}, 1)})
	l := value.(*lanes)
	var overtaking chan struct{} // blocks while it is nil
	for waited := time.After(overtakeAfter); ; {
		select {
		case l.first <- struct{}{}:
			return l.first
		case overtaking <- struct{}{}:
			return overtaking
		case <-waited:
			overtaking = l.overtaking
		}
	}
}
