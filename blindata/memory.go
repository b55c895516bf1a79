package blindata

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/segmentio/encoding/json"

	"github.com/dflineage/dflineage/blindata/api"
	"github.com/dflineage/dflineage/blindata/plan"
	"github.com/dflineage/dflineage/internal/errclass"
)

const memoryVersion = 1

// memory is what a run leaves for the next. It holds digests and uuids, and no SQL.
type memory struct {
	Version     int    `json:"formatVersion"`
	Compilation string `json:"compilation,omitempty"`
	// Doubted makes the next run read everything.
	Doubted bool `json:"doubted,omitempty"`
	// Full says that the last run began a full pass and did not finish it.
	Full bool `json:"full,omitempty"`
	// Refused says that Blindata turned a write down even in a full pass.
	Refused bool `json:"refused,omitempty"`

	// Ledgers is keyed by the kind of row. Fields are too many for one, and have Tables.
	Ledgers map[string]*ledger `json:"ledgers"`
	// Tables is keyed by the uuid of the entity.
	Tables map[string]*tableNote `json:"tables"`
	// Systems is the digest of the Systems in which entities and routines were listed.
	Systems plan.Digest `json:"systems,omitempty"`
	// Bucket is where our statements are, and Scope where our flows are.
	Bucket string `json:"bucket,omitempty"`
	Scope  string `json:"scope,omitempty"`
	// Twins holds the tables that have a namesake in another System of the bucket.
	Twins map[string]bool `json:"twins"`
	// Drawn answers each [plan.Fill.Doubt] that was looked into.
	Drawn   map[plan.Digest]bool   `json:"drawn"`
	Scripts map[plan.Digest]script `json:"scripts"`
	// Stock holds, for each kind that we have created, the members that the server fills by itself.
	Stock map[string][]string `json:"stock"`
}

// ledger lists the rows of one kind that concern the environment, by their key.
type ledger struct {
	Rows map[plan.Digest]entry `json:"rows"`
	// Listed says that Rows lacks none.
	Listed bool `json:"listed,omitempty"`
	// Total is how long the server's list should be. Another length shows that others wrote.
	Total int `json:"total,omitempty"`
	// Shared says that others may write the same rows as we do.
	Shared bool `json:"shared,omitempty"`
}

type entry struct {
	UUID string `json:"u"`
	// Digest is that of the goal which the row was last seen to meet.
	Digest plan.Digest `json:"d,omitempty"`
	Status api.Status  `json:"s,omitempty"`
}

// tableNote is the state of one table's fields.
type tableNote struct {
	// Fields is the digest that they were last seen to meet, and Layout goes with it.
	Fields plan.Digest `json:"f,omitempty"`
	Layout plan.Digest `json:"l,omitempty"`
	// Bare marks an entity that we created, and have not yet given any field.
	Bare bool `json:"bare,omitempty"`
	// Spare marks a table with fields that may be ours to delete.
	Spare bool `json:"spare,omitempty"`
}

// script is how far the analysis of a script has come.
type script struct {
	Verdict plan.Verdict `json:"verdict,omitempty"`
	// Sent is when its analysis was asked for, as long as the verdict may yet change.
	Sent time.Time `json:"sent"`
}

// recall reads a memory. One that is damaged or older is as good as none.
func recall(text []byte) (*memory, error) {
	var head struct {
		Version int `json:"formatVersion"`
	}
	if json.Unmarshal(text, &head) == nil && head.Version > memoryVersion {
		return nil, fmt.Errorf("the stored state has format %d, and this program knows %d; upgrade it: %w",
			head.Version, memoryVersion, errclass.ErrSetup)
	}
	m := emptyMemory()
	if head.Version != memoryVersion || json.Unmarshal(text, m) != nil {
		m = emptyMemory()
		m.Doubted = true
	}
	return m, nil
}

func emptyMemory() *memory {
	return &memory{
		Version: memoryVersion,
		Ledgers: map[string]*ledger{}, Tables: map[string]*tableNote{}, Twins: map[string]bool{},
		Drawn: map[plan.Digest]bool{}, Scripts: map[plan.Digest]script{}, Stock: map[string][]string{},
	}
}

func (m *memory) encode() ([]byte, error) {
	text, err := json.Marshal(m)
	if err != nil {
		return nil, fmt.Errorf("encoding the state: %w", err)
	}
	return text, nil
}

// distrust forgets what was seen to be right, and keeps where to look.
func (m *memory) distrust() {
	for _, l := range m.Ledgers {
		l.Listed = false
		l.doubt(func(plan.Digest, entry) bool { return true })
	}
	clear(m.Tables)
	clear(m.Drawn)
	maps.DeleteFunc(m.Scripts, func(_ plan.Digest, s script) bool { return s.Sent.IsZero() })
	m.Doubted, m.Refused, m.Full = false, false, true
}

func (m *memory) ledger(kind string) *ledger {
	if m.Ledgers[kind] == nil {
		m.Ledgers[kind] = &ledger{Rows: map[plan.Digest]entry{}}
	}
	return m.Ledgers[kind]
}

func (m *memory) table(uuid string) *tableNote {
	if m.Tables[uuid] == nil {
		m.Tables[uuid] = &tableNote{}
	}
	return m.Tables[uuid]
}

// doubt makes the rows that match due to be read again, and returns how many there are.
func (l *ledger) doubt(matches func(plan.Digest, entry) bool) (count int) {
	for key, e := range l.Rows {
		if matches(key, e) {
			e.Digest = ""
			l.Rows[key] = e
			count++
		}
	}
	return count
}

func (l *ledger) uuids() []string {
	var list []string
	for _, e := range l.Rows {
		list = append(list, e.UUID)
	}
	slices.Sort(list)
	return list
}
