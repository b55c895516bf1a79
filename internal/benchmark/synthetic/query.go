package synthetic

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/dflineage/dflineage/lineage/dataform"
)

var words = strings.Fields(
	"order user item store region price margin status channel session refund stock carrier plan device")

// generator makes tables, each of which may read those before it.
type generator struct {
	*rand.Rand
	tables []*table
	// reads are the tables of the query under way.
	reads []*table
	named int
}

func pick[T any](g *generator, among []T) T { return among[g.IntN(len(among))] }

func (g *generator) newName() string {
	g.named++
	return fmt.Sprintf("%s_%s_%x", pick(g, words), pick(g, words), g.named)
}

// sample returns id, label and at most so many of the other columns.
func (g *generator) sample(columns []column, most int) []column {
	columns = slices.Clone(columns)
	others := columns[2:]
	g.Shuffle(len(others), func(i, j int) { others[i], others[j] = others[j], others[i] })
	return columns[:2+min(most, len(others))]
}

func (g *generator) source(target dataform.Target) *table {
	columns := []column{{name: "id", typ: number}, {name: "label", typ: text}}
	for range 20 {
		columns = append(columns, column{name: g.newName(), typ: pick(g, []*columnType{number, text})})
	}
	columns = append(columns, column{name: g.newName(), typ: parameters})
	return &table{target: target, kind: dataform.Table, columns: columns}
}

// read picks a table, four times in five among the latest, which makes the project deep as well as wide.
func (g *generator) read() relation {
	among := g.tables
	if g.IntN(5) > 0 {
		among = among[max(0, len(among)-300):]
	}
	t := pick(g, among)
	if !slices.Contains(g.reads, t) {
		g.reads = append(g.reads, t)
	}
	return t.relation()
}

// step writes one CTE over the last, and returns its columns too.
type step func(from relation) (string, []column)

func (g *generator) model(target dataform.Target) *table {
	g.reads = nil
	steps := []step{g.project, g.deduplicate, g.join, g.join, g.aggregate, g.pack, g.unpack, g.union}
	from, next := g.read(), steps[0]
	ctes := make([]string, 1+g.IntN(6))
	for i := range ctes {
		sql, columns := next(from)
		from, next = relation{fmt.Sprint("step_", i), columns}, pick(g, steps)
		ctes[i] = from.name + " AS (\n  " + sql + "\n)"
	}
	return &table{
		target: target, columns: from.columns, reads: g.reads,
		kind:  pick(g, []dataform.Kind{dataform.Table, dataform.Table, dataform.View}),
		query: "\n\nWITH " + strings.Join(ctes, ",\n") + "\nSELECT * FROM " + from.name + "\n",
	}
}

// expressions are written over two numbers, N and M, and two texts, S and T.
var expressions = []struct {
	sql string
	typ *columnType
	// operands are those whose values reach the result.
	operands string
}{
	{"COALESCE($N, $M, 0)", number, "NM"},
	{"$N * 100 - ABS($M)", number, "NM"},
	{"SAFE_CAST(TRIM($S) AS INT64)", number, "S"},
	{"CONCAT(LOWER($S), '-', CAST($N AS STRING))", text, "SN"},
	{"REGEXP_REPLACE($S, r'[^a-z]+', '')", text, "S"},
	{"CASE WHEN $N > 10 THEN $S WHEN $N IS NULL THEN 'none' ELSE $T END", text, "NST"},
	{"SUM($N) OVER (PARTITION BY $S ORDER BY $M)", number, "N"},
}

// expression returns a select item that computes a new scalar.
func (g *generator) expression(from relation) (string, column) {
	e, numbers, texts := pick(g, expressions), from.of(number), from.of(text)
	sql, operands := e.sql, []column(nil)
	for i, among := range [][]column{numbers, numbers, texts, texts} {
		letter, c := "NMST"[i:i+1], pick(g, among)
		sql = strings.ReplaceAll(sql, "$"+letter, c.name)
		if strings.Contains(e.operands, letter) {
			operands = append(operands, c)
		}
	}
	c := computed(g.newName(), e.typ, operands...)
	return sql + " AS " + c.name, c
}

