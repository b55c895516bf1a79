package resolve

import (
	"cmp"
	"maps"
	"slices"

	"github.com/dflineage/dflineage/lineage/googlesql"
	"github.com/dflineage/dflineage/lineage/schema"
)

// Routine is a function or procedure, with the text that its positions are in.
type Routine struct {
	Def  *googlesql.CreateRoutine
	Text string
	// Project is the project of two-part names in its body.
	Project string
	// Yields marks one that is created only if none has its name.
	Yields bool
}

// Definition returns the statement that creates the routine.
func (rt *Routine) Definition() string { return rt.Text[rt.Def.Start:rt.Def.End] }

// param returns the parameter that an argument is for, or nil.
func (rt *Routine) param(keyword string, position int) *googlesql.ColumnDef {
	if rt == nil {
		return nil
	}
	if keyword != "" {
		position = slices.IndexFunc(rt.Def.Params, func(p googlesql.ColumnDef) bool { return sameName(p.Name.Name, keyword) })
	}
	if position < 0 || position >= len(rt.Def.Params) {
		return nil
	}
	return &rt.Def.Params[position]
}

// frame is the names and the text of the script, or of the routine being seen through.
type frame struct {
	text    string
	project string
	// site is the call that stands for every position in a text other than the script's own.
	site       googlesql.Pos
	ctes       visibleCTEs
	variables  *variable
	exits      *exit
	parameters *parameters
	callers    []*Routine
}

const ownText googlesql.Pos = -1

func newRoutine(def *googlesql.CreateRoutine, name, text, project string) *Routine {
	if def.Kind == googlesql.Procedure {
		project, _, _ = schema.SplitName(name)
	}
	return &Routine{Def: def, Text: text, Project: project}
}

func (r *resolver) createRoutine(stmt *googlesql.CreateRoutine) {
	name := r.qualify(stmt.Name)
	isTemporary := stmt.Temp || name == ""
	if isTemporary {
		name = builtinName(stmt.Name)
	}
	routine := newRoutine(stmt, name, r.text, r.defaultProject())
	existing, isDefined := r.ownRoutine(name)
	if routine.Yields = stmt.IfNotExists && !isDefined; routine.Yields && !isTemporary {
		if existing = r.env.Routine(name); existing != nil && existing.Text == r.text {
			existing = nil // it is this one, or one that comes later
		}
	}
	if !stmt.IfNotExists || existing == nil {
		r.setRoutine(name, routine)
		if !isTemporary {
			r.out.Routines = withEntry(r.out.Routines, name, routine)
		}
	}
	r.check(routine, name, !isTemporary)
}

func (r *resolver) dropRoutine(stmt *googlesql.DropRoutine) {
	r.setRoutine(cmp.Or(r.qualify(stmt.Name), builtinName(stmt.Name)), nil)
}

func (r *resolver) setRoutine(name string, routine *Routine) {
	if r.routines[name] == nil {
		r.routines = withEntry(r.routines, name, &variable{})
	}
	r.assign(r.routines[name], r.factValue(routine))
}

// ownRoutine returns what the script has made of a routine on the current path, which is nil if it dropped it.
func (r *resolver) ownRoutine(name string) (routine *Routine, isDefined bool) {
	if v := r.routines[name]; v != nil {
		routine, isDefined = r.current(v).fact().(*Routine)
	}
	return routine, isDefined
}

func withEntry[V any](m map[string]V, key string, v V) map[string]V {
	if m == nil {
		m = map[string]V{}
	}
	m[key] = v
	return m
}

