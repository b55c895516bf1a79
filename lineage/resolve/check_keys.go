package resolve

import (
	"slices"

	"github.com/dflineage/dflineage/lineage/googlesql"
	"github.com/dflineage/dflineage/lineage/types"
)

// checkKeys checks what a table is partitioned and clustered by.
func (r *resolver) checkKeys(table googlesql.Path, clauses *googlesql.TableClauses) {
	first := len(r.visits)
	r.checkColumns(table, slices.Concat(clauses.PartitionBy, clauses.ClusterBy))
	o := r.operandsSince(first)
	for _, key := range clauses.PartitionBy {
		r.checkPartition(o.find(key))
	}
	for _, key := range clauses.ClusterBy {
		t := o.typ(key)
		switch _, isColumn := key.(*googlesql.Ident); {
		case !isColumn:
			r.errorf(InvalidPartition, key.Extent(), "CLUSTER BY",
				"a clustering key is not the name of a top-level column")
		case t.Array || t.Kind == types.Float64 || t.Kind == types.Struct || t.Kind == types.JSON:
			r.errorf(InvalidPartition, key.Extent(), "CLUSTER BY", "a table cannot be clustered by %s", show(key, t))
		}
	}
}

// checkUnordered checks the query of a partitioned or clustered table, which BigQuery refuses if it is sorted.
// What it does under a LIMIT is not documented, so that passes.
func (r *resolver) checkUnordered(q *googlesql.Query) {
	if q.Limit != nil || len(q.Pipes) > 0 {
		return
	}
	if len(q.OrderBy) > 0 {
		r.errorf(InvalidPartition, q.OrderBy[0].Span, "ORDER BY",
			"a table that is partitioned or clustered cannot be built by a query with ORDER BY; remove that")
	} else if inner, isParenthesized := q.Body.(*googlesql.Query); isParenthesized {
		r.checkUnordered(inner)
	}
}

// partitioners are the functions that a table can be partitioned by, with the columns that each takes.
var partitioners = map[string][]types.Kind{
	"date":            {types.Timestamp, types.Datetime},
	"date_trunc":      {types.Date, types.Datetime, types.Timestamp},
	"datetime_trunc":  {types.Datetime, types.Timestamp},
	"timestamp_trunc": {types.Timestamp, types.Datetime},
	"range_bucket":    {types.Int64},
}

var partitionUnits = []string{"HOUR", "DAY", "MONTH", "YEAR"}

func (r *resolver) checkPartition(at int32) {
	const subject = "PARTITION BY"
	key := r.visits[at]
	if key.value.assumed {
		return // a call that is wrong in itself
	}
	column, takes, through := key, []types.Kind{types.Date}, "the partitioning column"
	call, isCall := key.expr.(*googlesql.Call)
	if isCall && len(call.Args) > 0 && key.first < at {
		column, takes = r.visits[key.first], partitioners[builtinName(call.Name)]
		through = "the partitioning column in " + functionName(call)
	}
	_, isColumn := column.expr.(*googlesql.Ident)
	if !isColumn || takes == nil || isCall && column.expr != call.Args[0].Value {
		r.errorf(InvalidPartition, key.expr.Extent(), subject,
			"a table cannot be partitioned by this expression; expected a top-level column, alone or in "+
				"DATE, DATE_TRUNC, DATETIME_TRUNC, TIMESTAMP_TRUNC or RANGE_BUCKET")
		return
	}
	if t := typeOf(column.value); t.Array || t.Kind > types.Null && !slices.Contains(takes, t.Kind) {
		names, hint := make([]string, len(takes)), ""
		for i, kind := range takes {
			names[i] = kind.String()
		}
		if !isCall && (t.Kind == types.Timestamp || t.Kind == types.Datetime) {
			hint = ", so put it in DATE"
		}
		r.errorf(InvalidPartition, column.expr.Extent(), subject,
			"%s is %s; expected %s%s", through, show(column.expr, t), oneOf(names), hint)
	}
	if !isCall || len(call.Args) < 2 || !types.Lookup(builtinName(call.Name)).TakesWord(1) {
		return
	}
	unit := wordOf(call.Args[1].Value)
	if !slices.ContainsFunc(partitionUnits, func(u string) bool { return sameName(u, unit) }) {
		r.errorf(InvalidPartition, call.Args[1].Span, subject,
			"a table cannot be partitioned by %s; expected %s", unit, oneOf(partitionUnits))
	}
}
