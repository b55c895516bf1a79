package main

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/dflineage/dflineage/internal/datalineage"
	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/schema"
	"github.com/dflineage/dflineage/lineage/trace"
)

// The two lists have the columns of Google's lineage console, as do those of the explorer page.

// doubtSystem starts a last row that names no asset, and says why the list may be incomplete.
const doubtSystem = "Warning"

// writeAssetList writes the simplified list: a row for each asset.
func writeAssetList(w io.Writer, traces []*trace.Trace) {
	ofColumns := traces[0].Root.Column != ""
	row := func(cells ...string) {
		if !ofColumns {
			cells = slices.Delete(cells, 3, 4)
		}
		writeCSVRow(w, cells)
	}
	row("System", "Project", "Entity", "Column", "FQN", "Direction", "Depth")
	for _, t := range traces {
		for _, asset := range t.Assets() {
			e := entityOf(asset.Column)
			row(e.system, e.project, e.name, asset.Column.Column, e.qualified,
				capitalized(string(t.Direction)), strconv.Itoa(asset.Depth))
		}
	}
	for _, doubt := range doubtsOf(traces...) {
		row(doubtSystem, "", doubt, "", "", "", "")
	}
}

// writeLinkList writes the detailed list: a row for each pair of assets.
func writeLinkList(w io.Writer, traces []*trace.Trace) {
	var links []link
	for _, t := range traces {
		links = append(links, linksOf(t)...)
	}
	ofColumns := traces[0].Root.Column != ""
	// Row flows are labelled even in a list of tables.
	hasKinds := ofColumns || slices.ContainsFunc(links, func(l link) bool { return l.From.Column != "" })
	row := func(from, to entity, direction, kinds, depth string) {
		cells := []string{
			from.system, from.project, from.name, from.qualified,
			to.system, to.project, to.name, to.qualified,
		}
		if ofColumns {
			cells = []string{from.system, from.project, from.qualified, to.system, to.project, to.qualified}
		}
		cells = append(cells, direction)
		if hasKinds {
			cells = append(cells, kinds)
		}
		writeCSVRow(w, append(cells, depth))
	}
	headings := func(end string) entity { return entity{end + " system", end + " project", end, end + " FQN"} }
	row(headings("Source"), headings("Target"), "Direction", "Dependency types", "Depth")
	for _, l := range links {
		row(entityOf(l.From), entityOf(l.To),
			capitalized(string(l.Direction)), strings.Join(l.kinds, ", "), strconv.Itoa(l.Depth))
	}
	for _, doubt := range doubtsOf(traces...) {
		row(entity{system: doubtSystem, qualified: doubt}, entity{}, "", "", "")
	}
}

// link is the steps between one pair of assets.
type link struct {
	trace.Step
	kinds []string
}

func linksOf(t *trace.Trace) (links []link) {
	at := map[[2]lineage.Column]int{}
	for _, s := range t.Links() {
		kind := capitalized(kindName(s.Kind))
		if s.Kind == trace.TableFlow && t.Root.Column != "" {
			kind = "Rows (table)"
		}
		pair := [2]lineage.Column{s.From, s.To}
		if i, seen := at[pair]; seen {
			links[i].kinds = append(links[i].kinds, kind)
		} else {
			at[pair], links = len(links), append(links, link{s, []string{kind}})
		}
	}
	return links
}

type entity struct{ system, project, name, qualified string }

func entityOf(asset lineage.Column) entity {
	qualified := datalineage.QualifiedName(asset.Table)
	e := entity{qualified: lineage.Column{Table: qualified, Column: asset.Column}.String()}
	if e.system, e.name, _ = strings.Cut(qualified, ":"); e.system == "bigquery" {
		e.system = "BigQuery"
		e.project, _, e.name = schema.SplitName(asset.Table)
	}
	return e
}

func capitalized(words string) string {
	first := min(1, len(words))
	return strings.ToUpper(words[:first]) + words[first:]
}

// writeCSVRow keeps each cell text in a spreadsheet. It quotes more than encoding/csv
// would, as a spreadsheet may also split at a semicolon.
func writeCSVRow(w io.Writer, cells []string) {
	for i, cell := range cells {
		if cell = printable(cell); strings.IndexAny(strings.TrimLeft(cell, " "), "=+-@") == 0 {
			cell = "'" + cell
		}
		if strings.ContainsAny(cell, `",;`) {
			cell = `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
		}
		cells[i] = cell
	}
	fmt.Fprintln(w, strings.Join(cells, ","))
}
