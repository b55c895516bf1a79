package synthetic

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/schema"
)

type compiledAction struct {
	Type              dataform.Kind     `json:"type,omitempty"`
	EnumType          string            `json:"enumType,omitempty"`
	Target            dataform.Target   `json:"target"`
	CanonicalTarget   dataform.Target   `json:"canonicalTarget"`
	FileName          string            `json:"fileName"`
	Query             string            `json:"query,omitempty"`
	DependencyTargets []dataform.Target `json:"dependencyTargets,omitempty"`
}

// JSON returns what `dataform compile --json` would print.
func (p *Project) JSON() []byte {
	var models, declarations []compiledAction
	for _, t := range p.declared {
		declarations = append(declarations,
			compiledAction{Target: t.target, CanonicalTarget: t.target, FileName: "definitions/sources.js"})
	}
	// Dataform lists actions in no order of dependency.
	for _, i := range rand.New(rand.NewPCG(1, 0)).Perm(len(p.models)) { //nolint:gosec // it must be repeatable
		t := p.models[i]
		model := compiledAction{
			Type: t.kind, EnumType: strings.ToUpper(string(t.kind)), Target: t.target, CanonicalTarget: t.target,
			FileName: "definitions/" + t.target.Name + ".sqlx", Query: t.query,
		}
		for _, read := range t.reads {
			model.DependencyTargets = append(model.DependencyTargets, read.target)
		}
		models = append(models, model)
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(map[string]any{
		"tables": models, "declarations": declarations, "graphErrors": struct{}{},
		"projectConfig": map[string]string{
			"warehouse": "bigquery", "defaultDatabase": defaultProject, "defaultSchema": "raw", "defaultLocation": "US",
		},
	})
	if err != nil {
		panic(err) // strings and structs always encode
	}
	return []byte(text.String())
}

// Graph returns the project as compiled.
func (p *Project) Graph() *dataform.Graph {
	graph, err := dataform.ParseGraph(p.JSON())
	if err != nil {
		panic(fmt.Errorf("reading a generated graph: %w", err))
	}
	return graph
}

// WriteSchemas saves a catalog as a folder that --schemas takes.
func WriteSchemas(dir string, catalog *schema.Catalog) error {
	files, err := catalog.Files()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), text, 0o666); err != nil {
			return err
		}
	}
	return nil
}
