package api

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// Differences describes each member of a row that was not stored as it was sent, with the start of both values.
func Differences[T any](sent, stored *T) (lines []string) {
	want, got := membersOf(sent), membersOf(stored)
	for _, name := range slices.Sorted(maps.Keys(want)) {
		if name == "status" || name == "modificationDate" || holds(got[name], want[name]) { // the server sets those two
			continue
		}
		value := want[name]
		for _, element := range elements(value) { // of a list, the first element that is missing
			if !holds(got[name], slices.Concat([]byte("["), element, []byte("]"))) {
				value = element
				break
			}
		}
		lines = append(lines, fmt.Sprintf("%s: sent %.80s (%d bytes), read %.80s (%d bytes)",
			name, value, len(value), cmp.Or(string(got[name]), "nothing"), len(got[name])))
	}
	return lines
}
