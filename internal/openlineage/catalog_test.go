package openlineage

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/dflineage/dflineage/internal/emit/emittest"
	"github.com/dflineage/dflineage/internal/openlineage/openlineagetest"
	"github.com/dflineage/dflineage/internal/sink"
	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/lineagetest"
	"github.com/dflineage/dflineage/lineage/schema"
)

// These tests ask the catalogs' stand-ins what they show.

// connect returns an environment that publishes to a stand-in. OpenMetadata has crawled the release's tables.
func connect(t testing.TB, catalog *openlineagetest.Server, live *sink.Release) *emittest.Environment {
	if catalog.Catalog == openMetadata.name {
		catalog.CrawlAll(live.Lineage)
	}
	s := mustNew(t, Config{URL: "https://catalog.example", Catalog: catalog.Catalog}, catalog)
	return emittest.NewEnvironment(s, live)
}

// eachCatalog runs a test on each stand-in, after a first release.
func eachCatalog(
	t *testing.T, first *emittest.Project, test func(*testing.T, *openlineagetest.Server, *emittest.Environment),
) {
	for _, catalog := range openlineagetest.All() {
		t.Run(catalog.Catalog, func(t *testing.T) {
			env := connect(t, catalog, first.Release())
			env.Publish(t)
			catalog.TakeTraffic()
			test(t, catalog, env)
		})
	}
}

func edgesOf(releases ...*sink.Release) (tables, columns []string) {
	var results []*lineage.Result
	for _, release := range releases {
		results = append(results, release.Lineage)
	}
	return openlineagetest.EdgesOf(results...)
}

// expectEdges checks that the catalog shows the edges of the releases, and no others but those of assertions.
func expectEdges(t *testing.T, catalog *openlineagetest.Server, releases ...*sink.Release) {
	t.Helper()
	wantTables, wantColumns := edgesOf(releases...)
	tables, columns := catalog.Edges()
	ofAssertion := func(edge string) bool { return strings.Contains(edge, "assert") }
	sameSet(t, wantTables, slices.DeleteFunc(tables, ofAssertion))
	sameSet(t, wantColumns, slices.DeleteFunc(columns, func(edge string) bool {
		from, to, _ := strings.Cut(edge, " > ")
		table, column, _ := strings.Cut(from, ":")
		return schema.IsPseudoColumn(column) || strings.HasPrefix(to, table+":") || ofAssertion(to)
	}))
}

func expectNoRequests(t *testing.T, catalog *openlineagetest.Server, env *emittest.Environment) {
	t.Helper()
	catalog.TakeTraffic()
	result := env.Publish(t)
	if requests, _ := catalog.TakeTraffic(); requests > 0 {
		t.Errorf("%d requests, for %v", requests, result.Changes)
	}
}

func changedShop() *emittest.Project {
	shop := emittest.Shop().Remove("logs", "incremental")
	shop.Add(dataform.View, "view", "SELECT CAST(id AS STRING) AS town FROM p.d.orders", "orders")
	return shop
}

func TestEachCatalogShowsARelease(t *testing.T) {
	for name, project := range emittest.Projects(t) {
		t.Run(name, func(t *testing.T) {
			eachCatalog(t, project, func(t *testing.T, catalog *openlineagetest.Server, env *emittest.Environment) {
				expectEdges(t, catalog, env.Live)
				expectNoRequests(t, catalog, env)
			})
		})
	}
}

func TestACatalogsOwnPathImpliesIt(t *testing.T) {
	for _, catalog := range openlineagetest.All() {
		server := httptest.NewServer(catalog)
		defer server.Close()
		env := connect(t, catalog, emittest.Shop().Release())
		env.Sink = mustNew(t, Config{URL: server.URL + catalog.Path}, nil)
		env.Invoke(env.Live, dataform.Succeeded)
		env.Publish(t)
		expectEdges(t, catalog, env.Live)
	}
}

