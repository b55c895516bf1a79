package resolve

// builtinNamespaces tell a built-in function from one stored in a dataset. Those that map
// to true gain functions too often to list, and many of theirs return records.
var builtinNamespaces = map[string]bool{
	"aead": false, "hll_count": false, "keys": false, "kll_quantiles": false, "net": false,
	"ai": true, "ml": true, "obj": true,
}

// tableFunctions are the built-in ones that have no namespace. Package types lists the other functions.
var tableFunctions = []string{
	"appends", "changes", "external_object_transform", "external_query", "gap_fill", "graph_expand", "graph_table",
	"range_sessionize", "vector_search",
}
