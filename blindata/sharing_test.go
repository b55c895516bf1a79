package blindata

import (
	"encoding/json"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	bt "github.com/dflineage/dflineage/blindata/blindatatest"
	"github.com/dflineage/dflineage/internal/sink"
)

func TestFlowListsItsEnvironments(t *testing.T) {
	scenario(t, func(t *testing.T, w *world) {
		live := release(users, customers)
		w.publish("staging", live)
		w.publish("prod", release(users, view("mart.customers", "SELECT id, '''x''' AS name FROM `p.raw.users`")))
		w.wantTableFlows("raw.users -> mart.customers")
		wantText(t, w.row(bt.Flows, usersToCustomers).Text("description"),
			"environments=prod,staging; statement=FAILED; gap=QLP_ANALYSIS_ERROR")

		w.publish("prod", release(users))
		wantText(t, w.row(bt.Flows, usersToCustomers).Text("description"),
			"environments=staging; statement=COLUMN_LINEAGE")
		w.publish("staging", release(users))
		w.wantTableFlows()
	})
}

func TestEnvironmentsShareATableWithDifferentColumns(t *testing.T) {
	releases := map[string]*sink.Release{
		"prod": release(users, customers, documented("As released", "Their name")),
		"staging": release(users, view("mart.customers", "SELECT town, id FROM `p.raw.users`"),
			documented("Next", "")),
		"other/prod": release(source("mart.customers", "id", "name"),
			view("bi.names", "SELECT name FROM `p.mart.customers`")),
	}
	for _, order := range [][]string{{"prod", "staging", "other/prod"}, {"other/prod", "staging", "prod"}} {
		scenario(t, func(_ *testing.T, w *world) {
			for _, environment := range order {
				w.publish(environment, releases[environment])
			}
			w.wantAsIfOnly(releases)
			for _, environment := range order {
				w.wantQuiet(environment, releases[environment])
			}
			w.wantMembers(bt.Entities, "p.mart.customers", bt.Row{"description": "As released", "tableType": "VIEW"})

			w.publish("prod", nil)
			w.wantAsIfOnly(map[string]*sink.Release{"staging": releases["staging"],
				"other/prod": releases["other/prod"]})
			w.wantMembers(bt.Fields, "p.mart.customers:id", bt.Row{"ordinalPosition": 2})
		})
	}
}

func TestRepositoriesJoinATableAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w, releases := newWorld(t, bt.Options{Latency: 50 * time.Millisecond}), map[string]*sink.Release{}
		w.config.RequestsPerSecond = 1e9
		var group sync.WaitGroup
		for _, repository := range []string{"a", "b", "c", "d"} {
			live := release(users, view(repository+".names", "SELECT name FROM `p.raw.users`"))
			releases[repository+"/prod"] = live
			group.Go(func() {
				if _, err := w.call(t.Context(), repository+"/prod", live); err != nil {
					t.Error(err)
				}
			})
		}
		group.Wait()
		w.wantAsIfOnly(releases)
	})
}

func TestFlowThatAnotherEnvironmentAddedIsJoined(t *testing.T) {
	scenario(t, func(_ *testing.T, w *world) {
		reading := func(table string) *sink.Release {
			return release(everything, source("raw.a", "id"), source("raw.b", "id"),
				view("mart.ids", "SELECT id FROM `p.raw."+table+"`"))
		}
		w.settle("prod", reading("a"))
		w.settle("staging", reading("a"))
		w.settle("staging", reading("b"))
		w.settle("prod", reading("b"))
		w.wantAsIfOnly(map[string]*sink.Release{"prod": reading("b"), "staging": reading("b")})
	})
}

func TestDuplicatesOfOursAreRemoved(t *testing.T) {
	scenario(t, func(_ *testing.T, w *world) {
		live := release(users, customers)
		duplicate := func(kind bt.Kind, label string) {
			row := w.row(kind, label)
			delete(row, "uuid")
			w.Seed(kind, row)
		}
		w.publish("prod", live)
		flow := w.row(bt.Flows, usersToCustomers)
		w.Remove(flow.UUID())
		w.publish("staging", live)
		delete(flow, "uuid")
		w.Seed(bt.Flows, flow) // now each environment has a flow of its own
		duplicate(bt.Statements, "p.mart.customers")
		w.settle("prod", live, repair)
		w.wantAsIfOnly(map[string]*sink.Release{"prod": live, "staging": live})
	})
}

