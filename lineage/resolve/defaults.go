package resolve

import (
	"slices"

	"github.com/dflineage/dflineage/lineage/googlesql"
)

// defaults are what SET @@dataset_id and SET @@dataset_project_id have given. Each is empty until then.
type defaults struct {
	project, dataset string
	// depth is how many routines the project was set within. A routine that is called from there has its own.
	depth int
}

// computedName stands for a default that is not constant. No project or dataset can have it.
const computedName = "?"

func (r *resolver) currentDefaults() defaults {
	if r.defaults.slot == 0 {
		return defaults{}
	}
	d, _ := r.current(&r.defaults).fact().(defaults)
	return d
}

// setDefault gives the project or the dataset the value of an expression.
func (r *resolver) setDefault(e googlesql.Expr, change func(d *defaults, name string)) {
	name, isConstant := r.constant(e)
	if literal, ok := e.(*googlesql.Literal); !isConstant && (!ok || literal.Kind != googlesql.NullLiteral) {
		name = computedName
	}
	d := r.currentDefaults()
	change(&d, name)
	if r.defaults.slot == 0 {
		r.startWith(&r.defaults, r.factValue(defaults{}))
	}
	r.assign(&r.defaults, r.factValue(d))
}

func (r *resolver) routineDepth() (depth int) {
	for _, caller := range r.callers {
		if caller.Def != nil {
			depth++
		}
	}
	return depth
}

// defaultProject returns the project of two-part names.
func (r *resolver) defaultProject() string {
	if d := r.currentDefaults(); d.project != "" && d.depth >= r.routineDepth() {
		return d.project
	}
	return r.project
}

// qualify returns project.dataset.name, or "" where the dataset or the project is not known.
func (r *resolver) qualify(path googlesql.Path) string {
	if len(path) > 2 || len(path) == 2 && temporaryName(path) != "" {
		return qualify(path, "")
	}
	if len(path) == 1 {
		dataset := r.currentDefaults().dataset
		if dataset == "" || dataset == computedName {
			return ""
		}
		path = slices.Insert(slices.Clone(path), 0, googlesql.Ident{Name: dataset})
	}
	if project := r.defaultProject(); project != computedName {
		return qualify(path, project)
	}
	return ""
}

// hasComputedDefault reports whether a name cannot be qualified because a default is not constant.
func (r *resolver) hasComputedDefault(path googlesql.Path) bool {
	if len(path) == 1 {
		return r.currentDefaults().dataset != "" && r.qualify(path) == ""
	}
	return temporaryName(path) == "" && r.qualify(path) == ""
}

// unqualified returns the gap of a table's name that cannot be qualified.
func (r *resolver) unqualified(path googlesql.Path) *Gap {
	format := "%s is no CTE or temporary table, and names no dataset"
	if r.hasComputedDefault(path) {
		format = "the default dataset or project of %s is computed when the script runs"
	}
	name := joinPath(path)
	return r.newGap(ColumnsUnavailable, path[0].Pos, name, format, name)
}

// reportComputedDefault gives a gap for a table that is read or written, and that cannot be told.
func (r *resolver) reportComputedDefault(path googlesql.Path) {
	if r.hasComputedDefault(path) {
		r.report(r.unqualified(path))
	}
}
