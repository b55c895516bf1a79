package resolve

import (
	"iter"
	"slices"
	"strings"

	"github.com/dflineage/dflineage/lineage/digest"
	"github.com/dflineage/dflineage/lineage/googlesql"
)

// Fragment is a piece of the script's text that a column or a table's rows are made of: an item of a select
// list, a condition, the words of a join. Meaning is a hash of what it computes from the stored columns.
type Fragment struct {
	googlesql.Span
	Meaning digest.Sum
}

// digester reads digests off the graph, one table at a time.
type digester struct {
	*resolver
	hashed, depth int
	wholeText     digest.Sum

	// draws has each random call that the table's values have used so far.
	draws map[*operation]draw
	// matched marks the right side of the outer join whose condition is being hashed.
	matched *operation

	// column is the path of the current value, and drawn counts the random calls that it is the first to use.
	column string
	drawn  int
	// firstInput is where the inputs of the current value start.
	firstInput int
	cycles     int32
	fragments  []Fragment
}

// draw is where a random call is first used.
type draw struct {
	column string
	turn   int
}

// hashing is the lists that a digester needs for one table.
type hashing struct {
	terms  []term
	leaves []written
	// usedSources are the inputs of the table, and positions finds one among them.
	usedSources []usedSource
	positions   map[digest.Source]int32
	// usedInputs holds the positions of each value's inputs in turn.
	usedInputs []int32
}

func (h *hashing) resetLists() {
	const large = 1024 // clearing takes as long as the map has ever been large
	if h.positions == nil || len(h.positions) > large {
		h.positions = map[digest.Source]int32{}
	}
	clear(h.positions)
	h.leaves, h.usedSources, h.usedInputs = h.leaves[:0], h.usedSources[:0], h.usedInputs[:0]
}

// usedSource is an input, with its position among those of the value that was hashed in the given walk.
type usedSource struct {
	digest.Source
	mark
}

// written is one of the values that a column is given.
type written struct {
	*effect
	column
	path string
	// beside is the record that it is a column of.
	beside *record
	// after counts the effects so far that changed the table's rows.
	after int
}

// copyShape is the shape of the first input of a value.
var copyShape = fieldLabel.Int(0)

// addDigests hashes what the script does to each stored table, and its other statements under the name "".
func (r *resolver) addDigests() {
	d := r.digester()
	if len(r.unknownEffects) > 0 {
		r.control = nil
		anything := r.list(dynamicLabel, r.unknownEffects...)
		for _, name := range r.tablesTouched() {
			r.affect(name, dynamicLabel, googlesql.Span{}, anything, nil)
		}
	}
	for _, name := range r.changed {
		r.out.Digests = append(r.out.Digests, d.table(name, r.effects[name]))
	}
	if len(r.asides) > 0 {
		r.out.Digests = append(r.out.Digests, d.table("", []effect{{when: r.list(listLabel, r.asides...)}}))
	}
}

