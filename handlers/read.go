package handlers

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/dflineage/dflineage/internal/sink"
	"github.com/dflineage/dflineage/internal/snapshot"
	"github.com/dflineage/dflineage/internal/state"
	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/schema"
)

const (
	schemasFile = "schemas.json"
	// tablesPerBatch is how many tables are read between looks at the clock.
	tablesPerBatch = 500
)

// release is the live release, and how it compares with what was published.
type release struct {
	sink.Release
	summary state.Summary
	// previous is the stored snapshot, if it was needed and there is one. It is dropped once the sinks have it.
	previous *lineage.Snapshot
	// compared says that previous has been looked for, and isNew that the record had another release or other schemas.
	compared, isNew bool
	loss            state.Loss
	// savedTables is how many schemas an earlier run left for this one.
	savedTables int
}

// readRelease reads and analyzes the live release, and compares it with the stored snapshot if it may differ.
func (r *run) readRelease(ctx context.Context, record *state.Record) error {
	if r.release == nil || r.release.Compilation.ID != r.plan.seen.compilation {
		if err := r.analyzeLive(ctx); err != nil {
			return err
		}
	}
	rel, last := r.release, &record.Release
	snapshotIsDue := slices.ContainsFunc(r.plan.due(), func(i int) bool { return r.sinks[i].KeepsSnapshot })
	same := rel.summary.Content == last.Content && rel.Compilation.ID == last.Compilation.ID
	if rel.compared || same && !snapshotIsDue && last.LostSchemas == 0 {
		return nil
	}

	defer r.time("compare")()
	previous, err := snapshot.Read(ctx, r.opts.State, r.env, rel.Lineage)
	if err != nil {
		return err
	}
	rel.previous, rel.compared, rel.isNew = previous, true, !same
	if previous == nil {
		rel.loss = estimateLoss(last.Counts, rel.summary.Counts)
		return nil
	}
	rel.loss = snapshot.Loss(previous, rel.Lineage)
	if lost := snapshot.RestoreSchemas(rel.Schemas, previous, rel.Lineage); lost > 0 {
		rel.Lineage = lineage.Analyze(rel.Graph, rel.Schemas)
		rel.summary.LostSchemas, rel.summary.Incomplete = lost, true
		rel.summary.Counts, rel.summary.Gaps = countLineage(rel.Lineage), summarizeGaps(rel.Lineage.Gaps)
	}
	return nil
}

// estimateLoss is the least that a release loses, going by counts alone, for when the snapshot is gone.
func estimateLoss(before, after state.Counts) state.Loss {
	return state.Loss{
		Tables: max(before.Tables-after.Tables, 0), Of: before.Tables,
		AllActions: before.Actions > 0 && after.Actions == 0,
	}
}

// analyzeLive sets the run's release. If time runs out, that holds the schemas read so far.
func (r *run) analyzeLive(ctx context.Context) error {
	id := r.plan.seen.compilation
	r.release = nil
	live, err := r.readGraph(ctx, id)
	if err != nil {
		return err
	}
	saved := emptyCatalog()
	if r.plan.record.SavedSchemas == id && r.canResume() {
		if err := r.store.Load(ctx, r.env, schemasFile, &saved.Tables); err != nil {
			return err
		}
	}
	r.release = &release{Release: *live, savedTables: len(saved.Tables)}
	outOfTime := func() bool { return r.canResume() && r.past(softStopPercent) }
	if err := r.analyze(ctx, &r.release.Release, saved, outOfTime); err != nil {
		return err
	}
	r.release.summary, err = summarize(&r.release.Release, &r.policy)
	return err
}

// canResume reports whether a continuation may take up the schemas that this run has read.
func (r *run) canResume() bool { return !r.policy.fromFiles }

