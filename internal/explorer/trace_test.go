package explorer

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/dflineage/dflineage/internal/explorer/browsertest"
	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/schema"
	"github.com/dflineage/dflineage/lineage/trace"
)

// question is one trace, as testdata/answer.js reads it.
type question struct {
	Root      string          `json:"root"`
	Direction trace.Direction `json:"direction"`
	Depth     int             `json:"depth"`
	ExactOnly bool            `json:"exactOnly"`
	Rows      bool            `json:"rows"`
}

// TestTracesAgree holds the page's script to package trace: from every table and column, under every
// combination of filters, both give the same links, assets and doubts. DFLINEAGE_TEST_GRAPHS adds graphs.
func TestTracesAgree(t *testing.T) {
	if _, err := exec.LookPath("node"); err != nil {
		browsertest.Need(t, "Node.js")
	}
	projects := map[string][]*lineage.Snapshot{
		"example":            {example(t, "prod", true), example(t, "staging", true)},
		"example, no schema": {example(t, "prod", false)},
	}
	for seed := range uint64(12) {
		random := rand.New(rand.NewPCG(seed, 0))
		both := []*lineage.Snapshot{randomProject(random), randomProject(random)}
		projects[fmt.Sprint("random ", seed)] = both[:1+seed%2]
	}
	for _, file := range filepath.SplitList(os.Getenv("DFLINEAGE_TEST_GRAPHS")) {
		projects[filepath.Base(file)] = []*lineage.Snapshot{analyzed(t, file, nil)}
	}
	for name, snapshots := range projects {
		t.Run(name, func(t *testing.T) {
			questions := questionsAbout(snapshots)
			wrong := 0
			for i, got := range scriptAnswers(t, snapshots, questions) {
				if diff := cmp.Diff(answer(t, snapshots, questions[i]), got); diff != "" {
					if wrong++; wrong <= 2 {
						t.Errorf("%+v (-Go +script):\n%s", questions[i], diff)
					}
				}
			}
			t.Logf("%d of %d traces differ", wrong, len(questions))
		})
	}
}

func questionsAbout(snapshots []*lineage.Snapshot) (questions []question) {
	var roots []string
	for _, s := range snapshots {
		for _, table := range s.Tables {
			roots = append(roots, table.Name, table.Name+":*")
			for path, field := range schema.Walk(table.Columns) {
				if roots = append(roots, table.Name+":"+path); field.Partial {
					roots = append(roots, table.Name+":"+path+".unlisted")
				}
			}
		}
	}
	slices.Sort(roots)
	roots = slices.Compact(roots)
	const mostRoots = 250
	for some := range slices.Chunk(roots, 1+len(roots)/mostRoots) {
		for _, direction := range []trace.Direction{trace.Upstream, trace.Downstream} {
			for filters := range 12 {
				questions = append(questions, question{some[0], direction, filters / 4, filters&1 != 0, filters&2 != 0})
			}
		}
	}
	return questions
}

// answer lists all that a trace says, sorted. It has a graph of its own, as a trace adds fields to one.
func answer(t *testing.T, snapshots []*lineage.Snapshot, q question) []string {
	var results []*lineage.Result
	for _, s := range snapshots {
		results = append(results, &s.Result)
	}
	graph := trace.New(results...)
	root, err := graph.Find(q.Root)
	if err != nil {
		t.Fatal(err)
	}
	options := trace.Options{Direction: q.Direction, Depth: q.Depth, ExactOnly: q.ExactOnly, Rows: q.Rows}
	found := graph.Trace(root, options)
	var lines []string
	for _, s := range found.Links() {
		lines = append(lines, fmt.Sprint("link ", s.From, " ", s.To, " ", s.Kind, " ", s.Depth, " ", s.Actions))
	}
	for _, a := range found.Assets() {
		lines = append(lines, fmt.Sprint("asset ", a.Column, " ", a.Depth))
	}
	for _, g := range found.Gaps() {
		lines = append(lines, fmt.Sprintf("gap %s %s %s", g.Reason, g.Action, g.Detail))
	}
	lines = append(lines, fmt.Sprint("unfollowed ", found.Unfollowed()))
	return normalized(lines)
}

