package resolve

import (
	"slices"
	"strings"

	"github.com/dflineage/dflineage/lineage/googlesql"
	"github.com/dflineage/dflineage/lineage/schema"
)

// definition is the [fact] of a stored table: its columns at one point of a script.
type definition struct {
	*Table
	isDropped bool
}

// agreesWith reports whether the columns of one definition start with those of the other.
func (d definition) agreesWith(other definition) bool {
	common := min(len(d.Fields), len(other.Fields))
	return d.isDropped == other.isDropped &&
		slices.EqualFunc(d.Fields[:common], other.Fields[:common], func(a, b schema.Field) bool {
			return sameName(a.Name, b.Name)
		})
}

// unite returns a definition with the columns of both, in the order of one that the script made.
func (d definition) unite(other definition) definition {
	if d.Table == other.Table || other.isDropped {
		return d
	}
	if d.isDropped {
		return other
	}
	if !d.isChanged {
		d, other = other, d
	}
	table := *d.Table
	table.Fields, table.Reshaped = unite(d.Fields, other.Fields), d.Reshaped || other.Reshaped || other.isChanged
	return definition{Table: &table}
}

// refresh gives a table the definition that it has on the current path.
func (r *resolver) refresh(t *storedTable) *storedTable {
	if t.definition.slot > 0 {
		d := r.current(&t.definition).fact().(definition)
		if t.isDropped = d.isDropped; t.Table != d.Table {
			t.Table, t.row = d.Table, nil
		}
	}
	return t
}

func (r *resolver) define(t *storedTable, d definition) {
	if t.definition.slot == 0 {
		r.defined = append(r.defined, t)
		t.definition.shape = r.factValue(definition{Table: t.Table})
		// A table that nothing is known of is no rival to one that some path creates.
		if len(t.Fields) > 0 {
			r.startWith(&t.definition, t.definition.shape)
		}
	}
	r.assign(&t.definition, r.factValue(d))
	t.Table, t.row, t.isDropped = d.Table, nil, d.isDropped
}

// redefine gives a table new columns.
func (r *resolver) redefine(t *storedTable, table *Table) {
	table.isChanged, table.Evidence = true, t.Evidence
	table.Reshaped = table.Reshaped || t.Reshaped
	r.define(t, definition{Table: table})
	t.latest = table
}

func (r *resolver) dropTable(name googlesql.Path) {
	if t := r.temporaryTable(name); t != nil {
		r.assign(&t.row, nil)
		r.assign(&t.rows, nil)
	} else if full := r.qualify(name); r.stored[full] != nil {
		t := r.storedNamed(full)
		r.define(t, definition{t.Table, true})
	} else if full != "" {
		// Asking for it now would make the script wait for a table that it only drops.
		r.dropped[full] = true
	}
}

// finalTables returns the tables that the script creates or alters, as it may leave them.
func (r *resolver) finalTables() (tables []*Table) {
	for _, t := range r.defined {
		if t.latest == nil {
			continue
		}
		final := r.unify(r.state.held(&t.definition).alternatives()...).fact().(definition).Table
		if !final.isChanged { // only a path that ends early changes it
			final = t.latest
		}
		table := *final
		table.isChanged = false
		tables = append(tables, &table)
	}
	return tables
}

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
			if called := env.Routine(qualify(stmt.Call.Name, script.Project)); called != nil && called.Def.Block != nil {
				may = may || speaksOfRoutines(called.Text[called.Def.Block.Start:called.Def.End])
			}
		}
	})
	return may || isIndirect && speaksOfRoutines(script.Text)
}
