package openlineage

import "time"

// The parts of OpenLineage 2-0-2 that the sink writes.

const (
	producer    = "https://github.com/dflineage/dflineage"
	runEventURL = "https://openlineage.io/spec/2-0-2/OpenLineage.json#/$defs/RunEvent"
	// bigQuery is the namespace in which Google's and Airflow's integrations name tables.
	bigQuery = "bigquery"
)

// complete is the type of the one event from which every catalog draws lineage.
const complete = "COMPLETE"

// event is a run event. The specification's other kinds are refused by some catalogs, and give no columns in others.
type event struct {
	Type      string    `json:"eventType"`
	Time      time.Time `json:"eventTime"`
	Producer  string    `json:"producer"`
	SchemaURL string    `json:"schemaURL"`
	Run       run       `json:"run"`
	Job       job       `json:"job"`
	Inputs    []dataset `json:"inputs"`
	Outputs   []dataset `json:"outputs"`
}

type run struct {
	ID     string    `json:"runId"`
	Facets runFacets `json:"facets"`
}

type job struct {
	Namespace string     `json:"namespace"`
	Name      string     `json:"name"`
	Facets    *jobFacets `json:"facets,omitempty"`
}

type dataset struct {
	Namespace   string         `json:"namespace"`
	Name        string         `json:"name"`
	Facets      *datasetFacets `json:"facets,omitempty"`
	InputFacets *inputFacets   `json:"inputFacets,omitempty"`
	// OutputFacets is where early versions of OpenMetadata look for column lineage.
	OutputFacets *datasetFacets `json:"outputFacets,omitempty"`
}

type facet struct {
	Producer  string `json:"_producer"`
	SchemaURL string `json:"_schemaURL"`
}

func facetOf(name, version string) facet {
	return facet{
		Producer:  producer,
		SchemaURL: "https://openlineage.io/spec/facets/" + version + "/" + name + ".json#/$defs/" + name,
	}
}

type runFacets struct {
	Engine        *engineFacet        `json:"processing_engine"`
	NominalTime   *nominalTimeFacet   `json:"nominalTime,omitempty"`
	Parent        *parentFacet        `json:"parent,omitempty"`
	ExternalQuery *externalQueryFacet `json:"externalQuery,omitempty"`
	ErrorMessage  *errorMessageFacet  `json:"errorMessage,omitempty"`
}

type engineFacet struct {
	facet
	Name    string `json:"name"`
	Version string `json:"version"`
}

type nominalTimeFacet struct {
	facet
	Start time.Time `json:"nominalStartTime"`
	End   time.Time `json:"nominalEndTime"`
}

type parentFacet struct {
	facet
	runOfJob
	Root runOfJob `json:"root"`
}

type runOfJob struct {
	Run runID `json:"run"`
	Job job   `json:"job"`
}

type runID struct {
	ID string `json:"runId"`
}

type externalQueryFacet struct {
	facet
	ID     string `json:"externalQueryId"`
	Source string `json:"source"`
}

type errorMessageFacet struct {
	facet
	Message  string `json:"message"`
	Language string `json:"programmingLanguage"`
}

type jobFacets struct {
	JobType *jobTypeFacet `json:"jobType,omitempty"`
	SQL     *sqlFacet     `json:"sql,omitempty"`
}

type jobTypeFacet struct {
	facet
	ProcessingType string `json:"processingType"`
	Integration    string `json:"integration"`
	JobType        string `json:"jobType"`
}

type sqlFacet struct {
	facet
	Query   string `json:"query"`
	Dialect string `json:"dialect"`
}

type datasetFacets struct {
	Schema        *schemaFacet        `json:"schema,omitempty"`
	Documentation *documentationFacet `json:"documentation,omitempty"`
	ColumnLineage *columnLineageFacet `json:"columnLineage,omitempty"`
}

type schemaFacet struct {
	facet
	Fields []schemaField `json:"fields"`
}

type schemaField struct {
	Name        string        `json:"name"`
	Type        string        `json:"type"`
	Description string        `json:"description,omitempty"`
	Position    int           `json:"ordinal_position,omitempty"`
	Fields      []schemaField `json:"fields,omitempty"`
}

type documentationFacet struct {
	facet
	Description string `json:"description"`
}

type columnLineageFacet struct {
	facet
	Fields  map[string]outputField `json:"fields"`
	Dataset []inputField           `json:"dataset,omitempty"`
}

type outputField struct {
	Inputs []inputField `json:"inputFields"`
}

type inputField struct {
	Namespace       string           `json:"namespace"`
	Name            string           `json:"name"`
	Field           string           `json:"field"`
	Transformations []transformation `json:"transformations"`
}

type transformation struct {
	Type    string `json:"type"`
	Subtype string `json:"subtype"`
	Masking bool   `json:"masking,omitempty"`
}

type inputFacets struct {
	Quality qualityFacet `json:"dataQualityAssertions"`
}

type qualityFacet struct {
	facet
	Assertions []assertion `json:"assertions"`
}

type assertion struct {
	Assertion string `json:"assertion"`
	Success   bool   `json:"success"`
	Column    string `json:"column,omitempty"`
}
