package main

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/dflineage/dflineage/internal/datalineage/datalineagetest"
	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/lineagetest"
)

// storedProject saves the lineage of a project, written as [lineagetest.Analyze] takes it.
func storedProject(t *testing.T, lines ...string) string {
	t.Helper()
	return storedResult(t, lineagetest.Analyze(lines...))
}

func storedResult(t *testing.T, result *lineage.Result) string {
	t.Helper()
	var text strings.Builder
	if err := (&lineage.Snapshot{Result: *result}).WriteJSON(&text); err != nil {
		t.Fatal(err)
	}
	return tempFile(t, "lineage.json", text.String())
}

func sameLines(t *testing.T, got, want string) {
	t.Helper()
	if d := cmp.Diff(strings.TrimPrefix(want, "\n"), got); d != "" {
		t.Errorf("-want +got:\n%s", d)
	}
}

func TestTraceFormats(t *testing.T) {
	graph := storedProject(t,
		"schema src: x, ok",
		"table a: SELECT x, x + 1 AS y FROM d.src WHERE ok > 0",
		"operations load: INSERT d.b (v) SELECT x * y FROM d.a")
	for args, want := range map[string]string{
		"b:v --upstream --rows": `
p.d.b:v
├── p.d.a:x  [other, by p.d.load]
│   ├── p.d.src:x  [exact copy]
│   └── the rows of p.d.a
│       └── p.d.src:ok  [rows (filter)]
└── p.d.a:y  [other, by p.d.load]
    ├── p.d.src:x  [other]
    └── the rows of p.d.a  (continues elsewhere)

4 columns in 2 tables upstream, to a depth of 2.
`,
		"b --to src --downstream": "p.d.b\nNo route downstream to src.\n",
		"a --both --format csv": `
System,Project,Entity,FQN,Direction,Depth
BigQuery,p,src,bigquery:p.d.src,Upstream,1
BigQuery,p,b,bigquery:p.d.b,Downstream,1
`,
		"a --downstream --format csv-detailed": `
Source system,Source project,Source,Source FQN,Target system,Target project,Target,Target FQN,Direction,Depth
BigQuery,p,a,bigquery:p.d.a,BigQuery,p,b,bigquery:p.d.b,Downstream,1
`,
		"bigquery:p.d.src:x --downstream --exact --format csv": `
System,Project,Entity,Column,FQN,Direction,Depth
BigQuery,p,a,x,bigquery:p.d.a:x,Downstream,1
`,
		"src:ok --downstream --rows --depth 1 --format csv-detailed": `
Source system,Source project,Source FQN,Target system,Target project,Target FQN,Direction,Dependency types,Depth
BigQuery,p,bigquery:p.d.src:ok,BigQuery,p,bigquery:p.d.a,Downstream,Rows (filter),1
`,
		"a:y --to src --format mermaid": `
flowchart LR
  subgraph t0["p.d.a"]
    n0["y"]
  end
  subgraph t1["p.d.src"]
    n1["x"]
  end
  n1 -->|"other"| n0
  style n0 stroke-width:3px
`,
		"a --upstream --rows --format dot": `
digraph lineage {
  rankdir=LR;
  node [shape=box];
  n0 [label="p.d.a"];
  n1 [label="p.d.src"];
  n1 -> n0;
  n1 -> n0 [label="rows (filter) on ok", style=dashed];
  n0 [penwidth=3];
}
`,
	} {
		t.Run(args, func(t *testing.T) {
			sameLines(t, dflineage(t, append([]string{"trace", graph}, strings.Fields(args)...)...).succeeds(t), want)
		})
	}
}

func TestTraceAsJSON(t *testing.T) {
	text := dflineage(t, "trace", shopGraph, "customers:address.city", "--upstream",
		"--schemas", shopSchemas, "--format", "json")
	var got struct{ Assets, Links, Gaps []map[string]any }
	if err := json.Unmarshal([]byte(text.succeeds(t)), &got); err != nil {
		t.Fatal(err)
	}
	sameLines(t, fmt.Sprint(got.Assets[1], got.Links[1]["kind"], got.Gaps),
		"map[column:city depth:2 direction:upstream table:bigquery-public-data.thelook_ecommerce.users]EXACT_COPY[]")
}

