package explorer

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/schema"
)

// project builds a snapshot. Columns are written TABLE:COLUMN.
type project struct{ lineage.Snapshot }

func (p *project) table(kind dataform.Kind, name string, columns ...schema.Field) *lineage.Table {
	source := &dataform.Action{Script: dataform.Script{Query: "SELECT 'secret of " + name + "'"}}
	_, _, short := schema.SplitName(name)
	p.Actions = append(p.Actions, lineage.Action{ID: name, Kind: kind, File: short + ".sqlx", Source: source})
	if kind != dataform.Declaration {
		p.Actions[len(p.Actions)-1].Writes = []string{name}
	}
	p.Tables = append(p.Tables, lineage.Table{Name: name, Action: name, Columns: columns})
	return &p.Tables[len(p.Tables)-1]
}

func (p *project) reads(from, to string) {
	flow := lineage.TableFlow{From: from, To: to, Origin: lineage.FromGraph, Action: to}
	if !slices.Contains(p.TableFlows[max(len(p.TableFlows)-4, 0):], flow) {
		p.TableFlows = append(p.TableFlows, flow)
	}
}

func (p *project) flow(from, to string, kind lineage.FlowKind) {
	f := lineage.ColumnFlow{From: columnNamed(from), To: columnNamed(to), Kind: kind}
	f.Action = f.To.Table
	p.reads(f.From.Table, f.To.Table)
	p.ColumnFlows = append(p.ColumnFlows, f)
}

func columnNamed(name string) lineage.Column {
	i := strings.LastIndexByte(name, ':')
	return lineage.Column{Table: name[:i], Column: name[i+1:]}
}

func fields(names ...string) []schema.Field {
	var out []schema.Field
	for _, name := range names {
		out = append(out, schema.Field{Name: name, Type: "STRING"})
	}
	return out
}

func numbered(prefix string, n int) []string {
	names := make([]string, n)
	for i := range names {
		names[i] = fmt.Sprint(prefix, i)
	}
	return names
}

func analyzed(t testing.TB, graphFile string, catalog *schema.Catalog) *lineage.Snapshot {
	t.Helper()
	text, err := os.ReadFile(graphFile)
	if err != nil {
		t.Fatal(err)
	}
	graph, err := dataform.ParseGraph(text)
	if err != nil {
		t.Fatal(err)
	}
	return &lineage.Snapshot{Result: *lineage.Analyze(graph, catalog)}
}

// example is the bundled example in the environment prod or staging.
func example(t testing.TB, name string, withSchemas bool) *lineage.Snapshot {
	t.Helper()
	const dir = "../../examples/ecommerce-demo/"
	catalog, err := schema.ReadDir(os.DirFS(dir + "schemas"))
	if err != nil {
		t.Fatal(err)
	}
	if !withSchemas {
		catalog = nil
	}
	s := analyzed(t, dir+"compiled/"+name+".json", catalog)
	s.Environment = dataform.Environment{
		Repository: dataform.Repository{Project: "acme-shop", Location: "us", Name: "shop"}, Name: name,
	}
	return s
}

// shop is users and orders -> customers -> regions -> report, with orders -> audit beside it.
func shop() *lineage.Snapshot {
	var p project
	p.Environment = dataform.Environment{
		Repository: dataform.Repository{Project: "p", Location: "eu", Name: "shop"}, Name: "prod",
	}
	address := schema.Field{Name: "address", Type: "STRUCT", Fields: fields("street", "town")}
	p.table(dataform.Declaration, "p.raw.users", append(fields("id", "active"), address)...)
	p.table(dataform.Declaration, "p.raw.orders", fields("total")...)
	p.table(dataform.Table, "p.mart.customers",
		fields("id", "town", "spent")...).Description = "One row for each buyer."
	p.table(dataform.View, "p.mart.regions", fields("region")...)
	p.table(dataform.View, "p.mart.report", fields("region")...)
	p.table(dataform.Table, "p.mart.audit", fields("total")...)
	p.flow("p.raw.users:id", "p.mart.customers:id", lineage.ExactCopy)
	p.flow("p.raw.users:address.town", "p.mart.customers:town", lineage.ExactCopy)
	p.flow("p.raw.orders:total", "p.mart.customers:spent", lineage.Other)
	p.flow("p.mart.customers:town", "p.mart.regions:region", lineage.Other)
	p.flow("p.mart.regions:region", "p.mart.report:region", lineage.ExactCopy)
	p.flow("p.raw.orders:total", "p.mart.audit:total", lineage.ExactCopy)
	p.Actions[2].Unresolved = []lineage.Column{columnNamed("p.mart.customers:spent"), columnNamed("p.mart.customers:*")}
	p.RowFlows = []lineage.RowFlow{{
		From: columnNamed("p.raw.users:active"), To: lineage.Column{Table: "p.mart.customers"},
		Kind: lineage.Filter, Action: "p.mart.customers",
	}}
	p.Gaps = []lineage.Gap{
		{Reason: lineage.OrderingOnlyDependency, Action: "p.mart.customers", Detail: "p.mart.audit is not read"},
	}
	run := func(day int, state dataform.State) lineage.Run {
		start := time.Date(2026, time.March, day, 23, 30, 0, 0, time.UTC)
		return lineage.Run{
			Invocation: fmt.Sprint(start.Unix()), State: state, Start: start, End: start.Add(42 * time.Second),
		}
	}
	p.Runs = map[string][]lineage.Run{
		"p.mart.customers": {run(9, dataform.Failed), run(2, dataform.Succeeded)},
		"p.mart.regions":   {run(2, dataform.Succeeded)},
		"p.mart.report":    {{Invocation: "1773100000-a", State: dataform.Cancelled}, run(1, dataform.Succeeded)},
	}
	return &p.Snapshot
}

// large has tables of 26 columns, each with a name of its own, and 30 column flows into each.
func large(actions int) *lineage.Snapshot {
	var p project
	table := func(i int) string { return fmt.Sprintf("acme-analytics.layer_%d.model_%d", i/200, i) }
	column := func(i, j int) string { return fmt.Sprintf("%s:order_margin_%d_%d", table(i), i, j%26) }
	for i := range actions {
		p.table(dataform.Table, table(i), fields(numbered(fmt.Sprintf("order_margin_%d_", i), 26)...)...)
		for j := range min(i, 1) * 30 {
			p.flow(column(i*(j%3+1)/4, j*7), column(i, j), lineage.Other)
		}
	}
	return &p.Snapshot
}
