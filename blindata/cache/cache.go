// Package cache remembers what Blindata was last seen to hold for one environment, so that
// a small change in a large project needs few reads. It alone decides what an event
// invalidates. It is stored as the sink's checkpoint, and holds digests and uuids but no SQL.
//
// The truth is on the rows, in their stamps. Losing the cache costs one full pass, which
// reads everything and writes only what differs. A Cache is not safe for concurrent use.
package cache

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/segmentio/encoding/json"

	"github.com/dflineage/dflineage/blindata/api"
	"github.com/dflineage/dflineage/blindata/plan"
	"github.com/dflineage/dflineage/internal/errclass"
)

const formatVersion = 1

// Cache is the checkpoint of one environment.
type Cache struct{ s stored }

// stored is the format. Its JSON names must not change, which is why some differ from the names in Go.
type stored struct {
	Version       int    `json:"formatVersion"`
	Compilation   string `json:"compilation,omitempty"`
	NeedsFullPass bool   `json:"doubted,omitempty"`
	InFullPass    bool   `json:"full,omitempty"`
	// Rejected says that Blindata rejected a write even in a full pass, so that another would not help.
	Rejected bool `json:"refused,omitempty"`

	// Indexes is keyed by the kind of row. Fields are too many for one, and have Tables, keyed by entity.
	Indexes map[string]*index `json:"ledgers"`
	Tables  map[string]Table  `json:"tables"`
	// Systems, Bucket and Scope are the filters that the indexes were listed with. Another filter needs a new
	// list.
	Systems plan.Digest `json:"systems,omitempty"`
	Bucket  string      `json:"bucket,omitempty"`
	Scope   string      `json:"scope,omitempty"`

	Collisions    map[string]bool        `json:"twins"`
	ParserFlows   map[plan.Digest]bool   `json:"drawn"`
	Scripts       map[plan.Digest]Script `json:"scripts"`
	ServerMembers map[string][]string    `json:"stock"`
}

// Table is the state of one entity's fields.
type Table struct {
	// Fields is the [plan.Desired.FieldsDigest] that they were last seen to meet, and Layout goes with it.
	Fields plan.Digest `json:"f,omitempty"`
	Layout plan.Digest `json:"l,omitempty"`
	// Empty marks an entity that we created and have given no field yet, so that there is nothing to read.
	Empty bool `json:"bare,omitempty"`
	// HasDropped marks a table with dropped columns that the sweep may delete.
	HasDropped bool `json:"spare,omitempty"`
}

// Script is how far the analysis of a script has come.
type Script struct {
	Verdict plan.Verdict `json:"verdict,omitempty"`
	// Sent is when its analysis was asked for. It is zero once the verdict is final.
	Sent time.Time `json:"sent"`
}

// Undecided reports whether the verdict is unknown, or may yet change.
func (s Script) Undecided() bool { return s.Verdict == "" || !s.Sent.IsZero() }

// Decode reads a checkpoint. One that is missing or damaged gives an empty cache.
func Decode(text []byte) (*Cache, error) {
	c := empty()
	err := json.Unmarshal(text, &c.s)
	if c.s.Version > formatVersion {
		return nil, fmt.Errorf("the stored state has format %d, and this program knows %d; upgrade it: %w",
			c.s.Version, formatVersion, errclass.ErrSetup)
	}
	if err != nil || c.s.Version != formatVersion {
		c = empty()
		c.s.Version, c.s.NeedsFullPass = formatVersion, true
	}
	return c, nil
}

func empty() *Cache {
	return &Cache{stored{
		Indexes: map[string]*index{}, Tables: map[string]Table{}, Collisions: map[string]bool{},
		ParserFlows: map[plan.Digest]bool{}, Scripts: map[plan.Digest]Script{}, ServerMembers: map[string][]string{},
	}}
}

// Encode returns the checkpoint.
func (c *Cache) Encode() ([]byte, error) { return json.Marshal(&c.s) }

// Begin starts a run. It is a full pass if one was asked for, or for a new release of a small environment.
// A full pass forgets what was seen to be right, and keeps the uuids that say where to look.
func (c *Cache) Begin(compilation string, repair, small bool) {
	if repair || c.s.NeedsFullPass || small && compilation != c.s.Compilation {
		for kind := range c.s.Indexes {
			c.Index(kind).Invalidate()
			c.Index(kind).Recheck(func(plan.Digest, Entry) bool { return true })
		}
		clear(c.s.Tables)
		clear(c.s.ParserFlows)
		// Before a repair, a run may have died between the reset of a script and its analysis.
		maps.DeleteFunc(c.s.Scripts, func(_ plan.Digest, s Script) bool { return repair || s.Sent.IsZero() })
		c.s.NeedsFullPass, c.s.Rejected, c.s.InFullPass = false, false, true
	}
	c.s.Compilation = compilation
}

// Finish ends a run that went through every stage.
func (c *Cache) Finish() { c.s.InFullPass = false }

