package resolve

import "github.com/dflineage/dflineage/lineage/googlesql"

// checkNamed reports a column of a new table that has no name.
func (r *resolver) checkNamed(columns *record) {
	for i, c := range columns.columns[:columns.knownPrefix()] {
		if c.name == "" {
			r.errorf(UnnamedColumn, googlesql.Span{Start: r.statement, End: r.statement}, "",
				"output column %d has no name; give it one with AS", i+1)
		}
	}
}
