package resolve

import (
	"cmp"
	"slices"

	"github.com/dflineage/dflineage/lineage/types"
)

// value is a node of the graph: an expression's result, or a part of one. It is a
// record if it has one, whose fields then hold the inputs. An array is its
// element with a flag set, since arrays add nothing to a path.
type value struct {
	role  role
	array bool
	// open marks a value whose shape is not known, so that any field may be read from it.
	open bool
	// exists marks a field of an open value that the SQL has named beyond doubt.
	exists bool
	// depth counts the fields that were read from an open value to get this one.
	depth uint8
	// typ is that of the element if array is set.
	typ     types.Kind
	literal types.Literal
	// assumed marks a type that may not be the true one, so that nothing is checked against it.
	assumed bool
	// flows marks a stored column that some flow starts at.
	flows bool
	mark
	// steps is one more than the length of a sequence, once that has been counted.
	steps  int32
	op     *operation
	inputs []*value
	record *record
	source Column
	// rare holds what few nodes need, to keep the others small.
	rare *rare
}

type rare struct {
	// fields are those read from an open value so far.
	fields record
	// gap is reported if a write depends on the value.
	gap  *Gap
	fact fact
}

// role is what a node does with its inputs.
type role uint8

const (
	copied     role = iota // passes them on as they are
	carried                // the same, from one statement to another
	computed               // makes a new value of them
	aggregates             // the same, from many rows
	counts                 // the same, and the result does not show them
	masks                  // makes a value that does not show them, such as a hash
	tests                  // only compares them, or chooses by them
	stored                 // has none: it is the column in source
	unknown                // has some that could not be resolved
	metadata               // has none: it is from INFORMATION_SCHEMA, which gives neither flows nor gaps
	either                 // is only ever in a slot: each input is what some path left there
	reading                // has none: it marks a read of the table in source

	// The roles from here on give no value, but decide rows.
	rows     // gathers the others
	iterates // the same, for a FOR loop: it decides the rows of a write, whichever column uses it
	unhashed // the same, for what a digest has from another step
	filters
	joins
	groups
	sorts
	windows
)

var rowKinds = [...]string{filters: "FILTER", joins: "JOIN", groups: "GROUP_BY", sorts: "SORT", windows: "WINDOW"}

// hasFields reports whether a value is one record, or may be.
func (v *value) hasFields() bool { return (v.record != nil || v.open) && !v.array }

// node makes a value from the inputs that are not nil, and takes over their slice.
func (r *resolver) node(role role, inputs ...*value) *value {
	r.spend(nodeCost + len(inputs))
	v := r.values.Zero()
	if v.role = role; role != rows && role != stored && role != unknown {
		v.op = r.op
	}
	v.inputs = r.edges.Make(len(inputs))[:0]
	for _, in := range inputs {
		if in != nil {
			v.inputs = append(v.inputs, in)
		}
	}
	return v
}

// gather is node, but gives nil for no inputs.
func (r *resolver) gather(role role, inputs ...*value) *value {
	if !slices.ContainsFunc(inputs, func(v *value) bool { return v != nil }) {
		return nil
	}
	return r.node(role, inputs...)
}

// scalar is a value of the given type computed from every leaf of its operands.
func (r *resolver) scalar(typ types.Kind, operands ...*value) *value {
	v := r.node(computed, operands...)
	v.typ = typ
	return v
}

// opaque is a value of unknown shape, any part of which is computed from all its operands.
func (r *resolver) opaque(operands ...*value) *value {
	v := r.node(computed, r.gather(computed, operands...))
	v.open = true
	return v
}

// unknown stands for what could not be resolved. The gap, if any, is reported once a write depends on it.
func (r *resolver) unknown(gap *Gap) *value {
	v := r.node(unknown)
	v.open, v.rare = true, &rare{gap: gap}
	return v
}

func (r *resolver) recordValue(fields *record) *value {
	v := r.node(copied)
	v.typ, v.record = types.Struct, fields
	return v
}

// blend is a value that may be any of the choices. Records keep their fields
// apart, matched by position, and the first choice that has fields names them.
// Each leaf also depends on extra, if that is not nil.
func (r *resolver) blend(role role, extra *value, choices ...*value) *value {
	at := slices.IndexFunc(choices, func(v *value) bool { return v.record != nil || v.open && v.role != unknown })
	if at < 0 || choices[at].record == nil {
		v := r.node(role, append(slices.Clip(choices), extra)...)
		for _, choice := range choices {
			v.open = v.open || choice.open
			v.depth = max(v.depth, choice.depth)
		}
		v.takeSupertype(choices)
		if extra == nil && len(choices) == 1 && choices[0].role == metadata {
			v.role = metadata
		}
		return v
	}
	shape := choices[at]
	parts := make([]*value, len(choices))
	v := r.mapFields(shape, func(i int, _ *value) *value {
		for j, choice := range choices {
			parts[j] = r.counterpart(choice, shape.record, i)
		}
		return r.blend(role, extra, parts...)
	})
	v.record.presence = r.blendPresence(role, extra, choices)
	return v
}

// mapFields returns a record like shape, with each field replaced.
func (r *resolver) mapFields(shape *value, replace func(i int, field *value) *value) *value {
	r.descend()
	defer r.ascend()
	fields := r.cloneRecord(shape.record)
	for i := range fields.columns {
		fields.columns[i].value = replace(i, fields.columns[i].value)
	}
	v := r.recordValue(fields)
	v.array, fields.presence = shape.array, shape.record.presence
	v.literal, v.assumed = shape.literal, shape.assumed
	return v
}

