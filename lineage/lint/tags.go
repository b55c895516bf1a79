package lint

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/schema"
)

// arrival is a column that holds a tagged value, and the shortest way that the value gets there.
type arrival struct {
	lineage.Column
	tags []string
	// from is nil for a column that has the tag, and action is empty for a shard's step to its wildcard.
	from   *arrival
	action string
}

// tagSearch follows tagged values downstream, breadth first. It ends at a column that has a tag
// of its own, as that is a start too, and goes on past one that loses it.
type tagSearch struct {
	*project
	queue []*arrival
	seen  map[lineage.Column]bool
	// tagged holds the paths of each table's tagged columns.
	tagged map[string][]string
	// outflows holds the unmasked flows by their table and top-level column, in lower case.
	outflows  map[lineage.Column][]*lineage.ColumnFlow
	wildcards map[string][]string // by shard
}

func (p *project) checkPolicyTags() {
	s := &tagSearch{project: p, seen: map[lineage.Column]bool{}, tagged: map[string][]string{}}
	if s.start(); len(s.queue) == 0 {
		return
	}
	s.index()
	for ; len(s.queue) > 0; s.queue = s.queue[1:] {
		s.follow(s.queue[0])
	}
}

func (s *tagSearch) start() {
	for i := range s.Tables {
		t := &s.Tables[i]
		for path, f := range schema.Walk(t.Columns) {
			at := lineage.Column{Table: t.Name, Column: path}
			if f.PolicyTags != nil {
				s.tagged[t.Name] = append(s.tagged[t.Name], path)
				s.visit(&arrival{Column: at, tags: f.PolicyTags.Names})
			} else if len(t.DroppedTags) > 0 && t.DroppedTags[strings.ToLower(path)] != nil {
				dropped := &arrival{Column: at, tags: t.DroppedTags[strings.ToLower(path)], action: t.Action}
				s.visit(dropped)
				s.report(dropped)
			}
		}
	}
}

func (s *tagSearch) index() {
	s.outflows, s.wildcards = map[lineage.Column][]*lineage.ColumnFlow{}, map[string][]string{}
	for i := range s.ColumnFlows {
		if f := &s.ColumnFlows[i]; !f.Masked {
			key := topLevel(f.From)
			s.outflows[key] = append(s.outflows[key], f)
		}
	}
	for _, pattern := range slices.Sorted(maps.Keys(s.shards)) {
		for _, shard := range s.shards[pattern] {
			s.wildcards[shard] = append(s.wildcards[shard], pattern)
		}
	}
}

func topLevel(c lineage.Column) lineage.Column {
	name, _, _ := strings.Cut(c.Column, ".")
	return lineage.Column{Table: c.Table, Column: strings.ToLower(name)}
}

func (s *tagSearch) visit(a *arrival) (isNew bool) {
	key := lineage.Column{Table: a.Table, Column: strings.ToLower(a.Column.Column)}
	if s.seen[key] {
		return false
	}
	s.seen[key], s.queue = true, append(s.queue, a)
	return true
}

// maxPathDepth is the depth of BigQuery's records. It ends a cycle that nests a value deeper each time.
const maxPathDepth = 15

func (s *tagSearch) follow(from *arrival) {
	path := from.Column.Column
	for _, pattern := range s.wildcards[from.Table] {
		s.visit(&arrival{Column: lineage.Column{Table: pattern, Column: path}, tags: from.tags, from: from})
	}
	for _, f := range s.outflows[topLevel(from.Column)] {
		to := f.To
		// Where a column's shape is not known, a flow may start above or below the tagged field.
		if rest, isInside := contains(f.From.Column, path); isInside {
			if f.KeepsFields() && strings.Count(to.Column+rest, ".") < maxPathDepth {
				to.Column += rest
			}
		} else if _, isAround := contains(path, f.From.Column); !isAround {
			continue
		}
		next := &arrival{to, from.tags, from, f.Action}
		if !s.isTagged(to) && s.visit(next) && s.stores(to.Table) {
			s.report(next)
		}
	}
}

func (s *tagSearch) isTagged(c lineage.Column) bool {
	return slices.ContainsFunc(s.tagged[c.Table], func(path string) bool {
		_, ok := contains(path, c.Column)
		return ok
	})
}

// stores is false for a view of either kind, where BigQuery enforces the tags of the tables under it.
func (s *tagSearch) stores(table string) bool {
	t := s.tables[table]
	return t == nil || t.Type != "VIEW" && t.Type != "MATERIALIZED_VIEW"
}

func (s *tagSearch) report(lost *arrival) {
	f := Finding{Rule: PolicyTagLost, Action: lost.action, Table: lost.Table, Column: lost.Column.Column}
	for a := lost; a != nil; a = a.from {
		f.Path = append(f.Path, a.Column)
	}
	slices.Reverse(f.Path)

	t := cmp.Or(s.tables[lost.Table], &lineage.Table{})
	switch {
	case lost.from == nil:
		f.Message = fmt.Sprintf("%s has a policy tag in BigQuery, which the next run drops as it replaces %s",
			f.Column, short(f.Table))
	case t.Partial && !s.isBuilt(t):
		f.Message = fmt.Sprintf("%s stores the value of the tagged column %s, and no schema shows that it has a tag",
			f.Column, f.Path[0])
	default:
		f.Message = fmt.Sprintf("%s stores the value of the tagged column %s, and has no policy tag",
			f.Column, f.Path[0])
	}
	if a := s.actions[lost.Table]; a != nil && a.Kind != dataform.Declaration {
		f.Fix = tagConfig(t, f.Column, lost.tags)
	}
	s.add(f)
}

var bareKey = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// tagConfig returns the config that tags a column, and keeps its description.
func tagConfig(t *lineage.Table, column string, tags []string) string {
	config := "bigqueryPolicyTags: [" + strconv.Quote(tags[0]) + "]" // BigQuery allows one on a column
	for path, f := range schema.Walk(t.Columns) {
		if path == column && f.Description != "" && f.DescriptionFrom == "" {
			config = "description: " + strconv.Quote(f.Description) + ", " + config
		}
	}
	for _, name := range slices.Backward(strings.Split(column, ".")) {
		if !bareKey.MatchString(name) {
			name = strconv.Quote(name)
		}
		config = "columns: { " + name + ": { " + config + " } }"
	}
	return config
}
