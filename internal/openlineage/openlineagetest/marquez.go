package openlineagetest

import (
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"
)

// Marquez follows OpenLineageDao, OpenLineageService, JobVersionDao, DatasetFieldDao and
// ColumnLineageDao of MarquezProject/marquez at a89b89c.
func Marquez() *Server {
	return newServer("marquez", "/api/v1/lineage", &marquez{
		datasets: map[string]*marquezDataset{}, jobs: map[string]*marquezJob{}, runs: map[string]*marquezRun{},
		links: set{},
	})
}

type marquez struct {
	datasets map[string]*marquezDataset
	jobs     map[string]*marquezJob
	runs     map[string]*marquezRun
	links    set // never removed
}

type marquezDataset struct {
	description string
	fields      map[[2]string]*Column // by name and type
	current     *version              // nil until a run gives it one
}

// version is the fields that a dataset had.
type version struct {
	dataset string
	fields  []*Column
	has     map[*Column]bool
	names   set
}

// marquezJob is the datasets of a job's current version.
type marquezJob struct{ inputs, outputs []string }

// marquezRun gathers the versions that all the events of a run name.
type marquezRun struct{ inputs, outputs []*version }

func (m *marquez) receive(e *event) (int, any) {
	for _, d := range slices.Concat(e.Inputs, e.Outputs) {
		tooLong := func(c Column) bool { return utf8.RuneCountInString(c.Name) > 255 }
		if slices.ContainsFunc(d.Facets.columns(), tooLong) {
			return http.StatusInternalServerError, nil
		}
	}
	switch isJobEvent := strings.HasSuffix(e.SchemaURL, "/JobEvent"); {
	case strings.HasSuffix(e.SchemaURL, "/DatasetEvent") && e.Dataset != nil:
		v := m.upsert(*e.Dataset, false)
		m.datasets[v.dataset].current = v
	case e.EventTime.IsZero() || e.Producer == "" || e.Job.Name == "" || !isJobEvent && e.Run == nil:
		return http.StatusUnprocessableEntity, nil
	case isJobEvent:
		m.receiveJob(e)
	default:
		m.receiveRun(e)
	}
	return http.StatusCreated, nil
}

// receiveJob makes no version of a dataset current, and finds no columns to link, as both take a run.
func (m *marquez) receiveJob(e *event) {
	for _, d := range e.Inputs {
		m.upsert(d, true)
	}
	for _, d := range e.Outputs {
		m.upsert(d, false)
	}
	m.job(e.Job.Name).replace(names(e.Inputs), names(e.Outputs))
}

func (m *marquez) receiveRun(e *event) {
	name := e.Job.Name
	if parent := e.Run.Facets.Parent; parent != nil && !strings.HasPrefix(name, parent.Job.Name+".") {
		name = parent.Job.Name + "." + name
	}
	if m.runs[e.Run.RunID] == nil {
		m.runs[e.Run.RunID] = &marquezRun{}
	}
	job, run := m.job(name), m.runs[e.Run.RunID]
	if len(e.Inputs) == 0 { // whatever the type of the event
		job.inputs = nil
	}
	if len(e.Outputs) == 0 {
		job.outputs = nil
	}
	for _, d := range e.Inputs {
		v := m.upsert(d, true)
		m.datasets[d.Name].current, run.inputs = v, append(run.inputs, v)
	}
	for _, d := range e.Outputs {
		v := m.upsert(d, false)
		run.outputs = append(run.outputs, v)
		for l := range d.Facets.links(d.Name) {
			wasRead := func(input *version) bool { return input.dataset == l.fromTable && input.names[l.from] }
			if v.names[l.to] && slices.ContainsFunc(run.inputs, wasRead) {
				m.links[l.String()] = true
			}
		}
	}
	if slices.Contains([]string{"COMPLETE", "FAIL", "ABORT"}, e.EventType) {
		job.replace(datasetsOf(run.inputs), datasetsOf(run.outputs))
	}
	if e.EventType == "COMPLETE" {
		// Marquez makes each current in no fixed order, so the stand-in ends on the earliest.
		for _, v := range slices.Backward(run.outputs) {
			m.datasets[v.dataset].current = v
		}
	}
}

// upsert returns the version that an event names: an input's current one, with any further fields, or a new one.
func (m *marquez) upsert(d dataset, isInput bool) *version {
	stored := m.datasets[d.Name]
	if stored == nil {
		stored = &marquezDataset{fields: map[[2]string]*Column{}}
		m.datasets[d.Name] = stored
	}
	stored.description = d.Facets.description()
	v := stored.current
	if v == nil || !isInput {
		v = &version{dataset: d.Name, has: map[*Column]bool{}, names: set{}}
	}
	for _, column := range d.Facets.columns() {
		key := [2]string{column.Name, column.Type}
		if stored.fields[key] == nil || column.Type == "" { // a null never conflicts with a unique key
			stored.fields[key] = new(Column)
		}
		field := stored.fields[key]
		*field = column
		if !v.has[field] {
			v.fields, v.has[field], v.names[field.Name] = append(v.fields, field), true, true
		}
	}
	return v
}

func (m *marquez) job(name string) *marquezJob {
	if m.jobs[name] == nil {
		m.jobs[name] = &marquezJob{}
	}
	return m.jobs[name]
}

// replace leaves the side for which there are no datasets as it is.
func (j *marquezJob) replace(inputs, outputs []string) {
	if len(inputs) > 0 {
		j.inputs = inputs
	}
	if len(outputs) > 0 {
		j.outputs = outputs
	}
}

func datasetsOf(versions []*version) []string {
	var names []string
	for _, v := range versions {
		names = append(names, v.dataset)
	}
	return names
}

func (m *marquez) crawl(name string, table Table) {
	d := dataset{Name: name}
	d.Facets.Schema = &struct{ Fields []Column }{table.Columns}
	v := m.upsert(d, false)
	m.datasets[name].current, m.datasets[name].description = v, table.Description
}

func (m *marquez) table(name string) (table Table) {
	if d := m.datasets[name]; d != nil {
		table.Description = d.description
		if d.current != nil {
			for _, field := range d.current.fields {
				table.Columns = append(table.Columns, *field)
			}
		}
	}
	return table
}

func (m *marquez) edges(tables, columns set) {
	for _, job := range m.jobs {
		tables.addEdges(job.inputs, job.outputs)
	}
	for l := range m.links {
		columns[l] = true
	}
}
