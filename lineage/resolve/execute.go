package resolve

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dflineage/dflineage/lineage/googlesql"
)

// parameters are the values that USING gives to EXECUTE IMMEDIATE.
type parameters struct {
	named record
	// positional are the question marks met so far. Clauses are not resolved in the
	// order of the text, so they get their values afterwards.
	positional []questionMark
}

type questionMark struct {
	pos   googlesql.Pos
	value *value
}

func (r *resolver) execute(stmt *googlesql.Execute) {
	r.out.Dynamic = append(r.out.Dynamic, r.statement)
	code := r.expr(stmt.SQL, nil)
	using := r.exprs(values(stmt.Using), nil)
	sql, ok := r.constant(stmt.SQL)
	if !ok {
		r.report(r.newGap(DynamicCode, stmt.Start, "", "EXECUTE IMMEDIATE runs SQL that is built as text"))
		r.opaquely(stmt, "", append(using, code)...)
		r.storeAll(stmt.Into, r.unknown(nil))
		return
	}
	params := &parameters{}
	for i, item := range stmt.Using {
		params.named.add(column{name: nameOf(item), value: using[i]})
	}
	r.spend(len(sql))
	r.lastQuery = r.unknownRelation(nil)
	r.enter(&Routine{Text: sql, Project: r.project}, stmt.Start, func() {
		r.parameters = params
		r.stmts(googlesql.Parse(sql))
	})
	slices.SortFunc(params.positional, func(a, b questionMark) int { return cmp.Compare(a.pos, b.pos) })
	for i, mark := range params.positional[:min(len(params.positional), len(using))] {
		r.feed(mark.value, using[i])
	}
	if len(stmt.Into) > 0 {
		row := r.recordValue(r.columnsOf(r.lastQuery, stmt.Into[0]))
		r.storeAll(stmt.Into, r.blend(copied, r.lastQuery.rows, row))
	}
}

// parameter returns the value of @name or ?, or nil for another placeholder.
func (r *resolver) parameter(e *googlesql.Literal) *value {
	if e.Text != "?" {
		v, _ := r.member(&r.parameters.named, strings.Trim(e.Text, "@`"))
		return v
	}
	mark := questionMark{pos: e.Start, value: r.node(copied)}
	mark.value.open, mark.value.op = true, nil
	r.parameters.positional = append(r.parameters.positional, mark)
	return mark.value
}