func TestTraceJoinsGraphsAndWarnsOfGaps(t *testing.T) {
	core, other := storedProject(t, "view a: SELECT * FROM d.ext"), storedProject(t, "view b: SELECT x FROM d.a")
	dflineage(t, "trace", core, other, "ext", "--downstream").succeeds(t, "p.d.b")
	dflineage(t, "trace", core, other, "b:x", "--upstream").succeeds(t, "may stop short at COLUMNS_UNAVAILABLE")
}

func TestTraceRefusesWrongCalls(t *testing.T) {
	for args, want := range map[string]string{
		"":                                  "missing argument TABLE",
		"customers":                         "choose --upstream",
		"customers --upstream --downstream": "upstream",
		"customers --upstream --depth -1":   "negative",
		"customers --upstream --google-project p": "need --google",
		"custommers --upstream":                   "did you mean acme-shop.analytics.customers?",
		"customers --to ordrs":                    "did you mean acme-shop.analytics.orders?",
		"- - customers --upstream":                "standard input",
	} {
		dflineage(t, append([]string{"trace", shopGraph}, strings.Fields(args)...)...).fails(t, exitWrongCall, want)
	}
}

func TestALongChainStaysNarrow(t *testing.T) {
	project := []string{"table t0: SELECT 1 AS x"}
	for i := range 200 {
		project = append(project, fmt.Sprintf("table t%d t%d: SELECT x FROM d.t%[2]d", i+1, i))
	}
	text := dflineage(t, "trace", storedProject(t, project...), "t0", "--downstream").
		succeeds(t, "└── p.d.t200\n", "depth of 200")
	for line := range strings.Lines(text) {
		if len(line) > 4*maxIndent+40 {
			t.Fatalf("too wide: %s", line)
		}
	}
}

const awkwardName = "=1;@all `x` <b>&amp;\"]\\N [a](b)\n\x1b[2J"

