package blindatatest

import (
	"cmp"
	"crypto/sha256"
	"maps"
	"slices"
	"strings"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/googlesql"
	"github.com/dflineage/dflineage/lineage/schema"
)

// analyzeStatement gives a pending statement its status, and creates its flows if the bucket says so.
func (s *Server) analyzeStatement(r *record) {
	statement := r.row()
	bucket := s.store.byUUID[statement.Text("bucket")].row()
	parsed, err := parse(statement.Text("text"), len(bucket.Rows("preProcessingRules")) > 0)
	if err != nil {
		s.amend(r, Row{"status": failed, "errorMessage": err.Error() + " in: " + statement.Text("text")})
		return
	}
	switch parsed.(type) {
	case *googlesql.CreateTable, *googlesql.Insert, *googlesql.Update, *googlesql.Merge,
		*googlesql.Delete, *googlesql.QueryStmt:
	default:
		s.amend(r, Row{"status": noLineage})
		return
	}

	a := &analysis{store: s.store, systems: bucket.Rows("systems")}
	links := a.links(r.context + statement.Text("text"))
	if bucket.Text("dataFlowStrategy") != "FIELD" {
		links = nil
	}
	digest := sha256.Sum256(encode(links))
	result := term("result", bucket.UUID()+string(digest[:]))
	status := confirmed
	switch {
	case len(links) > 0 && s.options.IgnoreRepeats && s.store.first(Statements, result) != nil:
		s.amend(r, Row{"status": repeated})
		return
	case a.incomplete:
		status = partial
	case len(links) == 0, s.options.NeverConfirm:
		status = analyzed
	}
	r.result = result
	s.amend(r, Row{"status": status})
	for _, l := range links {
		s.saveWith(Flows, Row{
			"uuid": s.store.newUUID(), "name": l.From.Name + " to " + l.To.Name, "scope": nil, modified: s.date(),
			"fromSystem": reference(l.From.System), "toSystem": reference(l.To.System),
			"fromPhysicalEntity": reference(l.From.Entity), "toPhysicalEntity": reference(l.To.Entity),
			"fromPhysicalField": reference(l.From.Field), "toPhysicalField": reference(l.To.Field),
		}, unseen{statement: r.uuid})
	}
}

// column is a catalogued field: its name, and the uuids that place it.
type column struct{ Name, System, Entity, Field string }

type link struct{ From, To column }

// analysis is the lineage of one statement, as far as the bucket's Systems can show it.
type analysis struct {
	store   *store
	systems []Row

	// columns holds the fields of each table, by its name in the SQL and theirs in lower case.
	columns    map[string]map[string]column
	incomplete bool
}

func (a *analysis) links(sql string) []link {
	const unnamed = "unnamed"
	graph := &dataform.Graph{DefaultProject: unnamed, Actions: []*dataform.Action{{
		Kind:    dataform.Operations,
		Target:  dataform.Target{Project: unnamed, Dataset: unnamed, Name: unnamed},
		Queries: []string{sql},
	}}}
	catalog := &schema.Catalog{Tables: map[string]*schema.Table{}, Routines: map[string]*schema.Routine{}}
	a.columns = map[string]map[string]column{}
	result, _ := lineage.AnalyzeFetching(graph, catalog, func(tables, routines []string) error {
		for _, name := range tables {
			catalog.Tables[name] = a.lookUp(name)
		}
		for _, name := range routines {
			catalog.Routines[name] = nil
		}
		return nil
	})

	for _, name := range slices.Concat(result.Actions[0].Reads, result.Actions[0].Writes) {
		if _, asked := catalog.Tables[name]; !asked {
			a.lookUp(name)
		}
		a.incomplete = a.incomplete || len(a.columns[name]) == 0
	}
	a.incomplete = a.incomplete || len(result.Gaps) > 0
	links := map[link]bool{}
	for _, flow := range result.ColumnFlows {
		from, known := a.find(flow.From)
		if to, alsoKnown := a.find(flow.To); known && alsoKnown && from != to {
			links[link{from, to}] = true
		}
	}
	return slices.SortedFunc(maps.Keys(links), func(a, b link) int {
		return cmp.Or(cmp.Compare(a.To.Field, b.To.Field), cmp.Compare(a.From.Field, b.From.Field))
	})
}

// find returns the outermost catalogued field of a path, as the parser does not see into records.
func (a *analysis) find(c lineage.Column) (column, bool) {
	parts := strings.Split(strings.ToLower(c.Column), ".")
	for i := range parts {
		if found, ok := a.columns[c.Table][strings.Join(parts[:i+1], ".")]; ok {
			return found, true
		}
	}
	// The rules take pseudo-columns out.
	pseudo := []string{"_table_suffix", "_partitiontime", "_partitiondate", "_file_name"}
	a.incomplete = a.incomplete || !slices.Contains(pseudo, parts[0])
	return column{}, false
}

// lookUp reads a table's fields from the catalog. Those without a position are not seen.
func (a *analysis) lookUp(name string) *schema.Table {
	entity := a.entity(name)
	if entity == nil {
		return nil
	}
	var fields []Row
	for _, r := range a.store.find(Fields, pointsTo(entity.UUID())) {
		if field := r.row(); field["ordinalPosition"] != nil {
			fields = append(fields, field)
		}
	}
	if fields == nil {
		return nil
	}
	slices.SortStableFunc(fields, func(a, b Row) int {
		first, _ := a["ordinalPosition"].(float64)
		second, _ := b["ordinalPosition"].(float64)
		return cmp.Compare(first, second)
	})
	table := &schema.Table{}
	a.columns[name] = map[string]column{}
	for _, field := range fields {
		path := field.Text("name")
		a.columns[name][strings.ToLower(path)] = column{path, entity.Text("system"), entity.UUID(), field.UUID()}
		f := place(&table.Fields, path)
		kind, isArray := strings.CutPrefix(field.Text("type"), "ARRAY<")
		if isArray {
			f.Mode = schema.Repeated
		}
		f.Type, _, _ = strings.Cut(strings.TrimRight(kind, ">"), "<")
	}
	return table
}

// entity finds a table by dataset and name alone, in the first System that has one.
func (a *analysis) entity(name string) Row {
	_, dataset, table := schema.SplitName(name)
	for _, system := range a.systems {
		if r := a.store.first(Entities, entityKey(Row{"system": system, "schema": dataset, "name": table})); r != nil {
			return r.row()
		}
	}
	return nil
}

// place returns the field at a dotted path, adding it and its records as needed.
func place(fields *[]schema.Field, path string) *schema.Field {
	name, rest, nested := strings.Cut(path, ".")
	i := slices.IndexFunc(*fields, func(f schema.Field) bool { return f.Name == name })
	if i < 0 {
		i, *fields = len(*fields), append(*fields, schema.Field{Name: name})
	}
	if nested {
		return place(&(*fields)[i].Fields, rest)
	}
	return &(*fields)[i]
}
