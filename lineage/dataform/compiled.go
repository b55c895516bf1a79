package dataform

import (
	"cmp"
	"fmt"
	"strings"
)

// compiledGraph is the part of Dataform's CompiledGraph message (protos/core.proto) that lineage needs.
type compiledGraph struct {
	ProjectConfig       *projectConfig `json:"projectConfig"`
	DataformCoreVersion string         `json:"dataformCoreVersion"`
	GraphErrors         struct {
		CompilationErrors []compiledError `json:"compilationErrors"`
	} `json:"graphErrors"`

	Tables           []*compiledAction `json:"tables"`
	Operations       []*compiledAction `json:"operations"`
	Assertions       []*compiledAction `json:"assertions"`
	Declarations     []*compiledAction `json:"declarations"`
	Notebooks        []*compiledAction `json:"notebooks"`
	DataPreparations []*compiledAction `json:"dataPreparations"`
	PropertyGraphs   []*compiledAction `json:"propertyGraphs"`
	Tests            []*compiledAction `json:"tests"`

	// Only an execution graph has these.
	RunConfig *struct{}  `json:"runConfig"`
	Actions   []struct{} `json:"actions"`
}

type projectConfig struct {
	DefaultDatabase string `json:"defaultDatabase"`
	DefaultSchema   string `json:"defaultSchema"`
	DefaultLocation string `json:"defaultLocation"`
	LineageEnabled  *bool  `json:"lineageEnabled"`
}

type compiledError struct {
	FileName     string `json:"fileName"`
	ActionName   string `json:"actionName"`
	ActionTarget Target `json:"actionTarget"`
	Message      string `json:"message"`
}

// compiledAction has the fields of every kind of action, as the kinds agree on their names.
type compiledAction struct {
	Target            Target     `json:"target"`
	CanonicalTarget   Target     `json:"canonicalTarget"`
	DependencyTargets []Target   `json:"dependencyTargets"`
	FileName          string     `json:"fileName"`
	Disabled          bool       `json:"disabled"`
	Tags              []string   `json:"tags"`
	ActionDescriptor  descriptor `json:"actionDescriptor"`

	// Early versions of core 1 link actions by name alone.
	Name         string   `json:"name"`
	Dependencies []string `json:"dependencies"`

	EnumType           any      `json:"enumType"` // a name or a number
	Type               string   `json:"type"`
	Materialized       bool     `json:"materialized"`
	Query              string   `json:"query"`
	PreOps             []string `json:"preOps"`
	PostOps            []string `json:"postOps"`
	IncrementalQuery   string   `json:"incrementalQuery"`
	IncrementalPreOps  []string `json:"incrementalPreOps"`
	IncrementalPostOps []string `json:"incrementalPostOps"`
	Where              string   `json:"where"`
	UniqueKey          []string `json:"uniqueKey"`
	Protected          bool     `json:"protected"`
	OnSchemaChange     any      `json:"onSchemaChange"`      // a name or a number
	Strategy           any      `json:"incrementalStrategy"` // a name or a number
	BigQuery           struct {
		PartitionBy             string   `json:"partitionBy"`
		ClusterBy               []string `json:"clusterBy"`
		UpdatePartitionFilter   string   `json:"updatePartitionFilter"`
		IncrementalPredicates   []string `json:"incrementalPredicates"`
		RequirePartitionFilter  bool     `json:"requirePartitionFilter"`
		PartitionExpirationDays int      `json:"partitionExpirationDays"`
	} `json:"bigquery"`

	Queries      []string `json:"queries"`      // operations
	HasOutput    bool     `json:"hasOutput"`    // operations
	ParentAction Target   `json:"parentAction"` // assertions
	Targets      []Target `json:"targets"`      // data preparations
	ErrorTable   Target   `json:"errorTable"`   // data preparations
	YAML         string   `json:"dataPreparationYaml"`
	Notebook     string   `json:"notebookContents"`
	Description  string   `json:"description"` // property graphs
}

type descriptor struct {
	Description string `json:"description"`
	Columns     []struct {
		Path        []string `json:"path"`
		Description string   `json:"description"`
		PolicyTags  []string `json:"bigqueryPolicyTags"`
	} `json:"columns"`
}

