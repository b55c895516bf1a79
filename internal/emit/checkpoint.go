package emit

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/dflineage/dflineage/internal/errclass"
)

const formatVersion = 1

// checkpoint is what a sink stores between passes.
type checkpoint struct {
	FormatVersion int `json:"formatVersion"`
	// Sent holds each [Entry] as DIGEST or DIGEST.NOTE.
	Sent map[string]string `json:"sent,omitempty"`
	// Partial has a bit for each finished step of the invocations that are partly recorded.
	Partial map[string]bitset `json:"partial,omitempty"`
	// RunFailed says that a request for a run of one of those invocations has failed.
	RunFailed bool `json:"runFailed,omitempty"`
	// Recorded is when the newest recorded invocation ended.
	Recorded time.Time `json:"recorded,omitzero"`
	// Repairing carries a repair over to the passes that finish it.
	Repairing bool `json:"repairing,omitempty"`
}

func decodeCheckpoint(stored json.RawMessage) (checkpoint, error) {
	c := checkpoint{FormatVersion: formatVersion, Sent: map[string]string{}, Partial: map[string]bitset{}}
	if len(stored) == 0 {
		return c, nil
	}
	err := json.Unmarshal(stored, &c)
	if c.FormatVersion > formatVersion {
		return c, fmt.Errorf("the checkpoint has format version %d, and this dflineage reads up to %d: %w",
			c.FormatVersion, formatVersion, errclass.ErrSetup)
	}
	if err != nil {
		return c, fmt.Errorf("reading the checkpoint: %w", err)
	}
	return c, nil
}

// Entry is what a sink knows of one thing that it wrote. It stores the zero Entry before a
// request, since a request that fails may still arrive.
type Entry struct {
	// Digest sums up what the destination has. It is empty if that is unknown, and holds no dot.
	Digest string
	// Note is for the sink's own use, and outlasts [Pass.InvalidateAll].
	Note string
}

// Get returns the entry under a key. Without one, the destination was never sent that thing.
func (p *Pass) Get(key string) (entry Entry, ok bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	text, ok := p.checkpoint.Sent[key]
	entry.Digest, entry.Note, _ = strings.Cut(text, ".")
	return entry, ok
}

// Set stores an entry.
func (p *Pass) Set(key string, entry Entry) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.checkpoint.Sent[key] = strings.TrimSuffix(entry.Digest+"."+entry.Note, ".")
}

// Delete removes an entry.
func (p *Pass) Delete(key string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.checkpoint.Sent, key)
}

// Keys returns the keys of all entries, sorted.
func (p *Pass) Keys() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Sorted(maps.Keys(p.checkpoint.Sent))
}

// InvalidateAll clears every digest, so that everything is sent again.
func (p *Pass) InvalidateAll() {
	for _, key := range p.Keys() {
		entry, _ := p.Get(key)
		p.Set(key, Entry{Note: entry.Note})
	}
}

// Reserve stores the checkpoint at once with an entry for each key, unless it has them all. If the
// pass is killed, the next one then knows what it may have to withdraw. A failure halts the pass.
func (p *Pass) Reserve(ctx context.Context, keys []string) {
	isNew := func(key string) bool { _, known := p.Get(key); return !known }
	if p.halt != nil || !slices.ContainsFunc(keys, isNew) {
		return
	}
	reserved := p.checkpoint
	reserved.Sent = maps.Clone(reserved.Sent)
	for _, key := range keys {
		reserved.Sent[key] = p.checkpoint.Sent[key]
	}
	text, err := json.Marshal(reserved)
	if p.halt = err; err == nil {
		p.halt = p.Job.SaveCheckpoint(ctx, text)
	}
}

// Repairing reports whether the destination is to be checked in full.
func (p *Pass) Repairing() bool { return p.checkpoint.Repairing }

// bitset is base64 in JSON.
type bitset []byte

func (b *bitset) has(i int) bool { return i/8 < len(*b) && (*b)[i/8]&(1<<(i%8)) != 0 }

func (b *bitset) add(i int) {
	*b = append(*b, make([]byte, max(0, i/8+1-len(*b)))...)
	(*b)[i/8] |= 1 << (i % 8)
}
