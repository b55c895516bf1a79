package handlers

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/dflineage/dflineage/internal/sink"
)

const (
	// noticeEvery is how often the log says what a sink that is still at work is doing.
	noticeEvery = 10 * time.Second
	// abandonAfter is how long a sink has to return once its context has ended.
	abandonAfter = 5 * time.Second
)

var errHanging = errors.New("no progress")

// A monitor follows one call of a sink. It says what the sink is waiting for, and ends a call that hangs.
type monitor struct {
	name       string
	log        *slog.Logger
	onProgress func(step string, done, total int)

	mu          sync.Mutex
	step        string
	done, total int
	last        time.Time // of the latest progress
	paused      int       // how many of the sink's goroutines wait for the reconciler
}

func newMonitor(name string, log *slog.Logger, onProgress func(string, int, int)) *monitor {
	return &monitor{name: name, log: log, onProgress: onProgress}
}

func (m *monitor) progress(step string, done, total int) {
	m.mu.Lock()
	m.step, m.done, m.total, m.last = step, done, total, time.Now()
	m.mu.Unlock()
	m.onProgress(m.name+": "+step, done, total)
}

// pause keeps the time until resume is called from counting against the sink.
func (m *monitor) pause() (resume func()) {
	add := func(n int) {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.paused, m.last = m.paused+n, time.Now()
	}
	add(1)
	return func() { add(-1) }
}

// status returns the latest step, and how long the sink has made no progress.
func (m *monitor) status() (step string, silence time.Duration) {
	m.mu.Lock()
	defer m.mu.Unlock()
	step = m.step
	if m.total > 0 {
		step = fmt.Sprintf("%s (%d of %d)", step, m.done, m.total)
	}
	if m.paused > 0 {
		return step, 0
	}
	return step, time.Since(m.last).Round(time.Second)
}

// watch calls a sink, and returns soon after the context ends whatever the sink does.
func (m *monitor) watch(ctx context.Context, destination sink.Sink, job *sink.Job) sink.Result {
	m.step, m.last = "starting", time.Now()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	returned := make(chan sink.Result, 1)
	go func() {
		var result sink.Result
		err := guard(m.log, func() error {
			result = destination.Publish(ctx, job)
			return result.Err
		})
		if err != nil {
			result.Status, result.Err = sink.Failed, err
		}
		returned <- result
	}()

	notices := time.NewTicker(noticeEvery)
	defer notices.Stop()
	for ctx.Err() == nil {
		select {
		case result := <-returned:
			if ctx.Err() == nil {
				return result
			}
			returned <- result
		case <-ctx.Done():
		case <-notices.C:
			if m.notice(ctx) >= sink.MaxSilence {
				cancel()
			}
		}
	}
	return m.interrupted(returned)
}

// notice logs what the sink is doing, and returns how long it has made no progress.
func (m *monitor) notice(ctx context.Context) time.Duration {
	step, silence := m.status()
	if silence < noticeEvery {
		m.log.InfoContext(ctx, "publishing", "sink", m.name, "step", step)
	} else {
		m.log.WarnContext(ctx, "waiting for a sink", "sink", m.name, "step", step, "silence", silence.String())
	}
	return silence
}

// interrupted returns the result of a call whose context has ended. A sink that had long been
// silent, or does not return, was hanging.
func (m *monitor) interrupted(returned <-chan sink.Result) (result sink.Result) {
	step, silence := m.status()
	select {
	case result = <-returned:
		if result.Status == sink.Done || silence < timeToStop {
			return result
		}
	case <-time.After(abandonAfter):
	}
	return result.End(fmt.Errorf("%w for %s while %s", errHanging, silence, step))
}
