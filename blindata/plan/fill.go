package plan

import (
	"slices"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/schema"
)

// Fill is a flow between columns that we publish from our own analysis, to fill in where Blindata's parser gives
// none.
type Fill struct {
	From, To lineage.Column
	Actions  []string
	// Overlap is set if Blindata's parser may have drawn the same flow, which only a list of
	// flows can tell. It changes whenever the answer could, and so is the key to cache that under.
	Overlap Digest
	// Pending marks a flow whose statement has no verdict yet. It stays if it exists, and is not added.
	Pending bool
}

// Fills returns the flows between columns that the bucket does not surely give.
func (d *Desired) Fills(outcomes Outcomes) []*Fill {
	if !d.settings.Capabilities.ColumnLineage || d.settings.FieldFlows == BucketOnly {
		return nil
	}
	writers := map[string][]*Outcome{}
	for _, a := range d.source.Lineage.Actions {
		for _, o := range outcomes[a.ID] {
			for _, table := range o.Writes {
				if o.mayHaveFlows() {
					writers[table] = append(writers[table], o)
				}
			}
		}
	}
	var fills []*Fill
	byEnds := map[[2]lineage.Column]*Fill{}
	for _, f := range d.source.Lineage.ColumnFlows {
		covered, pending := outcomes.cover(&f)
		if covered || d.disabled(f.Action) || schema.IsPseudoColumn(f.From.Column) {
			continue
		}
		fill := byEnds[[2]lineage.Column{f.From, f.To}]
		if fill == nil {
			fill = &Fill{From: f.From, To: f.To, Pending: true}
			byEnds[[2]lineage.Column{f.From, f.To}], fills = fill, append(fills, fill)
		}
		fill.Actions, fill.Pending = append(fill.Actions, f.Action), fill.Pending && pending
		for _, o := range writers[f.To.Table] {
			if !f.Unlisted || o.Action.ID != f.Action {
				analysis := string(o.digest) + " " + string(o.Verdict)
				fill.Overlap = Hash(string(fill.Overlap), f.From.String(), f.To.String(), analysis)
			}
		}
	}
	return fills
}

// cover reports whether every statement that could draw a flow succeeded, or else
// whether those that did not are all still pending.
func (outcomes Outcomes) cover(f *lineage.ColumnFlow) (covered, pending bool) {
	if f.Unlisted {
		return false, false
	}
	for _, o := range outcomes[f.Action] {
		switch {
		case !slices.Contains(o.Writes, f.To.Table):
		case o.Verdict.IsPending():
			pending = true
		case o.Verdict.succeeded() && !o.Dynamic: // the parser never looks into EXECUTE IMMEDIATE
			covered = true
		default:
			return false, false
		}
	}
	return covered && !pending, pending
}
