package handlers

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/segmentio/encoding/json"

	"github.com/dflineage/dflineage/internal/sink"
	"github.com/dflineage/dflineage/internal/state"
	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/schema"
)

const (
	// unreadableSampleSize is how many unreadable tables, each from another dataset, every run tries again.
	unreadableSampleSize = 3
	// rereadAfter is how long unreadable metadata stands, unless one of those tables can be read sooner.
	rereadAfter = time.Hour
)

// contentHash tells releases apart by content. It leaves out the compilation's id,
// as a schedule compiles the same commit again and again.
func contentHash(rel *sink.Release, version string) (string, error) {
	rest := *rel.Graph
	rest.Actions = nil
	parts := []any{version, rel.Compilation.Commit, rest, rel.Schemas.Routines}
	for _, action := range rel.Graph.Actions {
		parts = append(parts, action)
	}
	for _, name := range slices.Sorted(maps.Keys(rel.Schemas.Tables)) {
		parts = append(parts, name, rel.Schemas.Tables[name])
	}
	return fingerprint(parts...)
}

func fingerprint(parts ...any) (string, error) {
	hash := sha256.New()
	encoder := json.NewEncoder(hash)
	encoder.SetEscapeHTML(false)
	for _, part := range parts {
		if err := encoder.Encode(part); err != nil {
			return "", fmt.Errorf("hashing: %w", err)
		}
	}
	return hex.EncodeToString(hash.Sum(nil)[:16]), nil
}

// summarize returns what the record keeps of a release.
func summarize(rel *sink.Release, pol *policy) (state.Summary, error) {
	sample := unreadableSample(rel.Schemas)
	var reread time.Time // a compilation never changes, so its errors are no reason to read it again
	if len(sample) > 0 || slices.ContainsFunc(slices.Collect(maps.Values(rel.Schemas.Routines)), unreadableRoutine) {
		reread = pol.now.Add(rereadAfter)
	}
	content, err := contentHash(rel, pol.version)
	return state.Summary{
		Compilation: rel.Compilation, Content: content, Version: pol.version, FromFiles: pol.fromFiles,
		Incomplete: !rel.Complete() || !reread.IsZero(), HasErrors: !rel.Complete(),
		Reread: reread, Unreadable: sample,
		Counts: countLineage(rel.Lineage), Gaps: summarizeGaps(rel.Lineage.Gaps),
	}, err
}

func countLineage(result *lineage.Result) state.Counts {
	return state.Counts{
		Actions: len(result.Actions), Tables: len(result.Tables),
		TableFlows: len(result.TableFlows), ColumnFlows: len(result.ColumnFlows), RowFlows: len(result.RowFlows),
	}
}

// unreadableSample picks tables from different datasets, as access is mostly granted by dataset.
func unreadableSample(catalog *schema.Catalog) []string {
	var names []string
	for name, table := range catalog.Tables {
		if unreadableTable(table) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	names = slices.CompactFunc(names, func(a, b string) bool {
		projectA, datasetA, _ := schema.SplitName(a)
		projectB, datasetB, _ := schema.SplitName(b)
		return projectA == projectB && datasetA == datasetB
	})
	return names[:min(len(names), unreadableSampleSize)]
}
