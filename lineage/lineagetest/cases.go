package lineagetest

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/googlesql"
	"github.com/dflineage/dflineage/lineage/schema"
)

// Case is a project in the dataset p.d, perhaps in two versions, with what is expected of it:
//
//	-- case NAME
//	-- table loans: fee INT64       a stored schema; declared, unless an action builds it
//	-- model fees {"preOps": […]}   an action with members for its JSON; also view, incremental, operation, assertion
//	SELECT … FROM p.d.loans         an unquoted name is a ref(), and `p.d.loans` a read without one
//	-- on increment                 the incremental query follows
//	-- tag fees:email               a policy tag; describe gives a description
//	-- then                         the actions that follow replace or add; drop NAME removes
//	-- affects fees:total, chase    an expectation; so are breaks, refresh, errors, finding and lineage
type Case struct {
	Name     string
	Catalog  *schema.Catalog
	Expected []Expectation

	versions []map[string]*caseAction
}

// Expectation is a line such as "affects a, b".
type Expectation struct{ Word, Text string }

// Items returns a list that is separated by commas, or is "none", sorted.
func Items(text string) []string {
	if text == "none" {
		return nil
	}
	return slices.Sorted(strings.SplitSeq(text, ", "))
}

// PolicyTag is the one that cases use.
const PolicyTag = "projects/p/locations/us/taxonomies/1/policyTags/1"

type caseAction struct {
	kind    string
	members map[string]any
	texts   []string
	columns []any
}

var (
	directive = regexp.MustCompile(`^-- (case|table|then|drop|on increment|tag|describe|model|view|incremental|` +
		`operation|assertion|declaration|affects|breaks|refresh|errors|finding|lineage)(?: (.*))?$`)
	reference = regexp.MustCompile("(?:^|[^`])p\\.d\\.(\\w+)")
	lists     = map[string]string{
		"model": "tables", "view": "tables", "incremental": "tables",
		"operation": "operations", "assertion": "assertions", "declaration": "declarations",
	}
)

// ReadCases reads the files that match a pattern.
func ReadCases(t testing.TB, pattern string) (cases []*Case) {
	t.Helper()
	files, err := filepath.Glob(pattern)
	if err != nil || len(files) == 0 {
		t.Fatalf("no file matches %s: %v", pattern, err)
	}
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		action := &caseAction{texts: []string{""}} // takes the file's heading
		for line := range strings.Lines(string(text)) {
			switch m := directive.FindStringSubmatch(strings.TrimSpace(line)); {
			case m == nil:
				action.texts[len(action.texts)-1] += line
			case m[1] == "case":
				catalog := &schema.Catalog{Tables: map[string]*schema.Table{}}
				cases = append(cases, &Case{Name: m[2], Catalog: catalog, versions: []map[string]*caseAction{{}}})
			case m[1] == "on increment":
				action.texts = append(action.texts, "")
			case lists[m[1]] != "":
				action = cases[len(cases)-1].addAction(t, m[1], m[2])
			default:
				cases[len(cases)-1].apply(t, m[1], m[2])
			}
		}
	}
	return cases
}

func (c *Case) last() map[string]*caseAction { return c.versions[len(c.versions)-1] }

func (c *Case) addAction(t testing.TB, kind, rest string) *caseAction {
	name, members, _ := strings.Cut(rest, " ")
	action := &caseAction{kind: kind, texts: []string{""}}
	if err := json.Unmarshal([]byte(members), &action.members); members != "" && err != nil {
		t.Fatalf("%s: %v", c.Name, err)
	}
	c.last()[name] = action
	return action
}

func (c *Case) apply(t testing.TB, word, rest string) {
	switch word {
	case "table":
		name, columns, _ := strings.Cut(rest, ": ")
		c.Catalog.Tables["p.d."+name] = &schema.Table{Fields: Fields(t, columns)}
	case "then":
		c.versions = append(c.versions, maps.Clone(c.last()))
	case "drop":
		delete(c.last(), rest)
	case "tag", "describe":
		name, path, _ := strings.Cut(rest, ":")
		c.annotate(name, path, word == "tag")
	default:
		c.Expected = append(c.Expected, Expectation{word, rest})
	}
}

