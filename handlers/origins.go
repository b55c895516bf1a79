package handlers

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/dflineage/dflineage/internal/errclass"
	"github.com/dflineage/dflineage/lineage/dataform"
)

const maxOrigins = 10_000

// origins remembers what compilations were made from, which never changes.
type origins struct {
	history History // may be nil
	mu      sync.Mutex
	known   map[originKey]Origin
}

type originKey struct {
	repo        dataform.Repository
	compilation string
}

// isRefusal reports whether the source will not show one compilation or invocation, as it
// does not those of a private workspace.
func isRefusal(err error) bool {
	return errors.Is(err, errclass.ErrDenied) || errors.Is(err, errclass.ErrInvalid)
}

// of returns the zero Origin for a compilation that has expired.
func (o *origins) of(ctx context.Context, repo dataform.Repository, compilation string) (Origin, error) {
	key := originKey{repo, compilation}
	o.mu.Lock()
	origin, ok := o.known[key]
	o.mu.Unlock()
	if ok || compilation == "" || o.history == nil {
		return origin, nil
	}
	origin, err := o.history.Origin(ctx, repo, compilation)
	if errors.Is(err, errclass.ErrNotFound) {
		return Origin{}, nil
	}
	if err != nil {
		return Origin{}, fmt.Errorf("reading compilation %s: %w", compilation, err)
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.known == nil || len(o.known) == maxOrigins {
		o.known = map[originKey]Origin{}
	}
	o.known[key] = origin
	return origin, nil
}
