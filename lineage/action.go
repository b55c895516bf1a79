package lineage

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/resolve"
	"github.com/dflineage/dflineage/lineage/schema"
)

// findings is what one attempt to resolve an action found.
type findings struct {
	// tooEarlyFor are the builders of tables that it read before they were done. The attempt then does not count.
	tooEarlyFor []*node

	tablesAsked, routinesAsked []string
	tables                     []*resolve.Table
	tableFlows                 []TableFlow
	columnFlows                []ColumnFlow
	rowFlows                   []RowFlow
	gaps                       []Gap

	renames []resolve.Rename
	// attested and doubted are as in a [resolve.Outcome], and inferred as in its writes.
	attested, inferred []resolve.Column
	doubted            []string
}

// maxGaps bounds the gaps of one script. A missing schema can give one for every name in it.
const maxGaps = 500

// view is the project as one action sees it. It implements [resolve.Env], and notes what is asked of it.
type view struct {
	*project
	*node
}

func (v view) Table(name string) *resolve.Table {
	v.tablesAsked = append(v.tablesAsked, name)
	name = v.canonical(name)
	// An incremental table's second job sees what its first one built.
	for _, own := range slices.Backward(v.tables) {
		if own.Name == name {
			return v.withEvidence(*own)
		}
	}
	if b := v.builders[v.schemaSource(name)]; b != nil && b != v.node && !b.done && !slices.Contains(v.excused, b) {
		v.tooEarlyFor = append(v.tooEarlyFor, b)
	}
	return v.table(name)
}

func (v view) Routine(name string) *resolve.Routine {
	if name == "" {
		return nil
	}
	v.routinesAsked = append(v.routinesAsked, name)
	return cmp.Or(v.project.routines[name], v.storedRoutines[name])
}

// reset forgets an earlier attempt. What that presumed stays so, even where evidence now agrees,
// since the evidence may be that very name.
func (n *node) reset() {
	presumed := n.Presumed
	n.Action, n.findings = newAction(n.Source), findings{}
	n.Presumed = presumed
}

func (p *project) resolveWith(n *node, run func(view, *job) *resolve.Outcome) {
	if n.attempts++; n.attempts > 1 {
		n.reset()
	}
	if n.jobs == nil {
		n.jobs = p.unparsedJobs(n)
	}
	v := view{p, n}
	outcomes := make([]*resolve.Outcome, len(n.jobs))
	for i, j := range n.jobs {
		outcomes[i] = run(v, j)
		n.noteEvidence(outcomes[i])
		n.tables = append(n.tables, outcomes[i].Tables...)
	}
	if len(n.tooEarlyFor) > 0 {
		return
	}
	n.tablesAsked, n.routinesAsked = sortedSet(n.tablesAsked), sortedSet(n.routinesAsked)

	if n.Disabled {
		// It will not run, so its SQL only stands in for a table that BigQuery does not have.
		n.tables = slices.DeleteFunc(n.tables, func(t *resolve.Table) bool {
			return t.Name != n.ID || p.catalog.Tables[t.Name] != nil
		})
		outcomes = nil
	}
	v.linkTables(outcomes)
	for i, outcome := range outcomes {
		n.addStatements(n.jobs[i], outcome)
		n.addGaps(n.jobs[i], outcome)
		n.addErrors(n.jobs[i], outcome)
		n.addPresumed(n.jobs[i], outcome)
		v.noteUnawaited(n.jobs[i], outcome)
	}
	if len(outcomes) > 0 {
		n.checkKeys(outcomes[0])
	}
	n.linkColumns(outcomes)
	n.addStars(outcomes)
	n.addDigests(outcomes)
	v.noteUses()
	v.noteUnreadable()
	n.jobs = nil
}

func sortedSet(names []string) []string {
	slices.Sort(names)
	return slices.Compact(names)
}

func (n *node) gap(reason Reason, subject, format string) {
	n.gaps = append(n.gaps, Gap{Reason: reason, Action: n.ID, Subject: subject, Detail: fmt.Sprintf(format, subject)})
}

// addGaps places the resolver's gaps. What both jobs of an incremental table have is given once,
// and so is a missing schema's gap about one name or table, however many places have it.
func (n *node) addGaps(j *job, outcome *resolve.Outcome) {
	earlier := n.gaps
	slices.SortStableFunc(outcome.Gaps, func(a, b resolve.Gap) int { return cmp.Compare(a.Pos, b.Pos) })
	firsts := map[resolve.Gap]int{}
	for _, found := range outcome.Gaps {
		gap := Gap{Reason: found.Reason, Action: n.ID, Subject: found.Subject, Detail: found.Detail}
		key := resolve.Gap{Reason: gap.Reason, Subject: gap.Subject, Detail: gap.Detail}
		if i, again := firsts[key]; again && gap.Reason == ColumnsUnavailable {
			n.gaps[i].Count = max(n.gaps[i].Count, 1) + 1
			continue
		}
		isSame := func(g Gap) bool { return g.Reason == gap.Reason && g.Detail == gap.Detail }
		if len(n.gaps)-len(earlier) == maxGaps || slices.ContainsFunc(earlier, isSame) ||
			n.Kind == dataform.Assertion && gap.Reason == ColumnsUnavailable {
			continue
		}
		gap.Position = j.position(found.Pos)
		firsts[key], n.gaps = len(n.gaps), append(n.gaps, gap)
	}
}

func (v view) noteUses() {
	if v.Disabled {
		return
	}
	uses := slices.Clone(v.routinesAsked)
	for _, name := range v.tablesAsked {
		uses = append(uses, v.canonical(name))
	}
	for _, target := range v.Source.Dependencies {
		uses = append(uses, v.canonical(target.String()))
	}
	for _, name := range sortedSet(uses) {
		_, isRead := slices.BinarySearch(v.Reads, name)
		if _, isWritten := slices.BinarySearch(v.Writes, name); !isRead && !isWritten && name != v.ID {
			v.Uses = append(v.Uses, name)
		}
	}
}

func (n *node) addPresumed(j *job, outcome *resolve.Outcome) {
	for _, name := range outcome.Presumed {
		if len(n.Presumed) == maxGaps {
			return
		}
		if !slices.ContainsFunc(n.Presumed, func(m Mention) bool { return strings.EqualFold(m.Name, name.Name) }) {
			n.Presumed = append(n.Presumed, Mention{name.Name, j.position(name.Pos)})
		}
	}
}

// noteUnreadable marks an action whose lineage may be short of the truth for want of metadata.
func (v view) noteUnreadable() {
	if v.Disabled {
		return
	}
	for _, name := range v.tablesAsked {
		stored, built := v.catalog.Tables[name], v.built[v.schemaSource(v.canonical(name))]
		switch {
		case stored != nil && stored.Unreadable:
			v.Incomplete = true
			v.gap(MetadataUnavailable, name, "the metadata of %s could not be read")
		case built.Table != nil:
			v.Incomplete = v.Incomplete || built.by.Incomplete && isOpen(built.Table)
		case schema.IsWildcard(name) && v.Kind != dataform.Assertion && v.table(name).MayHave != nil:
			v.gap(WildcardSchemaUnavailable, name, "no table that matches %s has a known schema")
		}
	}
	for _, name := range v.routinesAsked {
		if stored := v.catalog.Routines[name]; stored != nil && stored.Unreadable && v.project.routines[name] == nil {
			v.Incomplete = true
			v.gap(MetadataUnavailable, name, "the definition of %s could not be read")
		}
	}
}
