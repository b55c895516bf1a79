package lineage_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/googlesql"
	"github.com/dflineage/dflineage/lineage/schema"
)

// generator writes random queries over tables that all have the columns a, b and s.x.
// Its choices of shape come from one source of randomness, so that two generators with
// the same seed and different styles write the same query in different words.
type generator struct {
	*rand.Rand
	style
	tables  []string
	aliases int
}

type style struct {
	alias string
	// recase, if set, chooses the case of each letter in names and keywords.
	recase *rand.Rand
	// wrap, if set, chooses which subqueries go through a CTE.
	wrap *rand.Rand
}

const generatedColumns = "a INT64, b INT64, s STRUCT<x INT64>"

func seeded(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0)) }

func (g *generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g *generator) fresh() string {
	g.aliases++
	return fmt.Sprint(g.alias, g.aliases)
}

func (g *generator) source(depth int) string {
	if depth == 0 || g.IntN(4) == 0 {
		return "`" + g.pick(g.tables...) + "`"
	}
	query := g.query(depth - 1)
	if g.wrap != nil && g.wrap.IntN(2) == 0 {
		query = "WITH wrapped AS (" + query + ") SELECT * FROM wrapped"
	}
	return "(" + query + ")"
}

func (g *generator) expr(table string) string {
	x, y := table+"."+g.pick("a", "b", "s.x"), table+"."+g.pick("a", "b", "s.x")
	return g.pick(x, x+" + "+y, "IF("+x+" > 0, "+y+", NULL)", "SUM("+x+") OVER (PARTITION BY "+y+")",
		"COALESCE("+table+".s, STRUCT("+x+")).x")
}

func (g *generator) query(depth int) string {
	l, r := g.fresh(), g.fresh()
	from := g.source(depth) + " AS " + l
	switch g.IntN(7) {
	case 0:
		return fmt.Sprintf("SELECT * REPLACE (%s AS b) FROM %s WHERE %s.a > 0", g.expr(l), from, l)
	case 1:
		return fmt.Sprintf("SELECT a, %s AS b, %s.s FROM %s %s JOIN %s AS %s USING (a)",
			g.expr(r), l, from, g.pick("LEFT", "RIGHT", "FULL"), g.source(depth), r)
	case 2:
		return fmt.Sprintf("SELECT * FROM %s %s SELECT b, a, s FROM %s",
			from, g.pick("UNION ALL", "UNION ALL BY NAME", "EXCEPT DISTINCT"), g.source(depth))
	case 3:
		return fmt.Sprintf("SELECT b AS a, MAX(a) AS b, ANY_VALUE(s) AS s FROM %s GROUP BY 1", from)
	case 4:
		return fmt.Sprintf("SELECT a, (SELECT MAX(b) FROM %s AS %s WHERE %[2]s.a = %s.b) AS b, s FROM %s",
			g.source(depth), r, l, from)
	case 5:
		return fmt.Sprintf("FROM %s |> SET a = %s |> RENAME b AS %s |> SELECT a, %[3]s AS b, s", from, g.expr(l), r)
	}
	return fmt.Sprintf("SELECT %s AS a, %s AS b, STRUCT(%s AS x) AS s FROM %s, UNNEST([%s.b]) AS %[2]s",
		g.expr(l), r, g.expr(l), from, l)
}

var tableOrLetter = regexp.MustCompile("`[^`]*`|[a-zA-Z]")

func (g *generator) text() string {
	sql := g.query(3)
	if g.recase == nil {
		return sql
	}
	return tableOrLetter.ReplaceAllStringFunc(sql, func(s string) string {
		if len(s) > 1 {
			return s
		}
		return [...]func(string) string{strings.ToLower, strings.ToUpper}[g.recase.IntN(2)](s)
	})
}

func allFlows(r *lineage.Result) []string {
	flows := slices.Concat(tableFlows(r), gaps(r),
		lines(r.ColumnFlows, func(f lineage.ColumnFlow) string { return fmt.Sprint(show(f.To), show(f.From), f.Kind) }),
		lines(r.RowFlows, func(f lineage.RowFlow) string { return fmt.Sprint(show(f.From), f.Kind) }))
	slices.Sort(flows)
	return flows
}

