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
}

func (s *side) columnsOf(name string) *columnSet {
	if set := s.columns[name]; set != nil {
		return set
	}
	table := cmp.Or(s.tables[name], &lineage.Table{})
	set := &columnSet{byPath: make(map[string]*column, len(table.Columns)), open: table.Partial, writers: s.writers[name]}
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
		set.byPath[key] = &column{field, path, flows[key], guessed}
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
	old, current := stated(c.before.columnFlows[t.Name]), stated(c.after.columnFlows[t.Name])
	flows := compareFlows(old, current, func(f lineage.ColumnFlow) Flow {
		return Flow{From: f.From, To: f.To, Kind: string(f.Kind)}
	})
	if t.Change == Changed && len(flows) == 0 && sameColumns(c.before.tables[t.Name], c.after.tables[t.Name]) {
		return nil
	}
	c.compared[t.Name] = t.Change == Changed
	into := groupBy(flows, func(f *Flow) string { return strings.ToLower(f.To.Column) })
	before, after := c.before.columnsOf(t.Name), c.after.columnsOf(t.Name)
	if t.Change == Removed {
		after = &columnSet{}
	}
	remains := func(key string) bool { return after.byPath[key] != nil }
	onlyBefore := slices.DeleteFunc(slices.Clone(before.order), remains)
	for _, key := range slices.Concat(onlyBefore, after.order) {
		was, is := before.byPath[key], after.byPath[key]
		change := Column{Name: cmp.Or(is, was).path, Change: Changed, Flows: into[key]}
		switch {
		case c.absent(t.Name, key, before, after):
			change.Change = Removed
		case c.absent(t.Name, key, after, before):
			change.Change = Added
		case was != nil && is != nil && was.Type != "" && is.Type != "" && was.typeName() != is.typeName():
			change.Was, change.Is = was.typeName(), is.typeName()
		case len(change.Flows) == 0:
			continue
		}
		changes = append(changes, change)
		if change.Change != Changed {
			c.noteColumn(lineage.Column{Table: t.Name, Column: change.Name}, change.Change)
		}
	}
	return changes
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
	return slices.EqualFunc(a, b, func(a, b schema.Field) bool {
		return a.Name == b.Name && a.Type == b.Type && a.Partial == b.Partial &&
			(a.Mode == schema.Repeated) == (b.Mode == schema.Repeated) &&
			sameFields(a.Fields, b.Fields)
	})
}
