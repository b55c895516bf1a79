package diff_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/diff"
	"github.com/dflineage/dflineage/lineage/lineagetest"
)

// sides takes a project in the manner of a patch: a line that starts with - or + is only on that side.
func sides(lines ...string) (before, after *lineage.Result) {
	side := func(own, other string) *lineage.Result {
		kept := []string{"schema src: id, x, y, r.a, r.b"}
		for _, line := range lines {
			if !strings.HasPrefix(line, other) {
				kept = append(kept, strings.TrimPrefix(line, own))
			}
		}
		return lineagetest.Analyze(kept...)
	}
	return side("-", "+"), side("+", "-")
}

// compare also checks that stored snapshots give the same report.
func compare(t *testing.T, lines ...string) *diff.Report {
	t.Helper()
	before, after := sides(lines...)
	report := diff.Compare(before, after, diff.Options{})
	fromStored := diff.Compare(lineagetest.Stored(t, before), lineagetest.Stored(t, after), diff.Options{})
	if d := cmp.Diff(report, fromStored, cmpopts.IgnoreFields(diff.Report{}, "Edits"),
		cmpopts.IgnoreFields(diff.Affected{}, "Edit")); d != "" { // which need the SQL to be placed
		t.Errorf("-analyzed +stored:\n%s", d)
	}
	return report
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if d := cmp.Diff(want, got); d != "" {
		t.Errorf("-want +got:\n%s", d)
	}
}

func short(text string) string { return strings.ReplaceAll(text, "p.d.", "") }

func describeBreaks(breaks []diff.Break) string {
	var lines []string
	for _, b := range breaks {
		line := strings.TrimSpace(fmt.Sprint(b.Reason, " ", b.File, " ", b.Subject))
		if c := b.Cause; c != nil {
			because := ""
			if c.Origin != nil {
				because = fmt.Sprintf(", because %s was", c.Origin)
			}
			line += fmt.Sprintf(": %s was %s%s (%s)", c.Column, c.Change, because, c.File)
		}
		lines = append(lines, short(line))
	}
	return strings.Join(lines, "\n")
}

var dropX = []string{"-table a: SELECT id, x, r FROM d.src", "+table a: SELECT id, r FROM d.src"}

func TestEveryKindOfReferenceBreaks(t *testing.T) {
	for _, reader := range []string{
		"table b: SELECT X AS v FROM d.a",
		"view b: SELECT id FROM d.a WHERE x > 0",
		"table b: WITH c AS (SELECT id, x FROM d.a) SELECT id FROM c",
		"table b: WITH unused AS (SELECT x FROM d.a) SELECT 1 AS one",
		"table b: SELECT * EXCEPT (x) FROM d.a",
		"table b: SELECT * REPLACE (1 AS x) FROM d.a",
		"table b: SELECT id FROM d.a WHERE EXISTS (SELECT a.x)",
		"table b: SELECT a.id FROM d.a JOIN d.src USING (x)",
		"table b: SELECT x, x + 1 AS z FROM d.a ORDER BY a.x",
		"assertion b: SELECT * FROM d.a WHERE x IS NULL",
		"operations b: UPDATE d.a SET x = 1 WHERE TRUE",
		"operations b: INSERT d.a (id, x) VALUES (1, 2)",
		"operations b: DELETE d.a WHERE x = 1",
		"table b: SELECT id FROM d.a WINDOW unused AS (ORDER BY x)",
		"operations b: ALTER TABLE d.a ADD PRIMARY KEY (x) NOT ENFORCED",
		"operations b: ALTER TABLE d.src ADD FOREIGN KEY (id) REFERENCES d.a (x) NOT ENFORCED",
		"operations b: ALTER TABLE d.a ALTER COLUMN x SET OPTIONS (description = '')",
		"operations b: CREATE SEARCH INDEX i ON d.a (x)",
		"operations b: CREATE ROW ACCESS POLICY r ON d.a FILTER USING (x = 1)",
		"operations b: CREATE PROCEDURE d.never() BEGIN SELECT x FROM d.a; END",
	} {
		t.Run(reader, func(t *testing.T) {
			report := compare(t, append(dropX[:2:2], reader)...)
			equal(t, strings.ToLower(describeBreaks(report.Breaking)),
				"unknown_column b.sqlx x: a:x was removed (a.sqlx)")
		})
	}
}

