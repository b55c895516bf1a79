package main

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dflineage/dflineage/internal/compile"
	"github.com/dflineage/dflineage/internal/gcp"
	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/schema"
)

// schemaSource is where a command's schemas come from: BigQuery, or any number of folders.
type schemaSource struct {
	catalog *schema.Catalog
	folders []string
	google  *gcp.Clients
	status  *statusLine
	// cache is nil unless several versions of a project are analyzed.
	cache *lineage.Cache
}

// openSchemas follows --schemas or --bigquery. With neither, it reads the schemas that project folders hold.
func (c *cli) openSchemas(flag string, inputs []*input) (*schemaSource, error) {
	s := &schemaSource{
		catalog: &schema.Catalog{Tables: map[string]*schema.Table{}, Routines: map[string]*schema.Routine{}},
		status:  c.status,
	}
	switch flag {
	case fromBigQuery:
		settings, err := c.googleSettings()
		if err != nil {
			return nil, err
		}
		s.google = gcp.New(settings)
	case "":
		for _, in := range inputs {
			if err := s.addProjectSchemas(in); err != nil {
				return nil, err
			}
		}
	default:
		catalog, err := loadSchemas(flag)
		if err != nil {
			return nil, err
		}
		s.catalog, s.folders = catalog, []string{flag}
	}
	return s, nil
}

func (s *schemaSource) addProjectSchemas(in *input) error {
	dir := filepath.Join(in.arg, compile.SchemasFolder)
	if !in.isFolder || checkFolder("", dir) != nil {
		return nil //nolint:nilerr // a project need not have schemas
	}
	catalog, err := readSchemas(dir, schema.ReadSharedDir)
	if err != nil || len(catalog.Tables)+len(catalog.Routines) == 0 {
		return err
	}
	maps.Copy(s.catalog.Tables, catalog.Tables)
	maps.Copy(s.catalog.Routines, catalog.Routines)
	s.folders = append(s.folders, dir)
	return nil
}

// loadSchemas reads the folder that --schemas names.
func loadSchemas(dir string) (*schema.Catalog, error) {
	if err := checkFolder("--schemas", dir); err != nil {
		return nil, err
	}
	return readSchemas(dir, schema.ReadDir)
}

func readSchemas(dir string, read func(fs.FS) (*schema.Catalog, error)) (*schema.Catalog, error) {
	catalog, err := read(os.DirFS(dir))
	if err != nil {
		return nil, fmt.Errorf("reading the schemas in %s: %w", printable(dir), err)
	}
	return catalog, nil
}

func (s *schemaSource) close() {
	if s.google != nil {
		_ = s.google.Close() // it only read
	}
}

func (s *schemaSource) analyze(ctx context.Context, graph *dataform.Graph) (*lineage.Result, error) {
	if s.google == nil {
		return s.cache.Analyze(graph, s.catalog), nil
	}
	return lineage.AnalyzeFetching(graph, s.catalog, func(tables, routines []string) error {
		return s.fetch(ctx, tables, routines)
	})
}

func (s *schemaSource) fetch(ctx context.Context, tables, routines []string) error {
	s.status.progress("reading "+count(len(tables), "schema")+" from BigQuery", 0, 0)
	if err := s.google.BigQuery.Fill(ctx, s.catalog, tables, routines); err != nil {
		return fmt.Errorf("reading schemas from BigQuery: %w", err)
	}
	return nil
}

// warnOfUnusedSchemas catches the folder of another project, or of another environment of this one.
func (c *cli) warnOfUnusedSchemas(s *schemaSource, results ...*lineage.Result) {
	if len(s.folders) == 0 || len(results) == 0 || slices.ContainsFunc(results, s.serves) {
		return
	}
	example := "it has no project.dataset.table.json file"
	if names := slices.Collect(maps.Keys(s.catalog.Tables)); len(names) > 0 {
		example = "it has " + slices.Min(names)
	}
	if i := slices.IndexFunc(results[0].Tables, func(t lineage.Table) bool { return t.Partial }); i >= 0 {
		example += ", and the project reads " + results[0].Tables[i].Name
	}
	fmt.Fprintf(c.stderr, "warning: no schema in %s matches a table of the project: %s\n",
		printable(strings.Join(s.folders, " or ")), printable(example))
}

// serves reports whether the catalog has any table or routine that the result names.
func (s *schemaSource) serves(result *lineage.Result) bool {
	for _, t := range result.Tables {
		if s.catalog.Tables[t.Name] != nil {
			return true
		}
		if prefix, isWildcard := strings.CutSuffix(t.Name, "*"); isWildcard {
			for name := range s.catalog.Tables {
				if strings.HasPrefix(name, prefix) {
					return true
				}
			}
		}
	}
	return slices.ContainsFunc(result.Actions, func(a lineage.Action) bool {
		return slices.ContainsFunc(a.Uses, func(name string) bool { return s.catalog.Routines[name] != nil })
	})
}
