package openlineagetest

import (
	"net/http"
	"slices"
	"strings"

	"github.com/google/uuid"
)

// DataHub follows LineageApiImpl, OpenLineageToDataHub, OpenLineageDatasetMapper and DatahubJob of
// datahub-project/datahub. Where its versions differ, it takes the one that refuses or
// overwrites more. So it replaces a job's edges, as DataHub does with usePatch off.
func DataHub() *Server {
	return newServer("datahub", "/openapi/openlineage/api/v1/lineage",
		&dataHub{tables: map[string]Table{}, jobs: map[string]dataJob{}})
}

type dataHub struct {
	tables map[string]Table
	jobs   map[string]dataJob
}

// dataJob is the aspect dataJobInputOutput.
type dataJob struct {
	inputs, outputs []string
	links           []link
}

func (h *dataHub) receive(e *event) (int, any) {
	// Every event is read as a run event, and any exception is a 500.
	if e.Run == nil || uuid.Validate(e.Run.RunID) != nil ||
		!slices.Contains([]string{"START", "RUNNING", "COMPLETE", "FAIL", "ABORT"}, e.EventType) {
		return http.StatusInternalServerError, nil
	}
	facets := e.Run.Facets
	if facets.Engine == nil && !namesOrchestrator(e.Producer) ||
		facets.Parent != nil && !namesOrchestrator(facets.Parent.Producer) { // a parent's engine is not looked at
		return http.StatusInternalServerError, "Unable to determine orchestrator"
	}
	job := dataJob{inputs: names(e.Inputs), outputs: names(e.Outputs)}
	for _, d := range slices.Concat(e.Inputs, e.Outputs) {
		job.links = slices.AppendSeq(job.links, d.Facets.links(d.Name))
		table := h.tables[d.Name]
		if d.Facets.Schema != nil {
			table.Columns = nil
			for _, column := range d.Facets.columns() {
				table.Columns = append(table.Columns, Column{Name: column.Name, Type: column.Type})
			}
		}
		if d.Facets.Documentation != nil {
			table.Description = d.Facets.description()
		}
		h.tables[d.Name] = table
	}
	h.jobs[e.Job.Namespace+"/"+e.Job.Name] = job
	return http.StatusOK, nil
}

func namesOrchestrator(producer string) bool {
	return slices.ContainsFunc([]string{"OpenLineage/OpenLineage", "apache/airflow", "trinodb/trino"},
		func(repository string) bool { return strings.HasPrefix(producer, "https://github.com/"+repository+"/") })
}

func (h *dataHub) crawl(name string, table Table) { h.tables[name] = table }
func (h *dataHub) table(name string) Table        { return h.tables[name] }

func (h *dataHub) edges(tables, columns set) {
	for _, job := range h.jobs {
		tables.addEdges(job.inputs, job.outputs)
		for _, l := range job.links {
			columns[l.String()] = true
		}
	}
}
