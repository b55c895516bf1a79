package lineage

import (
	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/schema"
)

// AnalyzeFetching is [Analyze] for a catalog that is filled on demand. It calls fetch with
// the names in [Result.Lacking] and analyzes again until there are none, since a routine's
// body may name more. fetch must give each name a key in the catalog, or return an error.
func AnalyzeFetching(
	graph *dataform.Graph, catalog *schema.Catalog, fetch func(tables, routines []string) error,
) (*Result, error) {
	for {
		result := Analyze(graph, catalog)
		lacking := result.Lacking
		if len(lacking.Tables)+len(lacking.Routines) == 0 {
			return result, nil
		}
		if err := fetch(lacking.Tables, lacking.Routines); err != nil {
			return nil, err
		}
	}
}
