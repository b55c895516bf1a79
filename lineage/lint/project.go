package lint

import (
	"cmp"
	"strings"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/schema"
)

// project is a result with the indexes that rules share, and the findings so far.
type project struct {
	*lineage.Result
	actions map[string]*lineage.Action
	tables  map[string]*lineage.Table
	// gaps holds each action's.
	gaps map[string][]*lineage.Gap
	// shards holds the tables that the project writes under each wildcard.
	shards         map[string][]string
	definesRoutine map[string]bool   // by action
	creators       map[string]string // the action of each routine

	findings []Finding
}

func newProject(result *lineage.Result) *project {
	p := &project{
		Result:  result,
		actions: make(map[string]*lineage.Action, len(result.Actions)),
		tables:  make(map[string]*lineage.Table, len(result.Tables)),
		gaps:    map[string][]*lineage.Gap{},
		shards:  lineage.Shards(result),

		definesRoutine: map[string]bool{},
		creators:       map[string]string{},
	}
	for i := range result.Actions {
		p.actions[result.Actions[i].ID] = &result.Actions[i]
	}
	for i := range result.Tables {
		p.tables[result.Tables[i].Name] = &result.Tables[i]
	}
	for _, routine := range result.Routines {
		p.definesRoutine[routine.Action], p.creators[routine.Name] = true, routine.Action
	}
	for i := range result.Gaps {
		gap := &result.Gaps[i]
		p.gaps[gap.Action] = append(p.gaps[gap.Action], gap)
	}
	return p
}

// add completes a finding with its rule's severity, and with its action's table and file.
func (p *project) add(f Finding) {
	f.Severity = Error // a rule that a later version stored
	if rule, isKnown := Rules[f.Rule]; isKnown {
		f.Severity = rule.Severity
	}
	if f.Table == "" {
		f.Table = f.Action
	}
	if a := p.actions[f.Action]; a != nil {
		f.Repository, f.Position.File = a.Repository, cmp.Or(f.Position.File, a.File)
	}
	p.findings = append(p.findings, f)
}

// short returns a table's name without its project and dataset.
func short(table string) string {
	_, _, name := schema.SplitName(table)
	return name
}

// contains reports whether a dotted path is outer, or a field inside it, and returns the rest of it with its dot.
func contains(outer, path string) (rest string, ok bool) {
	if len(path) < len(outer) || !strings.EqualFold(path[:len(outer)], outer) {
		return "", false
	}
	rest = path[len(outer):]
	return rest, rest == "" || rest[0] == '.'
}
