package plan_test

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/dflineage/dflineage/blindata/api"
	"github.com/dflineage/dflineage/blindata/plan"
	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/schema"
)

var (
	systems  kind[api.System] = func(w *world) *plan.Set[api.System] { return w.desired().Systems() }
	entities kind[api.Entity] = func(w *world) *plan.Set[api.Entity] { return w.desired().Entities(w.catalog) }
	buckets  kind[api.Bucket] = func(w *world) *plan.Set[api.Bucket] { return w.desired().Bucket(w.catalog) }
	suites   kind[api.Suite]  = func(w *world) *plan.Set[api.Suite] { return w.desired().Suite() }
	checks   kind[api.Check]  = func(w *world) *plan.Set[api.Check] { return w.desired().Checks(w.catalog) }

	// fields are those of the view.
	fields kind[api.Field] = func(w *world) *plan.Set[api.Field] {
		d := w.desired()
		if len(d.Tables()) == 0 {
			view := &api.Entity{Common: api.Common{UUID: "B"}, System: api.Ref{UUID: "P"}, Schema: "d", Name: "b"}
			return d.Fields(w.catalog, nil, []*api.Entity{view})
		}
		return d.Fields(w.catalog, d.Tables()[1:], nil)
	}
	statements kind[api.Statement] = func(w *world) *plan.Set[api.Statement] {
		return w.desired().Statements(w.catalog, w.desired().Submissions(w.catalog))
	}
	routines kind[api.Routine] = func(w *world) *plan.Set[api.Routine] {
		return w.desired().Routines(w.catalog, w.desired().Submissions(w.catalog), w)
	}
	flows kind[api.Flow] = func(w *world) *plan.Set[api.Flow] {
		d := w.desired()
		var list []*plan.Outcome
		for _, s := range d.Submissions(w.catalog) {
			list = append(list, s.Outcome(w.verdict))
		}
		return d.Flows(w.catalog, d.Group(list), d.Fills(d.Group(list)), w.now)
	}
)

// swept is the kind as the sweep plans it, knowing that nothing points at these rows.
func swept[T any](k kind[T], unused ...string) kind[T] {
	return func(w *world) *plan.Set[T] {
		uuids := map[string]bool{}
		for _, uuid := range unused {
			uuids[uuid] = true
		}
		return k(w).ForSweep(uuids)
	}
}

func TestSystems(t *testing.T) {
	named := func(names ...string) (rows []*api.System) {
		for _, name := range append(names, "Google Dataform") {
			rows = append(rows, &api.System{Common: api.Common{UUID: name}, Name: name})
		}
		return rows
	}
	exactly := func(w *world) { w.settings.Systems = map[string]string{"p": "P"} }
	systems.want(t, "new", newWorld(), nil, "create p", "create Google Dataform")
	systems.want(t, "no process layer", newWorld(noProcess), nil, "create p")
	systems.want(t, "crawled in another case", newWorld(), named("P"))
	systems.want(t, "two", newWorld(), named("P", "p"), "p [matches several rows]")
	systems.want(t, "two, and a setting chooses", newWorld(exactly), named("P", "p"))
	systems.want(t, "never deleted", newWorld(gone), systems.after(t, newWorld()))
}

