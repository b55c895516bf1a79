// Package explorer writes lineage as one HTML page that works offline.
//
// The page holds its data, script and styles, and its Content-Security-Policy allows
// those and nothing else, so it can be mailed or served from a bucket as it is. Go merges
// snapshots into a compact [document]; search, tracing and layout run in the browser.
//
// The page's source is in web. What esbuild makes of it is committed in bundle, so that
// `go build` needs nothing else.
package explorer

//go:generate npm ci --ignore-scripts --no-audit --no-fund --loglevel=error
//go:generate npm run --silent bundle

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/lint"
)

// Options are the choices about what a page shows.
type Options struct {
	// Title names the page. It defaults to the environment, where there is just one.
	Title string
	// IncludeSQL adds each action's compiled SQL, and the expressions in it. A stored snapshot has none to add.
	IncludeSQL bool
	// Lint are the project's choices about findings.
	Lint lint.Settings
	// Change makes the page the review of a change. The snapshot is then the newer side.
	Change *Change
}

// Write writes the page for the snapshots, which are joined where they name the same
// tables. The same input gives the same bytes.
func Write(ctx context.Context, w io.Writer, snapshots []*lineage.Snapshot, opts Options) error {
	doc, err := newDocument(ctx, snapshots, opts)
	if err != nil {
		return fmt.Errorf("explaining columns for the explorer page: %w", err)
	}
	title := opts.Title
	if len(doc.Environments) == 1 {
		title = cmp.Or(title, doc.Environments[0].Name)
	}
	if err := writePage(w, cmp.Or(title, "Lineage"), doc); err != nil {
		return fmt.Errorf("writing the explorer page: %w", err)
	}
	return nil
}