func (g *generator) project(from relation) (string, []column) {
	columns := g.sample(from.columns, 22)
	items := names(columns)
	for range 4 {
		sql, c := g.expression(from)
		items, columns = append(items, sql), append(columns, c)
	}
	return fmt.Sprintf("SELECT\n    %s\n  FROM %s\n  WHERE label != 'test' -- drop test rows",
		strings.Join(items, ",\n    "), from.name), columns
}

func (g *generator) deduplicate(from relation) (string, []column) {
	dropped := pick(g, from.columns[2:]).name
	item, added := g.expression(from)
	sql := fmt.Sprintf("SELECT * EXCEPT (%s), %s\n  FROM %s\n  WHERE id > 0\n", dropped, item, from.name) +
		"  QUALIFY ROW_NUMBER() OVER (PARTITION BY id ORDER BY label DESC) = 1"
	return sql, append(from.where(func(c column) bool { return c.name != dropped }), added)
}

func (g *generator) join(from relation) (string, []column) {
	other := g.read()
	added, items := g.sample(other.columns, 3)[1:], []string{"l.*"}
	for i, c := range added {
		added[i] = c.renamed(g.newName())
		items = append(items, "r."+c.name+" AS "+added[i].name)
	}
	return fmt.Sprintf("SELECT %s\n  FROM %s AS l\n  LEFT JOIN %s AS r ON l.id = r.id",
		strings.Join(items, ", "), from.name, other.name), from.with(added...)
}

func (g *generator) aggregate(from relation) (string, []column) {
	functions := map[*columnType]string{number: "SUM", text: "MAX", record: "ANY_VALUE", parameters: "ANY_VALUE"}
	columns, items := slices.Clone(from.columns[:2]), []string{"id, label"}
	for _, c := range g.sample(from.columns, 12)[1:] {
		name := g.newName()
		columns = append(columns, c.renamed(name))
		items = append(items, functions[c.typ]+"("+c.name+") AS "+name)
	}
	return fmt.Sprintf("SELECT %s\n  FROM %s\n  GROUP BY 1, 2", strings.Join(items, ",\n    "), from.name), columns
}

func (g *generator) pack(from relation) (string, []column) {
	amount, tag := pick(g, from.of(number)), pick(g, from.of(text))
	c := column{g.newName(), record, [][]string{amount.origin(""), tag.origin("")}}
	return fmt.Sprintf("SELECT *, STRUCT(%s AS amount, %s AS tag) AS %s\n  FROM %s",
		amount.name, tag.name, c.name, from.name), from.with(c)
}

func (g *generator) unpack(from relation) (string, []column) {
	nested := from.where(func(c column) bool { return !c.isScalar() })
	if len(nested) == 0 {
		return g.pack(from)
	}
	whole := pick(g, nested)
	sql, leaf := whole.name+".amount", ".amount"
	if whole.typ == parameters {
		sql, leaf = "(SELECT value.num FROM UNNEST("+whole.name+") WHERE key = 'step')", ".value.num"
	}
	c := column{g.newName(), number, [][]string{whole.origin(leaf)}}
	return fmt.Sprintf("SELECT *, %s AS %s\n  FROM %s", sql, c.name, from.name), from.with(c)
}

func (g *generator) union(from relation) (string, []column) {
	columns := g.sample(from.where(column.isScalar), 14)
	if len(columns) < 3 {
		return g.project(from)
	}
	other, items := g.read(), make([]string, len(columns))
	for i, left := range columns {
		right := pick(g, other.of(left.typ))
		columns[i], items[i] = computed(left.name, left.typ, left, right), right.name+" AS "+left.name
	}
	return fmt.Sprintf("SELECT %s FROM %s\n  UNION ALL\n  SELECT %s FROM %s",
		strings.Join(names(columns), ", "), from.name, strings.Join(items, ", "), other.name), columns
}