func TestNoEventOfARunErasesAnEdge(t *testing.T) {
	eachCatalog(t, emittest.Shop(), func(t *testing.T, catalog *openlineagetest.Server, env *emittest.Environment) {
		wantTables, wantColumns := catalog.Edges()
		watch := roundTripFunc(func(r *http.Request) (*http.Response, error) {
			response, err := catalog.RoundTrip(r)
			tables, columns := catalog.Edges()
			for _, edge := range slices.Concat(wantTables, wantColumns) {
				if !slices.Contains(tables, edge) && !slices.Contains(columns, edge) {
					t.Errorf("%s is gone", edge)
				}
			}
			return response, err
		})
		env.Sink = mustNew(t, Config{URL: "https://catalog.example", Catalog: catalog.Catalog}, watch)
		env.Invoke(env.Live, dataform.Succeeded)
		env.Invoke(env.Live, dataform.Succeeded).Release = emittest.Expired
		env.Invoke(env.Live, dataform.Cancelled)
		env.Invoke(changedShop().Release(), dataform.Failed)
		env.Publish(t)
		expectEdges(t, catalog, env.Live)
		failed := openlineagetest.Run{Job: "p.eu.repo.prod.p.d.view", State: "FAIL"}
		if keepsRuns := catalog.Catalog != openMetadata.name; slices.Contains(catalog.Runs(), failed) != keepsRuns {
			t.Errorf("the runs are %v", catalog.Runs())
		}
	})
}

func TestWhatWasCrawledIsNotOverwritten(t *testing.T) {
	crawled := openlineagetest.Table{Description: "By a person.", Columns: []openlineagetest.Column{
		{Name: "id", Type: "INT64", Description: "The key."}, {Name: "address.town", Type: "STRING"},
	}}
	hub, hiddenHub, om := openlineagetest.DataHub(), openlineagetest.DataHub(), openlineagetest.OpenMetadata()
	hiddenHub.Path = "/behind/a/gateway"
	for _, catalog := range []*openlineagetest.Server{hub, hiddenHub, om} {
		catalog.Crawl("p.d.users", crawled)
		catalog.Crawl("p.d.table", crawled)
		s := mustNew(t, Config{URL: "https://catalog.example", Endpoint: catalog.Path}, catalog)
		emittest.NewEnvironment(s, emittest.Shop().Release()).Publish(t)
		for _, name := range []string{"p.d.users", "p.d.table"} {
			if diff := cmp.Diff(crawled, catalog.Table(name)); diff != "" {
				t.Errorf("%s, %s: %s", catalog.Path, name, diff)
			}
		}
	}
}

func TestMarquezShowsColumnsAndKeepsDescriptions(t *testing.T) {
	catalog, shop := openlineagetest.Marquez(), emittest.Shop()
	shop.Catalog.Tables["p.d.users"].Description = "Raw."
	shop.Add(dataform.Table, "untyped", "SELECT x FROM p.d.unknown")
	shop.Add(dataform.Table, "long", "SELECT id, id AS "+strings.Repeat("n", 300)+" FROM p.d.orders")
	env := connect(t, catalog, shop.Release())
	columns := []openlineagetest.Column{
		{Name: "id", Type: "INT64"}, {Name: "address", Type: "STRUCT"},
		{Name: "address.town", Type: "STRING"}, {Name: "tags", Type: "ARRAY<STRING>"},
	}
	untyped := []openlineagetest.Column{{Name: "x", Type: "UNKNOWN"}}
	for _, state := range []dataform.State{dataform.Skipped, dataform.Succeeded, dataform.Failed} {
		env.Invoke(env.Live, state)
		env.Publish(t)
		for name, want := range map[string]openlineagetest.Table{
			"users": {Description: "Raw.", Columns: columns}, "table": {Description: "Everyone.", Columns: columns},
			"unknown": {Columns: untyped}, "untyped": {Columns: untyped}, "long": {Columns: columns[:1]},
		} {
			if diff := cmp.Diff(want, catalog.Table("p.d."+name)); diff != "" {
				t.Errorf("%s, after a run that %s: %s", name, state, diff)
			}
		}
	}
}

