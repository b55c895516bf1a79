package gcp

import (
	"context"
	"strings"

	bq "google.golang.org/api/bigquery/v2"

	"github.com/dflineage/dflineage/lineage/schema"
)

func (b *BigQuery) storedRoutine(ctx context.Context, dataset datasetID, name string) (*schema.Routine, error) {
	stored, err := callBigQuery(ctx, b, func(ctx context.Context, c *bigQueryClient) (*bq.Routine, error) {
		return c.generated.Routines.Get(dataset.project, dataset.name, name).Context(ctx).Do()
	})
	if err != nil {
		return nil, err
	}
	return &schema.Routine{DDL: routineDDL(quote(name), stored)}, nil
}

// routineDDL puts together the CREATE statement that the API gives in pieces. The body
// gets lines of its own, as it may end in a comment.
func routineDDL(name string, r *bq.Routine) string {
	body := strings.TrimSpace(r.DefinitionBody)
	if body == "" || r.Language != "SQL" && r.Language != "" {
		return ""
	}
	signature := name + "(" + joinWith(r.Arguments, argumentSQL) + ")"
	switch {
	case r.ReturnTableType != nil:
		signature += " RETURNS " + tableTypeSQL(r.ReturnTableType)
	case r.ReturnType != nil:
		signature += " RETURNS " + typeSQL(r.ReturnType)
	}
	switch r.RoutineType {
	case "PROCEDURE":
		// The body may or may not be a block itself. One more around it changes nothing.
		return "CREATE PROCEDURE " + signature + "\nBEGIN\n" + strings.TrimSuffix(body, ";") + "\n;\nEND"
	case "TABLE_VALUED_FUNCTION":
		return "CREATE TABLE FUNCTION " + signature + " AS (\n" + body + "\n)"
	case "AGGREGATE_FUNCTION":
		return "CREATE AGGREGATE FUNCTION " + signature + " AS (\n" + body + "\n)"
	default:
		return "CREATE FUNCTION " + signature + " AS (\n" + body + "\n)"
	}
}

func argumentSQL(a *bq.Argument) string {
	name := quote(a.Name)
	if a.Mode == "OUT" || a.Mode == "INOUT" {
		name = a.Mode + " " + name
	}
	switch {
	case a.TableType != nil:
		return name + " " + tableTypeSQL(a.TableType)
	case a.ArgumentKind == "ANY_TABLE":
		return name + " ANY TABLE"
	case a.DataType == nil:
		return name + " ANY TYPE"
	default:
		return name + " " + typeSQL(a.DataType)
	}
}

func typeSQL(t *bq.StandardSqlDataType) string {
	switch {
	case t == nil:
		return "ANY TYPE"
	case t.ArrayElementType != nil:
		return "ARRAY<" + typeSQL(t.ArrayElementType) + ">"
	case t.RangeElementType != nil:
		return "RANGE<" + typeSQL(t.RangeElementType) + ">"
	case t.StructType != nil:
		return "STRUCT<" + joinWith(t.StructType.Fields, fieldSQL) + ">"
	default:
		return t.TypeKind
	}
}

func tableTypeSQL(t *bq.StandardSqlTableType) string {
	return "TABLE<" + joinWith(t.Columns, fieldSQL) + ">"
}

func fieldSQL(f *bq.StandardSqlField) string {
	if f.Name == "" {
		return typeSQL(f.Type)
	}
	return quote(f.Name) + " " + typeSQL(f.Type)
}

func quote(name string) string {
	return "`" + strings.NewReplacer(`\`, `\\`, "`", "\\`").Replace(name) + "`"
}

func joinWith[T any](items []T, text func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = text(item)
	}
	return strings.Join(texts, ", ")
}
