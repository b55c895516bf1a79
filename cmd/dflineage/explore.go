package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/dflineage/dflineage/internal/explorer"
	"github.com/dflineage/dflineage/lineage"
)

func (c *cli) exploreCommand() *cobra.Command {
	var schemas, settings, out string
	var opts explorer.Options
	cmd := &cobra.Command{
		Use:   "explore GRAPH...",
		Short: "Write lineage as one HTML page to search and browse",
		Long: `Explore writes one HTML file with a search, a graph of tables and columns, how
each column is made, what lint finds, and lists to export.

The page needs no server and makes no network request. Several graphs are joined
where they name the same table.

` + graphHelp,
		Example: `  dflineage explore . --include-sql
  dflineage explore graph.json --schemas schemas --out lineage.html
  dflineage explore core/lineage.json marketing/lineage.json --out company.html`,
		Args: arguments("GRAPH..."),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := checkPagePath(out, args); err != nil {
				return err
			}
			inputs := newInputs(args)
			chosen, err := readProjectSettings(settings, inputs[0])
			if err != nil {
				return err
			}
			opts.Lint = chosen.Lint
			project, err := c.loadProject(cmd.Context(), args, schemas)
			if err != nil {
				return err
			}
			lacksSQL := func(a lineage.Action) bool { return a.Source == nil }
			if opts.IncludeSQL && slices.ContainsFunc(project.Actions, lacksSQL) {
				stored := "an input"
				if len(inputs) == 1 {
					stored = inputs[0].name
				}
				fmt.Fprintf(c.stderr, "warning: %s is stored lineage, which has no SQL to include\n", stored)
			}
			return c.savePage(cmd.Context(), out, []*lineage.Snapshot{project}, opts)
		},
	}
	schemasFlag(cmd, &schemas)
	projectSettingsFlag(cmd, &settings)
	cmd.Flags().StringVar(&out, "out", "lineage.html", "`FILE` to write, or - for standard output")
	cmd.Flags().StringVar(&opts.Title, "title", "", "`TEXT` to name the page, in place of its environment")
	cmd.Flags().BoolVar(&opts.IncludeSQL, "include-sql", false, "put the compiled SQL and its expressions in the page")
	cobra.CheckErr(cmd.MarkFlagFilename("out", "html"))
	return cmd
}

// checkPagePath refuses an --out that names nothing, or one of the inputs.
func checkPagePath(out string, inputs []string) error {
	if out == "" {
		return usageErrorf("--out names no file")
	}
	existing, err := os.Stat(out)
	if err == nil && slices.ContainsFunc(inputs, func(input string) bool {
		info, err := os.Stat(input)
		return err == nil && os.SameFile(info, existing)
	}) {
		return usageErrorf("--out %s would overwrite an input", printable(out))
	}
	return nil
}

func (c *cli) savePage(ctx context.Context, out string, snapshots []*lineage.Snapshot, opts explorer.Options) error {
	if out == "-" {
		return explorer.Write(ctx, c.stdout, snapshots, opts)
	}
	if err := os.MkdirAll(filepath.Dir(out), 0o777); err != nil {
		return fmt.Errorf("making the page's folder: %w", err)
	}
	file, err := os.Create(out)
	if err != nil {
		return fmt.Errorf("saving the page: %w", err)
	}
	if err := cmp.Or(explorer.Write(ctx, file, snapshots, opts), file.Close()); err != nil {
		return err
	}
	fmt.Fprintf(c.stderr, "Wrote %s. Open it in a browser.\n", printable(out))
	return nil
}