func TestEntities(t *testing.T) {
	tables := func(changes ...change) *world { return newWorld(append(changes, noProcess)...) }
	described := func(text string) change { return func(w *world) { w.view().Description = text } }
	ours := func(more ...*world) []*api.Entity { return entities.after(t, append(more, tables())...) }
	unreadable := func(w *world) { w.view().Type, w.view().Unreadable = "", true }
	const process = "create dataform:p/eu/shop:"

	entities.want(t, "new", newWorld(), nil, "create p.d.a", "create p.d.b",
		process+"shop", process+"p.d.b", process+"p.d.load", process+"p.d.check")
	entities.want(t, "no System", tables(func(w *world) { w.catalog.Systems = nil }), nil)
	entities.want(t, "the same", tables(), ours())
	entities.want(t, "described", tables(described("New")), ours(), "update p.d.b stamp description=New")
	entities.want(t, "described by a person", tables(described("New")), edited(ours(), annotate), "update p.d.b stamp")
	entities.want(t, "another environment's, which ranks higher", tables(described("New")),
		entities.after(t, tables(dev, described("Old"))), "update p.d.a stamp", "update p.d.b stamp")
	crawled := edited(ours(), func(e *api.Entity) { e.Properties, e.TableType = nil, "BASE TABLE" })
	entities.want(t, "crawled", tables(), crawled, "update p.d.a stamp", "update p.d.b stamp")
	entities.want(t, "unreadable", tables(unreadable), ours())

	entities.want(t, "gone, before the sweep", newWorld(gone), ours())
	sweep := swept(entities, "1")
	sweep.want(t, "gone", newWorld(gone), ours()[:1], "delete p.d.a [unless edited]")
	sweep.want(t, "gone, and in use", newWorld(gone), ours()[1:], "update p.d.b [delete if unused] stamp")
	sweep.want(t, "gone, and annotated", newWorld(gone), edited(ours(), annotate)[:1], "update p.d.a stamp")
	sweep.want(t, "gone, and shared", newWorld(gone), ours(tables(dev))[:1], "update p.d.a stamp")
	sweep.want(t, "gone, and not ours", newWorld(gone), crawled)
	sweep.want(t, "gone, and held", newWorld(gone, held), ours())
}

func TestFields(t *testing.T) {
	columns := func(list ...schema.Field) change { return func(w *world) { w.view().Columns = list } }
	id, name := schema.Field{Name: "id", Type: "INT64"}, schema.Field{Name: "name", Type: "STRING"}
	record := schema.Field{Name: "r", Type: "STRUCT", Fields: []schema.Field{name}}
	wide := func(more ...*world) []*api.Field {
		return fields.after(t, append(more, newWorld(columns(id, name)))...)
	}
	partial := func(w *world) { w.view().Partial, w.view().Columns[0].Type = true, "" }
	inherited := func(w *world) {
		w.view().Columns[0].Description, w.view().Columns[0].DescriptionFrom = "Key", "p.d.a:id"
	}
	crawled := func(edit func(*api.Field)) []*api.Field { return edited(edited(wide(), unstamp), edit) }

	fields.want(t, "new", newWorld(columns(record, id)), nil, "create p.d.b:r", "create p.d.b:id",
		"create p.d.b:r.name")
	fields.want(t, "the same", newWorld(columns(id, name)), wide())
	fields.want(t, "reordered", newWorld(columns(name, id)), wide(),
		"update p.d.b:name stamp ordinalPosition=1", "update p.d.b:id stamp ordinalPosition=2")
	fields.want(t, "respelt and repeated",
		newWorld(columns(schema.Field{Name: "ID", Type: "INT64", Mode: schema.Repeated})),
		wide()[:1], `update p.d.b:ID stamp name=ID type=ARRAY\u003cINT64\u003e`)
	fields.want(t, "inherited description", newWorld(inherited), wide()[:1],
		"update p.d.b:id stamp description=Key (inherited from p.d.a:id)")
	fields.want(t, "crawled and whole", newWorld(), crawled(func(f *api.Field) { f.Type, f.Position = "int", new(0) }))
	fields.want(t, "crawled with a blank", newWorld(), crawled(func(f *api.Field) { f.Type = "" }),
		"update p.d.b:id stamp type=INT64")

	const dropped = "update p.d.b:name [delete if unused] stamp ordinalPosition="
	fields.want(t, "dropped", newWorld(), wide(), dropped)
	swept(fields, "2").want(t, "dropped and unused", newWorld(), wide(), "delete p.d.b:name [unless edited]")
	fields.want(t, "dropped, and shared", newWorld(), wide(newWorld(dev, columns(id, name))), "update p.d.b:name stamp")
	swept(fields, "1", "2").want(t, "of a table that is gone", newWorld(gone), wide()[:1],
		"delete p.d.b:id [unless edited]")
	for why, c := range map[string]change{"in part": partial, "incomplete": incomplete, "broken": broken,
		"held": held} {
		swept(fields, "2").want(t, "not dropped: "+why, newWorld(c), wide())
	}
}

