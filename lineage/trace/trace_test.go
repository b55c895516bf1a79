package trace_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/lineagetest"
	"github.com/dflineage/dflineage/lineage/schema"
	"github.com/dflineage/dflineage/lineage/trace"
)

var (
	up   = trace.Options{Direction: trace.Upstream}
	down = trace.Options{Direction: trace.Downstream}
)

func depth(o trace.Options, n int) trace.Options { o.Depth = n; return o }
func exact(o trace.Options) trace.Options        { o.ExactOnly = true; return o }
func rows(o trace.Options) trace.Options         { o.Rows = true; return o }

func graphOf(lines ...string) *trace.Graph { return trace.New(lineagetest.Analyze(lines...)) }

func find(t *testing.T, g *trace.Graph, name string) lineage.Column {
	t.Helper()
	asset, err := g.Find(name)
	if err != nil {
		t.Fatal(err)
	}
	return asset
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if d := cmp.Diff(want, got); d != "" {
		t.Errorf("-want +got:\n%s", d)
	}
}

// reached returns each asset with its depth.
func reached(tr *trace.Trace) string {
	var words []string
	for _, asset := range tr.Assets() {
		words = append(words, fmt.Sprint(strings.TrimPrefix(asset.String(), "p.d."), "@", asset.Depth))
	}
	return strings.Join(words, " ")
}

type query struct {
	root    string
	options trace.Options
	want    string
}

// check takes a root of the form "A to B" for a path.
func check(t *testing.T, project []string, queries ...query) {
	t.Helper()
	for _, q := range queries {
		g := graphOf(project...)
		root, goal, isPath := strings.Cut(q.root, " to ")
		tr := g.Trace(find(t, g, root), q.options)
		if isPath {
			tr = g.Path(find(t, g, root), find(t, g, goal), q.options)
		}
		if got := reached(tr); got != q.want {
			t.Errorf("%s %+v\n got %s\nwant %s", q.root, q.options, got, q.want)
		}
	}
}

var shop = []string{
	"schema src: id, x, ok, r.a, r.b",
	"table a: SELECT id, x, r FROM d.src WHERE ok > 0",
	"table b: SELECT x AS y, x + id AS sum, r.a FROM d.a",
	"table c: SELECT b.y, a.r.b FROM d.a, d.b WHERE sum > 0",
	"table e: SELECT 1 AS one FROM d.c",
}

func TestTablesAndColumns(t *testing.T) {
	check(t, shop,
		query{"src", down, "a@1 b@2 c@2 e@3"},
		query{"e", depth(up, 2), "c@1 a@2 b@2"},
		query{"c:Y", up, "b:y@1 a:x@2 src:x@3"},
		query{"src:x", down, "a:x@1 b:y@2 b:sum@2 c:y@3"},
		query{"src:x", exact(down), "a:x@1 b:y@2 c:y@3"},
		query{"src:r", down, "a:r.a@1 a:r.b@1 b:a@2 c:b@2"},
		query{"src:R.b", down, "a:r.b@1 c:b@2"},
		query{"b:*", depth(up, 1), "a:x@1 a:id@1 a:r.a@1"},
		query{"b", exact(depth(up, 1)), "a:x@1 a:r.a@1"},
	)
}

func TestRowFlows(t *testing.T) {
	check(t, shop,
		query{"src:ok", down, ""},
		query{"src:ok", rows(down), "a@1 b@2 c@2 e@3"},
		query{"c:b", rows(depth(up, 2)), "a:r.b@1 b:sum@1 src:r.b@2 src:ok@2 a:id@2 a:x@2"},
		query{"a", rows(up), "src@1"},
	)
	g := graphOf(shop...)
	last := g.Trace(find(t, g, "a"), rows(up)).Links()[1]
	equal(t, fmt.Sprint(last.From, last.To, last.Kind), "p.d.src:ok p.d.aFILTER")
}

