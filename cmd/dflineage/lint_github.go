package main

import (
	"io"
	"strings"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/lint"
)

// writeAnnotations puts what matters most first, as GitHub shows only the first few of each level.
func (r *lintReport) writeAnnotations(w io.Writer) {
	locate := inRepository(r.input.folder())
	for _, tidying := range []bool{false, true} {
		for i := range r.Findings {
			if f := &r.Findings[i]; tidying == (f.Rule == lint.UnusedColumn || f.Rule == lint.UnusedDeclaration) {
				writeAnnotation(w, string(f.Severity), locate(f.Position), string(f.Rule), fullMessage(f))
			}
		}
	}
	for _, note := range r.notes {
		writeAnnotation(w, "notice", lineage.Position{}, "dflineage lint", note)
	}
}

func fullMessage(f *lint.Finding) string {
	return strings.Join(append([]string{f.Message}, details(f)...), "\n")
}
