// Package slab allocates the many small values of a syntax tree or a graph a chunk at a time,
// and uses the memory again for the next one.
package slab

// Slab hands out zeroed values of one type. The zero Slab is ready to use.
type Slab[T any] struct{ used []T }

// Chunks double in size, as a short script needs little.
const minChunk, maxChunk = 8, 4096

// Make returns n values, with no room to append into their neighbours.
func (s *Slab[T]) Make(n int) []T {
	if n > maxChunk/4 {
		return make([]T, n)
	}
	if len(s.used)+n > cap(s.used) {
		s.used = make([]T, 0, min(maxChunk, max(n, 2*cap(s.used), minChunk)))
	}
	start := len(s.used)
	s.used = s.used[:start+n]
	return s.used[start : start+n : start+n]
}

// New returns a pointer to a copy of value.
func (s *Slab[T]) New(value T) *T {
	p := s.Zero()
	*p = value
	return p
}

// Zero returns a pointer to a zero value.
func (s *Slab[T]) Zero() *T { return &s.Make(1)[0] }

// Reset takes back all that was handed out, none of which may be used again.
func (s *Slab[T]) Reset() {
	clear(s.used)
	s.used = s.used[:0]
}