// tablesTouched returns the tables that the script is known to write, and the one that its action promises.
func (r *resolver) tablesTouched() []string {
	names := slices.Clone(r.changed)
	for i := range r.writes {
		names = append(names, r.writes[i].Table)
	}
	if r.script.Owner != "" {
		names = append(names, r.script.Owner)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// routineDigest hashes what a routine returns and does, once its body has been resolved.
func (r *resolver) routineDigest(name string, routine *Routine, result relation) digest.Table {
	parts := slices.Concat([]*value{result.row, result.rows}, r.asides)
	for _, table := range r.changed {
		for _, e := range r.effects[table] {
			if parts = append(parts, r.object(table), e.when); e.values != nil {
				parts = append(parts, r.recordValue(e.values))
			}
		}
	}
	return r.digester().table(name, []effect{{when: r.list(r.labelOfRoutine(routine), parts...)}})
}

// outputs returns what a procedure has left in its parameters.
func (r *resolver) outputs(routine *Routine) *value {
	var held []*value
	for _, param := range routine.Def.Params {
		if v := r.variable(param.Name.Name); v != nil && param.Mode != googlesql.InParam {
			held = append(held, r.current(v))
		}
	}
	return r.list(listLabel, held...)
}

func (r *resolver) digester() *digester {
	slices.Sort(r.exceptNames)
	r.exceptNames = slices.Compact(r.exceptNames)
	if r.script.Fragments && r.out.Fragments == nil {
		r.out.Fragments = map[Column][]Fragment{}
	}
	return &digester{resolver: r}
}

func (d *digester) table(name string, effects []effect) digest.Table {
	d.resetLists()
	clear(d.draws)
	var changes []*value
	for i := range effects {
		e := &effects[i]
		if d.undone {
			e.when = d.list(transactionLabel, append([]*value{e.when}, d.transactions...)...)
		}
		if !e.onlyUpdates {
			changes = append(changes, e.when)
		}
		d.addLeaves("", written{effect: e, beside: e.values, after: len(changes)})
	}
	t := digest.Table{Name: name, Values: make([]digest.Value, 0, len(d.leaves)+1)}
	if changes != nil {
		d.start(digest.Rows)
		rows := d.term(d.sequence(changes...))
		rows = term{shape: rows.shape.And(rows.position())}
		t.Values = append(t.Values, d.finish(name, digest.Rows, rows))
	}
	for list := range byPath(d.leaves) {
		v := d.leaf(name, list)
		if last := list[len(list)-1]; last.rest != nil {
			v.Except = d.exceptions(last.rest, last.beside.columns)
		}
		t.Values = append(t.Values, v)
	}
	d.groupInputs(&t)
	return t
}

// addLeaves adds the leaves of the columns w.beside, the presence of each record, and the unknown columns.
func (d *digester) addLeaves(prefix string, w written) {
	if w.beside == nil || strings.Count(prefix, ".") > maxNesting {
		return
	}
	for _, c := range w.beside.columns {
		switch w.column, w.path = c, prefix+c.name; {
		case c.rest != nil && !c.rest.none:
			w.path += digest.Unlisted
		case c.name == "":
			continue
		case c.value.record != nil:
			presence, inner := w, w
			presence.value, presence.path = d.presence(c.value), w.path+"."+digest.Presence
			inner.beside = c.value.record
			d.leaves = append(d.leaves, presence)
			d.addLeaves(w.path+".", inner)
			continue
		}
		d.leaves = append(d.leaves, w)
	}
}

// byPath yields what is written to each column, in the order in which they are first written.
func byPath(leaves []written) iter.Seq[[]written] {
	// One query, which is the usual case, gives a path twice only if it has several stars.
	mayRepeat := slices.ContainsFunc(leaves, func(w written) bool {
		return w.rest != nil || w.onlyUpdates || w.effect != leaves[0].effect
	})
	if !mayRepeat {
		return slices.Chunk(leaves, 1)
	}
	var groups [][]written
	positions := map[string]int{}
	for _, w := range leaves {
		key := strings.ToLower(w.path)
		at, seen := positions[key]
		if !seen {
			at, positions[key], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[at] = append(groups[at], w)
	}
	return slices.Values(groups)
}

func (d *digester) leaf(table string, list []written) digest.Value {
	first := &list[0]
	d.start(first.path)
	if len(list) == 1 && !first.onlyUpdates && first.after == 1 {
		return d.finish(table, first.path, d.term(first.value))
	}
	t := term{shape: updateLabel}
	for _, w := range list {
		t.shape = t.shape.Int(w.after)
		if t.add(d.term(d.keysOf([]column{w.column})[0])); w.onlyUpdates {
			t.add(d.term(w.when))
		}
	}
	return d.finish(table, first.path, t)
}

func (d *digester) start(column string) {
	d.walks++
	d.column, d.drawn = column, 0
	d.terms, d.firstInput, d.cycles, d.fragments = d.terms[:0], len(d.usedInputs), 0, nil
}

func (d *digester) finish(table, path string, t term) digest.Value {
	v := digest.Value{Column: path}
	if t.shape != copyShape {
		v.Digest = t.shape.Short()
	}
	if position := t.position(); position != 0 {
		v.Place = uint32(position) | 1
	}
	if len(d.usedInputs) > d.firstInput {
		v.Inputs = slices.Clip(d.usedInputs[d.firstInput:])
	}
	if d.script.Fragments {
		d.out.Fragments[Column{table, strings.ToLower(path)}] = d.fragments
	}
	return v
}

// input is the term of a stored column: its position among the inputs of the value that is being hashed.
func (d *digester) input(source digest.Source) term {
	at, known := d.positions[source]
	if !known {
		at = int32(len(d.usedSources))
		d.positions[source] = at
		d.usedSources = append(d.usedSources, usedSource{Source: source})
	}
	used := &d.usedSources[at]
	if used.walk != d.walks {
		used.mark = mark{walk: d.walks, slot: int32(len(d.usedInputs) - d.firstInput)}
		d.usedInputs = append(d.usedInputs, at)
	}
	t := term{shape: fieldLabel.Int(int(used.slot)), weight: 1, strict: source.Column != digest.Rows}
	if d.script.Fragments { // a fragment is compared on its own, with no list of inputs
		table := source.Table[strings.LastIndexByte(source.Table, '.')+1:]
		t.shape = digest.Of(table).Text(strings.ToLower(source.Column))
	}
	return t
}

// groupInputs lists the inputs by table, so that each table's name is stored once.
func (d *digester) groupInputs(t *digest.Table) {
	order := make([]int32, len(d.usedSources))
	for i := range order {
		order[i] = int32(i)
	}
	slices.SortStableFunc(order, func(a, b int32) int {
		return strings.Compare(d.usedSources[a].Table, d.usedSources[b].Table)
	})
	columns, first := make([]string, len(order)), 0
	for i, at := range order {
		source := &d.usedSources[at]
		source.slot, columns[i] = int32(i), source.Column
		if i+1 == len(order) || d.usedSources[order[i+1]].Table != source.Table {
			t.Inputs = append(t.Inputs, digest.Input{Table: source.Table, Columns: columns[first : i+1 : i+1]})
			first = i + 1
		}
	}
	moved := make([]int32, 0, len(d.usedInputs))
	for i := range t.Values {
		v, start := &t.Values[i], len(moved)
		for _, at := range v.Inputs {
			moved = append(moved, d.usedSources[at].slot)
		}
		if v.Inputs != nil {
			v.Inputs = slices.Clip(moved[start:])
		}
	}
}
