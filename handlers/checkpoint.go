package handlers

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync"
)

// storedCheckpoint is what a call knows of its sink's checkpoint in the state store. It has a lock because
// a sink that hangs is abandoned, and may still be saving when the run goes on.
type storedCheckpoint struct {
	mu sync.Mutex
	// text is nil if there is none, or if it is not known.
	text json.RawMessage
	// mayExist is false only if there certainly is none. isNew says that this call wrote it.
	mayExist, isNew bool
}

// locked runs do under the lock, which is never held during a request.
func (s *storedCheckpoint) locked(do func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	do()
}

func checkpointFile(sinkName string) string { return "sinks/" + sinkName + ".json" }

// loadCheckpoint runs before the sink does. It also looks for a checkpoint that the record does not know of, if
// the sink is to repair: the record may have been deleted, or its writer killed.
func (r *run) loadCheckpoint(ctx context.Context, c *call) error {
	if !c.stored.mayExist && !c.job.Repair {
		return nil
	}
	if err := r.store.Load(ctx, r.env, checkpointFile(c.sink.Name()), &c.stored.text); err != nil {
		return err
	}
	c.job.Checkpoint, c.stored.mayExist = slices.Clone(c.stored.text), c.stored.text != nil
	return nil
}

// keepCheckpoint stores what a sink returned, even after the deadline, but never over that of the lease's next holder.
func (r *run) keepCheckpoint(ctx context.Context, c *call) error {
	ctx, cancel := afterwards(ctx)
	defer cancel()
	return r.lease.Do(ctx, func(ctx context.Context) error {
		if r.plan.intent != withdraw || !c.finished() {
			return r.saveCheckpoint(ctx, c, c.Checkpoint)
		}
		err := r.store.Remove(ctx, r.env, checkpointFile(c.sink.Name()))
		c.stored.locked(func() { c.stored.mayExist = c.stored.mayExist && err != nil })
		return err
	})
}

func (r *run) saveCheckpoint(ctx context.Context, c *call, checkpoint json.RawMessage) error {
	stored, differs := &c.stored, false
	stored.locked(func() {
		if differs = checkpoint != nil && !bytes.Equal(checkpoint, stored.text); differs {
			stored.text, stored.mayExist = nil, true // a failed write may leave either content
		}
	})
	if !differs {
		return nil
	}
	if err := r.store.Save(ctx, r.env, checkpointFile(c.sink.Name()), checkpoint); err != nil {
		return fmt.Errorf("saving the checkpoint: %w", err)
	}
	stored.locked(func() { stored.text, stored.isNew = checkpoint, true })
	return nil
}
