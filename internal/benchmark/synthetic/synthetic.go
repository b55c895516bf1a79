// Package synthetic makes compiled Dataform projects of any size, for benchmarks and tests.
//
// A tenth of the actions declare sources. The others are models of one to six CTEs, with joins, unions,
// windows and records. Each query is built beside its lineage, so its column flows are known without analysis.
package synthetic

import (
	"fmt"
	"iter"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/schema"
)

const (
	defaultProject   = "acme-analytics"
	modelsPerDataset = 200
)

// Project is a Dataform repository.
type Project struct {
	// declared are the tables that it takes from elsewhere.
	declared []*table
	// models each come after those that they read.
	models []*table
}

// table is a source, or a model with its query.
type table struct {
	target  dataform.Target
	columns []column
	kind    dataform.Kind
	query   string
	reads   []*table
}

// Flow says that a column's value comes from another's. Both are written as TABLE:COLUMN.
type Flow struct{ From, To string }

// Generate returns a project of so many actions, or of two if that is more. A seed always gives the same one.
func Generate(actions int, seed uint64) *Project {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0))} //nolint:gosec // it must be repeatable
	sources := max(2, actions/10)
	for i := range sources {
		g.tables = append(g.tables, g.source(target("raw", "source", i)))
	}
	for i := range actions - sources {
		g.tables = append(g.tables, g.model(target(fmt.Sprint("layer_", i/modelsPerDataset), "model", i)))
	}
	return &Project{declared: g.tables[:sources], models: g.tables[sources:]}
}

func target(dataset, prefix string, number int) dataform.Target {
	return dataform.Target{Project: defaultProject, Dataset: dataset, Name: fmt.Sprint(prefix, "_", number)}
}

// Split shares the models among repositories, each of which declares the sources and the models
// of earlier repositories that it reads.
func (p *Project) Split(repositories int) []*Project {
	parts := make([]*Project, repositories)
	for i := range parts {
		part := &Project{models: p.models[i*len(p.models)/repositories : (i+1)*len(p.models)/repositories]}
		has := map[*table]bool{}
		for _, model := range part.models {
			has[model] = true
			for _, read := range model.reads {
				if !has[read] {
					has[read], part.declared = true, append(part.declared, read)
				}
			}
		}
		parts[i] = part
	}
	return parts
}

// Flows yields every column flow into the project's models.
func (p *Project) Flows() iter.Seq[Flow] {
	return func(yield func(Flow) bool) {
		for _, model := range p.models {
			for _, c := range model.columns {
				for i, path := range c.typ.leaves {
					for _, from := range c.origins[i] {
						if !yield(Flow{from, model.target.String() + ":" + c.name + path}) {
							return
						}
					}
				}
			}
		}
	}
}

// Sources returns the schemas of the raw tables that the project declares.
func (p *Project) Sources() *schema.Catalog {
	return catalog(slices.DeleteFunc(slices.Clone(p.declared), func(t *table) bool { return t.query != "" }))
}

// Warehouse returns the schemas of all the project's tables, as BigQuery holds them after a run.
func (p *Project) Warehouse() *schema.Catalog { return catalog(slices.Concat(p.declared, p.models)) }

func catalog(tables []*table) *schema.Catalog {
	c := &schema.Catalog{Tables: make(map[string]*schema.Table, len(tables))}
	for _, t := range tables {
		stored := &schema.Table{Name: t.target.String(), Type: strings.ToUpper(string(t.kind))}
		for _, col := range t.columns {
			field := col.typ.field
			field.Name = col.name
			stored.Fields = append(stored.Fields, field)
		}
		c.Tables[stored.Name] = stored
	}
	return c
}
