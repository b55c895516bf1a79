package openlineage

import (
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/dflineage/dflineage/internal/emit/emittest"
	"github.com/dflineage/dflineage/internal/sink"
	"github.com/dflineage/dflineage/lineage/dataform"
)

// lifetime returns the events of a release, of runs in every state, and of its deletion.
func lifetime(t *testing.T, release *sink.Release) []string {
	path := filepath.Join(t.TempDir(), "events.jsonl")
	env := emittest.NewEnvironment(mustNew(t, Config{File: path}, nil), release)
	env.IncludeSQL = true
	for _, state := range []dataform.State{dataform.Succeeded, dataform.Failed, dataform.Cancelled} {
		env.Invoke(release, state)
	}
	env.Invoke(release, dataform.Succeeded).Release = emittest.Expired
	env.Publish(t)
	env.Live = nil
	env.Publish(t)
	return lines(t, path)
}

func TestLinksEqualTheAnalysis(t *testing.T) {
	for name, project := range emittest.Projects(t) {
		t.Run(name, func(t *testing.T) {
			release := project.Release()
			want := map[string]bool{}
			for _, f := range release.Lineage.TableFlows {
				want[f.From+" > "+f.To] = true
			}
			for _, f := range release.Lineage.ColumnFlows {
				how := transformationOf(&f)
				want[fmt.Sprint(f.From, " > ", f.To, " ", how.Type, " ", how.Subtype)] = true
			}
			for _, f := range release.Lineage.RowFlows {
				want[fmt.Sprint(f.From, " > ", f.To, " INDIRECT ", f.Kind)] = true
			}
			byType := map[string]map[string]bool{}
			for _, line := range lifetime(t, release) {
				if e := parse(t, line); !strings.Contains(line, `"jobType":"ASSERTION"`) {
					if byType[e.EventType] == nil {
						byType[e.EventType] = map[string]bool{}
					}
					addLinks(byType[e.EventType], e)
				}
			}
			sameSet(t, slices.Collect(maps.Keys(want)), slices.Collect(maps.Keys(byType["COMPLETE"])))
			for eventType, links := range byType {
				for link := range links {
					if !want[link] {
						t.Errorf("%s has %s", eventType, link)
					}
				}
			}
			t.Logf("%d column flows, %d links in all", len(release.Lineage.ColumnFlows), len(want))
		})
	}
}

func TestTransformations(t *testing.T) {
	project := emittest.Chain(0, 7)
	project.Add(dataform.Table, "t1", `SELECT c0 AS copied, c1 + 1 AS computed, SUM(c2) AS total, COUNT(c3) AS counted,
		MAX(IF(c4 > 0, 1, 0)) AS tested, FARM_FINGERPRINT(CAST(c1 AS STRING)) AS hashed,
		RANK() OVER (ORDER BY c5) AS place FROM p.d.t0 WHERE c6 > 0 GROUP BY c0, c1, c5`, "t0")
	c, env := start(t, Config{}, project.Release())
	env.Publish(t)
	facet := c.take()[0].Outputs[0].Facets.ColumnLineage
	var got []string
	add := func(to string, inputs []receivedField) {
		for _, input := range inputs {
			got = append(got, fmt.Sprint(input.Field, " > ", to, " ", input.Transformations))
		}
	}
	for column, field := range facet.Fields {
		add(column, field.InputFields)
	}
	add("rows", facet.Dataset)
	sameSet(t, []string{
		"c0 > copied [{DIRECT IDENTITY false}]", "c1 > computed [{DIRECT TRANSFORMATION false}]",
		"c2 > total [{DIRECT AGGREGATION false}]", "c3 > counted [{DIRECT AGGREGATION true}]",
		"c4 > tested [{INDIRECT CONDITIONAL true}]", "c1 > hashed [{DIRECT TRANSFORMATION true}]",
		"c5 > place [{INDIRECT WINDOW false}]", "c6 > rows [{INDIRECT FILTER false}]",
		"c0 > rows [{INDIRECT GROUP_BY false}]", "c1 > rows [{INDIRECT GROUP_BY false}]",
		"c5 > rows [{INDIRECT GROUP_BY false}]",
	}, got)
}

// addLinks adds the links that a catalog would draw.
func addLinks(links map[string]bool, e received) {
	add := func(fields []receivedField, to string) {
		for _, f := range fields {
			for _, how := range f.Transformations {
				links[f.Name+":"+f.Field+" > "+to+" "+how.Type+" "+how.Subtype] = true
			}
		}
	}
	for _, output := range e.Outputs {
		for _, input := range e.Inputs {
			links[input.Name+" > "+output.Name] = true
		}
		for column, field := range output.Facets.ColumnLineage.Fields {
			add(field.InputFields, output.Name+":"+column)
		}
		add(output.Facets.ColumnLineage.Dataset, output.Name)
	}
}

// TestEventsMeetTheSpecification needs OpenLineage's JSON Schemas, all in one folder.
func TestEventsMeetTheSpecification(t *testing.T) {
	folder := os.Getenv("DFLINEAGE_TEST_OPENLINEAGE_SPEC")
	if folder == "" {
		t.Skip("DFLINEAGE_TEST_OPENLINEAGE_SPEC is not set")
	}
	spec := jsonschema.NewCompiler()
	spec.AssertFormat()
	spec.UseLoader(specFolder(folder))
	for name, project := range emittest.Projects(t) {
		t.Run(name, func(t *testing.T) {
			events := lifetime(t, project.Release())
			for _, line := range events {
				event, err := jsonschema.UnmarshalJSON(strings.NewReader(line))
				if err != nil {
					t.Fatal(err)
				}
				validate(t, spec, "https://openlineage.io/spec/2-0-2/OpenLineage.json", event)
				validateParts(t, spec, event)
			}
			t.Logf("%d events", len(events))
		})
	}
}

// validateParts checks each event and facet against the schema that it names.
func validateParts(t *testing.T, spec *jsonschema.Compiler, value any) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			validateParts(t, spec, item)
		}
	case map[string]any:
		for key, item := range value {
			if key == "processing_engine" { // the folder need not hold its schema
				continue
			}
			if url, ok := item.(string); ok && strings.TrimPrefix(key, "_") == "schemaURL" {
				validate(t, spec, url, value)
			}
			validateParts(t, spec, item)
		}
	}
}

func validate(t *testing.T, spec *jsonschema.Compiler, url string, value any) {
	schema, err := spec.Compile(url)
	if err == nil {
		err = schema.Validate(value)
	}
	if err != nil {
		t.Fatalf("%v\nin %.1000v", err, value)
	}
}

// specFolder loads a schema only under the address, and so the version, that it gives itself.
type specFolder string

func (folder specFolder) Load(url string) (any, error) {
	file := filepath.Join(string(folder), path.Base(url))
	document, err := jsonschema.FileLoader{}.Load("file://" + filepath.ToSlash(file))
	if object, ok := document.(map[string]any); ok && object["$id"] != url {
		return nil, fmt.Errorf("the folder holds %s", object["$id"])
	}
	return document, err
}
