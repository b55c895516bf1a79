package explorer

import (
	"context"
	"time"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/lint"
)

// document is the page's data, which web/js/model.js reads. Assets, actions, environments and
// texts are named by their place in these lists.
type document struct {
	Texts        []string      `json:"texts"`
	Environments []environment `json:"environments"`
	Actions      []action      `json:"actions"`

	Assets    records `json:"assets"`
	Locations records `json:"locations"`
	Tags      records `json:"tags"`
	Inherited records `json:"inherited"`
	Links     records `json:"links"`
	Steps     records `json:"steps"`
	// Excerpts has the SQL of each step, in the same order. It is empty in a page without SQL.
	Excerpts records `json:"excerpts"`
	Runs     records `json:"runs"`
	Gaps     records `json:"gaps"`
	Findings records `json:"findings"`

	// Reasons and Rules explain those of the gaps and the findings.
	Reasons map[lineage.Reason]reason `json:"reasons"`
	Rules   map[lint.Rule]string      `json:"rules"`
	Change  *review                   `json:"change,omitempty"`
}

// environment is a snapshot, or one member of a joined snapshot, which Repository then names.
type environment struct {
	Repository string    `json:"repository,omitempty"`
	Name       string    `json:"name,omitempty"`
	Commit     string    `json:"commit,omitempty"`
	Created    time.Time `json:"created,omitzero"`
}

type builder struct {
	Options
	doc   *document
	tree  assetTree
	texts dictionary
}

// part adds one snapshot to the document.
type part struct {
	*builder
	*lineage.Snapshot
	// actions gives the number of each action by its id.
	actions map[string]int
}

func newDocument(ctx context.Context, snapshots []*lineage.Snapshot, opts Options) (*document, error) {
	b := &builder{Options: opts, texts: newDictionary(), doc: &document{
		Environments: []environment{},
		Actions:      []action{},
		Assets:       newRecords("parent name type description flags"),
		Locations:    newRecords("asset text"),
		Tags:         newRecords("asset text"),
		Inherited:    newRecords("asset text"),
		Links:        newRecords("from to kind flags action"),
		Steps:        newRecords("asset action kind name file part line"),
		Excerpts:     newRecords("text action part start end"),
		Runs:         newRecords("action invocation state start seconds"),
		Gaps:         newRecords("action reason detail count file part line"),
		Findings:     newRecords("asset action rule severity message fix path file part line"),
		Reasons:      map[lineage.Reason]reason{},
		Rules:        map[lint.Rule]string{},
	}}
	// Lint's indexes are as large as the tree, so it is done before that is made.
	findings := make([][]lint.Finding, len(snapshots))
	for i, s := range snapshots {
		findings[i] = opts.Lint.Apply(&s.Result, lint.Check(&s.Result)).Findings
	}
	b.tree = newAssetTree(snapshots, &b.texts)
	b.addTables(snapshots)
	parts := make([]part, len(snapshots))
	for i, s := range snapshots {
		parts[i] = part{b, s, make(map[string]int, len(s.Actions))}
		parts[i].addActions()
		parts[i].addFlows()
	}
	b.addShards(snapshots)
	for i, p := range parts {
		p.addReaders()
		p.addGaps()
		p.addFindings(findings[i])
		if err := p.addSteps(ctx); err != nil {
			return nil, err
		}
	}
	if opts.Change != nil {
		b.addChange(opts.Change)
	}
	b.addAssets()
	b.doc.Texts = b.texts.texts
	return b.doc, nil
}

// addEnvironments returns the number of each environment by its actions' Repository.
func (p part) addEnvironments() map[string]int {
	members, numbers := p.Members, map[string]int{}
	if len(members) == 0 {
		members = []lineage.Member{{Environment: p.Environment, Compilation: p.Compilation}}
	}
	for _, m := range members {
		env := environment{Repository: m.Repository, Commit: m.Compilation.Commit, Created: m.Compilation.Created}
		if m.Environment != (dataform.Environment{}) {
			env.Name = m.Environment.String()
		}
		numbers[m.Repository], p.doc.Environments = len(p.doc.Environments), append(p.doc.Environments, env)
	}
	return numbers
}

// action returns the number of an action, or none.
func (p part) action(id string) int {
	if number, ok := p.actions[id]; ok {
		return number
	}
	return none
}
