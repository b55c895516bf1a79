package lineage

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/googlesql"
	"github.com/dflineage/dflineage/lineage/resolve"
)

var createClauses = map[dataform.Kind]string{
	dataform.Table:            "CREATE OR REPLACE TABLE",
	dataform.IncrementalTable: "CREATE OR REPLACE TABLE",
	dataform.DataPreparation:  "CREATE OR REPLACE TABLE",
	dataform.View:             "CREATE OR REPLACE VIEW",
	dataform.MaterializedView: "CREATE OR REPLACE MATERIALIZED VIEW",
}

// addStatements rebuilds the statements of a job: an operation's queries, or the query of anything else.
func (n *node) addStatements(j *job, outcome *resolve.Outcome) {
	for i, pt := range j.parts {
		s := Statement{Name: n.ID, Body: pt.sql}
		switch {
		case !hasText(pt.sql) || n.Kind == dataform.Assertion:
			continue
		case n.Kind == dataform.Operations:
			s.Name, s.Kind = fmt.Sprintf("%s#%d", n.ID, i), j.kindOf(pt)
		case pt.Span != j.Output.Span || j.Output.Append && sameText(pt.sql, n.Source.Script.Query):
			continue
		default:
			s.Head = createClauses[n.Kind] + " `" + n.ID + "` AS\n"
			if j.Output.Append {
				s.Name += "#incremental"
			}
		}
		for _, read := range outcome.Reads {
			if pt.holds(read.Pos) && !read.Model {
				s.Reads = append(s.Reads, read.Table)
			}
		}
		for _, write := range outcome.Writes {
			if pt.holds(write.Pos) {
				s.Writes = append(s.Writes, write.Table)
			}
		}
		s.Reads, s.Writes = sortedSet(s.Reads), sortedSet(s.Writes)
		s.Dynamic = slices.ContainsFunc(outcome.Dynamic, pt.holds)
		n.Statements = append(n.Statements, s)
	}
}

var scriptingKeyword = regexp.MustCompile(
	`(?i)^(DECLARE|SET|BEGIN|IF|CASE|LOOP|WHILE|REPEAT|FOR|CALL|EXECUTE|\w+\s*:)(\W|$)`)

func (j *job) kindOf(pt part) StatementKind {
	var first googlesql.Stmt
	routines, others := 0, 0
	for _, stmt := range j.Stmts {
		if span := stmt.Extent(); span.End <= pt.Start || span.Start > pt.End {
			continue
		}
		if first == nil {
			first = stmt
		}
		switch stmt := stmt.(type) {
		case *googlesql.CreateRoutine:
			if !stmt.Temp {
				routines++
			}
		case *googlesql.Inert, *googlesql.Transaction, *googlesql.DropRoutine:
		default:
			others++
		}
	}
	switch {
	case first != nil && scriptingKeyword.MatchString(j.Text[first.Extent().Start:first.Extent().End]):
		return ScriptStatement
	case routines > 0 && others == 0:
		return RoutineStatement
	}
	return PlainStatement
}
