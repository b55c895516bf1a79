package resolve

// builtinNamespaces tell a built-in function from one stored in a dataset. Those that map
// to true gain functions too often to list, and many of theirs return records.
var builtinNamespaces = map[string]bool{
	"aead": false, "hll_count": false, "keys": false, "kll_quantiles": false, "net": false,
	"ai": true, "ml": true, "obj": true,
}
