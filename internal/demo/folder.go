package demo

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/dflineage/dflineage/blindata/blindatatest"
	"github.com/dflineage/dflineage/examples"
	"github.com/dflineage/dflineage/internal/explorer"
	"github.com/dflineage/dflineage/internal/state"
	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/schema"
)

// What the demo leaves in its folder.
const (
	Prod     = "prod.json"
	Staging  = "staging.json"
	Graphs   = "graphs" // laid out for serve
	Schemas  = "schemas"
	State    = "state"
	Reports  = "reports"
	Explorer = "explorer.html"
	Catalog  = "blindata.txt"
	Events   = "openlineage.jsonl"

	// marker shows that these names are an earlier demo's, and not a person's own files.
	marker = ".dflineage-demo"
)

type folder string

func (f folder) path(name string) string { return filepath.Join(string(f), name) }

func (f folder) write(name string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(f.path(name)), 0o777); err != nil {
		return err
	}
	return os.WriteFile(f.path(name), data, 0o666)
}

// prepare removes what an earlier demo left, as the stand-in starts empty, and unpacks the example.
func (f folder) prepare() error {
	_, err := os.Stat(f.path(marker))
	earlierDemo := err == nil
	for _, name := range []string{Prod, Staging, Graphs, Schemas, State, Reports, Explorer, Catalog, Events} {
		if _, err := os.Lstat(f.path(name)); err != nil {
			continue
		}
		if !earlierDemo {
			return fmt.Errorf("it holds %s, which the demo would replace: choose another folder", name)
		}
		if err := os.RemoveAll(f.path(name)); err != nil {
			return err
		}
	}
	if err := f.write(marker, nil); err != nil {
		return err
	}
	for name, env := range map[string]dataform.Environment{Prod: prod, Staging: staging} {
		graph, err := examples.Files.ReadFile("ecommerce-demo/compiled/" + name)
		if err != nil {
			return err
		}
		err = errors.Join(f.write(name, graph), f.write(path.Join(Graphs, env.String()+".json"), graph))
		if err != nil {
			return err
		}
	}
	schemas, err := fs.Sub(examples.Files, "ecommerce-demo/schemas")
	if err != nil {
		return err
	}
	return os.CopyFS(f.path(Schemas), schemas)
}

func (f folder) saveReports(steps []Step) error {
	for i, step := range steps {
		text, err := json.MarshalIndent(step.Report, "", "  ")
		if err != nil {
			return err
		}
		name := fmt.Sprintf("%d-%s.json", i+1, strings.ReplaceAll(step.Event, " ", "-"))
		if err := f.write(path.Join(Reports, name), append(text, '\n')); err != nil {
			return err
		}
	}
	return nil
}

func (f folder) saveCatalog(catalog *blindatatest.Server) error {
	return f.write(Catalog, []byte(strings.Join(catalog.Dump(), "\n")+"\n"))
}

// saveExplorer writes one page for the snapshots that the handlers stored, with the SQL of their graphs.
func (f folder) saveExplorer(ctx context.Context) error {
	catalog, err := schema.ReadDir(os.DirFS(f.path(Schemas)))
	if err != nil {
		return err
	}
	snapshots := make([]*lineage.Snapshot, 2)
	for i, env := range []dataform.Environment{prod, staging} {
		if snapshots[i], err = f.snapshotWithSQL(env, catalog); err != nil {
			return err
		}
	}
	var page bytes.Buffer
	options := explorer.Options{Title: repository.String(), IncludeSQL: true}
	if err := explorer.Write(ctx, &page, snapshots, options); err != nil {
		return err
	}
	return f.write(Explorer, page.Bytes())
}

// snapshotWithSQL analyzes an environment's graph again, as its stored snapshot has the runs but no SQL.
func (f folder) snapshotWithSQL(env dataform.Environment, catalog *schema.Catalog) (*lineage.Snapshot, error) {
	stored, storedErr := os.ReadFile(f.path(path.Join(State, state.Path(env, "lineage.json"))))
	compiled, compiledErr := os.ReadFile(f.path(env.Name + ".json"))
	if err := errors.Join(storedErr, compiledErr); err != nil {
		return nil, err
	}
	snapshot, snapshotErr := lineage.ReadSnapshot(stored)
	graph, graphErr := dataform.ParseGraph(compiled)
	sources, sourcesErr := exampleSources()
	if err := errors.Join(snapshotErr, graphErr, sourcesErr); err != nil {
		return nil, err
	}
	graph.AddSources(sources)
	snapshot.Result = *lineage.Analyze(graph, catalog)
	return snapshot, nil
}

// exampleSources returns the text of the example's files, by their path in the project.
func exampleSources() (map[string]string, error) {
	const project = "ecommerce-demo/"
	sources := map[string]string{}
	err := fs.WalkDir(examples.Files, project+"definitions", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := examples.Files.ReadFile(name)
		sources[strings.TrimPrefix(name, project)] = string(text)
		return err
	})
	return sources, err
}