func (c *compiledGraph) graph() (*Graph, error) {
	config := cmp.Or(c.ProjectConfig, &projectConfig{})
	g := &Graph{
		DefaultProject:  config.DefaultDatabase,
		DefaultDataset:  config.DefaultSchema,
		DefaultLocation: config.DefaultLocation,
		LineageEnabled:  config.LineageEnabled,
	}
	for _, e := range c.GraphErrors.CompilationErrors {
		if e.ActionTarget.Name != "" {
			e.ActionName = g.qualify(e.ActionTarget).String()
		}
		g.Errors = append(g.Errors, CompilationError{File: e.FileName, Action: e.ActionName, Message: e.Message})
	}
	g.Errors = attribute(g.Errors)

	lists := []struct {
		key     string
		kind    Kind
		actions []*compiledAction
	}{
		{"tables", Table, c.Tables},
		{"operations", Operations, c.Operations},
		{"assertions", Assertion, c.Assertions},
		{"declarations", Declaration, c.Declarations},
		{"notebooks", Notebook, c.Notebooks},
		{"dataPreparations", DataPreparation, c.DataPreparations},
		{"propertyGraphs", PropertyGraph, c.PropertyGraphs},
		{"tests", UnitTest, c.Tests},
	}
	byName := map[string]Target{}
	for _, list := range lists {
		for _, a := range list.actions {
			if a != nil && a.Name != "" && list.kind != UnitTest {
				byName[a.Name] = a.Target
			}
		}
	}
	for _, list := range lists {
		for i, a := range list.actions {
			switch {
			case a != nil && a.Type == "inline":
				// Its query is pasted into its readers, and it builds nothing.
			case a != nil && a.Target.Name != "":
				g.Actions = append(g.Actions, a.action(list.kind, g, byName))
			case list.kind != UnitTest && len(g.Errors) == 0:
				// Older unit tests have no target, and an action that failed to compile may lack one.
				return nil, fmt.Errorf("%s[%d] has no target", list.key, i)
			}
		}
	}
	return g, nil
}

// qualify gives a target the default project and dataset where it names none.
func (g *Graph) qualify(t Target) Target {
	if t.Name == "" {
		return Target{}
	}
	return Target{cmp.Or(t.Project, g.DefaultProject), cmp.Or(t.Dataset, g.DefaultDataset), t.Name}
}

func (c *compiledAction) action(kind Kind, g *Graph, byName map[string]Target) *Action {
	if kind == Table {
		kind = c.relationKind()
	}
	a := &Action{
		Kind:            kind,
		Target:          g.qualify(c.Target),
		CanonicalTarget: g.qualify(cmp.Or(c.CanonicalTarget, c.Target)),
		File:            c.FileName,
		Disabled:        c.Disabled,
		Tags:            c.Tags,
		Dependencies:    c.dependencies(g, byName),
		Description:     cmp.Or(c.ActionDescriptor.Description, c.Description),
		Script:          Script{Pre: c.PreOps, Query: c.Query, Post: c.PostOps},
		Queries:         c.Queries,
		HasOutput:       c.HasOutput,
		Parent:          g.qualify(c.ParentAction),
	}
	for _, column := range c.ActionDescriptor.Columns {
		a.DescribeColumn(column.Path, column.Description, column.PolicyTags)
	}
	c.copyTableOptions(a)
	a.SetCode(c.Notebook)
	if kind == IncrementalTable {
		a.Incremental = Script{Pre: c.IncrementalPreOps, Query: c.incrementalQuery(), Post: c.IncrementalPostOps}
		a.OnSchemaChange, a.Protected = c.schemaChangeMode(), c.Protected
		a.InsertOverwrite = c.Strategy == "INSERT_OVERWRITE" || c.Strategy == 2.0
	}
	if kind == DataPreparation {
		g.AddPreparationTables(a, c.YAML, append(c.Targets, c.ErrorTable)...)
	}
	return a
}

func (c *compiledAction) copyTableOptions(a *Action) {
	options := &c.BigQuery
	a.Keys = Keys{
		Partition: options.PartitionBy, Cluster: options.ClusterBy, Unique: c.UniqueKey,
		UpdatePartitionFilter: options.UpdatePartitionFilter, Predicates: options.IncrementalPredicates,
	}
	a.RequirePartitionFilter = options.RequirePartitionFilter
	a.PartitionExpirationDays = options.PartitionExpirationDays
}

// schemaChangeMode is IGNORE where the graph has none, as core 2 knows no other.
func (c *compiledAction) schemaChangeMode() SchemaChangeMode {
	for number, mode := range []SchemaChangeMode{1: FailOnSchemaChange, 2: ExtendSchema, 3: SynchronizeSchema} {
		if mode != "" && (c.OnSchemaChange == string(mode) || c.OnSchemaChange == float64(number)) {
			return mode
		}
	}
	return IgnoreSchemaChange
}

func (c *compiledAction) relationKind() Kind {
	name := strings.ToUpper(c.Type)
	switch c.EnumType {
	case "TABLE", 1.0:
		name = "TABLE"
	case "INCREMENTAL", 2.0:
		name = "INCREMENTAL"
	case "VIEW", 3.0:
		name = "VIEW"
	}
	switch {
	case name == "INCREMENTAL":
		return IncrementalTable
	case name == "VIEW" && c.Materialized:
		return MaterializedView
	case name == "VIEW":
		return View
	}
	return Table
}

// incrementalQuery applies the deprecated where option as Dataform does.
func (c *compiledAction) incrementalQuery() string {
	query := cmp.Or(c.IncrementalQuery, c.Query)
	if c.Where == "" {
		return query
	}
	return "select * from (" + query + "\n) as subquery where " + c.Where
}

func (c *compiledAction) dependencies(g *Graph, byName map[string]Target) []Target {
	targets := c.DependencyTargets
	if len(targets) == 0 {
		for _, name := range c.Dependencies {
			if target, ok := byName[name]; ok {
				targets = append(targets, target)
			}
		}
	}
	for i, target := range targets {
		targets[i] = g.qualify(target)
	}
	return targets
}
