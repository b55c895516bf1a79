package join_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/dflineage/dflineage/internal/benchmark/synthetic"
	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/join"
	"github.com/dflineage/dflineage/lineage/lineagetest"
	"github.com/dflineage/dflineage/lineage/lint"
	"github.com/dflineage/dflineage/lineage/schema"
)

// A repository is the lines that [lineagetest.Analyze] takes. Repositories are named a, b and so on.
type repository []string

func nameOf(i int) string { return string(rune('a' + i)) }

func joinGraphs(repositories ...repository) *lineage.Result {
	var graphs []join.Graph
	var catalog *schema.Catalog
	for i, lines := range slices.Backward(repositories) {
		var graph *dataform.Graph
		graph, catalog = lineagetest.Analyze(lines...).Inputs() // the first one's schemas count
		graphs = slices.Insert(graphs, 0, join.Graph{Name: nameOf(i), Graph: graph})
	}
	return lineage.Analyze(join.Graphs(graphs...), catalog)
}

func stored(t *testing.T, result *lineage.Result) *lineage.Snapshot {
	t.Helper()
	return &lineage.Snapshot{Result: *lineagetest.Stored(t, result)}
}

func joinSnapshots(t *testing.T, repositories ...repository) *lineage.Result {
	t.Helper()
	var members []join.Snapshot
	for i, lines := range repositories {
		members = append(members, join.Snapshot{Name: nameOf(i), Snapshot: stored(t, lineagetest.Analyze(lines...))})
	}
	return &join.Snapshots(members...).Result
}

// facts returns what both joins must agree on, in order.
func facts(result *lineage.Result) (lines []string) {
	add := func(parts ...any) { lines = append(lines, fmt.Sprintln(parts...)) }
	for _, a := range result.Actions {
		add("action", a.ID, a.Kind, a.Repository, a.File, a.Unresolved)
	}
	for _, t := range result.Tables {
		add("table", t.Name, t.Action, t.Partial)
		for path := range schema.Walk(t.Columns) {
			add("column", t.Name, path)
		}
	}
	for _, f := range result.TableFlows {
		add("table flow", f.From, f.To, f.Action)
	}
	for _, f := range result.ColumnFlows {
		add("flow", f.From, f.To, f.Kind, f.Action)
	}
	for _, g := range result.Gaps {
		add("gap", g.Reason, g.Action)
	}
	slices.Sort(lines)
	return lines
}

var core = repository{
	"schema raw: id, email, address.town, address.zip",
	"declaration raw: ",
	"table users raw: SELECT * FROM d.raw",
}

func TestBothJoinsAgree(t *testing.T) {
	for name, c := range map[string]struct {
		others []repository
		want   string
	}{
		"a star": {
			[]repository{{"declaration users: ", "view v users: SELECT * FROM d.users"}},
			"flow p.d.users:address.zip p.d.v:address.zip EXACT_COPY p.d.v",
		},
		"EXCEPT, REPLACE and a CTE": {
			[]repository{{"view v: WITH u AS (SELECT * EXCEPT (email) FROM d.users) " +
				"SELECT * REPLACE (id + 1 AS id), 1 AS one FROM u"}},
			"flow p.d.users:id p.d.v:id OTHER p.d.v",
		},
		"stars through three repositories and back": {
			[]repository{
				{"view v: SELECT * FROM d.users", "view x: SELECT * EXCEPT (id) FROM d.w"},
				{"view w: SELECT v.* FROM d.v AS v LEFT JOIN d.users AS u ON v.id = u.id"},
			},
			"flow p.d.w:email p.d.x:email EXACT_COPY p.d.x",
		},
		"records": {
			[]repository{{"view v: SELECT address AS home, TO_JSON_STRING(address) AS j, " +
				"address.*, EMAIL AS e FROM d.users"}},
			"flow p.d.users:address.town p.d.v:home.town EXACT_COPY p.d.v",
		},
		"a disabled copy": {
			[]repository{{"disabled table users: SELECT 1 AS x"}},
			"action p.d.users table a a/users.sqlx []",
		},
		"the same code twice": {
			[]repository{core},
			"action p.d.users table a a/users.sqlx []",
		},
		"a table that is built twice": {
			[]repository{{"table users: SELECT 1 AS x"}},
			"gap TABLE_BUILT_TWICE p.d.users@b",
		},
		"operations of one name": {
			[]repository{{"operations setup: SELECT 1"}, {"operations setup: SELECT 2"}},
			"action p.d.setup@c operations c c/setup.sqlx []",
		},
	} {
		t.Run(name, func(t *testing.T) {
			all := append([]repository{core}, c.others...)
			exact := facts(joinGraphs(all...))
			if !slices.Contains(exact, c.want+"\n") {
				t.Errorf("no %q in\n%s", c.want, exact)
			}
			if diff := cmp.Diff(exact, facts(joinSnapshots(t, all...))); diff != "" {
				t.Errorf("(-graphs +snapshots):\n%s", diff)
			}
		})
	}
}

