package gcp

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"google.golang.org/grpc/codes"

	"github.com/dflineage/dflineage/internal/gcp/gcpcall"
	"github.com/dflineage/dflineage/internal/parallel"
	"github.com/dflineage/dflineage/lineage/schema"
)

// sampleSize is how many tables of a dataset are asked for before the others. If all of
// those are missing, as before a first run, a listing tells which others are worth asking
// for. A refusal says nothing of the next table, which may have a grant of its own.
const sampleSize = 8

// Fill implements [handlers.Metadata].
func (b *BigQuery) Fill(ctx context.Context, catalog *schema.Catalog, tables, routines []string) error {
	f := &filler{BigQuery: b, catalog: catalog}
	type step = func() error
	var samples, listings, others []step
	for _, d := range f.byDataset(tables) {
		for _, name := range d.sample {
			samples = append(samples, func() error { return f.readSample(ctx, d, name) })
		}
		listings = append(listings, func() error { return f.listIfNeeded(ctx, d) })
		for _, name := range d.rest {
			others = append(others, func() error { return f.readIfListed(ctx, d, name) })
		}
		for _, pattern := range d.wildcards {
			others = append(others, func() error { return f.readWildcard(ctx, d, pattern) })
		}
	}
	for _, name := range routines {
		others = append(others, func() error { return f.readRoutine(ctx, name) })
	}
	// Each round uses what the one before it found.
	for _, round := range [][]step{samples, listings, others} {
		if err := parallel.ForEach(ctx, concurrency, round, func(do step) error { return do() }); err != nil {
			return fmt.Errorf("reading BigQuery's metadata: %w", err)
		}
	}
	return nil
}

// filler is one call of Fill.
type filler struct {
	*BigQuery
	// failures counts the requests in a row that used up their attempts.
	failures atomic.Int32

	mu      sync.Mutex
	catalog *schema.Catalog
}

// datasetRead is what is asked of one dataset, and what has been learned of it.
type datasetRead struct {
	id                      datasetID
	sample, rest, wildcards []string

	missing atomic.Int32 // of the sample
	listing listing
	listed  map[string]bool // nil unless the listing was read
}

// byDataset sorts, so that the same names always give the same sample.
func (f *filler) byDataset(names []string) map[datasetID]*datasetRead {
	datasets := map[datasetID]*datasetRead{}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		id, table, ok := splitName(name)
		if !ok {
			f.catalog.Tables[name] = nil
			continue
		}
		if datasets[id] == nil {
			datasets[id] = &datasetRead{id: id}
		}
		switch d := datasets[id]; {
		case schema.IsWildcard(table):
			d.wildcards = append(d.wildcards, table)
		case len(d.sample) < sampleSize:
			d.sample = append(d.sample, table)
		default:
			d.rest = append(d.rest, table)
		}
	}
	return datasets
}

func (f *filler) readSample(ctx context.Context, d *datasetRead, name string) error {
	table, err := f.read(ctx, d, name)
	if table == nil {
		d.missing.Add(1)
	}
	f.put(d, name, table)
	return err
}

func (f *filler) listIfNeeded(ctx context.Context, d *datasetRead) error {
	savesRequests := d.missing.Load() == sampleSize && len(d.rest) > 1
	if len(d.wildcards) == 0 && !savesRequests {
		return nil
	}
	answered, err := f.try(func() (err error) {
		d.listing, err = f.list(ctx, d.id)
		return err
	})
	if answered {
		d.listed = d.listing.lowerCaseNames()
	}
	return err
}

func (f *filler) readIfListed(ctx context.Context, d *datasetRead, name string) error {
	if d.listed != nil && !d.listed[strings.ToLower(name)] {
		f.put(d, name, nil)
		return nil
	}
	table, err := f.read(ctx, d, name)
	f.put(d, name, table)
	return err
}

func (f *filler) readWildcard(ctx context.Context, d *datasetRead, pattern string) error {
	if d.listed == nil {
		f.put(d, pattern, &schema.Table{Unreadable: true})
		return nil
	}
	shard, ok := schema.NewestShard(pattern, d.listing)
	if !ok {
		f.put(d, pattern, nil)
		return nil
	}
	table, err := f.read(ctx, d, shard.Name)
	if table == nil {
		table = &schema.Table{Unreadable: true} // dropped since the listing, but there may be others
	}
	table.Name = ""
	f.put(d, pattern, table)
	return err
}

// read returns the catalog's entry for a table.
func (f *filler) read(ctx context.Context, d *datasetRead, name string) (table *schema.Table, err error) {
	answered, err := f.try(func() (err error) {
		table, err = f.table(ctx, d.id, name)
		return err
	})
	if !answered {
		table = &schema.Table{Unreadable: true}
	}
	return table, err
}

func (f *filler) put(d *datasetRead, name string, table *schema.Table) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.catalog.Tables[d.id.String()+"."+name] = table
}

func (f *filler) readRoutine(ctx context.Context, name string) error {
	var routine *schema.Routine
	answered, err := f.try(func() (err error) {
		if dataset, id, ok := splitName(name); ok {
			routine, err = f.storedRoutine(ctx, dataset, id)
		}
		return err
	})
	if !answered {
		routine = &schema.Routine{Unreadable: true}
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.catalog.Routines[name] = routine
	return err
}

// try reports whether BigQuery gave the object or said that there is none. It returns an error
// only if every other request would fail too. After too many failures in a row, BigQuery is taken
// to be down, and no more requests are sent.
func (f *filler) try(request func() error) (answered bool, err error) {
	if f.failures.Load() >= concurrency {
		return false, nil
	}
	err = request()
	failed, isReply := errors.AsType[*gcpcall.Error](err)
	switch {
	case err != nil && (!isReply || failed.Code == codes.Unauthenticated):
		return false, err
	case isReply && failed.Transient():
		f.failures.Add(1)
	default:
		f.failures.Store(0)
	}
	return err == nil || failed.Code == codes.NotFound, nil
}