// stewardship is what a person may add to any row.
func stewardship(row bt.Row) bt.Row {
	return bt.Row{
		"description": "Written by a steward", "team": bt.Row{"uuid": "t1"}, "logicalFields": []bt.Row{{"uuid": "term"}},
		"x-unknown": bt.Row{"nested": []any{1.5, nil}},
		"additionalProperties": append(row.Rows("additionalProperties"),
			bt.Row{"name": "owner", "value": "a", "id": 7}, bt.Row{"name": "owner", "value": "b"}),
	}
}

func TestStewardsWorkSurvivesEveryUpdate(t *testing.T) {
	scenario(t, func(t *testing.T, w *world) {
		w.settle("prod", release(everything))
		rows := map[bt.Kind]string{
			bt.Entities: "p.mart.customers", bt.Fields: "p.mart.customers:name", bt.Flows: usersToCustomers,
			bt.Buckets: "p/shop/prod (Dataform)", bt.Statements: "p.mart.lands", bt.Checks: "p.eu.shop.prod.p.checks.named",
			bt.Routines: "Google Dataform.p.shop.mart.mart.load#0@prod",
		}
		before := map[bt.Kind]bt.Row{}
		for kind, label := range rows {
			before[kind] = w.edit(kind, label, stewardship(w.row(kind, label)))
		}
		w.settle("prod", release(everything, stored("raw.users", "age", "id", "name", "town"), source("q.d.t", "x"),
			func(p *project) {
				model, check := p.graph.Actions[1], p.graph.Actions[6]
				model.Script.Query = "SELECT '''x''' AS x, name, id FROM `p.raw.users`"
				model.Description, model.ColumnDescriptions["name"] = "Changed", "Changed"
				check.Script.Query = "SELECT town FROM `p.raw.users`"
			}))
		for kind, label := range rows {
			row, kept := w.row(kind, label), stewardship(nil)
			if row["auditRevision"] == before[kind]["auditRevision"] {
				t.Errorf("the %s was not updated, so this shows nothing", kind)
			}
			delete(kept, "additionalProperties")
			w.wantMembers(kind, label, kept)
			properties, _ := json.Marshal(row["additionalProperties"])
			wantText(t, string(properties), `{"id":7,"name":"owner","value":"a"},{"name":"owner","value":"b"}`)
		}
	})
}

func TestOurDescriptionFollowsDataform(t *testing.T) {
	scenario(t, func(_ *testing.T, w *world) {
		for _, text := range []any{"First", "Second", nil, "Third"} {
			description, _ := text.(string)
			w.publish("prod", release(users, customers, documented(description, "")))
			w.wantMembers(bt.Entities, "p.mart.customers", bt.Row{"description": text})
		}
	})
}

func TestDroppedColumnStaysIfPeopleAddedToIt(t *testing.T) {
	for name, addition := range stewardship(nil) {
		t.Run(name, func(t *testing.T) {
			scenario(t, func(t *testing.T, w *world) {
				w.publish("prod", release(users, view("mart.customers", "SELECT * FROM `p.raw.users`")))
				row := w.row(bt.Fields, "p.mart.customers:name")
				if name == "additionalProperties" {
					addition = stewardship(row)[name]
				}
				w.edit(bt.Fields, "p.mart.customers:name", bt.Row{name: addition})
				live := release(source("raw.users", "id"), view("mart.customers", "SELECT * FROM `p.raw.users`"))
				w.publish("prod", live)
				want(t, "fields", w.labels(bt.Fields), "p.raw.users:id", "p.mart.customers:id", "p.mart.customers:name")
				w.wantFieldFlows("raw.users:id -> mart.customers:id")
				w.wantQuiet("prod", live)

				w.publish("prod", nil)
				want(t, "entities", w.labels(bt.Entities), "p.mart.customers")
			})
		})
	}
}

func TestDroppedColumnThatTheParserStillLinksIsDeleted(t *testing.T) {
	scenario(t, func(t *testing.T, w *world) {
		star := view("mart.customers", "SELECT * FROM `p.raw.users`")
		w.publish("prod", release(users, star))
		// This server keeps a position that a PUT leaves out, so its parser goes on expanding to the column.
		w.onRequest(func(c bt.Call) bt.Fault {
			for _, label := range []string{"p.raw.users:town", "p.mart.customers:town"} {
				if c.Kind == bt.Statements && c.IsWrite() && w.Find(bt.Fields, label) != nil {
					w.edit(bt.Fields, label, bt.Row{"ordinalPosition": 3})
				}
			}
			return bt.Fault{}
		})
		live := release(source("raw.users", "id", "name"), star)
		if outcome := w.publish("prod", live); !slices.Contains(changes(outcome), "delete statement p.mart.customers") {
			t.Errorf("the statement was not in the way, so this shows nothing: %v", changes(outcome))
		}
		w.wantAsIfOnly(map[string]*sink.Release{"prod": live})
	})
}