// InFullPass reports whether this run makes or continues a full pass.
func (c *Cache) InFullPass() bool { return c.s.InFullPass }

// RequestFullPass makes the next run a full pass.
func (c *Cache) RequestFullPass() { c.s.NeedsFullPass = true }

// NoteRejection records a rejected write, which may have pointed at a row that someone
// deleted. It reports whether it has requested a full pass to find out.
func (c *Cache) NoteRejection() bool {
	c.s.Rejected = c.s.Rejected || c.s.InFullPass
	c.s.NeedsFullPass = c.s.NeedsFullPass || !c.s.Rejected
	return !c.s.Rejected
}

// UseSystems records the Systems of the environment's tables. Entities and routines are listed by System.
func (c *Cache) UseSystems(uuids []string) {
	if digest := plan.Hash(append(c.Index(api.SystemKind).UUIDs(), uuids...)...); digest != c.s.Systems {
		c.s.Systems = digest
		c.Index(api.EntityKind).Invalidate()
		c.Index(api.RoutineKind).Invalidate()
	}
}

// UseBucket records the bucket, by which statements are listed.
func (c *Cache) UseBucket(uuid string) {
	if uuid != c.s.Bucket {
		c.s.Bucket = uuid
		c.Index(api.StatementKind).Invalidate()
	}
}

// SuiteChanged records that there is another suite, by which checks are listed.
func (c *Cache) SuiteChanged() { c.Index(api.CheckKind).Invalidate() }

// UseScope reports whether all our flows have a scope, Blindata's label for a group of flows, so that lists can
// filter by it. After the setting has changed, some have the old one, and every run lists all flows until one
// calls [Cache.SetScope].
func (c *Cache) UseScope(scope string) bool {
	if c.s.Scope != "" && c.s.Scope != scope {
		c.Index(api.FlowKind).Invalidate()
		return false
	}
	c.s.Scope = scope
	return true
}

// SetScope records that every flow of ours now has this scope, which ends a move from another.
func (c *Cache) SetScope(scope string) { c.s.Scope = scope }

// Table returns the state of an entity's fields.
func (c *Cache) Table(entity string) Table { return c.s.Tables[entity] }

// UpdateTable changes the state of an entity's fields.
func (c *Cache) UpdateTable(entity string, change func(*Table)) {
	t := c.s.Tables[entity]
	change(&t)
	c.s.Tables[entity] = t
}

// EntitiesWithdrawn forgets the fields of the entities that have left the index. If a table may
// have collided with one of them, it has the entities listed again, and reports so.
func (c *Cache) EntitiesWithdrawn() (listAgain bool) {
	known := c.Index(api.EntityKind).UUIDSet()
	maps.DeleteFunc(c.s.Tables, func(uuid string, _ Table) bool { return !known[uuid] })
	if len(c.s.Collisions) > 0 {
		c.Index(api.EntityKind).Invalidate()
	}
	return len(c.s.Collisions) > 0
}

// Collisions returns [plan.Catalog.Collisions], for the caller to add to as it reads entities.
// It starts anew when they are about to be listed.
func (c *Cache) Collisions() map[string]bool {
	if !c.Index(api.EntityKind).Complete() {
		clear(c.s.Collisions)
	}
	return c.s.Collisions
}

// ParserFlows returns, by [plan.Fill.Overlap], whether Blindata's parser has drawn the flows of some fills, as
// far as is known. It forgets all other fills. The caller adds what it finds out.
func (c *Cache) ParserFlows(fills []*plan.Fill) map[plan.Digest]bool {
	known := c.s.ParserFlows
	c.s.ParserFlows = map[plan.Digest]bool{}
	for _, f := range fills {
		if drawn, ok := known[f.Overlap]; ok {
			c.s.ParserFlows[f.Overlap] = drawn
		}
	}
	return c.s.ParserFlows
}

// Script returns how far the analysis of a script has come.
func (c *Cache) Script(key plan.Digest) Script { return c.s.Scripts[key] }

// SetScript records how far the analysis of a script has come.
func (c *Cache) SetScript(key plan.Digest, s Script) { c.s.Scripts[key] = s }

// KeepScripts forgets all other scripts.
func (c *Cache) KeepScripts(keys map[plan.Digest]bool) {
	maps.DeleteFunc(c.s.Scripts, func(key plan.Digest, _ Script) bool { return !keys[key] })
}

// Accepts reports whether the server has ever taken a new row of a kind from this environment.
func (c *Cache) Accepts(kind string) bool {
	_, ok := c.s.ServerMembers[kind]
	return ok
}

// ServerMembers returns the JSON members that the server adds by itself to a new row of a kind. They are no sign
// that a person edited it.
func (c *Cache) ServerMembers(kind string) []string { return c.s.ServerMembers[kind] }

// SetServerMembers records what [Cache.ServerMembers] returns.
func (c *Cache) SetServerMembers(kind string, members []string) { c.s.ServerMembers[kind] = members }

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

// UUIDs returns the uuids of all entries, sorted.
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
