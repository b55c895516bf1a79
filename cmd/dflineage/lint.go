package main

import (
	"bufio"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/lint"
)

const exitLintError = 3

type lintFlags struct{ schemas, settings, format string }

func (c *cli) lintCommand() *cobra.Command {
	var f lintFlags
	cmd := &cobra.Command{
		Use:   "lint [GRAPH...]",
		Short: "Check a whole project offline, and follow its policy tags",
		Long: `Lint reports as errors what BigQuery or Dataform would refuse, and as warnings what
lineage shows: lost policy tags, missing refs, and unused or undefined columns. It
needs no credentials, and exits with status 3 if there is an error. GRAPH is the
current folder by default.

` + graphHelp + severalHelp,
		Example: `  dflineage lint
  dflineage lint warehouse --format github
  dflineage lint graph.json --schemas schemas --format sarif > lint.sarif`,
		Args: arguments("[GRAPH...]"),
		RunE: func(cmd *cobra.Command, args []string) error {
			args, err := projectOrHere(args)
			if err != nil {
				return err
			}
			return c.lint(cmd.Context(), args, &f)
		},
	}
	schemasFlag(cmd, &f.schemas)
	projectSettingsFlag(cmd, &f.settings)
	formatFlag(cmd, &f.format, "text", "json", "sarif", "github")
	return cmd
}

// lintReport is all that lint prints.
type lintReport struct {
	*lint.Report
	input  *input
	result *lineage.Result
	// notes say what could not be checked.
	notes []string
}

func (c *cli) lint(ctx context.Context, args []string, f *lintFlags) error {
	inputs := newInputs(args)
	settings, err := readLintSettings(f.settings, inputs)
	if err != nil {
		return err
	}
	if err := c.readInputs(ctx, inputs); err != nil {
		return err
	}
	project, err := c.analyzeProject(ctx, inputs, f.schemas)
	if err != nil {
		return err
	}
	result := &project.Result
	report := &lintReport{Report: settings.apply(result, lint.Check(result)), input: inputs[0], result: result}
	if len(inputs) > 1 {
		report.input = &input{name: "the project"} // its files count from the current folder
	}
	lint.Locate(result, report.Findings)
	report.addNotes()

	if err := c.writeLint(report, f.format); err != nil {
		return err
	}
	if slices.ContainsFunc(report.Findings, func(f lint.Finding) bool { return f.Severity == lint.Error }) {
		return exitStatus(exitLintError)
	}
	return nil
}

func (c *cli) writeLint(report *lintReport, format string) error {
	w := bufio.NewWriter(c.stdout) // it keeps the first error for Flush
	switch format {
	case "json":
		return report.writeJSON(c.stdout)
	case "sarif":
		return report.writeSARIF(c.stdout)
	case "github":
		report.writeAnnotations(w)
	default:
		report.print(w)
	}
	return w.Flush()
}

func (r *lintReport) addNotes() {
	note := func(format string, args ...any) { r.notes = append(r.notes, fmt.Sprintf(format, args...)) }
	if !r.result.Checked {
		note("An earlier version stored this lineage, so most rules were not checked. Give the project itself.")
		return
	}
	var unknown []string
	isRead := map[string]bool{}
	for i := range r.result.TableFlows {
		isRead[r.result.TableFlows[i].From] = true
	}
	for i := range r.result.TableFlows {
		delete(isRead, r.result.TableFlows[i].To)
	}
	for _, t := range r.result.Tables {
		if t.Partial && isRead[t.Name] {
			unknown = append(unknown, t.Name)
		}
	}
	if len(unknown) > 0 {
		note("Without the schemas of %s, such as %s, their columns, types and policy tags were not checked. "+
			"'dflineage schemas' saves them.", count(len(unknown), "source"), unknown[0])
	}
	if gap := lint.HidesReaders(r.result); gap != nil && gap.Reason != lineage.CompilationErrors {
		note("%s was not checked, as %s has the gap %s and so may read any column.",
			lint.UnusedColumn, gap.Action, gap.Reason)
	}
	for _, a := range r.Unmatched {
		note("The settings accept a finding that is not there: %s.",
			strings.Join(strings.Fields(fmt.Sprintln(a.Rule, a.File, a.Table, a.Column)), " "))
	}
}

// details returns the lines that follow a finding's message.
func details(f *lint.Finding) []string {
	var lines []string
	if !f.Position.InFile() && (f.Position.Line > 0 || f.Position.Compiled != nil) {
		lines = append(lines, "action: "+f.Action) // one file may compile to many
	}
	if len(f.Path) > 1 {
		steps := make([]string, len(f.Path))
		for i, column := range f.Path {
			steps[i] = column.String()
		}
		lines = append(lines, "path: "+strings.Join(steps, " -> "))
	}
	if f.Fix != "" {
		lines = append(lines, "fix: "+f.Fix)
	}
	return lines
}