func TestBucket(t *testing.T) {
	const usual, regional = "p/shop/prod (Dataform)", "p/us/shop/prod (Dataform)"
	ours := func() []*api.Bucket { return buckets.after(t, newWorld()) }
	second := func(w *world) { inUS(w); w.catalog.Regional = true }
	buckets.want(t, "new", newWorld(), nil, "create "+usual)
	buckets.want(t, "not wanted", newWorld(func(w *world) { w.settings.FieldFlows = plan.AnalysisOnly }), nil)
	buckets.want(t, "no System", newWorld(func(w *world) { w.catalog.Systems = nil }), nil)
	buckets.want(t, "the same", newWorld(), ours())
	buckets.want(t, "edited", newWorld(), edited(ours(), func(b *api.Bucket) { b.Rules, b.RowFlows = nil, true }),
		"update "+usual+` createFdrDataFlows=false preProcessingRules=["a::::b"]`)
	buckets.want(t, "renamed", newWorld(func(w *world) { w.settings.QueryBucketPattern = "SQL" }), ours(),
		"update SQL name=SQL")
	extra := func(b *api.Bucket) { b.Systems = append(b.Systems, api.Ref{UUID: "Q"}) }
	buckets.want(t, "a System less", newWorld(), edited(ours(), extra), "update "+usual+` systems=[{"uuid":"P"}]`)
	buckets.want(t, "a System less, and held", newWorld(held), edited(ours(), extra))
	buckets.want(t, "a person's", newWorld(), edited(ours(), unstamp), usual+" [belongs to someone else]")
	buckets.want(t, "another region's", newWorld(inUS), ours(), usual+" ["+string(plan.OtherRegion)+"]")
	buckets.want(t, "the second region's own", newWorld(second), ours(), "create "+regional)
	buckets.want(t, "which keeps its name", newWorld(inUS), buckets.after(t, newWorld(second)))
	swept(buckets, "1").want(t, "gone", newWorld(gone), ours(), "delete "+usual+" [unless edited]")
	swept(buckets).want(t, "gone, and not empty", newWorld(gone), ours(), "update "+usual+" [delete if unused] stamp")
}

func TestStatements(t *testing.T) {
	ours := func() []*api.Statement { return statements.after(t, newWorld()) }
	rewritten := func(w *world) { w.Lineage.Actions[0].Statements[0].Body = "SELECT 2" }
	k := statements
	k.want(t, "new", newWorld(), nil, "create p.d.b")
	k.want(t, "the same, but for white space", newWorld(), edited(ours(), func(s *api.Statement) { s.Text += "\n" }))
	k.want(t, "a look-alike", newWorld(), edited(ours(), unstamp), "create p.d.b")
	k.want(t, "twice", newWorld(), copied(ours()), "delete p.d.b [duplicate]")
	k.want(t, "another text", newWorld(rewritten), ours(), "create p.d.b", "delete p.d.b [duplicate]")
	k.want(t, "another text, and held", newWorld(rewritten, held), ours(), "create p.d.b")
	k.want(t, "another text, and errors", newWorld(rewritten, broken), ours())
	k.want(t, "another text, and an unreadable table", newWorld(rewritten, incomplete), ours())
	k.want(t, "other columns", newWorld(func(w *world) { w.catalog.Layouts["p.d.a"] = "2" }), ours(),
		"update p.d.b [reanalyze] stamp")
	k.want(t, "other rules", newWorld(func(w *world) { w.Rules = nil }), ours(), "update p.d.b [reanalyze] stamp")
	k.want(t, "a column put back", newWorld(func(w *world) { w.catalog.NewColumns = map[string]bool{"p.d.b": true} }),
		ours(), "p.d.b [reanalyze]")
	k.want(t, "columns unknown", newWorld(rewritten, func(w *world) { w.catalog.Layouts = nil }), ours())
	k.want(t, "an ambiguous table", newWorld(func(w *world) { w.catalog.Collisions = map[string]bool{"p.d.a": true} }),
		ours(), "delete p.d.b")
	k.want(t, "gone", newWorld(gone), ours(), "delete p.d.b")
	k.want(t, "gone, and held", newWorld(gone, held), ours())
	k.want(t, "a script's", newWorld(gone), edited(ours(), func(s *api.Statement) { s.Routine.UUID = "R" }))
}

