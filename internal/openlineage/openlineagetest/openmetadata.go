package openlineagetest

import (
	"net/http"
	"slices"
	"strings"

	"github.com/google/uuid"
)

// OpenMetadata follows openLineageRunEvent.json, openLineageFacets.json, OpenLineageResource,
// OpenLineageMapper, OpenLineageEntityResolver and LineageRepository of open-metadata/OpenMetadata.
// It creates a table that it lacks only in a dataset of which it has crawled another.
func OpenMetadata() *Server {
	return newServer("openmetadata", "/api/v1/openlineage/lineage",
		&openMetadata{tables: map[string]Table{}, datasets: set{}, links: map[string][]link{}})
}

type openMetadata struct {
	tables   map[string]Table
	datasets set
	links    map[string][]link // by the edge between their tables, which is never removed
}

func (o *openMetadata) receive(e *event) (int, any) {
	if e.Run == nil || uuid.Validate(e.Run.RunID) != nil || e.Job.Name == "" ||
		e.EventTime.IsZero() || e.Producer == "" || e.SchemaURL == "" {
		return http.StatusBadRequest, nil
	}
	for _, d := range slices.Concat(e.Inputs, e.Outputs) {
		if slices.ContainsFunc(d.Facets.columns(), func(c Column) bool { return c.Type == "" }) {
			return http.StatusBadRequest, nil
		}
	}
	drawn := 0
	if e.EventType == "COMPLETE" || e.EventType == "" {
		for _, output := range e.Outputs {
			for _, input := range e.Inputs {
				if o.resolve(output) && o.resolve(input) {
					o.addEdge(input, output)
					drawn++
				}
			}
		}
	}
	return http.StatusOK, map[string]any{"status": "success", "lineageEdgesCreated": drawn}
}

// resolve reports whether the table is catalogued, or could be created.
func (o *openMetadata) resolve(d dataset) bool {
	if _, ok := o.tables[d.Name]; ok {
		return true
	}
	if o.datasets[datasetOf(d.Name)] {
		o.tables[d.Name] = Table{d.Facets.description(), d.Facets.columns()}
	}
	return o.datasets[datasetOf(d.Name)]
}

// addEdge replaces the edge's column links with those between catalogued columns. Like
// the first versions, it does not look for them among the output's plain facets.
func (o *openMetadata) addEdge(input, output dataset) {
	var links []link
	for l := range output.OutputFacets.links(output.Name) {
		if l.fromTable == input.Name &&
			hasColumn(o.tables[input.Name].Columns, l.from) && hasColumn(o.tables[output.Name].Columns, l.to) {
			links = append(links, l)
		}
	}
	o.links[input.Name+" > "+output.Name] = links
}

func datasetOf(table string) string { return table[:max(0, strings.LastIndexByte(table, '.'))] }

func (o *openMetadata) crawl(name string, table Table) {
	o.tables[name], o.datasets[datasetOf(name)] = table, true
}

func (o *openMetadata) table(name string) Table { return o.tables[name] }

func (o *openMetadata) edges(tables, columns set) {
	for edge, links := range o.links {
		tables[edge] = true
		for _, l := range links {
			columns[l.String()] = true
		}
	}
}