// check reports the faults in a routine's body, which may never be called here. It leaves no
// other trace, but for the digest of one that is stored.
func (r *resolver) check(routine *Routine, name string, isStored bool) {
	trial := newResolver(r.env, &Script{Text: r.script.Text, Fragments: r.script.Fragments}, r.arena)
	trial.budget, trial.frame, trial.routines, trial.statement = r.budget, r.frame, maps.Clone(r.routines), r.statement
	trial.state, trial.slots, trial.defaults = r.fork(), r.slots, r.defaults
	for name, t := range r.stored {
		r.spend(1)
		trial.stored[name] = &storedTable{Table: t.Table, definition: t.definition}
	}
	var result relation
	defer func(count int) { r.named = r.named[:count] }(len(r.named))
	trial.enter(routine, r.statement, func() {
		for i, param := range routine.Def.Params {
			if trial.bindParam(&param, argument{}); !isTable(param.Type) {
				trial.variables.shape = trial.copyAs(trial.operation(lambdaLabel.Int(i), 0), trial.variables.shape)
			}
		}
		result.row = trial.expr(routine.Def.Expr, nil)
		trial.checkBody(routine.Def)
		if routine.Def.Query != nil {
			result = trial.query(routine.Def.Query, nil)
		}
		if routine.Def.Block != nil {
			trial.block(routine.Def.Block)
			result.row = trial.outputs(routine)
		}
	})
	if isStored {
		r.out.Digests = append(r.out.Digests, trial.routineDigest(name, routine, result))
		if r.script.Fragments {
			r.digester()
			maps.Copy(r.out.Fragments, trial.out.Fragments)
		}
	}
	r.adoptErrors(&trial.out)
	for _, gap := range trial.out.Gaps {
		if gap.Reason == UnknownColumn || gap.Reason == SyntaxError || gap.Reason == LimitExceeded {
			r.report(&gap)
		}
	}
}

// routine returns the user's routine of that name, or nil. builtin is the name as builtinName gives it.
func (r *resolver) routine(path googlesql.Path, builtin string) *Routine {
	if builtin != "" {
		if len(r.routines) == 0 {
			return nil
		}
		routine, _ := r.ownRoutine(builtin)
		if routine == nil {
			// A dataset may be named like a built-in namespace, but only what the script defines is looked for there.
			routine, _ = r.ownRoutine(r.qualify(path))
		}
		return routine
	}
	name := r.qualify(withoutSafe(path))
	if routine, _ := r.ownRoutine(name); routine != nil {
		return routine
	}
	return r.env.Routine(name)
}

// enter runs do in the frame of a routine, unless that is already being called.
func (r *resolver) enter(routine *Routine, call googlesql.Pos, do func()) {
	if slices.Contains(r.callers, routine) {
		return
	}
	if len(r.callers) >= maxCallDepth {
		panic(overBudget{})
	}
	if !slices.Contains(r.entered, routine) && routine.Def != nil {
		r.entered = append(r.entered, routine)
	}
	defer r.during(r.during(nil))
	caller := r.frame
	r.frame = frame{text: routine.Text, project: routine.Project, site: ownText, callers: append(r.callers, routine)}
	// Two long texts that differ do so early, and one text equals itself at once.
	if routine.Text != r.script.Text {
		r.site = cmp.Or(max(caller.site, 0), call)
	}
	logged := len(r.visits)
	do()
	r.frame, r.visits = caller, r.visits[:logged]
}

// bindMissing binds the parameters that a call may not give, so that its fault is not also one of the body.
func (r *resolver) bindMissing(routine *Routine, call *googlesql.Call) {
	isUnknown := func(arg googlesql.Item) bool { return arg.Name.Name != "" && routine.param(arg.Name.Name, 0) == nil }
	if len(call.Args) < len(routine.Def.Params) || slices.ContainsFunc(call.Args, isUnknown) {
		for i := range routine.Def.Params {
			r.bindParam(&routine.Def.Params[i], argument{})
		}
	}
}

func (r *resolver) bindParam(param *googlesql.ColumnDef, arg argument) {
	if param == nil {
		return
	}
	if !isTable(param.Type) {
		shape := r.blank(param.Type)
		r.declare(param.Name.Name, r.conform(cmp.Or(arg.value, shape), shape))
		return
	}
	rel := r.unknownRelation(nil)
	if arg.table != nil {
		rel = *arg.table
	}
	// A table parameter takes the columns that it declares, by name.
	if len(param.Type.Fields) > 0 {
		given, declared := r.columnsOf(rel, param.Name), r.blankRecord(param.Type.Fields)
		rel = relation{rows: rel.rows, row: r.mapFields(declared, func(i int, shape *value) *value {
			return r.conform(r.column(given, param.Type.Fields[i].Name), shape)
		})}
	}
	r.bindTable(param.Name.Name, rel)
}

// callFunction sees through a SQL function. Any other takes all its arguments.
func (r *resolver) callFunction(routine *Routine, call *googlesql.Call, args []*value) *value {
	v := r.opaque(args...)
	if routine.Def.Expr != nil {
		r.noteArguments(routine, call, args)
		r.enter(routine, call.Name[0].Pos, func() {
			r.bindMissing(routine, call)
			for i, arg := range args {
				r.bindParam(routine.param(call.Args[i].Name.Name, i), argument{value: arg})
			}
			v = r.noteBody(routine, r.expr(routine.Def.Expr, nil))
		})
	}
	defer r.during(r.during(nil))
	return r.conform(v, r.blank(routine.Def.Returns))
}

