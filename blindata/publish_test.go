package blindata

import (
	"strings"
	"testing"
	"time"

	bt "github.com/dflineage/dflineage/blindata/blindatatest"
	"github.com/dflineage/dflineage/blindata/rules"
	"github.com/dflineage/dflineage/internal/sink"
	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/schema"
)

const usersToCustomers = "p.raw.users -> p.mart.customers"

func documented(table, column string) part {
	return with(func(a *dataform.Action) {
		a.Description, a.ColumnDescriptions = table, map[string]string{"name": column}
	})
}

// everything has a row of every kind.
var everything = parts(users, customers, documented("People who buy", "Their name"),
	source("ext.geo.towns", "town", "land"), stored("mart.log", "id", "name"),
	view("mart.lands", "SELECT land FROM `ext.geo.towns` UNION ALL BY NAME SELECT town AS land FROM `p.raw.users`"),
	operations("mart.load", "BEGIN INSERT INTO `p.mart.log` (id) SELECT id FROM `p.raw.users`; END"),
	operations("mart.shout", "CREATE FUNCTION `p.mart.shout`(s STRING) AS (UPPER(s))"),
	assertion("checks.named", "SELECT id FROM `p.mart.customers` WHERE name IS NULL"))

func TestFirstRelease(t *testing.T) {
	scenario(t, func(t *testing.T, w *world) {
		live := release(users, customers, documented("People who buy", "Their name"))
		outcome := w.publish("prod", live)

		want(t, "Systems", w.labels(bt.Systems), "p", "Google Dataform")
		want(t, "entities", w.labels(bt.Entities), "p.raw.users", "p.mart.customers",
			"Google Dataform.p/eu/shop.shop", "Google Dataform.p/eu/shop.p.mart.customers")
		w.wantMembers(bt.Entities, "p.mart.customers", bt.Row{"tableType": "VIEW", "description": "People who buy"})
		w.wantMembers(bt.Fields, "p.mart.customers:name", bt.Row{"ordinalPosition": 2, "description": "Their name"})
		w.wantMembers(bt.Fields, "p.raw.users:town", bt.Row{"ordinalPosition": 3, "type": "STRING"})
		w.wantMembers(bt.Buckets, "p/shop/prod (Dataform)", bt.Row{
			"dataFlowStrategy": "FIELD", "createFdrDataFlows": false, "preProcessingRules": rules.All(),
		})
		wantText(t, w.row(bt.Statements, "p.mart.customers").Text("text"),
			"CREATE OR REPLACE VIEW `p.mart.customers` AS", "SELECT id, name")
		w.wantMembers(bt.Flows, usersToCustomers, bt.Row{
			"scope": "dataform:p/eu/shop",
			"description": "process=dataform:p/eu/shop:p.mart.customers; evidence=TABLE; origin=dataform graph; " +
				"environments=prod; statement=COLUMN_LINEAGE",
		})
		w.wantFieldFlows("raw.users:id -> mart.customers:id", "raw.users:name -> mart.customers:name")
		if writes := w.TakeCounts().Writes().Total(); writes != len(outcome.Changes) || !outcome.Revisit.IsZero() {
			t.Errorf("%d writes, reported as %v; revisit at %v", writes, changes(outcome), outcome.Revisit)
		}

		w.publish("prod", live)
		if requests := w.TakeCounts(); requests.Total() > 1 {
			t.Errorf("the same release took %v", requests)
		}
		w.wantQuiet("prod", live)
	})
}

func TestNestedFields(t *testing.T) {
	scenario(t, func(_ *testing.T, w *world) {
		w.publish("prod", release(source("raw.events"), func(p *project) {
			p.catalog.Tables["p.raw.events"] = &schema.Table{Fields: []schema.Field{
				{Name: "params", Type: "STRUCT", Mode: schema.Repeated,
					Fields: []schema.Field{{Name: "key", Type: "STRING"}}},
				{Name: "id", Type: "INT64"},
			}}
		}))
		w.wantMembers(bt.Fields, "p.raw.events:params", bt.Row{"ordinalPosition": 1, "type": "ARRAY<STRUCT>"})
		w.wantMembers(bt.Fields, "p.raw.events:params.key", bt.Row{"ordinalPosition": 3})
		w.wantMembers(bt.Fields, "p.raw.events:id", bt.Row{"ordinalPosition": 2})
	})
}