func TestRoutines(t *testing.T) {
	const script = "d.load#0@prod"
	ours := func(more ...*world) []*api.Routine { return routines.after(t, append(more, newWorld())...) }
	rewritten := func(w *world) {
		w.Lineage.Actions[1].Statements[0].Body, w.Lineage.Routines[0].Definition = "BEGIN 2 END", "2"
	}
	pending := func(r *api.Routine) { r.Status = api.Pending }
	k := routines
	k.want(t, "new", newWorld(), nil, "create "+script, "create p.d.f")
	k.want(t, "the same", newWorld(), ours())
	k.want(t, "changed", newWorld(rewritten), ours(),
		"update "+script+" [reanalyze] definition=BEGIN 2 END", "update p.d.f definition=2")
	k.want(t, "changed, and held", newWorld(rewritten, held), ours(), "update p.d.f definition=2")
	k.want(t, "changed, and another environment ranks higher", newWorld(rewritten, noProcess), ours(newWorld(dev))[1:2])
	k.want(t, "a new bucket", newWorld(func(w *world) { w.catalog.Bucket = "NEW" }), ours(),
		"update "+script+" [reanalyze] stamp")
	k.want(t, "never analyzed", newWorld(), edited(ours(), pending), script+" [reanalyze]")
	k.want(t, "being analyzed", newWorld(func(w *world) { w.underWay = true }), edited(ours(), pending))
	k.want(t, "someone else's", newWorld(rewritten), edited(ours(), unstamp),
		script+" [belongs to someone else] [reanalyze]")
	k.want(t, "a gone script with a note", newWorld(gone), edited(ours(), annotate)[:1],
		"delete p.shop.d."+script+" [reanalyze]")
	k.want(t, "a gone function", newWorld(gone), ours()[1:], "delete p.d.f [unless edited]")
	k.want(t, "a gone function with a note", newWorld(gone), edited(ours(), annotate)[1:], "update p.d.f stamp")
}

func TestFlows(t *testing.T) {
	const table, column = "p.d.a -> p.d.b", "p.d.a:id -> p.d.b:id"
	const text = " stamp description=process=dataform:p/eu/shop:p.d.b; evidence=TABLE; " +
		"origin=dataform graph; environments="
	ours := func(more ...*world) []*api.Flow { return flows.after(t, append(more, newWorld())...) }
	verdict := func(v plan.Verdict) change { return func(w *world) { w.verdict = v } }
	filled := func() []*api.Flow { return flows.after(t, newWorld(verdict(plan.Failed))) }
	noFlows := func(w *world) { w.Lineage.TableFlows, w.Lineage.ColumnFlows = nil, nil }
	k := flows
	k.want(t, "new", newWorld(), nil, "create "+table)
	k.want(t, "the same", newWorld(), ours())
	k.want(t, "the same in a dry run", newWorld(verdict(plan.Planned)), ours())
	k.want(t, "an end is missing", newWorld(func(w *world) { delete(w.catalog.Entities, "p.d.a") }), nil)
	k.want(t, "joined", newWorld(), k.after(t, newWorld(dev)),
		"update "+table+text+"dev,prod; statement=COLUMN_LINEAGE")
	k.want(t, "a look-alike", newWorld(), edited(ours(), unstamp), "create "+table)
	theirs := edited(k.after(t, newWorld(dev)), func(f *api.Flow) { f.UUID = "0" })
	k.want(t, "twice", newWorld(), append(ours(), theirs...),
		"update "+table+text+"dev,prod; statement=COLUMN_LINEAGE", "delete "+table+" [duplicate]")

	k.want(t, "the parser failed", newWorld(verdict(plan.Failed)), ours(),
		"create "+column, "update "+table+text+"prod; statement=FAILED; gap=QLP_ANALYSIS_ERROR")
	k.want(t, "and a column is missing", newWorld(verdict(plan.Failed), func(w *world) { w.catalog.Fields = nil }),
		filled()[:1], column+" ["+string(plan.MissingColumn)+"]")
	k.want(t, "the parser is at work", newWorld(verdict(plan.Pending)), filled(),
		"update "+table+text+"prod; statement=PENDING")
	k.want(t, "the parser succeeded", newWorld(), append(ours(), filled()[1]), "delete "+column)

	k.want(t, "gone", newWorld(gone), ours(), "delete "+table)
	k.want(t, "gone, and shared", newWorld(gone), ours(newWorld(dev)),
		"update "+table+text+"dev; statement=COLUMN_LINEAGE")
	k.want(t, "gone, and not ours", newWorld(gone), append(theirs, edited(ours(), unstamp)...))
	k.want(t, "gone, and kept", newWorld(gone, func(w *world) { w.settings.KeepStaleFlows = true }), ours(),
		"update "+table+" stamp description=evidence=TABLE")
	for why, c := range map[string]change{"incomplete": incomplete, "broken": broken, "held": held} {
		k.want(t, "not gone: "+why, newWorld(noFlows, c), ours())
	}

	orphan := edited(ours(), func(f *api.Flow) { f.Properties, f.Modified = nil, "2026-01-01T00:00:00Z" })
	cleanup := func(day int) *world {
		return newWorld(gone, func(w *world) {
			w.settings.DataFlowsDeletionEnabled, w.now = true, time.Date(2026, 1, day, 0, 0, 0, 0, time.UTC)
		})
	}
	k.want(t, "a young orphan", cleanup(30), orphan)
	k.want(t, "an old orphan", cleanup(32), orphan, "delete "+table)
}

