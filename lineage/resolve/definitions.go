package resolve

import (
	"strings"

	"github.com/dflineage/dflineage/lineage/googlesql"
)

// Definitions is what a script creates for others to use.
type Definitions struct {
	// Routines holds the stored routines by name.
	Routines map[string]*Routine
	Tables   []string
}

// Define returns what the statements of a script plainly create.
func Define(script *Script) Definitions {
	d, dropped := Definitions{Routines: map[string]*Routine{}}, map[string]bool{}
	eachStatement(script.Stmts, func(stmt googlesql.Stmt) {
		switch stmt := stmt.(type) {
		case *googlesql.CreateRoutine:
			name := qualify(stmt.Name, script.Project)
			if yields := stmt.IfNotExists && !dropped[name]; name != "" && (!yields || d.Routines[name] == nil) {
				d.Routines[name] = newRoutine(stmt, name, script.Text, script.Project)
				d.Routines[name].Yields, dropped[name] = yields, false
			}
		case *googlesql.DropRoutine:
			dropped[qualify(stmt.Name, script.Project)] = true
		case *googlesql.CreateTable:
			if name := qualify(stmt.Name, script.Project); name != "" {
				d.Tables = append(d.Tables, name)
			}
		}
	})
	return d
}

// DefinesAtRunTime reports whether a script may create routines that [Define] does not find, and
// [Outcome.Routines] does: by EXECUTE IMMEDIATE, in a procedure, or in a default dataset.
func DefinesAtRunTime(env Env, script *Script) (may bool) {
	speaksOfRoutines := func(sql string) bool {
		sql = strings.ToUpper(sql)
		return strings.Contains(sql, "FUNCTION") || strings.Contains(sql, "PROCEDURE")
	}
	isIndirect := false
	eachStatement(script.Stmts, func(stmt googlesql.Stmt) {
		switch stmt := stmt.(type) {
		case *googlesql.Execute:
			isIndirect = true
		case *googlesql.Set:
			isIndirect = isIndirect || strings.HasPrefix(strings.ToLower(stmt.System), "dataset")
		case *googlesql.CallStmt:
			called := env.Routine(qualify(stmt.Call.Name, script.Project))
			if called != nil && called.Def.Block != nil {
				may = may || speaksOfRoutines(called.Text[called.Def.Block.Start:called.Def.End])
			}
		}
	})
	return may || isIndirect && speaksOfRoutines(script.Text)
}