func TestAnyReleaseEndsAsIfItWereTheFirst(t *testing.T) {
	star := view("mart.customers", "SELECT * FROM `p.raw.users`")
	releases := []*sink.Release{
		release(everything),
		release(users, view("mart.customers", "SELECT id, town AS name FROM `p.raw.users`")),
		release(users, view("mart.customers", "SELECT id, town AS name FROM `p.raw.users` WHERE TRUE")),
		release(users, star),
		release(source("raw.users", "id", "town"), star),
		release(source("raw.users", "age", "id", "town"), star),
		release(source("raw.people", "id", "name"), view("mart.customers", "SELECT ID, name FROM `p.raw.people`")),
		release(users, customers, source("q.raw.users", "id")),
		release(users, customers),
		release(users, customers, with(func(a *dataform.Action) { a.Disabled = true })),
		release(everything),
		nil,
	}
	scenario(t, func(t *testing.T, w *world) {
		for i, live := range releases {
			w.settle("prod", live)
			if w.wantAsIfOnly(map[string]*sink.Release{"prod": live}); t.Failed() {
				t.Fatalf("after release %d", i)
			}
		}
		want(t, "what is left of a deleted environment", w.contents())
	})
}

func TestOnlyWhatChangedIsWritten(t *testing.T) {
	scenario(t, func(t *testing.T, w *world) {
		live := release(everything)
		w.settle("prod", live)
		w.wantQuiet("prod", live)

		outcome := w.publish("prod", release(everything, func(p *project) {
			p.graph.Actions[1].Script.Query = "SELECT id, name, town FROM `p.raw.users`"
		}))
		want(t, "changes", changes(outcome)[:3],
			"create field p.mart.customers:town", "create statement p.mart.customers", "delete statement p.mart.customers")
		if len(outcome.Changes) > 3 {
			t.Errorf("further changes: %v", changes(outcome)[3:])
		}
	})
}

func TestStatementIsAnalyzedAgainWhenItsColumnsChange(t *testing.T) {
	scenario(t, func(t *testing.T, w *world) {
		star := view("mart.customers", "SELECT * FROM `p.raw.users`")
		w.publish("prod", release(source("raw.users", "id"), star))
		before := w.row(bt.Statements, "p.mart.customers").UUID()
		w.publish("prod", release(source("raw.users", "id", "name"), star))
		w.wantFieldFlows("raw.users:id -> mart.customers:id", "raw.users:name -> mart.customers:name")
		if w.row(bt.Statements, "p.mart.customers").UUID() != before {
			t.Error("the statement was replaced, though its text is the same")
		}
	})
}

func TestNothingIsDeletedAfterAnIncompleteRead(t *testing.T) {
	scenario(t, func(t *testing.T, w *world) {
		w.settle("prod", release(everything))
		w.TakeCounts()
		w.publish("prod", release(broken, users,
			view("mart.customers", "SELECT id FROM `p.raw.users`"), view("mart.towns",
				"SELECT town FROM `p.raw.users`")))
		for route := range w.TakeCounts() {
			if strings.HasPrefix(route, "DELETE") || strings.HasSuffix(route, "reset") {
				t.Errorf("a compilation with errors led to %s", route)
			}
		}
		wantText(t, strings.Join(w.edges(true), "\n"),
			"raw.users:name -> mart.customers:name", "raw.users:town -> mart.towns:town", "raw.users:id -> mart.log:id")
		w.wantMembers(bt.Checks, "p.eu.shop.prod.p.checks.named", bt.Row{"enabled": true})
	})
}

func TestUnreadableTableProtectsOnlyItsActions(t *testing.T) {
	scenario(t, func(t *testing.T, w *world) {
		star, orders := view("mart.customers", "SELECT * FROM `p.raw.users`"), source("raw.orders", "id")
		w.publish("prod", release(source("raw.users", "id"), star, orders,
			view("mart.sales", "SELECT id FROM `p.raw.orders`")))
		denied := release(source("raw.users"), unreadable("raw.users"), star, orders)
		w.publish("prod", denied)
		w.wantTableFlows("raw.users -> mart.customers")
		w.wantFieldFlows("raw.users:id -> mart.customers:id")
		w.wantMembers(bt.Fields, "p.raw.users:id", bt.Row{"ordinalPosition": 1, "type": "STRING"})
		want(t, "statements", w.labels(bt.Statements), "p.mart.customers")
		w.wantQuiet("prod", denied)
	})
}

func TestDryRunPlansWhatARunWrites(t *testing.T) {
	scenario(t, func(t *testing.T, w *world) {
		w.Configure(func(o *bt.Options) { o.IgnoreRepeats = false })
		checked := assertion("checks.named", "SELECT id FROM `p.mart.customers`")
		for _, live := range []*sink.Release{
			release(users, customers, checked, view("mart.towns", "SELECT town FROM `p.raw.users`")),
			release(users, view("mart.customers", "SELECT id, town FROM `p.raw.users`"), checked),
			nil,
		} {
			w.TakeCounts()
			planned := w.publish("prod", live, dryRun)
			if writes := w.TakeCounts().Writes(); len(writes) > 0 || planned.Checkpoint != nil {
				t.Fatalf("a dry run wrote %v, and left %s", writes, planned.Checkpoint)
			}
			want(t, "the plan", changes(planned), changes(w.publish("prod", live))...)
		}
	})
}