func (r *run) readGraph(ctx context.Context, id string) (*sink.Release, error) {
	defer r.time("graph")()
	compilation, graph, err := r.opts.Source.Graph(ctx, r.env, id)
	if err != nil {
		return nil, fmt.Errorf("reading compilation %s: %w", id, err)
	}
	compilation.ID = id
	return &sink.Release{Compilation: compilation, Graph: graph, Schemas: emptyCatalog()}, nil
}

// analyze sets a release's lineage. It reads the metadata that is not known already, starting
// with the tables that the graph builds or declares, which for most projects is all.
func (r *run) analyze(ctx context.Context, rel *sink.Release, known *schema.Catalog, outOfTime func() bool) error {
	var reading time.Duration
	readAny := false
	fetch := func(tables, routines []string) error {
		defer func(start time.Time) { reading += time.Since(start) }(time.Now())
		tables = copyKnown(tables, rel.Schemas.Tables, known.Tables, unreadableTable)
		routines = copyKnown(routines, rel.Schemas.Routines, known.Routines, unreadableRoutine)
		for done := 0; done < len(tables) || len(routines) > 0; routines = nil { // which go with the first batch
			// Every run reads one batch at least, so that continuations get somewhere.
			if readAny && done < len(tables) && outOfTime() {
				return errOutOfTime
			}
			batch := tables[done:min(done+tablesPerBatch, len(tables))]
			if err := errors.Join(r.opts.Metadata.Fill(ctx, rel.Schemas, batch, routines), ctx.Err()); err != nil {
				return fmt.Errorf("reading BigQuery metadata: %w", err)
			}
			done, readAny = done+len(batch), readAny || len(batch) > 0
			r.opts.Progress("reading schemas", done, len(tables))
		}
		return nil
	}

	var targets []string
	for _, action := range rel.Graph.Actions {
		if action.Kind.IsRelation() || action.Kind == dataform.Declaration {
			targets = append(targets, action.Target.String())
		}
	}
	start := time.Now()
	err := fetch(targets, nil)
	if err == nil {
		rel.Lineage, err = lineage.AnalyzeFetching(rel.Graph, rel.Schemas, fetch)
	}
	r.addTime("metadata", reading)
	r.addTime("analysis", time.Since(start)-reading)
	return err
}

// copyKnown copies the named entries that were readable, and returns the other names.
func copyKnown[T any](names []string, to, from map[string]*T, unreadable func(*T) bool) (unknown []string) {
	for _, name := range names {
		if entry, known := from[name]; known && !unreadable(entry) {
			to[name] = entry
		} else {
			unknown = append(unknown, name)
		}
	}
	return unknown
}

func emptyCatalog() *schema.Catalog {
	return &schema.Catalog{Tables: map[string]*schema.Table{}, Routines: map[string]*schema.Routine{}}
}

func unreadableTable(t *schema.Table) bool     { return t != nil && t.Unreadable }
func unreadableRoutine(r *schema.Routine) bool { return r != nil && r.Unreadable }

// saveSchemas stores the tables' metadata for a continuation, and removes it once none follows.
// Routines are few and hold SQL, so they are read again. So is everything, if this fails.
func (r *run) saveSchemas(ctx context.Context) {
	var err error
	switch end, rel := &r.ending, r.release; {
	case !end.unfinished() || !r.canResume():
		if r.lease.Record.SavedSchemas != "" {
			err = r.store.Remove(ctx, r.env, schemasFile)
		}
	case rel == nil || r.plan.record.SavedSchemas != "" && len(rel.Schemas.Tables) <= rel.savedTables:
		end.savedSchemas = r.plan.record.SavedSchemas
	default:
		if err = r.store.Save(ctx, r.env, schemasFile, rel.Schemas.Tables); err == nil {
			end.savedSchemas, end.savedMore = rel.Compilation.ID, len(rel.Schemas.Tables) > rel.savedTables
		}
	}
	if err != nil {
		r.log.WarnContext(ctx, "the schemas will be read again", "error", err)
	}
}
