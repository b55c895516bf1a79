package resolve

import (
	"slices"
	"strings"

	"github.com/dflineage/dflineage/lineage/digest"
	"github.com/dflineage/dflineage/lineage/googlesql"
)

// effect is what a statement, or one clause of a MERGE, does to a stored table.
type effect struct {
	// when is which rows it adds, removes or updates, and under which conditions it runs at all.
	when *value
	// values is what it puts in the columns, or nil.
	values *record
	// onlyUpdates says that the table keeps its rows.
	onlyUpdates bool
}

// history is what the statements of a script have done so far, in the detail that digests need.
type history struct {
	effects map[string][]effect
	// changed lists the keys of effects in order.
	changed []string
	// control is the conditions under which the current statement runs, or nil.
	control *value
	// jumps counts the statements after which those that follow may not run.
	jumps int
	// asides are the statements that are not known to change a table. Those in unknownEffects may change any.
	asides, unknownEffects []*value
	// transactions has each BEGIN, COMMIT and ROLLBACK, and undone says that there is a ROLLBACK.
	transactions []*value
	undone       bool
	// exceptNames are the names that a star has been told to leave out.
	exceptNames   []string
	routineLabels map[*Routine]digest.Sum
	entered       []*Routine
}

// The labels that start those of statements.
const (
	createLabel digest.Sum = iota + 200
	insertLabel
	updateLabel
	deleteLabel
	alterLabel
	branchLabel
	loopLabel
	handlerLabel
	jumpLabel
	settingLabel
	assignLabel
	transactionLabel
	dynamicLabel
)

func (r *resolver) affect(table string, label digest.Sum, span googlesql.Span, steps *value, values *record) {
	if r.effects == nil {
		r.effects = map[string][]effect{}
	}
	earlier := r.effects[table]
	if earlier == nil {
		r.changed = append(r.changed, table)
	}
	when := r.step(label.Int(len(earlier)), span, r.control, steps)
	r.effects[table] = append(earlier, effect{when, values, label == updateLabel})
}

// affectTarget is [resolver.affect] for the target of DML. It returns the step that a temporary table keeps instead.
func (r *resolver) affectTarget(t target, label digest.Sum, span googlesql.Span, steps *value, values *record) *value {
	if t.stored != nil {
		r.affect(t.stored.Name, label, span, steps, values)
		return steps
	}
	return r.step(label, span, r.control, steps)
}

// firstWord returns the span of a statement's keyword, to stand for the statement among fragments.
func (r *resolver) firstWord(node googlesql.Node) googlesql.Span {
	span := node.Extent()
	if length := strings.IndexAny(r.text[span.Start:span.End], " \t\r\n("); length > 0 {
		span.End = span.Start + googlesql.Pos(length)
	}
	return span
}

// mergeClause returns the step of the last of some clauses, each of which has a condition or nil.
func (r *resolver) mergeClause(
	t target, joined *value, clauses []googlesql.MergeClause, conditions []*value, set []column,
) *value {
	clause := clauses[len(clauses)-1]
	tried := []*value{joined}
	for i := range clauses {
		if clauses[i].Match == clause.Match { // a row goes to the first clause that takes it
			tried = append(tried, conditions[i])
		}
	}
	label, values := deleteLabel, r.newRecord(len(set))
	if values.add(set...); clause.Insert {
		label = insertLabel
	} else if len(clause.Set) > 0 {
		label = updateLabel
	}
	steps := r.step(joinLabel.Int(int(clause.Match)), googlesql.Span{}, r.list(listLabel, tried...))
	for _, c := range set {
		if t.temporary != nil {
			steps.op.label = steps.op.label.Text(strings.ToLower(c.name))
		}
	}
	return r.affectTarget(t, label, r.firstWord(&clause), steps, values)
}

// assigned returns the operation of a value that is stored for later statements. It is nil if that always happens.
func (r *resolver) assigned(when *value) *operation {
	if when == nil {
		return nil
	}
	op := r.operation(assignLabel, perRow)
	op.hidden = when
	return op
}

// decide adds to the conditions under which the statements that follow run.
func (r *resolver) decide(label digest.Sum, conditions ...*value) {
	r.control = r.list(label, append([]*value{r.control}, conditions...)...)
}

// arms are the bodies of a branch, a loop or a block with a handler.
type arms struct {
	*resolver
	before      *value
	jumpsBefore int
	ends        []*value
}

func (r *resolver) startArms() *arms {
	return &arms{resolver: r, before: r.control, jumpsBefore: r.jumps}
}

// next starts a body that runs under the given conditions.
func (a *arms) next(label digest.Sum, conditions ...*value) {
	a.ends, a.control = append(a.ends, a.control), a.before
	a.decide(label, conditions...)
}

// end follows the last body. What comes next depends on their conditions only if a jump can keep it from running.
func (a *arms) end() {
	a.ends, a.control = append(a.ends, a.control), a.before
	if a.jumps > a.jumpsBefore {
		a.control = a.list(branchLabel, a.ends...)
	}
}

