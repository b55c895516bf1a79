package blindata

import (
	"context"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/dflineage/dflineage/blindata/api"
	"github.com/dflineage/dflineage/blindata/cache"
	"github.com/dflineage/dflineage/blindata/plan"
	"github.com/dflineage/dflineage/internal/parallel"
	"github.com/dflineage/dflineage/internal/sink"
)

// A large project has over a million fields, so the cache has one digest for each table, and memory
// holds the fields of tablesPerRead tables, the plan for tablesPerPlan, and the uuids for twice the first.
const tablesPerRead, tablesPerPlan = 5000, 250

// dueTables returns the catalogued tables whose fields are not known to be as they should.
func (p *publication) dueTables() []*plan.Table {
	return slices.DeleteFunc(slices.Clone(p.desired.Tables()), func(t *plan.Table) bool {
		uuid := p.catalog.Entities[t.Name]
		return uuid == "" || p.cache.Table(uuid).Fields == p.desired.FieldsDigest(t)
	})
}

// syncFields brings the fields of the due tables up to date, and notes the layout of each table whose fields are right.
func (p *publication) syncFields(ctx context.Context) error {
	w, due := newWriter(p, p.client.Fields, nil), p.dueTables()
	p.catalog.Layouts, p.catalog.NewColumns = map[string]plan.Digest{}, map[string]bool{}
	for _, t := range due {
		p.updateTable(t, func(state *cache.Table) { state.Fields = "" })
	}
	for len(due) > 0 {
		// A read that outlasts the deadline would make no progress.
		size := min(len(due), tablesPerRead)
		if !p.job.StopBy.IsZero() && !p.job.DryRun {
			size = min(size, max(int(time.Until(p.job.StopBy).Seconds()*p.config.RequestsPerSecond/2), leastWrites))
		}
		if err := p.writeFields(ctx, w, due[:size]); err != nil {
			return err
		}
		// Tables that failed come first again, so only a batch without any counts as progress.
		progress := len(w.failed) == 0 && !p.failures.kindStopped(api.FieldKind)
		if due = due[size:]; len(due) > 0 && progress && p.shouldStop() {
			return sink.ErrStopped
		}
		if len(p.catalog.Fields) > 2*tablesPerRead {
			clear(p.catalog.Fields) // flows and checks read again the few that they need
		}
	}
	w.reportGaps()
	for name, uuid := range p.catalog.Entities {
		if state := p.cache.Table(uuid); state.Fields != "" {
			p.catalog.Layouts[name] = state.Layout
		}
	}
	return nil
}

func (p *publication) updateTable(t *plan.Table, change func(*cache.Table)) {
	p.cache.UpdateTable(p.catalog.Entities[t.Name], change)
}

