package googlesql

import "github.com/dflineage/dflineage/lineage/internal/slab"

// lists builds slices whose length is not known in advance. Lists nest as the syntax does, so
// one stack holds all that are unfinished, and each is copied once, at its final length.
type lists[T any] struct {
	stack []T
	slab  slab.Slab[T]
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
	list := l.slab.Make(len(l.stack) - mark)
	copy(list, l.stack[mark:])
	l.drop(mark)
	return list
}

// drop forgets what was added since mark.
func (l *lists[T]) drop(mark int) { l.stack = l.stack[:mark] }

// Reset takes back every list, also one that a syntax error cut short.
func (l *lists[T]) Reset() {
	l.drop(0)
	l.slab.Reset()
}

func (l *lists[T]) of(values ...T) []T {
	list := l.slab.Make(len(values))
	copy(list, values)
	return list
}

// nodes holds the storage for the nodes that are common enough to matter.
type nodes struct {
	idents     slab.Slab[Ident]
	literals   slab.Slab[Literal]
	dots       slab.Slab[Dot]
	unaries    slab.Slab[Unary]
	operations slab.Slab[Operation]
	calls      slab.Slab[Call]
	tables     slab.Slab[TableName]
	selects    slab.Slab[Select]

	names       lists[Ident]
	exprs       lists[Expr]
	ops         lists[Operator]
	orderKeys   lists[OrderKey]
	groupings   lists[Grouping]
	items       lists[Item]
	selectItems lists[SelectItem]
}

func (n *nodes) reset() {
	for _, storage := range [...]interface{ Reset() }{
		&n.idents, &n.literals, &n.dots, &n.unaries, &n.operations, &n.calls, &n.tables, &n.selects,
		&n.names, &n.exprs, &n.ops, &n.orderKeys, &n.groupings, &n.items, &n.selectItems,
	} {
		storage.Reset()
	}
}
