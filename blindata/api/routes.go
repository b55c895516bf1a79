// Package api is Blindata's REST API: its routes (routes.go), its JSON (rows.go)
// and a client. No other package spells a path, a filter or a JSON name.
//
// Blindata publishes its API reference only inside each instance. What is marked
// attested here is done by a public client or said on a help page. What is assumed
// was chosen by us and never ran against Blindata, so settings can replace any path.
package api

import (
	"cmp"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strings"
)

// Evidence is how well a route is known.
type Evidence string

// The grades of evidence.
const (
	Attested Evidence = "attested"
	Assumed  Evidence = "assumed"
)

// Root is the path under which every route lies.
const Root = "/api/v1/"

// Headers, all attested.
const (
	userHeader   = "X-BD-User"
	apiKeyHeader = "X-BD-ApiKey"
	tenantHeader = "X-BD-Tenant"
)

// Query parameters. Paging is attested, and so are the filters of attested lists.
const (
	pageParam = "page"
	sizeParam = "size"
	sortParam = "sort"
	// propertiesParam asks a list for additionalProperties, which hold our stamp. It is attested for
	// quality checks, and sent to every list. One that always has them need not know it.
	propertiesParam = "includeProperties"

	BySearch       = "search" // a substring of the name
	BySystem       = "systemUuid"
	ByEntitySchema = "physicalEntitySchema"
	ByEntityName   = "physicalEntityName"
	ByFieldName    = "physicalFieldName"
	ByScope        = "scope"
	ByBucket       = "bucketUuid"
	BySuite        = "suiteUuid"
)

// Resource describes one kind of row. It is listed and created at its path, and
// read, replaced and deleted at path/{uuid}.
type Resource struct {
	// Kind names the resource in settings, reports and messages.
	Kind    string
	Path    string
	Filters []string
	// Keyless marks a kind on which the server enforces no uniqueness, so that creating a row again stores it
	// twice.
	Keyless       bool
	Reads, Writes Evidence

	row reflect.Type
	// vital are the members without which a row does not do its job.
	vital []string
}

// NeedsStamp reports whether our rows of this kind can only be recognized by their additional properties.
func (r Resource) NeedsStamp() bool { return slices.Contains(r.vital, propertiesMember) }

// FilterFor returns the narrowest filter whose list holds a row.
func FilterFor(row any) url.Values {
	switch row := row.(type) {
	case *Entity:
		return url.Values{BySystem: {row.System.UUID}, BySearch: {row.Name}}
	case *Field:
		return url.Values{ByFieldName: {row.Name}}
	case *Flow:
		return url.Values{ByScope: {row.Scope}}
	case *Statement:
		return url.Values{ByBucket: {row.Bucket.UUID}}
	case *Routine:
		return url.Values{BySystem: {row.System.UUID}}
	case *Check:
		return url.Values{BySuite: {row.Suite.UUID}}
	}
	return nil
}

// The kinds of resource.
const (
	SystemKind    = "system"
	EntityKind    = "entity"
	FieldKind     = "field"
	FlowKind      = "flow"
	BucketKind    = "bucket"
	StatementKind = "statement"
	RoutineKind   = "routine"
	SuiteKind     = "suite"
	CheckKind     = "check"
	ResultKind    = "result"
)