func (r *resolver) callTableFunction(routine *Routine, call *googlesql.Call, args []argument) relation {
	rel := r.unknownRelation(nil)
	r.enter(routine, call.Name[0].Pos, func() {
		r.bindMissing(routine, call)
		for i, arg := range args {
			r.bindParam(routine.param(arg.Name.Name, i), arg)
		}
		rel = r.query(routine.Def.Query, nil)
		if returns := routine.Def.Returns; returns != nil && len(returns.Fields) > 0 {
			rel = relation{row: r.returned(rel, r.blankRecord(returns.Fields), routine.Def.Start), rows: rel.rows}
		}
	})
	return rel
}

// returned matches a table function's query to its RETURNS TABLE: by name if it has all the names, else by position.
func (r *resolver) returned(rel relation, shape *value, pos googlesql.Pos) *value {
	columns := r.columnsOf(rel, googlesql.Ident{Pos: pos})
	for _, c := range shape.record.columns {
		if v, _ := r.member(columns, c.name); v == nil {
			return r.fit(rel, shape, pos)
		}
	}
	return r.mapFields(shape, func(i int, field *value) *value {
		v, _ := r.member(columns, shape.record.columns[i].name)
		return r.conform(v, field)
	})
}

func (r *resolver) callProcedure(call *googlesql.Call) {
	first := len(r.visits)
	args := r.exprs(values(call.Args), nil)
	if len(call.Name) == 2 && sameName(call.Name[0].Name, "BQ") {
		r.aside(call, call.Name[1].Name, args...)
		return // BigQuery's own procedures move no data
	}
	routine := r.routine(call.Name, "")
	if routine == nil || routine.Def.Block == nil {
		name := cmp.Or(r.qualify(call.Name), joinPath(call.Name))
		r.report(r.newGap(ScriptNotAnalyzed, call.Name[0].Pos, name, "the SQL of procedure %s is not known", name))
		if routine != nil {
			args = append(args, r.list(r.labelOfRoutine(routine)))
		}
		r.opaquely(call, "", append(args, r.object(name))...)
		r.forgetOutputs(routine, call)
		return
	}
	r.checkArguments(call, routine, r.operandsSince(first))
	params, given := make([]*variable, len(args)), r.newRecord(len(args))
	for i, arg := range args {
		if param := routine.param(call.Args[i].Name.Name, i); param != nil {
			params[i] = &variable{name: param.Name.Name, shape: r.blank(param.Type)}
			if param.Mode == googlesql.OutParam { // it starts as NULL
				r.store(params[i], params[i].shape, nil)
			} else {
				r.store(params[i], arg, call.Args[i].Value)
			}
			given.add(column{name: param.Name.Name, value: r.current(params[i])})
		}
	}
	// A recursive call is one more way into the call that is already running.
	if running := r.running[routine]; running != nil {
		r.feed(running, r.recordValue(given))
		r.opaquely(call, "", args...)
		return
	}
	r.running[routine] = r.recordValue(given)
	defer delete(r.running, routine)

	statement, unreachable := r.statement, r.state.unreachable
	r.enter(routine, call.Name[0].Pos, func() {
		r.bindMissing(routine, call)
		for _, param := range params {
			if param != nil {
				param.next, r.variables = r.variables, param
			}
		}
		r.block(routine.Def.Block)
	})
	r.statement, r.state.unreachable, r.reads = statement, unreachable, nil
	for i, arg := range call.Args {
		if name, ok := arg.Value.(*googlesql.Ident); ok && params[i] != nil && routine.param(arg.Name.Name, i).Mode != googlesql.InParam {
			if v := r.variable(name.Name); v != nil {
				r.store(v, r.current(params[i]), nil)
			}
		}
	}
}

// forgetOutputs lets the variables that a procedure with no known body may assign hold anything more.
func (r *resolver) forgetOutputs(routine *Routine, call *googlesql.Call) {
	for i, arg := range call.Args {
		name, isName := arg.Value.(*googlesql.Ident)
		param := routine.param(arg.Name.Name, i)
		if !isName || param != nil && param.Mode == googlesql.InParam {
			continue
		}
		if v := r.variable(name.Name); v != nil {
			r.store(v, r.blend(copied, nil, r.current(v), r.unknown(nil)), nil)
		}
	}
}
