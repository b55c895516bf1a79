package openlineage

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/dflineage/dflineage/internal/emit"
	"github.com/dflineage/dflineage/internal/sink"
	"github.com/dflineage/dflineage/lineage"
)

// A catalog keeps one columnLineage facet for a table: the last that it was sent. A job's events
// hold only its own links, as a log table may have thousands of writers. Where that leaves the
// facet short or stale, a dataset event ends the pass with the links of all the live writers.

const (
	// tablePrefix starts the key under which a table's facet is remembered. No job's key starts so.
	tablePrefix = "\t"
	// alone is remembered of a table with one writer, whose own events keep the facet true.
	alone = "alone"
)

// writers are the live jobs that give a table column lineage, or might if all metadata were readable.
type writers []*emit.Job

func writersByTable(release *emit.Release) map[string]writers {
	byTable := map[string]writers{}
	for _, j := range release.Jobs {
		if hasColumnLineage(j) || j.Declared() && j.Action.Incomplete {
			byTable[j.Output] = append(byTable[j.Output], j)
		}
	}
	return byTable
}

// visiting reports whether a writer is another than the action whose table it is.
func (w writers) visiting() bool {
	return slices.ContainsFunc(w, func(j *emit.Job) bool { return !j.Own() })
}

func (w writers) incomplete() bool {
	return slices.ContainsFunc(w, func(j *emit.Job) bool { return j.Action.Incomplete })
}

// flows returns each link once. It is an exact copy only if every writer copies.
func (w writers) flows() (columns []lineage.ColumnFlow, rows []lineage.RowFlow) {
	columnAt, seenRows := map[[2]lineage.Column]int{}, map[lineage.RowFlow]bool{}
	for _, j := range w {
		for _, flow := range j.Columns {
			ends := [2]lineage.Column{flow.From, flow.To}
			if i, seen := columnAt[ends]; !seen {
				columnAt[ends] = len(columns)
				columns = append(columns, flow)
			} else if flow.Kind != lineage.ExactCopy {
				columns[i].Kind = flow.Kind
			}
		}
		for _, flow := range j.Rows {
			link := lineage.RowFlow{From: flow.From, Kind: flow.Kind}
			if !seenRows[link] {
				seenRows[link] = true
				rows = append(rows, link)
			}
		}
	}
	return columns, rows
}

// doubtFacet is called before an event of a job is sent, which replaces the facet of its table.
func (p *publisher) doubtFacet(j *emit.Job) {
	live := p.writers[j.Output]
	isAlone := len(live) == 1 && live[0].Name() == j.Name()
	isLeftToWithdrawal := len(live) == 0 && j.Own()
	if hasColumnLineage(j) && !isAlone && !isLeftToWithdrawal && !p.config.RunEventsOnly {
		p.Remember(tablePrefix+j.Output, "")
	}
}

// mendFacets sends the dataset events that are due.
func (p *publisher) mendFacets(ctx context.Context) {
	tables := map[string]bool{}
	for table, w := range p.writers {
		if w.visiting() {
			tables[table] = true
		}
	}
	for _, key := range p.Keys() {
		if table, ok := strings.CutPrefix(key, tablePrefix); ok {
			tables[table] = true
		}
	}
	emit.Each(ctx, p.Pass, "dataset events", slices.Sorted(maps.Keys(tables)), func(table string) error {
		return p.mendFacet(ctx, table)
	})
}

func (p *publisher) mendFacet(ctx context.Context, table string) error {
	key, live := tablePrefix+table, p.writers[table]
	digest := p.facetDigest(live)
	sent, known := p.Sent(key)
	inDoubt := !known || sent == ""
	switch {
	case sent == digest, !known && digest == alone:
		p.Remember(key, digest)
		return nil
	case !p.Job.MayDelete() && (len(live) == 0 || !inDoubt), live.incomplete() && !inDoubt:
		return nil // what the release lacks may only be out of sight
	}

	d, verb := withoutLineage(table), sink.Delete
	if len(live) > 0 {
		d.Facets, verb = tableFacets(p.Live, table), sink.Update
		d.Facets.ColumnLineage = columnLineage(live.flows())
	}
	p.Remember(key, "") // a failed request may still arrive
	if err := p.send(ctx, event{Time: p.Job.Now, Dataset: d}); err != nil {
		return err
	}
	if live.visiting() {
		p.Remember(key, digest)
	} else {
		p.Forget(key)
	}
	p.Changed(verb, "dataset", table)
	return nil
}

func (p *publisher) facetDigest(live writers) string {
	if len(live) == 1 {
		return alone
	}
	var text emit.Text
	for _, j := range live {
		text.Add(p.digest(p.Live, j))
	}
	return text.Digest()
}

func withoutLineage(table string) *dataset {
	deleted := columnLineage(nil, nil)
	deleted.Deleted = true
	return &dataset{Namespace: bigQuery, Name: table, Facets: &datasetFacets{ColumnLineage: deleted}}
}