// crawl catalogs a table as Blindata's BigQuery crawl would.
func (w *world) crawl(system, dataset, table string, columns ...string) {
	if w.Find(bt.Systems, system) == nil {
		w.Seed(bt.Systems, bt.Row{"name": system})
	}
	entity := w.Seed(bt.Entities, bt.Row{
		"system": w.row(bt.Systems, system).Ref(), "schema": dataset, "name": table, "tableType": "BASE TABLE",
	})
	for i, column := range columns {
		w.Seed(bt.Fields, bt.Row{"physicalEntity": entity.Ref(), "name": column, "type": "text", "ordinalPosition": i})
	}
}

func TestTablesJoinACrawl(t *testing.T) {
	scenario(t, func(t *testing.T, w *world) {
		w.config.SystemPattern = "BigQuery <projectId>"
		w.crawl("bigquery P", "raw", "users", "ID", "name", "town")
		crawled := w.contents()
		for _, known := range []part{users, source("raw.users")} {
			outcome := w.publish("prod", release(known, customers))
			want(t, "verdicts", verdicts(outcome), "COLUMN_LINEAGE")
			want(t, "Systems", w.labels(bt.Systems), "bigquery P", "Google Dataform")
			if list := strings.Join(changes(outcome), "\n"); strings.Contains(list, "field p.raw.users") {
				t.Errorf("crawled fields were written:\n%s", list)
			}
			w.publish("prod", nil)
			want(t, "the catalog", w.contents(), crawled...)
		}
	})
}

func TestOtherJobsRowsSurviveEveryDeletion(t *testing.T) {
	scenario(t, func(t *testing.T, w *world) {
		w.config.DataFlowsDeletionEnabled = true
		w.settle("prod", release(everything))
		w.publish("other/prod", release(users, view("bi.names", "SELECT name FROM `p.raw.users`")))
		secondDeployment := func(job *sink.Job) { job.Deployment, job.Checkpoint = "second", nil }
		w.publish("test", release(users, customers), secondDeployment)

		system, table := w.row(bt.Systems, "p").Ref(), w.row(bt.Entities, "p.mart.lands").Ref()
		ours := w.row(bt.Buckets, "p/shop/prod (Dataform)").Ref()
		theirs := w.Seed(bt.Buckets, bt.Row{"name": "history"}).Ref()
		w.Seed(bt.Statements, bt.Row{"bucket": ours, "name": "by hand", "text": "SELECT 1"})
		w.Seed(bt.Statements, bt.Row{"bucket": theirs, "name": "p.mart.lands", "text": "SELECT 1"})
		w.Seed(bt.Flows, bt.Row{
			"name": "dashboard", "scope": "power-bi", "fromSystem": system, "toSystem": system, "modificationDate": 1000,
			"fromPhysicalEntity": table, "fromPhysicalField": w.row(bt.Fields, "p.mart.lands:land").Ref(),
		})

		w.settle("prod", release(users, view("mart.lands", "SELECT town FROM `p.raw.users`")))
		w.settle("prod", nil)
		want(t, "statements", w.labels(bt.Statements), "by hand", "p.mart.lands", "p.bi.names", "p.mart.customers")
		w.wantTableFlows("mart.lands:land -> p", "raw.users -> bi.names", "raw.users -> mart.customers")
		w.wantQuiet("prod", nil)
	})
}

func TestBucketOfAnotherOwnerIsRefused(t *testing.T) {
	scenario(t, func(t *testing.T, w *world) {
		w.Seed(bt.Buckets, bt.Row{"name": "p/shop/prod (Dataform)"})
		w.wantSetupError(release(users, customers), `"p/shop/prod (Dataform)"`, "another owner")
		w.wantMembers(bt.Buckets, "p/shop/prod (Dataform)", bt.Row{"auditRevision": 1})
		want(t, "statements", w.labels(bt.Statements))
		w.wantFieldFlows("raw.users:id -> mart.customers:id *", "raw.users:name -> mart.customers:name *")
	})
}