func TestPaths(t *testing.T) {
	check(t, shop,
		query{"src to b", down, "a@1 b@2"},
		query{"c to a", up, "a@1 b@1"},
		query{"src:x to c:y", down, "a:x@1 b:y@2 c:y@3"},
		query{"src:r to c", down, "a:r.b@1 c:b@2"},
		query{"src to b:sum", down, "a:id@1 a:x@1 b:sum@2"},
		query{"c:b to src:r", up, "a:r.b@1 src:r.b@2"},
		query{"c:y to src:ok", rows(up), "b:y@1 a@1 b:sum@1 a:x@2 src:ok@2 a:id@2"},
		query{"src:id to c:y", down, ""},
		query{"src to src", down, ""},
	)
	check(t, []string{"table a: SELECT 1 AS x, 2 AS y", "operations o: UPDATE d.a SET y = x WHERE TRUE"},
		query{"a to a:y", down, "a:y@1"},
		query{"a:x to a", down, "a:y@1"},
	)
}

func TestCycles(t *testing.T) {
	check(t, []string{"operations one: INSERT d.a (x) SELECT x FROM d.b",
		"operations two: INSERT d.b (x) SELECT x FROM d.a"},
		query{"a", down, "b@1"},
		query{"a:x", up, "b:x@1"},
	)
	loop := []string{"table b: SELECT x FROM d.a", "table c: SELECT x FROM d.b", "table e: SELECT x FROM d.c"}
	check(t, append(loop, "operations back: INSERT d.b (x) SELECT x FROM d.e"), query{"a to b", down, "b@1"})
	// Each time round, the field lies deeper.
	g := graphOf("operations o: INSERT d.a (r) SELECT r.j FROM d.b; INSERT d.a (r) SELECT r.k FROM d.b",
		"operations q: INSERT d.b (r) SELECT r FROM d.a")
	if n := len(g.Trace(find(t, g, "a:r.x"), up).Steps); n < 4 || n > 100_000 {
		t.Errorf("%d steps", n)
	}
}

func TestRecordsWithNoSchema(t *testing.T) {
	check(t, []string{
		"view a: SELECT r FROM d.ext",
		"view b: SELECT r AS s, TO_JSON_STRING(r) AS text FROM d.a",
		"view c: SELECT s.x, s.y FROM d.b",
	},
		query{"c:x", up, "b:s.x@1 a:r.x@2 ext:r.x@3"},
		query{"ext:r.y", down, "a:r.y@1 b:s.y@2 b:text@2 c:y@3"},
		query{"ext:r", down, "a:r@1 b:s@2 b:text@2 c:x@3 c:y@3"},
		query{"ext:r to c:y", down, "a:r@1 b:s@2 c:y@3"},
		query{"b:s", up, "a:r@1 ext:r@2"},
	)
}

func TestFieldsStayApartThroughFunctionsThatPassThemOn(t *testing.T) {
	project := []string{
		"view a: SELECT IF(ok, r, NULL) AS r, ARRAY_AGG(r) AS list, d.unknown(r) AS u FROM d.ext",
		"view c: SELECT r.x, r.y, u.z, (SELECT MAX(e.y) FROM a.list e) AS top FROM d.a",
	}
	check(t, project,
		query{"ext:r.x", down, "a:r.x@1 a:list.x@1 a:u@1 c:x@2 c@2 c:z@2"}, // c unnests the whole list
		query{"ext:ok", down, "a:r@1 c:x@2 c:y@2"},
		query{"c:y", up, "a:r.y@1 ext:ok@2 ext:r.y@2"},
		query{"c:z", up, "a:u.z@1 ext:r@2"},
	)

	// A function that takes the whole record says nothing of one field.
	g := graphOf(project...)
	link := g.Trace(find(t, g, "c:z"), up).Links()[1]
	equal(t, link.From.String()+" "+link.To.String(), "p.d.ext:r p.d.a:u")
}

