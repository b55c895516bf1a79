package jsonfile

import (
	"bufio"
	"bytes"
	"io"
	"math"
)

// DecodeStream is [Decode] for a long document of a [Writer], whose text it never holds whole. The items
// of each named list of objects go to a function, which may not keep their bytes. All else is stored in v.
func DecodeStream(r io.Reader, v any, lists map[string]func(item []byte) error) error {
	lines := bufio.NewScanner(r)
	lines.Buffer(make([]byte, flushSize), math.MaxInt)
	var rest []byte
	var take func([]byte) error
	for lines.Scan() {
		line := lines.Bytes()
		if take == nil {
			rest = append(append(rest, line...), '\n')
			if name, startsList := bytes.CutSuffix(line, []byte(`":[`)); startsList && len(name) > 0 {
				take = lists[string(name[1:])]
			}
			continue
		}
		// An item is an object, so its line ends in a brace and a comma unless the list ends too.
		end := len(line)
		if !bytes.HasSuffix(line, []byte("},")) {
			end = max(0, bytes.LastIndexByte(line, ']'))
		}
		if err := take(bytes.TrimSuffix(line[:end], []byte(","))); err != nil {
			return err
		}
		if end < len(line) {
			rest, take = append(rest, line[end:]...), nil
		}
	}
	if err := lines.Err(); err != nil {
		return err
	}
	return Decode(rest, v)
}
