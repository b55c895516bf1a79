package cache

import (
	"iter"
	"maps"
	"slices"

	"github.com/dflineage/dflineage/blindata/api"
	"github.com/dflineage/dflineage/blindata/plan"
)

// Index holds the rows of one kind that concern the environment, by their key.
type Index struct{ s *index }

type index struct {
	Rows      map[plan.Digest]Entry `json:"rows"`
	Complete  bool                  `json:"listed,omitempty"`
	Total     int                   `json:"total,omitempty"`
	Contested bool                  `json:"shared,omitempty"`
}

// Entry is one row.
type Entry struct {
	UUID string `json:"u"`
	// Digest is that of the goal which the row was last seen to meet.
	Digest plan.Digest `json:"d,omitempty"`
	Status api.Status  `json:"s,omitempty"`
}

// Index returns the index of a kind of row.
func (c *Cache) Index(kind string) Index {
	if c.s.Indexes[kind] == nil || c.s.Indexes[kind].Rows == nil {
		c.s.Indexes[kind] = &index{Rows: map[plan.Digest]Entry{}}
	}
	return Index{c.s.Indexes[kind]}
}

// Get returns a row's entry, which is zero if there is none.
func (x Index) Get(key plan.Digest) Entry { return x.s.Rows[key] }

// All yields every entry.
func (x Index) All() iter.Seq2[plan.Digest, Entry] { return maps.All(x.s.Rows) }

// Len returns the number of entries.
func (x Index) Len() int { return len(x.s.Rows) }

// UUIDSet returns the uuids of all entries.
func (x Index) UUIDSet() map[string]bool {
	set := make(map[string]bool, len(x.s.Rows))
	for _, e := range x.s.Rows {
		set[e.UUID] = true
	}
	return set
}

// UUIDs returns them in order.
func (x Index) UUIDs() []string { return slices.Sorted(maps.Keys(x.UUIDSet())) }

// Complete reports whether the index lacks no row. If it may, the rows have to be listed.
func (x Index) Complete() bool { return x.s.Complete }

// Total returns how long the server's list should be. Another length shows that others wrote.
func (x Index) Total() int { return x.s.Total }

// Contested reports whether other environments may create the same rows as we do.
func (x Index) Contested() bool { return x.s.Contested }

// Replace takes what a whole list showed.
func (x Index) Replace(rows map[plan.Digest]Entry, total int, contested bool) {
	*x.s = index{Rows: rows, Complete: true, Total: total, Contested: contested}
}

// Put records a row.
func (x Index) Put(key plan.Digest, e Entry) { x.s.Rows[key] = e }

// Forget drops a row that no longer concerns the environment.
func (x Index) Forget(key plan.Digest) { delete(x.s.Rows, key) }

// AddToTotal counts a row that we created, or with -1 one that we deleted.
func (x Index) AddToTotal(n int) { x.s.Total += n }

// Invalidate records that the server may have rows that the index lacks.
func (x Index) Invalidate() { x.s.Complete = false }

// Recheck has the rows that match read again, and returns how many there are.
func (x Index) Recheck(matches func(plan.Digest, Entry) bool) (count int) {
	for key, e := range x.s.Rows {
		if matches(key, e) {
			x.s.Rows[key], count = Entry{UUID: e.UUID, Status: e.Status}, count+1
		}
	}
	return count
}
