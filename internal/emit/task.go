package emit

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/dflineage/dflineage/internal/sink"
	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/dataform"
)

// Task is what one action does to one table: a job in OpenLineage, and a process in Data Lineage. An action's
// first task, its own, stands for the action and its target. Each further table that its SQL writes gets another.
type Task struct {
	Action *lineage.Action
	// Output is empty for the own task of an action that has no table.
	Output  string
	Inputs  []string
	Columns []*lineage.ColumnFlow
	Rows    []*lineage.RowFlow
	// Location is where BigQuery runs it, in lower case.
	Location string
	// SQLDigest returns a digest of the action's script.
	SQLDigest func() string

	index int // among its action's tasks
}

// Tasks are those of one release.
type Tasks struct {
	// All is in the order of the actions.
	All []*Task

	defaultLocation string
	byAction        map[string][]*Task
	further         map[[2]string]*Task // by action and output
	tables          map[string]*lineage.Table
}

// NewTasks returns a [Task] for each table that each action of a release writes, with the flows into that table.
// Actions that are disabled or run no BigQuery job have none, and neither has a nil release.
func NewTasks(release *sink.Release) *Tasks {
	if release == nil {
		return &Tasks{defaultLocation: "us"}
	}
	s := &Tasks{
		defaultLocation: strings.ToLower(cmp.Or(release.Graph.DefaultLocation, "us")),
		byAction:        map[string][]*Task{}, further: map[[2]string]*Task{}, tables: map[string]*lineage.Table{},
	}
	result, isRoutine := release.Lineage, map[string]bool{}
	for i := range result.Tables {
		s.tables[result.Tables[i].Name] = &result.Tables[i]
	}
	for _, routine := range result.Routines {
		isRoutine[routine.Name] = true
	}
	for i := range result.Actions {
		s.addAction(&result.Actions[i], isRoutine[result.Actions[i].ID])
	}
	for _, flow := range result.TableFlows {
		if t := s.findOrAdd(flow.Action, flow.To); t != nil {
			t.Inputs = append(t.Inputs, flow.From)
		}
	}
	for i, flow := range result.ColumnFlows {
		if t := s.findOrAdd(flow.Action, flow.To.Table); t != nil {
			t.Columns = append(t.Columns, &result.ColumnFlows[i])
		}
	}
	for i, flow := range result.RowFlows {
		if t := s.findOrAdd(flow.Action, flow.To.Table); t != nil {
			t.Rows = append(t.Rows, &result.RowFlows[i])
		}
	}
	for _, action := range result.Actions {
		// A query cannot cross locations, so a table that does not exist yet will be where its inputs are.
		otherwise := cmp.Or(s.location(action.Reads...), s.defaultLocation)
		for _, t := range s.byAction[action.ID] {
			t.Location = cmp.Or(s.location(t.Output), s.location(t.Inputs...), otherwise)
			s.All = append(s.All, t)
		}
	}
	return s
}

func (s *Tasks) addAction(action *lineage.Action, isRoutine bool) {
	if action.Disabled || Type(action) == "" {
		return
	}
	own := &Task{Action: action}
	own.SQLDigest = sync.OnceValue(func() string { return Digest(own.SQL()) })
	if action.Kind != dataform.Operations || action.Source != nil && action.Source.HasOutput && !isRoutine {
		own.Output = action.ID
	}
	if action.Kind == dataform.Assertion {
		own.Inputs = action.Reads
	}
	s.byAction[action.ID] = []*Task{own}
	for _, table := range action.Writes {
		s.findOrAdd(action.ID, table)
	}
}

// findOrAdd returns the task in which an action writes a table, or nil if the action never runs.
func (s *Tasks) findOrAdd(action, table string) *Task {
	t, siblings := s.Find(action, table), s.byAction[action]
	if t == nil && siblings != nil {
		t = &Task{Action: siblings[0].Action, SQLDigest: siblings[0].SQLDigest, index: len(siblings)}
		s.byAction[action], s.further[[2]string{action, table}] = append(siblings, t), t
	}
	if t != nil {
		t.Output = table // also for an operation that creates its target without hasOutput
	}
	return t
}

// location returns that of the first table that has one, or "".
func (s *Tasks) location(tables ...string) string {
	for _, name := range tables {
		if table := s.tables[name]; table != nil && table.Location != "" {
			return strings.ToLower(table.Location)
		}
	}
	return ""
}

// Find returns the task in which an action writes a table, or nil. With no table, it returns the own task.
func (s *Tasks) Find(action, table string) *Task {
	if tasks := s.byAction[action]; tasks != nil && (table == "" || table == action) {
		return tasks[0]
	}
	return s.further[[2]string{action, table}]
}

// Table returns what is known of a table, or nil.
func (s *Tasks) Table(name string) *lineage.Table { return s.tables[name] }

// Own reports whether the task stands for its action, and not for a further table.
func (t *Task) Own() bool { return t.index == 0 }

// Name is unique within a release.
func (t *Task) Name() string {
	if t.Own() {
		return t.Action.ID
	}
	return t.Action.ID + ".writes." + t.Output
}

// Declared reports whether the task's lineage is published at a release, before it has
// run. What an assertion reads is no table flow, so only its runs show it.
func (t *Task) Declared() bool { return t.Output != "" && t.Action.Kind != dataform.Assertion }

// LinksDigest returns a digest of the table and column links. Stored process names hold it.
func (t *Task) LinksDigest() string {
	text := make(Text, 0, 96*len(t.Columns))
	text.Add(t.Output)
	text.Add(t.Inputs...)
	for _, flow := range t.Columns {
		text.Add(flow.From.Table, flow.From.Column, flow.To.Column, string(flow.Kind))
	}
	return text.Digest()
}

// SQL returns the script that the action runs on a full refresh. Only the first tasks
// of an action have it, or a script that writes N tables would be sent N times.
func (t *Task) SQL() string {
	const maxCopies = 20
	source := t.Action.Source
	if source == nil || t.index > maxCopies {
		return ""
	}
	var parts []string
	script := source.Script
	for _, part := range slices.Concat(script.Pre, []string{script.Query}, script.Post, source.Queries) {
		if part = strings.Trim(part, "; \t\r\n"); part != "" {
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, "\n;\n") // on its own line, as a part may end in a comment
}

// Type returns what the Dataform CLI's events call an action, or "" if it runs no BigQuery job.
func Type(action *lineage.Action) string {
	if action.Kind.IsRelation() {
		return "TABLE"
	}
	return otherTypes[action.Kind]
}

var otherTypes = map[dataform.Kind]string{
	dataform.Assertion: "ASSERTION", dataform.Operations: "OPERATIONS",
	dataform.PropertyGraph: "PROPERTY_GRAPH", dataform.DataPreparation: "DATA_PREPARATION",
}
