package lineage

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/resolve"
	"github.com/dflineage/dflineage/lineage/schema"
)

var tableTypes = map[dataform.Kind]string{
	dataform.Table:            "TABLE",
	dataform.IncrementalTable: "TABLE",
	dataform.DataPreparation:  "TABLE",
	dataform.View:             "VIEW",
	dataform.Assertion:        "VIEW",
	dataform.MaterializedView: "MATERIALIZED_VIEW",
	dataform.PropertyGraph:    "PROPERTY_GRAPH",
}

// tableNames returns the set of tables that the graph builds, declares, reads or writes.
func (p *project) tableNames() map[string]bool {
	names := make(map[string]bool, len(p.nodes))
	called := map[string]bool{}
	for _, n := range p.nodes {
		for _, name := range n.routinesAsked {
			called[name] = true
		}
	}
	for _, n := range p.nodes {
		// Routines are sometimes declared too, so that ref() can name them.
		if n.hasOutput() || n.Kind == dataform.Declaration && !called[n.ID] && !resolve.IsMetadata(n.ID) {
			names[p.canonical(n.ID)] = true
		}
		for _, name := range slices.Concat(n.Reads, n.Writes) {
			names[name] = true
		}
	}
	return names
}

// describeTables lists the tables, with every column that a flow ends at.
func (p *project) describeTables(result *Result, names []string) {
	result.Tables = make([]Table, len(names))
	open := openTables{}
	for i, name := range names {
		known := p.table(name)
		result.Tables[i] = p.describeTable(known)
		if isOpen(known) {
			open[name] = newOpenTable(&result.Tables[i])
		}
	}
	if len(open) > 0 {
		open.listAll(result)
	}
	for i := range result.Tables {
		p.annotateColumns(&result.Tables[i])
	}
}

func (p *project) describeTable(known *resolve.Table) Table {
	stored := cmp.Or(p.catalog.Tables[p.schemaSource(known.Name)], &schema.Table{})
	t := Table{
		Name:        known.Name,
		Type:        cmp.Or(known.Type, stored.Type),
		Location:    stored.Location,
		Description: stored.Description,
		Columns:     known.Fields,
		Partial:     known.MayHave != nil && len(stored.Fields) == 0,
		Unreadable:  stored.Unreadable,
	}
	builder := p.builders[t.Name]
	if builder == nil && !known.OnlyAltered {
		builder = p.built[t.Name].by // it creates the table in a procedure, say
	}
	if builder != nil {
		t.Action = builder.ID
		t.Location = cmp.Or(t.Location, builder.Source.Member.DefaultLocation, p.graph.DefaultLocation)
	}
	if n := p.byID[t.Name]; n != nil {
		t.Action, t.Type, t.Description = n.ID, cmp.Or(tableTypes[n.Kind], t.Type), cmp.Or(n.Description, t.Description)
	}
	return t
}

// isOpen reports whether SQL can name a column of the table that is not listed.
func isOpen(t *resolve.Table) bool { return t.MayHave != nil || hasPartial(t.Fields) }

func hasPartial(fields []schema.Field) bool {
	return slices.ContainsFunc(fields, func(f schema.Field) bool { return f.Partial || hasPartial(f.Fields) })
}

// openTables are the tables whose columns are learned from the SQL that names them.
type openTables map[string]*openTable

type openTable struct {
	*Table
	// positions holds each column's place among its siblings, by its path in lower case.
	positions map[string]int
	// spellings remembers what [openTables.list] made of each column, as most are the end of several flows.
	spellings map[string]string
}

func newOpenTable(t *Table) *openTable {
	t.Columns = schema.Clone(t.Columns)
	open := &openTable{t, map[string]int{}, map[string]string{}}
	open.index("", t.Columns)
	return open
}

func (t *openTable) index(prefix string, fields []schema.Field) {
	for i, f := range fields {
		path := prefix + "." + strings.ToLower(f.Name)
		t.positions[path] = i
		t.index(path, f.Fields)
	}
}

// listAll lists the columns that SQL names, and then those that are only inferred.
func (tables openTables) listAll(result *Result) {
	listFlows := func(inferred bool) {
		for i := range result.ColumnFlows {
			if f := &result.ColumnFlows[i]; f.Inferred == inferred {
				tables.list(&f.From, inferred)
				tables.list(&f.To, inferred)
			}
		}
	}
	listFlows(false)
	for i := range result.RowFlows {
		tables.list(&result.RowFlows[i].From, false)
		tables.list(&result.RowFlows[i].To, false)
	}
	for _, action := range result.Actions {
		for i := range action.Checks {
			tables.list(&action.Checks[i], false)
		}
	}
	listFlows(true)
}

// list adds a column to its table if need be, and gives it the spelling that is listed there.
func (tables openTables) list(c *Column, inferred bool) {
	t := tables[c.Table]
	if t == nil || c.Column == "" || schema.IsPseudoColumn(c.Column) {
		return
	}
	if spelled, known := t.spellings[c.Column]; known {
		c.Column = spelled
		return
	}
	names := strings.Split(c.Column, ".")
	fields, path := &t.Columns, ""
	for i, name := range names {
		path += "." + strings.ToLower(name)
		at, listed := t.positions[path]
		if !listed || at >= len(*fields) { // a quoted name with a dot in it has the path of another
			at = len(*fields)
			*fields = append(*fields, schema.Field{Name: name, Partial: true, Inferred: inferred})
			t.positions[path] = at
		}
		names[i], fields = (*fields)[at].Name, &(*fields)[at].Fields
	}
	spelled := strings.Join(names, ".")
	t.spellings[c.Column], c.Column = spelled, spelled
}
