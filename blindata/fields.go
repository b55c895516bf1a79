package blindata

import (
	"context"
	"errors"
	"maps"
	"net/url"
	"slices"
	"time"

	"github.com/dflineage/dflineage/blindata/api"
	"github.com/dflineage/dflineage/blindata/plan"
	"github.com/dflineage/dflineage/internal/sink"
)

// syncFields brings the fields of the tables whose columns changed up to date, and
// gives each table whose fields are right its layout.
func (r *run) syncFields(ctx context.Context) error {
	w := newWriter(r, r.client.Fields)
	w.shared = true
	var due []*plan.Table
	for _, t := range r.desired.Tables {
		if t.UUID != "" && r.memory.table(t.UUID).Fields != r.desired.FieldsDigest(t) {
			due, r.memory.table(t.UUID).Fields = append(due, t), ""
		}
	}
	err := r.writePortions(ctx, w, due)
	r.outcome.Gaps = append(r.outcome.Gaps, w.rejections()...)
	for _, t := range r.desired.Tables {
		if note := r.memory.Tables[t.UUID]; note != nil && note.Fields != "" {
			t.Layout = note.Layout
		}
	}
	return err
}

// writePortions takes as many tables at a time as can be read before the deadline.
// That is nearly always all of them, but a read that never ends would make no progress.
func (r *run) writePortions(ctx context.Context, w *writer[api.Field], tables []*plan.Table) error {
	written := func(t *plan.Table) bool { return r.memory.table(t.UUID).Fields != "" }
	for len(tables) > 0 {
		size := len(tables)
		if !r.job.StopBy.IsZero() && !r.job.DryRun {
			affordable := time.Until(r.job.StopBy).Seconds() * r.config.RequestsPerSecond / 2
			size = int(min(max(affordable, leastWrites), float64(size)))
		}
		portion := tables[:size]
		err := r.rounds(ctx, func(ctx context.Context) error {
			portion = slices.DeleteFunc(portion, written)
			return r.writeFields(ctx, w, portion)
		})
		if err != nil {
			return err
		}
		// Tables that failed come first again, so only a portion without any counts as progress.
		progress := len(w.failed) == 0 && !r.halted(api.FieldKind)
		tables = tables[size:]
		if len(tables) > 0 && progress && r.job.ShouldStop() {
			return sink.ErrStopped
		}
	}
	return nil
}

// tableWork counts down the writes that a table needs.
type tableWork struct {
	table  *plan.Table
	layout plan.Digest
	left   int
}

// writeFields plans for all tables together, so that the requests in flight never wait for a table to end.
func (r *run) writeFields(ctx context.Context, w *writer[api.Field], tables []*plan.Table) error {
	observed, err := r.readTables(ctx, tables)
	if err != nil || r.halted(api.FieldKind) {
		return err
	}
	finish := func(work *tableWork) {
		if note := r.memory.table(work.table.UUID); work.left == 0 {
			note.Fields, note.Layout = r.desired.FieldsDigest(work.table), work.layout
		}
	}
	var all plan.Plan[api.Field]
	works := map[plan.Digest]*tableWork{}
	for _, t := range tables {
		fields := observed[t.UUID]
		delete(observed, t.UUID)
		// Flows still point at a dropped column, so only the sweep can delete it.
		set := r.desired.Fields(t, func(string) bool { return true })
		p := set.Calculate(fields, nil)
		steps := slices.Concat(p.Create, p.Update, p.Release)
		work := &tableWork{table: t, layout: r.desired.Layout(t, fields), left: len(steps)}
		for _, step := range steps {
			works[step.Key] = work
		}
		unwanted := func(step plan.Step[api.Field]) bool { return step.Goal == nil && set.Stake(step.Row) }
		if len(p.Release) > 0 || slices.ContainsFunc(p.Settled, unwanted) {
			r.memory.table(t.UUID).Spare = true
		}
		r.shrunk[t.UUID] = r.shrunk[t.UUID] || len(p.Release) > 0
		w.accepted = w.accepted || len(p.Settled) > 0
		all.Create, all.Update = append(all.Create, p.Create...), append(all.Update, p.Update...)
		all.Release = append(all.Release, p.Release...)
		finish(work)
	}
	w.starting = func(step *plan.Step[api.Field]) { r.memory.table(works[step.Key].table.UUID).Bare = false }
	w.done = func(step *plan.Step[api.Field], f *api.Field) {
		work := works[step.Key]
		if step.Row == nil {
			work.table.Fields[step.Key] = f.UUID
			work.table.Renewed = work.table.Renewed || f.Position != nil
		}
		work.left--
		finish(work)
	}
	return w.apply(ctx, all)
}

