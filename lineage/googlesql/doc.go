// Package googlesql parses BigQuery's SQL dialect: queries, pipe syntax, DML, DDL and scripts.
//
// The tree keeps all that can change a result, so two texts with the same tree mean the same. It leaves
// out layout, comments, hints, parentheses and the choice between synonyms. Syntax that has no nodes of
// its own is kept as [Tokens]. Every node has a [Span].
//
// The parser is recursive descent with no backtracking, so its time is linear. Where a
// parenthesis could open a query or something else, it parses the something else and converts
// the result if a query turns out to continue. The lexer is a function of an offset, called on
// demand; names are slices of the source, and nodes come from slabs. An error unwinds to the
// enclosing statement, which becomes a [Bad], and parsing resumes after it.
package googlesql
