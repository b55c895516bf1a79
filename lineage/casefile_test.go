package lineage_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/googlesql"
	"github.com/dflineage/dflineage/lineage/lineagetest"
	"github.com/dflineage/dflineage/lineage/schema"
)

// sqlCase is a script with its lineage, as docs/lineage.md describes the files in testdata/cases.
type sqlCase struct {
	name, sql string
	catalog   *schema.Catalog
	// flows maps "to <- from" to its kind, which is empty where either will do.
	flows map[string]lineage.FlowKind
	// steer is nil where the case does not say.
	steer map[string]bool
	// decides holds each row flow into a column as "to <- from", and is nil likewise.
	decides map[string]bool
	// traits holds the flows that the case says are aggregated, tested or masked, and is nil where it has no such line.
	traits map[string]bool
	gaps   []lineage.Reason
}

var (
	directive = regexp.MustCompile(`^-- (case|table|flow|copy|derived|steer|decides|aggregated|tested|masked|gap) (.*)`)
	flowKinds = map[string]lineage.FlowKind{"copy": lineage.ExactCopy, "derived": lineage.Other}
)

func loadCases(t testing.TB) []*sqlCase {
	t.Helper()
	files, err := filepath.Glob("testdata/cases/*.sql")
	if err != nil || len(files) == 0 {
		t.Fatalf("no case files: %v", err)
	}
	var cases []*sqlCase
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		c := &sqlCase{} // takes the file's heading
		for line := range strings.Lines(string(text)) {
			switch m := directive.FindStringSubmatch(line); {
			case m == nil:
				c.sql += line
			case m[1] == "case":
				c = &sqlCase{name: m[2], catalog: tables(t), flows: map[string]lineage.FlowKind{}}
				cases = append(cases, c)
			default:
				c.apply(t, m[1], strings.TrimSpace(m[2]))
			}
		}
	}
	return cases
}

func (c *sqlCase) apply(t testing.TB, word, rest string) {
	switch word {
	case "table":
		addTable(t, c.catalog, rest)
	case "gap":
		c.gaps = append(c.gaps, lineage.Reason(rest))
	case "steer":
		c.steer = map[string]bool{}
		for source := range strings.SplitSeq(rest, ",") {
			if source != "none" {
				c.steer[parseColumn(source)] = true
			}
		}
	case "decides":
		c.decides = withPairs(c.decides, "", rest)
	case "aggregated", "tested", "masked":
		c.traits = withPairs(c.traits, word+" ", rest)
	default:
		to, sources, _ := strings.Cut(rest, " <- ")
		for source := range strings.SplitSeq(sources, ",") {
			c.flows[parseColumn(to)+" <- "+parseColumn(source)] = flowKinds[word]
		}
	}
}

// withPairs adds each flow of "to <- from, from" to a set, and none for "none".
func withPairs(set map[string]bool, prefix, line string) map[string]bool {
	if set == nil {
		set = map[string]bool{}
	}
	if to, sources, ok := strings.Cut(line, " <- "); ok {
		for source := range strings.SplitSeq(sources, ",") {
			set[prefix+parseColumn(to)+" <- "+parseColumn(source)] = true
		}
	}
	return set
}

func (c *sqlCase) analyze(sql string) *lineage.Result {
	return lineage.Analyze(graphOf(operation("the_case", sql)), c.catalog)
}

func parseColumn(text string) string {
	text = strings.TrimSpace(text)
	i := strings.LastIndexByte(text, ':')
	return show(lineage.Column{Table: fullName(text[:i]), Column: text[i+1:]})
}

// show writes a column as the cases do.
func show(c lineage.Column) string {
	return lineage.Column{Table: shortName(c.Table), Column: strings.ToLower(c.Column)}.String()
}

func shortName(name string) string { return strings.TrimPrefix(name, "p.d.") }

func fullName(name string) string {
	if strings.Contains(name, ".") {
		return name
	}
	return "p.d." + name
}

// tables makes a catalog from lines such as "buoys: lat FLOAT64, pos STRUCT<x INT64>".
func tables(t testing.TB, lines ...string) *schema.Catalog {
	catalog := &schema.Catalog{Tables: map[string]*schema.Table{}, Routines: map[string]*schema.Routine{}}
	for _, line := range lines {
		addTable(t, catalog, line)
	}
	return catalog
}

func addTable(t testing.TB, catalog *schema.Catalog, line string) {
	t.Helper()
	name, columns, _ := strings.Cut(line, ": ")
	create, ok := googlesql.Parse("CREATE TABLE d.t (" + columns + ")")[0].(*googlesql.CreateTable)
	if !ok {
		t.Fatalf("cannot read the columns of %q", line)
	}
	catalog.Tables[fullName(name)] = &schema.Table{Fields: fieldsOf(create.Columns)}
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

func action(kind dataform.Kind, name string, dependencies ...string) *dataform.Action {
	return lineagetest.Action(kind, name, "", dependencies...)
}

func table(name, query string, dependencies ...string) *dataform.Action {
	return lineagetest.Action(dataform.Table, name, query, dependencies...)
}

func operation(name, sql string, dependencies ...string) *dataform.Action {
	return lineagetest.Action(dataform.Operations, name, sql, dependencies...)
}

var graphOf = lineagetest.Graph
