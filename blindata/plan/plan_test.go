package plan_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/segmentio/encoding/json"

	"github.com/dflineage/dflineage/blindata/api"
	"github.com/dflineage/dflineage/blindata/plan"
	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/schema"
)

// world is all that a plan is calculated from, but for the observed rows.
type world struct {
	plan.Source
	settings plan.Settings
	catalog  plan.Catalog
	verdict  plan.Verdict
	underWay bool
	now      time.Time
}

// change makes a world differ from the usual one.
type change func(*world)

// newWorld returns prod of p/eu/shop: the view d.b of the source d.a, a script, a function and an assertion.
func newWorld(changes ...change) *world {
	columns := func() []schema.Field { return []schema.Field{{Name: "id", Type: "INT64"}} }
	a, b := []string{"p.d.a"}, []string{"p.d.b"}
	w := &world{
		settings: plan.DefaultSettings(), verdict: plan.ColumnLineage,
		Source: plan.Source{Deployment: "main", Rules: []string{"a::::b"}, Lineage: &lineage.Result{
			Actions: []lineage.Action{
				{ID: "p.d.b", Kind: dataform.View, Statements: []lineage.Statement{
					{Name: "p.d.b", Body: "SELECT id", Reads: a, Writes: b},
				}},
				{ID: "p.d.load", Kind: dataform.Operations, Statements: []lineage.Statement{
					{Name: "p.d.load#0", Kind: lineage.ScriptStatement, Body: "BEGIN END", Reads: a},
				}},
				{ID: "p.d.check", Kind: dataform.Assertion, Reads: b,
					Checks: []lineage.Column{{Table: "p.d.b", Column: "id"}}},
			},
			Tables: []lineage.Table{
				{Name: "p.d.a", Type: "TABLE", Columns: columns()},
				{Name: "p.d.b", Type: "VIEW", Action: "p.d.b", Columns: columns()},
			},
			Routines:   []lineage.Routine{{Name: "p.d.f", Action: "p.d.load", Definition: "1"}},
			TableFlows: []lineage.TableFlow{{From: "p.d.a", To: "p.d.b", Action: "p.d.b", Origin: lineage.FromGraph}},
			ColumnFlows: []lineage.ColumnFlow{{
				From: lineage.Column{Table: "p.d.a", Column: "id"}, To: lineage.Column{Table: "p.d.b", Column: "id"},
				Action: "p.d.b",
			}},
		}},
		catalog: plan.Catalog{
			Systems:  map[string]string{"p": "P", plan.ProcessLayer: "JOBS"},
			Entities: map[string]string{"p.d.a": "A", "p.d.b": "B"},
			Fields:   map[string]map[string]string{"p.d.a": {"id": "A.ID"}, "p.d.b": {"id": "B.ID"}},
			Layouts:  map[string]plan.Digest{"p.d.a": "1", "p.d.b": "1"},
			Bucket:   "BUCKET", Suite: "SUITE",
		},
	}
	w.Environment.Repository, w.Environment.Name = dataform.Repository{Project: "p", Location: "eu",
		Name: "shop"}, "prod"
	for _, c := range changes {
		c(w)
	}
	return w
}

func (w *world) desired() *plan.Desired    { return plan.New(w.Source, w.settings) }
func (w *world) UnderWay(plan.Digest) bool { return w.underWay }
func (w *world) view() *lineage.Table      { return &w.Lineage.Tables[1] }

func dev(w *world)        { w.Environment.Name = "dev" }
func gone(w *world)       { w.Lineage = &lineage.Result{} }
func broken(w *world)     { w.HasErrors = true }
func held(w *world)       { w.HoldDeletions = true }
func inUS(w *world)       { w.Environment.Repository.Location = "us" }
func incomplete(w *world) { w.Lineage.Actions[0].Incomplete = true }
func noProcess(w *world)  { w.settings.Capabilities.ProcessLayer = false }

// kind is how to get one kind of row's set from a world.
type kind[T any] func(*world) *plan.Set[T]

// after returns the rows that an empty catalog has once each of these worlds was applied to it.
// Their uuids count from 1.
func (k kind[T]) after(t *testing.T, worlds ...*world) (rows []*T) {
	t.Helper()
	for _, w := range worlds {
		p := k(w).Calculate(slices.Clone(rows), nil)
		for _, step := range p.Create {
			api.Base(step.New).UUID = fmt.Sprint(len(rows) + 1)
			rows = append(rows, step.New)
		}
		for _, step := range slices.Concat(p.Update, p.Withdraw) {
			*step.Old = *step.New
		}
	}
	return rows
}

