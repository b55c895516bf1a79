package lineage

import (
	"cmp"
	"maps"
	"slices"

	"github.com/dflineage/dflineage/lineage/googlesql"
	"github.com/dflineage/dflineage/lineage/resolve"
	"github.com/dflineage/dflineage/lineage/schema"
)

// findDefinitions learns the routines and the builders of tables, before any action needs them.
// A fault here recurs when its action is resolved, and is that action's gap then.
func (p *project) findDefinitions() {
	for name, stored := range p.catalog.Routines {
		completes(func() { p.parseStoredRoutine(name, stored) })
	}
	for _, n := range p.nodes {
		completes(func() { p.notePlainDefinitions(n) })
	}
	for _, n := range p.nodes {
		completes(func() { p.noteRunTimeDefinitions(n) })
	}
}

func (p *project) parseStoredRoutine(name string, stored *schema.Routine) {
	if stored == nil {
		return
	}
	for _, stmt := range googlesql.Parse(stored.DDL) {
		if def, ok := stmt.(*googlesql.CreateRoutine); ok {
			project, _, _ := schema.SplitName(name)
			p.storedRoutines[name] = &resolve.Routine{Def: def, Text: stored.DDL, Project: project}
		}
	}
}

// notePlainDefinitions finds the routines and tables that an action's operations create.
// A lone query creates none, and is not parsed before its turn, to keep memory low.
func (p *project) notePlainDefinitions(n *node) {
	if a := n.Source; len(a.Queries) == 0 && !a.Script.HasOperations() && !a.Incremental.HasOperations() {
		return
	}
	n.jobs = p.jobsOf(n)
	own := map[string]*resolve.Routine{}
	for _, j := range slices.Backward(n.jobs) {
		defined := resolve.Define(&j.Script)
		maps.Copy(own, defined.Routines)
		for _, name := range defined.Tables {
			if p.builders[name] == nil && !n.Disabled {
				p.builders[name] = n
			}
		}
	}
	p.addRoutines(n, own)
}

// noteRunTimeDefinitions finds the routines that only show when a script is resolved.
func (p *project) noteRunTimeDefinitions(n *node) {
	for _, j := range n.jobs {
		if env := (onlyRoutines{p}); resolve.DefinesAtRunTime(env, &j.Script) {
			made := resolve.Run(env, &j.Script).Routines
			for _, known := range n.routines {
				if routine := made[known.Name]; routine != nil && routine.Definition() == known.Definition {
					delete(made, known.Name)
				}
			}
			p.addRoutines(n, made)
		}
	}
}

func (p *project) addRoutines(n *node, routines map[string]*resolve.Routine) {
	for _, name := range slices.Sorted(maps.Keys(routines)) {
		routine := routines[name]
		// What a disabled action would create yields to what exists.
		if !n.Disabled && !routine.Yields || p.routines[name] == nil && p.catalog.Routines[name] == nil {
			p.routines[name] = routine
		}
		n.routines = append(slices.DeleteFunc(n.routines, func(r Routine) bool { return r.Name == name }), Routine{
			Name: name, Kind: routineKinds[routine.Def.Kind], Action: n.ID, Definition: routine.Definition(),
		})
	}
}

var routineKinds = [...]schema.RoutineKind{
	googlesql.Function:      schema.Function,
	googlesql.TableFunction: schema.TableFunction,
	googlesql.Procedure:     schema.Procedure,
}

// onlyRoutines is a [resolve.Env] that knows nothing of any table.
type onlyRoutines struct{ *project }

func (onlyRoutines) Table(name string) *resolve.Table {
	return &resolve.Table{Name: name, MayHave: resolve.AnyName}
}

func (e onlyRoutines) Routine(name string) *resolve.Routine {
	return cmp.Or(e.routines[name], e.storedRoutines[name])
}
