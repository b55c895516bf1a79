package resolve

import (
	"strings"

	"github.com/dflineage/dflineage/lineage/digest"
	"github.com/dflineage/dflineage/lineage/googlesql"
)

// operation is what a node does with its inputs, which flows do not need to know and digests do. Each node
// takes the operation of the expression that is being resolved when it is made. A name has none.
type operation struct {
	label digest.Sum
	// hidden is one more operand, which gives no flow.
	hidden *value
	// run is set for a run of binary operators, which is hashed pair by pair.
	run *googlesql.Operation
	// span is the text that a reader would call this operation. Only [Script.Fragments] needs it.
	span googlesql.Span
	// stage tells apart the rows that it is evaluated over: see [resolver.stage].
	stage int32
	// nesting counts the subqueries around it, or with the trait nested those that it moves its input into.
	nesting int32
	traits  trait
}

type trait uint32

const (
	// strict marks an operation that gives NULL if an operand is NULL.
	strict trait = 1 << iota
	// perRow marks one whose result can differ between rows that have the same operands.
	perRow
	// onlyHidden marks one whose inputs are there for flows alone.
	onlyHidden
	// ignoresFirst marks one whose first input is.
	ignoresFirst
	// unordered marks a list whose order and repeats mean nothing.
	unordered
	// conjunctive marks a step whose conditions may be split at AND.
	conjunctive
	// ordersOnly marks a step that matters only to what takes rows in order.
	ordersOnly
	// keepsOrder marks a step after which an earlier ORDER BY still holds.
	keepsOrder
	// onSide marks a column as seen from one side of a join. With nullable, that side may be missing.
	onSide
	nullable
	// quoted marks a node that is only there to give its input a span.
	quoted
	// divided marks an expression whose operands are each a fragment.
	divided
	// declared marks the value of a declared type.
	declared
	// anyTable marks a name that one of several tables has.
	anyTable
	// nested marks the columns and rows of a table as read inside a subquery.
	nested
	// random marks a call that gives another result each time that it is written.
	random
	// pairwise marks an operation on several operands that is the same as on the first two, then the third, and so on.
	pairwise
	// neverNull marks a literal other than NULL.
	neverNull
)

func (op *operation) is(traits trait) bool { return op != nil && op.traits&traits != 0 }

func (r *resolver) operation(label digest.Sum, traits trait) *operation {
	op := r.operations.Zero()
	op.label, op.traits, op.nesting = label, traits, int32(r.nesting)
	return op
}

// during gives the nodes that are made from now on the operation op. It returns the one to go back to.
func (r *resolver) during(op *operation) (outer *operation) {
	outer, r.op = r.op, op
	return outer
}

// copyAs returns a copy of v whose leaves have the operation op.
func (r *resolver) copyAs(op *operation, v *value) *value {
	defer r.during(r.during(op))
	return r.blend(copied, nil, v)
}

// list returns a node that only digests see. An operand that is nil keeps its place.
func (r *resolver) list(label digest.Sum, operands ...*value) *value {
	for _, operand := range operands {
		label = label.Flag(operand != nil)
	}
	v := r.node(computed, operands...)
	v.op = r.operation(label, 0)
	return v
}

// The labels that start those of expressions.
const (
	literalLabel digest.Sum = iota + 1
	operatorLabel
	betweenLabel
	inLabel
	intervalLabel
	caseLabel
	castLabel
	extractLabel
	callLabel
	indexLabel
	arrayLabel
	subqueryLabel
	lambdaLabel
	fieldLabel
	recordLabel
	typeLabel
	listLabel
	otherLabel
)

