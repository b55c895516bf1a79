package explorer

import (
	"maps"
	"slices"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/trace"
)

// The page has the links of a [trace.Graph], in the same order, so that web/js/trace.js gives the same answers.

// traits is what the page tells of a link besides its kind.
type traits struct{ keepsFields, aggregated, onlyTested, masked, onlyInSQL bool }

func (b *builder) addLink(from, to int, kind trace.Kind, t traits, action int) {
	flags := bits(t.keepsFields, t.aggregated, t.onlyTested, t.masked, t.onlyInSQL)
	b.doc.Links.add(from, to, b.texts.id(string(kind)), flags, action)
}

func (p part) addFlows() {
	for _, f := range p.TableFlows {
		t := traits{onlyInSQL: f.Origin == lineage.FromSQL}
		p.addLink(p.tree.table(f.From), p.tree.table(f.To), trace.TableFlow, t, p.action(f.Action))
	}
	for i := range p.ColumnFlows {
		f := &p.ColumnFlows[i]
		t := traits{keepsFields: f.KeepsFields(), aggregated: f.Aggregated, onlyTested: f.OnlyTested, masked: f.Masked}
		p.addLink(p.tree.column(f.From), p.tree.column(f.To), trace.Kind(f.Kind), t, p.action(f.Action))
	}
	for _, f := range p.RowFlows {
		p.addLink(p.tree.column(f.From), p.tree.column(f.To), trace.Kind(f.Kind), traits{}, p.action(f.Action))
	}
}

// addShards joins shards to the wildcard tables that match them. No flow says so.
func (b *builder) addShards(snapshots []*lineage.Snapshot) {
	results := make([]*lineage.Result, len(snapshots))
	for i, s := range snapshots {
		results[i] = &s.Result
	}
	shards := lineage.Shards(results...)
	for _, pattern := range slices.Sorted(maps.Keys(shards)) {
		for _, shard := range shards[pattern] {
			b.addLink(b.tree.table(shard), b.tree.table(pattern), trace.Wildcard, traits{}, none)
		}
	}
}

// addReaders links tables and columns to the actions that read them and give no flow from them.
func (p part) addReaders() {
	for read := range trace.Reads(&p.Result) {
		p.addLink(p.tree.column(read.Column), p.tree.object(read.Action), read.Kind, traits{}, p.action(read.Action))
	}
}
