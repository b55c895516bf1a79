package resolve

import (
	"slices"

	"github.com/dflineage/dflineage/lineage/googlesql"
	"github.com/dflineage/dflineage/lineage/types"
)

// relation is the result of a query.
type relation struct {
	// row is a record of its columns, or the one value of a value table.
	row     *value
	isValue bool
	// rows is what decides its rows, or nil.
	rows *value
	// unpacked is the scope that it was made from, if that has value tables. A subquery passes them on.
	unpacked *scope
}

// scope is the names that a FROM clause, a pipe operator or a select list makes visible.
type scope struct {
	outer *scope
	// columns is what * expands to.
	columns *record
	// shared says that columns must be copied before it is added to.
	shared bool
	ranges []rangeVariable
	// valueTables are those whose fields are among the columns. One that has no alias has no name.
	valueTables []rangeVariable
	// only is the row of a value table that is alone in the scope.
	only *value
	// rows is what decides the rows so far.
	rows    []*value
	windows []googlesql.NamedWindow
	// listed are the named windows that the select list uses.
	listed []string
	// aliases marks a select list, as GROUP BY and the later clauses see it.
	aliases bool
	// items holds the position in the log of each of its columns, or -1 for one that a star gave.
	items []int32
	// used, if not nil, collects the columns that are named, for PIVOT.
	used *[]googlesql.Ident
}

// rangeVariable is a table's alias, or a name that a lambda or a WITH expression binds.
type rangeVariable struct {
	name  string
	value *value
	// unpacked, if set, is what name.* expands to: the row with the fields of its value tables.
	unpacked *value
	// table is set for a stored table, whose pseudo-columns it offers.
	table *storedTable
	// sides are the marks that its columns have been given, for its pseudo-columns to get as well.
	sides []*operation
	// quoted is the full name of a table in one pair of backticks, if it has no alias.
	// BigQuery takes that as its alias, so its last part does not hide a column.
	quoted string
}

// open makes a relation's columns visible, and its row under an alias if there is one.
func (r *resolver) open(rel relation, alias googlesql.Ident, outer *scope) *scope {
	s := r.scopes.New(scope{outer: outer, columns: r.columnsOf(rel, alias), shared: true})
	if alias.Name != "" {
		s.ranges = r.ranges.Make(2)[:1] // with room for a join
		s.ranges[0] = rangeVariable{name: alias.Name, value: rel.row}
	}
	switch {
	case rel.isValue:
		s.only = rel.row
		if rel.row.hasFields() {
			s.valueTables = []rangeVariable{{name: alias.Name, value: rel.row}}
		}
	case rel.unpacked != nil:
		s.columns, s.valueTables = rel.unpacked.columns, slices.Clip(rel.unpacked.valueTables)
		if alias.Name != "" {
			s.ranges[0].unpacked = r.recordValue(s.columns)
		}
		s.ranges = slices.Concat(s.valueTables, s.ranges)
	}
	s.steer(rel.rows)
	return s
}

// columnsOf returns the columns of a relation. Those of a value table are its fields, or else the value itself.
func (r *resolver) columnsOf(rel relation, alias googlesql.Ident) *record {
	if rel.row.hasFields() {
		return r.fieldsOf(rel.row, alias.Pos)
	}
	rec := r.newRecord(1)
	rec.add(column{name: alias.Name, value: rel.row})
	return rec
}

// result turns a scope back into a relation.
func (r *resolver) result(s *scope) relation {
	rel := relation{row: s.only, isValue: s.only != nil, rows: r.gather(rows, s.rows...)}
	switch {
	case rel.isValue:
	case len(s.valueTables) > 0:
		rel.row, rel.unpacked = r.recordValue(r.packed(s.columns, s.valueTables)), s
	default:
		s.shared = true
		rel.row = r.recordValue(s.columns)
	}
	return rel
}

func (s *scope) steer(by *value) {
	if by != nil {
		s.rows = append(s.rows, by)
	}
}

func (r *resolver) extend(s *scope, columns ...column) {
	if s.shared {
		own := r.newRecord(len(s.columns.columns) + len(columns))
		own.add(s.columns.columns...)
		s.columns, s.shared = own, false
	}
	r.spend(len(columns) * columnCost)
	s.columns.add(columns...)
	s.only = nil
}

// replaceColumns gives the scope new columns, and drops the range variables that would hide the changed ones.
func (s *scope) replaceColumns(columns *record, changed func(string) bool) {
	s.columns, s.shared, s.only = columns, false, nil
	s.ranges = slices.DeleteFunc(slices.Clone(s.ranges), func(v rangeVariable) bool {
		return v.quoted == "" && changed(v.name)
	})
}

// ofWindow returns the scope of a use of a named window. BigQuery resolves such a window once, so
// one that the select list uses does not see the list's aliases in QUALIFY either.
func (s *scope) ofWindow(w *googlesql.Window) *scope {
	isBase := func(name string) bool { return sameName(name, w.Base.Name) }
	switch {
	case s == nil:
	case !s.aliases && !slices.ContainsFunc(s.listed, isBase):
		s.listed = append(s.listed, w.Base.Name)
	case s.aliases && len(w.PartitionBy)+len(w.OrderBy) == 0 && slices.ContainsFunc(s.outer.listed, isBase):
		return s.outer
	}
	return s
}

