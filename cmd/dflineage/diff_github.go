package main

import (
	"cmp"
	"io"

	"github.com/dflineage/dflineage/lineage"
	"github.com/dflineage/dflineage/lineage/diff"
)

// annotateDiff marks each break and each edit in the files of a pull request.
func annotateDiff(w io.Writer, d diffWords, inRepository func(lineage.Position) lineage.Position) {
	d.quote = func(text string) string { return text } // writeAnnotation escapes the whole
	for i, breaks := range [][]diff.Break{d.Breaking, d.Warnings} {
		for _, b := range breaks {
			message := cmp.Or(b.Message, b.Detail)
			if b.Cause != nil {
				message += "\n" + d.cause(b)
			}
			writeAnnotation(w, []string{"error", "warning"}[i], inRepository(b.Position), string(b.Reason), message)
		}
	}
	reach := make([][]string, len(d.Edits))
	for _, a := range d.Affected {
		reach[a.Edit] = append(reach[a.Edit], lineage.Column{Table: a.Table, Column: a.Column}.String())
	}
	for i, e := range d.Edits {
		message := capitalized(d.edit(e)) + "."
		if len(reach[i]) > 0 {
			message += "\nIt affects " + d.some(reach[i]) + "."
		}
		writeAnnotation(w, "notice", inRepository(e.Position), "Lineage", message)
	}
}
