// Package trace follows lineage from a table, column or nested field.
//
// A walk is breadth-first and takes each link once, so its cost and its result are
// linear however many routes a graph has. Flows are only sorted by table up front:
// a table's columns are indexed when a walk first enters it.
package trace

import (
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/schema"
)

// Graph is the joined lineage of some results. It is not safe for concurrent use.
type Graph struct {
	results []*lineage.Result
	tables  map[string]*table
	// names is the keys of tables, sorted, but for the ids of actions that only read.
	names []string
	// spareFields is how many more fields a walk may infer. See [Graph.narrow].
	spareFields int
	// walks counts the walks so far, and so numbers the current one.
	walks int
}

// sides holds something for each direction.
type sides[T any] struct{ upstream, downstream T }

func (s *sides[T]) toward(d Direction) *T {
	if d == Upstream {
		return &s.upstream
	}
	return &s.downstream
}

type table struct {
	// node is the table as a whole, with its table flows. In a trace of columns it stands for the rows.
	node
	descriptions []*lineage.Table
	columnFlows  sides[[]*lineage.ColumnFlow]
	rowFlows     sides[[]*lineage.RowFlow]
	// readers are the checks and uses of its columns.
	readers []reader
	// wildcard leads up from a pattern to its shards, and down from a shard to its patterns.
	wildcard sides[[]*table]
	// columns is nil until it is needed. It is keyed by path in lower case.
	columns map[string]*node
}

type reader struct {
	column string
	link
}

// node is a table, a column or a nested field.
type node struct {
	asset  lineage.Column
	table  *table
	parent *node
	fields []*node
	// open says that it may have fields which are not listed.
	open  bool
	links sides[[]link]
	progress
}

// link is a flow as one of its ends sees it.
type link struct {
	far    lineage.Column
	kind   Kind
	action string
	// keepsFields says that each field of a record leads to the same field of far.
	keepsFields bool
}

// New joins results by table name.
func New(results ...*lineage.Result) *Graph {
	g := &Graph{results: results, tables: map[string]*table{}, spareFields: maxInferredFields}
	for _, result := range results {
		g.add(result)
	}
	g.names = slices.Sorted(maps.Keys(g.tables))
	g.matchWildcards()
	for _, result := range results {
		g.addReaders(result)
	}
	return g
}

func (g *Graph) add(result *lineage.Result) {
	for i := range result.Tables {
		t := g.table(result.Tables[i].Name)
		t.descriptions = append(t.descriptions, &result.Tables[i])
	}
	for _, action := range result.Actions {
		for _, name := range action.Writes {
			g.table(name)
		}
	}
	for _, f := range result.TableFlows {
		from, to := g.table(f.From), g.table(f.To)
		from.links.downstream = append(from.links.downstream, link{far: to.asset, kind: TableFlow, action: f.Action})
		to.links.upstream = append(to.links.upstream, link{far: from.asset, kind: TableFlow, action: f.Action})
	}
	for i := range result.ColumnFlows {
		f := &result.ColumnFlows[i]
		from, to := g.table(f.From.Table), g.table(f.To.Table)
		from.columnFlows.downstream = append(from.columnFlows.downstream, f)
		to.columnFlows.upstream = append(to.columnFlows.upstream, f)
	}
	for i := range result.RowFlows {
		f := &result.RowFlows[i]
		from, to := g.table(f.From.Table), g.table(f.To.Table)
		from.rowFlows.downstream = append(from.rowFlows.downstream, f)
		to.rowFlows.upstream = append(to.rowFlows.upstream, f)
	}
}

// addReaders links tables and columns to the actions that read them and give no flow from them.
func (g *Graph) addReaders(result *lineage.Result) {
	for read := range Reads(result) {
		t, l := g.table(read.Table), link{far: lineage.Column{Table: read.Action}, kind: read.Kind, action: read.Action}
		if read.Column.Column == "" {
			t.links.downstream = append(t.links.downstream, l)
		} else {
			t.readers = append(t.readers, reader{read.Column.Column, l})
		}
	}
}

// Read is a link of the kind [Check] or [Use], from a table or column to an action.
type Read struct {
	lineage.Column
	Kind   Kind
	Action string
}

// Reads yields what the actions read and give no flow from.
func Reads(result *lineage.Result) iter.Seq[Read] {
	return func(yield func(Read) bool) {
		type source struct{ table, action string }
		flows := make(map[source]bool, len(result.TableFlows))
		for _, f := range result.TableFlows {
			flows[source{f.From, f.Action}] = true
		}
		for i := range result.Actions {
			action, kind := &result.Actions[i], Use
			if action.Kind == dataform.Assertion {
				kind = Check
			}
			read := slices.Concat(action.Checks, action.Names)
			for _, name := range action.Reads {
				if !flows[source{name, action.ID}] && !slices.Contains(action.Writes, name) {
					read = append(read, lineage.Column{Table: name})
				}
			}
			for _, c := range read {
				if !yield(Read{c, kind, action.ID}) {
					return
				}
			}
		}
	}
}

