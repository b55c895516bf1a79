package main

import (
	"bufio"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/explain"
	"github.com/dflineage/dflineage/lineage/trace"
)

type explainFlags struct {
	schemas, format string
	all             bool
}

func (c *cli) explainCommand() *cobra.Command {
	var f explainFlags
	cmd := &cobra.Command{
		Use:   "explain [PROJECT...] TABLE:COLUMN",
		Short: "Show how a column is calculated, down to the raw columns",
		Long: `Explain prints each expression between a column and its ultimate sources, with its
file and line, through CTEs, models, variables and functions. Renames are left
out. It ends with the sources, and the conditions that decide the value. TABLE
may leave out its project and dataset if that leaves no doubt.

PROJECT is a Dataform project's folder, by default the current one. Dataform's
CLI compiles it, running the project's JavaScript. It may also be what
'dataform compile --json' prints. Stored lineage will not do, as it has no SQL.` + severalHelp,
		Example: `  dflineage explain orders:revenue
  dflineage explain path/to/project customers:address.city --all
  dflineage explain graph.json acme.shop.orders:revenue --format json`,
		Args: arguments("TABLE:COLUMN", "[PROJECT...]"),
		RunE: func(cmd *cobra.Command, args []string) error {
			project, err := projectOrHere(args[:len(args)-1])
			if err != nil {
				return err
			}
			return c.explain(cmd.Context(), project, args[len(args)-1], &f)
		},
	}
	cmd.Flags().BoolVar(&f.all, "all", false, "cut no long expression or list short")
	schemasFlag(cmd, &f.schemas)
	formatFlag(cmd, &f.format, "text", "json")
	return cmd
}

func (c *cli) explain(ctx context.Context, projects []string, name string, f *explainFlags) error {
	if !strings.Contains(name, ":") {
		return usageErrorf("name a column as TABLE:COLUMN")
	}
	project, err := c.loadProject(ctx, projects, f.schemas)
	if err != nil {
		return err
	}
	explainer, err := explain.New(&project.Result)
	if err != nil {
		return fmt.Errorf("%s: %w; give the project's folder or its compiled graph", printable(projects[0]), err)
	}
	column, err := findAsset(trace.New(&lineage.Result{Tables: project.Tables}), name)
	if err != nil {
		return err
	}
	if column.Column == "" || column.Column == trace.AllColumns {
		return usageErrorf("name one column of %s, as TABLE:COLUMN", printable(column.Table))
	}
	explanation := explainer.Column(column)
	if f.format == "json" {
		return printJSON(c.stdout, struct {
			FormatVersion int `json:"formatVersion"`
			*explain.Explanation
		}{1, explanation})
	}
	w := bufio.NewWriter(c.stdout) // it keeps the first error for Flush
	newExplainPrinter(w, explanation, f.all).print()
	return w.Flush()
}
