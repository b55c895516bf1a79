package explorer

import (
	"encoding/binary"
	"strings"
)

// records is a table of 32-bit integers, which web/js/records.js reads into an array for each field. That takes
// the browser a fraction of the time that objects would.
type records struct {
	Fields []string `json:"fields"`
	Length int      `json:"length"`
	// Data is varints. A row starts with a bit for each value that differs from the one above it, and then has
	// those differences. Neighbours are alike, so most rows take a few bytes.
	Data []byte `json:"data"`

	last []int
}

// newRecords takes the names of the fields, with spaces between them.
func newRecords(names string) records {
	fields := strings.Fields(names)
	return records{Fields: fields, Data: []byte{}, last: make([]int, len(fields))}
}

func (r *records) add(values ...int) {
	var differs uint64
	for i, last := range r.last {
		if values[i] != last {
			differs |= 1 << i
		}
	}
	r.Data = binary.AppendUvarint(r.Data, differs)
	for i, last := range r.last {
		if values[i] != last {
			// Only a time can overflow, and the page reads it as unsigned.
			r.Data = binary.AppendVarint(r.Data, int64(int32(values[i]-last))) //nolint:gosec // see above
			r.last[i] = values[i]
		}
	}
	r.Length++
}

// bits returns a number whose bit i is set if flags[i] is.
func bits(flags ...bool) (n int) {
	for i, isSet := range flags {
		if isSet {
			n |= 1 << i
		}
	}
	return n
}

// dictionary numbers strings, so that a name or a description is stored once however often it is used.
type dictionary struct {
	texts []string
	index map[string]int
}

// newDictionary gives the empty string the number 0.
func newDictionary() dictionary { return dictionary{[]string{""}, map[string]int{"": 0}} }

func (d *dictionary) id(text string) int {
	id, ok := d.index[text]
	if !ok {
		id = len(d.texts)
		d.index[text] = id
		d.texts = append(d.texts, text)
	}
	return id
}