// operationOf returns the operation of an expression, or nil if it only passes values on.
func (r *resolver) operationOf(e googlesql.Expr) *operation {
	switch e := e.(type) {
	case *googlesql.Ident, *googlesql.Dot, *googlesql.Struct, *googlesql.Let:
		return nil
	case *googlesql.Literal:
		op := r.operation(literalLabel.Int(int(e.Kind)).Text(e.Canonical()), 0)
		if e.Kind == googlesql.IntLiteral || e.Kind == googlesql.StringLiteral {
			op.traits = neverNull
		}
		return op
	case *googlesql.Unary:
		return r.operation(operatorLabel.Int(int(e.Op)), strictness(e.Op))
	case *googlesql.Operation:
		op := r.operation(operatorLabel, 0)
		for _, each := range e.Ops {
			op.label = op.label.Int(int(each))
		}
		if op.run = e; e.Ops[0] == googlesql.OpAnd || e.Ops[0] == googlesql.OpOr {
			op.traits = divided
		}
		return op
	case *googlesql.Between:
		return r.operation(betweenLabel.Flag(e.Not), 0)
	case *googlesql.In:
		return r.operation(inLabel.Int(int(e.Op)).Flag(e.All).Flag(e.Query != nil).Flag(e.Array != nil), 0)
	case *googlesql.Interval:
		return r.operation(intervalLabel.Text(e.Unit).Text(e.To), strict)
	case *googlesql.Case:
		return r.operation(caseLabel.Flag(e.Operand != nil).Flag(e.Else != nil), divided)
	case *googlesql.Cast:
		return r.operation(castLabel.Flag(e.Safe).Flag(e.Zone != nil).And(labelOfType(e.Type)), strict)
	case *googlesql.Extract:
		return r.operation(extractLabel.Text(e.Part).Text(e.Weekday), strict)
	case *googlesql.Index:
		return r.operation(indexLabel.Int(int(max(e.Kind, googlesql.OffsetIndex))), strict)
	case *googlesql.Array:
		return r.operation(arrayLabel.And(labelOfType(e.Elem)), 0)
	case *googlesql.Subquery:
		return r.operation(subqueryLabel.Int(int(e.Kind)), 0)
	case *googlesql.Call:
		return r.operation(callLabel, 0) // [resolver.describeCall] says the rest, once it is known what is called
	}
	return r.operation(spelling(e), perRow)
}

func strictness(op googlesql.Operator) trait {
	switch op {
	case googlesql.OpAnd, googlesql.OpOr, googlesql.OpIsDistinct, googlesql.OpIsNotDistinct:
		return 0
	}
	if op >= googlesql.OpIsNull {
		return 0
	}
	return strict
}

func labelOfType(t *googlesql.Type) digest.Sum {
	switch {
	case t == nil:
		return 0
	case t.Params == nil && t.Collate == nil && t.Elem == nil && t.Fields == nil:
		return typeLabel.Text(t.Name)
	}
	return spelling(t)
}

// spelling returns a hash of all that a node says, whatever its layout, and the case of its names.
func spelling(node googlesql.Node) digest.Sum { return spellingOf(googlesql.Format(node), "") }

// spellingOf is [spelling] for text that is formatted already. It leaves out the name of one table, if one is given.
func spellingOf(sql, without string) digest.Sum {
	sum := otherLabel
	if without != "" {
		sql = strings.ReplaceAll(strings.ReplaceAll(sql, "`", ""), without, "")
	}
	for _, word := range googlesql.Words(sql) {
		sum = sum.Text(word)
	}
	return sum
}

// Spelling returns a hash of some SQL that is the same whatever its layout, and the case of its names.
func Spelling(sql string) (sum digest.Sum) {
	for _, stmt := range googlesql.Parse(sql) {
		sum = sum.And(spelling(stmt))
	}
	return sum
}

// fieldOperation returns the operation that a field has, of an open value whose operation is op.
func (r *resolver) fieldOperation(op *operation, name string) *operation {
	if op == nil || op.is(onSide|quoted) {
		return op // the inputs are other fields of the same name
	}
	field := r.operations.Zero()
	*field = *op
	field.label, field.run = op.label.And(fieldLabel).Text(strings.ToLower(name)), nil
	return field
}

// variant returns a node like one that has no inputs, such as an unknown one, for op to be applied to it.
func (r *resolver) variant(v *value, op *operation) *value {
	out := r.node(v.role)
	out.open, out.depth, out.rare = v.open, v.depth, v.rare
	out.op = r.operations.Zero()
	*out.op = *op
	out.op.hidden = v
	return out
}

// presence returns what decides whether a value is NULL, and how many elements it has if it is an array.
func (r *resolver) presence(v *value) *value {
	switch {
	case v.record != nil && v.record.presence != nil:
		return v.record.presence
	case v.record != nil && !v.array:
		if r.alwaysPresent == nil {
			r.alwaysPresent = r.list(recordLabel)
		}
		return r.alwaysPresent
	}
	return v
}

// describePresence says that the current operation looks only at the presence of its operand, not at its fields.
func (r *resolver) describePresence(operand *value) {
	if operand != nil && operand.record != nil {
		r.op.hidden, r.op.traits = r.presence(operand), r.op.traits|onlyHidden
	}
}

// blendPresence is [resolver.blend] for the presence of records.
func (r *resolver) blendPresence(role role, extra *value, choices []*value) *value {
	if r.op == nil && extra == nil && len(choices) == 1 && choices[0].record.presence == nil {
		return nil
	}
	parts := r.edges.Make(len(choices) + 1)
	for i, choice := range choices {
		parts[i] = r.presence(choice)
	}
	parts[len(choices)] = extra
	return r.node(role, parts...)
}
