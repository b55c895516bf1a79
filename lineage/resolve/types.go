package resolve

import (
	"github.com/dflineage/dflineage/lineage/googlesql"
	"github.com/dflineage/dflineage/lineage/types"
)

// typeOf returns the type of a value as far as it is certain.
func typeOf(v *value) types.Type {
	if v == nil || v.assumed {
		return types.Type{}
	}
	t := types.Type{Kind: v.typ}
	if v.record != nil {
		t = v.record.structType()
	}
	t.Array, t.Literal = v.array, v.literal
	return t
}

func (rec *record) structType() types.Type {
	if len(rec.rests) > 0 {
		return types.Type{Kind: types.Struct}
	}
	if rec.typ.IsUnknown() {
		fields := make([]types.Field, len(rec.columns))
		for i, c := range rec.columns {
			fields[i] = types.Field{Name: c.name, Type: typeOf(c.value)}
		}
		rec.typ = types.StructOf(fields)
	}
	return rec.typ
}

// setType gives a new value a type. If it is a record, it keeps its fields.
func (v *value) setType(t types.Type) {
	if v.record == nil {
		v.typ, v.array, v.literal = t.Kind, t.Array, t.Literal
	}
}

// takeSupertype gives a new value that may be any of the choices their supertype.
func (v *value) takeSupertype(choices []*value) {
	if len(choices) == 1 {
		only := choices[0]
		v.typ, v.array, v.literal, v.assumed = only.typ, only.array, only.literal, only.assumed
		return
	}
	var buffer [8]types.Type
	list, hasArray := buffer[:0], false
	for _, choice := range choices {
		list, hasArray = append(list, typeOf(choice)), hasArray || choice.array
	}
	t, conflict := types.Supertype(list)
	v.setType(t)
	v.array, v.assumed = hasArray, conflict >= 0 || hasArray != t.Array
	v.open = v.open && (t.Kind == types.Unknown || t.Kind == types.Struct)
}

// settle ends a literal's freedom, once it is a column or a result: a NULL is then an INT64, and a string no date.
func settle(v *value) {
	if v == nil {
		return
	}
	if v.typ == types.Null && v.literal != 0 {
		v.typ = types.Int64
	}
	v.literal = 0
	if rec := v.record; rec != nil && !rec.settled {
		rec.settled, rec.typ = true, types.Type{}
		for _, c := range rec.columns {
			settle(c.value)
		}
	}
}

// assume returns the same value with a type that nothing is checked against.
func (r *resolver) assume(v *value) *value {
	defer r.during(r.during(nil))
	v = r.blend(copied, nil, v)
	v.assumed = true
	return v
}

// shaped returns a value of the given type, each leaf of which is computed from all the operands.
func (r *resolver) shaped(t types.Type, operands ...*value) *value {
	v := r.scalar(t.Kind, operands...)
	if list, known := t.Fields(); known {
		fields := r.newRecord(len(list))
		for _, f := range list {
			field := r.shaped(f.Type, operands...)
			field.op = r.fieldOperation(field.op, f.Name)
			fields.add(column{name: f.Name, value: field})
		}
		v = r.recordValue(fields)
	}
	v.array = t.Array
	return v
}

// blank returns a value of a declared type that comes from nothing. ANY TYPE is open.
func (r *resolver) blank(t *googlesql.Type) *value {
	defer r.during(r.during(r.operation(labelOfType(t), declared|strict)))
	switch {
	case t == nil || t.Name == "":
		return r.opaque()
	case t.Name == "ARRAY":
		v := r.blank(t.Elem)
		if v.array {
			r.errorf(UnsupportedType, t.Span, t.Name, "an ARRAY cannot hold an ARRAY; put a STRUCT between them")
		}
		v.array = true
		return v
	case t.Name == "RANGE" && t.Elem != nil:
		elem := types.KindNamed(t.Elem.Name)
		if elem != types.Unknown && types.RangeOf(elem) == types.Range {
			r.errorf(UnsupportedType, t.Span, t.Name,
				"a RANGE cannot hold %s; expected DATE, DATETIME or TIMESTAMP", elem)
		}
		return r.scalar(types.RangeOf(elem))
	case t.Name == "STRUCT" || t.Name == "TABLE":
		return r.blankRecord(t.Fields)
	}
	kind := types.KindNamed(t.Name)
	if kind == types.Unknown {
		r.checkTypeName(t)
	}
	return r.scalar(kind)
}

func (r *resolver) blankRecord(defs []googlesql.ColumnDef) *value {
	fields := r.newRecord(len(defs))
	for _, def := range defs {
		fields.add(column{name: def.Name.Name, value: r.blank(def.Type)})
	}
	return r.recordValue(fields)
}

// emptied returns a value of the same shape that comes from nothing.
func (r *resolver) emptied(v *value) *value { return r.conform(r.scalar(types.Unknown), v) }
