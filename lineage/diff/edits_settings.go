package diff

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/schema"
)

// settingEdits returns the changes of an action's config block, but for its descriptions.
func (c *comparison) settingEdits(was, is *lineage.Action) (edits []Edit) {
	note := func(name string, changed bool, before, after any) {
		if changed {
			edits = append(edits, Edit{
				Change: Changed, Subject: Setting, Name: is.ID, Setting: name,
				Was: fmt.Sprint(before), Is: fmt.Sprint(after),
			})
		}
	}
	list := func(name string, before, after []string) {
		note(name, !slices.EqualFunc(before, after, strings.EqualFold), listed(before), listed(after))
	}
	note("type", was.Kind != is.Kind, was.Kind, is.Kind)
	note("disabled", was.Disabled != is.Disabled, was.Disabled, is.Disabled)
	if !c.LogicCompared {
		return edits // such a snapshot holds no other setting
	}
	if reflect.DeepEqual(was.Config, is.Config) {
		return append(edits, c.policyTagEdits(is.ID)...)
	}
	a, b := configOf(was), configOf(is)
	before, after := c.keysOf(was), c.keysOf(is)
	note("partitionBy", a.PartitionBy != b.PartitionBy, before.Partition, after.Partition)
	note("updatePartitionFilter", a.MergeFilter != b.MergeFilter,
		before.UpdatePartitionFilter, after.UpdatePartitionFilter)
	list("clusterBy", a.ClusterBy, b.ClusterBy)
	list("uniqueKey", a.UniqueKey, b.UniqueKey)
	note("tags", !slices.Equal(a.Tags, b.Tags), listed(a.Tags), listed(b.Tags))
	note("onSchemaChange", a.OnSchemaChange != b.OnSchemaChange && a.OnSchemaChange != "" && b.OnSchemaChange != "",
		a.OnSchemaChange, b.OnSchemaChange)
	note("protected", a.Protected != b.Protected, a.Protected, b.Protected)
	note("requirePartitionFilter", a.RequirePartitionFilter != b.RequirePartitionFilter,
		a.RequirePartitionFilter, b.RequirePartitionFilter)
	note("partitionExpirationDays", a.PartitionExpirationDays != b.PartitionExpirationDays,
		a.PartitionExpirationDays, b.PartitionExpirationDays)
	return append(edits, c.policyTagEdits(is.ID)...)
}

func configOf(action *lineage.Action) *lineage.Config {
	if action.Config == nil {
		return &lineage.Config{}
	}
	return action.Config
}

func listed(names []string) string { return "[" + strings.Join(names, ", ") + "]" }

// keysOf returns the settings that are SQL, if they may be shown.
func (c *comparison) keysOf(action *lineage.Action) dataform.Keys {
	if !c.IncludeSQL || action.Source == nil {
		return dataform.Keys{}
	}
	return action.Source.Keys
}

func (c *comparison) policyTagEdits(table string) (edits []Edit) {
	was, is := c.before.tables[table], c.after.tables[table]
	if was == nil || is == nil || !hasPolicyTags(was.Columns) && !hasPolicyTags(is.Columns) {
		return nil
	}
	for path, field := range schema.Walk(is.Columns) {
		old := c.before.columnsOf(table).byPath[strings.ToLower(path)]
		if old != nil && !slices.Equal(policyTags(old.Field), policyTags(field)) {
			edits = append(edits, Edit{
				Change: Changed, Subject: Setting, Name: table, Setting: "bigqueryPolicyTags", Columns: []string{path},
				Was: listed(policyTags(old.Field)), Is: listed(policyTags(field)),
			})
		}
	}
	return edits
}

func hasPolicyTags(fields []schema.Field) bool {
	return slices.ContainsFunc(fields, func(f schema.Field) bool {
		return f.PolicyTags != nil || hasPolicyTags(f.Fields)
	})
}

func policyTags(field *schema.Field) []string {
	if field.PolicyTags == nil {
		return nil
	}
	return slices.Sorted(slices.Values(field.PolicyTags.Names))
}