func (g *Graph) table(name string) *table {
	t := g.tables[name]
	if t == nil {
		t = &table{}
		t.node = node{asset: lineage.Column{Table: name}, table: t}
		g.tables[name] = t
	}
	return t
}

// matchWildcards joins each pattern to the shards that some action writes.
func (g *Graph) matchWildcards() {
	shards := lineage.Shards(g.results...)
	for _, name := range slices.Sorted(maps.Keys(shards)) {
		for _, match := range shards[name] {
			pattern, shard := g.tables[name], g.tables[match]
			pattern.wildcard.upstream = append(pattern.wildcard.upstream, shard)
			shard.wildcard.downstream = append(shard.wildcard.downstream, pattern)
		}
	}
}

// node returns the node of an asset, which it adds if need be.
func (g *Graph) node(asset lineage.Column) *node {
	t := g.table(asset.Table)
	if asset.Column == "" {
		return &t.node
	}
	return t.column(asset.Column)
}

// known returns the column at a path, or nil.
func (t *table) known(path string) *node {
	if t.columns == nil {
		t.indexColumns()
	}
	return t.columns[strings.ToLower(path)]
}

// column returns the column at a path, which it adds if need be.
func (t *table) column(path string) *node {
	if n := t.known(path); n != nil {
		return n
	}
	parent := t.columns[AllColumns]
	if dot := strings.LastIndexByte(path, '.'); dot > 0 {
		parent = t.column(path[:dot])
		path = parent.asset.Column + path[dot:]
	}
	n := &node{asset: lineage.Column{Table: t.asset.Table, Column: path}, table: t, parent: parent, open: true}
	t.columns[strings.ToLower(path)], parent.fields = n, append(parent.fields, n)
	return n
}

func (t *table) indexColumns() {
	all := &node{asset: lineage.Column{Table: t.asset.Table, Column: AllColumns}, table: t, open: true}
	t.columns = map[string]*node{AllColumns: all}
	for _, description := range t.descriptions {
		all.open = all.open && description.Partial
		for path, field := range schema.Walk(description.Columns) {
			n := t.column(path)
			n.open = n.open && field.Partial
		}
	}
	for _, f := range t.columnFlows.upstream {
		n := t.column(f.To.Column)
		n.links.upstream = append(n.links.upstream, link{f.From, Kind(f.Kind), f.Action, f.KeepsFields()})
	}
	for _, f := range t.columnFlows.downstream {
		n := t.column(f.From.Column)
		n.links.downstream = append(n.links.downstream, link{f.To, Kind(f.Kind), f.Action, f.KeepsFields()})
	}
	for _, f := range t.rowFlows.downstream {
		n := t.column(f.From.Column)
		n.links.downstream = append(n.links.downstream, link{far: f.To, kind: Kind(f.Kind), action: f.Action})
	}
	for _, f := range t.rowFlows.upstream {
		if f.To.Column != "" {
			n := t.column(f.To.Column)
			n.links.upstream = append(n.links.upstream, link{far: f.From, kind: Kind(f.Kind), action: f.Action})
		}
	}
	for _, r := range t.readers {
		n := t.column(r.column)
		n.links.downstream = append(n.links.downstream, r.link)
	}
}

func (n *node) isTable() bool { return n.asset.Column == "" }

// holds reports whether other is n or lies inside it.
func (n *node) holds(other *node) bool {
	if n.isTable() {
		return other.table == n.table
	}
	for other != nil && other != n {
		other = other.parent
	}
	return other == n
}

// maxInferredFields ends the one walk that has no end: round a cycle that copies a record into its own field.
const maxInferredFields = 20_000

// narrow returns the part of a copy that corresponds to field, where whole is what was copied.
// Without it, a record with no known schema would mix all of its fields together.
func (g *Graph) narrow(duplicate, whole, field *node) *node {
	const maxNesting = 15 // BigQuery's
	path := duplicate.asset.Column + field.asset.Column[len(whole.asset.Column):]
	if n := duplicate.table.known(path); n != nil {
		return n
	}
	if !duplicate.open || g.spareFields == 0 || strings.Count(path, ".") > maxNesting {
		return duplicate
	}
	g.spareFields--
	return duplicate.table.column(path)
}
