package resolve

import (
	"sync"

	"github.com/dflineage/dflineage/lineage/internal/slab"
)

// arena holds the graph of one script, and the lists that reading it needs. An [Outcome] points to none
// of it, so the next script can use the same memory, which spares most of the garbage collection.
type arena struct {
	values     slab.Slab[value]
	edges      slab.Slab[*value]
	columns    slab.Slab[column]
	records    slab.Slab[record]
	scopes     slab.Slab[scope]
	ranges     slab.Slab[rangeVariable]
	operations slab.Slab[operation]
	resolvers  slab.Slab[resolver]

	// visits is the log of the statement in hand. See check.go.
	visits []visit
	// named holds the values that the script needs to exist.
	named []*value
	walker
	hashing
}

var arenas = sync.Pool{New: func() any { return new(arena) }}

func (a *arena) recycle() {
	for _, s := range [...]interface{ Reset() }{
		&a.values, &a.edges, &a.columns, &a.records, &a.scopes, &a.ranges, &a.operations, &a.resolvers,
	} {
		s.Reset()
	}
	a.visits, a.named, a.walks = a.visits[:0], a.named[:0], 0
	arenas.Put(a)
}
