// Package schema describes what BigQuery stores: tables, their fields, and routines.
package schema

import (
	"iter"
	"slices"
	"strings"
)

// Field is a column or a field of a record, shaped as `bq show --schema` prints it.
type Field struct {
	Name string `json:"name"`
	// Type is GoogleSQL's name for it (INT64, STRUCT), or empty if not known.
	Type        string  `json:"type,omitempty"`
	Mode        string  `json:"mode,omitempty"`
	Description string  `json:"description,omitempty"`
	Fields      []Field `json:"fields,omitempty"`
	// DescriptionFrom is the TABLE:COLUMN that the description was written for, if it is inherited.
	DescriptionFrom string `json:"descriptionFrom,omitempty"`
	// PolicyTags is nil for a field that has none.
	PolicyTags *PolicyTags `json:"policyTags,omitempty"`
	// Partial marks an inferred column that may have fields which are not listed.
	Partial bool `json:"partial,omitempty"`
	// Assumed marks an inferred type that may not be the true one: the SQL does not show it, and an earlier run left it.
	Assumed bool `json:"-"`
	// Inferred marks one that no SQL names on this table. A star shares it with a table on which some does.
	Inferred bool `json:"inferred,omitempty"`
}

// MarkedDescription returns the description as a catalog shows it: an inherited one ends with its origin.
func (f *Field) MarkedDescription() string {
	if f.DescriptionFrom == "" {
		return f.Description
	}
	return f.Description + " (inherited from " + f.DescriptionFrom + ")"
}

// PolicyTags restrict who may read a field.
type PolicyTags struct {
	// Names are resource names: projects/P/locations/L/taxonomies/T/policyTags/ID.
	Names []string `json:"names"`
}

// NewPolicyTags returns nil if there are no names.
func NewPolicyTags(names []string) *PolicyTags {
	if len(names) == 0 {
		return nil
	}
	return &PolicyTags{names}
}

// Repeated is the mode of an array.
const Repeated = "REPEATED"

// Walk yields each field with its dotted path, a record before the fields inside it.
func Walk(fields []Field) iter.Seq2[string, *Field] {
	return func(yield func(string, *Field) bool) { walk("", fields, yield) }
}

func walk(prefix string, fields []Field, yield func(string, *Field) bool) bool {
	for i := range fields {
		f := &fields[i]
		path := prefix + f.Name
		if !yield(path, f) || len(f.Fields) > 0 && !walk(path+".", f.Fields, yield) {
			return false
		}
	}
	return true
}

// Equal reports whether two lists of fields are the same in every way.
func Equal(a, b []Field) bool {
	return slices.EqualFunc(a, b, func(a, b Field) bool {
		return a.Name == b.Name && a.Type == b.Type && a.Mode == b.Mode && Equal(a.Fields, b.Fields) &&
			a.Description == b.Description && a.DescriptionFrom == b.DescriptionFrom &&
			a.Partial == b.Partial && a.Assumed == b.Assumed && a.Inferred == b.Inferred &&
			(a.PolicyTags == b.PolicyTags ||
				a.PolicyTags != nil && b.PolicyTags != nil && slices.Equal(a.PolicyTags.Names, b.PolicyTags.Names))
	})
}

// Clone returns fields that can be changed at any depth. They have no room to spare, as decoded ones do.
func Clone(fields []Field) []Field {
	fields = slices.Clone(fields)
	for i := range fields {
		fields[i].Fields = Clone(fields[i].Fields)
	}
	return fields
}

// StandardType turns the legacy type names of BigQuery's API into GoogleSQL's.
func StandardType(name string) string {
	switch name = strings.ToUpper(name); name {
	case "INTEGER", "INT", "SMALLINT", "BIGINT", "TINYINT", "BYTEINT":
		return "INT64"
	case "FLOAT":
		return "FLOAT64"
	case "BOOLEAN":
		return "BOOL"
	case "RECORD":
		return "STRUCT"
	case "DECIMAL":
		return "NUMERIC"
	case "BIGDECIMAL":
		return "BIGNUMERIC"
	}
	return name
}

// SplitName splits project.dataset.table from the right, as a project such as
// example.com:shop holds a dot itself.
func SplitName(name string) (project, dataset, table string) {
	rest, table := cutLast(name)
	project, dataset = cutLast(rest)
	return project, dataset, table
}

func cutLast(s string) (before, after string) {
	i := strings.LastIndexByte(s, '.')
	return s[:max(i, 0)], s[i+1:]
}