func TestWritersOfOneTableAndCycles(t *testing.T) {
	project, id := emittest.Chain(0, 0), schema.Field{Name: "id", Type: "INT64"}
	for _, name := range []string{"log", "a", "b"} {
		project.Declare(name, id, schema.Field{Name: "n", Type: "INT64"})
	}
	project.Add(dataform.Operations, "same_edge", "INSERT INTO p.d.log (n) SELECT n FROM p.d.a", "a")
	for _, pair := range [][2]string{{"a", "log"}, {"b", "log"}, {"log", "a"}, {"a", "b"}} {
		project.Add(dataform.Operations, pair[0]+"_to_"+pair[1],
			fmt.Sprintf("INSERT INTO p.d.%s (id) SELECT id FROM p.d.%s", pair[1], pair[0]), pair[0])
	}
	eachCatalog(t, project, func(t *testing.T, catalog *openlineagetest.Server, env *emittest.Environment) {
		expectEdges(t, catalog, env.Live)
	})
}

func TestWhatEachCatalogWithdraws(t *testing.T) {
	eachCatalog(t, emittest.Shop(), func(t *testing.T, catalog *openlineagetest.Server, env *emittest.Environment) {
		first := env.Live
		env.Live = changedShop().Release()
		gaps := env.Publish(t).Gaps
		liveTables, liveColumns := edgesOf(env.Live)
		allTables, allColumns := edgesOf(first, env.Live)
		want := map[string][2][]string{
			marquez.name: {liveTables, allColumns}, dataHub.name: {liveTables, liveColumns},
			openMetadata.name: {allTables, allColumns},
		}[catalog.Catalog]
		tables, columns := catalog.Edges()
		sameSet(t, want[0], tables)
		sameSet(t, want[1], columns)
		if (len(gaps) == 3 && gaps[0].Reason == EdgesNotWithdrawn) != (catalog.Catalog == openMetadata.name) {
			t.Errorf("gaps: %v", gaps)
		}

		env.Live = first
		env.Publish(t)
		if tables, _ = catalog.Edges(); !slices.Contains(tables, "p.d.table > p.d.view") {
			t.Errorf("after a rollback: %v", tables)
		}
		env.Live = nil
		env.Publish(t)
		if tables, _ = catalog.Edges(); len(tables) > 0 && catalog.Catalog != openMetadata.name {
			t.Errorf("a deleted environment leaves %v", tables)
		}
	})
}

func TestARepairRestoresEdgesAndAddsNoRun(t *testing.T) {
	for i, catalog := range openlineagetest.All() {
		env := connect(t, catalog, emittest.Shop().Release())
		env.Publish(t)
		before, emptied := catalog.Runs(), openlineagetest.All()[i]
		for _, repaired := range []*openlineagetest.Server{catalog, emptied} {
			env.Sink, env.Repair = connect(t, repaired, env.Live).Sink, true
			env.Publish(t)
			expectEdges(t, repaired, env.Live)
			if diff := cmp.Diff(before, repaired.Runs()); diff != "" {
				t.Errorf("%s: %s", catalog.Catalog, diff)
			}
		}
	}
}

func TestMarquezShowsInheritedDescriptions(t *testing.T) {
	catalog, project := openlineagetest.Marquez(), emittest.Chain(1, 1)
	env := connect(t, catalog, project.Release())
	env.Publish(t)
	project.Catalog.Tables["p.d.t0"].Fields[0].Description = "The key."
	env.Live = project.Release()
	env.Publish(t)
	if got := catalog.Table("p.d.t1").Columns[0].Description; got != "The key. (inherited from p.d.t0:c0)" {
		t.Errorf("got %q", got)
	}
}

