package blindata

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/dflineage/dflineage/internal/sink"
	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/schema"
)

// project is a compiled graph with what BigQuery knows. Its parts change it.
type (
	project struct {
		graph   dataform.Graph
		catalog schema.Catalog
	}
	part func(*project)
)

// qualified puts a two-part name in project p.
func qualified(name string) dataform.Target {
	project, dataset, table := schema.SplitName(name)
	if project == "" {
		project = "p"
	}
	return dataform.Target{Project: project, Dataset: dataset, Name: table}
}

func action(kind dataform.Kind, name string, sql ...string) part {
	return func(p *project) {
		a := &dataform.Action{Kind: kind, Target: qualified(name), CanonicalTarget: qualified(name)}
		if kind == dataform.Operations {
			a.Queries = sql
		} else if len(sql) > 0 {
			a.Script.Query, a.Incremental.Query = sql[0], strings.Join(sql[1:], "")
		}
		p.graph.Actions = append(p.graph.Actions, a)
	}
}

func view(name, sql string) part                 { return action(dataform.View, name, sql) }
func assertion(name, sql string) part            { return action(dataform.Assertion, name, sql) }
func operations(name string, sql ...string) part { return action(dataform.Operations, name, sql...) }

// stored is a table in BigQuery, and source one that the graph declares too. With no columns, BigQuery has none.
func stored(name string, columns ...string) part {
	return func(p *project) {
		table := &schema.Table{Type: "TABLE"}
		for _, column := range columns {
			table.Fields = append(table.Fields, schema.Field{Name: column, Type: "STRING"})
		}
		if len(columns) > 0 {
			p.catalog.Tables[qualified(name).String()] = table
		}
	}
}

func source(name string, columns ...string) part {
	return parts(action(dataform.Declaration, name), stored(name, columns...))
}

func unreadable(name string) part {
	return func(p *project) { p.catalog.Tables[qualified(name).String()] = &schema.Table{Unreadable: true} }
}

func broken(p *project) {
	p.graph.Errors = []dataform.CompilationError{{File: "a.sqlx", Message: "no"}}
}

// with changes the action that was added last.
func with(change func(*dataform.Action)) part {
	return func(p *project) { change(p.graph.Actions[len(p.graph.Actions)-1]) }
}

func parts(all ...part) part {
	return func(p *project) {
		for _, add := range all {
			add(p)
		}
	}
}

var tableName = regexp.MustCompile(`[\w-]+\.\w+\.\w+`)

// release analyzes a project. An action depends on those that its SQL names, as if by ref().
func release(all ...part) *sink.Release {
	p := &project{graph: dataform.Graph{DefaultProject: "p"},
		catalog: schema.Catalog{Tables: map[string]*schema.Table{}}}
	parts(all...)(p)
	targets := map[string]bool{}
	for _, a := range p.graph.Actions {
		targets[a.Target.String()] = true
	}
	for _, a := range p.graph.Actions {
		for _, name := range tableName.FindAllString(a.Script.Query+" "+strings.Join(a.Queries, " "), -1) {
			dependency := qualified(name)
			if targets[name] && dependency != a.Target && !slices.Contains(a.Dependencies, dependency) {
				a.Dependencies = append(a.Dependencies, dependency)
			}
		}
	}
	return &sink.Release{
		Compilation: dataform.Compilation{ID: fmt.Sprintf("%p", p)},
		Graph:       &p.graph, Lineage: lineage.Analyze(&p.graph, &p.catalog),
	}
}

// Parts that many tests use.
var (
	users     = source("raw.users", "id", "name", "town")
	customers = view("mart.customers", "SELECT id, name FROM `p.raw.users`")
)

// chain is a project in which each view reads the two before it.
func chain(views, columns int) part {
	return func(p *project) {
		names := make([]string, columns)
		for i := range names {
			names[i] = fmt.Sprint("c", i)
		}
		source("d.t0", names...)(p)
		for i := 1; i < views; i++ {
			view(fmt.Sprint("d.t", i), fmt.Sprintf("SELECT a.%s FROM `p.d.t%d` a JOIN `p.d.t%d` b USING (c0)",
				strings.Join(names, ", a."), i-1, max(i-2, 0)))(p)
		}
	}
}
