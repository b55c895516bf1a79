package resolve

import (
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

	// sources are the inputs of the table, and positions finds one among them.
	sources   []usedSource
	positions map[digest.Source]int32
	// inputs holds those of each value in turn. The current one's start at firstInput.
	inputs     []int32
	firstInput int
	cycles     int32
	fragments  []Fragment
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
	d.sources, d.inputs = d.sources[:0], nil
	d.positions = d.arena.positions()
	t := digest.Table{Name: name}
	var changes []*value
	exceptions := map[string][]string{}
	var paths []string
	leaves := map[string][]written{}
	for i := range effects {
		e := &effects[i]
		if d.undone {
			e.when = d.list(transactionLabel, append([]*value{e.when}, d.transactions...)...)
		}
		if !e.onlyUpdates {
			changes = append(changes, e.when)
		}
		d.eachLeaf("", e.values, func(path string, c column, beside *record) {
			if c.rest != nil {
				exceptions[path] = d.exceptions(c.rest, beside.columns)
			}
			key := strings.ToLower(path)
			if leaves[key] == nil {
				paths = append(paths, path)
			}
			leaves[key] = append(leaves[key], written{e, c, len(changes)})
		})
	}
	t.Values = make([]digest.Value, 0, len(paths)+1)
	if changes != nil {
		d.start()
		rows := d.term(d.sequence(changes...))
		rows.shape, rows.place = rows.shape.And(digest.Sum(rows.place)), 0
		t.Values = append(t.Values, d.finish(name, digest.Rows, rows))
	}
	for _, path := range paths {
		v := d.leaf(name, path, leaves[strings.ToLower(path)])
		v.Except = exceptions[path]
		t.Values = append(t.Values, v)
	}
	d.groupInputs(&t)
	return t
}

// eachLeaf visits the leaves of written columns, the presence of each record, and the unknown columns.
func (d *digester) eachLeaf(prefix string, columns *record, visit func(path string, c column, beside *record)) {
	if columns == nil || strings.Count(prefix, ".") > maxNesting {
		return
	}
	for _, c := range columns.columns {
		switch {
		case c.rest != nil:
			if !c.rest.none {
				visit(prefix+digest.Unlisted, c, columns)
			}
		case c.name == "":
		case c.value.record != nil:
			visit(prefix+c.name+"."+digest.Presence, column{value: d.presence(c.value)}, columns)
			d.eachLeaf(prefix+c.name+".", c.value.record, visit)
		default:
			visit(prefix+c.name, c, columns)
		}
	}
}

func (d *digester) leaf(table, path string, list []written) digest.Value {
	d.start()
	if only := list[0]; len(list) == 1 && !only.onlyUpdates && only.after == 1 {
		return d.finish(table, path, d.term(only.value))
	}
	t := term{shape: updateLabel}
	for _, w := range list {
		t.shape = t.shape.Int(w.after)
		if t.add(d.term(d.keysOf([]column{w.column})[0])); w.onlyUpdates {
			t.add(d.term(w.when))
		}
	}
	return d.finish(table, path, t)
}

func (d *digester) start() {
	d.walks++
	d.terms, d.firstInput, d.cycles, d.fragments = d.terms[:0], len(d.inputs), 0, nil
}

func (d *digester) finish(table, path string, t term) digest.Value {
	v := digest.Value{Column: path}
	if t.shape != copyShape {
		v.Digest = t.shape.Short()
	}
	if t.place != 0 {
		v.Place = uint32(otherLabel.And(digest.Sum(t.place))) | 1
	}
	if len(d.inputs) > d.firstInput {
		v.Inputs = slices.Clip(d.inputs[d.firstInput:])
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
		at = int32(len(d.sources))
		d.positions[source] = at
		d.sources = append(d.sources, usedSource{Source: source})
	}
	used := &d.sources[at]
	if used.walk != d.walks {
		used.mark = mark{walk: d.walks, slot: int32(len(d.inputs) - d.firstInput)}
		d.inputs = append(d.inputs, at)
	}
	t := term{shape: fieldLabel.Int(int(used.slot)), weight: 1, strict: source.Column != digest.Rows}
	if d.script.Fragments { // a fragment is compared on its own, with no list of inputs
		t.shape = digest.Of(source.Table[strings.LastIndexByte(source.Table, '.')+1:]).Text(strings.ToLower(source.Column))
	}
	return t
}

// groupInputs lists the inputs by table, so that each table's name is stored once.
func (d *digester) groupInputs(t *digest.Table) {
	order := make([]int32, len(d.sources))
	for i := range order {
		order[i] = int32(i)
	}
	slices.SortStableFunc(order, func(a, b int32) int { return strings.Compare(d.sources[a].Table, d.sources[b].Table) })
	columns, first := make([]string, len(order)), 0
	for i, at := range order {
		source := &d.sources[at]
		source.slot, columns[i] = int32(i), source.Column
		if i+1 == len(order) || d.sources[order[i+1]].Table != source.Table {
			t.Inputs = append(t.Inputs, digest.Input{Table: source.Table, Columns: columns[first : i+1 : i+1]})
			first = i + 1
		}
	}
	moved := make([]int32, 0, len(d.inputs))
	for i := range t.Values {
		v, start := &t.Values[i], len(moved)
		for _, at := range v.Inputs {
			moved = append(moved, d.sources[at].slot)
		}
		if v.Inputs != nil {
			v.Inputs = slices.Clip(moved[start:])
		}
	}
}
