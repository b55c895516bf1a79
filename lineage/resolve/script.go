package resolve

import (
	"github.com/dflineage/dflineage/lineage/googlesql"
	"github.com/dflineage/dflineage/lineage/types"
)

// exit is a loop, a block or a procedure that a jump can leave.
type exit struct {
	label  string
	isLoop bool
	next   *exit
	// after and again are the states that leave it, and that start its next round.
	after, again state
	// start holds the nodes that a loop's rounds start from.
	start state
}

// eachStatement visits statements and those inside them, but for the bodies of routines.
func eachStatement(list []googlesql.Stmt, visit func(googlesql.Stmt)) {
	for _, stmt := range list {
		visit(stmt)
		switch stmt := stmt.(type) {
		case *googlesql.Block:
			eachStatement(stmt.Body, visit)
			eachStatement(stmt.Handler, visit)
		case *googlesql.Branch:
			for _, body := range stmt.Then {
				eachStatement(body, visit)
			}
			eachStatement(stmt.Else, visit)
		case *googlesql.Loop:
			eachStatement(stmt.Body, visit)
		}
	}
}

func (r *resolver) stmts(list []googlesql.Stmt) {
	outer := r.body
	r.bodies++
	r.body = r.bodies
	for _, stmt := range list {
		r.statement, r.reads = r.place(stmt.Extent().Start), nil
		if r.spend(1); r.hasAlternatives {
			r.stmtEveryWay(stmt)
		} else {
			r.stmt(stmt)
		}
	}
	r.body = outer
}

// maybe resolves statements that need not run.
func (r *resolver) maybe(list []googlesql.Stmt) {
	outer := r.branchStart
	r.branchStart = len(r.writes)
	r.branchDepth++
	r.stmts(list)
	r.branchDepth--
	r.branchStart = outer
}

func (r *resolver) stmt(stmt googlesql.Stmt) {
	first := len(r.visits)
	r.perform(stmt)
	r.checkStmt(stmt, r.operandsSince(first))
	r.visits = r.visits[:first]
}

func (r *resolver) perform(stmt googlesql.Stmt) {
	switch stmt := stmt.(type) {
	case *googlesql.QueryStmt:
		r.lastQuery = r.query(stmt.Query, nil)
		if t := r.output(stmt.Span); t != nil {
			r.create(t, "", r.lastQuery, r.script.Output.Append)
			if r.script.Output.HasKeys && !r.script.Output.Append {
				r.checkUnordered(stmt.Query)
			}
		} else {
			r.use(r.lastQuery.row)
			r.describeQuery(stmt, r.lastQuery)
		}
	case *googlesql.CreateTable:
		r.createTable(stmt)
	case *googlesql.CreateRoutine:
		r.createRoutine(stmt)
	case *googlesql.Load:
		r.load(stmt)
	case *googlesql.AlterTable:
		r.describeAlter(stmt)
		r.alterTable(stmt)
	case *googlesql.DropTable:
		r.describeDrop(stmt)
		r.dropTable(stmt.Name)
	case *googlesql.Insert:
		r.insert(stmt)
	case *googlesql.Update:
		r.update(stmt)
	case *googlesql.Delete:
		r.delete(stmt)
	case *googlesql.Merge:
		r.merge(stmt)
	case *googlesql.Declare:
		r.declareStmt(stmt)
	case *googlesql.Set:
		r.set(stmt)
	case *googlesql.Block:
		r.block(stmt)
	case *googlesql.Branch:
		r.branch(stmt)
	case *googlesql.Loop:
		r.loop(stmt)
	case *googlesql.Jump:
		r.jump(stmt)
	case *googlesql.CallStmt:
		r.callProcedure(stmt.Call)
	case *googlesql.Execute:
		r.execute(stmt)
	case *googlesql.Transaction:
		r.describeTransaction(stmt)
		r.transact(stmt)
	case *googlesql.DropRoutine:
		r.aside(stmt, googlesql.Format(stmt))
		r.dropRoutine(stmt)
	case *googlesql.Bad:
		r.unparsed(stmt)
	default:
		r.aside(stmt, googlesql.Format(stmt))
	}
}

// output returns the script's output table if the statement at span is the one that builds it.
func (r *resolver) output(span googlesql.Span) *storedTable {
	out := r.script.Output
	if out.Table == "" || r.outputDone || r.site != ownText || span.End <= out.Span.Start || span.Start >= out.Span.End {
		return nil
	}
	r.outputDone = true
	return r.storedNamed(out.Table)
}