func TestWhatAKilledPassSentIsWithdrawn(t *testing.T) {
	catalog := openlineagetest.DataHub()
	env := connect(t, catalog, emittest.Shop().Release())
	env.Kill(t)
	env.Live = changedShop().Release()
	env.Publish(t)
	expectEdges(t, catalog, env.Live)
}

func TestHeldDeletionsKeepEveryEdge(t *testing.T) {
	for name, after := range map[string]*emittest.Project{"confirmed": changedShop(), "rolled back": emittest.Shop()} {
		t.Run(name, func(t *testing.T) {
			shop := emittest.Shop()
			eachCatalog(t, shop, func(t *testing.T, catalog *openlineagetest.Server, env *emittest.Environment) {
				first := env.Live
				env.Live, env.HoldDeletions = changedShop().Release(), true
				env.Invoke(env.Live, dataform.Succeeded)
				env.Invoke(first, dataform.Failed)
				env.Publish(t)
				expectEdges(t, catalog, first, env.Live)
				expectNoRequests(t, catalog, env)
				env.Repair = true
				env.Publish(t)
				expectEdges(t, catalog, first, env.Live)

				env.Live, env.HoldDeletions = after.Release(), false
				env.Publish(t)
				if catalog.Catalog != openMetadata.name {
					want, _ := edgesOf(env.Live)
					tables, _ := catalog.Edges()
					sameSet(t, append(want, "p.d.table > p.d.assertion"), tables)
				}
				expectNoRequests(t, catalog, env)
			})
		})
	}
}

func TestAnUnreadableTableKeepsWhatWasPublished(t *testing.T) {
	project := emittest.Chain(3, 2)
	project.Catalog.Tables["p.d.t0"].Description = "Raw."
	eachCatalog(t, project, func(t *testing.T, catalog *openlineagetest.Server, env *emittest.Environment) {
		seen, blind := env.Live, emittest.Chain(3, 2)
		source, last := catalog.Table("p.d.t0"), catalog.Table("p.d.t3")
		blind.Catalog.Tables["p.d.t0"] = &schema.Table{Unreadable: true}
		env.Live = blind.Release()
		expectNoRequests(t, catalog, env)
		env.Repair = true
		env.Invoke(env.Live, dataform.Succeeded)
		env.Invoke(env.Live, dataform.Failed)
		if result := env.Publish(t); len(result.Recorded) != 2 {
			t.Errorf("got %+v", result)
		}
		expectEdges(t, catalog, seen)
		if !cmp.Equal(source, catalog.Table("p.d.t0")) || !cmp.Equal(last, catalog.Table("p.d.t3")) {
			t.Errorf("the tables are now %v and %v", catalog.Table("p.d.t0"), catalog.Table("p.d.t3"))
		}

		other := openlineagetest.Marquez() // which has nothing to keep
		env.Sink = mustNew(t, Config{URL: "https://other.example"}, other)
		env.Publish(t)
		expectEdges(t, other, env.Live)
	})
}

func TestOpenMetadataGetsItsEdgesOnceItHasTheTables(t *testing.T) {
	catalog := openlineagetest.OpenMetadata()
	env := connect(t, catalog, emittest.Chain(0, 1).Release())
	project := emittest.Chain(2, 1)
	project.Add(dataform.Table, "far", "SELECT c0 FROM p.d.t2", "t2").Target.Dataset = "new"
	env.Live = project.Release()
	result := env.Publish(t)
	expectEdges(t, catalog, emittest.Chain(2, 1).Release()) // whose tables it has created
	if len(result.Gaps) != 1 || result.Gaps[0].Reason != TableNotCatalogued || result.Revisit.IsZero() {
		t.Errorf("got %+v", result)
	}
	catalog.CrawlAll(env.Live.Lineage)
	env.Publish(t)
	expectEdges(t, catalog, env.Live)
	expectNoRequests(t, catalog, env)
}

