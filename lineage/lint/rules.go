package lint

import (
	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/resolve"
)

// Rule names a kind of finding. Each [resolve.Code] is one too.
type Rule string

// The errors that analysis gives as gaps, since they cost lineage too.
const (
	CompilationError = Rule(lineage.CompilationErrors)
	SyntaxError      = Rule(lineage.SQLSyntaxError)
	UnknownColumn    = Rule(lineage.UnknownColumn)
)

// The warnings.
const (
	PolicyTagLost           Rule = "POLICY_TAG_LOST"
	UnknownDocumentedColumn Rule = "UNKNOWN_DOCUMENTED_COLUMN"
	UnusedColumn            Rule = "UNUSED_COLUMN"
	UnusedDeclaration       Rule = "UNUSED_DECLARATION"
	MissingRef              Rule = "MISSING_REF"
	UnknownFunction         Rule = "UNKNOWN_FUNCTION"
)

// Definition is a rule's default severity, and its meaning in one sentence.
type Definition struct {
	Severity Severity
	Summary  string
}

// Rules defines every rule.
var Rules = func() map[Rule]Definition {
	rules := map[Rule]Definition{
		CompilationError: {Error, "Dataform cannot compile a file."},
		SyntaxError:      {Error, "The SQL does not parse."},
		UnknownColumn:    {Error, "A name matches no column, or several."},

		PolicyTagLost:           {Warning, "A tagged column's value is stored in a column that has no policy tag."},
		UnknownDocumentedColumn: {Warning, "The config describes or tags a column that the table does not have."},
		UnusedColumn:            {Warning, "A table has readers, and none of them uses this column."},
		UnusedDeclaration:       {Warning, "Nothing reads a declared table."},
		MissingRef:              {Warning, "An action reads a table of the project and does not wait for it."},
		UnknownFunction:         {Warning, "A function is no known built-in."},
	}
	for code, summary := range resolve.Summaries {
		rules[Rule(code)] = Definition{Error, summary}
	}
	return rules
}()
