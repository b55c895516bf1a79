package snapshot

import (
	"maps"
	"slices"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/schema"
)

// RestoreSchemas finds the tables of a result that had a schema in the previous snapshot and
// have none in the catalog. It puts each back as it last was, marked unreadable, and returns
// how many there are. The release is then to be analyzed again.
//
// A table that an action builds may simply have been dropped, and its SQL still tells its
// columns. Its schema counts as lost only if the catalog has none at all.
func RestoreSchemas(catalog *schema.Catalog, previous *lineage.Snapshot, result *lineage.Result) (restored int) {
	wasBuilt, isBuilt := builtTables(&previous.Result), builtTables(result)
	catalogIsEmpty := !slices.ContainsFunc(slices.Collect(maps.Values(catalog.Tables)), hasFields)
	needsSchema := map[string]bool{}
	for _, table := range result.Tables {
		needsSchema[table.Name] = table.Partial && !isBuilt[table.Name] || catalogIsEmpty && isBuilt[table.Name]
	}
	for _, table := range previous.Tables {
		_, wasStored := slices.BinarySearch(previous.StoredTables, table.Name)
		hadSchema := !table.Partial && len(table.Columns) > 0 && (wasStored || !wasBuilt[table.Name])
		if hadSchema && needsSchema[table.Name] && !hasFields(catalog.Tables[table.Name]) {
			catalog.Tables[table.Name] = &schema.Table{
				Type: table.Type, Location: table.Location, Description: table.Description,
				Fields: withoutInherited(table.Columns), Unreadable: true,
			}
			restored++
		}
	}
	return restored
}

// withoutInherited leaves out the descriptions that analysis took from other tables, and will again.
func withoutInherited(fields []schema.Field) []schema.Field {
	fields = slices.Clone(fields)
	for i := range fields {
		if fields[i].DescriptionFrom != "" {
			fields[i].Description, fields[i].DescriptionFrom = "", ""
		}
		fields[i].Fields = withoutInherited(fields[i].Fields)
	}
	return fields
}

// storedTables returns the sorted names of the built tables that the catalog has a schema for.
func storedTables(result *lineage.Result, catalog *schema.Catalog) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(builtTables(result))), func(name string) bool {
		return !hasFields(catalog.Tables[name])
	})
}

// builtTables returns the tables whose columns come from an action's SQL.
func builtTables(result *lineage.Result) map[string]bool {
	builds := map[string]bool{}
	for _, action := range result.Actions {
		builds[action.ID] = action.Kind != dataform.Declaration
	}
	built := map[string]bool{}
	for _, table := range result.Tables {
		if builds[table.Action] {
			built[table.Name] = true
		}
	}
	return built
}

func hasFields(table *schema.Table) bool { return table != nil && len(table.Fields) > 0 }
