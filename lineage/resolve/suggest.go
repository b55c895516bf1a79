package resolve

import (
	"iter"
	"strings"

	"github.com/agnivade/levenshtein"
)

// similar returns the name that was most likely meant by one that is not among them, or "".
func similar(wrong string, names iter.Seq[string]) (best string) {
	const longestName = 300 // of a column in BigQuery
	if len(wrong) > longestName {
		return ""
	}
	wrong = strings.ToLower(wrong)
	nearest := min((len(wrong)+1)/3, 3) + 1
	for name := range names {
		if max(len(name), len(wrong))-min(len(name), len(wrong)) > nearest {
			continue
		}
		distance := levenshtein.ComputeDistance(wrong, strings.ToLower(name))
		if distance == 2 && isSwap(wrong, strings.ToLower(name)) {
			distance = 1
		}
		if distance > 0 && (distance < nearest || distance == nearest && best != "" && name < best) {
			best, nearest = name, distance
		}
	}
	return best
}

// isSwap reports whether two names differ only in the order of two letters side by side.
func isSwap(a, b string) bool {
	for i := 0; len(a) == len(b) && i+1 < len(a); i++ {
		if a[i] != b[i] {
			return a[i] == b[i+1] && a[i+1] == b[i] && a[i+2:] == b[i+2:]
		}
	}
	return false
}

// didYouMean returns the end of a message that offers a name, if there is one.
func didYouMean(name string) string {
	if name == "" {
		return ""
	}
	return "; did you mean " + name + "?"
}

// suggest returns the end of a message about a name that is not among the columns of the records.
func (r *resolver) suggest(name string, records ...*record) string {
	const mostFaults = 20 // each costs a search
	if len(r.out.Gaps) > mostFaults {
		return ""
	}
	meant := similar(name, func(yield func(string) bool) {
		for _, rec := range records {
			for _, c := range rec.columns {
				yield(c.name)
			}
		}
	})
	return strings.ReplaceAll(didYouMean(meant), "%", "%%")
}

// visible returns records that have the names of a scope and of those around it, if a name is absent from them.
func (s *scope) visible(how match) (records []*record) {
	for ; s != nil && how == absent; s = s.outer {
		tables := &record{}
		for _, rv := range s.ranges {
			tables.add(column{name: rv.name})
		}
		records = append(records, s.columns, tables)
	}
	return records
}
