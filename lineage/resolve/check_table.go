package resolve

import (
	"slices"

	"github.com/dflineage/dflineage/lineage/googlesql"
	"github.com/dflineage/dflineage/lineage/types"
)

// temporaries are the tables that a script could give a name with no dataset to.
type temporaries struct {
	names map[string]bool
	// mayBeAny is set if it has a statement that could make any, or set a default dataset.
	mayBeAny bool
}

func temporariesOf(stmts []googlesql.Stmt) *temporaries {
	t := &temporaries{names: map[string]bool{}}
	eachStatement(stmts, func(stmt googlesql.Stmt) {
		switch stmt := stmt.(type) {
		case *googlesql.CreateTable:
			t.names[temporaryName(stmt.Name)] = true
		case *googlesql.Set:
			t.mayBeAny = t.mayBeAny || stmt.System != ""
		case *googlesql.Execute, *googlesql.CallStmt, *googlesql.Load, *googlesql.AlterTable, *googlesql.Bad:
			t.mayBeAny = true
		}
	})
	return t
}

// checkUnqualified reports a table's name that has no dataset, unless the script could give it a meaning.
func (r *resolver) checkUnqualified(path googlesql.Path) {
	if len(r.callers) > 0 || r.script.KeysOnly || len(r.out.Errors) >= maxErrors {
		return
	}
	if r.temporaries == nil {
		r.temporaries = temporariesOf(r.script.Stmts)
	}
	if r.temporaries.mayBeAny || r.temporaries.names[temporaryName(path)] {
		return
	}
	name := path[len(path)-1]
	var names []string
	for visible := r.ctes; visible.withClause != nil; visible = visible.around {
		for _, c := range visible.names.columns[:visible.count] {
			names = append(names, c.name)
		}
	}
	r.errorf(UnknownTable, path.Extent(), name.Name, "%s is no CTE or temporary table, and names no dataset%s",
		name.Name, didYouMean(similar(name.Name, slices.Values(names))))
}

// checkTables reports two items of a FROM clause that go by one name.
func (r *resolver) checkTables(f *googlesql.From) {
	r.checkDistinctNames(len(f.Joins)+1, func(i int) googlesql.Ident {
		if i == 0 {
			return aliasOf(f.First)
		}
		return aliasOf(f.Joins[i-1].Right)
	}, "table of the FROM clause")
}

func aliasOf(source googlesql.Source) googlesql.Ident {
	switch source := source.(type) {
	case *googlesql.TableName:
		if source.Alias.Name == "" && len(source.Name) == 1 {
			return source.Name[0]
		}
		return source.Alias
	case *googlesql.Unnest:
		return source.Alias
	case *googlesql.Derived:
		return source.Alias
	}
	return googlesql.Ident{}
}

// checkJoin checks a join that has no USING, and was resolved last.
func (r *resolver) checkJoin(j *googlesql.Join) {
	r.checkCondition(r.logged(j.On), "ON")
	needsCondition := false
	switch right := j.Right.(type) {
	case *googlesql.TableName:
		needsCondition = right.Quoted || len(right.Name) == 1
	case *googlesql.Derived:
		needsCondition = !right.Lateral
	}
	if needsCondition && j.On == nil && !j.Cross {
		r.errorf(InvalidClause, j.Right.Extent(), "JOIN",
			"the JOIN has neither ON nor USING; write CROSS JOIN if that is meant")
	}
}

func (r *resolver) checkUsing(name googlesql.Ident, left, right *value) {
	l, rt := typeOf(left), typeOf(right)
	if t, conflict := types.Supertype([]types.Type{l, rt}); conflict >= 0 {
		r.errorf(TypeMismatch, name.Extent(), name.Name,
			"the column %s of USING is %s on the left and %s on the right", name.Name, l, rt)
	} else {
		r.need(t.Equatable(), &name, t, "USING", "compare")
	}
}

// checkUnnest returns the array that a FROM clause reads. e is its expression or its path.
func (r *resolver) checkUnnest(array *value, e googlesql.Expr) *value {
	t := typeOf(array)
	if !r.expectArray(e, t, "UNNEST") {
		return r.assume(r.opaque(array))
	}
	if array.typ == types.Unknown && !array.array && !array.open {
		return r.opaque(array) // its elements may be records
	}
	return array
}

// checkPivot checks a PIVOT that was resolved from a position in the log on.
func (r *resolver) checkPivot(op *googlesql.Pivot, key *value, first int) {
	o := r.operandsSince(first)
	for _, item := range op.Aggregates {
		if at := o.find(item.Value); r.callIn(at, aggregateCall) == nil && r.callIn(at, unknownCall) == nil {
			r.errorf(InvalidAggregate, item.Span, "PIVOT", "an item of PIVOT has no aggregate function")
		}
	}
	r.checkRowwise(o.find(op.For), "the key of PIVOT")
	for _, item := range op.In {
		if literal, ok := item.Value.(*googlesql.Literal); ok && literal.Kind != googlesql.Placeholder {
			r.expect(literal, literalType(literal), typeOf(key), "PIVOT", "a value of PIVOT")
		}
	}
}

// checkUnpivot checks an UNPIVOT that was resolved from a position in the log on. It returns the kind of its labels.
func (r *resolver) checkUnpivot(op *googlesql.Unpivot, first int) types.Kind {
	o, label := r.operandsSince(first), types.String
	for _, set := range op.In {
		if literal, ok := set.Label.(*googlesql.Literal); ok {
			label = literalType(literal).Kind
		} else if set.Label != nil {
			label = types.Unknown
		}
		if len(set.Columns) != len(op.Values) {
			r.errorf(ColumnCount, set.Span, "UNPIVOT", "a set of UNPIVOT has %s; expected %d",
				plural(len(set.Columns), "column"), len(op.Values))
			return label
		}
	}
	columns := make([]googlesql.Ident, len(op.In))
	for i, set := range op.In {
		if name, ok := set.Columns[0].(*googlesql.Ident); ok && len(set.Columns) == 1 {
			columns[i] = *name
		}
	}
	r.checkDistinctNames(len(columns), func(i int) googlesql.Ident { return columns[i] }, "column of UNPIVOT")
	// Unlike elsewhere, a supertype is not enough.
	for i := range op.Values {
		want := o.typ(op.In[0].Columns[i])
		for _, set := range op.In[1:] {
			if got := o.typ(set.Columns[i]); !types.Coerces(got, want) || !types.Coerces(want, got) {
				r.mismatch(set.Columns[i].Extent(), set.Columns[i], got, want, "UNPIVOT", "a column of UNPIVOT")
			}
		}
	}
	return label
}
