package blindata

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	bt "github.com/dflineage/dflineage/blindata/blindatatest"
	"github.com/dflineage/dflineage/blindata/plan"
	"github.com/dflineage/dflineage/internal/sink"
	"github.com/dflineage/dflineage/lineage/dataform"
)

const (
	loadScript = "BEGIN INSERT INTO `p.mart.log` (id) SELECT id FROM `p.raw.users`; END"
	loadedID   = "raw.users:id -> mart.log:id"
)

var logTable = stored("mart.log", "id", "name")

func dependsOn(name string) part {
	return with(func(a *dataform.Action) { a.Dependencies = append(a.Dependencies, qualified(name)) })
}

func TestEveryVerdictAndGap(t *testing.T) {
	script := parts(logTable, operations("mart.load", loadScript))
	options := func(change func(*bt.Options)) func(*world) { return func(w *world) { w.Configure(change) } }
	check := assertion("checks.named", "SELECT id FROM `p.mart.customers` WHERE name IS NULL")
	var seen []string
	for _, c := range []struct {
		cause   string
		project part
		prepare func(*world)
		tweaks  []tweak
		runs    int // beyond the first
		verdict string
		gaps    string
	}{
		{cause: "a plain view", project: customers, verdict: "COLUMN_LINEAGE"},
		{cause: "a dry run", project: customers, tweaks: []tweak{dryRun}, verdict: "PLANNED"},
		{cause: "a slow parser", project: customers, verdict: "PENDING",
			prepare: options(func(o *bt.Options) { o.Pace = bt.Held })},
		{cause: "a new script", project: script, verdict: "ROUTINE_PENDING"},
		{cause: "a script one run later", project: script, runs: 1, verdict: "ROUTINE_COLUMN_LINEAGE"},
		{cause: "a script of built text", runs: 1, verdict: "NO_STATEMENT", gaps: "DYNAMIC_CODE SCRIPT_NOT_ANALYZED",
			project: operations("mart.load", "EXECUTE IMMEDIATE CONCAT('SELECT ', CURRENT_DATE())")},
		{cause: "a script with no process layer", project: script, verdict: "NOT_POSTED", gaps: "SCRIPT_NOT_ANALYZED",
			prepare: func(w *world) { w.config.Capabilities.ProcessLayer = false }},
		{cause: "a script with no column lineage", project: script, verdict: "NOT_POSTED", gaps: "SCRIPT_NOT_ANALYZED",
			prepare: func(w *world) { w.config.Capabilities.ColumnLineage = false }},
		{cause: "a temporary table from an earlier query", verdict: "PARTIAL", gaps: "SOURCE_NOT_CATALOGUED",
			project: parts(logTable, operations("mart.load",
				"INSERT INTO `p.mart.log` (id, name) SELECT u.id, s.name FROM `p.raw.users` u CROSS JOIN _SESSION.staged s"))},
		{cause: "a statement that moves no data", verdict: "NO_LINEAGE", gaps: "QUERY_NOT_ANALYZED",
			project: operations("mart.tag", "ALTER TABLE `p.raw.users` SET OPTIONS (description = 'x')")},
		{cause: "syntax that the parser lacks", verdict: "FAILED", gaps: "QLP_ANALYSIS_ERROR",
			project: view("mart.notes", "SELECT id, '''a''' AS note FROM `p.raw.users`")},
		{cause: "a source with no schema", verdict: "NOT_POSTED", gaps: "COLUMNS_UNAVAILABLE",
			project: parts(source("raw.orders"), view("mart.sales", "SELECT id FROM `p.raw.orders`"))},
		{cause: "a denied dataset", verdict: "NOT_POSTED", gaps: "COLUMNS_UNAVAILABLE METADATA_UNAVAILABLE",
			project: parts(unreadable("raw.users"), customers)},
		{cause: "a wildcard that matches nothing", verdict: "NOT_POSTED",
			gaps: "COLUMNS_UNAVAILABLE WILDCARD_SCHEMA_UNAVAILABLE",
			project: parts(view("mart.hits", "SELECT id FROM `p.raw.hits_*`"),
				func(p *project) { p.catalog.Tables["p.raw.hits_*"] = nil })},
		{cause: "a crawled namesake", verdict: "NOT_POSTED", gaps: "AMBIGUOUS_TABLE_NAME",
			project: parts(customers, source("q.geo.towns", "town")),
			prepare: func(w *world) { w.crawl("q", "raw", "users", "id") }},
		{cause: "a data preparation in YAML", verdict: "NO_STATEMENT", gaps: "QUERY_NOT_ANALYZED",
			project: parts(action(dataform.DataPreparation, "mart.clean"), dependsOn("raw.users"))},
		{cause: "two Systems for a project", verdict: "NOT_POSTED",
			gaps:    "AMBIGUOUS_PROJECT_SYSTEM COLUMNS_UNAVAILABLE TARGET_NOT_CATALOGUED",
			project: parts(source("q.geo.towns", "town"), view("mart.towns", "SELECT town FROM `q.geo.towns`")),
			prepare: func(w *world) { w.crawl("q", "a", "b"); w.crawl("Q", "a", "b") }},
		{cause: "no right to create a System", verdict: "NOT_POSTED", gaps: "COLUMNS_UNAVAILABLE TARGET_NOT_CATALOGUED",
			project: parts(source("q.geo.towns", "town"), view("mart.towns", "SELECT town FROM `q.geo.towns`")),
			prepare: (*world).demote},
		{cause: "no right to create a suite", project: parts(customers, check), prepare: (*world).demote,
			verdict: "COLUMN_LINEAGE", gaps: "QUALITY_PERMISSION_MISSING"},
		{cause: "a code in use", project: parts(customers, check), verdict: "COLUMN_LINEAGE",
			gaps: "CHECK_CODE_CONFLICT",
			prepare: func(w *world) {
				suite := w.Seed(bt.Suites, bt.Row{"code": "theirs", "name": "theirs"})
				w.Seed(bt.Checks, bt.Row{"code": "p.eu.shop.prod.p.checks.named", "name": "x",
					"qualitySuite": suite.Ref()})
			}},
		{cause: "a compilation with errors", project: parts(customers, broken),
			verdict: "COLUMN_LINEAGE", gaps: "COMPILATION_ERRORS"},
		{cause: "dependencies that give no flow", verdict: "COLUMN_LINEAGE",
			gaps: "ASSERTION_DEPENDENCY ORDERING_ONLY_DEPENDENCY ROUTINE_DEPENDENCY UNMAPPED_EXTERNAL_ENDPOINT",
			project: parts(source("raw.orders", "id"), assertion("checks.ids", "SELECT id FROM `p.raw.users`"),
				operations("mart.shout", "CREATE FUNCTION `p.mart.shout`(s STRING) AS (UPPER(s))"), customers,
				dependsOn("raw.orders"), dependsOn("checks.ids"), dependsOn("mart.shout"), dependsOn("far.away"))},
		{cause: "a disabled view", gaps: "ACTION_DISABLED",
			project: parts(customers, with(func(a *dataform.Action) { a.Disabled = true }))},
		{cause: "a notebook", gaps: "NOTEBOOK_CODE_NOT_ANALYZED",
			project: parts(action(dataform.Notebook, "mart.study"), dependsOn("raw.users"))},
		{cause: "an operation with no output", verdict: "COLUMN_LINEAGE", gaps: "OPERATIONS_DEPENDENCY",
			project: parts(logTable, operations("mart.load",
				"INSERT INTO `p.mart.log` (id) SELECT id FROM `p.raw.users`"))},
	} {
		seen = append(seen, c.verdict)
		t.Run(c.cause, func(t *testing.T) {
			scenario(t, func(t *testing.T, w *world) {
				if c.prepare != nil {
					c.prepare(w)
				}
				live := release(users, c.project)
				var outcome sink.Result
				for range c.runs + 1 {
					outcome = w.publish("prod", live, c.tweaks...)
				}
				want(t, "verdicts", verdicts(outcome), strings.Fields(c.verdict)...)
				if c.gaps == "" {
					want(t, "gaps of the sink", reasons(outcome))
				}
				outcome.Gaps = append(outcome.Gaps, live.Lineage.Gaps...)
				for reason := range strings.FieldsSeq(c.gaps) {
					if !slices.Contains(reasons(outcome), reason) {
						t.Errorf("the gaps %v lack %s", reasons(outcome), reason)
					}
				}
			})
		})
	}
	for _, verdict := range plan.Verdicts {
		if !slices.Contains(seen, string(verdict)) {
			t.Errorf("no case gives %s", verdict)
		}
	}
}