// normalized ignores the order, and the case in which two snapshots spell a column.
func normalized(lines []string) []string {
	for i := range lines {
		lines[i] = strings.ToLower(lines[i])
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

func scriptAnswers(t *testing.T, snapshots []*lineage.Snapshot, questions []question) (answers [][]string) {
	doc, err := newDocument(t.Context(), snapshots, Options{})
	if err != nil {
		t.Fatal(err)
	}
	input, err := json.Marshal(map[string]any{"document": doc, "questions": questions})
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), "node", "testdata/answer.js")
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), os.Stderr
	output, err := cmd.Output()
	if err == nil {
		err = json.Unmarshal(output, &answers)
	}
	if err != nil || len(answers) != len(questions) {
		t.Fatalf("%d answers to %d questions: %v", len(answers), len(questions), err)
	}
	for i := range answers {
		answers[i] = normalized(answers[i])
	}
	return answers
}

// randomProject has every kind of link and doubt, with cycles, shards, and records of known and unknown shape.
func randomProject(r *rand.Rand) *lineage.Snapshot {
	var p project
	names := []string{"p.d.a", "p.d.b", "p.d.c", "p.d.d", "p.d.s_1", "p.d.s_*"}
	paths := []string{"x", "y", "known.x", "known.y", "blob", "blob", "blob.x", "blob.y"}
	column := func(table string) lineage.Column { return lineage.Column{Table: table, Column: pick(r, paths...)} }
	for _, name := range names {
		blob := schema.Field{Name: "blob", Partial: true}
		known := schema.Field{Name: "known", Type: "STRUCT", Fields: fields("x", "y")}
		p.table(dataform.Table, name, append(fields("x", "y"), known, blob)...).Partial = r.IntN(3) == 0
	}
	p.Actions = append(p.Actions,
		lineage.Action{ID: "p.d.check", Kind: dataform.Assertion},
		lineage.Action{ID: "p.d.job", Kind: dataform.Operations})

	for i := range p.Actions {
		a := &p.Actions[i]
		a.Reads = slices.Compact([]string{pick(r, names...), pick(r, names...)})
		a.MayNameMore = r.IntN(10) == 0
		if r.IntN(2) == 0 {
			a.Names = []lineage.Column{column(pick(r, a.Reads...))}
		}
		if r.IntN(3) == 0 {
			reason := pick(r, lineage.ColumnsUnavailable, lineage.DynamicCode, lineage.SQLSyntaxError,
				lineage.OrderingOnlyDependency)
			p.Gaps = append(p.Gaps, lineage.Gap{Reason: reason, Action: a.ID, Detail: "why"})
		}
		target := a.ID
		switch {
		case a.Kind == dataform.Operations:
			target = pick(r, names[:5]...)
		case a.Kind == dataform.Assertion || schema.IsWildcard(target) || r.IntN(6) == 0:
			a.Writes, a.Disabled = nil, r.IntN(3) == 0
			continue
		}
		a.Writes = []string{target}
		if r.IntN(3) == 0 {
			a.Unresolved = []lineage.Column{{Table: target, Column: pick(r, "", "*", "blob.*", "x", "known.y", "blob")}}
		}
		for _, from := range a.Reads {
			if from != target {
				p.TableFlows = append(p.TableFlows, lineage.TableFlow{From: from, To: target, Action: a.ID})
			}
			for range r.IntN(4) {
				f := lineage.ColumnFlow{From: column(from), To: column(target), Action: a.ID, Fieldwise: r.IntN(4) == 0}
				f.Kind = pick(r, lineage.ExactCopy, lineage.ExactCopy, lineage.Other)
				if f.From.Column == "blob" || f.To.Column == "blob" { // a record is not copied into its own field
					f.From.Column, f.To.Column = "blob", "blob"
				}
				p.ColumnFlows = append(p.ColumnFlows, f)
			}
			for range r.IntN(3) {
				to := pick(r, column(target), lineage.Column{Table: target})
				kind := pick(r, lineage.Filter, lineage.Window)
				p.RowFlows = append(p.RowFlows, lineage.RowFlow{From: column(from), To: to, Kind: kind, Action: a.ID})
			}
		}
	}
	return &p.Snapshot
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }
