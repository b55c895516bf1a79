package lineage

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/resolve"
	"github.com/dflineage/dflineage/lineage/schema"
)

// project is a graph under analysis. While actions are being resolved it is only read.
type project struct {
	graph   *dataform.Graph
	catalog *schema.Catalog
	cache   *Cache
	// nodes is sorted by id, so that no result depends on the order of the graph.
	nodes []*node
	byID  map[string]*node
	// builders says which action to wait for before reading a table.
	builders map[string]*node
	// built holds the tables of the actions that are done.
	built map[string]builtTable
	// waves are the actions in the order that they were done.
	waves [][]*node
	// evidence is what SQL shows of the tables whose columns are not all known.
	evidence map[string]resolve.Evidence
	// routines are created by actions, and storedRoutines are BigQuery's.
	routines, storedRoutines map[string]*resolve.Routine
	// shards is every table that a wildcard could match, sorted.
	shards []string
	// newestShards remembers [project.newestShard] by pattern, as many actions may read one.
	newestShards *sync.Map
}

type builtTable struct {
	*resolve.Table
	by *node
}

// node is an action under analysis.
type node struct {
	Action
	// jobs are the scripts that it runs: one, or two for an incremental table. They are dropped once resolved.
	jobs     []*job
	routines []Routine
	attempts int
	ordering
	findings
}

func newProject(graph *dataform.Graph, catalog *schema.Catalog) *project {
	p := &project{
		graph:          graph,
		catalog:        cmp.Or(catalog, &schema.Catalog{}),
		byID:           make(map[string]*node, len(graph.Actions)),
		builders:       make(map[string]*node, len(graph.Actions)),
		built:          make(map[string]builtTable, len(graph.Actions)),
		evidence:       map[string]resolve.Evidence{},
		routines:       map[string]*resolve.Routine{},
		newestShards:   new(sync.Map),
		storedRoutines: map[string]*resolve.Routine{},
	}
	for _, a := range graph.Actions {
		p.nodes = append(p.nodes, &node{Action: newAction(a)})
	}
	slices.SortStableFunc(p.nodes, func(a, b *node) int {
		return cmp.Or(cmp.Compare(a.ID, b.ID), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.File, b.File))
	})
	for _, n := range p.nodes {
		if p.byID[n.ID] == nil || p.byID[n.ID].Kind == dataform.UnitTest {
			p.byID[n.ID] = n
		}
		if n.hasOutput() || n.Kind == dataform.Assertion {
			p.builders[n.ID] = n
		}
	}
	p.findDefinitions()
	p.shards = slices.AppendSeq(slices.Collect(maps.Keys(p.builders)), maps.Keys(p.catalog.Tables))
	p.shards = sortedSet(p.shards)
	return p
}

func newAction(a *dataform.Action) Action {
	action := Action{
		ID: a.Target.String(), Kind: a.Kind, File: a.File, Description: a.Description, Disabled: a.Disabled, Source: a,
	}
	action.Repository = a.Member.Name
	action.TextDigest, action.Config = textDigest(a), configOf(a)
	if a.CanonicalTarget != a.Target && a.CanonicalTarget != (dataform.Target{}) {
		action.CanonicalID = a.CanonicalTarget.String()
	}
	if a.Parent != (dataform.Target{}) {
		action.Parent = a.Parent.String()
	}
	return action
}

// hasOutput reports whether the action's target is a table that it builds.
func (n *node) hasOutput() bool {
	switch n.Kind {
	case dataform.Operations:
		return n.Source.HasOutput && !slices.ContainsFunc(n.routines, func(r Routine) bool { return r.Name == n.ID })
	case dataform.DataPreparation, dataform.PropertyGraph:
		return true
	}
	return n.Kind.IsRelation()
}

// canonical returns the one spelling of a table that a case-insensitive dataset gives several.
func (p *project) canonical(name string) string {
	if t := p.catalog.Tables[name]; t != nil && p.builders[name] == nil && strings.EqualFold(t.Name, name) {
		return t.Name
	}
	return name
}

// table returns what is known of a table now: what an action has built, or else what BigQuery holds.
func (p *project) table(name string) *resolve.Table {
	source := p.schemaSource(name)
	t := resolve.Table{MayHave: resolve.AnyName}
	if built, ok := p.built[source]; ok {
		t = *built.Table
	} else if stored := p.catalog.Tables[source]; stored != nil && len(stored.Fields) > 0 {
		t = resolve.Table{Type: stored.Type, Fields: stored.Fields}
	}
	t.Name = name
	return p.withEvidence(t)
}

func (p *project) withEvidence(t resolve.Table) *resolve.Table {
	t.Evidence = p.evidence[t.Name]
	return &t
}
