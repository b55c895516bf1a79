package openlineage

import (
	"cmp"
	"slices"
	"unicode/utf8"

	"github.com/dflineage/dflineage/internal/emit"
	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/schema"
)

var (
	schemaBase        = facetOf("SchemaDatasetFacet", "1-2-0")
	documentationBase = facetOf("DocumentationDatasetFacet", "1-1-0")
	columnLineageBase = facetOf("ColumnLineageDatasetFacet", "1-2-0")
)

// addDatasets gives an event what a task reads and writes. Inputs have no schema: see [declaration].
func (p *publisher) addDatasets(e *event, tasks *emit.Tasks, t *emit.Task) {
	for _, name := range t.Inputs {
		input := dataset{Namespace: bigQuery, Name: name}
		if documentation := p.documentation(p.table(tasks, name)); documentation != nil {
			input.Facets = &datasetFacets{Documentation: documentation}
		}
		e.Inputs = append(e.Inputs, input)
	}
	if t.Output == "" {
		return
	}
	output := dataset{Namespace: bigQuery, Name: t.Output, Facets: p.tableFacets(p.table(tasks, t.Output))}
	// An operation that only deletes from another's table has nothing to say of its columns.
	if t.Own() && t.Declared() || len(t.Columns)+len(t.Rows) > 0 {
		output.Facets.ColumnLineage = columnLineage(t)
		if p.catalog.edgesOnly {
			output.OutputFacets = &datasetFacets{ColumnLineage: output.Facets.ColumnLineage}
		}
	}
	e.Outputs = append(e.Outputs, output)
}

// table prefers the live release's view of a table, so that an old run does not bring back an old schema.
func (p *publisher) table(tasks *emit.Tasks, name string) *lineage.Table {
	return cmp.Or(p.Live.Table(name), tasks.Table(name))
}

func (p *publisher) tableFacets(table *lineage.Table) *datasetFacets {
	facets := &datasetFacets{Documentation: p.documentation(table)}
	if p.catalog.describe && table != nil && len(table.Columns) > 0 {
		facets.Schema = &schemaFacet{schemaBase, schemaFields(table.Columns, !table.Partial)}
		if p.catalog.flatten {
			facets.Schema.Fields = flatten(nil, "", facets.Schema.Fields)
		}
	}
	return facets
}

func (p *publisher) documentation(table *lineage.Table) *documentationFacet {
	if !p.catalog.describe || table == nil || table.Description == "" {
		return nil
	}
	return &documentationFacet{documentationBase, table.Description}
}

func schemaFields(columns []schema.Field, ordered bool) []schemaField {
	fields := make([]schemaField, len(columns))
	for i, c := range columns {
		// OpenMetadata refuses a field with no type, and Marquez adds it anew with each event.
		fields[i] = schemaField{Name: c.Name, Type: cmp.Or(c.Type, "UNKNOWN"), Description: c.MarkedDescription()}
		fields[i].Fields = schemaFields(c.Fields, ordered && !c.Partial)
		if c.Mode == schema.Repeated {
			fields[i].Type = "ARRAY<" + fields[i].Type + ">"
		}
		if ordered {
			fields[i].Position = i + 1
		}
	}
	return fields
}

// flatten appends each field under its dotted path, a record before the fields inside it.
func flatten(flat []schemaField, prefix string, fields []schemaField) []schemaField {
	const maxName = 255 // Marquez fails the whole event on a longer one
	for _, field := range fields {
		path := prefix + field.Name
		if utf8.RuneCountInString(path) <= maxName {
			flat = append(flat, schemaField{Name: path, Type: field.Type, Description: field.Description})
		}
		if len(field.Fields) > 0 {
			flat = flatten(flat, path+".", field.Fields)
		}
	}
	return flat
}

// columnLineage lists each flow under the column that it goes into. A row flow that
// decides the whole table's rows is listed once, for the dataset.
func columnLineage(t *emit.Task) *columnLineageFacet {
	const wholeTable = ""
	inputs := map[string][]inputField{}
	type link struct {
		from lineage.Column
		to   string
	}
	index := make(map[link]int, len(t.Columns)+len(t.Rows))
	add := func(from lineage.Column, to string, how transformation) {
		i, ok := index[link{from, to}]
		if !ok {
			i = len(inputs[to])
			index[link{from, to}] = i
			inputs[to] = append(inputs[to], inputField{bigQuery, from.Table, from.Column, nil})
		}
		inputs[to][i].Transformations = append(inputs[to][i].Transformations, how)
	}
	for _, flow := range t.Columns {
		add(flow.From, flow.To.Column, transformationOf(flow))
	}
	for _, flow := range t.Rows {
		add(flow.From, flow.To.Column, transformation{Type: "INDIRECT", Subtype: string(flow.Kind)})
	}
	f := &columnLineageFacet{columnLineageBase, make(map[string]outputField, len(inputs)), inputs[wholeTable]}
	for column, from := range inputs {
		if column != wholeTable {
			f.Fields[column] = outputField{from}
		}
	}
	return f
}

func transformationOf(flow *lineage.ColumnFlow) transformation {
	switch {
	case flow.Kind == lineage.ExactCopy:
		return transformation{Type: "DIRECT", Subtype: "IDENTITY"}
	case flow.OnlyTested:
		return transformation{"INDIRECT", "CONDITIONAL", flow.Masked}
	case flow.Aggregated:
		return transformation{"DIRECT", "AGGREGATION", flow.Masked}
	}
	return transformation{"DIRECT", "TRANSFORMATION", flow.Masked}
}

// withVerdict returns an assertion's inputs, with its result on the tables that it checks.
func withVerdict(inputs []dataset, action *lineage.Action, success bool) []dataset {
	var parent dataform.Target
	if action.Source != nil {
		parent = action.Source.Parent
	}
	inputs = slices.Clone(inputs)
	for i, d := range inputs {
		if parent.Name != "" && parent.String() != d.Name {
			continue
		}
		verdict := assertion{Assertion: action.ID, Success: success}
		elsewhere := func(c lineage.Column) bool { return c.Table != d.Name }
		checked := slices.DeleteFunc(slices.Clone(action.Checks), elsewhere)
		if len(checked) == 1 { // of several columns, a failure does not say which is at fault
			verdict.Column = checked[0].Column
		}
		inputs[i].InputFacets = &inputFacets{
			qualityFacet{facetOf("DataQualityAssertionsDatasetFacet", "1-1-0"), []assertion{verdict}},
		}
	}
	return inputs
}