func (c *Case) annotate(name, path string, isTag bool) {
	if action := c.last()[name]; action != nil {
		column := map[string]any{"path": strings.Split(path, "."), "description": "About " + path}
		if isTag {
			column["bigqueryPolicyTags"], column["description"] = []string{PolicyTag}, ""
		}
		action.columns = append(action.columns, column)
		return
	}
	for own, field := range schema.Walk(c.Catalog.Tables["p.d."+name].Fields) {
		if own == path && isTag {
			field.PolicyTags = schema.NewPolicyTags([]string{PolicyTag})
		} else if own == path {
			field.Description = "About " + path
		}
	}
}

// Analyze returns the lineage of the first version and of the last.
func (c *Case) Analyze(t testing.TB) (first, last *lineage.Result) {
	t.Helper()
	return lineage.Analyze(c.graph(t, c.versions[0]), c.Catalog), lineage.Analyze(c.graph(t, c.last()), c.Catalog)
}

// graph goes through the JSON that Dataform would print, as the members of an action are given in that.
func (c *Case) graph(t testing.TB, version map[string]*caseAction) *dataform.Graph {
	actions := map[string]*caseAction{}
	for name := range c.Catalog.Tables {
		actions[strings.TrimPrefix(name, "p.d.")] = &caseAction{kind: "declaration", texts: []string{""}}
	}
	maps.Copy(actions, version)
	compiled := map[string]any{"projectConfig": map[string]string{"defaultDatabase": "p", "defaultSchema": "d"}}
	for _, name := range slices.Sorted(maps.Keys(actions)) {
		list, _ := compiled[lists[actions[name].kind]].([]any)
		compiled[lists[actions[name].kind]] = append(list, actions[name].compiled(name, actions))
	}
	text, err := json.Marshal(compiled)
	if err != nil {
		t.Fatal(err)
	}
	graph, err := dataform.ParseGraph(text)
	if err != nil {
		t.Fatalf("%s: %v", c.Name, err)
	}
	return graph
}

func (a *caseAction) compiled(name string, others map[string]*caseAction) map[string]any {
	var dependencies []dataform.Target
	for _, m := range reference.FindAllStringSubmatch(strings.Join(a.texts, " "), -1) {
		if m[1] != name && others[m[1]] != nil && !slices.Contains(dependencies, Target(m[1])) {
			dependencies = append(dependencies, Target(m[1]))
		}
	}
	entry := map[string]any{
		"target": Target(name), "fileName": "definitions/" + name + ".sqlx", "dependencyTargets": dependencies,
		"actionDescriptor": map[string]any{"columns": a.columns},
	}
	switch first, last := strings.TrimSpace(a.texts[0]), strings.TrimSpace(a.texts[len(a.texts)-1]); a.kind {
	case "operation":
		entry["queries"] = []string{first}
	case "incremental":
		entry["type"], entry["query"], entry["incrementalQuery"] = a.kind, first, last
	case "model", "view":
		entry["type"], entry["query"] = strings.Replace(a.kind, "model", "table", 1), first
	case "assertion":
		entry["query"] = first
	}
	maps.Copy(entry, a.members)
	return entry
}

// Fields reads a list of columns such as "lat FLOAT64, pos STRUCT<x INT64>".
func Fields(t testing.TB, columns string) []schema.Field {
	t.Helper()
	create, ok := googlesql.Parse("CREATE TABLE d.t (" + columns + ")")[0].(*googlesql.CreateTable)
	if !ok {
		t.Fatalf("cannot read the columns %q", columns)
	}
	return fieldsOf(create.Columns)
}

func fieldsOf(defs []googlesql.ColumnDef) (fields []schema.Field) {
	for _, def := range defs {
		f, typ := schema.Field{Name: def.Name.Name}, def.Type
		if typ.Name == "ARRAY" {
			f.Mode, typ = schema.Repeated, typ.Elem
		}
		f.Type, f.Fields = typ.Name, fieldsOf(typ.Fields)
		fields = append(fields, f)
	}
	return fields
}
