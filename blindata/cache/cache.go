// Package cache remembers what Blindata was last seen to hold for one environment, so that
// a small change in a large project needs few reads. It alone decides what an event
// invalidates. It is stored as the sink's checkpoint, and holds digests and uuids but no SQL.
//
// The truth is on the rows, in their stamps. Losing the cache costs one full pass, which
// reads everything and writes only what differs. A Cache is not safe for concurrent use.
package cache

import (
	"fmt"
	"maps"
	"time"

	"github.com/segmentio/encoding/json"

	"github.com/dflineage/dflineage/blindata/api"
	"github.com/dflineage/dflineage/blindata/plan"
	"github.com/dflineage/dflineage/internal/errclass"
)

const formatVersion = 1

// Cache is the checkpoint of one environment.
type Cache struct{ s stored }

// stored is the format. Its JSON names must not change.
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
	// Systems, Bucket and Scope are where the indexes were listed.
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

// UseScope reports whether all our flows are in a scope. After the setting has changed, they
// are in two, and every run lists all flows until one calls [Cache.FlowsMoved].
func (c *Cache) UseScope(scope string) bool {
	if c.s.Scope != "" && c.s.Scope != scope {
		c.Index(api.FlowKind).Invalidate()
		return false
	}
	c.s.Scope = scope
	return true
}

// FlowsMoved records that all our flows are in a scope.
func (c *Cache) FlowsMoved(scope string) { c.s.Scope = scope }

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

// ParserHas reports whether Blindata's parser has drawn a fill's flow, if that was looked into.
func (c *Cache) ParserHas(f *plan.Fill) (drawn, known bool) {
	drawn, known = c.s.ParserFlows[f.Overlap]
	return drawn, known
}

// SetParserFlows replaces the answers of [Cache.ParserHas], by [plan.Fill.Overlap].
func (c *Cache) SetParserFlows(drawn map[plan.Digest]bool) { c.s.ParserFlows = drawn }

// Script returns how far the analysis of a script has come.
func (c *Cache) Script(key plan.Digest) Script { return c.s.Scripts[key] }

// SetScript records how far the analysis of a script has come.
func (c *Cache) SetScript(key plan.Digest, s Script) { c.s.Scripts[key] = s }

// KeepScripts forgets all other scripts.
func (c *Cache) KeepScripts(keys map[plan.Digest]bool) {
	maps.DeleteFunc(c.s.Scripts, func(key plan.Digest, _ Script) bool { return !keys[key] })
}

// ServerMembers returns the members that the server fills by itself in a new row of a kind,
// and whether it has ever taken such a row from this environment.
func (c *Cache) ServerMembers(kind string) (members []string, accepted bool) {
	members, accepted = c.s.ServerMembers[kind]
	return members, accepted
}

// SetServerMembers records them.
func (c *Cache) SetServerMembers(kind string, members []string) { c.s.ServerMembers[kind] = members }