func TestTheWordingOfAQueryChangesNoFlow(t *testing.T) {
	catalog := tables(t, "t: "+generatedColumns, "u: "+generatedColumns)
	analyze := func(seed uint64, s style) (string, *lineage.Result) {
		sql := (&generator{Rand: seeded(seed), style: s, tables: []string{"p.d.t", "p.d.u"}}).text()
		return sql, lineage.Analyze(graphOf(table("out", sql)), catalog)
	}
	for seed := range uint64(200) {
		sql, plain := analyze(seed, style{alias: "t"})
		if len(plain.Gaps) > 0 || len(plain.ColumnFlows) < 3 {
			t.Fatalf("seed %d: %s\ngives %v and gaps %v", seed, sql, columnFlows(plain), plain.Gaps)
		}
		for _, s := range []style{{alias: "other_"}, {alias: "t", recase: seeded(seed)},
			{alias: "t", wrap: seeded(seed)}} {
			reworded, got := analyze(seed, s)
			wantLines(t, fmt.Sprintf("seed %d: %s\nas %s\n", seed, sql, reworded), allFlows(got), allFlows(plain)...)
		}
	}
}

func TestWrappingACasesQueryInACTEChangesNoFlow(t *testing.T) {
	createAs := regexp.MustCompile(`(?s)^(CREATE TABLE \S+ AS)\s(.*)`)
	wrapped := 0
	for _, c := range loadCases(t) {
		for _, stmt := range googlesql.Parse(c.sql) {
			span := stmt.Extent()
			if create, ok := stmt.(*googlesql.CreateTable); ok && create.Query != nil {
				text := createAs.ReplaceAllString(c.sql[span.Start:span.End],
					"$1 WITH wrapped AS ($2) SELECT * FROM wrapped")
				t.Run(c.name, func(t *testing.T) { c.check(t, c.sql[:span.Start]+text+c.sql[span.End:]) })
				wrapped++
			}
		}
	}
	if wrapped == 0 {
		t.Error("no case has a query to wrap")
	}
}

// generatedProject has models that read earlier ones without declaring it, so the order has to be found.
func generatedProject(t testing.TB, seed uint64, models int) (*dataform.Graph, *schema.Catalog) {
	g := &generator{Rand: seeded(seed), style: style{alias: "t"}, tables: []string{"p.d.t"}}
	graph := graphOf()
	for range models {
		name := fmt.Sprint("m", g.Uint32())
		graph.Actions = append(graph.Actions, table(name, g.text()))
		g.tables = append(g.tables, fullName(name))
	}
	return graph, tables(t, "t: "+generatedColumns)
}

func TestTheResultDependsOnNeitherOrderNorParallelism(t *testing.T) {
	graph, catalog := generatedProject(t, 1, 150)
	first := lineage.Analyze(graph, catalog)
	wantLines(t, "gaps", gaps(first))
	want := encode(t, &lineage.Snapshot{Result: *first})

	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, workers := range []int{1, 8} {
		runtime.GOMAXPROCS(workers)
		seeded(uint64(workers)).Shuffle(len(graph.Actions), func(i, j int) {
			graph.Actions[i], graph.Actions[j] = graph.Actions[j], graph.Actions[i]
		})
		if got := encode(t, &lineage.Snapshot{Result: *lineage.Analyze(graph, catalog)}); !bytes.Equal(got, want) {
			t.Errorf("%d workers on a shuffled graph give another result", workers)
		}
	}
}

// Without schemas a record may stand for its leaves, and a JSON column may seem to have fields.
func TestNoFlowOfACaseContradictsItsSchemas(t *testing.T) {
	overlap := func(a, b lineage.Column) bool {
		x, y := show(a)+".", show(b)+"."
		return strings.HasPrefix(x, y) || strings.HasPrefix(y, x)
	}
	for _, c := range loadCases(t) {
		// A declared name is presumed to win over a column that is not known, and in these cases it does not.
		shadows := strings.Contains(c.name, "column wins over") || strings.Contains(c.name, " hide")
		if len(c.gaps) > 0 || shadows {
			continue
		}
		known := c.analyze(c.sql).ColumnFlows
		for _, f := range lineage.Analyze(graphOf(operation("the_case", c.sql)), nil).ColumnFlows {
			agrees := func(k lineage.ColumnFlow) bool { return overlap(f.From, k.From) && overlap(f.To, k.To) }
			if !slices.ContainsFunc(known, agrees) {
				t.Errorf("%s: only without schemas, %s <- %s", c.name, f.To, f.From)
			}
		}
	}
}
