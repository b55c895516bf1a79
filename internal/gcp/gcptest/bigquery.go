package gcptest

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"

	bq "google.golang.org/api/bigquery/v2"

	"github.com/dflineage/dflineage/lineage/schema"
)

// tablesPerPage is below what clients ask for.
const tablesPerPage = 200

// BigQuery holds the metadata of tables and routines. Names are project.dataset.name,
// and each method creates the dataset that it names.
type BigQuery struct {
	mu       sync.Mutex
	datasets map[string]*dataset
	denied   map[string]bool
	clock    int64
}

type dataset struct {
	caseInsensitive bool
	tables          map[string]*bq.Table
	routines        map[string]*bq.Routine
}

func newBigQuery() *BigQuery {
	return &BigQuery{datasets: map[string]*dataset{}, denied: map[string]bool{}}
}

// SetTable creates or replaces a table, which is then the newest. Nil drops it.
func (b *BigQuery) SetTable(name string, table *schema.Table) {
	project, datasetID, id := schema.SplitName(name)
	b.change(project+"."+datasetID, func(d *dataset) {
		if table == nil {
			delete(d.tables, id)
			return
		}
		b.clock++
		d.tables[id] = &bq.Table{
			Id:             project + ":" + datasetID + "." + id,
			TableReference: &bq.TableReference{ProjectId: project, DatasetId: datasetID, TableId: id},
			Type:           cmp.Or(table.Type, "TABLE"),
			Location:       cmp.Or(table.Location, "US"),
			Description:    table.Description,
			CreationTime:   b.clock,
			Schema:         &bq.TableSchema{Fields: each(table.Fields, fieldMessage)},
		}
	})
}

// SetTables creates the tables of a catalog, in the order of their names.
func (b *BigQuery) SetTables(catalog *schema.Catalog) {
	for _, name := range slices.Sorted(maps.Keys(catalog.Tables)) {
		b.SetTable(name, catalog.Tables[name])
	}
}

// SetRoutine creates or replaces a routine.
func (b *BigQuery) SetRoutine(name string, routine *bq.Routine) {
	project, datasetID, id := schema.SplitName(name)
	b.change(project+"."+datasetID, func(d *dataset) { d.routines[id] = routine })
}

// IgnoreCase makes project.dataset case-insensitive.
func (b *BigQuery) IgnoreCase(name string) {
	b.change(name, func(d *dataset) { d.caseInsensitive = true })
}

// SetDenied refuses, or again allows, a dataset or one table, whether or not it exists.
func (b *BigQuery) SetDenied(name string, denied bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.denied[name] = denied
}

func (b *BigQuery) change(name string, change func(*dataset)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.datasets[name] == nil {
		b.datasets[name] = &dataset{tables: map[string]*bq.Table{}, routines: map[string]*bq.Routine{}}
	}
	change(b.datasets[name])
}

// fieldMessage uses the legacy type names, as the API does.
func fieldMessage(f schema.Field) *bq.TableFieldSchema {
	legacy := map[string]string{"INT64": "INTEGER", "FLOAT64": "FLOAT", "BOOL": "BOOLEAN", "STRUCT": "RECORD"}
	m := &bq.TableFieldSchema{
		Name: f.Name, Type: cmp.Or(legacy[f.Type], f.Type), Mode: cmp.Or(f.Mode, "NULLABLE"),
		Description: f.Description, Fields: each(f.Fields, fieldMessage),
	}
	if f.PolicyTags != nil {
		m.PolicyTags = &bq.TableFieldSchemaPolicyTags{Names: f.PolicyTags.Names}
	}
	return m
}

func (b *BigQuery) getTable(w http.ResponseWriter, r *http.Request) {
	if r.FormValue("view") != "BASIC" {
		writeError(w, http.StatusBadRequest, "invalid", "the stand-in serves only the basic view")
		return
	}
	b.answer(w, r, func(d *dataset) (any, bool) {
		return lookup(d.tables, r.PathValue("name"), func(*bq.Table) bool { return d.caseInsensitive })
	})
}

func (b *BigQuery) getRoutine(w http.ResponseWriter, r *http.Request) {
	b.answer(w, r, func(d *dataset) (any, bool) {
		routine, ok := d.routines[r.PathValue("name")]
		return routine, ok
	})
}

func (b *BigQuery) listTables(w http.ResponseWriter, r *http.Request) {
	b.answer(w, r, func(d *dataset) (any, bool) {
		ids, next := page(slices.Sorted(maps.Keys(d.tables)), r.FormValue("pageToken"), tablesPerPage)
		return &bq.TableList{NextPageToken: next, Tables: each(ids, func(id string) *bq.TableListTables {
			t := d.tables[id]
			return &bq.TableListTables{TableReference: t.TableReference, Type: t.Type, CreationTime: t.CreationTime}
		})}, true
	})
}

func (b *BigQuery) answer(w http.ResponseWriter, r *http.Request, find func(*dataset) (any, bool)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	name := r.PathValue("project") + "." + r.PathValue("dataset")
	if b.denied[name] || b.denied[name+"."+r.PathValue("name")] {
		writeError(w, http.StatusForbidden, "accessDenied", "Access Denied: "+name+" (or it may not exist).")
		return
	}
	if d, ok := lookup(b.datasets, name, func(d *dataset) bool { return d.caseInsensitive }); ok {
		if found, ok := find(d); ok {
			writeJSON(w, http.StatusOK, found)
			return
		}
	}
	writeError(w, http.StatusNotFound, "notFound", "Not found: "+name)
}

func lookup[T any](items map[string]*T, name string, ignoresCase func(*T) bool) (*T, bool) {
	if item, ok := items[name]; ok {
		return item, true
	}
	for key, item := range items {
		if ignoresCase(item) && strings.EqualFold(key, name) {
			return item, true
		}
	}
	return nil, false
}
