package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dflineage/dflineage/internal/datalineage"
	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/jsonfile"
	"github.com/dflineage/dflineage/lineage/trace"
)

type traceFlags struct {
	schemas, format, to        string
	upstream, downstream, both bool
	options                    trace.Options
	google                     googleFlags
}

func (c *cli) traceCommand() *cobra.Command {
	var f traceFlags
	cmd := &cobra.Command{
		Use:   "trace GRAPH... TABLE[:COLUMN]",
		Short: "Follow a table or column upstream or downstream",
		Long: `Trace shows where a table, column or nested field comes from, or what depends on
it. TABLE may leave out its project and dataset if that leaves no doubt. A record
stands for its fields, and TABLE:* for every column.

` + graphHelp + severalHelp,
		Example: `  dflineage trace graph.json customers:address.city --upstream
  dflineage trace graph.json acme.shop.users:email --downstream --exact --format csv
  dflineage trace core.json marketing.json users --to campaigns --format mermaid`,
		Args: arguments("GRAPH...", "TABLE[:COLUMN]"),
		RunE: func(cmd *cobra.Command, args []string) error {
			return c.trace(cmd.Context(), args[:len(args)-1], args[len(args)-1], &f)
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&f.upstream, "upstream", false, "show where it comes from")
	flags.BoolVar(&f.downstream, "downstream", false, "show what depends on it")
	flags.BoolVar(&f.both, "both", false, "show both directions")
	cmd.MarkFlagsMutuallyExclusive("upstream", "downstream", "both")
	flags.StringVar(&f.to, "to", "", "show only the routes to this `TABLE[:COLUMN]`, in either direction by default")
	flags.IntVar(&f.options.Depth, "depth", 0, "follow at most `N` links (default any number)")
	flags.BoolVar(&f.options.ExactOnly, "exact", false, "follow a value only while it is an exact copy")
	flags.BoolVar(&f.options.Rows, "rows", false, "also follow what decides a table's rows: filters, joins, groups")
	f.google.add(cmd)
	schemasFlag(cmd, &f.schemas)
	formatFlag(cmd, &f.format, "text", "json", "csv", "csv-detailed", "mermaid", "dot")
	return cmd
}

func (f *traceFlags) directions() []trace.Direction {
	switch {
	case f.upstream:
		return []trace.Direction{trace.Upstream}
	case f.downstream:
		return []trace.Direction{trace.Downstream}
	}
	return []trace.Direction{trace.Upstream, trace.Downstream}
}

func (c *cli) trace(ctx context.Context, graphs []string, name string, f *traceFlags) error {
	switch {
	case !f.upstream && !f.downstream && !f.both && f.to == "":
		return usageErrorf("choose --upstream, --downstream, --both or --to")
	case f.options.Depth < 0:
		return usageErrorf("--depth cannot be negative")
	case !f.google.on && (f.google.project != "" || f.google.locations != nil):
		return usageErrorf("--google-project and --google-location need --google")
	}
	project, err := c.loadProject(ctx, graphs, f.schemas)
	if err != nil {
		return err
	}
	results := []*lineage.Result{&project.Result}
	graph := trace.New(results...)
	if f.google.on {
		if graph, err = c.withGoogle(ctx, graph, results, name, f); err != nil {
			return err
		}
	}
	traces, err := f.follow(graph, name)
	if err != nil {
		return err
	}

	w := bufio.NewWriter(c.stdout) // it keeps the first error for Flush
	switch f.format {
	case "json":
		err = writeTraceJSON(w, traces)
	case "csv":
		writeAssetList(w, traces)
	case "csv-detailed":
		writeLinkList(w, traces)
	case "mermaid":
		newDiagram(traces).writeMermaid(w)
	case "dot":
		newDiagram(traces).writeDOT(w)
	default:
		printTrees(w, traces, f.to)
	}
	if err != nil {
		return err
	}
	if err := w.Flush(); err != nil {
		return err
	}
	if gaps := gapsOf(traces); len(gaps) > 0 && f.format != "text" { // which a person has just read
		fmt.Fprintf(c.stderr, "warning: the trace may stop short at %s\n", count(len(gaps), "gap"))
	}
	return nil
}

// follow returns a trace for each direction. Between two assets, it leaves out one that has no route.
func (f *traceFlags) follow(graph *trace.Graph, name string) (traces []*trace.Trace, err error) {
	root, err := findAsset(graph, name)
	if err != nil {
		return nil, err
	}
	var goal lineage.Column
	if f.to != "" {
		if goal, err = findAsset(graph, f.to); err != nil {
			return nil, err
		}
	}
	options := f.options
	for _, direction := range f.directions() {
		options.Direction = direction
		if f.to == "" {
			traces = append(traces, graph.Trace(root, options))
		} else {
			traces = append(traces, graph.Path(root, goal, options))
		}
	}
	isEmpty := func(t *trace.Trace) bool { return len(t.Steps) == 0 }
	if routes := slices.DeleteFunc(slices.Clone(traces), isEmpty); f.to != "" && len(routes) > 0 {
		return routes, nil
	}
	return traces, nil
}

// findAsset also takes the qualified names that the CSV lists print.
func findAsset(graph *trace.Graph, name string) (lineage.Column, error) {
	asset, err := graph.Find(plainName(name))
	if err != nil {
		return asset, usageErrorf("%s", printable(err.Error()))
	}
	return asset, nil
}

func plainName(name string) string {
	for end := len(name); end >= 0; end = strings.LastIndexByte(name[:end], ':') {
		if table := datalineage.TableName(name[:end]); table != name[:end] {
			return table + name[end:]
		}
	}
	return name
}

func writeTraceJSON(w io.Writer, traces []*trace.Trace) error {
	const formatVersion = 1
	var assets []trace.Asset
	var links []trace.Step
	for _, t := range traces {
		assets, links = append(assets, t.Assets()...), append(links, t.Links()...)
	}
	out := jsonfile.NewWriter(w, formatVersion)
	out.Member("root", traces[0].Root)
	doubts := doubtsOf(traces...)
	out.Member("certain", len(doubts) == 0)
	jsonfile.List(out, "doubts", doubts)
	jsonfile.List(out, "assets", assets)
	jsonfile.List(out, "links", links)
	jsonfile.List(out, "gaps", gapsOf(traces))
	return out.Close()
}

// kindName returns "exact copy", "other", "rows (group by)" and so on.
func kindName(kind trace.Kind) string {
	name := strings.ToLower(strings.ReplaceAll(string(kind), "_", " "))
	if kind.DecidesRows() {
		return "rows (" + name + ")"
	}
	return name
}

// stepLabel says what a step carries, where its two ends do not.
func stepLabel(s *trace.Step) string {
	switch {
	case s.Kind == trace.Check:
		return "assertion"
	case s.Kind == trace.Use:
		return "reads it, with no flow"
	case s.Kind == trace.TableFlow || s.Kind == trace.Within:
		return ""
	case s.From != s.Near() && s.From != s.Far():
		return kindName(s.Kind) + " on " + s.From.Column
	case s.To != s.Near() && s.To != s.Far():
		return kindName(s.Kind) + " into " + s.To.Column
	}
	return kindName(s.Kind)
}
