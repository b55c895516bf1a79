package emit

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/dflineage/dflineage/internal/errclass"
	"github.com/dflineage/dflineage/internal/sink"
)

const formatVersion = 1

// memory is what a sink keeps between passes.
type memory struct {
	FormatVersion int `json:"formatVersion"`
	// Sent holds a digest of what the destination was last told of each thing, or "" if that is in doubt.
	Sent map[string]string `json:"sent,omitempty"`
	// Partial has a bit for each finished step of the invocations that are partly recorded.
	Partial map[string]bitset `json:"partial,omitempty"`
	// Recorded is when the newest recorded invocation ended.
	Recorded time.Time `json:"recorded,omitzero"`
	// Repairing carries a repair over to the passes that finish it.
	Repairing bool `json:"repairing,omitempty"`
}

// readMemory returns what the job's sink remembers. For a repair, all that it sent is in doubt.
func readMemory(job *sink.Job) (memory, error) {
	m := memory{Sent: map[string]string{}, Partial: map[string]bitset{}}
	if len(job.Checkpoint) > 0 {
		err := json.Unmarshal(job.Checkpoint, &m)
		if m.FormatVersion > formatVersion {
			return m, fmt.Errorf("the stored progress has format version %d, and this dflineage reads up to %d: %w",
				m.FormatVersion, formatVersion, errclass.ErrSetup)
		}
		if err != nil {
			return m, fmt.Errorf("reading the stored progress: %w", err)
		}
	}
	m.FormatVersion = formatVersion
	if job.Repair {
		m.Repairing = true
		for key := range m.Sent {
			m.Sent[key] = ""
		}
	}
	return m, nil
}

// Sent returns the digest that is remembered under a key. It is "" where the
// destination may hold anything, and ok is false where it was never told a thing.
func (p *Pass) Sent(key string) (digest string, ok bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	digest, ok = p.memory.Sent[key]
	return digest, ok
}

// Keys returns the remembered keys, sorted.
func (p *Pass) Keys() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Sorted(maps.Keys(p.memory.Sent))
}

// Remember stores a digest under a key.
func (p *Pass) Remember(key, digest string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.memory.Sent[key] = digest
}

// Forget drops a key.
func (p *Pass) Forget(key string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.memory.Sent, key)
}

// Repairing reports whether the destination is to be checked in full.
func (p *Pass) Repairing() bool { return p.memory.Repairing }

// bitset is base64 in JSON.
type bitset []byte

func (b *bitset) has(i int) bool { return i/8 < len(*b) && (*b)[i/8]&(1<<(i%8)) != 0 }

func (b *bitset) add(i int) {
	*b = append(*b, make([]byte, max(0, i/8+1-len(*b)))...)
	(*b)[i/8] |= 1 << (i % 8)
}