// bind returns a scope with one more name in it.
func (s *scope) bind(name string, v *value) *scope {
	return &scope{outer: s, columns: &record{}, ranges: []rangeVariable{{name: name, value: v}}}
}

func (s *scope) rangeVariable(name string) *rangeVariable {
	for back := range s.ranges {
		if v := &s.ranges[len(s.ranges)-1-back]; sameName(v.name, name) || sameName(v.quoted, name) {
			return v
		}
	}
	return nil
}

func (s *scope) note(name googlesql.Ident) {
	if s.used != nil {
		*s.used = append(*s.used, name)
	}
}

// lookup resolves a name, and with it the field that follows, if one does. From the
// innermost scope outwards, a range variable comes before a column, and a column
// before a variable.
func (r *resolver) lookup(name, field googlesql.Ident, from *scope) *value {
	var so candidate
	r.owner = nil
	for s := from; s != nil; s = s.outer {
		r.spend(1)
		if s.aliases {
			if v := aliased(s, name.Name, field.Name != ""); v != nil {
				r.owner = s
				return r.field(v, field)
			}
			continue
		}
		if rv := s.rangeVariable(name.Name); rv != nil && r.prefersRange(s, rv, name.Name, field.Name) {
			s.note(field)
			if so.how == absent {
				r.owner = s
			}
			if v := r.pseudoColumn(field, *rv); v != nil {
				return v
			}
			return r.field(rv.value, field)
		}
		v, found := r.member(s.columns, name.Name)
		if found != certain && found != ambiguous {
			if pseudo := r.pseudoColumn(name, s.ranges...); pseudo != nil {
				return pseudo
			}
		}
		so.besideKnown = so.besideKnown || s.columns.hasKnown()
		if found == absent {
			continue
		}
		s.note(name)
		r.weigh(&so, name.Name, v, found, s)
		if found == certain || found == ambiguous {
			if so.value == nil {
				return r.unmatched(name, so.how)
			}
			r.owner = so.in
			return r.field(so.value, field)
		}
	}
	// That a name was declared is better evidence than that an open table might have it.
	if v := r.variable(name.Name); v != nil {
		if so.how != absent {
			r.doubt(name.Name)
		}
		return r.field(r.current(v), field)
	}
	r.notePresumed(name, so.how, so.besideKnown || so.hasRival)
	switch {
	case so.value == nil:
		return r.unmatched(name, so.how, from.visible(so.how)...)
	case !so.hasRival:
		r.owner = so.in
		r.confirm(so.value)
	}
	return r.field(so.value, field)
}

// candidate is what a name stands for, going by the scopes that have been searched so far.
type candidate struct {
	// value is nil unless how is certain or presumed.
	value *value
	how   match
	// in is the scope that value is from.
	in *scope
	// besideKnown says that one of the scopes had known columns.
	besideKnown bool
	// hasRival says that value is only presumed over what an outer table might have.
	hasRival bool
}

// weigh takes in what the next scope outwards has of a name.
func (r *resolver) weigh(so *candidate, name string, v *value, found match, s *scope) {
	isKnown := found == certain || found == ambiguous
	switch {
	case so.how == absent:
		so.value, so.how, so.in = v, found, s
	case so.value == nil || unmarked(so.value) == unmarked(v):
	case so.value.role == metadata:
		if isKnown && !isMetadataColumn(name) {
			so.value, so.how = v, found
		}
	case !isKnown && r.isPairField(name, so.value, so.in):
		so.hasRival = true
		r.doubt(name)
	default:
		so.value, so.how = nil, contested
		r.doubt(name)
	}
}

// aliased returns the select-list item of that name, unless the name qualifies a column of the FROM clause.
func aliased(s *scope, name string, qualifies bool) *value {
	i, _ := s.columns.find(name)
	if i < 0 {
		return nil
	}
	v := s.columns.columns[i].value
	if qualifies && v.record == nil && s.outer.rangeVariable(name) != nil {
		return nil
	}
	return v
}

func (r *resolver) prefersRange(s *scope, rv *rangeVariable, name, field string) bool {
	if rv.quoted == "" {
		return true
	}
	v, how := r.member(s.columns, name)
	if field == "" {
		return how == absent
	}
	return how != certain || v.record == nil && v.typ != types.JSON
}

// field reads a field of a value. With no name it returns the value itself.
func (r *resolver) field(v *value, name googlesql.Ident) *value {
	switch {
	case name.Name == "":
		return v
	case v.array && !r.checkField(v, name):
		return r.assume(r.field(r.element(v, nil), name))
	case v.record != nil:
		return r.column(v.record, name)
	case v.open:
		return r.confirm(r.reach(v, name.Name))
	case v.typ == types.JSON || v.typ == types.Unknown || v.assumed || v.typ == types.Null && v.literal == 0:
		member := r.scalar(v.typ, v)
		member.assumed = v.assumed
		member.op = r.operation(fieldLabel.Text(name.Name), strict) // JSON tells names apart by case
		return member
	}
	return r.unmatched(name, absent)
}
