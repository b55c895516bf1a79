package resolve

import (
	"github.com/dflineage/dflineage/lineage/googlesql"
	"github.com/dflineage/dflineage/lineage/types"
)

// checkStmt checks the clauses of the statement that was resolved last.
func (r *resolver) checkStmt(stmt googlesql.Stmt, o *operands) {
	if r.site == ownText {
		r.foreign = nil
	}
	switch stmt := stmt.(type) {
	case *googlesql.Insert:
		r.checkDistinctNames(len(stmt.Columns), func(i int) googlesql.Ident {
			return stmt.Columns[i]
		}, "column of the INSERT")
	case *googlesql.Update:
		r.checkFilter(stmt.Where, stmt.Span, "UPDATE", o)
		r.checkSet(stmt.Set, o)
	case *googlesql.Delete:
		if !stmt.Truncate {
			r.checkFilter(stmt.Where, stmt.Span, "DELETE", o)
		}
	case *googlesql.Merge:
		r.checkCondition(o.find(stmt.On), "ON")
		for _, clause := range stmt.When {
			r.checkCondition(o.find(clause.Condition), "WHEN")
			r.checkSet(clause.Set, o)
			if clause.Insert != (clause.Match == googlesql.NotMatchedByTarget) {
				r.errorf(InvalidClause, googlesql.Span{Start: clause.Start, End: clause.Start}, "MERGE",
					"INSERT goes with WHEN NOT MATCHED [BY TARGET], and UPDATE and DELETE with the other clauses")
			}
			r.checkDistinctNames(len(clause.Columns), func(i int) googlesql.Ident {
				return clause.Columns[i]
			}, "column of the INSERT")
		}
	case *googlesql.Set:
		for _, name := range stmt.Names {
			if r.variable(name.Name) == nil {
				r.errorf(InvalidClause, name.Extent(), name.Name,
					"SET names %s, which is no declared variable", name.Name)
			}
		}
	case *googlesql.QueryStmt:
		if rec := r.lastQuery.row.record; stmt.Use == googlesql.AssertQuery && rec != nil && len(rec.columns) == 1 {
			r.checkAssigned(rec.columns[0].value, r.scalar(types.Bool), "ASSERT")
		}
	case *googlesql.Branch:
		for _, when := range stmt.When {
			if stmt.Operand == nil {
				r.checkCondition(o.find(when), "IF")
			}
		}
	case *googlesql.Loop:
		r.checkCondition(o.find(stmt.While), "WHILE")
		r.checkCondition(o.find(stmt.Until), "UNTIL")
	case *googlesql.Execute:
		if at := o.find(stmt.SQL); at >= 0 {
			r.expect(stmt.SQL, typeOf(r.visits[at].value), stringType, "EXECUTE IMMEDIATE",
				"the text of EXECUTE IMMEDIATE")
		}
	}
}

func (r *resolver) checkFilter(where googlesql.Expr, stmt googlesql.Span, name string, o *operands) {
	if where == nil {
		r.errorf(InvalidClause, googlesql.Span{Start: stmt.Start, End: stmt.Start}, name,
			"%s has no WHERE clause; write WHERE TRUE for every row", name)
	}
	r.checkCondition(o.find(where), "WHERE")
}

func (r *resolver) checkSet(list []googlesql.Assignment, o *operands) {
	for _, a := range list {
		r.checkRowwise(o.find(a.Value), "SET")
	}
	r.checkDistinctNames(len(list), func(i int) googlesql.Ident {
		at := list[i].Target.Extent()
		return googlesql.Ident{Pos: at.Start, End: at.End, Name: joinPath(namesOf(list[i].Target))}
	}, "target of SET")
}
