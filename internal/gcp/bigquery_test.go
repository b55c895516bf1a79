package gcp_test

import (
	"context"
	"fmt"
	"net"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/grpc/codes"

	"github.com/dflineage/dflineage/handlers"
	"github.com/dflineage/dflineage/internal/gcp"
	"github.com/dflineage/dflineage/internal/gcp/gcptest"
	"github.com/dflineage/dflineage/lineage/schema"
)

type tables = map[string]*schema.Table

var unreadable = &schema.Table{Unreadable: true}

func withColumn(name string) *schema.Table {
	return &schema.Table{Type: "TABLE", Location: "US", Fields: []schema.Field{{Name: name, Type: "INT64"}}}
}

func fill(t *testing.T, metadata handlers.Metadata, tableNames, routines []string) *schema.Catalog {
	t.Helper()
	catalog := &schema.Catalog{Tables: tables{}, Routines: map[string]*schema.Routine{}}
	is(t, metadata.Fill(t.Context(), catalog, tableNames, routines), nil)
	return catalog
}

// expectTables asks for the keys of want.
func expectTables(t *testing.T, metadata handlers.Metadata, want tables) {
	t.Helper()
	var names []string
	for name := range want {
		names = append(names, name)
	}
	equal(t, "tables", fill(t, metadata, names, nil).Tables, want)
}

func manyTables(n int, table *schema.Table) tables {
	many := tables{}
	for i := range n {
		many[fmt.Sprintf("p.d.t%04d", i)] = table
	}
	return many
}

func TestFillTellsMissingFromRefused(t *testing.T) {
	server := gcptest.New(t)
	users := &schema.Table{Type: "VIEW", Location: "EU", Description: "People", Fields: []schema.Field{
		{Name: "active", Type: "BOOL", Mode: "REQUIRED", Description: "Signed in lately"},
		{Name: "homes", Type: "STRUCT", Mode: schema.Repeated, Fields: []schema.Field{
			{Name: "lat", Type: "FLOAT64", PolicyTags: schema.NewPolicyTags([]string{policyTag})},
		}},
	}}
	want := tables{"p.d.users": users, "example.com:shop.d.étude 1?#%": withColumn("a")}
	server.BigQuery.SetTables(&schema.Catalog{Tables: want})
	server.BigQuery.SetDenied("p.d.salaries", true)
	want["p.d.salaries"], want["p.d.Users"], want["p.elsewhere.users"] = unreadable, nil, nil
	expectTables(t, server.Clients().BigQuery, want)
}

func TestFillDoesNotAskForImpossibleNames(t *testing.T) {
	server := gcptest.New(t)
	expectTables(t, server.Clients().BigQuery, tables{
		"t": nil, "d.t": nil, "p.d.a/b": nil, "p/x.d.t": nil, "p..t": nil,
	})
	equal(t, "requests", server.TakeRequests(), nil)
}

func TestFillGivesTheSpellingOfACaseInsensitiveDataset(t *testing.T) {
	server := gcptest.New(t)
	server.BigQuery.SetTable("p.Sales.Orders", withColumn("id"))
	server.BigQuery.IgnoreCase("p.Sales")
	respelled := withColumn("id")
	respelled.Name = "p.Sales.Orders"
	expectTables(t, server.Clients().BigQuery, tables{"p.sales.ORDERS": respelled, "p.Sales.Orders": withColumn("id")})
}

func TestWildcardTakesTheShardCreatedLast(t *testing.T) {
	server := gcptest.New(t)
	server.BigQuery.SetTables(&schema.Catalog{Tables: manyTables(450, withColumn("old"))})
	server.BigQuery.SetTable("p.d.t0300", withColumn("backfilled"))
	server.BigQuery.SetTable("p.d.t0_view", &schema.Table{Type: "VIEW"})
	server.BigQuery.SetTable("p.d.T0", withColumn("other_case"))
	server.BigQuery.SetDenied("p.closed", true)
	expectTables(t, server.Clients().BigQuery, tables{
		"p.d.t0*": withColumn("backfilled"), "p.d.t04*": withColumn("old"),
		"p.d.none_*": nil, "p.missing.*": nil, "p.closed.t*": unreadable,
	})
	equal(t, "requests", count(server.TakeRequests()), map[string]int{"tables.list": 3 + 1 + 1, "tables.get": 2})
}

