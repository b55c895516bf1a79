package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/dflineage/dflineage/internal/compile"
	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/schema"
)

func (c *cli) schemasCommand() *cobra.Command {
	var out string
	cmd := &cobra.Command{
		Use:   "schemas [GRAPH]",
		Short: "Save from BigQuery the schemas that a project needs",
		Long: `Schemas saves the columns of the tables that a project reads and does not rebuild,
and the routines that it calls, in the project's schemas folder. The other commands
find them there, and then need no credentials. It needs the role BigQuery Metadata
Viewer, and runs no billed query.

GRAPH is a Dataform project's folder, by default the current one, or what
'dataform compile --json' prints.`,
		Example: `  dflineage schemas
  dflineage schemas graph.json --out schemas`,
		Args: arguments("[GRAPH]"),
		RunE: func(cmd *cobra.Command, args []string) error {
			args, err := projectOrHere(args)
			if err != nil {
				return err
			}
			return c.saveSchemas(cmd.Context(), args[0], out)
		},
	}
	cmd.Flags().StringVar(&out, "out", "", "`DIR` to save them in (default FOLDER/schemas, or schemas for a file)")
	cobra.CheckErr(cmd.MarkFlagDirname("out"))
	return cmd
}

func (c *cli) saveSchemas(ctx context.Context, arg, out string) error {
	in, err := c.readGraph(ctx, arg)
	if err != nil {
		return err
	}
	if out == "" {
		if out = compile.SchemasFolder; in.isFolder {
			out = filepath.Join(arg, out)
		}
	}
	source, err := c.openSchemas(fromBigQuery, nil)
	if err != nil {
		return err
	}
	defer source.close()
	if err := source.fetchNeeded(ctx, in.graph); err != nil {
		return err
	}
	files, err := source.catalog.Files()
	if err != nil {
		return err
	}
	for name, text := range files {
		file := filepath.Join(out, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o777), os.WriteFile(file, text, 0o666)); err != nil {
			return fmt.Errorf("saving the schemas: %w", err)
		}
	}
	return c.reportSaved(source.catalog, len(files), out)
}

// fetchNeeded reads what the project's SQL cannot tell. A table that each run replaces is
// asked for only if its columns are still not all known once its sources' are.
func (s *schemaSource) fetchNeeded(ctx context.Context, graph *dataform.Graph) error {
	isReplaced := map[string]bool{}
	for _, a := range graph.Actions {
		isQuery := a.Kind.IsRelation() && a.Kind != dataform.IncrementalTable || a.Kind == dataform.Assertion
		isReplaced[a.Target.String()] = isQuery && !a.Disabled
	}
	for {
		result := lineage.Analyze(graph, s.catalog)
		lacking := result.Lacking
		tables := slices.DeleteFunc(slices.Clone(lacking.Tables), func(name string) bool { return isReplaced[name] })
		if len(tables)+len(lacking.Routines) == 0 {
			for _, t := range result.Tables {
				if _, isLacking := slices.BinarySearch(lacking.Tables, t.Name); isLacking && t.Partial {
					tables = append(tables, t.Name)
				}
			}
		}
		if len(tables)+len(lacking.Routines) == 0 {
			return nil
		}
		if err := s.fetch(ctx, tables, lacking.Routines); err != nil {
			return err
		}
	}
}

// reportSaved names what was not saved. It fails if BigQuery refused any, as the folder is then incomplete.
func (c *cli) reportSaved(catalog *schema.Catalog, saved int, out string) error {
	w := bufio.NewWriter(c.stdout) // it keeps the first error for Flush
	fmt.Fprintf(w, "Saved %s in %s.\n", count(saved, "schema"), printable(out))
	unreadable := 0
	report := func(name string, isMissing, isUnreadable bool) {
		if isMissing {
			fmt.Fprintln(w, "  not in BigQuery:", printable(name))
		} else if isUnreadable {
			fmt.Fprintln(w, "  could not be read:", printable(name))
			unreadable++
		}
	}
	for _, name := range slices.Sorted(maps.Keys(catalog.Tables)) {
		t := catalog.Tables[name]
		report(name, t == nil, t != nil && t.Unreadable)
	}
	for _, name := range slices.Sorted(maps.Keys(catalog.Routines)) {
		r := catalog.Routines[name]
		report(name, r == nil, r != nil && r.Unreadable)
	}
	if err := w.Flush(); err != nil || unreadable == 0 {
		return err
	}
	return fmt.Errorf("BigQuery refused or failed to give %s: check that you have roles/bigquery.metadataViewer there",
		count(unreadable, "schema"))
}
