package resolve

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dflineage/dflineage/lineage/googlesql"
	"github.com/dflineage/dflineage/lineage/schema"
)

// Types are inferred for the catalog's sake. One that is in doubt is left empty.
const (
	boolType   = "BOOL"
	intType    = "INT64"
	floatType  = "FLOAT64"
	stringType = "STRING"
	bytesType  = "BYTES"
	jsonType   = "JSON"
	structType = "STRUCT"
	// nullType fits any other.
	nullType = "NULL"
)

var literalTypes = [...]string{
	googlesql.NullLiteral:   nullType,
	googlesql.BoolLiteral:   boolType,
	googlesql.IntLiteral:    intType,
	googlesql.FloatLiteral:  floatType,
	googlesql.StringLiteral: stringType,
	googlesql.BytesLiteral:  bytesType,
	googlesql.Placeholder:   "",
}

// numericTypes is in order of widening.
var numericTypes = []string{intType, "NUMERIC", "BIGNUMERIC", floatType}

// commonType returns the supertype of the values.
func commonType(choices []*value) (typ string, array bool) {
	typ = nullType
	for _, v := range choices {
		array = array || v.array
		switch {
		case v.typ == typ || v.typ == nullType:
		case typ == nullType:
			typ = v.typ
		default:
			typ = widerType(typ, v.typ)
		}
	}
	return typ, array
}

func widerType(a, b string) string {
	i, j := slices.Index(numericTypes, a), slices.Index(numericTypes, b)
	// A literal such as 0.5 becomes NUMERIC beside one, while a FLOAT64 column would not.
	if i < 0 || j < 0 || i > 0 && j > 0 && (a == floatType || b == floatType) {
		return ""
	}
	return numericTypes[max(i, j)]
}

func operationType(ops []googlesql.Operator, operands []*value) string {
	switch {
	case ops[0].IsPredicate():
		return boolType
	case slices.Contains(ops, googlesql.OpConcat):
		return textType(operands)
	}
	typ, _ := commonType(operands)
	switch {
	case slices.Contains(ops, googlesql.OpDivide):
		return fractionalType(typ)
	case slices.Contains(numericTypes, typ):
		return typ
	}
	return ""
}

// textType is the type of values joined as text, which turns all but BYTES into STRING.
func textType(parts []*value) (typ string) {
	for _, v := range parts {
		switch v.typ {
		case bytesType:
			return bytesType
		case "", nullType:
		default:
			typ = stringType
		}
	}
	return typ
}

// fractionalType is the type of a quotient or a mean.
func fractionalType(typ string) string {
	if typ == intType {
		return floatType
	}
	return typ
}

func extractedType(part string) string {
	if part = strings.ToUpper(part); part == "DATE" || part == "TIME" || part == "DATETIME" {
		return part
	}
	return intType
}

// blank returns a value of a declared type that comes from nothing. ANY TYPE is open.
func (r *resolver) blank(t *googlesql.Type) *value {
	defer r.during(r.during(r.operation(labelOfType(t), declared)))
	switch {
	case t == nil || t.Name == "":
		return r.opaque()
	case t.Name == "ARRAY":
		v := r.blank(t.Elem)
		v.array = true
		return v
	case t.Name == structType || t.Name == "TABLE":
		return r.blankRecord(t.Fields)
	}
	return r.scalar(schema.StandardType(t.Name))
}

func (r *resolver) blankRecord(defs []googlesql.ColumnDef) *value {
	fields := r.newRecord(len(defs))
	for _, def := range defs {
		fields.add(column{name: def.Name.Name, value: r.blank(def.Type)})
	}
	return r.recordValue(fields)
}

// emptied returns a value of the same shape that comes from nothing.
func (r *resolver) emptied(v *value) *value {
	return r.conform(r.scalar(cmp.Or(v.typ, nullType)), v)
}