func TestRepairPutsBackWhatPeopleRemoved(t *testing.T) {
	scenario(t, func(_ *testing.T, w *world) {
		live := release(everything)
		w.settle("prod", live)
		w.Remove(w.row(bt.Fields, "p.mart.lands:land").UUID())
		w.Remove(w.row(bt.Flows, usersToCustomers).UUID())
		w.Remove(w.row(bt.Entities, "ext.geo.towns").UUID())
		w.Remove(w.row(bt.Fields, "p.raw.users:id").UUID())
		w.edit(bt.Fields, "p.raw.users:name", bt.Row{"ordinalPosition": 9})
		w.settle("prod", live, repair)
		w.wantAsIfOnly(map[string]*sink.Release{"prod": live})

		w.Remove(w.row(bt.Buckets, "p/shop/prod (Dataform)").UUID())
		w.settle("prod", live, amnesia)
		w.wantAsIfOnly(map[string]*sink.Release{"prod": live})
	})
}

func TestWriteToARememberedRowThatIsGoneLeadsToAFullRead(t *testing.T) {
	scenario(t, func(_ *testing.T, w *world) {
		w.publish("prod", release(users, customers))
		w.Remove(w.row(bt.Entities, "p.raw.users").UUID())
		live := release(source("raw.users", "id", "name", "town", "age"), customers)
		w.settle("prod", live)
		w.wantAsIfOnly(map[string]*sink.Release{"prod": live})
	})
}

func TestBucketIsRewrittenWhenItDiffers(t *testing.T) {
	scenario(t, func(t *testing.T, w *world) {
		const name = "p/shop/prod (Dataform)"
		live := release(users, customers)
		w.publish("prod", live)
		w.edit(bt.Buckets, name, bt.Row{"preProcessingRules": []string{"a::::b"}, "systems": nil, "team": "data"})
		want(t, "changes", changes(w.publish("prod", live)), "update bucket "+name)
		w.wantMembers(bt.Buckets, name, bt.Row{"preProcessingRules": rules.All(), "team": "data"})

		w.publish("prod", release(users, customers, source("q.geo.towns", "town")))
		if systems := w.row(bt.Buckets, name).Rows("systems"); len(systems) != 2 {
			t.Errorf("the bucket has the Systems %v", systems)
		}
	})
}

func TestChangedSettingsLeaveNothingBehind(t *testing.T) {
	scenario(t, func(t *testing.T, w *world) {
		live := release(everything)
		w.settle("prod", live)
		for i, change := range []func(*Config){
			func(c *Config) { c.QueryBucketPattern, c.DataFlowScope = "SQL of <environment>", "pipelines" },
			func(c *Config) { c.CheckCodePattern, c.QualitySuitePattern = "df.<assertion>", "df" },
			func(c *Config) { c.FieldFlows = "analysis" },
			func(c *Config) { c.FieldFlows, c.SystemPattern = "bucket", "BigQuery <projectId>" },
			func(c *Config) { c.Capabilities.ProcessLayer = false },
			func(c *Config) { c.Capabilities.ColumnLineage, c.Capabilities.QualityChecks = false, false },
		} {
			change(&w.config)
			w.settle("prod", live, repair)
			if w.wantAsIfOnly(map[string]*sink.Release{"prod": live}); t.Failed() {
				t.Fatalf("after change %d", i)
			}
		}
	})
}

func TestCleanupTakesOnlyOldOrphansOfTheScope(t *testing.T) {
	scenario(t, func(t *testing.T, w *world) {
		w.config.KeepStaleFlows = true
		w.publish("prod", release(users, customers, view("mart.towns", "SELECT town FROM `p.raw.users`")))
		live := release(users, customers)
		w.publish("prod", live)
		w.wantMembers(bt.Flows, "p.raw.users -> p.mart.towns", bt.Row{"description": "evidence=TABLE"})
		system := w.row(bt.Systems, "p").Ref()
		seed := func(name, scope string) {
			w.Seed(bt.Flows, bt.Row{"name": name, "scope": scope, "fromSystem": system, "toSystem": system})
		}
		seed("old orphan", "dataform:p/eu/shop")
		seed("another job's", "power-bi")
		time.Sleep(31 * 24 * time.Hour)
		seed("young orphan", "dataform:p/eu/shop")
		w.wantQuiet("prod", live)

		w.config.DataFlowsDeletionEnabled = true
		w.publish("prod", live, repair)
		var left []string
		for _, e := range w.Edges() {
			if !e.Field {
				left = append(left, e.Row.Text("name"))
			}
		}
		want(t, "flows", left, usersToCustomers, "another job's", "young orphan")
	})
}

func TestStoredStateOfAnotherFormat(t *testing.T) {
	scenario(t, func(t *testing.T, w *world) {
		live := release(users, customers)
		w.publish("prod", live)
		w.memories["prod"] = []byte(`{"formatVersion": 1, "ledgers": 7}`)
		want(t, "changes after damage", changes(w.publish("prod", live)))

		w.memories["prod"] = []byte(`{"formatVersion": 2}`)
		w.wantSetupError(live, "format 2", "upgrade")
	})
}
