package lineage

import "slices"

// Explanation tells a user about one reason for a gap. Its texts are Markdown, with links relative to docs/.
type Explanation struct {
	Reason  Reason
	Hides   Hides
	Meaning string
	Remedy  string
}

// Hides is what may be missing from lineage where a gap is.
type Hides uint8

// A gap that hides table flows hides those of their columns too.
const (
	HidesNothing Hides = iota
	HidesColumns
	HidesTables
)

// Explain returns the explanation of a reason. For one that a sink adds it is empty, as that hides nothing.
func Explain(reason Reason) Explanation {
	if i := slices.IndexFunc(Explanations, func(e Explanation) bool { return e.Reason == reason }); i >= 0 {
		return Explanations[i]
	}
	return Explanation{Reason: reason}
}

// Explanations covers the reasons that reading and analyzing a project give. docs/gaps.md is tested against it.
var Explanations = []Explanation{
	{
		Reason:  OrderingOnlyDependency,
		Meaning: "The action waits for a table that its SQL does not read.",
		Remedy:  "Nothing, unless the dependency is left over.",
	},
	{
		Reason:  AssertionDependency,
		Meaning: "The action waits for an assertion.",
		Remedy:  "Nothing. Assertions become quality checks.",
	},
	{
		Reason:  OperationsDependency,
		Meaning: "The action is an operation with no output table.",
		Remedy: "Nothing: what its SQL writes still gives flows, with the origin `sql`. Set `hasOutput` if it " +
			"builds its own target.",
	},
	{
		Reason:  RoutineDependency,
		Meaning: "The action waits for an operation that creates a function or procedure.",
		Remedy:  "Nothing. The tables that the routine reads are traced through it.",
	},
	{
		Reason:  UnmappedExternalEndpoint,
		Meaning: "The dependency is no action of this compilation.",
		Remedy:  "Declare the table in Dataform.",
	},
	{
		Reason:  ActionDisabled,
		Meaning: "The action is disabled. It keeps its entity and has no flows.",
		Remedy:  "Enable it, if it should run.",
	},
	{
		Reason: NotebookCodeNotAnalyzed, Hides: HidesTables,
		Meaning: "The action is a notebook, whose code is not read.",
		Remedy:  "Nothing.",
	},
	{
		Reason: ColumnsUnavailable, Hides: HidesColumns,
		Meaning: "A table has no known schema, so a `*` cannot be expanded or a name has two possible owners. From" +
			" Blindata: a statement was not posted, as one of its tables lacks columns with positions, or the" +
			" repository's project has no System.",
		Remedy: "Grant `roles/bigquery.metadataViewer`, pass `--schemas`, or crawl the source. Qualifying the " +
			"column settles an ambiguous name.",
	},
	{
		Reason: UnknownColumn, Hides: HidesColumns,
		Meaning: "The SQL names a column that none of its tables has or that several have, matches lists of " +
			"different length by position, or `partitionBy`, `clusterBy` or `uniqueKey` names a column that " +
			"the table lacks. The gap gives the line and column.",
		Remedy: "Correct the SQL, or renew the schema file.",
	},
	{
		Reason: SQLSyntaxError, Hides: HidesTables,
		Meaning: "A statement is not valid GoogleSQL. The other statements are kept, and the table flows that its " +
			"tokens show.",
		Remedy: "Correct the SQL. If BigQuery runs it, report it as a fault of dflineage.",
	},
	{
		Reason: LimitExceeded, Hides: HidesTables,
		Meaning: "One action's SQL is past a [limit](lineage.md#limits) of size or depth, or a search of Data " +
			"Lineage stopped early.",
		Remedy: "Split the action, or lower the depth of the search.",
	},
	{
		Reason: DynamicCode, Hides: HidesTables,
		Meaning: "`EXECUTE IMMEDIATE` runs text that is built at run time. dflineage analyzes text that is joined " +
			"or formatted from constants; Blindata analyzes none.",
		Remedy: "Build the text with Dataform's JavaScript, so that it is in the compiled SQL.",
	},
	{
		Reason: ScriptNotAnalyzed, Hides: HidesTables,
		Meaning: "The SQL of a called procedure is not known. From Blindata: a scripted operation was not sent, or" +
			" its analysis found no statement, as is expected where all its SQL is built as text.",
		Remedy: "For a procedure, use `--bigquery` or define it in the project. For Blindata, turn on " +
			"`processLayer` and `columnLineage`.",
	},
	{
		Reason: QueryNotAnalyzed, Hides: HidesTables,
		Meaning: "The action has no SQL, or Blindata's parser found nothing to link in it, or the bucket could not" +
			" be used.",
		Remedy: "Nothing for a data preparation in YAML or a statement that moves no data. Otherwise see the " +
			"report's error, or open the statement in the bucket.",
	},
	{
		Reason: MetadataUnavailable, Hides: HidesColumns,
		Meaning: "BigQuery refused or failed to return a table or routine. The actions that touch it keep what " +
			"they had published.",
		Remedy: "Grant `roles/bigquery.metadataViewer` on its dataset.",
	},
	{
		Reason: WildcardSchemaUnavailable, Hides: HidesColumns,
		Meaning: "No table that matches a wildcard has a known schema.",
		Remedy:  "Check the prefix and the grant, or add one shard to the schema folder.",
	},
	{
		Reason: CompilationErrors, Hides: HidesTables,
		Meaning: "The live compilation has errors, and may lack actions. What is new is published; nothing is " +
			"replaced or deleted.",
		Remedy: "Correct the errors, and release again.",
	},
	{
		Reason: InternalError, Hides: HidesTables,
		Meaning: "A fault in dflineage stopped the analysis of one action. The action keeps what it had published.",
		Remedy:  "Report it, with the action's SQL if you can share it.",
	},
	{
		Reason: TableBuiltTwice, Hides: HidesTables,
		Meaning: "Two [joined repositories](repositories.md) build one table in different ways. Its readers are " +
			"linked to the first, and the other is shown as `TABLE@REPOSITORY`.",
		Remedy: "Build the table in one repository, and declare it in the other.",
	},
	{
		Reason: SchemaOutOfStep, Hides: HidesColumns,
		Meaning: "Stored lineage was made with other columns of a table than another " +
			"[joined repository](repositories.md) now builds it with.",
		Remedy: "Run that table, and then analyze or `sync` the reader again.",
	},
	{
		Reason: AccessDenied, Hides: HidesTables,
		Meaning: "Google refused a project, a location or a call.",
		Remedy:  "Run `dflineage check`, which names the role to grant.",
	},
	{
		Reason: ResourceUnavailable, Hides: HidesTables,
		Meaning: "A project, location, repository or release configuration does not exist, or Data Lineage did not" +
			" answer.",
		Remedy: "Check `projects`, `locations` and the environment's name.",
	},
	{
		Reason: NoCompilationResult, Hides: HidesTables,
		Meaning: "Nothing was released yet, or the compilation that an invocation ran has expired.",
		Remedy: "Release once. For a repository with no release configuration, name a branch in the " +
			"[settings](settings.md).",
	},
	{
		Reason:  RunBudgetExhausted,
		Meaning: "More invocations finished than `maxInvocationsPerRepository`, and the oldest were left out.",
		Remedy:  "Raise the limit, and [replay](replay.md) that time.",
	},
}
