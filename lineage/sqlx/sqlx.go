// Package sqlx finds the place in a source file that a piece of compiled SQL came from.
//
// Dataform keeps no source map. It turns each SQL block of a .sqlx file into a JavaScript
// template, so the compiled text is the block's own text with something unknown in place of each
// ${…}. This package cuts a file into templates as Dataform's lexer does, and matches them with
// the compiled text. It runs no JavaScript, and gives no place where the match leaves a doubt.
package sqlx

import (
	"path"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// File is a source file of a project. It is safe for concurrent use. The zero value stands
// for a file of which nothing is known.
type File struct {
	name, text string
	includes   []*File

	parseOnce  sync.Once
	lineStarts []int
	outline
}

// outline is what scanning a file finds.
type outline struct {
	templates map[Block][]template
	// keys holds the offset of each key of the config block, by its path joined with keySeparator.
	keys     map[string]int
	comments []piece
}

// Block is a section of a file that holds SQL. Lines of --- divide it into statements.
type Block int

// The blocks of a file.
const (
	Body Block = iota
	PreOperations
	PostOperations
	unmapped // incremental_where, and a test's input
	literals // the template literals of a .js file
)

// Place is a line and a column, both from 1. Columns count characters. The zero value is no place.
type Place struct {
	Line, Column int
	// Include is the file that they count in, if that is not the one that was mapped.
	Include string
}

const byteOrderMark = "\ufeff"

// JavaScript makes the same change to the text of a template.
var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// NewFile returns the file of that name. SQL is found only in a .sqlx, .sql or .js file.
func NewFile(name, text string) *File { return &File{name: name, text: text} }

func (f *File) parse() {
	f.parseOnce.Do(func() {
		f.text = lineEnds.Replace(strings.TrimPrefix(f.text, byteOrderMark))
		at := 0
		for line := range strings.SplitSeq(f.text, "\n") {
			f.lineStarts = append(f.lineStarts, at)
			at += len(line) + 1
		}
		switch path.Ext(f.name) {
		case ".sqlx":
			f.outline = scan(f.text)
		case ".js":
			f.outline = scanScript(f.text, 0)
		case ".sql":
			f.templates = map[Block][]template{Body: {{{end: len(f.text)}}}}
		}
	})
}

// Text returns the file with no byte-order mark, and with \n at the end of each line.
func (f *File) Text() string {
	f.parse()
	return f.text
}

// Line returns a line by its number, without its end.
func (f *File) Line(number int) (string, bool) {
	f.parse()
	if f.text == "" || number < 1 || number > len(f.lineStarts) {
		return "", false
	}
	line, _, _ := strings.Cut(f.text[f.lineStarts[number-1]:], "\n")
	return line, true
}

// Place returns the place of an offset in [File.Text].
func (f *File) Place(offset int) Place {
	f.parse()
	line, _ := slices.BinarySearch(f.lineStarts, offset+1)
	return Place{Line: line, Column: 1 + utf8.RuneCountInString(f.text[f.lineStarts[line-1]:offset])}
}

// InComment reports whether an offset in [File.Text] is in a comment of a .sqlx file.
func (f *File) InComment(offset int) bool {
	f.parse()
	return slices.ContainsFunc(f.comments, func(c piece) bool { return c.start <= offset && offset < c.end })
}

// ConfigKey returns the place of a key of the config block, such as bigquery, partitionBy. If the
// block does not spell out the whole path, it returns the last key of it that is there, and false.
func (f *File) ConfigKey(keys ...string) (place Place, whole bool) {
	f.parse()
	for n := len(keys); n > 0; n-- {
		if offset, ok := f.keys[strings.Join(keys[:n], keySeparator)]; ok {
			return f.Place(offset), n == len(keys)
		}
	}
	return Place{}, false
}
