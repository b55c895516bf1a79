package explorer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/schema"
)

// none stands for no asset or no action.
const none = -1

// asset is a table, a column or a field of a record. A routine, and an action that builds no table, is
// an asset too, so that links can end at it.
type asset struct {
	// parent is an asset, and the others are texts.
	parent, name, typ, description, descriptionFrom int32
	// closed says that all its columns or fields are known.
	closed, pseudo, isStored, unreadable bool
}

// assetTree numbers assets in the order that they are first named, each after its parent.
type assetTree struct {
	texts  *dictionary
	assets []asset
	tables map[string]int
	// columns is keyed by the name in lower case, as two snapshots may spell one column in different cases.
	columns map[columnKey]int32
}

// columnKey is an asset and a text. Like an asset it is narrow, as a company has a million columns.
type columnKey struct{ parent, name int32 }

func narrow(n int) int32 { return int32(n) } //nolint:gosec // memory ends before the numbers do

func (t *assetTree) text(s string) int32 { return narrow(t.texts.id(s)) }

func (t *assetTree) key(parent int, name string) columnKey {
	return columnKey{narrow(parent), t.text(strings.ToLower(name))}
}

// newAssetTree makes room for the snapshots' assets at once, as growing would allocate five times as much.
func newAssetTree(snapshots []*lineage.Snapshot, texts *dictionary) assetTree {
	tables, columns := 0, 0
	for _, s := range snapshots {
		tables += len(s.Tables) + len(s.Actions)
		for i := range s.Tables {
			columns += countFields(s.Tables[i].Columns)
		}
	}
	return assetTree{texts, make([]asset, 0, tables+columns), map[string]int{}, make(map[columnKey]int32, columns)}
}

func countFields(fields []schema.Field) int {
	n := len(fields)
	for i := range fields {
		n += countFields(fields[i].Fields)
	}
	return n
}

// object returns the number of a table, a routine or an action, which it adds if it is new.
func (t *assetTree) object(name string) int {
	id, ok := t.tables[name]
	if !ok {
		id = len(t.assets)
		t.tables[name], t.assets = id, append(t.assets, asset{parent: none, name: t.text(name)})
	}
	return id
}

// table is object for what is known to be a table.
func (t *assetTree) table(name string) int {
	id := t.object(name)
	t.assets[id].isStored = true
	return id
}

// column returns the number of a column, or of the table if c names no column. It adds
// what is new, as flows name pseudo-columns that no schema lists.
func (t *assetTree) column(c lineage.Column) int {
	id := t.table(c.Table)
	if c.Column == "" {
		return id
	}
	for name := range strings.SplitSeq(c.Column, ".") {
		id = t.field(id, name)
	}
	return id
}

func (t *assetTree) field(parent int, name string) int {
	key := t.key(parent, name)
	if id, ok := t.columns[key]; ok {
		return int(id)
	}
	id := len(t.assets)
	t.columns[key] = narrow(id)
	isPseudo := t.assets[parent].parent == none && schema.IsPseudoColumn(name)
	t.assets = append(t.assets, asset{parent: key.parent, name: t.text(name), pseudo: isPseudo})
	return id
}

// nearest returns the number of a column if it is known, or else that of the record or table around it.
func (t *assetTree) nearest(c lineage.Column) int {
	id := t.object(c.Table)
	for name := range strings.SplitSeq(c.Column, ".") {
		inner, ok := t.columns[t.key(id, name)]
		if !ok {
			break
		}
		id = int(inner)
	}
	return id
}

// addTables takes first the tables that a snapshot builds, since it knows them better
// than one that only declares or reads them.
func (b *builder) addTables(snapshots []*lineage.Snapshot) {
	var built, others []*lineage.Table
	for _, s := range snapshots {
		builds := make(map[string]bool, len(s.Actions))
		for i := range s.Actions {
			builds[s.Actions[i].ID] = len(s.Actions[i].Writes) > 0
		}
		for i := range s.Tables {
			if t := &s.Tables[i]; builds[t.Action] {
				built = append(built, t)
			} else {
				others = append(others, t)
			}
		}
	}
	for _, t := range slices.Concat(built, others) {
		_, isKnown := b.tree.tables[t.Name]
		id := b.tree.table(t.Name)
		a := &b.tree.assets[id]
		a.unreadable = t.Unreadable && (a.unreadable || !isKnown)
		b.describe(id, &schema.Field{Type: t.Type, Description: t.Description, Fields: t.Columns, Partial: t.Partial})
		if t.Location != "" && !isKnown {
			b.doc.Locations.add(id, b.texts.id(t.Location))
		}
	}
}

// describe fills in an asset and adds its fields. What an earlier call said of them stands.
func (b *builder) describe(id int, f *schema.Field) {
	a := &b.tree.assets[id]
	a.typ, a.closed = cmp.Or(a.typ, b.tree.text(typeName(f))), a.closed || !f.Partial
	if a.description == 0 {
		a.description, a.descriptionFrom = b.tree.text(f.Description), b.tree.text(f.DescriptionFrom)
	}
	if f.PolicyTags != nil {
		for _, tag := range f.PolicyTags.Names {
			b.doc.Tags.add(id, b.texts.id(tag))
		}
	}
	for i := range f.Fields {
		b.describe(b.tree.field(id, f.Fields[i].Name), &f.Fields[i])
	}
}

func typeName(f *schema.Field) string {
	switch {
	case f.Mode != schema.Repeated:
		return f.Type
	case f.Type == "":
		return "ARRAY"
	}
	return "ARRAY<" + f.Type + ">"
}

// addAssets comes last, as all else may name new ones.
func (b *builder) addAssets() {
	for id, a := range b.tree.assets {
		flags := bits(!a.closed, a.pseudo, a.parent == none && !a.isStored, a.unreadable)
		b.doc.Assets.add(int(a.parent), int(a.name), int(a.typ), int(a.description), flags)
		if a.descriptionFrom != 0 {
			b.doc.Inherited.add(id, int(a.descriptionFrom))
		}
	}
}
