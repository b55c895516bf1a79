package diff_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/diff"
	"github.com/dflineage/dflineage/lineage/lineagetest"
	"github.com/dflineage/dflineage/lineage/lint"
)

// describeEdits gives each edit with its line and SQL, and with what it is the cause of.
func describeEdits(report *diff.Report) (lines []string) {
	for i, e := range report.Edits {
		line := fmt.Sprint(e.File, ":", e.Line, " ", e.Change, " ", e.Subject, " ", e.Name, " ", e.Setting, e.Columns)
		if e.Was+e.Is != "" {
			line += fmt.Sprintf(" %q to %q", e.Was, e.Is)
		}
		parts := []string{line}
		for _, a := range report.Affected {
			if a.Edit == i {
				parts = append(parts, lineage.Column{Table: a.Table, Column: a.Column}.String())
			}
		}
		lines = append(lines, short(strings.ReplaceAll(strings.Join(parts, " > "), " []", "")))
	}
	return lines
}

func TestEachCauseIsGivenOnceAtItsLine(t *testing.T) {
	for name, test := range map[string]struct{ project, want []string }{
		"an expression that two columns use": {[]string{
			"-table a: WITH c AS (\nSELECT x + 1 AS m FROM d.src)\nSELECT m, m * 2 AS n, 1 AS o FROM c",
			"+table a: with renamed as (\nselect x + 2 AS m FROM d.src)\nSELECT m, m * 2 AS n, 1 AS o FROM renamed",
			"view b: SELECT n FROM d.a",
		}, []string{`a.sqlx:2 changed logic a [m n] "x + 1" to "x + 2" > a:m > a:n > b:n`}},
		"a filter that goes, beside a column": {[]string{
			"-table a: SELECT SUM(x) AS m\nFROM d.src\nWHERE y > 0", "+table a: SELECT MAX(x) AS m\nFROM d.src",
		}, []string{
			`a.sqlx:1 changed logic a [m] "SUM(x)" to "MAX(x)"`, `a.sqlx:2 changed logic a "WHERE y > 0" to "" > a`,
		}},
		"a join": {[]string{
			"-table a: SELECT l.x FROM d.src l\nLEFT JOIN d.src r ON l.id = r.y",
			"+table a: SELECT l.x FROM d.src l\nFULL JOIN d.src r ON l.id = r.y",
		}, []string{`a.sqlx:2 changed logic a "LEFT JOIN" to "FULL JOIN" > a`}},
		"a function, and not its callers": {[]string{
			"-output f: CREATE FUNCTION d.f(m INT64) AS (\nm * 2)", "+output f: CREATE FUNCTION d.f(m INT64) AS (\nm * 3)",
			"table a f: SELECT d.f(x) AS m FROM d.src", "table b f: SELECT id FROM d.src WHERE d.f(y) > 0",
		}, []string{`f.sqlx:2 changed routine f "m * 2" to "m * 3" > a:m > b`}},
		"a column that stars pass on": {[]string{
			"-table a: SELECT id FROM d.src", "+table a: SELECT id,\nx FROM d.src",
			"view b: SELECT * FROM d.a", "view c: SELECT DISTINCT * FROM d.b",
		}, []string{"a.sqlx:2 added columns a [x] > c"}},
		"a rename and a new order": {[]string{
			"-table a: SELECT id, y, x AS m FROM d.src", "+table a: SELECT y, id, x AS n FROM d.src",
		}, []string{`a.sqlx:1 renamed columns a [n] "m" to "n"`, "a.sqlx:0 reordered columns a"}},
		"assertions": {[]string{
			"-assertion a: SELECT id FROM d.src WHERE x < 0",
			"-assertion b: SELECT id FROM d.src WHERE x < 0", "+assertion b: SELECT id FROM d.src WHERE x < -1",
		}, []string{`b.sqlx:1 changed assertion b "x < 0" to "x < -1"`, "a.sqlx:0 removed assertion a"}},
		"a grant": {[]string{
			"-operations o: GRANT `r` ON TABLE d.src TO 'user:a'", "+operations o: GRANT `r` ON TABLE d.src TO 'user:b'",
		}, []string{
			"o.sqlx:1 changed statements o \"GRANT `r` ON TABLE d.src TO 'user:a'\" to \"GRANT `r` ON TABLE d.src TO 'user:b'\"",
		}},
	} {
		t.Run(name, func(t *testing.T) {
			before, after := sides(test.project...)
			equal(t, describeEdits(diff.Compare(before, after, diff.Options{IncludeSQL: true})), test.want)
			for _, e := range diff.Compare(before, after, diff.Options{}).Edits {
				if e.HasSQL() && e.Was+e.Is != "" {
					t.Errorf("it shows SQL unasked: %v", e)
				}
			}
		})
	}
}

func TestDynamicSQLIsNeverHarmless(t *testing.T) {
	report := compare(t, "-operations o: EXECUTE IMMEDIATE (SELECT 'a')", "+operations o: EXECUTE IMMEDIATE (SELECT 'b')")
	equal(t, report.Level(), diff.ChangesData)
}