// counterpart returns the part of v that lands in field i of shape.
func (r *resolver) counterpart(v *value, shape *record, i int) *value {
	want := shape.columns[i]
	switch {
	case v.record == shape:
		return want.value
	case v.record == nil && want.rest == nil && (v.open || v.array):
		// Which of its fields has that position is not known, so the whole is the source.
		whole := r.scalar(types.Unknown, v)
		if v.typ == types.Null {
			whole.typ, whole.literal = v.typ, v.literal
		}
		whole.op = r.operation(fieldLabel.Int(i), 0)
		return whole
	case v.record == nil:
		return v
	}
	if c, ok := v.record.alignedWith(shape, i); ok {
		return c.value
	}
	return r.unknown(firstGap(v.record, shape))
}

// conform gives v the field names and types of shape, as an assignment or a cast does.
func (r *resolver) conform(v, shape *value) *value {
	switch {
	case shape.record != nil:
		out := r.mapFields(shape, func(i int, field *value) *value {
			return r.conform(r.counterpart(v, shape.record, i), field)
		})
		out.record.presence = r.presence(v)
		return out
	case shape.open || shape.typ == types.Unknown || !v.open && !v.assumed && v.typ == shape.typ && v.array == shape.array:
		return v
	}
	out := r.node(copied, v)
	out.assumed = shape.assumed
	if out.typ, out.array = shape.typ, shape.array; shape.op.is(declared) {
		out.op = shape.op
	}
	return out
}

// element is an element of an array, picked by the given operand if any.
func (r *resolver) element(array, picker *value) *value {
	v := r.blend(computed, picker, array)
	v.array = false
	return v
}

// arrayOf is an array of the choices.
func (r *resolver) arrayOf(extra *value, choices ...*value) *value {
	v := r.blend(computed, extra, choices...)
	v.array = true
	return v
}

// reach reads a field without complaint. A value that has no fields, such as a
// NULL or the condition of an IF, flows into every field, and so stands for itself.
func (r *resolver) reach(v *value, name string) *value {
	switch {
	case v.record != nil:
		if field, _ := r.member(v.record, name); field != nil {
			return field
		}
		return r.unknown(cmp.Or(firstGap(v.record), r.newGap(ColumnsUnavailable, r.statement, name,
			"cannot tell which field of a record takes the place of %s", name)))
	case !v.open:
		return v
	case v.role == unknown || v.role == metadata:
		return r.variant(v, r.fieldOperation(&operation{}, name))
	case v.depth >= maxNesting:
		return r.scalar(types.Unknown, v)
	}
	if v.rare == nil {
		v.rare = &rare{}
	}
	if i, _ := v.rare.fields.find(name); i >= 0 {
		return v.rare.fields.columns[i].value
	}
	field := r.node(v.role, v.inputs...)
	field.open, field.depth = true, v.depth+1
	if v.role == stored {
		field.source = Column{v.source.Table, joinNames(v.source.Column, name)}
	} else {
		field.op = r.fieldOperation(v.op, name)
	}
	// Remembered first, as the inputs may lead back here.
	v.rare.fields.add(column{name: name, value: field})
	r.descend()
	defer r.ascend()
	for i, in := range field.inputs {
		field.inputs[i] = r.reach(in, name)
	}
	field.exists = r.isAttested(field)
	return field
}

// feed adds v to the inputs of a value that blend made earlier, which closes a cycle.
func (r *resolver) feed(start, v *value) {
	r.spend(1)
	if start.record != nil {
		if presence := start.record.presence; presence != nil && presence.role == copied {
			r.feed(presence, r.presence(v))
		}
		for i, c := range start.record.columns {
			if c.rest == nil && c.name != "" {
				r.feed(c.value, r.reach(v, c.name))
			} else {
				r.feed(c.value, r.counterpart(v, start.record, i))
			}
		}
		return
	}
	start.inputs = append(slices.Clip(start.inputs), v)
	if start.rare != nil {
		for _, c := range start.rare.fields.columns {
			r.feed(c.value, r.reach(v, c.name))
		}
	}
}

// expanded returns an open value as a record of unknown fields.
func (r *resolver) expanded(v *value) *value {
	out := r.recordValue(r.fieldsOf(v, r.statement))
	out.array, out.record.presence = v.array, v
	return out
}

// overlay adds the fields of patch to those of the same name in old, or puts them in their place.
func (r *resolver) overlay(old, patch *value, replace bool) *value {
	switch {
	case old == patch:
		return old
	case old.record == nil && old.open && patch.record != nil && patch.record.isPatch:
		// The fields that are not assigned stay as they were.
		return r.overlay(r.expanded(old), patch, replace)
	case (old.record == nil || patch.record == nil) && replace:
		return patch
	case old.record == nil || patch.record == nil:
		return r.blend(copied, nil, old, patch)
	}
	v := r.mapFields(old, func(_ int, field *value) *value { return field })
	fields := v.record
	if old.record.presence != patch.record.presence {
		fields.presence = r.node(copied, r.presence(old), r.presence(patch))
	}
	for at, c := range patch.record.columns {
		i, _ := fields.find(c.name)
		if i < 0 && at < len(fields.columns) && fields.columns[at].name == "" && fields.columns[at].rest == c.rest {
			i = at
		}
		if i >= 0 {
			fields.columns[i].value = r.overlay(fields.columns[i].value, c.value, replace)
			continue
		}
		if hidden, _ := r.member(fields, c.name); hidden != nil {
			c.value = r.overlay(hidden, c.value, replace)
		}
		fields.add(c)
	}
	return v
}
