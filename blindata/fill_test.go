package blindata

import (
	"maps"
	"strings"
	"testing"

	bt "github.com/dflineage/dflineage/blindata/blindatatest"
	"github.com/dflineage/dflineage/blindata/plan"
	"github.com/dflineage/dflineage/lineage/dataform"
)

func TestWhatTheParserMissesIsFilledOnce(t *testing.T) {
	const insertID = "INSERT INTO `p.mart.log` (id) SELECT id FROM `p.raw.users`"
	for _, c := range []struct {
		name    string
		project part
		flows   []string
	}{
		{"INSERT ROW", operations("mart.load",
			"MERGE `p.mart.log` t USING (SELECT id, name FROM `p.raw.users`) s ON FALSE WHEN NOT MATCHED THEN INSERT ROW"),
			[]string{loadedID + " *", "raw.users:name -> mart.log:name *"}},
		{"UNION ALL BY NAME",
			view("mart.v", "SELECT id FROM `p.raw.users` UNION ALL BY NAME SELECT town AS id FROM `p.raw.users`"),
			[]string{"raw.users:id -> mart.v:id *", "raw.users:town -> mart.v:id *"}},
		{"a triple-quoted string", view("mart.v", `SELECT CONCAT(name, """!""") AS cry FROM `+"`p.raw.users`"),
			[]string{"raw.users:name -> mart.v:cry *"}},
		{"a view with a column list",
			operations("mart.make", "CREATE VIEW `p.mart.v` (place) AS SELECT town FROM `p.raw.users`"),
			[]string{"raw.users:town -> mart.v:place *"}},
		{"same-named tables in two projects", parts(source("q.raw.users", "id"),
			view("mart.v", "SELECT a.id, b.id AS other FROM `p.raw.users` a CROSS JOIN `q.raw.users` b")),
			[]string{"raw.users:id -> mart.v:id *", "q.raw.users:id -> mart.v:other *"}},
		{"a source with no schema", parts(source("raw.orders"), view("mart.v", "SELECT total FROM `p.raw.orders`")),
			[]string{"raw.orders:total -> mart.v:total *"}},
		{"a post-operation", parts(customers, with(func(a *dataform.Action) { a.Script.Post = []string{insertID} })),
			[]string{"raw.users:id -> mart.customers:id", "raw.users:name -> mart.customers:name", loadedID + " *"}},
		{"one of two statements", operations("mart.load", insertID,
			"INSERT INTO `p.mart.log` (id, name) SELECT id, CONCAT(name, '''!''') FROM `p.raw.users`"),
			[]string{loadedID, "raw.users:name -> mart.log:name *"}},
		{"one of two actions", parts(operations("mart.a", insertID),
			operations("mart.b", insertID+" WHERE id != '''x'''")),
			[]string{loadedID}},
		{"two actions that fail", parts(operations("mart.a", insertID+" WHERE id != '''y'''"),
			operations("mart.b", insertID+" WHERE id != '''x'''")), []string{loadedID + " *"}},
		{"EXECUTE IMMEDIATE of a constant", operations("mart.load", `EXECUTE IMMEDIATE "`+insertID+`"`),
			[]string{loadedID + " *"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			scenario(t, func(_ *testing.T, w *world) {
				live := release(users, logTable, c.project)
				w.settle("prod", live)
				w.wantFieldFlows(c.flows...)
				w.wantQuiet("prod", live)
			})
		})
	}
}

func TestFillIsWithdrawn(t *testing.T) {
	scenario(t, func(t *testing.T, w *world) {
		w.publish("prod", release(users, view("mart.v", "SELECT id AS x FROM `p.raw.users` WHERE name = '''a'''")))
		wantText(t, w.row(bt.Flows, "p.raw.users:id -> p.mart.v:x").Text("description"),
			"process=dataform:p/eu/shop:p.mart.v; evidence=FIELD; origin=dflineage analysis; environments=prod")

		w.publish("prod", release(users, view("mart.v", "SELECT town AS x FROM `p.raw.users` WHERE name = '''a'''")))
		w.wantFieldFlows("raw.users:town -> mart.v:x *")

		w.Configure(func(o *bt.Options) { o.Pace = bt.Held })
		mended := release(users, view("mart.v", "SELECT town AS x FROM `p.raw.users`"))
		w.publish("prod", mended)
		w.wantFieldFlows("raw.users:town -> mart.v:x *")
		w.settle("prod", mended)
		w.wantFieldFlows("raw.users:town -> mart.v:x")
	})
}

func TestModes(t *testing.T) {
	live := release(users, view("mart.ids", "SELECT id FROM `p.raw.users`"),
		view("mart.homes", "SELECT STRUCT(town, '''x''' AS land) AS home FROM `p.raw.users`"))
	const ids, homes = "raw.users:id -> mart.ids:id", "raw.users:town -> mart.homes:home.town *"
	for mode, c := range map[plan.Mode]struct {
		flows   []string
		buckets int
		counts  map[string]int
	}{
		plan.FillGaps:     {[]string{ids, homes}, 1, map[string]int{"bucket": 1, "analysis": 1}},
		plan.BucketOnly:   {[]string{ids}, 1, map[string]int{"bucket": 1, "none": 1}},
		plan.AnalysisOnly: {[]string{ids + " *", homes}, 0, map[string]int{"analysis": 2}},
	} {
		t.Run(string(mode), func(t *testing.T) {
			scenario(t, func(t *testing.T, w *world) {
				w.config.FieldFlows = mode
				if mode == plan.AnalysisOnly {
					w.Configure(func(o *bt.Options) {
						o.MissingRoutes = []string{string(bt.Buckets), string(bt.Statements), string(bt.Routines)}
					})
				}
				outcome := w.publish("prod", live)
				w.wantFieldFlows(c.flows...)
				if got := ReadBucketSummary(outcome.Statements).ColumnLineage; !maps.Equal(got, c.counts) ||
					len(w.Rows(bt.Buckets)) != c.buckets {
					t.Errorf("column lineage from %v with %d buckets, want %+v", got, len(w.Rows(bt.Buckets)), c)
				}
			})
		})
	}
}

func TestNamesStayTextAndSQLStaysOut(t *testing.T) {
	scenario(t, func(t *testing.T, w *world) {
		const name = "a&size=1 #?; gap=X <b>[é](x)"
		w.publish("prod", release(users))
		live := release(users, view("mart."+name, "SELECT id, '''secret''' AS s FROM `p.raw.users`"),
			documented("<i>a, \"b\"</i>", ""))
		outcome := w.publish("prod", live)
		w.wantMembers(bt.Entities, "p.mart."+name, bt.Row{"description": "<i>a, \"b\"</i>"})
		wantText(t, w.row(bt.Flows, "p.raw.users -> p.mart."+name).Text("description"),
			"p.mart.a%26size%3D1 #?%3B gap%3DX %3Cb%3E%5Bé%5D(x); evidence=TABLE")
		w.wantQuiet("prod", live)

		texts := append(w.Dump(), string(outcome.Checkpoint))
		for _, gap := range outcome.Gaps {
			texts = append(texts, gap.Detail)
		}
		for _, text := range texts {
			if strings.Contains(text, "secret") && !strings.HasPrefix(text, string(bt.Statements)) {
				t.Errorf("SQL in %s", text)
			}
		}
	})
}
