package blindata

import (
	"context"
	"fmt"

	"github.com/dflineage/dflineage/blindata/api"
	"github.com/dflineage/dflineage/blindata/plan"
)

// Ownership rests on the stamps in list replies. If lists left them out, no flow or
// statement would be recognized as ours, and every run would add them all again.
var errStampHidden = fmt.Errorf("it %w: lists leave out its additionalProperties", errReadBack)

// confirmListed checks that a list shows the stamp on the first row of a kind that the environment creates.
// Properties on any row prove the point, so a long list is mostly settled by its first page.
func (r *remote[T]) confirmListed(ctx context.Context, created *T) error {
	if !r.rows.NeedsStamp() {
		return nil
	}
	shown := false
	query := api.Query[T]{Filter: api.FilterFor(created), MaxPages: 1, Keep: func(row *T) bool {
		shown = shown || len(api.Base(row).Properties) > 0
		return false
	}}
	listing, err := r.List(ctx, query)
	if query.MaxPages = 0; listing.TooLong && !shown {
		_, err = r.List(ctx, query)
	}
	if err == nil && !shown {
		return errStampHidden
	}
	return err
}

// stampWatch notices when a list stops showing stamps, at no cost while it shows them.
type stampWatch[T any] struct {
	rows *api.Collection[T]
	// known holds the uuids of the rows that were ours before the list.
	known map[string]bool
	// suspect is such a row that the list showed with no property, and shown says that it showed any.
	suspect string
	shown   bool
}

func (w *stampWatch[T]) see(row *api.Common) {
	if len(row.Properties) > 0 {
		w.shown = true
	} else if w.known[row.UUID] {
		w.suspect = row.UUID
	}
}

// check reads the suspect by itself, since a person may also have taken the stamp off.
func (w *stampWatch[T]) check(ctx context.Context) error {
	if w.shown || w.suspect == "" || !w.rows.NeedsStamp() {
		return nil
	}
	doc, err := w.rows.Get(ctx, w.suspect)
	if doc != nil && plan.Stamped(api.Base(&doc.Row)) {
		return errStampHidden
	}
	return err
}
