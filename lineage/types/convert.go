package types

// widening holds the other kinds that a kind coerces to.
var widening = [Struct + 1]kinds{
	Unknown: allKinds, Null: allKinds,
	Int64: numbers, Numeric: numbers &^ (1 << Int64), BigNumeric: 1 << Float64,
	Date:      1 << Datetime,
	DateRange: 1 << Range, DatetimeRange: 1 << Range, TimestampRange: 1 << Range, Range: ranges,
}

// casting holds the kinds that only CAST gives.
var casting = [Struct + 1]kinds{
	Bool:  1<<Int64 | 1<<String,
	Int64: 1<<Bool | 1<<String, Numeric: numbers | 1<<String, BigNumeric: numbers | 1<<String,
	Float64: numbers | 1<<String,
	String:  1<<Bool | numbers | 1<<Bytes | temporal | 1<<Interval | ranges,
	Bytes:   1 << String,
	Date:    moments | 1<<String, Datetime: temporal | 1<<String, Time: 1 << String, Timestamp: temporal | 1<<String,
	Interval:  1 << String,
	DateRange: 1 << String, DatetimeRange: 1 << String, TimestampRange: 1 << String, Range: 1 << String,
}

// targets returns the kinds that the type, or its element, coerces to.
func (t Type) targets() kinds {
	own := kinds(1) << t.Kind
	switch {
	case t.Array && t.Literal == 0 && t.Kind > Null && !ranges.has(t.Kind):
		return own
	case t.Literal != 0 && t.Kind == Float64:
		return own | decimals
	}
	if t.Kind == String {
		own |= t.Literal.readableAs()
	}
	return own | widening[t.Kind]
}

// Coerces reports whether a value of one type may stand where the other is wanted.
func Coerces(from, to Type) bool {
	switch {
	case from.FitsAny() || to.FitsAny():
		return true
	case from.Array != to.Array || to.Kind > Null && !from.targets().has(to.Kind):
		return false
	case from.Array && from.Literal == 0:
		return eachField(from, to, same)
	}
	return eachField(from, to, Coerces)
}

// same reports whether two types may be one, whatever their fields are named.
func same(a, b Type) bool {
	switch {
	case a.FitsAny() || b.FitsAny():
		return true
	case a.Array != b.Array:
		return false
	}
	a.Array, a.Literal = true, 0
	return (b.Kind <= Null || a.targets().has(b.Kind)) && eachField(a, b, same)
}

// eachField reports whether the fields of two structs pair up and pass the test. Unknown fields do.
func eachField(a, b Type, test func(a, b Type) bool) bool {
	if a.fields == nil || b.fields == nil || a.fields == b.fields {
		return true
	}
	if len(a.fields.list) != len(b.fields.list) {
		return false
	}
	for i, f := range a.fields.list {
		if !test(f.Type, b.fields.list[i].Type) {
			return false
		}
	}
	return true
}

// Casts reports whether CAST can turn one type into the other.
func Casts(from, to Type) bool {
	switch {
	case Coerces(from, to):
		return true
	case from.Array || to.Array:
		return false
	case from.Kind == Struct && to.Kind == Struct:
		return eachField(from, to, Casts)
	}
	return casting[from.Kind].has(to.Kind)
}

// CastsWithFormat reports whether CAST can turn one type into the other by a FORMAT.
func CastsWithFormat(from, to Type) bool {
	const readable = temporal | 1<<Bytes
	return from.FitsAny() || to.FitsAny() || !from.Array && !to.Array &&
		(from.Kind == String && readable.has(to.Kind) || to.Kind == String && (readable|numbers).has(from.Kind))
}

// Supertype returns the narrowest type that all of the list coerce to, as the branches of a CASE
// must. If there is none, conflict is the position of the first that does not go with those before it.
// Otherwise it is -1. The supertype of literals is marked as one.
func Supertype(list []Type) (t Type, conflict int) {
	var present kinds
	var hasUnknown, hasScalar bool
	possible := allKinds
	t.Literal = AnyText
	for i, item := range list {
		hasUnknown = hasUnknown || item.Kind == Unknown
		t.Literal &= item.Literal
		if item.FitsAny() {
			continue
		}
		t.Array, hasScalar = t.Array || item.Array, hasScalar || !item.Array
		present |= 1 << item.Kind & allKinds
		if possible &= item.targets(); possible == 0 || t.Array && hasScalar {
			return Type{}, i
		}
		if present != 0 && present&possible == 0 && conflict == 0 {
			conflict = i // unless a later one has a kind that they all coerce to
		}
	}
	switch {
	case present == 0 && !hasUnknown:
		t.Kind = Null
	case present == 0 || hasUnknown && (possible&^(1<<Range)).len() > 1:
	case present&possible != 0:
		t.Kind = (present & possible).first()
	case !hasUnknown:
		return Type{}, conflict
	}
	if t.Kind == Struct {
		return superStruct(list, t)
	}
	return t, -1
}

// superStruct gives t the supertypes of the structs' fields, and the names that the first has.
func superStruct(list []Type, t Type) (_ Type, conflict int) {
	var first Type
	alike := true
	for i, item := range list {
		if first.fields == nil {
			first = item
		}
		agree := func(_, _ Type) bool { return true }
		if t.Array && first.Literal == 0 && item.Literal == 0 {
			agree = same
		}
		if !eachField(first, item, agree) {
			return Type{}, i
		}
		alike = alike && (item.fields == first.fields || item.Kind == Null)
	}
	if t.fields = first.fields; alike || t.fields == nil {
		return t, -1
	}
	merged, column := make([]Field, len(first.fields.list)), make([]Type, len(list))
	for at, f := range first.fields.list {
		for i, item := range list {
			column[i] = Type{Kind: min(item.Kind, Null)}
			if item.fields != nil {
				column[i] = item.fields.list[at].Type
			} else if item.Kind == Struct {
				column[i] = Type{}
			}
		}
		if f.Type, conflict = Supertype(column); conflict >= 0 {
			return Type{}, conflict
		}
		merged[at] = f
	}
	t.fields = StructOf(merged).fields
	return t, -1
}
