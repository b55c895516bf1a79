package diff

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/schema"
)

// columnSet is the columns and nested fields of one table, keyed by path in lower case.
type columnSet struct {
	order  []string
	byPath map[string]*column
	// open says that the table may have more.
	open    bool
	writers []*writer
}

type column struct {
	*schema.Field
	path  string
	flows []lineage.ColumnFlow
	// guessed marks one that is listed only because some SQL names it, in a table with no known schema.
	guessed bool
	// change is set on the side that has a column which the other lacks.
	change Change
}

func (s *side) columnsOf(name string) *columnSet {
	if set := s.columns[name]; set != nil {
		return set
	}
	table := cmp.Or(s.tables[name], &lineage.Table{})
	set := &columnSet{
		byPath: make(map[string]*column, len(table.Columns)), open: table.Partial, writers: s.writers[name],
	}
	flows := groupBy(stated(s.columnFlows[name]), func(f *lineage.ColumnFlow) string {
		return strings.ToLower(f.To.Column)
	})
	for path, field := range schema.Walk(table.Columns) {
		if field.Inferred {
			continue
		}
		key := strings.ToLower(path)
		guessed := field.Partial && len(flows[key]) == 0 && set.mayHide(key)
		set.order = append(set.order, key)
		set.byPath[key] = &column{Field: field, path: path, flows: flows[key], guessed: guessed}
	}
	s.columns[name] = set
	return set
}

// stated leaves out the inferred flows. A reader that names a removed column would otherwise vouch for it.
func stated(flows []lineage.ColumnFlow) []lineage.ColumnFlow {
	isInferred := func(f lineage.ColumnFlow) bool { return f.Inferred }
	if !slices.ContainsFunc(flows, isInferred) {
		return flows
	}
	return slices.DeleteFunc(slices.Clone(flows), isInferred)
}

// mayHide reports whether the table could have a column that it does not list.
func (set *columnSet) mayHide(key string) bool {
	for dot := strings.LastIndexByte(key, '.'); dot > 0; dot = strings.LastIndexByte(key[:dot], '.') {
		if record := set.byPath[key[:dot]]; record != nil {
			return record.Partial
		}
	}
	return set.open
}

// certain returns a column that is known to exist, or nil.
func (set *columnSet) certain(key string) *column {
	if c := set.byPath[key]; c != nil && !c.guessed {
		return c
	}
	return nil
}

func (c *column) typeName() string {
	if c.Mode == schema.Repeated && c.Type != "" {
		return "ARRAY<" + c.Type + ">"
	}
	return c.Type
}

func (c *comparison) compareColumns(t *Table) (changes []Column) {
	if t.Change == Changed && sameColumns(c.before.tables[t.Name], c.after.tables[t.Name]) &&
		slices.Equal(stated(c.before.columnFlows[t.Name]), stated(c.after.columnFlows[t.Name])) {
		return nil
	}
	c.compared[t.Name] = t.Change == Changed
	before, after := c.before.columnsOf(t.Name), c.after.columnsOf(t.Name)
	if t.Change == Removed {
		after = &columnSet{}
	}
	compare := func(key string, was, is *column) {
		listed := cmp.Or(is, was)
		change := Column{Name: listed.path, Change: Changed}
		change.Flows = compareFlows(was.inflows(), is.inflows(), func(f lineage.ColumnFlow) Flow {
			return Flow{From: f.From, To: f.To, Kind: string(f.Kind)}
		})
		switch {
		case c.absent(t.Name, key, before, after):
			change.Change, was.change = Removed, Removed
		case c.absent(t.Name, key, after, before):
			change.Change, is.change = Added, Added
		case was != nil && is != nil && was.Type != "" && is.Type != "" && was.typeName() != is.typeName():
			change.Was, change.Is = was.typeName(), is.typeName()
		case len(change.Flows) == 0:
			return
		}
		changes = append(changes, change)
	}
	for _, key := range before.order {
		if after.byPath[key] == nil {
			compare(key, before.byPath[key], nil)
		}
	}
	for _, key := range after.order {
		compare(key, before.byPath[key], after.byPath[key])
	}
	return changes
}

// changeOf returns whether a column was added or removed, or "".
func (c *comparison) changeOf(named lineage.Column) Change {
	key := strings.ToLower(named.Column)
	for _, s := range [...]*side{c.before, c.after} {
		if set := s.columns[named.Table]; set != nil && set.byPath[key] != nil && set.byPath[key].change != "" {
			return set.byPath[key].change
		}
	}
	return ""
}

func (c *column) inflows() []lineage.ColumnFlow {
	if c == nil {
		return nil
	}
	return c.flows
}

// absent reports whether a column that one side lists is known not to be on the other.
func (c *comparison) absent(table, key string, from, to *columnSet) bool {
	listed := from.byPath[key]
	if listed == nil || to.certain(key) != nil {
		return false
	}
	if !to.mayHide(key) {
		return true
	}
	if slices.ContainsFunc(from.writers, func(w *writer) bool { return w.first.replaces(key) }) {
		return slices.ContainsFunc(to.writers, func(w *writer) bool { return w.first.replaces(key) })
	}
	// Both sides take unknown columns from the same tables. None of those can have this name,
	// or the table would have had it twice, unless it was read from one of them.
	return !listed.guessed && from.mayHide(key) && c.sameUnknownInputs(table) && !c.namedInOpenInput(table, key)
}

func (s *side) isOpen(table string) bool { return s.tables[table] != nil && s.tables[table].Partial }

// openInputs returns the tables with no known schema that flow into a table.
func (s *side) openInputs(table string) (names []string) {
	for _, f := range s.tableFlows[table] {
		if s.isOpen(f.From) {
			names = append(names, f.From)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (c *comparison) sameUnknownInputs(table string) bool {
	inputs := c.before.openInputs(table)
	return len(inputs) > 0 && slices.Equal(inputs, c.after.openInputs(table))
}

// namedInOpenInput reports whether a star could supply a column: on either side, a table with no
// known schema that flows into this one is taken to have a column of that name.
func (c *comparison) namedInOpenInput(table, key string) bool {
	return slices.ContainsFunc(c.after.openInputs(table), func(input string) bool {
		before, after := c.before.columnsOf(input), c.after.columnsOf(input)
		if was, is := before.certain(key), after.certain(key); was != nil || is != nil {
			return was != nil && is != nil
		}
		return before.byPath[key] != nil || after.byPath[key] != nil
	})
}

func sameColumns(a, b *lineage.Table) bool {
	return a.Partial == b.Partial && sameFields(a.Columns, b.Columns)
}

func sameFields(a, b []schema.Field) bool {
	if len(a) > 0 && len(a) == len(b) && &a[0] == &b[0] { // as they are where a cache spared the second analysis
		return true
	}
	return slices.EqualFunc(a, b, func(a, b schema.Field) bool {
		return a.Name == b.Name && a.Type == b.Type && a.Partial == b.Partial &&
			(a.Mode == schema.Repeated) == (b.Mode == schema.Repeated) &&
			sameFields(a.Fields, b.Fields)
	})
}