func TestGrantOnASingleTableIsEnough(t *testing.T) {
	server := gcptest.New(t)
	want := manyTables(40, unreadable)
	for name := range want {
		server.BigQuery.SetDenied(name, name != "p.d.t0030")
	}
	want["p.d.t0030"] = withColumn("a")
	server.BigQuery.SetTable("p.d.t0030", withColumn("a"))
	expectTables(t, server.Clients().BigQuery, want)
	equal(t, "requests", count(server.TakeRequests()), map[string]int{"tables.get": 40})
}

func TestTablesNotBuiltYetCostOneListing(t *testing.T) {
	server := gcptest.New(t)
	want := manyTables(2000, nil)
	want["p.d.t1500"] = withColumn("a")
	server.BigQuery.SetTable("p.d.t1500", withColumn("a"))
	expectTables(t, server.Clients().BigQuery, want)
	equal(t, "requests", count(server.TakeRequests()), map[string]int{"tables.get": 8 + 1, "tables.list": 1})
}

func TestThrottlingIsNoRefusal(t *testing.T) {
	server := gcptest.New(t)
	server.BigQuery.SetTable("p.d.t", withColumn("a"))
	server.SetHook(failOn("tables.get", gcptest.Fault{Code: codes.ResourceExhausted}, 1, 2))
	expectTables(t, server.Clients().BigQuery, tables{"p.d.t": withColumn("a")})
}

// Left to itself, Google's client would retry each of these until the timeout.
func TestBigQueryClientAddsNoRetriesOfItsOwn(t *testing.T) {
	for _, fault := range []gcptest.Fault{{Code: codes.Unavailable}, {Code: codes.ResourceExhausted}} {
		synctest.Test(t, func(t *testing.T) {
			server := gcptest.NewInMemory(t)
			server.SetHook(failOn("tables.get", fault))
			expectTables(t, server.Clients(defaults).BigQuery, tables{"p.d.t": unreadable})
			equal(t, "attempts", len(server.TakeRequests()), 5)
		})
	}
	synctest.Test(t, func(t *testing.T) {
		config, dials := gcp.DefaultConfig(), 0
		config.Endpoints.BigQuery = "http://localhost:1"
		clients := gcp.NewWithDialer(config, func(context.Context, string) (net.Conn, error) {
			dials++
			return nil, syscall.ECONNREFUSED
		})
		expectTables(t, clients.BigQuery, tables{"p.d.t": unreadable})
		equal(t, "refused connections", dials, 5)
	})
}

func TestOutageIsGivenUpOn(t *testing.T) {
	server := gcptest.New(t)
	server.SetHook(failOn("tables.get", gcptest.Fault{Code: codes.Internal}))
	expectTables(t, server.Clients().BigQuery, manyTables(2000, unreadable))
	if n := len(server.TakeRequests()); n > 2*16*5 {
		t.Errorf("sent %d requests, want at most two rounds", n)
	}
}

func TestFillFailsWhenItCannotTry(t *testing.T) {
	server := gcptest.New(t)
	metadata, catalog := server.Clients().BigQuery, &schema.Catalog{Tables: tables{}}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	is(t, metadata.Fill(ended, catalog, []string{"p.d.t"}, nil), context.Canceled)

	server.SetHook(failOn("tables.get", gcptest.Fault{Code: codes.Unauthenticated}))
	if err := metadata.Fill(t.Context(), catalog, []string{"p.d.t"}, nil); err == nil {
		t.Error("expired credentials passed for an unreadable table")
	}
}

func TestFillRunsAtItsRateLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := gcptest.NewInMemory(t)
		want := manyTables(400, withColumn("a"))
		server.BigQuery.SetTables(&schema.Catalog{Tables: want})
		server.SetHook(failOn("tables.get", gcptest.Fault{Latency: 100 * time.Millisecond}))
		start := time.Now()
		expectTables(t, server.Clients(defaults).BigQuery, want)
		equal(t, "fake time for 400 tables at 80 a second", time.Since(start).Round(time.Second), 5*time.Second)
	})
}