func (r *resolver) declareStmt(stmt *googlesql.Declare) {
	initial := r.expr(stmt.Value, nil)
	shape := initial
	if stmt.Type != nil || initial == nil {
		shape = r.blank(stmt.Type)
	}
	settle(shape)
	for _, name := range stmt.Names {
		if r.runs == nil || !r.runs.isRepeat {
			r.declare(name.Name, shape)
		}
		v := r.variable(name.Name)
		if initial == nil {
			r.assign(v, shape)
		} else {
			r.store(v, initial, stmt.Value)
		}
	}
}

// store assigns the value of the expression e, if there is one, to a variable.
func (r *resolver) store(v *variable, to *value, e googlesql.Expr) {
	to = r.noteValue(VariableSite, v.name, e, r.put(to, v.shape, v.name))
	settle(to)
	defer r.during(r.during(r.assigned(r.control)))
	to = r.blend(carried, r.withReads(nil), to)
	if constant, ok := r.constant(e); ok && to.record == nil {
		to.rare = &rare{fact: constantText(constant)}
	}
	r.assign(v, to)
}

// storeAll assigns the fields of a record to variables, by position.
func (r *resolver) storeAll(names []googlesql.Ident, from *value) {
	shape := r.newRecord(len(names))
	for range names {
		shape.add(column{})
	}
	for i, name := range names {
		if v := r.variable(name.Name); v != nil && from.record != nil {
			r.store(v, r.counterpart(from, shape, i), nil)
		} else if v != nil {
			field := r.scalar(types.Unknown, from)
			field.op = r.operation(fieldLabel.Int(i), 0)
			r.store(v, field, nil)
		}
	}
}

func (r *resolver) set(stmt *googlesql.Set) {
	to := r.expr(stmt.Value, nil)
	switch {
	case len(stmt.Names) > 1:
		r.storeAll(stmt.Names, to)
	case len(stmt.Names) == 1:
		if v := r.variable(stmt.Names[0].Name); v != nil {
			r.store(v, to, stmt.Value)
		}
	case sameName(stmt.System, "dataset_id"):
		r.setDefault(stmt.Value, func(d *defaults, name string) { d.dataset = name })
	case sameName(stmt.System, "dataset_project_id"):
		r.setDefault(stmt.Value, func(d *defaults, name string) { d.project, d.depth = name, r.routineDepth() })
	case sameName(stmt.System, "query_label") || sameName(stmt.System, "reservation"):
		r.aside(stmt, stmt.System, to)
	default: // such as the time zone
		r.mayStop(settingLabel, r.aside(stmt, stmt.System, to))
	}
}

// within runs do inside a construct that jumps can leave, and whose variables end with it.
func (r *resolver) within(e *exit, do func()) {
	variables := r.variables
	e.next, e.after, e.again = r.exits, unreached(), unreached()
	r.exits = e
	do()
	r.exits, r.variables, r.state = e.next, variables, e.after
}

func (r *resolver) block(stmt *googlesql.Block) {
	e := &exit{label: stmt.Label}
	r.within(e, func() {
		if !stmt.Catches {
			r.stmts(stmt.Body)
		} else {
			attempt, arms := r.fork(), r.startArms()
			r.attempts = append(r.attempts, &attempt)
			arms.next(handlerLabel.Int(0))
			r.stmts(stmt.Body)
			r.attempts = r.attempts[:len(r.attempts)-1]
			r.arrive(&e.after)
			r.state = attempt
			arms.next(handlerLabel.Int(1))
			r.maybe(stmt.Handler)
			arms.end()
		}
		r.arrive(&e.after)
	})
}

func (r *resolver) branch(stmt *googlesql.Branch) {
	tried, conditions := r.expr(stmt.Operand, nil), r.exprs(stmt.When, nil)
	after, arms := unreached(), r.startArms()
	for i, body := range stmt.Then {
		before := r.fork()
		tried = r.list(branchLabel, tried, conditions[i])
		arms.next(branchLabel.Flag(true), tried)
		r.maybe(body)
		r.arrive(&after)
		r.state = before
	}
	arms.next(branchLabel.Flag(false), tried)
	r.maybe(stmt.Else)
	arms.end()
	r.arrive(&after)
	r.state = after
}

func (r *resolver) jump(stmt *googlesql.Jump) {
	r.describeJump(stmt, r.expr(stmt.Message, nil))
	for e := r.exits; e != nil && stmt.Kind != googlesql.Raise; e = e.next {
		leaves := stmt.Label == "" && e.isLoop || stmt.Label != "" && sameName(e.label, stmt.Label)
		if stmt.Kind == googlesql.Return {
			leaves = e.next == nil
		}
		if !leaves {
			continue
		}
		if stmt.Kind == googlesql.Continue {
			r.arrive(&e.again)
		} else {
			r.arrive(&e.after)
		}
		break
	}
	r.state.unreachable = true
}
