package main

import (
	"bufio"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/dflineage/dflineage/lineage"
)

func (c *cli) analyzeCommand() *cobra.Command {
	var schemas, format string
	cmd := &cobra.Command{
		Use:   "analyze GRAPH...",
		Short: "Print the lineage of a project",
		Long: `Analyze works out which tables and columns flow into which, and names a gap for
whatever it cannot know. It needs no account. The text is a summary; the JSON has
every flow.

` + graphHelp + severalHelp,
		Example: `  dflineage analyze .
  dflineage analyze core marketing finance
  dflineage analyze graph.json --schemas schemas --format json > lineage.json`,
		Args: arguments("GRAPH..."),
		RunE: func(cmd *cobra.Command, args []string) error {
			project, err := c.loadProject(cmd.Context(), args, schemas)
			if err != nil {
				return err
			}
			if format == "json" {
				return project.WriteJSON(c.stdout)
			}
			return printSummary(c.stdout, &project.Result)
		},
	}
	schemasFlag(cmd, &schemas)
	formatFlag(cmd, &format, "text", "json")
	return cmd
}

func printSummary(stdout io.Writer, result *lineage.Result) error {
	w := bufio.NewWriter(stdout) // it keeps the first error for Flush
	printTables(w, result)
	printGaps(w, result.Gaps)
	size := lineageSize(len(result.Actions), len(result.Tables),
		len(result.TableFlows), len(result.ColumnFlows), len(result.RowFlows))
	fmt.Fprintf(w, "%s, %s\n", size, count(len(result.Gaps), "gap"))
	wantsSchema := func(gap lineage.Gap) bool { return gap.Reason == lineage.ColumnsUnavailable }
	if slices.ContainsFunc(result.Gaps, wantsSchema) {
		fmt.Fprintln(w, "To close COLUMNS_UNAVAILABLE gaps, save the sources' schemas with 'dflineage schemas',",
			"or give --schemas or --bigquery.")
	}
	return w.Flush()
}

func printTables(w io.Writer, result *lineage.Result) {
	if len(result.Tables) == 0 {
		return
	}
	kinds := map[string]string{"": "external"}
	for _, action := range result.Actions {
		kinds[action.ID] = string(action.Kind)
	}
	upstream, downstream, columnFlows := map[string]int{}, map[string]int{}, map[string]int{}
	seen := map[[2]string]bool{}
	for _, flow := range result.TableFlows {
		if pair := [2]string{flow.From, flow.To}; !seen[pair] {
			seen[pair] = true
			upstream[flow.To]++
			downstream[flow.From]++
		}
	}
	for _, flow := range result.ColumnFlows {
		columnFlows[flow.To.Table]++
	}

	t := newTable(w, "TABLE", "KIND", "COLUMNS", "UPSTREAM", "DOWNSTREAM", "COLUMN FLOWS IN")
	for _, stored := range result.Tables {
		columns := fmt.Sprint(len(stored.Columns))
		if stored.Partial {
			columns += "+"
		}
		name := stored.Name
		t.row(name, kinds[stored.Action], columns, upstream[name], downstream[name], columnFlows[name])
	}
	t.end()
}

func printGaps(w io.Writer, gaps []lineage.Gap) {
	if len(gaps) == 0 {
		return
	}
	t := newTable(w, "GAP", "ACTION", "DETAIL")
	for _, gap := range gaps {
		detail := gap.Detail
		if gap.Line > 0 || gap.Compiled != nil {
			detail += " (" + gap.String() + ")"
		}
		t.row(gap.Reason, gap.Action, detail)
	}
	t.end()
}
