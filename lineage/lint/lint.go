// Package lint finds the faults of a project in its lineage: what BigQuery or Dataform
// would refuse, and what would run but is likely a mistake.
//
// Every rule reads a [lineage.Result] and nothing else, so a stored snapshot gives the same
// findings as the graph that it came from. A rule stays silent where a gap could make it wrong.
package lint

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dflineage/dflineage/lineage"
)

// Severity is how much a finding matters.
type Severity string

// The severities. No finding is [Off]: it is how [Settings] drop a rule.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Off     Severity = "off"
)

// Finding is one fault.
type Finding struct {
	Rule     Rule
	Severity Severity
	// Action has the fault. It is empty for a file that Dataform could not make an action of.
	Action string
	// Table is the action's own, unless the finding is about another that it writes. Column is a leaf of it, or empty.
	Table, Column string
	// Subject is the name at fault, where that is not Column.
	Subject string
	// Message quotes no SQL, unless it is Dataform's own and the result was not a stored one.
	Message string
	// Position is the file alone for a finding about a column, until [Locate] is called.
	Position lineage.Position
	// EndLine and EndColumn are just past the text at fault, or 0.
	EndLine, EndColumn int

	// Path leads from a tagged column to the one that loses the tag.
	Path []lineage.Column
	// Repository is the action's, where several are joined. The file's path starts with it.
	Repository string
	// Fix is the line of config that mends it, if there is one.
	Fix string
	// Reason is why the [Settings] accept the finding, if they do.
	Reason string
}

// Key tells faults apart, and stays the same when lines move.
type Key struct {
	Rule                           Rule
	Action, Table, Column, Subject string
}

// Key returns what a later version of the project has too, if it still has the fault.
func (f *Finding) Key() Key {
	action := cmp.Or(f.Action, f.Position.File)
	if f.Column != "" {
		action = "" // any of a table's writers may be blamed
	}
	return Key{f.Rule, action, f.Table, strings.ToLower(f.Column), strings.ToLower(f.Subject)}
}

// Check returns the findings of a result with their default severities, by file and then position.
func Check(result *lineage.Result) []Finding {
	p := newProject(result)
	p.checkErrors()
	p.checkUnusedDeclarations()
	if result.Checked {
		p.checkUnknownFunctions()
		p.checkPolicyTags()
		p.checkDocumentedColumns()
		p.checkUnusedColumns()
		p.checkRefs()
	}
	sortFindings(p.findings)
	return p.findings
}

// LostTags returns only the findings of [PolicyTagLost].
func LostTags(result *lineage.Result) []Finding {
	p := newProject(result)
	p.checkPolicyTags()
	return p.findings
}

func sortFindings(findings []Finding) {
	// One file may compile to several texts, each with its own lines.
	text := func(f *Finding) string {
		if f.Position.Part == "" {
			return ""
		}
		return f.Action + " " + f.Position.Part
	}
	slices.SortStableFunc(findings, func(a, b Finding) int {
		if a.Position.File != b.Position.File {
			return cmp.Compare(a.Position.File, b.Position.File)
		}
		return cmp.Or(cmp.Compare(text(&a), text(&b)),
			cmp.Compare(a.Position.Line, b.Position.Line), cmp.Compare(a.Position.Column, b.Position.Column))
	})
}

// Added returns the findings of after that before lacks. A second fault with the key of an old one is added too.
func Added(before, after []Finding) []Finding {
	old := make(map[Key]int, len(before))
	for i := range before {
		old[before[i].Key()]++
	}
	var added []Finding
	for _, f := range after {
		key := f.Key()
		if old[key]--; old[key] < 0 {
			added = append(added, f)
		}
	}
	return added
}

// CountByRule returns how many findings each rule has.
func CountByRule(findings []Finding) map[Rule]int {
	counts := map[Rule]int{}
	for i := range findings {
		counts[findings[i].Rule]++
	}
	return counts
}

// Locate gives each finding about a column the place where its action computes it. That parses
// the action again, so it is for findings that will be shown. A stored result has no SQL to look in.
func Locate(result *lineage.Result, findings []Finding) {
	byAction := map[string][]*Finding{}
	for i := range findings {
		if f := &findings[i]; f.Rule == PolicyTagLost || f.Rule == UnusedColumn {
			byAction[f.Action] = append(byAction[f.Action], f)
		}
	}
	for i := range result.Actions {
		action := &result.Actions[i]
		if len(byAction[action.ID]) > 0 && action.Source != nil {
			var columns []lineage.Column
			for _, f := range byAction[action.ID] {
				columns = append(columns, lineage.Column{Table: f.Table, Column: f.Column})
			}
			for j, position := range action.ColumnPositions(columns) {
				byAction[action.ID][j].Position = position
			}
		}
	}
	sortFindings(findings)
}