func TestEarlyFlowsAreOnlyAdded(t *testing.T) {
	early := func(published bool) kind[api.Flow] {
		return func(w *world) *plan.Set[api.Flow] {
			return w.desired().EarlyFlows(w.catalog, func(plan.Digest) bool { return published }, w.now)
		}
	}
	early(false).want(t, "new", newWorld(), nil, "create p.d.a -> p.d.b")
	early(true).want(t, "known to be published", newWorld(), nil)
	early(false).want(t, "there with a verdict", newWorld(), flows.after(t, newWorld()))
	early(false).want(t, "gone", newWorld(gone), flows.after(t, newWorld()))
}

func TestQuality(t *testing.T) {
	suites.want(t, "new", newWorld(), nil, "create dataform.p.eu.shop.prod")
	suites.want(t, "an administrator's", newWorld(), edited(suites.after(t, newWorld()), unstamp))
	suites.want(t, "no assertion", newWorld(gone), nil)
	suites.want(t, "never deleted", newWorld(gone), suites.after(t, newWorld()))

	const code = "p.eu.shop.prod.p.d.check"
	ours := func() []*api.Check { return checks.after(t, newWorld()) }
	narrowed := func(w *world) { w.Lineage.Actions[2].Checks = nil }
	k := checks
	k.want(t, "new", newWorld(), nil, "create p.d.check")
	k.want(t, "no suite", newWorld(func(w *world) { w.catalog.Suite = "" }), nil)
	k.want(t, "tuned by a person", newWorld(),
		edited(ours(), func(c *api.Check) { c.Enabled, c.WarningThreshold = false, 5 }))
	k.want(t, "another code", newWorld(func(w *world) { w.settings.CheckCodePattern = "df.<assertion>" }), ours(),
		"update p.d.check code=df.p.d.check")
	k.want(t, "a column less", newWorld(narrowed), ours(), "update p.d.check stamp physicalFields=[]")
	k.want(t, "a column less, and held", newWorld(narrowed, held), ours())
	k.want(t, "someone else's", newWorld(), edited(ours(), unstamp), "p.d.check [belongs to someone else]")
	k.want(t, "gone", newWorld(gone), ours(),
		"update "+code+" stamp enabled=false physicalEntities=[] physicalFields=[]")
	k.want(t, "back", newWorld(), k.after(t, newWorld(), newWorld(gone)),
		`update p.d.check stamp enabled=true physicalEntities=[{"uuid":"B"}] physicalFields=[{"uuid":"B.ID"}]`)

	start := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	for state, want := range map[dataform.State][]api.Result{
		dataform.Succeeded: {{Code: code, Total: 1, Start: start}},
		dataform.Failed:    {{Code: code, Failures: 1, Total: 1, Start: start}},
		dataform.Skipped:   nil,
	} {
		results := newWorld().desired().Results(dataform.Invocation{Start: start, Actions: []dataform.Execution{
			{Target: dataform.Target{Project: "p", Dataset: "d", Name: "check"}, State: state},
			{Target: dataform.Target{Project: "p", Dataset: "d", Name: "b"}, State: state},
		}})
		if diff := cmp.Diff(want, slices.Collect(maps.Values(results))); diff != "" {
			t.Errorf("%s (-want +got):\n%s", state, diff)
		}
	}
}
