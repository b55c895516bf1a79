package resolve

import (
	"slices"
	"strings"
)

// Star is the unknown columns of a stored table or record, which a write copies under their own names.
type Star struct {
	From Column
	// To is the written record that takes them, or empty for the table itself.
	To string
	// Except are the names that it does not take, in lower case.
	Except []string
	// None marks the second half of a star that REPLACE has split, which takes nothing itself.
	None bool
}

// noteCopiedStar adds unknown columns to a write's stars, if they all are plain copies from one place.
func (r *resolver) noteCopiedStar(w *Write, prefix string, unknown column, beside *record) {
	v := unknown.value
	for steps := 0; v.role != stored; steps++ {
		if v.role > carried || len(v.inputs) != 1 || steps > len(r.script.Text) { // a loop may lead back to itself
			return
		}
		r.spend(1)
		v = v.inputs[0]
	}
	if !v.open || v.source.Table == "" || v.source.Table == w.Table {
		return
	}
	star := Star{From: v.source, To: strings.TrimSuffix(prefix, "."), None: unknown.rest.none}
	// A name can only be left out by SQL that names it.
	r.spend(len(r.exceptNames) + len(r.out.Attested) + len(beside.columns))
	except := slices.Clone(r.exceptNames)
	for _, c := range r.out.Attested {
		except = append(except, strings.ToLower(c.Column[strings.LastIndexByte(c.Column, '.')+1:]))
	}
	except = slices.DeleteFunc(except, unknown.rest.mayHave)
	for _, c := range beside.columns {
		if c.name != "" {
			except = append(except, strings.ToLower(c.name))
		}
	}
	slices.Sort(except)
	star.Except = slices.Compact(except)
	w.Stars = append(w.Stars, star)
}
