package openlineagetest

import (
	"iter"
	"slices"
	"time"
)

// event holds the members of a run, job or dataset event that any of the catalogs reads.
type event struct {
	EventType, Producer, SchemaURL string
	EventTime                      time.Time

	Run *struct {
		RunID  string
		Facets struct {
			Engine *struct{ Name string } `json:"processing_engine"`
			Parent *struct {
				Producer string `json:"_producer"`
				Job      struct{ Name string }
			}
		}
	}
	Job             struct{ Namespace, Name string }
	Inputs, Outputs []dataset
	Dataset         *dataset
}

type dataset struct {
	Namespace, Name      string
	Facets, OutputFacets datasetFacets
}

type datasetFacets struct {
	Schema *struct {
		// Fields leaves out those inside a record, as none of the catalogs reads them.
		Fields []Column
	}
	Documentation *struct{ Description string }
	ColumnLineage *struct {
		Fields map[string]struct {
			InputFields []struct{ Name, Field string }
		}
	}
}

func (f datasetFacets) columns() []Column {
	if f.Schema == nil {
		return nil
	}
	return f.Schema.Fields
}

func (f datasetFacets) description() string {
	if f.Documentation == nil {
		return ""
	}
	return f.Documentation.Description
}

// link is an edge between columns.
type link struct{ fromTable, from, toTable, to string }

func (l link) String() string { return l.fromTable + ":" + l.from + " > " + l.toTable + ":" + l.to }

// links yields the column lineage that the facets give a table.
func (f datasetFacets) links(table string) iter.Seq[link] {
	return func(yield func(link) bool) {
		if f.ColumnLineage == nil {
			return
		}
		for column, field := range f.ColumnLineage.Fields {
			for _, input := range field.InputFields {
				if !yield(link{input.Name, input.Field, table, column}) {
					return
				}
			}
		}
	}
}

func names(datasets []dataset) []string {
	var names []string
	for _, d := range datasets {
		names = append(names, d.Name)
	}
	return names
}

func hasColumn(columns []Column, name string) bool {
	return slices.ContainsFunc(columns, func(c Column) bool { return c.Name == name })
}