func TestShardsLeadToWildcards(t *testing.T) {
	check(t, []string{
		"schema src: x",
		"table events_1: SELECT x FROM d.src",
		"view events_0: SELECT x FROM d.src",
		"table events_all: SELECT x FROM `d.events_*`",
		"table every: SELECT x FROM `d.events_*`",
		"table events_copy every: SELECT x FROM d.every",
		"table total: SELECT x, _TABLE_SUFFIX AS day FROM `d.events_*`",
	},
		query{"events_1", down, "events_*@1 events_all@2 every@2 total@2 events_copy@3"},
		query{"total:x", exact(up), "events_*:x@1 events_1:x@2 src:x@3"},
		query{"every", up, "events_*@1 events_1@2 src@3"},
		query{"events_all", up, "events_*@1 events_1@2 src@3"},
		query{"total:day", up, "events_*:_TABLE_SUFFIX@1"},
	)
}

func TestGraphsJoin(t *testing.T) {
	core := lineagetest.Analyze("table a: SELECT x AS Total FROM d.src")
	g := trace.New(core, lineagetest.Analyze("table b: SELECT total FROM d.a"), core)
	tr := g.Trace(find(t, g, "b:total"), up)
	equal(t, reached(tr), "a:Total@1 src:x@2")
	equal(t, tr.Steps[1].Actions, []string{"p.d.a"})
	equal(t, len(tr.Steps), 2)
}

// diamonds has 2^n routes from t0 to its last table.
func diamonds(n int) []string {
	lines := []string{"table t0: SELECT 1 AS x"}
	for i := range n {
		lines = append(lines,
			fmt.Sprintf("table l%d t%[1]d: SELECT x FROM d.t%[1]d", i),
			fmt.Sprintf("table r%d t%[1]d: SELECT x FROM d.t%[1]d", i),
			fmt.Sprintf("table t%d l%d r%[2]d: SELECT l.x + r.x AS x FROM d.l%[2]d l, d.r%[2]d r", i+1, i))
	}
	return lines
}

func TestDiamondsStayLinear(t *testing.T) {
	g := graphOf(diamonds(100)...)
	equal(t, len(g.Trace(find(t, g, "t0:x"), down).Steps), 400)
	equal(t, len(g.Path(find(t, g, "t100"), find(t, g, "t50"), up).Steps), 200)
	assets, more := g.Reach(find(t, g, "t0"), down, 3)
	equal(t, fmt.Sprint(assets, more), "[p.d.l0 p.d.r0 p.d.t1] true")
}

func TestGaps(t *testing.T) {
	g := graphOf("view a: SELECT *, 1 AS one FROM d.ext", "view b: SELECT one, x FROM d.a",
		"view c: SELECT * FROM d.far")
	gaps := func(name string, o trace.Options) (actions []string) {
		for _, gap := range g.Trace(find(t, g, name), o).Gaps() {
			actions = append(actions, gap.Action)
		}
		return actions
	}
	equal(t, gaps("b:x", up), nil)
	equal(t, gaps("a:unnamed", up), []string{"p.d.a"})
	equal(t, gaps("ext:anything", down), []string{"p.d.a"})
	equal(t, gaps("b:one", up), nil)
	equal(t, gaps("b", up), nil)
}

