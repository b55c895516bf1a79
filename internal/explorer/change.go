package explorer

import (
	"cmp"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/diff"
)

// Change is a comparison, with the words that every format of it has. They hold SQL only if the page may.
type Change struct {
	Report   *diff.Report `json:"-"`
	Headline string       `json:"headline"`
	Detail   string       `json:"detail"`
	Sections []Item       `json:"sections"`
	// Commands rebuild what changed.
	Commands []string `json:"commands"`
	// Edits words each of the report's edits.
	Edits []Item `json:"edits"`
}

// Item is a line of an outline, with those below it.
type Item struct {
	Text  Phrase `json:"text"`
	Items []Item `json:"items,omitempty"`
}

// review is a change, and what it does to each asset.
type review struct {
	*Change
	Level diff.Level `json:"level"`
	Marks records    `json:"marks"`
}

// addChange marks assets. What the change removes becomes an asset too, with no links.
func (b *builder) addChange(c *Change) {
	r := &review{c, c.Report.Level(), newRecords("asset kind edit detail")}
	b.doc.Change = r
	mark := func(asset int, kind string, edit int, detail string) {
		r.Marks.add(asset, b.texts.id(kind), edit, b.texts.id(detail))
	}
	markBreaks := func(kind string, breaks []diff.Break) {
		for _, fault := range breaks {
			if name := cmp.Or(fault.Table, fault.Action); name != "" {
				mark(b.tree.object(name), kind, none, fault.Detail)
			}
		}
	}
	markBreaks("breaks", c.Report.Breaking)
	markBreaks("may break", c.Report.Warnings)
	for _, t := range c.Report.Tables {
		if t.Change != diff.Changed {
			mark(b.tree.table(t.Name), string(t.Change), none, "")
			continue
		}
		for _, column := range t.Columns {
			if column.Change != diff.Changed {
				mark(b.tree.column(lineage.Column{Table: t.Name, Column: column.Name}), string(column.Change), none, "")
			}
		}
	}
	for i, edit := range c.Report.Edits {
		mark(b.tree.object(edit.Name), "edited", i, "")
		for _, column := range edit.Columns {
			id := b.tree.nearest(lineage.Column{Table: edit.Name, Column: column})
			if b.tree.assets[id].parent != none {
				mark(id, "edited", i, "")
			}
		}
	}
	for _, table := range c.Report.FullRefresh {
		mark(b.tree.table(table), "full refresh", none, "")
	}
	for _, a := range c.Report.Affected {
		mark(b.tree.column(lineage.Column{Table: a.Table, Column: a.Column}), "affected", a.Edit, "")
	}
}
