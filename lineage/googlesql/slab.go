package googlesql

// slab hands out values from chunks that double in size, so that a tree costs few allocations.
type slab[T any] struct {
	free []T
	size int
}

// Small chunks waste little on short texts. A list longer than minChunk gets its own allocation.
const minChunk, maxChunk = 4, 64

// take returns n zero values, with no room to append into their neighbours.
func (s *slab[T]) take(n int) []T {
	if len(s.free) < n {
		if n > minChunk {
			return make([]T, n)
		}
		s.size = min(max(2*s.size, minChunk), maxChunk)
		s.free = make([]T, s.size)
	}
	values := s.free[:n:n]
	s.free = s.free[n:]
	return values
}

func (s *slab[T]) new(value T) *T {
	node := &s.take(1)[0]
	*node = value
	return node
}

// lists builds slices whose length is not known in advance. Lists nest as the syntax does, so
// one stack holds all that are unfinished, and each is copied once, at its final length.
type lists[T any] struct {
	stack []T
	slab  slab[T]
}

// open starts a list, and returns the mark that closes it.
func (l *lists[T]) open() int { return len(l.stack) }

func (l *lists[T]) add(value T) { l.stack = append(l.stack, value) }

func (l *lists[T]) addAll(values []T) { l.stack = append(l.stack, values...) }

// close returns what was added since mark, or nil.
func (l *lists[T]) close(mark int) []T {
	if len(l.stack) == mark {
		return nil
	}
	list := l.slab.take(len(l.stack) - mark)
	copy(list, l.stack[mark:])
	l.drop(mark)
	return list
}

// drop forgets what was added since mark.
func (l *lists[T]) drop(mark int) { l.stack = l.stack[:mark] }

func (l *lists[T]) of(values ...T) []T {
	list := l.slab.take(len(values))
	copy(list, values)
	return list
}

// nodes holds the storage for the nodes that are common enough to matter.
type nodes struct {
	idents     slab[Ident]
	literals   slab[Literal]
	dots       slab[Dot]
	unaries    slab[Unary]
	operations slab[Operation]
	calls      slab[Call]

	names       lists[Ident]
	exprs       lists[Expr]
	ops         lists[Operator]
	orderKeys   lists[OrderKey]
	groupings   lists[Grouping]
	items       lists[Item]
	selectItems lists[SelectItem]
}

// dropUnfinished forgets the lists that syntax errors cut short.
func (n *nodes) dropUnfinished() {
	n.names.drop(0)
	n.exprs.drop(0)
	n.ops.drop(0)
	n.orderKeys.drop(0)
	n.groupings.drop(0)
	n.items.drop(0)
	n.selectItems.drop(0)
}
