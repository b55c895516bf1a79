package dataform

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/dflineage/dflineage/lineage/digest"
)

const config = `"projectConfig": {"defaultDatabase": "p", "defaultSchema": "d", "defaultLocation": "EU"}`

func read(t *testing.T, text string) *Graph {
	t.Helper()
	g, err := ParseGraph([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func at(name string) Target { return Target{"p", "d", name} }

func TestParseGraphActions(t *testing.T) {
	for name, tc := range map[string]struct {
		json string
		want Action
	}{
		"table": {
			`"tables": [{"enumType": "TABLE", "target": {"schema": "d_dev", "name": "a"},
			  "canonicalTarget": {"name": "a"}, "fileName": "a.sqlx",
			  "query": "q", "preOps": ["pre"], "postOps": ["post"], "disabled": true, "tags": ["x"],
			  "dependencyTargets": [{"database": "o", "schema": "s", "name": "b"}, {"schema": "d", "name": "c"}],
			  "actionDescriptor": {"description": "A",
			    "columns": [{"path": ["r", "f"], "description": "F"}, {"path": ["g"], "bigqueryPolicyTags": ["t"]}]}}]`,
			Action{
				Kind: Table, Target: Target{"p", "d_dev", "a"}, File: "a.sqlx", Disabled: true, Tags: []string{"x"},
				Dependencies: []Target{{"o", "s", "b"}, at("c")},
				Description:  "A", ColumnDescriptions: map[string]string{"r.f": "F"},
				ColumnPolicyTags: map[string][]string{"g": {"t"}},
				Script:           Script{[]string{"pre"}, "q", []string{"post"}},
			},
		},
		"view by number": {`"tables": [{"enumType": 3, "target": {"name": "a"}}]`, Action{Kind: View}},
		"view by the older type": {
			`"tables": [{"type": "view", "enumType": "UNKNOWN_TYPE", "materialized": true, "target": {"name": "a"}}]`,
			Action{Kind: MaterializedView},
		},
		"incremental": {
			`"tables": [{"enumType": 2, "target": {"name": "a"}, "query": "q", "incrementalQuery": "i",
			  "incrementalPreOps": ["pre"], "incrementalPostOps": ["post"]}]`,
			Action{
				Kind: IncrementalTable, Script: Script{Query: "q"}, OnSchemaChange: IgnoreSchemaChange,
				Incremental: Script{[]string{"pre"}, "i", []string{"post"}},
			},
		},
		"incremental with where": {
			`"tables": [{"type": "incremental", "target": {"name": "a"}, "query": "q -- c", "where": "x > 1"}]`,
			Action{
				Kind: IncrementalTable, Script: Script{Query: "q -- c"}, OnSchemaChange: IgnoreSchemaChange,
				Incremental: Script{Query: "select * from (q -- c\n) as subquery where x > 1"},
			},
		},
		"incremental options": {
			`"tables": [{"type": "incremental", "target": {"name": "a"}, "onSchemaChange": "EXTEND", "protected": true,
			  "incrementalStrategy": "INSERT_OVERWRITE", "bigquery": {"updatePartitionFilter": "f",
			  "incrementalPredicates": ["p"], "requirePartitionFilter": true, "partitionExpirationDays": 7}}]`,
			Action{
				Kind: IncrementalTable, OnSchemaChange: ExtendSchema, Protected: true, InsertOverwrite: true,
				Keys:                   Keys{UpdatePartitionFilter: "f", Predicates: []string{"p"}},
				RequirePartitionFilter: true, PartitionExpirationDays: 7,
			},
		},
		"onSchemaChange by number": {
			`"tables": [{"type": "incremental", "target": {"name": "a"}, "onSchemaChange": 3}]`,
			Action{Kind: IncrementalTable, OnSchemaChange: SynchronizeSchema},
		},
		"operations": {
			`"operations": [{"target": {"name": "a"}, "queries": ["1", "2"], "hasOutput": true}]`,
			Action{Kind: Operations, Queries: []string{"1", "2"}, HasOutput: true},
		},
		"assertion": {
			`"assertions": [{"target": {"name": "a"}, "query": "q", "parentAction": {"name": "b"}}]`,
			Action{Kind: Assertion, Script: Script{Query: "q"}, Parent: at("b")},
		},
		"declaration": {`"declarations": [{"target": {"name": "a"}}]`, Action{Kind: Declaration}},
		"notebook": {
			`"notebooks": [{"target": {"name": "a"}, "notebookContents": "{}"}]`,
			Action{Kind: Notebook, Code: digest.Of("{}")},
		},
		"data preparation": {
			`"dataPreparations": [{"target": {"name": "a"}, "query": "q", "targets": [{"name": "a"}, {"name": "b"}],
			  "errorTable": {"name": "e"}}]`,
			Action{Kind: DataPreparation, Script: Script{Query: "q"}, OtherOutputs: []Target{at("b"), at("e")}},
		},
		"data preparation in YAML": {
			`"dataPreparations": [{"target": {"name": "a"}, "dataPreparationYaml":
			  "nodes:\n- source: {table: {table: s}}\n- source: {nodeId: n}\n  destination: {table: {table: b}}"}]`,
			Action{
				Kind: DataPreparation, Sources: []Target{at("s")}, OtherOutputs: []Target{at("b")},
				Code: digest.Of("nodes:\n- source: {table: {table: s}}\n- source: {nodeId: n}\n  destination: {table: {table: b}}"),
			},
		},
		"keys": {
			`"tables": [{"target": {"name": "a"}, "uniqueKey": ["u"],
			  "bigquery": {"partitionBy": "p", "clusterBy": ["c"]}}]`,
			Action{Kind: Table, Keys: Keys{Partition: "p", Cluster: []string{"c"}, Unique: []string{"u"}}},
		},
		"property graph": {
			`"propertyGraphs": [{"target": {"name": "a"}, "description": "G"}]`,
			Action{Kind: PropertyGraph, Description: "G"},
		},
		"unit test": {`"tests": [{"name": "older"}, {"target": {"name": "a"}}]`, Action{Kind: UnitTest}},
	} {
		t.Run(name, func(t *testing.T) {
			tc.want.CanonicalTarget = at("a")
			if tc.want.Target.Name == "" {
				tc.want.Target = at("a")
			}
			want := &Graph{DefaultProject: "p", DefaultDataset: "d", DefaultLocation: "EU",
				Actions: []*Action{&tc.want}}
			if diff := cmp.Diff(want, read(t, "{"+config+","+tc.json+"}")); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestParseGraphOfCore1(t *testing.T) {
	g := read(t, `{"level":"INFO","message":"starting"}`+"\r\n{"+config+`, "tables": [
		{"name": "d.a", "type": "table", "target": {"schema": "d", "name": "a"}},
		{"name": "d.i", "type": "inline", "target": {"schema": "d", "name": "i"}},
		{"name": "d.b", "type": "view", "target": {"schema": "d", "name": "b"}, "dependencies": ["d.a"]}]}`)
	if len(g.Actions) != 2 || !cmp.Equal(g.Actions[1].Dependencies, []Target{at("a")}) {
		t.Errorf("got %d actions, the last %+v", len(g.Actions), g.Actions[len(g.Actions)-1])
	}
}

func TestParseGraphKeepsCompilationErrors(t *testing.T) {
	g := read(t, "{"+config+`, "tables": [{}], "graphErrors": {"compilationErrors": [
		{"fileName": "a.sqlx", "actionTarget": {"name": "a"}, "message": "m"}, {"actionName": "d.b"}]}}`)
	want := []CompilationError{{File: "a.sqlx", Action: "p.d.a", Message: "m"}, {Action: "d.b"}}
	if diff := cmp.Diff(want, g.Errors); diff != "" {
		t.Error(diff)
	}
}

func TestParseGraphAcceptsAnEmptyProject(t *testing.T) {
	g := read(t, `{"projectConfig": {"lineageEnabled": false}, "graphErrors": {}}`)
	if len(g.Actions) != 0 || g.LineageEnabled == nil || *g.LineageEnabled {
		t.Errorf("got %+v", g)
	}
}

func TestParseGraphNamesTheCause(t *testing.T) {
	const logLine = `{"level":"INFO","message":"starting"}` + "\n"
	for text, want := range map[string]string{
		"{" + config + `, "tables": [{"tar`:  "it is truncated",
		logLine + logLine + "{\n" + config:   "line 4",
		logLine:                              "neither a projectConfig nor actions",
		"Compiling...\n":                     "it is not JSON",
		"null":                               "neither a projectConfig nor actions",
		`{"name": "shop", "version": "1.0"}`: "neither a projectConfig nor actions",
		`[{"name": "id"}]`:                   "it holds a JSON array",
		`{"tables": [{"name": "users"}]}`:    "tables[0] has no target",
		`{"tables": [null]}`:                 "tables[0] has no target",
		"{" + config + `, "runConfig": {}}`:  "`dataform run`",
		"{" + config + "}\n{" + config + "}": "after top-level value",
	} {
		if _, err := ParseGraph([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func BenchmarkParseGraph(b *testing.B) {
	query := strings.Repeat("  COALESCE(o.amount, 0) * r.rate AS amount_in_euros,\\n", 36)
	var tables []string
	for i := range 5000 {
		tables = append(tables, fmt.Sprintf(`{"enumType": "TABLE",
			"target": {"database": "p", "schema": "d", "name": "t%d"},
			"dependencyTargets": [{"database": "p", "schema": "d", "name": "t%d"}], "query": "%s"}`, i, i/2, query))
	}
	text := "{" + config + `, "tables": [` + strings.Join(tables, ",") + "]}"
	b.SetBytes(int64(len(text)))
	b.ReportAllocs()
	for b.Loop() {
		if _, err := ParseGraph([]byte(text)); err != nil {
			b.Fatal(err)
		}
	}
}
