package local

import (
	"context"
	"fmt"
	"maps"

	"github.com/dflineage/dflineage/internal/errclass"
	"github.com/dflineage/dflineage/lineage/schema"
)

// Schemas is a [handlers.Metadata] that knows only the tables in the catalog it returns.
type Schemas func() (*schema.Catalog, error)

// Known returns the Schemas of a catalog that is already in memory.
func Known(catalog *schema.Catalog) Schemas {
	return func() (*schema.Catalog, error) { return catalog, nil }
}

// Fill adds every table, asked for or not, so that analysis finds a wildcard's shards.
func (read Schemas) Fill(_ context.Context, catalog *schema.Catalog, tables, routines []string) error {
	known, err := read()
	if err != nil {
		return fmt.Errorf("%w: %w", errclass.ErrInvalid, err)
	}
	for _, name := range tables {
		catalog.Tables[name] = nil
	}
	for _, name := range routines {
		catalog.Routines[name] = nil
	}
	maps.Copy(catalog.Tables, known.Tables)
	return nil
}
