package main

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/dflineage/dflineage/blindata"
	"github.com/dflineage/dflineage/handlers"
	"github.com/dflineage/dflineage/internal/datalineage"
	"github.com/dflineage/dflineage/lineage"
)

// printReport prints a run report for people, with the whole plan of a dry run.
func printReport(stdout io.Writer, r *handlers.Report) error {
	w := bufio.NewWriter(stdout)
	if r.DryRun {
		printPlan(w, r)
	}
	sinks := slices.DeleteFunc(slices.Clone(r.Sinks), func(s handlers.SinkReport) bool {
		// A run that failed early knows nothing of the sinks that it left alone.
		return s.SkipReason == datalineage.NotEnabled || r.Outcome == handlers.Failed && s.Outcome == handlers.Unchanged
	})
	printSinks(w, sinks)
	printGapCounts(w, r)

	t := newTable(w)
	line := func(label, text string) {
		if text != "" {
			t.row(label, text)
		}
	}
	line("Environment", r.Environment)
	line("Compilation", r.Compilation)
	line("Commit", r.Commit)
	if n := r.Lineage; n.Actions > 0 {
		line("Lineage", lineageSize(n.Actions, n.Tables, n.TableFlows, n.ColumnFlows, n.RowFlows))
	}
	if r.Diff != nil {
		line("Difference", r.Diff.String())
	}
	if r.Findings != nil {
		line("Findings", tally(r.Findings.ByRule))
		for _, lost := range r.Findings.LostTags {
			line("New lost tag", lost.Column+", from "+lost.From)
		}
	}
	if r.Diff != nil && r.Diff.OtherRepositories != nil {
		lost := r.Diff.OtherRepositories
		line("Other repositories", cmp.Or(lost.Error, count(lost.Count, "read")+" of what is no longer built"))
		for _, read := range lost.First {
			line("Lost read", fmt.Sprintf("%s in %s reads %s", read.Action, read.Environment, read.Column))
		}
	}
	if r.Invocations > 0 {
		line("Runs", count(r.Invocations, "finished invocation"))
	}
	line("Statements", tally(blindata.ReadBucketSummary(r.QueryStatements).ByVerdict))
	line("Not posted", tally(blindata.ReadBucketSummary(r.QueryStatements).NotPostedByGap))
	if len(sinks) == 1 && r.Outcome != handlers.Failed {
		line("Sinks", "none is set up besides the snapshot: see dflineage sync --help")
	}
	if r.Incomplete {
		line("Incomplete", "what could not be compiled or read keeps the lineage that it had")
	}
	if r.Hold != nil {
		line("Deletions", "held until "+r.Hold.Until.Format(time.RFC3339)+"; --allow-mass-deletion lets them through")
	}
	outcome := fmt.Sprintf("%s in %s", r.Outcome, time.Duration(r.Timings["total"])*time.Millisecond)
	if r.DryRun {
		outcome += " (a dry run: nothing was written)"
	}
	if r.Outcome == handlers.Unchanged && len(sinks) > 1 {
		outcome += " (to pick up what people changed in a catalog, add --force)"
	}
	line("Outcome", outcome)
	t.flush()
	return w.Flush()
}

func printPlan(w io.Writer, r *handlers.Report) {
	if r.Changes == (handlers.Changes{}) {
		return
	}
	t := newTable(w, "SINK", "PLAN", "KIND", "NAME")
	for _, sink := range r.Sinks {
		for _, write := range sink.Writes {
			t.row(sink.Name, write.Verb, write.Kind, write.Name)
		}
	}
	t.end()
}

func printSinks(w io.Writer, sinks []handlers.SinkReport) {
	if len(sinks) == 0 {
		return
	}
	t := newTable(w, "SINK", "OUTCOME", "CREATE", "UPDATE", "DELETE")
	for _, sink := range sinks {
		outcome := string(sink.Outcome)
		if sink.SkipReason != "" {
			outcome += ": " + sink.SkipReason
		}
		t.row(sink.Name, outcome, sink.Changes.Created, sink.Changes.Updated, sink.Changes.Deleted)
		for _, kind := range slices.Sorted(maps.Keys(sink.ByKind)) {
			if changes := sink.ByKind[kind]; kind != sink.Name {
				t.row("  "+kind, "", changes.Created, changes.Updated, changes.Deleted)
			}
		}
	}
	t.end()
}

func printGapCounts(w io.Writer, r *handlers.Report) {
	if len(r.GapsByReason) == 0 {
		return
	}
	examples := map[lineage.Reason]string{}
	for _, gap := range r.Gaps {
		examples[gap.Reason] = cmp.Or(examples[gap.Reason], strings.TrimPrefix(gap.Action+": "+gap.Detail, ": "))
	}
	t := newTable(w, "GAP", "COUNT", "FOR EXAMPLE")
	for _, reason := range slices.Sorted(maps.Keys(r.GapsByReason)) {
		t.row(reason, r.GapsByReason[reason], examples[reason])
	}
	t.end()
}

// tally returns "2 ANALYZED, 9 CONFIRMED".
func tally[Name ~string](counts map[Name]int) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprintf("%d %s", counts[name], name))
	}
	return strings.Join(parts, ", ")
}

func lineageSize(actions, tables, tableFlows, columnFlows, rowFlows int) string {
	return strings.Join([]string{
		count(actions, "action"), count(tables, "table"),
		count(tableFlows, "table flow"), count(columnFlows, "column flow"), count(rowFlows, "row flow"),
	}, ", ")
}
