package lineage

import "github.com/dflineage/dflineage/lineage/resolve"

// Gap is lineage that could not be known, or a dependency that gives none.
type Gap struct {
	Reason Reason `json:"reason"`
	Action string `json:"action,omitempty"`
	// Detail names objects and never quotes SQL.
	Detail string `json:"detail"`
	// Subject is the table, dependency or unresolved name that the gap is about.
	Subject string `json:"subject,omitempty"`
	Position
	// Message is Dataform's own, for a compilation error. It may quote SQL, and so is never stored.
	Message string `json:"-"`
	// Count is how many places in the action have this gap, if several do. Position is the first.
	Count int `json:"count,omitempty"`
}

// Reason names a kind of gap. [Explanations] has those of this package, and a sink may add its own.
type Reason = resolve.Reason

// Dependencies that give no table flow.
const (
	OrderingOnlyDependency   Reason = "ORDERING_ONLY_DEPENDENCY"
	AssertionDependency      Reason = "ASSERTION_DEPENDENCY"
	OperationsDependency     Reason = "OPERATIONS_DEPENDENCY"
	RoutineDependency        Reason = "ROUTINE_DEPENDENCY"
	UnmappedExternalEndpoint Reason = "UNMAPPED_EXTERNAL_ENDPOINT"
	ActionDisabled           Reason = "ACTION_DISABLED"
	NotebookCodeNotAnalyzed  Reason = "NOTEBOOK_CODE_NOT_ANALYZED"
)

// What analysis could not know.
const (
	ColumnsUnavailable        Reason = resolve.ColumnsUnavailable
	UnknownColumn             Reason = resolve.UnknownColumn
	SQLSyntaxError            Reason = resolve.SyntaxError
	LimitExceeded             Reason = resolve.LimitExceeded
	DynamicCode               Reason = resolve.DynamicCode
	ScriptNotAnalyzed         Reason = resolve.ScriptNotAnalyzed
	QueryNotAnalyzed          Reason = "QUERY_NOT_ANALYZED"
	MetadataUnavailable       Reason = "METADATA_UNAVAILABLE"
	WildcardSchemaUnavailable Reason = "WILDCARD_SCHEMA_UNAVAILABLE"
	CompilationErrors         Reason = "COMPILATION_ERRORS"
	InternalError             Reason = "INTERNAL_ERROR"
)

// What a join of repositories could not settle.
const (
	TableBuiltTwice Reason = "TABLE_BUILT_TWICE"
	SchemaOutOfStep Reason = "SCHEMA_OUT_OF_STEP"
)

// What could not be read from Dataform.
const (
	AccessDenied        Reason = "ACCESS_DENIED"
	ResourceUnavailable Reason = "RESOURCE_UNAVAILABLE"
	NoCompilationResult Reason = "NO_COMPILATION_RESULT"
	RunBudgetExhausted  Reason = "RUN_BUDGET_EXHAUSTED"
)
