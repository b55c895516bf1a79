package plan

import (
	"crypto/sha256"
	"encoding/base64"
	"slices"

	"github.com/dflineage/dflineage/blindata/api"
)

// Digest is a short hash.
type Digest string

// Hash returns the digest of a list of texts.
func Hash(parts ...string) Digest {
	text := make([]byte, 0, 256)
	for _, part := range parts {
		text = append(append(text, part...), 0)
	}
	sum := sha256.Sum256(text)
	return Digest(base64.RawURLEncoding.EncodeToString(sum[:9]))
}

// Goal is a row that should exist.
type Goal[T any] struct {
	Key  Digest
	Name string
	// Digest changes whenever the row should.
	Digest Digest
	Policy Policy
	// Area groups the goals that need the same permission. It is mostly the uuid of their System.
	Area string
	// Needs names the tables whose [Catalog.Fields] must be known before the row is planned.
	Needs []string
	// Search, if set, is a text by which the server can find the row.
	Search string
	// Unchangeable says that the row is replaced by a new one when its content changes.
	Unchangeable bool

	spec spec[T]
}

// Policy is what may be done to meet a goal.
type Policy int

// The policies.
const (
	Sync       Policy = iota // create or change the row
	CreateOnly               // create the row if there is none
	Leave                    // neither write the row nor withdraw it
)

type (
	// spec is the content of one goal.
	spec[T any] interface {
		// Apply makes a row what it should be. Given the zero row, it makes the one to create.
		Apply(row *T) Conflict
	}
	// analyzed is a spec of SQL that Blindata analyzes.
	analyzed[T any] interface{ NeedsAnalysis(row *T) bool }
	// unchangeable is a spec that only a row with the same content can meet.
	unchangeable[T any] interface{ Matches(row *T) bool }
)

// kind is how one kind of row is recognized and given up.
type kind[T any] interface {
	// Key returns the key of the goal that a row would meet, or nothing if it can be none of ours.
	Key(row *T) Digest
	Name(row *T) string
	// Owns reports whether the environment may withdraw the row.
	Owns(row *T) bool
	// Contested reports a row which shows that other environments may create the same rows as we do.
	Contested(row *T) bool
	// Withdraw takes the environment's claim off a row, and says whether the row is then deleted.
	Withdraw(row *T) removal
}

// removal is what becomes of a withdrawn row.
type removal int

const (
	keep             removal = iota
	remove                   // delete it
	resetAndRemove           // drop its analysis, then delete it
	removeIfUnedited         // delete it, unless people have added to it
	removeIfUnused           // the same, and only if nothing points at it
)

// when returns the removal if a condition holds, and otherwise keep.
func (r removal) when(condition bool) removal {
	if condition {
		return r
	}
	return keep
}

// baseKind is embedded in every kind. It has what they all plan from, and the default methods.
type baseKind[T any] struct {
	*Desired
	catalog Catalog
}

func (*baseKind[T]) Contested(*T) bool   { return false }
func (b *baseKind[T]) Owns(row *T) bool  { return b.owner.owns(api.Base(row)) }
func (*baseKind[T]) Withdraw(*T) removal { return keep }

// Set is the desired state of one kind of row.
type Set[T any] struct {
	kind[T]
	Goals []*Goal[T]

	desired *Desired
	byKey   map[Digest]*Goal[T]
	// keyless says that the server may store a row twice, and the duplicates are then deleted. unique makes
	// several rows with one key an [Ambiguous] conflict.
	keyless, unique bool
	// addsOnly leaves the rows that have no goal alone.
	addsOnly bool
	// unused holds the uuids of the rows that nothing points at.
	unused map[string]bool
}

func newSet[T any](d *Desired, k kind[T]) *Set[T] {
	return &Set[T]{desired: d, kind: k, byKey: map[Digest]*Goal[T]{}}
}

// add keeps the first goal of each key.
func (s *Set[T]) add(goal *Goal[T]) {
	if s.byKey[goal.Key] == nil {
		s.byKey[goal.Key], s.Goals = goal, append(s.Goals, goal)
	}
}

// ForSweep returns a copy of the set that withdraws rows, and may delete those whose uuids are in unused.
func (s *Set[T]) ForSweep(unused map[string]bool) *Set[T] {
	sweep := *s
	sweep.addsOnly, sweep.unused = false, unused
	return &sweep
}

// Goal returns the goal with a key, or nil.
func (s *Set[T]) Goal(key Digest) *Goal[T] { return s.byKey[key] }

// WantsAny reports whether the set may create or change any row.
func (s *Set[T]) WantsAny() bool {
	return slices.ContainsFunc(s.Goals, func(goal *Goal[T]) bool { return goal.Policy != Leave })
}

// Withdraws reports whether the rows that have no goal are given up.
func (s *Set[T]) Withdraws() bool { return !s.addsOnly && s.desired.mayDelete() }
