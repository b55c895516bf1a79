package diff

import (
	"iter"
	"strings"
)

// split returns the record that holds a column, which is "" for the table, and the column's own name.
func split(path string) (parent, name string) {
	dot := strings.LastIndexByte(path, '.')
	return path[:max(dot, 0)], path[dot+1:]
}

func join(parent, name string) string {
	if parent == "" {
		return name
	}
	return parent + "." + name
}

// parents yields the records around a column, from the innermost to the table itself.
func parents(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for path != "" {
			if path, _ = split(path); !yield(path) {
				return
			}
		}
	}
}
