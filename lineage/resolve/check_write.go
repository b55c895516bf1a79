package resolve

import (
	"math"
	"strings"

	"github.com/dflineage/dflineage/lineage/googlesql"
	"github.com/dflineage/dflineage/lineage/types"
)

// restOfStatement spans the statement in hand, and what follows it.
func (r *resolver) restOfStatement() googlesql.Span {
	return googlesql.Span{Start: r.statement, End: math.MaxInt32}
}

// checkNames reports a column that a new table cannot have.
func (r *resolver) checkNames(columns *record) {
	for i, c := range columns.columns {
		switch {
		case c.rest != nil:
		case c.name == "" && i < columns.knownPrefix():
			r.errorf(UnnamedColumn, r.placeOf(c.value, r.restOfStatement()), "",
				"output column %d has no name; give it one with AS", i+1)
		case c.name == "":
			r.errorf(UnnamedColumn, r.placeOf(c.value, r.restOfStatement()), "",
				"an output column has no name; give it one with AS")
		}
	}
}

// reservedPrefixes start the names of BigQuery's own columns.
var reservedPrefixes = []string{"_TABLE_", "_FILE_", "_PARTITION", "_ROW_TIMESTAMP", "__ROOT__", "_COLIDENTIFIER"}

// checkStorable reports a column whose name BigQuery keeps for itself.
func (r *resolver) checkStorable(columns *record) {
	for _, c := range columns.columns {
		for _, prefix := range reservedPrefixes {
			if len(c.name) >= len(prefix) && c.name[0] == '_' && strings.EqualFold(c.name[:len(prefix)], prefix) {
				r.errorf(UnnamedColumn, r.placeOf(c.value, r.restOfStatement()), c.name,
					"the output column %s starts with %s, which BigQuery reserves; give it another name with AS",
					c.name, prefix)
			}
		}
	}
}

// checkFit checks values that are written to columns by position.
func (r *resolver) checkFit(values, columns *record) {
	if differInWidth(values, columns) {
		return
	}
	for i, c := range columns.columns[:min(values.knownPrefix(), columns.knownPrefix())] {
		r.checkAssigned(values.columns[i].value, c.value, c.name)
	}
}

// checkAppended checks the columns of an incremental query, which go into those of the same name.
func (r *resolver) checkAppended(values *record, t *storedTable) {
	columns := r.storedRow(t, r.statement).record
	for _, c := range values.columns {
		if i, _ := columns.find(c.name); i >= 0 {
			r.checkAssigned(c.value, columns.columns[i].value, c.name)
		}
	}
}

// checkAssigned checks a value that is put in a column or a variable, of which shape has the type.
func (r *resolver) checkAssigned(v, shape *value, name string) {
	if got, want := typeOf(v), typeOf(shape); !types.Coerces(got, want) {
		within := r.restOfStatement()
		r.mismatch(r.placeOf(v, within), r.sourceOf(v, within), got, want, name, "the value for "+name)
	}
}

// put returns a value as it is once it is put in a column or a variable.
func (r *resolver) put(v, shape *value, name string) *value {
	r.checkAssigned(v, shape, name)
	if v = r.conform(v, shape); typeOf(shape).Kind == types.Unknown && v.typ != types.Unknown {
		return r.assume(v) // it may have been coerced
	}
	return v
}