func (r *resolver) describeJump(stmt *googlesql.Jump, message *value) {
	depth := 0 // which loop or block it leaves, by position, as labels are mere names
	for e := r.exits; e != nil && stmt.Label != "" && !sameName(e.label, stmt.Label); e = e.next {
		depth++
	}
	if stmt.Kind == googlesql.Raise {
		r.aside(stmt, "", message)
	}
	r.mayStop(jumpLabel.Int(int(stmt.Kind)).Int(depth))
}

func (r *resolver) describeDrop(stmt *googlesql.DropTable) {
	if name := r.qualify(stmt.Name); name != "" {
		r.affect(name, deleteLabel, stmt.Span, nil, nil)
	}
}

// mayStop notes a statement that can keep later ones from running.
func (r *resolver) mayStop(label digest.Sum, conditions ...*value) {
	r.jumps++
	r.decide(label, conditions...)
}

// aside notes a statement that changes no table, of which text is all that is not in operands.
func (r *resolver) aside(stmt googlesql.Node, text string, operands ...*value) *value {
	label := spellingOf(text, r.script.Owner) // whose name differs between environments
	v := r.step(label, stmt.Extent(), r.list(listLabel, append([]*value{r.control}, operands...)...))
	r.asides = append(r.asides, v)
	return v
}

// opaquely notes a statement that may read and change anything.
func (r *resolver) opaquely(stmt googlesql.Node, text string, operands ...*value) {
	r.unknownEffects = append(r.unknownEffects, r.aside(stmt, text, append(operands, r.object(""))...))
}

// describeQuery notes a query whose rows go to no table.
func (r *resolver) describeQuery(stmt *googlesql.QueryStmt, rel relation) {
	switch stmt.Use {
	case googlesql.ModelQuery, googlesql.ModelInputs:
		r.unknownEffects = append(r.unknownEffects, r.aside(stmt, string(stmt.Head), rel.row, rel.rows))
	case googlesql.AssertQuery:
		r.mayStop(assertLabel, r.aside(stmt, "", r.keysOfRow(rel.row)...))
	default:
		if r.parameters == nil { // or else it is what EXECUTE IMMEDIATE reads INTO variables
			r.aside(stmt, string(stmt.Head), rel.row, rel.rows, r.orderOf(rel.rows))
		}
	}
}

// describeCreate notes the clauses of CREATE TABLE. It returns the steps, with those that decide the table's data.
func (r *resolver) describeCreate(stmt *googlesql.CreateTable, steps *value) *value {
	head := *stmt
	head.Name, head.Query, head.Copy, head.Like = googlesql.Path{{Name: "t"}}, nil, nil, nil
	text := googlesql.Format(&head)
	if !stmt.Temp {
		r.aside(stmt, text).op.span = r.firstWord(stmt)
	}
	label := createLabel.Flag(stmt.IfNotExists).Flag(stmt.Like != nil)
	switch {
	case stmt.Kind == "EXTERNAL" || stmt.Collate != nil || hasDataOptions(text):
		label = label.And(spellingOf(text, ""))
	case !stmt.IfNotExists && stmt.Like == nil && stmt.AsOf == nil:
		return steps // a temporary table is then no different from a CTE
	}
	return r.step(label, r.firstWord(stmt), r.expr(stmt.AsOf, nil), steps)
}

// hasDataOptions reports whether the text of DDL may decide what a table holds, besides which columns it has.
func hasDataOptions(text string) bool {
	text = strings.ToUpper(text)
	return slices.ContainsFunc([]string{
		"DEFAULT", "NOT NULL", "SET DATA TYPE", "ROW ACCESS POLIC",
		"PARTITION_EXPIRATION_DAYS", "ROUNDING_MODE", "URIS",
	}, func(word string) bool { return strings.Contains(text, word) })
}

func (r *resolver) describeAlter(stmt *googlesql.AlterTable) {
	v, t := r.aside(stmt, string(stmt.Tokens)), r.target(stmt.Name)
	switch names := slices.Concat(stmt.Drop, stmt.New); {
	case t.stored == nil:
	case stmt.RenameTo != nil || hasDataOptions(string(stmt.Tokens)):
		r.affect(t.stored.Name, alterLabel, googlesql.Span{}, v, nil)
	case len(names) > 0:
		values, anyColumn := r.newRecord(len(names)), r.list(alterLabel, t.row)
		for _, name := range names {
			values.add(column{name: name.Name, value: anyColumn})
		}
		r.affect(t.stored.Name, updateLabel, googlesql.Span{}, v, values)
	}
}

func (r *resolver) describeTransaction(stmt *googlesql.Transaction) {
	writes := 0
	for _, effects := range r.effects {
		writes += len(effects)
	}
	r.spend(len(r.effects))
	r.undone = r.undone || stmt.Kind == googlesql.Rollback
	r.transactions = append(r.transactions, r.list(transactionLabel.Int(writes), r.aside(stmt, googlesql.Format(stmt))))
}

func (r *resolver) noteExcluded(names ...googlesql.Ident) {
	for _, name := range names {
		r.exceptNames = append(r.exceptNames, strings.ToLower(name.Name))
	}
}
