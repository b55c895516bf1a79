package lineage

// Gap is lineage that could not be known, or a dependency that gives none.
type Gap struct {
	Reason Reason `json:"reason"`
	Action string `json:"action,omitempty"`
	// Detail names objects and never quotes SQL.
	Detail string `json:"detail"`
	// Subject is the table, dependency or unresolved name that the gap is about.
	Subject string `json:"subject,omitempty"`
	Position
}

// Reason names a kind of gap. docs/gaps.md explains each.
type Reason string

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
	ColumnsUnavailable        Reason = "COLUMNS_UNAVAILABLE"
	UnknownColumn             Reason = "UNKNOWN_COLUMN"
	SQLSyntaxError            Reason = "SQL_SYNTAX_ERROR"
	LimitExceeded             Reason = "LIMIT_EXCEEDED"
	DynamicCode               Reason = "DYNAMIC_CODE"
	QueryNotAnalyzed          Reason = "QUERY_NOT_ANALYZED"
	MetadataUnavailable       Reason = "METADATA_UNAVAILABLE"
	WildcardSchemaUnavailable Reason = "WILDCARD_SCHEMA_UNAVAILABLE"
	CompilationErrors         Reason = "COMPILATION_ERRORS"
)

// What could not be read from Dataform.
const (
	AccessDenied        Reason = "ACCESS_DENIED"
	ResourceUnavailable Reason = "RESOURCE_UNAVAILABLE"
	NoCompilationResult Reason = "NO_COMPILATION_RESULT"
	RunBudgetExhausted  Reason = "RUN_BUDGET_EXHAUSTED"
)

// What a catalog could not take.
const (
	TargetNotCatalogued      Reason = "TARGET_NOT_CATALOGUED"
	SourceNotCatalogued      Reason = "SOURCE_NOT_CATALOGUED"
	AmbiguousTableName       Reason = "AMBIGUOUS_TABLE_NAME"
	AmbiguousProjectSystem   Reason = "AMBIGUOUS_PROJECT_SYSTEM"
	QLPAnalysisError         Reason = "QLP_ANALYSIS_ERROR"
	ScriptNotAnalyzed        Reason = "SCRIPT_NOT_ANALYZED"
	QualityPermissionMissing Reason = "QUALITY_PERMISSION_MISSING"
	CheckCodeConflict        Reason = "CHECK_CODE_CONFLICT"
)
