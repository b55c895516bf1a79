package lineage

import (
	"slices"
	"strings"

	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/digest"
	"github.com/dflineage/dflineage/lineage/resolve"
)

// Config is the settings of an action's config block that bear on what it builds. Those that are SQL are hashed.
type Config struct {
	// Tags are sorted.
	Tags        []string   `json:"tags,omitempty"`
	PartitionBy digest.Sum `json:"partitionBy,omitempty"`
	ClusterBy   []string   `json:"clusterBy,omitempty"`

	RequirePartitionFilter  bool `json:"requirePartitionFilter,omitempty"`
	PartitionExpirationDays int  `json:"partitionExpirationDays,omitempty"`

	// The rest are only set for an incremental table. UniqueKey is sorted.
	UniqueKey []string `json:"uniqueKey,omitempty"`
	// MergeFilter covers which stored rows a run may replace, besides their key.
	MergeFilter digest.Sum `json:"mergeFilter,omitempty"`
	// OnSchemaChange is empty where it is not known.
	OnSchemaChange dataform.SchemaChangeMode `json:"onSchemaChange,omitempty"`
	Protected      bool                      `json:"protected,omitempty"`
}

// configOf returns nil for an action that has none of the settings.
func configOf(a *dataform.Action) *Config {
	c := Config{
		Tags: sortedSet(slices.Clone(a.Tags)), PartitionBy: expressionDigest(a.Keys.Partition),
		ClusterBy:              columnNames(a.Keys.Cluster),
		RequirePartitionFilter: a.RequirePartitionFilter, PartitionExpirationDays: a.PartitionExpirationDays,
	}
	if a.Kind == dataform.IncrementalTable {
		c.UniqueKey, c.OnSchemaChange, c.Protected = sortedSet(columnNames(a.Keys.Unique)), a.OnSchemaChange, a.Protected
		c.MergeFilter = expressionDigest(mergeConditions(a)...)
		if a.InsertOverwrite {
			c.MergeFilter = c.MergeFilter.And(c.PartitionBy).Short()
		}
	} else if c.Tags == nil && c.PartitionBy == 0 && c.ClusterBy == nil {
		return nil
	}
	return &c
}

func mergeConditions(a *dataform.Action) []string {
	return append([]string{a.Keys.UpdatePartitionFilter}, a.Keys.Predicates...)
}

func expressionDigest(expressions ...string) (sum digest.Sum) {
	for _, sql := range expressions {
		if hasText(sql) {
			sum = sum.And(resolve.Spelling("SELECT " + sql)).Short()
		}
	}
	return sum
}

func columnNames(keys []string) (names []string) {
	for _, key := range keys {
		names = append(names, strings.ToLower(strings.Trim(key, "` ")))
	}
	return names
}
