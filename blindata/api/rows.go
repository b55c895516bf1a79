package api

import (
	"strconv"
	"strings"
	"time"
)

// Common holds what every row has. The types here name only the members that we
// use: [Collection.Replace] sends all others back as they came.
type Common struct {
	UUID        string     `json:"uuid,omitempty"`
	Description string     `json:"description,omitempty"`
	Properties  []Property `json:"additionalProperties,omitempty"`
}

const (
	uuidMember       = "uuid"
	propertiesMember = "additionalProperties"
)

func (c *Common) base() *Common { return c }

// Base returns the part that every row has. T is one of this package's row types.
func Base[T any](row *T) *Common { return any(row).(interface{ base() *Common }).base() }

// StatusOf returns where a row keeps the state of its analysis, or nil if it has none.
func StatusOf(row any) *Status {
	switch row := row.(type) {
	case *Statement:
		return &row.Status
	case *Routine:
		return &row.Status
	}
	return nil
}

// Property is a free-form attribute. A name may repeat. Attested.
type Property struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Ref points at another row. Attested.
type Ref struct {
	UUID string `json:"uuid"`
}

// System is a database or a tool. Attested.
type System struct {
	Common
	Name       string `json:"name"`
	Technology string `json:"technology,omitempty"`
	Subtype    string `json:"subtype,omitempty"`
}

// The subtypes of a System.
const (
	DatabaseSystem = "DATABASE"
	JobSystem      = "JOB"
)

// Entity is a table. Attested.
type Entity struct {
	Common
	System    Ref    `json:"system"`
	Schema    string `json:"schema"`
	Name      string `json:"name"`
	TableType string `json:"tableType,omitempty"`
}

// Field is a column. Attested, but for positions from 1 and dotted names of nested fields.
type Field struct {
	Common
	Entity   Ref    `json:"physicalEntity"`
	Name     string `json:"name"`
	Type     string `json:"type,omitempty"`
	Position *int   `json:"ordinalPosition,omitempty"`
}

// Flow is an edge between two tables or two columns. Assumed, but for fromSystem.
type Flow struct {
	Common
	Name       string `json:"name"`
	Scope      string `json:"scope"`
	FromSystem Ref    `json:"fromSystem"`
	FromEntity Ref    `json:"fromPhysicalEntity"`
	FromField  Ref    `json:"fromPhysicalField,omitzero"`
	ToSystem   Ref    `json:"toSystem"`
	ToEntity   Ref    `json:"toPhysicalEntity"`
	ToField    Ref    `json:"toPhysicalField,omitzero"`
	Modified   Date   `json:"modificationDate,omitzero"`
}

// Ends returns the entities and fields that a flow points at.
func (f *Flow) Ends() []Ref { return []Ref{f.FromEntity, f.FromField, f.ToEntity, f.ToField} }

// Bucket groups statements for Blindata's SQL parser. Its settings are attested, and their names assumed.
type Bucket struct {
	Common
	Name     string   `json:"name"`
	Systems  []Ref    `json:"systems"`
	Rules    []string `json:"preProcessingRules"`
	Strategy string   `json:"dataFlowStrategy"`
	RowFlows bool     `json:"createFdrDataFlows"`
}

// FieldStrategy makes a bucket create flows from column to column.
const FieldStrategy = "FIELD"

// Statement is SQL in a bucket. Assumed.
type Statement struct {
	Common
	Bucket        Ref    `json:"bucket"`
	Name          string `json:"name"`
	Text          string `json:"text"`
	DefaultSchema string `json:"defaultSchema,omitempty"`
	Status        Status `json:"status,omitempty"`
	// Routine is set on a statement that the analysis of a script found.
	Routine Ref `json:"routine,omitzero"`
}

// Status is how far a statement or a routine was analyzed.
type Status string

// The states, all attested. A routine is pending, analyzed or in error.
const (
	Pending           Status = "PENDING"
	Analyzed          Status = "ANALYZED"
	PartiallyAnalyzed Status = "PARTIALLY_ANALYZED"
	Confirmed         Status = "CONFIRMED"
	Errored           Status = "ERROR"
	Ignore            Status = "IGNORE"
	Ignored           Status = "IGNORED"
)

// Routine is a script, a procedure or a function. Its attributes are attested, and their names assumed.
type Routine struct {
	Common
	System     Ref    `json:"system"`
	Catalog    string `json:"catalog"`
	Schema     string `json:"schema"`
	Name       string `json:"name"`
	Type       string `json:"type"`
	Definition string `json:"definition"`
	Status     Status `json:"status,omitempty"`
}

// The types of routine.
const (
	ScriptRoutine    = "SCRIPT"
	ProcedureRoutine = "PROCEDURE"
	FunctionRoutine  = "FUNCTION"
)

// Suite groups quality checks. Attested.
type Suite struct {
	Common
	Code      string `json:"code"`
	Name      string `json:"name"`
	Published bool   `json:"published"`
}

// Check is a quality check. Attested.
type Check struct {
	Common
	Code             string  `json:"code"`
	Name             string  `json:"name"`
	Suite            Ref     `json:"qualitySuite"`
	Entities         []Ref   `json:"physicalEntities"`
	Fields           []Ref   `json:"physicalFields"`
	ScoreStrategy    string  `json:"scoreStrategy"`
	WarningThreshold float64 `json:"warningThreshold"`
	SuccessThreshold float64 `json:"successThreshold"`
	Enabled          bool    `json:"enabled"`
}

// PercentageScore scores a check by the share of elements that passed.
const PercentageScore = "PERCENTAGE"

// page is one reply of a list. Attested.
type page[T any] struct {
	Content []T   `json:"content"`
	Last    *bool `json:"last"`
	Total   int   `json:"totalElements"`
	Number  *int  `json:"number"`
}

// uploadReply is the answer to an upload, which can fail in part. Attested.
type uploadReply struct {
	Errors any `json:"errors"`
}

// Date is a time as the server wrote it: ISO text or epoch milliseconds.
type Date string

// UnmarshalJSON takes any value, so that an odd date does not fail a whole page.
func (d *Date) UnmarshalJSON(text []byte) error {
	*d = Date(strings.Trim(string(text), `"`))
	return nil
}

// Time returns the date, if it can be read. One with no zone is taken as UTC.
func (d Date) Time() (time.Time, bool) {
	if ms, err := strconv.ParseInt(string(d), 10, 64); err == nil {
		return time.UnixMilli(ms), true
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05"} {
		if t, err := time.Parse(layout, string(d)); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}
