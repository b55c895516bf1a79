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

// A large project has over a million fields, so the cache has one digest for each table, and tables go in batches.
const (
	// fewDueTables are read at once, which one list of their System can do. More are read tablesPerRead at a time.
	fewDueTables, tablesPerRead = 6000, 1000
	tablesPerPlan               = 100
)

func batchSize(tables int) int {
	if tables <= fewDueTables {
		return fewDueTables
	}
	return tablesPerRead
}

// dueTables returns the catalogued tables whose fields are not known to be as they should.
func (p *publication) dueTables() []*plan.Table {
	return slices.DeleteFunc(slices.Clone(p.desired.Tables()), func(t *plan.Table) bool {
		uuid := p.catalog.Entities[t.Name]
		return uuid == "" || p.cache.Table(uuid).Fields == p.desired.FieldsDigest(t)
	})
}

// syncFields brings the fields of the due tables up to date, and notes the layouts of those that are right.
func (p *publication) syncFields(ctx context.Context) error {
	w, due := newWriter(p, p.client.Fields, nil), p.dueTables()
	p.catalog.Layouts, p.catalog.NewColumns = map[string]plan.Digest{}, map[string]bool{}
	for _, t := range due {
		p.updateTable(t, func(state *cache.Table) { state.Fields, state.Layout = "", "" })
	}
	most := batchSize(len(due))
	for len(due) > 0 {
		// A read that outlasts the deadline would make no progress.
		size := min(len(due), most)
		if !p.job.StopBy.IsZero() && !p.job.DryRun {
			size = min(size, max(int(time.Until(p.job.StopBy).Seconds()*p.config.RequestsPerSecond/2), minWrites))
		}
		if err := p.writeFields(ctx, w, due[:size]); err != nil {
			return err
		}
		// Tables that failed come first again, so only a batch without any counts as progress.
		progress := len(w.failed) == 0 && !p.failures.kindStopped(api.FieldKind)
		if due = due[size:]; len(due) > 0 && progress && p.shouldStop() {
			return sink.ErrStopped
		}
		if len(p.catalog.Fields) > fewDueTables {
			clear(p.catalog.Fields) // flows and checks read again the few that they need
		}
	}
	w.reportGaps()
	for name, uuid := range p.catalog.Entities {
		p.catalog.Layouts[name] = p.cache.Table(uuid).Layout
	}
	return nil
}

func (p *publication) updateTable(t *plan.Table, change func(*cache.Table)) {
	p.cache.UpdateTable(p.catalog.Entities[t.Name], change)
}

// writeFields reads, plans and writes the fields of some tables, until each table is right or has failed.
func (p *publication) writeFields(ctx context.Context, w *writer[api.Field], tables []*plan.Table) error {
	observed, err := p.readTables(ctx, tables)
	var again []*plan.Table
	for chunk := range slices.Chunk(tables, tablesPerPlan) {
		if err != nil || p.failures.kindStopped(api.FieldKind) {
			return err
		}
		chunk, err = p.applyFields(ctx, w, chunk, observed)
		again = append(again, chunk...)
	}
	if err != nil || len(again) == 0 {
		return err
	}
	return p.writeFields(ctx, w, again)
}

// applyFields makes one plan for several tables, so that the requests in flight never wait for a table to
// end. It takes their fields out of observed, and returns the tables that have to be read and planned again.
func (p *publication) applyFields(
	ctx context.Context, w *writer[api.Field], tables []*plan.Table, observed map[string][]*api.Field,
) (again []*plan.Table, err error) {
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
		// Flows still point at a dropped column, so only the sweep can delete it.
		if entity := step.Old.Entity.UUID; step.Verb != plan.NoWrite || step.DeleteIfUnused {
			p.cache.UpdateTable(entity, func(state *cache.Table) { state.HasDropped = true })
			p.lostColumns[entity] = p.lostColumns[entity] || step.Verb != plan.NoWrite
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
		if writesLeft[t] == 0 {
			p.updateTable(t, func(s *cache.Table) { s.Fields, s.Layout = p.desired.FieldsDigest(t), layouts[t] })
		} else if result.again {
			again = append(again, t)
		}
	}
	return again, err
}

// loadFieldUUIDs finds the uuids of the columns of the named tables.
func (p *publication) loadFieldUUIDs(ctx context.Context, names []string) error {
	unknown := map[*plan.Table]bool{}
	for _, name := range names {
		if p.catalog.FieldsUnknown(name) {
			unknown[p.desired.Table(name)] = true
		}
	}
	for tables := range slices.Chunk(slices.Collect(maps.Keys(unknown)), batchSize(len(unknown))) {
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
	wanted, bySystem, fields := map[string]bool{}, map[string][]*api.Entity{}, map[string][]*api.Field{}
	for _, e := range entities {
		wanted[e.UUID], bySystem[e.System.UUID] = true, append(bySystem[e.System.UUID], e)
	}
	// list keeps every wanted table that a list shows. A list has all the fields of a table or none.
	list := func(filter url.Values, maxPages int) (tooLong bool, err error) {
		listing, err := newExecutor(p, p.client.Fields, nil).List(ctx, api.Query[api.Field]{
			Filter: filter, MaxPages: maxPages, Keep: func(f *api.Field) bool { return wanted[f.Entity.UUID] },
		})
		found := map[string][]*api.Field{}
		for _, f := range listing.Rows {
			found[f.Entity.UUID] = append(found[f.Entity.UUID], f)
		}
		p.locked(func() { maps.Copy(fields, found) })
		return listing.TooLong, err
	}
	listTable := func(e *api.Entity) error {
		table := url.Values{api.BySystem: {e.System.UUID}, api.ByEntitySchema: {e.Schema}, api.ByEntityName: {e.Name}}
		_, err := list(table, 0)
		return err
	}
	isRead := func(e *api.Entity) bool { return fields[e.UUID] != nil }
	for _, system := range slices.Sorted(maps.Keys(bySystem)) {
		unread := slices.DeleteFunc(bySystem[system], isRead)
		byTable, err := len(unread) > 0, error(nil)
		if len(unread) > fewRequests { // the whole System may take fewer requests than one list for each table
			byTable, err = list(url.Values{api.BySystem: {system}}, len(unread))
		}
		if byTable { // the first goes alone: if the server ignores the filter, it brings the other tables too
			if err = listTable(unread[0]); err == nil {
				err = parallel.ForEach(ctx, p.config.RequestsInFlight, slices.DeleteFunc(unread[1:], isRead), listTable)
			}
		}
		if err != nil {
			return nil, p.failures.afterRead(api.FieldKind, err)
		}
	}
	return fields, nil
}
