package dataform

import (
	"maps"
	"slices"
	"strings"

	"github.com/dflineage/dflineage/lineage/sqlx"
)

// AddSources gives the graph the files that it was compiled from, so that positions count in
// them. They are keyed by their paths in the project, with slashes.
func (g *Graph) AddSources(texts map[string]string) {
	files := map[string]*sqlx.File{}
	actionsIn := map[string]int{}
	var includes []*sqlx.File
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		if file := sqlx.NewFile(name, texts[name]); strings.HasPrefix(name, "includes/") && file.IsScript() {
			includes = append(includes, file)
		}
	}
	for _, a := range g.Actions {
		a.File = strings.ReplaceAll(a.File, `\`, "/")
		if files[a.File] == nil {
			files[a.File] = sqlx.NewFile(a.File, texts[a.File])
			files[a.File].SetIncludes(includes)
		}
		if a.Parent == (Target{}) {
			actionsIn[a.File]++
		}
	}
	for _, a := range g.Actions {
		a.SourceFile = files[a.File]
		if actionsIn[a.File] > 1 && strings.HasSuffix(a.File, ".sqlx") {
			a.SourceFile = &sqlx.File{} // its js block made actions too, and nothing tells which is the file's own
		}
	}
	g.locateErrors(files)
}
