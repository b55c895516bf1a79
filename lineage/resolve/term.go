package resolve

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dflineage/dflineage/lineage/digest"
	"github.com/dflineage/dflineage/lineage/googlesql"
)

// term is the hash of a node and of all that it is made of.
//
// shape covers the operations and inputs. place covers which side of which join each input is read from. It is
// linear in the places of the operands, so that f(x) computed on one side of a join has the place of f computed
// after the join from that side's x. level does the same for how many subqueries are around each input. weight is
// the same sum with 1 for each input, and so is 0 for a constant.
type term struct {
	shape                digest.Sum
	weight, place, level uint64
	// steps is the base of a sequence's hash to the power of its length, or 0 for a term that is no sequence.
	steps uint64
	// strict says that it is NULL where an outer join leaves its inputs out.
	strict bool
	// unfinished is set while its operands are hashed. If one leads back to it, cycle numbers it, from 1.
	unfinished bool
	cycle      int32
}

// sequenceBase makes the hash of a sequence the same however it is nested.
const sequenceBase = 0x9e3779b97f4a7c15

// What is hashed past these limits is taken as not understood.
const (
	maxTermDepth = 10_000
	maxTerms     = 5_000_000
)

// add takes in one more operand.
func (t *term) add(operand term) {
	t.shape = t.shape.And(operand.shape)
	factor := uint64(t.shape) | 1
	t.weight += factor * operand.weight
	t.place += factor * operand.place
	t.level += factor * operand.level
	t.strict = t.strict || operand.strict
}

// varyByRow makes the term no constant, whatever its operands. It varies over the rows of a stage of some query.
func (t *term) varyByRow(stage, nesting int32) {
	factor := uint64(t.shape) | 1
	t.weight += factor
	t.place += factor * uint64(stage)
	t.level += factor * uint64(nesting)
}

// position is place and level as one hash, or zero if there is nothing to tell apart.
func (t term) position() digest.Sum {
	if t.place == 0 && t.level == 0 {
		return 0
	}
	return otherLabel.And(digest.Sum(t.place)).And(digest.Sum(t.level))
}

// then appends a step, or a sequence of them, to a sequence.
func (t *term) then(next term) {
	steps := cmp.Or(next.steps, sequenceBase)
	t.shape = t.shape*digest.Sum(steps) + next.shape
	t.weight, t.place, t.level = t.weight*steps+next.weight, t.place*steps+next.place, t.level*steps+next.level
	t.steps *= steps
}

func (t term) isEmpty() bool { return t.steps == 1 }

// term hashes a node, once for each digest.
func (d *digester) term(v *value) term {
	if v.op != nil && v.op == d.matched && v.record == nil {
		return d.sideTerm(v) // not kept, as it is another term outside the join's condition
	}
	if v.walk == d.walks {
		known := &d.terms[v.slot]
		if !known.unfinished {
			return *known
		}
		if known.cycle == 0 {
			d.cycles++
			known.cycle = d.cycles
		}
		return term{shape: loopLabel.Int(int(known.cycle)), weight: 1}
	}
	if d.hashed++; d.hashed > maxTerms || d.depth > maxTermDepth {
		return d.notUnderstood()
	}
	slot := len(d.terms)
	v.mark = mark{walk: d.walks, slot: int32(slot)}
	d.terms = append(d.terms, term{unfinished: true})
	d.depth++
	t := d.newTerm(v)
	d.depth--
	if cycle := d.terms[slot].cycle; cycle != 0 {
		t.shape, t.steps = t.shape.Int(int(cycle)), 0
	}
	if d.terms[slot] = t; d.script.Fragments && v.op != nil && v.op.span != (googlesql.Span{}) {
		d.fragments = append(d.fragments, Fragment{v.op.span, t.shape})
	}
	return t
}

