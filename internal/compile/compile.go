// Package compile turns a Dataform project's folder into its graph, with Dataform's own CLI.
//
// Compiling takes far longer than analyzing, so each graph is cached under a digest of all that
// can change it. The digest holds no path, and two copies of a project share one entry. Nothing
// is written into the project: one whose packages are not installed is compiled in a copy.
package compile

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/dflineage/dflineage/lineage/dataform"
)

// Compiler compiles projects. It is safe for concurrent use.
type Compiler struct {
	// Flags are passed on to `dataform compile`.
	Flags []string
	// CacheDir holds compiled graphs. If it is empty, or cannot be written, nothing is cached.
	CacheDir string
	// Recompile replaces what is cached.
	Recompile bool
	// Progress, if set, is told of each slow step.
	Progress func(step string)

	fetchMu sync.Mutex
	fetched map[string]bool // the releases of the CLI that npx has installed
}

// Compilation is a compiled project.
type Compilation struct {
	// Graph has its sources, and may have errors.
	Graph *dataform.Graph
	// JSON is what Dataform printed.
	JSON []byte
}

// Compile returns the graph of the project in dir, and so runs the project's JavaScript. If its
// packages are not installed, it takes those of the first of others that asks for the same ones,
// as a checkout does for an export of one of its commits. Failing that, npm installs them.
func (c *Compiler) Compile(ctx context.Context, dir string, others ...string) (*Compilation, error) {
	p, err := readProject(dir, others)
	if err != nil {
		return nil, err
	}
	key, err := p.digest(c.Flags)
	if err != nil {
		return nil, err
	}
	cache := cache{c.CacheDir}
	if !c.Recompile {
		if compilation, err := p.parse(cache.get(key)); err == nil {
			return compilation, nil
		}
	}

	compilation, err := c.compile(ctx, p)
	if err != nil {
		return nil, err
	}
	if !p.hasChanged() {
		cache.put(key, compilation.JSON)
	}
	return compilation, nil
}

func (c *Compiler) compile(ctx context.Context, p *project) (*Compilation, error) {
	if p.modules == filepath.Join(p.dir, modulesFolder) {
		return c.runDataform(ctx, p, p.dir)
	}
	copied, err := os.MkdirTemp("", "dflineage-project-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(copied) //nolint:errcheck // the system clears what is left
	if err := p.copyTo(copied); err != nil {
		return nil, fmt.Errorf("copying it to compile: %w", err)
	}
	if p.modules == "" && p.needsPackages() {
		if err := c.installPackages(ctx, copied); err != nil {
			return nil, err
		}
	}
	return c.runDataform(ctx, p, copied)
}

func (c *Compiler) progress(step string) {
	if c.Progress != nil {
		c.Progress(step)
	}
}