func hasGap(result *lineage.Result, reason lineage.Reason) bool {
	return slices.ContainsFunc(result.Gaps, func(g lineage.Gap) bool { return g.Reason == reason })
}

func TestWhatSnapshotsCannotSettleStaysAGap(t *testing.T) {
	union := joinSnapshots(t, core, repository{"view v: SELECT * FROM d.users UNION ALL SELECT * FROM d.other"})
	if !hasGap(union, lineage.ColumnsUnavailable) {
		t.Errorf("a union of stars has no gap: %s", facts(union))
	}
	beside := joinSnapshots(t, core, repository{"view v: SELECT u.*, o.* FROM d.users AS u, d.other AS o"})
	if !slices.Contains(facts(beside), "table p.d.v p.d.v true\n") {
		t.Errorf("the columns of other are forgotten: %s", facts(beside))
	}
	stale := joinSnapshots(t, core, repository{"schema users: id", "view v: SELECT * FROM d.users"})
	if !hasGap(stale, lineage.SchemaOutOfStep) {
		t.Errorf("an old schema has no gap: %s", facts(stale))
	}
}

func TestEachGraphKeepsItsDefaults(t *testing.T) {
	first := lineagetest.Graph(lineagetest.Action(dataform.Table, "t", "SELECT 1 AS x"))
	second := lineagetest.Graph(
		lineagetest.Action(dataform.Table, "q.d.u", "SELECT t.*, o.y FROM p.d.t AS t, d.t AS o"))
	second.DefaultProject, second.DefaultLocation = "q", "EU"
	joined := join.Graphs(join.Graph{Name: "a", Graph: first}, join.Graph{Name: "b", Graph: second})
	result := lineage.Analyze(joined, nil)
	if got := result.Actions[1].Reads; !slices.Equal(got, []string{"p.d.t", "q.d.t"}) {
		t.Errorf("it reads %v", got)
	}
	if a, b := result.Tables[0], result.Tables[2]; a.Location != "US" || b.Location != "EU" {
		t.Errorf("got %+v and %+v", a, b)
	}
	if first.Actions[0].File != "t.sqlx" {
		t.Error("the join changed its input")
	}
}

func TestOnlyAReadWithinARepositoryNeedsARef(t *testing.T) {
	result := joinGraphs(core, repository{
		"declaration users: ",
		"view declared users: SELECT * FROM d.users",
		"view undeclared: SELECT * FROM d.users",
		"view careless: SELECT * FROM d.declared",
	})
	var got []string
	for _, f := range lint.Check(result) {
		got = append(got, fmt.Sprint(f.Rule, " ", f.Position.File))
	}
	if want := []string{"MISSING_REF b/careless.sqlx"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestASplitProjectKeepsItsFlows(t *testing.T) {
	project := synthetic.Generate(200, 7)
	var graphs []join.Graph
	var snapshots []join.Snapshot
	for i, part := range project.Split(5) {
		graphs = append(graphs, join.Graph{Name: nameOf(i), Graph: part.Graph()})
		alone := lineage.Analyze(part.Graph(), part.Warehouse())
		snapshots = append(snapshots, join.Snapshot{Name: nameOf(i), Snapshot: stored(t, alone)})
	}
	var want []string
	for flow := range project.Flows() {
		want = append(want, flow.From+" "+flow.To)
	}
	slices.Sort(want)
	for name, result := range map[string]*lineage.Result{
		"graphs":    lineage.Analyze(join.Graphs(graphs...), project.Sources()),
		"snapshots": &join.Snapshots(snapshots...).Result,
	} {
		var got []string
		for _, flow := range result.ColumnFlows {
			got = append(got, flow.From.String()+" "+flow.To.String())
		}
		if slices.Sort(got); !slices.Equal(got, want) || len(result.Gaps) > 0 {
			t.Errorf("%s: %d flows of %d, gaps %v", name, len(got), len(want), result.Gaps)
		}
	}
}
