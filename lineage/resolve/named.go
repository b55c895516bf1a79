package resolve

import (
	"slices"

	"github.com/dflineage/dflineage/lineage/googlesql"
)

// use notes that the script needs a value to exist, whether or not it writes it: it names it, or returns it.
func (r *resolver) use(v *value) *value {
	if v != nil {
		r.named = append(r.named, v)
	}
	return v
}

// addNamed finds the stored columns behind the values in use. It reports no gap, as no lineage is lost here.
func (r *resolver) addNamed() {
	r.found = r.found[:0]
	r.walk(func(v *value, _ way, _ bool) (way, bool) {
		switch {
		case v.role == stored && v.source.Column != "":
			if r.attestHidden(v.source); !v.flows || r.script.AllNames {
				r.found = append(r.found, v)
			}
		case v.role == unknown && v.rare.gap != nil:
			r.out.MayNameMore = true
		}
		return 0, v.role < rows
	}, r.named...)
	r.out.Named = make([]Column, len(r.found))
	for i, v := range r.found {
		r.out.Named[i] = v.source
	}
	slices.SortFunc(r.out.Named, compareColumns)
}

// NameOf returns the name of the column that an item of a select list gives, if it has one.
func NameOf(item googlesql.Item) string { return nameOf(item) }