func TestSettingsAreEdits(t *testing.T) {
	analyze := func(change func(*dataform.Action)) *lineage.Result {
		a := lineagetest.Action(dataform.IncrementalTable, "a", "SELECT 1 AS id, CURRENT_DATE() AS day")
		a.Keys.Partition, a.Tags, a.OnSchemaChange = "DATE_TRUNC(day, MONTH)", []string{"x", "y"}, dataform.IgnoreSchemaChange
		change(a)
		return lineagetest.Stored(t, lineage.Analyze(lineagetest.Graph(a), nil))
	}
	before := analyze(func(*dataform.Action) {})
	report := diff.Compare(before, analyze(func(a *dataform.Action) {
		a.Keys.Partition, a.Tags = "date_trunc(`day`, month)", []string{"y", "x"}
	}), diff.Options{})
	equal(t, report.Level(), diff.NoChange)

	report = diff.Compare(before, analyze(func(a *dataform.Action) {
		a.Keys, a.Tags = dataform.Keys{Partition: "day", Unique: []string{"id"}}, []string{"x"}
		a.DescribeColumn([]string{"id"}, "", []string{"tag"})
	}), diff.Options{})
	equal(t, describeEdits(report), []string{
		"a.sqlx:0 changed setting a partitionBy[] > a", `a.sqlx:0 changed setting a uniqueKey[] "[]" to "[id]"`,
		`a.sqlx:0 changed setting a tags[] "[x, y]" to "[x]"`,
		`a.sqlx:0 changed setting a bigqueryPolicyTags[id] "[]" to "[tag]"`,
	})
}

func TestAnUnknownModeOnlyWarns(t *testing.T) {
	report := compare(t, "-incremental a: SELECT id, x FROM d.src", "+incremental a: SELECT id FROM d.src")
	equal(t, describeBreaks(report.Breaking), "")
	equal(t, describeBreaks(report.Warnings), "INCREMENTAL_RUN_FAILS a.sqlx x")
}

func TestARebuildRefreshesOnlyWhatNeedsIt(t *testing.T) {
	report := compare(t,
		"-table a: SELECT id, x FROM d.src", "+table a: SELECT id, -x AS x FROM d.src",
		"table idle: SELECT id FROM d.a", "incremental log: SELECT x FROM d.a", "assertion check: SELECT x FROM d.log",
		"-incremental next: SELECT 1 AS one FROM d.log", "+incremental next: SELECT 1 AS one FROM d.log; GRANT r ON TABLE d.next TO 'u'",
		"operations export: EXPORT DATA OPTIONS (uri = 'gs://b/*') AS SELECT x FROM d.a",
	)
	equal(t, short(fmt.Sprint(report.Rerun, report.FullRefresh, report.Runs)),
		"[a log check export next] [log] [{ [a log check export] true} { [next] false}]")
}

func TestThePolicy(t *testing.T) {
	before, after := sides(append(dropX, "view b: SELECT x FROM d.a")...)
	policy := diff.Policy{OutsideReaders: []string{"d.a*"}}
	report := diff.Compare(before, after, diff.Options{Policy: policy})
	equal(t, describeBreaks(report.Breaking), "OUTSIDE_READERS a.sqlx x\nUNKNOWN_COLUMN b.sqlx x: a:x was removed (a.sqlx)")

	policy.Accept = []lint.Acceptance{{Table: "a", Column: "x", Reason: "moved"}, {Table: "b", Column: "y", Reason: "other"}}
	report = diff.Compare(before, after, diff.Options{Policy: policy})
	equal(t, []int{len(report.Breaking), len(report.Accepted)}, []int{1, 1})
	equal(t, report.Accepted[0].Justification, "moved")

	policy.Accept = []lint.Acceptance{{Table: "a"}, {Reason: "all"}, {Table: "[", Rule: "NO_SUCH", Reason: "r"}}
	equal(t, policy.Validate().Error(), `entry 1 of accept gives no reason
entry 2 of accept names no table or file
entry 3 of accept: there is no rule "NO_SUCH"
"[": syntax error in pattern`)
}

func TestAFileThatDoesNotCompileIsOneBreak(t *testing.T) {
	report := compare(t, "-table a: SELECT id, x FROM d.src", "+error a.sqlx", "view b a: SELECT * FROM d.a")
	equal(t, describeBreaks(report.Breaking), "COMPILATION_ERRORS a.sqlx")
	equal(t, []int{len(report.Edits), len(report.Tables), len(report.Affected)}, []int{0, 0, 0})

	before, after := sides("-table a: SELECT id FROM d.src", "-view b a: SELECT id FROM d.a", "+error b.sqlx")
	report = diff.Compare(before, after, diff.Options{})
	equal(t, describeBreaks(report.Breaking), "COMPILATION_ERRORS b.sqlx")
	equal(t, describeEdits(report), []string{"a.sqlx:0 removed table a > b"})
}
