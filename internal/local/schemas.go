package local

import (
	"context"
	"fmt"

	"github.com/dflineage/dflineage/internal/errclass"
	"github.com/dflineage/dflineage/lineage/schema"
)

// Schemas is a [handlers.Metadata] that knows only the tables in the catalog it returns.
type Schemas func() (*schema.Catalog, error)

// Known returns the Schemas of a catalog that is already in memory.
func Known(catalog *schema.Catalog) Schemas {
	return func() (*schema.Catalog, error) { return catalog, nil }
}

// Fill adds the tables that are asked for, and the shards of those that are wildcards.
func (read Schemas) Fill(_ context.Context, catalog *schema.Catalog, tables, routines []string) error {
	known, err := read()
	if err != nil {
		return fmt.Errorf("%w: %w", errclass.ErrInvalid, err)
	}
	for _, name := range tables {
		catalog.Tables[name] = known.Tables[name]
		if !schema.IsWildcard(name) {
			continue
		}
		for shard, table := range known.Tables {
			if (schema.Shard{Name: shard}).Matches(name) {
				catalog.Tables[shard] = table
			}
		}
	}
	for _, name := range routines {
		catalog.Routines[name] = nil
	}
	return nil
}