func (d *digester) newTerm(v *value) term {
	op := v.op
	switch {
	case v.record != nil:
		return d.recordTerm(v.record)
	case v.role == stored:
		return d.input(sourceOf(v))
	case isSequence(v) || isCondition(v):
		return d.sequenceTerm(v)
	case op.is(onSide | quoted):
		return d.sideTerm(v)
	case op.is(anyTable):
		return d.input(digest.Source{Column: v.source.Column})
	case op == nil && v.role == unknown:
		return d.notUnderstood()
	case op == nil && v.role == metadata:
		return term{shape: scanLabel, weight: 1}
	case op == nil:
		return d.choiceTerm(v)
	case op.run != nil && len(v.inputs) == len(op.run.Operands):
		return d.runTerm(op.run.Ops, v.inputs)
	case op.is(unordered):
		return d.setTerm(op.label, v.inputs)
	case op.is(pairwise) && len(v.inputs) > 1:
		return d.pairwiseTerm(op, v.inputs)
	}
	t := term{shape: op.label}
	if op.is(random) {
		t.shape = t.shape.And(d.draw(op))
	}
	for i, in := range v.inputs {
		if !op.is(onlyHidden) && (i > 0 || !op.is(ignoresFirst)) {
			t.add(d.term(in))
		}
	}
	t.strict = t.strict && op.is(strict)
	if op.hidden != nil {
		hidden := d.term(op.hidden)
		t.shape, hidden.strict = t.shape.And(listLabel), false
		t.add(hidden)
	}
	if op.is(perRow) {
		t.varyByRow(op.stage, op.nesting)
	}
	return t
}

// sourceOf returns the input that a node of role stored stands for.
func sourceOf(v *value) digest.Source {
	source := digest.Source(v.source)
	switch {
	case v.op != nil && v.op.label == scanLabel:
	case source.Column == "":
		source.Column = digest.Unlisted
	case v.op != nil && v.op.label == recordLabel:
		source.Column += "." + digest.Unlisted
	}
	return source
}

// choiceTerm hashes a node with no operation: its one input as it is, or else whichever of them applies.
func (d *digester) choiceTerm(v *value) term {
	t, count := term{shape: otherLabel.Int(int(v.role))}, 0
	var last term
	for _, in := range v.inputs {
		if operand := d.term(in); !operand.isEmpty() || len(v.inputs) > 2 || in == v.inputs[0] {
			last, count = operand, count+1
			t.add(operand)
		}
	}
	if count == 1 && v.role <= carried {
		return last
	}
	if t.strict = false; count > 0 {
		t.varyByRow(0, 0)
	}
	return t
}

func (d *digester) runTerm(ops []googlesql.Operator, operands []*value) term {
	t := d.term(operands[0])
	for i, op := range ops {
		pair := term{shape: operatorLabel.Int(int(op))}
		pair.add(t)
		pair.add(d.term(operands[i+1]))
		pair.strict = pair.strict && strictness(op) == strict
		t = pair
	}
	return t
}

func (d *digester) pairwiseTerm(op *operation, operands []*value) term {
	t := d.term(operands[0])
	for _, operand := range operands[1:] {
		pair := term{shape: op.label}
		pair.add(t)
		pair.add(d.term(operand))
		pair.varyByRow(op.stage, op.nesting)
		t, t.strict = pair, false
	}
	return t
}

// draw identifies a call such as RAND(), so that two calls differ from one that is used twice.
// It is known by the first column that uses it, if that is not the current one, and by its turn there.
func (d *digester) draw(call *operation) digest.Sum {
	first, known := d.draws[call]
	if !known {
		if d.draws == nil {
			d.draws = map[*operation]draw{}
		}
		d.drawn++
		first = draw{d.column, d.drawn}
		d.draws[call] = first
	}
	if first.column == d.column {
		return listLabel.Int(first.turn)
	}
	return digest.Of(strings.ToLower(first.column)).Int(first.turn)
}

func (d *digester) sequenceTerm(v *value) term {
	t := term{steps: 1}
	if isSequence(v) {
		for _, step := range v.inputs {
			if isSequence(step) || isStep(step) {
				t.then(d.term(step))
			}
		}
		if v.op.is(nested) {
			t.level += t.weight * uint64(v.op.nesting)
		}
		return t
	}
	if v.op != nil && v.op.hidden != nil {
		defer func(outer *operation) { d.matched = outer }(d.matched)
		d.matched = v.op.hidden.op
	}
	for _, condition := range conjuncts(nil, v.inputs...) {
		step := term{shape: filterLabel}
		if v.op != nil {
			step.shape = v.op.label
		}
		step.add(d.term(condition))
		step.strict = false
		t.then(step)
	}
	return t
}

