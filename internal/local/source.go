// Package local lets the handlers run without Google Cloud: files stand for Dataform
// and BigQuery, and goroutines for the work topic. A compilation is named by a hash of
// its file, so that saving another graph is a release, and putting the old one back
// is a rollback.
package local

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	"github.com/dflineage/dflineage/internal/errclass"
	"github.com/dflineage/dflineage/lineage/dataform"
)

// CompilationID names the compilation that a graph's text stands for.
func CompilationID(text []byte) string {
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:8])
}

// files is what the sources of this package have in common.
type files struct{}

// ReadsFiles implements [handlers.Files].
func (files) ReadsFiles() {}

// ProjectID implements [handlers.Source].
func (files) ProjectID(_ context.Context, number string) (string, error) {
	return "", fmt.Errorf("files cannot tell the id of project number %s: %w", number, errclass.ErrNotFound)
}

// OneGraph is a [handlers.Source] of one environment, whose live release is already in memory.
type OneGraph struct {
	files
	Environment dataform.Environment
	Compilation dataform.Compilation
	Compiled    *dataform.Graph
}

// Repositories implements [handlers.Source].
func (r *OneGraph) Repositories(context.Context, string, string) ([]dataform.Repository, error) {
	return []dataform.Repository{r.Environment.Repository}, nil
}

// ReleaseConfigs implements [handlers.Source].
func (r *OneGraph) ReleaseConfigs(context.Context, dataform.Repository) ([]string, error) {
	return []string{r.Environment.Name}, nil
}

// Live implements [handlers.Source].
func (r *OneGraph) Live(_ context.Context, env dataform.Environment) (string, error) {
	if env != r.Environment {
		// Not ErrNotFound, which would mean that the environment was deleted.
		return "", fmt.Errorf("no graph was given for %s: %w", env, errclass.ErrInvalid)
	}
	return r.Compilation.ID, nil
}

// Graph implements [handlers.Source].
func (r *OneGraph) Graph(
	_ context.Context, _ dataform.Environment, compilation string,
) (dataform.Compilation, *dataform.Graph, error) {
	if compilation != r.Compilation.ID {
		return dataform.Compilation{}, nil, fmt.Errorf("compilation %s: %w", compilation, errclass.ErrNotFound)
	}
	return r.Compilation, r.Compiled, nil
}