// learnFields finds the uuids of the columns of the named tables.
func (r *run) learnFields(ctx context.Context, names []string) error {
	unknown := map[*plan.Table]bool{}
	for _, name := range names {
		if r.desired.Unread(name) {
			unknown[r.desired.Table(name)] = true
		}
	}
	_, err := r.readTables(ctx, slices.Collect(maps.Keys(unknown)))
	return err
}

// readTables returns the fields of tables by the uuid of their entity, and fills in [plan.Table.Fields].
func (r *run) readTables(ctx context.Context, tables []*plan.Table) (map[string][]*api.Field, error) {
	var entities []*api.Entity
	for _, t := range tables {
		if !r.memory.table(t.UUID).Bare {
			entities = append(entities, r.entityOf(t))
		}
	}
	fields, err := r.readFields(ctx, entities)
	if fields == nil {
		return nil, err
	}
	for _, t := range tables {
		t.Fields = make(map[plan.Digest]string, len(fields[t.UUID]))
		for _, f := range fields[t.UUID] {
			t.Fields[plan.FieldKey(t.UUID, f.Name)] = f.UUID
		}
	}
	return fields, nil
}

func (r *run) entityOf(t *plan.Table) *api.Entity {
	return &api.Entity{
		Common: api.Common{UUID: t.UUID},
		System: api.Ref{UUID: r.desired.Catalog.Systems[t.Project]}, Schema: t.Dataset, Name: t.Leaf,
	}
}

// readFields returns the fields of entities by the uuid of their entity. It lists a
// whole System where that takes fewer requests than one list for each table. It
// returns nil and no error if fields cannot be read until the set-up changes.
func (r *run) readFields(ctx context.Context, entities []*api.Entity) (map[string][]*api.Field, error) {
	fr := fieldReader{run: r, wanted: map[string]bool{}, fields: map[string][]*api.Field{}}
	bySystem := map[string][]*api.Entity{}
	for _, e := range entities {
		fr.wanted[e.UUID] = true
		bySystem[e.System.UUID] = append(bySystem[e.System.UUID], e)
	}
	for _, system := range slices.Sorted(maps.Keys(bySystem)) {
		if err := fr.readSystem(ctx, system, bySystem[system]); err != nil {
			return nil, r.afterRead(api.FieldKind, err)
		}
	}
	return fr.fields, nil
}

type fieldReader struct {
	*run
	wanted map[string]bool
	fields map[string][]*api.Field
}

func (fr fieldReader) readSystem(ctx context.Context, system string, entities []*api.Entity) error {
	read := func(e *api.Entity) bool { return fr.fields[e.UUID] != nil }
	entities = slices.DeleteFunc(entities, read)
	if len(entities) == 0 {
		return nil
	}
	if len(entities) > fewRequests {
		err := fr.list(ctx, url.Values{api.BySystem: {system}}, len(entities))
		if !errors.Is(err, api.ErrTooLong) {
			return err
		}
	}
	one := func(e *api.Entity) error {
		filter := url.Values{api.BySystem: {system}, api.ByEntitySchema: {e.Schema}, api.ByEntityName: {e.Name}}
		return fr.list(ctx, filter, 0)
	}
	// If the server ignores the filter, the first list brings the other tables too.
	if err := one(entities[0]); err != nil {
		return err
	}
	return each(fr.run, slices.DeleteFunc(entities[1:], read), one)
}

// list keeps every wanted table that a list shows. No filter parts the fields of a table, so each is whole.
func (fr fieldReader) list(ctx context.Context, filter url.Values, maxPages int) error {
	rows, _, err := fr.client.Fields.List(ctx, api.Query[api.Field]{
		Filter: filter, MaxPages: maxPages, Keep: func(f *api.Field) bool { return fr.wanted[f.Entity.UUID] },
	})
	if err != nil {
		return err
	}
	found := map[string][]*api.Field{}
	for _, f := range rows {
		found[f.Entity.UUID] = append(found[f.Entity.UUID], f)
	}
	fr.locked(func() { maps.Copy(fr.fields, found) })
	return nil
}