// demote leaves the user an editor of the Systems that an administrator has made.
func (w *world) demote() {
	w.Seed(bt.Systems, bt.Row{"name": "p"})
	w.Seed(bt.Systems, bt.Row{"name": "Google Dataform"})
	w.Configure(func(o *bt.Options) { o.Role = bt.Editor })
}

func TestDocsExplainEveryVerdictAndReason(t *testing.T) {
	page, err := os.ReadFile("../docs/gaps.md")
	if err != nil {
		t.Fatal(err)
	}
	declarations, err := os.ReadFile("plan/verdicts.go")
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, match := range regexp.MustCompile(`Reason = "(\w+)"`).FindAllSubmatch(declarations, -1) {
		names = append(names, string(match[1]))
	}
	if len(names) == 0 {
		t.Fatal("found no reasons")
	}
	for _, verdict := range plan.Verdicts {
		names = append(names, string(verdict))
	}
	for _, name := range names {
		if !strings.Contains(string(page), "\n| `"+name+"` |") {
			t.Errorf("docs/gaps.md has no row for %s", name)
		}
	}
}

func TestScriptLife(t *testing.T) {
	scenario(t, func(t *testing.T, w *world) {
		const routine = "Google Dataform.p.shop.mart.mart.load#0@prod"
		live := release(users, logTable, operations("mart.load", loadScript))
		if outcome := w.publish("prod", live); outcome.Revisit.IsZero() {
			t.Error("a pending script asks for no second visit")
		}
		w.wantMembers(bt.Routines, routine, bt.Row{"type": "SCRIPT", "definition": loadScript})
		want(t, "verdicts", verdicts(w.settle("prod", live)), "ROUTINE_COLUMN_LINEAGE")
		w.wantFieldFlows(loadedID)
		w.wantQuiet("prod", live)

		changed := release(users, logTable,
			operations("mart.load", strings.ReplaceAll(loadScript, "SELECT id", "SELECT town")))
		want(t, "verdicts", verdicts(w.publish("prod", changed)), "ROUTINE_PENDING")
		w.settle("prod", changed)
		w.wantFieldFlows("raw.users:town -> mart.log:id")

		w.Remove(w.row(bt.Buckets, "p/shop/prod (Dataform)").UUID())
		w.settle("prod", changed) // it moves to the new bucket
		w.wantFieldFlows("raw.users:town -> mart.log:id")

		w.publish("prod", release(users))
		want(t, "routines and statements", append(w.labels(bt.Routines), w.labels(bt.Statements)...))
		w.wantFieldFlows()
	})
}

func TestStoredRoutinesAreCatalogued(t *testing.T) {
	scenario(t, func(t *testing.T, w *world) {
		routines := func(body string) *sink.Release {
			return release(operations("mart.shout", "CREATE FUNCTION `p.mart.shout`(s STRING) AS ("+body+")"),
				operations("mart.tidy", "CREATE PROCEDURE `p.mart.tidy`() BEGIN SELECT 1; END"))
		}
		w.publish("prod", routines("s"))
		w.publish("staging", routines("LOWER(s)"))
		w.publish("prod", routines("UPPER(s)"))
		w.wantMembers(bt.Routines, "p.p.mart.tidy", bt.Row{"type": "PROCEDURE"})
		wantText(t, w.row(bt.Routines, "p.p.mart.shout").Text("definition"), "UPPER(s)")
		w.wantQuiet("staging", routines("LOWER(s)"))

		w.publish("prod", nil)
		want(t, "routines", w.labels(bt.Routines), "p.p.mart.shout", "p.p.mart.tidy")
		w.publish("staging", nil)
		want(t, "routines and statements", append(w.labels(bt.Routines), w.labels(bt.Statements)...))
	})
}