// writeFields reads, plans and writes the fields of some tables, until each table is right or has failed.
func (p *publication) writeFields(ctx context.Context, w *writer[api.Field], tables []*plan.Table) error {
	observed, err := p.readTables(ctx, tables)
	if err != nil {
		return err
	}
	for chunk := range slices.Chunk(tables, tablesPerPlan) {
		err := repeat(ctx, func(ctx context.Context) (again bool, err error) {
			if p.failures.kindStopped(api.FieldKind) {
				return false, nil
			}
			if chunk, again, err = p.applyFields(ctx, w, chunk, observed); again && err == nil {
				var fresh map[string][]*api.Field
				fresh, err = p.readTables(ctx, chunk)
				maps.Copy(observed, fresh)
			}
			return again, err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// applyFields makes one plan for several tables, so that the requests in flight never wait for a table to
// end. It takes their fields out of observed, and returns the tables that are not right yet.
func (p *publication) applyFields(
	ctx context.Context, w *writer[api.Field], tables []*plan.Table, observed map[string][]*api.Field,
) (unfinished []*plan.Table, again bool, err error) {
	var rows []*api.Field
	byEntity, layouts := map[string]*plan.Table{}, map[*plan.Table]plan.Digest{}
	for _, t := range tables {
		uuid := p.catalog.Entities[t.Name]
		rows, byEntity[uuid], layouts[t] = append(rows, observed[uuid]...), t, t.Layout(observed[uuid])
		delete(observed, uuid)
	}
	set := p.desired.Fields(p.catalog, tables, nil)
	steps := set.Calculate(rows, nil)
	writesLeft := map[*plan.Table]int{}
	for _, step := range slices.Concat(steps.Create, steps.Update, steps.Withdraw) {
		writesLeft[byEntity[step.New.Entity.UUID]]++
	}
	for _, step := range slices.Concat(steps.Withdraw, steps.Unchanged) {
		// Flows still point at a dropped column, so only the sweep can delete it. By then, others may have dropped it too.
		if entity := step.Old.Entity.UUID; step.Verb != plan.None || step.DeleteIfUnused {
			p.cache.UpdateTable(entity, func(state *cache.Table) { state.HasDropped = true })
			p.lostColumns[entity] = p.lostColumns[entity] || step.Verb != plan.None
		}
	}

	result, err := w.apply(ctx, set, steps)
	for _, done := range result.writes {
		t := byEntity[done.New.Entity.UUID]
		p.updateTable(t, func(state *cache.Table) { state.Empty = false })
		if done.ok {
			writesLeft[t]--
		}
		if done.ok && done.Old == nil {
			p.catalog.Fields[t.Name][strings.ToLower(done.New.Name)] = done.row.UUID
			p.catalog.NewColumns[t.Name] = p.catalog.NewColumns[t.Name] || done.row.Position != nil
		}
	}
	for _, t := range tables {
		if writesLeft[t] > 0 {
			unfinished = append(unfinished, t)
		} else {
			p.updateTable(t, func(state *cache.Table) { state.Fields, state.Layout = p.desired.FieldsDigest(t), layouts[t] })
		}
	}
	return unfinished, result.again, err
}

// learnFields finds the uuids of the columns of the named tables.
func (p *publication) learnFields(ctx context.Context, names []string) error {
	unknown := map[*plan.Table]bool{}
	for _, name := range names {
		if p.catalog.FieldsUnknown(name) {
			unknown[p.desired.Table(name)] = true
		}
	}
	for tables := range slices.Chunk(slices.Collect(maps.Keys(unknown)), tablesPerRead) {
		if _, err := p.readTables(ctx, tables); err != nil {
			return err
		}
	}
	return nil
}

// readTables returns the fields of tables by the uuid of their entity, and adds them to [plan.Catalog.Fields].
func (p *publication) readTables(ctx context.Context, tables []*plan.Table) (map[string][]*api.Field, error) {
	var entities []*api.Entity
	for _, t := range tables {
		if e := p.catalog.Entity(t); !p.cache.Table(e.UUID).Empty {
			entities = append(entities, e)
		}
	}
	fields, err := p.readFields(ctx, entities)
	if fields == nil {
		return nil, err
	}
	for _, t := range tables {
		uuids := map[string]string{}
		for _, f := range fields[p.catalog.Entities[t.Name]] {
			uuids[strings.ToLower(f.Name)] = f.UUID
		}
		p.catalog.Fields[t.Name] = uuids
	}
	return fields, nil
}

// readFields returns the fields of entities by the uuid of their entity. It returns
// nil and no error if fields cannot be read until the set-up changes.
func (p *publication) readFields(ctx context.Context, entities []*api.Entity) (map[string][]*api.Field, error) {
	r := fieldReader{p: p, wanted: map[string]bool{}, fields: map[string][]*api.Field{}}
	bySystem := map[string][]*api.Entity{}
	for _, e := range entities {
		r.wanted[e.UUID], bySystem[e.System.UUID] = true, append(bySystem[e.System.UUID], e)
	}
	for _, system := range slices.Sorted(maps.Keys(bySystem)) {
		if err := r.readSystem(ctx, system, bySystem[system]); err != nil {
			return nil, p.failures.afterRead(api.FieldKind, err)
		}
	}
	return r.fields, nil
}

type fieldReader struct {
	p      *publication
	wanted map[string]bool
	fields map[string][]*api.Field
}

// readSystem lists the whole System where that takes fewer requests than one list for each table.
func (r fieldReader) readSystem(ctx context.Context, system string, entities []*api.Entity) error {
	isRead := func(e *api.Entity) bool { return r.fields[e.UUID] != nil }
	if entities = slices.DeleteFunc(entities, isRead); len(entities) == 0 {
		return nil
	}
	if len(entities) > fewRequests {
		if tooLong, err := r.list(ctx, url.Values{api.BySystem: {system}}, len(entities)); !tooLong {
			return err
		}
	}
	readOne := func(e *api.Entity) error {
		_, err := r.list(ctx, url.Values{api.BySystem: {system}, api.ByEntitySchema: {e.Schema}, api.ByEntityName: {e.Name}}, 0)
		return err
	}
	// If the server ignores the filter, the first list brings the other tables too.
	if err := readOne(entities[0]); err != nil {
		return err
	}
	return parallel.ForEach(ctx, r.p.config.RequestsInFlight, slices.DeleteFunc(entities[1:], isRead), readOne)
}

// list keeps every wanted table that a list shows. No filter parts the fields of a table, so each is whole.
func (r fieldReader) list(ctx context.Context, filter url.Values, maxPages int) (tooLong bool, err error) {
	listing, err := newExecutor(r.p, r.p.client.Fields, nil).list(ctx, api.Query[api.Field]{
		Filter: filter, MaxPages: maxPages, Keep: func(f *api.Field) bool { return r.wanted[f.Entity.UUID] },
	})
	found := map[string][]*api.Field{}
	for _, f := range listing.Rows {
		found[f.Entity.UUID] = append(found[f.Entity.UUID], f)
	}
	r.p.locked(func() { maps.Copy(r.fields, found) })
	return listing.TooLong, err
}
