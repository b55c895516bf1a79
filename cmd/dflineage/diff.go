package main

import (
	"bufio"
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/dflineage/dflineage/internal/gitexport"
	"github.com/dflineage/dflineage/lineage/diff"
	"github.com/dflineage/dflineage/lineage/lint"
)

const exitBreaking = 3

// never is the value of --fail-on that no report reaches.
const never = "never"

type diffFlags struct {
	schemas, format, base string
	settings, failOn      string
	accept, downstream    []string
	includeSQL, all       bool
}

func (c *cli) diffCommand() *cobra.Command {
	var f diffFlags
	cmd := &cobra.Command{
		Use:   "diff (OLD NEW | --base REF [FOLDER])",
		Short: "Say what a change means, what it reaches and what it breaks",
		Long: `Diff compares what each column and each table's rows are made of. It lists each edit
at its line, the columns whose values can differ, and the command that rebuilds
them. It exits with status 3 if NEW breaks something that worked in OLD.

With --base, it compares a project's folder with where its branch left REF.

OLD and NEW are each a GRAPH.
` + graphHelp,
		Example: `  dflineage diff --base main
  dflineage diff --base main --downstream ../marketing
  dflineage diff --base main --include-sql --format markdown
  dflineage diff --base main --format html > change.html
  dflineage diff lineage.json . --fail-on refresh`,
		Args: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("base") {
				return arguments("[FOLDER]")(cmd, args)
			}
			return arguments("OLD", "NEW")(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) error { return c.diff(cmd.Context(), args, f) },
	}
	schemasFlag(cmd, &f.schemas)
	projectSettingsFlag(cmd, &f.settings)
	formatFlag(cmd, &f.format, "text", "json", "markdown", "github", "html")
	flags := cmd.Flags()
	flags.StringVar(&f.base, "base", "", "compare the folder with this git `REF`")
	flags.StringArrayVar(&f.downstream, "downstream", nil,
		"also check this other repository's `GRAPH`, which reads the project; may be repeated")
	flags.BoolVar(&f.includeSQL, "include-sql", false, "show the old and the new SQL of each edit")
	flags.BoolVar(&f.all, "all", false, "cut no list short, and list every changed flow too")
	flags.StringArrayVar(&f.accept, "accept", nil, "let the breaks of this `ACTION` through; may be repeated")
	f.failOn = string(diff.Breaks)
	flags.Var(choice{&f.failOn, []string{
		string(diff.Harmless), string(diff.ChangesData), string(diff.NeedsRefresh), string(diff.MayBreak),
		string(diff.Breaks), never,
	}}, "fail-on", "exit with status 3 from this level up")
	return cmd
}

func (c *cli) diff(ctx context.Context, args []string, f diffFlags) error {
	inputs, err := c.readSides(ctx, args, f.base)
	if err != nil {
		return err
	}
	options, err := diffOptions(inputs[1], f)
	if err != nil {
		return err
	}
	c.warnOfCompilationErrors(inputs[0]) // those of NEW are in the report
	sides, err := c.analyzeSides(ctx, inputs, f)
	if err != nil {
		return err
	}
	report := diff.Compare(&sides[0].Result, &sides[1].Result, options)
	if f.format == "html" {
		err = c.writeDiffPage(ctx, report, sides[1], options)
	} else {
		err = c.writeDiff(report, inputs[1], f)
	}
	if err != nil {
		return err
	}
	if f.failOn != never && report.Level().AtLeast(diff.Level(f.failOn)) {
		return exitStatus(exitBreaking)
	}
	return nil
}

// readSides reads OLD and NEW. With a base, OLD is the folder's files at that commit.
func (c *cli) readSides(ctx context.Context, args []string, base string) ([]*input, error) {
	if len(args) == 2 {
		inputs := newInputs(args)
		return inputs, c.readInputs(ctx, inputs)
	}
	args, err := projectOrHere(args)
	if err != nil {
		return nil, err
	}
	dir := args[0]
	if err := checkFolder("the folder", dir); err != nil {
		return nil, err
	}
	ctx, stop := interruptible(ctx) // so that the export is removed
	defer stop()
	export, err := os.MkdirTemp("", "dflineage-base-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(export) //nolint:errcheck // it is in the system's temporary folder

	folder := gitexport.Folder{Dir: dir, Environ: c.environ}
	commit, err := folder.Base(ctx, base)
	if err == nil {
		err = folder.Export(ctx, commit, export)
	}
	if err != nil {
		return nil, fmt.Errorf("reading %s at %s: %w", printable(dir), printable(base), err)
	}
	inputs := newInputs([]string{export, dir})
	inputs[0].name = fmt.Sprintf("%s (%.12s)", printable(base), commit)
	return inputs, c.readInputs(ctx, inputs)
}

func diffOptions(project *input, f diffFlags) (diff.Options, error) {
	settings, err := readProjectSettings(f.settings, project)
	if err != nil {
		return diff.Options{}, err
	}
	options := diff.Options{IncludeSQL: f.includeSQL, Policy: settings.Diff, Lint: settings.Lint}
	for _, action := range f.accept {
		options.Accept = append(options.Accept, lint.Acceptance{Table: action, Reason: "--accept"})
	}
	return options, nil
}

func (c *cli) writeDiff(report *diff.Report, project *input, f diffFlags) error {
	w := bufio.NewWriter(c.stdout) // it keeps the first error for Flush
	words := diffWords{Report: report, runFlags: c.compiler.Flags, all: f.all}
	switch f.format {
	case "json":
		return report.WriteJSON(c.stdout)
	case "markdown":
		writeMarkdown(w, words)
	case "github":
		annotateDiff(w, words, inRepositories(project, f.downstream))
	default:
		printDiff(w, words)
	}
	return w.Flush()
}
