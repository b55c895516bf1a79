package lineage

import (
	"maps"
	"slices"
	"strings"

	"github.com/dflineage/dflineage/lineage/dataform"
	"github.com/dflineage/dflineage/lineage/resolve"
	"github.com/dflineage/dflineage/lineage/schema"
)

// annotation is what people have said of a column.
type annotation struct {
	description string
	policyTags  *schema.PolicyTags
}

// annotateColumns gives columns the descriptions and policy tags that they have once
// the release has run: Dataform's, or else those that BigQuery holds and keeps.
func (p *project) annotateColumns(t *Table) {
	annotations := p.storedAnnotations(t)
	if n := p.byID[t.Name]; n != nil {
		for _, path := range documentedColumns(n.Source) {
			key, a := strings.ToLower(path), annotations[strings.ToLower(path)]
			if description := n.Source.ColumnDescriptions[path]; description != "" {
				a.description = description
			}
			if names := n.Source.ColumnPolicyTags[path]; len(names) > 0 {
				a.policyTags = schema.NewPolicyTags(names)
				delete(t.DroppedTags, key)
				t.Columns = withInnerField(t.Columns, path)
			}
			if annotations == nil {
				annotations = map[string]annotation{}
			}
			annotations[key] = a
			if !n.Disabled && !mayHave(p.table(t.Name), path) {
				t.Undefined = append(t.Undefined, Mention{path, configPosition(n.Source, path)})
			}
		}
	}
	if len(annotations) == 0 {
		return
	}
	t.Columns = schema.Clone(t.Columns)
	for path, f := range schema.Walk(t.Columns) {
		if a, ok := annotations[strings.ToLower(path)]; ok {
			f.Description, f.PolicyTags = a.description, a.policyTags
		}
	}
}

// storedAnnotations returns BigQuery's by path in lower case, and notes the tags that a run drops.
func (p *project) storedAnnotations(t *Table) map[string]annotation {
	stored := p.catalog.Tables[t.Name]
	if stored == nil {
		return nil
	}
	var annotations map[string]annotation
	for path, f := range schema.Walk(stored.Fields) {
		if f.Description == "" && f.PolicyTags == nil {
			continue
		}
		key, a := strings.ToLower(path), annotation{f.Description, f.PolicyTags}
		if f.PolicyTags != nil && p.isReplaced(t.Name) {
			if t.DroppedTags == nil {
				t.DroppedTags = map[string][]string{}
			}
			t.DroppedTags[key], a.policyTags = f.PolicyTags.Names, nil
		}
		if annotations == nil {
			annotations = map[string]annotation{}
		}
		annotations[key] = a
	}
	return annotations
}

// isReplaced reports whether each run makes a table anew, which takes the policy
// tags off its columns. preserveGovernanceControls keeps only other kinds of tag.
func (p *project) isReplaced(name string) bool {
	built := p.built[name]
	switch {
	case built.Table == nil || built.OnlyAltered || built.by.Disabled:
		return false
	case built.by.ID == name && built.by.Kind.IsRelation():
		return built.by.Kind == dataform.Table
	}
	// CREATE TABLE IF NOT EXISTS leaves the stored columns, with their tags.
	for _, f := range schema.Walk(built.Fields) {
		if f.PolicyTags != nil {
			return false
		}
	}
	return true
}

func documentedColumns(a *dataform.Action) []string {
	return sortedSet(slices.AppendSeq(slices.Collect(maps.Keys(a.ColumnDescriptions)), maps.Keys(a.ColumnPolicyTags)))
}

// withInnerField lists a field of a column whose shape is not known, so that its tag can follow the whole column.
func withInnerField(fields []schema.Field, path string) []schema.Field {
	name, inner, isNested := strings.Cut(path, ".")
	i := indexOfField(fields, name)
	if i < 0 || !isNested {
		return fields
	}
	fields = slices.Clone(fields)
	f := &fields[i]
	if next, _, _ := strings.Cut(inner, "."); f.Partial && indexOfField(f.Fields, next) < 0 {
		f.Fields = append(slices.Clip(f.Fields), schema.Field{Name: next, Partial: true, Inferred: true})
	}
	f.Fields = withInnerField(f.Fields, inner)
	return fields
}

func indexOfField(fields []schema.Field, name string) int {
	return slices.IndexFunc(fields, func(f schema.Field) bool { return strings.EqualFold(f.Name, name) })
}

// mayHave is false only if a table certainly has no column at that dotted path.
func mayHave(t *resolve.Table, path string) bool {
	fields, isOpen := t.Fields, t.MayHave
	for name := range strings.SplitSeq(path, ".") {
		i := indexOfField(fields, name)
		if i < 0 {
			return isOpen != nil && isOpen(name)
		}
		f := &fields[i]
		if fields, isOpen = f.Fields, nil; f.Partial || f.Type == "" {
			isOpen = resolve.AnyName
		}
	}
	return true
}

// configPosition returns the place where an action's config describes a column.
func configPosition(a *dataform.Action, path string) Position {
	position := Position{File: a.File}
	if a.SourceFile != nil {
		var keys []string
		for name := range strings.SplitSeq(path, ".") {
			keys = append(keys, "columns", name)
		}
		place, _ := a.SourceFile.ConfigKey(keys...)
		position.Line, position.Column = place.Line, place.Column
	}
	return position
}