// edited changes the rows as someone else would, and returns them.
func edited[T any](rows []*T, edit func(*T)) []*T {
	for _, row := range rows {
		edit(row)
	}
	return rows
}

// copied returns the rows and a duplicate of each.
func copied[T any](rows []*T) []*T {
	for _, row := range slices.Clone(rows) {
		duplicate := *row
		api.Base(&duplicate).UUID += "b"
		rows = append(rows, &duplicate)
	}
	return rows
}

func unstamp[T any](row *T)  { api.Base(row).Properties = nil }
func annotate[T any](row *T) { api.Base(row).Description = "By a steward" }

// want checks the plan for some rows. Each step is its verb and name, its marks in brackets, and for
// an update the members that change. It also checks that planning changes neither rows nor catalog.
func (k kind[T]) want(t *testing.T, name string, w *world, rows []*T, steps ...string) {
	t.Helper()
	inputs := func() string {
		text, _ := json.Marshal([]any{rows, w.catalog, w.Lineage})
		return string(text)
	}
	before := inputs()
	p := k(w).Calculate(slices.Clone(rows), nil)
	var got []string
	for _, step := range slices.Concat(p.Create, p.Update, p.Withdraw, p.Conflicts) {
		got = append(got, describe(step))
	}
	if diff := cmp.Diff(steps, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", name, diff)
	}
	if inputs() != before {
		t.Errorf("%s: planning changed its inputs", name)
	}
}

func describe[T any](step plan.Step[T]) string {
	words := []string{string(step.Verb), step.Name}
	marks := map[string]bool{
		"[reanalyze]": step.Reanalyze, "[duplicate]": step.Duplicate, "[delete if unused]": step.DeleteIfUnused,
		"[unless edited]":                 step.KeepIfEdited && !step.DeleteIfUnused,
		"[" + string(step.Conflict) + "]": step.Conflict != "",
	}
	for _, mark := range slices.Sorted(maps.Keys(marks)) {
		if marks[mark] {
			words = append(words, mark)
		}
	}
	if step.Verb == "update" {
		old, now := members(step.Old), members(step.New)
		names := slices.Concat(slices.Collect(maps.Keys(old)), slices.Collect(maps.Keys(now)))
		for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
			if name == "additionalProperties" && old[name] != now[name] {
				words = append(words, "stamp")
			} else if old[name] != now[name] {
				words = append(words, name+"="+now[name])
			}
		}
	}
	return strings.TrimSpace(strings.Join(words, " "))
}

func members(row any) map[string]string {
	var raw map[string]json.RawMessage
	text, _ := json.Marshal(row)
	_ = json.Unmarshal(text, &raw)
	values := map[string]string{}
	for name, value := range raw {
		values[name] = strings.Trim(string(value), `"`)
	}
	return values
}

func TestOnlyDueKeysArePlanned(t *testing.T) {
	set := systems(newWorld())
	p := set.Calculate(nil, func(key plan.Digest) bool { return key == set.Goals[1].Key })
	if len(p.Create) != 1 || p.Create[0].Name != "Google Dataform" {
		t.Errorf("the plan creates %+v", p.Create)
	}
}

func TestReviseFollowsTheRowAsItIsAtTheWrite(t *testing.T) {
	set := flows(newWorld(gone))
	step := set.Calculate(flows.after(t, newWorld()), nil).Withdraw[0]
	for want, row := range map[string]*api.Flow{
		"delete p.d.a -> p.d.b": flows.after(t, newWorld())[0],
		"update p.d.a -> p.d.b": flows.after(t, newWorld(), newWorld(dev))[0],
		"p.d.a -> p.d.b":        edited(flows.after(t, newWorld()), unstamp)[0],
	} {
		if got := describe(set.Revise(step, row)); !strings.HasPrefix(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestLongPropertiesAreStoredInParts(t *testing.T) {
	for _, text := range []string{strings.Repeat("語", 900), strings.Repeat("a, ", 300) + "z",
		strings.Repeat(`" `, 99) + "z"} {
		w := newWorld(noProcess, func(w *world) { w.view().Description = text })
		rows := entities.after(t, w)
		for _, p := range rows[1].Properties {
			if len(p.Value) > 255 || strings.TrimSpace(p.Value) != p.Value ||
				strings.ToValidUTF8(p.Value, "") != p.Value {
				t.Errorf("%s is %q", p.Name, p.Value)
			}
		}
		slices.Reverse(rows[1].Properties)
		entities.want(t, "in any order", w, rows)
		rows[1].Properties = rows[1].Properties[:len(rows[1].Properties)-1]
		entities.want(t, "with a part lost", w, rows, "update p.d.b stamp")
	}
}
