// Package types knows BigQuery's types: which convert to which, what can be
// compared, and what its built-in functions and operators take and return.
//
// Any part of a type may be unknown, and every question here is answered in the
// favour of the SQL: "no" means that BigQuery would refuse it whatever the unknown
// parts are. A [Type] is a small value, and only a struct's needs an allocation.
package types

import (
	"iter"
	"slices"
	"strings"
)

// Kind is a type without what it is made of.
type Kind uint8

// The kinds. Where one coerces to another, the narrower comes first.
const (
	Unknown Kind = iota
	// Null is the kind of a bare NULL, which takes on any other.
	Null
	Bool
	Int64
	Numeric
	BigNumeric
	Float64
	String
	Bytes
	Date
	Datetime
	Time
	Timestamp
	Interval
	Geography
	JSON
	DateRange
	DatetimeRange
	TimestampRange
	// Range is a range of which the element is not known.
	Range
	Struct
)

var kindNames = [...]string{
	Unknown: "unknown", Null: "NULL", Bool: "BOOL", Int64: "INT64", Numeric: "NUMERIC", BigNumeric: "BIGNUMERIC",
	Float64: "FLOAT64", String: "STRING", Bytes: "BYTES", Date: "DATE", Datetime: "DATETIME", Time: "TIME",
	Timestamp: "TIMESTAMP", Interval: "INTERVAL", Geography: "GEOGRAPHY", JSON: "JSON", DateRange: "RANGE<DATE>",
	DatetimeRange: "RANGE<DATETIME>", TimestampRange: "RANGE<TIMESTAMP>", Range: "RANGE", Struct: "STRUCT",
}

func (k Kind) String() string { return kindNames[k] }

// SchemaName returns the kind as a table's schema has it, or "" if it is unknown.
func (k Kind) SchemaName() string {
	switch {
	case k == Unknown || k == Null:
		return ""
	case ranges.has(k):
		return "RANGE"
	}
	return kindNames[k]
}

// KindNamed returns the kind with a standard name in upper case, or Unknown.
func KindNamed(name string) Kind {
	for k := Bool; k <= Struct; k++ {
		if kindNames[k] == name {
			return k
		}
	}
	return Unknown
}

// KindNames yields the names that SQL has for the kinds.
func KindNames() iter.Seq[string] { return slices.Values(kindNames[Bool:]) }

// RangeOf returns the kind of a range of elem.
func RangeOf(elem Kind) Kind {
	switch elem {
	case Date:
		return DateRange
	case Datetime:
		return DatetimeRange
	case Timestamp:
		return TimestampRange
	}
	return Range
}

// Type is the type of a value. The zero Type is unknown, and may be an array too.
type Type struct {
	// Kind is that of the element if Array is set. BigQuery has no array of arrays.
	Kind    Kind
	Array   bool
	Literal Literal
	// fields is nil unless those of a struct are known.
	fields *fields
}

// Field is a field of a struct. It may have no name.
type Field struct {
	Name string
	Type Type
}

type fields struct {
	list []Field
	// size counts the fields at every depth.
	size int
}

// maxFields is more than a table can have. A few lines of SQL can nest exponentially many.
const maxFields = 20_000

// StructOf returns the type of a struct, and keeps the slice.
func StructOf(list []Field) Type {
	size := len(list)
	for _, f := range list {
		if f.Type.fields != nil {
			size += f.Type.fields.size
		}
	}
	if size > maxFields {
		return Type{Kind: Struct}
	}
	return Type{Kind: Struct, fields: &fields{list, size}}
}

// Fields returns the fields of a struct, or of the structs in an array, and whether they are known.
func (t Type) Fields() (list []Field, known bool) {
	if t.fields == nil {
		return nil, false
	}
	return t.fields.list, true
}

// Elem returns the type of an array's element.
func (t Type) Elem() Type {
	t.Array = false
	return t
}

// IsUnknown reports whether nothing at all is known of the type.
func (t Type) IsUnknown() bool { return t.Kind == Unknown && !t.Array }

// FitsAny reports whether the value may stand where any type is wanted: it is unknown, or a bare NULL.
func (t Type) FitsAny() bool { return t.Kind <= Null && !t.Array }

// String spells the type as SQL does. A long struct is cut short.
func (t Type) String() string {
	var b strings.Builder
	t.write(&b)
	return b.String()
}

func (t Type) write(b *strings.Builder) {
	const enough = 120
	switch {
	case t.Array && t.Kind <= Null:
		b.WriteString("ARRAY")
	case t.Array:
		b.WriteString("ARRAY<")
		t.Elem().write(b)
		b.WriteByte('>')
	case t.fields == nil:
		b.WriteString(t.Kind.String())
	default:
		b.WriteString("STRUCT<")
		for i, f := range t.fields.list {
			if i > 0 {
				b.WriteString(", ")
			}
			if b.Len() > enough {
				b.WriteString("…")
				break
			}
			if f.Name != "" {
				b.WriteString(f.Name + " ")
			}
			f.Type.write(b)
		}
		b.WriteByte('>')
	}
}

// Orderable reports whether values of the type can be sorted, compared with <, and taken by an aggregate with DISTINCT.
func (t Type) Orderable() bool { return !t.Array && !setOf(Struct, Geography, JSON).has(t.Kind) }

// Equatable reports whether values of the type can be compared with =.
func (t Type) Equatable() bool { return !t.holds(setOf(Geography, JSON), true) }

// Groupable reports whether the type can be a key of GROUP BY, or a column of SELECT DISTINCT.
func (t Type) Groupable() bool { return !t.holds(setOf(Geography, JSON), false) }

// Partitionable reports whether the type can be a key of a window's PARTITION BY.
func (t Type) Partitionable() bool { return t.Orderable() && t.Kind != Float64 }

// holds reports whether the type or a field within it has one of the kinds or, if that is asked, is an array.
func (t Type) holds(set kinds, arrays bool) bool {
	if set.has(t.Kind) || arrays && t.Array {
		return true
	}
	list, _ := t.Fields()
	for _, f := range list {
		if f.Type.holds(set, arrays) {
			return true
		}
	}
	return false
}
