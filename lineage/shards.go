package lineage

import (
	"maps"
	"slices"
	"strings"

	"github.com/dflineage/dflineage/lineage/schema"
)

// A wildcard's shards are the tables that [schema.Shard.Matches] it, but for those that are built from it:
// a model such as sales_all matches the sales_* that it reads, and is no source of it.

// Shards returns, for each wildcard in the results, the shards that some action writes, sorted.
func Shards(results ...*Result) map[string][]string {
	var patterns []string
	for _, result := range results {
		for i := range result.Tables {
			if schema.IsWildcard(result.Tables[i].Name) {
				patterns = append(patterns, result.Tables[i].Name)
			}
		}
	}
	if len(patterns) == 0 {
		return nil
	}
	types, written, readers := map[string]string{}, map[string]bool{}, map[string][]string{}
	for _, result := range results {
		for i := range result.Tables {
			if t := &result.Tables[i]; t.Type != "" {
				types[t.Name] = t.Type
			}
		}
		for i := range result.Actions {
			for _, name := range result.Actions[i].Writes {
				written[name] = true
			}
		}
		for _, f := range result.TableFlows {
			readers[f.From] = append(readers[f.From], f.To)
		}
	}
	names, shards := slices.Sorted(maps.Keys(written)), map[string][]string{}
	for _, pattern := range sortedSet(patterns) {
		matches := withPrefixOf(pattern, names)
		if len(matches) == 0 {
			continue
		}
		derived := reachable(pattern, readers)
		for _, name := range matches {
			if !derived[name] && (schema.Shard{Name: name, Type: types[name]}).Matches(pattern) {
				shards[pattern] = append(shards[pattern], name)
			}
		}
	}
	return shards
}

// withPrefixOf returns the part of the sorted names that starts as the pattern does.
func withPrefixOf(pattern string, names []string) []string {
	prefix := strings.TrimSuffix(pattern, "*")
	start, _ := slices.BinarySearch(names, prefix)
	end := start
	for end < len(names) && strings.HasPrefix(names[end], prefix) {
		end++
	}
	return names[start:end]
}

// reachable returns all that one or more links lead to from start.
func reachable[T comparable](start T, links map[T][]T) map[T]bool {
	reached := map[T]bool{}
	for pending := []T{start}; len(pending) > 0; pending = pending[1:] {
		for _, next := range links[pending[0]] {
			if !reached[next] {
				reached[next], pending = true, append(pending, next)
			}
		}
	}
	return reached
}

// schemaSource returns the table whose columns name has: itself, or for a wildcard its newest shard.
func (p *project) schemaSource(name string) string {
	if !schema.IsWildcard(name) {
		return name
	}
	shard, known := p.newestShards.Load(name)
	if !known {
		shard = p.newestShard(name)
		p.newestShards.Store(name, shard)
	}
	return shard.(string)
}

// newestShard returns the wildcard itself if nothing matches it, or if the catalog knows it better.
func (p *project) newestShard(pattern string) string {
	whole := p.catalog.Tables[pattern]
	var shards []schema.Shard
	for _, name := range withPrefixOf(pattern, p.shards) {
		switch builder, stored := p.builders[name], p.catalog.Tables[name]; {
		case builder != nil && !p.isBuiltFrom(builder, pattern):
			shards = append(shards, schema.Shard{Name: name, Type: tableTypes[builder.Kind]})
		case builder == nil && stored != nil && whole == nil:
			shards = append(shards, schema.Shard{Name: name, Type: stored.Type})
		}
	}
	newest, found := schema.NewestShard(pattern, shards)
	if !found || whole != nil && !p.supersedes(newest, pattern) {
		return pattern
	}
	return newest.Name
}

// supersedes reports whether a shard that the release builds gives a wildcard its columns in place of those
// in the catalog. It does if those were its own, or if it is yet to be created.
func (p *project) supersedes(shard schema.Shard, pattern string) bool {
	stored, lookedUp := p.catalog.Tables[shard.Name]
	if stored == nil {
		return lookedUp || shard.IsDated(pattern)
	}
	return slices.EqualFunc(stored.Fields, p.catalog.Tables[pattern].Fields, func(a, b schema.Field) bool {
		return a.Name == b.Name
	})
}

// isBuiltFrom reports whether an action, or one that it depends on, reads a wildcard. It is
// asked before any SQL is resolved, so it goes by the text.
func (p *project) isBuiltFrom(builder *node, pattern string) bool {
	_, _, table := schema.SplitName(pattern)
	seen := map[*node]bool{builder: true}
	for pending := []*node{builder}; len(pending) > 0; pending = pending[1:] {
		if pending[0].mentions(table) {
			return true
		}
		for _, target := range pending[0].Source.Dependencies {
			if n := p.byID[target.String()]; n != nil && !seen[n] {
				seen[n], pending = true, append(pending, n)
			}
		}
	}
	return false
}

// mentions reports whether the text is in the action's query or operations.
func (n *node) mentions(text string) bool {
	script := &n.Source.Script
	return slices.ContainsFunc(slices.Concat(n.Source.Queries, script.Pre, script.Post, []string{script.Query}),
		func(sql string) bool { return strings.Contains(sql, text) })
}
