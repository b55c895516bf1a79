package resolve

import (
	"sync"

	"github.com/dflineage/dflineage/lineage/digest"
)

// arena holds the graph of one script. An [Outcome] points to none of it, so the
// next script can use the same memory, which spares most of the garbage collection.
type arena struct {
	values  slab[value]
	edges   slab[*value]
	columns slab[column]
	// visits is the log of the statement in hand. See check.go.
	visits []visit

	operations slab[operation]
	terms      []term
	sourceSet  map[digest.Source]int32
}

var arenas = sync.Pool{New: func() any { return new(arena) }}

func (a *arena) recycle() {
	a.values.reset()
	a.edges.reset()
	a.columns.reset()
	a.visits = a.visits[:0]
	a.operations.reset()
	arenas.Put(a)
}

// positions returns an empty map, which is valid until the next call.
func (a *arena) positions() map[digest.Source]int32 {
	const large = 1024 // clearing takes as long as the map has ever been large
	if a.sourceSet == nil || len(a.sourceSet) > large {
		a.sourceSet = map[digest.Source]int32{}
	}
	clear(a.sourceSet)
	return a.sourceSet
}

// slab hands out zeroed values of one type from a large allocation, and takes another when that is full.
type slab[T any] struct{ used []T }

func (s *slab[T]) make(n int) []T {
	const size = 2048
	if n > size/4 {
		return make([]T, n)
	}
	if len(s.used)+n > cap(s.used) {
		s.used = make([]T, 0, min(size, max(n, 2*cap(s.used), size/32))) // a small script needs little
	}
	start := len(s.used)
	s.used = s.used[:start+n]
	return s.used[start : start+n : start+n]
}

func (s *slab[T]) new() *T { return &s.make(1)[0] }

func (s *slab[T]) reset() {
	clear(s.used)
	s.used = s.used[:0]
}