func (d *digester) sideTerm(v *value) term {
	inner := v.op.hidden
	if inner == nil {
		inner = v.inputs[0]
	}
	t := d.term(inner)
	if v.op.is(quoted) {
		return t
	}
	if v.op.is(nested) {
		t.level += t.weight * uint64(v.op.nesting)
		return t
	}
	if v.op.is(nullable) && !t.strict && v.op != d.matched {
		missing := term{shape: onLabel}
		missing.add(t)
		missing.varyByRow(0, v.op.nesting)
		t, t.strict = missing, true
	}
	// Unlike a product, this gives another place if two joins are passed in the other order.
	factor := uint64(joinLabel.Int(int(v.op.stage))) | 1
	t.place = t.place*factor + t.weight*(factor>>1)
	return t
}

func (d *digester) recordTerm(rec *record) term {
	t := term{shape: recordLabel}
	for _, c := range rec.columns {
		if c.rest != nil && c.rest.none {
			continue
		}
		t.shape = t.shape.Text(c.name)
		if t.add(d.term(c.value)); c.rest != nil {
			for _, name := range d.exceptions(c.rest, nil) {
				t.shape = t.shape.Text(name)
			}
		}
	}
	if rec.presence != nil && rec.presence != d.alwaysPresent {
		t.add(d.term(rec.presence))
	}
	t.strict = false
	return t
}

// exceptions returns the names that some unknown columns lack, of those that the script leaves out or has beside them.
func (d *digester) exceptions(unknown *rest, beside []column) []string {
	names := slices.Clone(d.exceptNames)
	for _, c := range beside {
		if c.name != "" {
			names = append(names, strings.ToLower(c.name))
		}
	}
	d.hashed += len(names)
	names = slices.DeleteFunc(names, unknown.mayHave)
	if slices.Sort(names); len(names) == 0 {
		return nil
	}
	return slices.Compact(names)
}

// setTerm hashes keys to group by. Constants and repeats among them make no more groups.
func (d *digester) setTerm(label digest.Sum, keys []*value) term {
	keys = slices.Clone(keys)
	ranks := make(map[*value]digest.Sum, len(keys))
	for _, key := range keys {
		ranks[key] = rank(key, 0)
	}
	slices.SortStableFunc(keys, func(a, b *value) int { return cmp.Compare(ranks[a], ranks[b]) })
	t, last := term{shape: listLabel}, term{}
	for _, key := range keys {
		if operand := d.term(key); operand != last && operand.weight != 0 {
			t.add(operand)
			last = operand
		}
	}
	if t.weight == 0 {
		t.shape = label // with only constants, GROUP BY ALL makes one group of no rows, and a list of keys makes none
	}
	t.strict = false
	return t
}

// rank puts equal keys in the same order however they were listed. Any order is correct, so a rough hash will do.
func rank(v *value, depth int) digest.Sum {
	const maxDepth, maxOperands = 4, 3
	for range maxNesting {
		if v = unmarked(v); v.op != nil || len(v.inputs) != 1 {
			break
		}
		v = v.inputs[0]
	}
	sum := digest.Of(strings.ToLower(v.source.Column))
	if v.op != nil {
		sum = sum.And(v.op.label)
	}
	if v.record != nil && len(v.record.columns) > 0 && depth < maxDepth {
		return rank(v.record.columns[0].value, depth+1)
	}
	for _, in := range v.inputs[:min(len(v.inputs), maxOperands)] {
		if depth < maxDepth {
			sum = sum.And(rank(in, depth+1))
		}
	}
	return sum
}

// notUnderstood is the term of what could not be resolved. It differs after any edit of the
// script or of a routine in it, and depends on all that the action reads.
func (d *digester) notUnderstood() term {
	if d.wholeText == 0 {
		d.wholeText = otherLabel
		for _, stmt := range d.script.Stmts {
			d.wholeText = d.wholeText.And(spelling(stmt))
		}
		for _, routine := range d.entered {
			d.wholeText = d.wholeText.And(spelling(routine.Def))
		}
	}
	t := term{shape: d.wholeText}
	t.add(d.input(digest.Source{}))
	t.strict = false
	return t
}