func TestBreaks(t *testing.T) {
	withoutX := func(lines ...string) []string { return slices.Concat(dropX, lines) }
	tests := map[string]struct {
		project        []string
		breaks, warned string
	}{
		"nobody reads the column": {project: withoutX("table b: SELECT id FROM d.a", "table c: SELECT * FROM d.a")},
		"the reader changes too":  {project: withoutX("-table b: SELECT x FROM d.a", "+table b: SELECT id FROM d.a")},
		"the reader is disabled":  {project: withoutX("disabled table b: SELECT x FROM d.a")},
		"only the case changes": {project: []string{
			dropX[0], "+table a: SELECT id, x AS X FROM d.src", "view b: SELECT x FROM d.a",
		}},
		"an old fault moves": {project: []string{
			"-table b: SELECT no FROM d.src", "+table b: SELECT id,\nno, NO AS z FROM d.src",
		}},
		"an old fault moves to another file": {project: []string{
			"-table a: SELECT missing FROM d.src", "+table b: SELECT missing FROM d.src",
		}},
		"an operation that only altered a table is removed": {project: []string{
			"-operations grow: ALTER TABLE d.src ADD COLUMN IF NOT EXISTS x INT64", "table a: SELECT x FROM d.src",
		}},
		"an old fault is renamed": {project: []string{
			"-table b: SELECT no FROM d.src", "+table other.b: SELECT no FROM d.src",
		}},
		"an old syntax error moves": {project: []string{"-table b: SELECT (", "+table b: SELECT 1,\n( +"}},
		"an old compilation error":  {project: []string{"error a.sqlx"}},
		"through stars": {
			project: withoutX("view m: SELECT * FROM d.a", "view n: SELECT m.* FROM d.m", "table b: SELECT x FROM d.n"),
			breaks:  "UNKNOWN_COLUMN b.sqlx x: n:x was removed, because a:x was (a.sqlx)",
		},
		"a key of a table that a script creates": {
			project: withoutX("operations b: CREATE TABLE d.t CLUSTER BY x AS SELECT * FROM d.a"),
			breaks:  "UNKNOWN_COLUMN b.sqlx x: a:x was removed (a.sqlx)",
		},
		"nested field": {
			project: []string{dropX[0], "+table a: SELECT STRUCT(r.b) AS r FROM d.src", "view b: SELECT r.a FROM d.a"},
			breaks:  "UNKNOWN_COLUMN b.sqlx a: a:r.a was removed (a.sqlx)",
		},
		"the column that was read is the cause": {
			project: withoutX(
				"-table c: SELECT id, x FROM d.src", "+table c: SELECT id FROM d.src",
				"view b: SELECT c.x FROM d.a, d.c",
			),
			breaks: "UNKNOWN_COLUMN b.sqlx x: c:x was removed (c.sqlx)",
		},
		"beside an old fault of the same name": {
			project: withoutX("table c: SELECT 1 AS id", "view b: SELECT c.x AS v, a.x AS w FROM d.a, d.c"),
			breaks:  "UNKNOWN_COLUMN b.sqlx x: a:x was removed (a.sqlx)",
		},
		"a name becomes ambiguous": {
			project: []string{
				dropX[0], "+table a: SELECT id, x, r, y FROM d.src", "view b: SELECT y FROM d.a JOIN d.src USING (id)",
			},
			breaks: "UNKNOWN_COLUMN b.sqlx y: a:y was added (a.sqlx)",
		},
		"a union becomes uneven": {
			project: withoutX("view b: SELECT * FROM d.a UNION ALL SELECT id, x, r FROM d.src"),
			breaks:  "UNKNOWN_COLUMN b.sqlx: a:x was removed (a.sqlx)",
		},
		"a slip in the reader": {
			project: []string{"-table b: SELECT x FROM d.src", "+table b: SELECT xx FROM d.src"},
			breaks:  "UNKNOWN_COLUMN b.sqlx xx",
		},
		"a syntax error costs only itself": {
			project: []string{dropX[0], "+table a: SELECT (", "view b: SELECT x FROM d.a"},
			breaks:  "SQL_SYNTAX_ERROR a.sqlx",
		},
		"compilation error": {project: []string{"+error a.sqlx"}, breaks: "COMPILATION_ERRORS a.sqlx"},

		"a table that nobody reads goes": {project: dropX[:1]},
		"a table goes": {
			project: []string{
				dropX[0], "view b: SELECT x FROM d.a", "assertion c: SELECT 1 FROM d.a", "table e a: SELECT 1 AS one",
			},
			breaks: "REMOVED_OBJECT b.sqlx a\nREMOVED_OBJECT c.sqlx a\nREMOVED_OBJECT e.sqlx a",
		},
		"a table goes and its stored schema stays": {
			project: []string{dropX[0], "schema a: id, x", "view b: SELECT x FROM d.a"},
			breaks:  "REMOVED_OBJECT b.sqlx a",
		},
		"a table goes and is dropped": {project: []string{dropX[0], "+operations tidy: DROP TABLE IF EXISTS d.a"}},
		"a table is declared instead": {project: []string{dropX[0], "+declaration a", "view b a: SELECT x FROM d.a"}},
		"a declaration goes":          {project: []string{"-declaration src", "view b: SELECT x FROM d.src"}},
		"a table is disabled": {project: []string{
			dropX[0], "+disabled " + dropX[0][1:], "view b a: SELECT x FROM d.a",
		}},
		"a table's script is disabled": {project: []string{
			"-operations o: CREATE TABLE d.a AS SELECT 1 AS x",
			"+disabled operations o: CREATE TABLE d.a AS SELECT 1 AS x",
			"view b: SELECT x FROM d.a",
		}},
		"a script stops creating a table": {
			project: []string{
				"-operations o: CREATE TABLE d.a AS SELECT 1 AS x", "+operations o: SELECT 1",
				"view b: SELECT x FROM d.a",
			},
			breaks: "REMOVED_OBJECT b.sqlx a",
		},
		"a function goes": {
			project: []string{
				"-operations o: CREATE FUNCTION d.f(v INT64) AS (v)", "view b: SELECT d.f(x) AS v FROM d.src",
			},
			breaks: "REMOVED_OBJECT b.sqlx f",
		},
		"a procedure is renamed in its file": {
			project: []string{
				"-operations f: CREATE PROCEDURE d.f() BEGIN SELECT 1; END",
				"+operations f: CREATE PROCEDURE d.g() BEGIN SELECT 1; END",
				"operations b: CALL d.f()",
			},
			breaks: "REMOVED_OBJECT b.sqlx f",
		},
		"a function moves to another file": {project: []string{
			"-operations o: CREATE FUNCTION d.f(v INT64) AS (v)", "+operations q: CREATE FUNCTION d.f(v INT64) AS (v)",
			"view b: SELECT d.f(x) AS v FROM d.src",
		}},

		"a name moves to a table with no schema": {
			project: withoutX("view b: SELECT x FROM d.a JOIN d.ext USING (id)"),
			breaks:  "REMOVED_COLUMN b.sqlx x: a:x was removed (a.sqlx)",
		},
		"an unused name moves to a table with no schema": {
			project: withoutX("view b: WITH u AS (SELECT x FROM d.a JOIN d.ext USING (id)) SELECT 1 AS one"),
			breaks:  "REMOVED_COLUMN b.sqlx x: a:x was removed (a.sqlx)",
		},
		"a name is moved on purpose": {project: withoutX(
			"-view b: SELECT x FROM d.a JOIN d.ext USING (id)", "+view b: SELECT ext.x FROM d.a JOIN d.ext USING (id)",
		)},
		"a name may have moved to a new table": {
			project: withoutX("-view b: SELECT x FROM d.a", "+view b: SELECT x FROM d.a JOIN d.ext USING (id)"),
			warned:  "REMOVED_COLUMN b.sqlx x: a:x was removed (a.sqlx)",
		},
		"a column between others and a star over no schema": {
			project: []string{
				"-view a: SELECT *, 1 AS x, 2 AS z FROM d.ext",
				"+view a: SELECT *, 2 AS z FROM d.ext",
				"view b: SELECT a.x FROM d.a",
			},
			breaks: "REMOVED_COLUMN b.sqlx x: a:x was removed (a.sqlx)",
		},
		"a column beside a star over no schema": {
			project: []string{
				"-view a: SELECT *, 1 AS x FROM d.ext", "+view a: SELECT * FROM d.ext",
				"view m: SELECT * FROM d.a", "view b: SELECT x FROM d.m",
			},
			breaks: "REMOVED_COLUMN b.sqlx x: m:x was removed, because a:x was (a.sqlx)",
		},
		"a column that a star now brings": {project: []string{
			"-view a: SELECT x FROM d.ext", "+view a: SELECT * FROM d.ext", "view b: SELECT x FROM d.a",
		}},
		"a replaced column that a star now brings": {project: []string{
			"-view a: SELECT * REPLACE (x + 1 AS x) FROM d.ext", "+view a: SELECT * FROM d.ext",
			"view b: SELECT x FROM d.a",
		}},
		"a column that a star may not bring": {
			project: []string{
				"-view a: SELECT y AS x FROM d.ext", "+view a: SELECT * FROM d.ext", "view b: SELECT x FROM d.a",
			},
			warned: "REMOVED_COLUMN b.sqlx x",
		},
		"a star over no schema leaves a column out": {
			project: []string{
				"-view a: SELECT * FROM d.ext", "+view a: SELECT * EXCEPT (x) FROM d.ext", "view b: SELECT x FROM d.a",
			},
			breaks: "UNKNOWN_COLUMN b.sqlx x: a:x was removed (a.sqlx)",
		},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			report := compare(t, test.project...)
			equal(t, describeBreaks(report.Breaking), test.breaks)
			equal(t, describeBreaks(report.Warnings), test.warned)
		})
	}
}

func TestABreakHasItsPlace(t *testing.T) {
	report := compare(t, append(dropX[:2:2], "table b: SELECT id\nFROM d.a\nWHERE x")...)
	b := report.Breaking[0]
	equal(t, []any{b.Action, b.Part, b.Line, b.Column}, []any{"p.d.b", "query", 3, 7})
}