func TestFind(t *testing.T) {
	g := graphOf(
		"schema users: id, Address.town", "view customers: SELECT id, Address FROM d.users",
		"view orders: SELECT total FROM `example.com:shop.d.sales`", "view old.orders: SELECT 1 AS one",
	)
	for name, want := range map[string]string{
		"p.d.users":                      "p.d.users",
		"`p.d.users`:ADDRESS.Town":       "p.d.users:Address.town",
		"p:d.users:id":                   "p.d.users:id",
		"old.orders":                     "p.old.orders",
		"example.com:shop.d.sales":       "example.com:shop.d.sales",
		"example.com:shop.d.sales:total": "example.com:shop.d.sales:total",
		"sales:unheard_of":               "example.com:shop.d.sales:unheard_of",
		"orders:one":                     `2 tables are named "orders"; did you mean p.d.orders:one or p.old.orders:one?`,
		"p.d.custmers:id":                `no table is named "p.d.custmers"; did you mean p.d.customers:id?`,
		"p.x.Users":                      `no table is named "p.x.Users"; did you mean p.d.users?`,
		"users.address.town":             `no table is named "users.address.town"; did you mean p.d.users:address.town?`,
		"users:town":                     `p.d.users has no column "town"; did you mean p.d.users:Address.town?`,
		"users:addrex":                   `p.d.users has no column "addrex"; did you mean p.d.users:Address?`,
		"users:zzzzzz":                   `p.d.users has no column "zzzzzz"; it has id, Address`,
		"zzzzzz":                         `no table is named "zzzzzz"`,
		"":                               `no table is named ""`,
		"sales:totl": `the schema of example.com:shop.d.sales is not known, and no SQL names a column "totl" of it; ` +
			"did you mean example.com:shop.d.sales:total?",
	} {
		asset, err := g.Find(name)
		got := asset.String()
		if err != nil {
			got = err.Error()
		}
		equal(t, got, want)
	}
}

func TestSplit(t *testing.T) {
	for name, column := range map[string]string{
		"p.d.t": "", "p.d.t:a.b": "a.b", "example.com:shop.d.t": "", "example.com:shop.d.t:a": "a",
		"gcs:bucket.a.b": "",
	} {
		equal(t, trace.Split(name).Column, column)
	}
}

func BenchmarkTrace(b *testing.B) {
	result := lineagetest.Analyze(diamonds(1500)...)
	for b.Loop() {
		trace.New(result).Trace(lineage.Column{Table: "p.d.t0", Column: "x"}, down)
	}
}

var ranking = append(shop[:len(shop):len(shop)],
	"table n: SELECT COUNT(*) AS total, 1 AS one FROM d.a",
	"table w: SELECT y, RANK() OVER (ORDER BY sum) AS nth FROM d.b",
	"assertion q: SELECT 1 AS bad FROM d.w WHERE nth < 1")

func TestWhatDecidesAColumnIsFollowedByDefault(t *testing.T) {
	check(t, ranking,
		query{"w:nth", up, "b:sum@1 a:id@2 a:x@2 src:id@3 src:x@3"},
		query{"w:nth", exact(up), ""},
		query{"b:sum", down, "w:nth@1 q@2"},
		query{"b:sum", exact(rows(down)), "c@1 w:nth@1 e@2"},
		query{"w", down, "q@1"},
		query{"n:total", up, ""},
		query{"n:total", rows(up), "a@1 src:ok@2"},
	)
}

func TestTheDirectionsAgreeUnderEveryFilter(t *testing.T) {
	result := lineagetest.Analyze(ranking...)
	g := trace.New(result)
	var columns []lineage.Column
	for _, table := range result.Tables {
		for path, field := range schema.Walk(table.Columns) {
			if len(field.Fields) == 0 {
				columns = append(columns, lineage.Column{Table: table.Name, Column: path})
			}
		}
	}
	reaches := func(from lineage.Column, o trace.Options, ends ...lineage.Column) bool {
		return slices.ContainsFunc(g.Trace(from, o).Links(), func(s trace.Step) bool {
			return !s.Kind.EndsAtAction() && slices.Contains(ends, s.Far())
		})
	}
	for _, o := range []trace.Options{up, exact(up), rows(up), exact(rows(up))} {
		back := o
		back.Direction = trace.Downstream
		for _, a := range columns {
			for _, b := range columns {
				if got, want := reaches(b, o, a), reaches(a, back, b, lineage.Column{Table: b.Table}); got != want {
					t.Errorf("%+v: %s is upstream of %s: %t; the other way round: %t", o, a, b, got, want)
				}
			}
		}
	}
}