func resources() []Resource {
	return []Resource{{
		Kind: SystemKind, Path: "systems", Reads: Attested, Writes: Attested,
		row: reflect.TypeFor[System](), vital: []string{"name"},
	}, {
		Kind: EntityKind, Path: "physical_entities", Reads: Attested, Writes: Assumed,
		Filters: []string{BySystem, BySearch},
		row:     reflect.TypeFor[Entity](), vital: []string{"system", "schema", "name", propertiesMember},
	}, {
		Kind: FieldKind, Path: "physical_fields", Reads: Attested, Writes: Assumed,
		Filters: []string{BySystem, ByEntitySchema, ByEntityName, ByFieldName},
		row:     reflect.TypeFor[Field](),
		vital:   []string{"physicalEntity", "name", "ordinalPosition", propertiesMember},
	}, {
		Kind: FlowKind, Path: "dataflows", Reads: Assumed, Writes: Assumed, Keyless: true,
		Filters: []string{ByScope},
		row:     reflect.TypeFor[Flow](), vital: []string{
			"scope", "fromPhysicalEntity", "toPhysicalEntity", "fromPhysicalField", "toPhysicalField", propertiesMember,
		},
	}, {
		Kind: BucketKind, Path: "query-buckets", Reads: Assumed, Writes: Assumed,
		row: reflect.TypeFor[Bucket](), vital: []string{
			"name", "systems", "preProcessingRules", "dataFlowStrategy", propertiesMember,
		},
	}, {
		Kind: StatementKind, Path: "query-statements", Reads: Assumed, Writes: Assumed, Keyless: true,
		Filters: []string{ByBucket},
		row:     reflect.TypeFor[Statement](), vital: []string{"bucket", "name", "text", propertiesMember},
	}, {
		Kind: RoutineKind, Path: "system-routines", Reads: Assumed, Writes: Assumed,
		Filters: []string{BySystem},
		row:     reflect.TypeFor[Routine](), vital: []string{
			"system", "catalog", "schema", "name", "definition", propertiesMember,
		},
	}, {
		Kind: SuiteKind, Path: "data-quality/suites", Reads: Attested, Writes: Attested,
		row: reflect.TypeFor[Suite](), vital: []string{"code"},
	}, {
		Kind: CheckKind, Path: "data-quality/checks", Reads: Attested, Writes: Attested,
		Filters: []string{BySuite},
		row:     reflect.TypeFor[Check](), vital: []string{"code", "qualitySuite", propertiesMember},
	}}
}

// Calls on one row, all assumed.
const (
	analyzeCall = "analyze" // a script, into the bucket given by ByBucket
	resetCall   = "reset"   // drops a routine's statements
	refreshCall = "refresh" // analyzes a statement again
)

// The upload of quality results, attested: a multipart request with one CSV file.
const (
	resultsPath = "upload/quality-results"
	resultsPart = "file"

	resultCodeColumn     = "qualityResult.qualityCheckCode"
	resultFailuresColumn = "qualityResult.metric"
	resultTotalColumn    = "qualityResult.totalElements"
	resultStartColumn    = "qualityResult.startedAt"
)

// Paths is the setting that overrides the paths of resources. It is keyed by [Resource.Kind], and its paths lie
// below [Root].
type Paths map[string]string

// pathOf returns the path that the settings give a kind of resource, or else the default.
func (p Paths) pathOf(kind, byDefault string) string {
	return cmp.Or(strings.Trim(p[kind], "/"), byDefault)
}

// Resources lists every resource, with its path as replaced.
func (p Paths) Resources() []Resource {
	all := resources()
	for i, r := range all {
		all[i].Path = p.pathOf(r.Kind, r.Path)
	}
	return all
}

func (p Paths) resource(kind string) Resource {
	all := p.Resources()
	return all[slices.IndexFunc(all, func(r Resource) bool { return r.Kind == kind })]
}

// Route is one call that the client can make.
type Route struct {
	Kind   string
	Method string
	// Path lies below [Root], and holds {uuid} where a row is named.
	Path     string
	Query    []string
	Evidence Evidence
	// Row is the type of the rows that are sent or returned, or nil.
	Row reflect.Type
}

// Routes lists every call that the client can make.
func (p Paths) Routes() []Route {
	var routes []Route
	for _, r := range p.Resources() {
		one := r.Path + "/{uuid}"
		list := append([]string{pageParam, sizeParam, sortParam}, r.Filters...)
		routes = append(routes,
			Route{r.Kind, http.MethodGet, r.Path, list, r.Reads, r.row},
			Route{r.Kind, http.MethodPost, r.Path, nil, r.Writes, r.row},
			Route{r.Kind, http.MethodGet, one, nil, r.Reads, r.row})
		if r.Kind == SystemKind || r.Kind == SuiteKind { // only ever created
			continue
		}
		routes = append(routes, Route{r.Kind, http.MethodPut, one, nil, r.Writes, r.row})
		if r.Kind != CheckKind { // disabled instead
			routes = append(routes, Route{r.Kind, http.MethodDelete, one, nil, r.Writes, nil})
		}
	}
	call := func(kind, name string, query ...string) Route {
		return Route{kind, http.MethodPost, p.resource(kind).Path + "/{uuid}/" + name, query, Assumed, nil}
	}
	return append(routes,
		call(StatementKind, refreshCall), call(RoutineKind, analyzeCall, ByBucket), call(RoutineKind, resetCall),
		Route{ResultKind, http.MethodPost, p.pathOf(ResultKind, resultsPath), nil, Attested, nil})
}
