package lint_test

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/lineagetest"
	"github.com/dflineage/dflineage/lineage/lint"
	"github.com/dflineage/dflineage/lineage/resolve"
	"github.com/dflineage/dflineage/lineage/schema"
)

func equal(t *testing.T, what string, got, want any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// subjects returns the TABLE or TABLE:COLUMN of each finding that is wanted, in lower case and sorted.
func subjects(findings []lint.Finding, isWanted func(lint.Finding) bool) (names []string) {
	for _, f := range findings {
		if isWanted(f) {
			name := lineage.Column{Table: strings.TrimPrefix(f.Table, "p.d."), Column: f.Column}
			names = append(names, strings.ToLower(name.String()))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func TestCases(t *testing.T) {
	for _, c := range lineagetest.ReadCases(t, "testdata/*.sql") {
		t.Run(c.Name, func(t *testing.T) {
			_, result := c.Analyze(t)
			findings := lint.Check(result)
			equal(t, "findings of the snapshot", lint.Check(lineagetest.Stored(t, result)), findings)
			if len(c.Expected) == 0 {
				t.Error("it expects nothing")
			}
			for _, e := range c.Expected {
				rule, want := "", e.Text
				if e.Word == "finding" {
					rule, want, _ = strings.Cut(e.Text, " ")
				}
				equal(t, e.Word+" "+rule, subjects(findings, func(f lint.Finding) bool {
					return f.Rule == lint.Rule(rule) || rule == "" && f.Severity == lint.Error
				}), lineagetest.Items(want))
			}
		})
	}
}

// leak is a project whose table out loses a tag. Its source file is given, and the compiled query made of it.
func leak(body string) (*lineage.Result, []lint.Finding) {
	clean := lineagetest.Action(dataform.View, "clean", "SELECT LOWER(email) AS email FROM p.d.people")
	out := lineagetest.Action(dataform.Table, "out", "\n"+body, "clean")
	out.DescribeColumn([]string{"e-mail", "address"}, `The "main" one`, nil)
	out.DescribeColumn([]string{"e-mail", "addresses"}, "Gone", nil)
	graph := lineagetest.Graph(clean, out)
	const config = "config { columns: {\n'e-mail': {columns: {\naddresses: 'Gone'}}}}\n"
	graph.AddSources(map[string]string{"out.sqlx": config + body})
	email := schema.Field{Name: "email", Type: "STRING", PolicyTags: schema.NewPolicyTags([]string{"pii"})}
	result := lineage.Analyze(graph, &schema.Catalog{Tables: map[string]*schema.Table{
		"p.d.people": {Fields: []schema.Field{email}},
	}})
	findings := lint.Check(result)
	lint.Locate(result, findings)
	return result, findings
}

func TestALostTagHasItsPathItsLineAndItsFix(t *testing.T) {
	_, findings := leak("WITH final AS (SELECT\n STRUCT(1 AS n,\n  email AS address) AS `e-mail` FROM p.d.clean)\n" +
		"SELECT * FROM final")
	if len(findings) != 2 {
		t.Fatalf("got %v", findings)
	}
	equal(t, "the undefined column", findings[0].Position.String(), "out.sqlx:3:1")
	lost := findings[1]
	equal(t, "position", lost.Position.String(), "out.sqlx:6:3")
	equal(t, "path", fmt.Sprint(lost.Path), "[p.d.people:email p.d.clean:email p.d.out:e-mail.address]")
	equal(t, "fix", lost.Fix, `columns: { "e-mail": { columns: { address: `+
		`{ description: "The \"main\" one", bigqueryPolicyTags: ["pii"] } } } }`)
}

func TestMessagesSayHowToMend(t *testing.T) {
	base := lineagetest.Action(dataform.Table, "base", "SELECT 1 AS amount")
	base.DescribeColumn([]string{"amounts"}, "How much", nil)
	racing := lineagetest.Action(dataform.Table, "racing", "SELECT amount\nFROM d.base")
	findings := lint.Check(lineage.Analyze(lineagetest.Graph(base, racing), nil))
	equal(t, "message", findings[0].Message,
		"the config documents amounts, but base has no such column; did you mean amount?")
	equal(t, "fix", findings[1].Fix, `${ref("base")}`)
	equal(t, "position", findings[1].Position.String(), "racing.sqlx, line 2, column 6 of the compiled query")
}

func TestAFailedCompilationIsOneError(t *testing.T) {
	graph := lineagetest.Graph(
		lineagetest.Action(dataform.Table, "reader", "SELECT a FROM "),
		lineagetest.Action(dataform.Declaration, "read_by_base", ""))
	graph.Errors = []dataform.CompilationError{
		{File: "base.sqlx", Message: "Unexpected token"},
		{File: "reader.sqlx", Action: "p.d.reader", Message: `Could not resolve "base"`, Cause: "base.sqlx"},
	}
	result := lineage.Analyze(graph, nil)
	want := lint.Finding{
		Rule: lint.CompilationError, Severity: lint.Error, Message: "Unexpected token",
		Position: lineage.Position{File: "base.sqlx"},
	}
	equal(t, "findings", lint.Check(result), []lint.Finding{want})
	want.Message = "Dataform could not compile base.sqlx"
	equal(t, "findings of the snapshot", lint.Check(lineagetest.Stored(t, result)), []lint.Finding{want})
}

func TestAnOlderSnapshotGivesNoFindingThatItCannotSupport(t *testing.T) {
	result := lineagetest.Analyze("table base: SELECT 1 AS a, 2 AS b", "table out base: SELECT a FROM d.base")
	equal(t, "counts", lint.CountByRule(lint.Check(result)), map[lint.Rule]int{lint.UnusedColumn: 1})
	result.Checked = false
	equal(t, "counts", lint.CountByRule(lint.Check(result)), map[lint.Rule]int{})
}

func TestAddedIgnoresLinesButNotASecondFault(t *testing.T) {
	check := func(query string) []lint.Finding {
		return lint.Check(lineagetest.Analyze("schema t: a", "table out: "+query))
	}
	before := check("SELECT x FROM d.t")
	equal(t, "moved", len(lint.Added(before, check("SELECT a,\n X FROM d.t"))), 0)
	equal(t, "again", len(lint.Added(before, check("SELECT x FROM d.t WHERE x"))), 1)
	equal(t, "another", lint.Added(before, check("SELECT y FROM d.t"))[0].Subject, "y")
}

func TestEveryRuleOfThisPackageIsDocumented(t *testing.T) {
	page, err := os.ReadFile("../../docs/lint.md")
	if err != nil {
		t.Fatal(err)
	}
	for rule := range lint.Rules {
		if resolve.Summaries[resolve.Code(rule)] == "" && !bytes.Contains(page, []byte("`"+rule+"`")) {
			t.Errorf("the page lacks %s", rule)
		}
	}
}