func TestNamesStayTextInATrace(t *testing.T) {
	graph := storedResult(t, &lineage.Result{ColumnFlows: []lineage.ColumnFlow{{
		From: lineage.Column{Table: "p.d.a", Column: "x"},
		To:   lineage.Column{Table: "p.d.b", Column: awkwardName}, Kind: lineage.Other,
	}}})
	in := func(format string) outcome {
		return dflineage(t, "trace", graph, "a:x", "--downstream", "--format", format)
	}
	in("text").succeeds(t, `[a](b)\u000a\u001b[2J`)
	in("dot").succeeds(t, `<b>&amp;amp;\"]\\N [a](b)\\u000a`)
	in("mermaid").succeeds(t, `["#61;1#59;#64;all #96;x#96; #60;b#62;#38;amp#59;#34;#93;#92;N #91;a#93;(b)#92;u000a`)
	rows, err := csv.NewReader(strings.NewReader(in("csv").succeeds(t))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	sameLines(t, rows[1][3], "'"+printable(awkwardName))
}

func TestTraceGoesOnIntoGoogle(t *testing.T) {
	google := datalineagetest.New(t)
	google.AddLink("us", "gcs:bucket.file", "bigquery:p.d.src")
	google.AddLink("us", "bigquery:p.d.src", "bigquery:p.d.a")
	google.AddLink("us", "bigquery:p.d.a", "bigquery:p.d.copy")
	google.AddLink("us", "bigquery:p.d.b", "bigquery:p.bi.report")
	google.AddLink("us", "bigquery:p.d.a x", "bigquery:p.d.copy y")
	google.AddLink("us", "bigquery:p.d.src x", "bigquery:p.d.a x")
	graph := storedProject(t, "table a: SELECT x FROM d.src", "table b: SELECT y FROM d.copy")
	trace := func(args string) outcome {
		p := process{environ: []string{"DFLINEAGE_DATA_LINEAGE_ENDPOINT=" + google.Addr()}}
		return p.run(t, append([]string{"trace", graph}, strings.Fields(args)...)...)
	}

	trace("src --downstream").succeeds(t, "1 table downstream")
	if calls := google.TakeCalls(); len(calls) > 0 {
		t.Errorf("Google was called without the flag: %v", calls)
	}
	sameLines(t, trace("gcs:bucket.file --downstream --google").succeeds(t), `
gcs:bucket.file
└── p.d.src  [from Google]
    └── p.d.a
        └── p.d.copy  [from Google]
            └── p.d.b
                └── p.bi.report  [from Google]

5 tables downstream, to a depth of 5.
`)
	trace("src --downstream --google --depth 3").succeeds(t, "3 tables downstream")
	trace("src:x --downstream --google").succeeds(t, "p.d.b:y", "3 columns")
	trace("src --upstream --google --format csv").succeeds(t, "\ngcs,,bucket.file,gcs:bucket.file,Upstream,1\n")
	trace("b --to gcs:bucket.file --google").succeeds(t, "4 tables upstream")
	trace("p.d.srcc --upstream --google").fails(t, exitWrongCall, "did you mean p.d.src?")
}

func TestTraceSaysNothingOnlyWhenCertain(t *testing.T) {
	project := []string{
		"schema src: id, reader, due, live, fee, idle, sent",
		"table ranked: SELECT id, fee + 1 AS owed, RANK() OVER (PARTITION BY reader ORDER BY due) AS nth " +
			"FROM d.src WHERE live > 0",
		"table counted: SELECT COUNT(*) AS n FROM d.ranked",
		"assertion positive: SELECT 1 AS bad FROM d.ranked WHERE owed < 0",
		"operations export: EXPORT DATA OPTIONS (uri = 'gs://b/*') AS SELECT sent FROM d.src",
		"table alone: SELECT 1 AS one",
		"disabled table off: SELECT id FROM d.src",
		"view passing: SELECT * FROM d.ext",
		"table called: SELECT x FROM p.lib.unknown()",
	}
	graph := storedProject(t, project...)
	for args, want := range map[string]string{
		"ranked:nth --upstream":        "p.d.src:reader  [rows (window)]",
		"src:due --downstream":         "p.d.ranked:nth  [rows (window)]",
		"ranked:owed --downstream":     "p.d.positive  [assertion]",
		"src:sent --downstream":        "p.d.export  [reads it, with no flow]",
		"src:live --downstream":        "add --rows",
		"src:fee --downstream --exact": "leave out --exact",
		"src:live --to counted":        "add --rows",
		"counted:n --upstream":         "a constant or a count of rows",
		"counted:n --upstream --rows":  "p.d.src:live  [rows (filter)]",
		"off --upstream":               "ACTION_DISABLED",
		"ext:anything --downstream":    "COLUMNS_UNAVAILABLE in p.d.passing",
		"called --upstream":            "COLUMNS_UNAVAILABLE in p.d.called",
		"src:idle --downstream":        "Nothing downstream.",
		"alone:one --upstream":         "Nothing upstream.",
		"counted --downstream":         "Nothing downstream.",
	} {
		text := dflineage(t, append([]string{"trace", graph}, strings.Fields(args)...)...).succeeds(t, want)
		if strings.Contains(text, "Nothing") != strings.Contains(want, "Nothing") {
			t.Errorf("%s gives:\n%s", args, text)
		}
	}

	graph = storedProject(t, append(project, "operations dynamic: EXECUTE IMMEDIATE (SELECT MAX(code) FROM d.jobs)")...)
	for _, format := range []string{"text", "json", "csv", "csv-detailed", "mermaid", "dot"} {
		text := dflineage(t, "trace", graph, "src:idle", "--downstream", "--format", format).stdout
		if !strings.Contains(text, "may stop short at DYNAMIC_CODE") || strings.Contains(text, "Nothing") {
			t.Errorf("the answer in %s hides its doubt:\n%s", format, text)
		}
		if _, err := csv.NewReader(strings.NewReader(text)).ReadAll(); err != nil && strings.HasPrefix(format, "csv") {
			t.Errorf("%s: %v", format, err)
		}
	}
}

func TestTraceNamesAColumnWithAColon(t *testing.T) {
	graph := storedProject(t, "table a: SELECT x AS `price:net` FROM `example.com:shop.d.src`")
	for _, name := range []string{"a:price:net", "p:d.a:price:net", "bigquery:p.d.a:price:net", "a:`price:net`"} {
		dflineage(t, "trace", graph, name, "--upstream").succeeds(t, "example.com:shop.d.src:x")
	}
}
