package lint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/dflineage/dflineage/lineage/schema"
)

func (p *project) checkDocumentedColumns() {
	for i := range p.Tables {
		t := &p.Tables[i]
		if len(t.Undefined) == 0 {
			continue
		}
		var undescribed []string
		for path, f := range schema.Walk(t.Columns) {
			if f.Description == "" || f.DescriptionFrom != "" {
				undescribed = append(undescribed, path)
			}
		}
		for _, column := range t.Undefined {
			p.add(Finding{
				Rule: UnknownDocumentedColumn, Action: t.Action, Table: t.Name, Column: column.Name,
				Position: column.Position,
				Message: fmt.Sprintf("the config documents %s, but %s has no such column%s",
					column.Name, short(t.Name), didYouMean(column.Name, undescribed)),
			})
		}
	}
}

func (p *project) checkRefs() {
	for i := range p.Actions {
		a := &p.Actions[i]
		for _, read := range a.Unawaited {
			f := Finding{Rule: MissingRef, Action: a.ID, Subject: read.Name, Position: read.Position}
			f.Message = fmt.Sprintf("it reads %s and does not wait for it, so it may run first", read.Name)
			if t := p.tables[read.Name]; t != nil && p.actions[t.Action] != nil {
				builder := p.actions[t.Action]
				name := short(builder.ID)
				if builder.CanonicalID != "" {
					name = short(builder.CanonicalID)
				}
				f.Fix = fmt.Sprintf("dependencies: [%q]", name)
				if _, isNamed := slices.BinarySearch(a.Reads, read.Name); isNamed && builder.ID == read.Name {
					f.Fix = fmt.Sprintf("${ref(%q)}", name)
				}
			}
			p.add(f)
		}
	}
}

// didYouMean returns the end of a message that names the closest candidate, if one is close.
func didYouMean(name string, candidates []string) string {
	best, limit := "", min(3, len(name)/3)+1
	for _, candidate := range candidates {
		if max(len(name)-len(candidate), len(candidate)-len(name)) >= limit {
			continue
		}
		distance := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(candidate))
		if distance < limit {
			best, limit = candidate, distance
		}
	}
	if best == "" {
		return ""
	}
	return "; did you mean " + best + "?"
}