// The samples are what the first version stored and sent for the shop, with a failed assertion and a run.
func TestUpgradeFromFormatVersion1(t *testing.T) {
	for _, catalog := range openlineagetest.All() {
		t.Run(catalog.Catalog, func(t *testing.T) {
			env, refused := connect(t, catalog, emittest.Shop().Release()), 0
			for _, line := range lines(t, "testdata/events-v1.jsonl") {
				body := strings.NewReader(line)
				request := httptest.NewRequestWithContext(t.Context(), http.MethodPost, catalog.Path, body)
				request.Header.Set("Content-Type", "application/json")
				reply := httptest.NewRecorder()
				if catalog.ServeHTTP(reply, request); reply.Code >= http.StatusBadRequest {
					refused++
				}
			}
			_, columns := catalog.Edges()
			wantRefused := map[string]int{dataHub.name: 19, openMetadata.name: 9}
			if refused != wantRefused[catalog.Catalog] || len(columns) > 0 {
				t.Errorf("of the old events it refused %d, and drew %v", refused, columns)
			}

			var err error
			if env.Checkpoint, err = os.ReadFile("testdata/checkpoint-v1.json"); err != nil {
				t.Fatal(err)
			}
			var jobs []string
			for _, change := range env.Publish(t).Changes {
				jobs = append(jobs, string(change.Verb)+" "+strings.TrimPrefix(change.Name, "p.eu.repo.prod.p.d."))
			}
			sameSet(t, []string{
				"update creates", "update graph", "update incremental", "update preparation", "update table",
				"update view",
				"update logs.writes.p.d.order_log", "update logs.writes.p.d.user_log", "update table.writes.p.d.audit",
			}, jobs)
			expectEdges(t, catalog, env.Live)
			expectNoRequests(t, catalog, env)
		})
	}
}

// readers returns a project in which n views each read one column of a wide table.
func readers(n, columns int) *emittest.Project {
	project := emittest.Chain(0, columns)
	for i := range n {
		project.Add(dataform.View, fmt.Sprint("v", i), fmt.Sprintf("SELECT c%d FROM p.d.t0", i%columns), "t0")
	}
	return project
}

func TestASourcesSchemaIsSentOnce(t *testing.T) {
	catalog := openlineagetest.Marquez()
	env := connect(t, catalog, readers(50, 500).Release())
	env.Invoke(env.Live, dataform.Succeeded)
	env.Publish(t)
	expectEdges(t, catalog, env.Live)
	requests, bytes := catalog.TakeTraffic()
	if bytes > 500*40+requests*2500 || len(catalog.Table("p.d.t0").Columns) != 500 {
		t.Errorf("%d bytes in %d requests", bytes, requests)
	}

	env.Live = readers(50, 501).Release()
	env.Publish(t)
	if requests, _ := catalog.TakeTraffic(); requests != 1 || len(catalog.Table("p.d.t0").Columns) != 501 {
		t.Errorf("a new column took %d requests", requests)
	}
}

// script returns a project with one operation that copies a table n times.
func script(n int) *emittest.Project {
	var sql strings.Builder
	for i := range n {
		fmt.Fprintf(&sql, "CREATE TABLE p.d.copy%d AS SELECT c0 FROM p.d.source%d;\n", i, i)
	}
	project := emittest.Chain(0, 1)
	project.Add(dataform.Operations, "script", sql.String())
	return project
}

func TestALongScriptCostsInProportion(t *testing.T) {
	var sizes []int
	for _, statements := range []int{100, 400} {
		catalog := openlineagetest.DataHub()
		env := connect(t, catalog, script(statements).Release())
		env.IncludeSQL = true
		env.Publish(t)
		expectEdges(t, catalog, env.Live)
		_, bytes := catalog.TakeTraffic()
		sizes = append(sizes, bytes)
	}
	if sizes[1] > 5*sizes[0] {
		t.Errorf("four times the statements took %d bytes, against %d", sizes[1], sizes[0])
	}
}

func TestGapsAreDocumented(t *testing.T) {
	lineagetest.CheckDocumented(t, "../../docs/gaps.md", Explanations)
}
