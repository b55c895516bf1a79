package api

import (
	"context"
	"fmt"
	"hash/maphash"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"sync"

	"github.com/segmentio/encoding/json"

	"github.com/dflineage/dflineage/internal/parallel"
)

// pageSize is what we ask for. The server may cap it without saying so.
const pageSize = 1000

// Query selects rows.
type Query[T any] struct {
	// Filter is a hint, since a server ignores filters that it does not know. A parameter
	// with no values selects nothing.
	Filter url.Values
	// Keep decides which rows are returned. Nil keeps all. It is called for one row at a time.
	Keep func(*T) bool
	// MaxPages, if set, gives up after the first page of a longer list.
	MaxPages int
	// OnPage, if set, is told after each page how many rows were read, and of how many.
	OnPage func(read, total int)
}

// Listing is the answer to a query.
type Listing[T any] struct {
	// Rows are those that the query keeps, each once and in no set order.
	Rows []*T
	// Total is how many rows the server has for the filter.
	Total int
	// TooLong says that the list has more than MaxPages, and that Rows is empty.
	TooLong bool
}

// List reads every page of a query.
func (c *Collection[T]) List(ctx context.Context, q Query[T]) (Listing[T], error) {
	filters := singleValued(q.Filter)
	firsts, err := parallel.Map(ctx, c.client.inFlight, filters, func(filter url.Values) (page[*T], error) {
		return c.page(ctx, filter, 0, pageSize)
	})
	if err != nil {
		return Listing[T]{}, err
	}
	var all Listing[T]
	r := &listReader[T]{}
	for i, first := range firsts {
		if slices.ContainsFunc(first.Content, r.hasSeen) {
			break // the server ignores the filter, so one list held all
		}
		q.Filter = filters[i]
		r = &listReader[T]{Collection: c, query: q, seen: map[uint64]struct{}{}, total: first.Total}
		tooLong, err := r.read(ctx, first)
		all.Rows, all.Total = append(all.Rows, r.rows...), all.Total+r.total
		if tooLong || err != nil {
			return Listing[T]{Total: all.Total, TooLong: tooLong}, err
		}
	}
	return all, nil
}

// singleValued splits a filter that repeats one parameter into one for each value.
// A server that heeded only one of them would hide rows, and nothing would show it.
func singleValued(filter url.Values) []url.Values {
	for name, values := range filter {
		if len(values) != 1 {
			filters := make([]url.Values, len(values))
			for i, value := range values {
				filters[i] = maps.Clone(filter)
				filters[i].Set(name, value)
			}
			return filters
		}
	}
	return []url.Values{filter}
}

// listReader reads one list.
type listReader[T any] struct {
	*Collection[T]
	query   Query[T]
	perPage int

	mu   sync.Mutex
	rows []*T
	// seen holds hashes of uuids, which take a fifth of the memory in a list of a million fields.
	seen  map[uint64]struct{}
	total int
	moved bool
}

var seed = maphash.MakeSeed()

func (l *listReader[T]) hasSeen(row *T) bool {
	_, ok := l.seen[maphash.String(seed, Base(row).UUID)]
	return ok
}

// read fetches the pages after the first at once. That can miss a row while others
// come and go, so a list whose length moved is read again, in order.
func (l *listReader[T]) read(ctx context.Context, first page[*T]) (tooLong bool, err error) {
	if l.add(first) {
		return false, nil
	}
	l.perPage = max(len(first.Content), 1)
	pages := max((first.Total+l.perPage-1)/l.perPage, 2)
	if l.query.MaxPages > 0 && pages > l.query.MaxPages {
		return true, nil
	}
	numbers := make([]int, pages-1)
	for i := range numbers {
		numbers[i] = i + 1
	}
	isLast, err := parallel.Map(ctx, l.client.inFlight, numbers, func(number int) (bool, error) {
		p, err := l.page(ctx, l.query.Filter, number, pageSize)
		return err == nil && l.add(p), err
	})
	switch {
	case err != nil:
	case l.moved:
		l.rows, l.seen = nil, map[uint64]struct{}{}
		err = l.readInOrder(ctx, 0)
	case !slices.Contains(isLast, true):
		err = l.readInOrder(ctx, pages)
	}
	return false, err
}

// add takes the rows of a page, and reports whether it is the last.
func (l *listReader[T]) add(p page[*T]) (last bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.moved, l.total = l.moved || p.Total != l.total, p.Total
	for _, row := range p.Content {
		if l.hasSeen(row) {
			l.moved = true
			continue
		}
		l.seen[maphash.String(seed, Base(row).UUID)] = struct{}{}
		if l.query.Keep == nil || l.query.Keep(row) {
			l.rows = append(l.rows, row)
		}
	}
	if l.query.OnPage != nil {
		l.query.OnPage(len(l.seen), l.total)
	}
	if p.Last != nil {
		return *p.Last || len(p.Content) == 0 && len(l.seen) >= p.Total
	}
	return len(p.Content) == 0
}

// readInOrder reads one page at a time, from a page number to the end, and so copes with a list that others are
// changing. It steps back when the list shrinks, as rows then slide onto pages that were read. When it grows, rows
// only repeat.
func (l *listReader[T]) readInOrder(ctx context.Context, number int) error {
	for {
		p, err := l.page(ctx, l.query.Filter, number, pageSize)
		if err != nil {
			return err
		}
		lost := l.total - p.Total
		switch last := l.add(p); {
		case lost > 0 && number > 0:
			number = max(number-(lost+l.perPage-1)/l.perPage, 0)
		case last:
			return nil
		default:
			number++
		}
	}
}

func (c *Collection[T]) page(ctx context.Context, filter url.Values, number, size int) (page[*T], error) {
	query := url.Values{
		pageParam: {strconv.Itoa(number)}, sizeParam: {strconv.Itoa(size)}, sortParam: {uuidMember + ",asc"},
		propertiesParam: {"true"},
	}
	maps.Copy(query, filter)
	var p page[*T]
	text, err := c.client.do(ctx, request{method: http.MethodGet, path: c.Path, query: query})
	if err != nil {
		return p, err
	}
	// What is not a page must never pass for an empty list.
	sound := json.Unmarshal(text, &p) == nil && p.Content != nil && (p.Number == nil || *p.Number == number)
	for _, row := range p.Content {
		sound = sound && row != nil && Base(row).UUID != ""
	}
	if !sound {
		return p, fmt.Errorf("page %d of %s %w", number, c.Path, ErrShape)
	}
	return p, nil
}
